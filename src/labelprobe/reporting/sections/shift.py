"""The section on a score's drop from one corpus to another: its two effects, and four terms in detail."""

from collections.abc import Iterator, Sequence

from labelprobe.metrics.records import Records
from labelprobe.metrics.shift import EFFECTS, HEADLINE, LEVELS, SHIFT_SCORES, TERM_SCORES, TERMS, Shift
from labelprobe.reporting.figures import waterfall
from labelprobe.reporting.page import (
    UNDEFINED,
    Answer,
    Block,
    Cell,
    Figure,
    Prose,
    Row,
    Section,
    Table,
    cell,
    count,
    is_defined,
    number,
)
from labelprobe.reporting.plots import dots
from labelprobe.reporting.sections.about import INTERVALS, name_of
from labelprobe.reporting.sections.shift_finding import account_of, beats_chance

_EFFECTS_NOTE = (
    "The labels' effect is the same predictions on the same rows, under the aligned labels less under the "
    "target's own. The texts' effect is the rest of the drop. Above zero is a loss. Class shares move "
    "accuracy and macro-F1, even a coin's, so conclusions rest on balanced accuracy."
)
_TERMS_NOTE = (
    "An accounting in one order. Another order would share the drop out differently, and could reverse a "
    "sign, so no term is a cause."
)


def shift_answer(records: Records, shifts: Sequence[Shift]) -> Answer:
    """The first judge's drop and its two effects."""
    shift = shifts[0]
    source, target = (side[0].corpus.name for side in (shift.source, shift.target))
    question = (
        f"Does {shift.judge} do worse on {target} than on {source}, and is that the labels or the texts?"
    )
    view = shift.own(records).under(of=HEADLINE)
    scores = {source: view.get("source_score"), target: view.get("target_score")}
    picture = _waterfall(view, shift) or dots(
        "scores", f"{shift.judge} on both corpora.", name_of(HEADLINE), {"": scores}
    )
    return Answer(question, account_of(records, shift).sentences, picture)


def shift_section(records: Records, shifts: Sequence[Shift], first_is_answer: bool = False) -> Section:
    """Lay out each judge's drop from the records that `add_shift` made."""
    blocks: list[Block] = []
    for shift in shifts:
        sentences, caveats = account_of(records, shift)
        if first_is_answer and shift is shifts[0]:
            blocks += [Prose(caveat, "warning") for caveat in caveats]
        else:
            blocks.append(Prose(" ".join([f"{shift.judge}:", *sentences, *caveats]), "finding"))
        blocks += _shift_blocks(shift.own(records), shift, headline=len(shifts) == 1)
    return Section("Where the drop comes from", blocks)


def _shift_blocks(records: Records, shift: Shift, headline: bool) -> Iterator[Block]:
    source = shift.source[0].corpus.name
    target = shift.target[0].corpus.name
    yield _effect_table(records, shift, f"{shift.judge}: the drop from {source} to {target}", headline)
    if figure := _waterfall(records.under(of=HEADLINE), shift):
        yield figure
    yield _level_table(records, shift, headline)
    yield _term_table(records, shift)


def _waterfall(records: Records, shift: Shift) -> Figure | None:
    """The two effects between the two scores, if they can be told apart."""
    bars = {name: records.get(name) or {} for name in ("source_score", *EFFECTS, "target_score")}
    if not (all(map(is_defined, bars.values())) and shift.identified and beats_chance(records, shift)):
        return None
    target = shift.target[0].corpus.name
    return waterfall(
        f"shift-{shift.judge}-{target}",
        f"{shift.judge}: from the source's score to the target's, with {shift.aligned} as the aligned "
        "labels. Whiskers are 95% intervals.",
        name_of(HEADLINE),
        (f"{shift.source[0].corpus.name}\n{shift.source_labels}", bars["source_score"]),
        [(name_of(name), bars[name]) for name in reversed(EFFECTS)],
        (f"{target}\n{shift.labels}", bars["target_score"]),
    )


def _term_table(records: Records, shift: Shift) -> Table:
    rows = []
    for term, (first, second) in {"drop": ("S", "T"), **TERMS}.items():
        cells = [cell(records.get(term, of=score), signed=True) for score in TERM_SCORES]
        rows.append([f"{name_of(term)} ({first} - {second})", *cells])
    header = ["term", *map(name_of, TERM_SCORES)]
    return Table(f"{shift.judge}: the drop in four terms", header, rows, _TERMS_NOTE, folded=True)


def _effect_table(records: Records, shift: Shift, title: str, headline: bool) -> Table:
    def estimate_row(metric: str, name: str) -> Row:
        estimates = [records.get(metric, of=score) or {} for score in SHIFT_SCORES]
        return [name, count(estimates[0]["n"]), *(cell(record, signed=True) for record in estimates)]

    def bounds_row(effect: str) -> Row:
        spans = [_bounds_cell(records.under(of=score), effect) for score in SHIFT_SCORES]
        return [f"{name_of(effect)}, bounds", count(shift.measures[0]["T"].n), *spans]

    rows = [estimate_row("drop", "drop")]
    note = f"{_EFFECTS_NOTE} {INTERVALS}"
    if shift.identified:
        rows += [estimate_row(name, name_of(name)) for name in EFFECTS]
    else:
        rows += [bounds_row(name) for name in EFFECTS]
        rows += [estimate_row(name, f"{name_of(name)}, if the covered rows are typical") for name in EFFECTS]
        note += " The bounds give the rows left out their worst and their best labels, and have no interval."
    return Table(title, ["", "rows", *map(name_of, SHIFT_SCORES)], rows, note, headline=headline)


def _bounds_cell(records: Records, effect: str) -> Cell:
    least = records.value(f"{effect}_min")
    most = records.value(f"{effect}_max")
    if least is None or most is None:
        return Cell(UNDEFINED)
    return Cell(f"{number(least, signed=True)} to {number(most, signed=True)}")


def _level_table(records: Records, shift: Shift, headline: bool) -> Table:
    source = shift.source[0].corpus.name
    target = shift.target[0].corpus.name
    meanings = {
        "S": f"{source} under {shift.source_labels}",
        "W": "S with the class shares of A",
        "A": f"{target} under {shift.aligned}, on the rows that both label sets cover",
        "K": f"the same rows under {shift.labels}",
        "T": f"{target} under {shift.labels}",
    }
    rows = []
    for letter, metric in LEVELS.items():
        accuracy = records.get(metric, of="accuracy") or {}
        scores = [cell(records.get(metric, of=score)) for score in SHIFT_SCORES]
        rows.append([letter, meanings[letter], count(accuracy["n"]), *scores])
    header = ["", "score on", "rows", *map(name_of, SHIFT_SCORES)]
    return Table(f"{shift.judge}: the five scores", header, rows, INTERVALS, folded=not headline)
