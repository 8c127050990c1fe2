"""The keys of `review`."""

from pydantic import Field

from labelprobe.commands.review.answers import AnswerFile
from labelprobe.config.schema import Many
from labelprobe.corpus.spec import CorpusSpec
from labelprobe.runner.rows import SliceKeys
from labelprobe.runner.running import RunConfig

EXAMPLE = "corpus=mine.yaml labels=[original,reannotated] out=checkpoints/review"


class Config(RunConfig, SliceKeys):
    """Draw flips between two label sets into a blind sheet; with `answers`, say whom they side with.

    Example:
        >>> run = labelprobe.review(corpus="sample", labels=["rude", "attack"], out="checkpoints/review")
        >>> sheet = run.path / "review.xlsx"  # Once it is filled in, call again with answers=sheet.
    """

    corpus: CorpusSpec = Field(description="A corpus with two or more label sets.")
    labels: Many[str] | None = Field(
        None, description="The two label sets, old then new; may be left out if the corpus has just two."
    )
    per_direction: int = Field(50, gt=0, le=10_000, description="Flips to draw in each direction, at most.")
    seed: int = Field(0, ge=0, description="Seeds the draw.")
    question: str | None = Field(
        None,
        description="What the sheet asks. With two classes, yes must mean positive (Is the text offensive?).",
    )
    context: str | None = Field(
        None, description="A column to show beside each text, such as the parent post."
    )
    answers: AnswerFile | None = Field(None, description="The filled-in sheet, to score.")
    override: str | None = Field(
        None,
        description="Which of the two label sets the answers correct in labels.jsonl; by default the second.",
    )

    free = frozenset({"answers", "override"})
    """The second call adds these to the first call's folder."""
