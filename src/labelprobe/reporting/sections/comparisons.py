"""Columns that cover different rows, and the paired differences between judges."""

from collections.abc import Iterator, Mapping

from labelprobe.metrics.records import Records
from labelprobe.metrics.results import Judged
from labelprobe.metrics.side_by_side import SideBySide
from labelprobe.reporting.page import Block, Cell, Prose, Table, cell, count, p_value
from labelprobe.reporting.sections.about import INTERVALS, name_of

COMPARED = ("macro_f1", "balanced_accuracy")
COMMON_ROWS = "The figures on one corpus are on the rows that all of them cover."
MOST_PRINTED = 12
Row = list[Cell | str]


def common_count(table: SideBySide) -> Cell:
    return count(int(table.rows.sum()) if table.scored else 0)


def common_cells(records: Records, first: Judged, second: Judged, score: str) -> list[Cell]:
    """What `add_common_pair` recorded of the two."""
    return [
        cell(one.own(records).get("common_score", of=score, against=other.title))
        for one, other in ((first, second), (second, first))
    ]


def uneven_blocks(tables: Mapping[str, SideBySide]) -> Iterator[Block]:
    """Where the common rows are not all that some column has: a warning, and the scores left aside."""
    for name, table in tables.items():
        if not table.uneven:
            continue
        fewest = min(table.scored, key=lambda each: each.n)
        yield Prose(
            f"On {name}, the judges and label sets cover different rows, so they are compared on the "
            f"{common_count(table).text} that all cover, of up to {max(each.n for each in table.scored):,}. "
            f"{fewest.name} under {fewest.labels} has the fewest, {fewest.n:,}. Leaving out hard rows raises "
            "a score without making anything better.",
            "warning",
        )
        rows: list[Row] = [
            [each.name, each.labels, count(each.n), cell(each.records.get("macro_f1"))]
            for each in table.scored
        ]
        yield Table(
            f"Each on its own rows of {name}",
            ["judge", "labels", "rows", name_of("macro_f1")],
            rows,
            f"Lines with different rows can't be compared. {INTERVALS}",
            headline=len(rows) <= MOST_PRINTED,
            folded=len(rows) > MOST_PRINTED,
        )
        if len(table.scored) > 2:
            yield _label_pair_table(table)


def _label_pair_table(table: SideBySide) -> Table:
    rows: list[Row] = []
    for first, second in table.label_pairs():
        scores = [table.beside(first, second, "macro_f1") or {}, table.beside(second, first, "macro_f1")]
        rows.append(
            [first.name, first.labels, second.labels, count((scores[0] or {})["n"]), *map(cell, scores)]
        )
    header = ["judge", "first", "second", "rows in both", ("macro-F1", "first"), ("macro-F1", "second")]
    return Table(f"Two label sets at a time, on {table.corpus.name}", header, rows, INTERVALS, folded=True)


def difference_table(tables: Mapping[str, SideBySide]) -> Table:
    rows: list[Row] = []
    for name, table in tables.items():
        for first, second in table.judge_pairs():
            found = [
                first.records.get("difference", of=score, against=second.name) or {} for score in COMPARED
            ]
            tests = [
                part for each in found for part in (cell(each, signed=True), p_value(each["p_adjusted"]))
            ]
            changed = first.records.get("changed", labels=None, against=second.name)
            rows.append(
                [name, first.labels, first.name, second.name, count(found[0]["n"]), *tests, cell(changed)]
            )
    scores = [(name_of(score), part) for score in COMPARED for part in ("difference", "p")]
    note = (
        "The first minus the second, on the labelled rows where both have a verdict, with Holm's p. Changed "
        "is the share of all rows with both verdicts on which they differ. These compare the judges as they "
        f"are: to compare ways of training, train each with several seeds. {INTERVALS}"
    )
    header = ["corpus", "labels", "first", "second", "rows", *scores, "changed"]
    return Table("Between judges", header, rows, note, headline=len(rows) <= 6, folded=len(rows) > 30)
