"""The report of `review`: the sample of flips, and whom the reviewer sided with."""

from collections.abc import Iterator
from dataclasses import replace

import pandas as pd

from labelprobe.commands.review.metrics.flips import STATES, Review, add_review
from labelprobe.metrics.agreement import add_pair, shared_classes
from labelprobe.metrics.records import Records
from labelprobe.metrics.results import Results, slices
from labelprobe.reporting.page import (
    Answer,
    Block,
    Cell,
    Page,
    Prose,
    Section,
    Table,
    Texts,
    as_percent,
    cell,
    count,
    is_defined,
)
from labelprobe.reporting.plots import counts, dots
from labelprobe.reporting.sections.about import INTERVALS, about_section, which_rows
from labelprobe.reporting.sections.agreement import shared_vote_remarks
from labelprobe.reporting.sections.scores import EXAMPLES


def review_sections(results: Results, records: Records, review: Review) -> list[Section]:
    """The sections that are particular to a review.

    Until the answers are back, the page shows no text: the reviewer may well open it.
    """
    drawn = Section("The sample", list(_sample(results, records, review)))
    if not review.returned:
        return [drawn]
    answers = [*_sides(records, review), *_by_slice(records, review), *_examples(review)]
    return [Section("Whom the reviewer sided with", answers), drawn]


def _direction(name: str | None) -> str:
    return name.replace("->", " to ") if name else "(all)"


def _sample(results: Results, records: Records, review: Review) -> Iterator[Block]:
    """What was drawn in each direction and, once answers are back, how many labels they change."""
    first, second = review.pair
    settings = results.run.info["review"]
    both = (records.get("flips") or {})["n"]
    if not len(review.drawn):
        yield Prose(
            f"{first.name} and {second.name} differ on none of the {both:,} rows that both cover, "
            "so there is nothing to review.",
            "warning",
        )
        return
    yield Prose(
        f"Out of {which_rows(results, review.corpus)}, {first.name} and {second.name} both cover {both:,} "
        f"and differ on {records.value('flips'):,}. The sheet holds {len(review.drawn):,}, and asks: "
        f"{settings['question']}",
        "finding",
    )
    yield from shared_vote_remarks(list(review.corpus.labels.values()))
    metrics = ["flips", "sampled"]
    note = ""
    if review.returned:
        metrics += STATES
        note = "Unsure and blank rows count in no share; a row that was deleted is blank."
    rows = [
        [_direction(name), *(count(records.value(metric, class_=name)) for metric in metrics)]
        for name, _ in review.directions()
    ]
    yield Table(
        "Flips drawn", [f"{first.name} to {second.name}", *metrics], rows, note, headline=len(rows) <= 13
    )
    if review.returned:
        base = review.drawn.labels[settings["override"]].among(shared_classes(first, second) or ())
        answers = review.answers["answer"]
        changed = int((answers.notna() & (answers != base.values)).sum())
        yield Prose(
            f"labels.jsonl is {base.name} with the answers in place, which changes {changed:,} labels.",
            "finding",
        )


def _header(review: Review) -> list[str | tuple[str, ...]]:
    names = [labels.name for labels in review.pair]
    if review.can_reject_both:
        names.append("neither")
    return [("sided with", name) for name in names]


def _shares(records: Records, review: Review, metric: str = "sided_with") -> list[Cell]:
    """The number of answers, then the share for each side."""
    shares = [records.get(metric, **keys) for _, keys in review.sides()]
    if review.can_reject_both:
        shares.append(records.get(f"{metric}_neither"))
    return [count((shares[0] or {})["n"]), *(cell(record, shaded=True) for record in shares)]


def _sides(records: Records, review: Review) -> Iterator[Block]:
    """The table of whom the answers side with, by the direction of the flip."""
    first, second = review.pair
    rows = [
        [_direction(name), *_shares(records.under(class_=name), review)] for name, _ in review.directions()
    ]
    rows.append(["(weighted by flips)", *_shares(records, review, "sided_with_weighted")])
    note = (
        "The sample takes as many rows of a rare direction as of a common one, so only the weighted line "
        f"stands for all flips. Rows on which the two sets agree were not reviewed. {INTERVALS}"
    )
    header = [f"{first.name} to {second.name}", "answers", *_header(review)]
    yield Table("Answers by direction", header, rows, note, headline=True)


def _by_slice(records: Records, review: Review) -> Iterator[Block]:
    """A table for each slice column. Within a direction, the slices with the most answers come first."""
    first, second = review.pair
    for column in review.drawn.columns:
        column_slices = [where for where, _ in slices(review.drawn) if where and column in where]
        rows: list[list[Cell | str]] = []
        for name, _ in review.directions():
            views = [(where[column], records.under(class_=name, slice=where)) for where in column_slices]
            for value, view in sorted(views, key=lambda pair: -(pair[1].value("answer_share") or 0)):
                answer_share = view.get("answer_share")
                if answer_share:
                    size, *shares = _shares(view, review)
                    rows.append([_direction(name), value or "(blank)", size, cell(answer_share), *shares])
        header = [
            f"{first.name} to {second.name}",
            column,
            "answers",
            "share of the direction",
            *_header(review),
        ]
        yield Table(f"Answers by {column}", header, rows, headline=len(rows) <= 20, folded=len(rows) > 60)


def answer_sheet(review: Review) -> pd.DataFrame:
    """The sampled rows with both their labels, which the reviewer did not see, and the answers."""
    label_columns = [labels.values.rename(f"labels.{labels.name}") for labels in review.pair]
    return pd.concat([review.drawn.rows[["id", "text"]], *label_columns, review.answers], axis=1)


def _examples(review: Review) -> Iterator[Block]:
    """For each label set, a few texts on which the reviewer sided with it."""
    rows = review.drawn.rows.join(review.answers).sort_values("code")
    for labels, _ in review.sides():
        sided = rows[rows["answer"] == labels.values[rows.index]].head(EXAMPLES)
        items = []
        for row in sided.itertuples():
            remarks = [remark for remark in (row.category, row.note) if pd.notna(remark)]
            items.append((row.text, "; ".join([f"id {row.id}: {row.answer}", *remarks])))
        if items:
            yield Texts(f"Where the reviewer sided with {labels.name}", items)


def _answer(records: Records, review: Review) -> Answer:
    first, second = review.pair
    question = f"Where {first.name} and {second.name} differ, which does a reviewer side with?"
    if not len(review.drawn):
        return Answer(question, ["They differ on no row, so there is nothing to ask."])
    sides = {labels.name: records.get("sided_with_weighted", **keys) for labels, keys in review.sides()}
    one, other = sides.values()
    if not (is_defined(one) and is_defined(other)):
        lack = "some directions have no answer" if review.returned else "no answers are back"
        drawn = (
            f"The sheet holds {len(review.drawn):,} of the {records.value('flips'):,} rows on which they "
            "differ."
        )
        sizes = {
            _direction(name): records.value("sampled", class_=name) for name, _ in review.directions() if name
        }
        bars = counts("drawn", f"The flips drawn, from {first.name} to {second.name}.", "rows", sizes)
        return Answer(question, [f"That can't be told yet, as {lack}.", drawn], bars)
    estimate = (
        f"From {one['n']:,} answers, the reviewer sides with {first.name} on an estimated "
        f"{as_percent(one)} of all flips, and with {second.name} on {as_percent(other)}."
    )
    ahead = [name for name, share in zip(sides, (one, other), strict=True) if share["low"] > 0.5]
    verdict = (
        f"So that is {ahead[0]} on most flips." if ahead else "That does not show either to win most flips."
    )
    picture = dots("sides", "Whom the reviewer sides with.", "share of all flips", {"": sides}, ("half", 0.5))
    return Answer(question, [estimate, verdict], picture)


def present_flips(results: Results, records: Records) -> Page:
    """Add the figures of a review of flips to the records, and lay out its report."""
    review = Review.of(results)
    records = review.view_of(records)
    # Flips are drawn and counted as they stand, even where one side is a sample.
    add_pair(
        records, review.corpus, *(replace(labels, strata=None) for labels in review.corpus.labels.values())
    )
    add_review(records, review)
    first, second = review.pair
    return Page(
        f"Review of {first.name} against {second.name} on {review.corpus.name}",
        _answer(records, review),
        [*review_sections(results, records, review), about_section(results)],
        {"answers": answer_sheet(review)} if review.returned else {},
        methods=[
            f"{len(review.drawn):,} rows on which {first.name} and {second.name} differ were drawn at "
            "random within each direction, for a reviewer who saw neither label "
            "[@bergerhefetz-annotation]."
        ],
    )
