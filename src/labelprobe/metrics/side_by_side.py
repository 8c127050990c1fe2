"""Scores that stand side by side: each on the rows that all of them cover, and their paired differences.

A judge that abstains on hard rows, or a label set that leaves them out, scores higher on its own rows
without being any better.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations

import numpy as np

from labelprobe.corpus.types import Corpus
from labelprobe.metrics.records import Record, Records, adjust_by_score, unused_name
from labelprobe.metrics.results import Judged, Results
from labelprobe.metrics.scores import annotated_by, predictions, scorable
from labelprobe.stats.comparisons import seed_differences, seed_means
from labelprobe.stats.intervals import Estimate, share
from labelprobe.stats.measures import Measure, common_rows
from labelprobe.stats.scores import PAIRED_SCORES, Predictions

ALL = "(all)"
"""The `against` of a score on the rows that every column of its table covers."""
MOST_PAIRED_LABEL_SETS = 10
"""With more label sets than this, a table does not compare them in pairs."""


@dataclass(frozen=True, eq=False)
class Column:
    """A column of a score table: one judge, or the distinct fits of one recipe, under one label set."""

    name: str
    labels: str
    records: Records
    """The view that holds its scores."""
    fits: Sequence[Predictions]
    is_output: bool = False
    """Whether it is one of a model's several outputs."""
    annotated: Sequence[str] = ()
    """The label sets of which the judge is an annotator. It is scored under the others' votes in those."""
    is_drawn: bool = False
    """Whether its labels are a review's answers, whose rows are not typical of another column's."""
    _scores_by_rows: dict[bytes, dict[str, Estimate]] = field(default_factory=dict)

    @cached_property
    def rows(self) -> np.ndarray:
        """A mask of the rows that all of its fits are scored on."""
        return common_rows(self.fits)

    @property
    def n(self) -> int:
        return int(self.rows.sum())

    def scores_on(self, rows: np.ndarray) -> dict[str, Estimate]:
        """Each score's mean over the fits, on those rows of the mask that the column covers."""
        shared_rows = rows & self.rows
        key = np.packbits(shared_rows).tobytes()
        if key not in self._scores_by_rows:
            self._scores_by_rows[key] = seed_means([fit.on(shared_rows) for fit in self.fits])
        return self._scores_by_rows[key]

    def minus(self, other: "Column") -> dict[str, Estimate]:
        """The paired difference from another column, in each score whose differences can be tested."""
        ours = [fit.only(*PAIRED_SCORES) for fit in self.fits]
        theirs = [fit.only(*PAIRED_SCORES) for fit in other.fits]
        return seed_differences(ours, theirs, same_models=self.name == other.name)


@dataclass(frozen=True)
class SideBySide:
    """The score table of one corpus. The columns of each of its `parts` are compared on their common rows."""

    corpus: Corpus
    columns: Sequence[Column]

    @classmethod
    def of_judges(cls, records: Records, results: Results, corpus: Corpus) -> "SideBySide":
        """The table with a column for each judge of the corpus under each label set that it fits."""
        columns = []
        for judged in results.judged:
            if judged.corpus is not corpus:
                continue
            annotated = annotated_by(judged)
            for labels in scorable(judged):
                measure = predictions(judged, labels)
                column_records = judged.own(records).under(labels=labels.name)
                columns.append(
                    Column(
                        judged.title,
                        labels.name,
                        column_records,
                        [measure],
                        judged.is_output,
                        annotated,
                        labels.is_drawn,
                    )
                )
        return cls(corpus, columns)

    @cached_property
    def parts(self) -> list["SideBySide"]:
        """The table, divided where common rows would mislead.

        A model's outputs answer different questions. An annotator's own vote decides which rows are tied
        for the other judges, so theirs are no fair sample for it. A review chose its rows by the labels.
        """
        has_outputs = any(column.is_output for column in self.columns)
        grouped: dict[tuple[str, str], list[Column]] = {}
        for column in self.columns:
            key = (
                column.labels if has_outputs or column.is_drawn else "",
                column.name if column.annotated else "",
            )
            grouped.setdefault(key, []).append(column)
        return [self] if len(grouped) <= 1 else [SideBySide(self.corpus, own) for own in grouped.values()]

    def part_of(self, column: Column) -> "SideBySide":
        """The part that a column stands in."""
        return next(part for part in self.parts if column in part.columns)

    @cached_property
    def scored(self) -> list[Column]:
        """The columns that have rows. One without any would leave the others none in common."""
        return [column for column in self.columns if column.n]

    @cached_property
    def rows(self) -> np.ndarray:
        """A mask of the common rows: those that every scored column covers."""
        return np.asarray(np.all([column.rows for column in self.scored], axis=0))

    @cached_property
    def uneven(self) -> bool:
        """Whether some column covers more than the common rows."""
        return any(column.n > self.rows.sum() for column in self.scored)

    def find(self, name: str, labels: str) -> Column | None:
        """The column of this judge or recipe under this label set, if there is one."""
        for column in self.columns:
            if column.name == name and column.labels == labels:
                return column
        return None

    def label_pairs(self) -> Iterator[tuple[Column, Column]]:
        """The pairs of columns that have one judge and two label sets; none if there are too many sets."""
        if len({column.labels for column in self.columns}) > MOST_PAIRED_LABEL_SETS:
            return
        for first, second in combinations(self.columns, 2):
            if first.name == second.name and not (first.is_output or first.is_drawn or second.is_drawn):
                yield first, second

    def judge_pairs(self) -> Iterator[tuple[Column, Column]]:
        """The pairs of columns that have two judges and one label set, of which neither is an annotator."""
        for first, second in combinations(self.columns, 2):
            if first.labels == second.labels and first.labels not in (*first.annotated, *second.annotated):
                yield first, second

    def add_common_scores(self, judge_pairs: Sequence[tuple[Column, Column]]) -> None:
        """Record the scores of both columns of each pair, on the rows that the two share.

        The pairs are `label_pairs` and the given ones. In an uneven part, every column also gets its scores
        on the rows that all share, unless a pair has already given them.
        """
        for first, second in (*self.label_pairs(), *judge_pairs):
            for column, other in ((first, second), (second, first)):
                scores = column.scores_on(other.rows)
                column.records.add_of("common_score", scores, against=self._against_key(column, other))
        for column in self.scored:
            part = self.part_of(column)
            if part.uneven and not self.shown(column, "accuracy"):
                column.records.add_of("common_score", column.scores_on(part.rows), against=ALL)

    def shown(self, column: Column, score: str) -> Record | None:
        """The record that the table shows for a column's score: the one on the common rows."""
        part = self.part_of(column)
        if not part.uneven or not column.n:
            return column.records.get(score)
        others = [other for other in part.scored if other is not column]
        if len(others) == 1:
            record = self.beside(column, others[0], score)
            if record:
                return record
        return column.records.get("common_score", of=score, against=ALL)

    def beside(self, column: Column, other: Column, score: str) -> Record | None:
        """The record of a column's score on the rows that it shares with another.

        There is one only if the two have the same judge or the same label set.
        """
        if other.name != column.name and other.labels != column.labels:
            return None
        return column.records.get("common_score", of=score, against=self._against_key(column, other))

    def _against_key(self, column: Column, other: Column) -> str:
        """How a column's records name the other column: by the label set or judge that sets it apart."""
        if other.name == column.name:
            return other.labels
        return unused_name(other.name, "judge", self.corpus.labels)


def by_rows(columns: Sequence[Column]) -> list[list[Column]]:
    """Group the columns that are on the very same rows."""
    grouped: dict[bytes, list[Column]] = {}
    for column in columns:
        key = np.packbits(column.rows).tobytes()
        grouped.setdefault(key, []).append(column)
    return list(grouped.values())


def add_judge_comparisons(
    records: Records,
    results: Results,
    table_of: Callable[[Records, Results, Corpus], SideBySide] = SideBySide.of_judges,
) -> dict[str, SideBySide]:
    """Record every judge against every other, and return each corpus's table.

    Each score's differences are one family of tests.
    """
    tables = {}
    tests = []
    for name, corpus in results.corpora.items():
        table = table_of(records, results, corpus)
        tables[name] = table
        pairs = list(table.judge_pairs())
        table.add_common_scores(pairs)
        for first, second in pairs:
            tests += first.records.add_of("difference", first.minus(second), against=second.name)
        on_corpus = [judged for judged in results.judged if judged.corpus is corpus]
        for one, other in combinations(on_corpus, 2):
            if set(one.classes) == set(other.classes):
                one.own(records).add("changed", changed(one, other), against=other.title)
    adjust_by_score(tests)
    return tables


def add_common_pair(records: Records, pair: tuple[Judged, Judged], measures: tuple[Measure, Measure]) -> None:
    """Record two variants of one judge, each on the rows that both use and `against` the other's title."""
    rows = common_rows(measures)
    for judged, other, measure in zip(pair, pair[::-1], measures, strict=True):
        judged.own(records).add_of("common_score", measure.on(rows).estimates(), against=other.title)


def changed(one: Judged, other: Judged) -> Estimate:
    """The share of rows on which two judges differ, of those on which both have a verdict."""
    first = one.codes(one.classes)
    second = other.codes(one.classes)
    both = (first >= 0) & (second >= 0)
    return share((first != second)[both], one.corpus.units[both])


def standard_deviation(values: Sequence[float | None]) -> float | None:
    """The sample standard deviation of the values that are not None, or None if there are under two."""
    known = [value for value in values if value is not None]
    return float(np.std(known, ddof=1)) if len(known) > 1 else None
