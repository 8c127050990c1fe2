"""Any supported file as a table of text cells."""

from pathlib import Path

from labelprobe.corpus.readers.delimited import read_delimited
from labelprobe.corpus.readers.records import read_json, read_parquet
from labelprobe.corpus.readers.spreadsheet import read_xlsx
from labelprobe.corpus.readers.table import Table, Wanted, reading
from labelprobe.corpus.spec import FileOptions
from labelprobe.errors import UserError, listing
from labelprobe.files import bulk_reading

MAX_FILE_BYTES = 4_000_000_000
_READERS = {
    **dict.fromkeys((".csv", ".tsv", ".tab", ".txt"), read_delimited),
    **dict.fromkeys((".jsonl", ".ndjson", ".json"), read_json),
    **dict.fromkeys((".xlsx", ".xlsm"), read_xlsx),
    ".parquet": read_parquet,
}


def read_table(path: Path, wanted: Wanted, options: FileOptions, key: str) -> Table:
    """Read a file by its extension. `key` is the config key under which its options stand."""
    with reading(path, options, key):
        if path.stat().st_size > MAX_FILE_BYTES:
            raise UserError(
                f"{path} is over the limit of {MAX_FILE_BYTES:,} bytes. Split it into several files."
            )
        reader = _READERS.get(path.suffix.lower())
        if reader is None:
            raise UserError(f"Can't tell the format of {path}. Save it as one of {listing(_READERS)}.")
        with bulk_reading():
            table = reader(path, wanted, options, key)
    table.require(wanted)
    return table
