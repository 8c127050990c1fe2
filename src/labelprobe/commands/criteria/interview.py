"""What `criteria` asks of each judge, and of which rows."""

from dataclasses import dataclass, replace
from typing import Any

from labelprobe.commands.criteria.config import InterviewKeys
from labelprobe.commands.criteria.metrics import (
    INJECTED,
    applies,
    gold_labels,
)
from labelprobe.corpus.types import POSITIVE, Corpus
from labelprobe.errors import UserError, listing
from labelprobe.judges.criteria.prompted import prompted_judges
from labelprobe.judges.criteria.saved import saved_judges
from labelprobe.judges.llm.spec import LLMSpec
from labelprobe.judges.spec import JudgeSpec, SavedSpec
from labelprobe.prompts.classification import answer_key
from labelprobe.prompts.criteria import NAMES, Criterion, Name, Questionnaire, respelt
from labelprobe.runner.asking import Asking
from labelprobe.runner.checks import as_variant
from labelprobe.terminal import say


@dataclass(frozen=True)
class Interview:
    """What the settings ask of each judge."""

    settings: InterviewKeys
    questionnaire: Questionnaire

    @property
    def asked(self) -> dict[Name, Criterion]:
        return {name: self.questionnaire.criteria[name] for name in NAMES if name in self.settings.criteria}

    @property
    def injected(self) -> list[Name]:
        return [name for name in self.asked if {name, "all"} & set(self.settings.inject)]

    def together(self, spec: LLMSpec) -> bool:
        return self.settings.ask == "together" if self.settings.ask else not spec.scoring

    def describe(self) -> dict[str, list[Any]]:
        """For the run's record."""
        prompted = {name: s for name, s in self.settings.named_specs().items() if isinstance(s, LLMSpec)}
        return {
            "multiple": [name for name, criterion in self.asked.items() if criterion.multiple],
            "injected": self.injected,
            "together": [name for name, spec in prompted.items() if self.together(spec)],
        }

    def check(self, specs: dict[str, JudgeSpec]) -> None:
        settings = self.settings
        for name, spec in specs.items():
            key = settings.key_of(name)
            if not isinstance(spec, LLMSpec | SavedSpec):
                raise UserError(
                    f"{key}: a classifier can't be asked about criteria. Use {key}.llm or {key}.saved"
                )
            if isinstance(spec, LLMSpec):
                if unfit := [each for each in ("prompt", "definition", "examples") if getattr(spec, each)]:
                    raise UserError(
                        f"{key}.{unfit[0]} does not apply to criteria. "
                        "Use inject=[CRITERION] or questionnaire=FILE"
                    )
                if self.together(spec) and (spec.mode == "score" or spec.calibration):
                    raise UserError(f"{key}: a reply to all criteria can't be scored. Try ask=separately")
                if answer_key(spec.context or "") in map(answer_key, NAMES):
                    raise UserError(f"{key}.context would show the model the gold of {spec.context}.")
        if unasked := [name for name in settings.inject if name not in (*self.asked, "all")]:
            raise UserError(f"inject: {listing(unasked)} is not among the criteria that are asked.")
        if (
            settings.inject
            and not settings.injected
            and not any(isinstance(s, LLMSpec) for s in specs.values())
        ):
            raise UserError("inject needs an LLM. For a saved judge, name those predictions: injected=FILE")

    def plain(
        self, name: str, spec: JudgeSpec, key: str, corpus: Corpus, inject: bool = False
    ) -> list[Asking]:
        """With the vocabulary only, unless `inject`."""
        if isinstance(spec, LLMSpec):
            injected, together = self.injected if inject else [], self.together(spec)
            # Asked alone, a criterion is not touched by another's definition.
            names = injected if inject and not together else list(self.asked)
            judges = prompted_judges(spec, self.settings.cache, self.questionnaire, names, injected, together)
        else:
            assert isinstance(spec, SavedSpec)
            judges = saved_judges(spec, key, self.asked, corpus)
        rows = [corpus.take(applies(corpus, judge.task)) for judge in judges]
        return [(name, judge, part) for judge, part in zip(judges, rows, strict=True) if len(part)]

    def both(self, name: str, spec: JudgeSpec, corpus: Corpus) -> list[Asking]:
        """With the vocabulary only and, where the settings want it, with definitions."""
        second: list[Asking] = []
        if isinstance(spec, LLMSpec) and self.injected:
            second = self.plain(name, spec, "", corpus, inject=True)
        elif self.settings.injected:
            saved = self.settings.saved_variant(self.settings.injected, "injected")
            second = self.plain(name, saved, "injected", corpus) if isinstance(spec, SavedSpec) else []
        return self.plain(name, spec, self.settings.key_of(name), corpus) + as_variant(second, INJECTED)

    def hateful_rows(self, corpus: Corpus, labels: str | None) -> Corpus:
        """With each criterion's gold as a label set. Without labels, every text counts as hateful."""
        corpus = replace(corpus, columns=corpus.columns.rename(columns=respelt(corpus.columns, NAMES)))
        kept, by_model = {}, False
        if corpus.labels:
            hateful = corpus.label_set(labels)
            corpus = corpus.take(hateful.values == POSITIVE)
            if not len(corpus):
                raise UserError(
                    f"The label set {hateful.name} of {corpus.file or corpus.name} has no positive rows "
                    f"(classes: {listing(hateful.classes)}). Name the hateful value in its `positive` key."
                )
            kept, by_model = {hateful.name: corpus.labels[hateful.name]}, hateful.model_labelled
            remark = f"Criteria are asked of its {len(corpus):,} rows that are positive under {hateful.name}."
        else:
            remark = "It has no labels, so every text is taken to be hateful."
        say(f"{corpus.name}: {remark}")
        golds = [
            gold_labels(corpus, name, each, by_model)
            for name, each in self.asked.items()
            if name in corpus.columns
        ]
        kept |= {gold.name: gold for gold in golds if gold.covered.any()}
        return replace(corpus, labels=kept, notes=(*corpus.notes, remark))
