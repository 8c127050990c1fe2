"""Normalising the cells of a table, so that two which say the same thing compare equal."""

import re
import unicodedata
from typing import Any

INVISIBLE = re.compile("[\u061c\u200b\u200e\u200f\u202a-\u202e\u2066-\u2069\ufeff]")
"""Direction marks and zero-width spaces, which editors slip into right-to-left text."""

_WHOLE_NUMBER = re.compile(r"([+-]?\d+)(?:\.0+|,00?)")
_NUMBER = re.compile(r"[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?")
_DECIMAL_COMMA = re.compile(r"[+-]?(?:0,\d+|\d+,(?:\d{1,2}|\d{4,}))(?:e[+-]?\d+)?")


def as_text(value: Any) -> str:
    """A typed cell of a spreadsheet, JSON or Parquet file as a CSV file would hold it."""
    if isinstance(value, str):
        return value
    if value is None or value != value:  # Only a missing value, such as NaN, differs from itself.
        return ""
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
        return str(int(value))
    if isinstance(value, list):
        return ", ".join(map(as_text, value))
    return str(value)


def tidy(cell: str) -> str:
    """The cell without stray spaces or direction marks, and with `1.0` as `1`: the form for comparing ids."""
    if not cell.isascii():
        cell = unicodedata.normalize("NFC", INVISIBLE.sub("", cell))
    cell = " ".join(cell.split())
    whole = _WHOLE_NUMBER.fullmatch(cell)
    return whole[1] if whole else cell


def fold(cell: str) -> str:
    """The cell, tidied and in lower case. Headers and labels are compared in this form."""
    return tidy(cell).casefold()


def as_number(cell: str) -> float | None:
    """The cell's number, or None if it has none or is ambiguous, as `1,234` is."""
    cell = fold(cell)
    scale = 100 if cell.endswith("%") else 1
    cell = cell.removesuffix("%").rstrip()
    if _DECIMAL_COMMA.fullmatch(cell):
        cell = cell.replace(",", ".")
    return float(cell) / scale if _NUMBER.fullmatch(cell) else None
