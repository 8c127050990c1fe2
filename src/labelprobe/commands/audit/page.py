"""A corpus's alarms, sizes, duplicates and doubtful labels."""

from collections.abc import Iterator

import pandas as pd

from labelprobe.commands.audit.duplicates import SIMILARITY
from labelprobe.commands.audit.metrics import SPLITS, add_audit, conflicts
from labelprobe.corpus.types import Corpus
from labelprobe.errors import listing
from labelprobe.metrics.marks import MARK_RATIO, name_of_mark
from labelprobe.metrics.records import Records
from labelprobe.metrics.results import Results
from labelprobe.metrics.scores import add_statuses, errors_by_confidence, scorable
from labelprobe.reporting.page import (
    Block,
    Cell,
    Page,
    Prose,
    Section,
    Table,
    Texts,
    cell,
    count,
)
from labelprobe.reporting.sections.about import about_section
from labelprobe.reporting.sections.left_out import left_out
from labelprobe.reporting.sections.scores import EXAMPLES, error_texts

DOUBTFUL_SHOWN = 50


def audit_sections(results: Results, records: Records) -> list[Section]:
    views = [(corpus, records.under(corpus=name)) for name, corpus in results.corpora.items()]
    alarms = [Prose(f"{corpus.name}: {alarm}", "warning") for corpus, own in views for alarm in _alarms(own)]
    overlaps = [
        [
            each["corpus"],
            each["against"],
            cell(each),
            cell(
                records.get("near_overlap", corpus=each["corpus"], against=each["against"], rows=each["rows"])
            ),
        ]
        for each in records.select("overlap")
    ]
    return [
        Section(
            "Alarms",
            alarms
            or [
                Prose(
                    "No suspect run, give-away mark, conflicting label or overlap of splits was found.",
                    "finding",
                )
            ],
        ),
        *(
            Section(corpus.name, list(_corpus(own.under(rows=results.rows_of(corpus.name)), corpus)))
            for corpus, own in views
        ),
        Section(
            "Between corpora",
            [
                Table(
                    "Shared texts",
                    ["rows of", "that stand in", "as duplicates", "as near duplicates"],
                    overlaps,
                    headline=True,
                )
            ]
            if overlaps
            else [],
        ),
        Section("Labels most likely wrong", list(_doubtful(results, records))),
    ]


def _alarms(records: Records) -> Iterator[str]:
    for run in records.select("suspect_run"):
        yield (
            f"under {run['labels']}, {run['value']:,} consecutive labelled rows are all {run['class']}, "
            f"starting with number {int(run['slice']['position']):,} of the rows read "
            f"(id {run['slice']['first_id']}). Shuffled labels would hardly "
            "ever do that: the file is partly sorted, or that stretch was labelled in another way."
        )
    for mark in records.select("suspect_mark"):
        if mark["value"]:
            own = records.under(
                rows=mark["rows"], labels=mark["labels"], class_=mark["class"], slice=mark["slice"]
            )
            yield (
                f"under {mark['labels']}, {name_of_mark(mark['slice']['mark'])} nearly gives the class "
                f"away: it stands in {own.value('mark_rate'):.1%} of the {mark['class']} texts and "
                f"{own.value('mark_rate_elsewhere'):.1%} of the others. A model can learn that in place of "
                "the label's meaning."
            )
    for found in records.select("conflicts"):
        if found["value"]:
            yield (
                f"under {found['labels']}, {found['value']:,} text(s) stand "
                "more than once with different labels."
            )
    for metric, what in (
        ("split_overlap", "repeat a training text"),
        ("group_overlap", "share a group with a training row"),
    ):
        for found in records.select(metric):
            if found["value"]:
                yield f"{found['value']:,} {found['slice']['split']} row(s) {what}."


def _corpus(records: Records, corpus: Corpus) -> Iterator[Block]:
    sizes: list[list[Cell | str]] = [
        ["rows", cell(records.get("rows"))],
        ["groups", cell(records.get("groups"))],
    ]
    sizes += [[f"{split} rows", cell(records.get("split_rows", slice={"split": split}))] for split in SPLITS]
    sizes += [[f"dropped: {each['class']}", cell(each)] for each in records.select("dropped")]
    kinds = {
        "duplicates": "exact duplicates",
        "cleaned_duplicates": "duplicates once cleaned",
        "near_duplicates": "near duplicates",
    }
    sizes += [[name, cell(records.get(metric))] for metric, name in kinds.items()]
    for metric, name in (("split_overlap", "duplicate"), ("near_split_overlap", "near duplicate")):
        sizes += [
            [f"{each['slice']['split']} rows with a {name} in train", cell(each)]
            for each in records.select(metric)
        ]
    note = (
        "Duplicates count the rows beyond the first, and each kind includes the one "
        f"above. Near: {SIMILARITY:.0%} of five-character shingles shared."
    )
    yield Table(f"Size of {corpus.name}", ["", "count"], sizes, note, headline=True)
    counted = ("labelled", "positives", "conflicts", "longest_run")
    rows = [[name, *(cell(records.get(metric, labels=name)) for metric in counted)] for name in corpus.labels]
    yield Table(
        "Label sets",
        ["label set", "labelled", "positives", "texts with conflicting labels", "longest run"],
        rows,
        headline=True,
    )
    yield Table(
        "Class shares",
        ["label set", "class", "share"],
        [[each["labels"], each["class"], cell(each)] for each in records.select("class_share")],
    )
    points = ("min", "median", "p95", "max")
    lengths = [
        [unit, *(count(round(records.value(f"{point}_length", of=unit))) for point in points)]
        for unit in ("characters", "words")
    ]
    yield Table("Lengths", ["", "shortest", "median", "95th percentile", "longest"], lengths)
    yield Table(
        "Scripts",
        ["most letters are", "share of texts"],
        [[each["class"], cell(each)] for each in records.select("script_share")],
    )
    marks = []
    for ratio in records.select("mark_ratio"):
        own = records.under(labels=ratio["labels"], class_=ratio["class"], slice=ratio["slice"])
        rates = (cell(own.get(metric)) for metric in ("mark_rate", "mark_rate_elsewhere"))
        marks.append(
            [
                ratio["labels"],
                name_of_mark(ratio["slice"]["mark"]),
                ratio["class"],
                *rates,
                Cell(f"{ratio['value']:.1f}", ratio["value"]),
            ]
        )
    note = (
        "The ratio is the lower bound of the first rate over the upper bound of "
        f"the second; {MARK_RATIO} or more raises an alarm, or half of that if nearly all texts with the "
        "mark are of that class, or the reverse."
    )
    yield Table(
        "The most telling surface marks",
        ["label set", "mark", "class", "rate there", "rate elsewhere", "ratio"],
        marks,
        note,
    )
    for labels in corpus.labels.values():
        texts = list(conflicts(corpus, labels).groupby("key", sort=False).head(6).groupby("key", sort=False))[
            :EXAMPLES
        ]
        items = [
            (rows["text"].iloc[0], "; ".join(f"id {row.id}: {row.label}" for row in rows.itertuples()))
            for _, rows in texts
        ]
        yield Texts(f"Texts with conflicting labels under {labels.name}", items)


def _doubtful(results: Results, records: Records) -> Iterator[Block]:
    rows = [
        [each["corpus"], each["labels"], each["judge"], count(each["n"]), cell(each)]
        for each in records.select("disputed")
    ]
    if rows:
        note = (
            "Only predictions made without training on the row count. tables.xlsx ranks them "
            "all; a judge's doubt is a reason to look, not a correction."
        )
        yield Table(
            "Labels that a judge disputes",
            ["corpus", "label set", "judge", "rows judged", "disputed"],
            rows,
            note,
            headline=True,
        )
        yield from (block for block in left_out(results, records) if isinstance(block, Table))
    for judged in results.judged:
        for labels in scorable(judged):
            if judged.task in (None, labels.name):
                yield error_texts(
                    f"{judged.corpus.name} under {labels.name}, by {judged.judge}",
                    judged,
                    labels,
                    DOUBTFUL_SHOWN,
                )


def present(results: Results, records: Records) -> Page:
    corpora = list(results.corpora.values())
    add_audit(records.under(rows=results.rows_of(corpora[0].name)), corpora)
    doubtful = []
    for judged in results.judged:
        add_statuses(judged.own(records), judged)
        for labels in scorable(judged):
            if judged.task in (None, labels.name):
                errors = errors_by_confidence(judged, labels)
                both = int((labels.covered & judged.verdicts["label"].notna()).sum())
                judged.own(records).add("disputed", len(errors), both, labels=labels.name)
                doubtful.append(
                    errors.assign(corpus=judged.corpus.name, labels=labels.name, judge=judged.judge)
                )
    sheets = {"doubtful labels": pd.concat(doubtful)} if doubtful else {}
    return Page(
        f"Audit of {listing(results.corpora, 4)}",
        [*audit_sections(results, records), about_section(results)],
        sheets,
    )
