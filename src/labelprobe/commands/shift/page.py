"""The report of `shift`."""

from labelprobe.metrics.records import Records
from labelprobe.metrics.results import Results
from labelprobe.metrics.scores import add_statuses
from labelprobe.metrics.shift import Shift, add_shift, distinct_fits
from labelprobe.reporting.page import Page, Section, Table
from labelprobe.reporting.row_table import row_table
from labelprobe.reporting.sections.about import about_section
from labelprobe.reporting.sections.left_out import left_out, one_class_warning
from labelprobe.reporting.sections.shift import shift_answer, shift_section


def present(results: Results, records: Records) -> Page:
    """Add the records of each judge's drop and its causes, and lay out the report."""
    source, target = results.corpora
    label_names = results.run.info["shift"]
    target_arms = results.arms(target)
    shifts = [
        Shift(
            judge=arm,
            source=distinct_fits(results, seeds),
            source_labels=label_names["source"],
            target=distinct_fits(results, target_arms[arm]),
            labels=label_names["labels"],
            aligned=label_names["aligned"],
        )
        for arm, seeds in results.arms(source).items()
    ]
    for shift in shifts:
        add_shift(records, shift)
    for judged in results.judged:
        add_statuses(judged.own(records), judged)
    sections = [
        shift_section(records, shifts, first_is_answer=True),
        _rows_section(results, records),
        about_section(results),
    ]
    method = (
        f"The drop in balanced accuracy from {source} to {target} was split in two: the labels' effect, "
        f"which scores the same predictions on {target} under {label_names['aligned']} and under "
        f"{label_names['labels']}, and the texts' effect, which is the rest."
    )
    answer = shift_answer(records, shifts)
    rows = row_table(results)
    return Page(
        f"From {source} to {target}", answer, sections, weighs_samples=True, rows=rows, methods=[method]
    )


def _rows_section(results: Results, records: Records) -> Section:
    """Warnings about the verdicts, and the table of rows left out unless it is empty."""
    blocks = [*one_class_warning(results.judged), *left_out(results, records)]
    return Section("Rows", [block for block in blocks if not isinstance(block, Table) or block.rows])
