"""The figures of a run: one record each, identified by its metric and keys."""

from collections.abc import Collection, Iterator, Mapping
from math import isfinite
from typing import Any

from labelprobe.stats.intervals import ALPHA, Estimate, holm
from labelprobe.store.lookup import KEYS

Record = dict[str, Any]


class Records:
    """`class` is a Python keyword, so the methods take it as `class_`."""

    def __init__(self) -> None:
        self._records: dict[tuple[Any, ...], Record] = {}
        self._keys: dict[str, Any] = {}

    def __iter__(self) -> Iterator[Record]:
        return iter(self._records.values())

    def under(self, **keys: Any) -> "Records":
        """A view of the same records in which these keys are given already."""
        view = Records()
        view._records, view._keys = self._records, self._keys | keys
        return view

    def add(self, metric: str, value: Estimate | float | None, n: int | None = None, **keys: Any) -> Record:
        found = value if isinstance(value, Estimate) else Estimate(value, n=n)
        identity, filled = self._identify(metric, keys)
        if identity in self._records:
            raise ValueError(f"Two records are {identity}.")
        numbers = {name: _plain(getattr(found, name)) for name in ("value", "low", "high", "n", "p")}
        record = self._records[identity] = {"metric": metric, **numbers, "p_adjusted": None, **filled}
        return record

    def add_each(self, figures: Mapping[str, Estimate], **keys: Any) -> None:
        """A record for each figure, under its own name."""
        for metric, found in figures.items():
            self.add(metric, found, **keys)

    def add_of(self, metric: str, figures: Mapping[str, Estimate], **keys: Any) -> list[Record]:
        """A record of one metric for each figure, whose name goes under `of`."""
        return [self.add(metric, found, of=name, **keys) for name, found in figures.items()]

    def restore(self, record: Record) -> None:
        """Add a record that was stored."""
        self.add(record["metric"], None, **{name: record[name] for name in KEYS}).update(record)

    def get(self, metric: str, **keys: Any) -> Record | None:
        """The record with exactly these keys; those not given are null."""
        return self._records.get(self._identify(metric, keys)[0])

    def value(self, metric: str, **keys: Any) -> Any:
        return (self.get(metric, **keys) or {}).get("value")

    def select(self, metric: str, **keys: Any) -> list[Record]:
        """The records that have these keys, whatever their others."""
        wanted = {name.rstrip("_"): value for name, value in (self._keys | keys).items()} | {"metric": metric}
        return [record for record in self if all(record[name] == value for name, value in wanted.items())]

    def _identify(self, metric: str, keys: dict[str, Any]) -> tuple[tuple[Any, ...], dict[str, Any]]:
        given = {name.rstrip("_"): value for name, value in (self._keys | keys).items()}
        filled = {name: given.pop(name, None) for name in KEYS}
        if given:
            raise ValueError(f"A record has no key {', '.join(given)}.")
        parts = (
            tuple(sorted(value.items())) if isinstance(value, dict) else value for value in filled.values()
        )
        return (metric, *parts), filled


def adjust(family: list[Record]) -> None:
    """Give each record of one family of tests its Holm-corrected p."""
    tested = [record for record in family if record["p"] is not None]
    for record, p in zip(tested, holm([record["p"] for record in tested]), strict=True):
        record["p_adjusted"] = p


def adjust_by_score(tests: list[Record]) -> None:
    """The tests `of` each score are one family."""
    for score in {record["of"] for record in tests}:
        adjust([record for record in tests if record["of"] == score])


def significant(record: Record | None) -> bool:
    return record is not None and record["p_adjusted"] is not None and record["p_adjusted"] < ALPHA


def unused_name(name: str, remark: str, taken: Collection[str]) -> str:
    """Records tell judges and label sets apart by name alone."""
    return unused_name(f"{name} ({remark})", remark, taken) if name in taken else name


def _plain(number: Any) -> Any:
    number = number.item() if hasattr(number, "item") else number
    return None if number is None or not isfinite(number) else number
