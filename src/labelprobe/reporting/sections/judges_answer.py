"""The answer to how well judges do: the main score, the nearest rival, and where it is weakest."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from labelprobe.corpus.types import Corpus
from labelprobe.errors import listing
from labelprobe.metrics.records import Record, Records, significant
from labelprobe.metrics.results import Judged, Results
from labelprobe.metrics.scores import reference_for
from labelprobe.metrics.side_by_side import Column, SideBySide
from labelprobe.reporting.page import Answer, Figure, Texts, as_percent, is_defined, magnitude, with_interval
from labelprobe.reporting.plots import dots
from labelprobe.reporting.sections.about import name_of
from labelprobe.reporting.sections.against_votes import replacement_sentences
from labelprobe.reporting.sections.scores import error_texts

FEWEST_IN_A_SLICE = 10
_WORST_SLICES = 8
_MISTAKES = 4
_PICTURED_SCORES = ("macro_f1", "balanced_accuracy", "accuracy", "precision", "recall", "auc")


@dataclass(frozen=True)
class Scored:
    """A column of a table, with its macro-F1 on the rows that the table's columns share."""

    table: SideBySide
    column: Column
    score: Record

    @property
    def test_set(self) -> str:
        return f"{self.table.corpus.name} under {self.column.labels}"


def all_scored(tables: Mapping[str, SideBySide], score: str = "macro_f1") -> list[Scored]:
    """The columns for which the score is defined."""
    return [
        Scored(table, column, record)
        for table in tables.values()
        for column in table.scored
        if is_defined(record := table.shown(column, score))
    ]


def judges_answer(
    question: str,
    results: Results,
    records: Records,
    tables: Mapping[str, SideBySide],
    home: tuple[str, str] | None = None,
    with_slices: bool = True,
) -> Answer:
    """It is about the best judge on the first test set, or on the corpus and label set `home`."""
    scored = all_scored(tables)
    if not scored:
        return _without_scores(question, results, records)
    first = min(scored, key=lambda each: _precedence(each, home, scored[0].table.corpus))
    part = first.table.part_of(first.column)
    rivals = [each for each in scored if each.test_set == first.test_set and each.column in part.columns]
    best, *others = sorted(rivals, key=lambda each: -each.score["value"])
    slices = _slices_by_accuracy(best) if with_slices else []
    judged = _verdicts_of(results, best)
    elsewhere = [each for each in scored if _model_of(each) == _model_of(best) and each is not best]
    further = [
        *(replacement_sentences(records, judged, best.column.labels, results.run.config) if judged else ()),
        *_worst_slice(slices),
        *_lowest_elsewhere(best, elsewhere),
    ]
    has_skill, on_chance = _chance(best)
    on_rival = _lead(best, others[0]) if others and has_skill else None
    sentences = [_main_score(best, others), on_rival or on_chance, *further[:1]]
    mistakes = _mistakes(judged, best.column.labels) if judged else None
    return Answer(question, sentences, _picture(best, scored, slices), mistakes)


def _precedence(scored: Scored, home: tuple[str, str] | None, first_corpus: Corpus) -> tuple[bool, ...]:
    """Lowest for a judge who is no annotator, at home or else under people's labels on typical rows."""
    corpus = scored.table.corpus
    labels = corpus.labels[scored.column.labels]
    is_away = (corpus.name, labels.name) != home
    return (
        bool(scored.column.annotated),
        is_away,
        corpus is not first_corpus,
        labels.flips_only,
        labels.model_labelled,
    )


def _model_of(scored: Scored) -> str:
    """The name that a model's several outputs share."""
    column = scored.column
    return column.name.removesuffix(f" / {column.labels}") if column.is_output else column.name


def _mistakes(judged: Judged, labels: str) -> Texts:
    has_probabilities = not np.isnan(judged.probabilities(judged.classes)).all()
    title = (
        "Its most confident mistakes" if has_probabilities and not judged.constant else "Some of its mistakes"
    )
    found = error_texts(title, judged, reference_for(judged, judged.corpus.labels[labels]), _MISTAKES)
    return Texts(title, found.items[:_MISTAKES])


def _verdicts_of(results: Results, scored: Scored) -> Judged | None:
    """None for a mean over seeds."""
    on_corpus = (judged for judged in results.judged if judged.corpus is scored.table.corpus)
    return next((judged for judged in on_corpus if judged.title == scored.column.name), None)


def _main_score(best: Scored, others: Sequence[Scored]) -> str:
    score = f"a macro-F1 of {with_interval(best.score)}"
    if others and others[0].score["value"] == best.score["value"]:
        score += f", as {others[0].column.name} does"
    elif others:
        score = f"the highest macro-F1 of the {len(others) + 1}, {with_interval(best.score)}"
    rows = f"On {best.score['n']:,} rows of {best.test_set}"
    if best.table.corpus.labels[best.column.labels].is_sample:
        rows = (
            f"Estimated for {best.table.corpus.name} from {best.score['n']:,} answers in {best.column.labels}"
        )
    return f"{rows}, {best.column.name} has {score}."


def _chance(scored: Scored) -> tuple[bool, str]:
    """Whether it beats guessing, and that in words. Class shares can't move this score's chance level."""
    record = scored.table.shown(scored.column, "balanced_accuracy")
    classes = len(scored.column.fits[0].on(scored.table.part_of(scored.column).rows).true_classes())
    if classes < 2 or not is_defined(record):
        return (
            False,
            "These rows have only one class, so they can't show whether that is better than guessing.",
        )
    chance = 1 / classes
    is_better = record["low"] is not None and record["low"] > chance
    verdict = "That is better than guessing" if is_better else "That can't be told from guessing"
    if record["high"] is not None and record["high"] < chance:
        verdict = "That is worse than guessing"
    score = with_interval(record, beside=chance)
    return is_better, f"{verdict}: its balanced accuracy is {score}, and guessing gets {chance:.2f}."


def difference_between(one: Column, other: Column, score: str = "macro_f1") -> Record | None:
    """The paired difference of one column less the other, whichever way round it was recorded."""
    if record := one.records.get("difference", of=score, against=other.name):
        return record
    if record := other.records.get("difference", of=score, against=one.name):
        ends = {"value": "value", "low": "high", "high": "low"}
        return record | {key: None if record[old] is None else -record[old] for key, old in ends.items()}
    return None


def _lead(best: Scored, second: Scored) -> str | None:
    """The two are paired on all the rows that they share, which may be more than the whole table does."""
    gap = difference_between(best.column, second.column)
    if not is_defined(gap) or gap["low"] is None:
        return None
    rival = second.column.name
    if gap["n"] != best.score["n"]:
        rows = f"On the {gap['n']:,} rows that it shares with the next, {rival},"
        if significant(gap):
            return f"{rows} it is clearly {'ahead' if gap['value'] > 0 else 'behind'}, by {magnitude(gap)}."
        return f"{rows} the difference is not clear: {with_interval(gap, beside=0)}."
    if significant(gap) and gap["value"] > 0:
        return f"It is clearly ahead of the next, {rival}, by {magnitude(gap)}."
    excuse = ", allowing for the number of tests" if gap["low"] > 0 else ""
    return (
        f"These rows don't show that it is better than the next, {rival}{excuse}: the difference is "
        f"{with_interval(gap, beside=0)}."
    )


def _slices_by_accuracy(scored: Scored) -> list[tuple[str, Record]]:
    """The slices with enough rows, each with its accuracy, the lowest first."""
    named = []
    for record in scored.column.records.select("accuracy", class_=None):
        if record["slice"] and is_defined(record) and record["n"] >= FEWEST_IN_A_SLICE:
            ((name, value),) = record["slice"].items()
            if name in scored.table.corpus.columns:
                named.append((f"{name} = {value or '(blank)'}", record))
    return sorted(named, key=lambda each: each[1]["value"]) if len(named) > 1 else []


def _worst_slice(slices: Sequence[tuple[str, Record]]) -> Iterator[str]:
    if slices and slices[0][1]["value"] < slices[-1][1]["value"]:
        name, worst = slices[0]
        may_be_luck = worst["high"] is None or worst["high"] >= slices[1][1]["value"]
        caveat = ", though the lowest of several is partly bad luck" if may_be_luck else ""
        yield (
            f"Of {len(slices):,} slices, it is least often right on {listing([name], longest=80)}: "
            f"{as_percent(worst)} of {worst['n']:,} rows{caveat}."
        )


def _lowest_elsewhere(best: Scored, elsewhere: Sequence[Scored]) -> Iterator[str]:
    if elsewhere:
        lowest = min(elsewhere, key=lambda each: each.score["value"])
        lead = "Of its other test sets, the lowest is" if len(elsewhere) > 1 else "Its other test set is"
        yield f"{lead} {lowest.test_set}, with {with_interval(lowest.score)}."


def _picture(best: Scored, scored: Sequence[Scored], slices: Sequence[tuple[str, Record]]) -> Figure | None:
    judge = best.column.name
    if slices:
        caption = f"The slices on which {judge} is least often right, on {best.test_set}."
        overall = ("all rows", best.column.records.value("accuracy"))
        worst = {name.replace(" = ", "\n", 1): record for name, record in slices[:_WORST_SLICES]}
        return dots("worst-slices", caption, "accuracy", {judge: worst}, overall)
    if len(scored) == 1:
        scores = {name_of(score): best.table.shown(best.column, score) for score in _PICTURED_SCORES}
        return dots("scores", f"{judge} on {best.test_set}.", "score", {judge: scores})
    if all(each.test_set == best.test_set for each in scored):
        by_judge = {
            each.column.name: each.score for each in sorted(scored, key=lambda each: -each.score["value"])
        }
        return dots("scores", f"Macro-F1 on {best.test_set}.", "macro-F1", {"": by_judge})
    series: dict[str, dict[str, Record]] = {judge: {}}
    for each in scored:
        series.setdefault(each.column.name, {})[each.test_set.replace(" under ", "\n")] = each.score
    return dots("scores", "Macro-F1 by test corpus and label set.", "macro-F1", series)


def _without_scores(question: str, results: Results, records: Records) -> Answer:
    """What the first judge predicts, where nothing says whether it is right."""
    lack = "No row has both a label that fits and a verdict, so these rows can't tell."
    if not any(corpus.labels for corpus in results.corpora.values()):
        lack = "These rows have no labels, so they can't tell."
    elif any(map(is_defined, records.select("accuracy"))):
        lack = "These rows can't tell: macro-F1 needs more than one class."
    for judged in results.judged:
        shares = {name: judged.own(records).get("predicted_share", class_=name) for name in judged.classes}
        known = {name: share for name, share in shares.items() if is_defined(share)}
        if known:
            name = "positive" if "positive" in known else max(known, key=lambda name: known[name]["value"])
            predicted = (
                f"{judged.title} calls {as_percent(known[name])} of {known[name]['n']:,} texts of "
                f"{judged.corpus.name} {name}."
            )
            caption = f"The classes that {judged.title} predicts on {judged.corpus.name}."
            return Answer(
                question, [lack, predicted], dots("predicted", caption, "share of texts", {"": known})
            )
    return Answer(question, [lack])
