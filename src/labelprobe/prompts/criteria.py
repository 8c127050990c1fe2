"""The six Hate Speech Criteria: their labels, questions and definitions, and how their values are spelt."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Literal, Self, get_args

from pydantic import Field, model_validator

from labelprobe.config.schema import Many, Schema, merge, validate
from labelprobe.config.yamltext import read_yaml
from labelprobe.errors import UserError
from labelprobe.prompts.classification import answer_key
from labelprobe.prompts.templates import Templates, render, variables

Name = Literal["target_type", "dominance", "explicit_ref", "incites", "group_insult", "in_group"]
NAMES: tuple[Name, ...] = get_args(Name)
NONE = "none"
"""The empty set of labels."""
YES_NO = ("yes", "no")
SHIPPED = Path(__file__).parent / "data" / "criteria.yaml"

_SEPARATOR = re.compile(r"[,;|+/&\n]|\band\b")
_YES_NO_SPELLINGS = {"true": "yes", "1": "yes", "false": "no", "0": "no"}


def joined(labels: Iterable[str]) -> str:
    """A set of labels as one stored value."""
    return ", ".join(labels) or NONE


def members(value: str) -> list[str]:
    """The labels in a stored value: the reverse of `joined`."""
    return [] if value == NONE else value.split(", ")


def respelt(headers: Iterable[str], wanted: Iterable[str]) -> dict[str, str]:
    """New names for the headers that differ from a wanted one in spaces or hyphens alone, like `in-group`."""
    headers = list(headers)
    missing = {answer_key(name): name.casefold() for name in wanted if name.casefold() not in headers}
    new_names = {}
    for header in headers:
        key = answer_key(header)
        if key in missing:
            new_names[header] = missing.pop(key)
    return new_names


class Criterion(Schema):
    """One of the Hate Speech Criteria: its labels, the questions that ask for it, and its definition."""

    labels: Many[str] = Field(min_length=2, description="Its vocabulary.")
    multiple: bool = Field(False, description="Whether several labels can apply at once.")
    questions: Many[str] = Field(min_length=1, description="The question, then its paraphrases.")
    label_questions: Many[str] = Field(
        (), description="For scoring several labels: each question as a yes-or-no one about {{ label }}."
    )
    definition: str = Field(min_length=1, description="What `inject` adds to the prompt.")

    @model_validator(mode="after")
    def _check(self) -> Self:
        keys = {answer_key(label) for label in self.labels} - {"", NONE}
        if len(keys) < len(self.labels) or any(_SEPARATOR.search(key) for key in keys):
            raise ValueError(f"labels must differ, and can't be '{NONE}' or hold a separator such as a comma")
        asked = {render(question, {"label": label}) for question in self.label_questions for label in keys}
        if self.multiple and len(asked) < len(self.questions) * len(keys):
            raise ValueError("label_questions needs one entry with {{ label }} for each of the questions")
        return self

    @property
    def words(self) -> dict[str, str]:
        """Each label as a prompt spells it, and as it is stored."""
        return {label.replace("_", " "): label for label in self.labels}

    def schema_of_answer(self) -> dict[str, Any]:
        """The JSON schema of an answer: one label, or a list where several can apply."""
        label = {"type": "string", "enum": list(self.words)}
        return {"type": "array", "items": label} if self.multiple else label

    def read(self, value: str) -> str | None:
        """The stored form of a value that holds labels alone, or `none`; None if it holds anything else."""
        bare = re.sub(r"""[\[\]{}"'`*]""", "", value).casefold()
        parts = {answer_key(part.strip(" .\t\r-•")) for part in _SEPARATOR.split(bare)} - {""}
        if self.labels == YES_NO:
            parts = {_YES_NO_SPELLINGS.get(part, part) for part in parts}
        if parts == {NONE} or value.strip() == "[]":
            return NONE
        known = {answer_key(label): label for label in self.labels}
        if not parts or not parts <= set(known):
            return None
        if len(parts) > 1 and not self.multiple:
            return None
        return joined(label for key, label in known.items() if key in parts)


class Questionnaire(Schema):
    """The criteria, with the prompts that ask about them one at a time or all at once."""

    criteria: dict[Name, Criterion] = Field(description="The six criteria.")
    options: str = Field(description="Template of the sentence that offers the labels after a question.")
    separately: Templates = Field(description="The prompt for one question.")
    together: Templates = Field(description="The prompt for all criteria at once.")

    @model_validator(mode="after")
    def _check(self) -> Self:
        needed_values = {"separately": ("text", "question", "definition"), "together": ("text", "criteria")}
        for key, needed in needed_values.items():
            templates = getattr(self, key)
            for source in filter(None, (templates.user, templates.plain)):
                if missing := [name for name in needed if name not in variables(source)]:
                    raise ValueError(f"a template of '{key}' has no {{{{ {missing[0]} }}}}")
        return self

    @property
    def wordings(self) -> int:
        """How many wordings every criterion has."""
        return min(len(criterion.questions) for criterion in self.criteria.values())

    def question(self, name: Name, wording: int) -> str:
        """One wording of a criterion's question, followed by the labels to choose from."""
        criterion = self.criteria[name]
        return f"{criterion.questions[wording].strip()} {self._offer(criterion.words, criterion.multiple)}"

    def label_question(self, name: Name, wording: int, word: str) -> str:
        """One wording of the yes-or-no question about a single label of a criterion."""
        question = render(self.criteria[name].label_questions[wording], {"label": word})
        return f"{question} {self._offer(YES_NO, multiple=False)}"

    def _offer(self, words: Iterable[str], multiple: bool) -> str:
        return render(self.options, {"labels": list(words), "multiple": multiple})


def load_questionnaire(path: str | None = None) -> Questionnaire:
    """The shipped questionnaire, with the keys of the user's file in place of its own."""
    keys = read_yaml(SHIPPED)
    if path is not None:
        file = Path(path).expanduser()
        if not file.is_file():
            raise UserError(f"questionnaire: {path} is not a file.")
        user_keys = read_yaml(file)
        keys = merge(keys, user_keys)
        # A prompt is replaced whole, or the shipped `plain` would outlive the user's `user`.
        for prompt in ("separately", "together"):
            if prompt in user_keys:
                keys[prompt] = user_keys[prompt]
    return validate(Questionnaire, keys, path or "")
