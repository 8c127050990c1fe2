"""Scores of predicted probabilities: how well they rank the rows, and how near they are to the truth."""

from dataclasses import dataclass

import numpy as np

from labelprobe.stats.bootstrap import Codes, Features, Floats, ratio
from labelprobe.stats.cases import Cases, Counted
from labelprobe.stats.decisions import decide

BINS = 10
CLEAR_GAP = 4
"""So many standard errors from zero, the sign of a bin's gap is taken as known."""
MOST_LEVELS = 40
"""Resamples see a class's probabilities in at most so many steps. The value itself is exact."""
EXACT_LEVELS = 12


@dataclass(frozen=True)
class Ranks:
    """One class against the rest: counts of rows, (levels, draws), from the highest probability down."""

    positives: Floats
    negatives: Floats
    untied: Floats
    """(levels, 1): 0 where a level's rows are tied, and near 1 where it holds many probabilities."""


def count_ranks(cases: Cases) -> Counted | None:
    """Of the positive class; without one, of each class that occurs."""
    if cases.probabilities is None:
        return None
    unseen, levels = cases.unseen, MOST_LEVELS + 2
    codes = [cases.positive] if cases.classes == 2 and cases.positive is not None else list(cases.sizes)
    columns, unseen_columns, untied, exact = [], [], [], []
    for block, code in enumerate(codes):
        is_positive = cases.truth == code
        rank = np.unique(-cases.probabilities[:, code], return_inverse=True)[1]
        sides = (is_positive, ~is_positive)
        counts = [np.bincount(rank, cases.weights * side).astype(float)[:, None] for side in sides]
        exact.append(Ranks(counts[0], counts[1], np.zeros_like(counts[0])))
        level = _levels(counts[0][:, 0] > 0, counts[1][:, 0] > 0)
        untied.append(1 - 1 / np.maximum(1, np.bincount(level, minlength=levels))[:, None])
        # The first and the last level are kept for the unseen groups.
        unseen_level = level[0] if cases.constant else np.where(unseen.predicted == code, 0, levels - 1)
        columns.append((2 * block + ~is_positive) * levels + level[rank])
        unseen_columns.append((2 * block + (unseen.truth != code)) * levels + unseen_level)

    def read(sums: Floats) -> list[Ranks]:
        blocks = sums.reshape(len(codes), 2, levels, -1)
        return [Ranks(block[0], block[1], each) for block, each in zip(blocks, untied, strict=True)]

    values, width = [1.0] * len(codes), 2 * levels * len(codes)
    unseen_sums = unseen.features(unseen_columns, values, width).by_row()
    return Counted(cases.features(columns, values, width), unseen_sums, read, exact)


def _levels(has_positive: np.ndarray, has_negative: np.ndarray) -> Codes:
    """A level from 1 for each distinct probability. Neighbours of one class share it: no pair changes."""
    kind = has_positive + 2 * has_negative
    starts = np.r_[True, (kind[1:] != kind[:-1]) | (kind[1:] == 3)]
    stretch = np.cumsum(starts) - 1
    # Precision turns on the order of the highest rows, so the first stretches are not merged.
    later, left = stretch - EXACT_LEVELS, MOST_LEVELS - EXACT_LEVELS
    merged = EXACT_LEVELS + later * left // max(left, later[-1] + 1)
    return np.asarray(1 + np.where(later < 0, stretch, merged))


def auc(every: list[Ranks]) -> Floats:
    """ROC AUC; with more than two classes, the mean of each against the rest."""

    def area(ranks: Ranks) -> Floats:
        above = np.cumsum(ranks.positives, axis=0)
        beaten = (ranks.negatives * (above - ranks.positives / 2)).sum(axis=0)
        return ratio(beaten, above[-1] * ranks.negatives.sum(axis=0))

    return np.asarray(sum(map(area, every)) / len(every))


def average_precision(every: list[Ranks]) -> Floats:
    """The mean precision at each positive row, as in scikit-learn; with more classes, the mean over them."""

    def area(ranks: Ranks) -> Floats:
        rows = ranks.positives + ranks.negatives
        # A level of many probabilities is read at its middle, and one of ties at its end.
        found = np.cumsum(ranks.positives, axis=0) - ranks.positives * (ranks.untied / 2)
        flagged = np.cumsum(rows, axis=0) - rows * (ranks.untied / 2)
        precision = found / np.maximum(flagged, np.finfo(float).tiny)
        return ratio((ranks.positives * precision).sum(axis=0), ranks.positives.sum(axis=0))

    return np.asarray(sum(map(area, every)) / len(every))


def count_squared_errors(cases: Cases) -> Counted | None:
    def features(rows: Cases) -> Features:
        assert rows.probabilities is not None
        errors = ((rows.probabilities - np.eye(rows.classes)[rows.truth]) ** 2).sum(axis=1)
        return rows.features([0, 1], [errors / 2 if rows.classes == 2 else errors, 1.0], 2)

    return None if cases.probabilities is None else Counted.of(features, cases)


def brier(sums: Floats) -> Floats:
    """The mean squared error of the positive class's probability; with more classes, summed over them."""
    return ratio(sums[0], sums[1])


def _binned(rows: Cases, confidence: Floats, happened: np.ndarray) -> Features:
    bins = np.minimum((confidence * BINS).astype(np.int64), BINS - 1)
    return rows.features([bins, BINS], [confidence - happened, 1.0], BINS + 1)


def count_confidence(cases: Cases) -> Counted | None:
    """Of each row's likeliest class."""

    def features(rows: Cases) -> Features:
        assert rows.probabilities is not None
        return _binned(rows, rows.probabilities.max(axis=1), decide(rows.probabilities) == rows.truth)

    return None if cases.probabilities is None else Counted.of(features, cases)


def count_positive_confidence(cases: Cases) -> Counted | None:
    """Of the positive class. Among likeliest classes, a bias towards one class cancels out."""

    def features(rows: Cases) -> Features:
        assert rows.probabilities is not None
        return _binned(rows, rows.probabilities[:, rows.positive], rows.truth == rows.positive)

    return None if cases.probabilities is None else Counted.of(features, cases)


def calibration_error(sums: Floats) -> Floats:
    """The expected calibration error, over ten bins of equal width."""
    return ratio(np.abs(sums[:-1]).sum(axis=0), sums[-1])


def calibration_excess(sums: Floats) -> float:
    """Noise may raise or lower a bin's clear gap, but it can only add to a gap that is truly zero.

    The upper end of the interval is seldom too low, so this end takes 4 of the 5 points of risk.
    """
    gaps = sums[:-1] / sums[-1]
    seen, noise = gaps[:, :1], gaps[:, 1:] - gaps[:, :1]
    clear = np.abs(seen) > CLEAR_GAP * noise.std(axis=1, keepdims=True)
    added = np.where(clear, np.sign(seen) * noise, np.abs(noise)).sum(axis=0)
    # Each bin's gap is fitted to the data, so resamples of a few groups show too little noise.
    groups = sums[-1, 0] ** 2 / sums[-1, 1:].var()
    return float(np.quantile(added, 0.96) * np.sqrt(1 + BINS / groups))
