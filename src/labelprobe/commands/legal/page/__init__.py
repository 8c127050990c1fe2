"""The report of `legal`."""

from labelprobe.commands.legal.metrics import Setup, add_legal, by_task
from labelprobe.commands.legal.page.controls import contradiction_blocks, decoy_blocks
from labelprobe.commands.legal.page.details import annotator_blocks, law_blocks, stage_blocks, trace_blocks
from labelprobe.commands.legal.page.ladder import ladder_answer, ladder_blocks
from labelprobe.commands.legal.page.view import RUNGS, View
from labelprobe.corpus.label_set import LabelSet
from labelprobe.errors import listing
from labelprobe.metrics.agreement import add_agreement
from labelprobe.metrics.records import Records
from labelprobe.metrics.results import Judged, Results
from labelprobe.reporting.page import Page, Section
from labelprobe.reporting.row_table import row_table
from labelprobe.reporting.sections.about import about_section
from labelprobe.reporting.sections.traces import chain_section


def present(results: Results, records: Records) -> Page:
    """Add a run's figures to `records`, and lay out its report."""
    (corpus,) = results.corpora.values()
    setup = Setup(**results.run.info["legal"])
    records = records.under(corpus=corpus.name, rows=results.rows_of(corpus.name))
    add_legal(records, results, setup)
    if len(setup.labels) > 1:
        add_agreement(records, corpus, [corpus.labels[name] for name in setup.labels])
    view = View(results, records, setup, by_task(results))
    blocks_by_title = {
        "The ladder": ladder_blocks(view),
        "Controls": [*contradiction_blocks(view), *decoy_blocks(view)],
        "Stages": stage_blocks(view),
        "Annotators": annotator_blocks(view),
        "Traces": trace_blocks(view),
        "The law as the model got it": law_blocks(view),
    }
    sections = [
        Section(title, [block for block in blocks if getattr(block, "rows", True)])  # No empty tables.
        for title, blocks in blocks_by_title.items()
    ]
    method = (
        f"Models were asked whether each post is punishable under {setup.law}, with more and more of the "
        f"law in the prompt [@ludwig2025conditioning]. The approaches were {listing(view.approaches)}."
    )
    first_wordings = [
        variants[0] for (_, task), variants in view.tasks.items() if task is None or task in RUNGS
    ]

    def gold(judged: Judged) -> list[LabelSet]:
        return [corpus.labels[name] for name in setup.gold_of(judged.task)]

    return Page(
        f"{setup.law}, on {corpus.name}",
        ladder_answer(view),
        [*sections, chain_section(results), about_section(results)],
        rows=row_table(results, first_wordings, gold),
        methods=[method] if view.approaches else [],
    )
