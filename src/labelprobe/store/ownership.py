"""Which files in a folder are a run's own. No others are ever removed or replaced."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from labelprobe.errors import UserError
from labelprobe.files import files_under, remove_empty_folders
from labelprobe.store.first_release import adopted_manifest, adopted_parts
from labelprobe.store.manifest import REPORT_FOLDERS, SHEETS, damage_to, is_inside
from labelprobe.store.record import RECORD, RunInfo, read_record

LOCK = ".lock"
CHECKPOINTS = "checkpoints"
TRAINING_SETUP = "setup.json"
"""Among the checkpoints. It is written before the first of a training's, and removed after the last."""
CHEAP = ("config.yaml", "rows.jsonl", "labels.jsonl", "sample.jsonl", "strata.jsonl")
"""These follow at once from a run's inputs. A run that has no other files has done no work."""


def with_manifest(folder: Path, info: RunInfo) -> RunInfo:
    """A run's record with a manifest that is up to date, whatever wrote it and whenever that was stopped."""
    info = info.copy()
    if "manifest" not in info:
        info["manifest"] = adopted_manifest(folder, info)
        if parts := adopted_parts(folder):
            info["parts"] = parts
    in_place = {
        name: entry for name, entry in info.pop("writing", {}).items() if not damage_to(folder / name, entry)
    }
    info["manifest"] = {
        name: entry for name, entry in (info["manifest"] | in_place).items() if is_inside(name)
    }
    return info


def checkpoint_files(folder: Path) -> list[str]:
    """The run's checkpoints. Their folder may also hold a tracker's logs, or other runs."""
    checkpoints = folder / CHECKPOINTS
    setup = checkpoints / TRAINING_SETUP
    is_training = setup.is_file() and b'"fsdp"' in setup.read_bytes()
    names = []
    for path in checkpoints.glob("checkpoint-*"):
        if re.fullmatch(r"checkpoint-[0-9a-f]{24}\.json", path.name):
            names.append(path.name)
        elif is_training and re.fullmatch(r"checkpoint-\d+", path.name) and not (path / RECORD).exists():
            names += [f"{path.name}/{name}" for name in files_under(path)]
    if is_training:
        names.append(TRAINING_SETUP)
    return [f"{CHECKPOINTS}/{name}" for name in names]


def parts_of(folder: Path, info: RunInfo) -> Iterator[tuple[str, RunInfo]]:
    """The runs that are part of this one and can be read, by their folders."""
    for part in filter(is_inside, info.get("parts", ())):
        try:
            yield part, with_manifest(folder / part, read_record(folder / part))
        except UserError:
            continue


def own_files(folder: Path, info: RunInfo) -> list[str]:
    """All that goes when a run is replaced, but for its own record and lock."""
    names = [name for name in info["manifest"] if name not in SHEETS or not is_edited(folder, info, name)]
    names += checkpoint_files(folder)
    for part, part_info in parts_of(folder, info):
        names += [
            f"{part}/{name}" for name in (*own_files(folder / part, part_info), *REPORT_FOLDERS, LOCK, RECORD)
        ]
    return names


def holds_work(folder: Path, info: RunInfo) -> bool:
    """False for a run that stopped before it made anything, such as one with a mistyped model."""
    if any(entry["bytes"] for name, entry in info["manifest"].items() if name not in CHEAP):
        return True
    if any(not name.endswith(TRAINING_SETUP) for name in checkpoint_files(folder)):
        return True
    return any(holds_work(folder / part, part_info) for part, part_info in parts_of(folder, info))


def is_edited(folder: Path, info: RunInfo, name: str) -> bool:
    """Whether a file is there, and is not as the run wrote it."""
    entry = info.get("manifest", {}).get(name)
    return (folder / name).exists() and (entry is None or damage_to(folder / name, entry) is not None)


def remove_files(folder: Path, names: Iterable[str]) -> None:
    """Remove files of a run, and the folders that this leaves empty. No link is followed out of it."""
    for name in filter(is_inside, names):
        path = folder / name
        if not path.parent.resolve().is_relative_to(folder.resolve()):
            continue
        if path.is_dir():
            remove_empty_folders(path, folder)
        else:
            path.unlink(missing_ok=True)
            remove_empty_folders(path.parent, folder)


def refuse_foreign(folder: Path, wanted: Iterable[str], owned: Iterable[str]) -> None:
    """Raise if writing the `wanted` files would replace anything but the run's own, or follow a link."""
    owned = set(owned)
    for name in sorted(wanted):
        parents = [folder / parent for parent in Path(name).parents[:-1]]
        in_the_way = [parent for parent in parents if parent.is_file() or parent.is_symlink()]
        if name not in owned and (folder / name).exists():
            in_the_way.append(folder / name)
        if in_the_way:
            raise UserError(
                f"{in_the_way[0]} is not this run's, and the run needs its name. "
                "Move it away, and run the same command again."
            )
