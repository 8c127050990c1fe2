"""The public corpora and lexicons: what they are, and fetching their pinned files."""

import os
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path, PurePosixPath
from typing import Any, Literal
from urllib.parse import quote

from labelprobe.config.schema import Schema, validate
from labelprobe.config.yamltext import read_yaml
from labelprobe.errors import UserError, first_line
from labelprobe.terminal import say

HOST = "https://raw.githubusercontent.com"
DATA = Path(__file__).parent / "data"
LONGEST_PATH = 100
"""A file with a longer path is downloaded to a short one, as Windows allows 260 characters in all."""


class PinnedFile(Schema):
    """A file in a public repository, fixed by its commit and its checksum."""

    path: str
    """OWNER/REPO/COMMIT/PATH: the tail of its address, and its place in a mirror."""
    sha256: str


class Entry(Schema):
    """A corpus of the catalog: its credit, its files, and the builder that makes a table of them."""

    about: str
    credit: str
    cite: tuple[str, ...] = ()
    """Keys of `references.bib`."""
    licence: str
    files: dict[str, PinnedFile] = {}  # noqa: RUF012
    builder: str
    embedded: str | None = None
    """The file inside the package, for a corpus that is not downloaded."""
    spec: dict[str, Any]
    """The corpus's own keys, as a user would write them."""
    on_request: tuple[str, ...] = ()
    suite: bool = False

    def is_on_request(self, labels: str) -> bool:
        """Whether the label set of this name is used only when it is asked for."""
        return any(fnmatchcase(labels, pattern) for pattern in self.on_request)


class LexiconEntry(Schema):
    """A public lexicon of the catalog: its credit, its files and their layout."""

    about: str
    credit: str
    cite: tuple[str, ...] = ()
    """Keys of `references.bib`."""
    licence: str
    language: str
    layout: Literal["rows", "columns", "files"]
    """What holds each category."""
    files: dict[str, PinnedFile]
    rename: dict[str, str] = {}  # noqa: RUF012


@cache
def catalog() -> dict[str, Entry]:
    """The catalog's corpora, by name."""
    entries = read_yaml(DATA / "catalog.yaml")
    return {name: validate(Entry, entry, name) for name, entry in entries.items()}


@cache
def lexicon_catalog() -> dict[str, LexiconEntry]:
    """The catalog's lexicons, by name."""
    entries = read_yaml(DATA / "lexicons.yaml")
    return {name: validate(LexiconEntry, entry, name) for name, entry in entries.items()}


def local_path(file: PinnedFile) -> Path:
    """Where the file is, or will be once downloaded."""
    mirror = os.environ.get("LABELPROBE_MIRROR", "")
    folder = Path(mirror if _is_folder(mirror) else os.environ.get("LABELPROBE_DATA", "data")).expanduser()
    whole = folder / file.path
    short = folder / file.sha256[:12] / PurePosixPath(file.path).name
    if len(file.path) <= LONGEST_PATH or os.path.isfile(whole):  # noqa: PTH113 (no error if it is too long)
        return whole
    return whole if _is_folder(mirror) and not short.exists() else short


def _is_folder(mirror: str) -> bool:
    """Whether a mirror is set, and is no web address."""
    return bool(mirror) and "://" not in mirror


def fetch(file: PinnedFile) -> Path:
    """The file, checked against its checksum: from a mirror folder, or else downloaded on first use."""
    import pooch

    path = local_path(file)
    mirror = os.environ.get("LABELPROBE_MIRROR", "")
    host = mirror.rstrip("/") if "://" in mirror else HOST
    address = f"{host}/{quote(file.path)}"
    if path.exists():
        if pooch.file_hash(str(path)) != file.sha256:
            raise UserError(
                f"{path} does not have the pinned checksum. Replace it with an unchanged {address}"
            )
        return path
    if _is_folder(mirror):
        raise UserError(
            f"LABELPROBE_MIRROR has no copy of {address}. Put it at {path}, or unset the variable."
        )
    say(f"Downloading {address}")
    pooch.get_logger().setLevel("WARNING")
    try:
        pooch.retrieve(address, f"sha256:{file.sha256}", path.name, path.parent)
    except (OSError, ValueError) as error:
        cause = "it does not have the pinned checksum" if "hash" in str(error) else first_line(error)[:120]
        raise UserError(
            f"Can't download {address} ({cause}).\nFetch it another way and put it at {path.resolve()}"
        ) from None
    return path
