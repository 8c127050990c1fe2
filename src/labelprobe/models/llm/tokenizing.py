"""Turning requests into a local model's tokens."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Hashable, Sequence
from datetime import date
from functools import lru_cache
from typing import Any

from jinja2 import TemplateError

from labelprobe.errors import UserError, first_line, listing
from labelprobe.models.llm.control import defuse
from labelprobe.models.llm.shared_start import SharedStart, shared_length
from labelprobe.prompts.templates import Messages, Request, as_one_message

# Some chat formats print today's date, which would change every prompt, and so every reply, each day.
FIXED_DATE = date(2025, 1, 1)
_TODAY = re.compile(r"""strftime_now\(\s*(["'])(.*?)\1\s*\)""")
MAX_TOKEN_CHARACTERS = 64
_LONGEST_OPENING = 16
"""The most tokens that a chat format puts between its last control token and the reply."""
_BEFORE_THE_ANSWER = {"<think>": "</think>\n\n", "<|start|>assistant": "<|channel|>final<|message|>"}
"""What must follow a prompt that ends so: the end of an open thought, or gpt-oss's channel for answers.

Without it an answer would be scored where none can stand.
"""


class PromptTokenizer:
    """Writes requests as one model's prompts, in its chat format if it has one, and tokenises them."""

    def __init__(self, tokenizer: Any, encoder_decoder: bool) -> None:
        self.tokenizer = tokenizer
        self.encoder_decoder = encoder_decoder
        self.chat = bool(tokenizer.chat_template) and not encoder_decoder
        self._chat_format = _with_fixed_date(tokenizer.get_chat_template()) if self.chat else None
        # Not every control token is marked as special: `<think>` seldom is.
        control = {
            index: token.content
            for index, token in tokenizer.added_tokens_decoder.items()
            if (token.special and re.fullmatch(r"\S{2,}", token.content))
            or re.fullmatch(r"<\S+>|\[\S+\]", token.content)
        }
        self._control = re.compile("|".join(map(re.escape, control.values())) or "(?!)")
        self._control_ids = set(control) - {tokenizer.unk_token_id}
        self._known_endings: dict[Hashable, tuple[int, list[list[int]]]] = {}
        self._shared_start = SharedStart(self._encode)
        self._hides_control_token = lru_cache(1024)(self._becomes_control_token)

    def ids(self, prompt: str) -> list[int]:
        """A prompt's token ids. A plain decoder's lose any end token, since the reply follows."""
        return self._shared_start.ids(prompt)

    def _encode(self, prompt: str) -> list[int]:
        # A chat format writes its own special tokens.
        ids: list[int] = self.tokenizer(
            prompt, add_special_tokens=not self.chat, return_attention_mask=False, verbose=False
        )["input_ids"]
        if not (self.chat or self.encoder_decoder) and ids[-1:] == [self.tokenizer.eos_token_id]:
            return ids[:-1]
        return ids

    def fit(self, request: Request, opening: str, limit: int | None) -> tuple[str, list[int], bool]:
        """Write a prompt that ends with `opening`, shortening the row until it is within `limit` tokens.

        Returns the prompt, its tokens, and whether the row was shortened. The tokens are still over `limit`
        if nothing fits.
        """

        def write(keep: int | None) -> tuple[str, list[int]]:
            prompt = self._write(request, keep) + opening
            return prompt, self.ids(prompt)

        if limit is None:
            return *write(None), False
        longest = max(map(len, request.row.values()), default=0)
        most = min(longest, max(limit, 1) * MAX_TOKEN_CHARACTERS)
        prompt, ids = write(most)
        if len(ids) <= limit:
            return prompt, ids, most < longest
        # The most characters of the row with which the prompt fits.
        keep = bisect_right(range(1, most), limit, key=lambda keep: len(write(keep)[1]))
        prompt, ids = write(max(keep, 1))
        return prompt, ids, len(ids) <= limit

    def can_read(self, text: str, prompt_ids: Sequence[int]) -> bool:
        """Whether the model has tokens for the text.

        It has not if most of the letters become the unknown token, as Hebrew does for Flan-T5.
        """
        if self.tokenizer.unk_token_id not in prompt_ids:
            return True
        text = text[:1000]
        ids = self.tokenizer(text, add_special_tokens=False, verbose=False)["input_ids"]
        kept = self.tokenizer.decode(ids, skip_special_tokens=True)
        return 2 * sum(map(str.isalpha, kept)) >= sum(map(str.isalpha, text))

    def spellings(self, answers: Sequence[str], capitalised: bool) -> dict[str, str]:
        """Each spelling to score, and its answer. A capital counts only if the tokenizer can show it."""
        spellings = {answer: answer for answer in answers}
        if not capitalised:
            return spellings
        for answer in answers:
            capital = answer[0].upper() + answer[1:]
            ids, plain = self.tokenizer([capital, answer], add_special_tokens=False)["input_ids"]
            if ids != plain and self.tokenizer.unk_token_id not in ids:
                spellings.setdefault(capital, answer)
        return spellings

    def continuations(
        self, prompt: str, answers: Sequence[str], ids: Sequence[int] | None = None
    ) -> tuple[list[int], list[list[int]]]:
        """The tokens that come before any answer, and each answer's own. `ids` are the prompt's, if known."""
        stem = self.ids(prompt) if ids is None else list(ids)
        # No token reaches back over a control token, so only what follows the last one matters.
        last = next((i for i in reversed(range(len(stem))) if stem[i] in self._control_ids), None)
        if last is None or len(stem) - last > _LONGEST_OPENING:
            return self._continuations(prompt, answers, stem)
        key = tuple(stem[last:]), tuple(answers)
        if key not in self._known_endings:
            kept, endings = self._continuations(prompt, answers, stem)
            self._known_endings[key] = len(stem) - len(kept), endings
        dropped, endings = self._known_endings[key]
        return stem[: len(stem) - dropped], endings

    def _continuations(
        self, prompt: str, answers: Sequence[str], stem: list[int]
    ) -> tuple[list[int], list[list[int]]]:
        if self.encoder_decoder:
            endings = [self.tokenizer(text_target=answer)["input_ids"] for answer in answers]
        else:
            # A token can span the prompt's end and the answer, so the two are tokenised together.
            gap = "" if self.chat else " "
            whole = [self.ids(prompt + gap + answer) for answer in answers]
            stem = stem[: shared_length([stem, *(ids[:-1] for ids in whole)])]
            endings = [ids[len(stem) :] for ids in whole]
        unknown = {self.tokenizer.unk_token_id} - {self.tokenizer.eos_token_id}
        some_alike = len(set(map(tuple, endings))) < len(endings)
        if some_alike or any(unknown.intersection(ids) for ids in endings):
            raise UserError(
                f"{self.tokenizer.name_or_path} can't spell or tell apart the answers {listing(answers)}. "
                "Use other answer words in the prompt, or another model."
            )
        return stem, endings

    def _write(self, request: Request, keep: int | None) -> str:
        """The prompt, with the row cut to `keep` characters if that is given."""
        if not self.chat:
            return self._defused(request.plain(keep))
        messages = [
            {**message, "content": self._defused(message["content"])} for message in request.messages(keep)
        ]
        try:
            prompt = self._in_chat_format(messages)
        except TemplateError:
            prompt = ""
        if all(message["content"].strip() in prompt for message in messages):
            return prompt
        # This format rejects or drops a system message.
        try:
            return self._in_chat_format(as_one_message(messages))
        except TemplateError as error:
            raise UserError(
                f"The chat format of {self.tokenizer.name_or_path} failed: {first_line(error)}"
            ) from None

    def _in_chat_format(self, messages: Messages) -> str:
        prompt: str = self.tokenizer.apply_chat_template(
            messages,
            chat_template=self._chat_format,
            tokenize=False,
            add_generation_prompt=True,
            enable_thinking=False,
        )
        endings = _BEFORE_THE_ANSWER.items()
        return prompt + next((more for ending, more in endings if prompt.rstrip().endswith(ending)), "")

    def _defused(self, text: str) -> str:
        """The text, changed so that no part of it becomes a control token."""
        text = defuse(text, self._control)
        if text.isascii() and text.replace("\n", "").isprintable():
            return text
        if not any(map(self._hides_control_token, text.split("\n"))):  # Only the row's own lines are new.
            return text
        # The tokenizer's normaliser made a control token out of wide or invisible characters.
        normalised = unicodedata.normalize("NFKC", text)
        visible = "".join(char for char in normalised if char.isprintable() or char == "\n")
        return defuse(visible, self._control)

    def _becomes_control_token(self, line: str) -> bool:
        ids = self.tokenizer(line, add_special_tokens=False, verbose=False)["input_ids"]
        return not self._control_ids.isdisjoint(ids)


def _with_fixed_date(chat_format: str) -> str:
    return _TODAY.sub(lambda call: repr(FIXED_DATE.strftime(call[2])), chat_format)
