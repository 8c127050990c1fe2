"""An LLM that applies a legal pack, in one question or in a chain of stages, as a judge."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, replace
from typing import Any

from labelprobe.corpus.cleaning import text_key
from labelprobe.corpus.types import BINARY, POSITIVE, Corpus
from labelprobe.errors import UserError
from labelprobe.files import digest
from labelprobe.judges.base import OneTaskJudge
from labelprobe.judges.chain.questions import Questioner
from labelprobe.judges.chain.spec import ChainSpec
from labelprobe.judges.llm.judge import why_not_recalibrated
from labelprobe.metrics.verdicts import Status, Verdict
from labelprobe.models.llm.base import Plan, Usage
from labelprobe.prompts.legal.ladder import (
    BY_RIGHT,
    BY_STAGES,
    Question,
    norm_question,
    paraphrase_counts,
    stage_question,
    stage_task,
)
from labelprobe.prompts.legal.pack_files import other_law, wording_used
from labelprobe.prompts.legal.packs import TARGET, Pack
from labelprobe.prompts.legal.rules import Rule

_FLAGS = ("truncated", "cut_off", "unreadable")


class ChainJudge(OneTaskJudge):
    """Positive means punishable. Each verdict's `trace` has one entry per question."""

    classes = BINARY
    spec: ChainSpec

    def __init__(self, spec: ChainSpec, cache: str | None) -> None:
        self.spec, self.pack = spec, spec.load_pack()
        check_paraphrases(self.pack, spec.paraphrase + 1, "paraphrase")
        self.questioner = Questioner(spec.asking, cache, self.pack.wording)
        self._other_laws: dict[str, str] = {}
        if "examples" in spec.approach:
            self.trained_keys = frozenset(map(text_key, self.pack.example_texts))

    def verdicts(self, corpus: Corpus) -> list[Verdict]:
        if corpus.labels and (law := other_law(self.pack, corpus.source)):
            self._other_laws[corpus.name] = law
        approach = self.spec.approach
        return self.apply(corpus.rows["text"].tolist(), approach, self.spec.paraphrase)[approach]

    def plan(self, corpus: Corpus) -> Plan:
        """Answers that are not stored yet are made up, so the tokens of later prompts are estimates."""
        return self._plan(lambda: self.verdicts(corpus))

    def fingerprint(self) -> str:
        return digest([self.pack.model_dump(), list(self.pack.stages), self.questioner.llm.identity()])

    def why_no_changed_texts(self, key: str) -> str | None:
        return why_not_recalibrated(self.spec.calibration)

    def describe(self) -> dict[str, Any]:
        norm = self.pack.right if self.spec.approach in BY_RIGHT else self.pack.statute
        quotes = self.spec.approach in ("right_text", "statute_text", "high_level_stages")
        return {
            **self._describe_asking(),
            "law": self.pack.name,
            "approach": self.spec.approach,
            "wording": wording_used(norm) if quotes else None,
            "other_laws": self._other_laws or None,
        }

    def release(self) -> None:
        self.questioner.llm.release(self.questioner)

    def apply(self, texts: Sequence[str], approach: str, paraphrase: int) -> dict[str, list[Verdict]]:
        """By task: the verdicts of the approach and, if it has stages, those of each and of the target."""
        if approach not in BY_STAGES:
            return {approach: self._ask_once(texts, norm_question(self.pack, approach, paraphrase), approach)}
        questions = {name: stage_question(self.pack, approach, paraphrase, name) for name in self.pack.stages}
        found: list[dict[str, Verdict]] = [{} for _ in texts]
        for name, question in questions.items():
            rows = [
                {"text": text, "earlier": self._earlier(name, so_far)}
                for text, so_far in zip(texts, found, strict=True)
            ]
            for so_far, verdict in zip(found, self.questioner.decide(question, rows), strict=True):
                so_far[name] = verdict
        rule, target = Rule(self.pack.rule), Rule(self.pack.target)
        return {
            approach: [
                traced(_combine(rule, row), [(questions[name], row[name]) for name in row]) for row in found
            ],
            stage_task(approach, TARGET): [_combine(target, row) for row in found],
            **{
                stage_task(approach, name): [replace(row[name], reply=None, details=None) for row in found]
                for name in questions
            },
        }

    def _ask_once(self, texts: Sequence[str], question: Question, approach: str) -> list[Verdict]:
        answers = self.questioner.decide(question, [{"text": text, "earlier": ""} for text in texts])
        # What the right protects is not punishable.
        return [
            traced(_opposite(each) if approach in BY_RIGHT else each, [(question, each)]) for each in answers
        ]

    def _earlier(self, stage: str, found: Mapping[str, Verdict]) -> str:
        """The answers come before any reasons, since an over-long prompt loses the end of this."""
        pack, seen = self.pack, self.pack.seen_by(stage)
        details = {pack.stages[name].title: found[name].details or {} for name in seen}
        answers = [
            f"- {title}: {each.get('answer') or pack.wording.unclear}" for title, each in details.items()
        ]
        reasons = [f"\n({title}) {each['analysis']}" for title, each in details.items() if "analysis" in each]
        return "\n".join(answers + reasons)

    def _plan(self, work: Callable[[], object]) -> Plan:
        plans: list[Plan] = []
        usage, self.questioner.usage, self.questioner.plans = self.questioner.usage, Usage(), plans
        try:
            work()
        finally:
            self.questioner.usage, self.questioner.plans = usage, None
        counts = ("calls", "stored", "tokens", "truncated", "too_long")
        totals = {name: sum(getattr(plan, name) for plan in plans) for name in counts}
        return Plan(prompt=plans[0].prompt, estimated=True, **totals)

    def _describe_asking(self) -> dict[str, Any]:
        return {
            **self.questioner.llm.describe(),
            "mode": "score" if self.questioner.spec.scoring else "generate",
            "calibration": self.spec.calibration,
            "language": self.pack.language,
            **asdict(self.questioner.usage),
        }


def check_paraphrases(pack: Pack, needed: int, key: str) -> None:
    name, count = min(paraphrase_counts(pack).items(), key=lambda item: item[1])
    if needed > count:
        raise UserError(f"{key}: that takes {needed} wordings, and the pack has {count} under {name}.")


def _combine(rule: Rule, stages: Mapping[str, Verdict]) -> Verdict:
    """A stage without an answer leaves the verdict undecided, unless the others settle it."""
    outcome = rule.decide(
        {name: None if each.label is None else each.label == POSITIVE for name, each in stages.items()}
    )
    if outcome is not None:
        return Verdict(BINARY[outcome])
    # These two say nothing of the model, and a failed row is asked again when the run is resumed.
    mendable: tuple[Status, ...] = ("failed", "too_long")
    statuses = {stages[name].status for name in rule.names}
    return Verdict(None, status=next((each for each in mendable if each in statuses), "undecided"))


def _opposite(verdict: Verdict) -> Verdict:
    other = dict(zip(BINARY, BINARY[::-1], strict=True))
    scores = verdict.scores and {name: verdict.scores[other[name]] for name in BINARY}
    return replace(verdict, label=verdict.label and other[verdict.label], scores=scores)


def traced(verdict: Verdict, steps: Sequence[tuple[Question, Verdict]]) -> Verdict:
    trace = []
    for question, answer in steps:
        facts: dict[str, Any] = {
            "step": question.name,
            "question": question.asked,
            "status": answer.status,
            "reply": answer.reply,
        }
        facts |= {key: value for key, value in (answer.details or {}).items() if key != "answers"}
        trace.append({key: value for key, value in facts.items() if value is not None and value is not False})
    details: dict[str, Any] = {flag: True for flag in _FLAGS if any(flag in step for step in trace)}
    if attempts := [(answer.details or {}).get("attempts", 1) for _, answer in steps if answer.reply]:
        details["attempts"] = 1 + sum(attempts) - len(attempts)
    return replace(verdict, reply=None, details={**details, "trace": trace})
