"""Opening a file that may be compressed, or lie in an archive."""

import bz2
import gzip
import io
import lzma
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any, TextIO

from labelprobe.corpus.spec import FileOptions
from labelprobe.errors import UserError, first_line, listing

MAX_FILE_BYTES = 4_000_000_000
_DECOMPRESSORS: dict[str, Callable[..., Any]] = {
    ".gz": gzip.open,
    ".gzip": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
}
_TAR_ENDINGS = (".tar", ".tgz", ".tar.gz", ".tar.bz2", ".tar.xz")
_DAMAGE = (zipfile.BadZipFile, tarfile.TarError, lzma.LZMAError, zlib.error, EOFError)


def _is_archive(path: Path) -> bool:
    return path.name.lower().endswith((".zip", *_TAR_ENDINGS)) and path.is_file()


def _is_compressed(path: Path) -> bool:
    """A Parquet file is compressed within, whatever its name ends in."""
    return path.suffix.lower() in _DECOMPRESSORS and not path.stem.lower().endswith(".parquet")


def extension(path: Path) -> str:
    """The extension that tells a file's format: `.csv` for posts.csv.gz."""
    if path.suffix.lower() in _DECOMPRESSORS:
        path = path.with_suffix("")
    return path.suffix.lower()


def is_hidden(name: str) -> bool:
    """Whether a file's name, within its folder or archive, is one that a system adds by itself."""
    parts = PurePosixPath(name).parts
    return any(part.startswith(".") or part in ("__MACOSX", "Thumbs.db", "desktop.ini") for part in parts)


def only_member(path: Path, key: str) -> Path:
    """For an archive, the path through it to its one file. Any other path is returned as it is."""
    if not _is_archive(path):
        return path
    with ExitStack() as stack:
        names = [name for name in _members(path, stack) if not is_hidden(name)]
    if len(names) != 1:
        advice = f" Name one, as in {path}/{names[0]}, or unpack it." if names else ""
        raise UserError(f"{key}: {path} holds {len(names):,} files ({listing(names)}).{advice}")
    return path / names[0]


def _members(archive: Path, stack: ExitStack) -> dict[str, tuple[int, Callable[[], Any]]]:
    """The size of each file in an archive, and a function that opens it, by its name there."""
    if archive.suffix.lower() == ".zip":
        zipped = stack.enter_context(zipfile.ZipFile(archive))
        if any(entry.flag_bits & 1 for entry in zipped.infolist()):
            raise UserError(f"{archive} is locked by a password. Unpack it first.")
        sizes = {entry.filename: entry.file_size for entry in zipped.infolist() if not entry.is_dir()}
        open_member: Callable[[str], Any] = zipped.open
    else:
        tarred = stack.enter_context(tarfile.open(archive))  # noqa: SIM115
        sizes = {entry.name: entry.size for entry in tarred if entry.isfile()}
        open_member = tarred.extractfile
    return {
        PurePosixPath(name).as_posix().lstrip("/"): (size, partial(open_member, name))
        for name, size in sizes.items()
    }


@contextmanager
def open_bytes(path: Path) -> Iterator[IO[bytes]]:
    """A file's content. The path may lead through an archive, as in data.zip/train.csv."""
    with ExitStack() as stack:
        archive = next(filter(_is_archive, path.parents), None)
        if archive is None:
            _check_size(path, path.stat().st_size)
            file: IO[bytes] = stack.enter_context(path.open("rb"))
        else:
            members = _members(archive, stack)
            name = path.relative_to(archive).as_posix()
            if name not in members:
                raise UserError(f"{archive} holds no file {name} (found: {listing(members)}).")
            size, open_member = members[name]
            _check_size(path, size)
            file = stack.enter_context(open_member())
        if _is_compressed(path):
            file = stack.enter_context(_DECOMPRESSORS[path.suffix.lower()](file))
            _check_size(path, file.seek(MAX_FILE_BYTES + 1))  # Seeking stops at the end of the content.
            file.seek(0)
        yield file


def _check_size(path: Path, size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise UserError(f"{path} is over the limit of {MAX_FILE_BYTES:,} bytes. Split it into several files.")


@contextmanager
def open_text(path: Path, options: FileOptions, newline: str | None = None) -> Iterator[TextIO]:
    """Open a text file in the options' encoding, skipping the byte order mark of UTF-8."""
    encoding = "utf-8-sig" if options.encoding == "utf-8" else options.encoding
    with open_bytes(path) as file:
        yield io.TextIOWrapper(file, encoding=encoding, newline=newline)


@contextmanager
def reading(path: Path, options: FileOptions, key: str) -> Iterator[None]:
    """Turn a file that can't be opened, unpacked or decoded into a message."""
    try:
        yield
    except OSError as error:
        raise UserError(f"Can't read {path}: {error.strerror or first_line(error)}. Check {key}.") from None
    except (*_DAMAGE, NotImplementedError) as error:
        raise UserError(
            f"Can't unpack {path}: {first_line(error)}. Unpack it first, or fetch it again."
        ) from None
    except UnicodeError:
        raise UserError(
            f"{path} is not {options.encoding} text. Save it as UTF-8, or name its encoding: "
            f"{key}.encoding=cp1255 (Hebrew Windows), cp1252 (Western Windows) or utf-16"
        ) from None
