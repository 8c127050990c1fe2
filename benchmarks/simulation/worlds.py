"""Simulated corpora and judges, whose true scores are known."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy.special import expit, logit, ndtr

from labelprobe.stats.bootstrap import Codes, Floats
from labelprobe.stats.scores import Predictions

STRUCTURES = ("rows", "groups", "repeats")
"""Independent rows; groups of 1 to 7 rows with one label and like errors; texts that stand 1 to 7 times."""
LARGEST_GROUP = 7
SKILL = 2.0
"""How many standard deviations a judge sets between the classes."""


@dataclass(frozen=True)
class Cell:
    rows: int
    positives: float
    structure: str

    def __str__(self) -> str:
        return f"{self.rows:,} rows, {self.positives:.0%} positive, {self.structure}"


@dataclass(frozen=True)
class World:
    """One draw of a cell. The structure changes how rows depend on each other, and no true value."""

    cell: Cell
    rng: np.random.Generator

    @cached_property
    def groups(self) -> Codes:
        rows = self.cell.rows
        if self.cell.structure == "rows":
            return np.arange(rows)
        return np.repeat(np.arange(rows), self.rng.integers(1, LARGEST_GROUP + 1, rows))[:rows]

    @cached_property
    def truth(self) -> Codes:
        return (self.rng.random(self.groups[-1] + 1) < self.cell.positives).astype(np.int64)[self.groups]

    def noise(self) -> Floats:
        """Standard normal. A group shares half of its variance, and a text's copies share all."""
        shared = self.rng.normal(size=self.groups[-1] + 1)[self.groups]
        if self.cell.structure != "groups":
            return shared
        return (shared + self.rng.normal(size=len(shared))) / np.sqrt(2)

    @cached_property
    def hardness(self) -> Floats:
        return self.noise()

    def evidence(self, skill: Any = SKILL) -> Floats:
        """What a new judge sees in each row. Half of its error is one that every judge makes."""
        return np.asarray(skill * (self.truth - 0.5) + (self.hardness + self.noise()) / np.sqrt(2))

    def judge(self, skill: Any = SKILL) -> Predictions:
        """Like a model trained with some class weights, it allows only in part for a rare class."""
        positive = expit(SKILL * self.evidence(skill) + logit(self.cell.positives) / 2)
        return self.scored(positive > 0.5, np.column_stack([1 - positive, positive]))

    def chance(self, rate: float) -> np.ndarray:
        """True for that share of the rows, whatever their labels."""
        return np.asarray(ndtr(self.noise()) < rate)

    def scored(self, flags: np.ndarray, probabilities: Floats | None = None) -> Predictions:
        return Predictions.of(self.truth, flags.astype(np.int64), 2, self.groups, 1, probabilities)
