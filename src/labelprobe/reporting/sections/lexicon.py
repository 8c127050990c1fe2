"""What every report that counts words says of its lexicon."""

from collections.abc import Mapping
from typing import Any

from labelprobe.reporting.page import Block, Prose, Table, count

LOW_COVERAGE = 0.3


def coverage_note(info: Mapping[str, Any]) -> Prose:
    """The lexicon's notice and the share of words that it covers; a warning if that share is low."""
    text = f"{info['notice']} The lexicon covers {info['coverage']:.1%} of the {info['words']:,} words."
    if info["coverage"] < LOW_COVERAGE:
        return Prose(f"{text} Most words count for nothing: check that it is for this language.", "warning")
    return Prose(text, "finding")


def lexicon_table(info: Mapping[str, Any]) -> Block:
    """The size, licence and credit of each lexicon that was used."""
    rows = []
    for lexicon in info["lexicons"]:
        sizes = [count(lexicon["entries"]), count(lexicon["categories"])]
        rows.append([lexicon["name"], *sizes, lexicon["licence"], lexicon["credit"]])
    return Table("Lexicons", ["lexicon", "entries", "categories", "licence", "credit"], rows, folded=True)
