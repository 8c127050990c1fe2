"""BERTScore (Zhang et al. 2020) without idf weights: each token takes its best cosine in the other text."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from tokenizers.pre_tokenizers import ByteLevel

from labelprobe.errors import UserError
from labelprobe.models.embedding import Embedder, load_embedder
from labelprobe.models.forward import over_batches
from labelprobe.models.processes import share_out

BLOCK = 8192
"""Pairs are scored this many at a time, and a text's vectors are dropped after its last pair."""


@dataclass(frozen=True)
class _Vectors:
    unit: np.ndarray
    """(tokens, width), each of length one."""
    weights: np.ndarray
    """They add up to one. The start and end tokens can be matched, but weigh nothing."""


class BertScorer:
    def __init__(self, name: str, layer: int | None, precision: str = "fp32", trust: bool = False) -> None:
        """`layer` counts from 1; None is the last."""
        self.embedder: Embedder = load_embedder(name, precision, trust, layers=layer)
        self.layer: int = self.embedder.model.config.num_hidden_layers
        self.encoded = self.truncated = 0
        """Counts of distinct texts."""
        tokenizer = self.embedder.batcher.tokenizer
        self._weightless = [
            each for each in (tokenizer.cls_token_id, tokenizer.sep_token_id) if each is not None
        ]
        # RoBERTa's tokens carry the space before them, and BERTScore gives the first word one too.
        splitter = getattr(getattr(tokenizer, "backend_tokenizer", None), "pre_tokenizer", None)
        self._lead = " " if isinstance(splitter, ByteLevel) and not splitter.add_prefix_space else ""

    def score(self, pairs: Sequence[tuple[str, str]], batch_size: int = 64) -> np.ndarray:
        """(pairs, 3): precision, recall and F1 of each (reference, candidate); 0 where either is empty.

        Each distinct text is encoded once. Memory stays small if the pairs that share a text stand together.
        """
        pairs = [(reference.strip(), candidate.strip()) for reference, candidate in pairs]
        last_use = {text: i for i, pair in enumerate(pairs) for text in pair}
        scores, held = np.zeros((len(pairs), 3)), dict[str, _Vectors]()
        for begin in range(0, len(pairs), BLOCK):
            block = pairs[begin : begin + BLOCK]
            texts = dict.fromkeys(text for pair in block for text in pair)
            held |= self._encode([text for text in texts if text not in held], batch_size)
            scores[begin : begin + BLOCK] = [_match(held[one], held[other]) for one, other in block]
            held = {text: vectors for text, vectors in held.items() if last_use[text] >= begin + BLOCK}
        return scores

    def _encode(self, texts: list[str], batch_size: int) -> dict[str, _Vectors]:
        encoder, precision = self.embedder.batcher, self.embedder.precision
        tokens, cut = encoder.encode([text and self._lead + text for text in texts])
        self.encoded, self.truncated = self.encoded + len(texts), self.truncated + sum(cut)
        units = share_out(
            tokens,
            lambda mine: over_batches(self._forward, encoder, mine, batch_size, precision, "BERTScore"),
        )
        found = {}
        for text, own, unit in zip(texts, tokens, units, strict=True):
            if not np.isfinite(unit).all():
                raise UserError("The encoder's outputs are not finite. Try bertscore.precision=fp32")
            counted = ~np.isin(own[0], self._weightless) & bool(text)
            found[text] = _Vectors(unit, counted / max(1, counted.sum()))
        return found

    def _forward(self, inputs: dict[str, torch.Tensor]) -> list[np.ndarray]:
        hidden = self.embedder.model(**inputs).last_hidden_state  # (texts, tokens, width)
        unit = torch.nn.functional.normalize(hidden.float(), dim=-1).cpu().numpy()
        return [
            row[real] for row, real in zip(unit, inputs["attention_mask"].bool().cpu().numpy(), strict=True)
        ]


def _match(reference: _Vectors, candidate: _Vectors) -> tuple[float, float, float]:
    cosines = candidate.unit @ reference.unit.T
    precision = float(cosines.max(axis=1) @ candidate.weights)
    recall = float(cosines.max(axis=0) @ reference.weights)
    if precision == 0 or recall == 0 or precision + recall == 0:
        return 0.0, 0.0, 0.0
    return precision, recall, 2 * precision * recall / (precision + recall)
