"""Judges against label sets: the matrix, every score, slices, confusion matrices and errors."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from math import ceil

import pandas as pd

from labelprobe.corpus.label_set import LabelSet
from labelprobe.corpus.types import Corpus
from labelprobe.metrics.records import Records
from labelprobe.metrics.results import Judged, Results, slices
from labelprobe.metrics.scores import add_all_scores, arrow, errors_by_confidence, scorable
from labelprobe.metrics.side_by_side import Column, SideBySide, add_judge_comparisons, by_rows
from labelprobe.reporting.figures import heat_map
from labelprobe.reporting.page import (
    UNDEFINED,
    Block,
    Cell,
    Prose,
    Row,
    Section,
    Table,
    Texts,
    cell,
    count,
)
from labelprobe.reporting.sections.about import INTERVALS, name_of, which_rows
from labelprobe.reporting.sections.against_votes import vote_sections
from labelprobe.reporting.sections.comparisons import (
    common_count,
    difference_table,
    rows_note,
    uneven_blocks,
)
from labelprobe.reporting.sections.left_out import (
    left_out,
    model_labels_warning,
    one_class_warning,
    skipped_rows_warning,
)
from labelprobe.reporting.sections.samples import judges_against_samples
from labelprobe.stats.scores import SCORES

EXAMPLES = 12
"""How many texts a report shows of one kind."""


def scored(
    results: Results, records: Records, epsilon: float | None = None
) -> tuple[dict[str, SideBySide], list[Section]]:
    """Add every judge's scores to the records. Returns each corpus's table, an overview, and their sections.

    `epsilon` is that of the alternative annotator test, for label sets that rest on votes.
    """
    extra_metrics = add_all_scores(results, records)  # The names of those that came from `evaluate`.
    tables = add_judge_comparisons(records, results)
    overview = [
        *matrix_blocks(results, tables),
        *uneven_blocks(tables),
        *skipped_rows_warning(results, tables),
        *one_class_warning(results.judged),
        *model_labels_warning(results.judged),
        difference_table(tables),
        *_prediction_blocks(results, records),
        *left_out(results, records),
    ]
    sections = [
        Section("Scores", overview),
        *judges_against_samples(results, records),
        *vote_sections(results, records, epsilon),
    ]
    for name, table in tables.items():
        sections.append(Section(name, list(_corpus_blocks(results, records, table, extra_metrics))))
    return tables, sections


def matrix_blocks(results: Results, tables: Mapping[str, SideBySide]) -> Iterator[Block]:
    """The macro-F1 of each judge under each corpus's label sets, as a table and a heat map."""
    scores = {
        (column.name, corpus, column.labels): table.shown(column, "macro_f1")
        for corpus, table in tables.items()
        for column in table.columns
    }
    if not scores:
        return
    test_sets = list(dict.fromkeys((corpus, labels) for _, corpus, labels in scores))
    judges = list(dict.fromkeys(name for name, _, _ in scores))
    grid = [[scores.get((judge, corpus, labels)) for corpus, labels in test_sets] for judge in judges]
    header = ["judge", *((f"{corpus} ({results.rows_of(corpus)})", labels) for corpus, labels in test_sets)]
    rows: list[Row] = []
    for judge, line in zip(judges, grid, strict=True):
        rows.append([judge, *(cell(record, shaded=True) for record in line)])
    rows.append(["rows", *(common_count(tables[corpus], labels) for corpus, labels in test_sets)])
    title = "Macro-F1 by test corpus and label set"
    yield Table(title, header, rows, f"{rows_note(tables)} {INTERVALS}", headline=True)
    if len(judges) * len(test_sets) > 1:
        values = [[record["value"] if record else None for record in line] for line in grid]
        column_names = ["\n".join(test_set) for test_set in test_sets]
        yield heat_map("matrix", f"{title}. {rows_note(tables)}", judges, column_names, values)


def _prediction_blocks(results: Results, records: Records) -> Iterator[Block]:
    """The share of each predicted class, on the corpora that have no labels."""
    for name, corpus in results.corpora.items():
        if corpus.labels:
            continue
        shares = [
            [judged.title, predicted, cell(judged.own(records).get("predicted_share", class_=predicted))]
            for judged in results.judged
            if judged.corpus is corpus
            for predicted in judged.classes
        ]
        note = "Each row's prediction is in verdicts.jsonl and in tables.xlsx."
        yield Table(f"Predictions on {name}", ["judge", "class", "share"], shares, note, headline=True)
        lack = "none of the label sets named" if results.run.config.get("labels") else "no labels"
        yield Prose(f"{name} has {lack}, so it has predictions only. {note}", "finding")


def _corpus_blocks(
    results: Results, records: Records, table: SideBySide, extra_metrics: Sequence[str]
) -> Iterator[Block]:
    """One corpus in detail: every score, the slices, and each judge's confusion matrix and errors."""
    corpus = table.corpus
    on_corpus = [judged for judged in results.judged if judged.corpus is corpus]
    pairs = [(judged, labels) for judged in on_corpus for labels in scorable(judged)]
    if not pairs:
        return
    many = len(pairs) > 4
    title = f"Scores on {corpus.name}, {which_rows(results, corpus)}"
    for part in table.parts:
        if part.uneven:
            yield _common_table(f"{title}: the common rows", part)
    multiclass = [judged for judged, labels in pairs if not labels.binary]
    classes = list(dict.fromkeys(name for judged in multiclass for name in judged.classes))
    for columns in by_rows(table.columns):
        whose = f": the rows of {columns[0].name} under {columns[0].labels}" if table.uneven else ""
        yield _score_table(title + whose, columns, classes, extra_metrics, folded=table.uneven and many)
    label_sets = {labels.name: labels for _, labels in pairs}
    for slice_column in corpus.columns:
        for labels in label_sets.values():
            under_labels = [column for column in table.scored if column.labels == labels.name]
            for judges in by_rows(under_labels):
                yield _slice_table(corpus, slice_column, labels, judges, len(under_labels))
    for judged, labels in pairs:
        subject = f"{judged.title} under {labels.name}"
        yield confusion_table(
            f"Confusion: {subject}",
            judged.own(records).under(labels=labels.name),
            ("labelled", judged.classes),
            ("predicted", judged.classes),
            folded=many,
        )
        yield error_texts(f"Most confident errors: {subject}", judged, labels, EXAMPLES)


def _common_table(title: str, table: SideBySide) -> Table:
    rows = [["rows", *(common_count(table, column.labels) for column in table.scored)]]
    for score in SCORES:
        score_records = [table.shown(column, score) for column in table.scored]
        if any(score_records):
            rows.append([name_of(score), *map(cell, score_records)])
    header = ["", *((column.name, column.labels) for column in table.scored)]
    return Table(title, header, rows, f"{UNDEFINED} means undefined.")


def _score_table(
    title: str, columns: Sequence[Column], classes: Sequence[str], extra_metrics: Sequence[str], folded: bool
) -> Table:
    rows = [["rows", *(count(column.n) for column in columns)]]
    for class_name in (None, *classes):
        for metric in (*SCORES, *extra_metrics):
            score_records = [column.records.get(metric, class_=class_name) for column in columns]
            if any(score_records):
                name = name_of(metric)
                if class_name:
                    name = f"{class_name}: {name.removesuffix(' (positive)')}"
                rows.append([name, *map(cell, score_records)])
    header = ["", *((column.name, column.labels) for column in columns)]
    return Table(title, header, rows, f"{UNDEFINED} means undefined.", folded=folded)


def _slice_table(
    corpus: Corpus, column: str, labels: LabelSet, judges: Sequence[Column], out_of: int
) -> Table:
    """Scores by the values of a column, for judges that have verdicts on the same rows.

    `out_of` is the number of all the judges under these labels.
    """
    views = [judge.records for judge in judges]
    wheres = [where for where, _ in slices(corpus) if where and column in where]
    wheres = [where for where in wheres if any(view.get("accuracy", slice=where) for view in views)]
    metrics = ["accuracy"]
    if any(view.value("macro_f1", slice=where) is not None for view in views for where in wheres):
        metrics.append("macro_f1")
        if labels.binary:
            metrics += ["recall", "fpr"]
    rows = []
    for where in wheres:
        row: Row = [where[column] or "(blank)"]
        for view in views:
            row += _slice_cells(view.under(slice=where), metrics)
        rows.append(row)
    title = f"{corpus.name} by {column}, under {labels.name}"
    if len(judges) < out_of:
        title += f": the rows of {judges[0].name}"
    header = [column, *((judge.name, name_of(metric)) for judge in judges for metric in ("rows", *metrics))]
    note = "A slice with one class has accuracy alone."
    return Table(title, header, rows, note, headline=len(rows) <= 40 and out_of <= 3, folded=len(rows) > 40)


def _slice_cells(records: Records, metrics: Sequence[str]) -> list[Cell]:
    """One judge's row count and scores on one slice."""
    accuracy = records.get("accuracy") or {}
    has_several_classes = records.value("macro_f1") is not None
    cells = [count(accuracy.get("n"))]
    for metric in metrics:
        if metric == "accuracy" or has_several_classes:
            cells.append(cell(records.get(metric), shaded=metric == "accuracy"))
        else:
            cells.append(Cell(UNDEFINED))
    return cells


def confusion_table(
    title: str,
    records: Records,
    down: tuple[str, Sequence[str]],
    across: tuple[str, Sequence[str]],
    folded: bool = False,
) -> Table:
    """A confusion matrix, shaded by each count's share of its row.

    `down` and `across` each give a side's name and its classes.
    """
    down_name, down_classes = down
    across_name, across_classes = across
    rows = []
    for first in down_classes:
        counts = [cell(records.get("confusion", class_=arrow(first, second))) for second in across_classes]
        total = sum(entry.value or 0 for entry in counts) or 1
        shaded = [replace(entry, shade=(entry.value or 0) / total) for entry in counts]
        rows.append([first, *shaded])
    header = [down_name, *((across_name, name) for name in across_classes)]
    return Table(title, header, rows, folded=folded)


def error_texts(title: str, judged: Judged, labels: LabelSet, most: int) -> Texts:
    """The texts on which a judge most confidently disagrees with the labels."""
    # Each class gets its share, lest one kind of error crowd out the other.
    per_class = ceil(most / len(labels.classes))
    errors = errors_by_confidence(judged, labels).groupby("label").head(per_class)
    items = []
    for row in errors.itertuples():
        caption = f"id {row.id}: labelled {row.label}, predicted {row.predicted}"
        if not pd.isna(row.probability_of_label):
            caption += f"; the judge's probability of {row.label} is {row.probability_of_label:.3f}"
        items.append((row.text, caption))
    return Texts(title, items)


def prediction_sheet(results: Results) -> pd.DataFrame:
    """A sheet with each verdict beside its text and labels."""
    verdicts = results.run.verdicts
    rows = results.run.rows
    if verdicts.empty:
        return verdicts
    verdicts = verdicts.filter(regex=r"^(corpus|id|judge|task|variant|label|status|scores\..*)$")
    rows = rows.filter(regex=r"^(corpus|id|text|labels\..*|slices\..*)$")
    return rows.merge(verdicts.dropna(axis=1, how="all"), on=["corpus", "id"])
