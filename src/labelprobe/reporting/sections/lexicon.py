"""What every report that counts words says of its lexicon."""

from collections.abc import Mapping
from typing import Any

from labelprobe.reporting.page import Block, Prose, Table, count

LOW_COVERAGE = 0.3


def coverage_note(about: Mapping[str, Any]) -> Prose:
    text = f"{about['notice']} The lexicon covers {about['coverage']:.1%} of the {about['words']:,} words."
    if about["coverage"] < LOW_COVERAGE:
        return Prose(f"{text} Most words count for nothing: check that it is for this language.", "warning")
    return Prose(text, "finding")


def lexicon_table(about: Mapping[str, Any]) -> Block:
    rows = [
        [each["name"], count(each["entries"]), count(each["categories"]), each["licence"], each["credit"]]
        for each in about["lexicons"]
    ]
    return Table("Lexicons", ["lexicon", "entries", "categories", "licence", "credit"], rows, folded=True)
