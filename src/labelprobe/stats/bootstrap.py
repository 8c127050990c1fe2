"""Resampling whole groups of rows, for any statistic that is a function of sums over rows.

This is Rubin's Bayesian bootstrap: each group gets a random weight, so no resample loses a rare class.
A bootstrap knows only the kinds of rows that it has seen, and is far too sure of a judge that found all of
three positives. So each resample is scored twice, with one unseen group added: once the group that would
lower the statistic most, and once the one that would raise it most. For a plain share that gives the mid-p
interval, and for a difference of two accuracies McNemar's mid-p test.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

RESAMPLES = 1000
MOST_KINDS = 2048
"""More kinds of groups than this are dealt at random into so many larger groups, which bounds the cost."""

Floats = NDArray[np.float64]
Codes = NDArray[np.int64]
Statistic = Callable[[Floats], Floats]
"""From sums, (features, draws), to one value per draw. Undefined is NaN."""
Limits = tuple[float, float]


def ratio(top: Any, bottom: Any) -> Floats:
    """`top / bottom`, and NaN where that is undefined."""
    return np.asarray(top / np.where(bottom == 0, np.nan, bottom), dtype=float)


def count_groups(groups: Codes) -> int:
    return int(np.count_nonzero(np.bincount(groups)))


def typical_size(groups: Codes, weights: Floats | None = None, one_more: float = 0.0) -> float:
    """The mean size of the groups, each weighted by the variance that it brings: the square of its size.

    A plain mean would overlook that a few large groups, such as copies of spam, may make most of a figure's
    noise. `one_more` is the size of a further group to count in.
    """
    sizes = np.append(np.bincount(groups, weights), one_more)
    return float(np.average(sizes, weights=sizes**2)) if sizes.any() else 0.0


@dataclass(frozen=True)
class Features:
    """What each row adds to the sums: `values` in its `columns`, both (rows, entries), and its group."""

    columns: Codes
    values: Floats
    width: int
    groups: Codes
    strata: Codes | None = None
    """For a stratified sample, each row's stratum. No resample moves the strata's sizes."""

    @classmethod
    def dense(cls, table: Floats, groups: Codes, strata: Codes | None = None) -> "Features":
        width = table.shape[1]
        return cls(np.broadcast_to(np.arange(width), table.shape), table, width, groups, strata)

    @classmethod
    def one_hot(cls, cells: Codes, width: int, groups: Codes) -> "Features":
        return cls(cells[:, None], np.ones((len(cells), 1)), width, groups)

    def by_stratum(self) -> "Features":
        """With columns of its own for each stratum, and after those one that counts the stratum's rows."""
        if self.strata is None:
            return self
        _, strata = np.unique(self.strata, return_inverse=True)
        starts = strata[:, None] * (self.width + 1)
        columns = np.hstack([self.columns + starts, self.width + starts])
        values = np.hstack([self.values, np.ones((len(strata), 1))])
        return Features(columns, values, (int(strata.max(initial=0)) + 1) * (self.width + 1), self.groups)

    def over_strata(self, sums: Floats) -> Floats:
        """Add up the resampled sums of `by_stratum`, with each stratum scaled back to its size."""
        if self.strata is None:
            return sums
        by_stratum = sums.reshape(-1, self.width + 1, sums.shape[1])  # (strata, width + 1, draws)
        counts = by_stratum[:, -1:]
        return np.asarray(np.nansum(by_stratum[:, :-1] * ratio(counts[:, :, :1], counts), axis=0))

    def by_row(self) -> Floats:
        """(width, rows), for a few rows."""
        table = np.zeros((self.width, len(self.columns)))
        np.add.at(table, (self.columns, np.arange(len(self.columns))[:, None]), self.values)
        return table


@dataclass(frozen=True)
class Draws:
    """A statistic's value, and its resamples with the least and the most favourable unseen group.

    Draws that come from one call of `resample` can be added and subtracted, and stay paired.
    """

    value: float
    lowered: Floats
    raised: Floats
    limits: Limits = (-np.inf, np.inf)
    """The least and the most that the statistic can be."""
    perfect_groups: int | None = None
    """For a share that is 0 or 1, the number of groups that it is a share of."""
    excess: float = 0.0
    """How far noise alone may have raised the value, as it does a sum of absolute errors."""

    @classmethod
    def exactly(cls, value: float) -> "Draws":
        """An identity, or with NaN an undefined statistic."""
        return cls(value, np.full(RESAMPLES, value), np.full(RESAMPLES, value), (value, value))

    @classmethod
    def of(
        cls, statistic: Statistic, sums: Floats, unseen: Floats, limits: Limits = (-np.inf, np.inf)
    ) -> "Draws":
        """`sums` is from `resample`. Each column of `unseen` is a group that more data might bring."""
        tried = statistic(np.hstack([sums[:, :1], sums[:, :1] + unseen]))
        if not np.isfinite(tried[0]):
            return cls.exactly(np.nan)
        effects = np.where(np.isfinite(tried[1:]), tried[1:], tried[0])
        lowered, raised = (
            statistic(sums[:, 1:] + unseen[:, [choice]] * _unseen_weights())
            for choice in (effects.argmin(), effects.argmax())
        )
        return cls(float(tried[0]), lowered, raised, limits)

    @classmethod
    def mean(cls, every: Sequence["Draws"]) -> "Draws":
        if len(every) == 1:
            return every[0]
        perfect = [each.perfect_groups for each in every if each.perfect_groups]
        alike = len(perfect) == len(every) and len({round(each.value) for each in every}) == 1
        return cls(
            float(np.mean([each.value for each in every])),
            np.mean([each.lowered for each in every], axis=0),
            np.mean([each.raised for each in every], axis=0),
            (min(each.limits[0] for each in every), max(each.limits[1] for each in every)),
            min(perfect) if alike else None,
            float(np.mean([each.excess for each in every])),
        )

    def map(self, rising: Callable[[Any], Any]) -> "Draws":
        """A function of the statistic that rises with it."""
        return Draws(float(rising(self.value)), rising(self.lowered), rising(self.raised))

    def centred(self) -> "Draws":
        """The resamples with the two unseen groups cancelling out."""
        middle = (self.lowered + self.raised) / 2
        return replace(self, lowered=middle, raised=middle)

    def __neg__(self) -> "Draws":
        return Draws(0.0 - self.value, -self.raised, -self.lowered, (-self.limits[1], -self.limits[0]))

    def __add__(self, other: "Draws") -> "Draws":
        limits = self.limits[0] + other.limits[0], self.limits[1] + other.limits[1]
        return Draws(
            self.value + other.value, self.lowered + other.lowered, self.raised + other.raised, limits
        )

    def __sub__(self, other: "Draws") -> "Draws":
        return Draws.exactly(self.value - self.value) if other is self else self + -other


def resample(*blocks: Features) -> list[Floats]:
    """The column sums of each block, (width, 1 + resamples): the data's first, then each resample's.

    The blocks number their groups alike, and a group has one weight in all of them. Groups with equal sums
    are interchangeable, so one weight is drawn for each kind: for counts, that makes the cost independent
    of the number of rows, and the result independent of their order.
    """
    spread = [block.by_stratum() for block in blocks]
    starts = np.cumsum([0, *(block.width for block in spread)])
    kinds, sizes = _kinds(_group_sums(spread, starts))
    weights = _single_weights()[: len(sizes)]
    if (several := sizes > 1).any():
        rng, weights = np.random.default_rng(sizes[:16].tolist()), weights.copy()
        weights[:, 0] = sizes
        weights[several, 1:] = rng.standard_gamma(sizes[several, None], (int(several.sum()), RESAMPLES))
    sums = np.split(kinds.T @ weights, starts[1:-1])
    return [block.over_strata(own) for block, own in zip(blocks, sums, strict=True)]


def _group_sums(blocks: Sequence[Features], starts: Codes) -> Any:
    """Sparse, with a row for each group that occurs."""
    groups = np.concatenate([np.repeat(block.groups, block.columns.shape[1]) for block in blocks])
    columns = np.concatenate([block.columns.ravel() + at for block, at in zip(blocks, starts, strict=False)])
    values = np.concatenate([block.values.ravel() for block in blocks])
    occurs = np.bincount(groups) > 0
    numbers = (np.cumsum(occurs) - 1)[groups]
    return sparse.csr_array((values, (numbers, columns)), shape=(int(occurs.sum()), starts[-1]))


def _kinds(sums: Any) -> tuple[Any, Codes]:
    """The distinct rows of the sums, and the number of groups that have each."""
    signature = sums @ np.random.default_rng(0).random(sums.shape[1])
    _, first, sizes = np.unique(signature, return_index=True, return_counts=True)
    if len(sizes) <= MOST_KINDS:
        return sums[first], sizes
    pools = np.random.default_rng(0).permutation(len(signature)) % MOST_KINDS
    dealt = sparse.csr_array((np.ones(len(pools)), (pools, np.argsort(signature, kind="stable"))))
    return dealt @ sums, np.ones(MOST_KINDS, dtype=np.int64)


@cache
def _single_weights() -> Floats:
    """Of kinds that are one group each: 1 in the data, then a weight in each resample."""
    drawn = np.random.default_rng(1).standard_exponential((MOST_KINDS, RESAMPLES))
    return np.column_stack([np.ones(MOST_KINDS), drawn])


@cache
def _unseen_weights() -> Floats:
    """Distributed as any group's weight, but evenly spaced, which takes their own noise out."""
    return np.asarray(-np.log((np.arange(RESAMPLES) + 0.5) / RESAMPLES))
