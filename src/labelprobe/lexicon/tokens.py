"""Splitting texts into words and marks. Terms are split by the same rules, so the two always agree."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from itertools import count

import numpy as np
import regex
from numpy.typing import NDArray

from labelprobe.corpus.cleaning import Cleaning
from labelprobe.corpus.spacing import has_unspaced_script
from labelprobe.corpus.words import NON_JOINER, IsTurkish, has_turkish_letter, normalized

WORD_RULES = 2
"""Which rules find the words. The first kept optional marks; what was fitted under them still does."""
PUNCTUATION = {"period": ".", "comma": ",،", "qmark": "?؟", "exclam": "!", "apostro": "'"}
MARKS = ("allpunc", *PUNCTUATION, "otherp", "emoji")
HYPHENS = ("-", "\u05be", "\u2010", "\u2011")

_TOKEN = regex.compile(
    r"""[\p{L}\p{N}][\p{L}\p{N}\p{M}]*+
        (?: (?: ['\u200c] (?=\p{L}) | " (?<=[א-ת]") (?=[א-ת]) | [.,] (?<=\d.) (?=\d) ) [\p{L}\p{N}\p{M}]++ )*+
      | @user
      | \p{Regional_Indicator}{2}
      | \p{Extended_Pictographic} (?: \ufe0f | \p{Emoji_Modifier} | \u200d \p{Extended_Pictographic} )*+
      | [^\s\p{M}\p{C}]""",
    regex.VERBOSE,
)
_EMOJI = regex.compile(r"[\p{Extended_Pictographic}\p{Regional_Indicator}]")
_DOUBLED_GERESH = regex.compile("(?<=[א-ת])''(?=[א-ת])")
_MARK_NAMES = {mark: name for name, marks in PUNCTUATION.items() for mark in marks}
_CLEANING = Cleaning()
_WIDE_MARKS = str.maketrans("。、", ".,")
_PERSIAN_AS_ARABIC = str.maketrans("\u06cc\u06a9", "\u064a\u0643", NON_JOINER)


def tokenize(text: str, is_turkish: IsTurkish | None = has_turkish_letter) -> list[str]:
    """Split a text into `normalized` words and single marks. A handle or a web address is one word."""
    text = normalized(text, is_turkish)
    if has_unspaced_script(text):
        text = text.translate(_WIDE_MARKS)
    return _split(text)


def tokenize_as_first_release(text: str) -> list[str]:
    """The tokens on which the first release's models were trained. Optional marks stay in their words."""
    return _split(_CLEANING.apply(text).lower().replace(NON_JOINER, " "))


def _split(text: str) -> list[str]:
    if not text.isascii():
        text = text.replace("’", "'").replace("”", '"').replace("…", "...").replace("\u00ad", "")
        if "''" in text:
            text = _DOUBLED_GERESH.sub('"', text)
    tokens: list[str] = _TOKEN.findall(text)
    return tokens


def common_spelling(token: str) -> str:
    """A token without what depends on the keyboard: Persian's own yeh and kaf, and its half space."""
    return token if token.isascii() else token.translate(_PERSIAN_AS_ARABIC)


def is_word(token: str) -> bool:
    return token[0].isalnum() or token == "@user"


def mark_cues(token: str) -> tuple[str, ...]:
    """Which of `MARKS` a token counts for."""
    if is_word(token):
        has_apostrophe = "'" in token and token[0] < "א"  # In a Hebrew word it is a geresh.
        return ("allpunc", "apostro") if has_apostrophe else ()
    if _EMOJI.match(token):
        return ("emoji",)
    return ("allpunc", _MARK_NAMES.get(token, "otherp"))


@dataclass(frozen=True)
class Stream:
    """The tokens of many texts end to end, so that each distinct token is looked up only once."""

    vocabulary: list[str]
    word_flags: NDArray[np.bool_]
    """For each item of the vocabulary, whether it is a word."""
    codes: NDArray[np.intp]
    """For each token, its place in the vocabulary."""
    rows: NDArray[np.intp]
    """For each token, its text."""
    size: int
    """The number of texts."""

    @classmethod
    def of(cls, texts: Iterable[str], tokens_of: Callable[[str], list[str]]) -> "Stream":
        """Tokenize the texts into one stream."""
        # A token that is new gets the next free code.
        code_of: defaultdict[str, int] = defaultdict(count().__next__)
        codes: list[int] = []
        lengths = []
        for tokens in map(tokens_of, texts):
            codes += map(code_of.__getitem__, tokens)
            lengths.append(len(tokens))
        word_flags = np.fromiter(map(is_word, code_of), bool, len(code_of))
        rows = np.repeat(np.arange(len(lengths)), np.array(lengths, dtype=np.intp))
        return cls(list(code_of), word_flags, np.array(codes, dtype=np.intp), rows, len(lengths))

    def respelt(self) -> "Stream":
        """The stream with each token in its `common_spelling`."""
        return replace(self, vocabulary=[common_spelling(token) for token in self.vocabulary])

    def without_hyphens(self) -> "Stream":
        """The stream without its hyphens.

        A phrase runs across a hyphen, and across no other mark that it does not hold itself.
        """
        is_hyphen = np.array([token in HYPHENS for token in self.vocabulary], dtype=bool)
        kept = ~is_hyphen[self.codes]
        return Stream(self.vocabulary, self.word_flags, self.codes[kept], self.rows[kept], self.size)

    def per_text(self, mask: NDArray[np.bool_]) -> NDArray[np.intp]:
        """How many tokens of each text are under the mask."""
        return np.bincount(self.rows[mask], minlength=self.size)
