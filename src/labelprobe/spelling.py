"""What a writer may put in a word or leave out. Word lists are compared without it."""

import unicodedata

import regex

_ARABIC_SHAPES = regex.compile(r"[\ufb50-\ufdf9\ufe80-\ufefc]+")
_OPTIONAL_MARKS = regex.compile(
    r"[\u0610-\u061a\u064b-\u0652\u0656-\u065f\u0670\u06d6-\u06dc\u06df-\u06e8\u06ea-\u06ed\u08ca-\u08e1"
    r"\u08e3-\u08ff\ufe70-\ufe7f"  # Arabic vowels and signs for recitation.
    r"\u0653-\u0655"  # A hamza or madda that forms no letter, as in the Persian ezafe.
    r"\u0640"  # The tatweel, which stretches a word.
    r"\u0591-\u05bd\u05bf\u05c1\u05c2\u05c4\u05c5\u05c7\u034f\ufb1e"  # Hebrew points and cantillation.
    r"\u00ad]"  # The soft hyphen.
)
_JOINERS = regex.compile(
    r"(?<=\p{Arabic})(?P<spelling>\u200c)[\u200c\u200d]*(?=\p{Arabic})"
    r"|(?<=[\p{L}\p{M}])[\u200c\u200d\u2060]+(?=[\p{L}\p{M}])"
)


def without_optional_marks(text: str) -> str:
    """A composed (NFC) text without vowel points, stretching and joiners.

    Marks that are spelling stay: accents, the hamza on a letter, the vowels of Hindi or Thai, and Persian's
    half space.
    """
    if text.isascii():
        return text
    text = _ARABIC_SHAPES.sub(lambda match: unicodedata.normalize("NFKC", match[0]), text)
    text = _OPTIONAL_MARKS.sub("", text)
    return str(_JOINERS.sub(lambda match: match["spelling"] or "", text))


def with_single_dots(text: str) -> str:
    """A text in lower case, without the second dot that Python gives a small İ, and that no one types."""
    return text.replace("i\u0307", "i")
