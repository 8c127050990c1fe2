"""The report of `explain`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from labelprobe.commands.explain.metrics import (
    FEWEST_TEXTS,
    Explained,
    add_faithfulness,
    add_means,
    differences,
    per_text,
    totals,
)
from labelprobe.errors import listing
from labelprobe.metrics.records import Records
from labelprobe.metrics.results import Results
from labelprobe.reporting.figures import BLUE, ORANGE
from labelprobe.reporting.highlights import full_scale, highlighted
from labelprobe.reporting.page import (
    Block,
    Cell,
    Page,
    Prose,
    Section,
    Table,
    Widget,
    cell,
    count,
    number,
    p_value,
)
from labelprobe.reporting.plots import bars
from labelprobe.reporting.sections.about import INTERVALS, about_section, which_rows
from labelprobe.reporting.sections.lexicon import coverage_note, lexicon_table
from labelprobe.stats.paired import mean_difference

LISTED = 12
MAX_HIGHLIGHTS = 5000
Categories = Mapping[str, Sequence[str]]


def explanation_page(results: Results, records: Records, explained: Sequence[Explained]) -> Page:
    (corpus,), lexicon = results.corpora.values(), results.run.info["lexicon"]
    records = records.under(corpus=corpus.name, rows=results.rows_of(corpus.name))
    categories = {line["word"]: line["categories"] for line in results.run.lines("words")}
    if lexicon:
        records.add("lexicon_coverage", lexicon["coverage"], lexicon["words"])
    for each in explained:
        add_faithfulness(records.under(judge=each.judge), each)
    tally = _Tally(records, categories, [])
    done = [each for each in explained if each.rows]
    about_lexicon = (
        [coverage_note(lexicon), lexicon_table(lexicon)]
        if lexicon
        else [Prose("No open lexicon fits these texts. For totals by category, add lexicons=FILE.dic")]
    )
    sections = [
        Section("Faithfulness", _faithfulness(results, records, explained)),
        Section("Texts", _texts(done)),
        *(
            Section(f"{each.judge} against {done[0].judge}", tally.compare(done[0], each))
            for each in done[1:]
        ),
        *(Section(f"What {each.judge} weighs", tally.describe(each)) for each in done),
        Section("Lexicon", about_lexicon),
        about_section(results),
    ]
    sheets = {"totals": pd.concat(tally.sheets)} if tally.sheets else {}
    return Page(f"Words behind {listing(results.judges, 3)} on {corpus.name}", sections, sheets)


def _faithfulness(results: Results, records: Records, explained: Sequence[Explained]) -> list[Block]:
    corpus, blocks, rows = explained[0].corpus, list[Block](), []
    blocks.append(Prose(f"The texts are {which_rows(results, corpus)}."))
    for each in explained:
        own = records.under(judge=each.judge)
        for record in own.select("faithfulness"):
            here = own.under(slice=record["slice"])
            drops = [cell(here.get(metric)) for metric in ("top_drop", "random_drop")]
            share = (record["slice"] or {"deleted": "mean"})["deleted"]
            rows.append([each.judge, share, *drops, cell(record, signed=True), p_value(record["p"])])
        if (whole := own.get("faithfulness")) and not (whole["low"] is not None and whole["low"] > 0):
            doubt = (
                "deleting the top words can't be told from deleting random ones. Don't rely on its values."
            )
            blocks.append(Prose(f"For {each.judge}, {doubt}", "warning"))
        if missing := len(corpus) - len(each.rows):
            why = "it was trained on them, or they don't fit it"
            blocks.append(Prose(f"{missing:,} rows are not explained for {each.judge}: {why}.", "warning"))
    header = ["judge", "words deleted", "top words", "random words", "difference", "p"]
    note = f"How far the probability of the judge's verdict falls, in texts of two words or more. {INTERVALS}"
    counts = [
        [
            each.judge,
            *(count(records.value(m, judge=each.judge)) for m in ("explained", "truncated", "over_budget")),
            Cell(f"{records.value('additivity_error', judge=each.judge) or 0:.0e}"),
        ]
        for each in explained
    ]
    return [
        *blocks,
        Table("Deleting words", header, rows, note, headline=True),
        Table(
            "Texts explained",
            ["judge", "texts", "cut short", "over the budget", "largest error"],
            counts,
            "Over the budget, some neighbouring words share a value. The error is base + values − score.",
        ),
    ]


def _texts(explained: Sequence[Explained]) -> list[Block]:
    """With one judge the highest scores come first; with several, the widest gaps between them."""
    if not explained:
        return []
    corpus, items = explained[0].corpus, []
    owners = {
        row: [each for each in explained if row in each.rows] for each in explained for row in each.rows
    }

    def interest(row: int) -> float:
        target = owners[row][0].rows[row].target
        scores = [each.rows[row].of_class(target).score for each in owners[row]]
        return float(np.ptp(scores)) if len(explained) > 1 else scores[0]

    most = MAX_HIGHLIGHTS // len(explained)
    for row in sorted(owners, key=interest, reverse=True)[:most]:
        found = [(each.judge, each.rows[row]) for each in owners[row]]
        scale = full_scale(own.values for _, own in found)
        labels = [f"{name}: {own.values[row]}" for name, own in corpus.labels.items() if own.covered[row]]
        views = [
            (
                highlighted(own, scale),
                f"{judge}: {own.target} {own.score:.2f}, from {own.base:.2f} for no text",
            )
            for judge, own in found
        ]
        items.append(("; ".join([corpus.rows["id"][row], *labels]), views))
    order = "the widest gaps between the judges first" if len(explained) > 1 else "the highest scores first"
    rest = [Prose("attributions.jsonl has the other texts.")] if len(owners) > most else []
    return [Widget("explained.html", {"title": f"{len(items):,} texts, {order}", "texts": items}), *rest]


@dataclass(frozen=True)
class _Tally:
    """Adds the records of totals by word and by category, lays them out, and collects their sheet."""

    records: Records
    categories: Categories
    sheets: list[pd.DataFrame]

    def describe(self, explained: Explained) -> list[Block]:
        return [
            block
            for target in explained.targets
            for block in self._blocks(explained, explained.words(target), target, None)
        ]

    def compare(self, first: Explained, second: Explained) -> list[Block]:
        shared, blocks = sorted(first.rows.keys() & second.rows.keys()), list[Block]()
        for target in sorted({*first.targets, *second.targets}) if shared else ():
            gaps = [
                second.rows[i].of_class(target).score - first.rows[i].of_class(target).score for i in shared
            ]
            found = mean_difference(np.array(gaps), first.corpus.units[shared])
            gap = cell(
                self.records.add(
                    "score_difference", found, judge=second.judge, against=first.judge, class_=target
                ),
                signed=True,
            )
            lead = (
                f"On {len(shared):,} texts, the probability of {target} under {second.judge} differs from "
                f"{first.judge}'s by {gap.text}{f' ({gap.detail})' * bool(gap.detail)} on average."
            )
            words = differences(first.words(target), second.words(target))
            blocks += [Prose(lead, "finding"), *self._blocks(second, words, target, first.judge)]
        return blocks

    def _blocks(
        self, explained: Explained, words: pd.DataFrame, target: str, against: str | None
    ) -> list[Block]:
        own = self.records.under(judge=explained.judge, against=against, class_=target)
        metric, blocks = "shap_difference" if against else "shap_mean", list[Block]()
        what = f"{explained.judge} minus {against}" if against else explained.judge
        for kind in ("category", "word"):
            values = per_text(words, kind, self.categories)
            if values.empty:
                continue
            add_means(own, metric, values, explained.corpus)
            table = totals(values)
            keys = {"judge": explained.judge, "against": against, "class": target, "kind": kind}
            self.sheets.append(table.rename_axis("name").reset_index().assign(**keys))
            ends = pd.concat([table[table["total"] > 0].head(LISTED), table[table["total"] < 0].tail(LISTED)])
            found = {name: own.get(metric, slice={kind: name}) for name in ends.index}
            rows = [
                [
                    name,
                    count(int(texts)),
                    Cell(number(total, signed=True), total),
                    cell(found[name] or {"value": mean, "low": None, "high": None}, signed=True),
                    p_value((found[name] or {}).get("p_adjusted")),
                ]
                for name, texts, total, mean in ends.itertuples()
            ]
            note = (
                f"The largest totals toward and away from {target}. The mean is per text that has "
                f"the {kind}, "
                f"and is tested from {FEWEST_TEXTS} texts on."
                + " A word counts for each of its categories."
                * (kind == "category")
            )
            header = [kind, "texts", "total", "mean", "Holm p"]
            blocks.append(Table(f"By {kind}: {what}", header, rows, note, sensitive=kind == "word"))
            if kind == "category" and (drawn := [(name, each) for name, each in found.items() if each]):
                key = {f"toward {target}": ORANGE, "away from it": BLUE}
                drawn.sort(key=lambda item: -item[1]["value"])
                items = [(name, each, list(key)[each["value"] < 0]) for name, each in drawn]
                caption = f"{what}, by lexicon category."
                blocks.append(bars(f"categories-{what}-{target}", caption, "mean SHAP value", items, key))
        return blocks


def present(results: Results, records: Records) -> Page:
    return explanation_page(results, records, Explained.all_of(results))
