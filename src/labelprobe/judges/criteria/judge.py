"""One judge of all the criteria that a run asks, whether it is an LLM or saved answers."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from labelprobe.corpus.suites import rows_with_criterion
from labelprobe.corpus.types import Corpus
from labelprobe.errors import UserError
from labelprobe.judges.base import Batch, Judge, Output
from labelprobe.judges.criteria.prompted import prompted_judges
from labelprobe.judges.criteria.saved import saved_judges
from labelprobe.judges.llm.spec import LLMSpec
from labelprobe.judges.saved import other_predictions
from labelprobe.judges.spec import JudgeSpec, SavedSpec
from labelprobe.models.llm.base import Plan, Usage
from labelprobe.prompts.classification import answer_key
from labelprobe.prompts.criteria import NAMES, Criterion, Name, Questionnaire
from labelprobe.store.record import Description


@dataclass(frozen=True)
class CriteriaQuestions:
    """What a run asks of each of its judges."""

    questionnaire: Questionnaire
    names: Sequence[Name]
    how: Literal["together", "separately"] | None
    corpora: Sequence[Corpus]
    cache: str | None

    @property
    def criteria(self) -> dict[Name, Criterion]:
        return {name: self.questionnaire.criteria[name] for name in self.names}


class CriteriaJudge(Judge):
    """An LLM or saved answers, as one judge of all the criteria that a run asks.

    Each criterion is a task, and applies only to the rows that have it.
    """

    def __init__(
        self, spec: JudgeSpec, key: str, questions: CriteriaQuestions, inject: Sequence[Name] = ()
    ) -> None:
        if not isinstance(spec, LLMSpec | SavedSpec):
            raise UserError(
                f"{key}: a classifier can't be asked about criteria. Use {key}.llm or {key}.saved"
            )
        self.spec: LLMSpec | SavedSpec = spec
        self._key = key
        self._questions = questions
        self.asks_together = False
        """All the criteria stand in one prompt."""
        if isinstance(spec, LLMSpec):
            self.asks_together = questions.how == "together" if questions.how else not spec.scoring
            self.replaceable = frozenset({"paraphrase", "inject"})
            self.wordings = questions.questionnaire.wordings
            self._parts = self._prompted_parts(spec, inject)
        else:
            self.replaceable = frozenset({"saved"})
            self._parts = saved_judges(spec, key, questions.criteria, questions.corpora)
        self.classes = self._parts[0].classes
        self.served = self._parts[0].served

    def _prompted_parts(self, spec: LLMSpec, inject: Sequence[Name]) -> list[Judge]:
        key = self._key
        for name in ("prompt", "definition", "examples"):
            if getattr(spec, name):
                raise UserError(
                    f"{key}.{name} does not apply to criteria. Use inject=[CRITERION] or questionnaire=FILE"
                )
        if self.asks_together and (spec.mode == "score" or spec.calibration):
            raise UserError(f"{key}: a reply to all criteria can't be scored. Try ask=separately")
        if answer_key(spec.context or "") in map(answer_key, NAMES):
            raise UserError(f"{key}.context would show the model the gold of {spec.context}.")
        questions = self._questions
        # Asked alone, a criterion is not touched by another's definition.
        names = inject if inject and not self.asks_together else questions.names
        return prompted_judges(
            spec, questions.cache, questions.questionnaire, names, inject, self.asks_together
        )

    @property
    def outputs(self) -> list[Output]:
        return [output for part in self._parts for output in part.outputs]

    def rows_for(self, output: Output, corpus: Corpus) -> np.ndarray:
        return rows_with_criterion(corpus, output.task)

    def stream(self, corpus: Corpus) -> Iterator[Batch]:
        for part, rows in self._parts_with_rows(corpus):
            yield from part.stream(rows)

    def plans(self, corpus: Corpus) -> dict[str | None, Plan | None]:
        return {
            task: plan
            for part, rows in self._parts_with_rows(corpus)
            for task, plan in part.plans(rows).items()
        }

    def _parts_with_rows(self, corpus: Corpus) -> Iterator[tuple[Judge, Corpus]]:
        """Each part that has rows to judge in this corpus, with those rows."""
        for part in self._parts:
            rows = np.any([self.rows_for(output, corpus) for output in part.outputs], axis=0)
            if rows.any():
                yield part, corpus.take(rows)

    def fingerprints(self) -> dict[str | None, str]:
        return {
            task: fingerprint for part in self._parts for task, fingerprint in part.fingerprints().items()
        }

    def replace(self, **changes: Any) -> "CriteriaJudge":
        if isinstance(self.spec, SavedSpec):
            other = other_predictions(self.spec, changes["saved"], changes["key"])
            return CriteriaJudge(other, changes["key"], self._questions)
        inject = changes.pop("inject", ())
        return CriteriaJudge(self.spec.model_copy(update=changes), self._key, self._questions, inject)

    def check_corpus(self, corpus: Corpus) -> None:
        for part in self._parts:
            part.check_corpus(corpus)

    def share_usage(self, totals: dict[Hashable, Usage]) -> None:
        for part in self._parts:
            part.share_usage(totals)

    def describe(self) -> Description:
        return self._parts[0].describe()

    def release(self) -> None:
        for part in self._parts:
            part.release()
