"""The run folder: reading one, and claiming one to write in."""

import json
import platform
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from importlib.metadata import version
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd
import yaml
from filelock import FileLock, Timeout

from labelprobe.config.yamltext import read_yaml
from labelprobe.errors import UserError, listing
from labelprobe.files import bulk_reading, read_json, remove, replacing, write_json, write_text

FORMAT_VERSION = 1
_PACKAGES = ("labelprobe", "torch", "transformers", "accelerate", "peft", "datasets", "scikit-learn", "numpy")
_LOCK = ".lock"
_OWNED = (
    "config.yaml", "metrics.json", "report.html", "tables.xlsx", "tables.tex", "figures", "model",
    "checkpoints", "cells", "baselines", "rows.jsonl", "verdicts.jsonl", "labels.jsonl",
)  # fmt: skip
"""What `overwrite=true` removes. Whatever else a user has put in the folder stays."""


class Run:
    """A run folder. Nested keys of its rows and verdicts become dotted columns, such as `labels.original`."""

    def __init__(self, path: str | PathLike[str]) -> None:
        self.path = Path(path).expanduser()

    def __repr__(self) -> str:
        return f"Run({str(self.path)!r})"

    @cached_property
    def info(self) -> dict[str, Any]:
        """The content of `run.json`."""
        try:
            info: dict[str, Any] = read_json(self.path / "run.json")
            newer = info["format_version"] > FORMAT_VERSION
        except OSError:
            raise UserError(f"{self.path} is not a run folder: it has no run.json.") from None
        except (ValueError, KeyError, TypeError):
            raise UserError(f"{self.path / 'run.json'} is damaged, or is not labelprobe's.") from None
        if newer:
            raise UserError(f"{self.path} was written by a newer labelprobe. Upgrade to open it.")
        return info

    @cached_property
    def config(self) -> dict[str, Any]:
        return read_yaml(self.path / "config.yaml")

    @cached_property
    def rows(self) -> pd.DataFrame:
        return self.table("rows")

    @cached_property
    def verdicts(self) -> pd.DataFrame:
        return self.table("verdicts")

    @cached_property
    def metrics(self) -> pd.DataFrame:
        path = self.path / "metrics.json"
        return pd.DataFrame(read_json(path) if path.exists() else [])

    @property
    def report(self) -> Path:
        return self.path / "report.html"

    def finished(self) -> "Run":
        if self.info["status"] != "done":
            raise UserError(f"The run in {self.path} has not finished. Run its command again to resume it.")
        return self

    def lines(self, name: str) -> Iterator[dict[str, Any]]:
        """The objects in `NAME.jsonl`; none if the run has no such file."""
        path = self.path / f"{name}.jsonl"
        if path.exists():
            with path.open(encoding="utf-8") as file:
                try:
                    yield from map(json.loads, file)
                except ValueError:
                    raise UserError(
                        f"{path} is damaged. Run its command again with overwrite=true."
                    ) from None

    def table(self, name: str) -> pd.DataFrame:
        """`NAME.jsonl` as a DataFrame."""
        with bulk_reading():
            return flat_frame(self.lines(name))


def flat_frame(lines: Iterable[Mapping[str, Any]]) -> pd.DataFrame:
    def flatten(line: Mapping[str, Any]) -> dict[str, Any]:
        flat = {}
        for key, value in line.items():
            if isinstance(value, dict):
                flat.update({f"{key}.{inner}": item for inner, item in value.items()})
            else:
                flat[key] = value
        return flat

    return pd.DataFrame(map(flatten, lines))


class RunWriter:
    """The one process's hold on a run folder. `run.json` says `done` only once everything else is whole."""

    def __init__(self, path: Path, command: str) -> None:
        self.path = path
        self.command = command
        self.info: dict[str, Any] = {}
        self._lock = FileLock(path / _LOCK, timeout=0)

    def claim(self) -> None:
        """Lock the folder, which must be new, empty or a run."""
        strangers = [path.name for path in self.path.glob("*") if not path.name.startswith(".")]
        if strangers and "run.json" not in strangers:
            raise UserError(
                f"{self.path} holds other files ({listing(strangers, 3)}). Choose a new folder: out=DIR"
            )
        self.path.mkdir(parents=True, exist_ok=True)
        try:
            self._lock.acquire()
        except Timeout:
            raise UserError(
                f"Another run is writing to {self.path}. Wait for it, or choose another: out=DIR"
            ) from None
        if "run.json" in strangers:
            self.info = Run(self.path).info

    def release(self) -> None:
        self._lock.release()

    def holds_work(self) -> bool:
        """False for a run that stopped before it made anything, such as one with a mistyped model."""
        made = (
            "verdicts.jsonl",
            "metrics.json",
            "model",
            "checkpoints/checkpoint-*",
            "cells/*/*/*/model",
            "cells/*/*/*/checkpoints/checkpoint-*",
        )
        paths = (path for pattern in (*made, *self.info.get("files", ())) for path in self.path.glob(pattern))
        return any(path.is_dir() or path.stat().st_size for path in paths)

    def would_clear(self, path: Path) -> bool:
        """Whether `clear` would remove the path, or the run that it names."""
        path, folder = path.expanduser().resolve(), self.path.resolve()
        owned = (*_OWNED, *self.info.get("files", ()))
        return path == folder or any(path.is_relative_to(folder / name) for name in owned)

    def clear(self) -> None:
        self.update(status="clearing")
        for name in (*_OWNED, *self.info.get("files", ())):
            if Path(name).name == name and name != "..":
                remove(self.path / name)
        self.info = {}

    def begin(self, config: Mapping[str, Any], **info: Any) -> None:
        packages = {"python": platform.python_version(), **{name: version(name) for name in _PACKAGES}}
        self.info = {
            "format_version": FORMAT_VERSION,
            "command": self.command,
            "packages": packages,
        } | self.info
        self.update(status="running", **info)
        write_text(
            self.path / "config.yaml", yaml.safe_dump(dict(config), allow_unicode=True, sort_keys=False)
        )

    def update(self, **info: Any) -> None:
        self.info |= info
        write_json(self.path / "run.json", self.info)

    def write_lines(self, name: str, lines: Iterable[Mapping[str, Any]]) -> None:
        encode = json.JSONEncoder(ensure_ascii=False, allow_nan=False).encode
        with replacing(self.path / f"{name}.jsonl") as scratch, scratch.open("w", encoding="utf-8") as file:
            for line in lines:
                # Tools that split on every Unicode line break would otherwise cut a row in two.
                text = encode(line).replace("\u2028", "\\u2028").replace("\u2029", "\\u2029")
                file.write(text.replace("\x85", "\\u0085") + "\n")
