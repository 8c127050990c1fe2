"""Means and paired tests for a value that is measured on the same rows before and after a change."""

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
        """Resample the means of the columns of `values`, which is (rows, columns).

        The unseen groups repeat the most extreme rows, seen or `possible`.
        """
        rows = np.vstack([values, *possible])
        table = np.column_stack([np.ones(len(rows)), rows])
        extremes = [rows.argmin(axis=0), rows.argmax(axis=0)] if len(rows) else []
        unseen = table[np.unique(extremes).astype(np.int64)].T * typical_size(groups)
        (sums,) = resample(Features.dense(table[: len(values)], groups))
        return cls(sums, unseen, groups)

    def estimate(self, columns: list[int], statistic: Statistic = lambda means: means[0]) -> Estimate:
        """A statistic of these columns' means. Its interval is widened by Student's t, and needs 2 groups."""
        n = len(self.groups)
        group_count = count_groups(self.groups)
        chosen = [0, *(column + 1 for column in columns)]  # The first sum counts the rows.
        if not n:
            return Estimate(None, n=0)

        def of_sums(sums: Floats) -> Floats:
            return statistic(ratio(sums[1:], sums[0]))

        figure = estimate(Draws.of(of_sums, self.sums[chosen], self.unseen[chosen]), n)
        if figure.value is None or figure.low is None or figure.high is None or group_count < 2:
            return Estimate(figure.value, n=n)
        # Skew may lengthen a side of Student's interval, but in a few groups it is too unsure to shorten one.
        error = float(np.nanstd(of_sums(self.sums[chosen, 1:])))
        least_reach = Z * error * sqrt((group_count + 1) / group_count)
        widening = float(stdtrit(group_count - 1, 0.975)) / Z * sqrt(group_count / (group_count - 1))
        below = widening * max(least_reach, abs(figure.low - figure.value))
        above = widening * max(least_reach, abs(figure.high - figure.value))
        return Estimate(figure.value, figure.value - below, figure.value + above, n)


def clipped(figure: Estimate, least: float = -np.inf, most: float = np.inf) -> Estimate:
    """The estimate with its interval kept to the values that the statistic can take."""
    if figure.value is None or figure.low is None or figure.high is None:
        return figure
    low = min(figure.value, max(least, figure.low))
    high = max(figure.value, min(most, figure.high))
    return Estimate(figure.value, float(low), float(high), figure.n, figure.p)


def paired_t(differences: Floats, groups: Codes) -> Estimate:
    """The paired t statistic and its two-sided p, with the variance taken over groups.

    Where each row is a group of its own, this is the usual test.
    """
    n = len(differences)
    group_count = count_groups(groups)
    if group_count < 2:
        return Estimate(None, n=n)
    mean = float(differences.mean())
    error = sqrt(group_count / (group_count - 1) * _sum_of_squares(differences - mean, groups)) / n
    if error < ROUNDING:  # Every group differs alike, so only a sign test is left.
        p = 1.0 if abs(mean) < ROUNDING else min(1.0, 2.0 ** (1 - group_count))
        return Estimate(None, n=n, p=p)
    return Estimate(mean / error, n=n, p=float(2 * stdtr(group_count - 1, -abs(mean) / error)))


def _sum_of_squares(deviations: Floats, groups: Codes) -> float:
    """The sum over groups of the square of each group's total deviation."""
    return float((np.bincount(groups, deviations) ** 2).sum())


def wilcoxon(differences: Floats, groups: Codes) -> Estimate:
    """Wilcoxon's signed-rank statistic and its two-sided p, over the means of the groups that differ."""
    from scipy import stats

    means = np.bincount(groups, differences) / np.maximum(1, np.bincount(groups))
    changed = means[np.abs(means) > ROUNDING]
    if not len(changed):
        return Estimate(None, n=0, p=1.0 if len(differences) else None)
    result = stats.wilcoxon(changed)
    return Estimate(float(result.statistic), n=len(changed), p=float(result.pvalue))


def mcnemar(changes: Floats, groups: Codes) -> float:
    """McNemar's exact two-sided p for changes of class, each 1, -1 or 0.

    A group counts once, by its net change.
    """
    net = np.bincount(groups, changes)
    one_way = int((net > 0).sum())
    other_way = int((net < 0).sum())
    changed = one_way + other_way
    if not changed:
        return 1.0
    return min(1.0, 2 * float(bdtr(min(one_way, other_way), changed, 0.5)))


def tukey(samples: Sequence[Floats], groups: Codes) -> dict[tuple[int, int], Estimate]:
    """Tukey's HSD of sample i minus sample j, for each j before i, with the variance taken over groups.

    The samples are of the same rows, but the test takes no account of that.
    """
    from scipy.stats import studentized_range

    sample_count = len(samples)
    group_count = count_groups(groups)
    freedom = sample_count * (group_count - 1)
    if sample_count < 2 or freedom < 2:
        return {}
    squares = sum(_sum_of_squares(sample - sample.mean(), groups) for sample in samples)
    error = sqrt(squares / freedom * group_count) / len(groups)
    if error < ROUNDING:
        return {}
    # scipy's tukey_hsd integrates the distribution for every cell of the square, twice as often as needed.
    critical = _critical_range(sample_count, freedom)
    gaps = {}
    for i, later in enumerate(samples):
        for j, earlier in enumerate(samples[:i]):
            gap = float(later.mean() - earlier.mean())
            p = float(studentized_range.sf(abs(gap) / error, sample_count, freedom))
            gaps[i, j] = Estimate(gap, gap - critical * error, gap + critical * error, len(later), p)
    return gaps


@cache
def _critical_range(samples: int, freedom: int) -> float:
    from scipy.stats import studentized_range

    return float(studentized_range.ppf(0.95, samples, freedom))


def mean_of(values: Floats, groups: Codes) -> Estimate:
    """The mean of one value per row, with an interval over groups."""
    return ColumnMeans.of(values[:, None], groups).estimate([0])


def mean_probability(values: Floats, groups: Codes) -> Estimate:
    """The mean of one probability per row, with an interval that stays between 0 and 1.

    The unseen groups lie at 0 and 1, as rows that are all near 0 don't rule out a few near 1.
    """
    return clipped(ColumnMeans.of(values[:, None], groups, [[0], [1]]).estimate([0]), 0, 1)


def mean_difference(differences: Floats, groups: Codes) -> Estimate:
    """The mean of paired differences, with its interval and the p of `paired_t`."""
    return replace(mean_of(differences, groups), p=paired_t(differences, groups).p)
