"""Scores of predicted classes. Each follows from the diagonal and the margins of the confusion matrix."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from labelprobe.stats.bootstrap import Features, Floats, ratio
from labelprobe.stats.cases import Cases, Counted


@dataclass(frozen=True)
class Margins:
    """The diagonal and the two margins of a confusion matrix: counts of rows, each (classes, draws)."""

    hits: Floats
    true: Floats
    predicted: Floats
    positive: int | None = None


def count(cases: Cases) -> Counted:
    """Count each class's correct, true and predicted rows, whose sums are read as `Margins`."""
    size = cases.classes

    def features(rows: Cases) -> Features:
        columns = [rows.truth, size + rows.truth, 2 * size + rows.predicted]
        return rows.features(columns, [rows.truth == rows.predicted, 1.0, 1.0], 3 * size)

    def read(sums: Floats) -> Margins:
        return Margins(sums[:size], sums[size : 2 * size], sums[2 * size : 3 * size], cases.positive)

    return Counted.of(features, cases, read)


def share(
    part: Callable[[Margins], Floats], whole: Callable[[Margins], Floats]
) -> Callable[[Margins], Floats]:
    """The score that divides one count by another."""
    return lambda counts: ratio(part(counts), whole(counts))


def total(counts: Margins) -> Floats:
    """The number of rows."""
    return np.asarray(counts.predicted.sum(axis=0))


def right(counts: Margins) -> Floats:
    """The number of rows whose predicted class is the true one."""
    return np.asarray(counts.hits.sum(axis=0))


def true_positives(counts: Margins) -> Floats:
    return counts.hits[counts.positive]


def flagged(counts: Margins) -> Floats:
    """The number of rows that are predicted positive."""
    return counts.predicted[counts.positive]


def positives(counts: Margins) -> Floats:
    """The number of rows that are truly positive."""
    return counts.true[counts.positive]


def negatives(counts: Margins) -> Floats:
    """The number of rows whose true class is not the positive one."""
    return np.asarray(np.delete(counts.true, counts.positive or 0, axis=0).sum(axis=0))


def false_positives(counts: Margins) -> Floats:
    return flagged(counts) - true_positives(counts)


def f1(counts: Margins) -> Floats:
    """The F1 of the positive class."""
    return ratio(2 * true_positives(counts), positives(counts) + flagged(counts))


def _mean_share(parts: Floats, wholes: Floats) -> Floats:
    """The mean of `parts / wholes`, over the classes whose whole is not zero."""
    occurs = wholes > 0
    return ratio((parts / np.where(occurs, wholes, 1)).sum(axis=0), occurs.sum(axis=0))


def balanced_accuracy(counts: Margins) -> Floats:
    """The mean recall of the true classes, which their shares can't move."""
    return _mean_share(counts.hits, counts.true)


def macro_f1(counts: Margins) -> Floats:
    """The mean F1 of the classes that are true or predicted somewhere, as in scikit-learn."""
    return _mean_share(2 * counts.hits, counts.true + counts.predicted)


def kappa(counts: Margins) -> Floats:
    """Cohen's kappa."""
    rows = total(counts)
    chance = (counts.true * counts.predicted).sum(axis=0)
    return ratio(rows * right(counts) - chance, rows**2 - chance)


def correlation(counts: Margins) -> Floats:
    """Matthews's correlation coefficient. It is undefined where either side has one class."""
    chance = (counts.true * counts.predicted).sum(axis=0)
    true_variance = counts.true.sum(axis=0) ** 2 - (counts.true**2).sum(axis=0)
    predicted_variance = counts.predicted.sum(axis=0) ** 2 - (counts.predicted**2).sum(axis=0)
    return ratio(total(counts) * right(counts) - chance, np.sqrt(true_variance * predicted_variance))
