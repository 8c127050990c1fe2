"""What can be said of a drop, in words. It rests on balanced accuracy alone."""

from collections.abc import Iterator

from labelprobe.analysis.records import Record, Records, significant
from labelprobe.analysis.shift import EFFECTS, HEADLINE, Shift
from labelprobe.errors import listing
from labelprobe.reporting.page import excludes_zero

_CAUSES = {"labels_effect": "the labels", "texts_effect": "the texts"}


def finding(records: Records, shift: Shift) -> str:
    found = {name: shift.own(records).get(name, of=HEADLINE) or {} for name in ("drop", *EFFECTS)}
    if not shift.measures[0]["K"].n:
        return "The drop can't be split: no row of the target has both labels and a verdict."
    if any(record["value"] is None for record in found.values()):
        return (
            "The drop can't be split: the source, the target and its rows under the aligned labels must have "
            "the same classes, and two at least."
        )
    own = shift.own(records).under(of=HEADLINE)
    if not beats_chance(own, shift):
        return (
            f"On {shift.source[0].corpus.name} its balanced accuracy, "
            f"{_level(own.get('source_score') or {})}, is not clearly better than chance, so it has no skill "
            "whose loss could be explained."
        )
    if _model_labelled(shift) and found["labels_effect"]["low"] is not None:
        said = list(_unsettled(own, shift))
    elif shift.identified:
        said = list(_causes(own, shift))
    else:
        said = list(_bounded(own, shift))
    return " ".join([_change(found["drop"], shift), *said])


def beats_chance(records: Records, shift: Shift) -> bool:
    """On the source. `records` is the view of the headline score."""
    low = (records.get("source_score") or {}).get("low")
    return low is not None and low > 1 / len(shift.measures[0]["S"].true_classes())


def _model_labelled(shift: Shift) -> list[str]:
    return [labels.name for labels in shift.label_sets if labels.model_labelled]


def _level(record: Record) -> str:
    interval = "" if record["low"] is None else f" ({record['low']:z.2f} to {record['high']:z.2f})"
    return f"{record['value']:z.2f}{interval}"


def _size(record: Record) -> str:
    """Without its sign, which the sentence gives in words."""
    if record["value"] >= 0 or record["low"] is None:
        return _level(record | {"value": abs(record["value"])})
    return _level({"value": -record["value"], "low": -record["high"], "high": -record["low"]})


def _change(drop: Record, shift: Shift) -> str:
    route = f"from {shift.source[0].corpus.name} to {shift.target[0].corpus.name}"
    if not excludes_zero(drop):
        return f"Balanced accuracy shows no clear change {route}: its drop is {_level(drop)}."
    return f"Balanced accuracy {'falls' if drop['value'] > 0 else 'rises'} by {_size(drop)} {route}."


def _causes(records: Records, shift: Shift) -> Iterator[str]:
    effects = {name: records.get(name) or {} for name in EFFECTS}
    clear = [name for name in EFFECTS if significant(effects[name])]
    parts = [
        f"{_CAUSES[name]} {'cost' if effects[name]['value'] > 0 else 'give back'} {_size(effects[name])}"
        for name in clear
    ]
    others = [effects[name] for name in EFFECTS if name not in clear]
    if not parts:
        yield "Neither effect can be told from zero."
    elif others and others[0]["low"] is not None:
        yield f"{parts[0].capitalize()}; the rest, {_level(others[0])}, can't be told from zero."
    else:
        yield f"{', and '.join(parts).capitalize()}."
    if shift.aligned != shift.labels and effects["labels_effect"]["low"] is None and not shift.left_out:
        rows = shift.measures[0]["K"].n
        yield f"{shift.aligned} and {shift.labels} agree on all of these {rows:,} rows."
    if shift.left_out:
        yield (
            f"{_coverage(shift)}, and agrees with {shift.labels} on every one. The split takes them to agree "
            "on the others too, which a hand-picked part can't settle."
        )
    if shift.aligned != shift.labels and (by_model := _model_labelled(shift)):
        yield f"With {listing(by_model)} model-labelled, that can't settle whether people would agree too."


def _coverage(shift: Shift) -> str:
    covered, scored = (shift.measures[0][letter].n for letter in "KT")
    return f"{shift.aligned} covers {covered:,} of the target's {scored:,} rows"


def _gain(records: Records, shift: Shift) -> str:
    effect = records.get("labels_effect") or {}
    if not significant(effect):
        return f"no clear difference between {shift.aligned} and {shift.labels}, {_level(effect)}"
    direction = "higher" if effect["value"] > 0 else "lower"
    return f"{_size(effect)} {direction} under {shift.aligned} than under {shift.labels}"


def _unsettled(records: Records, shift: Shift) -> Iterator[str]:
    if shift.identified:
        yield f"The same predictions score {_gain(records, shift)}."
    else:
        yield from _bounded(records, shift, names_causes=False)
    yield (
        f"With {listing(_model_labelled(shift))} model-labelled, this can't settle the cause: a labeller "
        "that shares the judge's mistakes raises its score, whatever the definition. People's labels on a "
        "random sample of the target could."
    )


def _bounded(records: Records, shift: Shift, names_causes: bool = True) -> Iterator[str]:
    bounds = {name: (records.value(f"{name}_min"), records.value(f"{name}_max")) for name in EFFECTS}
    labels, texts = (f"{least:z.2f} to {most:z.2f}" for least, most in bounds.values())
    yield f"{_coverage(shift)}, and on those the same predictions score {_gain(records, shift)}."
    yield (
        "Rows that were hand-picked, or kept for being easy, can't settle the cause on the others, so the "
        f"split is not identified: over all rows, the labels' effect could be anything from {labels}, and "
        f"the texts' from {texts}."
    )
    for name in EFFECTS if names_causes else ():
        effect = records.get(name) or {}
        # A bound is an estimate too, so it must clear zero by as much as the effect's own interval reaches.
        if effect["low"] is not None and bounds[name][0] > effect["value"] - effect["low"]:
            yield f"Whatever the missing labels are, {_CAUSES[name]} cost something."
