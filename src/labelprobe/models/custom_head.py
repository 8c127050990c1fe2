"""An encoder under one of labelprobe's own heads, perhaps with lexicon features joined in."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from torch import nn
from transformers.modeling_outputs import SequenceClassifierOutput

from labelprobe.errors import UserError
from labelprobe.lexicon.features import Lexicon
from labelprobe.lexicon.storage import open_saved_lexicon, save_lexicon
from labelprobe.models.batching import BatchTokenizer, Tokens
from labelprobe.models.heads import Head
from labelprobe.models.loading import load_body
from labelprobe.models.trained import TrainedModel

HEAD, LEXICON = "head.safetensors", "lexicon.json"


class _TokensAndCues(np.ndarray):
    cues: np.ndarray


@dataclass(frozen=True)
class CueTokenizer(BatchTokenizer):
    """A text's tokens carry its lexicon features, which are of the whole text even if the tokens are cut."""

    lexicon: Lexicon

    def encode(self, texts: Sequence[str]) -> tuple[list[Tokens], list[bool]]:
        tokens, cut = super().encode(texts)
        both = [each.view(_TokensAndCues) for each in tokens]
        for each, cues in zip(both, self.lexicon.features(texts).to_numpy(np.float32), strict=True):
            each.cues = cues
        return list(both), cut

    def pad(self, batch: Sequence[Any]) -> dict[str, torch.Tensor]:
        return super().pad(batch) | {"cues": torch.from_numpy(np.stack([each.cues for each in batch]))}


class CustomHeadModel(nn.Module):
    def __init__(self, body: Any, kind: str, lexicon: Lexicon | None) -> None:
        super().__init__()
        self.body, self.config, self.lexicon = body, body.config, lexicon
        cues = len(lexicon.columns) if lexicon else 0
        self.head = Head(kind, self.config.hidden_size, cues, self.config.num_labels)
        for name, weight in body.named_parameters():
            if name.startswith("pooler"):  # No head reads it, and DDP would wait for its gradient.
                weight.requires_grad = False

    def forward(self, cues: torch.Tensor | None = None, **inputs: torch.Tensor) -> SequenceClassifierOutput:
        states = self.body(**inputs).last_hidden_state
        return SequenceClassifierOutput(logits=self.head(states, inputs["attention_mask"], cues))

    def get_input_embeddings(self) -> Any:
        return self.body.get_input_embeddings()

    def set_input_embeddings(self, embeddings: nn.Module) -> None:
        self.body.set_input_embeddings(embeddings)

    def save_pretrained(self, folder: Path) -> None:
        self.body.save_pretrained(folder)
        save_file({name: weight.clone() for name, weight in self.head.state_dict().items()}, folder / HEAD)
        if self.lexicon:
            save_lexicon(self.lexicon, folder / LEXICON)


def with_head(
    name: str, config: Any, batcher: BatchTokenizer, kind: str, lexicon: Lexicon | None, trust: bool
) -> tuple[CustomHeadModel, BatchTokenizer]:
    """The encoder under a new head, and what makes its batches."""
    if config.is_encoder_decoder:
        raise UserError(f"head: {name} is an encoder-decoder. Name an encoder, or use its own head.")
    model = CustomHeadModel(load_body(name, config, trust), kind, lexicon)
    return model, CueTokenizer(batcher.tokenizer, batcher.max_length, lexicon) if lexicon else batcher


def load_custom_head(
    folder: Path, about: TrainedModel, config: Any, batcher: BatchTokenizer, trust: bool
) -> tuple[CustomHeadModel, BatchTokenizer]:
    lexicon = open_saved_lexicon(folder / LEXICON) if about.lexicons else None
    model, batcher = with_head(str(folder), config, batcher, about.head, lexicon, trust)
    try:
        model.head.load_state_dict(load_file(folder / HEAD))
    except (OSError, RuntimeError, SafetensorError):
        raise UserError(f"{folder / HEAD} is missing or damaged. Train the model again.") from None
    return model, batcher
