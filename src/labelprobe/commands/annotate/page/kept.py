"""The report's first section: which rows were kept, and why the others were set aside."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np

from labelprobe.commands.annotate.consensus import STAGES, confidences, outcomes
from labelprobe.commands.annotate.metrics import Annotation
from labelprobe.errors import listing
from labelprobe.metrics.records import Records
from labelprobe.metrics.results import Results, slices
from labelprobe.reporting.page import Block, Cell, Prose, Table, cell, count
from labelprobe.reporting.plots import counts
from labelprobe.reporting.sections.about import INTERVALS, which_rows
from labelprobe.reporting.sections.left_out import one_class_warning

_STEPS = {
    "rows": "all rows",
    "answered": "enough judges answered",
    "decided": "enough gave a class",
    "agreed": "enough gave the same class",
    "kept": "kept",
}
_STEPS_OF_ONE = {"rows": "all rows", "answered": "answered", "decided": "given a class", "kept": "kept"}


def kept_blocks(results: Results, records: Records, annotation: Annotation) -> list[Block]:
    """How many rows were kept and why the others were not, with any warnings."""
    corpus_records = annotation.view_of(records)
    return [
        Prose(
            f"The label set is called {annotation.consensus.labels.name} here, and is model-labelled.",
            "finding",
        ),
        *_label_warnings(results, annotation),
        *_judge_warnings(results, annotation),
        *_funnel(corpus_records, _STEPS if len(annotation.judges) > 1 else _STEPS_OF_ONE),
        *_kept_shares(corpus_records, annotation),
    ]


def rows_kept(results: Results, records: Records, annotation: Annotation) -> str:
    """How many rows were kept, and by which rule."""
    needed = annotation.consensus.needed
    judge_count = len(annotation.judges)
    quorum = f"at least {needed}" if needed < judge_count else str(needed)
    floor = f", each with a confidence of {annotation.floor:g} or more" if annotation.floor else ""
    judges = f"{quorum} of {judge_count} judges gave the same class"
    if judge_count == 1:
        judges = f"{annotation.judges[0].title} gave a class"
    return (
        f"Of {which_rows(results, annotation.corpus)}, {records.value('kept'):,} are kept: those to which "
        f"{judges}{floor}."
    )


def _label_warnings(results: Results, annotation: Annotation) -> Iterator[Block]:
    """Warn of failed calls, and of new labels that are empty or lack a class."""
    failed = sum(int((outcomes(judged) == "failed").sum()) for judged in annotation.judges)
    if failed:
        written = (results.run.path / "labels.jsonl").exists()
        effect = (
            "They count as no vote" if written else "These figures are provisional and no labels were written"
        )
        yield Prose(f"{failed:,} calls failed. {effect}; the same command asks again.", "warning")
    new = annotation.consensus.labels
    missing = [name for name in new.classes if not (new.values == name).any()]
    if not new.covered.any():
        yield Prose("No row was kept, so nothing can be trained or scored on these labels.", "warning")
    elif missing:
        yield Prose(
            f"No kept row has the class {listing(missing)}, so no model can learn it here.", "warning"
        )


def _judge_warnings(results: Results, annotation: Annotation) -> Iterator[Block]:
    """Warn of judges whose votes are worth less than they seem."""
    yield from one_class_warning(annotation.judges)
    if unprompted := results.run.info["annotation"].get("without_policy"):
        yield Prose(
            f"The policy was not shown to {listing(unprompted)}, which takes no prompt. Its labels follow "
            "the policy only if they were made under it.",
            "warning",
        )
    for judged in annotation.judges:
        if annotation.floor:
            voted = judged.codes(judged.classes) >= 0
            silent = int((voted & np.isnan(confidences(judged))).sum())
            if silent:
                yield Prose(
                    f"{judged.title} gave no confidence on {silent:,} rows, "
                    "so those votes fail min_confidence.",
                    "warning",
                )
        unread = int(judged.detail("unreadable").eq(True).sum())
        if unread:
            yield Prose(f"{judged.title} can't read most letters of {unread:,} texts, but voted.", "warning")
    for (one, first), (other, second) in combinations(results.judges.items(), 2):
        is_llm = "mode" in first
        if is_llm and all(first.get(key) == second.get(key) for key in ("model", "base_url", "adapter")):
            yield Prose(f"{one} and {other} are one model, so they are no check on each other.", "warning")


def _funnel(records: Records, titles: dict[str, str]) -> Iterator[Block]:
    """The rows left after each step, as a table and as a figure."""
    left = {title: records.value(step) for step, title in titles.items()}
    steps: list[list[Cell | str]] = []
    for step, title in titles.items():
        lost = {reason: records.value("set_aside", class_=reason) for reason in STAGES.get(step, ())}
        set_aside = "; ".join(f"{reason}: {rows:,}" for reason, rows in lost.items() if rows)
        steps.append([title, count(left[title]), set_aside])
    note = "A row is counted once, at the first step that it fails."
    yield Table("From all rows to kept rows", ["step", "rows left", "set aside"], steps, note, headline=True)
    yield counts("funnel", "Rows left after each step.", "rows", left)


def _kept_shares(records: Records, annotation: Annotation) -> Iterator[Block]:
    """Tables of the share that was kept of each class and of each slice."""
    corpus = annotation.corpus
    shares = [
        [
            labels.name,
            name,
            count(int((labels.values == name).sum())),
            cell(records.get("label_share", labels=labels.name, class_=name)),
            cell(records.get("kept_rate", labels=labels.name, class_=name)),
        ]
        for labels in annotation.whole_sets
        for name in labels.classes
    ]
    header = ["label set", "class", "rows", "share of the set", "share kept"]
    note = "Where classes are kept unequally, part of the change in shares is selection, not relabelling."
    yield Table("Classes before and after", header, shares, f"{note} {INTERVALS}", headline=len(shares) <= 12)
    for column in corpus.columns:
        rows = [
            [where[column] or "(blank)", count(len(positions)), cell(records.get("kept_rate", slice=where))]
            for where, positions in slices(corpus)
            if where and column in where
        ]
        yield Table(f"Kept by {column}", [column, "rows", "share kept"], rows, folded=len(rows) > 40)
