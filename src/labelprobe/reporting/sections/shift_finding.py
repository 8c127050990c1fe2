"""What can be said of a drop, in words. It rests on balanced accuracy alone."""

from collections.abc import Iterator

from labelprobe.errors import listing
from labelprobe.metrics.records import Record, Records, significant
from labelprobe.metrics.shift import EFFECTS, HEADLINE, Shift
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
    if doubts := list(_doubtful_labels(shift)):
        said = [*_without_causes(own, shift), *doubts]
    elif shift.identified:
        said = list(_causes(own, shift))
    else:
        said = list(_bounded(own, shift))
    return " ".join([_change(found["drop"], shift), *said, *_unscored(shift)])


def beats_chance(records: Records, shift: Shift) -> bool:
    """On the source. `records` is the view of the headline score."""
    low = (records.get("source_score") or {}).get("low")
    return low is not None and low > 1 / len(shift.measures[0]["S"].true_classes())


def _doubtful_labels(shift: Shift) -> Iterator[str]:
    """Why these label sets can settle no cause."""
    label_sets = (shift.source[0].corpus.labels[shift.source_labels], *shift.label_sets)
    if names := dict.fromkeys(each.name for each in label_sets if each.model_labelled):
        yield (
            f"With {listing(names)} model-labelled, this can't settle the cause: a labeller that shares the "
            "judge's mistakes raises its score, whatever the definition. People's labels on a random sample "
            "could."
        )
    elif names := dict.fromkeys(each.name for each in label_sets if each.reviewed):
        yield (
            f"With {listing(names)} reviewed on hand-picked rows, this can't settle the cause: a second look "
            "at the disputed rows alone moves the score, whatever the definition. New labels on a random "
            "sample could."
        )


def _unscored(shift: Shift) -> Iterator[str]:
    corpora = {"S": shift.source[0].corpus.name, "T": shift.target[0].corpus.name}
    counts = [f"{rows.sum():,} in {corpora[letter]}" for letter, rows in shift.unscored.items() if rows.any()]
    if counts:
        yield (
            f"Rows without a label or a verdict count in no score ({', '.join(counts)}), and leaving out "
            "hard rows raises a score."
        )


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
    texts = effects["texts_effect"]
    in_doubt = "texts_effect" in clear and min(abs(texts["low"]), abs(texts["high"])) < shift.texts_doubt
    parts = [
        f"{_CAUSES[name]} {'cost' if effects[name]['value'] > 0 else 'give back'} {_size(effects[name])}"
        for name in clear
        if not (in_doubt and name == "texts_effect")
    ]
    others = [effects[name] for name in EFFECTS if name not in clear]
    if in_doubt:
        lead = f"{parts[0].capitalize()}. The rest, {_level(texts)}," if parts else "That"
        yield f"{lead} may come from the texts or from the rows left out."
    elif not parts:
        yield "Neither effect can be told from zero."
    elif others and others[0]["low"] is not None:
        yield f"{parts[0].capitalize()}; the rest, {_level(others[0])}, can't be told from zero."
    else:
        yield f"{', and '.join(parts).capitalize()}."
    yield from _agreement(records, shift)


def _agreement(records: Records, shift: Shift) -> Iterator[str]:
    if shift.left_out:
        yield (
            f"{_coverage(shift)}, and agrees with {shift.labels} on every one. The split takes them to agree "
            "on the others too, which a hand-picked part can't settle; after a random one, up to "
            f"{shift.may_differ:.1%} could still differ."
        )
    elif shift.aligned != shift.labels and (records.get("labels_effect") or {})["low"] is None:
        yield f"{shift.aligned} and {shift.labels} agree on all of these {shift.measures[0]['K'].n:,} rows."


def _coverage(shift: Shift) -> str:
    covered, scored = (shift.measures[0][letter].n for letter in "KT")
    return f"{shift.aligned} covers {covered:,} of the target's {scored:,} rows"


def _gain(records: Records, shift: Shift) -> str:
    effect = records.get("labels_effect") or {}
    if not significant(effect):
        return f"not clearly differently under {shift.aligned} and {shift.labels}: {_level(effect)}"
    direction = "higher" if effect["value"] > 0 else "lower"
    return f"{_size(effect)} {direction} under {shift.aligned} than under {shift.labels}"


def _without_causes(records: Records, shift: Shift) -> Iterator[str]:
    if not shift.identified:
        yield from _bounded(records, shift, names_causes=False)
    elif (records.get("labels_effect") or {})["low"] is None:
        yield from _agreement(records, shift)
    else:
        yield f"The same predictions score {_gain(records, shift)}."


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
        doubt = shift.texts_doubt if any(rows.any() for rows in shift.unscored.values()) else 0
        if effect["low"] is not None and bounds[name][0] > effect["value"] - effect["low"] + doubt:
            yield f"Whatever the missing labels are, {_CAUSES[name]} cost something."
