"""Tables as booktabs floats that fit a page in ACL's two-column format."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from math import ceil

from anyascii import anyascii

from labelprobe.columns import fitting_parts
from labelprobe.reporting.page import Cell, Table
from labelprobe.terminal import printable

HEAD = r"""% Needs \usepackage{booktabs,graphicx}.
% Words in other scripts are spelt in Latin letters. To show them as they are, define \otherscript to give #1.
\providecommand{\otherscript}[2]{#2}
"""
# Sizes are in characters of the tables' type, or in its lines.
_COLUMN = 52
_PAGE = 112
_GAP = 2
_MOST_FOR_NAMES = 54
_MOST_FOR_WORDS = 50
_SMALL_PRINT = 0.8
_LINES = 54
_LONGEST_CELL = 1200
_MOST_FLOATS = 8
"""LaTeX can hold only so many at once."""
_ESCAPES = str.maketrans(
    {
        **{mark: f"\\{mark}" for mark in "&%$#_{}"},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        # After a line break, these two would be read as its arguments.
        "[": "{[}",
        "*": "{*}",
        "–": "--",
        "±": r"$\pm$",
        "−": "$-$",
        "→": r"$\to$",
        "§": r"\S{}",
        "…": r"\ldots{}",
        '"': "''",
        "“": "``",
        "”": "''",
        "’": "'",
    }
)
_OWN_LETTERS = "ßÀÁÂÃÄÅÇÈÉÊËÌÍÎÏÑÒÓÔÕÖÙÚÛÜàáâãäåçèéêëìíîïñòóôõöùúûü"
_OTHER_SCRIPT = re.compile(f"([^ -~{_OWN_LETTERS}{re.escape(''.join(map(chr, _ESCAPES)))}]+)")


def escape(text: str) -> str:
    """Text on one line that any LaTeX engine can set, and that holds no command."""
    pieces = _OTHER_SCRIPT.split(printable(" ".join(text.split())))
    pieces[::2] = [piece.translate(_ESCAPES) for piece in pieces[::2]]
    pieces[1::2] = [rf"\otherscript{{{run}}}{{{_in_latin(run).translate(_ESCAPES)}}}" for run in pieces[1::2]]
    return "".join(pieces)


def _in_latin(text: str) -> str:
    return anyascii(text) or "?"


def caption_of(table: Table, rows_covered: str) -> str:
    """A table's title and note, with its n and what its intervals are. `rows_covered` stands in for the n."""
    cells = [cell for row in table.cells() for cell in row]
    with_interval = [cell for cell in cells if cell.ends]
    sizes = [cell.n for cell in with_interval or cells if cell.n is not None]
    size = rows_covered
    if sizes:
        size = (
            f"Figures rest on n = {min(sizes):,}."
            if min(sizes) == max(sizes)
            else f"Figures rest on n = {min(sizes):,} to {max(sizes):,}."
        )
    intervals = ""
    if with_interval and "95%" not in table.note:
        intervals = "Small figures are 95% intervals."
    elif not any(cell.detail for cell in cells) and any(isinstance(cell.value, float) for cell in cells):
        intervals = "The figures have no intervals."
    note = table.note if table.note.endswith(".") or not table.note else f"{table.note}."
    return " ".join(filter(None, [f"{table.title}.", size, note, intervals]))


@dataclass(frozen=True)
class _Column:
    path: tuple[str, ...]
    cells: Sequence[Cell]
    is_numeric: bool
    width: int

    @classmethod
    def of(cls, path: tuple[str, ...], cells: Sequence[Cell], is_numeric: bool, most: int) -> "_Column":
        """As wide as its cells and its heading's longest word, up to `most`."""
        words = [min(18, _length(word)) for name in path for word in name.split()]
        lengths = [max(_length(cell.text), _SMALL_PRINT * _length(cell.detail)) for cell in cells]
        return cls(path, cells, is_numeric, min(most, ceil(max([3, *words, *lengths]))))

    def lines(self, row: int) -> int:
        """How many lines a cell takes, at most."""
        cell = self.cells[row]
        return _lines(cell.text, self.width) + bool(cell.detail)


def _length(text: str) -> int:
    """In characters of the usual width. Capitals are wider."""
    latin = text[:_LONGEST_CELL] if text.isascii() else _in_latin(text[:_LONGEST_CELL])
    return len(latin) + sum(map(str.isupper, latin)) // 2


def _lines(text: str, width: int) -> int:
    return 1 if _length(text) <= width else ceil(1.25 * _length(text) / width)


def render_table(table: Table, name: str, rows_covered: str) -> str:
    """One table, as several floats if it is too wide or too long for a page."""
    names = table.name_columns()
    longest = [min(_MOST_FOR_WORDS, _MOST_FOR_NAMES // names)] * names + [_MOST_FOR_WORDS] * len(table.header)
    by_column = zip(table.paths(), zip(*table.cells(), strict=True), table.numeric(), longest, strict=False)
    columns = [_Column.of(*each) for each in by_column]
    caption = caption_of(table, rows_covered)
    floats: list[str] = []
    for part in fitting_parts([column.width + _GAP for column in columns], names, _PAGE):
        shown = [columns[position] for position in part]
        is_wide = sum(column.width + _GAP for column in shown) > _COLUMN
        heading_lines = sum(
            max(_lines(column.path[level], column.width) for column in shown)
            for level in range(len(shown[0].path))
        )
        room = _LINES - heading_lines - ceil(1.3 * len(caption) / (_PAGE if is_wide else _COLUMN))
        for rows in _pages(shown, room):
            words = escape(f"{table.title} (continued)." if floats else caption)
            label = "" if floats else rf"\label{{tab:{name}}}"
            floats.append(_float(shown, rows, rf"\caption{{{words}}}{label}", is_wide))
    return ("\\clearpage\n" if len(floats) > _MOST_FLOATS else "").join(floats)


def _pages(columns: Sequence[_Column], room: int) -> Iterator[list[int]]:
    page: list[int] = []
    used = 0
    for row in range(len(columns[0].cells)):
        lines = max(column.lines(row) for column in columns)
        if page and used + lines > room:
            yield page
            page, used = [], 0
        page.append(row)
        used += lines
    yield page


def _wrapped(text: str, width: int, place: str, alignment: str) -> str:
    """Text that breaks into lines if it is longer than `width`, within a long word too."""
    if _length(text) <= width:
        return escape(text)
    if len(text) > _LONGEST_CELL:
        text = f"{text[:_LONGEST_CELL]}…"
    piece = re.compile(rf"[^/_+]{{1,{max(3, width // 3)}}}[/_+]?|.")
    words = [
        escape(word) if _length(word) <= width else r"\allowbreak{}".join(map(escape, piece.findall(word)))
        for word in text.split()
    ]
    return rf"\parbox[{place}]{{{width / 2:g}em}}{{\{alignment} {' '.join(words)}\strut}}"


def _cell(cell: Cell, column: _Column) -> str:
    text = (
        _signed(cell.text)
        if cell.value is not None
        else _wrapped(cell.text, column.width, "t", "raggedright")
    )
    if not cell.detail:
        return text
    detail = rf"{{\scriptsize {_signed(cell.detail)}}}"
    return rf"\begin{{tabular}}[t]{{@{{}}r@{{}}}}{text}\\[-2pt]{detail}\end{{tabular}}"


def _signed(figures: str) -> str:
    return escape(re.sub(r"(?<!\w)-(?=\d)", "−", figures))


def _headings(columns: Sequence[_Column]) -> Iterator[str]:
    """The header's lines. Equal neighbours above the last are joined, over a rule."""
    for depth in range(1, len(columns[0].path)):
        headings, rules, start = [], [], 1
        for prefix, run in groupby(columns, key=lambda column: column.path[:depth]):
            widths = [column.width + _GAP for column in run]
            name = _wrapped(prefix[-1], sum(widths) - _GAP, "b", "centering")
            headings.append(rf"\multicolumn{{{len(widths)}}}{{c}}{{{name}}}")
            if prefix[-1]:
                rules.append(rf"\cmidrule(lr){{{start}-{start + len(widths) - 1}}}")
            start += len(widths)
        yield _line(headings) + "".join(rules)
    names = (
        _wrapped(column.path[-1], column.width, "b", "raggedleft" if column.is_numeric else "raggedright")
        for column in columns
    )
    yield "{}" + _line(names)  # A rule would take a bracket at the line's start for its own argument.


def _line(cells: Iterable[str]) -> str:
    return " & ".join(cells) + r" \\"


def _float(columns: Sequence[_Column], rows: Sequence[int], caption: str, is_wide: bool) -> str:
    environment = "table*" if is_wide else "table"
    alignments = "".join("r" if column.is_numeric else "l" for column in columns)
    return "\n".join(
        [
            rf"\begin{{{environment}}}[tp]",
            r"\centering\small\setlength{\tabcolsep}{4pt}",
            r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
            rf"\begin{{tabular}}{{{alignments}}}",
            r"\toprule",
            *_headings(columns),
            r"\midrule",
            *(_line(_cell(column.cells[row], column) for column in columns) for row in rows),
            r"\bottomrule",
            r"\end{tabular}}",
            caption,
            f"\\end{{{environment}}}\n",
        ]
    )
