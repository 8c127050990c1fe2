"""A quick slice of `make check-statistics`: its hardest cells, with room for the error of few draws."""

import numpy as np
import pytest
from simulation import checks
from simulation.rates import simulate
from simulation.worlds import Cell

from labelprobe.stats.bootstrap import RESAMPLES, Draws
from labelprobe.stats.comparisons import seed_mean
from labelprobe.stats.intervals import Estimate

DRAWS, SLACK = 200, 0.03


@pytest.mark.parametrize(
    ("check", "cell"),
    [
        ("scores", Cell(300, 0.02, "rows")),
        ("scores", Cell(100, 0.1, "groups")),
        ("scores", Cell(1000, 0.5, "repeats")),
        ("comparisons", Cell(100, 0.5, "repeats")),
        ("shift", Cell(300, 0.1, "groups")),
        ("coins", Cell(157, 0.15, "rows")),
        ("seeds", Cell(1000, 0.5, "rows")),
        ("rewrites", Cell(100, 0.5, "repeats")),
        ("definitions", Cell(300, 0.5, "groups")),
    ],
    ids=str,
)
def test_intervals_cover_the_truth_and_tests_raise_few_false_alarms(check, cell):
    rates = simulate(check, cell, DRAWS)
    assert rates
    assert [rate for rate in rates if rate.draws < DRAWS / 2 or not rate.holds(SLACK)] == []


def test_the_simulation_catches_an_interval_that_takes_copies_for_evidence(monkeypatch):
    def naive(world):
        value = world.truth.mean()
        reach = 1.96 * np.sqrt(value * (1 - value) / len(world.truth))
        return checks.Found({"share": Estimate(value, value - reach, value + reach)})

    monkeypatch.setitem(checks.CHECKS, "naive", naive)
    holds = [simulate("naive", Cell(1000, 0.5, each), 1000)[0].holds() for each in ("rows", "repeats")]
    assert holds == [True, False]


def test_seeds_alone_give_students_interval_of_their_mean():
    scores = np.array([0.70, 0.74, 0.81])
    found = seed_mean([Draws(each, np.full(RESAMPLES, each), np.full(RESAMPLES, each)) for each in scores], 9)
    reach = 4.302653 * scores.std(ddof=1) / np.sqrt(3)
    assert (found.low, found.value, found.high) == pytest.approx(scores.mean() + np.array([-reach, 0, reach]))
