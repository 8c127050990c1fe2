"""The report of `evaluate`."""

from dataclasses import replace

from labelprobe.errors import listing
from labelprobe.metrics.checks import Checked
from labelprobe.metrics.records import Records
from labelprobe.metrics.results import Results
from labelprobe.metrics.scores import class_scores
from labelprobe.reporting.page import Page, Prose, Section
from labelprobe.reporting.row_table import row_table
from labelprobe.reporting.sections.about import about_section
from labelprobe.reporting.sections.checks import check_sections
from labelprobe.reporting.sections.judges_answer import judges_answer
from labelprobe.reporting.sections.scores import prediction_sheet, scored
from labelprobe.reporting.sections.traces import chain_section


def present(results: Results, records: Records) -> Page:
    """Add the records of every judge's scores and checks, and lay out the report."""
    statuses = results.run.config.get("count_as_negative", ())
    recounted = [judged.counting_as_negative(statuses) for judged in results.judged]
    checked = Checked.of(replace(results, judged=recounted))
    epsilon = results.run.config.get("epsilon")
    tables, (overview, *corpus_sections) = scored(
        checked.main, records, None if epsilon is None else float(epsilon)
    )
    if statuses:
        warning = Prose(f"Rows with the status {listing(statuses)} are scored as negative.", "warning")
        overview = Section(overview.title, [warning, *overview.blocks])
    title = f"{listing(results.judges, 3)} on {listing(checked.main.corpora, 4)}"
    sections = [
        overview,
        *check_sections(checked, records, class_scores),
        *corpus_sections,
        chain_section(checked.main),
        about_section(results),
    ]
    who = "do the judges" if len(results.judges) > 1 else f"does {listing(results.judges)}"
    answer = judges_answer(f"How well {who} match the labels?", checked.main, records, tables)
    methods = [f"Rows with the status {listing(statuses)} were scored as negative."] if statuses else []
    if records.select("winning_rate"):
        methods.append(f"The alternative annotator test had an epsilon of {epsilon}.")
    sheets = {"predictions": prediction_sheet(results)}
    return Page(
        title, answer, sections, sheets, weighs_samples=True, rows=row_table(checked.main), methods=methods
    )
