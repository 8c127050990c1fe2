"""The report of `audit`: a corpus's alarms, sizes, duplicates and doubtful labels."""

from collections.abc import Iterator
from itertools import islice

import pandas as pd

from labelprobe.commands.audit.duplicates import SIMILARITY
from labelprobe.commands.audit.metrics import (
    LENGTH_QUANTILES,
    SPLITS,
    add_audit,
    add_disputed,
    audited_label_sets,
    conflicts,
)
from labelprobe.corpus.label_set import LabelSet
from labelprobe.corpus.types import Corpus
from labelprobe.errors import listing
from labelprobe.metrics.marks import (
    LEAST_SHARE,
    MARK_RATIO,
    MOST_SENTENCES,
    caveat_of,
    further_marks,
    name_of_mark,
)
from labelprobe.metrics.records import Records
from labelprobe.metrics.results import Results
from labelprobe.metrics.scores import add_statuses
from labelprobe.reporting.page import (
    Answer,
    Block,
    Cell,
    Page,
    Prose,
    Row,
    Section,
    Table,
    Texts,
    as_percent,
    cell,
    count,
    is_defined,
)
from labelprobe.reporting.plots import counts, dots
from labelprobe.reporting.row_table import row_table
from labelprobe.reporting.sections.about import about_section, name_of
from labelprobe.reporting.sections.left_out import left_out
from labelprobe.reporting.sections.lexicon import unsegmented_warning
from labelprobe.reporting.sections.scores import EXAMPLES, error_texts

DOUBTFUL_SHOWN = 50
ALL_CLEAR = "No suspect run, give-away mark, conflicting label or overlap of splits was found."


def present(results: Results, records: Records) -> Page:
    """Add the records of the audit and of the labels that judges dispute, and lay out the report."""
    corpora = list(results.corpora.values())
    add_audit(records.under(rows=results.rows_of(corpora[0].name)), corpora)
    disputed = []
    for judged in results.judged:
        add_statuses(judged.own(records), judged)
        disputed += add_disputed(records, judged)
    sections = [_alarm_section(results, records)]
    for name, corpus in results.corpora.items():
        corpus_records = records.under(corpus=name, rows=results.rows_of(corpus.name))
        sections.append(Section(corpus.name, list(_corpus_blocks(corpus_records, corpus))))
    sections += [
        Section("Between corpora", list(_overlap_blocks(records))),
        Section("Labels most likely wrong", list(_disputed_blocks(results, records))),
        about_section(results),
    ]
    sheets = {"doubtful labels": pd.concat(disputed)} if disputed else {}
    method = (
        f"Two texts counted as near duplicates if they shared {SIMILARITY:.0%} of their five-character "
        "shingles."
    )
    title = f"Audit of {listing(results.corpora, 4)}"
    rows = row_table(results, gold=audited_label_sets)
    return Page(title, _answer(results, records, sections[0]), sections, sheets, rows=rows, methods=[method])


def _answer(results: Results, records: Records, alarms: Section) -> Answer:
    """How many alarms there are, and the first corpus's size and classes."""
    raised = len(alarms.blocks) + sum(len(corpus.warnings) for corpus in results.corpora.values())
    sentences = [f"Perhaps: the checks raise {raised:,} alarm(s), given below." if raised else ALL_CLEAR]
    corpus = next(iter(results.corpora.values()))
    view = records.under(corpus=corpus.name, rows=results.rows_of(corpus.name))
    sentences.append(
        f"Of the {len(corpus):,} rows of {corpus.name}, {view.value('near_duplicates'):,} repeat another's "
        "text, or nearly."
    )
    shares = [share for share in view.select("class_share") if is_defined(share)]
    if shares:
        first_set = [share for share in shares if share["labels"] == shares[0]["labels"]]
        rarest = min(first_set, key=lambda share: share["value"])
        sentences.append(
            f"Under {rarest['labels']}, the rarest class is {rarest['class']}, with {as_percent(rarest)}."
        )
    by_class = {f"{share['labels']}: {share['class']}": share for share in shares}
    sizes = {name: view.value(name) for name in ("rows", "duplicates", "near_duplicates")}
    picture = dots(
        "classes", f"The classes of {corpus.name}.", "share of labelled rows", {"": by_class}, ("", 0)
    )
    picture = picture or counts(
        "sizes", f"The rows of {corpus.name}.", "rows", {name_of(name): sizes[name] for name in sizes}
    )
    return Answer(f"Is anything wrong with {listing(results.corpora, 4)}?", sentences, picture)


def _alarm_section(results: Results, records: Records) -> Section:
    alarms = [
        Prose(f"{corpus.name}: {alarm}", "warning")
        for name, corpus in results.corpora.items()
        for alarm in _alarms(records.under(corpus=name))
    ]
    return Section("Alarms", alarms)


def _alarms(records: Records) -> Iterator[str]:
    """A sentence for each suspect run, give-away mark, conflict of labels and overlap of splits."""
    for run in records.select("suspect_run"):
        yield (
            f"under {run['labels']}, {run['value']:,} consecutive labelled rows are all {run['class']}, "
            f"starting with number {int(run['slice']['position']):,} of the rows read "
            f"(id {run['slice']['first_id']}). Shuffled labels would hardly "
            "ever do that: the file is partly sorted, or that stretch was labelled in another way."
        )
    for label_set in records.select("suspect_marks"):
        yield from _mark_alarms(records.under(rows=label_set["rows"], labels=label_set["labels"]))
    for conflict in records.select("conflicts"):
        if conflict["value"]:
            yield (
                f"under {conflict['labels']}, {conflict['value']:,} text(s) stand "
                "more than once with different labels."
            )
    for metric, what in (
        ("split_overlap", "repeat a training text"),
        ("group_overlap", "share a group with a training row"),
    ):
        for overlap in records.select(metric):
            if overlap["value"]:
                yield f"{overlap['value']:,} {overlap['slice']['split']} row(s) {what}."


def _mark_alarms(records: Records) -> Iterator[str]:
    """The sentences on one label set's give-away marks. A second script can bring dozens of them."""
    suspect = [mark for mark in records.select("suspect_mark") if mark["value"]]
    for mark in suspect[:MOST_SENTENCES]:
        mark_records = records.under(class_=mark["class"], slice=mark["slice"])
        yield (
            f"under {mark['labels']}, {name_of_mark(mark['slice']['mark'])} nearly gives the class "
            f"away: it stands in {mark_records.value('mark_rate'):.1%} of the {mark['class']} texts and "
            f"{mark_records.value('mark_rate_elsewhere'):.1%} of the others. A model can learn that in "
            f"place of the label's meaning.{caveat_of(mark['slice']['mark'])}"
        )
    if others := suspect[MOST_SENTENCES:]:
        yield f"under {others[0]['labels']}, {further_marks([mark['slice']['mark'] for mark in others])}"


def _corpus_blocks(records: Records, corpus: Corpus) -> Iterator[Block]:
    yield _size_table(records, corpus)
    yield _label_set_table(records, corpus)
    shares = [[share["labels"], share["class"], cell(share)] for share in records.select("class_share")]
    yield Table("Class shares", ["label set", "class", "share"], shares)
    yield _length_table(records)
    if records.get("unsegmented"):
        consequence = "The lengths in words leave them out."
        yield from unsegmented_warning(corpus.rows["text"], consequence, f"texts of {corpus.name}")
    scripts = [[share["class"], cell(share)] for share in records.select("script_share")]
    yield Table("Scripts", ["most letters are", "share of texts"], scripts)
    yield _mark_table(records)
    for labels in corpus.labels.values():
        yield _conflicting_texts(corpus, labels)


def _size_table(records: Records, corpus: Corpus) -> Table:
    rows: list[Row] = [["rows", cell(records.get("rows"))], ["groups", cell(records.get("groups"))]]
    for split in SPLITS:
        rows.append([f"{split} rows", cell(records.get("split_rows", slice={"split": split}))])
    for dropped in records.select("dropped"):
        rows.append([f"dropped: {dropped['class']}", cell(dropped)])
    rows += [
        ["exact duplicates", cell(records.get("duplicates"))],
        ["duplicates once cleaned", cell(records.get("cleaned_duplicates"))],
        ["near duplicates", cell(records.get("near_duplicates"))],
    ]
    for metric, name in (("split_overlap", "duplicate"), ("near_split_overlap", "near duplicate")):
        for overlap in records.select(metric):
            rows.append([f"{overlap['slice']['split']} rows with a {name} in train", cell(overlap)])
    note = (
        "Duplicates count the rows beyond the first, and each kind includes the one "
        f"above. Near: {SIMILARITY:.0%} of five-character shingles shared."
    )
    return Table(f"Size of {corpus.name}", ["", "count"], rows, note, headline=True)


def _label_set_table(records: Records, corpus: Corpus) -> Table:
    metrics = ("labelled", "positives", "conflicts", "longest_run")
    rows = []
    for name in corpus.labels:
        rows.append([name, *(cell(records.get(metric, labels=name)) for metric in metrics)])
    header = ["label set", "labelled", "positives", "texts with conflicting labels", "longest run"]
    return Table("Label sets", header, rows, headline=True)


def _length_table(records: Records) -> Table:
    rows = []
    for unit in ("characters", "words"):
        lengths = [records.value(f"{quantile}_length", of=unit) for quantile in LENGTH_QUANTILES]
        if None not in lengths:
            rows.append([unit, *(count(round(length)) for length in lengths)])
    return Table("Lengths", ["", "shortest", "median", "95th percentile", "longest"], rows)


def _mark_table(records: Records) -> Table:
    rows = []
    for ratio in records.select("mark_ratio"):
        mark_records = records.under(labels=ratio["labels"], class_=ratio["class"], slice=ratio["slice"])
        rows.append(
            [
                ratio["labels"],
                name_of_mark(ratio["slice"]["mark"]),
                ratio["class"],
                cell(mark_records.get("mark_rate")),
                cell(mark_records.get("mark_rate_elsewhere")),
                Cell(f"{ratio['value']:.1f}", ratio["value"]),
            ]
        )
    header = ["label set", "mark", "class", "rate there", "rate elsewhere", "ratio"]
    note = (
        "The ratio is the lower bound of the first rate over the upper bound of "
        f"the second; {MARK_RATIO} or more raises an alarm, or half of that if nearly all texts with the "
        "mark are of that class, or the reverse. Every character is tried; a letter, digit or emoji must "
        f"also stand in {LEAST_SHARE:.0%} of the class."
    )
    return Table("The most telling surface marks", header, rows, note, folded=len(rows) > 40)


def _conflicting_texts(corpus: Corpus, labels: LabelSet) -> Texts:
    """Some texts that have several labels, each with the ids and labels of its first six copies."""
    first_copies = conflicts(corpus, labels).groupby("key", sort=False).head(6)
    items = []
    for _, copies in islice(first_copies.groupby("key", sort=False), EXAMPLES):
        caption = "; ".join(f"id {row.id}: {row.label}" for row in copies.itertuples())
        items.append((copies["text"].iloc[0], caption))
    return Texts(f"Texts with conflicting labels under {labels.name}", items)


def _overlap_blocks(records: Records) -> Iterator[Block]:
    rows = []
    for overlap in records.select("overlap"):
        keys = {key: overlap[key] for key in ("corpus", "against", "rows")}
        near_overlap = records.get("near_overlap", **keys)
        rows.append([overlap["corpus"], overlap["against"], cell(overlap), cell(near_overlap)])
    if rows:
        header = ["rows of", "that stand in", "as duplicates", "as near duplicates"]
        yield Table("Shared texts", header, rows, headline=True)


def _disputed_blocks(results: Results, records: Records) -> Iterator[Block]:
    rows = [
        [record["corpus"], record["labels"], record["judge"], count(record["n"]), cell(record)]
        for record in records.select("disputed")
    ]
    if rows:
        header = ["corpus", "label set", "judge", "rows judged", "disputed"]
        note = (
            "Only predictions made without training on the row count. tables.xlsx ranks them "
            "all; a judge's doubt is a reason to look, not a correction."
        )
        yield Table("Labels that a judge disputes", header, rows, note, headline=True)
        yield from (block for block in left_out(results, records) if isinstance(block, Table))
    for judged in results.judged:
        for labels in audited_label_sets(judged):
            title = f"{judged.corpus.name} under {labels.name}, by {judged.judge}"
            yield error_texts(title, judged, labels, DOUBTFUL_SHOWN)
