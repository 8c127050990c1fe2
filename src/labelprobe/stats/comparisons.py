"""Measures against each other on the same rows, and means over the seeds of a training recipe."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations
from math import isfinite

import numpy as np

from labelprobe.stats.bootstrap import Draws, Floats
from labelprobe.stats.intervals import Estimate, Z, critical, difference, estimate
from labelprobe.stats.measures import Measure, common_rows, joint_draws


def _values(seeds: Sequence[Draws]) -> Floats:
    return np.array([each.value for each in seeds])


def seed_mean(seeds: Sequence[Draws], n: int) -> Estimate:
    """The mean of one figure over seeds, with an interval for other rows and other seeds."""
    return estimate(Draws.mean(seeds), n, [_values(seeds)])


def seed_test(seeds: Sequence[Draws], n: int) -> Estimate:
    """The same, with a p against zero."""
    return difference(Draws.mean(seeds), n, [_values(seeds)])


def seed_means(seeds: Sequence[Measure]) -> dict[str, Estimate]:
    draws = joint_draws(seeds)
    n = int(np.any([each.used for each in seeds], axis=0).sum())
    return {name: seed_mean([each[name] for each in draws], n) for name in seeds[0].names}


def seed_differences(
    first: Sequence[Measure], second: Sequence[Measure], same_models: bool = False
) -> dict[str, Estimate]:
    """The mean of the first less the mean of the second, on the rows that they all use.

    With `same_models`, the two sides score the same seeds in the same order, so their luck cancels.
    """
    rows = common_rows([*first, *second])
    n = int(rows.sum())
    draws = joint_draws([each.on(rows) for each in (*first, *second)])
    ours, theirs = draws[: len(first)], draws[len(first) :]

    def gap(name: str) -> Estimate:
        sides = [[each[name] for each in side] for side in (ours, theirs)]
        if same_models or list(map(id, sides[0])) == list(map(id, sides[1])):
            return seed_test([one - other for one, other in zip(*sides, strict=True)], n)
        return difference(Draws.mean(sides[0]) - Draws.mean(sides[1]), n, [_values(side) for side in sides])

    return {name: gap(name) for name in first[0].names if name in second[0].names}


def paired_differences(first: Measure, second: Measure) -> dict[str, Estimate]:
    """First minus second, on the rows that both use."""
    return seed_differences([first], [second])


def spread(figures: Sequence[Draws], n: int) -> Estimate:
    """The highest of some paired figures less the lowest. Undefined ones are passed over.

    Noise alone makes that positive, so the interval is from those of all the pairs, which hold at once.
    """
    defined = sorted((each for each in figures if isfinite(each.value)), key=lambda each: -each.value)
    gaps = [estimate(higher - lower, n) for higher, lower in combinations(defined, 2)]
    if not gaps:
        return Estimate(None, n=n)
    widest = Estimate(defined[0].value - defined[-1].value, n=n)
    if all(each.low is None for each in gaps):
        return widest
    wider = critical(len(gaps)) / Z
    values = np.array([each.value for each in gaps])[:, None]
    ends = values + wider * (np.array([each.ends for each in gaps]) - values)
    least, most = defined[0].limits
    return replace(widest, low=max(0.0, ends[:, 0].max()), high=min(most - least, np.abs(ends).max()))
