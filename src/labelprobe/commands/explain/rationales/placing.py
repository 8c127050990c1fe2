"""Finding in a text the characters that offsets, words or a mask stand for."""

import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import regex
from numpy.typing import NDArray

from labelprobe.commands.explain.rationales.cells import MisfitError, Span
from labelprobe.commands.explain.rationales.spec import Units
from labelprobe.corpus.spacing import has_unspaced_script
from labelprobe.corpus.words import word_key, word_spans

Stretch = tuple[int, int]
"""A start and an end in a text, as a slice takes them."""
Mask = NDArray[np.bool_]

_ENCODINGS = {"utf-16": ("utf-16-le", 2), "bytes": ("utf-8", 1)}
_WORDLIKE = regex.compile(r"[\p{L}\p{N}\p{Extended_Pictographic}\p{Regional_Indicator}]")


class Counting(NamedTuple):
    """One way in which a file's offsets may count."""

    units: Units = "characters"
    inclusive: bool = False
    crlf: bool = False
    """A line break counts as two. The readers drop the CR of a file's CRLF, so the text can't tell."""

    def place(self, text: str, span: Span) -> Stretch | None:
        """Where a span stands in the text; None if it lies outside or cuts a character."""
        start = span.start
        end = span.end + self.inclusive
        if self.units == "characters" and not self.crlf:
            return (start, end) if start <= end <= len(text) else None
        offsets = np.cumsum([0, *map(self._width, text)]).tolist()
        if start > end or start not in offsets or end not in offsets:
            return None
        return offsets.index(start), offsets.index(end)

    def count_fitting(self, text: str, spans: Sequence[Span]) -> int:
        """How many spans cover what they quote or, without a quotation, start and end between words."""
        return sum(_fits(text, self.place(text, span), span.quote) for span in spans)

    def _width(self, character: str) -> int:
        if character == "\n" and self.crlf:
            return 2
        if self.units == "characters":
            return 1
        encoding, unit = _ENCODINGS[self.units]
        return len(character.encode(encoding, "surrogatepass")) // unit


def is_word(token: str) -> bool:
    """Whether a token has a letter, a digit or an emoji, and is not punctuation alone."""
    return _WORDLIKE.search(token) is not None


def place_spans(text: str, spans: Sequence[Span], counting: Counting) -> Mask:
    """A mask of the characters that the spans cover."""
    marked = np.zeros(len(text), dtype=bool)
    for span in spans:
        stretch = counting.place(text, span)
        where = f"the span from {span.start} to {span.end}"
        if stretch is None:
            raise MisfitError(f"{where} is not within the text's {len(text):,} characters")
        if span.quote is not None and not _fits(text, stretch, span.quote):
            raise MisfitError(f"{where} does not cover the words that it quotes")
        marked[slice(*stretch)] = True
    return marked


def place_mask(text: str, mask: Sequence[int]) -> Mask:
    """A mask of characters from one of tokens, which are cut at spaces or else at punctuation too."""
    at_spaces = [match.span() for match in regex.finditer(r"\S+", text)]
    tokens = at_spaces if len(at_spaces) == len(mask) else word_spans(text)
    if len(tokens) != len(mask):
        raise MisfitError(f"the mask has {len(mask):,} item(s), and the text {len(at_spaces):,} word(s)")
    return covering(text, [token for token, is_marked in zip(tokens, mask, strict=True) if is_marked])


def place_phrases(text: str, phrases: Sequence[str], language: str | None) -> Mask:
    """A mask of the characters of every occurrence of the words or phrases."""
    tokens = word_spans(text)
    keys = [word_key(text[start:end], language) for start, end in tokens]

    def find(phrase: str) -> list[Stretch]:
        wanted = [word_key(phrase[start:end], language) for start, end in word_spans(phrase)]
        starts = [i for i in range(len(keys)) if wanted and keys[i : i + len(wanted)] == wanted]
        found = [(tokens[i][0], tokens[i + len(wanted) - 1][1]) for i in starts]
        # "fool" is no token of "fool's" or "half-fool".
        whole = rf"(?i)(?<!\w){regex.escape(phrase)}(?!\w)"
        return found + [match.span() for match in regex.finditer(whole, text)]

    stretches = []
    for phrase in filter(str.strip, phrases):
        for part in [phrase] if find(phrase) else phrase.split():
            found = find(part)
            if not found:
                raise MisfitError("a word of the list is not in the text")
            stretches += found
    return covering(text, stretches)


def covering(text: str, stretches: Sequence[Stretch]) -> Mask:
    """A mask of the characters of the stretches, and of the blanks between two that are neighbours."""
    marked = np.zeros(len(text), dtype=bool)
    previous_end = None
    for start, end in sorted(stretches):
        is_neighbour = previous_end is not None and text[previous_end:start].isspace()
        marked[previous_end if is_neighbour else start : end] = True
        previous_end = end
    return marked


def stretches_of(marked: Mask) -> list[Stretch]:
    """The runs of marked characters."""
    edges = np.flatnonzero(np.diff(marked, prepend=False, append=False)).tolist()
    return list(zip(edges[::2], edges[1::2], strict=True))


def _fits(text: str, stretch: Stretch | None, quote: str | None) -> bool:
    if stretch is None:
        return False
    start, end = stretch
    if quote is not None:
        return _without_blanks(text[start:end]) == _without_blanks(quote)
    return not _cuts_word(text, start) and not _cuts_word(text, end)


def _without_blanks(text: str) -> str:
    """Label Studio trims what it quotes, and writes a line break as a backslash and an n."""
    return "".join(text.replace("\\n", "").split())


def _cuts_word(text: str, position: int) -> bool:
    if not 0 < position < len(text):
        return False
    around = text[position - 1 : position + 1]
    return all(unicodedata.category(side)[0] in "LNM" for side in around) and not has_unspaced_script(around)
