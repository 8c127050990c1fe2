"""Completing the short form of a judge that stands beside another, as in `conditioned.reddit=FILE`."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from labelprobe.config.objects import PythonObject
from labelprobe.config.schema import SHORTHAND, merge
from labelprobe.judges.spec import JudgeSpec, SavedSpec
from labelprobe.store.run import Run

_CLASS_KEYS = {"positive", "negative", "threshold", "map"}
_OTHER_KINDS = {"llm", "pack", "classifier", "run", "python"}
"""The keys that name a judge other than saved predictions."""


def completed(value: Any, base: JudgeSpec | None, definition: str) -> Any:
    """The full keys of a judge that was given in short form beside the judge `base`.

    A file stands for `saved`. Unless it comes with its own `column`, it is read as the judge's is.
    """
    if isinstance(value, PythonObject):
        return value
    keys = {SHORTHAND: value} if isinstance(value, str | Path) else value
    if not isinstance(keys, Mapping) or _OTHER_KINDS & set(keys):
        return value
    keys = dict(keys)
    if SHORTHAND in keys:
        command = _command_of_run(keys[SHORTHAND])
        is_model = command == "train" or not (command or Path(keys[SHORTHAND]).suffix)
        if is_model:
            return value
        keys["saved"] = keys.pop(SHORTHAND)
    if isinstance(base, SavedSpec) and not {"saved", "column"} <= set(keys):
        keys = _inherit(base, keys)
    if _command_of_run(keys.get("saved")) == "definitions":
        keys = merge({"where": {"variant": definition}}, keys)
    return keys


def _inherit(base: SavedSpec, keys: dict[str, Any]) -> dict[str, Any]:
    """The keys on top of the judge's, provided that both name files or both name runs."""
    is_run = bool(_command_of_run(keys.get("saved", base.saved)))
    base_is_run = bool(_command_of_run(base.saved))
    if is_run != base_is_run:
        return keys
    not_inherited = {"score"}
    if _CLASS_KEYS & set(keys):
        not_inherited |= _CLASS_KEYS
    return merge(base.model_dump(exclude_defaults=True, exclude=not_inherited), keys)


def _command_of_run(path: Any) -> str | None:
    """The command that made a run folder; None for anything else."""
    is_run = isinstance(path, str | Path) and (Path(path).expanduser() / "run.json").is_file()
    return Run(path).info["command"] if is_run else None
