"""The keys of `compare`."""

from pydantic import Field

from labelprobe.corpus.spec import CorpusSpec
from labelprobe.runner.rows import SliceKeys
from labelprobe.runner.running import RunConfig

EXAMPLE = "corpus=olid by=[split]"


class Config(RunConfig, SliceKeys):
    """Compare label sets in pairs (flips, kappa, typical words), and the annotators behind one with votes.

    Example:
        >>> kappa = labelprobe.compare(corpus="sample", labels=["rude", "attack"]).value("kappa")
    """

    corpus: CorpusSpec = Field(description="A corpus with two or more label sets, or one with votes.")
