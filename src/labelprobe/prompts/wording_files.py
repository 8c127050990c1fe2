"""Reading a user's file with the wording of a definition or a law."""

from pathlib import Path

from labelprobe.errors import UserError

MAX_TEXT_BYTES = 100_000


def read_wording(path: Path, key: str) -> str:
    """The text of the file that the config key `key` names."""
    try:
        if path.stat().st_size > MAX_TEXT_BYTES:
            raise UserError(
                f"{key}: {path} is over the limit of {MAX_TEXT_BYTES:,} bytes. Keep just the wording."
            )
        text = path.read_text(encoding="utf-8-sig").strip()
    except OSError as error:
        raise UserError(f"{key}: can't read {path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        text = None
    if text is None or "\0" in text or text.startswith(("%PDF-", "{\\rtf")):
        raise UserError(f"{key}: {path} is not UTF-8 text. Save it as plain text in UTF-8.")
    if not text:
        raise UserError(f"{key}: {path} is empty. Put the wording in it.")
    return text
