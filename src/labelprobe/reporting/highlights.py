"""A text with its words shaded by their values, as plain data for the macros in `highlights.html`."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from labelprobe.metrics.attributions import Attribution
from labelprobe.reporting.row_table import MAX_SHOWN_CHARACTERS

FAINTEST_SCALE = 0.05
"""Where no word does more than this, none is drawn at full strength."""


class ShadedWord(NamedTuple):
    """A word with its attribution, and how strongly to shade it."""

    gap: str
    """The blanks before the word."""
    word: str
    value: float
    strength: float
    """From 0 to 1."""


@dataclass(frozen=True)
class Highlight:
    """A text as a sequence of shaded words."""

    text: str
    pieces: list[ShadedWord]
    unread: str
    """The end of the text, which the model never reads."""
    shortened: bool
    """Whether the text is too long to show in full."""


def full_scale(values: Iterable[Sequence[float]]) -> float:
    """The value to draw at full strength, for texts that are to be compared."""
    sizes = [abs(value) for text_values in values for value in text_values]
    return max([FAINTEST_SCALE, *sizes])


def highlighted(attribution: Attribution, scale: float | None = None) -> Highlight:
    """Shade each word that the model read. By default the text's own strongest word sets the scale."""
    text = attribution.text
    scale = scale or full_scale([attribution.values])
    pieces: list[ShadedWord] = []
    position = 0
    for word, value in zip(attribution.words[: attribution.seen], attribution.values, strict=False):
        if position >= MAX_SHOWN_CHARACTERS:
            return Highlight(text, pieces, unread="", shortened=True)
        start = text.index(word, position)
        strength = min(1.0, abs(value) / scale)
        pieces.append(ShadedWord(text[position:start], word, value, strength))
        position = start + len(word)
    return Highlight(text, pieces, unread=text[position:].rstrip(), shortened=False)
