"""What reaches the terminal. Results go to stdout, progress to stderr, and only from the main process."""

import os
import re
import shutil
import sys
import time
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from io import TextIOWrapper
from threading import Event, Thread
from typing import Any, TypeVar

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table
from rich.text import Text
from tqdm import TqdmWarning

from labelprobe.clock import PAUSE_IN_A_LOG, Clock, is_watched
from labelprobe.columns import fitting_parts
from labelprobe.errors import OwnProcessError, UserError
from labelprobe.ranks import is_main

T = TypeVar("T")
WIDTH = 100
"""The most columns that results and help take."""
_MOST_FOR_NAMES = 56
_MOST_FOR_A_CELL = 28
_GAP = 3
_CLOCK = Clock()

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ufffe\uffff]")


def printable(text: str) -> str:
    """Spell out control characters, so that a text can't steer the terminal or a figure."""
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text)


def write_utf8() -> None:
    """Write UTF-8, for a command line. Windows redirects output in a code page that lacks most scripts."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")


def _for_stdout(text: str) -> str:
    """The text with what a caller's own stdout can't encode spelt out. stderr does that by itself."""
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    return printable(text).encode(encoding, "backslashreplace").decode(encoding)


def say(message: str) -> None:
    if is_main():
        _CLOCK.make_way()
        print(printable(message), file=sys.stderr, flush=True)


def say_error(error: UserError) -> None:
    """Say it once for all processes, unless this one may be the only one to have met it."""
    if isinstance(error, OwnProcessError) and not is_main():
        print(printable(f"Error in process {os.environ['RANK']}: {error}"), file=sys.stderr, flush=True)
    say(f"Error: {error}")


def show(message: str) -> None:
    if is_main():
        _CLOCK.make_way()
        print(_for_stdout(message), flush=True)


def show_wrapped(paragraph: str) -> None:
    """Print a paragraph within `WIDTH` columns. A longer word, such as a path, stays whole."""
    lines = []
    for line in _for_stdout(paragraph).split("\n"):
        lines.append("")
        for word in line.split(" "):
            if lines[-1] and cell_len(f"{lines[-1]} {word}") > _width():
                lines.append("")
            lines[-1] += f" {word}" if lines[-1] else word
    show("\n".join(lines))


def show_table(title: str, header: Sequence[str], rows: Iterable[Sequence[str]], names: int = 1) -> None:
    """Print a table from the main process, with every cell as plain text.

    One that is too wide comes in parts, each of which repeats the first `names` columns.
    """
    header = list(map(_for_stdout, header))
    cells = [list(map(_for_stdout, row)) for row in rows]
    longest = [_MOST_FOR_NAMES // names] * names + [_MOST_FOR_A_CELL] * (len(header) - names)
    widths = [
        min(
            most,
            max(map(cell_len, [*name.split(), *(line for cell in column for line in cell.split("\n")), "."])),
        )
        for most, name, *column in zip(longest, header, *cells, strict=True)
    ]
    show_wrapped(f"\n{title}")
    parts = fitting_parts([width + _GAP for width in widths], names, _width() + _GAP)
    for part in parts:
        table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
        spare = _width() + _GAP - sum(widths[column] + _GAP for column in part)
        for column in part:
            lines = [
                line
                for cell in (header[column], *(row[column] for row in cells))
                for line in cell.split("\n")
            ]
            more = max(0, min(spare, max(map(cell_len, lines)) - widths[column]))
            spare -= more
            table.add_column(Text(header[column]), overflow="fold", width=widths[column] + more)
        for row in cells:
            table.add_row(*(Text(row[column]) for column in part))
        if part is not parts[0]:
            show("")
        if is_main():
            Console(width=_width(), force_jupyter=False).print(table)


def _width() -> int:
    return min(WIDTH, shutil.get_terminal_size().columns) if sys.stdout.isatty() else WIDTH


def bar(description: str, total: int | None, done: int = 0, items: Iterable[Any] | None = None) -> Any:
    """A progress bar that appears once the work has taken a few seconds, and is sparing in a log file.

    In a notebook it is a widget, or without ipywidgets one line that is redrawn.
    """
    pause = 0.2 if is_watched() else PAUSE_IN_A_LOG
    options = {"leave": False, "disable": not is_main(), "delay": max(2.0, pause), "mininterval": pause}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", TqdmWarning)  # That ipywidgets is not installed.
        from tqdm.auto import tqdm
    shown = tqdm(items, printable(description), total, initial=done, maxinterval=60, **options)
    _CLOCK.bars = [*(each for each in _CLOCK.bars if not each.disable), shown]  # Closing one disables it.
    return shown


def progress(items: Iterable[T], description: str, total: int | None = None) -> Iterable[T]:
    shown: Iterable[T] = bar(description, total, items=items)
    return shown


@contextmanager
def stage(name: str) -> Iterator[None]:
    """Show that the work goes on, where it has no steps to count. The innermost stage is the one named."""
    over, entry = Event(), (printable(name), time.monotonic())
    is_outermost = is_main() and not _CLOCK.stages
    ticking = Thread(target=_CLOCK.run, args=(over,), daemon=True) if is_outermost else None
    _CLOCK.stages.append(entry)
    if ticking:
        _CLOCK.make_way()
        ticking.start()
    try:
        yield
    finally:
        if ticking:
            over.set()
            ticking.join()
            _CLOCK.make_way()
        _CLOCK.stages.remove(entry)
