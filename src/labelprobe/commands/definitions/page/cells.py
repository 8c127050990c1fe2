"""The column of corrected p values, which several tables share."""

from labelprobe.metrics.records import Record
from labelprobe.reporting.page import Cell, p_value

CORRECTED_P = "p (Holm)"


def adjusted_p(record: Record | None) -> Cell:
    """The cell of a record's Holm-corrected p."""
    return p_value(record["p_adjusted"] if record else None)
