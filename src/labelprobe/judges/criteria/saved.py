"""Saved answers to the Hate Speech Criteria: a file with a column per criterion, or an earlier run."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from labelprobe.corpus.cells import fold
from labelprobe.corpus.predictions import add_texts
from labelprobe.corpus.readers import read_table
from labelprobe.corpus.readers.table import Table, place
from labelprobe.corpus.types import Corpus
from labelprobe.errors import UserError, listing
from labelprobe.judges.base import Judge
from labelprobe.judges.criteria.prompted import criterion_verdict
from labelprobe.judges.saved import TableJudge, has_statuses, is_own_file, prediction_columns
from labelprobe.judges.spec import SavedSpec
from labelprobe.metrics.verdicts import Verdict
from labelprobe.prompts.classification import answer_key
from labelprobe.prompts.criteria import Criterion, Name, respelt
from labelprobe.store.run import Run
from labelprobe.terminal import say

_SINGLE_LABEL_KEYS = ("positive", "negative", "ignore", "threshold", "map", "score")


def saved_judges(
    spec: SavedSpec, key: str, asked: Mapping[Name, Criterion], corpora: Sequence[Corpus]
) -> list[Judge]:
    """A judge for each of the criteria that the file answers. `*` in `column` stands for their names."""
    if unfit := [name for name in _SINGLE_LABEL_KEYS if getattr(spec, name) not in (None, ())]:
        raise UserError(f"{key}.{unfit[0]} does not apply to criteria, whose cells hold their own labels.")
    path = Path(spec.saved).expanduser()
    pattern = "*" if spec.column == "label" else spec.column
    if "*" not in pattern and len(asked) > 1:
        raise UserError(
            f"{key}.column must have a * for each criterion's name, as in {key}.column=pred_*. "
            "For a single column, name its criterion: criteria=[dominance]"
        )
    if path.is_dir():
        parts = _read_run(Run(path).finished(), spec, key, asked)
    else:
        parts = _read_file(path, spec, key, {name: pattern.replace("*", name) for name in asked}, corpora)
    if not parts:
        raise UserError(f"{key}: {spec.saved} has no answers to {listing(asked)}.")
    return [
        SavedCriterionJudge(spec.model_copy(update={"column": column}), key, table, name, asked[name])
        for name, (table, column) in parts.items()
    ]


def _read_file(
    path: Path, spec: SavedSpec, key: str, columns: dict[Name, str], corpora: Sequence[Corpus]
) -> dict[Name, tuple[Table, str]]:
    """For each criterion that a file answers, the table and the column that hold the answers."""
    joined_on = {}
    if spec.id:
        joined_on[spec.id] = f"{key}.id"
    if spec.text:
        joined_on[spec.text] = f"{key}.text"
    faults = []
    # The header is the row with a wanted column, and the file may lack any one criterion.
    for column in columns.values():
        try:
            table = read_table(path, {column: f"{key}.column"} | joined_on, spec, key)
            break
        except UserError as fault:
            faults.append(fault)
    else:
        raise UserError(str(faults[0]).replace(f"{key}.column=NAME", f"{key}.column=PREFIX*"))
    table.keep(spec.where, key)
    table.cells = table.cells.rename(columns=respelt(table.cells, columns.values()))
    present = {name: column for name, column in columns.items() if column in table}
    if spec.column == "label":
        for corpus in corpora:
            _refuse_gold(table, list(present), corpus, key)
    if missing := [column for name, column in columns.items() if name not in present]:
        say(f"Warning: {table.name} has no column {listing(missing)}, so those criteria are not scored.")
    return {name: (table, column) for name, column in present.items()}


def _refuse_gold(table: Table, names: list[Name], corpus: Corpus, key: str) -> None:
    """Refuse a table whose columns with the criteria's names may hold the gold.

    Files of predictions often keep the gold under those names, and it would score 1.
    """
    alike = [
        column
        for column in table.cells
        for name in names
        if answer_key(name) in answer_key(column) and column != name
    ]
    if rivals := alike or prediction_columns(table):
        raise UserError(
            f"{table.name} has both {listing(names, 2)} and {listing(rivals, 2)}. "
            f"Say which are the predictions: {key}.column=* or, for example, {key}.column=pred_*"
        )
    if is_own_file(table, corpus):
        raise UserError(
            f"The gold of {corpus.file} ({listing(names, 2)}) would be scored against itself. "
            f"Say which columns hold the predictions, as in {key}.column=pred_*"
        )


def _read_run(
    run: Run, spec: SavedSpec, key: str, asked: Mapping[Name, Criterion]
) -> dict[Name, tuple[Table, str]]:
    """For each criterion that a run asked, the table and the column that hold the answers."""
    if run.info["command"] != "criteria":
        raise UserError(f"{key}: {run.path} is a run of {run.info['command']}, which asks no criteria.")
    table = read_table(run.path / "verdicts.jsonl", {"task": f"{key}.saved"}, spec, key)
    table.keep({"variant": ("",)} | spec.where, key)
    add_texts(table, run)
    parts = {name: table.cells[table.cells["task"] == name] for name in asked}
    return {name: (Table(table.name, cells), "label") for name, cells in parts.items() if len(cells)}


class SavedCriterionJudge(TableJudge):
    """Saved answers to one criterion.

    A blank cell or a missing row is `undecided`, and a cell that holds more than labels is `unparsed`.
    """

    def __init__(self, spec: SavedSpec, key: str, table: Table, name: Name, criterion: Criterion) -> None:
        super().__init__(spec, key, table)
        self.task = name
        self.criterion = criterion
        self.classes = criterion.labels
        self.cells = table.column(spec.column, f"{key}.column").map(fold)
        filled = self.cells != ""
        if not filled.any():
            say(f"Warning: column '{spec.column}' of {table.name} is empty.")
        strays = filled & self.cells.map(criterion.read).isna()
        if strays.any():
            fault = (
                f"{place(self.cells, strays)}: column '{spec.column}' has "
                f"{listing(self.cells[strays].unique(), 5)}, but the labels of {name} are "
                f"{listing(criterion.labels)}."
            )
            if strays.equals(filled):
                raise UserError(f"{fault} Check {key}.column")
            say(f"Warning: {fault} {strays.sum():,} such rows count as unparsed.")

    def verdicts(self, corpus: Corpus) -> list[Verdict]:
        match = self.match(corpus)
        answers = match.take(self.cells).fillna("")
        if has_statuses(self.table):
            statuses = match.take(self.table.cells["status"]).fillna("ok")
        else:
            statuses = ["ok"] * len(answers)
        return [self._verdict(answer, status) for answer, status in zip(answers, statuses, strict=True)]

    def _verdict(self, answer: str, status: Any) -> Verdict:
        if status != "ok" or not answer:
            return Verdict(None, status="undecided" if status == "ok" else status)
        return criterion_verdict(self.criterion, self.criterion.read(answer), reply=answer)

    def describe(self) -> dict[str, Any]:
        return {"model": f"saved in {self.table.name}"}
