"""Finished pieces of a long command, kept until its own files are whole."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from labelprobe.files import digest, read_json, remove, write_json
from labelprobe.models.processes import on_main


@dataclass(frozen=True)
class Pieces:
    """A piece is any JSON value. Its key must hold whatever decides it and may differ on resuming."""

    out: Path

    def _path(self, key: Any) -> Path:
        return self.out / "checkpoints" / f"checkpoint-{digest(key)[:24]}.json"

    def _read(self, key: Any) -> Any:
        try:
            return read_json(self._path(key))
        except (FileNotFoundError, ValueError):
            return None

    def alone(self, key: Any, work: Callable[[], Any]) -> Any:
        """For work that only the main process does."""
        if (piece := self._read(key)) is None:
            write_json(self._path(key), piece := work())
        return piece

    def together(self, key: Any, work: Callable[[], Any]) -> Any:
        """For work that the processes share."""
        if (piece := on_main(lambda: self._read(key))) is None:
            piece = work()
            on_main(lambda: write_json(self._path(key), piece))
        return piece

    def clear(self) -> None:
        on_main(lambda: remove(self.out / "checkpoints"))
