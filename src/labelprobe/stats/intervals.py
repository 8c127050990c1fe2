"""95% intervals and p-values from resamples."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import hypot, isfinite, sqrt

import numpy as np
from scipy.special import chdtri, ndtri, stdtr, stdtrit

from labelprobe.stats.bootstrap import (
    Codes,
    Draws,
    Features,
    Floats,
    count_groups,
    ratio,
    resample,
    typical_size,
)

ALPHA = 0.05
Z = 1.959963984540054
ROUNDING = 1e-9
"""Differences below this come from rounding."""


@dataclass(frozen=True)
class Estimate:
    value: float | None
    low: float | None = None
    high: float | None = None
    n: int | None = None
    p: float | None = None

    @property
    def ends(self) -> tuple[float, float]:
        """Of the interval; for an identity, the value twice."""
        assert self.value is not None
        return (self.value, self.value) if self.low is None or self.high is None else (self.low, self.high)

    def scaled(self, factor: int) -> "Estimate":
        """A share as a count."""
        if self.value is None:
            return self
        low, high = (None if end is None else end * factor for end in (self.low, self.high))
        return replace(self, value=round(self.value * factor), low=low, high=high)


def wilson(share: float, n: float) -> tuple[float, float]:
    centre = (share + Z**2 / (2 * n)) / (1 + Z**2 / n)
    reach = Z * sqrt(max(0.0, share * (1 - share)) / n + Z**2 / (4 * n**2)) / (1 + Z**2 / n)
    return max(0.0, min(share, centre - reach)), min(1.0, max(share, centre + reach))


def estimate(draws: Draws, n: int, seeds: Sequence[Floats] = ()) -> Estimate:
    """The value with its interval. An identity, which no other rows could change, has none.

    For a mean over training seeds, `seeds` has each independent arm's value per seed.
    """
    return _interval(draws, _ordered(draws), n, seeds)


def difference(draws: Draws, n: int, seeds: Sequence[Floats] = ()) -> Estimate:
    """As `estimate`, with a two-sided p against zero: under 0.05 where the interval leaves zero out."""
    ordered = _ordered(draws)
    found = _interval(draws, ordered, n, seeds)
    if found.value is None or found.low is None:
        return found
    if _seed_error(seeds) == 0:
        return replace(found, p=_tail_p(ordered if found.value > 0 else -ordered[::-1]))
    low, high = _ends(draws, ordered)
    rows_error = (found.value - low if found.value > 0 else high - found.value) / Z
    error = hypot(rows_error, _seed_error(seeds))
    return replace(found, p=float(2 * stdtr(_freedom(rows_error, seeds), -abs(found.value) / error)))


def _ordered(draws: Draws) -> Floats:
    both = np.concatenate([draws.lowered, draws.raised])
    return np.sort(both[np.isfinite(both)])


def _ends(draws: Draws, ordered: Floats) -> tuple[float, float]:
    """The interval that the rows alone give."""
    value, cut = draws.value, max(0, round(len(ordered) * ALPHA / 2) - 1)
    low, high = float(ordered[cut]), float(ordered[-1 - cut])
    if draws.perfect_groups and high - low > ROUNDING:
        least, most = wilson(round(value), draws.perfect_groups)
        low, high = min(low, least), max(high, most)
    return min(low, value - draws.excess), max(high, value)


def _interval(draws: Draws, ordered: Floats, n: int, seeds: Sequence[Floats]) -> Estimate:
    value = draws.value
    if not isfinite(value):
        return Estimate(None, n=n)
    low, high = _ends(draws, ordered) if len(ordered) else (value, value)
    if _seed_error(seeds) > 0:
        low, high = value - _with_seeds(value - low, seeds), value + _with_seeds(high - value, seeds)
    if high - low < ROUNDING:
        return Estimate(value, n=n)
    least, most = draws.limits
    return Estimate(value, min(value, max(low, least)), max(value, min(high, most)), n)


def _tail_p(ordered: Floats) -> float:
    """Twice the share of the resamples at or below zero.

    Counting can't get under 0.002, which a correction for many tests must. Beyond the last hundredth, the
    tail is taken to go on falling at the rate that it has there, which errs on the high side.
    """
    hundredth, tenth = ordered[len(ordered) // 100], ordered[len(ordered) // 10]
    if hundredth <= ROUNDING:
        return min(1.0, 2 * float(np.mean(ordered <= ROUNDING)))
    return float(0.02 * 10 ** -(hundredth / max(tenth - hundredth, ROUNDING)))


def _seed_parts(seeds: Sequence[Floats]) -> list[tuple[float, int]]:
    """The variance of each arm's mean over its seeds, with its degrees of freedom."""
    return [(float(each.var(ddof=1)) / len(each), len(each) - 1) for each in seeds if len(each) > 1]


def _seed_error(seeds: Sequence[Floats]) -> float:
    error = sqrt(sum(variance for variance, _ in _seed_parts(seeds)))
    return error if error > ROUNDING else 0.0


def _freedom(rows_error: float, seeds: Sequence[Floats]) -> float:
    """Satterthwaite's degrees of freedom.

    A few seeds often lie closer together than is usual for them, and would then hardly count. So here their
    variance is taken at the upper end of its likely range.
    """
    parts = _seed_parts(seeds)
    pooled = sum(freedom for _, freedom in parts)
    allowance = float(pooled / chdtri(pooled, 0.75))
    total = rows_error**2 + allowance * sum(variance for variance, _ in parts)
    return total**2 / sum((allowance * variance) ** 2 / freedom for variance, freedom in parts)


def _with_seeds(reach: float, seeds: Sequence[Floats]) -> float:
    """One side of an interval over rows, widened by the spread between seeds and by Student's t."""
    return hypot(reach / Z, _seed_error(seeds)) * float(stdtrit(_freedom(reach / Z, seeds), 1 - ALPHA / 2))


def critical(comparisons: int) -> float:
    """The normal quantile that gives Bonferroni's 95% for so many comparisons at once."""
    return float(ndtri(1 - ALPHA / 2 / max(1, comparisons)))


def share_draws(sums: Floats, groups: Codes) -> Draws:
    """From the resampled counts of the rows that have some property, and of all rows, in these groups."""
    size = typical_size(groups)
    draws = Draws.of(lambda each: ratio(each[0], each[1]), sums, np.array([[0, size], [size, size]]), (0, 1))
    return replace(draws, perfect_groups=count_groups(groups)) if draws.value in (0, 1) else draws


def share(hits: np.ndarray, groups: Codes) -> Estimate:
    """The share of true values, resampled by group."""
    (counts,) = resample(Features.one_hot(hits.astype(np.int64), 2, groups))
    return estimate(share_draws(np.array([counts[1], counts.sum(axis=0)]), groups), len(hits))


def holm(p_values: list[float]) -> list[float]:
    """As statsmodels has it, but without the garbage collection that costs it half a second a call."""
    order, adjusted = np.argsort(p_values), np.empty(len(p_values))
    adjusted[order] = np.maximum.accumulate(np.asarray(p_values)[order] * np.arange(len(order), 0, -1))
    return [min(1.0, float(p)) for p in adjusted]
