"""The files, folders, Hub data set or Python table of a corpus, as one table."""

from dataclasses import replace
from pathlib import Path

from labelprobe.corpus.cells import fold
from labelprobe.corpus.readers import read_table
from labelprobe.corpus.readers.hub import Parts, read_hub, read_saved
from labelprobe.corpus.readers.lines import read_text_files, text_files
from labelprobe.corpus.readers.objects import given_tables
from labelprobe.corpus.readers.table import FILE_SPLIT, Table, Wanted
from labelprobe.corpus.remarks import Remarks
from labelprobe.corpus.spec import CorpusSpec, is_pattern


def read_corpus_table(spec: CorpusSpec, key: str, remarks: Remarks) -> Table:
    """Read every part of a corpus. A part for validation or testing may lack a column of labels."""
    columns = {
        "text": spec.text or "text",
        "id": spec.id,
        "group": spec.group,
        "split": spec.split,
        "annotator": spec.annotator,
    }
    wanted = {column: f"{key}.{setting}" for setting, column in columns.items() if column}
    parts = _read_parts(spec, wanted, key, remarks)
    tables = [table for _, table in parts]
    lacking: dict[str, list[str]] = {}
    for split, table in parts:
        table.require(wanted)
        if split is not None and not spec.split:
            table.cells[FILE_SPLIT] = split
    for column, title in _label_columns(spec, tables).items():
        for split, table in parts:
            if (
                column not in table
                and split not in (None, "train")
                and any(column in other for other in tables)
            ):
                lacking.setdefault(fold(column), []).append(table.name)
                remarks.notes.append(
                    f"{table.name} has no column '{column}', so its {len(table.cells):,} rows have no label "
                    f"in {title}."
                )
            else:
                table.column(column, f"{key}.labels.{title}.column")
    return replace(Table.joined(tables), lacking=lacking)


def _label_columns(spec: CorpusSpec, tables: list[Table]) -> dict[str, str]:
    """The single columns of labels, each with its label set. Of an annotator's, a part need not have all."""
    columns = {
        rule.column: title
        for title, rule in spec.labels.items()
        if rule and not rule.path and isinstance(rule.column, str) and not is_pattern(rule.column)
    }
    if "original" not in spec.labels and any("label" in table for table in tables):
        columns.setdefault("label", "original")
    return columns


def _read_parts(spec: CorpusSpec, wanted: Wanted, key: str, remarks: Remarks) -> Parts:
    """The tables of the corpus's one source: the Hub, a Python object, or files and folders."""
    if spec.hub:
        return read_hub(spec, key)
    if spec.data:
        return given_tables(spec.data, key)
    parts: Parts = []
    for split, path in spec.files:
        if path.is_dir():
            parts += [
                (split or own_split, table) for own_split, table in _read_folder(path, spec, key, remarks)
            ]
        else:
            parts.append((split, read_table(path, wanted, spec, key)))
    return parts


def _read_folder(folder: Path, spec: CorpusSpec, key: str, remarks: Remarks) -> Parts:
    files = text_files(folder)
    if not files:
        return read_saved(folder, key)
    remarks.notes.append(f"Each of the {len(files):,} .txt files in {folder} is one text.")
    return [(None, read_text_files(folder, files, spec, key))]
