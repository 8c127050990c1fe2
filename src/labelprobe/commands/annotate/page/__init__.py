"""The report of `annotate`: what was kept and why not, how the judges agree, and how the labels changed."""

from labelprobe.commands.annotate.metrics import Annotation, add_annotation
from labelprobe.commands.annotate.page.answer import annotate_answer
from labelprobe.commands.annotate.page.comparisons import (
    agreement_blocks,
    flip_section,
    human_blocks,
    judge_scores,
)
from labelprobe.commands.annotate.page.kept import kept_blocks, rows_kept
from labelprobe.commands.annotate.page.texts import example_blocks, label_sheet
from labelprobe.errors import listing
from labelprobe.metrics.records import Records
from labelprobe.metrics.results import Results
from labelprobe.reporting.page import Page, Section
from labelprobe.reporting.row_table import row_table
from labelprobe.reporting.sections.about import about_section
from labelprobe.reporting.sections.policies import wording
from labelprobe.reporting.sections.traces import chain_section


def present(results: Results, records: Records) -> Page:
    """Add the figures of an `annotate` run to the records, and lay out its report."""
    annotation = Annotation.of(results)
    add_annotation(records, annotation)
    sections = [
        Section("Rows kept", kept_blocks(results, records, annotation)),
        Section(
            "Agreement between the judges" if len(annotation.judges) > 1 else "Rows without a verdict",
            agreement_blocks(results, records, annotation),
        ),
        *(flip_section(records, annotation, original) for original in annotation.originals),
    ]
    if annotation.corpus.labels:
        sections.append(Section("Each judge alone", [judge_scores(records, annotation)]))
    if annotation.human:
        sections.append(Section("Against the human-labelled rows", list(human_blocks(records, annotation))))
    sections.append(Section("Examples", list(example_blocks(annotation))))
    if policy := annotation.consensus.labels.policy:
        sections.append(Section("The policy", [wording("Its wording", policy)]))
    return Page(
        f"{annotation.corpus.name} re-annotated by {listing(results.judges, 3)}",
        annotate_answer(results, records, annotation, sections[0]),
        [*sections, chain_section(results), about_section(results)],
        {"labels": label_sheet(annotation)},
        weighs_samples=True,
        rows=row_table(results, new_labels=[annotation.consensus.labels]),
        methods=[
            "The rows were labelled anew by models, keeping those on which the judges agreed "
            "[@bergerhefetz-annotation]."
            if len(annotation.judges) > 1
            else "The rows were labelled anew by a model.",
            rows_kept(results, annotation.view_of(records), annotation),
        ],
    )
