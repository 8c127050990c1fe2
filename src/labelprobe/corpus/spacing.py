"""Telling texts whose words have no spaces between them from those that a user has segmented.

labelprobe segments nothing itself. ICU, the one segmenter for all these scripts, reads 很喜欢 and 我不 as
single words, so a lexicon would silently miss them.
"""

from collections.abc import Collection, Sequence

import numpy as np
import regex
from numpy.typing import NDArray

from labelprobe.errors import UserError

SIGN = r"[\p{Han}\p{Hiragana}]"
"""A character that means something by itself."""
_KATAKANA = r"[\p{Katakana}ーｰﾞﾟ]"
_SOUTH_EAST_ASIAN = r"[\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
UNSPACED = rf"[[{SIGN}{_KATAKANA}{_SOUTH_EAST_ASIAN}]&&[\p{{L}}\p{{M}}\p{{Nl}}]]"
"""A letter of a script that is written without spaces. It needs `regex.V1`."""

MOST_UNSEGMENTED = 0.2
"""The share of unsegmented texts above which a command that counts words refuses a corpus."""
LONGEST_WORD = 4
"""In signs. Longer words exist, but hardly a segmented text consists of them."""
LONGEST_LONE_WORD = 2
"""The same for a text that shows no trace of a segmenter, in a corpus that shows none either."""
ADVICE = (
    "Segment them first: put spaces between the words, with a tool such as jieba (Chinese), fugashi "
    "(Japanese) or PyThaiNLP (Thai)"
)

_RUN = regex.compile(rf"{UNSPACED}+", regex.V1)
_SPACE_BETWEEN = regex.compile(rf"{UNSPACED}[ \u200b]+{UNSPACED}", regex.V1)
_ZERO_WIDTH_SPACES = regex.compile(rf"(?<={UNSPACED})\u200b+(?={UNSPACED})", regex.V1)
_OTHER_WORD = regex.compile(rf"[[\p{{L}}\p{{M}}]--{UNSPACED}]+", regex.V1)
_SIGN = regex.compile(SIGN)
_ALPHABETIC = regex.compile(_SOUTH_EAST_ASIAN)


def has_unspaced_script(text: str) -> bool:
    """Whether the text has a letter of Chinese, Japanese, Thai, Lao, Khmer or Burmese."""
    return not text.isascii() and _RUN.search(text) is not None


def is_written_in_signs(text: str) -> bool:
    """Whether the text has Chinese or Japanese signs, and no Thai, Lao, Khmer or Burmese."""
    return bool(_SIGN.search(text)) and not _ALPHABETIC.search(text)


def with_visible_spaces(text: str) -> str:
    """The text with a space for each zero-width one that parts two words, as is usual in Khmer."""
    return _ZERO_WIDTH_SPACES.sub(" ", text) if "\u200b" in text else text


def is_segmented(text: str) -> bool:
    """Whether spaces cut the text's unspaced script into pieces of about a word's length."""
    if text.isascii() or not _SPACE_BETWEEN.search(text):
        return False
    return _typical_length(_run_lengths(text)) <= LONGEST_WORD


def unsegmented(texts: Collection[str]) -> NDArray[np.bool_]:
    """A mask of the texts in which whole clauses would pass for words.

    A name or a short quotation in a text of another script does not make it one.
    """
    candidates = {}
    for position, text in enumerate(texts):
        if has_unspaced_script(text):
            lengths = _run_lengths(text)
            if sum(lengths) >= len(_OTHER_WORD.findall(text)):
                candidates[position] = (_typical_length(lengths), is_segmented(text))
    mostly_segmented = 2 * sum(segmented for _, segmented in candidates.values()) > len(candidates)
    longest = LONGEST_WORD if mostly_segmented else LONGEST_LONE_WORD
    mask = np.zeros(len(texts), dtype=bool)
    for position, (length, segmented) in candidates.items():
        mask[position] = length > longest and not segmented
    return mask


def are_too_many(mask: NDArray[np.bool_]) -> bool:
    """Whether a mask of unsegmented texts holds more than the few that a run can bear."""
    return bool(mask.sum() > MOST_UNSEGMENTED * len(mask))


def require_spaces(texts: Collection[str], key: str = "corpus") -> None:
    """Refuse texts of which more than a few are unsegmented. `key` is the config key that named them."""
    refuse_many(unsegmented(texts), key)


def refuse_many(mask: NDArray[np.bool_], key: str) -> None:
    """Raise a UserError if a mask of unsegmented texts holds too many."""
    if are_too_many(mask):
        raise UserError(
            f"{key}: {describe_unsegmented(mask)}, so a whole clause would count as one word. "
            f"{ADVICE}, and name that column in {key}.text"
        )


def describe_unsegmented(mask: NDArray[np.bool_], what: str = "texts") -> str:
    """A clause that counts the unsegmented texts of a mask."""
    count = int(mask.sum())
    verb = "has" if count == 1 else "have"
    return f"{count:,} of the {len(mask):,} {what} {verb} no spaces between the words"


def _run_lengths(text: str) -> list[float]:
    """The length of each unbroken stretch of unspaced script, in signs.

    A sign says about as much as two katakana, or as three letters and marks of the other scripts.
    """
    lengths = []
    for run in _RUN.findall(text):
        signs = len(_SIGN.findall(run))
        letters = len(_ALPHABETIC.findall(run))
        katakana = len(run) - signs - letters
        lengths.append(signs + katakana / 2 + letters / 3)
    return lengths


def _typical_length(lengths: Sequence[float]) -> float:
    """The mean length of the stretch in which a sign stands, so that a few short ones hide no long one."""
    return sum(length * length for length in lengths) / sum(lengths)
