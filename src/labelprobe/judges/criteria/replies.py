"""Finding each criterion's answer in a reply. What is not plainly a set of its labels is unparsed."""

import re
from collections.abc import Iterable, Mapping

from labelprobe.corpus.cells import as_text
from labelprobe.judges.llm.replies import json_objects, read_answer, without_thinking
from labelprobe.prompts.classification import answer_key
from labelprobe.prompts.criteria import NONE, Criterion, Name

_HEADINGS = {
    "target_type": r"target[ _-]type",
    "dominance": "dominance",
    "explicit_ref": r"explicit[ _-]ref(?:erences?)?",
    "incites": "incite(?:s|ment)",
    "group_insult": r"group[ _-]insult",
    "in_group": r"in[ _-]?group",
}
_HEADING = re.compile(
    r"(?<!\w)(?:\d[.)] *[*\"]*)?(?:{})[*\"']*\s*[:=][* ]*".format(
        "|".join(f"(?P<{name}>{pattern})" for name, pattern in _HEADINGS.items())
    ),
    re.I,
)
_NUMBERED = re.compile(r"^[ *]*(\d)[.):] +", re.M)
_BULLET = re.compile(r"\s*[-*•] +\w")
_HEDGE = (
    r"(?:maybe|perhaps|possibly|potentially|arguably|unsure|unclear|uncertain|not sure|(?:it )?depends"
    r"|(?:could|might|may) (?:also )?be)"
)
_LINK = rf"(?:or|and|but|also|(?:al)?though|however|sometimes|partly|probably|as well as|{_HEDGE})"
# "Race" in "Race is not mentioned", like "no" in "no doubt", is a word of a sentence and no answer.
_ALONE = rf"(?= *(?:[^\w ]|$)| +(?:too|as well|{_LINK})\b)"


def read_form(text: str, asked: Mapping[Name, Criterion], finished: bool) -> dict[Name, str] | None:
    """The criteria that a reply answers, as JSON, under their names or by number; None if there is none.

    A criterion that is answered twice must be answered alike.
    """
    given = _from_json(text) or _from_text(without_thinking(text), list(asked), finished)
    answers = {}
    for name, criterion in asked.items():
        values = {_read_value(value, criterion) for key, value in given if key == answer_key(name)}
        if len(values) != 1:
            continue
        (value,) = values
        if value is not None:
            answers[name] = value
    return answers or None


def read_list(text: str, name: Name, criterion: Criterion, finished: bool) -> dict[Name, str] | None:
    """The labels in a reply to one criterion's question, by that criterion's name.

    A list that was cut off may have lost a label, and so gives None.
    """
    bare = re.sub(r"^(?:answer|labels?)\s*:", "", without_thinking(text), flags=re.I)
    value = criterion.read(bare)
    if value is not None:
        return {name: value} if finished else None
    return read_form(text, {name: criterion}, finished) if _HEADING.search(text) else None


def _from_json(text: str) -> list[tuple[str, str]]:
    """Pairs of a folded key and its value as text, from the reply's JSON objects."""
    return [
        (answer_key(key), "[]" if value == [] else as_text(value))
        for fields in json_objects(text)
        for key, value in fields.items()
    ]


def _from_text(text: str, names: list[Name], finished: bool) -> list[tuple[str, str]]:
    """Pairs of a criterion's folded name and the text under its heading or number.

    The last is dropped if the reply was cut off.
    """
    marks = list(_HEADING.finditer(text))
    keys = [str(mark.lastgroup) for mark in marks]
    if not marks:
        # Numbers say which criterion is meant only if they run from 1 without a gap or an extra.
        marks = list(_NUMBERED.finditer(text))
        keys = list(names)
        if [int(mark[1]) for mark in marks] != list(range(1, len(names) + 1)):
            return []
    ends = [*(mark.start() for mark in marks[1:]), len(text)]
    pairs = [
        (answer_key(key), text[mark.end() : end]) for key, mark, end in zip(keys, marks, ends, strict=True)
    ]
    return pairs if finished else pairs[:-1]


def _read_value(text: str, criterion: Criterion) -> str | None:
    value = _without_remarks(text, criterion)
    plain = criterion.read(value)
    if plain is not None or criterion.multiple:
        return plain
    reading = read_answer(value, {**criterion.words, NONE: NONE})
    if reading is None or is_hedged(value, reading.answer, criterion.labels):
        return None
    return reading.answer


def _without_remarks(text: str, criterion: Criterion) -> str:
    """The first paragraph, with the later ones that go on with its list or open with a label."""
    first, *others = re.split(r"\n\s*\n", text.strip())
    label = re.compile(rf"[\W\d]*(?:{_LINK}\W+){{0,4}}{_any_of(criterion.labels)}{_ALONE}")
    continuations = [
        paragraph
        for paragraph in others
        if label.match(answer_key(paragraph)) or (_BULLET.match(first) and _BULLET.match(paragraph))
    ]
    return "\n".join([first, *continuations])


def is_hedged(text: str, answer: str, labels: Iterable[str]) -> bool:
    """Whether a reply that gives this one label also doubts it, or offers another beside it."""
    given = rf"\b{_any_of([answer])}(?: ?\([^()]{{0,80}}\))?(?:\W+{_LINK}){{0,4}}\W+"
    rival = _any_of(label for label in labels if answer_key(label) != answer_key(answer)) + _ALONE
    pattern = rf"{given}(?:{_HEDGE}\b|{rival})|\b{_HEDGE} (?:also )?{rival}"
    return bool(re.search(pattern, answer_key(without_thinking(text).replace("*", ""))))


def _any_of(labels: Iterable[str]) -> str:
    return f"(?:{'|'.join(re.escape(answer_key(label)) for label in labels)})"
