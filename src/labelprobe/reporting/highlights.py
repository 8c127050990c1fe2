"""A text with its words shaded by their values, as plain data for the macros in `highlights.html`."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from labelprobe.metrics.attributions import Attribution
from labelprobe.reporting.html import MAX_SHOWN_CHARACTERS

FAINTEST_SCALE = 0.05
"""Where no word does more than this, none is drawn at full strength."""


class Piece(NamedTuple):
    gap: str
    """The blanks before the word."""
    word: str
    value: float
    strength: float
    """From 0 to 1."""


@dataclass(frozen=True)
class Highlight:
    text: str
    pieces: list[Piece]
    unread: str
    """The end of the text, which the model never reads."""
    shortened: bool


def full_scale(values: Iterable[Sequence[float]]) -> float:
    """The value to draw at full strength, for texts that are to be compared."""
    return max([FAINTEST_SCALE, *(abs(value) for each in values for value in each)])


def highlighted(attribution: Attribution, scale: float | None = None) -> Highlight:
    """By default the text's own strongest word sets the scale."""
    text, scale = attribution.text, scale or full_scale([attribution.values])
    pieces, position = list[Piece](), 0
    for word, value in zip(attribution.words[: attribution.seen], attribution.values, strict=False):
        if position >= MAX_SHOWN_CHARACTERS:
            return Highlight(text, pieces, "", True)
        start = text.index(word, position)
        pieces.append(Piece(text[position:start], word, value, min(1.0, abs(value) / scale)))
        position = start + len(word)
    return Highlight(text, pieces, text[position:].rstrip(), False)
