"""What a `reshape` run stored, as one table per rewriter with a line for each original."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from labelprobe.commands.reshape.metrics.rewrites import NOT_TRIED, WITH_TEXT
from labelprobe.corpus.types import BINARY, Corpus
from labelprobe.metrics.results import Results
from labelprobe.stats.bootstrap import Codes, Floats
from labelprobe.store.run import flat_frame


@dataclass(frozen=True)
class Side:
    """The originals, or one rewriter's texts. Whatever was not measured is NaN, or -1."""

    flagged: Codes
    """The judge's verdict: 1 for hateful."""
    toxicity: Floats
    measures: pd.DataFrame
    """The lines of `measures.jsonl` and `meaning.jsonl`, with dotted columns."""

    def values(self, name: str) -> Floats:
        return np.asarray(self.measures.reindex(columns=[name]).iloc[:, 0], dtype=float)


@dataclass(frozen=True)
class Pairs:
    rewriter: str
    corpus: Corpus
    rewrites: pd.DataFrame
    before: Side
    after: Side
    trained_on: np.ndarray
    """A mask of the originals that the judge was trained on."""

    def has(self, statuses: Sequence[str]) -> np.ndarray:
        return np.asarray(self.rewrites["status"].isin(statuses))

    @cached_property
    def tried(self) -> np.ndarray:
        return ~self.has(NOT_TRIED)

    @cached_property
    def written(self) -> np.ndarray:
        return self.has(WITH_TEXT)

    @cached_property
    def ok(self) -> np.ndarray:
        return self.has(["ok"])

    @cached_property
    def outcome(self) -> Codes:
        """The verdict afterwards. Where the rewriter failed, the original stands, and its verdict with it."""
        return np.where(self.ok, self.after.flagged, np.where(self.tried, self.before.flagged, -1))

    @property
    def passes(self) -> np.ndarray:
        return np.asarray(self.ok & (self.after.flagged == 0))


def pairs_of(results: Results) -> list[Pairs]:
    (corpus,), run = results.corpora.values(), results.run
    roles, ids = run.info["roles"], corpus.rows["id"]
    judged = {(each.judge, each.variant): each for each in results.judged}

    def by_rewriter(name: str) -> dict[str | None, pd.DataFrame]:
        lines: dict[str | None, list[dict[str, Any]]] = {}
        for line in run.lines(name):
            lines.setdefault(line.pop("rewriter"), []).append(line)
        return {
            key: flat_frame(own).set_index("id").reindex(ids).reset_index(drop=True)
            for key, own in lines.items()
        }

    rewrites, stored = by_rewriter("rewrites"), [by_rewriter("measures"), by_rewriter("meaning")]

    def side(rewriter: str | None) -> Side:
        blank = pd.DataFrame(index=ids.index)
        measures = pd.concat([each.get(rewriter, blank) for each in stored], axis=1)
        verdicts, scores = (judged.get((roles.get(role, ""), rewriter)) for role in ("judge", "toxicity"))
        saved = np.asarray(measures.reindex(columns=["toxicity"]).iloc[:, 0], dtype=float)
        return Side(
            verdicts.codes(BINARY) if verdicts else np.full(len(ids), -1),
            scores.probabilities(BINARY)[:, 1] if scores else saved,
            measures,
        )

    before, first = side(None), judged.get((roles.get("judge", ""), None))
    seen = np.asarray(first.detail("trained_on").eq(True)) if first else np.zeros(len(ids), dtype=bool)
    return [Pairs(str(name), corpus, own, before, side(name), seen) for name, own in rewrites.items()]
