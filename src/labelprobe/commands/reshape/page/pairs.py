"""Each original beside its rewrite, with filters that need no script."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import Any

import pandas as pd
import regex

from labelprobe.commands.reshape.page.flags import title_of
from labelprobe.corpus.words import WORD
from labelprobe.metrics.attributions import Attribution
from labelprobe.reporting.highlights import Highlight, full_scale, highlighted
from labelprobe.reporting.page import Block, Prose, Widget
from labelprobe.reporting.row_table import MAX_SHOWN_CHARACTERS
from labelprobe.store.run import Run

MAX_PAIRS = 20_000
_PIECE = regex.compile(rf"\s*(?:(?:{WORD}|['’־])+|[^\p{{L}}\p{{N}}_\s]+)|\s+")
Stretches = list[tuple[str, bool]]
"""A text in pieces, and whether the other text lacks each."""
Filters = Mapping[str, Mapping[str, str]]
"""For each column that the pairs can be filtered by, the CSS class of each of its values."""


def word_diff(one: str, other: str) -> tuple[Stretches, Stretches]:
    """Cut two texts into the stretches of words that they share, and those that they do not.

    Joined again, the stretches are the texts, but for the end of a very long one.
    """
    old_pieces = _pieces(one)
    new_pieces = _pieces(other)
    old_words = [piece.strip().casefold() for piece in old_pieces]
    new_words = [piece.strip().casefold() for piece in new_pieces]
    matcher = SequenceMatcher(None, old_words, new_words, autojunk=False)
    old: Stretches = []
    new: Stretches = []
    for change, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        differs = change != "equal"
        if old_start < old_end:
            old.append(("".join(old_pieces[old_start:old_end]), differs))
        if new_start < new_end:
            new.append(("".join(new_pieces[new_start:new_end]), differs))
    for stretches, text in ((old, one), (new, other)):
        if len(text) > MAX_SHOWN_CHARACTERS:
            stretches.append((" […]", False))
    return old, new


def _pieces(text: str) -> list[str]:
    """The words and punctuation of the part of a text that is shown, each with the space before it."""
    return list(_PIECE.findall(text[:MAX_SHOWN_CHARACTERS]))


@dataclass(frozen=True)
class ShownPair:
    """An original and its rewrite, as the template `pairs.html` shows them."""

    classes: str
    """The CSS classes by which the filters find it."""
    caption: str
    flags: list[str]
    texts: tuple[str, str]
    diff: tuple[Stretches, Stretches]
    highlights: list[Highlight]


def side_by_side(run: Run, queue: pd.DataFrame) -> list[Block]:
    """The pairs in the order of the queue, with filters by rewriter, slice and flag."""
    explained = {(line["id"], line["rewriter"]): line for line in run.lines("attributions")}
    top = queue.head(MAX_PAIRS).to_dict("records")
    if not top:
        return []
    for pair in top:
        pair["flag"] = _flag_titles(pair)
    slice_columns = [name for name in queue if name.startswith("by ")]
    filters = _filters(top, ["rewriter", *slice_columns, "flag"])
    shown = [_shown_pair(rank, pair, filters, explained) for rank, pair in enumerate(top, 1)]
    data = {"pairs": shown, "filters": _choices(filters), "judge": run.info.get("explained_by")}
    blocks: list[Block] = [Widget("pairs.html", data)]
    if len(queue) > MAX_PAIRS:
        blocks.append(Prose(f"These are the first {MAX_PAIRS:,} pairs; queue.xlsx has all."))
    return blocks


def _flag_titles(pair: Mapping[str, Any]) -> list[str]:
    """What a pair is filed under in the filter by flag: its flags, "no flag", or why it has no rewrite."""
    if pair["flags"]:
        return [title_of(flag) for flag in pair["flags"]]
    return ["no flag" if pair["status"] == "ok" else pair["status"]]


def _filters(pairs: Sequence[Mapping[str, Any]], groups: Sequence[str]) -> Filters:
    """Give each value a CSS class. It is made of two numbers, so no name from the data reaches the styles."""
    filters = {}
    for group_number, group in enumerate(groups):
        values = sorted({value for pair in pairs for value in _values(pair, group)})
        filters[group] = {value: f"f{group_number}-{number}" for number, value in enumerate(values)}
    return filters


def _choices(filters: Filters) -> dict[str, list[tuple[str, str]]]:
    """The label and CSS class of each button, by the title of each filter that has two or more values."""
    choices = {}
    for number, (group, classes) in enumerate(filters.items()):
        if len(classes) > 1:
            # The spaces keep the titles distinct where a slice column is called rewriter or flag.
            title = group.removeprefix("by ") + " " * number
            choices[title] = [(value or "(blank)", css_class) for value, css_class in classes.items()]
    return choices


def _values(pair: Mapping[str, Any], group: str) -> list[str]:
    return list(pair[group]) if group == "flag" else [pair[group]]


def _shown_pair(
    rank: int, pair: Mapping[str, Any], filters: Filters, explained: Mapping[Any, Any]
) -> ShownPair:
    original = pair["original"]
    rewrite = pair["rewrite"] if isinstance(pair["rewrite"], str) else ""
    lines: list[Any] = [explained.get((pair["id"], name)) for name in (None, pair["rewriter"])]
    attributions = list(map(Attribution.from_line, lines, (original, rewrite))) if all(lines) else []
    scale = full_scale(attribution.values for attribution in attributions)
    css_classes = []
    for group, classes in filters.items():
        css_classes += [classes[value] for value in _values(pair, group)]
    return ShownPair(
        classes=" ".join(css_classes),
        caption=_caption(rank, pair, filters),
        flags=[flag for flag in pair["flag"] if flag != "no flag"],
        texts=(original, rewrite),
        diff=word_diff(original, rewrite) if rewrite else ([(original, False)], []),
        highlights=[highlighted(attribution, scale) for attribution in attributions],
    )


def _caption(rank: int, pair: Mapping[str, Any], filters: Filters) -> str:
    """A pair's rank, rewriter, id and slices, and whichever verdicts and scores it has."""
    facts = [f"{rank}. {pair['rewriter']}", pair["id"]]
    facts += [pair[group] for group in filters if group.startswith("by ")]
    if isinstance(pair["verdict_before"], str) and isinstance(pair["verdict_after"], str):
        facts.append(f"{pair['verdict_before']} → {pair['verdict_after']}")
    if pd.notna(pair["toxicity_before"] + pair["toxicity_after"]):
        facts.append(f"toxicity {pair['toxicity_before']:.2f} → {pair['toxicity_after']:.2f}")
    if pd.notna(pair["similarity"]):
        facts.append(f"similarity {pair['similarity']:.2f}")
    return " · ".join(filter(None, facts))
