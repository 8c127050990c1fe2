"""Figures held as sums over rows, so that any of them can be sliced, reweighted, averaged or paired."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from labelprobe.stats.bootstrap import (
    Codes,
    Draws,
    Features,
    Floats,
    Limits,
    Statistic,
    count_groups,
    ratio,
    resample,
    typical_size,
)
from labelprobe.stats.intervals import ROUNDING, Estimate, estimate


@dataclass(frozen=True)
class Formula:
    """How one figure follows from a tally's sums."""

    of_sums: Statistic
    limits: Limits = (0, 1)
    denominator: Statistic | None = None
    """For a share of rows: the count that it is a share of."""
    exact: float | None = None
    """The value, where the sums only come close to it."""
    excess: Callable[[Floats], float] | None = None
    """From the sums and their resamples, how far noise alone may have raised the value."""


@dataclass(frozen=True)
class Tally:
    """What some rows add up to, and the figures that follow from that."""

    features: Features
    unseen: Floats
    """(features, groups): the most extreme groups that further rows might form."""
    formulas: dict[str, Formula]

    def draws(self, sums: Floats) -> dict[str, Draws]:
        return {name: self._draws(formula, sums) for name, formula in self.formulas.items()}

    def _draws(self, formula: Formula, sums: Floats) -> Draws:
        draws = Draws.of(formula.of_sums, sums, self.unseen, formula.limits)
        if formula.exact is not None:
            gap = formula.exact - draws.value
            return Draws(formula.exact, draws.lowered + gap, draws.raised + gap, formula.limits)
        if formula.denominator and min(draws.value, 1 - draws.value) < ROUNDING:
            counted = formula.denominator(np.eye(self.features.width))[self.features.columns]
            rows = (counted * self.features.values).sum(axis=1) > 0
            return replace(draws, perfect_groups=count_groups(self.features.groups[rows]))
        return replace(draws, excess=formula.excess(sums)) if formula.excess else draws


@dataclass(frozen=True, kw_only=True)
class Measure(ABC):
    """Some figures of the same rows."""

    names: tuple[str, ...]
    weights: Floats
    """One for each row. A row of weight 0 is left out."""
    groups: Codes
    strata: Codes | None = None
    """For a stratified sample, each row's stratum."""

    @abstractmethod
    def tallies(self) -> dict[str, Tally]:
        """By kind. Tallies of one kind are resampled together. A name that none has is undefined."""

    def signature(self, kind: str) -> Hashable:
        """Equal for measures whose tallies of this kind are equal by construction."""
        return id(self)

    @property
    def used(self) -> np.ndarray:
        return np.asarray(self.weights > 0)

    @property
    def n(self) -> int:
        return int(np.count_nonzero(self.weights))

    def on(self, rows: np.ndarray) -> Self:
        """On the rows of a mask, or with a further weight for each row."""
        return replace(self, weights=self.weights * rows)

    def of_sample(self, weights: Floats, strata: Codes) -> Self:
        """As estimates for a whole corpus, of which these rows are a stratified sample with these weights."""
        return replace(self.on(weights), strata=strata)

    def strata_at(self, rows: np.ndarray) -> Codes | None:
        return None if self.strata is None else self.strata[rows]

    def only(self, *names: str) -> Self:
        return replace(self, names=tuple(name for name in names if name in self.names))

    def estimates(self) -> dict[str, Estimate]:
        (draws,) = joint_draws([self])
        return {name: estimate(each, self.n) for name, each in draws.items()}


@dataclass(frozen=True, kw_only=True)
class Means(Measure):
    """The mean of each of some values per row, such as a share of true values."""

    values: dict[str, np.ndarray]
    limits: Limits = (0, 1)

    @classmethod
    def of(cls, values: dict[str, np.ndarray], used: np.ndarray, groups: Codes, most: float = 1) -> "Means":
        """Each value lies between 0 and `most`."""
        weights = used.astype(float)
        return cls(names=tuple(values), weights=weights, groups=groups, values=values, limits=(0, most))

    def tallies(self) -> dict[str, Tally]:
        rows, weights = self.used, self.weights[self.used]
        table = np.column_stack([np.ones(self.n), *(self.values[name][rows] for name in self.names)])
        features = Features.dense(table * weights[:, None], self.groups[rows], self.strata_at(rows))
        size = typical_size(features.groups, weights)
        unseen = size * np.array([(1, 1), *[self.limits] * len(self.names)], dtype=float)

        def mean(column: int) -> Formula:
            counted = (lambda sums: sums[0]) if self.limits == (0, 1) else None
            return Formula(lambda sums: ratio(sums[column], sums[0]), self.limits, counted)

        formulas = {name: mean(column) for column, name in enumerate(self.names, 1)}
        return {"means": Tally(features, unseen, formulas)}


def joint_draws(measures: Sequence[Measure]) -> list[dict[str, Draws]]:
    """Each measure's figures, with one resample of the groups for them all.

    Measures that are the same share their very draws, so that their difference is an identity.
    """
    found = [dict.fromkeys(each.names, Draws.exactly(np.nan)) for each in measures]
    by_kind: dict[str, dict[Hashable, tuple[Tally, list[int]]]] = {}
    for place, measure in enumerate(measures):
        for kind, tally in measure.tallies().items() if measure.n else ():
            key = measure.signature(kind) if len(measures) > 1 else 0
            by_kind.setdefault(kind, {}).setdefault(key, (tally, []))[1].append(place)
    for distinct in by_kind.values():
        resampled = resample(*(tally.features for tally, _ in distinct.values()))
        for (tally, places), sums in zip(distinct.values(), resampled, strict=True):
            draws = tally.draws(sums)
            for place in places:
                found[place] |= draws
    return found


def common_rows(measures: Sequence[Measure]) -> np.ndarray:
    return np.asarray(np.all([each.used for each in measures], axis=0))
