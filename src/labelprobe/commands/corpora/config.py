"""The keys of `corpora`."""

from pydantic import Field, field_validator

from labelprobe.config.schema import Many, Schema
from labelprobe.corpus.catalog import catalog
from labelprobe.errors import suggestion

EXAMPLE = "download=[olid,davidson]"


class Config(Schema):
    """List the public corpora with their label sets and licences, and download any of them.

    Example:
        >>> licences = labelprobe.corpora()[["name", "licence"]]
    """

    download: Many[str] = Field(
        (), description="Corpora to fetch now, or all; otherwise each comes on first use."
    )

    @field_validator("download")
    @classmethod
    def _in_catalog(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        for name in names:
            if name != "all" and name not in catalog():
                raise ValueError(f"the catalog has no '{name}'. {suggestion(name, catalog())}")
        return tuple(catalog()) if "all" in names else names
