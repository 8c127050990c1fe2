"""The line that shows work going on while no bar does."""

import sys
import time
from threading import Event, Lock
from typing import Any

PAUSE_IN_A_LOG = 30.0
_LONGEST_SILENCE = 3.0


def is_watched() -> bool:
    return sys.stderr.isatty() or "ipykernel" in sys.modules


def _is_showing(shown: Any) -> bool:
    """Whether a bar has been drawn, and is still open."""
    return not shown.disable and shown.last_print_t >= shown.start_t + shown.delay


class Clock:
    """Names the stage and its seconds so far, whenever nothing else has shown for a while."""

    def __init__(self) -> None:
        self.stages: list[tuple[str, float]] = []
        self.bars: list[Any] = []
        self._lock = Lock()
        self._quiet_since = time.monotonic()
        self._width = 0

    def make_way(self) -> None:
        with self._lock:
            self._quiet_since = time.monotonic()
            if self._width:
                print(f"\r{' ' * self._width}\r", end="", file=sys.stderr, flush=True)
                self._width = 0

    def run(self, over: Event) -> None:
        while not over.wait(_LONGEST_SILENCE / 6):
            with self._lock:
                self._tick()

    def _tick(self) -> None:
        now = time.monotonic()
        pause = _LONGEST_SILENCE if is_watched() else PAUSE_IN_A_LOG
        showing = list(filter(_is_showing, self.bars))
        if showing:
            self._quiet_since = now
            if is_watched():
                showing[-1].refresh()  # Its own clock then moves through a long step.
        elif self.stages and now - self._quiet_since >= pause:
            name, began = self.stages[-1]
            line = f"{name}: {now - began:.0f} s"
            if is_watched():
                print(f"\r{line:{self._width}}", end="", file=sys.stderr, flush=True)
                self._width = max(self._width, len(line))
            else:
                print(line, file=sys.stderr, flush=True)
                self._quiet_since = now
