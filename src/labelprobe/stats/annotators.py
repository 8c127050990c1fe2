"""Single annotators against the others, and a judge in an annotator's place."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import stdtr

from labelprobe.stats.bootstrap import Codes, Draws, Features, Floats, ratio, resample, typical_size
from labelprobe.stats.intervals import ALPHA, Estimate, estimate
from labelprobe.stats.votes import Votes

FEWEST_TEXTS = 30
"""How many texts a person must have voted on to take part in the alternative annotator test."""
FEWEST_PEOPLE = 3
"""With fewer annotators, its authors draw no conclusion from it."""
PASSING_RATE = 0.5
"""The winning rate at which a judge passes that test."""


def _others(votes: Votes) -> Codes:
    """For each vote, the other votes on its row by class, (votes, classes)."""
    others = votes.counts()[votes.rows]
    others[np.arange(len(votes)), votes.codes] -= 1
    return others


def against_others(votes: Votes, groups: Codes) -> Iterator[tuple[str, Estimate, Estimate]]:
    """Each annotator's agreement with another who voted on the same text, and Cohen's kappa of that."""
    others = _others(votes)
    classes = votes.classes
    one_hot = np.eye(classes)

    def features(codes: Codes, shares: Floats) -> Floats:
        return np.column_stack([shares[np.arange(len(codes)), codes], one_hot[codes], shares])

    def agreement(sums: Floats) -> Floats:
        return ratio(sums[0], sums[1 : 1 + classes].sum(axis=0))

    def kappa(sums: Floats) -> Floats:
        own, theirs = sums[1 : 1 + classes], sums[1 + classes :]
        chance = ratio((own * theirs).sum(axis=0), own.sum(axis=0) ** 2)
        return ratio(agreement(sums) - chance, 1 - chance)

    # Unseen texts, on which all the others give the annotator's class, or all another.
    own_class = np.tile(np.arange(classes), 2)
    unseen = features(own_class, np.vstack([one_hot, np.roll(one_hot, 1, axis=1)])).T
    for name, positions in votes.by_annotator():
        positions = positions[others[positions].any(axis=1)]
        if not len(positions):
            yield name, Estimate(None, n=0), Estimate(None, n=0)
            continue
        shares = others[positions] / others[positions].sum(axis=1, keepdims=True)
        _, own_groups = np.unique(groups[votes.rows[positions]], return_inverse=True)
        (sums,) = resample(Features.dense(features(votes.codes[positions], shares), own_groups))
        extremes = unseen * typical_size(own_groups)
        yield (
            name,
            estimate(Draws.of(agreement, sums, extremes, (0, 1)), len(positions)),
            estimate(Draws.of(kappa, sums, extremes, (-1, 1)), len(positions)),
        )


@dataclass(frozen=True)
class Contest:
    """One person against the judge, in the alternative annotator test."""

    annotator: str
    texts: int
    advantage: float
    """The share of the texts on which the judge agrees with the others at least as well as the person."""
    p: float
    p_adjusted: float = 1.0

    @property
    def is_won(self) -> bool:
        return self.p_adjusted <= ALPHA


def alternative_annotator_test(
    votes: Votes, predicted: Codes, groups: Codes, epsilon: float
) -> list[Contest]:
    """The test of Calderon, Reichart and Dror (2025), for each person with enough texts.

    The judge wins against a person if it is shown to fall short of them by less than `epsilon`. `predicted`
    has its class for each row, or -1. The rows of a group, such as a text's repeats, count as one text.
    """
    others = _others(votes)
    judged = predicted[votes.rows]
    counts = (judged >= 0) & others.any(axis=1)
    position = np.arange(len(votes))
    lead = np.sign(others[position, votes.codes] - others[position, judged])  # 1 where the person wins.
    contests = []
    for name, positions in votes.by_annotator():
        positions = positions[counts[positions]]
        leads = lead[positions]
        texts, text_of_vote = np.unique(groups[votes.rows[positions]], return_inverse=True)
        if len(texts) >= FEWEST_TEXTS:
            p = _p_below(leads, text_of_vote, epsilon)
            contests.append(Contest(name, len(texts), float(np.mean(leads <= 0)), p))
    if not contests:
        return []
    from scipy.stats import false_discovery_control

    adjusted = false_discovery_control([contest.p for contest in contests], method="by")
    return [replace(contest, p_adjusted=float(p)) for contest, p in zip(contests, adjusted, strict=True)]


def _p_below(values: np.ndarray, groups: Codes, bound: float) -> float:
    """The one-sided t-test that the values' mean is below a bound, with the error clustered by group."""
    departures = np.bincount(groups, values - values.mean())
    error = departures.std(ddof=1) * np.sqrt(len(departures)) / len(values)
    if error == 0:
        return float(values.mean() >= bound)
    return float(stdtr(len(departures) - 1, (values.mean() - bound) / error))
