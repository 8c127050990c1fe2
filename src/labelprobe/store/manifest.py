"""A manifest: the files that were written in a folder, each with its size and checksum."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path, PurePosixPath, PureWindowsPath

from typing_extensions import TypedDict

from labelprobe.files import file_digest

SHEETS = ("review.xlsx", "queue.xlsx")
"""For people to fill in. Once someone has saved one, it is theirs."""
_FORMS = ("review.html", "label-studio.json", "label-studio.xml")
"""To be handed over, and so free to be moved away."""
REPORT_FOLDERS = ("figures", "tables", "paper")
_REPORT_FILES = ("metrics.json", "report.html", "tables.xlsx", "tables.tex", "fingerprint.json")


class FileEntry(TypedDict):
    """What a file was like when it was written."""

    bytes: int
    sha256: str


Manifest = dict[str, FileEntry]
"""By path from the folder, with `/` between its parts."""


@dataclass(frozen=True)
class Damage:
    """A file that is not as it was written. `how` follows its path in a sentence."""

    path: Path
    how: str
    can_be_remade: bool = True

    def __str__(self) -> str:
        return f"{self.path} {self.how}"

    @property
    def is_missing(self) -> bool:
        return not self.path.exists()


def manifest_of(folder: Path, names: Iterable[str]) -> Manifest:
    """Describe the named files as they are now."""
    return {
        name: {"bytes": (folder / name).stat().st_size, "sha256": file_digest(folder / name)}
        for name in names
    }


def damage_to(path: Path, entry: FileEntry) -> Damage | None:
    """How a file differs from its entry, if it does."""
    if not path.is_file():
        return Damage(path, "is missing")
    size = path.stat().st_size
    if size == 0 < entry["bytes"]:
        return Damage(path, "is empty")
    if size < entry["bytes"]:
        return Damage(path, f"is damaged or was edited: it has {size:,} of its {entry['bytes']:,} bytes")
    if size > entry["bytes"] or file_digest(path) != entry["sha256"]:
        return Damage(path, "is damaged or was edited: it is not as it was written")
    return None


def damage_in(folder: Path, manifest: Mapping[str, FileEntry]) -> Iterator[Damage]:
    """The files of a manifest that are not as it describes them."""
    for name, entry in manifest.items():
        if damage := damage_to(folder / name, entry):
            yield damage


def figures_rest_on(name: str) -> bool:
    """Whether a run's figures are computed from this file. They are not from its report or its model."""
    return name not in (*_REPORT_FILES, *SHEETS, *_FORMS) and "/" not in name


def is_inside(name: str) -> bool:
    """Whether a name stays within its folder. Someone else's `run.json` may name any path."""
    paths = (PurePosixPath(name), PureWindowsPath(name))
    return all(path.parts and not path.anchor and ".." not in path.parts for path in paths)
