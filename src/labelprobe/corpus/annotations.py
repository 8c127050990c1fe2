"""Files with a row per annotation: finding the rows of one text, and the table that has each text once."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from labelprobe.corpus.cells import fold, tidy
from labelprobe.corpus.cleaning import text_key
from labelprobe.corpus.readers.table import FILE_SPLIT, Table, map_distinct, place
from labelprobe.errors import UserError


@dataclass(frozen=True)
class Annotations:
    """A table with a row per annotation, and the one with a row per text that it comes to."""

    table: Table
    annotator: str
    """The column that says who voted."""
    texts: Table
    """Each text's first row, with only the columns in which all of its rows agree."""
    text_of_row: NDArray[np.int64]
    """For each row of `table`, its position in `texts`."""
    varying: tuple[str, ...]
    """The columns that `texts` lacks."""

    @classmethod
    def of(
        cls,
        table: Table,
        annotator: str,
        text: str | None,
        id_column: str | None,
        apart: str | None,
        key: str,
    ) -> "Annotations":
        """Take the rows with one id as one text or, without ids, those with one text.

        Rows that differ in the column `apart` are never one text.
        """
        table.column(annotator, f"{key}.annotator")
        texts = None if text is None else map_distinct(table.column(text, f"{key}.text"), tidy)
        parts = [map_distinct(table.cells[name], fold) for name in (FILE_SPLIT, apart) if name in table.cells]
        if id_column is None and "id" in table and fold(annotator) != "id":
            ids = map_distinct(table.column("id", f"{key}.id"), tidy)
            id_column = "id" if texts is None or _are_text_ids(ids, texts, parts) else None
        if id_column is not None:
            names = map_distinct(table.column(id_column, f"{key}.id"), tidy)
            if (names == "").any():
                raise UserError(
                    f"{place(names, names == '')} has no id, so its text is unknown. Check {key}.id"
                )
        elif texts is None:
            raise UserError(
                f"{table.name} has no column 'id' or 'text'. Try {key}.id=NAME or {key}.text=NAME"
            )
        else:
            names = texts
        text_of_row = _numbered([names, *parts])
        if texts is not None and (differs := _differs(_keys(texts), text_of_row)).any():
            raise UserError(
                f"{place(texts, differs)} has another text than an earlier row with the id "
                f"'{names[differs].iloc[0][:60]}'. Name the column of the texts' ids in {key}.id"
            )
        cells = table.cells
        # The texts were compared above, and more leniently.
        compared = [name for name in cells if name != fold(text or "")]
        varying = tuple(
            name for name in compared if _differs(map_distinct(cells[name], fold), text_of_row).any()
        )
        kept = cells.drop(columns=list(varying))
        firsts = kept.mask(kept.apply(lambda column: column.str.strip() == "")).groupby(text_of_row).first()
        firsts = firsts.fillna("").set_axis(cells.index[np.unique(text_of_row, return_index=True)[1]])
        return cls(table, annotator, replace(table, cells=firsts, extents={}), text_of_row, varying)

    def only(self, mask: NDArray[np.bool_], reason: str) -> "Annotations":
        """Without the texts at which a mask is false. Their rows are counted as dropped."""
        kept_rows = mask[self.text_of_row]
        table = self.table.only(np.ones(len(kept_rows), dtype=bool))
        table.drop(~kept_rows, reason)
        texts = replace(self.texts.only(mask), dropped=table.dropped)
        positions = np.cumsum(mask) - 1
        return replace(self, table=table, texts=texts, text_of_row=positions[self.text_of_row[kept_rows]])

    def require_per_text(self, column: str, key: str) -> None:
        """Refuse a column in which the rows of one text differ."""
        if fold(column) in self.varying:
            cells = map_distinct(self.table.cells[fold(column)], fold)
            raise UserError(
                f"{place(cells, _differs(cells, self.text_of_row))} differs in '{column}' from an earlier "
                f"row of its text, and {key} needs one value for each text."
            )


def _numbered(columns: list[pd.Series]) -> NDArray[np.int64]:
    """A number for each combination of the columns' values, in the order in which they first appear."""
    frame = pd.DataFrame({position: column.array for position, column in enumerate(columns)})
    return np.asarray(frame.groupby(list(frame), sort=False).ngroup())


def _keys(texts: pd.Series) -> pd.Series:
    return map_distinct(texts, lambda text: text and text_key(text))


def _differs(cells: pd.Series, text_of_row: NDArray[np.int64]) -> NDArray[np.bool_]:
    """A mask of the cells that differ from the first of their text. Blank ones say nothing."""
    codes = pd.Series(pd.factorize(cells)[0]).mask((cells == "").to_numpy())
    return np.asarray(codes.notna() & (codes != codes.groupby(text_of_row).transform("first")))


def _are_text_ids(ids: pd.Series, texts: pd.Series, parts: list[pd.Series]) -> bool:
    """Whether a column called `id` names the texts, and not the annotations or the annotators."""
    if (ids == "").any() or _differs(_keys(texts), _numbered([ids, *parts])).any():
        return False
    return not (ids.is_unique and not texts.is_unique)
