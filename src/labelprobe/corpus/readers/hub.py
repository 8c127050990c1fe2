"""Reading data sets on the Hugging Face Hub, and folders saved by `datasets`."""

from pathlib import Path
from typing import Any

from labelprobe.corpus.readers.records import records_of_arrow, table_of_records
from labelprobe.corpus.readers.table import Table
from labelprobe.corpus.spec import CorpusSpec
from labelprobe.errors import UserError, first_line

Parts = list[tuple[str | None, Table]]
"""Tables, each with the name of its split if it has one."""


def read_hub(spec: CorpusSpec, key: str) -> Parts:
    """The tables of the Hub data set that a corpus names."""
    import datasets

    try:
        data = datasets.load_dataset(spec.hub, spec.subset, revision=spec.revision)
        return tables_of_dataset(str(spec.hub), data)
    except (OSError, ValueError, RuntimeError) as error:
        raise UserError(
            f"Can't load {spec.hub}: {first_line(error)} Check {key}.hub and {key}.subset"
        ) from None


def read_saved(folder: Path, key: str) -> Parts:
    """The tables of a data set that `datasets` saved to a folder."""
    import datasets

    try:
        return tables_of_dataset(str(folder), datasets.load_from_disk(str(folder)))
    except OSError:
        raise UserError(
            f"{folder} is a folder, but neither one saved by `datasets` nor one of .txt files. "
            f"Name a file in {key}.path"
        ) from None


def tables_of_dataset(name: str, data: Any) -> Parts:
    """The tables of a `Dataset` or a `DatasetDict`."""
    if not isinstance(data, dict):
        return [(None, _table(name, data))]
    return [(str(split), _table(f"{name} ({split})", part)) for split, part in data.items()]


def _table(name: str, data: Any) -> Table:
    """One `Dataset` as a table, with class names in place of their numbers."""
    from datasets import ClassLabel

    records = records_of_arrow(data.with_format("arrow")[:])
    for column, feature in data.features.items():
        if isinstance(feature, ClassLabel):
            names = dict(enumerate(feature.names))  # -1, the hidden label of a test split, becomes blank.
            for record in records:
                record[column] = names.get(record[column])
    return table_of_records(name, records)
