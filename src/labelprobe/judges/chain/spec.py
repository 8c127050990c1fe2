"""The keys of a legal chain as a judge."""

from typing import Literal, Self

from pydantic import Field, model_validator

from labelprobe.config.schema import Location, validate
from labelprobe.errors import UserError
from labelprobe.judges.llm.spec import LLMSpec
from labelprobe.models.llm.settings import LLMSettings
from labelprobe.prompts.legal.ladder import APPROACHES, Approach
from labelprobe.prompts.legal.pack_files import PackKeys

_ASKING = LLMSpec.model_fields


class ChainSpec(PackKeys, LLMSettings):
    """An LLM that applies a legal pack. It is no `LLMSpec`, since the pack leaves no room for a prompt."""

    pack: Location = Field(description="With llm: judge under a legal pack (stgb-130, eu, or a YAML file).")
    approach: Approach = Field(
        "stages_definitions",
        description=f"With pack: how much of it the model gets: {', '.join(APPROACHES)}.",
    )
    mode: Literal["score", "generate"] | None = Field(None, description=_ASKING["mode"].description)
    calibration: Literal["content_free", "batch"] | None = Field(
        None, description=_ASKING["calibration"].description
    )
    paraphrase: int = Field(0, ge=0, description=_ASKING["paraphrase"].description)
    system: bool = Field(True, description=_ASKING["system"].description)
    retries: int = Field(2, ge=0, le=20, description=_ASKING["retries"].description)

    @property
    def asking(self) -> LLMSpec:
        """The settings of each single question."""
        return validate(LLMSpec, self.model_dump(include=set(_ASKING) - {"paraphrase"}))

    @model_validator(mode="after")
    def _check_asking(self) -> Self:
        try:
            _ = self.asking
        except UserError as error:
            raise ValueError(str(error)[0].lower() + str(error)[1:]) from None
        return self
