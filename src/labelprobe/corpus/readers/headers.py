"""Files without a header: telling that one is missing, and checking the names given in its place."""

from collections.abc import Sequence

from labelprobe.corpus.cells import as_number, fold
from labelprobe.errors import UserError, listing

_WORDS_OF_A_TEXT = 4
"""A cell with so many words is likelier a text than a column's name."""


def named_header(name: str, rows: list[list[str]], columns: Sequence[str], key: str) -> list[str]:
    """The names in `columns`, after checking them against a file's first rows."""
    width = max(map(len, rows), default=len(columns))
    if width < len(columns):
        raise UserError(
            f"{name} has {width} column(s), and {key}.columns names {len(columns)}. Correct that, or set "
            f"{key}.delimiter"
        )
    first = list(map(fold, rows[0])) if rows else []
    names = list(map(fold, columns))
    if first != names and set(first) & set(names) and not _is_data(rows):
        raise UserError(
            f"{name} seems to have a header already ({listing(rows[0])}). Leave {key}.columns out."
        )
    return list(columns)


def _is_data(rows: list[list[str]]) -> bool:
    """Whether the first row looks like the others: a cell of it recurs in its column, or is a number."""
    first, *others = rows
    for position, cell in enumerate(map(fold, first)):
        below = {fold(row[position]) for row in others if position < len(row) and row != first}
        if cell and (cell in below or as_number(cell) is not None):
            return True
    return False


def headerless_error(
    name: str, rows: list[list[str]], column: str, column_key: str, key: str, is_text: bool = False
) -> UserError | None:
    """The error for a file whose first row is no header, or may be none; None if it looks like one.

    `is_text` says that the file is plain text, which could be read line by line.
    """
    if len(rows) < 2:
        return None
    width = len(rows[0])
    is_data = _is_data(rows)
    # Commas in prose cut lines into a varying number of cells.
    is_ragged = sum(len(row) == width for row in rows) < 0.8 * len(rows)
    pieces = [" ".join(rows[0])] if is_ragged else rows[0]
    has_sentence = any(len(piece.split()) >= _WORDS_OF_A_TEXT for piece in pieces)
    if is_text and (width == 1 or is_ragged):
        if is_data or has_sentence:
            return UserError(
                f"{name} seems to have no header. If each line is one {column}, set {key}.format=lines"
            )
        if width == 1 and not is_ragged:
            return UserError(
                f"{name} has no column '{column}' (found: {listing(rows[0])}). If that first line is a "
                f"header, try {column_key}=NAME; if it is a {column} like the others, {key}.format=lines"
            )
    if not is_data and not has_sentence:
        return None
    names = ",".join(f"column{position}" for position in range(1, width + 1))
    advice = f"Name its columns in order, as in {key}.columns=[{names}], with `{column}` among them."
    if not is_data or any(len(cell.split()) == 1 and cell.isalpha() for cell in rows[0][:1]):
        advice += f" Only if that row is a header, try {column_key}=NAME"
    return UserError(f"{name} seems to have no header (its first row: {listing(rows[0])}). {advice}")
