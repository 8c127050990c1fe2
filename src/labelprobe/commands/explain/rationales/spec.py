"""The keys that say where people's marks are, and how they are written."""

from typing import Any, Literal

from pydantic import Field

from labelprobe.config.schema import Schema

Format = Literal["offsets", "spans", "words", "mask"]
Units = Literal["characters", "utf-16", "bytes"]


class RationaleSpec(Schema):
    """A column of rationales. The other keys are needed only where the cells leave a doubt."""

    column: str = Field(description="The corpus's column of what people marked in each text.")
    format: Format | None = Field(
        None,
        description="offsets: each marked character. spans: starts and ends. words: words or phrases. "
        "mask: a 0 or 1 for each word.",
    )
    units: Units | None = Field(None, description="What offsets count; characters, unless the marks say no.")
    inclusive: bool | None = Field(
        None, description="Whether a span's end is its last character, and not the one after it."
    )

    @classmethod
    def expand(cls, shorthand: str) -> dict[str, Any]:
        return {"column": shorthand}
