"""The keys of `evaluate`."""

from typing import Literal

from pydantic import Field

from labelprobe.config.schema import Many
from labelprobe.runner.checks import CheckKeys, SwitchOrFile
from labelprobe.runner.rows import CorporaKeys
from labelprobe.runner.running import RunConfig
from labelprobe.runner.scoring import ScoreKeys

EXAMPLE = "corpus=hatecheck judge=checkpoints/olid by=[functionality]"


class Config(RunConfig, ScoreKeys, CheckKeys, CorporaKeys):
    """Score judges under every label set of one or more corpora; where there are no labels, only predict.

    Example:
        >>> def shouts(texts):
        ...     return [0.9 if "!" in text else 0.2 for text in texts]
        >>> score = labelprobe.evaluate(corpus="sample", judge=shouts).value("macro_f1", labels="rude")
    """

    by: Many[str] | None = Field(  # type: ignore[assignment]
        None,
        description="Columns to slice the figures by; on a suite, by default functionality and target_ident.",
    )
    without_system: SwitchOrFile = Field(
        False,
        description="true asks each LLM again without its system prompt, and compares refusals and scores. "
        "For a saved judge, name the file of those predictions.",
    )
    count_as_negative: Many[Literal["refused", "blocked", "unparsed", "undecided", "too_long"]] = Field(
        (),
        description="Statuses that are scored as negative, as some papers do; by default they are left out.",
    )
    epsilon: float | None = Field(
        0.15,
        ge=0,
        lt=1,
        description="On votes: by how much a judge may trail a person and still pass the alternative "
        "annotator test. null skips the test.",
    )

    added = frozenset({"epsilon"})
