"""The form that most of the report's tables share: a row for each rewriter, and a column for each metric."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from labelprobe.commands.reshape.metrics.pairs import Pairs
from labelprobe.corpus.types import Corpus
from labelprobe.metrics.records import Records
from labelprobe.metrics.results import Results, slices
from labelprobe.reporting.page import Block, Cell, Table, cell, count, p_value

Column = Callable[[Records], Cell]
"""Makes a column's cell from the records of one row."""


def value_column(metric: str, signed: bool = False, **keys: Any) -> Column:
    """A column of a metric's values."""
    return lambda records: cell(records.get(metric, **keys), signed=signed)


def holm_column(metric: str, **keys: Any) -> Column:
    """A column of a test's Holm-corrected p."""
    return lambda records: p_value((records.get(metric, **keys) or {}).get("p_adjusted"))


def size_column(metric: str, **keys: Any) -> Column:
    """A column of the number of texts that a metric is of."""
    return lambda records: count((records.get(metric, **keys) or {}).get("n"))


@dataclass(frozen=True)
class Audit:
    """A `reshape` run with its figures, from which each section of the report is made."""

    results: Results
    records: Records
    all_pairs: Sequence[Pairs]

    @property
    def info(self) -> Mapping[str, Any]:
        return self.results.run.info

    @property
    def corpus(self) -> Corpus:
        return self.all_pairs[0].corpus

    @property
    def by_entailment(self) -> bool:
        """Whether an inference model, and not sentence embeddings, raised the flag of lost meaning."""
        return "entailment" in self.info["meaning"]["models"]

    @property
    def topics(self) -> list[tuple[str, dict[str, str], np.ndarray]]:
        """Each slice of the corpus: its title, its key in the records, and the positions of its rows."""
        topics = []
        for where, rows in slices(self.corpus):
            if where:
                title = ", ".join(f"{column}: {value or '(blank)'}" for column, value in where.items())
                topics.append((title, where, rows))
        return topics

    def tables(
        self, title: str, columns: Mapping[str, Column], note: str = "", headline: bool = False
    ) -> list[Block]:
        """A table with a row per rewriter, and a folded one with a row per rewriter and topic."""

        def cells(pairs: Pairs, where: dict[str, str] | None) -> list[Cell]:
            row_records = self.records.under(variant=pairs.rewriter, slice=where)
            return [column(row_records) for column in columns.values()]

        overall = [[pairs.rewriter, *cells(pairs, None)] for pairs in self.all_pairs]
        by_topic = []
        for pairs in self.all_pairs:
            by_topic += [[pairs.rewriter, topic, *cells(pairs, where)] for topic, where, _ in self.topics]
        return [
            Table(title, ["rewriter", *columns], overall, note, headline),
            Table(f"{title}, by topic", ["rewriter", "topic", *columns], by_topic, folded=True),
        ]
