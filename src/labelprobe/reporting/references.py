"""Citations. A text cites works of `references.bib` as `[@KEY]` or `[@KEY; @OTHER]`."""

import re
import unicodedata
from functools import cache
from pathlib import Path

from labelprobe.corpus.catalog import Entry, LexiconEntry, catalog, lexicon_catalog
from labelprobe.reporting.latex import escape

_ACCENTS = {'"': "\u0308", "'": "\u0301", "`": "\u0300", "^": "\u0302", "~": "\u0303"}


@cache
def entries() -> dict[str, str]:
    """Each BibTeX entry by its key."""
    text = (Path(__file__).parent / "data" / "references.bib").read_text(encoding="utf-8")
    return {re.split("[{,]", entry)[1]: entry for entry in text.strip().split("\n\n")}


@cache
def _citation() -> re.Pattern[str]:
    key = f"@(?:{'|'.join(entries())})"
    return re.compile(rf"\[({key}(?:; {key})*)\]")


def cited_for(credit: str) -> str:
    """A space and the citation of the catalog's corpus or lexicon with this credit, if there is one."""
    known: list[Entry | LexiconEntry] = [*catalog().values(), *lexicon_catalog().values()]
    keys = next((entry.cite for entry in known if credit.startswith(entry.credit)), ())
    return f" [{'; '.join(f'@{key}' for key in keys)}]" if keys else ""


def _keys(citation: str) -> list[str]:
    return citation.replace("@", "").split("; ")


def as_plain(text: str) -> str:
    """The text with authors and years in brackets."""
    return _citation().sub(lambda found: f"({'; '.join(map(_author_and_year, _keys(found[1])))})", text)


def as_latex(text: str) -> str:
    """The text with natbib's citations."""
    pieces = _citation().split(text)
    pieces[::2] = [" " * piece.startswith(" ") + escape(piece) for piece in pieces[::2]]
    pieces[1::2] = [rf"~\citep{{{','.join(_keys(citation))}}}" for citation in pieces[1::2]]
    return "".join(pieces)


def bibtex(text: str) -> str:
    """The entries that the text cites."""
    keys = dict.fromkeys(key for citation in _citation().findall(text) for key in _keys(citation))
    return "".join(f"{entries()[key]}\n\n" for key in keys)


def _author_and_year(key: str) -> str:
    fields = dict(re.findall(r"(?m)^\s*(author|year) = \{(.*)\},?$", entries()[key]))
    first, *others = (name.partition(",")[0] for name in fields["author"].split(" and "))
    names = f"{first} et al." if len(others) > 1 else " and ".join([first, *others])
    names = re.sub(r"\{\\(.)(\w)\}", lambda accent: accent[2] + _ACCENTS[accent[1]], names)
    return f"{unicodedata.normalize('NFC', names)}, {fields['year']}"
