"""Marks that all but give the label away in the texts as the model will see them."""

from labelprobe.metrics.marks import find_marks, first_of_each, lopsided_marks, name_of_mark
from labelprobe.training.data import TrainingData

MOST_NAMED = 5
_REMEDIES = {"a handle": " cleaning.handles=remove deletes them."}


def shortcut_warnings(data: TrainingData) -> list[str]:
    texts, codes = data.train["text"], data.train["target"].to_numpy()
    found = lopsided_marks(find_marks(texts), codes, data.classes, first_of_each(texts, codes))
    return [
        f"In the cleaned training texts, {name_of_mark(each.mark)} all but gives the label away: it stands "
        f"in {each.count:,} of the {each.size:,} {each.class_name} texts and in {each.others_count:,} of "
        f"the {each.others:,} others. A model can learn that in place of the label's meaning, and then fail "
        f"on other corpora.{_REMEDIES.get(each.mark, '')}"
        for each in found
        if each.gives_away
    ][:MOST_NAMED]
