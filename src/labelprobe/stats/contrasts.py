"""One rate against another, over groups of rows, with intervals that hold for many comparisons at once.

A corrected interval lies far out in the tails, where a bootstrap has few draws, and none at all if every
group agrees. So these are normal intervals with a variance over groups, after adding some groups on which
the two sides differ each way: Bonett and Price's adjustment for paired proportions, scaled to the level.
"""

from dataclasses import dataclass
from math import erfc, sqrt
from typing import Any

import numpy as np

from labelprobe.stats.bootstrap import Codes, Floats, ratio
from labelprobe.stats.intervals import Estimate, Z, critical, wilson


@dataclass(frozen=True)
class Contrast:
    """Two rates to compare, held as each side's hits and size in each group of rows."""

    hits: Floats
    """(2, groups): each side's sum in each group."""
    sizes: Floats
    """(2, groups): the weight of each side's rows in each group."""
    n: int
    """The number of rows on the first side."""

    @classmethod
    def of(
        cls, values: Floats, first: Any, second: Any, groups: Codes, templates: Codes | None = None
    ) -> "Contrast":
        """The mean of `values` on the rows of the mask `first`, against that on the rows of `second`.

        With `templates`, which lie within the groups, each template that has both sides counts once.
        """
        sides = [first, second]
        weights = np.ones((2, len(values)))
        if templates is not None:
            template_sizes = np.array([np.bincount(templates, side)[templates] for side in sides])
            has_both_sides = template_sizes.all(axis=0)
            sides = [side & has_both_sides for side in sides]
            weights = 1 / np.maximum(template_sizes, 1)
        weights = weights * sides
        hits = np.array([np.bincount(groups, side_weights * values) for side_weights in weights], dtype=float)
        sizes = np.array([np.bincount(groups, side_weights) for side_weights in weights], dtype=float)
        used = sizes.any(axis=0)
        return cls(hits[:, used], sizes[:, used], int(sides[0].sum()))

    @property
    def rates(self) -> Floats:
        return ratio(self.hits.sum(axis=1), self.sizes.sum(axis=1))

    def gap(self, comparisons: int) -> Estimate:
        """The first rate minus the second, with Bonferroni's interval for that many comparisons.

        Its p is uncorrected.
        """
        value = float(self.rates[0] - self.rates[1])
        if np.isnan(value):
            return Estimate(None, n=self.n)

        z = critical(comparisons)
        means, covariance = self._adjusted(z)
        centre = means[0] - means[1]
        error = sqrt(covariance[0, 0] + covariance[1, 1] - 2 * covariance[0, 1])
        low = max(-1.0, centre - z * error)
        high = min(1.0, centre + z * error)
        p = erfc(abs(centre) / error / sqrt(2))
        return Estimate(value, min(low, value), max(high, value), self.n, p)

    def ratio_bounds(self, comparisons: int) -> tuple[float, float]:
        """Fieller's interval for the first rate over the second.

        It has no upper end where the second rate may be zero.
        """
        if np.isnan(self.rates).any():
            return 0.0, np.inf
        z = critical(comparisons)
        means, covariance = self._adjusted(z)
        (c, b), (_, a) = np.outer(means, means) - z**2 * covariance
        # The ratios r that the data allow are those with a r² - 2 b r + c <= 0.
        root = sqrt(max(0.0, b**2 - a * c))
        low = float(c / (b + root)) if c > 0 else 0.0
        high = float((b + root) / a) if a > 0 else np.inf
        return low, high

    def _adjusted(self, z: float) -> tuple[Floats, Floats]:
        """The two rates and their covariance, after Bonett and Price's adjustment at the level of `z`."""
        typical = self.sizes.sum(axis=1) / np.count_nonzero(self.sizes, axis=1)
        hits = np.hstack([self.hits, np.diag(typical)])
        sizes = np.hstack([self.sizes, np.column_stack([typical, typical])])
        weights = np.r_[np.ones(self.hits.shape[1]), z**2 / 4, z**2 / 4]
        totals = sizes @ weights
        means = hits @ weights / totals
        influence = (hits - means[:, None] * sizes) / totals[:, None]
        return means, (influence * weights) @ influence.T


def lowest_rate(value: float, groups: int, comparisons: int) -> float:
    """The lower end of Wilson's interval over groups, at Bonferroni's level for that many comparisons."""
    return wilson(value, groups * (Z / critical(comparisons)) ** 2)[0]
