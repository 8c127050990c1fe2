"""The first section of a `legal` report: how each ladder agrees with the labels."""

from collections.abc import Iterator, Mapping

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
from labelprobe.reporting.methods import joined
from labelprobe.reporting.page import (
    Answer,
    Block,
    Figure,
    Prose,
    as_percent,
    cell,
    is_defined,
    number,
    with_interval,
)
from labelprobe.reporting.plots import dots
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
    if figure := _kappa_figure(view):
        yield figure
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
        highest = max(kappas.values(), key=lambda kappa: kappa["value"])
        yield Prose(
            f"Under no approach that was tried is {judge} clearly better than chance. "
            f"Its highest kappa is {with_interval(highest)}. "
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


def ladder_answer(view: View) -> Answer:
    """Whether the first ladder beats chance or, without labels, how much it calls punishable."""
    judge = view.setup.ladders[0] if view.setup.ladders else None
    question = f"Can {judge or 'a judge'} tell which posts are punishable?"
    if judge is None:
        kappas = {name: view.score("kappa", name, None) for name in view.results.judges}
        known = [f"{with_interval(kappa)} for {name}" for name, kappa in kappas.items() if is_defined(kappa)]
        sentences = ["No LLM was asked.", *([f"Kappa with the labels is {joined(known)}."] if known else [])]
        return Answer(
            question,
            sentences,
            dots("references", view.titled("Kappa") + ".", "kappa", {"": kappas}, ("chance", 0)),
        )
    if findings := list(_agreement_finding(view, judge)):
        return Answer(question, [finding.text for finding in findings], _kappa_figure(view))
    shares = _defined({": ".join(RUNGS[name]): view.flagged(judge, name) for name in view.approaches})
    sentences = ["That can't be told without posts of both kinds that have a label and a verdict."]
    for name, share in list(shares.items())[:1]:
        sentences.append(f"Asked by {name}, it calls {as_percent(share)} of the posts punishable.")
    return Answer(
        question, sentences, dots("flagged", "Posts called punishable.", "share of posts", {"": shares})
    )


def _kappa_figure(view: View) -> Figure | None:
    series = {
        judge: {
            ": ".join(RUNGS[approach]): view.score("kappa", judge, approach) for approach in view.approaches
        }
        for judge in view.setup.ladders
    }
    svm = view.reference("svm")
    svm_kappa = view.cell("kappa", svm, None).value if svm else None
    line = ("chance", 0.0) if svm_kappa is None else ("SVM baseline", svm_kappa)
    return dots("ladder", view.titled("Kappa by approach") + ".", "kappa", series, line)
