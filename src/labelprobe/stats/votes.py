"""Votes as arrays: who gave which row which class, and the label that they add up to."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from labelprobe.stats.bootstrap import Codes, Floats, ratio

ROUNDS = 100
"""How often Dawid and Skene's method alternates between its two steps."""
_LEAST = 1e-10
"""The least that a count or a probability may be, so that its logarithm exists."""


@dataclass(frozen=True)
class Votes:
    """Each vote's row, annotator and class, as numbers. An annotator votes at most once on a row."""

    rows: Codes
    annotators: Codes
    codes: Codes
    row_count: int
    classes: int
    names: tuple[str, ...]
    """The annotators' names. Votes by unknown people all stand under one blank name."""

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def are_named(self) -> bool:
        """Whether it is known who cast each vote."""
        return "" not in self.names

    @property
    def voters(self) -> list[str]:
        """The annotators who have any of these votes."""
        return [self.names[annotator] for annotator in np.unique(self.annotators)]

    def only(self, mask: np.ndarray) -> "Votes":
        """Just the votes at which a mask is true."""
        return replace(self, rows=self.rows[mask], annotators=self.annotators[mask], codes=self.codes[mask])

    def counts(self) -> Codes:
        """The votes for each class, (rows, classes)."""
        cells = np.bincount(self.rows * self.classes + self.codes, minlength=self.row_count * self.classes)
        return cells.reshape(self.row_count, self.classes)

    def voted_on(self) -> np.ndarray:
        """A mask of the rows that have any vote."""
        return np.bincount(self.rows, minlength=self.row_count) > 0

    def shares(self) -> Floats:
        """Each class's share of a row's votes, (rows, classes), and NaN where it has none."""
        counts = self.counts()
        return ratio(counts, counts.sum(axis=1, keepdims=True))

    def of_annotator(self, positions: Codes) -> Codes:
        """The class that the votes at these positions give each row, and -1 where they give none."""
        codes = np.full(self.row_count, -1)
        codes[self.rows[positions]] = self.codes[positions]
        return codes

    def by_annotator(self) -> Iterator[tuple[str, Codes]]:
        """Each annotator who has votes, with the positions of those."""
        order = np.argsort(self.annotators, kind="stable")
        ends = np.cumsum(np.bincount(self.annotators, minlength=len(self.names)))
        for name, positions in zip(self.names, np.split(order, ends[:-1]), strict=False):
            if len(positions):
                yield name, positions


def winner(scores: np.ndarray) -> Codes:
    """The class with the highest score in each row; -1 where two share it, or the row has none."""
    scores = np.nan_to_num(scores)
    highest = scores.max(axis=1, keepdims=True)
    is_clear = (np.isclose(scores, highest, rtol=0, atol=1e-9).sum(axis=1) == 1) & (highest[:, 0] > 0)
    return np.where(is_clear, scores.argmax(axis=1), -1)


def dawid_skene(votes: Votes, rounds: int = ROUNDS) -> Floats:
    """The probability of each row's true class, (rows, classes), by Dawid and Skene (1979).

    From the vote shares on, it estimates in turn each annotator's confusion matrix and each row's class.
    """
    probabilities = votes.shares()
    has_votes = ~np.isnan(probabilities[:, 0])
    if not has_votes.any():
        return probabilities
    # Only the answers that an annotator ever gives have a line in their matrix.
    answers, answer_of_vote = np.unique(votes.annotators * votes.classes + votes.codes, return_inverse=True)
    _, annotator_of_answer = np.unique(answers // votes.classes, return_inverse=True)
    for _ in range(rounds):
        priors = np.maximum(probabilities[has_votes].mean(axis=0), _LEAST)
        confusion = np.maximum(_sums(answer_of_vote, probabilities[votes.rows]), _LEAST)
        confusion /= _sums(annotator_of_answer, confusion)[annotator_of_answer]
        evidence = np.log(priors) + _sums(votes.rows, np.log(confusion)[answer_of_vote], votes.row_count)
        likelihood = np.exp(evidence - evidence.max(axis=1, keepdims=True))
        probabilities = likelihood / likelihood.sum(axis=1, keepdims=True)
    probabilities[~has_votes] = np.nan
    return probabilities


def _sums(groups: Codes, table: Floats, group_count: int = 0) -> Floats:
    """The sums of a table's columns in each group of its rows."""
    return np.column_stack([np.bincount(groups, column, group_count) for column in table.T])
