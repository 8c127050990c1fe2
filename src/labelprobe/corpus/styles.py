"""Styled letters and invisible joiners, which leave a word readable to people and unknown to a model.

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
_CANDIDATE = regex.compile(
    r"[\u02b0-\u02e4\u0262\u026a\u0274\u0280\u028f\u0299\u029c\u029f\u1d00-\u1dbf\u2071\u207f-\u209c"
    r"\u2100-\u214f\u249c-\u24e9\u2c7c\u2c7d\u3000\ua730\ua731\ua7af\ufb00-\ufdef\ufe70-\ufefc\uff01-\uff5e"
    r"\U0001d400-\U0001d7ff\U0001f110-\U0001f189](?!\ufe0f)"
)
_NEVER_SEEN = regex.compile(r"[\u00ad\u034f\u180e\u2060-\u2064]")
_PLAIN = r"\p{Latin}\p{Hebrew}\p{Greek}\p{Cyrillic}"
# Lines through or under a letter, and the selectors and tags that only an emoji has a use for.
_AFTER_A_LETTER = regex.compile(
    rf"(?<=[{_PLAIN} ])(?<!\p{{Emoji}})[\u0332\u0335-\u0338\ufe00-\ufe0f\U000e0020-\U000e007f]+"
)
_SHAPED = rf"[[\p{{L}}\p{{M}}]--[{_PLAIN}\p{{Common}}\p{{Inherited}}]]"
# A joiner is kept where it is spelling, as in Persian or Hindi, and where it makes one emoji of two.
_JOINER = regex.compile(
    rf"(?P<kept>(?<={_SHAPED}\p{{M}}*)[\u200c\u200d]|[\u200c\u200d](?={_SHAPED})"
    r"|(?<=[\p{Extended_Pictographic}\p{Emoji_Modifier}\ufe0f])\u200d(?=\p{Extended_Pictographic}))"
    r"|[\u200c\u200d]",
    regex.VERSION1,
)


def plain_letters(text: str) -> str:
    """The text with styled letters written plainly, and without the invisible characters inside words."""
    text = _NEVER_SEEN.sub("", text)
    text = _CANDIDATE.sub(lambda match: _plain(match[0]), text)
    text = _JOINER.sub(lambda match: match["kept"] or "", text)
    return unicodedata.normalize("NFC", _AFTER_A_LETTER.sub("", text))


@cache
def _plain(character: str) -> str:
    if decorated := _DECORATED.fullmatch(unicodedata.name(character, "")):
        return str(decorated["letter"].lower() if decorated["case"] == "SMALL" else decorated["letter"])
    style = unicodedata.decomposition(character)
    if style.startswith(_STYLES) or (style.startswith(_RAISED_OR_JOINED) and character.isalpha()):
        return unicodedata.normalize("NFKC", character)
    return character
