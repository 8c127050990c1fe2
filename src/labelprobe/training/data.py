"""The rows that a mix of corpora trains and validates on."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from labelprobe.corpus.splits import hold_out, sample
from labelprobe.corpus.storage import data_hash
from labelprobe.corpus.types import BINARY, Corpus, LabelSet, class_codes
from labelprobe.errors import UserError, listing, suggestion
from labelprobe.training.settings import Fitting


@dataclass(frozen=True)
class MixPart:
    """One corpus of a training mix, under the label set that it trains with."""

    corpus: Corpus
    labels: LabelSet
    covered_by: tuple[LabelSet, ...] = ()
    """Only the rows that these label sets cover too are used."""
    limit: int | None = None


@dataclass(frozen=True)
class TrainingData:
    """The rows of a whole mix, ready to train on."""

    rows: pd.DataFrame
    """`text` (cleaned), `key`, `target` (a class number) and `validation`."""
    classes: tuple[str, ...]
    weights: np.ndarray | None
    """One per class, or None if the classes are not weighted."""
    sources: tuple[str, ...]
    counts: list[dict[str, Any]]
    """For each part of the mix, what became of the rows of its training split."""

    @property
    def train(self) -> pd.DataFrame:
        return self.rows[~self.rows["validation"]]

    @property
    def validation(self) -> pd.DataFrame:
        return self.rows[self.rows["validation"]]

    @cached_property
    def digest(self) -> str:
        """A hash of the rows, classes and sources."""
        return data_hash(self.classes, self.sources, *(self.rows[name] for name in self.rows))


def assemble(mix: Sequence[MixPart], settings: Fitting, key: str) -> TrainingData:
    """Join a mix's corpora into cleaned training and validation rows.

    `key` is where the mix stands in the config, for messages.
    """
    classes = _classes(mix, key)
    selected = [_rows_of(part, settings.validation) for part in mix]
    frames, counts = zip(*selected, strict=True)
    rows = pd.concat(frames, keys=range(len(frames)))
    # A text that validates for one corpus must not train through another.
    leaks = ~rows["validation"] & rows["key"].isin(rows["key"][rows["validation"]])
    for number, count in enumerate(counts):
        in_part = rows.index.get_level_values(0) == number
        count["repeat_held_out"] += int((leaks & in_part).sum())
        count["train"] = int((in_part & ~leaks & ~rows["validation"]).sum())
    rows = rows[~leaks].reset_index(drop=True)
    rows["target"] = class_codes(rows.pop("label"), classes)
    rows["text"] = rows["text"].map(settings.cleaning.apply)
    sizes = np.bincount(rows["target"][~rows["validation"]], minlength=len(classes))
    if np.count_nonzero(sizes) < 2:
        problem = f"only one class, {classes[int(sizes.argmax())]}" if sizes.any() else "no labels"
        raise UserError(
            f"{key}: the {sizes.sum():,} training rows of {_describe(mix)} have {problem}; "
            "training needs two. Check `positive` and `column` of the label set, and the corpus's `split`."
        )
    sources = tuple(dict.fromkeys(part.corpus.source for part in mix))
    weights = _class_weights(settings.class_weights, classes, sizes)
    return TrainingData(rows, classes, weights, sources, list(counts))


def _describe(mix: Sequence[MixPart]) -> str:
    return " + ".join(f"{part.corpus.file or part.corpus.name} (labels: {part.labels.name})" for part in mix)


def _classes(mix: Sequence[MixPart], key: str) -> tuple[str, ...]:
    """The mix's classes: those of the label set that has all the others' classes."""
    widest = max((part.labels for part in mix), key=lambda labels: len(labels.classes))
    for part in mix:
        if not set(part.labels.classes) <= set(widest.classes):
            raise UserError(
                f"{key}: the classes of {_describe([part])}, {listing(part.labels.classes)}, don't line up "
                f"with {listing(widest.classes)}. Give the label sets `positive`, or the same class names "
                "with `map`."
            )
    return BINARY if widest.binary else widest.classes


def _rows_of(part: MixPart, validation_share: float) -> tuple[pd.DataFrame, dict[str, Any]]:
    """A part's training and validation rows, and counts of what became of the rest."""
    corpus = part.corpus
    labels = part.labels
    rows = corpus.rows.assign(label=labels.values)
    train = (rows["split"] == "train").to_numpy()
    test = (rows["split"] == "test").to_numpy()
    validation = np.array(rows["split"] == "validation") & (validation_share > 0)
    pool = train | validation
    if validation_share > 0 and train.any() and not validation.any():
        # Drawn before any row is left out, so that it is the same under every label set.
        validation[train] = hold_out(corpus.take(train), validation_share, "validation")
    covered = np.all([label_set.covered for label_set in (labels, *part.covered_by)], axis=0)
    keys = rows["key"]
    repeats_test = keys.isin(keys[test])
    repeats_validation = ~validation & keys.isin(keys[rows["split"] == "validation"])
    repeats = np.asarray(repeats_test | repeats_validation)
    usable = pool & covered & ~repeats
    sampled = sample(corpus.take(usable), part.limit)
    chosen = np.asarray(rows["id"].isin(sampled.rows["id"]))
    counts = {
        "corpus": corpus.name,
        "labels": labels.name,
        "mapping": labels.describe_mapping(),
        "model_labelled": labels.model_labelled,
        "credit": corpus.credit,
        "available": int(pool.sum()),
        "unlabelled": int((pool & ~covered).sum()),
        "repeat_held_out": int((pool & covered & repeats).sum()),
        "over_limit": int((usable & ~chosen).sum()),
        "validation": int((chosen & validation).sum()),
    }
    return rows.assign(validation=validation).loc[chosen, ["text", "key", "label", "validation"]], counts


def _class_weights(rule: Any, classes: tuple[str, ...], sizes: np.ndarray) -> np.ndarray | None:
    if rule is None:
        return None
    if rule == "balanced":
        return np.asarray(sizes.sum() / np.count_nonzero(sizes) / np.maximum(sizes, 1))
    for name in rule:
        if name not in classes:
            raise UserError(f"class_weights: there is no class '{name}'. {suggestion(name, classes)}")
    return np.array([rule.get(name, 1.0) for name in classes])
