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
    texts = list(values)
    for position, text in enumerate(texts):
        if not isinstance(text, str):
            raise UserError(
                f"{key}: item {position} is not a text, but {str(text)[:40]} ({type(text).__name__})."
            )
    return texts


def _records(name: str, frame: pd.DataFrame) -> list[dict[str, Any]]:
    """An index counts as a column where it has a name of its own."""
    named = [level for level in frame.index.names if level is not None and level not in frame.columns]
    frame = frame.reset_index(named) if named else frame
    header = [".".join(map(str, column)) if isinstance(column, tuple) else str(column) for column in frame]
    for position, column in enumerate(header):
        if fold(column) in map(fold, header[:position]):
            header[position] = f"{column} (2)"  # Naming such a column is then refused, as in a file.
    if frame.empty:
        raise UserError(f"The DataFrame given as {name} has no rows.")
    return [
        dict(zip(header, map(_cell, row), strict=True))
        for row in zip(*(column.array for _, column in frame.items()), strict=True)
    ]


def _cell(value: Any) -> Any:
    if isinstance(value, np.floating):
        return float(str(value))  # By its digits, or a float32 of 0.7 would fall short of a threshold of 0.7.
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, tuple | set):
        return sorted(value, key=str) if isinstance(value, set) else list(value)
    return None if value is pd.NA or value is pd.NaT else value
