"""The table of a run's rows, with what it can be filtered by."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from labelprobe.corpus.label_set import LabelSet
from labelprobe.corpus.types import Corpus
from labelprobe.metrics.agreement import comparable, shared_classes
from labelprobe.metrics.results import Judged, Results
from labelprobe.metrics.scores import scorable

MAX_ROWS = 5000
MAX_CELLS = 50_000
MAX_CHARACTERS = 2_000_000
"""Within these, the page opens in under two seconds."""
MAX_SHOWN_CHARACTERS = 2000
MAX_JUDGES = 12
MAX_LABEL_SETS = 8
JUDGES_DIFFER = "the judges disagree"
LABELS_DIFFER = "the label sets disagree"

Gold = Callable[[Judged], Sequence[LabelSet]]
"""Gives the label sets under which a verdict can be a mistake."""


class Heading(NamedTuple):
    """A column. Its kind is id, text, corpus, slice, labels or judge."""

    kind: str
    name: str


@dataclass(frozen=True)
class RowTable:
    """Rows of one or more corpora. Each frame has a line for every row that is shown."""

    values: pd.DataFrame
    """Text, under a `Heading` for each column."""
    probabilities: dict[Heading, pd.Series]
    """That of each judge's own verdict."""
    marks: pd.DataFrame
    """Whether a row is each kind of mistake or disagreement."""
    total: int
    """The rows of the run, of which those shown may be a sample."""
    hidden_columns: int

    @property
    def headings(self) -> list[Heading]:
        return [Heading(*column) for column in self.values.columns]

    def choices(self, heading: Heading) -> list[str]:
        """The values that a column can be filtered by."""
        values = [] if heading.kind in ("id", "text") else sorted(self.values[heading].unique())
        return values if len(values) > 1 else []

    def lines(self) -> Iterator[tuple[str, list[tuple[str, str, str]]]]:
        """For each row, the numbers of its marks, and each cell's kind, text and small print."""
        columns = []
        for heading in self.headings:
            known = self.probabilities.get(heading, pd.Series(np.nan, self.values.index)).tolist()
            small_print = ["" if np.isnan(value) else f"{value:.2f}" for value in known]
            texts = self.values[heading].tolist()
            columns.append([(heading.kind, *cell) for cell in zip(texts, small_print, strict=True)])
        for marks, *cells in zip(self.marks.to_numpy(), *columns, strict=True):
            yield " ".join(map(str, np.flatnonzero(marks))), cells


def row_table(
    results: Results,
    judged: Sequence[Judged] | None = None,
    gold: Gold = scorable,
    new_labels: Sequence[LabelSet] = (),
    rewrites: Mapping[str, pd.Series] | None = None,
) -> RowTable:
    """The rows with their slices, labels and verdicts; a seeded random sample if they are many.

    `judged` are the verdicts to show, by default all. `new_labels` and `rewrites` are further columns for a
    run of one corpus.
    """
    judged = results.judged if judged is None else judged
    titles = list(dict.fromkeys(each.title for each in judged))
    hidden = max(0, len(titles) - MAX_JUDGES)
    values, probabilities, marks = [], [], []
    for corpus in results.corpora.values():
        label_sets = [*new_labels, *(labels for labels in corpus.labels.values() if not labels.part_of)]
        hidden += max(0, len(label_sets) - MAX_LABEL_SETS)
        label_sets = label_sets[:MAX_LABEL_SETS]
        own = [
            each for each in judged if each.corpus.name == corpus.name and each.title in titles[:MAX_JUDGES]
        ]
        columns = {Heading("corpus", "corpus"): corpus.name} if len(results.corpora) > 1 else {}
        values.append(_frame(corpus, columns | _columns(corpus, label_sets, own, rewrites or {})))
        probabilities.append(
            _frame(corpus, {Heading("judge", each.title): _confidence(each) for each in own})
        )
        marks.append(pd.DataFrame(dict(_marks(label_sets, own, gold)), corpus.rows.index, dtype=bool))
    whole = pd.concat(values, ignore_index=True)
    shown = _sample(whole)
    found = pd.concat(marks, ignore_index=True).eq(True).iloc[shown]
    known = pd.concat(probabilities, ignore_index=True).iloc[shown]
    return RowTable(
        values=whole.iloc[shown].astype("str").fillna(""),
        probabilities={Heading(*column): known[column] for column in known.columns},
        marks=found.loc[:, found.any()],
        total=len(whole),
        hidden_columns=hidden,
    )


def _frame(corpus: Corpus, columns: Mapping[Heading, Any]) -> pd.DataFrame:
    return pd.DataFrame(dict(columns), corpus.rows.index)


def _columns(
    corpus: Corpus,
    label_sets: Sequence[LabelSet],
    judged: Sequence[Judged],
    rewrites: Mapping[str, pd.Series],
) -> dict[Heading, Any]:
    columns = {Heading("text", "text"): corpus.rows["text"]}
    columns |= {Heading("text", f"rewrite by {name}"): texts for name, texts in rewrites.items()}
    columns |= {Heading("labels", labels.name): labels.values for labels in label_sets}
    for each in judged:
        status = each.verdicts["status"].astype("str").str.replace("_", " ").fillna("left out")
        columns[Heading("judge", each.title)] = (
            each.verdicts["label"].astype("str").fillna("(" + status + ")")
        )
    columns |= {Heading("slice", name): corpus.columns[name] for name in corpus.columns}
    return columns | {Heading("id", "id"): corpus.rows["id"]}


def _confidence(judged: Judged) -> np.ndarray:
    codes = judged.codes(judged.classes)
    if not judged.classes or judged.constant:
        return np.full(len(codes), np.nan)
    return np.where(codes >= 0, judged.probabilities(judged.classes)[np.arange(len(codes)), codes], np.nan)


def _marks(
    label_sets: Sequence[LabelSet], judged: Sequence[Judged], gold: Gold
) -> Iterator[tuple[str, np.ndarray]]:
    """Each kind of mistake or disagreement, with a mask of its rows. A row without a class is neither."""
    shown = {labels.name for labels in label_sets}
    same_question: dict[tuple[frozenset[str], str | None], list[pd.Series]] = {}
    for each in judged:
        verdicts = each.verdicts["label"].astype("str")
        for labels in gold(each):
            if labels.name in shown:
                yield f"mistakes of {each.title} under {labels.name}", _differ([verdicts, labels.values])
        if not each.constant:
            same_question.setdefault((frozenset(each.classes), each.task), []).append(verdicts)
    if groups := [group for group in same_question.values() if len(group) > 1]:
        yield JUDGES_DIFFER, np.any([_differ(group) for group in groups], axis=0)
    pairs = [comparable(*pair) for pair in combinations(label_sets, 2) if shared_classes(*pair)]
    if pairs:
        yield LABELS_DIFFER, np.any([_differ([one.values, other.values]) for one, other in pairs], axis=0)


def _differ(columns: Sequence[pd.Series]) -> np.ndarray:
    """A mask of the rows in which two of the columns have different classes."""
    codes = pd.factorize(pd.concat(columns))[0].reshape(len(columns), -1)
    highest = codes.max(axis=0)
    return np.asarray(((codes >= 0) & (codes != highest)).any(axis=0))


def _sample(values: pd.DataFrame) -> np.ndarray:
    """The positions of the rows that fit in a page, in their order."""
    order = np.random.default_rng(0).permutation(len(values))[: min(MAX_ROWS, MAX_CELLS // values.shape[1])]
    texts = values.iloc[order]["text"].astype("str").fillna("")
    lengths = texts.map(len).clip(upper=MAX_SHOWN_CHARACTERS).sum(axis=1).to_numpy()
    return np.sort(order[lengths.cumsum() <= MAX_CHARACTERS])
