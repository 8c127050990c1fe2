"""A table of text cells with folded column names, and finding its header."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, TextIO

import pandas as pd

from labelprobe.corpus.cells import fold
from labelprobe.corpus.spec import FileOptions
from labelprobe.errors import UserError, first_line, listing

HEADER_WITHIN = 30
"""How many lines at the top of a file are searched for its header."""

Line = tuple[int, list[str]]
"""A row's number in its file, and its cells."""
Wanted = dict[str, str]
"""The columns that must be there, each with the config key that names it."""


@dataclass
class Table:
    """The text cells of a file, and how many of its rows were dropped, by reason.

    `cells` is indexed by file and row number, so that a message can point at a row.
    """

    name: str
    cells: pd.DataFrame
    dropped: dict[str, int] = field(default_factory=dict)

    def __contains__(self, column: str) -> bool:
        return fold(column) in self.cells

    def column(self, name: str, key: str) -> pd.Series:
        """The column of that name, which must stand just once. `key` is the config key that names it."""
        if name not in self:
            raise missing_column(self.name, name, key, self.cells.columns)
        if f"{fold(name)} (2)" in self.cells:
            raise UserError(f"{self.name} has two columns called '{name}'. Rename one, and name it in {key}.")
        return self.cells[fold(name)]

    def require(self, wanted: Wanted) -> None:
        """Raise a UserError unless each wanted column stands just once."""
        for name, key in wanted.items():
            self.column(name, key)

    def drop(self, mask: Any, reason: str) -> None:
        """Remove the rows at which a mask is true, and count them under `reason`."""
        if mask.any():
            self.dropped[reason] = self.dropped.get(reason, 0) + int(mask.sum())
            self.cells = self.cells[~mask]

    def keep(self, where: dict[str, tuple[str, ...]], key: str) -> None:
        """Drop the rows that `where` does not select. A value that no row has is an error."""
        for name, values in where.items():
            cells = map_distinct(self.column(name, f"{key}.where"), fold)
            for value in values:
                if not (cells == fold(value)).any():
                    raise UserError(
                        f"{self.name} has no row with '{value}' in column '{name}' "
                        f"(found: {listing(cells.unique())}). Check {key}.where"
                    )
            self.drop(~cells.isin([fold(value) for value in values]), "not selected by `where`")


def place(cells: pd.Series, mask: Any) -> str:
    """The file and row of the first of the masked cells, for a message."""
    file, row = cells.index[mask][0]
    return f"{file}, row {row}"


def map_distinct(cells: pd.Series, function: Any) -> pd.Series:
    """`cells.map(function)`, calling the function once per distinct value."""
    codes, distinct = pd.factorize(cells)
    mapped = pd.array([function(value) for value in distinct.tolist()], dtype="str")
    return pd.Series(mapped.take(codes, allow_fill=True), index=cells.index)


def missing_column(name: str, column: str, key: str, header: Iterable[str]) -> UserError:
    """The error for a table that lacks a column."""
    return UserError(f"{name} has no column '{column}' (found: {listing(header, 25)}). Try {key}=NAME")


def table_of(name: str, header: Sequence[str], lines: Iterable[Line]) -> Table:
    """A table of the rows under a header. Blank rows and repeats of the header are dropped and counted."""
    names = _column_names(header)
    width = len(names)
    numbers = []
    rows = []
    dropped = {"blank row": 0, "repeat of the header": 0}
    for number, cells in lines:
        if not any(map(str.strip, cells)):
            dropped["blank row"] += 1
        elif width > 1 and cells[1:] == header[1:] and fold(cells[0]) == fold(header[0]):
            dropped["repeat of the header"] += 1
        else:
            if len(cells) != width:
                padded = cells + [""] * width
                cells = padded[:width]
            numbers.append(number)
            rows.append(cells)
    frame = pd.DataFrame(rows, columns=names, dtype="str")
    frame.index = pd.MultiIndex.from_product([[name], numbers])
    return Table(name, frame, {reason: count for reason, count in dropped.items() if count})


def _column_names(header: Sequence[str]) -> list[str]:
    """Distinct, folded names: `(column 3)` for a blank, and `text (2)`, `text (2)+` for repeats."""
    names: list[str] = []
    for position, cell in enumerate(header, 1):
        base = fold(cell) or f"(column {position})"
        name = base
        while name in names:
            name = f"{base} (2)" if name == base else f"{name}+"
        names.append(name)
    return names


class HeaderRank(NamedTuple):
    """How much a row looks like the header. A higher rank is a better fit."""

    wanted_columns: int
    names: int
    """How many distinct cells it has that are not blank."""


class Header(NamedTuple):
    """The row that is taken for the header: its rank, and its position from 0."""

    rank: HeaderRank
    position: int


def _header_rank(cells: list[str], wanted: Wanted) -> HeaderRank:
    names = {fold(cell) for cell in cells} - {""}
    return HeaderRank(sum(fold(column) in names for column in wanted), len(names))


def find_header(top_rows: list[list[str]], wanted: Wanted) -> Header:
    """The first row with the most wanted columns; if none has any, the first with several names."""
    ranks = [_header_rank(cells, wanted) for cells in top_rows] or [HeaderRank(0, 0)]
    most_wanted = max(rank.wanted_columns for rank in ranks)
    candidates = [i for i, rank in enumerate(ranks) if rank.wanted_columns == most_wanted]
    first = candidates[0]
    # A title that happens to be a column's name stands alone on its row; the header below it does not.
    position = next((i for i in candidates if ranks[i].names > 1), first)
    if most_wanted > 0 and position > first + 3:
        position = first
    return Header(ranks[position], position)


@contextmanager
def reading(path: Path, options: FileOptions, key: str) -> Iterator[None]:
    """Turn a file that can't be opened or decoded into a message."""
    try:
        yield
    except OSError as error:
        raise UserError(f"Can't read {path}: {error.strerror or first_line(error)}. Check {key}.") from None
    except UnicodeError:
        raise UserError(
            f"{path} is not {options.encoding} text. Save it as UTF-8, or name its encoding: "
            f"{key}.encoding=cp1255 (Hebrew Windows), cp1252 (Western Windows) or utf-16"
        ) from None


def open_text(path: Path, options: FileOptions) -> TextIO:
    """Open a text file in the options' encoding, skipping the byte order mark of UTF-8."""
    encoding = "utf-8-sig" if options.encoding == "utf-8" else options.encoding
    return path.open(encoding=encoding)
