"""One measure of the same rows, before and after."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from math import sqrt

import numpy as np
from scipy.special import bdtr, stdtr, stdtrit

from labelprobe.stats.bootstrap import (
    Codes,
    Draws,
    Features,
    Floats,
    Statistic,
    count_groups,
    ratio,
    resample,
    typical_size,
)
from labelprobe.stats.intervals import ROUNDING, Estimate, Z, estimate


@dataclass(frozen=True)
class ColumnMeans:
    """The resampled means of some columns of values."""

    sums: Floats
    unseen: Floats
    groups: Codes

    @classmethod
    def of(cls, values: Floats, groups: Codes, possible: Sequence[Sequence[float]] = ()) -> "ColumnMeans":
        """`values` is (rows, columns). The unseen groups repeat the most extreme rows, seen or `possible`."""
        every = np.vstack([values, *possible])
        table = np.column_stack([np.ones(len(every)), every])
        extremes = [every.argmin(axis=0), every.argmax(axis=0)] if len(every) else []
        unseen = table[np.unique(extremes).astype(np.int64)].T * typical_size(groups)
        return cls(resample(Features.dense(table[: len(values)], groups))[0], unseen, groups)

    def estimate(self, columns: list[int], statistic: Statistic = lambda means: means[0]) -> Estimate:
        """A statistic of these columns' means. Its interval is widened by Student's t, and needs 2 groups."""
        n, count, chosen = len(self.groups), count_groups(self.groups), [0, *(each + 1 for each in columns)]
        if not n:
            return Estimate(None, n=0)

        def of_sums(sums: Floats) -> Floats:
            return statistic(ratio(sums[1:], sums[0]))

        found = estimate(Draws.of(of_sums, self.sums[chosen], self.unseen[chosen]), n)
        if found.value is None or found.low is None or found.high is None or count < 2:
            return Estimate(found.value, n=n)
        # Skew may lengthen a side of Student's interval, but in a few groups it is too unsure to shorten one.
        least = Z * float(np.nanstd(of_sums(self.sums[chosen, 1:]))) * sqrt((count + 1) / count)
        wider = float(stdtrit(count - 1, 0.975)) / Z * sqrt(count / (count - 1))
        below, above = (wider * max(least, abs(end - found.value)) for end in (found.low, found.high))
        return Estimate(found.value, found.value - below, found.value + above, n)


def clipped(found: Estimate, least: float = -np.inf, most: float = np.inf) -> Estimate:
    """With its interval kept to the values that the statistic can take."""
    if found.value is None or found.low is None or found.high is None:
        return found
    low, high = min(found.value, max(least, found.low)), max(found.value, min(most, found.high))
    return Estimate(found.value, float(low), float(high), found.n, found.p)


def paired_t(differences: Floats, groups: Codes) -> Estimate:
    """t and its two-sided p, with the variance taken over groups. With no groups this is the usual test."""
    n, count = len(differences), count_groups(groups)
    if count < 2:
        return Estimate(None, n=n)
    mean = float(differences.mean())
    error = sqrt(count / (count - 1) * float((np.bincount(groups, differences - mean) ** 2).sum())) / n
    if error < ROUNDING:  # Every group differs alike, so only a sign test is left.
        return Estimate(None, n=n, p=1.0 if abs(mean) < ROUNDING else min(1.0, 2.0 ** (1 - count)))
    return Estimate(mean / error, n=n, p=float(2 * stdtr(count - 1, -abs(mean) / error)))


def wilcoxon(differences: Floats, groups: Codes) -> Estimate:
    """The signed-rank statistic and its two-sided p, over the means of the groups that differ."""
    from scipy import stats

    means = np.bincount(groups, differences) / np.maximum(1, np.bincount(groups))
    changed = means[np.abs(means) > ROUNDING]
    if not len(changed):
        return Estimate(None, n=0, p=1.0 if len(differences) else None)
    result = stats.wilcoxon(changed)
    return Estimate(float(result.statistic), n=len(changed), p=float(result.pvalue))


def mcnemar(changes: Floats, groups: Codes) -> float:
    """The exact two-sided p of changes of class, each 1, -1 or 0. A group counts once, by its net change."""
    net = np.bincount(groups, changes)
    one_way, other_way = int((net > 0).sum()), int((net < 0).sum())
    changed = one_way + other_way
    return min(1.0, 2 * float(bdtr(min(one_way, other_way), changed, 0.5))) if changed else 1.0


def tukey(samples: Sequence[Floats], groups: Codes) -> dict[tuple[int, int], Estimate]:
    """Tukey's HSD of sample i minus sample j, for each j before i, with the variance taken over groups.

    The samples are of the same rows, but the test takes no account of that.
    """
    from scipy.stats import studentized_range

    count, units = len(samples), count_groups(groups)
    freedom = count * (units - 1)
    if count < 2 or freedom < 2:
        return {}
    squares = sum(float((np.bincount(groups, each - each.mean()) ** 2).sum()) for each in samples)
    error = sqrt(squares / freedom * units) / len(groups)
    if error < ROUNDING:
        return {}
    # scipy's tukey_hsd integrates the distribution for every cell of the square, twice as often as needed.
    critical, found = _critical_range(count, freedom), {}
    for i, later in enumerate(samples):
        for j, earlier in enumerate(samples[:i]):
            gap = float(later.mean() - earlier.mean())
            p = float(studentized_range.sf(abs(gap) / error, count, freedom))
            found[i, j] = Estimate(gap, gap - critical * error, gap + critical * error, len(later), p)
    return found


@cache
def _critical_range(samples: int, freedom: int) -> float:
    from scipy.stats import studentized_range

    return float(studentized_range.ppf(0.95, samples, freedom))


def mean_of(values: Floats, groups: Codes) -> Estimate:
    return ColumnMeans.of(values[:, None], groups).estimate([0])


def mean_probability(values: Floats, groups: Codes) -> Estimate:
    """Rows that are all near 0 don't rule out a few near 1."""
    return clipped(ColumnMeans.of(values[:, None], groups, [[0], [1]]).estimate([0]), 0, 1)


def mean_difference(differences: Floats, groups: Codes) -> Estimate:
    """Their mean, with the p of `paired_t`."""
    return replace(mean_of(differences, groups), p=paired_t(differences, groups).p)
