"""What a run stored, lined up for analysis. Every table is computed from this, so none needs a model."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from labelprobe.corpus.storage import stored_corpora
from labelprobe.corpus.types import BINARY, NEGATIVE, Corpus, LabelSet, class_codes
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
    task: str | None = None
    variant: str | None = None
    constant: bool = False
    """The majority baseline, which gives one answer by construction."""

    @property
    def title(self) -> str:
        return " / ".join(filter(None, (self.judge, self.task, self.variant)))

    @property
    def asked(self) -> np.ndarray:
        return np.asarray(self.verdicts["status"].notna())

    def own(self, records: Records) -> Records:
        """The view of the records that are about these verdicts."""
        return records.under(
            corpus=self.corpus.name, rows=self.rows, judge=self.judge, task=self.task, variant=self.variant
        )

    def codes(self, classes: Iterable[str]) -> Codes:
        return class_codes(self.verdicts["label"], classes)

    def probabilities(self, classes: Sequence[str]) -> np.ndarray:
        """(rows, classes), NaN where the judge gave none."""
        return np.asarray(self.verdicts.reindex(columns=[f"scores.{name}" for name in classes]), dtype=float)

    def detail(self, name: str) -> pd.Series:
        return self.verdicts.reindex(columns=[f"details.{name}"]).iloc[:, 0]

    def counting_as_negative(self, statuses: Sequence[str]) -> "Judged":
        if not statuses or self.classes != BINARY:
            return self
        labels = self.verdicts["label"].astype("str").mask(self.verdicts["status"].isin(statuses), NEGATIVE)
        return replace(self, verdicts=self.verdicts.assign(label=labels))

    def as_labels(self) -> LabelSet:
        return LabelSet(self.title, self.verdicts["label"].astype("str"), self.classes, model_labelled=True)


def fits(classes: Sequence[str], labels: LabelSet) -> bool:
    """Whether a judge with these classes can be scored under the label set.

    It can if it has all of the set's classes or, unless it is binary, if it merely never gives some of them.
    """
    return set(labels.classes) <= set(classes) or (
        tuple(classes) != BINARY and set(classes) < set(labels.classes)
    )


@dataclass(frozen=True)
class Results:
    run: Run
    corpora: dict[str, Corpus]
    judged: list[Judged]

    @classmethod
    def of(cls, run: Run) -> "Results":
        corpora = stored_corpora(run)
        return cls(run, corpora, list(_judged(run, corpora)))

    @property
    def judges(self) -> dict[str, dict[str, Any]]:
        judges: dict[str, dict[str, Any]] = self.run.info.get("judges", {})
        return judges

    def rows_of(self, corpus: str) -> str:
        """Which rows of the corpus the run covers: test, train or all."""
        return str(self.run.info["corpora"][corpus]["rows"])

    def arms(self, corpus: str) -> dict[str, list[Judged]]:
        """The verdicts on a corpus, with a grid's cells that differ only in seed under one name."""
        arms: dict[str, list[Judged]] = {}
        for judged in self.judged:
            if judged.corpus.name == corpus:
                arms.setdefault(self.judges[judged.judge].get("arm", judged.title), []).append(judged)
        return arms


def _judged(run: Run, corpora: dict[str, Corpus]) -> Iterator[Judged]:
    verdicts = (
        run.verdicts
        if len(run.verdicts)
        else pd.DataFrame(columns=["corpus", "id", "judge", "task", "variant", "label", "status"])
    )
    keys = verdicts[["judge", "corpus", "task", "variant"]].fillna("")
    found: dict[tuple[str, str], list[tuple[str, str, Any]]] = {}
    for (judge, name, task, variant), positions in keys.groupby(list(keys), sort=False).indices.items():
        found.setdefault((judge, name), []).append((task, variant, positions))
    for judge, about in run.info.get("judges", {}).items():
        for name, corpus in corpora.items():
            parts = sorted(found.get((judge, name), [("", "", [])]), key=lambda part: list(part[2][:1]))
            for task, variant, positions in parts:
                aligned = (
                    verdicts.iloc[positions].set_index("id").reindex(corpus.rows["id"]).reset_index(drop=True)
                )
                classes = tuple(about.get("classes_by_task", {}).get(task, about["classes"]))
                wider = (
                    name
                    for labels in corpus.labels.values()
                    if fits(classes, labels)
                    for name in labels.classes
                )
                classes = tuple(dict.fromkeys((*classes, *wider)))
                yield Judged(
                    judge,
                    corpus,
                    classes,
                    aligned,
                    run.info["corpora"][name]["rows"],
                    task or None,
                    variant or None,
                    about.get("model") == "majority",
                )


def slices(corpus: Corpus) -> Iterator[tuple[dict[str, str] | None, np.ndarray]]:
    """The whole corpus, then each value of each of its slice columns, with the positions of their rows."""
    yield None, np.arange(len(corpus))
    for column in corpus.columns:
        values = corpus.columns[column]
        for value, positions in sorted(values.groupby(values).indices.items()):
            yield {column: value}, positions
