"""Replacing a run by a new one, which is made beside it and takes its place only once it is whole."""

from pathlib import Path

from labelprobe.errors import UserError
from labelprobe.files import files_under, remove, write_json
from labelprobe.store.manifest import SHEETS
from labelprobe.store.ownership import LOCK, own_files, refuse_foreign, remove_files, with_manifest
from labelprobe.store.record import RECORD, Clearing, RunInfo, read_record
from labelprobe.terminal import say

REPLACEMENTS = ".replacement"
"""It has a numbered folder for each replacement that was begun. All go when one of them is done."""


def begun_replacements(folder: Path) -> list[Path]:
    return sorted(path.parent for path in folder.glob(f"{REPLACEMENTS}/*/{RECORD}"))


def new_replacement(folder: Path) -> Path:
    """An empty folder for a replacement."""
    taken = begun_replacements(folder)
    candidates = (folder / REPLACEMENTS / str(number) for number in range(1, len(taken) + 2))
    replacement = next(path for path in candidates if path not in taken)
    remove(replacement)
    replacement.mkdir(parents=True)
    return replacement


def put_in_place(folder: Path, replacement: Path) -> None:
    """Move a finished replacement into the folder, and remove what is left of the old run."""
    old = with_manifest(folder, read_record(folder))
    owned = own_files(folder, old)
    for sheet in SHEETS:
        if (folder / sheet).exists() and sheet not in owned:
            say(f"{folder / sheet} has been edited, and is left as it is. It is of the run that is replaced.")
            remove(replacement / sheet)
    incoming = _incoming(replacement)
    refuse_foreign(folder, incoming, [*owned, *(name for name in incoming if Path(name).name == LOCK)])
    _clear(folder, old, {"files": sorted(set(owned) - set(incoming)), "replacement": replacement.name})


def clear(folder: Path, info: RunInfo) -> None:
    """Remove a run."""
    _clear(folder, info, {"files": own_files(folder, info), "replacement": None})


def finish_clearing(folder: Path) -> None:
    """Carry out what a record with the status `clearing` lists. Stopped at any point, it can be repeated."""
    info = read_record(folder)
    listed = info.get("clearing")
    if listed is None:  # The first release marked a run, and then removed its files by name.
        listed = {"files": own_files(folder, with_manifest(folder, info)), "replacement": None}
    if listed["replacement"] is None:
        remove_files(folder, listed["files"])
        (folder / RECORD).unlink()
        return
    replacement = folder / REPLACEMENTS / listed["replacement"]
    if replacement not in begun_replacements(folder):
        raise UserError(
            f"{folder} was stopped as a new run took its place, and {replacement} has gone since. "
            "Neither run is whole. Choose another folder: out=DIR"
        )
    remove_files(folder, listed["files"])
    for inner in (path for path in replacement.rglob("*") if path.is_dir()):
        (folder / inner.relative_to(replacement)).mkdir(parents=True, exist_ok=True)
    for name in (*_incoming(replacement), RECORD):
        (replacement / name).replace(folder / name)
    remove(folder / REPLACEMENTS)


def _incoming(replacement: Path) -> list[str]:
    return [name for name in files_under(replacement) if name != RECORD]


def _clear(folder: Path, info: RunInfo, listed: Clearing) -> None:
    write_json(folder / RECORD, {**info, "status": "clearing", "clearing": listed})
    finish_clearing(folder)
