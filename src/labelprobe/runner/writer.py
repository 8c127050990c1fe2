"""The writer through which a command uses its run folder, from one process or from several."""

import errno
import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar, Unpack

from labelprobe.errors import InterruptedRunError, UserError
from labelprobe.files import digest, read_json, write_lines, write_text
from labelprobe.models.processes import on_main
from labelprobe.store.folder import RunFolder
from labelprobe.store.ownership import CHECKPOINTS, checkpoint_files, remove_files
from labelprobe.store.record import RunInfo
from labelprobe.store.run import Run

T = TypeVar("T")

_UNWRITABLE = (
    errno.ENOSPC, errno.EDQUOT, errno.EROFS, errno.EACCES, errno.EPERM, errno.ENOTDIR, errno.EEXIST,
    errno.EFBIG,
)  # fmt: skip


class RunWriter:
    """Under `accelerate launch` every process runs the command, and calls the same methods in the same order.

    Only the main one touches the disk. The others get its results, its errors and its copy of the record,
    so a command need not know how many there are.
    """

    def __init__(self, folder: RunFolder) -> None:
        self._folder = folder

    @property
    def path(self) -> Path:
        """Where the run is being written. Under overwrite=true, that is beside the run that it replaces."""
        return self._folder.path

    @property
    def info(self) -> RunInfo:
        """The run's record so far."""
        return self._folder.info

    def with_folder(self, work: Callable[[RunFolder], T]) -> T:
        """Do some work on the folder itself, once for all processes."""
        folder = self._folder
        result, folder.path, folder.info = on_main(lambda: (work(folder), folder.path, folder.info))
        return result

    def once(self, work: Callable[[], T]) -> T:
        """Do work that the processes can't share, and that may use this writer, once for them all."""
        return self.with_folder(lambda _: work())

    def read(self, reader: Callable[[Run], T]) -> T:
        """Compute something from what the run has stored so far, once for all processes."""
        return self.with_folder(lambda folder: reader(Run(folder.path)))

    def lines(self, name: str) -> list[dict[str, Any]]:
        """What `NAME.jsonl` holds so far."""
        return self.read(lambda run: list(run.lines(name))) if self.holds(f"{name}.jsonl") else []

    def holds(self, name: str) -> bool:
        """Whether the run has written a file of this name."""
        return name in self.info["manifest"]

    def update(self, **info: Unpack[RunInfo]) -> None:
        """Add to `run.json`."""
        self.with_folder(lambda folder: folder.update(**info))

    def write(self, fill: Callable[[Path], None], *subfolders: str) -> None:
        """Add the files that `fill` puts in an empty folder. They replace the run's in `subfolders`."""
        self.with_folder(lambda folder: folder.write(fill, *subfolders))

    def write_lines(self, name: str, lines: Iterable[Mapping[str, Any]]) -> None:
        """Write `NAME.jsonl`. A generator of lines runs in the main process alone."""
        self.write(lambda scratch: write_lines(scratch / f"{name}.jsonl", lines))

    def is_edited(self, name: str) -> bool:
        """Whether the folder has a file of this name that someone has saved, such as a filled-in sheet."""
        return self.with_folder(lambda folder: folder.is_edited(name))

    def remove(self, *names: str) -> None:
        self.with_folder(lambda folder: folder.remove(*names))

    def checkpoint(self, key: Any, work: Callable[[], Any]) -> Any:
        """The result of a step of a long command: as an earlier attempt stored it, or else computed now.

        The result is any JSON value. The key must hold whatever decides it and may differ on resuming.
        """
        path = self.path / CHECKPOINTS / f"checkpoint-{digest(key)[:24]}.json"
        result = on_main(lambda: _stored(path))
        if result is None:
            result = work()
            on_main(lambda: write_text(path, json.dumps(result, allow_nan=False)))
        return result

    def remove_checkpoints(self) -> None:
        """Call once the files that they led up to are whole."""
        on_main(lambda: remove_files(self.path, checkpoint_files(self.path)))


def _stored(checkpoint: Path) -> Any:
    try:
        return read_json(checkpoint)
    except (FileNotFoundError, ValueError):
        return None


@contextmanager
def holding(out: Path) -> Iterator[RunWriter]:
    """Lock a run folder. If the command is refused before it has done any work, the disk stays as it was."""
    folder = RunFolder(out)
    writer = RunWriter(folder)
    try:
        writer.with_folder(RunFolder.claim)
        yield writer
    except InterruptedRunError:
        raise
    except UserError:
        folder.undo()
        raise
    except OSError as error:
        if error.errno not in _UNWRITABLE:
            raise
        raise UserError(
            f"Can't write {error.filename or out}: {error.strerror}. "
            "Mend that and run the same command again."
        ) from None
    finally:
        folder.release()
