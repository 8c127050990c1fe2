"""The keys of a legal chain as a judge."""

from typing import Literal, Self

from pydantic import Field, model_validator

from labelprobe.config.schema import Location, validate
from labelprobe.errors import UserError
from labelprobe.judges.llm.spec import LLMSpec
from labelprobe.models.llm.settings import LLMSettings
from labelprobe.prompts.legal.ladder import APPROACHES, Approach
from labelprobe.prompts.legal.pack_files import PackKeys

_LLM_FIELDS = LLMSpec.model_fields


class ChainSpec(PackKeys, LLMSettings):
    """An LLM that applies a legal pack. It is no `LLMSpec`, since the pack leaves no room for a prompt."""

    pack: Location = Field(description="With llm: judge under a legal pack (stgb-130, eu, or a YAML file).")
    approach: Approach = Field(
        "stages_definitions",
        description=f"With pack: how much of it the model gets: {', '.join(APPROACHES)}.",
    )
    mode: Literal["score", "generate"] | None = Field(None, description=_LLM_FIELDS["mode"].description)
    calibration: Literal["content_free", "batch"] | None = Field(
        None, description=_LLM_FIELDS["calibration"].description
    )
    paraphrase: int = Field(0, ge=0, description=_LLM_FIELDS["paraphrase"].description)
    system: bool = Field(True, description=_LLM_FIELDS["system"].description)
    retries: int = Field(2, ge=0, le=20, description=_LLM_FIELDS["retries"].description)

    @property
    def question_spec(self) -> LLMSpec:
        """The settings of each single question."""
        return validate(LLMSpec, self.model_dump(include=set(_LLM_FIELDS) - {"paraphrase"}))

    @model_validator(mode="after")
    def _check_question_spec(self) -> Self:
        try:
            _ = self.question_spec
        except UserError as error:
            message = str(error)
            raise ValueError(message[0].lower() + message[1:]) from None
        return self
