"""A drop, its two effects, and the four terms in detail."""

from collections.abc import Iterator, Sequence

from labelprobe.metrics.records import Records
from labelprobe.metrics.shift import EFFECTS, HEADLINE, LEVELS, SHIFT_SCORES, TERM_SCORES, TERMS, Shift
from labelprobe.reporting.figures import waterfall
from labelprobe.reporting.page import UNDEFINED, Block, Cell, Prose, Section, Table, cell, count, number
from labelprobe.reporting.sections.about import INTERVALS, name_of
from labelprobe.reporting.sections.shift_finding import beats_chance, finding

_EFFECTS = (
    "The labels' effect is the same predictions on the same rows, under the aligned labels less under the "
    "target's own. The texts' effect is the rest of the drop. Above zero is a loss. Class shares move "
    "accuracy and macro-F1, even a coin's, so conclusions rest on balanced accuracy."
)
_TERMS = (
    "An accounting in one order. Another order would share the drop out differently, and could reverse a "
    "sign, so no term is a cause."
)


def shift_section(records: Records, shifts: Sequence[Shift]) -> Section:
    blocks = [block for shift in shifts for block in _blocks(records, shift, headline=len(shifts) == 1)]
    return Section("Where the drop comes from", blocks)


def _blocks(records: Records, shift: Shift, headline: bool) -> Iterator[Block]:
    own, source, target = shift.own(records), shift.source[0].corpus.name, shift.target[0].corpus.name
    yield Prose(f"{shift.judge}: {finding(records, shift)}", "finding")
    yield _effect_table(own, shift, f"{shift.judge}: the drop from {source} to {target}", headline)
    found = {name: own.get(name, of=HEADLINE) or {} for name in ("source_score", *EFFECTS, "target_score")}
    defined = all(record["value"] is not None for record in found.values())
    if defined and shift.identified and beats_chance(own.under(of=HEADLINE), shift):
        yield waterfall(
            f"shift-{shift.judge}-{target}",
            f"{shift.judge}: from the source's score to the target's. Whiskers are 95% intervals.",
            name_of(HEADLINE),
            (f"{source}\n{shift.source_labels}", found["source_score"]),
            [(name_of(name), found[name]) for name in reversed(EFFECTS)],
            (f"{target}\n{shift.labels}", found["target_score"]),
        )
    yield _level_table(own, shift, headline)
    terms = [
        [
            f"{name_of(term)} ({first} - {second})",
            *(cell(own.get(term, of=score), signed=True) for score in TERM_SCORES),
        ]
        for term, (first, second) in {"drop": ("S", "T"), **TERMS}.items()
    ]
    header = ["term", *map(name_of, TERM_SCORES)]
    yield Table(f"{shift.judge}: the drop in four terms", header, terms, _TERMS, folded=True)


def _effect_table(records: Records, shift: Shift, title: str, headline: bool) -> Table:
    def estimates(name: str, lead: str) -> list[Cell | str]:
        found = [records.get(name, of=score) or {} for score in SHIFT_SCORES]
        return [lead, count(found[0]["n"]), *(cell(each, signed=True) for each in found)]

    def bounds(name: str) -> list[Cell | str]:
        ends = [
            [records.value(f"{name}_{end}", of=score) for end in ("min", "max")] for score in SHIFT_SCORES
        ]
        spans = [
            Cell(UNDEFINED if None in pair else " to ".join(number(end, signed=True) for end in pair))
            for pair in ends
        ]
        return [f"{name_of(name)}, bounds", count(shift.measures[0]["T"].n), *spans]

    rows, note = [estimates("drop", "drop")], f"{_EFFECTS} {INTERVALS}"
    if shift.identified:
        rows += [estimates(name, name_of(name)) for name in EFFECTS]
    else:
        rows += [bounds(name) for name in EFFECTS]
        rows += [estimates(name, f"{name_of(name)}, if the covered rows are typical") for name in EFFECTS]
        note += " The bounds give the rows left out their worst and their best labels, and have no interval."
    return Table(title, ["", "rows", *map(name_of, SHIFT_SCORES)], rows, note, headline=headline)


def _level_table(records: Records, shift: Shift, headline: bool) -> Table:
    source, target = shift.source[0].corpus.name, shift.target[0].corpus.name
    meanings = {
        "S": f"{source} under {shift.source_labels}",
        "W": "S with the class shares of A",
        "A": f"{target} under {shift.aligned}, on the rows that both label sets cover",
        "K": f"the same rows under {shift.labels}",
        "T": f"{target} under {shift.labels}",
    }
    rows = [
        [
            letter,
            meanings[letter],
            count((records.get(metric, of="accuracy") or {})["n"]),
            *(cell(records.get(metric, of=score)) for score in SHIFT_SCORES),
        ]
        for letter, metric in LEVELS.items()
    ]
    header = ["", "score on", "rows", *map(name_of, SHIFT_SCORES)]
    return Table(f"{shift.judge}: the five scores", header, rows, INTERVALS, folded=not headline)
