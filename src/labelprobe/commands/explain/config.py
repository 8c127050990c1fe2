"""The keys of `explain`."""

from pydantic import Field

from labelprobe.commands.explain.rationales.spec import RationaleSpec
from labelprobe.corpus.spec import CorpusSpec
from labelprobe.lexicon.keys import LexiconKeys
from labelprobe.metrics.attributions import MAX_EVALS
from labelprobe.runner.judge_keys import JudgeKeys
from labelprobe.runner.rows import RowKeys
from labelprobe.runner.running import RunConfig

EXAMPLE = "corpus=olid limit=100 judges.original=checkpoints/olid judges.abuseval=checkpoints/abuseval"


class Config(RunConfig, JudgeKeys, LexiconKeys, RowKeys):
    """Divide each judge's probability among a text's words; with two judges, show where they differ.

    Example:
        >>> svm = labelprobe.train(model="svm", train="sample-cooking")
        >>> run = labelprobe.explain(corpus=["Only a fool would eat this."], judge=svm)
        >>> words = run.table("attributions")
    """

    corpus: CorpusSpec = Field(description="The texts to explain. They need no labels.")
    max_evals: int = Field(
        MAX_EVALS, ge=10, description="The most masked texts per text; past it, neighbours share a value."
    )
    target: str | None = Field(
        None, description="The class to explain; by default the positive one or, of several, the likeliest."
    )
    rationales: RationaleSpec | None = Field(
        None,
        description="A column of the offsets or words that people marked, to score the values by.",
    )

    free = frozenset({"lexicons", "rationales"})
    added = frozenset({"rationales"})
