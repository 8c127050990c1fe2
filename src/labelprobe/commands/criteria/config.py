"""The keys of `criteria`."""

from typing import Literal

from pydantic import Field

from labelprobe.config.schema import Location, Many
from labelprobe.judges.spec import SavedVariant
from labelprobe.prompts.criteria import NAMES, Name
from labelprobe.runner.checks import CheckKeys
from labelprobe.runner.rows import CorporaKeys, RowKeys
from labelprobe.runner.running import RunConfig


class CriteriaKeys(CheckKeys):
    """What is asked of each judge, and how."""

    criteria: Many[Name] = Field(NAMES, min_length=1, description=f"Which to ask of {', '.join(NAMES)}.")
    ask: Literal["together", "separately"] | None = Field(
        None,
        description="All criteria in one structured prompt, or one at a time. "
        "Default: separately in score mode, together in generate mode.",
    )
    inject: Many[Name | Literal["all"]] = Field(
        (), description="Ask a second time with the definitions of these criteria, or all, and compare."
    )
    injected: SavedVariant | None = Field(
        None, description="For a saved judge: its predictions with definitions in the prompt, to compare."
    )
    questionnaire: Location | None = Field(
        None, description="A YAML file that replaces any of the shipped labels, questions and definitions."
    )

    @property
    def asked(self) -> list[Name]:
        """The criteria, in their own order."""
        return [name for name in NAMES if name in self.criteria]

    @property
    def with_definitions(self) -> list[Name]:
        """The criteria whose definitions are injected."""
        return [name for name in self.asked if name in self.inject or "all" in self.inject]


EXAMPLE = "corpus=extended-hatecheck judge.llm=google/flan-t5-base inject=[dominance] limit=100"


class Config(RunConfig, RowKeys, CriteriaKeys, CorporaKeys):
    """Ask for the six Hate Speech Criteria of the hateful rows, with or without their definitions.

    Example:
        >>> judge = {"llm": "HuggingFaceTB/SmolLM2-135M-Instruct"}
        >>> run = labelprobe.criteria(corpus="hatecheck-novel", judge=judge, criteria=["dominance"], limit=8)
        >>> score = run.value("accuracy")
    """

    labels: str | None = Field(
        None, description="The label set whose positive rows are asked about; by default the first."
    )
    by: Many[str] | None = Field(
        None, description="Columns to slice the figures by; by default functionality and target_ident."
    )
