"""A table of one class against another, with an interval for any share of it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from labelprobe.stats.bootstrap import Codes, Features, Floats, resample
from labelprobe.stats.intervals import Estimate, estimate, share_draws


@dataclass(frozen=True)
class Confusion:
    """A confusion matrix that keeps each row's cell and group, so that it can be resampled."""

    classes: int
    cells: Codes
    """Each row's cell of the flattened table."""
    groups: Codes

    @classmethod
    def of(cls, truth: Codes, predicted: Codes, classes: int, groups: Codes) -> "Confusion":
        """The matrix of true against predicted classes. Rows where either code is negative are left out."""
        used = (truth >= 0) & (predicted >= 0)
        return cls(classes, (truth * classes + predicted)[used], groups[used])

    @cached_property
    def counts(self) -> Codes:
        """The number of rows in each cell, (true classes, predicted classes)."""
        return np.bincount(self.cells, minlength=self.classes**2).reshape(self.classes, self.classes)

    @property
    def n(self) -> int:
        return len(self.cells)

    def mask(self, truth: Any = slice(None), predicted: Any = slice(None)) -> np.ndarray:
        """A boolean mask of cells: a row of the matrix, a column, one cell or, by default, all."""
        mask = np.zeros((self.classes, self.classes), dtype=bool)
        mask[truth, predicted] = True
        return mask

    def rate(self, part: np.ndarray, whole: np.ndarray | None = None) -> Estimate:
        """The share of the rows in the cells `whole` that are in the cells `part`.

        By default `whole` is every cell. The estimate's `n` is the number of rows in it.
        """
        rows, groups = self._within_all if whole is None else self._within(whole)
        sums = np.array([self._sums[part.ravel()].sum(axis=0), rows])
        return estimate(share_draws(sums, groups), round(rows[0]))

    @cached_property
    def _sums(self) -> Floats:
        return resample(Features.one_hot(self.cells, self.classes**2, self.groups))[0]

    @cached_property
    def _within_all(self) -> tuple[Floats, Codes]:
        return self._within(self.mask())

    def _within(self, mask: np.ndarray) -> tuple[Floats, Codes]:
        """The resampled number of rows in these cells, and their groups."""
        return self._sums[mask.ravel()].sum(axis=0), self.groups[mask.ravel()[self.cells]]
