"""The cells of a column of rationales, as lists of numbers, words or spans."""

import re
import warnings
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from labelprobe.commands.explain.rationales.spec import Format
from labelprobe.corpus.cells import written_list

_NUMBERS = re.compile(r"[\[(]?\s*\d+(?:\.0+)?(?:(?:\s*[,;|:–-]\s*|\s+)\d+(?:\.0+)?)*\s*[\])]?")
_WHOLE_NUMBER = re.compile(r"(\d+)(?:\.0+)?")
_SEPARATOR = re.compile(r"[,;|،，、\n]")
_MISSING = ("NA", "N/A", "nan", "NaN")
_SWITCHES = {"false": 0, "true": 1}
_ENDS = (("start", "end"), ("start_offset", "end_offset"), ("begin", "end"))


class MisfitError(Exception):
    """One row's marks can't be placed in its text. The message says why."""


class Span(NamedTuple):
    """A marked stretch as the file has it, perhaps with a copy of what it covers."""

    start: int
    end: int
    quote: str | None = None


def items_of(cell: str) -> list[Any]:
    """A cell's list, whether it is written as JSON, as Python, or bare."""
    cell = cell.strip()
    if cell in _MISSING:
        return []
    if _NUMBERS.fullmatch(cell):
        return list(map(int, _WHOLE_NUMBER.findall(cell)))
    with warnings.catch_warnings(action="ignore"):  # Python's parser comments on prose.
        items = written_list(f"[{cell}]")  # A list from a JSON file has lost its outer brackets.
    if items is None:
        return [item.strip() for item in _SEPARATOR.split(cell) if item.strip()]
    if len(items) == 1 and _is_list(items[0]):
        items = items[0]
    return [item for item in items if item is not None]


def format_of(column: Sequence[list[Any]]) -> Format | None:
    """The format that most of a column's cells are in, or None if its numbers could mean several things."""
    cells = [items for items in column if items]
    kinds = [_evident_format(items) for items in cells]
    ((commonest, _),) = Counter(kinds).most_common(1)
    if commonest:
        return commonest
    numbers = [sorted(_numbers(items)) for items, kind in zip(cells, kinds, strict=True) if kind is None]
    steps = [later - earlier for row in numbers for earlier, later in pairwise(row)]
    if 2 * steps.count(1) > len(steps):
        return "offsets"
    return "spans" if all(len(row) % 2 == 0 for row in numbers) else None


def _evident_format(items: list[Any]) -> Format | None:
    """The format that one cell shows; None for a plain list of numbers."""
    if all(_switch(leaf) is not None for leaf in _leaves(items)):
        return "mask"
    if any(isinstance(item, dict) or _is_list(item) for item in items):
        return "spans"
    return "words" if any(_number(item) is None for item in items) else None


def offsets_as_spans(items: list[Any]) -> list[Span]:
    """A span for each run of consecutive offsets."""
    spans: list[Span] = []
    for offset in sorted(set(_numbers(items))):
        if spans and spans[-1].end == offset:
            spans[-1] = Span(spans[-1].start, offset + 1)
        else:
            spans.append(Span(offset, offset + 1))
    return spans


def spans_by_annotator(items: list[Any]) -> list[list[Span]]:
    """The spans of each annotator whom a cell tells apart; most cells have one."""
    if all(isinstance(item, dict) and "result" in item for item in items):  # Label Studio's annotations.
        return [_spans(item["result"]) for item in items if not item.get("was_cancelled")]
    if all(_is_list(item) and not _is_span(item) for item in items):
        return [_spans(item) for item in items]
    return [_spans(items)]


def masks_by_annotator(items: list[Any]) -> list[list[int]]:
    """The mask of each annotator whom a cell tells apart; most cells have one."""
    masks = []
    for mask in items if all(map(_is_list, items)) else [items]:
        switches = [switch for switch in map(_switch, mask) if switch is not None]
        if len(switches) < len(mask):
            raise MisfitError("a mask holds only 0 and 1")
        masks.append(switches)
    return masks


def phrases_of(items: list[Any]) -> list[str]:
    """The words or phrases of a cell."""
    if any(isinstance(item, dict) or _is_list(item) for item in items):
        raise MisfitError("a list of words can't hold further lists")
    return [str(item) for item in items]


def _spans(items: Any) -> list[Span]:
    if not _is_list(items):
        raise MisfitError(f"{str(items)[:40]} is not a list of spans")
    if all(_number(item) is not None for item in items) and len(items) % 2 == 0:
        items = list(zip(items[::2], items[1::2], strict=True))
    elif _is_span(items):
        items = [items]
    # Label Studio lists a text's class, and relations, among its spans.
    return [_span(item) for item in items if not _is_other_result(item)]


def _span(item: Any) -> Span:
    if _is_span(item):
        start, end = _numbers(list(item)[:2])
        return Span(start, end)
    if isinstance(item, dict):
        fields = item["value"] if isinstance(item.get("value"), dict) else item
        for start_key, end_key in _ENDS:
            first = _number(fields.get(start_key))
            last = _number(fields.get(end_key))
            if first is not None and last is not None:
                quote = fields.get("text")
                return Span(first, last, quote if isinstance(quote, str) else None)
    raise MisfitError(f"{str(item)[:40]} is not a start and an end")


def _is_other_result(item: Any) -> bool:
    return isinstance(item, dict) and item.get("type") in ("choices", "rating", "relation", "textarea")


def _is_span(item: Any) -> bool:
    """Whether an item is [start, end] or [start, end, label]."""
    if not _is_list(item):
        return False
    return [_number(part) is not None for part in item] in ([True, True], [True, True, False])


def _is_list(item: Any) -> bool:
    return isinstance(item, list | tuple | set)


def _leaves(item: Any) -> Iterator[Any]:
    if _is_list(item):
        for part in item:
            yield from _leaves(part)
    else:
        yield item


def _number(item: Any) -> int | None:
    whole = _WHOLE_NUMBER.fullmatch(str(item)) if isinstance(item, int | float | str) else None
    return int(whole[1]) if whole else None


def _numbers(items: Sequence[Any]) -> list[int]:
    numbers = [number for number in map(_number, items) if number is not None]
    if len(numbers) < len(items):
        raise MisfitError("an offset is a whole number from 0")
    return numbers


def _switch(item: Any) -> int | None:
    switch = _SWITCHES.get(str(item).lower(), _number(item))
    return switch if switch in (0, 1) else None
