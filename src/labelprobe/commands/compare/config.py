"""The keys of `compare`."""

from pydantic import Field

from labelprobe.corpus.spec import CorpusSpec
from labelprobe.runner.rows import SliceKeys
from labelprobe.runner.running import RunConfig

EXAMPLE = "corpus=olid by=[split]"


class Config(RunConfig, SliceKeys):
    """Compare each pair of label sets on the rows that both cover: flips, kappa and typical words.

    Example:
        >>> kappa = labelprobe.compare(corpus="sample", labels=["rude", "attack"]).value("kappa")
    """

    corpus: CorpusSpec = Field(description="A corpus with two or more label sets.")
