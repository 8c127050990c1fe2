"""The least and the most that a score can be, whatever the labels of the rows that have none."""

import numpy as np
from scipy.stats import rankdata

from labelprobe.stats.bootstrap import Floats, Limits, ratio
from labelprobe.stats.margins import Margins
from labelprobe.stats.scores import TABLE, Predictions


def score_bounds(scored: Predictions, unlabelled: np.ndarray, name: str) -> Limits:
    """The least and the most that a score can be on the rows of `scored` and the mask `unlabelled` together.

    An undefined bound is NaN. With more than two classes, the least may be out of reach: it charges each
    class with every row that could be a miss of it. AUC then has no bounds.
    """
    if not scored.n:
        return np.nan, np.nan
    if name == "auc":
        return _auc_bounds(scored, unlabelled)

    def counts(codes: np.ndarray) -> Floats:
        return np.bincount(codes, minlength=scored.classes)[:, None].astype(float)

    truth = scored.truth[scored.used]
    predicted = scored.predicted[scored.used]
    hits = counts(truth[truth == predicted])
    extra = counts(scored.predicted[unlabelled])
    true = counts(truth)
    flagged = counts(predicted) + extra
    missed = np.where(true + flagged > 0, extra.sum() - extra, 0)
    worst = Margins(hits, true + missed, flagged)
    best = Margins(hits + extra, true + extra, flagged)
    return float(TABLE[name].of_sums(worst)[0]), float(TABLE[name].of_sums(best)[0])


def _auc_bounds(scored: Predictions, unlabelled: np.ndarray) -> Limits:
    """The least and the most that the AUC can be.

    For each number of further positives, the extremes take them from one end of the ranking.
    """
    rows = scored.used | unlabelled
    if scored.classes > 2 or scored.probabilities is None or np.isnan(scored.probabilities[rows]).any():
        return np.nan, np.nan
    ranks = rankdata(scored.probabilities[rows, 1])
    is_positive = scored.used & (scored.truth == 1)
    positive_ranks = ranks[is_positive[rows]]
    unlabelled_ranks = np.sort(ranks[unlabelled[rows]])
    positives = len(positive_ranks) + np.arange(len(unlabelled_ranks) + 1)

    def areas(order: Floats) -> Floats:
        beaten = positive_ranks.sum() + np.r_[0, np.cumsum(order)] - positives * (positives + 1) / 2
        return ratio(beaten, positives * (len(ranks) - positives))

    least = np.fmin.reduce(areas(unlabelled_ranks))
    most = np.fmax.reduce(areas(unlabelled_ranks[::-1]))
    return float(least), float(most)
