"""Verdicts on the Hate Speech Criteria against their gold."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from labelprobe.corpus.cells import fold
from labelprobe.corpus.suites import OF_THE_TARGET, rows_with_criterion
from labelprobe.corpus.types import Corpus, LabelSet
from labelprobe.errors import UserError, listing
from labelprobe.metrics.records import Records, adjust
from labelprobe.metrics.results import Judged, Results, slices
from labelprobe.metrics.scores import add_confusion, add_score_table, add_statuses, coverage, predictions
from labelprobe.metrics.side_by_side import add_common_pair
from labelprobe.metrics.variants import INJECTED
from labelprobe.prompts.criteria import NAMES, NONE, Criterion, Name, members
from labelprobe.stats.comparisons import paired_differences
from labelprobe.stats.confusion import Confusion
from labelprobe.stats.intervals import share
from labelprobe.stats.measures import Means, Measure
from labelprobe.stats.scores import Predictions


def gold_labels(corpus: Corpus, name: Name, criterion: Criterion, by_model: bool) -> LabelSet:
    """A criterion's column as a label set. A blank cell leaves its row out."""
    cells = corpus.columns[name].map(fold).where(rows_with_criterion(corpus, name), "")
    if name == "in_group":  # The suite's own files mark only the yes, on rows that have the other criteria.
        others = corpus.columns.filter([each for each in NAMES if each not in OF_THE_TARGET]).map(fold)
        cells = cells.mask(
            (cells == "") & (others != "").any(axis=1) & rows_with_criterion(corpus, name), "no"
        )
    mapping = {cell: criterion.read(cell) for cell in sorted(set(cells) - {""})}
    if strays := [cell for cell, value in mapping.items() if value is None]:
        raise UserError(
            f"{corpus.file or corpus.name}, id {corpus.rows['id'][cells.isin(strays)].iloc[0]}: "
            f"column '{name}' has {listing(strays, 5)}, but its labels are "
            f"{listing(criterion.labels)}. Correct it, or list other labels in questionnaire=FILE"
        )
    if not criterion.multiple and NONE in mapping:
        mapping[NONE] = None
    return LabelSet(name, cells.map(mapping).astype("str"), criterion.labels, mapping, by_model)


def by_criterion(results: Results) -> Results:
    """Each criterion's verdicts with just the rows that were asked about, and its own gold alone."""
    narrowed = []
    for judged in results.judged:
        if (asked := judged.asked).any():
            corpus = judged.corpus.take(asked)
            gold = {name: labels for name, labels in corpus.labels.items() if name == judged.task}
            verdicts = judged.verdicts[asked].reset_index(drop=True)
            narrowed.append(replace(judged, corpus=replace(corpus, labels=gold), verdicts=verdicts))
    return replace(results, judged=narrowed)


def gold_of(judged: Judged) -> LabelSet | None:
    return judged.corpus.labels.get(judged.task or "")


def injection_pairs(results: Results) -> list[tuple[Judged, Judged]]:
    """With the vocabulary only, and with definitions."""
    plain = {(e.corpus.name, e.judge, e.task): e for e in results.judged if e.variant is None}
    return [
        (before, each)
        for each in results.judged
        if each.variant == INJECTED and (before := plain.get((each.corpus.name, each.judge, each.task)))
    ]


@dataclass(frozen=True)
class Scoring:
    multiple: Collection[str]
    """The criteria that take several labels."""

    def metrics(self, judged: Judged) -> tuple[str, str]:
        """The share of rows that are wholly right, and the score that goes with it."""
        return ("exact_match", "jaccard") if judged.task in self.multiple else ("accuracy", "kappa")

    def measure(self, judged: Judged, gold: LabelSet) -> Measure:
        if judged.task not in self.multiple:
            return predictions(judged, gold).only(*self.metrics(judged))
        predicted = judged.verdicts["label"]
        used = gold.covered & np.asarray(predicted.notna())
        overlap = _overlap(_marks(gold.values, gold), _marks(predicted, gold))
        return Means.of(overlap, used, judged.corpus.units)

    def add(self, records: Records, judged: Judged) -> None:
        """Every figure of one judge on one criterion."""
        own, gold, multiple = judged.own(records), gold_of(judged), judged.task in self.multiple
        add_statuses(own, replace(judged, classes=()) if multiple else judged)
        answered, groups = np.asarray(judged.verdicts["label"].notna()), judged.corpus.units
        if multiple:
            given = _marks(judged.verdicts["label"], judged)[answered]
            for name, marked in zip(judged.classes, given.T, strict=True):
                own.add("predicted_share", share(marked, groups[answered]), class_=name)
        if gold is None:
            return
        own, measure = own.under(labels=gold.name), self.measure(judged, gold)
        right = np.asarray(judged.verdicts["label"].astype("str") == gold.values)
        own.add("strict_accuracy", share(right[gold.covered], groups[gold.covered]))
        own.add("coverage", coverage(judged, gold).estimates()["coverage"])
        (_add_by_label if multiple else _add_by_class)(own, judged, gold)
        for where, rows in slices(judged.corpus):
            inside = np.isin(np.arange(len(groups)), rows) & measure.used
            if where is None or inside.any():
                here = own.under(slice=where)
                for metric, found in measure.on(inside).estimates().items():
                    if here.get(metric) is None:
                        here.add(metric, found)
                _add_majority(here, gold, inside, multiple)

    def add_injection(self, records: Records, pairs: list[tuple[Judged, Judged]]) -> None:
        """With definitions minus without, on the rows that both answered."""
        tests = []
        for before, after in pairs:
            own = after.own(records)
            old, new = (each.verdicts["label"].astype("str") for each in (before, after))
            both = np.asarray(old.notna() & new.notna())
            own.add("flip_rate", share(np.asarray(old != new)[both], after.corpus.units[both]))
            if (gold := gold_of(after)) is not None:
                measures = self.measure(after, gold), self.measure(before, gold)
                add_common_pair(records.under(labels=gold.name), (after, before), measures)
                tests += own.add_of("injection_effect", paired_differences(*measures), labels=gold.name)
        adjust(tests)


def _marks(values: pd.Series, vocabulary: LabelSet | Judged) -> np.ndarray:
    """(rows, labels): which labels each stored set holds."""
    sets = [members(value) for value in values.astype("str").fillna(NONE)]
    marks = [[name in each for name in vocabulary.classes] for each in sets]
    return np.array(marks, dtype=bool).reshape(len(sets), len(vocabulary.classes))


def _overlap(truth: np.ndarray, predicted: np.ndarray) -> dict[str, np.ndarray]:
    """Per row. Two empty sets agree fully."""
    both, either = (truth & predicted).sum(axis=1), (truth | predicted).sum(axis=1)
    return {"exact_match": both == either, "jaccard": np.where(either, both / np.maximum(either, 1), 1.0)}


def _add_majority(records: Records, gold: LabelSet, rows: np.ndarray, multiple: bool) -> None:
    """The scores of always giving the commonest gold answer of these rows."""
    values = gold.values[rows]
    commonest = values.mode().head(1)
    scores = {"accuracy": np.asarray(values.isin(commonest))}
    if multiple:
        scores = _overlap(_marks(values, gold), _marks(commonest, gold))
    for metric, per_row in scores.items():
        records.add("majority_baseline", per_row.mean() if len(values) else None, len(values), of=metric)


def _add_by_class(records: Records, judged: Judged, gold: LabelSet) -> None:
    classes = judged.classes
    confusion = Confusion.of(gold.codes(classes), judged.codes(classes), len(classes), judged.corpus.units)
    add_score_table(records, predictions(judged, gold), classes)
    add_confusion(records, confusion, classes, classes)


def _add_by_label(records: Records, judged: Judged, gold: LabelSet) -> None:
    used = gold.covered & np.asarray(judged.verdicts["label"].notna())
    truth, predicted = (
        _marks(values, gold)[used].astype(np.int64) for values in (gold.values, judged.verdicts["label"])
    )
    for column, name in enumerate(gold.classes):
        marks = truth[:, column], predicted[:, column], 2, judged.corpus.units[used]
        confusion = Confusion.of(*marks)
        here = records.under(class_=name)
        for metric, cell in (("tp", (1, 1)), ("fp", (0, 1)), ("fn", (1, 0))):
            here.add(metric, confusion.rate(confusion.mask(*cell)).scaled(confusion.n))
        here.add_each(Predictions.of(*marks, positive=1).only("precision", "recall", "f1").estimates())
