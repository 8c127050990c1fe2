"""What every report that counts words says of its lexicon, and of texts without spaces."""

from collections.abc import Collection, Mapping
from typing import Any

from labelprobe.corpus.spacing import ADVICE, describe_unsegmented, unsegmented
from labelprobe.reporting.page import Block, Prose, Table, count

LOW_COVERAGE = 0.3
CLAUSES_AS_WORDS = "There a whole clause counts as one word."


def coverage_note(info: Mapping[str, Any]) -> Prose:
    """The lexicon's notice and the share of words that it covers; a warning if that share is low."""
    text = f"{info['notice']} The lexicon covers {info['coverage']:.1%} of the {info['words']:,} words."
    if info["coverage"] < LOW_COVERAGE:
        return Prose(f"{text} Most words count for nothing: check that it is for this language.", "warning")
    return Prose(text, "finding")


def unsegmented_warning(texts: Collection[str], consequence: str, what: str = "texts") -> list[Prose]:
    """A warning that counts the texts without spaces between their words, if there are any."""
    mask = unsegmented(texts)
    if not mask.any():
        return []
    return [Prose(f"{describe_unsegmented(mask, what)}. {consequence} {ADVICE}.", "warning")]


def lexicon_table(info: Mapping[str, Any]) -> Block:
    """The size, licence and credit of each lexicon that was used."""
    rows = []
    for lexicon in info["lexicons"]:
        sizes = [count(lexicon["entries"]), count(lexicon["categories"])]
        rows.append([lexicon["name"], *sizes, lexicon["licence"], lexicon["credit"]])
    return Table("Lexicons", ["lexicon", "entries", "categories", "licence", "credit"], rows, folded=True)
