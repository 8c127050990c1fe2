"""Marks that all but give the label away in the texts as the model will see them."""

import numpy as np
import pandas as pd

from labelprobe.metrics.marks import (
    MOST_SENTENCES,
    caveat_of,
    find_marks,
    first_of_each,
    further_marks,
    lopsided_marks,
    name_of_mark,
)
from labelprobe.training.data import TrainingData

_REMEDIES = {"a handle": " cleaning.handles=remove deletes them."}


def shortcut_warnings(data: TrainingData) -> list[str]:
    """A warning for each mark that a model could learn in place of a label, the most telling first."""
    warnings = []
    for output, codes in zip(data.outputs or [None], data.train_targets.codes.T, strict=True):
        label = f"the label {output}" if output else "the label"
        labelled = codes >= 0
        if labelled.any():
            warnings += _warnings(data.train["text"][labelled], codes[labelled], data.classes, label)
    return warnings


def _warnings(texts: pd.Series, codes: np.ndarray, classes: tuple[str, ...], label: str) -> list[str]:
    marks = lopsided_marks(find_marks(texts), codes, classes, first_of_each(texts, codes))
    shortcuts = [mark for mark in marks if mark.gives_away]
    warnings = [
        f"In the cleaned training texts, {name_of_mark(shortcut.mark)} all but gives {label} away: it "
        f"stands in {shortcut.count:,} of the {shortcut.size:,} {shortcut.class_name} texts and in "
        f"{shortcut.others_count:,} of the {shortcut.others:,} others. A model can learn that in place of "
        f"the label's meaning, and then fail on other corpora.{_REMEDIES.get(shortcut.mark, '')}"
        f"{caveat_of(shortcut.mark)}"
        for shortcut in shortcuts[:MOST_SENTENCES]
    ]
    if others := shortcuts[MOST_SENTENCES:]:
        warnings.append(f"In the cleaned training texts, {further_marks([other.mark for other in others])}")
    return warnings
