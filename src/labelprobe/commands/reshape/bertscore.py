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
    """The token vectors of one text, and the weight of each token."""

    unit: np.ndarray
    """(tokens, width), each of length one."""
    weights: np.ndarray
    """They add up to one. The start and end tokens can be matched, but weigh nothing."""


class BertScorer:
    """Scores pairs of texts by BERTScore, with the hidden states of one layer of an encoder."""

    def __init__(self, name: str, layer: int | None, precision: str = "fp32", trust: bool = False) -> None:
        """`layer` counts from 1; None is the last."""
        self.embedder: Embedder = load_embedder(name, precision, trust, layers=layer)
        self.layer: int = self.embedder.model.config.num_hidden_layers
        self.encoded = 0
        """How many distinct texts have been encoded."""
        self.truncated = 0
        """How many of those were cut short."""
        tokenizer = self.embedder.batcher.tokenizer
        start_and_end = (tokenizer.cls_token_id, tokenizer.sep_token_id)
        self._weightless = [token for token in start_and_end if token is not None]
        # RoBERTa's tokens carry the space before them, and BERTScore gives the first word one too.
        backend = getattr(tokenizer, "backend_tokenizer", None)
        splitter = getattr(backend, "pre_tokenizer", None)
        self._prefix = " " if isinstance(splitter, ByteLevel) and not splitter.add_prefix_space else ""

    def score(self, pairs: Sequence[tuple[str, str]], batch_size: int = 64) -> np.ndarray:
        """The precision, recall and F1 of each (reference, candidate), as (pairs, 3); 0 if either is empty.

        Each distinct text is encoded once. Memory stays small if the pairs that share a text stand together.
        """
        pairs = [(reference.strip(), candidate.strip()) for reference, candidate in pairs]
        last_use = {text: i for i, pair in enumerate(pairs) for text in pair}
        scores = np.zeros((len(pairs), 3))
        held: dict[str, _Vectors] = {}
        for begin in range(0, len(pairs), BLOCK):
            block = pairs[begin : begin + BLOCK]
            texts = dict.fromkeys(text for pair in block for text in pair)
            held |= self._encode([text for text in texts if text not in held], batch_size)
            scores[begin : begin + BLOCK] = [_match(held[one], held[other]) for one, other in block]
            held = {text: vectors for text, vectors in held.items() if last_use[text] >= begin + BLOCK}
        return scores

    def _encode(self, texts: list[str], batch_size: int) -> dict[str, _Vectors]:
        batcher = self.embedder.batcher
        precision = self.embedder.precision
        tokens, cut = batcher.encode([self._prefix + text if text else "" for text in texts])
        self.encoded += len(texts)
        self.truncated += sum(cut)
        units = share_out(
            tokens,
            lambda share: over_batches(self._forward, batcher, share, batch_size, precision, "BERTScore"),
        )
        vectors = {}
        for text, text_tokens, unit in zip(texts, tokens, units, strict=True):
            if not np.isfinite(unit).all():
                raise UserError("The encoder's outputs are not finite. Try bertscore.precision=fp32")
            counted = ~np.isin(text_tokens[0], self._weightless) & bool(text)
            vectors[text] = _Vectors(unit, counted / max(1, counted.sum()))
        return vectors

    def _forward(self, inputs: dict[str, torch.Tensor]) -> list[np.ndarray]:
        """Each text's token vectors, of length one, without the padding."""
        hidden = self.embedder.model(**inputs).last_hidden_state  # (texts, tokens, width)
        unit = torch.nn.functional.normalize(hidden.float(), dim=-1).cpu().numpy()
        masks = inputs["attention_mask"].bool().cpu().numpy()
        return [row[mask] for row, mask in zip(unit, masks, strict=True)]


def _match(reference: _Vectors, candidate: _Vectors) -> tuple[float, float, float]:
    """The precision, recall and F1 of one pair."""
    cosines = candidate.unit @ reference.unit.T
    precision = float(cosines.max(axis=1) @ candidate.weights)
    recall = float(cosines.max(axis=0) @ reference.weights)
    if precision == 0 or recall == 0 or precision + recall == 0:
        return 0.0, 0.0, 0.0
    return precision, recall, 2 * precision * recall / (precision + recall)
