"""How a config names a judge."""

from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import Discriminator, Field, Tag

from labelprobe.config.schema import Location, Many, Schema
from labelprobe.corpus.cleaning import Cleaning
from labelprobe.corpus.spec import LabelRule
from labelprobe.judges.chain.spec import ChainSpec
from labelprobe.judges.llm.spec import LLMSpec


class _Predicting(Schema):
    batch_size: int = Field(32, gt=0, description="Texts per batch.")
    trust_remote_code: bool = Field(False, description="Let the model run its author's code.")

    free = frozenset({"batch_size", "trust_remote_code"})


class RunSpec(_Predicting):
    run: Location = Field(description="A training run, a grid's cell, or a grid for all of its cells.")

    @classmethod
    def expand(cls, shorthand: str) -> dict[str, Any]:
        return {"run": shorthand}


class ClassifierSpec(_Predicting):
    classifier: Location = Field(description="Any sequence classifier, by Hub id or folder.")
    positive: Many[str] | None = Field(None, description="The model's labels that count as positive.")
    map: dict[str, str] | None = Field(
        None, description="The model's labels as class names, for several classes."
    )
    max_length: int | None = Field(
        None, ge=4, description="Tokens kept of each text; by default the model's limit."
    )
    cleaning: Cleaning | None = Field(None, description="Cleaning before prediction; by default none.")


class SavedSpec(LabelRule):
    saved: Location = Field(description="A file of predictions, or an evaluate run.")
    column: str = Field("label", description="The column that holds the predictions.")
    score: str | None = Field(None, description="A column with the positive class's probability.")


_KINDS = ("pack", "llm", "classifier", "saved")


def _kind(value: Any) -> str:
    keys = value if isinstance(value, Mapping) else getattr(value, "__dict__", ())
    return next((f"({kind})" for kind in _KINDS if kind in keys), "(run)")


JudgeSpec = Annotated[
    Annotated[RunSpec, Tag("(run)")]
    | Annotated[ClassifierSpec, Tag("(classifier)")]
    | Annotated[SavedSpec, Tag("(saved)")]
    | Annotated[ChainSpec, Tag("(pack)")]
    | Annotated[LLMSpec, Tag("(llm)")],
    Discriminator(_kind),
]
