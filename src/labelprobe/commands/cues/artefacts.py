"""Cues that tell how a corpus was put together, and nothing about hate."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from labelprobe.lexicon.tokens import MARKS
from labelprobe.metrics.label_runs import suspect_runs
from labelprobe.metrics.marks import MARK_RATIO, first_of_each, rate_ratio
from labelprobe.stats.bootstrap import Codes


@dataclass(frozen=True)
class Artefacts:
    reasons: dict[str, str]
    """By cue."""
    block: np.ndarray
    """A mask of the rows in the runs of one label that hold an artefact."""

    @property
    def left_out(self) -> list[str]:
        """The artefacts, and the total of all punctuation if it would stand in for one."""
        return list(dict.fromkeys([*self.reasons, *["allpunc"] * any(cue in MARKS for cue in self.reasons)]))


def find_artefacts(features: pd.DataFrame, texts: pd.Series, target: Codes, suite: bool) -> Artefacts:
    """A punctuation mark that is nearly confined to one class, or any cue nearly confined to one run.

    Words and emoji that one class has are no artefacts: that is what a cue is.
    """
    reasons, block = {}, np.zeros(len(target), dtype=bool)
    distinct = first_of_each(texts, target)
    runs = suspect_runs(target, distinct, suite)
    for cue in features:
        has = features[cue].to_numpy() != 0
        for code in (0, 1) if cue in MARKS and cue != "emoji" else ():
            if _lopsided(has, distinct & (target == code), distinct & (target != code)):
                reasons[cue] = (
                    f"it stands in {has[target == code].mean():.1%} of the "
                    f"{('negative', 'positive')[code]} texts and {has[target != code].mean():.1%} "
                    f"of the others"
                )
        for start, length in runs:
            inside = np.zeros_like(block)
            inside[start : start + length] = True
            if _lopsided(has, distinct & inside, distinct & ~inside & (target == target[start])):
                block |= inside
                where = f"{has[inside].sum() / has.sum():.0%} of its texts lie in one run of {length:,} rows"
                reasons[cue] = ", and ".join(filter(None, (reasons.get(cue), f"{where} of one class")))
    return Artefacts(reasons, block)


def _lopsided(has: np.ndarray, one: np.ndarray, other: np.ndarray) -> bool:
    ratio = rate_ratio(int(has[one].sum()), int(one.sum()), int(has[other].sum()), int(other.sum()))
    return ratio is not None and ratio >= MARK_RATIO
