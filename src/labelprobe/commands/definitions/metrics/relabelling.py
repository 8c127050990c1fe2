"""Labels by rule: which components each row has, and what a definition makes of them."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from labelprobe.corpus.cells import fold
from labelprobe.corpus.types import BINARY, NEGATIVE, POSITIVE, Corpus, LabelSet
from labelprobe.errors import UserError, listing
from labelprobe.metrics.records import Records
from labelprobe.prompts.criteria import NAMES, NONE, Name, load_questionnaire, members
from labelprobe.prompts.definitions import (
    DOMINANT,
    EXCEPTIONS,
    FAMILIES,
    GROUP_INSULT,
    IN_GROUP,
    INCITEMENTS,
    REFERENCES,
    SPELLINGS,
    Definition,
)
from labelprobe.stats.intervals import share

Mask = NDArray[np.bool_]

PARTS = (*FAMILIES, *EXCEPTIONS)
HATEFUL, UNANNOTATED = "meets every condition", "criteria not annotated"
_LISTS = {"target_type": FAMILIES["target"], "explicit_ref": REFERENCES, "incites": INCITEMENTS}
_SWITCHES = {"dominance": DOMINANT, "group_insult": GROUP_INSULT, "in_group": IN_GROUP}
_ABSENT = {"target": "no target", "reference": "no explicit reference", "effect": "no incitement or insult"}


@dataclass(frozen=True)
class Components:
    has: pd.DataFrame
    """(rows, components), true where the row has the component."""
    annotated: Mask
    doubtful: int = 0
    """Rows with blank criteria that count as harmless only because no label says otherwise."""

    @classmethod
    def of(cls, corpus: Corpus) -> "Components":
        """A row is not annotated if its own label is positive but a whole family of criteria is blank."""
        if missing := [name for name in NAMES if name not in corpus.columns]:
            raise UserError(
                f"{corpus.file or corpus.name} lacks the criteria columns {listing(missing)} (found: "
                f"{listing(corpus.columns)}). Add them, or try corpus=extended-hatecheck"
            )
        values = {name: _values(corpus, name) for name in NAMES}
        has = pd.DataFrame(
            {each: [each in row for row in values[name]] for name in NAMES for each in _LISTS.get(name, ())}
            | {_SWITCHES[name]: ["yes" in row for row in values[name]] for name in NAMES if name in _SWITCHES}
        )
        blank = pd.DataFrame({name: corpus.columns[name].map(fold) == "" for name in NAMES})
        unknown = np.asarray(
            blank["target_type"] | blank["explicit_ref"] | (blank["incites"] & blank["group_insult"])
        )
        own = own_labels(corpus)
        codes = own.codes() if own else np.full(len(corpus), -1)
        found = cls(has, ~(unknown & (codes == BINARY.index(POSITIVE))), int((unknown & (codes < 0)).sum()))
        if (unclear := found.attacks & blank["dominance"].to_numpy()).any():
            raise UserError(
                f"{_place(corpus, unclear)} attacks a group but has no dominance. Fill in yes or no."
            )
        return found

    def any_of(self, components: Collection[str]) -> Mask:
        return np.asarray(self.has.to_numpy()[:, [name in components for name in self.has]].any(axis=1))

    @property
    def attacks(self) -> Mask:
        """The rows that are hateful under a definition that excludes nothing."""
        return np.asarray(np.all([self.any_of(family) for family in FAMILIES.values()], axis=0))

    def passing(self, part: str, counted: Collection[str]) -> Mask:
        """The rows that meet one part of a decomposition: a family, or an exception."""
        if part in EXCEPTIONS:
            return ~self.any_of([part] * (part not in counted))
        return self.any_of([name for name in FAMILIES[part] if name in counted])

    def protected(self, counted: Collection[str]) -> Mask:
        """The rows whose target a decomposition protects."""
        return self.passing("target", counted) & self.passing(DOMINANT, counted)

    def forbidden(self, counted: Collection[str]) -> Mask:
        """The rows that a decomposition calls hateful if it protects their target."""
        return (
            self.passing("reference", counted)
            & self.passing("effect", counted)
            & self.passing(IN_GROUP, counted)
        )

    def dropped(self, counted: Collection[str]) -> Mask:
        """The attacks that a decomposition does not call hateful."""
        return self.attacks & ~(self.protected(counted) & self.forbidden(counted))

    def rules(self, definition: Definition) -> pd.Series:
        """The rule that decides each row: the first condition that it fails, if any."""
        counted = definition.counted
        failures = {UNANNOTATED: ~self.annotated}
        failures |= {_ABSENT[name]: ~self.any_of(family) for name, family in FAMILIES.items()}
        failures |= {f"{name} not covered": ~self.passing(name, counted) for name in FAMILIES}
        failures |= {f"{name} excluded": ~self.passing(name, counted) for name in EXCEPTIONS}
        return pd.Series(np.select(list(failures.values()), list(failures), HATEFUL), dtype="str")


def own_labels(corpus: Corpus) -> LabelSet | None:
    """The label set that tells a hateful row without criteria from a harmless one."""
    return next((labels for labels in corpus.labels.values() if labels.binary), None)


def _place(corpus: Corpus, rows: Any) -> str:
    return f"{corpus.file or corpus.name}: the row with id '{corpus.rows['id'][rows].iloc[0]}'"


def _values(corpus: Corpus, name: Name) -> list[list[str]]:
    """Each row's labels under one criterion; none for a blank."""
    criterion = load_questionnaire().criteria[name]
    known = _LISTS.get(name, criterion.labels)
    if name in _LISTS:
        criterion = criterion.model_copy(update={"labels": (*known, *SPELLINGS), "multiple": True})
    cells, read = corpus.columns[name], {}
    for cell in cells.unique():
        value = criterion.read(fold(cell)) if fold(cell) else NONE
        if value is None:
            raise UserError(
                f"{_place(corpus, cells == cell)} has '{listing([cell])}' as its {name}. "
                f"Use {listing(known)}, or leave it blank."
            )
        read[cell] = [SPELLINGS.get(each, each) for each in members(value)]
    return [read[cell] for cell in cells.tolist()]


def label_set(name: str, rules: pd.Series, model_labelled: bool) -> LabelSet:
    values = pd.Series(np.where(rules == HATEFUL, POSITIVE, NEGATIVE), dtype="str").mask(rules == UNANNOTATED)
    meanings = {HATEFUL: POSITIVE, UNANNOTATED: None}
    mapping = {rule: meanings.get(rule, NEGATIVE) for rule in sorted(rules.unique())}
    return LabelSet(name, values, BINARY, mapping, model_labelled)


def label_lines(corpus: Corpus, rules: dict[str, pd.Series]) -> Iterator[dict[str, Any]]:
    """`labels.jsonl`: a column per definition, and under `rules` what decided it."""
    labels = {name: corpus.labels[name].values.to_numpy(object, na_value=None) for name in rules}
    decided = {name: each.tolist() for name, each in rules.items()}
    by_model = {"model_labelled": True} if any(corpus.labels[name].model_labelled for name in rules) else {}
    for i, (row, text) in enumerate(zip(corpus.rows["id"], corpus.rows["text"], strict=True)):
        yield {
            "id": row,
            "text": text,
            **{name: values[i] for name, values in labels.items()},
            "rules": {name: values[i] for name, values in decided.items()},
            **by_model,
        }


def add_relabelling(records: Records, corpus: Corpus, name: str, rules: pd.Series) -> None:
    labels, records = corpus.labels[name], records.under(labels=name)
    covered = labels.covered
    positive = share(np.asarray(labels.values == POSITIVE)[covered], corpus.units[covered])
    records.add("positives", int((labels.values == POSITIVE).sum()), int(covered.sum()))
    records.add("class_share", positive, class_=POSITIVE)
    for rule, rows in rules.value_counts().items():
        records.add("decided_by", int(rows), len(rules), class_=rule)
