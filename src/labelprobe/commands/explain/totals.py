"""The part of `explain`'s report that totals SHAP values by word and by lexicon category."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from labelprobe.commands.explain.metrics import (
    FEWEST_TEXTS,
    Explained,
    add_means,
    differences,
    per_text,
    totals,
)
from labelprobe.metrics.records import Record, Records
from labelprobe.reporting.figures import BLUE, ORANGE
from labelprobe.reporting.page import Block, Cell, Figure, Prose, Table, cell, count, number, p_value
from labelprobe.reporting.plots import bars
from labelprobe.stats.paired import mean_difference

MAX_LISTED = 12
"""How many words or categories a table lists toward the class, and how many away from it."""


@dataclass(frozen=True)
class WordTotals:
    """Adds the records of totals by word and by category, lays them out, and collects their sheet."""

    records: Records
    categories: Mapping[str, Sequence[str]]
    """Each word's categories in the lexicon."""
    sheets: list[pd.DataFrame] = field(default_factory=list)

    def describe(self, explained: Explained) -> list[Block]:
        """The words and categories that weigh most with one judge."""
        blocks: list[Block] = []
        for target in explained.targets:
            blocks += self._blocks(explained, explained.words(target), target, against=None)
        return blocks

    def compare(self, first: Explained, second: Explained) -> list[Block]:
        """How far the second judge's probabilities differ from the first's, and on which words."""
        shared_rows = sorted(first.rows.keys() & second.rows.keys())
        if not shared_rows:
            return []
        blocks: list[Block] = []
        for target in sorted({*first.targets, *second.targets}):
            blocks.append(self._score_difference(first, second, shared_rows, target))
            words = differences(first.words(target), second.words(target))
            blocks += self._blocks(second, words, target, against=first.judge)
        return blocks

    def _score_difference(self, first: Explained, second: Explained, rows: list[int], target: str) -> Prose:
        gaps = [
            second.rows[row].of_class(target).score - first.rows[row].of_class(target).score for row in rows
        ]
        mean = mean_difference(np.array(gaps), first.corpus.units[rows])
        record = self.records.add(
            "score_difference", mean, judge=second.judge, against=first.judge, class_=target
        )
        gap = cell(record, signed=True)
        amount = f"{gap.text} ({gap.detail})" if gap.detail else gap.text
        return Prose(
            f"On {len(rows):,} texts, the probability of {target} under {second.judge} differs from "
            f"{first.judge}'s by {amount} on average.",
            "finding",
        )

    def _blocks(
        self, explained: Explained, words: pd.DataFrame, target: str, against: str | None
    ) -> list[Block]:
        """The totals of one judge's values or, `against` another, of their differences."""
        judge_records = self.records.under(judge=explained.judge, against=against, class_=target)
        metric = "shap_difference" if against else "shap_mean"
        subject = f"{explained.judge} minus {against}" if against else explained.judge
        blocks: list[Block] = []
        for kind in ("category", "word"):
            values = per_text(words, kind, self.categories)
            if values.empty:
                continue
            add_means(judge_records, metric, values, explained.corpus)
            table = totals(values)
            keys = {"judge": explained.judge, "against": against, "class": target, "kind": kind}
            self.sheets.append(table.rename_axis("name").reset_index().assign(**keys))
            toward = table[table["total"] > 0].head(MAX_LISTED)
            away = table[table["total"] < 0].tail(MAX_LISTED)
            listed = pd.concat([toward, away])
            tested = {}
            for name in listed.index:
                if record := judge_records.get(metric, slice={kind: name}):
                    tested[name] = record
            blocks.append(_totals_table(listed, tested, kind, subject, target))
            if kind == "category" and tested:
                blocks.append(_category_bars(tested, subject, target))
        return blocks


def _totals_table(
    listed: pd.DataFrame, tested: Mapping[str, Record], kind: str, subject: str, target: str
) -> Table:
    """A line for each listed word or category. Only the tested ones have an interval and a p-value."""
    rows = []
    for name, texts, total, mean in listed.itertuples():
        record = tested.get(name, {"value": mean, "low": None, "high": None})
        rows.append(
            [
                name,
                count(int(texts)),
                Cell(number(total, signed=True), total),
                cell(record, signed=True),
                p_value(record.get("p_adjusted")),
            ]
        )
    note = (
        f"The largest totals toward and away from {target}. The mean is per text that has the {kind}, "
        f"and is tested from {FEWEST_TEXTS} texts on."
    )
    if kind == "category":
        note += " A word counts for each of its categories."
    header = [kind, "texts", "total", "mean", "Holm p"]
    return Table(f"By {kind}: {subject}", header, rows, note, sensitive=kind == "word")


def _category_bars(tested: Mapping[str, Record], subject: str, target: str) -> Figure:
    toward = f"toward {target}"
    away = "away from it"
    ranked = sorted(tested.items(), key=lambda item: -item[1]["value"])
    items = [(name, record, away if record["value"] < 0 else toward) for name, record in ranked]
    caption = f"{subject}, by lexicon category."
    colours = {toward: ORANGE, away: BLUE}
    return bars(f"categories-{subject}-{target}", caption, "mean SHAP value", items, colours)
