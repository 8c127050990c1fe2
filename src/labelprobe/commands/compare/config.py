"""The keys of `compare`."""

from pydantic import Field

from labelprobe.corpus.spec import CorpusSpec
from labelprobe.runner.rows import (
    SliceKeys,
)
from labelprobe.runner.running import RunConfig

EXAMPLE = "corpus=olid by=[split]"


class Config(RunConfig, SliceKeys):
    corpus: CorpusSpec = Field(description="A corpus with two or more label sets.")
