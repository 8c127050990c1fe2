"""Long runs of one label in a file, which show that its order gives the labels away."""

from math import log

import numpy as np

from labelprobe.stats.bootstrap import Codes

RUN_CHANCE = 0.001
"""A suspect run is less likely than this under shuffled labels."""
RUN_SHARE = 0.05
"""A suspect run covers at least this share of the rows."""


def runs_of(codes: Codes) -> tuple[Codes, Codes]:
    """The start and the length of each stretch of one class."""
    starts = np.flatnonzero(np.r_[True, codes[1:] != codes[:-1]])
    return starts, np.diff(np.r_[starts, len(codes)])


def suspect_runs(codes: Codes, distinct: np.ndarray, suite: bool) -> list[tuple[int, int]]:
    """The start and length of each suspect run among labelled rows, longest first.

    A run is suspect if shuffled labels would hardly ever give it and it covers a twentieth of the rows.
    Copies of a text have one label by nature, so only the `distinct` rows count towards that chance.
    """
    starts, lengths = runs_of(codes)
    if suite or len(starts) == len(np.unique(codes)):  # Sorted on purpose.
        return []
    distinct_lengths = np.add.reduceat(distinct.astype(int), starts)
    class_shares = np.bincount(codes, distinct) / distinct.sum()
    log_chances = log(2 * distinct.sum()) + distinct_lengths * np.log(class_shares[codes[starts]])
    is_unlikely = log_chances < log(RUN_CHANCE)
    is_long = lengths >= RUN_SHARE * len(codes)
    suspect = np.flatnonzero(is_unlikely & is_long)
    order = suspect[np.argsort(-lengths[suspect], kind="stable")]
    return [(int(starts[run]), int(lengths[run])) for run in order]
