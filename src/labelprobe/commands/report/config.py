"""The keys of `report`."""

from typing import Annotated, Self

from pydantic import Discriminator, Field, Tag, model_validator

from labelprobe.config.schema import Location, Many
from labelprobe.runner.running import RunConfig

EXAMPLE = "runs=[checkpoints/olid,checkpoints/svm] out=checkpoints/both"

Runs = Annotated[
    Annotated[dict[str, Location], Tag("(by name)")] | Annotated[Many[Location], Tag("(folders)")],
    Discriminator(lambda value: "(by name)" if isinstance(value, dict) else "(folders)"),
]


class Config(RunConfig):
    """Redraw a run's report from its stored rows, or set finished runs side by side. Loads no model.

    Example:
        >>> run = labelprobe.train(model="svm", train="sample-cooking")
        >>> page = labelprobe.report(out=run, texts=False).report
        >>> other = labelprobe.train(model="majority", train="sample-cooking")
        >>> both = labelprobe.report(runs={"svm": run, "majority": other}, out="both")
    """

    out: Location = Field(description="The run to redraw; with `runs`, the folder for their report.")
    runs: Runs | None = Field(None, description="Finished runs to set side by side, as a list or by name.")
    texts: bool | None = Field(  # type: ignore[assignment]
        None, description="false leaves every text of a corpus out, to share; by default as the run was made."
    )

    folder_key = "out"

    @model_validator(mode="after")
    def _enough_runs(self) -> Self:
        if self.runs is not None and len(self.runs) < 2:
            raise ValueError("runs needs two or more, as in runs=[A,B]. To redraw one run, give only out=RUN")
        if self.overwrite and self.runs is None:
            raise ValueError("overwrite is for runs=[A,B]. Redrawing a run always replaces its report")
        return self
