"""xlsx files in which every text is a text cell, never a formula or a link."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pandas as pd
from xlsxwriter import Workbook
from xlsxwriter.exceptions import FileCreateError

from labelprobe.files import replacing
from labelprobe.metrics.records import Records
from labelprobe.reporting.page import Cell, Page

MAX_ROWS = 1_048_575


@contextmanager
def workbook(path: Path) -> Iterator[Any]:
    options = {"strings_to_formulas": False, "strings_to_urls": False, "constant_memory": True}
    with replacing(path) as scratch:
        book = Workbook(scratch, options)
        yield book
        try:
            book.close()
        except FileCreateError as error:
            raise error.args[0] from None


def write_row(sheet: Any, number: int, values: Iterable[Any], style: Any = None) -> None:
    for column, value in enumerate(values):
        if isinstance(value, str):
            if value.startswith("<r>"):  # XlsxWriter would take this for its own rich-text markup.
                sheet.write_rich_string(number, column, value[:1], value[1:2], value[2:32000])
            else:
                sheet.write_string(number, column, value, style)  # `write` takes {=...} for a formula.
        elif not pd.isna(value):
            sheet.write(number, column, value, style)


def write_tables(page: Page, records: Records, path: Path) -> None:
    """The report's tables one under another, every record, and the page's row-level sheets."""
    with workbook(path) as book:
        bold = book.add_format({"bold": True})
        sheet, row = book.add_worksheet("tables"), 0
        sheet.set_column(0, 0, 36)
        sheet.set_column(1, 60, 16)
        for table in page.tables():
            cells = table.cells()
            detailed = [any(line[column].detail for line in cells) for column in range(len(table.header))]
            header = [[Cell(name) for name in level] for level in zip(*table.paths(), strict=True)]
            lines = [[table.title], *(_spread(level, detailed) for level in header)]
            for line in lines:
                write_row(sheet, row, line, bold)
                row += 1
            for line in [*(_spread(each, detailed) for each in cells), [table.note] * bool(table.note), []]:
                write_row(sheet, row, line)
                row += 1
        metrics = pd.DataFrame([{**record, "slice": _spell(record["slice"])} for record in records])
        for name, frame in {"metrics": metrics, **page.sheets}.items():
            for start in range(0, max(1, len(frame)), MAX_ROWS):
                sheet = book.add_worksheet(f"{name} {start // MAX_ROWS + 1}" if start else name)
                sheet.freeze_panes(1, 0)
                sheet.set_column(0, len(frame.columns), 16)
                write_row(sheet, 0, frame.columns, bold)
                for row, values in enumerate(frame.iloc[start : start + MAX_ROWS].itertuples(index=False), 1):
                    write_row(sheet, row, values)


def _spread(cells: Sequence[Cell], detailed: Sequence[bool]) -> list[Any]:
    """A cell's small print gets a column of its own, so that its value stays a number."""
    values = ([cell.text if cell.value is None else cell.value, cell.detail] for cell in cells)
    return [value for pair, both in zip(values, detailed, strict=True) for value in pair[: 1 + both]]


def _spell(where: dict[str, str] | None) -> str | None:
    return ", ".join(f"{column}={value}" for column, value in where.items()) if where else None
