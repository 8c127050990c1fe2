"""The report of `relabel`: what was chosen, what it is expected to gain, and which labels it changes."""

from collections.abc import Iterator

from labelprobe.commands.relabel.metrics import Outcome, add_outcome
from labelprobe.metrics.agreement import shared_classes
from labelprobe.metrics.records import Records, significant
from labelprobe.metrics.results import Results
from labelprobe.metrics.samples import ESTIMATED
from labelprobe.reporting.page import (
    Answer,
    Block,
    Cell,
    Page,
    Prose,
    Row,
    Section,
    Table,
    cell,
    count,
    number,
    with_interval,
)
from labelprobe.reporting.plots import counts, dots
from labelprobe.reporting.row_table import row_table
from labelprobe.reporting.sections.about import about_section, name_of
from labelprobe.reporting.sections.agreement import pair_section
from labelprobe.reporting.sections.samples import design_warnings


def present(results: Results, records: Records) -> Page:
    """Add the figures of a `relabel` run to the records, and lay out its report."""
    outcome = Outcome.of(results)
    corpus = outcome.corpus
    records = records.under(corpus=corpus.name, rows="all")
    add_outcome(records, outcome)
    sections = [
        Section("The new labels", [*_summary(results, records, outcome), *_expectation(records, outcome)]),
        Section("The candidates", [_candidate_table(results)]),
        *(
            pair_section(records, corpus, old, outcome.new)
            for old in outcome.old
            if shared_classes(old, outcome.new)
        ),
        about_section(results),
    ]
    sheets = {"labels": results.run.table("labels")}
    method = (
        f"New labels were learnt from {outcome.learnt:,} answers by people; cross-validation chose the "
        f"learner ({results.run.info['relabelling']['candidates'][0]['name']}), and each answered row was "
        "scored "
        "by a learner chosen and fitted without it."
    )
    return Page(
        f"{corpus.name} relabelled",
        _answer(records, outcome),
        sections,
        sheets,
        weighs_samples=True,
        rows=row_table(results, new_labels=[outcome.new]),
        methods=[method],
    )


def _answer(records: Records, outcome: Outcome) -> Answer:
    question = "Are the new labels closer to people's than the old ones?"
    if outcome.check is None:
        sizes = {
            "people's answers": int(outcome.answered.sum()),
            "model-labelled": int((~outcome.answered).sum()),
        }
        sentences = [
            "That can't be told without a random sample of people's answers.",
            _who_labelled(outcome),
        ]
        return Answer(question, sentences, counts("labels", "Where the labels come from.", "rows", sizes))
    records = records.under(labels=outcome.check.name)
    scores = {
        labels.name: records.get("macro_f1", against=labels.name) for labels in (outcome.new, *outcome.rivals)
    }
    sentences = [
        "Against people's labels, the new ones are expected to have a macro-F1 of "
        f"{with_interval(scores[outcome.new.name])}."
    ]
    for old in outcome.rivals:
        gain = records.get("expected_gain", against=old.name, of="macro_f1") or {}
        size = "no clear difference" if not significant(gain) else "a gain" if gain["value"] > 0 else "a loss"
        sentences.append(f"Over {old.name}, that is {size}: {with_interval(gain)}.")
    if not outcome.rivals:
        sentences.append("There are no old labels to compare them with.")
    caption = f"Each label set against {outcome.check.name}."
    return Answer(question, sentences, dots("expected", caption, "macro-F1", {"": scores}))


def _who_labelled(outcome: Outcome) -> str:
    return (
        f"All {len(outcome.corpus):,} rows have a label. {outcome.answered.sum():,} are people's answers, "
        "and the rest are model-labelled."
    )


def _summary(results: Results, records: Records, outcome: Outcome) -> Iterator[Prose]:
    info = results.run.info["relabelling"]
    best = info["candidates"][0]
    answered = int(outcome.answered.sum())
    cut_off = "" if info["cut_off"] is None else f", with a cut-off of {info['cut_off']:.3g}"
    sentences = [
        _who_labelled(outcome),
        f"Cross-validation on {outcome.learnt:,} answers chose: {best['name']}{cut_off}.",
    ]
    if best["keeps"]:
        sentences.append("Nothing that was learnt did better.")
    if answered > outcome.learnt:
        sentences.append(
            f"The {answered - outcome.learnt:,} on test rows are not learnt, so that they can test a model."
        )
    for old in outcome.old:
        flips = records.value("flips", labels=old.name, against=outcome.new.name)
        if flips is not None:
            sentences.append(f"{flips:,} labels differ from {old.name}.")
    yield Prose(" ".join(sentences), "finding")
    for name, reason in info["unused"].items():
        yield Prose(f"The label set {name} is not used, as {reason}.", "warning")


def _expectation(records: Records, outcome: Outcome) -> Iterator[Block]:
    check = outcome.check
    if check is None:
        yield Prose(
            "Every answer is on a row that was picked, as a flip or as uncertain. So the choice may not suit "
            "the corpus, and no gain can be estimated. Add a random sample: review budget=200",
            "warning",
        )
        return
    records = records.under(labels=check.name)
    yield from design_warnings(outcome.corpus, check)
    if check.strata is None:
        yield Prose(
            f"Nothing says how the rows of {check.name} were chosen. These figures hold for the corpus only "
            "if that was at random.",
            "warning",
        )
    names = [outcome.new.name, *(labels.name for labels in outcome.rivals)]
    scores = [name for name in ESTIMATED if records.get(name, against=names[0])]
    rows: list[Row] = []
    for name in names:
        view = records.under(against=name)
        rows.append(
            [name, count((view.get("accuracy") or {})["n"]), *(cell(view.get(score)) for score in scores)]
        )
    note = (
        "An answered row is scored by the label that it gets when the learner and its cut-off are chosen and "
        "fitted without it. A sample's answers are weighted. Small figures are 95% intervals."
    )
    yield Table(
        f"Against {check.name}", ["labels", "answers", *map(name_of, scores)], rows, note, headline=True
    )


def _candidate_table(results: Results) -> Table:
    rows = [
        [each["name"], *(Cell(number(each[name]), each[name]) for name in ("flag_rate", "macro_f1"))]
        for each in results.run.info["relabelling"]["candidates"]
    ]
    note = (
        "These scores chose the first line, and so flatter it. A one-way learner keeps each old class that "
        "no answer overturns. A dash means the likelier class, or a cut-off under 0.5 if that would flag "
        "too few."
    )
    return Table(
        "Cross-validated macro-F1", ["candidate", "flags per expected positive", "macro-F1"], rows, note
    )
