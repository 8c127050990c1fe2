"""Corpora as a run folder keeps them: `rows.jsonl`, and a description of each in `run.json`."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from labelprobe.corpus.cells import fold, tidy
from labelprobe.corpus.readers.table import map_distinct
from labelprobe.corpus.types import Corpus, LabelSet
from labelprobe.store.run import Run

ROW_FIELDS = ["id", "text", "key", "split", "group"]
_DESCRIBED = ("source", "language", "suite", "credit", "notes", "dropped")


def data_hash(*columns: Iterable[Any]) -> str:
    state = hashlib.sha256()
    for column in columns:
        state.update("\0".join(map(str, pd.Series(column).tolist())).encode() + b"\1")
    return state.hexdigest()


def data_hashes(corpus: Corpus) -> dict[str, str]:
    """What a resumed run compares, so that it can name the part of the data that changed."""
    hashes = {f"rows of {corpus.name}": data_hash(*(corpus.rows[name] for name in ROW_FIELDS))}
    for name, labels in corpus.labels.items():
        hashes[f"labels {name} of {corpus.name}"] = data_hash(labels.values)
    return hashes


def with_slices(corpus: Corpus, names: Sequence[str]) -> Corpus:
    """The corpus with just those of the named columns that it has, their values tidied."""
    columns = {fold(name): _one_spelling(corpus.column(name)) for name in names if corpus.has_column(name)}
    return replace(corpus, columns=pd.DataFrame(columns, index=corpus.rows.index))


def _one_spelling(cells: pd.Series) -> pd.Series:
    """Values that differ only in spaces or letter case take the spelling of the first."""
    spellings: dict[str, str] = {}
    return map_distinct(cells, lambda cell: spellings.setdefault(fold(cell), tidy(cell)))


def describe(corpus: Corpus) -> dict[str, Any]:
    labels = {
        name: {field: value for field, value in vars(labels).items() if field not in ("name", "values")}
        for name, labels in corpus.labels.items()
    }
    return {
        **{name: getattr(corpus, name) for name in _DESCRIBED},
        "slices": list(corpus.columns),
        "labels": labels,
    }


def stored_rows(corpus: Corpus) -> Iterator[dict[str, Any]]:
    rows = {name: corpus.rows[name].tolist() for name in ROW_FIELDS}
    labels = {name: each.values.to_numpy(object, na_value=None) for name, each in corpus.labels.items()}
    slices = {name: corpus.columns[name].tolist() for name in corpus.columns}
    for i in range(len(corpus)):
        yield {
            "corpus": corpus.name,
            **{name: values[i] for name, values in rows.items()},
            "labels": {name: values[i] for name, values in labels.items()},
            "slices": {name: values[i] for name, values in slices.items()},
        }


def stored_corpora(run: Run) -> dict[str, Corpus]:
    corpora = {}
    for name, info in run.info["corpora"].items():
        rows = run.rows[run.rows["corpus"] == name].reset_index(drop=True)
        labels = {
            title: LabelSet(
                title, rows[f"labels.{title}"].astype("str"), **{**about, "classes": tuple(about["classes"])}
            )
            for title, about in info["labels"].items()
        }
        columns = pd.DataFrame(
            {column: rows[f"slices.{column}"] for column in info["slices"]}, index=rows.index
        )
        about = {**{field: info[field] for field in _DESCRIBED}, "notes": tuple(info["notes"])}
        corpora[name] = Corpus(name, rows[ROW_FIELDS], columns, labels, **about)
    return corpora


def json_lines(frame: pd.DataFrame) -> list[dict[str, Any]]:
    """A frame's rows, with null for what is missing."""
    lines: list[dict[str, Any]] = frame.astype(object).where(frame.notna(), None).to_dict("records")
    return lines


def label_lines(corpus: Corpus, **columns: Any) -> list[dict[str, Any]]:
    """The lines of a `labels.jsonl`, which is joined to a corpus on `id` and checked against `text`."""
    return json_lines(corpus.rows[["id", "text"]].assign(**columns))
