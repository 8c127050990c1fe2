"""An LLM as a judge of the Hate Speech Criteria, each of which is a task."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from labelprobe.corpus.types import Corpus
from labelprobe.errors import UserError
from labelprobe.files import digest
from labelprobe.judges.base import Batch, Judge, Output
from labelprobe.judges.criteria.replies import is_hedged, read_form, read_list
from labelprobe.judges.llm.generating import Outcome, ask_and_read
from labelprobe.judges.llm.judge import LLMJudge, Row, reply_flags
from labelprobe.judges.llm.replies import Reading
from labelprobe.judges.llm.spec import LLMSpec
from labelprobe.metrics.verdicts import Verdict
from labelprobe.models.llm.base import Form, Plan
from labelprobe.models.llm.store import Reply
from labelprobe.prompts.classification import Prompt
from labelprobe.prompts.criteria import NONE, YES_NO, Criterion, Name, Questionnaire, joined, members
from labelprobe.prompts.templates import Request, Templates

Answers = dict[Name, str]
FORM_TOKENS = 192


def criterion_verdict(criterion: Criterion, value: str | None, **fields: Any) -> Verdict:
    """The verdict for a value that `Criterion.read` gave. `none` is a set of labels, but no single label."""
    if value is None:
        return Verdict(None, status="unparsed", **fields)
    if value == NONE and not criterion.multiple:
        return Verdict(None, status="undecided", **fields)
    if criterion.multiple:
        fields["details"] = {**(fields.get("details") or {}), "labels": members(value)}
    return Verdict(value, **fields)


def prompted_judges(
    spec: LLMSpec,
    cache: str | None,
    questionnaire: Questionnaire,
    names: Sequence[Name],
    injected: Collection[Name],
    together: bool,
) -> list[Judge]:
    """Judges of the criteria in `names`, with the definitions of `injected` in the prompt."""
    wording = spec.paraphrase
    if wording >= questionnaire.wordings:
        raise UserError(
            f"paraphrase: the criteria have the wordings 0 to {questionnaire.wordings - 1}, not {wording}."
        )
    spec = spec.model_copy(update={"paraphrase": 0})
    asked = {name: questionnaire.criteria[name] for name in names}
    questions = {
        name: {
            "question": questionnaire.question(name, wording),
            "definition": criterion.definition.strip() if name in injected else "",
        }
        for name, criterion in asked.items()
    }
    if together:
        spec = spec.model_copy(update={"mode": "generate"})
        return [FormJudge(spec, cache, questionnaire.together, asked, questions)]
    judges: list[Judge] = []
    for name, criterion in asked.items():
        prompt = _prompt(questionnaire.separately, criterion.words, **questions[name])
        judge: LLMJudge
        if not criterion.multiple:
            judge = OneLabelJudge(spec, cache, prompt)
        elif spec.scoring:
            prompts = _label_prompts(questionnaire, name, wording, questions[name]["definition"])
            judge = LabelByLabelJudge(spec, cache, criterion, prompts)
        else:
            judge = ListJudge(spec, cache, prompt, name, criterion)
        judge.task = name
        judges.append(judge)
    return judges


def _label_prompts(
    questionnaire: Questionnaire, name: Name, wording: int, definition: str
) -> dict[str, Prompt]:
    """A yes-or-no prompt for each label of one criterion."""
    answers = {answer: answer for answer in YES_NO}
    prompts = {}
    for word, label in questionnaire.criteria[name].words.items():
        question = questionnaire.label_question(name, wording, word)
        prompts[label] = _prompt(questionnaire.separately, answers, question=question, definition=definition)
    return prompts


def _prompt(templates: Templates, answers: Mapping[str, str], **fields: Any) -> Prompt:
    return Prompt(**templates.model_dump(), answers=dict(answers), capitalised=True, **fields)


class OneLabelJudge(LLMJudge):
    """Asks for the one label of a criterion.

    A written answer that is hedged, or split between labels, is unparsed, as it is in a form.
    """

    def _read(self, reply: Reply) -> Reading | None:
        reading = super()._read(reply)
        if reading and is_hedged(reply.text, reading.answer, self.prompt.answers):
            return None
        return reading


class LabelByLabelJudge(LLMJudge):
    """Scores a yes-or-no question per label. The verdict is the set of labels that are likelier than not."""

    def __init__(
        self, spec: LLMSpec, cache: str | None, criterion: Criterion, prompts: Mapping[str, Prompt]
    ) -> None:
        super().__init__(spec, cache, next(iter(prompts.values())))
        self.criterion = criterion
        self.classes = criterion.labels
        self.parts = {label: LLMJudge(spec, cache, prompt) for label, prompt in prompts.items()}

    def judge_rows(self, rows: Sequence[Row]) -> list[Verdict]:
        for part in self.parts.values():
            part.usage = self.usage
        columns = [part.judge_rows(rows) for part in self.parts.values()]
        return [self._combine(row) for row in zip(*columns, strict=True)]

    def _combine(self, verdicts: Sequence[Verdict]) -> Verdict:
        """One row's verdict, from those on each label. If one of them is not `ok`, it stands for all."""
        for verdict in verdicts:
            if verdict.status != "ok":
                return verdict
        by_label = dict(zip(self.parts, verdicts, strict=True))
        details = {"truncated": False}
        for flag in ("truncated", "unreadable"):
            if any((verdict.details or {}).get(flag) for verdict in verdicts):
                details[flag] = True
        return criterion_verdict(
            self.criterion,
            joined(label for label, verdict in by_label.items() if verdict.label == "yes"),
            scores={label: (verdict.scores or {})["yes"] for label, verdict in by_label.items()},
            details=details,
        )

    def plan(self, corpus: Corpus) -> Plan:
        plans = [part.plan(corpus) for part in self.parts.values()]
        totals: dict[str, Any] = {
            key: sum(getattr(plan, key) for plan in plans) for key in ("calls", "stored", "tokens")
        }
        return replace(plans[0], **totals)

    def fingerprint(self) -> str:
        return digest([part.fingerprint() for part in self.parts.values()])

    def release(self) -> None:
        for part in self.parts.values():
            part.release()
        super().release()


class ListJudge(LLMJudge):
    """Has the model write all the labels of one criterion that apply."""

    def __init__(
        self, spec: LLMSpec, cache: str | None, prompt: Prompt, name: Name, criterion: Criterion
    ) -> None:
        super().__init__(spec, cache, prompt)
        self.name = name
        self.criterion = criterion

    def judge_rows(self, rows: Sequence[Row]) -> list[Verdict]:
        return [_written_verdict(outcome, self.name, self.criterion) for outcome in self._outcomes(rows)]

    def _outcomes(self, rows: Sequence[Row]) -> list[Outcome[Answers]]:
        self.llm.users.add(self)
        return ask_and_read(
            self.llm, self._requests(rows), self._read_answers, self._form, self.spec.retries, self.usage
        )

    def _read_answers(self, _: Request, reply: Reply) -> Answers | None:
        return read_list(reply.text, self.name, self.criterion, reply.finished)


class FormJudge(ListJudge):
    """Has the model answer all the criteria in one reply, and gives a verdict for each."""

    def __init__(
        self,
        spec: LLMSpec,
        cache: str | None,
        templates: Templates,
        asked: Mapping[Name, Criterion],
        questions: Mapping[Name, Mapping[str, str]],
    ) -> None:
        self.asked = asked
        self.questions = [{"name": name, **fields} for name, fields in questions.items()]
        self._prompts = {name: _prompt(templates, criterion.words) for name, criterion in asked.items()}
        first = next(iter(asked))
        super().__init__(spec, cache, self._prompts[first], first, asked[first])
        schema = {
            "type": "object",
            "properties": {name: criterion.schema_of_answer() for name, criterion in asked.items()},
            "required": list(asked),
            "additionalProperties": False,
        }
        self._form = Form(schema=schema, expected_tokens=FORM_TOKENS)

    @property
    def outputs(self) -> list[Output]:
        return [Output(name) for name in self.asked]

    def stream(self, corpus: Corpus) -> Iterator[Batch]:
        outcomes = self._outcomes(self._rows(corpus))
        for name, criterion in self.asked.items():
            verdicts = [_written_verdict(outcome, name, criterion) for outcome in outcomes]
            yield Batch(Output(name), corpus.ids, verdicts)

    def fingerprints(self) -> dict[str | None, str]:
        return {
            name: digest([self._fingerprint_with(prompt), self.questions])
            for name, prompt in self._prompts.items()
        }

    def _instructions(self) -> dict[str, Any]:
        return {"criteria": self.questions}

    def _read_answers(self, _: Request, reply: Reply) -> Answers | None:
        return read_form(reply.text, self.asked, reply.finished)


def _written_verdict(outcome: Outcome[Answers], name: Name, criterion: Criterion) -> Verdict:
    reply = outcome.reply.text
    details = {"attempts": outcome.attempts, **reply_flags(outcome.reply)}
    if outcome.value is None:
        return Verdict(None, status=outcome.status, reply=reply, details=details)
    return criterion_verdict(criterion, outcome.value.get(name), reply=reply, details=details)
