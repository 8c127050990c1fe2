"""Predictions made elsewhere, or by an earlier run, as a judge."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from labelprobe.config.schema import Schema
from labelprobe.corpus.cells import as_number
from labelprobe.corpus.joining import Join, join, read_side_file
from labelprobe.corpus.labels import make_labels
from labelprobe.corpus.readers import read_table
from labelprobe.corpus.readers.table import Table, place
from labelprobe.corpus.storage import data_hash
from labelprobe.corpus.types import BINARY, Corpus
from labelprobe.errors import UserError, listing
from labelprobe.judges.base import OneTaskJudge
from labelprobe.judges.spec import SavedSpec, SavedVariant
from labelprobe.metrics.verdicts import STATUSES, Verdict
from labelprobe.store.run import Run

_DETAILS: dict[str, Callable[[str], Any]] = {
    "answer": str,
    "rationale": str,
    "confidence": as_number,
    "attempts": as_number,
    "truncated": "true".__eq__,
}
"""What a run's verdicts keep when they are used again."""


class TableJudge(OneTaskJudge):
    """Its verdicts stand in a table, which is joined to each corpus."""

    spec: SavedSpec

    def __init__(self, spec: SavedSpec, key: str, table: Table) -> None:
        self.spec, self.key, self.table = spec, key, table
        self._key_of_row: dict[int, str] = {}

    def match(self, corpus: Corpus) -> Join:
        """Refuses a row of the table that this judge has matched to another text before."""
        cells = self.table.cells
        # A run's verdicts cover several corpora, whose ids may collide.
        own = cells["corpus"] == corpus.name if "corpus" in cells else pd.Series(False, index=cells.index)
        own = own if own.any() else ~own
        found = join(corpus, Table(self.table.name, cells[own]), self.spec, self.key)
        positions = np.where(found.positions < 0, -1, np.flatnonzero(own)[found.positions])
        for row, key in zip(positions.tolist(), corpus.rows["key"], strict=True):
            if row >= 0 and self._key_of_row.setdefault(row, key) != key:
                raise UserError(
                    f"The ids of {self.table.name} fit two corpora with different texts. Add a column "
                    "'corpus' with each row's corpus, or join by a column 'text'."
                )
        return Join(positions, found.unmatched)

    def check_corpus(self, corpus: Corpus) -> None:
        self.match(corpus)

    def why_no_changed_texts(self, key: str) -> str | None:
        if self.spec.text and not self.spec.id:
            return None
        return (
            "is joined by id, and an id can't tell a rewrite from its original. Save a row for each text, "
            f"original or rewritten, and join on it with {key}.text=COLUMN"
        )

    def why_no_scores(self) -> str:
        return "is saved predictions, which can't score a text with words left out. Name the model itself."

    def fingerprint(self) -> str:
        return data_hash(*(self.table.cells[name] for name in self.table.cells))


def is_own_file(table: Table, corpus: Corpus) -> bool:
    """Whether the corpus was read from the same file, however its path was spelt."""
    files = corpus.file.split(" + ") if corpus.file else []
    return table.name == corpus.file or Path(table.name).resolve() in [Path(each).resolve() for each in files]


def prediction_columns(table: Table) -> list[str]:
    """Beside one of these, a column with the default name probably holds gold."""
    return [name for name in table.cells if name.startswith(("pred", "guess"))]


def has_statuses(table: Table) -> bool:
    return "status" in table and bool(table.cells["status"].isin(STATUSES).all())


def add_texts(table: Table, run: Run) -> pd.DataFrame:
    """Give a run's verdicts their texts, to catch a join to another corpus's ids. Returns their rows."""
    rows = run.rows.set_index(["corpus", "id"]).loc[pd.MultiIndex.from_frame(table.cells[["corpus", "id"]])]
    table.cells["text"] = rows["text"].array
    return rows


def check_statuses(specs: Mapping[str, Schema | None]) -> None:
    """Refuse two sets of predictions that would share a column `status`. `specs` are by config key."""
    columns: dict[tuple[Any, ...], str] = {}
    for key, spec in specs.items():
        if not isinstance(spec, SavedSpec) or not (path := Path(spec.saved).expanduser()).is_file():
            continue
        if (
            columns.setdefault((path.resolve(), spec.sheet, *sorted(spec.where.items())), spec.column)
            == spec.column
        ):
            continue
        try:
            table = read_table(path, {"status": key}, spec, key)
        except UserError:
            continue
        if has_statuses(table) and (table.cells["status"] != "ok").any():
            raise UserError(
                f"{key}: {spec.saved} has one column 'status', which can't hold for two columns of "
                "predictions. Save them as two files."
            )


def other_predictions(spec: SavedSpec, saved: SavedVariant, key: str) -> SavedSpec:
    """A saved judge's keys, turned to the predictions that `key` names."""
    other = spec.model_copy(update=saved.model_dump(exclude_none=True))
    if other == spec:
        raise UserError(f"{key} names the judge's own predictions. Give another file, column or where.")
    check_statuses({"judge": spec, key: other})
    # The judge's probabilities belong to its own column.
    return other.model_copy(update={"score": None})


class SavedJudge(TableJudge):
    """A row with no prediction in the file is `undecided`."""

    replaceable = frozenset({"saved"})

    def __init__(self, spec: SavedSpec, key: str) -> None:
        path = Path(spec.saved).expanduser()
        table = (
            self._read_run(Run(path).finished(), spec, key) if path.is_dir() else _read_file(path, spec, key)
        )
        super().__init__(spec, key, table)
        labels = make_labels("saved", self.table.column(spec.column, f"{key}.column"), spec, key)
        self.classes, self.mapping = labels.classes, labels.describe_mapping()
        self.columns = {"label": labels.values, **self._scores()}
        self.gives_probabilities = len(self.columns) > 1
        if has_statuses(self.table):
            self.columns["status"] = self.table.cells["status"]
        self.columns |= {
            name: self.table.cells[f"details.{name}"] for name in _DETAILS if f"details.{name}" in self.table
        }

    def replace(self, **changes: Any) -> "SavedJudge":
        return SavedJudge(other_predictions(self.spec, changes["saved"], changes["key"]), changes["key"])

    def _read_run(self, run: Run, spec: SavedSpec, key: str) -> Table:
        """Its main verdicts, unless `where` names a variant."""
        table = read_side_file(run.path / "verdicts.jsonl", spec, key)
        if "variant" not in spec.where and (table.cells["variant"] == "").any():
            table.drop(table.cells["variant"] != "", "a variant")
        rows = add_texts(table, run)
        if "details.trained_on" in table:
            self.trained_keys = frozenset(
                rows["key"][(table.cells["details.trained_on"] == "true").to_numpy()]
            )
        return table

    def _scores(self) -> dict[str, pd.Series]:
        """The probability of each class, where the file has it."""
        spec = self.spec
        if spec.score is None and all(f"scores.{name}" in self.table for name in self.classes):
            return {f"scores.{name}": self._numbers(f"scores.{name}") for name in self.classes}
        if spec.score is None and spec.threshold is None:
            return {}
        if self.classes != BINARY:
            raise UserError(
                f"{self.key}.score is the positive class's probability, so it needs {self.key}.positive"
            )
        numbers = self._numbers(spec.score or spec.column)
        cells = self.table.column(spec.score or spec.column, f"{self.key}.score")
        if (strays := (cells.str.strip() != "") & ~numbers.between(0, 1)).any():
            if spec.score is None:
                return {}  # The threshold cuts something other than a probability.
            raise UserError(
                f"{place(cells, strays)}: '{cells[strays].iloc[0][:40]}' is no "
                f"probability from 0 to 1. Check {self.key}.score"
            )
        return {"scores.negative": 1 - numbers, "scores.positive": numbers}

    def _numbers(self, column: str) -> pd.Series:
        return self.table.column(column, f"{self.key}.score").map(as_number).astype(float)

    def verdicts(self, corpus: Corpus) -> list[Verdict]:
        if is_own_file(self.table, corpus) and "column" not in self.spec.model_fields_set:
            raise UserError(
                f"The column label of {corpus.file} would be scored against itself. "
                f"Say which column holds the predictions: {self.key}.column=NAME"
            )
        match = self.match(corpus)
        found = pd.DataFrame({name: match.take(values) for name, values in self.columns.items()})
        return [self._verdict(row) for row in found.to_dict("records")]

    def _verdict(self, row: dict[str, Any]) -> Verdict:
        given = {name: value for name, value in row.items() if not pd.isna(value) and value != ""}
        details = {name: read(given[name]) for name, read in _DETAILS.items() if name in given} or None
        status = given.get("status", "ok")
        if status != "ok" or "label" not in given:
            return Verdict(None, status="undecided" if status == "ok" else status, details=details)
        scores = {name: given[key] for name in self.classes if (key := f"scores.{name}") in given}
        return Verdict(given["label"], scores if len(scores) == len(self.classes) else None, details=details)

    def describe(self) -> dict[str, Any]:
        return {"model": f"saved in {self.table.name}", "column": self.spec.column, "mapping": self.mapping}


def _read_file(path: Path, spec: SavedSpec, key: str) -> Table:
    table = read_side_file(path, spec, key)
    if (likelier := prediction_columns(table)) and "column" not in spec.model_fields_set:
        raise UserError(
            f"{path} has the columns label and {listing(likelier)}. "
            f"Say which holds the predictions: {key}.column={likelier[0]}"
        )
    return table
