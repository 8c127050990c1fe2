"""Reading JSON, JSON Lines and Parquet files."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from labelprobe.corpus.cells import as_text, fold
from labelprobe.corpus.readers.table import Table, Wanted, open_text, table_of
from labelprobe.corpus.spec import FileOptions
from labelprobe.errors import UserError, first_line


def table_of_records(name: str, records: Iterable[Any]) -> Table:
    """A table with a row for each JSON-like object. Nested objects become dotted columns."""
    rows = []
    for number, record in enumerate(records, 1):
        if not isinstance(record, dict | None):
            raise UserError(f"{name}, row {number} is not an object with a key per column.")
        row: dict[str, str] = {}
        for column, cell in _flatten(record or {}):
            free_name = f"{column} (2)" if column in row else column
            row[free_name] = cell
        rows.append(row)
    header = list(dict.fromkeys(column for row in rows for column in row))
    cells_by_row = ([row.get(column, "") for column in header] for row in rows)
    return table_of(name, header, enumerate(cells_by_row, 1))


def _flatten(record: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    """Each value of a nested object as text, under its folded and dotted name."""
    for name, value in record.items():
        if isinstance(value, dict):
            yield from _flatten(value, f"{prefix}{name}.")
        else:
            # A tweet cut in the middle of an emoji leaves half a character, which no encoding can hold.
            text = as_text(value).encode(errors="replace").decode()
            yield fold(f"{prefix}{name}"), text.replace("\r\n", "\n")


def read_json(path: Path, wanted: Wanted, options: FileOptions, key: str) -> Table:
    """Read a .json file as one document, and any other as an object a line."""
    decoder = json.JSONDecoder(parse_int=str, strict=False)
    line = 0  # Stays 0 for a .json file, whose errors know their own line.
    try:
        with open_text(path, options) as file:
            if path.suffix.lower() == ".json":
                return table_of_records(str(path), _json_records(decoder.decode(file.read()), path))
            records = []
            for line, text in enumerate(file, 1):  # noqa: B007
                records.append(decoder.decode(text) if text.strip() else None)
            return table_of_records(str(path), records)
    except json.JSONDecodeError as error:
        hint = ""
        if error.msg == "Extra data" and not line:
            hint = " If it has one object a line, name it .jsonl"
        raise UserError(
            f"{path}, line {line or error.lineno} is not valid JSON: {error.msg}.{hint}"
        ) from None
    except RecursionError:
        raise UserError(f"{path} is nested too deeply to be a table.") from None


def _json_records(content: Any, path: Path) -> list[Any]:
    """The rows of a JSON document.

    It holds a list of objects, bare or under one key, or else columns, as pandas writes by default.
    """
    if isinstance(content, list):
        return content
    if isinstance(content, dict) and content:
        values = list(content.values())
        first = values[0]
        record_lists = [value for value in values if _is_list_of_objects(value)]
        if len(record_lists) == 1:
            return list(record_lists[0])
        if all(isinstance(value, dict) and value.keys() == first.keys() for value in values):
            return [{name: column[row] for name, column in content.items()} for row in first]
        if not record_lists and all(isinstance(value, list) and len(value) == len(first) for value in values):
            return [dict(zip(content, row, strict=True)) for row in zip(*values, strict=True)]
    raise UserError(f"{path} must hold one list of objects, each with a key per column.")


def _is_list_of_objects(value: Any) -> bool:
    return isinstance(value, list) and len(value) > 0 and isinstance(value[0], dict)


def read_parquet(path: Path, wanted: Wanted, options: FileOptions, key: str) -> Table:
    """Read a Parquet file. It takes the arguments of every reader, but needs only the path."""
    from pyarrow import ArrowException, parquet

    try:
        return table_of_records(str(path), records_of_arrow(parquet.read_table(path)))
    except ArrowException as error:
        raise UserError(f"{path} is not a Parquet file: {first_line(error)}") from None


def records_of_arrow(table: Any) -> list[dict[str, Any]]:
    """An Arrow table's rows. A float32 goes by its digits, or 0.7 would fall short of a threshold of 0.7."""
    for position, field in enumerate(table.schema):
        if field.type == "float32":
            table = table.set_column(
                position, field.name, table.column(position).cast("string").cast("float64")
            )
    return list(table.to_pylist())
