"""The report of a training run or a study."""

from labelprobe.commands.train.metrics import add_study
from labelprobe.commands.train.page.study import study_sections
from labelprobe.commands.train.page.training import training_section
from labelprobe.errors import listing
from labelprobe.metrics.records import Records
from labelprobe.metrics.results import Results
from labelprobe.metrics.scores import add_all_scores
from labelprobe.metrics.shift import Shift, add_shift, distinct_fits
from labelprobe.metrics.variants import ShiftSource
from labelprobe.reporting.page import Page, Prose, Section
from labelprobe.reporting.sections.about import about_section
from labelprobe.reporting.sections.scores import prediction_sheet, scored
from labelprobe.reporting.sections.shift import shift_section


def shifts_of(results: Results, records: Records) -> Section:
    """Account for the drops that the config asks for, once per arm whose mix they apply to."""
    shifts, planned = [], results.run.info["shifts"]
    for spec in planned:
        targets = results.arms(spec["target"])
        # Two shifts to one target differ only in their source, which no other key of a record holds.
        alike = (
            sum(all(each[key] == spec[key] for key in ("target", "labels", "aligned")) for each in planned)
            > 1
        )
        for arm, seeds in results.arms(spec["source"]).items():
            about = results.judges[seeds[0].judge]
            has_models = not all(each.get("baseline") for each in results.judges.values())
            if about.get("mix", "") in spec["mixes"] and not (about.get("baseline") and has_models):
                variant = ShiftSource(f"from {spec['source']} {spec['source_labels']}") if alike else None
                shifts.append(
                    Shift(
                        arm,
                        distinct_fits(results, seeds),
                        spec["source_labels"],
                        distinct_fits(results, targets[arm]),
                        spec["labels"],
                        spec["aligned"],
                        variant,
                    )
                )
                add_shift(records, shifts[-1])
    return shift_section(records, shifts)


def present_single(results: Results, records: Records) -> Page:
    account = results.run.info["training"]
    first, *others = scored(results, records)
    mix = " + ".join(f"{part['corpus']} ({part['labels']})" for part in account["data"])
    warnings = [Prose(text, "warning") for text in results.run.info.get("warnings", ())]
    sections = [
        Section(first.title, [*first.blocks, *warnings]),
        shifts_of(results, records),
        *others,
        training_section(account),
        about_section(results),
    ]
    return Page(
        f"{next(iter(results.judges))} trained on {mix}", sections, {"predictions": prediction_sheet(results)}
    )


def present_grid(results: Results, records: Records) -> Page:
    add_all_scores(results, records)
    tables = add_study(records, results)
    columns = [
        (column["mix"], column["corpus"], column["labels"])
        for column in results.run.config.get("columns", ())
    ]
    first, *others = study_sections(results, records, tables, columns)
    models = dict.fromkeys(about["model_name"] for about in results.judges.values())
    return Page(
        f"Study of {listing(models, 3)}",
        [first, shifts_of(results, records), *others, about_section(results)],
    )


def present(results: Results, records: Records) -> Page:
    return (present_grid if "cells" in results.run.info else present_single)(results, records)
