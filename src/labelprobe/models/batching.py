"""Token sequences, and batches of them that waste almost nothing on padding."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch

Tokens = np.ndarray
"""(2, length): the token ids, and their type ids."""


@dataclass(frozen=True)
class BatchTokenizer:
    tokenizer: Any
    max_length: int

    def encode(self, texts: Sequence[str]) -> tuple[list[Tokens], list[bool]]:
        """Each text's tokens, and whether its end was cut off."""
        return self._encode(texts)

    def encode_pairs(self, pairs: Sequence[tuple[str, str]]) -> tuple[list[Tokens], list[bool]]:
        return self._encode(pairs)

    def _encode(self, texts: Sequence[object]) -> tuple[list[Tokens], list[bool]]:
        encoded: list[Tokens] = []
        cut: list[bool] = []
        for start in range(0, len(texts), 4096):
            chunk = list(texts[start : start + 4096])
            found, longer = (self._tokenize(chunk, self.max_length + extra) for extra in (0, 1))
            cut += [len(ids) > self.max_length for ids in longer["input_ids"]]
            for row, ids in enumerate(found["input_ids"]):
                types = found["token_type_ids"][row] if "token_type_ids" in found and ids else None
                ids = ids or [
                    self.tokenizer.pad_token_id
                ]  # A decoder's tokenizer adds nothing to an empty text.
                encoded.append(np.array([ids, types or [0] * len(ids)], dtype=np.int32))
        return encoded, cut

    def _tokenize(self, texts: Sequence[object], limit: int) -> Any:
        # A tokenizer with no stated maximum ignores `truncation` unless it is given `max_length`.
        return self.tokenizer(texts, truncation=True, max_length=limit, return_attention_mask=False)

    def pad(self, batch: Sequence[Tokens]) -> dict[str, torch.Tensor]:
        width = max(tokens.shape[1] for tokens in batch)
        table = np.zeros((3, len(batch), width), dtype=np.int64)
        table[0] = self.tokenizer.pad_token_id
        for row, tokens in enumerate(batch):
            start = width - tokens.shape[1] if self.tokenizer.padding_side == "left" else 0
            table[:2, row, start : start + tokens.shape[1]] = tokens
            table[2, row, start : start + tokens.shape[1]] = 1
        ids, types, mask = torch.from_numpy(table)
        return {"input_ids": ids, "attention_mask": mask} | ({"token_type_ids": types} if types.any() else {})


def by_length(lengths: Sequence[int], size: int, rng: np.random.Generator | None = None) -> list[list[int]]:
    """Batches of rows of nearly one length, longest first; with `rng`, ties and batches are shuffled."""
    order = np.arange(len(lengths)) if rng is None else rng.permutation(len(lengths))
    order = order[np.argsort(-np.asarray(lengths, dtype=np.int64)[order], kind="stable")]
    batches = [order[start : start + size].tolist() for start in range(0, len(order), size)]
    return batches if rng is None else [batches[i] for i in rng.permutation(len(batches))]
