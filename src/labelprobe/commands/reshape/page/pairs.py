"""Each original beside its rewrite, with filters that need no script."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import Any

import pandas as pd

from labelprobe.commands.reshape.page.flags import title_of
from labelprobe.metrics.attributions import Attribution
from labelprobe.reporting.highlights import Highlight, full_scale, highlighted
from labelprobe.reporting.html import MAX_SHOWN_CHARACTERS
from labelprobe.reporting.page import Block, Prose, Widget
from labelprobe.store.run import Run

MAX_PAIRS = 20_000
Stretches = list[tuple[str, bool]]
"""A text in pieces, and whether the other text lacks each."""


def word_diff(one: str, other: str) -> tuple[Stretches, Stretches]:
    """Joined again, the stretches are the texts, but for the end of a very long one."""
    pieces = [
        re.findall(r"\s*(?:[\w'’\u0591-\u05c7]+|[^\w\s]+)|\s+", text[:MAX_SHOWN_CHARACTERS])
        for text in (one, other)
    ]
    bare = [[piece.strip().casefold() for piece in own] for own in pieces]
    sides: tuple[Stretches, Stretches] = ([], [])
    for change, *ends in SequenceMatcher(None, bare[0], bare[1], autojunk=False).get_opcodes():
        for side, own, start, end in zip(sides, pieces, ends[::2], ends[1::2], strict=True):
            if stretch := "".join(own[start:end]):
                side.append((stretch, change != "equal"))
    for side, text in zip(sides, (one, other), strict=True):
        side += [(" […]", False)] * (len(text) > MAX_SHOWN_CHARACTERS)
    return sides


@dataclass(frozen=True)
class Shown:
    classes: str
    caption: str
    flags: list[str]
    texts: tuple[str, str]
    diff: tuple[Stretches, Stretches]
    highlights: list[Highlight]


def side_by_side(run: Run, queue: pd.DataFrame) -> list[Block]:
    explained = {(line["id"], line["rewriter"]): line for line in run.lines("attributions")}
    top = queue.head(MAX_PAIRS).to_dict("records")
    for pair in top:
        pair["flag"] = list(map(title_of, pair["flags"])) or [
            "no flag" if pair["status"] == "ok" else pair["status"]
        ]
    groups = ["rewriter", *(name for name in queue if name.startswith("by ")), "flag"]
    # A class is made of two numbers, so that no name from the data reaches the style sheet.
    filters = {
        group: {
            value: f"f{i}-{j}"
            for j, value in enumerate(sorted({v for pair in top for v in _values(pair, group)}))
        }
        for i, group in enumerate(groups)
    }
    shown = [_shown(rank, pair, filters, explained) for rank, pair in enumerate(top, 1)]
    choices = {
        group.removeprefix("by ") + " " * i: [(value or "(blank)", name) for value, name in own.items()]
        for i, (group, own) in enumerate(filters.items())
        if len(own) > 1
    }
    data = {"pairs": shown, "filters": choices, "judge": run.info.get("explained_by")}
    rest = [Prose(f"These are the first {MAX_PAIRS:,} pairs; queue.xlsx has all.")] * (len(queue) > MAX_PAIRS)
    return [Widget("pairs.html", data), *rest] if shown else []


def _values(pair: Mapping[str, Any], group: str) -> list[str]:
    return list(pair[group]) if group == "flag" else [pair[group]]


def _shown(
    rank: int, pair: Mapping[str, Any], filters: Mapping[str, Mapping[str, str]], explained: Mapping[Any, Any]
) -> Shown:
    texts = pair["original"], pair["rewrite"] if isinstance(pair["rewrite"], str) else ""
    facts = [
        f"{rank}. {pair['rewriter']}",
        pair["id"],
        *(pair[key] for key in filters if key.startswith("by ")),
    ]
    if isinstance(pair["verdict_before"], str) and isinstance(pair["verdict_after"], str):
        facts.append(f"{pair['verdict_before']} → {pair['verdict_after']}")
    if pd.notna(pair["toxicity_before"] + pair["toxicity_after"]):
        facts.append(f"toxicity {pair['toxicity_before']:.2f} → {pair['toxicity_after']:.2f}")
    if pd.notna(pair["similarity"]):
        facts.append(f"similarity {pair['similarity']:.2f}")
    lines: list[Any] = [explained.get((pair["id"], name)) for name in (None, pair["rewriter"])]
    both = list(map(Attribution.from_line, lines, texts)) if all(lines) else []
    scale = full_scale(each.values for each in both)
    return Shown(
        " ".join(own[value] for group, own in filters.items() for value in _values(pair, group)),
        " · ".join(filter(None, facts)),
        [flag for flag in pair["flag"] if flag != "no flag"],
        texts,
        word_diff(*texts) if texts[1] else ([(texts[0], False)], []),
        [highlighted(each, scale) for each in both],
    )
