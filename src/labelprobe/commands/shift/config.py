"""The keys of `shift`."""

from typing import Any

from pydantic import Field

from labelprobe.config.schema import Schema
from labelprobe.corpus.spec import CorpusSpec
from labelprobe.runner.asking import (
    JudgeKeys,
)
from labelprobe.runner.rows import (
    RowKeys,
)
from labelprobe.runner.running import RunConfig

EXAMPLE = (
    "judge=checkpoints/olid source.corpus=olid source.labels=original "
    "target.corpus=davidson target.labels=hate target.aligned=offensive"
)


class Source(Schema):
    corpus: CorpusSpec = Field(description="The corpus.")
    labels: str | None = Field(None, description="Its own label set; by default the first.")

    @classmethod
    def expand(cls, shorthand: str) -> dict[str, Any]:
        return {"corpus": shorthand}


class Target(Source):
    aligned: str = Field(description="The target's label set that follows the source's definition.")


class Config(RunConfig, RowKeys, JudgeKeys):
    source: Source = Field(description="Where the judge does well: usually what it was trained on.")
    target: Target = Field(description="Where its score drops.")
