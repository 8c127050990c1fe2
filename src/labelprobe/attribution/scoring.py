"""A judge as a function from any text to class probabilities."""

from collections.abc import Sequence
from contextlib import redirect_stderr
from io import StringIO
from typing import NamedTuple

import numpy as np

from labelprobe.corpus.types import Corpus
from labelprobe.errors import UserError
from labelprobe.judges.base import Judge
from labelprobe.judges.classifier import ProbabilityJudge
from labelprobe.judges.llm.judge import LLMJudge
from labelprobe.judges.saved import SavedJudge
from labelprobe.metrics.verdicts import Verdict


class Item(NamedTuple):
    text: str
    context: str = ""
    """What an LLM is shown beside the text. It is never masked."""


class Scored(NamedTuple):
    probabilities: np.ndarray
    truncated: bool


BATCH_CALIBRATED = (
    "is calibrated on its batch, so changed texts would move its scale. Use calibration=content_free"
)


def is_batch_calibrated(judge: Judge) -> bool:
    return getattr(getattr(judge, "spec", None), "calibration", None) == "batch"


def why_not_explainable(judge: Judge) -> str | None:
    """None for a judge that gives probabilities for new texts; else the reason, to follow its name."""
    if is_batch_calibrated(judge):
        return BATCH_CALIBRATED
    if isinstance(judge, ProbabilityJudge) or (isinstance(judge, LLMJudge) and judge.spec.scoring):
        return None
    if isinstance(judge, SavedJudge):
        return "is saved predictions, which can't score a text with words left out. Name the model itself."
    if not isinstance(judge, LLMJudge):
        return "gives verdicts without probabilities. Use a classifier, or a local LLM with one prompt."
    if judge.served:
        return "is served, and gives words and not probabilities. Load the model locally, without base_url."
    return "writes its answers, and so gives no probabilities. Use mode=score"


def contexts_of(judge: Judge, corpus: Corpus) -> list[str]:
    column = judge.spec.context if isinstance(judge, LLMJudge) else None
    return list(corpus.column(column, "context").fillna("").str.strip()) if column else [""] * len(corpus)


class Scorer:
    """It asks about each distinct text once. That also makes values add up exactly in half precision, where
    the same text scores a little differently from batch to batch."""

    def __init__(self, judge: Judge) -> None:
        if reason := why_not_explainable(judge):
            raise UserError(f"The judge {reason}")
        self.judge = judge
        self._known: dict[Item, Scored] = {}

    def __call__(self, items: Sequence[Item]) -> list[Scored]:
        items = [self._as_read(item) for item in items]
        if new := [item for item in dict.fromkeys(items) if item not in self._known]:
            self._known.update(zip(new, self._score(new), strict=True))
        return [self._known[item] for item in items]

    def remember(self, item: Item, verdict: Verdict) -> None:
        self._known[self._as_read(item)] = self._from_verdict(verdict)

    def _as_read(self, item: Item) -> Item:
        cleaning = self.judge.cleaning if isinstance(self.judge, ProbabilityJudge) else None
        return Item(cleaning.apply(item.text)) if cleaning else item

    def _score(self, items: list[Item]) -> list[Scored]:
        if isinstance(self.judge, ProbabilityJudge):
            return list(map(Scored, *self.judge.probabilities([item.text for item in items])))
        assert isinstance(self.judge, LLMJudge)
        # A warning about unreadable texts has been given for the whole ones, and would recur in every round.
        with redirect_stderr(StringIO()):
            return list(map(self._from_verdict, self.judge.judge_rows([item._asdict() for item in items])))

    def _from_verdict(self, verdict: Verdict) -> Scored:
        details, classes = verdict.details or {}, self.judge.classes
        if verdict.scores:
            shares = np.array([verdict.scores[name] for name in classes])
        elif isinstance(self.judge, LLMJudge) and "answers" in details:
            # Undecided: as for any verdict, a class's probability is its share among the deciding answers.
            meanings, answers = self.judge.prompt.answers, details["answers"]
            shares = np.array([sum(p for a, p in answers.items() if meanings[a] == name) for name in classes])
            shares /= shares.sum()
        else:
            raise UserError("The judge's instructions leave no room for a text. Raise its max_length.")
        return Scored(shares, bool(details.get("truncated")))
