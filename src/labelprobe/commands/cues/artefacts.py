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
    """The cues that look like artefacts of a corpus, and the rows that hold them."""

    reasons: dict[str, str]
    """Why each looks like one, by cue."""
    block: np.ndarray
    """A mask of the rows in the runs of one label that hold an artefact."""

    @property
    def left_out(self) -> list[str]:
        """The artefacts, and the total of all punctuation if it would stand in for one."""
        cues = list(self.reasons)
        if "allpunc" not in cues and any(cue in MARKS for cue in cues):
            cues.append("allpunc")
        return cues


def find_artefacts(features: pd.DataFrame, texts: pd.Series, target: Codes, suite: bool) -> Artefacts:
    """Find each punctuation mark that is nearly confined to one class, and any cue so confined to one run.

    Words and emoji that one class has are no artefacts: that is what a cue is.
    """
    reasons: dict[str, str] = {}
    block = np.zeros(len(target), dtype=bool)
    distinct = first_of_each(texts, target)
    runs = suspect_runs(target, distinct, suite)
    for cue in features:
        has_cue = features[cue].to_numpy() != 0
        if cue in MARKS and cue != "emoji":
            for code, class_name in enumerate(("negative", "positive")):
                in_class = target == code
                if _is_confined(has_cue, distinct & in_class, distinct & ~in_class):
                    reasons[cue] = (
                        f"it stands in {has_cue[in_class].mean():.1%} of the {class_name} texts "
                        f"and {has_cue[~in_class].mean():.1%} of the others"
                    )
        for start, length in runs:
            in_run = np.zeros_like(block)
            in_run[start : start + length] = True
            rest_of_class = ~in_run & (target == target[start])
            if _is_confined(has_cue, distinct & in_run, distinct & rest_of_class):
                block |= in_run
                share = has_cue[in_run].sum() / has_cue.sum()
                reason = f"{share:.0%} of its texts lie in one run of {length:,} rows of one class"
                reasons[cue] = f"{reasons[cue]}, and {reason}" if cue in reasons else reason
    return Artefacts(reasons, block)


def _is_confined(has_cue: np.ndarray, inside: np.ndarray, outside: np.ndarray) -> bool:
    """Whether a cue is far commoner in the rows `inside` than in those `outside`. All three are masks."""
    ratio = rate_ratio(
        int(has_cue[inside].sum()), int(inside.sum()), int(has_cue[outside].sum()), int(outside.sum())
    )
    return ratio is not None and ratio >= MARK_RATIO
