"""Rows that count in no score, and judges whose scores would mislead."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from labelprobe.errors import listing
from labelprobe.metrics.records import Record, Records
from labelprobe.metrics.results import Judged, Results
from labelprobe.metrics.scores import annotated_by, scorable
from labelprobe.metrics.side_by_side import SideBySide
from labelprobe.metrics.verdicts import STATUSES
from labelprobe.reporting.page import Block, Cell, Prose, Row, Table, cell, count
from labelprobe.reporting.sections.about import about_judge

FEWEST_UNLABELLED = 100
"""On fewer rows without labels, one class for all may well be right."""


def one_class_warning(all_judged: Sequence[Judged]) -> Iterator[Prose]:
    """A warning that names the judges that give every row one class, though the rows have several."""
    names = []
    for judged in all_judged:
        given = judged.verdicts["label"].dropna()
        if given.nunique() == 1 and not judged.constant:
            mixed = any(labels.values[given.index].nunique() > 1 for labels in scorable(judged))
            many_unlabelled = not judged.corpus.labels and len(given) >= FEWEST_UNLABELLED
            if mixed or many_unlabelled:
                names.append(f"{judged.title} on {judged.corpus.name} ({given.iloc[0]})")
    if names:
        yield Prose(
            f"Every row gets the same class from {listing(names)}. Such verdicts tell no text from another, "
            "however high their accuracy.",
            "warning",
        )


def model_labels_warning(all_judged: Sequence[Judged]) -> Iterator[Prose]:
    """A warning that names the label sets made by a model, if any judge is scored under one."""
    names = [labels.name for judged in all_judged for labels in scorable(judged) if labels.model_labelled]
    if names:
        yield Prose(
            f"A model made the labels of {listing(dict.fromkeys(names))}. Scores under them show agreement "
            "with that model, and not how often a judge is right.",
            "warning",
        )


def skipped_rows_warning(results: Results, tables: Mapping[str, SideBySide]) -> Iterator[Prose]:
    """A warning of judges that gave no class to some labelled rows, where no uneven table says so already."""
    skipped = []
    for judged in results.judged:
        table = tables[judged.corpus.name]
        labelled = np.any([labels.covered for labels in scorable(judged)], axis=0) & judged.asked
        rows = int((labelled & judged.verdicts["label"].isna().to_numpy()).sum())
        if rows and not any(part.uneven for part in table.parts) and not annotated_by(judged):
            skipped.append(f"{judged.title} on {rows:,} of {labelled.sum():,} rows of {judged.corpus.name}")
    if skipped:
        yield Prose(
            f"There is no verdict from {listing(skipped, 4, 200)}. Those count in no score, so if they are "
            "the hard ones, the scores are too high.",
            "warning",
        )


def _rate_cell(record: Record | None) -> Cell:
    """A rate, with a bare 0 for zero: most status rates are, and their intervals would bury the others."""
    if record and record["value"] == 0:
        return Cell("0", 0)
    return cell(record)


def left_out(results: Results, records: Records) -> Iterator[Block]:
    """A table of the rows that count in no score, by reason, and warnings of what a judge has no score on."""
    yield _left_out_table(results, records)
    for judged in results.judged:
        yield from _unscored_warnings(judged, records)
    yield from _without_output_warnings(results)


def _without_output_warnings(results: Results) -> Iterator[Prose]:
    """For the models with several outputs, the label sets that none of those is named after."""
    judges_by_outputs: dict[tuple[str, ...], list[str]] = {}
    for name, judge_info in results.judges.items():
        if "outputs" in judge_info:
            judges_by_outputs.setdefault(tuple(judge_info["outputs"]), []).append(name)
    for outputs, judges in judges_by_outputs.items():
        for corpus in results.corpora.values():
            if others := [name for name in corpus.labels if name not in outputs]:
                yield Prose(
                    f"No output of {listing(judges, 3)} is scored under {listing(others)} of {corpus.name}: "
                    "each is scored only under the label set of its name. To score one under every label "
                    f"set, evaluate the model with judge.positive={outputs[0]}",
                    "warning",
                )


def _status_rates(judge_records: Records) -> list[Record | None]:
    """The rate of each status that leaves a row without a verdict."""
    return [judge_records.get(f"{status}_rate") for status in STATUSES[1:]]


def _lacks_verdicts(judge_records: Records) -> bool:
    return any(record and record["value"] for record in _status_rates(judge_records))


def _left_out_table(results: Results, records: Records) -> Table:
    verdicts_missing = any(_lacks_verdicts(judged.own(records)) for judged in results.judged)
    has_llm = any("mode" in about_judge(results, judged) for judged in results.judged)
    show_statuses = verdicts_missing or has_llm
    anything_lost = verdicts_missing
    rows = []
    for judged in results.judged:
        judge_records = judged.own(records)
        counts = [judge_records.value("trained_on"), judge_records.value("truncated")]
        anything_lost |= any(counts)
        row: Row = [judged.title, judged.corpus.name, *map(count, counts)]
        if show_statuses:
            row += map(_rate_cell, _status_rates(judge_records))
            row.append(_rate_cell(judge_records.get("mean_retries")))
        if show_statuses or any(counts):
            rows.append(row)
    header = ["judge", "corpus", "trained on, so left out", "text cut short"]
    note = "A text cut short is still scored."
    if show_statuses:
        header += [*(status.replace("_", " ") for status in STATUSES[1:]), "mean retries"]
        caveat = "A row without a verdict counts in no score, except where this report says that it does."
        note = f"{caveat} {note}"
    return Table(
        "Rows left out or cut short",
        header,
        rows,
        note,
        headline=anything_lost and len(rows) < 9,
        folded=len(rows) > 12,
    )


def _unscored_warnings(judged: Judged, records: Records) -> Iterator[Prose]:
    """Label sets that don't fit the judge, replies cut off, and a corpus that it was wholly trained on."""
    fitting = [labels.name for labels in scorable(judged)]
    unfit = [name for name in judged.corpus.labels if name not in fitting]
    if judged.is_output:
        unfit = [name for name in unfit if name == judged.task]
    if unfit:
        yield Prose(
            f"{judged.title} is not scored under {listing(unfit)} of "
            f"{judged.corpus.name}: its classes differ.",
            "warning",
        )
    if cut_off := judged.own(records).value("cut_off"):
        yield Prose(
            f"{cut_off:,} replies of {judged.title} ended at max_tokens without an answer. Raise it.",
            "warning",
        )
    if 2 * (improbable := int(judged.detail("improbable").eq(True).sum())) > judged.asked.sum():
        yield Prose(
            f"For {improbable:,} rows of {judged.corpus.name}, {judged.title} gives the allowed answers "
            "almost none of its probability: it would write something else. Its verdicts there may mean "
            "little.",
            "warning",
        )
    if not judged.asked.any():
        yield Prose(
            f"{judged.title} was trained on every one of these rows of "
            f"{judged.corpus.name}, so it has no score there.",
            "warning",
        )
