"""Surface marks, such as a handle or a comma, that go with one class and so can stand in for the label."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import regex

from labelprobe.stats.bootstrap import Codes
from labelprobe.stats.intervals import wilson

MARK_RATIO = 10
"""How many times more common in one class than in the others a mark must be to give that class away."""
NEARLY_ALL = 0.95
_NAMED_MARKS = {
    "a handle": r"(?:^|[^A-Za-z0-9_])@[A-Za-z0-9_]|\[USER\]",
    "a web address": r"https?://|www\.|\bURL\b",
    "an HTML entity": r"&#?\w{2,8};",
    "a line break": r"\n",
    "a double space": r"  ",
    "a space at either end": r"^\s|\s$",
    "a digit": r"[0-9]",
    "a capital letter": r"[A-Z]",
}


@dataclass(frozen=True)
class Lopsided:
    """How common a mark is in one class against the others.

    It stands in `count` of the class's `size` rows, and in `others_count` of the `others`.
    """

    ratio: float
    """How many times more common the mark is in the class, at the least."""
    mark: str
    class_name: str
    count: int
    size: int
    others_count: int
    others: int

    @property
    def gives_away(self) -> bool:
        """Whether the mark is lopsided enough to stand in for the label.

        Few rows can't prove a ratio of `MARK_RATIO`, so half of it will do if the mark nearly implies the
        class, or the class the mark.
        """
        nearly_all = self.count >= NEARLY_ALL * min(self.count + self.others_count, self.size)
        needed = MARK_RATIO / 2 if nearly_all else MARK_RATIO
        return self.ratio >= needed


def find_marks(texts: pd.Series) -> dict[str, np.ndarray]:
    """For each mark that says nothing by itself, the positions of the texts that have it."""
    characters: set[str] = set()
    for text in texts.tolist():
        characters.update(text)
    # Emoji are left out: an angry face really is evidence.
    punctuation = sorted(char for char in characters if regex.match(r"[\p{P}\p{Sm}\p{Sc}^`\t\p{Cf}]", char))
    masks = {mark: texts.str.contains(mark, regex=False) for mark in punctuation if mark != "@"}
    masks |= {name: texts.str.contains(pattern) for name, pattern in _NAMED_MARKS.items()}
    return {mark: np.flatnonzero(has_mark) for mark, has_mark in masks.items()}


def name_of_mark(mark: str) -> str:
    """A mark's name for use in a sentence, such as "the comma" or "a handle"."""
    return mark if len(mark) > 1 else f"the {unicodedata.name(mark, 'tab').lower()}"


def first_of_each(texts: pd.Series, codes: Codes) -> np.ndarray:
    """A mask of the first row of each text in each class. Its repeats there are no further evidence."""
    return ~np.asarray(pd.DataFrame({"text": texts.array, "code": codes}).duplicated())


def rate_ratio(count: int, size: int, others_count: int, others: int) -> float | None:
    """The lower bound of one rate over the upper bound of another; None if there is too little to tell."""
    if count < 10 or not others:
        return None
    return wilson(count / size, size)[0] / wilson(others_count / others, others)[1]


def lopsided_marks(
    marks: dict[str, np.ndarray], codes: Codes, classes: Sequence[str], distinct: np.ndarray
) -> list[Lopsided]:
    """How lopsided each mark is in each class, the most telling first.

    The ratio counts only the `distinct` rows.
    """

    def count_by_class(rows: np.ndarray) -> tuple[Codes, Codes]:
        """How many of these rows each class has: in all, and distinct."""
        labelled = rows[codes[rows] >= 0]
        counts = np.bincount(codes[labelled], minlength=len(classes))
        distinct_counts = np.bincount(codes[labelled[distinct[labelled]]], minlength=len(classes))
        return counts, distinct_counts

    def against_rest(counts: Codes, sizes: Codes, code: int) -> tuple[int, int, int, int]:
        count = int(counts[code])
        size = int(sizes[code])
        return count, size, int(counts.sum()) - count, int(sizes.sum()) - size

    sizes, distinct_sizes = count_by_class(np.arange(len(codes)))
    lopsided = []
    for mark, rows in marks.items():
        counts, distinct_counts = count_by_class(rows)
        for code, name in enumerate(classes):
            ratio = rate_ratio(*against_rest(distinct_counts, distinct_sizes, code))
            if ratio is not None:
                lopsided.append(Lopsided(ratio, mark, name, *against_rest(counts, sizes, code)))
    return sorted(
        lopsided, key=lambda finding: (finding.ratio, finding.mark, finding.class_name), reverse=True
    )
