"""The keys of `audit`."""

from pydantic import Field

from labelprobe.config.schema import Many
from labelprobe.runner.asking import JudgeKeys
from labelprobe.runner.rows import CorporaKeys, RowKeys
from labelprobe.runner.running import RunConfig

EXAMPLE = "corpus=hebrew-twitter judge=svm"


class Config(RunConfig, RowKeys, JudgeKeys, CorporaKeys):
    labels: Many[str] | None = Field(
        None, description="The label sets to check, where * matches any; by default the main ones."
    )
