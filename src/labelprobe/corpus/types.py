"""A corpus and its label sets, as every command sees them."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from functools import cached_property
from typing import Any, Literal, TypedDict

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from labelprobe.corpus.cells import fold
from labelprobe.corpus.links import units_of
from labelprobe.errors import UserError, cell_listing, listing, suggestion
from labelprobe.stats.votes import Votes, dawid_skene, winner

NEGATIVE = "negative"
POSITIVE = "positive"
BINARY = (NEGATIVE, POSITIVE)
"""The two classes of every binary label set and judge, whatever the raw values were called."""
ROW_FIELDS_OF_LABELS = ("values", "votes", "probabilities", "strata")
Aggregate = Literal["majority", "dawid-skene"]


class Origin(TypedDict):
    """Which cells some labels or predictions were read from. It tells when two rest on the same votes."""

    files: list[str]
    """A hash of each file's name."""
    columns: list[str]
    annotator: str | None
    """The column that says who voted; None where each annotator has a column."""
    where: dict[str, list[str]]


@dataclass(frozen=True)
class LabelSet:
    """One class name per row of a corpus, missing where the set leaves the row out."""

    name: str
    values: pd.Series
    classes: tuple[str, ...]
    mapping: dict[str, str | None] = field(default_factory=dict)
    """Raw value to class; None for a value that is ignored."""
    model_labelled: bool = False
    on_request: bool = False
    """A single annotator's labels or a sub-decision: used only when asked for by name."""
    stratifies: bool = True
    """False for a run's labels or a file with gaps: those come later, and must not move a split."""
    flips_only: bool = False
    """A review's answers alone. They are of rows on which label sets differ, and no sample of the corpus."""
    reviewed: bool = False
    """A review has decided some of the rows, which were picked for being disputed."""
    votes: pd.Series | None = None
    """Where the labels rest on votes: for each row, a list of pairs of an annotator and a class."""
    probabilities: pd.Series | None = None
    """Where they are known: for each row, a list with the probability of each of `classes`, or None."""
    strata: pd.Series | None = None
    """Where the labelled rows are a stratified random sample: the stratum of every row, drawn or not."""
    aggregate: Aggregate = "majority"
    """How the votes, if any, become labels."""
    spelling: Sequence[str] | None = None
    """For a set that is binary only because it holds just 0 and 1, or no and yes: those two values."""
    origin: Origin | None = None
    part_of: Sequence[str] | None = None
    """For the votes that have one value in a column: their label set's name, that column, and the value."""

    def take(self, mask: NDArray[np.bool_]) -> "LabelSet":
        """The label set of just the rows at which a mask is true."""
        taken: dict[str, Any] = {
            name: column[mask].reset_index(drop=True) for name, column in self.by_row().items()
        }
        return replace(self, **taken)

    def by_row(self) -> dict[str, pd.Series]:
        """The fields that hold a value per row, by name, without those that it lacks."""
        return {name: getattr(self, name) for name in ROW_FIELDS_OF_LABELS if getattr(self, name) is not None}

    def sampling_design(self) -> tuple[NDArray[np.float64], NDArray[np.int64]] | None:
        """How many rows each labelled row stands for, and each row's stratum as a number.

        None unless the labelled rows are a stratified sample.
        """
        if self.strata is None:
            return None
        strata, names = pd.factorize(self.strata, use_na_sentinel=False)
        answered = np.bincount(strata, self.covered)
        if not answered.all():
            raise UserError(
                f"{self.name} is a sample with no labelled row in the stratum "
                f"{listing(names[answered == 0])}, so it can't stand for all of these rows."
            )
        stratum_weights = np.bincount(strata) / answered
        return stratum_weights[strata] * self.covered, strata

    @property
    def binary(self) -> bool:
        return self.classes == BINARY

    @property
    def covered(self) -> NDArray[np.bool_]:
        """A mask of the rows that have a label."""
        return np.asarray(self.values.notna())

    @property
    def is_soft(self) -> bool:
        """Whether some row has more than its class: divided votes, or a probability short of 1."""
        if self.votes is None and self.probabilities is None:
            return False
        shares = self.shares()
        return bool(((shares > 0) & (shares < 1)).any())

    def codes(self, classes: Iterable[str] | None = None) -> NDArray[np.int64]:
        """Each row's position among the classes (by default its own), and -1 where it has none."""
        classes = self.classes if classes is None else tuple(classes)
        return class_codes(self.among(classes).values, classes)

    def shares(self) -> NDArray[np.float64]:
        """Each class's probability, or else its share of the votes, or else 1 for the label.

        The shape is (rows, classes), with NaN in a row that has none of these. A tie has shares.
        """
        if self.votes is not None and self.probabilities is None:
            return self.flat_votes.shares()
        shares = np.where(self.covered[:, None], np.eye(len(self.classes))[self.codes()], np.nan)
        if self.probabilities is not None:
            known = np.asarray(self.probabilities.notna())
            shares[known] = np.reshape(self.probabilities[known].tolist(), (-1, len(self.classes)))
        return shares

    @cached_property
    def flat_votes(self) -> Votes:
        """The votes as arrays, with the annotators in the order in which they first appear."""
        assert self.votes is not None
        by_row = [votes if isinstance(votes, list) else [] for votes in self.votes.tolist()]
        pairs = pd.DataFrame([pair for votes in by_row for pair in votes], columns=["annotator", "class"])
        annotators, names = pd.factorize(pairs["annotator"])
        rows = np.repeat(np.arange(len(by_row)), list(map(len, by_row)))
        codes = class_codes(pairs["class"], self.classes)
        return Votes(rows, annotators, codes, len(by_row), len(self.classes), tuple(names))

    def votes_in(self, classes: Sequence[str]) -> Votes:
        """The votes, with each class numbered by its position among these, which must include them all."""
        codes = np.array([classes.index(name) for name in self.classes])
        return replace(self.flat_votes, codes=codes[self.flat_votes.codes], classes=len(classes))

    def with_votes(self, votes: Votes) -> "LabelSet":
        """The label set that rests on these votes. A row on which they are tied has no label."""
        by_row: list[list[list[str]]] = [[] for _ in range(votes.row_count)]
        for row, annotator, code in zip(
            votes.rows.tolist(), votes.annotators.tolist(), votes.codes.tolist(), strict=True
        ):
            by_row[row].append([votes.names[annotator], self.classes[code]])
        modelled = dawid_skene(votes) if self.aggregate == "dawid-skene" else None
        codes = winner(votes.counts() if modelled is None else modelled)
        return replace(
            self,
            values=class_names(codes, self.classes),
            votes=pd.Series(by_row, dtype=object),
            probabilities=None if modelled is None else probability_lists(modelled),
        )

    def without(self, annotators: Collection[str]) -> "LabelSet":
        """The label set that the others' votes give."""
        votes = self.flat_votes
        leaving = [code for code, name in enumerate(votes.names) if name in annotators]
        return self.with_votes(votes.only(~np.isin(votes.annotators, leaving))) if leaving else self

    def among(self, classes: Sequence[str]) -> "LabelSet":
        """This set as it lines up with other classes: beside 0, 1 and 2, its 0 and 1 are called so again."""
        if not self.spelling or set(classes) & set(BINARY) or not set(self.spelling) <= set(classes):
            return self
        return replace(self.renamed(dict(zip(BINARY, self.spelling, strict=True))), spelling=None)

    def renamed(self, names: Mapping[str, str]) -> "LabelSet":
        """The same labels, with some classes under other names."""
        new = {name: names.get(name, name) for name in self.classes}
        votes = self.votes
        if votes is not None:
            votes = votes.map(lambda pairs: [[annotator, new[name]] for annotator, name in pairs])
        return replace(
            self,
            values=self.values.map(new).astype("str"),
            classes=tuple(new.values()),
            mapping={raw: name and new[name] for raw, name in self.mapping.items()},
            votes=votes,
        )

    def describe_mapping(self) -> str:
        """The raw values of each class in one line, as in `0, no -> negative; 1 -> positive`."""
        raw_by_class: dict[str, list[str]] = {}
        for raw, name in self.mapping.items():
            raw_by_class.setdefault(name or "left out", []).append(raw)
        return "; ".join(f"{cell_listing(values, 16)} -> {name}" for name, values in raw_by_class.items())

    def describe_votes(self) -> str:
        """How many votes the labels rest on, and whose, in one line."""
        votes = self.flat_votes
        line = (
            f"{'Dawid-Skene' if self.aggregate == 'dawid-skene' else 'The majority'} of {len(votes):,} votes"
        )
        if votes.are_named:
            line += f" by {len(votes.names):,} annotator(s): {listing(votes.names, 8)}"
        if ties := int((votes.voted_on() & ~self.covered).sum()):
            line += f". {ties:,} tie(s) have no label"
        return f"{line}."


def class_codes(values: pd.Series, classes: Iterable[str]) -> NDArray[np.int64]:
    """Each value's position among the classes, and -1 where it is missing."""
    return np.asarray(pd.Index(list(classes)).get_indexer(values), dtype=np.int64)


def class_names(codes: NDArray[np.int64], classes: Sequence[str]) -> pd.Series:
    """The class at each position, and a missing value for -1."""
    return pd.Series(pd.array(list(classes), dtype="str").take(codes, allow_fill=True))


def probability_lists(probabilities: NDArray[np.float64]) -> pd.Series:
    """A table of (rows, classes) as a label set holds it: a list for each row, or None where it has NaN."""
    lists = pd.Series(probabilities.tolist(), dtype=object)
    return lists.where(~np.isnan(probabilities).any(axis=1), None)


@dataclass(frozen=True)
class Corpus:
    """A table of texts with its split and its label sets.

    `rows`, `columns` and each label set's values share one index, 0 to n - 1, in the file's order.

    `rows` has `id`, `text` (as in the file), `key` (equal for duplicates), `split` (train, validation
    or test) and `group` (the row's id, where rows don't come in groups). `columns` has the file's
    columns as text, under folded names.
    """

    name: str
    rows: pd.DataFrame
    columns: pd.DataFrame
    labels: dict[str, LabelSet]
    source: str = ""
    """Where the rows came from. Corpora with one source share one split."""
    file: str | None = None
    """The user's file or files, for messages."""
    id_column: str | None = None
    text_column: str | None = None
    """The columns that the config names; a separate file that has them too is joined on them."""
    language: str | None = None
    suite: bool = False
    """A test suite, which is scored whole by a model that was not trained on it."""
    credit: str = ""
    notes: tuple[str, ...] = ()
    dropped: dict[str, int] = field(default_factory=dict)
    """Rows of the file that are not in the corpus, by reason."""
    warnings: tuple[str, ...] = ()
    """What was read, but is suspect. Every report shows these first."""
    vote_columns: tuple[str, ...] = ()
    """In a file with a row per annotation, the columns that differ among the rows of one text."""
    lines: pd.DataFrame | None = None
    """Where each row stands in its file, for a join by line."""

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def ids(self) -> list[str]:
        return list(self.rows["id"].tolist())

    @property
    def groups(self) -> NDArray[np.int64]:
        """Each row's group as a number."""
        return np.asarray(pd.factorize(self.rows["group"])[0], dtype=np.int64)

    @cached_property
    def units(self) -> NDArray[np.int64]:
        """Each row's unit as a number.

        Rows of one group, and repeats of one text, are a unit: they are split and resampled together.
        """
        return units_of(self.rows["key"], self.rows["group"])

    def take(self, mask: Any) -> "Corpus":
        """The corpus of just the rows at which a boolean mask is true."""
        mask = np.asarray(mask, dtype=bool)
        labels = {name: labels.take(mask) for name, labels in self.labels.items()}
        rows = self.rows[mask].reset_index(drop=True)
        columns = self.columns[mask].reset_index(drop=True)
        lines = None if self.lines is None else self.lines[mask].reset_index(drop=True)
        return replace(self, rows=rows, columns=columns, labels=labels, lines=lines)

    def batches(self, size: int | None) -> Iterator["Corpus"]:
        """The rows in order, `size` at a time, or all at once."""
        if size is None or len(self) <= size:
            yield self
            return
        batch_of_row = np.arange(len(self)) // size
        for batch in range(batch_of_row[-1] + 1):
            yield self.take(batch_of_row == batch)

    def column(self, name: str, key: str = "by") -> pd.Series:
        """A column of the file, else the split or a label set. `key` is the config key that asked for it."""
        if fold(name) in self.columns:
            return self.columns[fold(name)]
        if name in self.labels:
            return self.labels[name].values.fillna("")
        if name in ("split", "group"):
            return self.rows[name]
        if fold(name) in self.vote_columns:
            raise UserError(
                f"{key}: in {self.name}, '{name}' differs among the votes on one text. Only `compare` slices "
                f"votes by it. To use the votes with one value of it, give a label set where.{name}=VALUE"
            )
        raise UserError(f"{key}: {self.name} has no column '{name}'. {suggestion(name, self.columns)}")

    def has_column(self, name: str) -> bool:
        """Whether `column` knows the name."""
        return fold(name) in self.columns or name in self.labels or name in ("split", "group")

    def label_set(self, name: str | None = None, key: str = "labels") -> LabelSet:
        """The label set of that name, or the first."""
        if not self.labels:
            raise UserError(
                f"{self.file or self.name} has no labels (columns: {listing(self.columns)}). "
                "Name the label column in the corpus's settings: labels.original.column=NAME"
            )
        if name is not None and name not in self.labels:
            raise UserError(f"{key}: {self.name} has no label set '{name}'. {suggestion(name, self.labels)}")
        return self.labels[name or next(iter(self.labels))]

    def label_sets(self, patterns: Iterable[str] | None = None) -> list[LabelSet]:
        """The label sets that match the names, which may hold `*`; by default, all but those on request."""
        if patterns is None:
            return [labels for labels in self.labels.values() if not labels.on_request]
        names = (name for pattern in patterns for name in self.labels if fnmatchcase(name, pattern))
        return [self.labels[name] for name in dict.fromkeys(names)]
