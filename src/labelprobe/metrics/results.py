"""What a run stored, lined up for analysis. Every table is computed from this, so none needs a model."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from labelprobe.corpus.label_set import BINARY, NEGATIVE, LabelSet, Origin, class_codes
from labelprobe.corpus.storage import stored_corpora
from labelprobe.corpus.types import Corpus
from labelprobe.metrics.records import Records
from labelprobe.stats.bootstrap import Codes
from labelprobe.store.run import Run


@dataclass(frozen=True)
class Judged:
    """One judge's verdicts on one corpus, with a line for each of its rows.

    `verdicts` has the stored keys as dotted columns. Its `status` is missing where the judge was
    trained on the row, and so gave no verdict.
    """

    judge: str
    corpus: Corpus
    classes: tuple[str, ...]
    verdicts: pd.DataFrame
    rows: str
    """Which rows of the corpus the run covers: test, train or all."""
    task: str | None = None
    variant: str | None = None
    constant: bool = False
    """Whether the judge is the majority baseline, which gives one answer by construction."""
    is_output: bool = False
    """Whether the task is one of a model's several outputs, scored only under the label set of its name."""
    origin: Origin | None = None
    """For saved predictions, where they were read from."""

    @property
    def title(self) -> str:
        """The judge's name, followed by its task and its variant if it has them."""
        return " / ".join(filter(None, (self.judge, self.task, self.variant)))

    @property
    def asked(self) -> np.ndarray:
        """A mask of the rows that the judge was asked about."""
        return np.asarray(self.verdicts["status"].notna())

    def own(self, records: Records) -> Records:
        """The view of the records that are about these verdicts."""
        return records.under(
            corpus=self.corpus.name, rows=self.rows, judge=self.judge, task=self.task, variant=self.variant
        )

    def codes(self, classes: Iterable[str]) -> Codes:
        """Each verdict's position among these classes, or -1 where it has none."""
        return class_codes(self.verdicts["label"], classes)

    def probabilities(self, classes: Sequence[str]) -> np.ndarray:
        """The probabilities of these classes, (rows, classes), with NaN where the judge gave none."""
        return np.asarray(self.verdicts.reindex(columns=[f"scores.{name}" for name in classes]), dtype=float)

    def detail(self, name: str) -> pd.Series:
        """One of the verdicts' `details` for each row, missing where a verdict lacks it."""
        return self.verdicts.reindex(columns=[f"details.{name}"]).iloc[:, 0]

    def counting_as_negative(self, statuses: Sequence[str]) -> "Judged":
        """A copy in which verdicts with these statuses have the negative class, if the judge is binary."""
        if not statuses or self.classes != BINARY:
            return self
        has_status = self.verdicts["status"].isin(statuses)
        labels = self.verdicts["label"].astype("str").mask(has_status, NEGATIVE)
        return replace(self, verdicts=self.verdicts.assign(label=labels))

    def as_labels(self) -> LabelSet:
        """The verdicts as a model-labelled label set."""
        return LabelSet(self.title, self.verdicts["label"].astype("str"), self.classes, model_labelled=True)


def fits(classes: Sequence[str], labels: LabelSet) -> bool:
    """Whether a judge with these classes can be scored under the label set.

    It can if it has all of the set's classes or, unless it is binary, if it merely never gives some of them.
    """
    labels = labels.among(classes)
    if set(labels.classes) <= set(classes):
        return True
    return tuple(classes) != BINARY and set(classes) < set(labels.classes)


@dataclass(frozen=True)
class Results:
    """A run with its stored corpora, and each judge's verdicts on each of them."""

    run: Run
    corpora: dict[str, Corpus]
    judged: list[Judged]

    @classmethod
    def of(cls, run: Run) -> "Results":
        """Read a run's corpora and verdicts."""
        corpora = stored_corpora(run)
        return cls(run, corpora, list(_read_judged(run, corpora)))

    @property
    def judges(self) -> dict[str, dict[str, Any]]:
        """What the run stored about each judge, by name."""
        judges: dict[str, dict[str, Any]] = self.run.info.get("judges", {})
        return judges

    def rows_of(self, corpus: str) -> str:
        """Which rows of the corpus the run covers: test, train or all."""
        return str(self.run.info["corpora"][corpus]["rows"])

    def is_added_baseline(self, judge: str) -> bool:
        """Whether a judge is a baseline that a grid set beside its models."""
        cell = self.run.info.get("cells", {}).get(judge)
        return cell is not None and cell["folder"].startswith("baselines/")

    def first_seeds(self) -> list[Judged]:
        """The verdicts without those of an arm's later seeds, or of an added majority baseline."""
        first_cells: dict[str, str] = {}
        for name, judge in self.judges.items():
            first_cells.setdefault(judge.get("arm", name), name)
        firsts = [judged for judged in self.judged if judged.judge in first_cells.values()]
        return [judged for judged in firsts if not (judged.constant and self.is_added_baseline(judged.judge))]

    def arms(self, corpus: str) -> dict[str, list[Judged]]:
        """The verdicts on a corpus, with a grid's cells that differ only in seed under one name.

        An arm of models with several outputs has the verdicts of them all.
        """
        arms: dict[str, list[Judged]] = {}
        for judged in self.judged:
            if judged.corpus.name == corpus:
                arm = self.judges[judged.judge].get("arm", judged.title)
                arms.setdefault(arm, []).append(judged)
        return arms


class _Part(NamedTuple):
    """Where a judge's verdicts for one corpus, task and variant lie among the stored ones."""

    task: str
    variant: str
    positions: Any


def _read_judged(run: Run, corpora: dict[str, Corpus]) -> Iterator[Judged]:
    """The run's verdicts by judge, corpus, task and variant, each lined up with the rows of its corpus."""
    verdicts = run.verdicts
    if not len(verdicts):
        verdicts = pd.DataFrame(columns=["corpus", "id", "judge", "task", "variant", "label", "status"])
    stored_parts = _parts_by_judge_and_corpus(verdicts)
    for judge, judge_info in run.info.get("judges", {}).items():
        no_verdicts = [_Part(task, variant="", positions=[]) for task in judge_info.get("outputs", [""])]
        for corpus_name, corpus in corpora.items():
            for task, variant, positions in stored_parts.get((judge, corpus_name), no_verdicts):
                by_id = verdicts.iloc[positions].set_index("id")
                aligned = by_id.reindex(corpus.rows["id"]).reset_index(drop=True)
                classes = tuple(judge_info.get("classes_by_task", {}).get(task, judge_info["classes"]))
                yield Judged(
                    judge=judge,
                    corpus=corpus,
                    classes=_with_label_classes(classes, corpus),
                    verdicts=aligned,
                    rows=run.info["corpora"][corpus_name]["rows"],
                    task=task or None,
                    variant=variant or None,
                    constant=judge_info.get("model") == "majority",
                    is_output="outputs" in judge_info,
                    origin=judge_info.get("variants", {}).get(variant, judge_info).get("origin"),
                )


def _parts_by_judge_and_corpus(verdicts: pd.DataFrame) -> dict[tuple[str, str], list[_Part]]:
    """Each judge's parts on each corpus, in the order of their first verdicts."""
    keys = verdicts[["judge", "corpus", "task", "variant"]].fillna("")
    grouped: dict[tuple[str, str], list[_Part]] = {}
    for (judge, corpus, task, variant), positions in keys.groupby(list(keys), sort=False).indices.items():
        grouped.setdefault((judge, corpus), []).append(_Part(task, variant, positions))
    for parts in grouped.values():
        parts.sort(key=lambda part: list(part.positions[:1]))
    return grouped


def _with_label_classes(classes: tuple[str, ...], corpus: Corpus) -> tuple[str, ...]:
    """A judge's classes, followed by any others of the label sets under which it can be scored."""
    names = list(classes)
    for labels in corpus.labels.values():
        if fits(classes, labels):
            names.extend(labels.among(classes).classes)
    return tuple(dict.fromkeys(names))


def slices(corpus: Corpus) -> Iterator[tuple[dict[str, str] | None, np.ndarray]]:
    """The whole corpus, then each value of each of its slice columns, with the positions of their rows."""
    yield None, np.arange(len(corpus))
    for column in corpus.columns:
        values = corpus.columns[column]
        for value, positions in sorted(values.groupby(values).indices.items()):
            yield {column: value}, positions
