"""The keys of `shift`."""

from typing import Any

from pydantic import Field

from labelprobe.config.schema import Schema
from labelprobe.corpus.spec import CorpusSpec
from labelprobe.runner.judge_keys import JudgeKeys
from labelprobe.runner.rows import RowKeys
from labelprobe.runner.running import RunConfig

EXAMPLE = (
    "judge=checkpoints/olid source.corpus=olid source.labels=original "
    "target.corpus=davidson target.labels=hate target.aligned=offensive"
)


class Source(Schema):
    """The corpus that the drop is measured from, and its label set."""

    corpus: CorpusSpec = Field(description="The corpus.")
    labels: str | None = Field(None, description="Its own label set; by default the first.")

    @classmethod
    def expand(cls, shorthand: str) -> dict[str, Any]:
        return {"corpus": shorthand}


class Target(Source):
    """The corpus that the drop is measured to, with its own label set and the aligned one."""

    aligned: str = Field(description="The target's label set that follows the source's definition.")


class Config(RunConfig, RowKeys, JudgeKeys):
    """Split a judge's drop between two corpora into the labels' effect and the texts'.

    Example:
        >>> svm = labelprobe.train(model="svm", train="sample-cooking")
        >>> target = {"corpus": "sample-football", "labels": "attack", "aligned": "rude"}
        >>> run = labelprobe.shift(judge=svm, source="sample-cooking", target=target)
        >>> effect = run.value("labels_effect", of="balanced_accuracy")
    """

    source: Source = Field(description="Where the judge does well: usually what it was trained on.")
    target: Target = Field(description="Where its score drops.")
