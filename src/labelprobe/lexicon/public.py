"""The catalog's lexicons, each read from its publisher's own format."""

from collections.abc import Callable
from functools import cache

from labelprobe.corpus.catalog import LexiconEntry, fetch, lexicon_catalog
from labelprobe.corpus.readers import read_table
from labelprobe.corpus.spec import FileOptions
from labelprobe.lexicon.entries import Entry, Origin, WordList, merged, parse_term

TermsByCategory = dict[str, list[str]]


def _read_rows(entry: LexiconEntry) -> TermsByCategory:
    """Read a file with a line per category: its name, then its terms, with `_` for a space."""
    terms_by_category = {}
    for line in fetch(entry.files["rows"]).read_text("utf-8").splitlines():
        category, *terms = line.split("\t")
        terms_by_category[category] = [term.replace("_", " ") for term in terms]
    return terms_by_category


def _read_files(entry: LexiconEntry) -> TermsByCategory:
    """Read a file per category. The lists come from transcripts, whose placeholders are no words."""
    terms_by_category = {}
    for category, file in entry.files.items():
        terms = fetch(file).read_text("utf-8-sig").splitlines()
        terms_by_category[category] = [term for term in terms if "XXX" not in term and "<" not in term]
    return terms_by_category


def _read_columns(entry: LexiconEntry) -> TermsByCategory:
    """Read a table with a column per category."""
    cells = read_table(fetch(entry.files["columns"]), {}, FileOptions(), "lexicons").cells
    return {entry.rename.get(name, name): cells[name].tolist() for name in cells}


_LAYOUTS: dict[str, Callable[[LexiconEntry], TermsByCategory]] = {
    "rows": _read_rows,
    "files": _read_files,
    "columns": _read_columns,
}


@cache
def public_words(name: str) -> WordList:
    """The word list of a catalog lexicon, whose files are fetched on first use."""
    lexicon = lexicon_catalog()[name]
    terms_by_category = _LAYOUTS[lexicon.layout](lexicon)
    entries = []
    for category, terms in terms_by_category.items():
        entries += [Entry(parse_term(term), {category: 1.0}) for term in terms]
    return WordList(Origin(name, lexicon.licence, lexicon.credit), tuple(terms_by_category), merged(entries))
