"""The steering of a judge by each definition, in words and as a table."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from labelprobe.commands.definitions.metrics.steering import MATCHED
from labelprobe.commands.definitions.page.cells import CORRECTED_P, adjusted_p
from labelprobe.metrics.records import Record, Records, significant
from labelprobe.reporting.page import Block, Cell, Prose, Table, cell


@dataclass(frozen=True)
class _Steering:
    """The records of a definition's steering for one kind of exclusion."""

    definition: str
    raw: Record
    placebo: Record | None
    tested: Record
    """Net of the placebo, where there is one. So are those below."""
    d_prime: Record
    """Empty where there is none."""
    false_flags: Record | None
    matched: Record | None


def _look_up_steering(views: Mapping[str, Records], placebo: str | None) -> Iterator[_Steering]:
    """Each definition's steering. `placebo` is None if the judge has no verdicts under one."""
    metric = "steering" if placebo is None else "net_steering"
    for name, view in views.items():
        for raw in view.select("steering", slice=None):
            effects = view.under(of=raw["of"], against=placebo)
            yield _Steering(
                definition=name,
                raw=raw,
                placebo=effects.get("placebo_steering"),
                tested=effects.get(metric) or raw,
                d_prime=effects.get(f"{metric}_d_prime") or {},
                false_flags=view.get("false_flag_change", against=placebo),
                matched=effects.get(metric, slice=MATCHED),
            )


def steering_blocks(judge: str, views: Mapping[str, Records], placebo: str | None) -> Iterator[Block]:
    """The table of a judge's steering, after its finding or a warning that there is no placebo."""
    control = placebo if placebo in views else None
    effects = list(_look_up_steering(views, control))
    if effects and control is not None:
        yield _steering_finding(judge, effects)
    elif effects:
        advice = f"Add them as conditioned.{placebo}=..." if placebo else "Name one: placebo=NAME"
        yield Prose(
            f"{judge} has no verdicts under a placebo, so its steering includes what any definition "
            f"would do. {advice}",
            "warning",
        )
    yield _steering_table(judge, effects, control)


def _steering_finding(judge: str, effects: Sequence[_Steering]) -> Prose:
    """The significant effects, of which only those where d' moves the same way count as shown."""
    shown = []
    threshold_only = []
    for effect in effects:
        if not significant(effect.tested):
            continue
        size = f"{effect.definition} ({effect.raw['of']}) {100 * effect.tested['value']:+.1f} points"
        if effect.false_flags and effect.false_flags["value"] is not None:
            size += f", while false flags change by {100 * effect.false_flags['value']:+z.1f}"
        if significant(effect.d_prime) and effect.d_prime["value"] * effect.tested["value"] > 0:
            shown.append(size)
        else:
            threshold_only.append(size)
    sizes = "; ".join(shown) or "none is shown"
    finding = f"Steering of {judge} towards a definition's exclusions, net of the placebo: {sizes}."
    if threshold_only:
        finding += (
            f" The gap moves under {'; '.join(threshold_only)}. But d' does not clearly move with it, or is "
            "undefined as a flag rate is 0 or 1, so a changed threshold for all texts could do that."
        )
    return Prose(finding, "finding")


def _steering_table(judge: str, effects: Sequence[_Steering], placebo: str | None) -> Table:
    rows: list[list[Cell | str]] = []
    for effect in effects:
        row: list[Cell | str] = [effect.definition, effect.raw["of"], cell(effect.raw, signed=True)]
        if placebo is not None:
            row += [cell(effect.placebo, signed=True), cell(effect.tested, signed=True)]
        row += [adjusted_p(effect.tested), cell(effect.d_prime, signed=True), adjusted_p(effect.d_prime)]
        row += [cell(effect.false_flags, signed=True), cell(effect.matched, signed=True)]
        rows.append(row)
    note = (
        "How much wider the gap in flag rate grows between the attacks that a definition covers and those "
        "that it excludes, for their targets or for their content. A judge that only moves its threshold "
        "changes that gap and its false flags, but not d', the gap between the two rates' normal quantiles. "
        "That holds if its errors are like normal noise. Steering is claimed where both move. The last "
        "column repeats the effect on matched templates alone."
    )
    header = ["definition", "excludes", "steering"]
    if placebo is not None:
        header += [f"placebo ({placebo})", "net"]
    header += [CORRECTED_P, "in d'", CORRECTED_P, "false flags", "matched"]
    return Table(f"Steering of {judge}", header, rows, note, headline=True)
