"""Training only the embedding rows that occur.

Under Adam without decay, a row whose token never occurs never moves. Leaving such rows out gives the
same model, and spares a multilingual encoder most of its optimiser work and checkpoint size.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch
from torch import nn

from labelprobe.models.batching import Tokens


class _ReducedEmbedding(nn.Module):
    """An embedding layer that has only the rows of `ids`.

    It takes the full vocabulary's ids, since models derive positions and pooling from those.
    """

    row_of: torch.Tensor

    def __init__(self, full: nn.Embedding, ids: torch.Tensor) -> None:
        super().__init__()
        self.weight = nn.Parameter(full.weight.detach()[ids])
        row_of = torch.full((full.num_embeddings,), len(ids))  # An unforeseen id fails, out of range.
        row_of[ids] = torch.arange(len(ids))
        self.register_buffer("row_of", row_of, persistent=False)
        has_padding = full.padding_idx is not None and row_of[full.padding_idx] < len(ids)
        self.padding_idx = int(row_of[full.padding_idx]) if has_padding else None

    def forward(self, ids: torch.Tensor) -> torch.Tensor:
        return nn.functional.embedding(self.row_of[ids], self.weight, self.padding_idx)


@contextmanager
def occurring_rows_only(model: Any, texts: Sequence[Tokens], pad: int) -> Iterator[None]:
    """Give the model only the embedding rows of these texts' tokens, and afterwards all its rows again.

    Embeddings that are of a special class, frozen or tied to another layer are left as they are.
    """
    full = model.get_input_embeddings()
    uses = sum(weight is full.weight for _, weight in model.named_parameters(remove_duplicate=False))
    if type(full) is not nn.Embedding or not full.weight.requires_grad or uses > 1:
        yield
        return
    occurring = np.unique(np.concatenate([[pad], *(tokens[0] for tokens in texts)]))
    ids = torch.from_numpy(occurring).long()
    reduced = _ReducedEmbedding(full, ids)
    model.set_input_embeddings(reduced)
    yield
    with torch.no_grad():
        full.weight[ids] = reduced.weight.to(full.weight.device)
    model.set_input_embeddings(full)
