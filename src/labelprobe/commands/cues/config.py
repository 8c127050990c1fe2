"""The keys of `cues`."""

from typing import Literal, Self, get_args

from pydantic import Field, model_validator

from labelprobe.config.schema import Many
from labelprobe.corpus.spec import CorpusSpec
from labelprobe.lexicon.keys import DimensionKeys
from labelprobe.models.encoders import EncoderSpec
from labelprobe.runner.judge_keys import JudgeKeys
from labelprobe.runner.rows import RowKeys
from labelprobe.runner.running import RunConfig

EXAMPLE = "corpus=latent-hatred labels=implicit"

Learner = Literal["logistic", "ridge", "svm", "mlp", "random_forest", "xgboost"]


class Config(RunConfig, JudgeKeys, DimensionKeys, RowKeys):
    """Rank the cues behind a label set, a judge's verdicts or the flips between two label sets.

    Example:
        >>> run = labelprobe.cues(corpus="sample", labels="attack", models=["logistic"], search="none")
        >>> ranking = run.table("cues")
    """

    corpus: CorpusSpec = Field(description="The texts, with labels unless a judge is the target.")
    labels: Many[str] = Field(
        (),
        max_length=2,
        description="The label set to explain, by default the first; two of them, for the flips "
        "between them.",
    )
    positive: Many[str] = Field((), description="Of several classes, those to set against the rest.")
    flips_from: str | None = Field(
        None,
        description="The flips out of this class of the first label set, against its rows that stayed; "
        "by default the class that most flips leave. `any` sets all flips against all other rows.",
    )
    models: Many[Learner] = Field(
        get_args(Learner),
        description="Of logistic, ridge, svm, mlp, random_forest and xgboost, those to compare; by default "
        "all. XGBoost on the lexicon always runs.",
    )
    features: Many[Literal["lexicon", "embeddings", "both"]] = Field(
        ("lexicon",),
        min_length=1,
        description="What the models read: lexicon (the default), embeddings, both.",
    )
    encoder: EncoderSpec = Field(EncoderSpec(), description="What makes the embeddings.")
    exclude: Many[str] = Field((), description="Cues to leave out.")
    folds: int = Field(5, ge=3, le=20, description="Folds of the cross-validation.")
    search: Literal["none", "quick", "full"] = Field(
        "quick",
        description="quick adds cues in order of gain and tries two depths; full is the paper's greedy "
        "selection and a grid for every model, and takes hours.",
    )
    seed: int = Field(0, ge=0, lt=2**32, description="For the folds and the models.")

    @model_validator(mode="after")
    def _one_target(self) -> Self:
        if self.specs and self.labels:
            raise ValueError("the target is either `labels` or `judge`: give one of them")
        if self.flips_from and len(self.labels) != 2:
            raise ValueError("flips_from needs two label sets: labels=[OLD,NEW]")
        if self.positive and len(self.labels) == 2:
            raise ValueError("`positive` is not for flips. Use flips_from=CLASS")
        if self.encoder.model and set(self.features) == {"lexicon"}:
            raise ValueError("nothing would read the encoder. Add features=[lexicon,embeddings,both]")
        return self
