"""What a study opens on: its grid, its highest and lowest scores, and whether its models differ."""

from collections.abc import Mapping, Sequence
from itertools import combinations

from labelprobe.metrics.records import significant
from labelprobe.metrics.results import Results
from labelprobe.metrics.side_by_side import SideBySide
from labelprobe.reporting.page import Answer, Figure, Section, is_defined, magnitude, with_interval
from labelprobe.reporting.sections.judges_answer import Scored, all_scored, difference_between

QUESTION = "How much do the scores depend on the training data and the test data?"


def study_answer(results: Results, tables: Mapping[str, SideBySide], grid: Section) -> Answer:
    """It is about the models that were asked for, and about the baselines only as their rivals."""
    picture = next((block for block in grid.blocks if isinstance(block, Figure)), None)
    everything = all_scored(tables)
    added = {info["arm"] for name, info in results.judges.items() if results.is_added_baseline(name)}
    scored = [each for each in everything if each.column.name not in added]
    if not scored:
        return Answer(QUESTION, ["These test rows can't tell: no model has a macro-F1 on them."], picture)
    baselines = {info["arm"] for info in results.judges.values() if info["baseline"]}
    has_rivals = len({each.column.name for each in scored}) > 1
    sentences = _range(scored, _arm_names(results, scored), has_baselines=len(everything) > len(scored))
    if all(len(each.column.fits) > 1 or each.column.name in baselines for each in scored):
        sentences.append(_differences(scored, scored if has_rivals else everything))
    elif len({each.column.name for each in everything}) > 1:
        sentences.append("With one seed, this can't tell which way of training is better.")
    return Answer(QUESTION, list(filter(None, sentences)), picture)


def _arm_names(results: Results, scored: Sequence[Scored]) -> dict[str, str]:
    """Each arm in words, without what all of them share."""
    shown = {each.column.name for each in scored}
    arms = {info["arm"]: info for info in results.judges.values() if info["arm"] in shown}
    has_one_model, has_one_mix = (
        len({info[key] for info in arms.values()}) == 1 for key in ("model_name", "mix")
    )
    if has_one_mix:
        return {arm: info["model_name"] for arm, info in arms.items()}
    return {
        arm: f"{'the model' if has_one_model else info['model_name']} trained on {info['mix']}"
        for arm, info in arms.items()
    }


def _range(scored: Sequence[Scored], names: Mapping[str, str], has_baselines: bool) -> list[str]:
    def described(each: Scored) -> str:
        return f"{with_interval(each.score)}, for {names[each.column.name]}, tested on {each.test_set}"

    highest = max(scored, key=lambda each: each.score["value"])
    lowest = min(reversed(scored), key=lambda each: each.score["value"])
    lead = "Baselines aside, the" if has_baselines else "The"
    if highest is lowest:
        return [f"{lead} macro-F1 is {described(highest)}."]
    return [f"{lead} highest macro-F1 is {described(highest)}.", f"The lowest is {described(lowest)}."]


def _differences(models: Sequence[Scored], rivals: Sequence[Scored]) -> str:
    """How many paired differences with a model are clear, and the largest of those."""
    gaps = [
        (one, other, gap)
        for one, other in combinations(rivals, 2)
        if one.test_set == other.test_set
        and any(each is one or each is other for each in models)
        and is_defined(gap := difference_between(one.column, other.column))
    ]
    tested = [each for each in gaps if each[2]["p_adjusted"] is not None]
    clear = [each for each in tested if significant(each[2])]
    if not tested:
        return ""
    if not clear:
        return f"No difference between two of the models on one test set is clear, of {len(tested):,} tested."
    one, other, gap = max(clear, key=lambda each: abs(each[2]["value"]))
    ahead, behind = (one, other) if gap["value"] > 0 else (other, one)
    return (
        f"Between models on one test set, {len(clear):,} of {len(tested):,} differences are clear; the "
        f"largest is {ahead.column.name} ahead of {behind.column.name} by {magnitude(gap)} on "
        f"{one.test_set}."
    )
