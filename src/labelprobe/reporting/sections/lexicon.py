"""What every report that counts words says of its lexicon, and of texts without spaces."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any

from labelprobe.corpus.spacing import ADVICE, describe_unsegmented, unsegmented
from labelprobe.lexicon.shipped import category_meanings
from labelprobe.reporting.page import Block, Prose, Table, count

_TEXT_CUES = {
    "wc": "the number of words",
    "dic": "the share of words that are in the lexicon",
    "allpunc": "all punctuation",
    "qmark": "question marks",
    "exclam": "exclamation marks",
    "apostro": "apostrophes",
    "otherp": "other punctuation",
    "tone": "positive against negative words",
}
LOW_COVERAGE = 0.3
CLAUSES_AS_WORDS = "There a whole clause counts as one word."


def meanings(cues: Iterable[str], info: Mapping[str, Any] | None) -> dict[str, str]:
    """What each cue counts, if that is known. Another lexicon may mean something else by the same name."""
    is_open = info and all(lexicon["name"].startswith("open-") for lexicon in info["lexicons"])
    known = category_meanings() | _TEXT_CUES if is_open else {}
    return {cue: known[cue] for cue in cues if known.get(cue, cue) != cue}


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
