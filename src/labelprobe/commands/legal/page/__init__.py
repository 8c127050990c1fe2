"""The report of `legal`."""

from collections.abc import Iterator
from typing import Any

from labelprobe.commands.legal.metrics import Setup, add_legal, by_task
from labelprobe.commands.legal.page.controls import (
    above_chance,
    contradiction_blocks,
    decoy_blocks,
)
from labelprobe.commands.legal.page.tables import (
    RUNGS,
    View,
    common_reference_table,
    common_table,
    detail_tables,
    ladder_table,
    reference_table,
    stage_table,
    target_table,
    unanswered_table,
)
from labelprobe.errors import listing
from labelprobe.metrics.agreement import add_agreement
from labelprobe.metrics.records import Records
from labelprobe.metrics.results import Results
from labelprobe.prompts.legal.ladder import EXTRACTION, stage_task
from labelprobe.prompts.legal.packs import TARGET
from labelprobe.reporting.figures import GREY, label
from labelprobe.reporting.page import (
    Block,
    Figure,
    Page,
    Prose,
    Section,
    Table,
    cell,
    number,
)
from labelprobe.reporting.sections.about import about_section, which_rows
from labelprobe.reporting.sections.agreement import overview
from labelprobe.reporting.sections.traces import (
    NO_ADVICE,
    chain_section,
    other_law_warning,
    trace_table,
)

WELL_COVERED = 0.9


def legal_page(results: Results, records: Records, setup: Setup) -> Page:
    view, (corpus,) = View(results, records, setup, by_task(results)), results.corpora.values()
    conduct = [name for name in setup.stages if name not in setup.target_stages]
    stages = [
        target_table(view),
        stage_table(
            view, "Stages of the target", setup.target_stages if len(setup.target_stages) > 1 else []
        ),
        stage_table(view, "Conduct and other stages", conduct),
    ]
    sections = {
        "The ladder": _ladder(view),
        "Controls": [*contradiction_blocks(view), *decoy_blocks(view)],
        "Stages": stages,
        "Annotators": _annotators(view),
        "Traces": _traces(view),
        "The law as the model got it": _law(view),
    }
    filled = [
        Section(title, [each for each in blocks if getattr(each, "rows", True)])
        for title, blocks in sections.items()
    ]
    return Page(f"{setup.law}, on {corpus.name}", [*filled, chain_section(results), about_section(results)])


def _ladder(view: View) -> Iterator[Block]:
    setup, (corpus,) = view.setup, view.results.corpora.values()
    against = f"against {listing(setup.labels)}" if setup.labels else "which have no labels to score against"
    yield Prose(
        f"{NO_ADVICE} The figures are of {which_rows(view.results, corpus)} of {corpus.name}, {against}."
    )
    if setup.other_law:
        yield other_law_warning(f"the catalog's labels of {corpus.name}", setup.other_law, setup.law)
    for judge in setup.ladders:
        yield from _findings(view, judge)
    yield ladder_table(view)
    yield common_table(view)
    if setup.labels and view.approaches:
        yield _figure(view)
    yield common_reference_table(view)
    yield reference_table(view)
    yield from detail_tables(view)
    yield unanswered_table(view)


def _findings(view: View, judge: str) -> Iterator[Prose]:
    kappas = {each: view.score("kappa", judge, each) for each in view.approaches}
    known = {each: record for each, record in kappas.items() if record and record["value"] is not None}
    if better := [each for each, record in known.items() if above_chance(record)]:
        common = {each: view.common_kappa(judge, each) for each in better}
        fair = {each: record for each, record in common.items() if record and record["value"] is not None}
        ranked = fair or known  # An approach must not come first by leaving out the hard rows.
        best = max((each for each in better if each in ranked), key=lambda each: ranked[each]["value"])
        svm = view.reference("svm")
        yield Prose(
            f"{judge} agrees with the labels better than chance under {len(better)} of {len(known)} "
            f"approaches, most under {best}: kappa {number(ranked[best]['value'])} "
            f"({cell(ranked[best]).detail})"
            + (f" on the {ranked[best]['n']:,} rows that every approach answers." if fair else ".")
            + (f" The SVM baseline has {view.cell('kappa', svm, None).text} on all rows." if svm else "")
            + " The best of several was picked on these same rows, so expect less on new ones."
            * (len(known) > 1),
            "finding",
        )
    elif known:
        yield Prose(
            f"{judge} agrees with the labels clearly better than chance under no approach that was tried. "
            "These rows give no reason to trust its reading of the offence.",
            "finding",
        )
    constant = [each for each in view.approaches if (view.flagged(judge, each) or {}).get("value") in (0, 1)]
    if constant:
        yield Prose(f"{judge} gives every post the same verdict under {listing(constant)}.", "warning")
    coverage = {each: view.records.value("coverage", judge=judge, task=each) for each in view.approaches}
    if thin := [
        f"{each} ({value or 0:.0%})" for each, value in coverage.items() if (value or 0) < WELL_COVERED
    ]:
        yield Prose(
            f"{judge} has a verdict on under {WELL_COVERED:.0%} of the rows with {listing(thin)}. "
            "Those scores are of the answered rows alone, and do not compare with the others.",
            "warning",
        )


def _figure(view: View) -> Figure:
    ladders, approaches = view.setup.ladders, view.approaches

    def draw(canvas: Any) -> None:
        canvas.set_size_inches(7, 1.3 + len(approaches) * (0.2 + 0.08 * len(ladders)))
        axes = canvas.subplots()
        axes.axvline(0, color="black", linewidth=0.6)
        for i, judge in enumerate(ladders):
            records = enumerate(view.score("kappa", judge, each) for each in approaches)
            points = [
                (y + 0.6 * ((i + 0.5) / len(ladders) - 0.5), each)
                for y, each in records
                if each and each["low"] is not None
            ]
            ys, (values, lows, highs) = (
                [y for y, _ in points],
                ([each[key] for _, each in points] for key in ("value", "low", "high")),
            )
            (dots,) = axes.plot(values, ys, "o", label=label(judge, 40))
            axes.hlines(ys, lows, highs, color=dots.get_color())
        svm = view.reference("svm")
        if svm and (value := view.cell("kappa", svm, None).value) is not None:
            axes.axvline(value, color=GREY, linestyle=":", label="SVM baseline")
        axes.set_yticks(range(len(approaches)), [": ".join(RUNGS[each]) for each in approaches])
        axes.set(xlabel="kappa", ylim=(len(approaches) - 0.5, -0.5))
        canvas.legend(loc="outside upper center", ncols=3, frameon=False)

    return Figure("ladder", view.titled("Kappa by approach, with 95% intervals") + ".", draw)


def _annotators(view: View) -> Iterator[Block]:
    (corpus,) = view.results.corpora.values()
    if len(view.setup.labels) > 1:
        yield from overview(view.records, corpus, [corpus.labels[name] for name in view.setup.labels])
    pairs = [each for each in view.records.select("kappa", judge=None) if each["task"]]
    rows = [[each["task"], each["labels"], cell(each)] for each in pairs]
    yield Table("Agreement among annotators by stage", ["stage", "label sets", "mean kappa"], rows)


def _traces(view: View) -> Iterator[Block]:
    for judge in view.setup.ladders:
        for task in filter(view.asked, (*RUNGS, stage_task(EXTRACTION, TARGET))):
            yield trace_table(f"{judge}: {task}, paraphrase 0", view.tasks[judge, task][0])


def _law(view: View) -> Iterator[Block]:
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


def present(results: Results, records: Records) -> Page:
    (corpus,), setup = results.corpora.values(), Setup(**results.run.info["legal"])
    records = records.under(corpus=corpus.name, rows=results.rows_of(corpus.name))
    add_legal(records, results, setup)
    if len(setup.labels) > 1:
        add_agreement(records, corpus, [corpus.labels[name] for name in setup.labels])
    return legal_page(results, records, setup)
