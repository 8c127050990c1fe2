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
    """A mark in one class against the others."""

    ratio: float
    """How many times more common it is there, at the least."""
    mark: str
    class_name: str
    count: int
    size: int
    others_count: int
    others: int

    @property
    def gives_away(self) -> bool:
        """Few rows can't prove the ratio. Half will do if it nearly implies the class, or the reverse."""
        nearly_all = self.count >= NEARLY_ALL * min(self.count + self.others_count, self.size)
        return self.ratio >= (MARK_RATIO / 2 if nearly_all else MARK_RATIO)


def find_marks(texts: pd.Series) -> dict[str, np.ndarray]:
    """For each mark that says nothing by itself, the positions of the texts that have it."""
    characters: set[str] = set()
    for text in texts.tolist():
        characters.update(text)
    # Emoji are left out: an angry face really is evidence.
    punctuation = sorted(each for each in characters if regex.match(r"[\p{P}\p{Sm}\p{Sc}^`\t\p{Cf}]", each))
    found = {each: texts.str.contains(each, regex=False) for each in punctuation if each != "@"}
    found |= {name: texts.str.contains(pattern) for name, pattern in _NAMED_MARKS.items()}
    return {name: np.flatnonzero(has) for name, has in found.items()}


def name_of_mark(mark: str) -> str:
    return mark if len(mark) > 1 else f"the {unicodedata.name(mark, 'tab').lower()}"


def first_of_each(texts: pd.Series, codes: Codes) -> np.ndarray:
    """A mask without the repeats of a text in its class, which are no further evidence."""
    return ~np.asarray(pd.DataFrame({"text": texts.array, "code": codes}).duplicated())


def rate_ratio(count: int, size: int, others_count: int, others: int) -> float | None:
    """The lower bound of one rate over the upper bound of another; None if there is too little to tell."""
    if count < 10 or not others:
        return None
    return wilson(count / size, size)[0] / wilson(others_count / others, others)[1]


def lopsided_marks(
    marks: dict[str, np.ndarray], codes: Codes, classes: Sequence[str], distinct: np.ndarray
) -> list[Lopsided]:
    """Each mark in each class, the most telling first. The ratio counts only the `distinct` rows."""

    def by_class(rows: np.ndarray) -> list[Codes]:
        rows = rows[codes[rows] >= 0]
        return [np.bincount(codes[each], minlength=len(classes)) for each in (rows, rows[distinct[rows]])]

    def against_rest(counts: Codes, sizes: Codes, code: int) -> tuple[int, int, int, int]:
        count, size = int(counts[code]), int(sizes[code])
        return count, size, int(counts.sum()) - count, int(sizes.sum()) - size

    (sizes, distinct_sizes), found = by_class(np.arange(len(codes))), []
    for mark, rows in marks.items():
        counts, distinct_counts = by_class(rows)
        for code, name in enumerate(classes):
            if (ratio := rate_ratio(*against_rest(distinct_counts, distinct_sizes, code))) is not None:
                found.append(Lopsided(ratio, mark, name, *against_rest(counts, sizes, code)))
    return sorted(found, key=lambda each: (each.ratio, each.mark, each.class_name), reverse=True)
