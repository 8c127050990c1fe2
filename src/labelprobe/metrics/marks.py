"""Marks, such as a handle or any one character, that go with one class and so can stand in for the label."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import regex
from scipy import sparse

from labelprobe.errors import listing
from labelprobe.stats.bootstrap import Codes
from labelprobe.stats.intervals import wilson

MARK_RATIO = 10
"""How many times more common in one class than in the others a mark must be to give that class away."""
NEARLY_ALL = 0.95
FEWEST_TEXTS = 10
"""A mark in fewer texts of a class proves nothing. With the ratio, this keeps chance out however many
characters are tried."""
LEAST_SHARE = 0.1
"""The share of a class in which a letter, digit or emoji must stand. A rarer one is a cue like any word."""
MOST_SENTENCES = 5
"""How many of a label set's give-away marks get a sentence of their own."""

_EITHER_END = "a space at either end"
_PLACEHOLDERS = {
    "a handle": r"(?:^|[^A-Za-z0-9_])@[A-Za-z0-9_]|\[USER\]",
    "a web address": r"https?://|www\.|\bURL\b",
    "an HTML entity": r"&#?\w{2,8};",
}
_NAMED_MARKS = _PLACEHOLDERS | {
    "a line break": r"\n",
    "a double space": r"  ",
    _EITHER_END: r"^\s|\s$",
    "a digit": r"[0-9]",
    "a capital letter": r"[A-Z]",
}
_ENDS = {"a space at the start": r"^\s", "a space at the end": r"\s$"}
_PUNCTUATION = regex.compile(r"(?!@)[\p{P}\p{Sm}\p{Sc}^`\t\p{Cf}]")
_MEANINGFUL = regex.compile(
    r"(?!\p{Default_Ignorable_Code_Point})[\p{L}\p{M}\p{N}\p{Extended_Pictographic}\p{Regional_Indicator}"
    r"\p{Emoji_Modifier}]"
)
_EMOJI_GLUE = regex.compile(
    r"(?<=\p{Extended_Pictographic})\ufe0f|\ufe0f\u20e3"
    r"|(?<=[\p{Extended_Pictographic}\p{Emoji_Modifier}]\ufe0f?)\u200d(?=\p{Extended_Pictographic})"
)
"""The invisible characters that are part of an emoji, and say no more than it does."""
_CODE_POINTS = 0x110000
# Unicode gives control characters aliases in place of names, and Python has no table of those.
_CONTROL_NAMES = {
    "\x00": "null character",
    "\a": "bell character",
    "\b": "backspace",
    "\v": "line tabulation",
    "\f": "form feed",
    "\r": "carriage return",
    "\x1a": "substitute character",
    "\x1b": "escape character",
    "\x1c": "file separator",
    "\x1d": "group separator",
    "\x1e": "record separator",
    "\x1f": "unit separator",
    "\x7f": "delete character",
    "\x85": "next line character",
}
_UNNAMED = {"Cc": "control character", "Co": "private-use character"}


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
    def is_routine(self) -> bool:
        """Whether the mark is punctuation or a pattern, whose rates are of interest even without an alarm."""
        return self.mark in _NAMED_MARKS or bool(_PUNCTUATION.fullmatch(self.mark))

    @property
    def gives_away(self) -> bool:
        """Whether the mark is lopsided enough to stand in for the label.

        Few rows can't prove a ratio of `MARK_RATIO`, so half of it will do if the mark nearly implies the
        class, or the class the mark.
        """
        if _MEANINGFUL.fullmatch(self.mark) and self.count < LEAST_SHARE * self.size:
            return False
        nearly_all = self.count >= NEARLY_ALL * min(self.count + self.others_count, self.size)
        needed = MARK_RATIO / 2 if nearly_all else MARK_RATIO
        return self.ratio >= needed


def find_marks(texts: pd.Series) -> dict[str, np.ndarray]:
    """For each character and each named pattern, the positions of the texts that have it."""
    marks = _texts_by_character(texts.tolist())
    marks.pop("\n", None)  # It is among the patterns.
    for name, pattern in _NAMED_MARKS.items():
        marks[name] = np.flatnonzero(texts.str.contains(pattern))
    for name, pattern in _ENDS.items():
        rows = np.flatnonzero(texts.str.contains(pattern))
        if len(rows) < len(marks[_EITHER_END]):
            marks[name] = rows
    return marks


def _texts_by_character(texts: list[str]) -> dict[str, np.ndarray]:
    """The positions of the texts that have each character, in one pass however many characters there are."""
    distinct = ["".join(set(text if text.isascii() else _EMOJI_GLUE.sub("", text))) for text in texts]
    code_points = np.frombuffer("".join(distinct).encode("utf-32-le", "surrogatepass"), dtype="<i4")
    starts = np.cumsum([0, *map(len, distinct)])
    present = np.ones(len(code_points), dtype=bool)
    table = sparse.csr_matrix((present, code_points, starts), shape=(len(texts), _CODE_POINTS)).tocsc()
    common = np.flatnonzero(np.diff(table.indptr) >= FEWEST_TEXTS).tolist()
    return {chr(code): table.indices[table.indptr[code] : table.indptr[code + 1]] for code in common}


def name_of_mark(mark: str) -> str:
    """A mark's name for use in a sentence, such as "a handle", "the comma" or "the soft hyphen (U+00AD)"."""
    if len(mark) > 1:
        return mark
    if mark == "\t":
        return "the tab"
    unnamed = _CONTROL_NAMES.get(mark) or _UNNAMED.get(unicodedata.category(mark), "character")
    name = unicodedata.name(mark, unnamed).lower()
    code = f"U+{ord(mark):04X}"
    if mark.isascii() and mark.isprintable():
        return f"the {name[:-1]}{mark}" if mark.isalpha() else f"the {name}"
    if unicodedata.category(mark) == "Lo" and name.endswith(code[2:].lower()):  # Named by its number alone.
        return f"the CJK ideograph {mark} ({code})" if name.startswith("cjk") else f"the {name}"
    return f"the {name} ({code})"


def caveat_of(mark: str) -> str:
    """What to add to an alarm about a letter, digit or emoji, which unlike other marks may be evidence."""
    if _MEANINGFUL.fullmatch(mark):
        return " If it belongs to what the label is about, as an angry face may, that does no harm."
    return ""


def further_marks(marks: Sequence[str]) -> str:
    """A clause that lists the give-away marks which got no sentence of their own."""
    return f"{len(marks):,} more mark(s) nearly give a class away: {listing(map(name_of_mark, marks))}."


def first_of_each(texts: pd.Series, codes: Codes) -> np.ndarray:
    """A mask of the first row of each text in each class. Its repeats there are no further evidence."""
    return ~np.asarray(pd.DataFrame({"text": texts.array, "code": codes}).duplicated())


def rate_ratio(count: int, size: int, others_count: int, others: int) -> float | None:
    """The lower bound of one rate over the upper bound of another; None if there is too little to tell."""
    if count < FEWEST_TEXTS or not others:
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
    lopsided = _without_single_ends(_without_parts_of_placeholders(lopsided, marks))
    return sorted(
        lopsided,
        key=lambda finding: (finding.ratio, finding.is_routine, finding.mark, finding.class_name),
        reverse=True,
    )


def _without_single_ends(lopsided: list[Lopsided]) -> list[Lopsided]:
    """Leave out a space at the start, or at the end, for a class that one at either end gives away."""
    known = {finding.class_name for finding in lopsided if finding.mark == _EITHER_END and finding.gives_away}
    return [finding for finding in lopsided if finding.mark not in _ENDS or finding.class_name not in known]


def _without_parts_of_placeholders(lopsided: list[Lopsided], marks: dict[str, np.ndarray]) -> list[Lopsided]:
    """Leave out the letters, digits and @ that give a class away only as part of a handle or the like."""
    placeholders = [
        marks[finding.mark] for finding in lopsided if finding.mark in _PLACEHOLDERS and finding.gives_away
    ]
    if not placeholders:
        return lopsided
    explained = np.concatenate(placeholders)

    def is_part(finding: Lopsided) -> bool:
        if not finding.gives_away or not regex.fullmatch("[A-Za-z0-9@]", finding.mark):
            return False
        return bool(np.isin(marks[finding.mark], explained).mean() >= NEARLY_ALL)

    return [finding for finding in lopsided if not is_part(finding)]
