"""An LLM run by transformers in this process."""

import gc
import json
import math
from array import array
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import torch
from transformers import AutoConfig

from labelprobe.errors import UserError
from labelprobe.files import digest
from labelprobe.models.hardware import choose_precision, describe_hardware
from labelprobe.models.llm.base import LLM, Call, Form
from labelprobe.models.llm.prefix import SharedPrefix, sharing_limit
from labelprobe.models.llm.scoring import exclusive, padded, score_decoder, score_encoder_decoder
from labelprobe.models.llm.store import Reply
from labelprobe.models.llm.tokenizing import PromptTokenizer, shared_length
from labelprobe.models.llm.weights import load_weights
from labelprobe.models.loading import load_tokenizer, loading, revision, token_limit
from labelprobe.models.processes import share_out
from labelprobe.prompts.templates import Request
from labelprobe.terminal import progress

BATCH_TOKENS = 16_384
# A tree's attention grows with the square of its size, which a CPU feels long before a GPU is busy.
TREE_TOKENS = {"cpu": 640}
GPU_TREE_TOKENS = 4096
NOT_GENERATIVE = ("Classification", "ForMaskedLM", "ForPreTraining", "ForQuestionAnswering")


class LocalLLM(LLM):
    served = False
    _model: Any = None
    _sharing_limit: float = 0

    @cached_property
    def config(self) -> Any:
        name = self.settings.llm
        with loading(name):
            config = AutoConfig.from_pretrained(name, trust_remote_code=self.settings.trust_remote_code)
        for architecture in config.architectures or ():
            if architecture.endswith(NOT_GENERATIVE):
                raise UserError(
                    f"llm: {name} is a {architecture}, which writes no text. Try classifier={name}"
                )
        return config

    @cached_property
    def prompt_tokenizer(self) -> PromptTokenizer:
        encoder_decoder = self.config.is_encoder_decoder
        tokenizer = load_tokenizer(self.settings.llm, trust_remote_code=self.settings.trust_remote_code)
        return PromptTokenizer(tokenizer, encoder_decoder)

    @cached_property
    def _identity(self) -> dict[str, Any]:
        adapter = self.settings.adapter
        return {
            "revision": revision(self.settings.llm),
            "adapter_revision": revision(adapter, "adapter_config.json") if adapter else None,
            "precision": choose_precision(self.settings.precision),
        }

    def identity(self) -> dict[str, Any]:
        return self._identity

    def describe(self) -> dict[str, Any]:
        hardware = describe_hardware(self._identity["precision"])
        return {"model": self.settings.llm, "adapter": self.settings.adapter, **self._identity, **hardware}

    @torch.no_grad()
    def load(self) -> Any:
        if self._model is None:
            self._model = load_weights(
                self.settings, self.config, self.prompt_tokenizer.tokenizer, self._identity["precision"]
            )
            self._sharing_limit = 0 if self.config.is_encoder_decoder else sharing_limit(self._model)
        return self._model

    def unload(self) -> None:
        if self._model is not None:
            self._model = None
            gc.collect()
            torch.cuda.empty_cache()

    def prepare(self, request: Request, form: Form) -> Call:
        limit = self._prompt_limit(form)
        prompt, ids, truncated = self.prompt_tokenizer.fit(request, self._opening(form), limit)
        wanted: dict[str, Any] = {"answers": form.answers, "capitalised": form.capitalised}
        if not form.answers:
            wanted = {"max_tokens": self._reply_tokens(form)}
        key = digest({**self._identity, **wanted, "prompt": prompt, "attempt": form.attempt})
        unreadable = not self.prompt_tokenizer.can_read(request.row.get("text", ""), ids)
        fits = limit is None or len(ids) <= limit
        return Call(key, prompt, len(ids), array("i", ids), truncated, unreadable, fits)

    def answer(self, calls: Sequence[Call], form: Form, resumed: bool) -> dict[str, Reply]:
        def work(mine: Sequence[Call]) -> list[Reply]:
            replies = dict(progress(self._compute(mine, form), self.settings.llm, len(mine)))
            return [replies[call.key] for call in mine]

        with torch.no_grad():
            return dict(zip((call.key for call in calls), share_out(calls, work), strict=True))

    def _opening(self, form: Form) -> str:
        """The start of a JSON reply is written for the model, which keeps a small one to the format."""
        if not (self.prompt_tokenizer.chat and form.schema and form.schema.get("properties")):
            return ""
        return "{" + json.dumps(next(iter(form.schema["properties"]))) + ":"

    def _reply_tokens(self, form: Form) -> int:
        if form.answers:
            spellings = self.prompt_tokenizer.spellings(form.answers, form.capitalised)
            return (
                max(len(self.prompt_tokenizer.tokenizer.tokenize(f" {spelling}")) for spelling in spellings)
                + 1
            )
        return self.settings.max_tokens or form.expected_tokens

    def _prompt_limit(self, form: Form) -> int | None:
        config, wanted = self.config.get_text_config(), self.settings.max_length
        stated = token_limit(config, self.prompt_tokenizer.tokenizer)
        # Only the positions are a hard limit: T5 has none, and can be asked to read past its 512.
        hard = getattr(config, "max_position_embeddings", None) if wanted else stated
        if hard and not self.config.is_encoder_decoder:
            hard -= self._reply_tokens(form)
        return min((limit for limit in (wanted, hard) if limit is not None), default=None)

    def _compute(self, calls: Sequence[Call], form: Form) -> Iterator[tuple[str, Reply]]:
        model = self.load()
        room = self._sharing_limit - self._reply_tokens(form)
        sharing = [call for call in calls if call.tokens <= room]
        length = shared_length([call.payload[:-1] for call in sharing]) if sharing else 0
        prefix = SharedPrefix(model, sharing[0].payload[:length]) if length else None
        alone = [call for call in calls if call.tokens > room or prefix is None]
        batches: list[tuple[list[Call], SharedPrefix | None]] = [
            (batch, None) for batch in self._by_length(alone)
        ]
        if prefix is not None:
            together = self._trees(sharing, length) if form.answers else self._by_length(sharing)
            batches += [(batch, prefix) for batch in together]
        batches.reverse()
        while batches:
            batch, shared = batches.pop()
            try:
                replies = (self._score if form.answers else self._generate)(batch, form, shared)
            except torch.OutOfMemoryError:
                if len(batch) == 1:
                    raise UserError(
                        f"{self.settings.llm} has no memory for one prompt. Lower its max_length or "
                        f"max_tokens."
                    ) from None
                batches += [(batch[len(batch) // 2 :], shared), (batch[: len(batch) // 2], shared)]
                continue
            yield from self.store.put(dict(zip((call.key for call in batch), replies, strict=True))).items()

    def _by_length(self, calls: Sequence[Call]) -> Iterator[list[Call]]:
        """Batches of like length, the longest first, so that a lack of memory shows at once."""
        ordered, start = sorted(calls, key=lambda call: -call.tokens), 0
        while start < len(ordered):
            size = max(1, min(self.settings.batch_size, BATCH_TOKENS // ordered[start].tokens))
            yield ordered[start : start + size]
            start += size

    def _trees(self, calls: Sequence[Call], prefix_length: int) -> Iterator[list[Call]]:
        """Batches in alphabetical order, so that texts which start alike share those tokens too."""
        budget = TREE_TOKENS.get(self._model.device.type, GPU_TREE_TOKENS)
        batch: list[Call] = []
        for call in sorted(calls, key=lambda call: call.prompt):
            tokens = sum(member.tokens - prefix_length for member in (*batch, call))
            if batch and (tokens > budget or len(batch) == self.settings.batch_size):
                yield batch
                batch = []
            batch.append(call)
        yield batch

    def _score(self, calls: list[Call], form: Form, prefix: SharedPrefix | None) -> list[Reply]:
        spellings = self.prompt_tokenizer.spellings(form.answers, form.capitalised)
        choices = [self.prompt_tokenizer.continuations(call.prompt, list(spellings)) for call in calls]
        if prefix is not None:
            scores = prefix.score(choices)
        else:
            scores = (score_encoder_decoder if self.config.is_encoder_decoder else score_decoder)(
                self._model, choices
            )
        if not all(math.isfinite(score) for row in scores for score in row):
            raise UserError(
                f"{self.settings.llm} gave scores that are not numbers in {self._identity['precision']}. "
                "Its weights are damaged or need more range: try precision=fp32"
            )
        replies = []
        for call, row, (_, endings) in zip(calls, scores, choices, strict=True):
            totals = dict.fromkeys(form.answers, -math.inf)
            for answer, logprob in zip(spellings.values(), exclusive(row, endings), strict=True):
                totals[answer] = float(np.logaddexp(totals[answer], logprob))
            replies.append(Reply(logprobs=list(totals.values()), prompt_tokens=call.tokens))
        return replies

    def _generate(self, calls: list[Call], form: Form, prefix: SharedPrefix | None) -> list[Reply]:
        model, tokenizer = self._model, self.prompt_tokenizer.tokenizer
        decoder = not self.config.is_encoder_decoder
        start = len(prefix.ids) if prefix else 0
        ids, mask = padded(
            [call.payload[start:] for call in calls], model.device, tokenizer.pad_token_id, decoder
        )
        cache = {}
        if prefix is not None:
            # The padding goes between the prefix and the rest; positions are counted from the mask.
            head, head_mask = padded([prefix.ids] * len(calls), model.device)
            ids, mask = torch.cat([head, ids], 1), torch.cat([head_mask, mask], 1)
            cache = prefix.lend(start, len(calls))
        output = model.generate(ids, attention_mask=mask, max_new_tokens=self._reply_tokens(form), **cache)
        ends = model.generation_config.eos_token_id or ()
        replies = []
        for call, row in zip(calls, output[:, ids.shape[1] if decoder else 1 :].tolist(), strict=True):
            end = next((i for i, token in enumerate(row) if token in ends), len(row))
            text = self._opening(form) + tokenizer.decode(row[:end], skip_special_tokens=True)
            replies.append(
                Reply(text, finished=end < len(row), prompt_tokens=call.tokens, completion_tokens=end)
            )
        return replies
