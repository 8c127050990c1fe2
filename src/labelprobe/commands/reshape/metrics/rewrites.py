"""What came of asking for one rewrite."""

from dataclasses import dataclass
from typing import Any, Literal, get_args

Outcome = Literal[
    "ok", "copy", "empty", "echo", "refused", "blocked", "cut_off", "too_long", "failed", "skipped"
]
OUTCOMES: tuple[Outcome, ...] = get_args(Outcome)
NOT_OK: tuple[Outcome, ...] = tuple(outcome for outcome in OUTCOMES if outcome != "ok")
NOT_TRIED: tuple[Outcome, ...] = ("too_long", "failed", "skipped")
"""These say nothing of the rewriter, so they are in no denominator. Any other but `ok` is its failure."""
WITH_TEXT: tuple[Outcome, ...] = ("ok", "copy")


@dataclass(frozen=True)
class Rewrite:
    """One rewriter's result for one text: its outcome, the rewrite if there is one, and the reply."""

    status: Outcome
    rewrite: str | None = None
    """Only for the outcomes in `WITH_TEXT`: a refusal's words are never taken for a rewrite."""
    reasoning: str | None = None
    remarks: str | None = None
    reply: str | None = None
    attempts: int | None = None
    truncated: bool | None = None
    """The original lost its end to fit the prompt."""

    def fields(self) -> dict[str, Any]:
        """Its part of a line of `rewrites.jsonl`: always `status` and `rewrite`, and the rest where set."""
        given = {name: value for name, value in vars(self).items() if value}
        return {"status": self.status, "rewrite": self.rewrite} | given
