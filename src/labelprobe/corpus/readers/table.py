"""A table of text cells with folded column names, and finding its header."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from labelprobe.corpus.cells import fold, whole_text
from labelprobe.corpus.readers.nesting import follow, holds_objects, paths_in
from labelprobe.errors import UserError, listing

FILE_SPLIT = "(split)"
"""The column with the split that each row's file was given as."""
HEADER_WITHIN = 30
"""How many lines at the top of a file are searched for its header."""

Line = tuple[int, list[str]]
"""A row's number in its file, and its cells."""
Wanted = dict[str, str]
"""The columns that must be there, each with the config key that names it."""


Lists = dict[str, dict[tuple[str, int], list[Any]]]
"""The cells that are lists, by column and then by file and row number."""


class Extent(NamedTuple):
    """How far one file reaches, for a join by line."""

    numbers: np.ndarray
    """The number of each of its rows, the blank ones too."""
    filled: int
    """How many of those there are up to the last that is not blank."""


@dataclass
class Table:
    """The text cells of a file, and how many of its rows were dropped, by reason.

    `cells` is indexed by file and row number, so that a message can point at a row. A column's name may
    also be a path into a list.
    """

    name: str
    cells: pd.DataFrame
    dropped: dict[str, int] = field(default_factory=dict)
    lists: Lists = field(default_factory=dict)
    extents: dict[str, Extent] = field(default_factory=dict)
    lacking: dict[str, list[str]] = field(default_factory=dict)
    """For a column that only some of the table's files have, the files without it."""

    @classmethod
    def joined(cls, tables: Sequence["Table"]) -> "Table":
        """The rows of several tables, one after another."""
        lists: Lists = {}
        for table in tables:
            for column, values in table.lists.items():
                lists.setdefault(column, {}).update(values)
        return cls(
            name=" + ".join(table.name for table in tables),
            cells=pd.concat([table.cells for table in tables]).fillna(""),
            dropped=dict(sum((Counter(table.dropped) for table in tables), Counter())),
            lists=lists,
            extents={file: extent for table in tables for file, extent in table.extents.items()},
        )

    def only(self, mask: Any) -> "Table":
        """A copy with just the rows at which a mask is true."""
        return replace(self, cells=self.cells[mask], dropped=dict(self.dropped))

    def __contains__(self, column: str) -> bool:
        return fold(column) in self.cells or self._followed(column, set()) is not None

    def column(self, name: str, key: str) -> pd.Series:
        """The column of that name, which must stand just once. `key` is the config key that names it."""
        if fold(name) not in self.cells:
            texts = list(map(whole_text, self.values(name, key)))
            return pd.Series(texts, index=self.cells.index, name=fold(name), dtype="str")
        if f"{fold(name)} (2)" in self.cells:
            raise UserError(f"{self.name} has two columns called '{name}'. Rename one, and name it in {key}.")
        return self.cells[fold(name)]

    def has_lists(self, name: str) -> bool:
        """Whether the column holds lists, or is a path into them."""
        return fold(name) in self.lists or fold(name) not in self.cells

    def values(self, name: str, key: str) -> list[Any]:
        """A column's cells, with each list as a list."""
        if fold(name) in self.cells:
            lists = self.lists.get(fold(name), {})
            return [lists.get(row, cell) for row, cell in self.column(name, key).items()]
        questions: set[str] = set()
        values = self._followed(name, questions)
        if values is None:
            raise missing_column(self.name, name, key, self.known_columns())
        if len(questions) > 1:
            raise UserError(
                f"{self.name}: '{name}' leads to the answers of several questions. In {key}, write the "
                f"name of one in place of its position: {listing(sorted(questions))}"
            )
        return values

    def plain_values(self, name: str, key: str) -> list[Any]:
        """As `values`, for a column that must hold texts or labels, and no objects."""
        values = self.values(name, key)
        objects = list(islice(filter(holds_objects, values), 20))
        if objects:
            paths = dict.fromkeys(path for value in objects for path in paths_in(value, fold(name)))
            raise UserError(
                f"{self.name}: '{name}' holds whole objects. Set {key} to a path into them: "
                + ", ".join(islice(paths, 25))
            )
        return values

    def _followed(self, path: str, questions: set[str]) -> list[Any] | None:
        """What a path into a column of lists leads to in each row; None if it leads nowhere."""
        path = fold(path)
        for column, lists in self.lists.items():
            if path.startswith(f"{column}."):
                steps = path.removeprefix(f"{column}.").split(".")
                values = [follow(lists.get(row), steps, questions) for row in self.cells.index]
                if any(whole_text(value).strip(", ") for value in values):
                    return values
        return None

    def known_columns(self) -> list[str]:
        """The columns, and paths into the first lists of each, for a message."""
        names = list(self.cells.columns)
        for column, lists in self.lists.items():
            names += (path for value in islice(lists.values(), 20) for path in paths_in(value, column))
        return list(dict.fromkeys(names))

    def lines(self) -> pd.DataFrame | None:
        """Each row's `file`, its `line` among that file's rows, and how far that file reaches.

        None for a table that is not simply its files' rows.
        """
        codes, files = pd.factorize(self.cells.index.get_level_values(0))
        if any(file not in self.extents for file in files):
            return None
        numbers = self.cells.index.get_level_values(1).to_numpy()
        extents = [self.extents[file] for file in files]
        line = np.zeros(len(codes), dtype=np.int64)
        for code, extent in enumerate(extents):
            line[codes == code] = np.searchsorted(extent.numbers, numbers[codes == code])
        columns: dict[str, Any] = {
            "file": pd.Categorical.from_codes(codes, files),
            "split": self.cells[FILE_SPLIT].array if FILE_SPLIT in self.cells else "",
            "line": line,
            "filled": np.array([extent.filled for extent in extents])[codes],
            "lines": np.array([len(extent.numbers) for extent in extents])[codes],
        }
        return pd.DataFrame(columns)

    def fix_encoding(self) -> None:
        """Mend the cells whose UTF-8 was read in another encoding and then saved again."""
        from ftfy import fix_encoding

        def mended(value: Any) -> Any:
            if isinstance(value, dict):
                return {name: mended(item) for name, item in value.items()}
            if isinstance(value, list):
                return list(map(mended, value))
            return fix_encoding(value) if isinstance(value, str) and not value.isascii() else value

        self.cells = self.cells.apply(map_distinct, args=(mended,))
        self.lists = mended(self.lists)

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
    return pd.Series(mapped.take(codes, allow_fill=True), index=cells.index, name=cells.name)


def missing_column(name: str, column: str, key: str, header: Iterable[str]) -> UserError:
    """The error for a table that lacks a column."""
    found = listing(header, 25, longest=80)
    return UserError(f"{name} has no column '{column}' (found: {found}). Try {key}=NAME")


def table_of(name: str, header: Sequence[str], lines: Iterable[Line]) -> Table:
    """A table of the rows under a header. Blank rows and repeats of the header are dropped and counted."""
    names = _column_names(header)
    width = len(names)
    numbers = []
    blank_numbers = []
    rows = []
    dropped = {"blank row": 0, "repeat of the header": 0}
    for number, cells in lines:
        if not any(map(str.strip, cells)):
            dropped["blank row"] += 1
            blank_numbers.append(number)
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
    all_numbers = np.sort(np.array(numbers + blank_numbers, dtype=np.int64))
    filled = int(np.searchsorted(all_numbers, numbers[-1])) + 1 if numbers else 0
    counted = {reason: count for reason, count in dropped.items() if count}
    return Table(name, frame, counted, extents={name: Extent(all_numbers, filled)})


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
