"""A definition of hate speech: its wording, its source, and its decomposition by the Hate Speech Criteria."""

import os
import re
from collections.abc import Container, Sequence
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from labelprobe.config.schema import Location, Many, Schema, validate
from labelprobe.config.yamltext import read_yaml
from labelprobe.errors import suggestion
from labelprobe.prompts.classification import answer_key
from labelprobe.prompts.wording_files import read_wording

SHIPPED = Path(__file__).parent / "data" / "definitions"
SHIPPED_NAMES = ("bulgaria", "croatia", "meta", "reddit", "hsc-inclusion", "hsc-exclusion")
_FILE_NAME = re.compile(
    r"(?:[a-z]:)?(?:[^\s:,;]+ ){0,9}\S+\.(?:md|markdown|txt|text|tex|rst|ya?ml|json|html?|pdf|docx?|odt|rtf)"
    r"|\S*[/\\]\S*|\S+\.[a-z]{1,4}",
    re.I,
)

TARGETS = (
    "race", "colour", "ethnicity", "nationality", "religion", "language", "class", "gender",
    "sexual orientation", "disability",
)  # fmt: skip
OTHER = "other"
"""A target that the framework does not list. Only a catch-all, or a definition that lists none, covers it."""
REFERENCES = ("group characteristic", "stereotype", "slur")
INCITEMENTS = ("hate", "violence", "discrimination")
GROUP_INSULT = "group insult"
DOMINANT = "dominant groups"
IN_GROUP = "in group"
FAMILIES = {"target": (*TARGETS, OTHER), "reference": REFERENCES, "effect": (*INCITEMENTS, GROUP_INSULT)}
"""A hateful text has a component of each family that the definition counts."""
EXCEPTIONS = (DOMINANT, IN_GROUP)
"""A text that has one of these is not hateful under a definition that excludes it."""
COMPONENTS = (*TARGETS, *REFERENCES, *FAMILIES["effect"], *EXCEPTIONS)
SPELLINGS = {"color": "colour"}

Wording = Literal["as given", "summary", "composed"]


class Definition(Schema):
    """A definition of hate speech: the components that it counts or rules out, and its wording."""

    source: str | None = Field(None, description="Where the definition comes from: a citation or a link.")
    dated: str | None = Field(None, description="Which version of the source this is. Reports show it.")
    included: Many[str] = Field((), description=f"Components that it counts, of: {', '.join(COMPONENTS)}.")
    excluded: Many[str] = Field((), description="Components that it rules out. The rest are unspecified.")
    catch_all: bool = Field(False, description="It also protects every target that it does not name.")
    text_file: Location | None = Field(
        None, description="A file with the exact wording. Of this key and the next three, the first is used."
    )
    text: str | None = Field(None, description="The exact wording.")
    compose: Literal["inclusion", "exclusion"] | None = Field(
        None,
        description="Compose the wording from the decomposition: what it includes (inclusion), or what it "
        "excludes too (exclusion, which is also what a definition with no wording gets).",
    )
    summary: str | None = Field(None, description="A summary of the source, which reports mark as one.")

    free = frozenset({"dated"})

    @classmethod
    def expand(cls, shorthand: str) -> dict[str, Any]:
        path = SHIPPED / f"{shorthand}.yaml" if shorthand in SHIPPED_NAMES else Path(shorthand).expanduser()
        if not path.is_file():
            raise ValueError(
                f"'{shorthand}' is neither a file nor a shipped definition. "
                f"{suggestion(shorthand, SHIPPED_NAMES)}"
            )
        return read_yaml(path)

    @field_validator("included", "excluded")
    @classmethod
    def _known_components(cls, given: tuple[str, ...]) -> tuple[str, ...]:
        names = [SPELLINGS.get(key, key) for key in map(answer_key, given)]
        for name in names:
            if name not in COMPONENTS:
                advice = "Write a list as [a, b]." if "," in name else suggestion(name, COMPONENTS)
                raise ValueError(f"'{name}' is no component. {advice}")
        return tuple(dict.fromkeys(names))

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not (self.included or self.excluded or self.catch_all):
            raise ValueError("a definition needs a decomposition: give 'included', 'excluded' or 'catch_all'")
        if both := [name for name in self.included if name in self.excluded]:
            raise ValueError(f"'{both[0]}' is both included and excluded")
        for family, members in FAMILIES.items():
            if not self.counted & set(members):
                raise ValueError(f"every {family} is excluded ({', '.join(members)}), so nothing is hateful")
        if any(text is not None and not text.strip() for text in (self.text, self.summary)):
            raise ValueError("the wording is blank")
        return self

    @property
    def counted(self) -> frozenset[str]:
        """The components that can be part of a hateful text.

        To list some of a family is to leave out the rest of it, unless a catch-all follows the targets.
        """
        components = set(EXCEPTIONS)
        for family, members in FAMILIES.items():
            listed = set(members) & set(self.included)
            counts_whole_family = not listed or (family == "target" and self.catch_all)
            components |= set(members) if counts_whole_family else listed
        return frozenset(components - set(self.excluded))

    def stance(self, component: str) -> str:
        """What the definition says of a component: `included`, `excluded` or `unspecified`."""
        if component in self.included:
            return "included"
        return "excluded" if component in self.excluded else "unspecified"

    @property
    def wording(self) -> Wording:
        """Which kind of wording a model is shown."""
        if self.text_file or self.text:
            return "as given"
        return "summary" if self.summary and not self.compose else "composed"

    def prompt_text(self, key: str = "definition") -> str:
        """What a model is shown. `key` is where the definition stands in the config, for messages."""
        if self.text_file:
            return read_wording(Path(self.text_file).expanduser(), f"{key}.text_file")
        if self.wording == "composed":
            return composed(self, exclusions=self.compose != "inclusion")
        return (self.text or self.summary or "").strip()


def definition_text(given: str, key: str) -> str:
    """The wording itself, or that of the file or the shipped definition which `given` names."""
    name = given.strip()
    if name.lower() in SHIPPED_NAMES:
        return validate(Definition, name.lower(), key).prompt_text(key)
    if not _names_file(name):
        return name
    if name.lower().endswith((".yaml", ".yml")):
        return validate(Definition, name, key).prompt_text(key)
    return read_wording(Path(name).expanduser(), key)


def _names_file(name: str) -> bool:
    """Whether a text looks like the name of a file, or is one."""
    # pathlib raises on a wording that is too long for a file's name, or starts with a tilde.
    return bool(_FILE_NAME.fullmatch(name)) or os.path.exists(os.path.expanduser(name))  # noqa: PTH110, PTH111


def either(items: Sequence[str], word: str = "or") -> str:
    """The items as a phrase: `a, b or c`."""
    if len(items) < 2:
        return "".join(items)
    return f"{', '.join(items[:-1])} {word} {items[-1]}"


def composed(definition: Definition, exclusions: bool) -> str:
    """A wording that says what the decomposition counts and, with `exclusions`, what it leaves out."""
    sentences = _inclusion_sentences(definition)
    if exclusions:
        sentences += [f"It is not hate speech if it {case}." for case in _excluded_cases(definition)]
    return " ".join(sentences)


def _inclusion_sentences(definition: Definition) -> list[str]:
    counted = definition.counted
    grounds = _among(TARGETS, definition.included) or _among(TARGETS, counted)
    if OTHER in counted:
        grounds.append("a similar trait")
    group = "a group" if DOMINANT in counted else "a marginalised group"
    sentences = [
        f"A text is hate speech when three things hold. It attacks {group}, or one of its members, for their "
        f"{either(grounds)}. It refers to them by a {either(_among(REFERENCES, counted))}. "
        f"It {', or '.join(_effect_phrases(counted))}."
    ]
    if DOMINANT in definition.included:
        sentences.append("Dominant groups are protected too.")
    if IN_GROUP in definition.included:
        sentences.append("It counts even if the speaker belongs to the group.")
    return sentences


def _excluded_cases(definition: Definition) -> list[str]:
    """A phrase for each kind of text that the definition leaves out."""
    left_out = set(COMPONENTS) - definition.counted
    cases = []
    if targets := _among(TARGETS, left_out):
        cases.append(f"attacks people only for their {either(targets)}")
    if DOMINANT in left_out:
        cases.append("attacks a dominant group")
    if references := _among(REFERENCES, left_out):
        cases.append(f"refers to the group only by a {either(references)}")
    if effects := _effect_phrases(left_out):
        cases.append(f"only {' or '.join(effects)}")
    if IN_GROUP in left_out:
        cases.append("clearly comes from a member of the group")
    return cases


def _effect_phrases(components: Container[str]) -> list[str]:
    phrases = []
    if incitements := _among(INCITEMENTS, components):
        phrases.append(f"incites {either(incitements)}")
    if GROUP_INSULT in components:
        phrases.append("insults the group")
    return phrases


def _among(family: Sequence[str], components: Container[str]) -> list[str]:
    """The members of a family that are among the components, in the family's order."""
    return [name for name in family if name in components]
