"""The masker that lets shap's Partition explainer leave out some of a text's words."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import regex

from labelprobe.corpus.words import word_spans

_CLOSING = regex.compile(r"[\p{Terminal_Punctuation}\p{Pe}\p{Pf}…]+")
_SENTENCE_END = regex.compile(r"[\p{Sentence_Terminal}…]+")


class WordMasker:
    """A shap masker that masks a word by deleting it, which every kind of model can read.

    With nothing masked it gives the text. The features are the first `count` words. Any others go as soon as
    one word is masked, lest they move up into the part that the model reads.
    """

    immutable_outputs = True

    def __init__(self, text: str, count: int | None = None) -> None:
        spans = word_spans(text)[:count]
        self.text = text
        self.shape = (1, len(spans))
        self.words = [text[start:end] for start, end in spans]
        self._gaps = [text[end:start] for (_, end), (start, _) in pairwise([(0, 0), *spans])]
        self._after_neighbour = [gap + word for gap, word in zip(self._gaps, self.words, strict=True)]
        # The words on both sides of a deleted one must not fuse.
        self._after_deletion = [
            piece if piece[0].isspace() or _CLOSING.fullmatch(piece) else f" {piece}"
            for piece in self._after_neighbour
        ]

    def __call__(self, mask: np.ndarray, _: Any = None) -> tuple[np.ndarray]:
        text = self.keeping(np.flatnonzero(mask).tolist())
        return (np.array([text], dtype=object),)

    def keeping(self, kept: Sequence[int]) -> str:
        """The text with only the words at these positions, which ascend."""
        if len(kept) == len(self.words):
            return self.text
        if not kept:
            return ""
        pieces = (
            self._after_neighbour[index] if index == previous + 1 else self._after_deletion[index]
            for previous, index in pairwise(kept)
        )
        return self._gaps[0] + self.words[kept[0]] + "".join(pieces)

    def mask_shapes(self, _: Any) -> list[tuple[int]]:
        """The shape of a mask, which shap asks for: one entry for each word."""
        return [(len(self.words),)]

    def clustering(self, _: Any = None) -> np.ndarray:
        """A scipy linkage that joins neighbouring words into phrases.

        It is nearly balanced, which needs the fewest evaluations.
        """
        count = len(self.words)
        breaks = [self._break_before(index) for index in range(count)]
        merges = []

        def join(start: int, end: int) -> int:
            """Add the merges that make one phrase of these words, and return the number of its node."""
            size = end - start
            if size == 1:
                return start
            cut = max(range(start + 1, end), key=lambda cut: breaks[cut] - abs((cut - start) / size - 0.5))
            left = join(start, cut)
            right = join(cut, end)
            merges.append([left, right, size / count, size])
            return count + len(merges) - 1

        join(0, count)
        return np.array(merges, dtype=float)

    def _break_before(self, index: int) -> float:
        """How far off the middle of a phrase, as a share of it, a cut is worth moving to fall here."""
        gap = self._gaps[index]
        previous_word = self.words[index - 1]
        if not gap:
            return 0.0
        if "\n" in gap or _SENTENCE_END.fullmatch(previous_word):
            return 0.25
        return 0.18 if _CLOSING.fullmatch(previous_word) else 0.1
