"""Paths into the lists that a cell of JSON may hold, such as `annotations.0.result.tone.value.choices`."""

from collections.abc import Iterator, Sequence
from typing import Any

from labelprobe.corpus.cells import fold

EACH = "*"
"""The step that takes every item of a list."""
_QUESTION = "from_name"
"""Where Label Studio says which question an item of a result answers."""


def follow(value: Any, steps: Sequence[str], questions: set[str]) -> Any:
    """What the steps lead to, or None. A step is a key, a position, a question's name, or `*`.

    The name of each question that is picked by its position is added to `questions`.
    """
    if not steps:
        return value
    step, *rest = steps
    if isinstance(value, dict):
        inner = next((item for name, item in value.items() if fold(str(name)) == step), None)
        return follow(inner, rest, questions)
    if not isinstance(value, list):
        return None
    items = standing(value)
    if step == EACH:
        return [follow(item, rest, questions) for item in items]
    if step.isdecimal():
        inner = items[int(step)] if int(step) < len(items) else None
        questions.update(filter(None, [_question_of(inner)]))
    else:
        inner = next((item for item in items if _question_of(item) == step), None)
    return follow(inner, rest, questions)


def standing(items: list[Any]) -> list[Any]:
    """The items of a list, without the answers that Label Studio or Argilla mark as skipped or unsent."""
    return [item for item in items if not _is_withdrawn(item)]


def _is_withdrawn(item: Any) -> bool:
    if not isinstance(item, dict):
        return False
    return item.get("was_cancelled") is True or item.get("status") in ("discarded", "draft")


def _question_of(item: Any) -> str | None:
    return fold(str(item[_QUESTION])) if isinstance(item, dict) and _QUESTION in item else None


def holds_objects(value: Any) -> bool:
    """Whether a value is an object, or a list with objects in it."""
    return isinstance(value, dict) or (isinstance(value, list) and any(map(holds_objects, value)))


def paths_in(value: Any, prefix: str) -> Iterator[str]:
    """The paths to the plain values inside a value, for a message."""
    if isinstance(value, dict):
        for name, item in value.items():
            yield from paths_in(item, f"{prefix}.{fold(str(name))}")
    elif holds_objects(value):
        for item in value:
            step = _question_of(item) or ("0" if EACH in prefix.split(".") else EACH)
            yield from paths_in(item, f"{prefix}.{step}")
    else:
        yield prefix
