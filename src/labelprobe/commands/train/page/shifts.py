"""The drops in score from one corpus to another that the config asks the report to account for."""

from dataclasses import replace
from typing import Any

from labelprobe.metrics.records import Records
from labelprobe.metrics.results import Results
from labelprobe.metrics.shift import Shift, add_shift, distinct_fits
from labelprobe.metrics.variants import ShiftSource
from labelprobe.reporting.page import Section
from labelprobe.reporting.sections.shift import shift_section


def account_for_shifts(results: Results, records: Records) -> Section:
    """Record each planned shift, once per arm that it applies to, and return the section on them."""
    planned = results.run.info["shifts"]
    shifts = []
    for spec in planned:
        # Of several outputs, the one that learnt the source's labels is followed to the target.
        tasks = (None, spec["source_labels"])
        followed = replace(results, judged=[judged for judged in results.judged if judged.task in tasks])
        targets = followed.arms(spec["target"])
        for arm, seeds in followed.arms(spec["source"]).items():
            if not _applies(spec, results.judges[seeds[0].judge], results):
                continue
            shift = Shift(
                arm,
                distinct_fits(results, seeds),
                spec["source_labels"],
                distinct_fits(results, targets[arm]),
                spec["labels"],
                spec["aligned"],
                _variant(spec, planned),
            )
            add_shift(records, shift)
            shifts.append(shift)
    return shift_section(records, shifts)


def _applies(spec: dict[str, Any], judge: dict[str, Any], results: Results) -> bool:
    """Whether the judge was trained on one of the shift's mixes. A baseline counts only if all are such."""
    has_models = not all(other.get("baseline") for other in results.judges.values())
    if judge.get("baseline") and has_models:
        return False
    return judge.get("mix", "") in spec["mixes"]


def _variant(spec: dict[str, Any], planned: list[dict[str, Any]]) -> ShiftSource | None:
    """What tells a shift's records from those of other shifts to the same target, if there are any.

    Two such shifts differ only in their source, which no other key of a record holds.
    """
    targets = [(other["target"], other["labels"], other["aligned"]) for other in planned]
    if targets.count((spec["target"], spec["labels"], spec["aligned"])) > 1:
        return ShiftSource(f"from {spec['source']} {spec['source_labels']}")
    return None
