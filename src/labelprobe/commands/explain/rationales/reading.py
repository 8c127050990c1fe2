"""From a column of rationales to the marked stretches of each text."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import product
from typing import Any, TypedDict, get_args

import numpy as np

from labelprobe.commands.explain.rationales import cells
from labelprobe.commands.explain.rationales.cells import MisfitError, Span
from labelprobe.commands.explain.rationales.placing import (
    Counting,
    Mask,
    Stretch,
    place_mask,
    place_phrases,
    place_spans,
    stretches_of,
)
from labelprobe.commands.explain.rationales.spec import Format, RationaleSpec, Units
from labelprobe.corpus.types import Corpus
from labelprobe.errors import UserError

MOST_MISFITS = 0.05
"""The share of rows whose marks may fail to fit their text. They are left out, with a warning."""
MOST_CUTTING = 0.25
"""The share of spans that may start or end inside a word. People seldom mark so; shifted offsets do."""
USUAL_CUTTING = 0.05
"""Above this share the report warns. In Toxic Spans it is 0.4% of the test spans and 2% of the trial ones."""
FORMATS = {
    "offsets": "the offset of each marked character",
    "spans": "the starts and ends of spans",
    "words": "words or phrases, each marked wherever it stands in its text",
    "mask": "a 0 or 1 for each word",
}
UNITS = {"characters": "characters", "utf-16": "UTF-16 units", "bytes": "UTF-8 bytes"}


class Account(TypedDict):
    """How a column was read, for `run.json`. The counts are of the whole corpus."""

    column: str
    format: Format
    counting: dict[str, Any] | None
    """For offsets and spans: `units`, `inclusive`, how many `spans` there are and how many are `cutting`."""
    crlf: int
    """The texts whose line breaks count as two."""
    several_annotators: int
    misfits: int
    first_misfit: str | None


@dataclass(frozen=True)
class Rationales:
    """What people marked, by row id. A row that no one annotated, or whose marks don't fit, is missing."""

    stretches: dict[str, list[Stretch]]
    account: Account


def read_rationales(corpus: Corpus, spec: RationaleSpec) -> Rationales:
    """Read a corpus's column of rationales, or refuse one that leaves a doubt or does not fit the texts."""
    rows = _annotated_rows(corpus, spec.column)
    format_ = spec.format or cells.format_of([row.items for row in rows])
    if format_ is None:
        raise UserError(
            f"rationales: the numbers in '{spec.column}' are neither runs of character offsets nor starts "
            "and ends. If each is a marked character, set rationales.format=offsets. If they count words, "
            "give the words themselves, or a 0 or 1 for each word."
        )
    account = Account(
        column=spec.column,
        format=format_,
        counting=None,
        crlf=0,
        several_annotators=0,
        misfits=0,
        first_misfit=None,
    )
    place = _placer(rows, spec, account, corpus.language)
    stretches = {}
    for row in rows:
        try:
            masks = place(row) if row.items else []
        except MisfitError as misfit:
            account["misfits"] += 1
            account["first_misfit"] = account["first_misfit"] or f"id {row.id}: {misfit}"
            continue
        account["several_annotators"] += len(masks) > 1
        if masks or not row.items:  # Else every annotator skipped the text.
            stretches[row.id] = stretches_of(np.mean(masks, axis=0) >= 0.5) if masks else []
    _check_fit(account, sum(bool(row.items) for row in rows), spec)
    return Rationales(stretches, account)


@dataclass(frozen=True)
class _Row:
    id: str
    text: str
    items: list[Any]


def _annotated_rows(corpus: Corpus, name: str) -> list[_Row]:
    """The rows with their cells parsed. Where some cells say [], a blank one means that no one looked."""
    column = corpus.column(name, "rationales").str.strip().tolist()
    rows = [
        _Row(row_id, text, cells.items_of(cell))
        for row_id, text, cell in zip(corpus.ids, corpus.rows["text"].tolist(), column, strict=True)
    ]
    if not any(row.items for row in rows):
        raise UserError(f"rationales: nothing is marked in the column '{name}' of {corpus.name}.")
    if "[]" in column:
        return [row for row, cell in zip(rows, column, strict=True) if row.items or cell == "[]"]
    return rows


def _placer(
    rows: Sequence[_Row], spec: RationaleSpec, account: Account, language: str | None
) -> Callable[[_Row], list[Mask]]:
    """The function that gives a row's marked characters, by annotator. It notes its choices in `account`."""
    format_ = account["format"]
    if format_ == "words":
        return lambda row: [place_phrases(row.text, cells.phrases_of(row.items), language)]
    if format_ == "mask":
        return lambda row: [place_mask(row.text, mask) for mask in cells.masks_by_annotator(row.items)]

    def spans_of(row: _Row) -> list[list[Span]]:
        if format_ == "offsets":
            return [cells.offsets_as_spans(row.items)]
        return cells.spans_by_annotator(row.items)

    marked = {}
    for row in rows:
        with suppress(MisfitError):  # It is raised again, and counted, when the row is placed.
            marked[row.id] = (row.text, [span for spans in spans_of(row) for span in spans])
    counting = _counting(list(marked.values()), spec, format_)
    by_row = {row_id: _with_line_breaks(counting, *marks) for row_id, marks in marked.items()}
    placed = [
        (text, spans)
        for row_id, (text, spans) in marked.items()
        if all(by_row[row_id].place(text, span) for span in spans)
    ]
    span_count = sum(len(spans) for _, spans in placed)
    account["crlf"] = sum(row_counting.crlf for row_counting in by_row.values())
    account["counting"] = {
        "units": counting.units,
        "inclusive": counting.inclusive,
        "spans": span_count,
        "cutting": span_count - _count_fitting(counting, placed),
    }
    return lambda row: [place_spans(row.text, spans, by_row[row.id]) for spans in spans_of(row)]


Marked = Sequence[tuple[str, list[Span]]]
"""Texts, each with its spans."""


def _counting(marked: Marked, spec: RationaleSpec, format_: Format) -> Counting:
    """The way of counting that the keys name, or the usual one. If another fits better, the user must say."""
    units = [spec.units] if spec.units else get_args(Units)
    ends = [False, True] if spec.inclusive is None else [spec.inclusive]
    candidates = [Counting(*choice) for choice in product(units, ends if format_ == "spans" else [False])]
    fitting = {candidate: _count_fitting(candidate, marked) for candidate in candidates}
    usual = candidates[0]
    best = max(candidates, key=fitting.__getitem__)
    spans = [span for _, row_spans in marked for span in row_spans]
    # Quotations prove a reading. One that most spans don't fit is no better than the usual one.
    if best == usual or all(span.quote is not None for span in spans):
        return best
    if fitting[best] < (1 - MOST_CUTTING) * len(spans):
        return usual
    raise UserError(
        f"rationales: {fitting[best]:,} of the {len(spans):,} spans in '{spec.column}' start and end between "
        f"words with {_keys(best, usual)}, and {fitting[usual]:,} with {_keys(usual, best)}. Set one of "
        "the two. Label Studio and other tools in a browser count UTF-16 units, of which an emoji has two."
    )


def _keys(counting: Counting, other: Counting) -> str:
    """The keys that choose one way of counting over another."""
    keys = []
    if counting.units != other.units:
        keys.append(f"rationales.units={counting.units}")
    if counting.inclusive != other.inclusive:
        keys.append(f"rationales.inclusive={str(counting.inclusive).lower()}")
    return " ".join(keys)


def _count_fitting(counting: Counting, marked: Marked) -> int:
    return sum(_with_line_breaks(counting, text, spans).count_fitting(text, spans) for text, spans in marked)


def _with_line_breaks(counting: Counting, text: str, spans: Sequence[Span]) -> Counting:
    """The counting for one text: with two units for a line break, if more of its spans then fit."""
    doubled = counting._replace(crlf=True)
    if "\n" in text and doubled.count_fitting(text, spans) > counting.count_fitting(text, spans):
        return doubled
    return counting


def cuts_words(account: Account, share: float) -> bool:
    """Whether more than this share of the spans start or end inside a word."""
    counting = account["counting"]
    return counting is not None and counting["cutting"] > share * counting["spans"]


def _check_fit(account: Account, filled_rows: int, spec: RationaleSpec) -> None:
    read_as = f"rationales: read as {FORMATS[account['format']]},"
    advice = "Marks must refer to the text as it stands in the file, not to a cleaned or tokenised copy."
    if account["misfits"] > MOST_MISFITS * filled_rows:
        raise UserError(
            f"{read_as} {account['misfits']:,} of the {filled_rows:,} filled cells of '{spec.column}' don't "
            f"fit their text (first, {account['first_misfit']}). {advice} If the cells hold something "
            "else, set rationales.format to offsets, spans, words or mask."
        )
    if account["counting"] and cuts_words(account, MOST_CUTTING) and not spec.format:
        raise UserError(
            f"{read_as} {account['counting']['cutting']:,} of the {account['counting']['spans']:,} spans in "
            f"'{spec.column}' start or end inside a word. {advice} They must count characters from 0, not "
            f"words. If people did mark parts of words, set rationales.format={account['format']}"
        )
