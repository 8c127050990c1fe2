"""The report of a training run or a study."""

from typing import Any

from labelprobe.commands.train.metrics import add_study
from labelprobe.commands.train.page.answer import study_answer
from labelprobe.commands.train.page.methods import training_methods
from labelprobe.commands.train.page.shifts import account_for_shifts
from labelprobe.commands.train.page.study import study_sections
from labelprobe.commands.train.page.training import training_section
from labelprobe.errors import listing
from labelprobe.metrics.records import Records
from labelprobe.metrics.results import Results
from labelprobe.metrics.scores import add_all_scores
from labelprobe.reporting.page import Page, Prose, Section
from labelprobe.reporting.row_table import row_table
from labelprobe.reporting.sections.about import about_section
from labelprobe.reporting.sections.judges_answer import judges_answer
from labelprobe.reporting.sections.scores import prediction_sheet, scored
from labelprobe.reporting.sections.threshold import threshold_section


def _title_of(part: dict[str, Any]) -> str:
    labels = f"{part['soft']} of {part['labels']}" if part.get("soft") else part["labels"]
    return f"{part['corpus']} ({labels})"


def present_single(results: Results, records: Records) -> Page:
    """The report of one model: its scores, any shifts, and how it was trained."""
    account = results.run.info["training"]
    tables, (first, *others) = scored(results, records)
    mix = " + ".join(_title_of(part) for part in account["data"])
    warnings = [Prose(text, "warning") for text in results.run.info.get("warnings", ())]
    sections = [
        Section(first.title, [*first.blocks, *warnings]),
        threshold_section(results, records),
        account_for_shifts(results, records),
        *others,
        training_section(account),
        about_section(results),
    ]
    model_name = next(iter(results.judges))
    home = account["data"][0]["corpus"], account["data"][0]["labels"]
    return Page(
        f"{model_name} trained on {mix}",
        judges_answer("How well does the model do on texts it has not seen?", results, records, tables, home),
        sections,
        {"predictions": prediction_sheet(results)},
        weighs_samples=True,
        rows=row_table(results),
        methods=training_methods(results),
    )


def present_grid(results: Results, records: Records) -> Page:
    """The report of a grid: the train-by-test table, any shifts, and the paired tests."""
    add_all_scores(results, records)
    tables = add_study(records, results)
    columns = [
        (column["mix"], column["corpus"], column["labels"])
        for column in results.run.config.get("columns", ())
    ]
    first, *others = study_sections(results, records, tables, columns)
    models = dict.fromkeys(judge["model_name"] for judge in results.judges.values())
    return Page(
        f"Study of {listing(models, 3)}",
        study_answer(results, tables, first),
        [
            first,
            threshold_section(results, records),
            account_for_shifts(results, records),
            *others,
            about_section(results),
        ],
        weighs_samples=True,
        rows=row_table(results, results.first_seeds()),
        methods=training_methods(results),
    )


def present(results: Results, records: Records) -> Page:
    """The report of a stored training run, whether of one model or of a grid."""
    if "cells" in results.run.info:
        return present_grid(results, records)
    return present_single(results, records)
