"""1,000 bootstrap resamples of count-based scores, against a loop over scikit-learn's metrics.

The loop gets its best case: one confusion matrix a resample, from which it derives every score.
"""

import argparse
import sys

import numpy as np
from harness import exit_status, faster, holds, race
from sklearn.metrics import confusion_matrix

from labelprobe.stats.bootstrap import RESAMPLES
from labelprobe.stats.scores import Predictions

SCORES = ("accuracy", "macro_f1", "kappa")


def ours(truth: np.ndarray, predicted: np.ndarray) -> np.ndarray:
    found = Predictions.of(truth, predicted, 2, np.arange(len(truth))).only(*SCORES).estimates().values()
    return np.array([(each.value, each.low, each.high) for each in found])


def loop(truth: np.ndarray, predicted: np.ndarray) -> np.ndarray:
    def scores(rows: np.ndarray) -> list[float]:
        counts = confusion_matrix(truth[rows], predicted[rows], labels=[0, 1]) / len(rows)
        agreed, chance = np.trace(counts), counts.sum(0) @ counts.sum(1)
        f1 = 2 * np.diag(counts) / (counts.sum(0) + counts.sum(1))
        return [agreed, f1.mean(), (agreed - chance) / (1 - chance)]

    rng, count = np.random.default_rng(0), len(truth)
    draws = [scores(rng.integers(count, size=count)) for _ in range(RESAMPLES)]
    return np.column_stack([scores(np.arange(count)), *np.percentile(draws, [2.5, 97.5], axis=0)])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=100_000)
    rows, rng = parser.parse_args().rows, np.random.default_rng(0)
    truth = (rng.random(rows) < 0.3).astype(np.int64)
    predicted = truth ^ (rng.random(rows) < 0.15)
    print(f"Bootstrap: accuracy, macro-F1 and kappa on {rows:,} rows")
    turns = race(
        {"ours": lambda: ours(truth, predicted), "scikit-learn": lambda: loop(truth, predicted)},
        rounds=3,
        count=RESAMPLES,
        unit="resamples",
    )
    own, theirs = turns["ours"].result, turns["scikit-learn"].result
    gap = (np.abs(own - theirs)[:, 1:] / (theirs[:, 2:] - theirs[:, 1:2])).max()
    return exit_status(
        [
            faster(turns, "ours", "scikit-learn", 50),
            holds("the same scores", np.allclose(own[:, 0], theirs[:, 0])),
            holds(f"the intervals' ends differ by at most {gap:.0%} of their width", gap < 0.1),
        ]
    )


if __name__ == "__main__":
    sys.exit(main())
