"""The report of `explain`."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from labelprobe.commands.explain.answer import explain_answer
from labelprobe.commands.explain.metrics import Explained, add_faithfulness, is_above_zero
from labelprobe.commands.explain.rationales.page import marked_pieces, rationale_blocks, stored_stretches
from labelprobe.commands.explain.rationales.placing import Stretch
from labelprobe.commands.explain.totals import WordTotals
from labelprobe.corpus.types import Corpus
from labelprobe.corpus.words import word_key
from labelprobe.errors import listing
from labelprobe.metrics.attributions import Attribution
from labelprobe.metrics.records import Records
from labelprobe.metrics.results import Results
from labelprobe.reporting.highlights import Highlight, full_scale, highlighted
from labelprobe.reporting.page import Block, Cell, Page, Prose, Section, Table, Widget, cell, count, p_value
from labelprobe.reporting.row_table import row_table
from labelprobe.reporting.sections.about import INTERVALS, about_section, which_rows
from labelprobe.reporting.sections.lexicon import coverage_note, lexicon_table, unsegmented_warning

MAX_HIGHLIGHTS = 5000


def present(results: Results, records: Records) -> Page:
    """Add the records of the attributions' faithfulness and totals, and lay out the report."""
    explanations = Explained.all_of(results)
    (corpus,) = results.corpora.values()
    lexicon = results.run.info["lexicon"]
    records = records.under(corpus=corpus.name, rows=results.rows_of(corpus.name))
    # The first release stored its words with their optional marks.
    categories = {word_key(line["word"]): line["categories"] for line in results.run.lines("words")}
    if lexicon:
        records.add("lexicon_coverage", lexicon["coverage"], lexicon["words"])
    for explained in explanations:
        add_faithfulness(records.under(judge=explained.judge), explained)
    with_rows = [explained for explained in explanations if explained.rows]
    sections = [Section("Faithfulness", list(_faithfulness_blocks(results, records, explanations)))]
    stretches = stored_stretches(results.run)
    if stretches:
        blocks = list(rationale_blocks(results.run, records, explanations, stretches))
        sections.append(Section("Rationales", blocks))
    sections.append(Section("Texts", _text_blocks(with_rows, stretches)))
    totals = WordTotals(records, categories)
    for explained in with_rows[1:]:
        first = with_rows[0]
        sections.append(Section(f"{explained.judge} against {first.judge}", totals.compare(first, explained)))
    for explained in with_rows:
        sections.append(Section(f"What {explained.judge} weighs", totals.describe(explained)))
    sections += [Section("Lexicon", _lexicon_blocks(lexicon)), about_section(results)]
    sheets = {"totals": pd.concat(totals.sheets)} if totals.sheets else {}
    method = (
        "Each text's probability was divided among its words as SHAP values [@lundberg2017shap], from at "
        f"most {results.run.config['max_evals']} masked copies of the text."
    )
    title = f"Words behind {listing(results.judges, 3)} on {corpus.name}"
    answer = explain_answer(records, explanations, lexicon)
    return Page(title, answer, sections, sheets, rows=row_table(results), methods=[method])


def _lexicon_blocks(lexicon: Mapping[str, Any] | None) -> list[Block]:
    if lexicon:
        return [coverage_note(lexicon), lexicon_table(lexicon)]
    return [Prose("No open lexicon fits these texts. For totals by category, add lexicons=FILE.dic")]


def _faithfulness_blocks(
    results: Results, records: Records, explanations: Sequence[Explained]
) -> Iterator[Block]:
    corpus = explanations[0].corpus
    yield Prose(f"The texts are {which_rows(results, corpus)}.")
    units = "There each Chinese or Japanese sign counts as a word, and in other scripts a whole clause."
    yield from unsegmented_warning(corpus.rows["text"], units)
    for explained in explanations:
        judge = explained.judge
        overall = records.get("faithfulness", judge=judge)
        if overall and not is_above_zero(overall):
            doubt = (
                "deleting the top words can't be told from deleting random ones. Don't rely on its values."
            )
            yield Prose(f"For {judge}, {doubt}", "warning")
        missing = len(corpus) - len(explained.rows)
        if missing:
            why = "it was trained on them, or they don't fit it"
            yield Prose(f"{missing:,} rows are not explained for {judge}: {why}.", "warning")
    judges = [explained.judge for explained in explanations]
    yield _deletion_table(records, judges)
    yield _count_table(records, judges)


def _deletion_table(records: Records, judges: Sequence[str]) -> Table:
    rows = []
    for judge in judges:
        for record in records.select("faithfulness", judge=judge):
            share_records = records.under(judge=judge, slice=record["slice"])
            drops = [cell(share_records.get(metric)) for metric in ("top_drop", "random_drop")]
            share = record["slice"]["deleted"] if record["slice"] else "mean"
            rows.append([judge, share, *drops, cell(record, signed=True), p_value(record["p"])])
    header = ["judge", "words deleted", "top words", "random words", "difference", "p"]
    note = f"How far the probability of the judge's verdict falls, in texts of two words or more. {INTERVALS}"
    return Table("Deleting words", header, rows, note, headline=True)


def _count_table(records: Records, judges: Sequence[str]) -> Table:
    rows = []
    for judge in judges:
        judge_records = records.under(judge=judge)
        counts = [count(judge_records.value(metric)) for metric in ("explained", "truncated", "over_budget")]
        largest_error = judge_records.value("additivity_error") or 0
        rows.append([judge, *counts, Cell(f"{largest_error:.0e}")])
    header = ["judge", "texts", "cut short", "over the budget", "largest error"]
    note = "Over the budget, some neighbouring words share a value. The error is base + values − score."
    return Table("Texts explained", header, rows, note)


def _text_blocks(explanations: Sequence[Explained], stretches: Mapping[str, list[Stretch]]) -> list[Block]:
    """The texts with their words shaded, and with what people marked.

    With one judge the highest scores come first; with several, the widest gaps between them.
    """
    if not explanations:
        return []
    corpus = explanations[0].corpus
    several_judges = len(explanations) > 1
    by_row: dict[int, dict[str, Attribution]] = {}
    for explained in explanations:
        for row, attribution in explained.rows.items():
            by_row.setdefault(row, {})[explained.judge] = attribution

    def interest(row: int) -> float:
        attributions = list(by_row[row].values())
        target = attributions[0].target
        scores = [attribution.of_class(target).score for attribution in attributions]
        return float(np.ptp(scores)) if several_judges else scores[0]

    max_rows = MAX_HIGHLIGHTS // len(explanations)
    shown_rows = sorted(by_row, key=interest, reverse=True)[:max_rows]
    texts = []
    for row in shown_rows:
        marks = stretches.get(corpus.rows["id"][row])
        pieces = None if marks is None else marked_pieces(corpus.rows["text"][row], marks)
        texts.append((_row_caption(corpus, row), _highlights(by_row[row]), pieces))
    order = "the widest gaps between the judges first" if several_judges else "the highest scores first"
    blocks: list[Block] = [
        Widget("explained.html", {"title": f"{len(texts):,} texts, {order}", "texts": texts})
    ]
    if len(by_row) > max_rows:
        blocks.append(Prose("attributions.jsonl has the other texts."))
    return blocks


def _row_caption(corpus: Corpus, row: int) -> str:
    """The row's id, and its label in each label set that covers it."""
    parts = [corpus.rows["id"][row]]
    for name, labels in corpus.labels.items():
        if labels.covered[row]:
            parts.append(f"{name}: {labels.values[row]}")
    return "; ".join(parts)


def _highlights(by_judge: Mapping[str, Attribution]) -> list[tuple[Highlight, str]]:
    """One text as each judge weighs it, all on the same scale, each with a caption."""
    scale = full_scale(attribution.values for attribution in by_judge.values())
    highlights = []
    for judge, attribution in by_judge.items():
        scores = f"{attribution.score:.2f}, from {attribution.base:.2f} for no text"
        caption = f"{judge}: {attribution.target} {scores}"
        highlights.append((highlighted(attribution, scale), caption))
    return highlights
