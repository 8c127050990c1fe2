"""A re-annotation: what was kept and why not, how the judges agree, and how the labels changed."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from labelprobe.commands.annotate.consensus import STAGES, confidences, outcomes
from labelprobe.commands.annotate.metrics import Annotation, add_annotation
from labelprobe.corpus.splits import sample
from labelprobe.errors import listing
from labelprobe.metrics.agreement import shared_classes
from labelprobe.metrics.records import Records
from labelprobe.metrics.results import Judged, Results, slices
from labelprobe.metrics.scores import arrow, scorable
from labelprobe.reporting.figures import BLUE, GREY
from labelprobe.reporting.page import (
    Block,
    Cell,
    Figure,
    Page,
    Prose,
    Section,
    Table,
    Texts,
    cell,
    count,
)
from labelprobe.reporting.sections.about import (
    INTERVALS,
    about_section,
    name_of,
    which_rows,
)
from labelprobe.reporting.sections.agreement import (
    MAX_PAIRS_IN_DETAIL,
    overview,
    pair_section,
)
from labelprobe.reporting.sections.left_out import left_out, one_class_warning
from labelprobe.reporting.sections.scores import EXAMPLES
from labelprobe.reporting.sections.traces import chain_section

_STEPS = {
    "rows": "all rows",
    "answered": "enough judges answered",
    "decided": "enough gave a class",
    "agreed": "enough gave the same class",
    "kept": "kept",
}
_SCORES = ("coverage", "accuracy", "balanced_accuracy", "f1", "macro_f1", "kappa")


def annotation_sections(results: Results, records: Records, annotation: Annotation) -> list[Section]:
    own, corpus, new = annotation.own(records), annotation.corpus, annotation.consensus.labels
    sections = [
        Section("Rows kept", [*_findings(results, own, annotation), *_funnel(own, annotation)]),
        Section("Agreement between the judges", [*_agreement(own, annotation), *_statuses(results, records)]),
    ]
    for original in annotation.originals:
        section = pair_section(own, corpus, original, new)
        summary = [
            replace(block, title=f"Flips from {original.name}") if isinstance(block, Table) else block
            for block in overview(own.under(labels=original.name), corpus, [original, new])
        ]
        sections.append(Section(section.title, [*summary, *section.blocks]))
    if corpus.labels:
        sections.append(Section("Each judge alone", [_alone(records, annotation)]))
    if annotation.human:
        sections.append(Section("Against the human-labelled rows", list(_human(own, annotation))))
    return [*sections, Section("Examples", list(_examples(annotation)))]


def _findings(results: Results, records: Records, annotation: Annotation) -> Iterator[Block]:
    new, needed, size = annotation.consensus.labels, annotation.consensus.needed, len(annotation.judges)
    floor = f", each with a confidence of {annotation.floor:g} or more" if annotation.floor else ""
    yield Prose(
        f"Of {which_rows(results, annotation.corpus)}, {records.value('kept'):,} are kept: those to which "
        f"{'at least ' * (needed < size)}{needed} of {size} judges gave the same class{floor}. "
        f"The label set is called {new.name} here, and is model-labelled.",
        "finding",
    )
    if failed := sum(int((outcomes(judged) == "failed").sum()) for judged in annotation.judges):
        written = (results.run.path / "labels.jsonl").exists()
        effect = (
            "They count as no vote" if written else "These figures are provisional and no labels were written"
        )
        yield Prose(f"{failed:,} calls failed. {effect}; the same command asks again.", "warning")
    if not new.covered.any():
        yield Prose("No row was kept, so nothing can be trained or scored on these labels.", "warning")
    elif missing := [name for name in new.classes if not (new.values == name).any()]:
        yield Prose(
            f"No kept row has the class {listing(missing)}, so no model can learn it here.", "warning"
        )
    yield from one_class_warning(annotation.judges)
    for judged in annotation.judges:
        voted = judged.codes(judged.classes) >= 0
        if annotation.floor and (silent := int((voted & np.isnan(confidences(judged))).sum())):
            yield Prose(
                f"{judged.title} gave no confidence on {silent:,} rows, so those votes fail min_confidence.",
                "warning",
            )
        if unread := int(judged.detail("unreadable").eq(True).sum()):
            yield Prose(f"{judged.title} can't read most letters of {unread:,} texts, but voted.", "warning")
    for (one, first), (other, second) in combinations(results.judges.items(), 2):
        if "mode" in first and all(
            first.get(key) == second.get(key) for key in ("model", "base_url", "adapter")
        ):
            yield Prose(f"{one} and {other} are one model, so they are no check on each other.", "warning")


def _funnel(records: Records, annotation: Annotation) -> Iterator[Block]:
    corpus, new = annotation.corpus, annotation.consensus.labels
    left = {title: records.value(step) for step, title in _STEPS.items()}
    steps: list[list[Cell | str]] = []
    for step, title in _STEPS.items():
        lost = {reason: records.value("set_aside", class_=reason) for reason in STAGES.get(step, ())}
        steps.append([title, count(left[title]), "; ".join(f"{k}: {n:,}" for k, n in lost.items() if n)])
    note = "A row is counted once, at the first step that it fails."
    yield Table("From all rows to kept rows", ["step", "rows left", "set aside"], steps, note, headline=True)
    yield Figure("funnel", "Rows left after each step.", lambda canvas: _draw_funnel(canvas, left))
    shares = [
        [
            labels.name,
            name,
            count(int((labels.values == name).sum())),
            cell(records.get("label_share", labels=labels.name, class_=name)),
            cell(records.get("kept_rate", labels=labels.name, class_=name)),
        ]
        for labels in (*corpus.labels.values(), new)
        for name in labels.classes
    ]
    header = ["label set", "class", "rows", "share of the set", "share kept"]
    note = "Where classes are kept unequally, part of the change in shares is selection, not relabelling."
    yield Table("Classes before and after", header, shares, f"{note} {INTERVALS}", headline=len(shares) <= 12)
    for column in corpus.columns:
        rows = [
            [where[column] or "(blank)", count(len(positions)), cell(records.get("kept_rate", slice=where))]
            for where, positions in slices(corpus)
            if where and column in where
        ]
        yield Table(f"Kept by {column}", [column, "rows", "share kept"], rows, folded=len(rows) > 40)


def _draw_funnel(canvas: Any, left: dict[str, int]) -> None:
    canvas.set_size_inches(6.4, 2.2)
    axes = canvas.subplots()
    bars = axes.barh(list(left), list(left.values()), 0.65, color=[*[GREY] * (len(left) - 1), BLUE])
    axes.bar_label(bars, fmt="{:,.0f}", padding=3)
    axes.invert_yaxis()
    axes.set_xlabel("rows")


def _agreement(records: Records, annotation: Annotation) -> Iterator[Block]:
    yield Prose("A pair's kappa is on the rows to which both gave a class, before any confidence floor.")
    for position, block in enumerate(overview(records, annotation.corpus, annotation.votes)):
        if position == 0 and isinstance(block, Table):
            header = ["judge", "against", "rows in both", "disputed", "share disputed", "kappa"]
            block = replace(block, title="Agreement between the judges", header=header)
        yield block
    pairs = list(combinations(map(annotation.answers, range(len(annotation.judges))), 2))
    for first, second in pairs if len(pairs) <= MAX_PAIRS_IN_DETAIL else ():
        pair, names = (
            records.under(labels=first.name, against=second.name),
            shared_classes(first, second) or (),
        )
        rows = [
            [one, *(cell(pair.get("answers", class_=arrow(one, other))) for other in names)] for one in names
        ]
        kappa = cell(pair.get("answer_kappa"))
        yield Table(
            f"Answers of {first.name} and {second.name}",
            [first.name, *((second.name, name) for name in names)],
            rows,
            f"Kappa over all of these answers: {kappa.text}"
            + f" ({kappa.detail})" * bool(kappa.detail)
            + ".",
        )


def _statuses(results: Results, records: Records) -> Iterator[Block]:
    note = "Implicit answers are among the undecided. A text cut short is still judged."
    for block in left_out(results, records):
        yield replace(block, note=note) if isinstance(block, Table) else block


def _alone(records: Records, annotation: Annotation) -> Table:
    rows = [
        [
            judged.title,
            labels.name,
            count((judged.own(records).get("accuracy", labels=labels.name) or {})["n"]),
            *(cell(judged.own(records).get(name, labels=labels.name)) for name in _SCORES),
        ]
        for judged in annotation.judges
        for labels in scorable(judged)
    ]
    note = (
        "Coverage is the share of the labelled rows to which the judge gave a class; the scores are on "
        "those, so lines with different coverage can't be compared."
    )
    return Table(
        "Each judge under the corpus's labels",
        ["judge", "labels", "rows", *map(name_of, _SCORES)],
        rows,
        note,
    )


def _human(records: Records, annotation: Annotation) -> Iterator[Block]:
    assert annotation.human
    human = annotation.human
    rows: list[list[Cell | str]] = []
    if not human.covered.any():
        yield Prose(f"{human.name} labels none of these rows, so nothing is checked against it.", "warning")
        return
    for old, inside, outside in annotation.overdrawn_flips():
        yield Prose(
            f"The rows that {human.name} labels are no random sample: {inside:.0%} of them are flips of "
            f"{old.name}, against {outside:.0%} of the others. Accuracy on them is not the corpus's.",
            "warning",
        )
    for labels in annotation.candidates:
        for name in (*human.classes, None):
            own = records.under(labels=human.name, against=labels.name, class_=name)
            found = [cell(own.get(metric)) for metric in ("coverage", "accuracy", "precision")]
            rows.append([labels.name, name or "(all)", count((own.get("accuracy") or {})["n"]), *found])
    note = (
        f"Of the rows that {human.name} puts in a class, coverage is the share that has a label, and "
        "accuracy the share of those that have the same. Precision is of the rows given that class. "
        "Where coverage differs, the lines are not on the same rows."
    )
    header = ["labels", "class", "rows in both", "coverage", "accuracy", "precision"]
    yield Table(f"Accuracy per class against {human.name}", header, rows, note, headline=len(rows) <= 15)


def _opinions(judged: Judged) -> pd.DataFrame:
    """Per row, the judge's class or why it gave none, with its confidence and rationale."""
    answer = judged.verdicts["label"].astype("str").fillna(outcomes(judged))
    return pd.DataFrame(
        {"answer": answer, "confidence": confidences(judged), "rationale": judged.detail("rationale")}
    )


def _examples(annotation: Annotation) -> Iterator[Block]:
    corpus, consensus = annotation.corpus, annotation.consensus
    opinions = {judged.title: _opinions(judged).set_index(corpus.rows["id"]) for judged in annotation.judges}

    def caption(row: str) -> str:
        parts = [f"id {row}"]
        for judge, frame in opinions.items():
            answer, confidence, rationale = frame.loc[row]
            stated = "" if pd.isna(confidence) else f" ({confidence:.2f})"
            parts.append(f"{judge}: {answer}{stated}" + ("" if pd.isna(rationale) else f", “{rationale}”"))
        return "; ".join(parts)

    kinds = {f"Kept as {name}": consensus.labels.values == name for name in consensus.labels.classes}
    kinds |= {f"Set aside: {why}": consensus.reasons == why for stage in STAGES.values() for why in stage}
    for title, mask in kinds.items():
        if mask.any():
            shown = sample(corpus.take(mask), EXAMPLES).rows
            yield Texts(title, [(row.text, caption(row.id)) for row in shown.itertuples()])


def label_sheet(annotation: Annotation) -> pd.DataFrame:
    """Each row with its old and new labels, and what every judge said of it."""
    corpus, consensus = annotation.corpus, annotation.consensus
    sheet = corpus.rows[["id", "text"]].assign(label=consensus.labels.values, reason=consensus.reasons)
    old = [labels.values.rename(f"labels.{name}") for name, labels in corpus.labels.items()]
    said = [_opinions(judged).add_prefix(f"{judged.title}.") for judged in annotation.judges]
    return pd.concat([sheet, *old, *said], axis=1)


def present(results: Results, records: Records) -> Page:
    annotation = Annotation.of(results)
    add_annotation(records, annotation)
    return Page(
        f"{annotation.corpus.name} re-annotated by {listing(results.judges, 3)}",
        [*annotation_sections(results, records, annotation), chain_section(results), about_section(results)],
        {"labels": label_sheet(annotation)},
    )
