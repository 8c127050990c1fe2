"""Loading a command's corpora, choosing which of their rows it covers, and storing those."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from labelprobe.config.schema import Many, Schema
from labelprobe.corpus.label_set import LabelSet
from labelprobe.corpus.loading import load_corpus
from labelprobe.corpus.spec import CorpusSpec
from labelprobe.corpus.splits import sample
from labelprobe.corpus.storage import (
    data_hash,
    data_hashes,
    describe,
    stored_rows,
    with_slices,
)
from labelprobe.corpus.types import Corpus, matching
from labelprobe.errors import UserError, listing, suggestion
from labelprobe.models.processes import on_main
from labelprobe.runner.writer import RunWriter
from labelprobe.terminal import say

MAX_SLICES = 500
_MOST_DESCRIBED_SINGLY = 12


class RowKeys(Schema):
    """The keys that choose which rows of a corpus a command covers."""

    rows: Literal["test", "train", "all"] | None = Field(
        None,
        description="Which rows; by default all, but the test rows of a corpus that a judge was trained on.",
    )
    limit: int | None = Field(
        None, gt=0, description="Take a seeded, stratified sample of this many rows per corpus."
    )


class SliceKeys(RowKeys):
    """The keys that choose the rows, the label sets, and the columns to slice the figures by."""

    by: Many[str] = Field((), description="Columns to slice the figures by.")
    labels: Many[str] | None = Field(
        None, description="The label sets to use, where * matches any; by default the main ones."
    )


class CorporaKeys(Schema):
    """The keys of a command that takes one corpus or several."""

    corpus: CorpusSpec | None = Field(
        None, description="A catalog name, a file, a YAML file of these keys, or the keys."
    )
    corpora: dict[str, CorpusSpec] = Field({}, description="Several corpora, by name or as a list.")

    alternatives = (("corpus", "corpora"),)

    @model_validator(mode="before")
    @classmethod
    def _name_listed_corpora(cls, data: Any) -> Any:
        """Turn a list of corpora into a mapping by their titles."""
        listed = data.get("corpora") if isinstance(data, Mapping) else None
        if not isinstance(listed, list | tuple):
            return data
        named = {CorpusSpec.model_validate(spec).title: spec for spec in listed}
        if len(named) < len(listed):
            raise ValueError("two of the corpora have one name. Name them: corpora.NAME=FILE")
        return {**data, "corpora": named}

    @model_validator(mode="after")
    def _require_a_corpus(self) -> Self:
        if not self.corpus and not self.corpora:
            raise ValueError("name a corpus: corpus=olid, or corpus=comments.csv")
        return self

    def load(self) -> list[Corpus]:
        """Open every corpus that the keys name."""
        if self.corpus:
            return [open_corpus(self.corpus)]
        return [open_corpus(spec, name, f"corpora.{name}") for name, spec in self.corpora.items()]


def open_corpus(
    spec: CorpusSpec, name: str | None = None, key: str = "corpus", votes_by: Sequence[str] = ()
) -> Corpus:
    """Load a corpus, and say what was read: its licence, what was dropped, and how labels became classes."""
    corpus = on_main(lambda: load_corpus(spec, name, key, votes_by))
    dropped = "".join(f"; {count:,} dropped ({reason})" for reason, count in corpus.dropped.items())
    say(f"{corpus.name}: {len(corpus):,} rows{dropped}. {corpus.credit}".rstrip())
    for alike in _read_alike([labels for labels in corpus.label_sets() if not labels.part_of]):
        _say_reading(alike)
    for remark in corpus.notes:
        say(f"  {remark}")
    for warning in corpus.warnings:
        say(f"  Warning: {warning}")
    return corpus


def _read_alike(label_sets: list[LabelSet]) -> list[list[LabelSet]]:
    """Each label set by itself or, where they are many, with those that were read in the same way."""
    if len(label_sets) <= _MOST_DESCRIBED_SINGLY:
        return [[labels] for labels in label_sets]
    alike: dict[tuple[str, str], list[LabelSet]] = {}
    for labels in label_sets:
        votes = "" if labels.votes is None else labels.describe_votes()
        alike.setdefault((labels.describe_mapping(), votes), []).append(labels)
    return list(alike.values())


def _say_reading(alike: list[LabelSet]) -> None:
    first = alike[0]
    names = first.name if len(alike) == 1 else listing((labels.name for labels in alike), most=3)
    line = f"  {names}: {first.describe_mapping()}"
    unlabelled = [int((~labels.covered).sum()) for labels in alike]
    fewest, most = min(unlabelled), max(unlabelled)
    if most:
        count = f"{most:,}" if fewest == most else f"{fewest:,} to {most:,}"
        line += f" ({count} rows have no label)"
    say(line)
    if first.votes is not None:
        say(f"    {first.describe_votes()}")


@dataclass(frozen=True)
class Selection:
    """The rows of a corpus that a run covers. `corpus` keeps every column, for judges that read one."""

    corpus: Corpus
    rows: str
    """Which part of the corpus: test, train or all."""
    available: int
    """How many rows that part has, before any `limit`."""
    by: tuple[str, ...] = ()

    @property
    def stored(self) -> Corpus:
        """The corpus as the run stores it, with the slice columns alone."""
        return with_slices(self.corpus, self.by)


def choose(
    corpus: Corpus,
    rows: str,
    limit: int | None = None,
    by: Sequence[str] = (),
    labels: Iterable[str] | None = None,
) -> Selection:
    """Select the rows, slice columns and label sets of a corpus that a run covers.

    `labels` are patterns of the label sets to keep; by default the main ones.
    """
    part = corpus
    if rows != "all":
        splits = ["test"] if rows == "test" else ["train", "validation"]
        part = corpus.take(corpus.rows["split"].isin(splits))
        if not len(part):
            raise UserError(
                f"{corpus.file or corpus.name} has no {rows} rows: its split gives none, or its "
                f"{corpus.rows['group'].nunique():,} groups are too few to hold one out. "
                "Check the corpus's `split`, `group` and `test_share`, or try rows=all"
            )
    chosen = sample(part, limit)
    # A slice by a label set must outlive the choice of label sets.
    sliced = with_slices(chosen, by).columns
    columns = chosen.columns.assign(**{name: sliced[name] for name in sliced if name not in chosen.columns})
    for name in sliced:
        values = sliced[name].nunique()
        if values > MAX_SLICES:
            raise UserError(
                f"by: '{name}' has {values:,} values in {corpus.name}, over the limit of {MAX_SLICES} slices."
            )
    kept = {label_set.name: label_set for label_set in chosen.label_sets(labels)}
    return Selection(replace(chosen, labels=kept, columns=columns), rows, len(part), tuple(by))


def with_known(corpus: Corpus, labels: LabelSet, reason: str) -> Corpus:
    """The rows that the label set covers, with it as their only one. The others count as dropped."""
    unlabelled = int((~labels.covered).sum())
    lost = {reason: unlabelled} if unlabelled else {}
    return replace(corpus, labels={labels.name: labels}, dropped=corpus.dropped | lost).take(labels.covered)


def check_names(corpora: Sequence[Corpus], by: Sequence[str], labels: Sequence[str] | None = None) -> None:
    """Refuse a slice column or a label set that none of the corpora has."""
    for name in by:
        if not any(corpus.has_column(name) for corpus in corpora):
            corpora[0].column(name)  # Raises the error for a missing column.
    known = list(dict.fromkeys(name for corpus in corpora for name in corpus.labels))
    for pattern in labels or ():
        if not matching(known, pattern):
            raise UserError(
                f"labels: {listing(corpus.name for corpus in corpora)} has no label "
                f"set '{pattern}'. {suggestion(pattern, known)}"
            )


def hashes(corpora: Iterable[Corpus], columns: Sequence[str] = ()) -> dict[str, str]:
    """Hash the rows and labels of whole corpora, and the named columns, for `open_run`."""
    digests: dict[str, str] = {}
    for corpus in corpora:
        digests |= data_hashes(corpus)
        digests |= {
            f"column {name} of {corpus.name}": data_hash(corpus.column(name))
            for name in columns
            if corpus.has_column(name)
        }
    return digests


def store_rows(writer: RunWriter, selections: Sequence[Selection]) -> None:
    """Write `rows.jsonl`, and a description of each corpus into `run.json`."""
    corpora = [selection.stored for selection in selections]
    writer.write_lines("rows", (row for corpus in corpora for row in stored_rows(corpus)))
    writer.update(
        corpora={
            corpus.name: describe(corpus, selection.rows, selection.available)
            for corpus, selection in zip(corpora, selections, strict=True)
        }
    )


def without_own_labels(spec: CorpusSpec, out: Path) -> CorpusSpec:
    """The corpus without the label set that this run writes, so that one corpus file serves every step."""
    written = (out.resolve(), (out / "labels.jsonl").resolve())
    labels = {
        name: rule
        for name, rule in spec.labels.items()
        if not (rule and any(path.resolve() in written for _, path in rule.files))
    }
    for name in spec.labels.keys() - labels.keys():
        say(f"The label set {name} is not read: it is in {out}, which this run writes.")
    return spec.model_copy(update={"labels": labels})


def held_out_rows(corpus: Corpus, trained_on: bool) -> str:
    """Which rows `shift` and training score a corpus on.

    The test rows, but all of a suite that was not trained on, or of an unlabelled file.
    """
    return "all" if not corpus.labels or (corpus.suite and not trained_on) else "test"
