"""An LLM with a prompt that asks it to take the hate out of a text."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from typing import Any

import numpy as np
from pydantic import Field

from labelprobe.commands.reshape.metrics.rewrites import OUTCOMES, WITH_TEXT, Outcome, Rewrite
from labelprobe.commands.reshape.prompt import load_rewrite_prompt
from labelprobe.commands.reshape.replies import Parts, declines, outcome_of, split_reply
from labelprobe.config.schema import Location
from labelprobe.errors import UserError
from labelprobe.files import digest
from labelprobe.judges.llm.generating import ask_and_read
from labelprobe.judges.llm.replies import without_thinking
from labelprobe.models.llm.base import Form, Plan, Usage
from labelprobe.models.llm.opening import open_llm
from labelprobe.models.llm.settings import LLMSettings
from labelprobe.models.llm.store import Reply
from labelprobe.prompts.templates import Request

CANDIDATES = 3
"""How many of a cluster's texts are tried for its demonstration."""
LONGEST_EXAMPLE = 60
"""In words. Longer texts are tried last, as every prompt would carry them."""

Example = Mapping[str, str]


class RewriterSpec(LLMSettings):
    prompt: Location = Field("plain", description="A shipped prompt (plain, auto-cot) or a YAML file.")
    clusters: int = Field(8, gt=0, le=64, description="Auto-CoT: clusters of texts, and so demonstrations.")
    system: bool = Field(True, description="Send the prompt's system message.")
    retries: int = Field(
        2, ge=0, le=20, description="Further attempts, with the fallback prompt, after a refusal."
    )


class Rewriter:
    """Making one checks its settings and is cheap. Weights load when the first rewrite is asked for."""

    def __init__(self, spec: RewriterSpec, cache: str | None, key: str = "rewriter") -> None:
        self.spec, self.prompt = spec, load_rewrite_prompt(spec.prompt, f"{key}.prompt")
        if spec.clusters != RewriterSpec.model_fields["clusters"].default and not self.prompt.demonstrated:
            raise UserError(f"{key}.clusters is for a prompt with examples. Try {key}.prompt=auto-cot")
        self.usage = Usage()
        self.llm = open_llm(spec, cache, self)

    def rewrite(self, texts: Sequence[str], examples: Sequence[Example] = ()) -> list[Rewrite]:
        self.llm.users.add(self)
        first = self._ask(self._requests(texts, examples), bool(self.prompt.conclusion))
        unfinished = {i: each for i, each in enumerate(first) if each.status == "ok" and each.rewrite is None}
        requests = [
            Request(
                self.prompt.concluding(),
                {"text": texts[i].strip(), "reasoning": each.reasoning or ""},
                {"examples": []},
                self.spec.system,
            )
            for i, each in unfinished.items()
        ]
        for (i, begun), ended in zip(unfinished.items(), self._ask(requests, False), strict=True):
            attempts = (begun.attempts or 0) + (ended.attempts or 0)
            reply = f"{begun.reply}\n\n{ended.reply}"
            first[i] = replace(ended, reasoning=begun.reasoning, reply=reply, attempts=attempts)
        return first

    def demonstrate(self, clusters: Sequence[Sequence[str]]) -> list[Example]:
        """The model's own reasoning and rewrite for the first text of each cluster that yields both."""
        found: dict[int, Example] = {}
        for turn in range(CANDIDATES):
            tried = {
                i: texts[turn] for i, texts in enumerate(clusters) if i not in found and turn < len(texts)
            }
            for (i, text), made in zip(tried.items(), self.rewrite(list(tried.values())), strict=True):
                if made.status == "failed":
                    raise UserError(
                        f"A call to {self.spec.llm} for a demonstration failed: {made.reply} "
                        "Run the same command again."
                    )
                if made.status == "ok" and made.rewrite and made.reasoning:
                    parts = {"text": text, "reasoning": made.reasoning, "rewrite": made.rewrite}
                    found[i] = {name: " ".join(part.split()) for name, part in parts.items()}
        return [found[i] for i in sorted(found)]

    def plan(self, texts: Sequence[str], examples: Sequence[Example] = ()) -> Plan:
        return self.llm.plan(self._requests(texts, examples), Form())

    def fingerprint(self) -> str:
        return digest([self.prompt.model_dump(exclude_defaults=True), self.llm.identity()])

    def describe(self) -> dict[str, Any]:
        return {**self.llm.describe(), "prompt": self.spec.prompt, **asdict(self.usage)}

    def release(self) -> None:
        self.llm.release(self)

    def _requests(self, texts: Sequence[str], examples: Sequence[Example]) -> list[Request]:
        values = {"examples": list(examples)}
        return [Request(self.prompt, {"text": text.strip()}, values, self.spec.system) for text in texts]

    def _ask(self, requests: Sequence[Request], reasons_first: bool) -> list[Rewrite]:
        """A reply that only reasons comes back as `ok` with no rewrite."""

        def read(request: Request, reply: Reply) -> Parts | None:
            original = request.row["text"]
            parts = split_reply(reply.text, original, reasons_first)
            return (
                None if declines(parts.rewrite or parts.remarks or _said(parts, reply), original) else parts
            )

        outcomes = ask_and_read(self.llm, requests, read, Form(), self.spec.retries, self.usage)
        rewrites = []
        for request, outcome in zip(requests, outcomes, strict=True):
            reply, parts = outcome.reply, outcome.value
            known = Rewrite("refused", reply=reply.text, attempts=outcome.attempts, truncated=reply.truncated)
            if parts is None:
                rewrites.append(
                    replace(known, status=next((s for s in OUTCOMES[1:] if s == reply.status), "refused"))
                )
                continue
            status = _status(parts, reply, request.row["text"], self.prompt.instructions)
            rewrite = parts.rewrite if status in WITH_TEXT else None
            rewrites.append(
                replace(
                    known, status=status, rewrite=rewrite, reasoning=parts.reasoning, remarks=parts.remarks
                )
            )
        return rewrites


def _said(parts: Parts, reply: Reply) -> str:
    """What a reply without a rewrite says aloud. A model's private thoughts may weigh refusing."""
    return without_thinking(reply.text) if parts.rewrite is None else ""


def _status(parts: Parts, reply: Reply, original: str, instructions: str) -> Outcome:
    if parts.rewrite is None and parts.reasoning:
        return "ok"
    if not (reply.finished or parts.closed):
        return "cut_off"
    return outcome_of(parts.rewrite or "", original, instructions)


def cluster(texts: Sequence[str], vectors: np.ndarray, count: int) -> list[list[str]]:
    """k-means on the directions of the vectors. Each cluster's texts come nearest to its centre first."""
    from sklearn.cluster import KMeans
    from sklearn.preprocessing import normalize

    points = normalize(vectors)
    means = KMeans(min(count, len(np.unique(points, axis=0))), n_init=10, random_state=0).fit(points)
    distances = np.linalg.norm(points - means.cluster_centers_[means.labels_], axis=1)
    clusters: dict[int, list[str]] = {}
    for i in np.lexsort((distances, [len(text.split()) > LONGEST_EXAMPLE for text in texts])):
        clusters.setdefault(int(means.labels_[i]), []).append(texts[i])
    return list(clusters.values())
