"""Judges against label sets: the matrix, every score, slices, confusion matrices and errors."""

from collections.abc import Iterator, Mapping, Sequence

import pandas as pd

from labelprobe.corpus.types import Corpus, LabelSet
from labelprobe.metrics.records import Records
from labelprobe.metrics.results import Judged, Results, slices
from labelprobe.metrics.scores import (
    add_all_scores,
    arrow,
    errors_by_confidence,
    scorable,
)
from labelprobe.metrics.side_by_side import (
    Column,
    SideBySide,
    add_judge_comparisons,
    by_rows,
)
from labelprobe.reporting.figures import heat_map
from labelprobe.reporting.page import (
    UNDEFINED,
    Block,
    Cell,
    Prose,
    Section,
    Table,
    Texts,
    cell,
    count,
)
from labelprobe.reporting.sections.about import INTERVALS, name_of, which_rows
from labelprobe.reporting.sections.comparisons import (
    COMMON_ROWS,
    common_count,
    difference_table,
    uneven_blocks,
)
from labelprobe.reporting.sections.left_out import left_out, one_class_warning
from labelprobe.stats.scores import SCORES

EXAMPLES = 12


def score_sections(
    results: Results, records: Records, tables: Mapping[str, SideBySide], extra: Sequence[str] = ()
) -> list[Section]:
    """`extra` names the metrics that came from `evaluate`."""
    first = [
        *_matrix(results, tables),
        *uneven_blocks(tables),
        *one_class_warning(results.judged),
        difference_table(tables),
        *_predictions(results, records),
        *left_out(results, records),
    ]
    return [
        Section("Scores", first),
        *(
            Section(name, list(_corpus_blocks(results, records, table, extra)))
            for name, table in tables.items()
        ),
    ]


def _matrix(results: Results, tables: Mapping[str, SideBySide]) -> Iterator[Block]:
    columns = list(
        dict.fromkeys((name, each.labels) for name, table in tables.items() for each in table.columns)
    )
    titles = list(dict.fromkeys(each.title for each in results.judged))
    if not columns:
        return
    found = {
        (each.name, name, each.labels): table.shown(each, "macro_f1")
        for name, table in tables.items()
        for each in table.columns
    }
    grid = [[found.get((title, *column)) for column in columns] for title in titles]
    header = ["judge", *((f"{corpus} ({results.rows_of(corpus)})", labels) for corpus, labels in columns)]
    rows = [
        [title, *(cell(each, shaded=True) for each in row)] for title, row in zip(titles, grid, strict=True)
    ]
    rows.append(["rows", *(common_count(tables[corpus]) for corpus, _ in columns)])
    title = "Macro-F1 by test corpus and label set"
    yield Table(title, header, rows, f"{COMMON_ROWS} {INTERVALS}", headline=True)
    if len(titles) * len(columns) > 1:
        values = [[record["value"] if record else None for record in row] for row in grid]
        yield heat_map(
            "matrix", f"{title}. {COMMON_ROWS}", titles, ["\n".join(each) for each in columns], values
        )


def _predictions(results: Results, records: Records) -> Iterator[Block]:
    for name, corpus in results.corpora.items():
        if not corpus.labels:
            shares = [
                [each.title, predicted, cell(each.own(records).get("predicted_share", class_=predicted))]
                for each in results.judged
                for predicted in each.classes
                if each.corpus is corpus
            ]
            note = "Each row's prediction is in verdicts.jsonl and in tables.xlsx."
            yield Table(
                f"Predictions on {name}",
                ["judge", "class", "share"],
                shares,
                note,
                headline=True,
            )
            lack = "none of the label sets named" if results.run.config.get("labels") else "no labels"
            yield Prose(f"{name} has {lack}, so it has predictions only. {note}", "finding")


def _corpus_blocks(
    results: Results, records: Records, table: SideBySide, extra: Sequence[str]
) -> Iterator[Block]:
    corpus = table.corpus
    pairs = [(each, labels) for each in results.judged if each.corpus is corpus for labels in scorable(each)]
    if not pairs:
        return
    title = f"Scores on {corpus.name}, {which_rows(results, corpus)}"
    if table.uneven:
        yield _common_table(f"{title}: the common rows", table)
    classes = list(
        dict.fromkeys(name for judged, labels in pairs if not labels.binary for name in judged.classes)
    )
    for columns in by_rows(table.columns):
        whose = f": the rows of {columns[0].name} under {columns[0].labels}" if table.uneven else ""
        yield _score_table(title + whose, columns, classes, extra, folded=table.uneven and len(pairs) > 4)
    for column in corpus.columns:
        for labels in {labels.name: labels for _, labels in pairs}.values():
            scored = [each for each in table.scored if each.labels == labels.name]
            for judges in by_rows(scored):
                yield _slice_table(corpus, column, labels, judges, len(scored))
    for judged, labels in pairs:
        own = judged.own(records).under(labels=labels.name)
        title = f"{judged.title} under {labels.name}"
        yield confusion_table(
            f"Confusion: {title}",
            own,
            ("labelled", judged.classes),
            ("predicted", judged.classes),
            folded=len(pairs) > 4,
        )
        yield error_texts(f"Most confident errors: {title}", judged, labels, EXAMPLES)


def _common_table(title: str, table: SideBySide) -> Table:
    rows = [["rows", *(common_count(table) for _ in table.scored)]]
    for score in SCORES:
        if any(found := [table.shown(each, score) for each in table.scored]):
            rows.append([name_of(score), *map(cell, found)])
    header = ["", *((each.name, each.labels) for each in table.scored)]
    return Table(title, header, rows, f"{UNDEFINED} means undefined.")


def _score_table(
    title: str, columns: Sequence[Column], classes: Sequence[str], extra: Sequence[str], folded: bool
) -> Table:
    rows = [["rows", *(count(each.n) for each in columns)]]
    for name in (None, *classes):
        for metric in (*SCORES, *extra):
            found = [each.records.get(metric, class_=name) for each in columns]
            if any(found):
                lead = f"{name}: {name_of(metric).removesuffix(' (positive)')}" if name else name_of(metric)
                rows.append([lead, *map(cell, found)])
    header = ["", *((each.name, each.labels) for each in columns)]
    return Table(title, header, rows, f"{UNDEFINED} means undefined.", folded=folded)


def _slice_table(
    corpus: Corpus, column: str, labels: LabelSet, judges: Sequence[Column], out_of: int
) -> Table:
    """The judges, some out of those under these labels, have verdicts on the same rows."""
    views = [each.records for each in judges]
    wheres = [where for where, _ in slices(corpus) if where and column in where]
    wheres = [where for where in wheres if any(view.get("accuracy", slice=where) for view in views)]
    mixed = any(view.value("macro_f1", slice=where) is not None for view in views for where in wheres)
    metrics = ["accuracy", *(["macro_f1", "recall", "fpr"] if labels.binary else ["macro_f1"]) * mixed]
    rows = []
    for where in wheres:
        row: list[Cell | str] = [where[column] or "(blank)"]
        for view in (each.under(slice=where) for each in views):
            shown = metrics if view.value("macro_f1") is not None else metrics[:1]
            row.append(count((view.get("accuracy") or {}).get("n")))
            row += [
                cell(view.get(metric) if metric in shown else None, shaded=metric == "accuracy")
                for metric in metrics
            ]
        rows.append(row)
    header = [
        column,
        *((each.name, name_of(metric)) for each in judges for metric in ("rows", *metrics)),
    ]
    note = "A slice with one class has accuracy alone."
    return Table(
        f"{corpus.name} by {column}, under {labels.name}"
        + f": the rows of {judges[0].name}" * (len(judges) < out_of),
        header,
        rows,
        note,
        headline=len(rows) <= 40 and out_of <= 3,
        folded=len(rows) > 40,
    )


def confusion_table(
    title: str,
    records: Records,
    down: tuple[str, Sequence[str]],
    across: tuple[str, Sequence[str]],
    folded: bool = False,
) -> Table:
    """`down` and `across` each give a side's name and its classes. Shading shows the share of the row."""
    rows = []
    for first in down[1]:
        cells = [cell(records.get("confusion", class_=arrow(first, second))) for second in across[1]]
        total = sum(each.value or 0 for each in cells) or 1
        rows.append(
            [first, *(Cell(each.text, each.value, each.detail, (each.value or 0) / total) for each in cells)]
        )
    return Table(title, [down[0], *((across[0], name) for name in across[1])], rows, folded=folded)


def error_texts(title: str, judged: Judged, labels: LabelSet, most: int) -> Texts:
    items = []
    # Each class gets its share, lest one kind of error crowd out the other.
    errors = errors_by_confidence(judged, labels).groupby("label").head(-(-most // len(labels.classes)))
    for row in errors.itertuples():
        chance = (
            ""
            if pd.isna(row.probability_of_label)
            else f"; the judge's probability of {row.label} is {row.probability_of_label:.3f}"
        )
        items.append((row.text, f"id {row.id}: labelled {row.label}, predicted {row.predicted}{chance}"))
    return Texts(title, items)


def prediction_sheet(results: Results) -> pd.DataFrame:
    """Each verdict beside its text and labels."""
    verdicts, rows = results.run.verdicts, results.run.rows
    if verdicts.empty:
        return verdicts
    shown = verdicts.filter(regex=r"^(corpus|id|judge|task|variant|label|status|scores\..*)$").dropna(
        axis=1, how="all"
    )
    return rows.filter(regex=r"^(corpus|id|text|labels\..*|slices\..*)$").merge(shown, on=["corpus", "id"])


def scored(results: Results, records: Records) -> list[Section]:
    extra = add_all_scores(results, records)
    return score_sections(results, records, add_judge_comparisons(records, results), extra)
