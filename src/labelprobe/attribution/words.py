"""SHAP values per word, from shap's Partition explainer."""

from bisect import bisect_left
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from math import ceil
from typing import Any

import numpy as np

from labelprobe.attribution.lockstep import Ask, in_lockstep
from labelprobe.attribution.masking import WordMasker, word_spans
from labelprobe.attribution.scoring import Scorer
from labelprobe.corpus.types import BINARY, POSITIVE
from labelprobe.files import short_hash
from labelprobe.judges.base import Item, Judge, Scored
from labelprobe.metrics.attributions import MAX_EVALS, Attribution, Deletion, Shares
from labelprobe.metrics.verdicts import Verdict
from labelprobe.stats.decisions import decide
from labelprobe.terminal import bar

TEXTS_AT_ONCE = 32
MASKS_AT_ONCE = 16
"""The fewer, the more of the budget goes to the phrases that turn out to matter."""
DELETED_SHARES = (0.1, 0.2, 0.3)
RANDOM_DRAWS = 5

Model = Callable[[Sequence[str]], np.ndarray]
"""From texts to (texts, classes)."""
Keep = Callable[[Any, Callable[[], Any]], Any]
"""Given a batch's key and its work, returns the work's result, perhaps as stored earlier."""


@dataclass(frozen=True)
class WordExplainer:
    judge: Judge
    max_evals: int = MAX_EVALS
    target: str | None = None
    """By default the positive class or, of several, each text's likeliest."""
    check: bool = False
    """Also delete the top words, and random ones."""

    def explain(
        self, items: Mapping[Item, Verdict | None], keep: Keep = lambda _, work: work()
    ) -> dict[Item, Attribution]:
        """Where an item has a verdict, its probabilities are the ones explained.

        Under several processes, all call this and all get every result.
        """
        order, found = list(items), {}
        with bar("Explaining", len(order)) as progress:
            for start in range(0, len(order), TEXTS_AT_ONCE):
                batch = {item: items[item] for item in order[start : start + TEXTS_AT_ONCE]}
                for item, line in zip(batch, keep(list(batch), partial(self._lines, batch)), strict=True):
                    found[item] = Attribution.from_line(line, item.text)
                progress.update(len(batch))
        return found

    def _lines(self, batch: Mapping[Item, Verdict | None]) -> list[dict[str, Any]]:
        scorer = Scorer(self.judge)
        for item, verdict in batch.items():
            if verdict:
                scorer.remember(item, verdict)
        return [each.line() for each in in_lockstep([partial(self._explain, item) for item in batch], scorer)]

    def _explain(self, item: Item, ask: Ask[Item, Scored]) -> Attribution:
        def score(texts: Sequence[str]) -> list[Scored]:
            return ask([Item(text, item.context) for text in texts])

        def model(texts: Sequence[str]) -> np.ndarray:
            return np.array([each.probabilities for each in score(texts)])

        text, spans, classes = item.text, word_spans(item.text), self.judge.classes
        (whole, truncated), seen = score([text])[0], len(spans)
        if truncated:
            # The model reads up to the first word after which not even one more token fits.
            ends = [end for _, end in spans[:-1]]
            seen = bisect_left(ends, True, key=lambda end: score([f"{text[:end]} a"])[0].truncated) + 1
        masker, values = WordMasker(text, seen), np.zeros((len(spans), len(classes)))
        base = model([masker.keeping([])])[0]
        values[:seen], exact = _owen_values(model, masker, self.max_evals, whole - base)
        shares = {
            name: Shares(values[:, code].tolist(), float(base[code]), float(whole[code]))
            for code, name in enumerate(classes)
        }
        verdict = int(decide(whole))
        target = self.target or (POSITIVE if classes == BINARY else classes[verdict])
        return Attribution(
            text,
            [text[start:end] for start, end in spans],
            *shares.pop(target),
            target=target,
            verdict=classes[verdict],
            seen=len(masker.words),
            exact=exact,
            others={} if classes == BINARY else shares,
            deletions=deletions(model, masker, values[:seen, verdict], verdict) if self.check else [],
        )


def _owen_values(model: Model, masker: WordMasker, budget: int, total: np.ndarray) -> tuple[np.ndarray, bool]:
    """(words, classes), and whether the budget reached down to every single word."""
    from shap import PartitionExplainer

    if len(masker.words) < 2:
        return np.tile(total, (len(masker.words), 1)), True
    found = PartitionExplainer(model, masker).explain_row(
        masker.text,
        max_evals=budget,
        batch_size=MASKS_AT_ONCE,
        main_effects=False,
        error_bounds=False,
        outputs=None,
        silent=True,
    )
    # What is left on a phrase when the budget ends is shared equally among its words.
    return found["values"], not found["hierarchical_values"][len(masker.words) :].any()


def deletions(model: Model, masker: WordMasker, values: np.ndarray, verdict: int) -> list[Deletion]:
    """How far the verdict's probability falls without the words that most support it, and without any."""
    count = len(values)
    if count < 2:
        return []
    # Seeded by the text, so that every judge meets the same random words.
    rng = np.random.default_rng(int(short_hash(masker.text), 16))
    orders = [np.argsort(-values, kind="stable"), *(rng.permutation(count) for _ in range(RANDOM_DRAWS))]
    sizes = [ceil(round(share * count, 9)) for share in DELETED_SHARES]
    texts = [masker.keeping(sorted(order[size:].tolist())) for size in sizes for order in orders]
    whole, *rest = model([masker.text, *texts])[:, verdict]
    drops = (whole - np.array(rest)).reshape(len(sizes), len(orders))
    return [
        Deletion(share, float(row[0]), float(row[1:].mean()))
        for share, row in zip(DELETED_SHARES, drops, strict=True)
    ]
