"""An LLM behind an OpenAI-compatible server."""

import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import replace
from functools import cached_property
from typing import Any

from labelprobe.errors import InterruptedRunError, UserError
from labelprobe.files import digest
from labelprobe.models.llm.base import LLM, Call, Form
from labelprobe.models.llm.connection import RESUME, CallError, Connection, Stopped
from labelprobe.models.llm.control import COMMON_TOKENS, defuse
from labelprobe.models.llm.store import NOT_ANSWERS, Reply
from labelprobe.models.processes import on_main
from labelprobe.prompts.templates import Request
from labelprobe.terminal import progress, say

MAX_TOKENS = 1024
BYTES_PER_TOKEN = 4
MOST_FAILURES_IN_A_ROW = 10
REPLY_FORMATS = ("json_schema", "json_object", "text")
"""The ways to ask for JSON, the strictest first."""
PADDING = " x" * 64
"""Added to a prompt to see whether the server's count of its tokens grows."""
_NAMES_FORMAT = re.compile(r"response.?format|schema|json.?(object|mode)", re.I)


class ServedLLM(LLM):
    """A model on a server, which generates text and can't score answers.

    Only the main process calls the server, so the caps hold however many processes there are.
    """

    served = True
    # What the server's errors have taught about its dialect.
    _limit_field = "max_tokens"
    _format = REPLY_FORMATS[0]
    _used_format: str | None = None
    _has_answered = False
    # A count of prompt tokens that the server is known to accept, and the count at which it cuts.
    _accepted_tokens = 0
    _cut_at_tokens = 0
    _requests = 0
    _truncation_check_tokens = 0

    @cached_property
    def connection(self) -> Connection:
        return Connection(self.settings)

    def identity(self) -> dict[str, Any]:
        settings = self.settings
        return {
            "base_url": settings.base_url,
            "model": settings.llm,
            "temperature": None if settings.temperature is None else float(settings.temperature),
            "max_tokens": settings.max_tokens or MAX_TOKENS,
            "extra": settings.extra_body,
        }

    def describe(self) -> dict[str, Any]:
        return {
            "model": self.settings.llm,
            "base_url": self.settings.base_url,
            "reply_format": self._used_format,
            "requests": self._requests,
            "truncation_check_tokens": self._truncation_check_tokens,
        }

    def unload(self) -> None:
        if connection := self.__dict__.pop("connection", None):
            connection.close()

    def prepare(self, request: Request, form: Form) -> Call:
        if form.answers:
            raise UserError(
                f"{self.settings.llm} is served, and only a local model can score. Try mode=generate"
            )
        messages = [
            {**message, "content": defuse(message["content"], COMMON_TOKENS)}
            for message in request.messages()
        ]
        key = digest(
            {**self.identity(), "messages": messages, "schema": form.schema, "attempt": form.attempt}
        )
        prompt = "\n\n".join(f"[{message['role']}]\n{message['content']}" for message in messages)
        return Call(key, prompt, len(prompt.encode()) // BYTES_PER_TOKEN + 1, messages)

    def answer(self, calls: Sequence[Call], form: Form, resumed: bool) -> dict[str, Reply]:
        replies = on_main(lambda: self._answer_all(calls, form, resumed))
        for status in NOT_ANSWERS:
            reasons = [reply.text for reply in replies.values() if reply.status == status]
            if reasons:
                say(f"{self.settings.llm}: {len(reasons):,} calls have the status {status}. {reasons[-1]}")
        return replies

    def _answer_all(self, calls: Sequence[Call], form: Form, resumed: bool) -> dict[str, Reply]:
        connection = self.connection
        connection.stop.clear()
        replies: dict[str, Reply] = {}
        failures = 0
        pool = ThreadPoolExecutor(self.settings.concurrency)
        try:
            # The first call goes alone, so that a bad key or model costs one call.
            for wave in (calls[:1], calls[1:]):
                futures = [pool.submit(self._answer_one, call, form) for call in wave]
                for future in progress(as_completed(futures), self.settings.llm, len(wave)):
                    for key, reply in future.result().items():
                        replies[key] = reply
                        failures = failures + 1 if reply.status == "failed" else 0
                        if failures >= self._failure_limit(resumed):
                            raise InterruptedRunError(
                                f"{failures} calls in a row to {self.settings.base_url} failed "
                                f"({reply.text}). {RESUME}"
                            )
        finally:
            connection.stop.set()
            pool.shutdown(cancel_futures=True)  # Waits for the calls in flight, which are paid for.
            self._requests = connection.requests
        return replies

    def _failure_limit(self, resumed: bool) -> int:
        """How many failures in a row end the run."""
        if resumed and not self._has_answered:
            # A rerun may begin with rows that always fail, and must be able to get past them.
            return 10 * MOST_FAILURES_IN_A_ROW
        return MOST_FAILURES_IN_A_ROW

    def _answer_one(self, call: Call, form: Form) -> dict[str, Reply]:
        """The call's reply under its key, or nothing if the run is ending."""
        try:
            # Another run may have paid for it in the meantime.
            return self.store.get([call.key]) or self.store.put({call.key: self._fetch(call, form)})
        except Stopped:
            return {}
        except UserError:
            self.connection.stop.set()
            raise

    def _fetch(self, call: Call, form: Form) -> Reply:
        """Make the call. A failure that need not end the run becomes the reply's status."""
        try:
            reply, fingerprint = self._complete(call.payload, form.schema, self.identity()["max_tokens"])
            self._has_answered = True
            if reply.status == "ok" and self._was_truncated(call, reply.prompt_tokens, fingerprint):
                reason = (
                    f"The server read only {reply.prompt_tokens:,} tokens of the prompt. Enlarge its context."
                )
                return replace(reply, status="too_long", text=reason)
        except CallError as error:
            if error.fault == "blocked" or error.fault == "too_long":
                return Reply(str(error), error.fault)
            return Reply(str(error), "failed")
        return reply

    def _complete(self, messages: Any, schema: dict[str, Any] | None, max_tokens: int) -> tuple[Reply, str]:
        """Call the server, changing to its dialect where it names a field that it does not take."""
        settings = self.settings
        limit_field = self._limit_field
        reply_format = self._format if schema else "text"
        body = {**settings.extra_body, "model": settings.llm, "messages": messages, limit_field: max_tokens}
        if settings.temperature is not None:
            body["temperature"] = settings.temperature
        if reply_format == "json_schema":
            named = {"name": "reply", "strict": True, "schema": schema}
            body["response_format"] = {"type": reply_format, "json_schema": named}
        elif reply_format == "json_object":
            body["response_format"] = {"type": reply_format}
        try:
            result = self.connection.complete(body)
        except CallError as error:
            if error.fault != "rejected":
                raise
            complaint = str(error)
            if limit_field == "max_tokens" and "max_completion_tokens" in complaint:
                self._limit_field = "max_completion_tokens"
            elif reply_format != "text" and _NAMES_FORMAT.search(complaint):
                self._format = REPLY_FORMATS[REPLY_FORMATS.index(reply_format) + 1]
            elif "temperature" in body and "temperature" in complaint:
                raise UserError(
                    f"{settings.llm} turned down the temperature ({error}). Try temperature=null"
                ) from None
            else:
                raise
            return self._complete(messages, schema, max_tokens)
        if schema:
            self._used_format = reply_format
        return result

    def _was_truncated(self, call: Call, count: int, fingerprint: str) -> bool:
        """Whether the server dropped part of the prompt without saying so, going by its count of tokens.

        No tokenizer gives far fewer tokens than words. A smaller loss shows as a count that stays the
        same when the prompt grows. That takes a further call, which is made only for a count at a usual
        size of context or, on Ollama, for one beyond what it is known to accept.
        """
        if count <= 0:
            return False
        words = sum(len(re.findall(r"[^\W_]{2,}\S*", message["content"])) for message in call.payload)
        if count < 0.75 * words or count == self._cut_at_tokens:
            return True
        at_usual_size = count > 1000 and (count + 8) % 1024 <= 16
        untried_on_ollama = fingerprint == "fp_ollama" and count >= self._accepted_tokens
        if not (at_usual_size or untried_on_ollama):
            return False
        *earlier, last = call.payload
        lengthened = [*earlier, {**last, "content": last["content"] + PADDING}]
        try:
            longer, _ = self._complete(lengthened, schema=None, max_tokens=1)
        except CallError as error:
            if error.fault == "busy":
                raise
            return False  # A server that objects to the longer prompt does not cut in silence.
        self._truncation_check_tokens += longer.prompt_tokens + longer.completion_tokens
        self._accepted_tokens = max(self._accepted_tokens, longer.prompt_tokens)
        if longer.prompt_tokens == count:
            self._cut_at_tokens = count
        return longer.prompt_tokens == count
