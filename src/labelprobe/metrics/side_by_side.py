"""Scores that stand side by side: each on the rows that all of them cover, and their paired differences.

A judge that abstains on hard rows, or a label set that leaves them out, scores higher on its own rows
without being any better.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations

import numpy as np

from labelprobe.corpus.types import Corpus
from labelprobe.metrics.records import Record, Records, adjust_by_score, unused_name
from labelprobe.metrics.results import Judged, Results
from labelprobe.metrics.scores import predictions, scorable
from labelprobe.stats.comparisons import seed_differences, seed_means
from labelprobe.stats.intervals import Estimate, share
from labelprobe.stats.measures import Measure, common_rows
from labelprobe.stats.scores import PAIRED_SCORES, Predictions

ALL = "(all)"
"""The `against` of a score on the rows that every column of its table covers."""
MOST_PAIRED_LABEL_SETS = 10


@dataclass(frozen=True, eq=False)
class Column:
    """One judge, or the distinct fits of one training recipe, under one label set."""

    name: str
    labels: str
    records: Records
    """The view that holds its scores."""
    fits: Sequence[Predictions]
    _known: dict[bytes, dict[str, Estimate]] = field(default_factory=dict)

    @cached_property
    def rows(self) -> np.ndarray:
        return common_rows(self.fits)

    @property
    def n(self) -> int:
        return int(self.rows.sum())

    def scores_on(self, rows: np.ndarray) -> dict[str, Estimate]:
        key = np.packbits(rows & self.rows).tobytes()
        if key not in self._known:
            self._known[key] = seed_means([fit.on(rows & self.rows) for fit in self.fits])
        return self._known[key]

    def minus(self, other: "Column") -> dict[str, Estimate]:
        ours, theirs = ([fit.only(*PAIRED_SCORES) for fit in each.fits] for each in (self, other))
        return seed_differences(ours, theirs, same_models=self.name == other.name)


@dataclass(frozen=True)
class SideBySide:
    """The columns of one corpus."""

    corpus: Corpus
    columns: Sequence[Column]

    @classmethod
    def of_judges(cls, records: Records, results: Results, corpus: Corpus) -> "SideBySide":
        columns = [
            Column(judged.title, labels.name, judged.own(records).under(labels=labels.name), [measure])
            for judged in results.judged
            if judged.corpus is corpus
            for labels in scorable(judged)
            for measure in [predictions(judged, labels)]
        ]
        return cls(corpus, columns)

    @cached_property
    def scored(self) -> list[Column]:
        """A column without any rows would leave the others none in common."""
        return [each for each in self.columns if each.n]

    @cached_property
    def rows(self) -> np.ndarray:
        return np.asarray(np.all([each.rows for each in self.scored], axis=0))

    @cached_property
    def uneven(self) -> bool:
        return any(each.n > self.rows.sum() for each in self.scored)

    def find(self, name: str, labels: str) -> Column | None:
        return next((each for each in self.columns if (each.name, each.labels) == (name, labels)), None)

    def label_pairs(self) -> Iterator[tuple[Column, Column]]:
        if len({each.labels for each in self.columns}) <= MOST_PAIRED_LABEL_SETS:
            yield from (pair for pair in combinations(self.columns, 2) if pair[0].name == pair[1].name)

    def judge_pairs(self) -> Iterator[tuple[Column, Column]]:
        return (pair for pair in combinations(self.columns, 2) if pair[0].labels == pair[1].labels)

    def add_common_scores(self, judge_pairs: Sequence[tuple[Column, Column]]) -> None:
        for pair in (*self.label_pairs(), *judge_pairs):
            for column, other in (pair, pair[::-1]):
                found = column.scores_on(other.rows)
                column.records.add_of("common_score", found, against=self._called(other, column))
        if self.uneven:
            for column in self.scored:
                if not self.shown(column, "accuracy"):
                    column.records.add_of("common_score", column.scores_on(self.rows), against=ALL)

    def shown(self, column: Column, score: str) -> Record | None:
        """The column's score on the common rows."""
        if not self.uneven or not column.n:
            return column.records.get(score)
        others = [each for each in self.scored if each is not column]
        found = self.beside(column, others[0], score) if len(others) == 1 else None
        return found or column.records.get("common_score", of=score, against=ALL)

    def beside(self, column: Column, other: Column, score: str) -> Record | None:
        """Its score on the rows that it shares with a column of the same judge or the same label set."""
        if other.name != column.name and other.labels != column.labels:
            return None
        return column.records.get("common_score", of=score, against=self._called(other, column))

    def _called(self, other: Column, column: Column) -> str:
        """What sets the other column apart from this one."""
        return (
            other.labels
            if other.name == column.name
            else unused_name(other.name, "judge", self.corpus.labels)
        )


def by_rows(columns: Sequence[Column]) -> list[list[Column]]:
    """Those that are on the very same rows go together."""
    found: dict[bytes, list[Column]] = {}
    for column in columns:
        found.setdefault(np.packbits(column.rows).tobytes(), []).append(column)
    return list(found.values())


def add_judge_comparisons(records: Records, results: Results) -> dict[str, SideBySide]:
    """Every judge against every other, by corpus. Each score's differences are one family of tests."""
    tables, tests = {}, []
    for name, corpus in results.corpora.items():
        table = tables[name] = SideBySide.of_judges(records, results, corpus)
        pairs = list(table.judge_pairs())
        table.add_common_scores(pairs)
        for first, second in pairs:
            tests += first.records.add_of("difference", first.minus(second), against=second.name)
        for one, other in combinations([each for each in results.judged if each.corpus is corpus], 2):
            if set(one.classes) == set(other.classes):
                one.own(records).add("changed", changed(one, other), against=other.title)
    adjust_by_score(tests)
    return tables


def add_common_pair(records: Records, pair: tuple[Judged, Judged], measures: tuple[Measure, Measure]) -> None:
    """Two variants of one judge, each on the rows that both use, and `against` the other's title."""
    rows = common_rows(measures)
    for judged, other, measure in zip(pair, pair[::-1], measures, strict=True):
        judged.own(records).add_of("common_score", measure.on(rows).estimates(), against=other.title)


def changed(one: Judged, other: Judged) -> Estimate:
    """Of the rows on which both have a verdict, the share on which they differ."""
    first, second = one.codes(one.classes), other.codes(one.classes)
    both = (first >= 0) & (second >= 0)
    return share((first != second)[both], one.corpus.units[both])


def standard_deviation(values: Sequence[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return float(np.std(known, ddof=1)) if len(known) > 1 else None
