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
_OBVIOUS_PAIRS = (("0", "1"), ("false", "true"), ("no", "yes"), BINARY)
OBVIOUS_CLASSES = {value: name for pair in _OBVIOUS_PAIRS for value, name in zip(pair, BINARY, strict=True)}
"""The values that need no `positive` to say which is which."""
_BLANKS = {"na", "n/a", "nan", "#n/a", "null", "?", "-"}


def make_labels(name: str, cells: pd.Series, rule: LabelRule, key: str) -> LabelSet:
    """Map raw cells to classes. Blank and ignored cells are left out; an unforeseen value is an error."""
    cells = map_distinct(cells, fold)
    ignored = _folded(rule.ignore)
    distinct = sorted(set(cells.unique()) - {""})
    values = [value for value in distinct if value not in ignored]

    def refuse_unmapped(mapping: dict[str, str], advice: str) -> None:
        strays = [value for value in values if value not in mapping]
        if strays:
            raise UserError(
                f"{place(cells, cells.isin(strays))}: column '{rule.column}' has values with no class: "
                f"{listing(strays)}. {advice}, or leave their rows out with {key}.ignore=[...]"
            )

    shown_mapping: dict[str, str | None]
    classes: tuple[str, ...] = BINARY
    if rule.threshold is not None:
        mapping = _threshold_mapping(values, rule.threshold)
        refuse_unmapped(mapping, f"{key}.threshold needs plain numbers such as 0.5. Correct them")
        shown_mapping = {f"under {rule.threshold:g}": NEGATIVE, f"{rule.threshold:g} or more": POSITIVE}
    else:
        file = str(cells.index[0][0]) if len(cells) else name
        mapping = _mapping(values, rule, key, file)
        keys = f"{key}.map" if rule.map else f"{key}.positive=[...] and {key}.negative=[...]"
        refuse_unmapped(mapping, f"List every value in {keys}")
        shown_mapping = {value: mapping[value] for value in values}
        class_names = set(mapping.values())
        if not class_names <= set(BINARY):
            classes = tuple(sorted(class_names))
    shown_mapping |= {value: None for value in distinct if value in ignored}
    class_of = {value: mapping[value] for value in values}
    return LabelSet(name, map_distinct(cells, class_of.get), classes, shown_mapping)


def _folded(values: Iterable[str] | None) -> list[str]:
    return [fold(value) for value in values or ()]


def _threshold_mapping(values: list[str], threshold: float) -> dict[str, str]:
    """The class of each value that is a number."""
    mapping = {}
    for value in values:
        number = as_number(value)
        if number is not None:
            mapping[value] = BINARY[decide([0, number], threshold)]
    return mapping


def _mapping(values: list[str], rule: LabelRule, key: str, file: str) -> dict[str, str]:
    """Raw value to class, for a rule without a threshold."""
    if rule.map is not None:
        return {fold(raw): fold(name) for raw, name in rule.map.items()}
    if rule.positive:
        return _binary_mapping(values, rule, key, file)
    return _default_mapping(values, rule, key, file)


def _binary_mapping(values: list[str], rule: LabelRule, key: str, file: str) -> dict[str, str]:
    """The mapping that `positive` and `negative` give. A single other value needs no `negative`."""
    positive = _folded(rule.positive)
    negative = _folded(rule.negative)
    if both := set(positive) & set(negative):
        raise UserError(f"{key} lists {listing(sorted(both))} as both positive and negative.")
    if not negative:
        others = [value for value in values if value not in positive]
        if values and others == values:
            raise UserError(
                f"{file}: column '{rule.column}' never has the positive value {listing(positive)} "
                f"(found: {listing(values)}). Correct {key}.positive, or confirm with {key}.negative=[...]"
            )
        if len(others) == 1 and others[0] not in _BLANKS:
            negative = others
    return dict.fromkeys(negative, NEGATIVE) | dict.fromkeys(positive, POSITIVE)


def _default_mapping(values: list[str], rule: LabelRule, key: str, file: str) -> dict[str, str]:
    """The mapping where the rule gives none: binary if that is obvious, and otherwise a class per value."""
    others = [value for value in values if value not in OBVIOUS_CLASSES]
    # 0, 1, 2 are three classes, as are yes, no, maybe; but 0, 1, "?" are two and a stray.
    binary_with_stray = {"0", "1"} <= set(values) and any(as_number(value) is None for value in others)
    if not others or binary_with_stray or {"false", "true"} <= set(values):
        return dict(OBVIOUS_CLASSES)
    if len(values) > MAX_CLASSES:
        raise UserError(
            f"{file}: column '{rule.column}' has {len(values):,} distinct values, over the limit of "
            f"{MAX_CLASSES} classes. Check {key}.column, or cut a score with {key}.threshold=0.5"
        )
    return {value: value for value in values if value not in _BLANKS}
