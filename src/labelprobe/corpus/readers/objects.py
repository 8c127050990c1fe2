"""DataFrames, data sets and lists of texts that are given in Python, as tables."""

import sys
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from labelprobe.config.objects import object_of
from labelprobe.corpus.cells import fold
from labelprobe.corpus.readers.hub import Parts, tables_of_dataset
from labelprobe.corpus.readers.records import table_of_records
from labelprobe.errors import UserError


def is_table(value: Any) -> bool:
    """Whether a value is a DataFrame, a `Dataset` or a `DatasetDict`."""
    datasets = sys.modules.get("datasets")  # Whoever has made a Dataset has imported it.
    kinds = (pd.DataFrame, datasets.Dataset, datasets.DatasetDict) if datasets else (pd.DataFrame,)
    return isinstance(value, kinds)


def tables_of(name: str, value: Any) -> Parts:
    """Read a table's cells as a Parquet file's would be read."""
    if isinstance(value, pd.DataFrame):
        return [(None, table_of_records(name, _records(name, value)))]
    return tables_of_dataset(name, value)


def given_tables(description: str, key: str) -> Parts:
    """The tables that a corpus's key `data` carries. Loading changes a table, so these are copies."""
    parts: Parts = object_of(description, f"{key}.data")
    return [
        (split, replace(table, cells=table.cells.copy(), dropped=dict(table.dropped)))
        for split, table in parts
    ]


def checked_texts(values: Iterable[Any], key: str) -> list[str]:
    """The items of a list or a column, each of which must be a text."""
    if not isinstance(values, Iterable):
        raise UserError(f"{key}: expected a list of texts, and found {type(values).__name__}.")
    texts = list(values)
    for position, text in enumerate(texts):
        if not isinstance(text, str):
            raise UserError(
                f"{key}: item {position} is not a text, but {str(text)[:40]} ({type(text).__name__})."
            )
    return texts


def _records(name: str, frame: pd.DataFrame) -> list[dict[str, Any]]:
    """An index counts as a column where it has a name of its own."""
    named = [level for level, title in enumerate(frame.index.names) if title not in (None, *frame.columns)]
    frame = frame.reset_index(named, allow_duplicates=True) if named else frame
    header = [".".join(map(str, column)) if isinstance(column, tuple) else str(column) for column in frame]
    for position, column in enumerate(header):
        if fold(column) in map(fold, header[:position]):
            header[position] = f"{column} (2)"  # Naming such a column is then refused, as in a file.
    if frame.empty:
        raise UserError(f"The DataFrame given as {name} has no rows.")
    return [
        dict(zip(header, map(_cell, row), strict=True))
        for row in zip(*(_digits_kept(column).array for _, column in frame.items()), strict=True)
    ]


def _cell(value: Any) -> Any:
    if isinstance(value, np.floating):
        return float(str(value))  # By its digits, or a float32 of 0.7 would fall short of a threshold of 0.7.
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, dict):
        return {str(key): _cell(item) for key, item in value.items()}
    if isinstance(value, np.ndarray | list | tuple):
        return list(map(_cell, value))
    if isinstance(value, set):
        return sorted(map(_cell, value), key=str)
    return None if value is pd.NA or value is pd.NaT else value


def _digits_kept(column: pd.Series) -> pd.Series:
    """Arrow would hand out a float32 as a float64, whose digits differ."""
    return column.astype("Float32") if column.dtype == "float32[pyarrow]" else column
