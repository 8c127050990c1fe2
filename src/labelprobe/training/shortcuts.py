"""Marks that all but give the label away in the texts as the model will see them."""

from labelprobe.metrics.marks import find_marks, first_of_each, lopsided_marks, name_of_mark
from labelprobe.training.data import TrainingData

MOST_WARNINGS = 5
_REMEDIES = {"a handle": " cleaning.handles=remove deletes them."}


def shortcut_warnings(data: TrainingData) -> list[str]:
    """A warning for each mark that a model could learn in place of the label, the most telling first."""
    texts = data.train["text"]
    codes = data.train["target"].to_numpy()
    marks = lopsided_marks(find_marks(texts), codes, data.classes, first_of_each(texts, codes))
    shortcuts = [mark for mark in marks if mark.gives_away]
    return [
        f"In the cleaned training texts, {name_of_mark(shortcut.mark)} all but gives the label away: it "
        f"stands in {shortcut.count:,} of the {shortcut.size:,} {shortcut.class_name} texts and in "
        f"{shortcut.others_count:,} of the {shortcut.others:,} others. A model can learn that in place of "
        f"the label's meaning, and then fail on other corpora.{_REMEDIES.get(shortcut.mark, '')}"
        for shortcut in shortcuts[:MOST_WARNINGS]
    ]
