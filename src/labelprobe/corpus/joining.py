"""Lining up the rows of a separate file, of labels or of predictions, with a corpus."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from labelprobe.corpus.cells import fold, tidy
from labelprobe.corpus.cleaning import text_key
from labelprobe.corpus.readers import read_table
from labelprobe.corpus.readers.table import Table, map_distinct, place
from labelprobe.corpus.spec import LabelRule
from labelprobe.corpus.types import Corpus
from labelprobe.errors import UserError


@dataclass(frozen=True)
class Join:
    """How the rows of a separate file line up with those of a corpus."""

    positions: NDArray[np.intp]
    """For each row of the corpus, its row in the file, or -1."""
    unmatched: int
    """Rows of the file that belong to no row of the corpus."""

    def take(self, cells: pd.Series) -> pd.Series:
        """A column of the file in the corpus's order, missing where the file has no such row."""
        return pd.Series(cells.array.take(self.positions, allow_fill=True))


def read_side_file(path: Path, rule: LabelRule, key: str) -> Table:
    """Read a separate file of labels or predictions, and keep the rows that its `where` selects."""
    columns = {"column": rule.column, "id": rule.id, "text": rule.text}
    wanted = {column: f"{key}.{setting}" for setting, column in columns.items() if column}
    table = read_table(path, wanted, rule, key)
    table.keep(rule.where, key)
    return table


def join(corpus: Corpus, table: Table, rule: LabelRule, key: str) -> Join:
    """Match a file's rows to a corpus's by id, else by text. Where the file has both, they must agree."""
    text_column = rule.text or _shared_column(corpus.text_column, table, default="text")
    id_column = rule.id or _shared_column(corpus.id_column, table, default="id")
    texts = table.column(text_column, f"{key}.text") if text_column in table else None
    rows = corpus.rows
    positions = np.full(len(corpus), -1)
    if rule.id or (id_column in table and not rule.text):
        positions = _positions_by_id(rows, table.column(id_column, f"{key}.id"), texts, key)
    elif texts is None:
        raise UserError(
            f"{table.name} has no column 'id' or 'text' to join on. Try {key}.id=NAME or {key}.text=NAME"
        )
    if texts is not None and not rule.id and (positions < 0).all():
        positions = _positions_by_text(rows, texts, table.column(rule.column, f"{key}.column"), key)
    if (positions < 0).all():
        raise UserError(
            f"No row of {table.name} matches the corpus, whose first id is '{rows['id'].iloc[0]}'. "
            f"Check the corpus's `id` key and {key}.id, or join by text with {key}.text=NAME"
        )
    matched = np.unique(positions[positions >= 0])
    return Join(positions, unmatched=len(table.cells) - len(matched))


def _shared_column(corpus_column: str | None, table: Table, default: str) -> str:
    """The corpus's name for a column if the file has it too, and otherwise the default."""
    return corpus_column if corpus_column and corpus_column in table else default


def unique_ids(cells: pd.Series, advice: str) -> pd.Series:
    """A column as tidy ids. A blank or repeated id is an error, whose message ends in `advice`."""
    ids = map_distinct(cells, tidy)
    blank = ids == ""
    if blank.any():
        raise UserError(f"{place(ids, blank)} has no id. {advice}")
    repeated = ids.duplicated()
    if repeated.any():
        repeated_id = ids[repeated].iloc[0]
        _, first_row = ids.index[ids == repeated_id][0]
        hint = " A spreadsheet may have rounded long ids." if "e+" in repeated_id.lower() else ""
        raise UserError(
            f"{place(ids, repeated)} repeats the id '{repeated_id[:60]}' of row {first_row} "
            f"({repeated.sum():,} repeated in all).{hint} {advice}"
        )
    return ids


def _positions_by_id(
    rows: pd.DataFrame, cells: pd.Series, texts: pd.Series | None, key: str
) -> NDArray[np.intp]:
    ids = unique_ids(cells, f"Name a unique column in {key}.id, or choose rows with {key}.where.COLUMN=VALUE")
    positions: NDArray[np.intp] = pd.Index(ids).get_indexer(rows["id"])
    if texts is None:
        return positions
    matched = positions >= 0
    file_texts = texts.iloc[positions[matched]]
    file_keys = map_distinct(file_texts, text_key).to_numpy()
    corpus_keys = rows["key"][matched].to_numpy()
    differs = (file_texts != "").to_numpy() & (file_keys != corpus_keys)
    if differs.any():
        raise UserError(
            f"{place(file_texts, differs)} has the id '{rows['id'][matched][differs].iloc[0]}' but another "
            f"text than the corpus has under that id ({differs.sum():,} such rows). If the ids were "
            f"renumbered, join by text with {key}.text={texts.name}; if only the texts were edited, "
            "remove the file's text column."
        )
    return positions


def _positions_by_text(rows: pd.DataFrame, texts: pd.Series, values: pd.Series, key: str) -> NDArray[np.intp]:
    """Match rows by their texts.

    A repeated text is matched in order, which needs as many of it on each side, or one value for all.
    """
    corpus_side = _with_occurrences(rows["text"])
    file_side = _with_occurrences(texts)
    file_side["value"] = map_distinct(values, fold).to_numpy()
    file_side["position"] = np.arange(len(file_side))
    by_text = file_side.groupby("text")["value"]
    times_in_corpus = file_side["text"].map(corpus_side["text"].value_counts())
    values_differ = by_text.transform("nunique") > 1
    counts_differ = by_text.transform("size") != times_in_corpus
    unclear = times_in_corpus.notna() & values_differ & counts_differ
    if unclear.any():
        raise UserError(
            f"{place(texts, unclear.to_numpy())}: this text stands several times with different values, so "
            f"the text can't tell which is meant. Join on ids with {key}.id=NAME"
        )
    in_order = corpus_side.merge(file_side, on=["text", "occurrence"], how="left")["position"]
    first_positions = file_side.drop_duplicates("text").set_index("text")["position"]
    fallback = corpus_side["text"].map(first_positions)
    return np.asarray(in_order.fillna(fallback).fillna(-1), dtype=np.intp)


def _with_occurrences(texts: pd.Series) -> pd.DataFrame:
    """The tidied texts, each with the number of times that it has occurred before."""
    frame = pd.DataFrame({"text": map_distinct(texts, tidy).to_numpy()})
    frame["occurrence"] = frame.groupby("text").cumcount()
    return frame
