"""Replacing a run by a new one, which is made beside it and takes its place only once it is whole."""

from pathlib import Path

from labelprobe.files import files_under, remove, write_json
from labelprobe.store.manifest import SHEETS
from labelprobe.store.ownership import LOCK, own_files, refuse_foreign, remove_files, with_manifest
from labelprobe.store.record import RECORD, RunInfo, read_record

REPLACEMENT = ".replacement"


def put_in_place(folder: Path) -> None:
    """Move the finished replacement into the folder, and remove what is left of the old run."""
    old = with_manifest(folder, read_record(folder))
    owned = own_files(folder, old)
    for sheet in SHEETS:
        if (folder / sheet).exists() and sheet not in owned:
            remove(folder / REPLACEMENT / sheet)  # Someone has filled in the old one.
    incoming = _incoming(folder)
    refuse_foreign(folder, incoming, [*owned, *(name for name in incoming if Path(name).name == LOCK)])
    _mark_clearing(folder, old, sorted(set(owned) - set(incoming)), is_replaced=True)
    finish_clearing(folder)


def clear(folder: Path, info: RunInfo) -> None:
    """Remove a run."""
    _mark_clearing(folder, info, own_files(folder, info), is_replaced=False)
    finish_clearing(folder)


def finish_clearing(folder: Path) -> None:
    """Carry out what a record with the status `clearing` lists. Stopped at any point, it can be repeated."""
    info = read_record(folder)
    listed = info.get("clearing")
    if listed is None:  # The first release marked a run, and then removed its files by name.
        listed = {"files": own_files(folder, with_manifest(folder, info)), "is_replaced": False}
    remove_files(folder, listed["files"])
    if not listed["is_replaced"]:
        (folder / RECORD).unlink()
        return
    replacement = folder / REPLACEMENT
    for inner in (path for path in replacement.rglob("*") if path.is_dir()):
        (folder / inner.relative_to(replacement)).mkdir(parents=True, exist_ok=True)
    for name in (*_incoming(folder), RECORD):
        (replacement / name).replace(folder / name)
    remove(replacement)


def _incoming(folder: Path) -> list[str]:
    return [name for name in files_under(folder / REPLACEMENT) if name != RECORD]


def _mark_clearing(folder: Path, info: RunInfo, files: list[str], is_replaced: bool) -> None:
    marked = {**info, "status": "clearing", "clearing": {"files": files, "is_replaced": is_replaced}}
    write_json(folder / RECORD, marked)
