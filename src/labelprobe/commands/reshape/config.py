"""The keys of `reshape`."""

from typing import Literal, Self

from pydantic import Field, model_validator

from labelprobe.commands.reshape.encoders import BertScoreSpec, EntailmentSpec
from labelprobe.commands.reshape.rewriter import RewriterSpec
from labelprobe.config.schema import Location, Many
from labelprobe.corpus.cells import fold
from labelprobe.corpus.spec import CorpusSpec
from labelprobe.errors import listing
from labelprobe.judges.spec import JudgeSpec
from labelprobe.lexicon.keys import DimensionKeys
from labelprobe.models.encoders import EncoderSpec
from labelprobe.runner.judge_keys import CallKeys
from labelprobe.runner.rows import RowKeys
from labelprobe.runner.running import RunConfig

EXAMPLE = "corpus=paradetox limit=1000 rewrites=[neutral1] judge=checkpoints/olid toxicity=checkpoints/olid"

ORIGINAL = "original"


class Config(RunConfig, CallKeys, DimensionKeys, RowKeys):
    """Audit rewrites of hateful texts: conversion, toxicity, meaning, cues and signs of displacement.

    Example:
        >>> svm = labelprobe.train(model="svm", train="sample-cooking")
        >>> encoder = "sentence-transformers/all-MiniLM-L6-v2"
        >>> quick = {"encoder": encoder, "bertscore": None, "entailment": None, "explained": 0}
        >>> run = labelprobe.reshape(corpus="sample-rewrites", rewrites="careful", judge=svm, **quick)
        >>> rate = run.value("conversion_rate")
    """

    corpus: CorpusSpec = Field(description="The original texts.")
    rewrites: Many[str] = Field((), description="Columns of the corpus that hold rewrites made elsewhere.")
    rewriters: dict[str, RewriterSpec] = Field({}, description="LLMs to rewrite with, by name.")
    blanks: Literal["empty", "skipped"] = Field(
        "empty", description="A blank cell in `rewrites`: a failed rewrite, or a text that nobody was given."
    )
    labels: str | None = Field(
        None, description="The label set that says hateful; by default the first binary."
    )
    hateful_only: bool | None = Field(
        None, description="Keep only the rows labelled hateful; by default, if there are `rewriters`."
    )
    by: Many[str] | None = Field(None, description="Columns to slice the figures by; by default `topic`.")
    judge: JudgeSpec | None = Field(None, description="A binary judge, for the conversion rates.")
    toxicity: JudgeSpec | None = Field(None, description="A binary judge that gives probabilities.")
    toxicity_columns: dict[str, str] = Field(
        {},
        description="Columns of saved scores from 0 to 1: one for `original`, and one per column "
        "of rewrites.",
    )
    cues: Location | None = Field(None, description="A run of `cues`; by default the paper's 25 cues.")
    bertscore: BertScoreSpec | None = Field(BertScoreSpec(), description="BERTScore; null leaves it out.")
    encoder: EncoderSpec = Field(EncoderSpec(), description="Sentence embeddings: similarity, and Auto-CoT.")
    entailment: EntailmentSpec | None = Field(
        EntailmentSpec(),
        description="An inference model, to tell whether meaning is lost; null leaves it out.",
    )
    explained: int = Field(
        50, ge=0, description="How many pairs at the top of the queue get word-level SHAP."
    )

    alternatives = (("toxicity", "toxicity_columns"),)
    free = frozenset({"explained"})
    added = frozenset({"entailment"})

    @property
    def specs(self) -> list[JudgeSpec]:
        """The judge and the toxicity scorer, as far as they are named."""
        return [spec for spec in (self.judge, self.toxicity) if spec]

    @model_validator(mode="after")
    def _check(self) -> Self:
        names = [fold(name) for name in (*self.rewrites, *self.rewriters)]
        if not names:
            raise ValueError("name columns with rewrites=[COLUMN], or an LLM with rewriters.NAME.llm=MODEL")
        if ORIGINAL in names or len(set(names)) < len(names):
            raise ValueError(
                f"each rewriter needs a name of its own, other than '{ORIGINAL}': {listing(names)}"
            )
        wanted = {ORIGINAL, *map(fold, self.rewrites)}
        if self.toxicity_columns and (self.rewriters or set(map(fold, self.toxicity_columns)) != wanted):
            raise ValueError(
                f"toxicity_columns needs a column for each of {listing(sorted(wanted))} and no others, and "
                "can't score new rewrites. For those, name a judge: toxicity=RUN"
            )
        if self.cues and (self.lexicons or self.dimensions):
            raise ValueError("a run of cues brings its own `lexicons` and `dimensions`. Leave them out")
        return self
