"""The keys of `audit`."""

from pydantic import Field

from labelprobe.config.schema import Many
from labelprobe.runner.judge_keys import JudgeKeys
from labelprobe.runner.rows import CorporaKeys, RowKeys
from labelprobe.runner.running import RunConfig

EXAMPLE = "corpus=hebrew-twitter judge=svm"


class Config(RunConfig, RowKeys, JudgeKeys, CorporaKeys):
    """Count a corpus's rows, duplicates and conflicts, and look for labels that can't be trusted.

    With a judge, also rank the labels most likely to be wrong. `judge=svm` cross-validates the baseline.

    Example:
        >>> repeated = labelprobe.audit(corpus="sample").value("duplicates")
    """

    labels: Many[str] | None = Field(
        None, description="The label sets to check, where * matches any; by default the main ones."
    )
