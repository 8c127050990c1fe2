"""Completing the short form of a judge that stands beside another, as in `conditioned.reddit=FILE`."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from labelprobe.config.objects import PythonObject
from labelprobe.config.schema import SHORTHAND, merge
from labelprobe.judges.spec import JudgeSpec, SavedSpec
from labelprobe.store.run import Run

_CLASS_KEYS = {"positive", "negative", "threshold", "map"}


def completed(value: Any, base: JudgeSpec | None, definition: str) -> Any:
    """A file stands for `saved`. Unless it comes with its own `column`, it is read as the judge's is."""
    if isinstance(value, PythonObject):
        return value
    keys = {SHORTHAND: value} if isinstance(value, str | Path) else value
    if not isinstance(keys, Mapping) or {"llm", "pack", "classifier", "run", "python"} & set(keys):
        return value
    keys = dict(keys)
    if SHORTHAND in keys:
        command = _command(keys[SHORTHAND])
        if command == "train" or not (command or Path(keys[SHORTHAND]).suffix):
            return value
        keys["saved"] = keys.pop(SHORTHAND)
    if isinstance(base, SavedSpec) and not {"saved", "column"} <= set(keys):
        alike = bool(_command(keys.get("saved", base.saved))) == bool(_command(base.saved))
        replaced = {"score"} | (_CLASS_KEYS if _CLASS_KEYS & set(keys) else set())
        keys = merge(base.model_dump(exclude_defaults=True, exclude=replaced), keys) if alike else keys
    if _command(keys.get("saved")) == "definitions":
        keys = merge({"where": {"variant": definition}}, keys)
    return keys


def _command(path: Any) -> str | None:
    """The command that made a run folder; None for anything else."""
    is_run = isinstance(path, str | Path) and (Path(path).expanduser() / "run.json").is_file()
    return Run(path).info["command"] if is_run else None
