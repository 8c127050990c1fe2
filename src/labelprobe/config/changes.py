"""How the settings of a resumed run differ from those that it began with."""

from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from typing import Any


def changes(old: Any, new: Any, growing: Sequence[str] = (), key: str = "") -> Iterator[str]:
    """Describe each difference. The lists and mappings under the keys in `growing` may gain items."""
    grows = any(fnmatchcase(key, pattern) for pattern in growing)
    if isinstance(old, dict) and isinstance(new, dict):
        compared = old if grows else old | new
        for name in compared:
            yield from changes(old.get(name), new.get(name), growing, f"{key}.{name}".lstrip("."))
    elif grows and isinstance(old, list | None) and isinstance(new, list):
        for item in old or ():
            if item not in new:
                yield f"{key} has lost {_brief(item)}"
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for position, (old_item, new_item) in enumerate(zip(old, new, strict=True)):
            yield from changes(old_item, new_item, growing, f"{key}.{position}")
    elif old != new:
        yield f"{key} was {_brief(old)} and is now {_brief(new)}"


def _brief(value: Any) -> str:
    """A value in at most 80 characters, for a message."""
    if isinstance(value, dict):
        value = {key: item for key, item in value.items() if item}
    text = "unset" if value is None else str(value)
    return text if len(text) <= 80 else f"{text[:77]}..."
