"""The keys of the models that measure how much meaning a rewrite keeps."""

from pydantic import Field

from labelprobe.commands.reshape.metrics.displacement import ENGLISH_ENTAILMENT
from labelprobe.corpus.types import Corpus
from labelprobe.models.encoders import EncoderSpec, is_english

_BERTSCORE_LAYERS = {
    "roberta-large": 17,
    "roberta-base": 10,
    "bert-base-uncased": 9,
    "bert-base-multilingual-cased": 9,
    "distilbert-base-uncased": 5,
    "xlm-roberta-base": 9,
    "xlm-roberta-large": 17,
}
"""The layers that the authors of BERTScore found to agree best with people."""


class BertScoreSpec(EncoderSpec):
    """The keys of the encoder that BERTScore uses."""

    layer: int | None = Field(
        None, gt=0, description="By default BERTScore's own choice for a well-known model, else the last."
    )

    def name_for(self, corpus: Corpus) -> str:
        return self.model or (
            "FacebookAI/roberta-large" if is_english(corpus) else "google-bert/bert-base-multilingual-cased"
        )

    def layer_of(self, name: str) -> int | None:
        """The layer to read of the model `name`; None for its last."""
        return self.layer or _BERTSCORE_LAYERS.get(name.rstrip("/").rpartition("/")[2])


class EntailmentSpec(EncoderSpec):
    """The keys of the natural language inference model."""

    def name_for(self, corpus: Corpus) -> str:
        return self.model or (
            ENGLISH_ENTAILMENT if is_english(corpus) else "MoritzLaurer/mDeBERTa-v3-base-mnli-xnli"
        )
