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
from labelprobe.corpus.spec import LabelRule, is_pattern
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
    column = rule.column if isinstance(rule.column, str) and not is_pattern(rule.column) else None
    columns = {"column": column, "id": rule.id, "text": rule.text}
    wanted = {column: f"{key}.{setting}" for setting, column in columns.items() if column}
    table = read_table(path, wanted, rule, key)
    table.keep(rule.where, key)
    return table


def join(corpus: Corpus, table: Table, rule: LabelRule, key: str) -> Join:
    """Match a file's rows to a corpus's by line, by id, or else by text. Texts that it has must agree."""
    id_column, text_column = join_columns(corpus, table, rule)
    texts = table.column(text_column, f"{key}.text") if text_column in table else None
    rows = corpus.rows
    positions = np.full(len(corpus), -1)
    if rule.joins_by_line:
        return _join_by_line(
            corpus, table, None if texts is None or texts.name == fold(rule.column) else texts, key
        )
    if rule.id or (id_column in table and not rule.text):
        positions = _positions_by_id(rows, table.column(id_column, f"{key}.id"), texts, key)
    elif texts is None:
        raise UserError(
            f"{table.name} has no column 'id' or 'text' to join on. Try {key}.id=NAME or {key}.text=NAME; "
            f"if it has a row for each of the corpus's, in the same order, {key}.by_line=true"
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


def join_columns(corpus: Corpus, table: Table, rule: LabelRule) -> tuple[str, str]:
    """The names of a file's columns of ids and of texts, which it need not have."""
    return (
        rule.id or _shared_column(corpus.id_column, table, default="id"),
        rule.text or _shared_column(corpus.text_column, table, default="text"),
    )


def rows_about(corpus: Corpus, table: Table) -> NDArray[np.bool_]:
    """A mask of the rows that may be about a corpus. A run's verdicts cover several, whose ids collide."""
    cells = table.cells
    if "corpus" in cells and (cells["corpus"] == corpus.name).any():
        return np.asarray(cells["corpus"] == corpus.name)
    return np.ones(len(cells), dtype=bool)


def _join_by_line(corpus: Corpus, table: Table, texts: pd.Series | None, key: str) -> Join:
    """Pair the nth rows of a file and of the corpus's file. Blank and dropped rows keep their places."""
    ours, theirs = corpus.lines, table.lines()
    if ours is None or theirs is None:
        raise UserError(
            f"{key}: the rows of {corpus.name} are not the lines of a file. Join by id or by text."
        )
    positions = np.full(len(corpus), -1)
    for _, side in theirs.groupby("file", observed=True):
        split = side["split"].iloc[0]
        main = ours[ours["split"] == split] if split else ours
        if split and main.empty:
            raise UserError(
                f"{key}.path.{split}: the corpus has no file for that split to be joined by line."
            )
        if main["file"].nunique() > 1:
            raise UserError(
                f"{key}: these rows of {corpus.name} come from several files, and a join by line takes one. "
                f"For labels, give a file for each split: {key}.path.train=FILE. For predictions, try "
                "rows=test"
            )
        own, other = main.iloc[0], side.iloc[0]
        if own["filled"] > other["lines"] or other["filled"] > own["lines"]:
            raise UserError(
                f"{other['file']} has {other['filled']:,} rows and {own['file']} has {own['filled']:,}, so "
                "they can't be joined line by line. Blank lines count, and a header does not."
            )
        found = pd.Index(side["line"]).get_indexer(main["line"])
        positions[main.index] = np.where(found < 0, -1, side.index[found])
    if texts is not None:
        advice = f"Join by text with {key}.text={texts.name}, in place of {key}.by_line"
        _check_texts(corpus.rows, positions, texts, "is joined by line to the id", advice)
    return Join(positions, unmatched=len(table.cells) - int((positions >= 0).sum()))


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
    advice = f"Name a unique column in {key}.id, or choose rows with {key}.where.COLUMN=VALUE"
    if ".labels." in key:
        advice += f"; if each row is one person's vote, set {key}.annotator=COLUMN"
    ids = unique_ids(cells, advice)
    positions: NDArray[np.intp] = pd.Index(ids).get_indexer(rows["id"])
    if texts is not None:
        advice = (
            f"If the ids were renumbered, join by text with {key}.text={texts.name}; if only the texts were "
            "edited, remove the file's text column."
        )
        _check_texts(rows, positions, texts, "has the id", advice)
    return positions


def _check_texts(
    rows: pd.DataFrame, positions: NDArray[np.intp], texts: pd.Series, link: str, advice: str
) -> None:
    """Refuse a join that pairs rows whose texts differ. `link` says what tied the row to an id."""
    matched = positions >= 0
    file_texts = texts.iloc[positions[matched]]
    file_keys = map_distinct(file_texts, text_key).to_numpy()
    corpus_keys = rows["key"][matched].to_numpy()
    differs = (file_texts != "").to_numpy() & (file_keys != corpus_keys)
    if differs.any():
        raise UserError(
            f"{place(file_texts, differs)} {link} '{rows['id'][matched][differs].iloc[0]}' but has another "
            f"text than the corpus has under that id ({differs.sum():,} such rows). {advice}"
        )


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
