"""Calling one server: its key, its pace, the cap on calls, and trying again."""

import json
import os
import threading
import time
from typing import Any
from urllib.parse import urlsplit

import openai
from tenacity import RetryCallState, Retrying, retry_if_exception, stop_after_attempt, wait_exponential_jitter

from labelprobe.errors import InterruptedRunError, UserError
from labelprobe.models.llm.responses import Fault, classify_fault, error_message, read_completion, retry_after
from labelprobe.models.llm.settings import LLMSettings
from labelprobe.models.llm.store import Reply

BACKOFF = wait_exponential_jitter(max=60)
LONGEST_WAIT = 900
"""In seconds. A server that asks for more ends the run."""
RESUME = "The replies so far are stored: run the command again to go on."
# The SDK adds keys, organisations and custom headers from OPENAI_* variables, which were meant for OpenAI.
SENT_HEADERS = (
    "host",
    "accept",
    "accept-encoding",
    "connection",
    "content-length",
    "content-type",
    "user-agent",
)


class CallError(Exception):
    """A call that brought no reply, for a reason that need not end the run."""

    def __init__(
        self, fault: Fault, message: str, wait: float | None = None, unreachable: bool = False
    ) -> None:
        super().__init__(message)
        self.fault = fault
        self.wait = wait
        self.unreachable = unreachable


class Stopped(Exception):
    """The run is ending, so no further call starts."""


class Connection:
    """A client of one OpenAI-compatible server. It is safe to use from many threads."""

    def __init__(self, settings: LLMSettings) -> None:
        self.settings = settings
        self.requests = 0
        self.stop = threading.Event()
        self._reached = False
        self._next_start = 0.0
        self._lock = threading.Lock()
        self._key = _read_key(settings.api_key_env)
        loopback = urlsplit(str(settings.base_url)).hostname in ("localhost", "127.0.0.1", "::1")
        # A redirect would take the texts elsewhere, and so would a proxy in front of this very machine.
        http = openai.DefaultHttpxClient(
            follow_redirects=False, trust_env=not loopback, event_hooks={"request": [self._set_headers]}
        )
        # The SDK never holds the key, so its debug log can't show it.
        self._client = openai.OpenAI(
            base_url=settings.base_url,
            api_key="unused",
            max_retries=0,
            timeout=settings.timeout,
            http_client=http,
        )

    def complete(self, body: dict[str, Any]) -> tuple[Reply, str]:
        """Post a chat completion, trying again while the server is busy.

        Returns the reply and the server's fingerprint.
        """
        retrying = Retrying(
            retry=retry_if_exception(lambda error: isinstance(error, CallError) and error.fault == "busy"),
            stop=stop_after_attempt(self.settings.transport_retries + 1),
            wait=self._backoff,
            sleep=self._sleep,
            reraise=True,
        )
        try:
            return retrying(self._post, body)
        except CallError as error:
            if error.unreachable:
                raise InterruptedRunError(f"Can't reach {self.settings.base_url}: {error} {RESUME}") from None
            raise

    def close(self) -> None:
        self._client.close()

    def _set_headers(self, request: Any) -> None:
        for name in set(request.headers) - set(SENT_HEADERS):
            del request.headers[name]
        if self._key:
            request.headers["authorization"] = f"Bearer {self._key}"

    def _sleep(self, seconds: float) -> None:
        if self.stop.wait(seconds):
            raise Stopped

    def _backoff(self, state: RetryCallState) -> float:
        error = state.outcome.exception() if state.outcome else None
        if isinstance(error, CallError) and error.wait:
            return 0  # `_take_turn` waits as long as the server asked.
        return BACKOFF(state)

    def _take_turn(self) -> None:
        """Wait until the pace allows another call, and count it against the cap."""
        rate = self.settings.requests_per_minute
        cap = self.settings.max_calls
        while True:
            with self._lock:
                if self.stop.is_set():
                    raise Stopped
                if cap is not None and self.requests >= cap:
                    raise InterruptedRunError(f"{self.settings.llm} has reached max_calls={cap}. {RESUME}")
                now = time.monotonic()
                if now >= self._next_start:
                    self._next_start = now + (60 / rate if rate else 0)
                    self.requests += 1
                    return
            self._sleep(self._next_start - now)

    def _post(self, body: dict[str, Any]) -> tuple[Reply, str]:
        self._take_turn()
        try:
            text = self._client.post("/chat/completions", body=body, cast_to=bytes).decode(errors="replace")
        except openai.APIStatusError as error:
            self._reached = True
            raise self._error(error.status_code, error.response.text, error.response.headers) from None
        except openai.APIConnectionError as error:
            reason = self._without_key(f"{str(error.__cause__ or error).rstrip('.')}.")
            unreachable = type(error.__cause__).__name__ in ("ConnectError", "ConnectTimeout")
            if unreachable and not self._reached:
                raise UserError(
                    f"Can't reach {self.settings.base_url}: {reason} Is the server running?"
                ) from None
            raise CallError("busy", reason, unreachable=unreachable) from None
        self._reached = True
        return self._read(self._without_key(text))

    def _read(self, text: str) -> tuple[Reply, str]:
        try:
            body = json.loads(text)
        except ValueError:
            body = None
        if not isinstance(body, dict):
            body = {}
        if reply := read_completion(body):
            return reply, str(body.get("system_fingerprint"))
        # Gateways put errors in responses marked as successful. Unless one names its cause, try again.
        error = body.get("error")
        code = error.get("code") if isinstance(error, dict) else None
        raise self._error(code if isinstance(code, int) else 502, text, {}, "No reply in the response")

    def _error(self, status: int, body: str, headers: Any, title: str = "") -> Exception:
        """The exception for a failed call: one that ends the run, or else a `CallError`."""
        body = self._without_key(body)
        settings = self.settings
        fault = classify_fault(status, body)
        said = f"{title or f'HTTP {status}'}: {error_message(body)}"
        key = f"the key in {settings.api_key_env}" if self._key else "a call without a key; set api_key_env"
        fatal = {
            # A server's complaint about a key may quote part of it.
            "key": f"{settings.base_url} turned down {key} (HTTP {status}).",
            "model": f"{settings.base_url} has no model '{settings.llm}' ({said}).",
            "credit": f"The account at {settings.base_url} is out of credit ({said}). {RESUME}",
            "address": f"{settings.base_url} does not serve '{settings.llm}' ({said}). Check the "
            "model's name and base_url, which usually ends in /v1. Redirects are not followed.",
        }
        if fault == "credit":
            return InterruptedRunError(fatal[fault])
        if fault in fatal:
            return UserError(fatal[fault])
        wait = retry_after(headers, body) if fault == "busy" else None
        if wait and wait > LONGEST_WAIT:
            return InterruptedRunError(
                f"{settings.base_url} asks for a wait of {wait / 60:,.0f} minutes. {RESUME}"
            )
        if wait:
            with self._lock:  # The limit is the account's, so every thread waits.
                self._next_start = max(self._next_start, time.monotonic() + wait)
        return CallError(fault, said, wait)

    def _without_key(self, text: str) -> str:
        # Local servers take a dummy such as "none", which may also be a word of the reply.
        return text.replace(self._key, "[key]") if len(self._key) >= 8 else text


def _read_key(variable: str | None) -> str:
    if variable is None:
        return ""
    key = os.environ.get(variable, "").strip()
    if not key:
        raise UserError(f"api_key_env: the environment variable {variable} is not set. Export the key in it.")
    if not (key.isascii() and key.isprintable()):
        raise UserError(
            f"api_key_env: {variable} holds characters that can't be part of a key. Copy it again."
        )
    return key
