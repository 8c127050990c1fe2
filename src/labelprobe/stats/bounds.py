"""The least and the most that a score can be, whatever the labels of the rows that have none."""

import numpy as np
from scipy.stats import rankdata

from labelprobe.stats.bootstrap import Floats, Limits, ratio
from labelprobe.stats.margins import Margins
from labelprobe.stats.scores import TABLE, Predictions


def score_bounds(scored: Predictions, unlabelled: np.ndarray, name: str) -> Limits:
    """Of the score on the rows of `scored` and those of the mask together. Undefined is NaN.

    With more than two classes, the least may be out of reach: it charges each class with every row that
    could be a miss of it. AUC then has no bounds.
    """
    if not scored.n:
        return np.nan, np.nan
    if name == "auc":
        return _auc_bounds(scored, unlabelled)

    def counts(codes: np.ndarray) -> Floats:
        return np.bincount(codes, minlength=scored.classes)[:, None].astype(float)

    truth, predicted = scored.truth[scored.used], scored.predicted[scored.used]
    hits, extra = counts(truth[truth == predicted]), counts(scored.predicted[unlabelled])
    true, flagged = counts(truth), counts(predicted) + extra
    missed = np.where(true + flagged > 0, extra.sum() - extra, 0)
    worst, best = Margins(hits, true + missed, flagged), Margins(hits + extra, true + extra, flagged)
    return float(TABLE[name].of_sums(worst)[0]), float(TABLE[name].of_sums(best)[0])


def _auc_bounds(scored: Predictions, unlabelled: np.ndarray) -> Limits:
    """For each number of further positives, the extremes take them from one end of the ranking."""
    rows = scored.used | unlabelled
    if scored.classes > 2 or scored.probabilities is None or np.isnan(scored.probabilities[rows]).any():
        return np.nan, np.nan
    ranks = rankdata(scored.probabilities[rows, 1])
    known, free = ranks[(scored.used & (scored.truth == 1))[rows]], np.sort(ranks[unlabelled[rows]])
    positives = len(known) + np.arange(len(free) + 1)

    def areas(order: Floats) -> Floats:
        beaten = known.sum() + np.r_[0, np.cumsum(order)] - positives * (positives + 1) / 2
        return ratio(beaten, positives * (len(ranks) - positives))

    return float(np.fmin.reduce(areas(free))), float(np.fmax.reduce(areas(free[::-1])))
