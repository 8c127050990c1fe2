"""The keys of `report`."""

from pydantic import Field

from labelprobe.config.schema import Location, Schema

EXAMPLE = "out=checkpoints/olid"


class Config(Schema):
    out: Location = Field(description="The run's folder.")
