"""A report as plain data. Every string in it is text: each writer escapes it for its own format."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import Any, Literal, TypeGuard

import pandas as pd

from labelprobe.metrics.records import Record
from labelprobe.reporting.row_table import RowTable

UNDEFINED = "–"


@dataclass(frozen=True)
class Cell:
    """One cell of a table."""

    text: str
    value: float | None = None
    """What a spreadsheet holds in place of the text."""
    detail: str = ""
    """Small print, such as an interval."""
    shade: float | None = None
    """From 0 to 1, for a heat map."""
    ends: tuple[float, float] | None = None
    """Those of its 95% interval, which `detail` then shows."""
    n: int | None = None
    """How many rows, or whatever else was counted, the figure is of."""


def number(value: float | None, signed: bool = False) -> str:
    """A number as text: an integer with thousands separators, a float to three places, None as a dash."""
    if value is None:
        return UNDEFINED
    if isinstance(value, int):
        return f"{value:,}"
    return f"{value:+z.3f}" if signed else f"{value:z.3f}"


def cell(record: Record | None, shaded: bool = False, signed: bool = False) -> Cell:
    """A cell for a record's value, with its interval in small print."""
    if record is None or record["value"] is None:
        return Cell(UNDEFINED)
    value = record["value"]
    ends = [end for end in (record["low"], record["high"]) if end is not None]
    if isinstance(value, int):
        ends = [round(end) for end in ends]
    interval = " to ".join(map(number, ends))
    shade = value if shaded else None
    return Cell(number(value, signed), value, interval, shade, tuple(ends) or None, record.get("n"))


def with_interval(record: Record | None, places: int = 2, beside: float | None = None) -> str:
    """A record's value for a sentence, with its interval in brackets.

    If it is held against a value `beside`, it gets the places that show on which side each end lies.
    """
    if record is None or record["value"] is None:
        return "undefined"
    ends = [end for end in (record["low"], record["high"]) if end is not None and end != beside]
    while (
        beside is not None and places < 4 and any(round(end, places) == round(beside, places) for end in ends)
    ):
        places += 1
    value = f"{record['value']:z.{places}f}"
    if record["low"] is None:
        return value
    return f"{value} ({record['low']:z.{places}f} to {record['high']:z.{places}f})"


def as_percent(record: Record) -> str:
    """A share for a sentence, with its interval in brackets."""
    value = f"{record['value']:.1%}"
    return value if record["low"] is None else f"{value} ({record['low']:.1%} to {record['high']:.1%})"


def is_defined(record: Record | None) -> TypeGuard[Record]:
    return record is not None and record.get("value") is not None


def magnitude(record: Record, places: int = 2) -> str:
    """A value and its interval without the sign, for a sentence that gives that in words."""
    if record["value"] < 0 and record["low"] is not None:
        record = record | {"low": -record["high"], "high": -record["low"]}
    return with_interval(record | {"value": abs(record["value"])}, places, beside=0)


def excludes_zero(record: Record | None) -> bool:
    """Whether a record's interval lies wholly on one side of zero.

    False for an undefined figure, and for an identity, which has no interval.
    """
    return record is not None and record["low"] is not None and not record["low"] <= 0 <= record["high"]


def count(value: int | None) -> Cell:
    """A cell for a whole number."""
    return Cell(number(value), value)


def p_value(value: float | None) -> Cell:
    """A cell for a p-value, which reads "<0.001" if it is too small for three places."""
    if value is not None and value < 0.001:
        return Cell("<0.001", value)
    return Cell(number(value), value)


Row = list[Cell | str]


def _as_cell(entry: object) -> Cell:
    return entry if isinstance(entry, Cell) else Cell(str(entry))


@dataclass(frozen=True)
class Table:
    """A titled table with a note under it."""

    title: str
    header: Sequence[Sequence[str]]
    """One name per column; tuples give levels, of which equal neighbours are joined."""
    rows: Sequence[Sequence[object]]
    """Cells, or plain text."""
    note: str = ""
    headline: bool = False
    """It is evidence for the answer, and is printed in the terminal. The others are folded away."""
    folded: bool = False
    sensitive: bool = False
    """Holds words of the corpus, so it stands behind the content warning and stays out of `tables.tex`."""

    def cells(self) -> list[list[Cell]]:
        """The rows, with plain text turned into cells."""
        return [[_as_cell(entry) for entry in row] for row in self.rows]

    def paths(self) -> list[tuple[str, ...]]:
        """Each column's name at every level of the header."""
        paths = [(name,) if isinstance(name, str) else tuple(name) for name in self.header]
        depth = max(map(len, paths))
        return [("",) * (depth - len(path)) + path for path in paths]

    def levels(self) -> list[list[tuple[str, int]]]:
        """The rows of the header, as each name with the number of columns that it spans."""
        paths = self.paths()
        levels = []
        for depth in range(1, len(paths[0])):
            runs = groupby(path[:depth] for path in paths)
            levels.append([(prefix[-1], len(list(run))) for prefix, run in runs])
        levels.append([(path[-1], 1) for path in paths])
        return levels

    def name_columns(self) -> int:
        """How many columns at the left say what a row is about."""
        numeric = self.numeric()
        return max(1, numeric.index(True) if any(numeric) else 1)

    def numeric(self) -> list[bool]:
        """Whether each column holds figures, which are aligned to the right."""
        return [any(isinstance(row[column], Cell) for row in self.rows) for column in range(len(self.header))]


@dataclass(frozen=True)
class Prose:
    """A paragraph."""

    text: str
    tone: Literal["plain", "finding", "warning"] = "plain"
    """Findings and warnings are also printed in the terminal."""


@dataclass(frozen=True)
class Figure:
    """A captioned plot, which is drawn only when the report is written."""

    name: str
    caption: str
    draw: Callable[[Any], None] = field(compare=False)
    """Draws on the matplotlib figure that it is given, and sets its size."""


@dataclass(frozen=True)
class Texts:
    """Texts of a corpus, each with a caption, folded behind the content warning."""

    title: str
    items: Sequence[tuple[str, str]]


@dataclass(frozen=True)
class Widget:
    """A block that only the HTML page shows, laid out by a template of its own, which reads `block.data`.

    It holds texts of the corpus.
    """

    template: str
    data: Any


Block = Table | Prose | Figure | Texts | Widget


@dataclass(frozen=True)
class Section:
    """A heading and the blocks under it."""

    title: str
    blocks: Sequence[Block]


@dataclass(frozen=True)
class Answer:
    """What a report opens on, together with all of its warnings."""

    question: str
    sentences: Sequence[str]
    picture: Figure | None = None
    """None only where there is no figure to draw."""
    texts: Texts | None = None
    """A few that show the answer."""
    terms: Mapping[str, str] = field(default_factory=dict)
    """What the names in it mean, beyond the terms of every report."""

    @property
    def text(self) -> str:
        return " ".join(self.sentences)


@dataclass(frozen=True)
class Page:
    """A whole report: what a command's `present` returns, and what every writer reads."""

    title: str
    answer: Answer
    sections: Sequence[Section]
    sheets: dict[str, pd.DataFrame] = field(default_factory=dict)
    """Row-level tables that only the spreadsheet holds."""
    json_files: dict[str, Any] = field(default_factory=dict)
    """Further results for programs to read, by file name."""
    weighs_samples: bool = False
    """Whether its figures under a stratified sample are estimates for all rows."""
    rows: RowTable | None = None
    methods: Sequence[str] = ()
    """Sentences on the command's own method, for the methods paragraph. `[@KEY]` cites a work."""
    has_texts: bool = True

    def blocks(self) -> Iterator[Block]:
        """The blocks of every section, in order."""
        for section in self.sections:
            yield from section.blocks

    def tables(self) -> list[Table]:
        """The tables that have any rows."""
        return [block for block in self.blocks() if isinstance(block, Table) and block.rows]

    def figures(self) -> list[Figure]:
        """The answer's picture, and then each figure of another name or caption."""
        found = [block for block in (self.answer.picture, *self.blocks()) if isinstance(block, Figure)]
        return [found[0], *(figure for figure in found[1:] if figure != found[0])] if found else []

    def warnings(self) -> list[str]:
        """Every warning, once."""
        prose = (block for block in self.blocks() if isinstance(block, Prose))
        return list(dict.fromkeys(block.text for block in prose if block.tone == "warning"))

    def evidence(self) -> list[Section]:
        """The findings, figures, texts and main tables, less what the answer has shown."""
        sections = []
        for section in self.sections:
            blocks = self._after_answer(section)
            if any(map(_is_evidence, blocks)):
                shown = [block for block in blocks if _is_evidence(block) or isinstance(block, Prose)]
                sections.append(Section(section.title, shown))
        return sections

    def details(self) -> list[Section]:
        """All that is neither in the answer nor evidence."""
        sections = []
        for section in self.sections:
            blocks = self._after_answer(section)
            if any(map(_is_evidence, blocks)):
                blocks = [block for block in blocks if isinstance(block, Table) and not block.headline]
            if blocks:
                sections.append(Section(section.title, blocks))
        return sections

    def _after_answer(self, section: Section) -> list[Block]:
        def is_left(block: Block) -> bool:
            if isinstance(block, Prose):
                return block.tone != "warning" and block.text not in self.answer.text
            if isinstance(block, Table):
                return bool(block.rows)
            return bool(block.items) if isinstance(block, Texts) else block != self.answer.picture

        return list(filter(is_left, section.blocks))

    def without_texts(self) -> "Page":
        """The page with no text or word of a corpus, for sharing."""

        def is_free(block: Block) -> bool:
            return isinstance(block, Prose | Figure) or (isinstance(block, Table) and not block.sensitive)

        sections = [
            Section(section.title, list(filter(is_free, section.blocks))) for section in self.sections
        ]
        answer = replace(self.answer, texts=None)
        return replace(self, answer=answer, sections=sections, sheets={}, rows=None, has_texts=False)


def _is_evidence(block: Block) -> bool:
    if isinstance(block, Prose):
        return block.tone == "finding"
    return block.headline if isinstance(block, Table) else True
