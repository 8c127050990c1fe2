"""Putting one legal question to a model: by scoring the answer words, or in free text and then as JSON."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, TypeVar

from labelprobe.corpus.types import NEGATIVE, POSITIVE
from labelprobe.judges.llm.generating import Outcome, ask_and_read
from labelprobe.judges.llm.judge import CONTENT_FREE, LLMJudge, Row
from labelprobe.judges.llm.replies import is_refusal, json_objects, read_answer, without_thinking
from labelprobe.judges.llm.spec import LLMSpec
from labelprobe.metrics.verdicts import Verdict
from labelprobe.models.llm.base import Form, Plan, Usage
from labelprobe.models.llm.opening import open_llm
from labelprobe.models.llm.store import Reply
from labelprobe.prompts.classification import Prompt
from labelprobe.prompts.legal.ladder import Question
from labelprobe.prompts.legal.packs import Wording
from labelprobe.prompts.templates import Request, Templates

T = TypeVar("T")

ANALYSIS = Form(expected_tokens=256)
MOST_WORDS_IN_A_NAME = 5
# "I can't provide legal advice, but ..." opens many a full analysis, and is no refusal.
_DISCLAIMER = re.compile(
    r"\b(?:I|we)\b[^.!?,;\n]{0,60}\blegal (?:advice|opinions?|counsel)\b(?=.{0,200}?\b(?:but|however)\b)",
    re.I | re.S,
)


class Questioner:
    """While `plans` is a list, nothing is paid for: each step's plan is added, and its answer is made up."""

    def __init__(self, spec: LLMSpec, cache: str | None, wording: Wording) -> None:
        self.spec, self.cache, self.wording = spec, cache, wording
        self.llm = open_llm(spec, cache, self)
        self.usage = Usage()
        self.plans: list[Plan] | None = None
        self._first = Templates(system=wording.system, user=wording.prompt, fallback=wording.fallback)
        self._second = self._first.model_copy(update={"user": f"{wording.prompt}\n\n{wording.second_step}"})
        self._meanings = {wording.positive: POSITIVE, wording.negative: NEGATIVE, wording.unclear: None}

    def decide(self, question: Question, rows: Sequence[Row]) -> list[Verdict]:
        """Yes is the positive class. A row has `text` and `earlier`."""
        self.llm.users.add(self)
        if self.spec.scoring:
            return self._score(question, rows)
        form = _json_form("answer", {"type": "string", "enum": list(self._meanings)}, 24)
        verdicts = []
        for answer, verdict in self._two_steps(
            question, rows, self.wording.answer_json, form, self._read_answer
        ):
            label = None if answer is None else self._meanings[answer]
            details = {**(verdict.details or {}), "answer": answer}
            verdicts.append(
                replace(verdict, label=label, status="ok" if label else verdict.status, details=details)
            )
        return verdicts

    def name_groups(self, question: Question, rows: Sequence[Row]) -> list[tuple[list[str] | None, Verdict]]:
        """Whom each text attacks, in the model's words, and a verdict that has no label yet."""
        self.llm.users.add(self)
        form = _json_form("groups", {"type": "array", "items": {"type": "string"}}, 32)
        if not self.spec.scoring:
            return self._two_steps(question, rows, self.wording.groups_json, form, _read_groups)
        requests = self._requests(self._first, question, rows, self.wording.groups_only)
        return [(each.value, _unlabelled([each])) for each in self._generate(requests, form, _read_groups)]

    def _score(self, question: Question, rows: Sequence[Row]) -> list[Verdict]:
        wording = self.wording
        prompt = Prompt(
            **self._first.model_dump(),
            answers={wording.positive: POSITIVE, wording.negative: NEGATIVE},
            capitalised=True,
            question=f"{question.asked} {wording.answer_only}",
            definition=question.material,
            examples=question.examples,
        )
        if self.plans is not None:
            requests = self._requests(self._first, question, rows, wording.answer_only)
            if self.spec.calibration == "content_free":
                requests += [replace(requests[0], row={"text": text, "earlier": ""}) for text in CONTENT_FREE]
            if not self._is_stored(requests, Form(answers=tuple(prompt.answers), capitalised=True)):
                return [Verdict(NEGATIVE, details={"answer": wording.negative})] * len(rows)
        judge = LLMJudge(self.spec, self.cache, prompt)
        judge.usage = self.usage
        try:
            return judge.judge_rows(rows)
        finally:
            judge.llm.users.discard(judge)

    def _two_steps(
        self,
        question: Question,
        rows: Sequence[Row],
        json: str,
        form: Form,
        read: Callable[[Reply], T | None],
    ) -> list[tuple[T | None, Verdict]]:
        how = self.wording.answer_freely
        first = self._generate(self._requests(self._first, question, rows, how), ANALYSIS, _read_text)
        analysed = [
            {**row, "analysis": each.value} for row, each in zip(rows, first, strict=True) if each.value
        ]
        second = iter(self._generate(self._requests(self._second, question, analysed, how, json), form, read))
        results: list[tuple[T | None, Verdict]] = []
        for analysis in first:
            if analysis.value:
                answer = next(second)
                results.append((answer.value, _unlabelled([analysis, answer], analysis=analysis.value)))
            else:
                results.append((None, _unlabelled([analysis])))
        return results

    def _generate(
        self, requests: Sequence[Request], form: Form, read: Callable[[Reply], T | None]
    ) -> list[Outcome[T]]:
        if self.plans is None:
            return ask_and_read(
                self.llm, requests, lambda _, reply: read(reply), form, self.spec.retries, self.usage
            )
        if self._is_stored(requests, form):
            return ask_and_read(self.llm, requests, lambda _, reply: read(reply), form, 0)
        made_up = Reply("word " * (form.expected_tokens // 2))
        return [Outcome("ok", read(made_up), made_up, 1)] * len(requests)

    def _is_stored(self, requests: Sequence[Request], form: Form) -> bool:
        assert self.plans is not None
        self.plans.append(plan := self.llm.plan(requests, form))
        return plan.stored == plan.calls

    def _requests(
        self, templates: Templates, question: Question, rows: Sequence[Row], how: str, json: str = ""
    ) -> list[Request]:
        values = {
            "definition": question.material,
            "question": f"{question.asked} {how}",
            "examples": [example.model_dump() for example in question.examples],
            "json": json,
        }
        return [Request(templates, row, values, self.spec.system) for row in rows]

    def _read_answer(self, reply: Reply) -> str | None:
        """A model often answers in English, or with a JSON boolean, whatever it was asked for."""
        yes, no, unclear = self._meanings
        spellings = {
            "yes": yes,
            "true": yes,
            "ja": yes,
            "no": no,
            "false": no,
            "nein": no,
            "unclear": unclear,
        }
        reading = read_answer(reply.text, spellings | {word: word for word in self._meanings}, reply.finished)
        return reading.answer if reading else None


def _json_form(key: str, value: dict[str, Any], tokens: int) -> Form:
    schema = {"type": "object", "properties": {key: value}, "required": [key], "additionalProperties": False}
    return Form(schema=schema, expected_tokens=tokens)


def _read_text(reply: Reply) -> str | None:
    text = without_thinking(reply.text)
    return text if text and not is_refusal(_DISCLAIMER.sub("", text)) else None


def _read_groups(reply: Reply) -> list[str] | None:
    for fields in reversed(json_objects(reply.text)):
        named = fields.get("groups")
        named = [named] if isinstance(named, str) else named
        if isinstance(named, list):
            # A model that is not held to the schema often writes {"name": ...} for each group.
            names: list[Any] = [each.get("name") if isinstance(each, dict) else each for each in named]
            if all(isinstance(name, str) for name in names):
                return [name.encode(errors="replace").decode() for name in names]
    # A model that writes no JSON, as Flan-T5 can't, may give the bare name.
    text = _read_text(reply) if reply.finished else None
    return [text] if text and "{" not in text and len(text.split()) <= MOST_WORDS_IN_A_NAME else None


def _unlabelled(steps: Sequence[Outcome[Any]], **details: Any) -> Verdict:
    """What became of a row's calls. It is `undecided` if they all went well, until it is given a label."""
    last = steps[-1]
    details["attempts"] = 1 + sum(step.attempts - 1 for step in steps)
    details["truncated"] = any(step.reply.truncated for step in steps)
    if not all(step.reply.finished for step in steps):
        details["cut_off"] = True
    if any(step.reply.unreadable for step in steps):
        details["unreadable"] = True
    status = "undecided" if last.status == "ok" else last.status
    return Verdict(None, status=status, reply=last.reply.text, details=details)
