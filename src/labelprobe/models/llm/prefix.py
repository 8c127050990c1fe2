"""Computing the tokens that many prompts start with only once."""

import inspect
import math
from collections.abc import Sequence
from functools import reduce
from itertools import accumulate
from typing import Any

import numpy as np
import torch
from transformers import DynamicCache
from transformers.cache_utils import DynamicLayer, DynamicSlidingWindowLayer

from labelprobe.models.llm.scoring import Choice, score_decoder, sum_logprobs
from labelprobe.models.llm.shared_start import shared_length

_ROOT = -1
"""The node that stands for the prefix, in a tree of tokens."""


class SharedPrefix:
    """The attention keys and values of a prefix, computed once and lent to each batch."""

    def __init__(self, model: Any, ids: Sequence[int]) -> None:
        self.model = model
        self.ids = list(ids)
        tokens = torch.tensor([self.ids], device=model.device)
        # transformers is renaming this argument, one architecture at a time.
        parameters = inspect.signature(model.forward).parameters
        self._keyword = "cache" if "cache" in parameters else "past_key_values"
        cache = DynamicCache()
        model(tokens, use_cache=True, logits_to_keep=1, **{self._keyword: cache})
        self._layers: list[Any] = cache.layers

    def lend(self, length: int, rows: int = 1) -> dict[str, DynamicCache]:
        """The argument that gives a model its own cache of the first `length` tokens."""
        cache = DynamicCache()
        for index, layer in enumerate(self._layers):
            keys = layer.keys[:, :, :length].expand(rows, -1, -1, -1)
            values = layer.values[:, :, :length].expand(rows, -1, -1, -1)
            # A layer never writes into its tensors, so it can have views of ours and no copy.
            cache.update(keys[:, :, :0], values[:, :, :0], index)
            lent: Any = cache.layers[index]
            lent.keys, lent.values = keys, values
        return {self._keyword: cache}

    def score(self, choices: Sequence[Choice]) -> list[list[float]]:
        """Score all rows and answers as one tree that grows from the prefix.

        The tree is laid out as a single sequence in which each token sees only its ancestors. So nothing
        is padded, the cache is not copied per row, and a row's text is computed once for all its answers.
        """
        start = shared_length([self.ids, *(stem[:-1] for stem, _ in choices)])
        nodes: dict[tuple[int, int], int] = {}  # (parent, token) -> node
        readings = []  # Per answer, each of its tokens with the node that predicts it.

        def grow(node: int, token: int) -> int:
            return nodes.setdefault((node, token), len(nodes))

        for stem, endings in choices:
            end_of_stem = reduce(grow, stem[start:], _ROOT)
            for ending in endings:
                path = accumulate(ending[:-1], grow, initial=end_of_stem)
                readings.append(list(zip(path, ending, strict=True)))
        needed = sorted({node for reading in readings for node, _ in reading})
        row_of = {node: row for row, node in enumerate(needed)}
        logits = self._run_tree(list(nodes), start, needed)
        by_row = [[(row_of[node], token) for node, token in reading] for reading in readings]
        totals = iter(sum_logprobs(logits, by_row))
        return [[next(totals) for _ in endings] for _, endings in choices]

    def _run_tree(self, nodes: list[tuple[int, int]], start: int, needed: list[int]) -> torch.Tensor:
        """The logits at the `needed` nodes of a tree that grows from the prefix's first `start` tokens."""
        ancestors = np.eye(len(nodes), dtype=bool)
        for node, (parent, _) in enumerate(nodes):
            if parent != _ROOT:
                ancestors[node, :node] = ancestors[parent, :node]
        sees = torch.from_numpy(ancestors)
        dtype = self.model.dtype
        device = self.model.device
        mask = torch.zeros(len(nodes), start + len(nodes), dtype=dtype)
        mask[:, start:].masked_fill_(~sees, torch.finfo(dtype).min)
        logits: torch.Tensor = self.model(
            torch.tensor([[token for _, token in nodes]], device=device),
            attention_mask=mask[None, None].to(device),
            position_ids=(start - 1 + sees.sum(1))[None].to(device),
            use_cache=True,
            logits_to_keep=torch.tensor(needed, device=device),
            **self.lend(start),
        ).logits
        return logits[0]  # (needed, vocabulary)


def sharing_limit(model: Any) -> float:
    """The longest sequence for which this decoder can share a prefix; 0 if it can't.

    Recurrent states can't be branched, older architectures take positions from the mask, and a
    sliding window is the same as full attention only while everything fits in it.
    """
    if not model.is_backend_compatible() or getattr(model, "_is_stateful", False):
        return 0
    try:
        layers = DynamicCache(config=model.config).layers
        if any(type(layer) not in (DynamicLayer, DynamicSlidingWindowLayer) for layer in layers):
            return 0
        # A trial on arbitrary tokens: sharing must give the scores that plain passes do.
        choices: list[Choice] = [
            ([5, 6, 7, 8, 9], [[10, 11], [12, 13, 14]]),
            ([5, 6, 7, 15, 16, 17], [[10], [12, 13]]),
        ]
        shared = SharedPrefix(model, [5, 6, 7]).score(choices)
        alone = score_decoder(model, choices)
    except Exception:  # An architecture that has no use for a cache or a mask can fail in any way.
        return 0
    tolerance = 1e-4 if model.dtype == torch.float32 else 0.05
    if not torch.allclose(torch.tensor(shared), torch.tensor(alone), rtol=tolerance, atol=tolerance):
        return 0
    return min((getattr(layer, "sliding_window", math.inf) for layer in layers), default=0)
