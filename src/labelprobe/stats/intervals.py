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
    """A figure with its interval, its number of rows and its p-value.

    `value` is None where the figure is undefined. Each of the others is None where the figure has none.
    """

    value: float | None
    low: float | None = None
    high: float | None = None
    n: int | None = None
    p: float | None = None

    @property
    def ends(self) -> tuple[float, float]:
        """The two ends of the interval. For an identity, which has no interval, the value twice."""
        assert self.value is not None
        if self.low is None or self.high is None:
            return self.value, self.value
        return self.low, self.high

    def scaled(self, factor: int) -> "Estimate":
        """Turn a share of `factor` rows into a count of rows."""
        if self.value is None:
            return self
        low = None if self.low is None else self.low * factor
        high = None if self.high is None else self.high * factor
        return replace(self, value=round(self.value * factor), low=low, high=high)


def wilson(share: float, n: float) -> tuple[float, float]:
    """Wilson's 95% interval for a share of `n` independent trials."""
    centre = (share + Z**2 / (2 * n)) / (1 + Z**2 / n)
    reach = Z * sqrt(max(0.0, share * (1 - share)) / n + Z**2 / (4 * n**2)) / (1 + Z**2 / n)
    low = max(0.0, min(share, centre - reach))
    high = min(1.0, max(share, centre + reach))
    return low, high


def estimate(draws: Draws, n: int, seeds: Sequence[Floats] = ()) -> Estimate:
    """A statistic's value with its interval. An identity, which no other rows could change, has none.

    For a mean over training seeds, `seeds` has each independent arm's value per seed.
    """
    return _interval(draws, _sorted_resamples(draws), n, seeds)


def difference(draws: Draws, n: int, seeds: Sequence[Floats] = ()) -> Estimate:
    """A difference with its interval, as `estimate` gives it, and a two-sided p against zero.

    The p is under 0.05 where the interval leaves zero out.
    """
    ordered = _sorted_resamples(draws)
    gap = _interval(draws, ordered, n, seeds)
    if gap.value is None or gap.low is None:
        return gap
    if _seed_error(seeds) == 0:
        return replace(gap, p=_tail_p(ordered if gap.value > 0 else -ordered[::-1]))
    low, high = _ends_from_rows(draws, ordered)
    reach_towards_zero = gap.value - low if gap.value > 0 else high - gap.value
    rows_error = reach_towards_zero / Z
    error = hypot(rows_error, _seed_error(seeds))
    freedom = _degrees_of_freedom(rows_error, seeds)
    return replace(gap, p=float(2 * stdtr(freedom, -abs(gap.value) / error)))


def _sorted_resamples(draws: Draws) -> Floats:
    both = np.concatenate([draws.lowered, draws.raised])
    return np.sort(both[np.isfinite(both)])


def _ends_from_rows(draws: Draws, ordered: Floats) -> tuple[float, float]:
    """The interval that the rows alone give."""
    value = draws.value
    cut = max(0, round(len(ordered) * ALPHA / 2) - 1)
    low, high = float(ordered[cut]), float(ordered[-1 - cut])
    if draws.perfect_groups and high - low > ROUNDING:
        least, most = wilson(round(value), draws.perfect_groups)
        low = min(low, least)
        high = max(high, most)
    return min(low, value - draws.excess), max(high, value)


def _interval(draws: Draws, ordered: Floats, n: int, seeds: Sequence[Floats]) -> Estimate:
    value = draws.value
    if not isfinite(value):
        return Estimate(None, n=n)
    low, high = _ends_from_rows(draws, ordered) if len(ordered) else (value, value)
    if _seed_error(seeds) > 0:
        low = value - _widened_by_seeds(value - low, seeds)
        high = value + _widened_by_seeds(high - value, seeds)
    if high - low < ROUNDING:
        return Estimate(value, n=n)
    least, most = draws.limits
    return Estimate(value, min(value, max(low, least)), max(value, min(high, most)), n)


def _tail_p(ordered: Floats) -> float:
    """Twice the share of the resamples at or below zero.

    Counting can't get under 0.002, which a correction for many tests must. Beyond the last hundredth, the
    tail is taken to go on falling at the rate that it has there, which errs on the high side.
    """
    hundredth = ordered[len(ordered) // 100]
    tenth = ordered[len(ordered) // 10]
    if hundredth <= ROUNDING:
        return min(1.0, 2 * float(np.mean(ordered <= ROUNDING)))
    return float(0.02 * 10 ** -(hundredth / max(tenth - hundredth, ROUNDING)))


def _seed_variances(seeds: Sequence[Floats]) -> list[tuple[float, int]]:
    """The variance of each arm's mean over its seeds, with its degrees of freedom."""
    return [(float(arm.var(ddof=1)) / len(arm), len(arm) - 1) for arm in seeds if len(arm) > 1]


def _seed_error(seeds: Sequence[Floats]) -> float:
    """The standard error that comes from the spread between seeds."""
    error = sqrt(sum(variance for variance, _ in _seed_variances(seeds)))
    return error if error > ROUNDING else 0.0


def _degrees_of_freedom(rows_error: float, seeds: Sequence[Floats]) -> float:
    """Satterthwaite's degrees of freedom.

    A few seeds often lie closer together than is usual for them, and would then hardly count. So here their
    variance is taken at the upper end of its likely range.
    """
    parts = _seed_variances(seeds)
    pooled = sum(freedom for _, freedom in parts)
    allowance = float(pooled / chdtri(pooled, 0.75))
    total = rows_error**2 + allowance * sum(variance for variance, _ in parts)
    return total**2 / sum((allowance * variance) ** 2 / freedom for variance, freedom in parts)


def _widened_by_seeds(reach: float, seeds: Sequence[Floats]) -> float:
    """One side of an interval over rows, widened by the spread between seeds and by Student's t."""
    rows_error = reach / Z
    critical_t = float(stdtrit(_degrees_of_freedom(rows_error, seeds), 1 - ALPHA / 2))
    return hypot(rows_error, _seed_error(seeds)) * critical_t


def critical(comparisons: int) -> float:
    """The normal quantile that gives Bonferroni's 95% for so many comparisons at once."""
    return float(ndtri(1 - ALPHA / 2 / max(1, comparisons)))


def share_draws(sums: Floats, groups: Codes) -> Draws:
    """The draws of a share of rows.

    `sums` holds two resampled counts: of the rows that have some property, and of all rows in these groups.
    """
    size = typical_size(groups)
    # One unseen group in which no row has the property, and one in which every row has it.
    unseen = np.array([[0, size], [size, size]])
    draws = Draws.of(lambda counts: ratio(counts[0], counts[1]), sums, unseen, (0, 1))
    if draws.value in (0, 1):
        return replace(draws, perfect_groups=count_groups(groups))
    return draws


def share(hits: np.ndarray, groups: Codes) -> Estimate:
    """The share of true values, resampled by group."""
    (counts,) = resample(Features.one_hot(hits.astype(np.int64), 2, groups))
    sums = np.array([counts[1], counts.sum(axis=0)])
    return estimate(share_draws(sums, groups), len(hits))


def holm(p_values: list[float]) -> list[float]:
    """Holm's correction of a family of p-values, in their given order.

    It matches statsmodels, but without the garbage collection that costs that half a second a call.
    """
    order = np.argsort(p_values)
    adjusted = np.empty(len(p_values))
    adjusted[order] = np.maximum.accumulate(np.asarray(p_values)[order] * np.arange(len(order), 0, -1))
    return [min(1.0, float(p)) for p in adjusted]
