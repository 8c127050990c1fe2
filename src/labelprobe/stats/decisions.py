"""From probabilities to labels. Every judge, and training's validation, decides here."""

import numpy as np
from numpy.typing import ArrayLike

from labelprobe.stats.bootstrap import Codes


def decide(probabilities: ArrayLike, threshold: float | None = None) -> Codes:
    """Choose a class for each row of (rows, classes): the likeliest, or in a tie the first.

    With a threshold there are two classes, and the second is chosen where its score reaches the threshold.
    """
    table = np.asarray(probabilities, dtype=float)
    chosen = table.argmax(axis=-1) if threshold is None else table[..., 1] >= threshold
    return np.asarray(chosen, dtype=np.int64)
