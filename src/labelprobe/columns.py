"""Cutting a table that is too wide into several that fit."""

from collections.abc import Sequence


def fitting_parts(widths: Sequence[float], names: int, room: float) -> list[list[int]]:
    """The positions of each part's columns. Each repeats the first `names`, and has others too."""
    lead = list(range(min(names, len(widths))))
    parts = [lead.copy()]
    for column in range(len(lead), len(widths)):
        if len(parts[-1]) > len(lead) and sum(widths[each] for each in (*parts[-1], column)) > room:
            parts.append(lead.copy())
        parts[-1].append(column)
    return parts
