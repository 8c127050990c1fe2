"""The difference between estimates from separate samples."""

from math import hypot

from labelprobe.stats.intervals import Estimate


def independent_difference(first: Estimate, second: Estimate) -> Estimate:
    """First minus second, with the interval that Zou and Donner (2008) recover from the two intervals.

    Unlike the difference of two bootstraps, it keeps the uncertainty of a small sample with a perfect score.
    """
    if first.value is None or second.value is None:
        return Estimate(None, n=first.n)
    gap = first.value - second.value
    if first.low is None and second.low is None:
        return Estimate(gap, n=first.n)
    below = hypot(first.value - first.ends[0], second.ends[1] - second.value)
    above = hypot(first.ends[1] - first.value, second.value - second.ends[0])
    return Estimate(gap, gap - below, gap + above, first.n)
