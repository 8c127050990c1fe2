"""A legal system as data, in one language. `pack_files` reads it."""

import re
import unicodedata
from functools import cached_property
from typing import Annotated, Self

from jinja2 import TemplateSyntaxError
from pydantic import AfterValidator, Field, StringConstraints, model_validator

from labelprobe.config.schema import Location, Many, Schema
from labelprobe.errors import suggestion
from labelprobe.prompts.legal.rules import Rule
from labelprobe.prompts.templates import variables
from labelprobe.spelling import with_single_dots, without_optional_marks

EXAMPLES_PER_CLASS = 3
TARGET = "target"
"""The finding that a protected group is attacked, which one stage or several make."""


def _template(required: tuple[str, ...] = (), optional: tuple[str, ...] = ()) -> AfterValidator:
    """A validator for a template that uses all the required values, and beyond them only optional ones."""

    def check(source: str) -> str:
        try:
            used = variables(source)
        except TemplateSyntaxError as error:
            raise ValueError(f"line {error.lineno} of the template: {error.message}") from None
        if unknown := sorted(used - {*required, *optional}):
            raise ValueError(
                f"there is no value '{unknown[0]}'. {suggestion(unknown[0], required + optional)}"
            )
        if missing := [name for name in required if name not in used]:
            raise ValueError(f"the template has no {{{{ {missing[0]} }}}}, so the model would not see it")
        return source

    return AfterValidator(check)


def _three_different(texts: tuple[str, ...]) -> tuple[str, ...]:
    if len(set(texts)) != EXAMPLES_PER_CLASS or len(texts) != EXAMPLES_PER_CLASS:
        raise ValueError(
            f"expected {EXAMPLES_PER_CLASS} different texts, found {len(set(texts))} in {len(texts)}"
        )
    return texts


def _not_empty(items: tuple[str, ...]) -> tuple[str, ...]:
    if not items:
        raise ValueError("the list is empty")
    return items


def _valid_term(term: str) -> str:
    if not re.fullmatch(r"[^*]*\w[^*]*\*?", term):
        raise ValueError(f"expected a word or phrase, with * at its end at most; found '{term}'")
    return term


Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
RuleText = Annotated[str, AfterValidator(lambda source: Rule(source).source)]
FixedText = Annotated[Text, _template()]
Paraphrases = Annotated[Many[Text], AfterValidator(_not_empty)]
ByTitle = Annotated[Many[Annotated[Text, _template(("title",))]], AfterValidator(_not_empty)]
ByText = Annotated[Many[Annotated[Text, _template((), ("title",))]], AfterValidator(_not_empty)]


class Wording(Schema):
    """What is said to a model, whatever the law."""

    system: FixedText = Field(description="The system message.")
    fallback: FixedText = Field(description="Put before the prompt after a refusal.")
    prompt: Annotated[Text, _template(("definition", "question", "examples", "earlier", "text"))] = Field(
        description="The template of every question."
    )
    second_step: Annotated[Text, _template(("analysis", "json"))] = Field(
        description="The template that follows the prompt and asks for its answer as JSON."
    )
    positive: Text = Field(description="The word for yes.")
    negative: Text = Field(description="The word for no.")
    unclear: Text = Field(description="The word for no answer.")
    answer_only: Text = Field(description="Follows a question whose answer words are scored.")
    answer_freely: Text = Field(description="Follows a question in the first of two steps.")
    answer_json: Text = Field(description="Asks for a JSON object with the key `answer`.")
    groups_only: Text = Field(description="Asks for the same as groups_json, in a single step.")
    groups_json: Text = Field(description="Asks for a JSON object with the key `groups`, a list.")
    right_title: ByTitle = Field(
        description="Paraphrases of: does the right, named by its title, protect it?"
    )
    right_text: ByText = Field(description="Paraphrases of: does the right above protect it?")
    statute_title: ByTitle = Field(description="Paraphrases of: is it punishable under this title?")
    statute_text: ByText = Field(description="Paraphrases of: is it punishable under the provision above?")
    high_level_stages: ByText = Field(description="The same, after a look at the target and the conduct.")
    extraction: Paraphrases = Field(description="Paraphrases of: whom is it aimed at?")

    @model_validator(mode="after")
    def _check(self) -> Self:
        if len({word.casefold() for word in (self.positive, self.negative, self.unclear)}) < 3:
            raise ValueError("positive, negative and unclear must be three different words")
        return self


class Norm(Schema):
    """A legal provision: how it is cited, and what it says."""

    title: Text = Field(description="How it is cited, without a word on its content.")
    text: Text | None = Field(None, description="Its content.")
    text_file: Location | None = Field(
        None, description="A file with its official wording, in place of text."
    )
    link: Text | None = Field(None, description="Where the official wording is published.")


class Offence(Norm):
    """A norm that makes something punishable: the statute, or a decoy in its place."""

    simplified: Text | None = Field(None, description="Its content in everyday words.")


class Examples(Schema):
    """A stage's few-shot examples: texts that meet it, and texts that do not."""

    positive: Annotated[Many[Text], AfterValidator(_three_different)] = Field(
        description="Three texts that meet it."
    )
    negative: Annotated[Many[Text], AfterValidator(_three_different)] = Field(
        description="Three texts that do not."
    )

    @model_validator(mode="after")
    def _check(self) -> Self:
        if both := sorted(set(self.positive) & set(self.negative)):
            raise ValueError(f"'{both[0][:60]}' is both positive and negative")
        return self


class Stage(Schema):
    """One element of the offence, which a model is asked about on its own."""

    title: Text = Field(description="The finding in a few words, as later prompts and the report show it.")
    questions: Paraphrases = Field(description="Its question and the paraphrases. Yes means that it is met.")
    definition: Text = Field(description="What case law makes of its terms.")
    examples: Examples = Field(description="Texts that meet it, and texts that do not.")
    after: Many[str] | None = Field(
        None, description="The earlier stages whose answers it sees. Default: all."
    )
    gold: RuleText | None = Field(
        None, description="The label set that answers it, or a rule over label sets. Default: its own name."
    )


class Pack(Schema):
    """A law in one language: its norms, the stages of its offence, and the rule that combines them."""

    name: Text = Field(description="The law's name in reports.")
    language: Text = Field(description="The language that was picked from the file's `languages`.")
    credit: Text = Field(description="Who wrote the texts, definitions and examples, and from what.")
    corpora: Many[str] = Field((), description="The catalog's corpora whose labels follow this law.")
    right: Norm = Field(description="The fundamental right.")
    statute: Offence = Field(description="The offence.")
    stages: dict[str, Stage] = Field(description="The elements of the offence, in the order of asking.")
    rule: RuleText = Field(description="When the stages make a text punishable.")
    target: RuleText = Field(description="When the stages say that a protected group is attacked.")
    groups: dict[
        str, Annotated[Many[Annotated[Text, AfterValidator(_valid_term)]], AfterValidator(_not_empty)]
    ] = Field(
        min_length=1, description="Each protected group, with the words for it. * stands for any ending."
    )
    decoys: dict[str, Offence] = Field({}, description="Irrelevant norms and, without a text, invented ones.")
    wording: Wording = Field(description="Changes to the shipped wording.")

    @model_validator(mode="after")
    def _check(self) -> Self:
        for key, norm in (("right", self.right), ("statute", self.statute)):
            if not (norm.text or norm.text_file):
                raise ValueError(f"the key '{key}.text' is required, unless {key}.text_file is given")
        for name, offence in self.norms.items():
            has_text = bool(offence.text or offence.text_file)
            if isinstance(offence, Offence) and has_text != bool(offence.simplified):
                key = name if name == "statute" else f"decoys.{name}"
                missing = "simplified" if has_text else "text"
                raise ValueError(f"the key '{key}.{missing}' is required")
        if taken := sorted({"right", "statute"} & set(self.decoys)):
            raise ValueError(f"in decoys.{taken[0]}: the name is taken. Choose another")
        self._check_stages()
        return self

    def _check_stages(self) -> None:
        names = list(self.stages)
        if TARGET in names:
            raise ValueError(f"in stages.{TARGET}: the name is taken by the key '{TARGET}'. Choose another")
        for key, source in (("rule", self.rule), (TARGET, self.target)):
            if unknown := [name for name in Rule(source).names if name not in names]:
                raise ValueError(
                    f"in {key}: there is no stage '{unknown[0]}'. {suggestion(unknown[0], names)}"
                )
        for position, (name, stage) in enumerate(self.stages.items()):
            if name not in Rule(self.rule).names:
                raise ValueError(
                    f"in stages.{name}: the rule does not use it. Add it to 'rule', or remove it"
                )
            earlier = names[:position]
            late = [other for other in stage.after or () if other not in earlier]
            if late:
                known = suggestion(late[0], earlier)
                raise ValueError(f"in stages.{name}.after: '{late[0]}' is not an earlier stage. {known}")

    @property
    def norms(self) -> dict[str, Norm]:
        """The right, the statute and the decoys, by the names that `text_file` takes."""
        return {"right": self.right, "statute": self.statute, **self.decoys}

    @property
    def example_texts(self) -> list[str]:
        """The few-shot texts of all stages."""
        texts: list[str] = []
        for stage in self.stages.values():
            texts += stage.examples.positive
            texts += stage.examples.negative
        return texts

    def seen_by(self, stage: str) -> tuple[str, ...]:
        """The stages whose answers go into this one's prompt."""
        after = self.stages[stage].after
        if after is not None:
            return after
        names = tuple(self.stages)
        return names[: names.index(stage)]

    def groups_in(self, text: str) -> list[str]:
        """The protected groups that the text names, by whole words in any letter case."""
        folded = _fold(text)
        return [name for name, pattern in self._group_patterns.items() if pattern.search(folded)]

    @cached_property
    def _group_patterns(self) -> dict[str, re.Pattern[str]]:
        patterns = {}
        for name, terms in self.groups.items():
            alternatives = "|".join(map(_term_pattern, terms))
            patterns[name] = re.compile(rf"(?<!\w)(?:{alternatives})")
        return patterns


def _term_pattern(term: str) -> str:
    """A regular expression for a term, which must end a word unless it ends in `*`."""
    pattern = re.escape(_fold(term.removesuffix("*")))
    return pattern if term.endswith("*") else pattern + r"(?!\w)"


def _fold(text: str) -> str:
    plain = without_optional_marks(unicodedata.normalize("NFKC", text))
    return " ".join(with_single_dots(plain.casefold()).split())
