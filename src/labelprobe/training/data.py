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
    corpus: Corpus
    labels: LabelSet
    covered_by: tuple[LabelSet, ...] = ()
    limit: int | None = None


@dataclass(frozen=True)
class TrainingData:
    rows: pd.DataFrame
    """`text` (cleaned), `key`, `target` (a class number) and `validation`."""
    classes: tuple[str, ...]
    weights: np.ndarray | None
    sources: tuple[str, ...]
    counts: list[dict[str, Any]]
    """Per mix_part, what became of the rows of its training split."""

    @property
    def train(self) -> pd.DataFrame:
        return self.rows[~self.rows["validation"]]

    @property
    def validation(self) -> pd.DataFrame:
        return self.rows[self.rows["validation"]]

    @cached_property
    def digest(self) -> str:
        return data_hash(self.classes, self.sources, *(self.rows[name] for name in self.rows))


def assemble(mix: Sequence[MixPart], settings: Fitting, key: str) -> TrainingData:
    """`key` is where the mix stands in the config, for messages."""
    classes = _classes(mix, key)
    parts, counts = zip(*(_rows_of(mix_part, settings.validation) for mix_part in mix), strict=True)
    rows = pd.concat(parts, keys=range(len(parts)))
    # A text that validates for one corpus must not train through another.
    leaks = ~rows["validation"] & rows["key"].isin(rows["key"][rows["validation"]])
    for number, count in enumerate(counts):
        own = rows.index.get_level_values(0) == number
        count["repeat_held_out"] += int((leaks & own).sum())
        count["train"] = int((own & ~leaks & ~rows["validation"]).sum())
    rows = rows[~leaks].reset_index(drop=True)
    rows["target"] = class_codes(rows.pop("label"), classes)
    rows["text"] = rows["text"].map(settings.cleaning.apply)
    sizes = np.bincount(rows["target"][~rows["validation"]], minlength=len(classes))
    if np.count_nonzero(sizes) < 2:
        raise UserError(
            f"{key}: the {sizes.sum():,} training rows of {_describe(mix)} have "
            f"{'only one class, ' + classes[int(sizes.argmax())] if sizes.any() else 'no labels'}; "
            "training needs two. Check `positive` and `column` of the label set, and the corpus's `split`."
        )
    sources = tuple(dict.fromkeys(each.corpus.source for each in mix))
    return TrainingData(
        rows, classes, _weights(settings.class_weights, classes, sizes), sources, list(counts)
    )


def _describe(mix: Sequence[MixPart]) -> str:
    return " + ".join(f"{each.corpus.file or each.corpus.name} (labels: {each.labels.name})" for each in mix)


def _classes(mix: Sequence[MixPart], key: str) -> tuple[str, ...]:
    """Those of the label set that has all the others' classes."""
    widest = max((each.labels for each in mix), key=lambda labels: len(labels.classes))
    for each in mix:
        if not set(each.labels.classes) <= set(widest.classes):
            raise UserError(
                f"{key}: the classes of {_describe([each])}, {listing(each.labels.classes)}, don't line up "
                f"with {listing(widest.classes)}. Give the label sets `positive`, or the same class names "
                "with `map`."
            )
    return BINARY if widest.binary else widest.classes


def _rows_of(mix_part: MixPart, share: float) -> tuple[pd.DataFrame, dict[str, Any]]:
    corpus, labels = mix_part.corpus, mix_part.labels
    rows = corpus.rows.assign(label=labels.values)
    train, test = ((rows["split"] == split).to_numpy() for split in ("train", "test"))
    validation = np.array(rows["split"] == "validation") & (share > 0)
    pool = train | validation
    if share > 0 and train.any() and not validation.any():
        # Drawn before any row is left out, so that it is the same under every label set.
        validation[train] = hold_out(corpus.take(train), share, "validation")
    covered = np.all([each.covered for each in (labels, *mix_part.covered_by)], axis=0)
    keys = rows["key"]
    repeats = np.asarray(
        keys.isin(keys[test]) | (~validation & keys.isin(keys[(rows["split"] == "validation")]))
    )
    usable = pool & covered & ~repeats
    chosen = np.asarray(rows["id"].isin(sample(corpus.take(usable), mix_part.limit).rows["id"]))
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


def _weights(rule: Any, classes: tuple[str, ...], sizes: np.ndarray) -> np.ndarray | None:
    if rule is None:
        return None
    if rule == "balanced":
        return np.asarray(sizes.sum() / np.count_nonzero(sizes) / np.maximum(sizes, 1))
    for name in rule:
        if name not in classes:
            raise UserError(f"class_weights: there is no class '{name}'. {suggestion(name, classes)}")
    return np.array([rule.get(name, 1.0) for name in classes])
