"""The ranked pairs of a `reshape` run, as a sheet for people to review."""

from pathlib import Path

import pandas as pd

from labelprobe.reporting.spreadsheet import MAX_ROWS, workbook, write_row
from labelprobe.runner.writer import RunWriter
from labelprobe.terminal import say

QUEUE = "queue.xlsx"


def write_queue(writer: RunWriter, queue: pd.DataFrame) -> None:
    """Write the queue as a workbook, unless somebody has saved the last one since: that is never replaced."""
    if writer.is_edited(QUEUE):
        say(f"{writer.path / QUEUE} has been edited, and is left as it is. Move it away to get a new one.")
    else:
        writer.write(lambda scratch: _write_sheet(scratch / QUEUE, queue))


def _write_sheet(path: Path, queue: pd.DataFrame) -> None:
    table = queue.drop(columns="row").assign(flags=queue["flags"].map(", ".join)).head(MAX_ROWS)
    table = table.dropna(axis="columns", how="all").rename(columns={"kept": "words_kept"}).round(3)
    table = table.assign(decision="", notes="")
    table.insert(0, "rank", range(1, len(table) + 1))
    with workbook(path) as book:
        sheet = book.add_worksheet("queue")
        wrapped = book.add_format({"text_wrap": True, "valign": "top"})
        for column, name in enumerate(table):
            sheet.set_column(column, column, 60 if name in ("original", "rewrite") else 16)
        sheet.freeze_panes(1, 0)
        sheet.autofilter(0, 0, len(table), len(table.columns) - 1)
        write_row(sheet, 0, table.columns, book.add_format({"bold": True}))
        for number, values in enumerate(table.itertuples(index=False), 1):
            write_row(sheet, number, values, wrapped)
