"""Finding one figure among a run's records."""

from collections.abc import Mapping, Sequence
from typing import Any

from labelprobe.errors import UserError, suggestion

KEYS = ("corpus", "rows", "labels", "against", "judge", "task", "variant", "class", "of", "slice")
"""With `metric`, these identify a record."""
_REFINEMENTS = ("against", "task", "variant", "class", "of")
MOST_LISTED = 12

Keys = Mapping[str, Any]


def find_record(records: Sequence[Keys], metric: str, keys: Keys) -> Keys:
    """The one record of a metric with these keys, or an error that lists the candidates.

    A key that is not given matches any value. But a figure of a slice is found only when asked for, and the
    plain figure goes before its refinements, such as that of one class or of one wording.
    """
    for key in keys:
        if key not in KEYS:
            raise UserError(f"A record has no key '{key}'. {suggestion(key, KEYS)}")
    candidates = [record for record in records if record["metric"] == metric]
    if not candidates:
        metrics = dict.fromkeys(record["metric"] for record in records)
        raise UserError(f"The run has no figure '{metric}'. {suggestion(metric, metrics)}")
    wanted = {"slice": None} | {key: _as_stored(value) for key, value in keys.items()}
    matches = [record for record in candidates if all(record[key] == wanted[key] for key in wanted)]
    if not matches:
        raise UserError(f"No figure '{metric}' has those keys. The run has:\n{_listed(candidates)}")
    for record in matches:
        if all(_refines(other, record) for other in matches):
            return record
    raise UserError(f"{len(matches)} figures are '{metric}'. Add the keys of one:\n{_listed(matches)}")


def _as_stored(value: Any) -> Any:
    """A class or a slice's value is stored as text, whatever it was in the user's table."""
    if isinstance(value, Mapping):
        return {key: _as_stored(item) for key, item in value.items()}
    if value is None or isinstance(value, str):
        return value
    return str(value).lower()


def _refines(record: Keys, plain: Keys) -> bool:
    """Whether a record has all the keys of another, and at most some refinements more."""
    return all(record[key] == plain[key] or (key in _REFINEMENTS and plain[key] is None) for key in KEYS)


def _listed(records: Sequence[Keys]) -> str:
    """A line for each record, with the keys in which they differ, as they would be typed."""
    differing = [key for key in KEYS if any(record[key] != records[0][key] for record in records)]
    shown = differing or [key for key in KEYS if records[0][key] is not None]
    lines = []
    for record in records[:MOST_LISTED]:
        keys = ", ".join(f"{'class_' if key == 'class' else key}={record[key]!r}" for key in shown)
        lines.append(f"  {keys}: {record['value']}")
    if len(records) > MOST_LISTED:
        lines.append(f"  and {len(records) - MOST_LISTED:,} more, which are in `metrics`")
    return "\n".join(lines)
