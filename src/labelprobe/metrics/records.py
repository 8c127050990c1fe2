"""The figures of a run: one record each, identified by its metric and keys."""

from collections.abc import Collection, Iterator, Mapping
from math import isfinite
from typing import Any

from labelprobe.stats.intervals import ALPHA, Estimate, holm
from labelprobe.store.lookup import KEYS

Record = dict[str, Any]


class Records:
    """A run's records, in the order in which they were added. No two have the same metric and keys.

    `class` is a Python keyword, so the methods take that key as `class_`.
    """

    def __init__(self) -> None:
        self._records: dict[tuple[Any, ...], Record] = {}
        self._by_metric: dict[str, list[Record]] = {}
        self._keys: dict[str, Any] = {}

    def __iter__(self) -> Iterator[Record]:
        return iter(self._records.values())

    def under(self, **keys: Any) -> "Records":
        """A view of the same records in which these keys are given already."""
        view = Records()
        view._records = self._records
        view._by_metric = self._by_metric
        view._keys = self._keys | keys
        return view

    def add(self, metric: str, value: Estimate | float | None, n: int | None = None, **keys: Any) -> Record:
        """Add a record for an estimate, or for a plain number with its `n`, and return the record."""
        figure = value if isinstance(value, Estimate) else Estimate(value, n=n)
        identity, filled = self._identify(metric, keys)
        if identity in self._records:
            raise ValueError(f"Two records are {identity}.")
        numbers = {name: _json_number(getattr(figure, name)) for name in ("value", "low", "high", "n", "p")}
        record = {"metric": metric, **numbers, "p_adjusted": None, **filled}
        self._records[identity] = record
        self._by_metric.setdefault(metric, []).append(record)
        return record

    def add_each(self, figures: Mapping[str, Estimate], **keys: Any) -> None:
        """Add a record for each figure, with the figure's name as its metric."""
        for metric, figure in figures.items():
            self.add(metric, figure, **keys)

    def add_of(self, metric: str, figures: Mapping[str, Estimate], **keys: Any) -> list[Record]:
        """Add a record of one metric for each figure, whose name goes under the key `of`."""
        return [self.add(metric, figure, of=name, **keys) for name, figure in figures.items()]

    def restore(self, record: Record) -> None:
        """Add a record that was stored."""
        added = self.add(record["metric"], None, **{name: record[name] for name in KEYS})
        added.update(record)

    def get(self, metric: str, **keys: Any) -> Record | None:
        """The record with exactly these keys; those not given are null."""
        identity, _ = self._identify(metric, keys)
        return self._records.get(identity)

    def value(self, metric: str, **keys: Any) -> Any:
        """The value of the record with exactly these keys, or None if there is no such record."""
        record = self.get(metric, **keys)
        return None if record is None else record.get("value")

    def select(self, metric: str, **keys: Any) -> list[Record]:
        """The records that have these keys, whatever their others."""
        found = self._by_metric.get(metric, [])
        for name, value in self._given_keys(keys).items():
            found = [record for record in found if record[name] == value]
        return list(found)

    def _given_keys(self, keys: dict[str, Any]) -> dict[str, Any]:
        """The view's keys together with these, under the names that a record has for them."""
        return {name.rstrip("_"): value for name, value in (self._keys | keys).items()}

    def _identify(self, metric: str, keys: dict[str, Any]) -> tuple[tuple[Any, ...], dict[str, Any]]:
        """A record's hashable identity, and all of its keys, with None for those not given."""
        given = self._given_keys(keys)
        filled = {name: given.pop(name, None) for name in KEYS}
        if given:
            raise ValueError(f"A record has no key {', '.join(given)}.")
        identity = (metric, *(_hashable(value) for value in filled.values()))
        return identity, filled


def adjust(family: list[Record]) -> None:
    """Give each record of one family of tests its Holm-corrected p."""
    tested = [record for record in family if record["p"] is not None]
    for record, p in zip(tested, holm([record["p"] for record in tested]), strict=True):
        record["p_adjusted"] = p


def adjust_by_score(tests: list[Record]) -> None:
    """Give each record its Holm-corrected p, taking the tests `of` each score as one family."""
    for score in {record["of"] for record in tests}:
        adjust([record for record in tests if record["of"] == score])


def significant(record: Record | None) -> bool:
    """Whether the record exists and its corrected p is below `ALPHA`."""
    return record is not None and record["p_adjusted"] is not None and record["p_adjusted"] < ALPHA


def unused_name(name: str, remark: str, taken: Collection[str]) -> str:
    """The name, with the remark added in brackets for as long as it is taken.

    Records tell judges and label sets apart by name alone, so no two may share one.
    """
    while name in taken:
        name = f"{name} ({remark})"
    return name


def _hashable(key_value: Any) -> Any:
    return tuple(sorted(key_value.items())) if isinstance(key_value, dict) else key_value


def _json_number(number: Any) -> Any:
    """A finite number as a Python number, and anything else as None."""
    if hasattr(number, "item"):
        number = number.item()
    if number is None or not isfinite(number):
        return None
    return number
