"""What every command does around its own work: begin, resume or refuse, and at the end publish."""

import platform
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from itertools import count
from pathlib import Path
from typing import Any
from uuid import uuid4

import yaml
from pydantic import Field

from labelprobe.config.changes import changes
from labelprobe.config.objects import has_python_judge
from labelprobe.config.schema import Location, Schema, decisive, resolved, validate
from labelprobe.config.yamltext import read_yaml
from labelprobe.errors import UserError
from labelprobe.files import digest
from labelprobe.metrics.records import Records
from labelprobe.metrics.results import Results
from labelprobe.reporting.findings import findings_of, print_findings
from labelprobe.reporting.page import Page
from labelprobe.reporting.publish import publish
from labelprobe.reporting.sections.about import with_corpus_warnings
from labelprobe.reporting.sections.samples import with_sample_warnings
from labelprobe.runner.writer import RunWriter, holding
from labelprobe.store.folder import RunFolder
from labelprobe.store.manifest import REPORT_FOLDERS
from labelprobe.store.ownership import own_files
from labelprobe.store.record import FORMAT_VERSION
from labelprobe.store.run import Run, damage_error
from labelprobe.terminal import stage

Presenter = Callable[[Results, Records], Page]
"""Adds a run's figures to the records, from its stored rows alone, and lays out its report."""

DEFAULTS = 2
"""Which defaults a run was begun under. The first cleaned training texts otherwise, and were not noted."""
CONFIG = "config.yaml"
_PACKAGES = ("labelprobe", "torch", "transformers", "accelerate", "peft", "datasets", "scikit-learn", "numpy")


class RunConfig(Schema):
    """The keys of every command that makes a run."""

    out: Location | None = Field(None, description="The run's folder; by default a new one in checkpoints/.")
    overwrite: bool = Field(False, description="Replace the run in `out` in place of resuming it.")
    texts: bool = Field(True, description="false writes the report without any text of a corpus, to share.")

    free = frozenset({"out", "overwrite", "texts"})

    def keys_hash(self) -> str:
        """A hash of the keys that decide the result. A command keeps it in every release."""
        return digest(decisive(self, for_hash=True))

    def folder(self, command: str) -> Path:
        if self.out:
            return Path(self.out).expanduser()
        name = f"checkpoints/{command}-{self.keys_hash()[:8]}"
        if not has_python_judge(self):
            return Path(name)
        # Two objects may have one description, and the first one's run must stay.
        return next(path for number in count(1) if not (path := Path(f"{name}-{number}")).exists())


@dataclass(frozen=True)
class RunRequest:
    """What a command is about to do, to be compared with the run that its folder may hold."""

    command: str
    config: RunConfig
    data: Mapping[str, str]
    """A hash of each input, by a name that is fit for a message."""
    inputs: Sequence[str] = ()
    """Paths that the run reads, besides those of corpora and label sets."""
    growing: Sequence[str] = ()
    """Keys whose lists and mappings may gain items on resuming."""
    ignored: Sequence[str] = ()
    """Keys that may differ on resuming."""


@contextmanager
def open_run(request: RunRequest, at: Path | None = None) -> Iterator[RunWriter]:
    """Begin or resume a run in its config's folder, or `at` the place that it has in a run being replaced."""
    out = request.config.folder(request.command)
    with holding(at or out) as writer:
        writer.with_folder(lambda folder: _begin(folder, request, out))
        yield writer


def _begin(folder: RunFolder, request: RunRequest, out: Path) -> None:
    config = request.config
    if folder.info:
        _make_room(folder, request)
    if folder.info:
        present = {
            name: entry for name, entry in folder.info["manifest"].items() if (folder.path / name).exists()
        }
        folder.info["manifest"] = present
    else:
        folder.info = {
            "format_version": FORMAT_VERSION,
            "id": uuid4().hex,
            "command": request.command,
            "packages": dict(_versions()),
            "defaults": DEFAULTS,
            "manifest": {},
        }
        if config.overwrite:
            folder.info["overwriting"] = True
    folder.update(
        status="running", data={**folder.info.get("data", {}), **request.data}, keys_hash=config.keys_hash()
    )
    keys = {**resolved(config), "out": str(out)}
    del keys["overwrite"]
    if config.texts is not False:
        keys.pop("texts", None)
    text = yaml.safe_dump(keys, allow_unicode=True, sort_keys=False)

    def write_config(scratch: Path) -> None:
        (scratch / CONFIG).write_text(text, encoding="utf-8")

    folder.write(write_config)


@cache
def _versions() -> Mapping[str, str]:
    return {"python": platform.python_version(), **{name: version(name) for name in _PACKAGES}}


def _make_room(folder: RunFolder, request: RunRequest) -> None:
    """Leave the folder's run there to be resumed, or set about replacing it, or refuse."""
    if request.config.overwrite:
        if not _is_stopped_overwrite(folder, request):
            _replace(folder, request)
        return
    if differences := _differences(folder, request):
        if folder.holds_work():
            raise UserError(
                f"{folder.home} holds a different run: {'; '.join(differences[:4])}. Choose another "
                "folder with out=DIR, or replace it with overwrite=true"
            )
        folder.clear()
    elif has_python_judge(request.config):
        _replace(folder, request)
    else:
        for damage in folder.damage():
            if not damage.is_missing and damage.path.name != CONFIG:
                raise damage_error(damage)


def _is_stopped_overwrite(folder: RunFolder, request: RunRequest) -> bool:
    """Whether this very command began the run. Repeating a command after a stop never starts it over."""
    if not folder.info.get("overwriting") or has_python_judge(request.config):
        return False
    return not folder.damage() and not _differences(folder, request)


def _replace(folder: RunFolder, request: RunRequest) -> None:
    owned = [(folder.home / name).resolve() for name in own_files(folder.home, folder.info)]
    for name in (*request.inputs, *_paths(resolved(request.config))):
        path = Path(name).expanduser().resolve()
        if path.is_relative_to(folder.home.resolve()) and any(file.is_relative_to(path) for file in owned):
            raise UserError(
                f"overwrite=true would remove {name}, which this run reads. Choose another: out=DIR"
            )
    if folder.holds_work():
        folder.begin_replacement(lambda: _is_stopped_overwrite(folder, request))
    else:
        folder.clear()


def _paths(keys: Any, is_path: bool = False) -> Iterator[str]:
    """The files of corpora and label sets that the keys name."""
    if isinstance(keys, dict):
        for key, value in keys.items():
            yield from _paths(value, is_path or key == "path")
    elif isinstance(keys, list):
        for value in keys:
            yield from _paths(value, is_path)
    elif is_path and isinstance(keys, str):
        yield keys


def _differences(folder: RunFolder, request: RunRequest) -> list[str]:
    if folder.info["command"] != request.command:
        return [f"it is a run of {folder.info['command']}"]
    stored = folder.info.get("data", {})
    changed = [f"the {name} changed" for name, now in request.data.items() if stored.get(name, now) != now]
    return _changed_keys(folder, request) or changed


def _changed_keys(folder: RunFolder, request: RunRequest) -> list[str]:
    config = request.config
    path = folder.path / CONFIG
    if folder.info.get("keys_hash") == config.keys_hash():
        return []
    if not path.exists() or folder.is_edited(CONFIG):
        return [f"its keys are not these, and {path} is missing or was edited"]
    # Validating the old keys again fills in the defaults of keys that a later release has added.
    stored = read_yaml(path)
    then = decisive(validate(type(config), stored, str(path)))
    # A run that knew nothing of a key may go on under any value of it.
    then |= {
        key: value for key, value in decisive(config).items() if key in config.added and key not in stored
    }
    for key, items in folder.info.get("revocable", {}).items():
        then[key] = [item for item in then[key] if item not in items]
    now = decisive(config) | {key: then[key] for key in request.ignored}
    return list(changes(then, now, request.growing))


def _opened(folder: Path) -> Run:
    """A `Run` that has read its record, and so knows if it is later replaced."""
    run = Run(folder)
    _ = run.info
    return run


def shows_texts(run: Run) -> bool:
    """Whether a run's keys let its report show texts."""
    return run.config.get("texts") != "false"


def finish(
    writer: RunWriter,
    present: Presenter,
    complete: bool = True,
    quiet: bool = False,
    texts: bool | None = None,
) -> Run:
    """Derive every figure and the report from what is on the disk, exactly as `report` does later.

    A run that is not `complete` gets its report, but replaces no other and serves no other command.
    `texts` overrides the run's own key.
    """

    def work(folder: RunFolder) -> None:
        records = Records()
        with stage("Computing the figures"):
            results = Results.of(Run(folder.path))
            page = with_corpus_warnings(with_sample_warnings(present(results, records), results), results)
        if not (shows_texts(results.run) if texts is None else texts):
            page = page.without_texts()
        with stage("Writing the report"):
            folder.write(lambda scratch: publish(page, records, results, scratch), *REPORT_FOLDERS)
        folder.keep()
        folder.info["findings"] = findings_of(page)
        if complete:
            folder.complete()
        else:
            folder.update(status="incomplete")

    writer.with_folder(work)
    run = writer.once(lambda: _opened(writer.path))
    if not quiet:
        print_findings(writer.info["findings"], run.report)
    return run
