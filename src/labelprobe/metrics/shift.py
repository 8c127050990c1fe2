"""Accounting for a drop from one corpus to another: how much is the labels, and how much the texts."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from labelprobe.corpus.links import units_of
from labelprobe.corpus.types import Corpus, LabelSet
from labelprobe.metrics.records import Records, adjust
from labelprobe.metrics.results import Judged, Results
from labelprobe.metrics.scores import predictions
from labelprobe.metrics.variants import ShiftSource
from labelprobe.stats.bootstrap import Codes, Draws, count_groups, ratio
from labelprobe.stats.bounds import score_bounds
from labelprobe.stats.comparisons import seed_mean, seed_test
from labelprobe.stats.intervals import share, wilson
from labelprobe.stats.measures import joint_draws
from labelprobe.stats.reweighting import Reweighted
from labelprobe.stats.scores import Predictions

HEADLINE = "balanced_accuracy"
"""Class shares can't move it, so no order of the terms can change its two effects."""
SHIFT_SCORES = (HEADLINE, "auc", "macro_f1", "accuracy")
TERM_SCORES = ("accuracy", "macro_f1")
EFFECTS = ("labels_effect", "texts_effect")
LEVELS = {
    "S": "source_score",
    "W": "reweighted_score",
    "A": "aligned_score",
    "K": "covered_score",
    "T": "target_score",
}
TERMS = {"base_rate": ("S", "W"), "domain": ("W", "A"), "annotation": ("A", "K"), "selection": ("K", "T")}


@dataclass(frozen=True)
class Shift:
    """One judge, or the distinct fits of one arm, on a source and a target."""

    judge: str
    source: Sequence[Judged]
    source_labels: str
    target: Sequence[Judged]
    labels: str
    aligned: str
    variant: ShiftSource | None = None

    def own(self, records: Records) -> Records:
        target = self.target[0]
        return records.under(
            corpus=target.corpus.name,
            rows=target.rows,
            labels=self.labels,
            against=self.aligned,
            judge=self.judge,
            variant=self.variant,
        )

    @property
    def label_sets(self) -> tuple[LabelSet, LabelSet]:
        """The target's own, and the aligned one."""
        labels = self.target[0].corpus.labels
        return labels[self.labels], labels[self.aligned]

    @cached_property
    def measures(self) -> list[dict[str, Predictions]]:
        """For each fit, S, A, K and T."""
        source_units, target_units = _joint_units(self.source[0].corpus, self.target[0].corpus)
        classes = tuple(dict.fromkeys(self.source[0].classes + self.target[0].classes))

        def measure(judged: Judged, labels: str, units: Codes) -> Predictions:
            found = predictions(replace(judged, classes=classes), judged.corpus.labels[labels])
            return replace(found, groups=units).only(*SHIFT_SCORES)

        every = []
        for source, target in zip(self.source, self.target, strict=True):
            own, aligned = (measure(target, name, target_units) for name in (self.labels, self.aligned))
            home = measure(source, self.source_labels, source_units)
            every.append({"S": home, "A": aligned.on(own.used), "K": own.on(aligned.used), "T": own})
        return every

    @property
    def same_classes(self) -> bool:
        """Whether the four scores are over the same true classes, as a mean of recalls must be to compare."""
        return len({tuple(each.true_classes()) for each in self.measures[0].values()}) == 1

    @property
    def left_out(self) -> int:
        """The target's scored rows that have no aligned label."""
        return self.measures[0]["T"].n - self.measures[0]["K"].n

    @property
    def identified(self) -> bool:
        """False if the label sets differ somewhere, and so may differ in any way on the rows left out."""
        aligned, own = self.measures[0]["A"], self.measures[0]["K"]
        return not self.left_out or not (aligned.truth != own.truth)[own.used].any()

    @property
    def may_differ(self) -> float:
        """If the label sets agree on a random sample, the most that they may differ on, as a share."""
        covered = self.measures[0]["K"]
        return wilson(0, count_groups(covered.groups[covered.used]))[1]

    @property
    def unscored(self) -> dict[str, np.ndarray]:
        """For S and T, the rows that the judge was asked about, and that lack a label or a verdict."""
        first = self.measures[0]
        return {"S": self.source[0].asked & ~first["S"].used, "T": self.target[0].asked & ~first["T"].used}

    @property
    def texts_doubt(self) -> float:
        """How far the rows that lack some label or a verdict might move the texts' effect on the headline."""
        doubt = 0.0
        for letter, unscored in self.unscored.items():
            scored = self.measures[0][letter]
            of_any_class = (scored.truth[unscored] < 0).sum()
            if letter == "T":
                of_any_class += self.may_differ * self.left_out
            for code in (classes := scored.true_classes()):
                own = scored.truth == code
                unknown = (own & unscored).sum() + of_any_class
                doubt += float(ratio(unknown, unknown + (own & scored.used).sum())) / len(classes)
        return doubt


def _joint_units(source: Corpus, target: Corpus) -> list[Codes]:
    """A text or a group that stands in both corpora is resampled once."""
    prefix = "" if source.source == target.source else "target "
    keys = pd.concat([source.rows["key"], target.rows["key"]])
    groups = pd.concat([source.rows["group"], prefix + target.rows["group"]])
    return np.split(units_of(keys, groups), [len(source)])


def add_shift(records: Records, shift: Shift) -> None:
    records, first = shift.own(records), shift.measures[0]
    rows = {letter: each.n for letter, each in first.items()} | {"W": first["S"].n}
    records.add("coverage", share(first["K"].used[first["T"].used], first["T"].groups[first["T"].used]))
    levels = _levels(shift)
    for score in SHIFT_SCORES:
        here = records.under(of=score)
        fits = [{letter: each[score] for letter, each in fit.items() if score in each} for fit in levels]
        for letter in fits[0]:
            here.add(LEVELS[letter], seed_mean([fit[letter] for fit in fits], rows[letter]))
        if score == HEADLINE and not shift.same_classes:
            fits = [dict.fromkeys(fit, Draws.exactly(np.nan)) for fit in fits]
        gaps = {"drop": ("S", "T"), "labels_effect": ("A", "K"), **(TERMS if score in TERM_SCORES else {})}
        for name, (one, other) in gaps.items():
            here.add(name, seed_test([fit[one] - fit[other] for fit in fits], rows[other]))
        here.add("texts_effect", seed_test([_texts_effect(fit) for fit in fits], rows["T"]))
        adjust([record for name in EFFECTS if (record := here.get(name))])
        _add_bounds(here, shift, score)


def _levels(shift: Shift) -> list[dict[str, dict[str, Draws]]]:
    """By fit, letter and score, all from one resample."""
    fits = [{**fit, "W": Reweighted.of(fit["S"], fit["A"], TERM_SCORES)} for fit in shift.measures]
    draws = iter(joint_draws([fit[letter] for fit in fits for letter in LEVELS]))
    levels = [{letter: next(draws) for letter in LEVELS} for _ in fits]
    for fit in levels:
        if fit["S"] is fit["A"]:  # Rows that are given their own class shares stay as they are.
            fit["W"] = {score: fit["S"][score] for score in TERM_SCORES}
    return levels


def _texts_effect(level: dict[str, Draws]) -> Draws:
    """The drop less the labels' effect. With every row covered, T cancels."""
    if level["K"] is level["T"] and np.isfinite(level["T"].value):
        return level["S"] - level["A"]
    return (level["S"] - level["T"]) - (level["A"] - level["K"])


def _add_bounds(records: Records, shift: Shift, score: str) -> None:
    """The aligned score on all of the target's rows at its worst and its best, and the effects with it."""
    bounds = [score_bounds(fit["A"], fit["T"].used & ~fit["A"].used, score) for fit in shift.measures]
    worst, best = np.mean(bounds, axis=0)
    n = shift.measures[0]["T"].n
    records.add("aligned_worst", worst, n)
    records.add("aligned_best", best, n)
    if not shift.identified and records.value("texts_effect") is not None:
        source, target = records.value("source_score"), records.value("target_score")
        records.add("labels_effect_min", worst - target, n)
        records.add("labels_effect_max", best - target, n)
        records.add("texts_effect_min", source - best, n)
        records.add("texts_effect_max", source - worst, n)


def distinct_fits(results: Results, seeds: Sequence[Judged]) -> Sequence[Judged]:
    """A baseline is fitted once, however many seeds the grid has."""
    return seeds[:1] if results.judges[seeds[0].judge].get("model") in ("majority", "svm") else seeds
