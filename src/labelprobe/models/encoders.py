"""The encoders that measure texts, and which of them suits a corpus by default."""

from typing import Literal

from pydantic import Field

from labelprobe.config.schema import Location, Schema
from labelprobe.corpus.types import Corpus
from labelprobe.errors import UserError
from labelprobe.lexicon.spec import OPEN, default_lexicons


class EncoderSpec(Schema):
    """The config keys that name an encoder and say how to run it."""

    model: Location | None = Field(None, description="A Hub id or folder; by default one for the language.")
    precision: Literal["fp32", "bf16", "fp16"] = Field("fp32", description="Half is faster, and less exact.")
    batch_size: int = Field(64, gt=0, description="Texts per batch.")
    trust_remote_code: bool = Field(False, description="Let the model run its author's code.")

    free = frozenset({"batch_size", "trust_remote_code"})

    @classmethod
    def expand(cls, shorthand: str) -> dict[str, str]:
        return {"model": shorthand}

    def name_for(self, corpus: Corpus) -> str:
        """The model that was named, or else the default for the corpus's language."""
        default = "all-MiniLM-L6-v2" if is_english(corpus) else "paraphrase-multilingual-MiniLM-L12-v2"
        return self.model or f"sentence-transformers/{default}"


def is_english(corpus: Corpus) -> bool:
    """Whether a corpus is in English. Latin script of no stated language is taken for English."""
    try:
        return default_lexicons(corpus.language, corpus.rows["text"]) == [OPEN["en"]]
    except UserError:
        return False
