"""The report of `shift`."""

from labelprobe.metrics.records import Records
from labelprobe.metrics.results import Results
from labelprobe.metrics.scores import add_statuses
from labelprobe.metrics.shift import Shift, add_shift, distinct_fits
from labelprobe.reporting.page import Page, Section
from labelprobe.reporting.sections.about import about_section
from labelprobe.reporting.sections.left_out import left_out, one_class_warning
from labelprobe.reporting.sections.shift import shift_section


def present(results: Results, records: Records) -> Page:
    (source, target), labels = results.corpora, results.run.info["shift"]
    targets = results.arms(target)
    shifts = [
        Shift(
            arm,
            distinct_fits(results, seeds),
            labels["source"],
            distinct_fits(results, targets[arm]),
            labels["labels"],
            labels["aligned"],
        )
        for arm, seeds in results.arms(source).items()
    ]
    for each in shifts:
        add_shift(records, each)
    for judged in results.judged:
        add_statuses(judged.own(records), judged)
    rows = Section(
        "Rows",
        [
            block
            for block in (*one_class_warning(results.judged), *left_out(results, records))
            if getattr(block, "rows", True)
        ],
    )
    return Page(f"From {source} to {target}", [shift_section(records, shifts), rows, about_section(results)])
