"""LIWC-22's own output, taken as the features of a corpus's rows."""

from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from labelprobe.corpus.cells import as_number, fold
from labelprobe.corpus.joining import join
from labelprobe.corpus.readers import read_table
from labelprobe.corpus.readers.table import Table, place
from labelprobe.corpus.spec import LabelRule
from labelprobe.corpus.types import Corpus
from labelprobe.errors import UserError, listing
from labelprobe.files import digest
from labelprobe.lexicon.entries import Origin

SUMMARIES = ("analytic", "clout", "authentic", "tone")
"""LIWC-22 leaves these blank for a text without the words that they rest on. They read as 50, their
middle."""


class LiwcScores:
    """The scores in a file that LIWC-22 wrote.

    They are the columns after `Segment`. Those before it are the user's own, and never become features.
    """

    def __init__(self, path: Path, rule: LabelRule, key: str) -> None:
        self.origin = Origin(path.name, credit="Scored by LIWC-22 (Boyd et al. 2022).")
        self._rule = rule
        self._key = key
        self._table = read_table(path, {}, rule, key)
        self._table.keep(rule.where, key)
        names = list(self._table.cells.columns)
        if not {"wc", "dic"} <= set(names):
            raise UserError(
                f"{path} is not LIWC-22's output: it lacks the column WC or Dic (found: {listing(names)}). "
                "Export those too. If this file is a dictionary, give it the extension .dicx"
            )
        first_score = names.index("wc")
        if "segment" in names[:first_score]:
            first_score = names.index("segment") + 1
        self._user_columns = [name for name in names[:first_score] if name != "segment"]
        self.columns = tuple(name for name in names[first_score:] if not name.startswith("(column "))
        _check_whole_texts(self._table)
        self._values = np.column_stack([_numbers(self._table, name, key) for name in self.columns])

    def of(self, corpus: Corpus, wanted: NDArray[np.bool_]) -> pd.DataFrame:
        """The scores of some rows. The whole corpus is joined, as a repeated text is matched by its turn."""
        positions = join(corpus, self._table, self._join_rule(corpus), self._key).positions
        missing = wanted & (positions < 0)
        if missing.any():
            raise UserError(
                f"{self._table.name} has no scores for {missing.sum():,} of the {len(corpus):,} rows of "
                f"{corpus.name} (ids: {listing(corpus.rows['id'][missing], 3)}). Run LIWC-22 on all of them."
            )
        return pd.DataFrame(self._values[positions[wanted]], columns=list(self.columns))

    def fingerprint(self) -> str:
        """A digest of the scores and of what joins them to a corpus."""
        user_cells = [self._table.cells[name].map(fold).tolist() for name in self._user_columns]
        return digest([self._rule.id, self._rule.text, user_cells, self._values.tolist()])

    def _join_rule(self, corpus: Corpus) -> LabelRule:
        """What to join on. Unless the config says, a user's only column of unknown name holds the ids."""
        if self._rule.id or self._rule.text:
            return self._rule
        known = [fold(name) for name in (corpus.id_column, "id", corpus.text_column, "text") if name]
        id_column = None
        if len(self._user_columns) == 1 and self._user_columns[0] not in known:
            id_column = self._user_columns[0]
        return LabelRule(column="wc", id=id_column)


def _check_whole_texts(table: Table) -> None:
    if "segment" not in table:
        return
    later = ~table.cells["segment"].map(fold).isin(["1", ""])
    if later.any():
        raise UserError(
            f"{place(table.cells['segment'], later)} scores a later segment of a text. "
            "Run LIWC-22 with segmentation off, so that each text has one row."
        )


def _numbers(table: Table, name: str, key: str) -> NDArray[np.float64]:
    """One column of scores. A blank is an error, unless it is a summary or its text has no words."""
    cells = table.column(name, key)
    codes, distinct = pd.factorize(cells)
    # No rate is written with a thousands separator, so a comma is a decimal one; and 5% is 5.
    numbers = [as_number(cell.replace(",", ".").replace("%", "")) for cell in distinct]
    values: NDArray[np.float64] = np.array(numbers, dtype=float)[codes]
    blank = (cells.str.strip() == "").to_numpy()
    if name in SUMMARIES:
        values[blank] = 50
    elif blank.any():
        wordless = table.cells["wc"].map(fold).isin(["0"]).to_numpy()
        values[blank & wordless] = 0
    if name == "wc":  # The one count: with a separator in it, 1,250 would pass for 1.25.
        is_whole = cells.map(fold).str.fullmatch(r"\d+").to_numpy()
        has_separator = cells.str.contains(r"[.,]\d{3}")
        values[~is_whole | has_separator] = np.nan
    bad = ~np.isfinite(values)
    if bad.any():
        raise UserError(
            f"{place(cells, bad)}: '{cells[bad].iloc[0][:40]}' in column '{name}' is no plain number. "
            "Export the scores again, and keep columns of your own to the left of Segment."
        )
    return values
