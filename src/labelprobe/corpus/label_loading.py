"""Reading one label set, from a column of the corpus or from a separate file or run."""

import re
from dataclasses import replace
from pathlib import Path

from labelprobe.corpus.cells import as_number
from labelprobe.corpus.joining import join, read_side_file
from labelprobe.corpus.labels import make_labels
from labelprobe.corpus.readers.table import Table
from labelprobe.corpus.spec import LabelSpec
from labelprobe.corpus.types import Corpus, LabelSet
from labelprobe.errors import UserError, listing
from labelprobe.store.run import Run


def load_label_set(
    name: str, spec: LabelSpec, corpus_table: Table, corpus: Corpus, key: str, notes: list[str]
) -> LabelSet:
    """Read a label set in the corpus's row order, and add to `notes` what the user should know of it."""
    if spec.path is not None:
        return _from_side_file(name, spec, corpus_table, corpus, key, notes)
    if spec.where:
        raise UserError(
            f"{key}.where chooses rows of a separate file. Give {key}.path, or move it to the corpus."
        )
    labels = _from_column(name, spec, corpus_table, key, notes)
    return replace(labels, values=labels.values.reset_index(drop=True), model_labelled=spec.model_labelled)


def _from_column(name: str, spec: LabelSpec, table: Table, key: str, notes: list[str]) -> LabelSet:
    """The labels in a table's column, still indexed as that table is."""
    labels = make_labels(name, table.column(spec.column, f"{key}.column"), spec, key)
    if spec.map is None and _are_shares(labels.classes):
        notes.append(
            f"{name} takes {listing(labels.classes)} as classes. If these are shares of votes or scores, "
            f"write them as decimals and cut them in two with {key}.threshold=0.5"
        )
    return labels


def _from_side_file(
    name: str, spec: LabelSpec, corpus_table: Table, corpus: Corpus, key: str, notes: list[str]
) -> LabelSet:
    """The labels in a separate file, or in a run's `labels.jsonl`, joined to the corpus."""
    path = Path(str(spec.path)).expanduser()
    labels_file = path
    if path.is_dir():
        run = Run(path).finished()
        labels_file = run.path / "labels.jsonl"
        spec = _with_classes_of(run, spec)
    elif not path.exists() and str(spec.path) in corpus_table:
        raise UserError(f"{key}: '{spec.path}' is a column, not a file. Try {key}.column={spec.path}")
    table = read_side_file(labels_file, spec, key)
    labels = _from_column(name, spec, table, key, notes)
    flips_only = _holds_reviewed_flips(table, path)
    if flips_only:
        notes.append(
            f"{name} holds reviewed flips alone. Those are the disputed rows, so a score against it says "
            "nothing of the corpus as a whole."
        )
    joined = join(corpus, table, spec, key)
    values = joined.take(labels.values)
    if joined.unmatched:
        notes.append(f"{joined.unmatched:,} rows of {table.name} match no row of the corpus.")
    return replace(
        labels,
        values=values,
        model_labelled=spec.model_labelled or _has_model_labels(table),
        stratifies=bool(values.notna().all()) and not Path(str(spec.path)).is_dir(),
        flips_only=flips_only,
        reviewed=flips_only or _has_review_columns(table),
    )


def _with_classes_of(run: Run, spec: LabelSpec) -> LabelSpec:
    """The settings with the run's classes as their map, unless they say how to read the labels."""
    classes = run.info.get("label_classes")
    if classes and spec.column == "label" and not (spec.positive or spec.map or spec.threshold):
        return spec.model_copy(update={"map": {name: name for name in classes}})
    return spec


def _are_shares(classes: tuple[str, ...]) -> bool:
    """Whether the classes are all numbers or fractions such as 2/3, and not all whole."""
    numbers = [0.5 if re.fullmatch(r"\d+/\d+", name) else as_number(name) for name in classes]
    return None not in numbers and any(number % 1 for number in numbers if number is not None)


def _has_model_labels(table: Table) -> bool:
    return "model_labelled" in table and bool((table.cells["model_labelled"] == "true").any())


def _has_review_columns(table: Table) -> bool:
    return "reviewed" in table and "model_labelled" in table


def _holds_reviewed_flips(table: Table, path: Path) -> bool:
    """Whether the rows are a review's answers: those in its labels, or a sheet of them, wherever it lies."""
    if _has_review_columns(table):
        return bool((table.cells["reviewed"] == "true").all())
    if all(column in table for column in ("code", "state", "answer")):
        return True
    return path.is_file() and path.name == "review.xlsx"
