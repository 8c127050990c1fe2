"""The forms under which a Hebrew word may stand in a lexicon."""

from itertools import product

MIN_STEM = 3
"""Shorter stems hide in too many other words: שלם is not ש + לם, nor מלא מ + לא."""

_FINALS = str.maketrans("ךםןףץ", "כמנפצ")
_PREFIXES = frozenset(
    map("".join, product(("", "ו"), ("", "ש", "כש", "לכש"), ("", "ה", "ב", "כ", "ל", "מ", "מה")))
)
_LONGEST_PREFIX = max(map(len, _PREFIXES))


def is_hebrew(word: str) -> bool:
    """Whether the word starts with a Hebrew letter."""
    return "א" <= word[0] <= "ת"


def medial(word: str) -> str:
    """The word with final letters as ordinary ones, so that a stem is the start of its longer forms."""
    return word if word.isascii() else word.translate(_FINALS)


def unmarked(word: str) -> str:
    """An acronym without its gershayim, as many type it. Two letters keep them: ב"ה is not בה."""
    bare = word.replace('"', "")
    return bare if len(bare) >= MIN_STEM else word


def stems(word: str) -> list[str]:
    """What remains after each possible prefix, the longest stem first."""
    candidates = []
    for length in range(1, _LONGEST_PREFIX + 1):
        stem = word[length:].lstrip('"')
        if word[:length] in _PREFIXES and len(stem) - stem.count('"') >= MIN_STEM:
            candidates.append(stem)
            # An initial vav is doubled after a prefix: ועדה, הוועדה.
            if stem.startswith("וו") and len(stem) > MIN_STEM:
                candidates.append(stem[1:])
    return candidates
