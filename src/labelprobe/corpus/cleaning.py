"""What is done to a text before a classifier reads it, and when two texts count as the same."""

import html
import re
import unicodedata
from collections.abc import Mapping
from html.entities import html5
from typing import Any, Literal

from pydantic import Field, field_validator, model_validator

from labelprobe.config.schema import Schema
from labelprobe.corpus.cells import INVISIBLE
from labelprobe.corpus.styles import plain_letters
from labelprobe.files import short_hash

HANDLE = re.compile(r"(?<![A-Za-z0-9_])@[A-Za-z0-9_]+|\[USER\]")
URL = re.compile(r"(?:https?://|(?<![A-Za-z0-9])www\.)[!-~]+|\[URL\]", re.IGNORECASE)
# html.unescape alone would read the "&not" of "this&nothing" as an entity.
_ENTITY = re.compile(r"&(?:amp;){0,3}(#\d{1,7}|#[xX][0-9a-fA-F]{1,6}|[A-Za-z]{2,10});")
# The spaces go with a handle, as a double space would tell where it stood.
_HANDLES_AND_SPACES = re.compile(rf"(?:(?:{HANDLE.pattern})[ \t]*)+")
_NIQQUD = re.compile("[\u0591-\u05bd\u05bf\u05c1\u05c2\u05c4\u05c5\u05c7]")


_HANDLES_HELP = "remove: delete each @handle. true: replace it with @USER. false: keep it."
_STYLED_HELP = "Write bold, full-width and other styled letters plainly, and remove invisible joiners."


class Cleaning(Schema):
    """The cleaning steps, each of which can be switched off.

    The defaults here never change: stored models, `text_key` and lexicons rest on them.
    """

    handles: bool | Literal["remove"] = Field(True, description=_HANDLES_HELP)
    urls: bool = Field(True, description="Replace each web address with URL.")
    entities: bool = Field(True, description="Turn HTML entities such as &amp; into their characters.")
    niqqud: bool = Field(True, description="Remove Hebrew vowel points and cantillation marks.")
    bidi: bool = Field(True, description="Remove direction marks and zero-width spaces.")
    gershayim: bool = Field(True, description="Write gershayim and geresh as ASCII quotation marks.")
    styled: bool = Field(False, description=_STYLED_HELP)

    added = frozenset({"styled"})

    @field_validator("handles", mode="wrap")
    @classmethod
    def _explain_choices(cls, value: Any, check: Any) -> Any:
        try:
            return check(value)
        except ValueError:
            raise ValueError(f"expected remove, true or false; found {value!r}") from None

    def steps(self) -> list[str]:
        """A sentence for each step that is switched on."""
        sentences = []
        for name, value in self:
            if not value:
                continue
            if name != "handles":
                sentences.append(str(Cleaning.model_fields[name].description))
            elif value == "remove":
                sentences.append("Delete each @handle and the spaces after it.")
            else:
                sentences.append("Write each @handle as @USER.")
        return sentences

    def apply(self, text: str) -> str:
        """The text after the steps that are switched on."""
        if self.entities and "&" in text:
            text = _ENTITY.sub(_unescape, text)
        if not text.isascii():
            text = unicodedata.normalize("NFC", text)
            if self.bidi:
                text = INVISIBLE.sub("", text)
            if self.styled:
                text = plain_letters(text)
            if self.niqqud:
                text = _NIQQUD.sub("", text)
            if self.gershayim:
                text = text.replace("\u05f4", '"').replace("\u05f3", "'")
        # Looking for a telling substring first is several times as fast as a search that finds nothing.
        if self.urls and ("://" in text or "w." in text or "W." in text or "[" in text):
            text = URL.sub("URL", text)
        if self.handles and ("@" in text or "[" in text):
            if self.handles == "remove":
                text = _HANDLES_AND_SPACES.sub(_gap_after_deleting, text)
            else:
                text = HANDLE.sub("@USER", text)
        return text.strip()


class TrainingCleaning(Cleaning):
    """The cleaning steps, with the defaults for training a new model.

    Writing every handle as @USER makes one frequent word of many rare ones. Where handles go with the
    label in the training corpus, a model learns that word, and flags every reply in another corpus.
    """

    handles: bool | Literal["remove"] = Field("remove", description=_HANDLES_HELP)
    styled: bool = Field(True, description=_STYLED_HELP)

    @model_validator(mode="before")
    @classmethod
    def _repeat_older_config(cls, data: Any) -> Any:
        """Switch `styled` off for a config.yaml from before that step, which must repeat its run.

        Such a file spells out every other step.
        """
        if isinstance(data, Mapping) and set(data) == set(cls.model_fields) - cls.added:
            return {**data, "styled": False}
        return data

    @property
    def repeats_older_config(self) -> bool:
        """Whether every step is spelt out and `styled` is off, as for a config from before that step."""
        return not self.styled and self.model_fields_set == set(Cleaning.model_fields)

    def under_first_defaults(self) -> "TrainingCleaning":
        """What the same keys meant when training had the defaults of `Cleaning`."""
        return TrainingCleaning(**Cleaning(**self.model_dump(exclude_unset=True)).model_dump())


def _gap_after_deleting(match: re.Match[str]) -> str:
    """One space where deleting a handle would join its neighbours."""
    before = match.string[match.start() - 1 : match.start()]
    return " " if before.strip() and match[0][-1] in " \t" else ""


def _unescape(match: re.Match[str]) -> str:
    name = match[1]
    entity = f"&{name};"
    is_known = name.startswith("#") or f"{name};" in html5
    return html.unescape(entity) if is_known else entity


_DEFAULT_CLEANING = Cleaning()


def canonical(text: str) -> str:
    """The text fully cleaned, in lower case and single-spaced."""
    return " ".join(_DEFAULT_CLEANING.apply(text).casefold().split())


def text_key(text: str) -> str:
    """A hash that is equal for duplicate texts, whatever a run's cleaning.

    Splits and stored runs depend on it: keep it fixed.
    """
    return short_hash(canonical(text))
