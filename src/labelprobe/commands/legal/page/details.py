"""The later sections of a `legal` report: stages, annotators, traces, and the law itself."""

from collections.abc import Iterator

from labelprobe.commands.legal.page.tables import stage_table, target_table
from labelprobe.commands.legal.page.view import RUNGS, View
from labelprobe.prompts.legal.ladder import EXTRACTION, stage_task
from labelprobe.prompts.legal.packs import TARGET
from labelprobe.reporting.page import Block, Prose, Table, cell
from labelprobe.reporting.sections.agreement import overview
from labelprobe.reporting.sections.traces import trace_table


def stage_blocks(view: View) -> Iterator[Block]:
    """The tables of the target, of its stages if it has several, and of the other stages."""
    target_stages = view.setup.target_stages
    conduct = [name for name in view.setup.stages if name not in target_stages]
    yield target_table(view)
    yield stage_table(view, "Stages of the target", target_stages if len(target_stages) > 1 else [])
    yield stage_table(view, "Conduct and other stages", conduct)


def annotator_blocks(view: View) -> Iterator[Block]:
    """How far the annotators agree, on the final verdict and on each stage."""
    (corpus,) = view.results.corpora.values()
    if len(view.setup.labels) > 1:
        yield from overview(view.records, corpus, [corpus.labels[name] for name in view.setup.labels])
    kappas = [kappa for kappa in view.records.select("kappa", judge=None) if kappa["task"]]
    rows = [[kappa["task"], kappa["labels"], cell(kappa)] for kappa in kappas]
    yield Table("Agreement among annotators by stage", ["stage", "label sets", "mean kappa"], rows)


def trace_blocks(view: View) -> Iterator[Block]:
    """Each ladder's questions and answers under every approach, in the first paraphrase."""
    for judge in view.setup.ladders:
        for task in filter(view.asked, (*RUNGS, stage_task(EXTRACTION, TARGET))):
            yield trace_table(f"{judge}: {task}, paraphrase 0", view.tasks[judge, task][0])


def law_blocks(view: View) -> Iterator[Block]:
    """The norms and the stages of the pack, as they were put to the model."""
    setup = view.setup
    yield Prose(f"The pack's language is {setup.language}. On its own texts it says: {setup.credit}")
    rows = [
        [name, *(norm[key] or "" for key in ("title", "wording", "link"))]
        for name, norm in setup.norms.items()
    ]
    note = "text_file= takes the official wording. A simplified text is always the pack's own."
    yield Table("Norms", ["norm", "cited as", "wording used", "official wording"], rows, note)
    rows = [[name, title, ", ".join(setup.gold[name]) or "no gold"] for name, title in setup.stages.items()]
    yield Table("Stages", ["stage", "finding", "label sets"], rows, f"Punishable: {setup.rule}.")
