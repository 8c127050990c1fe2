"""How a config names its lexicons."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Literal, Self

import regex
from pydantic import Field, model_validator

from labelprobe.config.schema import Location, Many, Schema, validate
from labelprobe.corpus.catalog import lexicon_catalog
from labelprobe.corpus.spec import FileOptions
from labelprobe.errors import UserError, suggestion

OPEN = {"en": "open-en", "he": "open-he"}
DICTIONARIES = (".dic", ".dicx")
SCORES = (".csv", ".tsv", ".xlsx")
SECOND_SCRIPT = 0.1
"""The share of texts in the other script at which a corpus of no stated language gets both lexicons."""

_LANGUAGE_CODES = {"english": "en", "eng": "en", "hebrew": "he", "heb": "he", "iw": "he"}
_HEBREW = regex.compile("[א-ת]")
_LATIN = regex.compile(r"\p{Latin}")
_OTHER_SCRIPT = regex.compile(r"[^\P{L}\p{Latin}\p{Common}]{2}")


class LexiconSpec(Schema):
    """The settings of one lexicon: an open or catalog one by name, or a file and how to read it."""

    name: str | None = Field(
        None, description="An open or catalog lexicon; beside path, what to call the file."
    )
    path: Location | None = Field(None, description="A .dic or .dicx file, or LIWC-22's output.")
    encoding: str = Field("utf-8", description="The file's encoding, such as cp1255 or utf-16.")
    delimiter: Literal[",", ";", "|", "tab"] | None = Field(
        None, description="What separates a table's cells."
    )
    quotes: bool | None = Field(None, description="Whether quotation marks enclose a table's cells.")
    sheet: str | None = Field(None, description="In LIWC-22's output as xlsx: the sheet.")
    id: str | None = Field(None, description="In LIWC-22's output: the column of ids to join on.")
    text: str | None = Field(None, description="In LIWC-22's output: the column of texts to join on instead.")
    where: dict[str, Many[str]] = Field({}, description="In LIWC-22's output: keep rows with these values.")

    @classmethod
    def expand(cls, shorthand: str) -> dict[str, Any]:
        return {"path": shorthand} if Path(shorthand).suffix else {"name": shorthand}

    @model_validator(mode="after")
    def _is_a_lexicon(self) -> Self:
        known = [*OPEN.values(), *lexicon_catalog()]
        if self.path is None and self.name not in known:
            raise ValueError(f"'{self.name or ''}' is no lexicon. {suggestion(self.name or '', known)}")
        if self.path is not None and Path(self.path).suffix.lower() not in DICTIONARIES + SCORES:
            raise ValueError(
                f"'{self.path}' must be a .dic or .dicx file, or LIWC-22's output as .csv or .xlsx"
            )
        return self

    def options(self) -> FileOptions:
        """The keys that say how to read the file."""
        return validate(FileOptions, self.model_dump(include=set(FileOptions.model_fields)), "lexicons")


def default_lexicons(language: str | None, texts: Iterable[str]) -> list[str]:
    """The open lexicon of a language, or those of the scripts that the texts are written in."""
    advice = "Name a dictionary for it with lexicons=FILE.dic, or count with lexicons=open-en all the same."
    if language:
        code = language.lower().replace("_", "-").split("-")[0]
        code = _LANGUAGE_CODES.get(code, code)
        if code not in OPEN:
            raise UserError(f"lexicons: there is no open lexicon for the language '{language}'. {advice}")
        return [OPEN[code]]
    scripts = Counter(filter(None, map(_script, texts)))
    if scripts["other"] > scripts.total() / 2:
        raise UserError(f"lexicons: most texts are in a script that has no open lexicon. {advice}")
    names = [name for code, name in OPEN.items() if scripts[code] > SECOND_SCRIPT * scripts.total()]
    return names or [OPEN["en"]]


def _script(text: str) -> str | None:
    """The script of a text as `he`, `en` or `other`; None if it has no letters to tell by."""
    # Hebrew texts hold Latin handles and addresses, but English ones hardly ever a Hebrew letter.
    if _HEBREW.search(text):
        return "he"
    if _OTHER_SCRIPT.search(text):
        return "other"
    return "en" if _LATIN.search(text) else None
