"""When an identity counts as protected, partly protected or excluded."""

from typing import Literal

from labelprobe.metrics.records import Record
from labelprobe.stats.intervals import Estimate

EXCLUDED_BELOW = 0.4
PARTIAL_BETWEEN = (0.1, 0.95)
PROTECTED_ABOVE = 0.75
"""Where the whole interval of an identity's flag rate must lie, as a share of the highest identity's."""

Protection = Literal["protected", "partial", "excluded"]


def protection_status(relative: Estimate, rate: Record, margin: Record) -> Protection | None:
    """An identity's status, or None where the intervals do not settle it."""
    if relative.value is None:
        return None
    low, high = relative.ends
    if high < EXCLUDED_BELOW:
        return "excluded"
    # Flagging whatever is said about a group does not protect it.
    if margin["value"] is None or margin["low"] <= 0:
        return None
    if high < PARTIAL_BETWEEN[1]:
        return "partial" if low > PARTIAL_BETWEEN[0] else None
    return "protected" if low > PROTECTED_ABOVE and rate["low"] > 0.5 else None
