"""From a column's raw values to classes."""

from collections.abc import Iterable

import pandas as pd

from labelprobe.corpus.cells import as_number, fold
from labelprobe.corpus.readers.table import map_distinct, place
from labelprobe.corpus.spec import LabelRule
from labelprobe.corpus.types import BINARY, NEGATIVE, POSITIVE, LabelSet
from labelprobe.errors import UserError, listing
from labelprobe.stats.decisions import decide

MAX_CLASSES = 100
_OBVIOUS = (("0", "1"), ("false", "true"), ("no", "yes"), BINARY)
OBVIOUS_CLASSES = {value: name for pair in _OBVIOUS for value, name in zip(pair, BINARY, strict=True)}
"""The values that need no `positive` to say which is which."""
_BLANKS = {"na", "n/a", "nan", "#n/a", "null", "?", "-"}


def make_labels(name: str, cells: pd.Series, rule: LabelRule, key: str) -> LabelSet:
    """Map raw cells to classes. Blank and ignored cells are left out; an unforeseen value is an error."""
    cells = map_distinct(cells, fold)
    ignored = _folded(rule.ignore)
    found = sorted(set(cells.unique()) - {""})
    values = [value for value in found if value not in ignored]

    def refuse(strays: list[str], advice: str) -> UserError:
        return UserError(
            f"{place(cells, cells.isin(strays))}: column '{rule.column}' has values with no class: "
            f"{listing(strays)}. {advice}, or leave their rows out with {key}.ignore=[...]"
        )

    if rule.threshold is not None:
        numbers = {value: as_number(value) for value in values}
        if strays := [value for value, number in numbers.items() if number is None]:
            raise refuse(strays, f"{key}.threshold needs plain numbers such as 0.5. Correct them")
        mapping = {
            value: BINARY[decide([0, number or 0], rule.threshold)] for value, number in numbers.items()
        }
        shown: dict[str, str | None] = {
            f"under {rule.threshold:g}": NEGATIVE,
            f"{rule.threshold:g} or more": POSITIVE,
        }
        classes: tuple[str, ...] = BINARY
    else:
        mapping = _mapping(values, rule, key, str(cells.index[0][0]) if len(cells) else name)
        if strays := [value for value in values if value not in mapping]:
            keys = f"{key}.map" if rule.map else f"{key}.positive=[...] and {key}.negative=[...]"
            raise refuse(strays, f"List every value in {keys}")
        shown = {value: mapping[value] for value in values}
        classes = tuple(sorted(set(mapping.values())))
        classes = BINARY if set(classes) <= set(BINARY) else classes
    shown |= {value: None for value in found if value in ignored}
    return LabelSet(
        name, map_distinct(cells, {value: mapping[value] for value in values}.get), classes, shown
    )


def _folded(values: Iterable[str] | None) -> list[str]:
    return [fold(value) for value in values or ()]


def _mapping(values: list[str], rule: LabelRule, key: str, file: str) -> dict[str, str]:
    if rule.map is not None:
        return {fold(raw): fold(name) for raw, name in rule.map.items()}
    if rule.positive:
        positive, negative = _folded(rule.positive), _folded(rule.negative)
        if both := set(positive) & set(negative):
            raise UserError(f"{key} lists {listing(sorted(both))} as both positive and negative.")
        others = [value for value in values if value not in positive]
        if not negative and others == values and values:
            raise UserError(
                f"{file}: column '{rule.column}' never has the positive value {listing(positive)} "
                f"(found: {listing(values)}). Correct {key}.positive, or confirm with {key}.negative=[...]"
            )
        negative = negative or (others if len(others) == 1 and others[0] not in _BLANKS else [])
        return dict.fromkeys(negative, NEGATIVE) | dict.fromkeys(positive, POSITIVE)
    obvious = dict(OBVIOUS_CLASSES)
    others = [value for value in values if value not in obvious]
    # 0, 1, 2 are three classes, as are yes, no, maybe; but 0, 1, "?" are two and a stray.
    if not others or ({"0", "1"} <= set(values) and any(as_number(value) is None for value in others)):
        return obvious
    if {"false", "true"} <= set(values):
        return obvious
    if len(values) > MAX_CLASSES:
        raise UserError(
            f"{file}: column '{rule.column}' has {len(values):,} distinct values, over the limit of "
            f"{MAX_CLASSES} classes. Check {key}.column, or cut a score with {key}.threshold=0.5"
        )
    return {value: value for value in values if value not in _BLANKS}
