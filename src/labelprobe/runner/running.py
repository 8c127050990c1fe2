"""What every command does around its own work: claim the folder, resume or refuse, store, publish."""

import errno
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal

from pydantic import Field

from labelprobe.config.changes import changes
from labelprobe.config.schema import Location, Schema, decisive, resolved, validate
from labelprobe.errors import UserError
from labelprobe.files import digest
from labelprobe.metrics.records import Records
from labelprobe.metrics.results import Results
from labelprobe.models.processes import on_main
from labelprobe.reporting.page import Page
from labelprobe.reporting.publish import print_headline, publish
from labelprobe.store.run import Run, RunWriter

Presenter = Callable[[Results, Records], Page]
"""Adds a run's figures to the records, from its stored rows alone, and lays out its report."""

DEFAULTS = 2
"""Which defaults a run was begun under. The first cleaned training texts otherwise, and were not noted."""

_UNWRITABLE = (
    errno.ENOSPC,
    errno.EDQUOT,
    errno.EROFS,
    errno.EACCES,
    errno.EPERM,
    errno.ENOTDIR,
    errno.EEXIST,
    errno.EFBIG,
)


class RunConfig(Schema):
    out: Location | None = Field(None, description="The run's folder; by default a new one in checkpoints/.")
    overwrite: bool = Field(False, description="Replace the run in `out` in place of resuming it.")

    free = frozenset({"out", "overwrite"})

    def folder(self, command: str) -> Path:
        return Path(
            self.out or f"checkpoints/{command}-{digest(decisive(self, for_hash=True))[:8]}"
        ).expanduser()


@contextmanager
def holding(out: Path, command: str) -> Iterator[RunWriter]:
    """Lock a run folder. Only the main process may use the writer."""
    writer = RunWriter(out, command)
    try:
        on_main(writer.claim)
        yield writer
    except OSError as error:
        if error.errno not in _UNWRITABLE:
            raise
        raise UserError(
            f"Can't write {error.filename or out}: {error.strerror}. Mend "
            "that and run the same command again."
        ) from None
    finally:
        writer.release()


@contextmanager
def open_run(
    command: str,
    config: RunConfig,
    data: Mapping[str, str],
    growing: Sequence[str] = (),
    ignored: Sequence[str] = (),
    inputs: Sequence[str] = (),
) -> Iterator[RunWriter]:
    """Begin or resume a run.

    `data` holds a hash of each input, by a name fit for a message. The keys in `growing` may gain items
    on resuming, and those in `ignored` may differ. `inputs` are paths that the run reads.
    """
    out = config.folder(command)

    def begin(writer: RunWriter) -> None:
        if writer.info and (config.overwrite or writer.info["status"] == "clearing"):
            for path in (*inputs, *_paths(resolved(config))):
                if writer.would_clear(Path(path)):
                    raise UserError(
                        f"overwrite=true would remove {path}, which this run reads. Choose another: out=DIR"
                    )
            writer.clear()
        elif writer.info and (differences := _differences(writer, config, data, growing, ignored)):
            if writer.holds_work():
                raise UserError(
                    f"{out} holds a different run: {'; '.join(differences[:4])}. Choose another "
                    "folder with out=DIR, or replace it with overwrite=true"
                )
            writer.clear()
        settings = {**resolved(config), "out": str(out)}
        del settings["overwrite"]
        if not writer.info:
            writer.info["defaults"] = DEFAULTS
        writer.begin(settings, data=writer.info.get("data", {}) | dict(data))

    with holding(out, command) as writer:
        on_main(lambda: begin(writer))
        yield writer


def _paths(settings: Any, is_path: bool = False) -> Iterator[str]:
    """The files of corpora and label sets that the settings name."""
    if isinstance(settings, dict | list):
        for key, value in settings.items() if isinstance(settings, dict) else enumerate(settings):
            yield from _paths(value, is_path or key == "path")
    elif is_path and isinstance(settings, str):
        yield settings


def _differences(
    writer: RunWriter,
    config: RunConfig,
    data: Mapping[str, str],
    growing: Sequence[str],
    ignored: Sequence[str],
) -> list[str]:
    if writer.info["command"] != writer.command:
        return [f"it is a run of {writer.info['command']}"]
    if not (writer.path / "config.yaml").exists():
        return []
    # Validating the old keys again fills in the defaults of keys that a later release has added.
    then = decisive(validate(type(config), Run(writer.path).config, str(writer.path / "config.yaml")))
    for key, items in writer.info.get("revocable", {}).items():  # Items that led to nothing may go.
        then[key] = [item for item in then[key] if item not in items]
    found = list(changes(then, decisive(config) | {key: then[key] for key in ignored}, growing))
    stored = writer.info.get("data", {})
    return found or [
        f"the {name} changed" for name, value in data.items() if stored.get(name, value) != value
    ]


def finish(
    writer: RunWriter, present: Presenter, status: Literal["done", "incomplete"] = "done", quiet: bool = False
) -> Run:
    """Derive every table from what is on the disk, exactly as `report` does later."""

    def work() -> None:
        records = Records()
        page = present(Results.of(Run(writer.path)), records)
        publish(page, records, writer.path)
        writer.update(status=status)
        if not quiet:
            print_headline(page, writer.path)

    on_main(work)
    return Run(writer.path)


def note(writer: RunWriter, **info: Any) -> None:
    """Add to `run.json`. Every process may call this."""
    on_main(lambda: writer.update(**info))
