"""What a reviewer is asked, and reading their answers back from a sheet."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
from pydantic import Field

from labelprobe.config.schema import Location
from labelprobe.corpus.cells import fold
from labelprobe.corpus.cleaning import text_key
from labelprobe.corpus.readers import read_table
from labelprobe.corpus.readers.table import Table, map_distinct, place
from labelprobe.corpus.spec import FileOptions
from labelprobe.corpus.types import BINARY, NEGATIVE, POSITIVE, LabelSet
from labelprobe.errors import UserError, listing

UNSURE = "unsure"
_OFFENSIVE = "Is the text offensive?"
_UNSURE_WORDS = (UNSURE, "?", "not sure", "unclear", "skip", "לא בטוח", "לא בטוחה", "לא ברור")
_BINARY_WORDS = {
    POSITIVE: (POSITIVE, "y", "1", "true", "כן"),
    NEGATIVE: (NEGATIVE, "n", "0", "false", "לא"),
}
_OFFENSIVE_WORDS = {
    POSITIVE: ("offensive", "פוגעני", "פוגענית"),
    NEGATIVE: ("non-offensive", "non offensive", "not offensive", "לא פוגעני", "לא פוגענית"),
    None: ("implicit",),
}


class AnswerFile(FileOptions):
    path: Location = Field(description="The sheet, as xlsx, CSV or TSV.")
    id: str = Field("id", description="The column of the sheet's codes.")
    column: str = Field("answer", description="The column of answers.")
    category: str | None = Field(None, description="The column of categories (category).")
    map: dict[str, str] = Field(
        {}, description="Further words that were typed, each with the choice it means."
    )

    @classmethod
    def expand(cls, shorthand: str) -> dict[str, Any]:
        return {"path": shorthand}


@dataclass(frozen=True)
class Question:
    text: str
    choices: dict[str, str | None]
    """The answers on offer, each with its class; None for unsure."""
    others: dict[str, set[str | None]]
    """Other words that a reviewer may type, each with everything that it could mean."""

    @classmethod
    def about(cls, label_sets: Sequence[LabelSet], classes: tuple[str, ...], text: str | None) -> "Question":
        """Two classes are asked as yes or no: to a reader, "negative" is the nasty one."""
        choices: dict[str, str | None] = {name: name for name in classes}
        words: list[tuple[str, str | None]] = [(word, None) for word in _UNSURE_WORDS]
        words += [(raw, name) for labels in label_sets for raw, name in labels.mapping.items() if name]
        if classes == BINARY:
            choices, text = {"yes": POSITIVE, "no": NEGATIVE}, text or _OFFENSIVE
            tables: list[Mapping[Any, Sequence[str]]] = [
                _BINARY_WORDS,
                _OFFENSIVE_WORDS if text == _OFFENSIVE else {},
            ]
            words += [(word, name) for table in tables for name, known in table.items() for word in known]
        choices.setdefault(UNSURE, None)
        others: dict[str, set[str | None]] = {}
        for word, name in words:
            others.setdefault(word, set()).add(name)
        return cls(text or "Which class does the text belong to?", choices, others)

    def meanings(self, own: Mapping[str, str]) -> dict[str, str | None]:
        """Each word with one meaning. The choices, and then the user's `own` words, overrule the others."""
        found = {word: next(iter(names)) for word, names in self.others.items() if len(names) == 1}
        found |= self.choices
        for word, choice in own.items():
            if fold(choice) not in found:
                raise UserError(f"answers.map.{word}: '{choice}' is none of {listing(self.choices)}.")
        return found | {fold(word): found[fold(choice)] for word, choice in own.items()}


def unanswered(drawn: pd.DataFrame) -> pd.DataFrame:
    return drawn[["id", "code"]].assign(state="blank", answer=None, category=None, note=None)


def read_answers(spec: AnswerFile, drawn: pd.DataFrame, question: Question) -> pd.DataFrame:
    """The drawn rows with their `state`, `answer`, `category` and `note`. A row that is gone is blank."""
    wanted = {spec.id: "answers.id", spec.column: "answers.column"}
    table = read_table(Path(spec.path).expanduser(), wanted, spec, "answers")
    table.keep(spec.where, "answers")
    table.drop(map_distinct(table.column(spec.column, "answers.column"), fold) == "", "no answer")
    if table.cells.empty:
        raise UserError(
            f"{table.name} has nothing in the column '{spec.column}'. Fill it in and save it first."
        )
    found = pd.DataFrame({"code": _codes(table, spec, drawn), "answer": _classes(table, spec, question)})
    found["state"] = found["answer"].notna().map({True: "answered", False: UNSURE})
    has_category = spec.category or "category" in table
    categories = table.column(spec.category or "category", "answers.category") if has_category else None
    found["category"] = (
        None if categories is None else map_distinct(categories, lambda cell: fold(cell) or None)
    )
    found["note"] = table.cells["note"].replace("", None) if "note" in table else None
    found = found.drop_duplicates(["code", "answer"])
    if (again := found["code"].duplicated()).any():
        raise UserError(
            f"{place(found['code'], again)} answers the id {found['code'][again].iloc[0]} "
            "a second time, and differently. Keep one answer for each row."
        )
    return drawn[["id", "code"]].merge(found, on="code", how="left").fillna({"state": "blank"})


def _codes(table: Table, spec: AnswerFile, drawn: pd.DataFrame) -> pd.Series:
    codes = map_distinct(table.column(spec.id, "answers.id"), fold)
    if (blank := codes == "").any():
        raise UserError(
            f"{place(codes, blank)} has an answer but no id. Copy its id back from a fresh sheet."
        )
    if (strange := ~codes.isin(drawn["code"])).any():
        raise UserError(
            f"{place(codes, strange)}: the id '{codes[strange].iloc[0][:40]}' is not in this sample "
            f"({strange.sum():,} such rows). Give the corpus, labels, rows, limit, per_direction and seed "
            "that drew the sheet; they are in that run's config.yaml."
        )
    if "text" in table:
        # Saving as CSV can mangle a text, so only one that is plainly another row's gives cause.
        keys = map_distinct(table.cells["text"], text_key)
        moved = keys.isin(drawn["key"]) & (keys != codes.map(drawn.set_index("code")["key"]))
        if moved.any():
            raise UserError(
                f"{place(codes, moved)} has the text of another id ({moved.sum():,} such rows). Some columns "
                "were sorted without the others: undo that, or put the ids back beside their texts."
            )
    return codes


def _classes(table: Table, spec: AnswerFile, question: Question) -> pd.Series:
    meanings = question.meanings(spec.map)
    typed = map_distinct(table.column(spec.column, "answers.column"), fold)
    words = typed.where(typed.isin(meanings), typed.str.rstrip(".!"))
    if (strange := ~words.isin(meanings)).any():
        unclear = words[strange].isin(question.others).all()
        fault = "these label sets give two meanings to" if unclear else "can't tell what is meant by"
        raise UserError(
            f"{place(typed, strange)}: {fault} "
            f"{listing(map(repr, typed[strange].unique()))}. Type one of {listing(question.choices)}, "
            f"or say what a word means: answers.map.WORD={next(iter(question.choices))}"
        )
    return map_distinct(words, meanings.get)
