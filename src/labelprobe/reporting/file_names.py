"""Names for the files of tables and figures."""

import re
from collections.abc import Iterable


def distinct_stems(titles: Iterable[str], longest: int) -> list[str]:
    """A file's stem for each title. No two are the same, even to a system that ignores letter case."""
    stems: list[str] = []
    taken: set[str] = set()
    for title in titles:
        stem = re.sub(r"[^\w-]+", "-", title).strip("-")[:longest].rstrip("-") or "untitled"
        while stem.casefold() in taken:
            stem += f"-{len(stems) + 1}"
        stems.append(stem)
        taken.add(stem.casefold())
    return stems
