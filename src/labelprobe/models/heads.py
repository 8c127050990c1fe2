"""Huang et al.'s heads, which turn an encoder's token states into one vector without seeing the padding."""

import torch
from torch import nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

LSTM_WIDTH = 128
FILTERS = 100
WINDOWS = (3, 4, 5)


class _Mean(nn.Module):
    """The mean of the real tokens' states."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.width = width

    def forward(self, states: torch.Tensor, real: torch.Tensor) -> torch.Tensor:
        return states.sum(1) / real.sum(1, keepdim=True)


class _Recurrent(nn.Module):
    """The last state of each direction or, with attention, a learnt weighting of all the states."""

    def __init__(self, width: int, both_ways: bool, attention: bool) -> None:
        super().__init__()
        self.width = 2 * LSTM_WIDTH if both_ways else LSTM_WIDTH
        self.lstm = nn.LSTM(width, LSTM_WIDTH, batch_first=True, bidirectional=both_ways)
        # Built even without attention: their random draws are part of what a seed gives.
        layers = [nn.Linear(self.width, self.width), nn.Tanh(), nn.Linear(self.width, 1, bias=False)]
        self.attention = nn.Sequential(*layers) if attention else None

    def forward(self, states: torch.Tensor, real: torch.Tensor) -> torch.Tensor:
        packed = pack_padded_sequence(states, real.sum(1).cpu(), batch_first=True, enforce_sorted=False)
        outputs, (last, _) = self.lstm(packed)
        if self.attention is None:
            return torch.cat(list(last), dim=1)
        padded, _ = pad_packed_sequence(outputs, batch_first=True, total_length=real.shape[1])
        weights = self.attention(padded).masked_fill(~real[..., None], -torch.inf).softmax(1)
        return torch.sum(weights * padded, dim=1)


class _Convolutional(nn.Module):
    """Each filter's strongest response, over the windows that start at a real token."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.width = FILTERS * len(WINDOWS)
        self.filters = nn.ModuleList(nn.Conv1d(width, FILTERS, window) for window in WINDOWS)

    def forward(self, states: torch.Tensor, real: torch.Tensor) -> torch.Tensor:
        responses = []
        for filters, window in zip(self.filters, WINDOWS, strict=True):
            padded = nn.functional.pad(states.transpose(1, 2), (0, window - 1))
            responses.append(filters(padded).relu() * real[:, None])
        return torch.cat(responses, dim=1).amax(2)


class Head(nn.Module):
    """A classification head: it pools the token states, joins any cues to them, and gives the logits.

    Cues are lexicon features. They pass through asinh, and are standardised by `centre` and `spread`.
    """

    centre: torch.Tensor
    spread: torch.Tensor

    def __init__(self, kind: str, width: int, cues: int, classes: int) -> None:
        super().__init__()
        self.pool: _Mean | _Convolutional | _Recurrent
        if "lstm" in kind:
            self.pool = _Recurrent(
                width, both_ways=kind.startswith("bi"), attention=kind.endswith("attention")
            )
        elif kind == "cnn":
            self.pool = _Convolutional(width)
        else:
            self.pool = _Mean(width)
        self.dropout = nn.Dropout(0.1)
        self.out = nn.Linear(self.pool.width + cues, classes)
        self.register_buffer("centre", torch.zeros(cues))
        self.register_buffer("spread", torch.ones(cues))

    def learn_scale(self, cues: torch.Tensor) -> None:
        """Set the cues' centre and spread from the training texts. A nearly constant cue is not blown up."""
        squashed = cues.asinh()
        self.centre = squashed.mean(0)
        self.spread = squashed.std(0, correction=0).clamp(min=0.5)

    def forward(self, states: torch.Tensor, mask: torch.Tensor, cues: torch.Tensor | None) -> torch.Tensor:
        # Real tokens first, since XLNet pads on the left.
        order = (mask == 0).int().argsort(dim=1, stable=True)
        real = mask.gather(1, order).bool()
        states = states.gather(1, order[..., None].expand_as(states)).masked_fill(~real[..., None], 0)
        with torch.autocast(states.device.type, enabled=False):
            parts = [self.pool(states.float(), real)]
            if cues is not None:
                parts.append((cues.float().asinh() - self.centre) / self.spread)
            logits: torch.Tensor = self.out(self.dropout(torch.cat(parts, dim=1)))
        return logits
