"""Reading CSV and TSV files."""

import csv
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any

from labelprobe.corpus.cells import fold
from labelprobe.corpus.readers.table import (
    HEADER_WITHIN,
    Line,
    Table,
    Wanted,
    find_header,
    missing_column,
    open_text,
    table_of,
)
from labelprobe.corpus.spec import FileOptions
from labelprobe.errors import UserError

MAX_CELL_CHARACTERS = 1_000_000


def read_delimited(path: Path, wanted: Wanted, options: FileOptions, key: str) -> Table:
    """Read a delimited file, finding its header and, unless the options name it, its delimiter."""
    csv.field_size_limit(MAX_CELL_CHARACTERS)
    quoting: Any = csv.QUOTE_NONE if options.quotes is False else csv.QUOTE_MINIMAL
    with open_text(path, options) as file:
        head = list(islice(file, HEADER_WITHIN))
        if head and "\0" in head[0]:
            raise UnicodeError  # `reading` turns this into advice on encodings.
        delimiter, start = _find_delimiter(head, _possible_delimiters(path, options), wanted)
        header = _split_line(head[start], delimiter) if head else []
        for column, column_key in wanted.items():
            if fold(column) not in map(fold, header):
                raise missing_column(str(path), column, column_key, filter(str.strip, header))
        # Where a space follows each comma of the header, a quoted cell opens after that space too.
        spaced = bool(head) and delimiter != "\t" and f"{delimiter} " in head[start]
        lines = chain(head[start + 1 :], file)
        reader = csv.reader(lines, delimiter=delimiter, quoting=quoting, strict=True, skipinitialspace=spaced)
        return table_of(str(path), header, _checked_lines(reader, start + 1, header, path, options, key))


def _possible_delimiters(path: Path, options: FileOptions) -> str:
    """The characters that may separate the cells, the likeliest first."""
    if options.delimiter:
        return options.delimiter.replace("tab", "\t")
    return ",;\t|" if path.suffix.lower() == ".csv" else "\t,;|"


def _split_line(line: str, delimiter: str) -> list[str]:
    return next(csv.reader([line[:100_000]], delimiter=delimiter, skipinitialspace=True))


def _find_delimiter(head: list[str], delimiters: str, wanted: Wanted) -> tuple[str, int]:
    """The delimiter that yields the best header in the first lines, and that header's position."""
    headers = {}
    for delimiter in delimiters:
        rows = [_split_line(line, delimiter) for line in head]
        headers[delimiter] = find_header(rows, wanted)

    def fit(delimiter: str) -> tuple[int, bool, int]:
        rank, position = headers[delimiter]
        # The earliest header wins a tie: a data row's commas must not pass for columns.
        return rank.wanted_columns, rank.names > 1, -position

    best = max(headers, key=fit)
    return best, headers[best].position


def _checked_lines(
    reader: Any, lines_above: int, header: list[str], path: Path, options: FileOptions, key: str
) -> Iterator[Line]:
    """The rows of a delimited file, refusing any that a stray delimiter or quotation mark has bent."""
    advice = f"If quotation marks in this file are ordinary characters, set {key}.quotes=false"
    delimiter = reader.dialect.delimiter
    trailing_blanks = next((i for i, cell in enumerate(reversed(header)) if cell.strip()), 0)
    named_width = len(header) - trailing_blanks
    number = lines_above + 1
    try:
        for cells in reader:
            if any(map(str.strip, cells[named_width:])):
                raise UserError(
                    f"{path}, row {number} has more cells than the header has names ({named_width}). Put "
                    f"quotation marks around a text that holds {delimiter!r}, or set {key}.delimiter"
                )
            spans_lines = lines_above + reader.line_num > number
            if spans_lines and options.quotes is None and _swallows_rows(cells, delimiter, len(header)):
                raise UserError(
                    f"{path}, row {number}: a quoted cell runs over lines that look like rows of their own. "
                    f"{advice}; if the cell is meant, set {key}.quotes=true"
                )
            yield number, cells
            number = lines_above + reader.line_num + 1
    except csv.Error as error:
        if "field limit" in str(error):
            raise UserError(
                f"{path}, row {number}: a cell is over the limit of "
                f"{MAX_CELL_CHARACTERS:,} characters. {advice}"
            ) from None
        raise UserError(f"{path}, row {number}: a quotation mark is not closed properly. {advice}") from None


def _swallows_rows(cells: list[str], delimiter: str, width: int) -> bool:
    """Whether each line of a many-line row has just the delimiters of a whole row."""
    lines = [line for line in delimiter.join(cells).split("\n") if line]
    if width < 2 or len(lines) < 2 or any(line.count(delimiter) != width - 1 for line in lines):
        return False
    if delimiter == "\t":
        return True
    # Prose has commas too, but a space or the end of the line follows them.
    return not any(f"{delimiter} " in line or line.endswith(delimiter) for line in lines)
