"""The rows that a score is computed on, and the form in which their sums come back."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from labelprobe.stats.bootstrap import Codes, Features, Floats, typical_size


@dataclass(frozen=True)
class Cases:
    """Rows that have both a true and a predicted class."""

    truth: Codes
    predicted: Codes
    probabilities: Floats | None
    groups: Codes
    weights: Floats
    classes: int
    positive: int | None
    constant: bool
    strata: Codes | None = None

    @cached_property
    def sizes(self) -> dict[int, float]:
        """For each true class that occurs, the weight of its rows in a typical group."""
        return {
            int(code): typical_size(self.groups[self.truth == code], self.weights[self.truth == code])
            for code in np.flatnonzero(np.bincount(self.truth))
        }

    @cached_property
    def unseen(self) -> "Cases":
        """For each true class, a group that the judge gets right and one that it gets wrong, both surely."""
        occurring = np.flatnonzero(np.bincount(np.concatenate([self.truth, self.predicted])))
        choices = occurring if len(occurring) > 1 else np.arange(self.classes)
        sizes = self.sizes
        if len(sizes) == 1:  # More rows might bring a second class.
            sizes = dict.fromkeys(choices.tolist(), *sizes.values())
        truth = np.repeat(list(sizes), 2)
        predicted = truth.copy()
        predicted[1::2] = choices[(np.searchsorted(choices, truth[1::2]) + 1) % len(choices)]
        probabilities = np.eye(self.classes)[predicted]
        if self.constant:
            predicted[:] = self.predicted[0]
            probabilities[:] = np.nan if self.probabilities is None else self.probabilities[0]
        return replace(
            self,
            truth=truth,
            predicted=predicted,
            probabilities=probabilities,
            groups=np.arange(len(truth)),
            strata=None,
            weights=np.array([self._together(*cell, sizes) for cell in zip(truth, predicted, strict=True)]),
        )

    def _together(self, truth: int, predicted: int, sizes: dict[int, float]) -> float:
        """How many rows of a group typically share this outcome. With few such rows seen, a whole group."""
        rows = (self.truth == truth) & (self.predicted == predicted)
        return typical_size(self.groups[rows], self.weights[rows], one_more=sizes[truth])

    def features(self, columns: list[Any], values: list[Any], width: int) -> Features:
        """Each row adds its weight times `values[i]` to the sum `columns[i]`."""
        return Features(
            np.column_stack([np.broadcast_to(each, self.truth.shape) for each in columns]),
            np.column_stack([each * self.weights for each in values]),
            width,
            self.groups,
            self.strata,
        )


@dataclass(frozen=True)
class Counted:
    features: Features
    unseen: Floats
    read: Callable[[Floats], Any]
    """Gives the sums the form that the scores' functions take."""
    exact: Any = None
    """That form for the data itself, where the features are coarser."""

    @classmethod
    def of(
        cls, features: Callable[[Cases], Features], cases: Cases, read: Callable[[Floats], Any] = np.asarray
    ) -> "Counted":
        return cls(features(cases), features(cases.unseen).by_row(), read)
