"""xlsx and CSV files in which every text is a text cell, never a formula or a link."""

import csv
import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pandas as pd
from xlsxwriter import Workbook
from xlsxwriter.exceptions import FileCreateError

from labelprobe.files import replacing
from labelprobe.metrics.records import Records
from labelprobe.reporting.page import UNDEFINED, Cell, Page, Table

MAX_ROWS = 1_048_575


@contextmanager
def workbook(path: Path) -> Iterator[Any]:
    """Open an xlsx workbook for writing, which replaces `path` only once it is whole."""
    options = {
        "strings_to_formulas": False,
        "strings_to_urls": False,
        "constant_memory": True,
        "default_date_format": "yyyy-mm-dd hh:mm:ss",
    }
    with replacing(path) as scratch:
        book = Workbook(scratch, options)
        yield book
        try:
            book.close()
        except FileCreateError as error:
            raise error.args[0] from None


def write_row(sheet: Any, number: int, values: Iterable[Any], style: Any = None) -> None:
    """Write one row of a sheet. Strings stay text, and missing values leave their cells blank."""
    for column, value in enumerate(values):
        if isinstance(value, str):
            if value.startswith("<r>"):  # XlsxWriter would take this for its own rich-text markup.
                sheet.write_rich_string(number, column, value[:1], value[1:2], value[2:32000])
            else:
                sheet.write_string(number, column, value, style)  # `write` takes {=...} for a formula.
        elif type(value) is float:  # Most cells, and so without the slow questions below.
            if not math.isnan(value):
                sheet.write_number(number, column, value, style)
        elif value is not None and not pd.isna(value):
            sheet.write(number, column, value, style)


def write_tables(page: Page, records: Records, path: Path) -> None:
    """Write the report's workbook: its tables, every record, and the page's row-level sheets."""
    with workbook(path) as book:
        bold = book.add_format({"bold": True})
        _write_tables_sheet(book, page.tables(), bold)
        shown = [record for record in records if page.has_texts or "word" not in (record["slice"] or {})]
        metrics = pd.DataFrame([{**record, "slice": _slice_text(record["slice"])} for record in shown])
        for name, frame in {"metrics": metrics, **page.sheets}.items():
            _write_frame(book, name, frame, bold)


def write_csv(table: Table, path: Path) -> None:
    """Write one table with a single header line. Figures are unrounded, with their intervals' ends beside."""
    columns: list[list[Any]] = []
    for names, cells in zip(table.paths(), zip(*table.cells(), strict=True), strict=True):
        name = " / ".join(filter(None, names))
        columns.append([name, *(_csv_value(cell) for cell in cells)])
        if any(cell.ends for cell in cells):
            lows, highs = zip(*(cell.ends or ("", "") for cell in cells), strict=True)
            columns += [[f"{name} (low)", *lows], [f"{name} (high)", *highs]]
        if any(cell.detail and not cell.ends for cell in cells):
            columns.append([f"{name} (detail)", *("" if cell.ends else cell.detail for cell in cells)])
    # Excel reads UTF-8 only after the byte order mark.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file).writerows(map(_as_no_formula, row) for row in zip(*columns, strict=True))


def _csv_value(cell: Cell) -> Any:
    if cell.value is not None:
        return cell.value
    return "" if cell.text == UNDEFINED else cell.text


def _as_no_formula(value: Any) -> Any:
    is_formula = isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{value}" if is_formula else value


def _write_tables_sheet(book: Any, tables: Iterable[Table], bold: Any) -> None:
    """Write the tables one under another, each followed by a row for its note and a blank row."""
    sheet = book.add_worksheet("tables")
    sheet.set_column(0, 0, 36)
    sheet.set_column(1, 60, 16)
    row = 0
    for table in tables:
        cells = table.cells()
        has_detail = [any(line[column].detail for line in cells) for column in range(len(table.header))]
        write_row(sheet, row, [table.title], bold)
        row += 1
        for level in zip(*table.paths(), strict=True):
            write_row(sheet, row, _row_values([Cell(name) for name in level], has_detail), bold)
            row += 1
        for line in cells:
            write_row(sheet, row, _row_values(line, has_detail))
            row += 1
        if table.note:
            write_row(sheet, row, [table.note])
        row += 2


def _write_frame(book: Any, name: str, frame: pd.DataFrame, bold: Any) -> None:
    """Write a data frame to a sheet, or to several numbered ones if it is too long for one."""
    for start in range(0, max(1, len(frame)), MAX_ROWS):
        sheet = book.add_worksheet(f"{name} {start // MAX_ROWS + 1}" if start else name)
        sheet.freeze_panes(1, 0)
        sheet.set_column(0, len(frame.columns), 16)
        write_row(sheet, 0, frame.columns, bold)
        part = frame.iloc[start : start + MAX_ROWS]
        for row, values in enumerate(part.itertuples(index=False), 1):
            write_row(sheet, row, values)


def _row_values(cells: Sequence[Cell], has_detail: Sequence[bool]) -> list[Any]:
    """What the sheet holds for a row. Small print gets its own column, so that a value stays a number."""
    values: list[Any] = []
    for cell, with_detail in zip(cells, has_detail, strict=True):
        values.append(cell.text if cell.value is None else cell.value)
        if with_detail:
            values.append(cell.detail)
    return values


def _slice_text(where: dict[str, str] | None) -> str | None:
    return ", ".join(f"{column}={value}" for column, value in where.items()) if where else None
