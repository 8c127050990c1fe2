"""The keys of `definitions`, and their short forms."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import Field, ValidationInfo, field_validator

from labelprobe.config.schema import SHORTHAND, Many, merge
from labelprobe.corpus.spec import CorpusSpec
from labelprobe.judges.completing import completed
from labelprobe.judges.spec import JudgeSpec, columns_read, location
from labelprobe.prompts.definitions import SHIPPED_NAMES, Definition
from labelprobe.runner.judge_keys import JudgeKeys
from labelprobe.runner.rows import RowKeys
from labelprobe.runner.running import RunConfig

EXAMPLE = "corpus=extended-hatecheck judge.llm=google/flan-t5-base definitions=[reddit,mine.yaml]"

_RESERVED_NAMES = ("id", "text", "rules", "model_labelled")
"""The other columns of `labels.jsonl`."""
_DECOMPOSITION_KEYS = {"included", "excluded", "catch_all"}


class Config(RunConfig, RowKeys, JudgeKeys):
    """Relabel a corpus by definition, fingerprint judges and label sets, and count what definitions flip.

    Example:
        >>> run = labelprobe.definitions(corpus="hatecheck-novel", definitions=["reddit", "croatia"])
        >>> hateful = run.value("positives", labels="reddit")
    """

    corpus: CorpusSpec = Field(description="A corpus with the six criteria, such as extended-hatecheck.")
    limit: int | None = Field(None, gt=0, description="Take this many rows, as a seeded sample of templates.")
    definitions: dict[str, Definition] = Field(
        default_factory=lambda: {name: Definition.model_validate(name) for name in SHIPPED_NAMES},
        description="Definitions by name, or a list of files and shipped names. "
        f"Default: {', '.join(SHIPPED_NAMES)}.",
    )
    conditioned: dict[str, JudgeSpec] = Field(
        {},
        description="By definition, the judge under it: a file of predictions, a run, or any judge. "
        "Among several judges, NAME is JUDGE.DEFINITION. An LLM needs none: it is asked with each one.",
    )
    placebo: str | None = Field(
        "croatia", description="A definition that excludes nobody, against which steering is measured."
    )
    labels: Many[str] | None = Field(
        None, description="Label sets to fingerprint; by default the corpus's own, if no judge is named."
    )
    by: Many[str] = Field((), description="Further columns to spread the flips over.")

    @field_validator("definitions", mode="before")
    @classmethod
    def _name_definitions(cls, given: Any) -> Any:
        given = [given] if isinstance(given, str | Path) else given
        if isinstance(given, list | tuple):
            pairs = [_name_list_item(item) for item in given]
        elif isinstance(given, Mapping):
            pairs = list(_expand_shorthand(given).items())
        else:
            return given
        taken = set(_RESERVED_NAMES)
        for name, _ in pairs:
            if not re.fullmatch(r"[\w-]+", name):
                raise ValueError(f"a name has only letters, digits, - and _; found '{name}'")
            if name.casefold() in taken:
                raise ValueError(f"the name '{name}' is taken. Give another: definitions.NAME=FILE")
            taken.add(name.casefold())
        if not pairs:
            raise ValueError("name at least one")
        return {name: _extend_shipped(name, keys) for name, keys in pairs}

    @field_validator("conditioned", mode="before")
    @classmethod
    def _complete_conditioned(cls, given: Any, info: ValidationInfo) -> Any:
        """Complete each short form from its judge. Among several, the keys become `JUDGE/DEFINITION`."""
        if not isinstance(given, Mapping):
            return given
        if "judge" not in info.data or "judges" not in info.data:
            return {}  # The fault in the judge is the one to report.
        judges = info.data["judges"]
        flat: dict[str, Any] = {}
        for name, value in given.items():
            if name in judges and isinstance(value, Mapping):
                flat |= {f"{name}/{definition}": keys for definition, keys in value.items()}
            else:
                flat[name] = value
        only_judge = info.data["judge"] or None
        if only_judge is None and len(judges) == 1:
            (only_judge,) = judges.values()
        for key, value in flat.items():
            judge, _, definition = key.rpartition("/")
            flat[key] = completed(value, judges.get(judge, only_judge), definition)
        return flat

    @property
    def every_spec(self) -> list[JudgeSpec]:
        return [*self.specs, *self.conditioned.values()]

    @property
    def inputs(self) -> list[str]:
        return [location(spec) for spec in self.every_spec]

    @property
    def columns(self) -> list[str]:
        return columns_read(self.every_spec)


def _name_list_item(item: Any) -> tuple[str, Any]:
    """Pair an item of a list, which dotted keys may have refined, with the name of its file or itself."""
    plain = item.get(SHORTHAND) if isinstance(item, Mapping) else item
    if not isinstance(plain, str | Path):
        raise ValueError("a list holds files and shipped names. Name the others: definitions.NAME.KEY")
    return re.sub(r"[^\w-]+", "-", Path(plain).stem), item


def _expand_shorthand(given: Mapping[str, Any]) -> dict[str, Any]:
    """Name a bare `definitions=reddit`, which beside `definitions.NAME...` stands for a list of one."""
    named = dict(given)
    if SHORTHAND not in named:
        return named
    name, item = _name_list_item(named.pop(SHORTHAND))
    return merge({name: item}, named)


def _extend_shipped(name: str, keys: Any) -> Any:
    """Base the keys on the shipped definition of this name, if there is one.

    `reddit: {text_file: FILE}` is the shipped one with that wording. A decomposition replaces it.
    """
    if name not in SHIPPED_NAMES or not isinstance(keys, Mapping) or keys.get(SHORTHAND, name) != name:
        return keys
    overrides = {key: value for key, value in keys.items() if key != SHORTHAND}
    return overrides if _DECOMPOSITION_KEYS & set(overrides) else {SHORTHAND: name, **overrides}
