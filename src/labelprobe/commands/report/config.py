"""The keys of `report`."""

from pydantic import Field

from labelprobe.config.schema import Location, Schema

EXAMPLE = "out=checkpoints/olid"


class Config(Schema):
    """Compute a run's figures again from its stored rows, and redraw its report. Loads no model.

    Example:
        >>> run = labelprobe.compare(corpus="sample")
        >>> page = labelprobe.report(out=run).report
    """

    out: Location = Field(description="The run's folder.")

    folder_key = "out"
