"""Undoing styled letters and invisible joiners, which hide a word from a model but not from people.

NFKC would fold many of the letters, but it also rewrites emoji, fractions and powers, and leaves the joiners.
"""

import unicodedata
from functools import cache

import regex

_STYLES = ("<font>", "<wide>", "<isolated>", "<initial>", "<medial>", "<final>")
_RAISED_OR_JOINED = ("<super>", "<sub>", "<compat>")
_DECORATED = regex.compile(
    r"(?:(?:NEGATIVE )?(?:CIRCLED|SQUARED)|PARENTHESIZED) LATIN (?P<case>SMALL|CAPITAL) LETTER (?P<letter>\w)"
    r"|LATIN LETTER (?P<case>SMALL) CAPITAL (?P<letter>\w)"
)
# A sign before U+FE0F is an emoji, such as a blood type.
_MAYBE_STYLED = regex.compile(
    r"[\u02b0-\u02e4\u0262\u026a\u0274\u0280\u028f\u0299\u029c\u029f\u1d00-\u1dbf\u2071\u207f-\u209c"
    r"\u2100-\u214f\u249c-\u24e9\u2c7c\u2c7d\u3000\ua730\ua731\ua7af\ufb00-\ufdef\ufe70-\ufefc\uff01-\uff5e"
    r"\U0001d400-\U0001d7ff\U0001f110-\U0001f189](?!\ufe0f)"
)
_ALWAYS_INVISIBLE = regex.compile(r"[\u00ad\u034f\u180e\u2060-\u2064]")
_UNJOINED_SCRIPTS = r"\p{Latin}\p{Hebrew}\p{Greek}\p{Cyrillic}"
# Lines through or under a letter, and the selectors and tags that only an emoji has a use for.
_OVERLAYS = regex.compile(
    rf"(?<=[{_UNJOINED_SCRIPTS} ])(?<!\p{{Emoji}})"
    r"[\u0332\u0335-\u0338\ufe00-\ufe0f\U000e0020-\U000e007f]+"
)
_JOINING_LETTER = rf"[[\p{{L}}\p{{M}}]--[{_UNJOINED_SCRIPTS}\p{{Common}}\p{{Inherited}}]]"
# A joiner is kept where it is spelling, as in Persian or Hindi, and where it makes one emoji of two.
_JOINER = regex.compile(
    rf"(?P<kept>(?<={_JOINING_LETTER}\p{{M}}*)[\u200c\u200d]|[\u200c\u200d](?={_JOINING_LETTER})"
    r"|(?<=[\p{Extended_Pictographic}\p{Emoji_Modifier}\ufe0f])\u200d(?=\p{Extended_Pictographic}))"
    r"|[\u200c\u200d]",
    regex.VERSION1,
)


def plain_letters(text: str) -> str:
    """The text with styled letters written plainly, and without the invisible characters inside words."""
    text = _ALWAYS_INVISIBLE.sub("", text)
    text = _MAYBE_STYLED.sub(lambda match: _plain_letter(match[0]), text)
    text = _JOINER.sub(lambda match: match["kept"] or "", text)
    text = _OVERLAYS.sub("", text)
    return unicodedata.normalize("NFC", text)


@cache
def _plain_letter(character: str) -> str:
    decorated = _DECORATED.fullmatch(unicodedata.name(character, ""))
    if decorated:
        letter = str(decorated["letter"])
        return letter.lower() if decorated["case"] == "SMALL" else letter
    style = unicodedata.decomposition(character)
    if style.startswith(_STYLES) or (style.startswith(_RAISED_OR_JOINED) and character.isalpha()):
        return unicodedata.normalize("NFKC", character)
    return character
