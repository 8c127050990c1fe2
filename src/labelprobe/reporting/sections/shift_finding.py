"""What can be said of a drop, in words. It rests on balanced accuracy alone."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from labelprobe.errors import listing
from labelprobe.metrics.records import Record, Records, significant
from labelprobe.metrics.shift import EFFECTS, HEADLINE, Shift
from labelprobe.reporting.page import excludes_zero, magnitude, with_interval

_CAUSES = {"labels_effect": "the labels", "texts_effect": "the texts"}


class Account(NamedTuple):
    """A drop in words."""

    sentences: list[str]
    """How far the score drops, and what that can be put down to."""
    caveats: Sequence[str] = ()


def account_of(records: Records, shift: Shift) -> Account:
    """What the records say of a drop."""
    headline_records = shift.own(records).under(of=HEADLINE)
    if obstacle := _why_not_split(headline_records, shift):
        return Account([obstacle])
    doubts = list(_doubtful_labels(shift))
    if doubts:
        sentences = list(_without_causes(headline_records, shift))
    elif shift.identified:
        sentences = list(_causes(headline_records, shift))
    else:
        sentences = [*_bounds(headline_records, shift), *_certain_costs(headline_records, shift)]
    change = _change(headline_records.get("drop") or {}, shift)
    return Account([change, *sentences], [*doubts, *_unscored(shift)])


def _why_not_split(records: Records, shift: Shift) -> str | None:
    if not shift.measures[0]["K"].n:
        return "The drop can't be split: no row of the target has both labels and a verdict."
    if any(records.value(name) is None for name in ("drop", *EFFECTS)):
        return (
            "The drop can't be split: the source, the target and its rows under the aligned labels must have "
            "the same classes, and two at least."
        )
    if any(labels.is_sample for labels in shift.label_sets) and not shift.sample:
        return "The drop can't be split: the target's two label sets were drawn apart, and share few rows."
    if not beats_chance(records, shift):
        source_score = with_interval(records.get("source_score") or {})
        return (
            f"On {shift.source[0].corpus.name} its balanced accuracy, {source_score}, is not clearly better "
            "than chance, so it has no skill whose loss could be explained."
        )
    return None


def beats_chance(records: Records, shift: Shift) -> bool:
    """Whether the judge is clearly better than chance on the source.

    `records` is the view of the headline score.
    """
    low = (records.get("source_score") or {}).get("low")
    return low is not None and low > 1 / len(shift.measures[0]["S"].true_classes())


def _doubtful_labels(shift: Shift) -> Iterator[str]:
    """Why these label sets can settle no cause, if any is model-labelled or was reviewed in part."""
    label_sets = (shift.source[0].corpus.labels[shift.source_labels], *shift.label_sets)
    model_labelled = dict.fromkeys(labels.name for labels in label_sets if labels.model_labelled)
    reviewed = dict.fromkeys(labels.name for labels in label_sets if labels.reviewed)
    if model_labelled:
        yield (
            f"With {listing(model_labelled)} model-labelled, this can't settle the cause: a labeller that "
            "shares the judge's mistakes raises its score, whatever the definition. People's labels on a "
            "random sample could."
        )
    elif reviewed:
        yield (
            f"With {listing(reviewed)} reviewed on hand-picked rows, this can't settle the cause: a second "
            "look at the disputed rows alone moves the score, whatever the definition. New labels on a "
            "random sample could."
        )


def _unscored(shift: Shift) -> Iterator[str]:
    corpora = {"S": shift.source[0].corpus.name, "T": shift.target[0].corpus.name}
    counts = [f"{rows.sum():,} in {corpora[letter]}" for letter, rows in shift.unscored.items() if rows.any()]
    if counts:
        yield (
            f"Rows without a label or a verdict count in no score ({', '.join(counts)}), and leaving out "
            "hard rows raises a score."
        )


def _change(drop: Record, shift: Shift) -> str:
    route = f"from {shift.source[0].corpus.name} to {shift.target[0].corpus.name}"
    if not excludes_zero(drop):
        return f"Balanced accuracy shows no clear change {route}: its drop is {with_interval(drop)}."
    verb = "falls" if drop["value"] > 0 else "rises"
    return f"Balanced accuracy {verb} by {magnitude(drop)} {route}."


def _causes(records: Records, shift: Shift) -> Iterator[str]:
    """What the labels and the texts each cost, where the split is identified."""
    effects = {name: records.get(name) or {} for name in EFFECTS}
    clear = [name for name in EFFECTS if significant(effects[name])]
    unclear = [effects[name] for name in EFFECTS if name not in clear]
    texts = effects["texts_effect"]
    texts_in_doubt = (
        "texts_effect" in clear and min(abs(texts["low"]), abs(texts["high"])) < shift.texts_doubt
    )
    if texts_in_doubt:
        clear.remove("texts_effect")
    clauses = [_cost(name, effects[name]) for name in clear]
    if texts_in_doubt:
        lead = f"{clauses[0].capitalize()}. The rest, {with_interval(texts)}," if clauses else "That"
        yield f"{lead} may come from the texts or from the rows left out."
    elif not clauses:
        yield "Neither effect can be told from zero."
    elif unclear and unclear[0]["low"] is not None:
        yield f"{clauses[0].capitalize()}; the rest, {with_interval(unclear[0])}, can't be told from zero."
    else:
        yield f"{', and '.join(clauses).capitalize()}."
    yield from _agreement(records, shift)


def _cost(name: str, effect: Record) -> str:
    verb = "cost" if effect["value"] > 0 else "give back"
    return f"{_CAUSES[name]} {verb} {magnitude(effect)}"


def _agreement(records: Records, shift: Shift) -> Iterator[str]:
    """That the target's two label sets agree on every row that both cover, if they do."""
    if shift.sample:
        yield (
            f"The split is estimated from {shift.measures[0]['K'].n:,} answers of {shift.sample.name}, a "
            "stratified random sample."
        )
        if shift.left_out:
            yield f"No answer stands for {shift.left_out:,} rows, which are taken to be like the others."
    elif shift.left_out:
        yield (
            f"{_coverage(shift)}, and agrees with {shift.labels} on every one. The split takes them to agree "
            "on the others too, which a hand-picked part can't settle; after a random one, up to "
            f"{shift.may_differ:.1%} could still differ."
        )
    elif shift.aligned != shift.labels and (records.get("labels_effect") or {})["low"] is None:
        yield f"{shift.aligned} and {shift.labels} agree on all of these {shift.measures[0]['K'].n:,} rows."


def _coverage(shift: Shift) -> str:
    covered = shift.measures[0]["K"].n
    scored = shift.measures[0]["T"].n
    return f"{shift.aligned} covers {covered:,} of the target's {scored:,} rows"


def _gain(records: Records, shift: Shift) -> str:
    """How the score under the aligned labels compares with that under the target's own."""
    effect = records.get("labels_effect") or {}
    if not significant(effect):
        return f"not clearly differently under {shift.aligned} and {shift.labels}: {with_interval(effect)}"
    direction = "higher" if effect["value"] > 0 else "lower"
    return f"{magnitude(effect)} {direction} under {shift.aligned} than under {shift.labels}"


def _without_causes(records: Records, shift: Shift) -> Iterator[str]:
    """What was measured, in words that name no cause."""
    if not shift.identified:
        yield from _bounds(records, shift)
    elif (records.get("labels_effect") or {})["low"] is None:
        yield from _agreement(records, shift)
    else:
        yield f"The same predictions score {_gain(records, shift)}."


def _bounds(records: Records, shift: Shift) -> Iterator[str]:
    """The range that each effect could lie in, where the split is not identified."""

    def span(effect: str) -> str:
        least = records.value(f"{effect}_min")
        most = records.value(f"{effect}_max")
        return f"{least:z.2f} to {most:z.2f}"

    yield f"{_coverage(shift)}, and on those the same predictions score {_gain(records, shift)}."
    yield (
        "Rows that were hand-picked, or kept for being easy, can't settle the cause on the others, so the "
        "split is not identified: over all rows, the labels' effect could be anything from "
        f"{span('labels_effect')}, and the texts' from {span('texts_effect')}."
    )


def _certain_costs(records: Records, shift: Shift) -> Iterator[str]:
    """The effects that are above zero even at their lower bound."""
    any_unscored = any(rows.any() for rows in shift.unscored.values())
    doubt = shift.texts_doubt if any_unscored else 0
    for name in EFFECTS:
        effect = records.get(name) or {}
        least = records.value(f"{name}_min")
        # A bound is an estimate too, so it must clear zero by as much as the effect's own interval reaches.
        if effect["low"] is not None and least > effect["value"] - effect["low"] + doubt:
            yield f"Whatever the missing labels are, {_CAUSES[name]} cost something."
