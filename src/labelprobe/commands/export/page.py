"""The report of `export`."""

from labelprobe.commands.export.metrics import add_comparison, comparisons, faults
from labelprobe.metrics.records import Record, Records
from labelprobe.metrics.results import Results
from labelprobe.reporting.page import Answer, Block, Page, Prose, Section, is_defined, with_interval
from labelprobe.reporting.plots import dots
from labelprobe.reporting.row_table import row_table
from labelprobe.reporting.sections.about import about_section
from labelprobe.reporting.sections.scores import prediction_sheet, scored
from labelprobe.reporting.sections.threshold import threshold_section


def present(results: Results, records: Records) -> Page:
    """Add the export's agreement with its original and both models' scores, and lay out the report."""
    info = results.run.info["export"]
    _, (scores, *others) = scored(results, records)
    findings = []
    figures: dict[str, Record | None] = {}
    for comparison in comparisons(results):
        add_comparison(records, comparison)
        view = comparison.view_of(records)
        if is_defined(agreement := view.get("agreement")):
            where = f" for {comparison.task}" if comparison.task else ""
            findings.append(
                f"The export gives the original's verdict{where} on "
                f"{round(agreement['value'] * agreement['n']):,} of {agreement['n']:,} texts: an "
                f"agreement of {with_interval(agreement, 3)}, and a "
                f"kappa of {with_interval(view.get('verdict_kappa'), 3)}. Probabilities differ by "
                f"{view.value('mean_probability_gap'):.2g} on average, and by "
                f"{view.value('largest_probability_gap'):.2g} at most."
            )
            figures |= {f"agreement{where}": agreement, f"kappa{where}": view.get("verdict_kappa")}
    blocks: list[Block] = [Prose(finding, "finding") for finding in findings]
    blocks += (Prose(f"The export is refused: {fault}.", "warning") for fault in faults(results, records))
    sections = [
        Section("Agreement with the original", blocks),
        threshold_section(results, records, with_choice=False),
        scores,
        *others,
        about_section(results),
    ]
    answer = Answer(
        "Does the export give the verdicts of the original?",
        findings[:1] or ["That can't be told, as no text has a verdict from both."],
        dots("agreement", "The export against the original.", "agreement", {"": figures}, ("the same", 1)),
    )
    return Page(
        f"Export of {info['source']}: {info['format']}, {info['precision']}",
        answer,
        sections,
        {"predictions": prediction_sheet(results)},
        weighs_samples=True,
        rows=row_table(results),
        methods=[
            f"The model was exported as {info['format']} in {info['precision']}, and compared with the "
            "original."
        ],
    )
