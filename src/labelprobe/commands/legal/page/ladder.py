"""The first section of a `legal` report: how each ladder agrees with the labels."""

from collections.abc import Iterator, Mapping
from typing import Any

from labelprobe.commands.legal.page.controls import above_chance
from labelprobe.commands.legal.page.tables import (
    common_reference_table,
    common_table,
    detail_tables,
    ladder_table,
    reference_table,
    unanswered_table,
)
from labelprobe.commands.legal.page.view import RUNGS, View
from labelprobe.errors import listing
from labelprobe.metrics.records import Record
from labelprobe.reporting.figures import GREY, label
from labelprobe.reporting.page import Block, Figure, Prose, cell, number
from labelprobe.reporting.sections.about import which_rows
from labelprobe.reporting.sections.lexicon import unsegmented_warning
from labelprobe.reporting.sections.traces import NO_ADVICE, other_law_warning

WELL_COVERED = 0.9


def ladder_blocks(view: View) -> Iterator[Block]:
    """The findings, tables and figure of how each ladder agrees with the labels."""
    setup = view.setup
    (corpus,) = view.results.corpora.values()
    against = f"against {listing(setup.labels)}" if setup.labels else "which have no labels to score against"
    yield Prose(
        f"{NO_ADVICE} The figures are of {which_rows(view.results, corpus)} of {corpus.name}, {against}."
    )
    if setup.other_law:
        yield other_law_warning(f"the catalog's labels of {corpus.name}", setup.other_law, setup.law)
    if view.reference("svm") or view.reference("list"):
        consequence = "The SVM baseline and the list of groups find no words there."
        yield from unsegmented_warning(corpus.rows["text"], consequence)
    for judge in setup.ladders:
        yield from _agreement_finding(view, judge)
        yield from _warnings(view, judge)
    yield ladder_table(view)
    yield common_table(view)
    if setup.labels and view.approaches:
        yield _kappa_figure(view)
    yield common_reference_table(view)
    yield reference_table(view)
    yield from detail_tables(view)
    yield unanswered_table(view)


def _defined(records: Mapping[str, Record | None]) -> dict[str, Record]:
    return {name: record for name, record in records.items() if record and record["value"] is not None}


def _agreement_finding(view: View, judge: str) -> Iterator[Prose]:
    """Under how many approaches a ladder beats chance, and under which it does best."""
    kappas = _defined({approach: view.score("kappa", judge, approach) for approach in view.approaches})
    if not kappas:
        return
    better = [approach for approach, kappa in kappas.items() if above_chance(kappa)]
    if not better:
        yield Prose(
            f"{judge} agrees with the labels clearly better than chance under no approach that was tried. "
            "These rows give no reason to trust its reading of the offence.",
            "finding",
        )
        return
    common_kappas = _defined({approach: view.common_kappa(judge, approach) for approach in better})
    ranked = common_kappas or kappas  # An approach must not come first by leaving out the hard rows.
    candidates = [approach for approach in better if approach in ranked]
    best = max(candidates, key=lambda approach: ranked[approach]["value"])
    finding = (
        f"{judge} agrees with the labels better than chance under {len(better)} of {len(kappas)} "
        f"approaches, most under {best}: kappa {number(ranked[best]['value'])} ({cell(ranked[best]).detail})"
    )
    if common_kappas:
        finding += f" on the {ranked[best]['n']:,} rows that every approach answers"
    finding += "."
    if svm := view.reference("svm"):
        finding += f" The SVM baseline has {view.cell('kappa', svm, None).text} on all rows."
    if len(kappas) > 1:
        finding += " The best of several was picked on these same rows, so expect less on new ones."
    yield Prose(finding, "finding")


def _warnings(view: View, judge: str) -> Iterator[Prose]:
    """The approaches under which a ladder always says the same, or answers too few rows."""
    constant = []
    thinly_covered = []
    for approach in view.approaches:
        flagged = view.flagged(judge, approach)
        if flagged and flagged["value"] in (0, 1):
            constant.append(approach)
        coverage = view.records.value("coverage", judge=judge, task=approach) or 0
        if coverage < WELL_COVERED:
            thinly_covered.append(f"{approach} ({coverage:.0%})")
    if constant:
        yield Prose(f"{judge} gives every post the same verdict under {listing(constant)}.", "warning")
    if thinly_covered:
        yield Prose(
            f"{judge} has a verdict on under {WELL_COVERED:.0%} of the rows with {listing(thinly_covered)}. "
            "Those scores are of the answered rows alone, and do not compare with the others.",
            "warning",
        )


def _kappa_figure(view: View) -> Figure:
    ladders = view.setup.ladders
    approaches = view.approaches

    def draw(canvas: Any) -> None:
        canvas.set_size_inches(7, 1.3 + len(approaches) * (0.2 + 0.08 * len(ladders)))
        axes = canvas.subplots()
        axes.axvline(0, color="black", linewidth=0.6)
        for i, judge in enumerate(ladders):
            offset = 0.6 * ((i + 0.5) / len(ladders) - 0.5)
            kappas_by_y = {}
            for y, approach in enumerate(approaches):
                kappa = view.score("kappa", judge, approach)
                if kappa and kappa["low"] is not None:
                    kappas_by_y[y + offset] = kappa
            ys = list(kappas_by_y)
            values = [kappa["value"] for kappa in kappas_by_y.values()]
            lows = [kappa["low"] for kappa in kappas_by_y.values()]
            highs = [kappa["high"] for kappa in kappas_by_y.values()]
            (dots,) = axes.plot(values, ys, "o", label=label(judge, 40))
            axes.hlines(ys, lows, highs, color=dots.get_color())
        svm = view.reference("svm")
        svm_kappa = view.cell("kappa", svm, None).value if svm else None
        if svm_kappa is not None:
            axes.axvline(svm_kappa, color=GREY, linestyle=":", label="SVM baseline")
        axes.set_yticks(range(len(approaches)), [": ".join(RUNGS[approach]) for approach in approaches])
        axes.set(xlabel="kappa", ylim=(len(approaches) - 0.5, -0.5))
        canvas.legend(loc="outside upper center", ncols=3, frameon=False)

    return Figure("ladder", view.titled("Kappa by approach, with 95% intervals") + ".", draw)
