"""Writing a run folder, so that nothing is lost whenever the command is stopped or refused."""

import shutil
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Unpack

from filelock import FileLock, Timeout

from labelprobe.errors import UserError, listing
from labelprobe.files import files_under, remove, remove_empty_folders, write_json
from labelprobe.store import ownership, replacing
from labelprobe.store.first_release import damage_by_counts
from labelprobe.store.manifest import Damage, Manifest, damage_to, manifest_of
from labelprobe.store.record import RECORD, RunInfo, read_record
from labelprobe.store.run import damage_by_manifest

_SCRATCH = ".partial-files"


class RunFolder:
    """One process's hold on a run folder. Every file goes in through `write`, which keeps the manifest.

    `path` is where the run is written: the folder itself, or the replacement that is being made inside it.
    `info` is the record of the run there, and is empty if there is none yet.
    """

    def __init__(self, home: Path) -> None:
        self.home = home
        self.path = home
        self.info: RunInfo = {}
        self._lock = FileLock(home / ownership.LOCK, timeout=0)
        self._first_existing = next(path for path in (home, *home.absolute().parents) if path.exists())
        self._was_locked_before = (home / ownership.LOCK).exists()
        self._backups = TemporaryDirectory()
        self._begin_undo()

    def claim(self) -> None:
        """Lock the folder, which must be new, empty or a run."""
        others = [path.name for path in self.home.glob("*") if not path.name.startswith(".")]
        if others and RECORD not in others:
            raise UserError(
                f"{self.home} holds other files ({listing(others, 3)}) and no {RECORD}. "
                "Choose a new folder: out=DIR"
            )
        self.home.mkdir(parents=True, exist_ok=True)
        try:
            self._lock.acquire()
        except Timeout:
            raise UserError(
                f"Another run is writing to {self.home}. Wait for it, or choose another: out=DIR"
            ) from None
        self._read()

    def release(self) -> None:
        self._lock.release()
        self._backups.cleanup()

    def damage(self) -> list[Damage]:
        """The files of the run, as it was found, that its figures rest on and that are not whole."""
        stored = read_record(self.path)
        if "manifest" in stored:
            return damage_by_manifest(self.path, self.info)
        return damage_by_counts(self.path, stored)

    def update(self, **info: Unpack[RunInfo]) -> None:
        """Add to `run.json`."""
        self.info.update(info)
        self._back_up(RECORD)
        write_json(self.path / RECORD, self.info)

    def write(self, fill: Callable[[Path], None], *subfolders: str) -> None:
        """Add the files that `fill` puts in the empty folder that it is given, once they are all whole.

        The run's earlier files in `subfolders` go, unless they are written again or someone has edited them.
        """
        scratch = self.path / _SCRATCH
        remove(scratch)
        scratch.mkdir()
        try:
            fill(scratch)
            written = manifest_of(scratch, files_under(scratch))
            ownership.refuse_foreign(self.path, written, self.info["manifest"])
            self._move_in(scratch, written)
        finally:
            remove(scratch)
        for subfolder in subfolders:
            earlier = [name for name in self.info["manifest"] if name.startswith(f"{subfolder}/")]
            self.remove(*(name for name in earlier if name not in written))
            (self.path / subfolder).mkdir(exist_ok=True)

    def remove(self, *names: str) -> None:
        """Remove files of the run. One that someone has edited stays, and is no longer the run's."""
        listed = [name for name in names if name in self.info["manifest"]]
        if listed:
            self.keep()
            ownership.remove_files(self.path, [name for name in listed if not self.is_edited(name)])
            self.update(
                manifest={name: entry for name, entry in self.info["manifest"].items() if name not in listed}
            )

    def is_edited(self, name: str) -> bool:
        return ownership.is_edited(self.path, self.info, name)

    def holds_work(self) -> bool:
        return bool(self.info) and ownership.holds_work(self.path, self.info)

    def clear(self) -> None:
        """Remove the run at `path`."""
        replacing.clear(self.path, self.info)
        self._read()

    def begin_replacement(self, can_resume: Callable[[], bool]) -> None:
        """Write beside the folder's run from now on.

        That is in a replacement that was begun earlier, if `can_resume` holds once this is turned to it.
        """
        for begun in replacing.begun_replacements(self.home):
            self.path = begun
            self._read()
            if self.info and can_resume():
                return
        self.path = replacing.new_replacement(self.home)
        self._read()

    def complete(self) -> None:
        """Mark the run as done and, if it is a replacement, put it in the old one's place."""
        self.keep()
        if self.path != self.home:
            self.update(status="done")
            replacing.put_in_place(self.home, self.path)
            self.path = self.home
        self.info.pop("overwriting", None)
        self.update(status="done")

    def keep(self) -> None:
        """Work has been done, which `undo` must not take back."""
        self._can_undo = False

    def undo(self) -> None:
        """After a refusal, leave the disk as the command found it, unless work has been done since."""
        if not self._lock.is_locked or not self._can_undo:
            return
        if self._changed and self._was_new:
            if self.holds_work():
                return
            ownership.remove_files(self.path, ownership.own_files(self.path, self.info))
        for name in reversed(self._changed):
            backup = Path(self._backups.name, name)
            if backup.exists():
                shutil.copy2(backup, self.path / name)
            else:
                (self.path / name).unlink(missing_ok=True)
        remove_empty_folders(self.path / ownership.CHECKPOINTS, self.path)
        remove_empty_folders(self.path, self.home)
        self._lock.release()
        if not self._was_locked_before:
            with suppress(OSError):  # Another run may have taken the folder this very moment.
                (self.home / ownership.LOCK).unlink(missing_ok=True)
                remove_empty_folders(self.home.absolute(), self._first_existing.absolute())

    def _read(self) -> None:
        if (self.path / RECORD).exists() and read_record(self.path)["status"] == "clearing":
            replacing.finish_clearing(self.path)
        has_run = (self.path / RECORD).exists()
        self.info = ownership.with_manifest(self.path, read_record(self.path)) if has_run else {}
        self._begin_undo()

    def _begin_undo(self) -> None:
        self._can_undo = True
        self._was_new = not self.info
        self._changed: list[str] = []

    def _back_up(self, name: str) -> None:
        """Call before a file changes."""
        if name not in (RECORD, *ownership.CHEAP):
            self.keep()
        if self._can_undo and name not in self._changed:
            if (self.path / name).exists():
                shutil.copy2(self.path / name, Path(self._backups.name, name))
            self._changed.append(name)

    def _move_in(self, scratch: Path, written: Manifest) -> None:
        changed = {name: entry for name, entry in written.items() if damage_to(self.path / name, entry)}
        if not changed and written.items() <= self.info["manifest"].items():
            return
        # Noted first, or a file that took its place just before a kill would pass for somebody else's.
        self.update(writing=changed)
        for name in changed:
            self._back_up(name)
            (self.path / name).parent.mkdir(parents=True, exist_ok=True)
            (scratch / name).replace(self.path / name)
        del self.info["writing"]
        self.update(manifest=self.info["manifest"] | written)
