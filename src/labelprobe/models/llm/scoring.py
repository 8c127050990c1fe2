"""The log-probabilities of whole answers, by plain forward passes that suit any architecture."""

import inspect
import math
from collections.abc import Sequence
from typing import Any

import torch
from torch.nn.utils.rnn import pad_sequence

Choice = tuple[list[int], list[list[int]]]
"""A prompt's tokens (the stem), and those of each answer (the endings)."""


def padded(sequences: Sequence[Sequence[int]], device: Any, pad: int = 0, left: bool = False) -> Any:
    """The sequences padded into one tensor of token ids, and its attention mask."""
    rows = [torch.tensor(list(sequence), dtype=torch.long) for sequence in sequences]
    side = "left" if left else "right"
    ids = pad_sequence(rows, batch_first=True, padding_value=pad, padding_side=side)
    mask = pad_sequence([torch.ones_like(row) for row in rows], batch_first=True, padding_side=side)
    return ids.to(device), mask.to(device)


def sum_logprobs(logits: torch.Tensor, readings: Sequence[Sequence[tuple[int, int]]]) -> list[float]:
    """For each list of (row of the logits, token), the sum of those tokens' log-probabilities."""
    rows, tokens = zip(*(pair for reading in readings for pair in reading), strict=True)
    picked = iter(logits.float().log_softmax(-1)[list(rows), list(tokens)].tolist())
    return [sum(next(picked) for _ in reading) for reading in readings]


def score_decoder(model: Any, choices: Sequence[Choice]) -> list[list[float]]:
    """Each answer's log-probability under a decoder, as (prompts, answers). It takes a pass per answer."""
    stems = [stem for stem, _ in choices]
    endings_by_answer = zip(*(endings for _, endings in choices), strict=True)
    by_answer = [_score_one_answer(model, stems, endings) for endings in endings_by_answer]
    return [list(row) for row in zip(*by_answer, strict=True)]


def _score_one_answer(model: Any, stems: Sequence[list[int]], endings: Sequence[list[int]]) -> list[float]:
    """The log-probability of each ending after its own stem."""
    sequences = [stem + ending[:-1] for stem, ending in zip(stems, endings, strict=True)]
    # Padding on the right comes after every token that is read, so it can't reach a recurrent state.
    ids, mask = padded(sequences, model.device)
    options = {}
    if "logits_to_keep" in inspect.signature(model.forward).parameters:
        options["logits_to_keep"] = ids.shape[1] - min(map(len, stems)) + 1
    logits = model(ids, attention_mask=mask, use_cache=False, **options).logits
    skipped = ids.shape[1] - logits.shape[1]
    scores = []
    for row, stem, ending in zip(logits, stems, endings, strict=True):
        first = len(stem) - 1 - skipped  # The stem's last token predicts the ending's first.
        scores.append(_logprob_of(ending, row[first:][: len(ending)]))
    return scores


def _logprob_of(ending: list[int], logits: torch.Tensor) -> float:
    """The log-probability of an ending, from logits that have a row for each of its tokens."""
    return sum_logprobs(logits, [list(enumerate(ending))])[0]


def score_encoder_decoder(model: Any, choices: Sequence[Choice]) -> list[list[float]]:
    """Each answer's log-probability under an encoder-decoder, as (prompts, answers).

    Each prompt is encoded once. The answers, which are the same for all, end with their end token.
    """
    ids, mask = padded([stem for stem, _ in choices], model.device)
    encoded = model.get_encoder()(input_ids=ids, attention_mask=mask)
    _, endings = choices[0]
    by_answer = []
    for ending in endings:
        labels = torch.tensor([ending] * len(choices), device=model.device)
        logits = model(encoder_outputs=encoded, attention_mask=mask, labels=labels, use_cache=False).logits
        by_answer.append([_logprob_of(ending, row) for row in logits])
    return [list(row) for row in zip(*by_answer, strict=True)]


def exclusive(logprobs: Sequence[float], endings: Sequence[list[int]]) -> list[float]:
    """The answers' log-probabilities, made mutually exclusive.

    Where one answer extends another (`10` and `1`), its probability is taken out of the shorter's.
    """
    result = list(logprobs)
    for i in sorted(range(len(endings)), key=lambda i: -len(endings[i])):
        longer = [j for j, ending in enumerate(endings) if j != i and ending[: len(endings[i])] == endings[i]]
        share_of_longer = sum(math.exp(result[j] - logprobs[i]) for j in longer)
        result[i] += math.log(max(1 - share_of_longer, 1e-9))
    return result
