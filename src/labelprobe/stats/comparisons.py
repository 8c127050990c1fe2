"""Measures against each other on the same rows, and means over the seeds of a training recipe."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from math import isfinite, sqrt

import numpy as np
from scipy.special import chdtri

from labelprobe.stats.bootstrap import Draws
from labelprobe.stats.intervals import ROUNDING, Estimate, Z, critical, difference, estimate
from labelprobe.stats.measures import Measure, common_rows, joint_draws


@dataclass(frozen=True)
class _SeedSpread:
    """How much the means of independent arms would move under other seeds."""

    parts: list[tuple[float, int]]
    """The variance of each arm's mean, with its degrees of freedom."""

    @property
    def error(self) -> float:
        return sqrt(sum(variance for variance, _ in self.parts))

    def freedom(self, rows_error: float) -> float:
        """Satterthwaite's degrees of freedom.

        A few seeds often lie closer together than is usual for them, and would then hardly count. So here
        their variance is taken at the upper end of its likely range.
        """
        pooled = sum(freedom for _, freedom in self.parts)
        allowance = float(pooled / chdtri(pooled, 0.75))
        total = rows_error**2 + allowance * sum(variance for variance, _ in self.parts)
        return total**2 / sum((allowance * variance) ** 2 / freedom for variance, freedom in self.parts)


def _between_seeds(*arms: Sequence[Draws]) -> _SeedSpread | None:
    """The spread between each arm's seeds; None if they show none."""
    values = [np.array([draws.value for draws in seeds]) for seeds in arms if len(seeds) > 1]
    between = _SeedSpread([(float(arm.var(ddof=1)) / len(arm), len(arm) - 1) for arm in values])
    return between if between.error > ROUNDING else None


def seed_mean(seeds: Sequence[Draws], n: int) -> Estimate:
    """The mean of one figure over seeds, with an interval for other rows and other seeds."""
    return estimate(Draws.mean(seeds), n, _between_seeds(seeds))


def seed_test(seeds: Sequence[Draws], n: int) -> Estimate:
    """The mean of one figure over seeds, as `seed_mean` gives it, with a p against zero."""
    return difference(Draws.mean(seeds), n, _between_seeds(seeds))


def seed_means(seeds: Sequence[Measure]) -> dict[str, Estimate]:
    """The mean over seeds of each of a measure's figures. Its `n` counts the rows that any seed uses."""
    draws_by_seed = joint_draws(seeds)
    n = int(np.any([measure.used for measure in seeds], axis=0).sum())
    return {name: seed_mean([draws[name] for draws in draws_by_seed], n) for name in seeds[0].names}


def seed_differences(
    first: Sequence[Measure], second: Sequence[Measure], same_models: bool = False
) -> dict[str, Estimate]:
    """For each figure, its mean over `first` minus its mean over `second`, on the rows that they all use.

    With `same_models`, the two sides score the same seeds in the same order, so their luck cancels.
    """
    rows = common_rows([*first, *second])
    n = int(rows.sum())
    draws_by_measure = joint_draws([measure.on(rows) for measure in (*first, *second)])

    def gap(name: str) -> Estimate:
        figures = [draws[name] for draws in draws_by_measure]
        ours, theirs = figures[: len(first)], figures[len(first) :]
        same_draws = list(map(id, ours)) == list(map(id, theirs))
        if same_models or same_draws:
            return seed_test([one - other for one, other in zip(ours, theirs, strict=True)], n)
        return difference(Draws.mean(ours) - Draws.mean(theirs), n, _between_seeds(ours, theirs))

    return {name: gap(name) for name in first[0].names if name in second[0].names}


def paired_differences(first: Measure, second: Measure) -> dict[str, Estimate]:
    """For each figure, the first measure's minus the second's, on the rows that both use."""
    return seed_differences([first], [second])


def spread(figures: Sequence[Draws], n: int) -> Estimate:
    """The range of some paired figures: the highest minus the lowest, leaving out any that are undefined.

    Noise alone makes a range positive, so its interval comes from the intervals of all the pairs' gaps,
    widened to hold at once.
    """
    defined = [draws for draws in figures if isfinite(draws.value)]
    defined.sort(key=lambda draws: -draws.value)
    gaps = [estimate(higher - lower, n) for higher, lower in combinations(defined, 2)]
    if not gaps:
        return Estimate(None, n=n)
    widest = Estimate(defined[0].value - defined[-1].value, n=n)
    if all(gap.low is None for gap in gaps):
        return widest
    widening = critical(len(gaps)) / Z
    values = np.array([gap.value for gap in gaps])[:, None]
    ends = values + widening * (np.array([gap.ends for gap in gaps]) - values)
    least, most = defined[0].limits
    return replace(widest, low=max(0.0, ends[:, 0].max()), high=min(most - least, np.abs(ends).max()))
