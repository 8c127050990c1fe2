"""The coverage and the false alarms of one cell, and the limits that they must keep."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cache
from typing import Literal
from zlib import crc32

import numpy as np

from labelprobe.stats.intervals import ALPHA
from simulation.checks import CHECKS, POPULATION
from simulation.worlds import Cell, World

LEAST_COVERAGE, MOST_COVERAGE, MOST_ALARMS = 0.92, 0.98, 0.07
EXEMPT = ("calibration_error",)
Kind = Literal["coverage", "false alarms"]


@dataclass(frozen=True)
class Rate:
    kind: Kind
    name: str
    cell: Cell
    value: float
    draws: int
    """Those in which the figure is defined."""

    @property
    def large_and_balanced(self) -> bool:
        return self.cell.rows >= 1000 and self.cell.positives == 0.5

    def holds(self, slack: float = 0.0) -> bool:
        if self.kind == "false alarms":
            return self.value <= MOST_ALARMS + slack
        most = MOST_COVERAGE if self.large_and_balanced else 1
        return self.name in EXEMPT or LEAST_COVERAGE - slack <= self.value <= most + slack


@cache
def true_values(check: str, positives: float) -> dict[str, float | None]:
    found = CHECKS[check](World(Cell(POPULATION, positives, "rows"), np.random.default_rng(0)))
    return {name: each.value for name, each in found.intervals.items()}


def simulate(check: str, cell: Cell, draws: int) -> list[Rate]:
    rng, events = np.random.default_rng(crc32(f"{check} {cell}".encode())), defaultdict(list)
    for _ in range(draws):
        found = CHECKS[check](World(cell, rng))
        for name, each in found.intervals.items():
            if each.value is not None:
                low, high = each.ends
                events["coverage", name].append(low <= true_values(check, cell.positives)[name] <= high)
        for name, p in found.nulls.items():
            if p is not None:
                events["false alarms", name].append(p < ALPHA)
    return [Rate(kind, name, cell, float(np.mean(own)), len(own)) for (kind, name), own in events.items()]
