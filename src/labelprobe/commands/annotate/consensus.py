"""From several judges' verdicts to one label set, with a reason for every row that is set aside."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from labelprobe.corpus.types import LabelSet
from labelprobe.metrics.results import Judged

Rule = Literal["unanimous", "majority"]

STAGES = {
    "answered": ("failed", "refused", "blocked", "unparsed", "too_long", "trained_on"),
    "decided": ("implicit", "undecided"),
    "agreed": ("disputed",),
    "kept": ("low_confidence", "no_confidence"),
}
"""The steps from all rows to the kept ones, each with the reasons for which it sets a row aside."""


@dataclass(frozen=True)
class Consensus:
    labels: LabelSet
    reasons: pd.Series
    """Missing exactly where the row has a label."""
    needed: int
    """How many judges must give a row the same class."""


def outcomes(judged: Judged) -> pd.Series:
    """Per row: `ok`, or why the judge gave no class."""
    status = judged.verdicts["status"].astype("str").fillna("trained_on")
    return status.mask((status == "undecided") & (judged.detail("answer") == "implicit"), "implicit")


def confidences(judged: Judged) -> np.ndarray:
    """What the judge states, else the probability that it gives its class; NaN where it has neither."""
    stated, codes = np.asarray(judged.detail("confidence"), dtype=float), judged.codes(judged.classes)
    chosen = judged.probabilities(judged.classes)[np.arange(len(codes)), codes]
    return np.where(np.isnan(stated) & (codes >= 0), chosen, stated)


def widest(class_lists: Sequence[tuple[str, ...]]) -> tuple[str, ...]:
    return max(class_lists, key=len)


def decide(name: str, judges: Sequence[Judged], rule: Rule, floor: float | None) -> Consensus:
    """A majority is of all the judges, so one that gives no class counts against the row.

    A row's reason comes from the first stage after which too few judges are left to carry it.
    """
    classes = widest([judged.classes for judged in judges])
    needed = len(judges) if rule == "unanimous" else len(judges) // 2 + 1
    outcome = np.stack([outcomes(judged).to_numpy(object) for judged in judges])  # (judges, rows)
    votes = np.stack([judged.codes(classes) for judged in judges])
    confidence = np.stack([confidences(judged) for judged in judges])
    leading = np.stack([(votes == code).sum(axis=0) for code in range(len(classes))]).argmax(axis=0)
    agreeing = votes == leading
    left = {
        "answered": (votes >= 0) | np.isin(outcome, STAGES["decided"]),
        "decided": votes >= 0,
        "agreed": agreeing,
        "kept": agreeing & (confidence >= floor) if floor else agreeing,
    }
    below = np.where(np.isnan(confidence), "no_confidence", "low_confidence")
    causes = np.where(votes < 0, outcome, np.where(agreeing, below, "disputed"))
    causes[left["kept"]] = ""
    checks = {
        reason: (left[stage].sum(axis=0) < needed) & (causes == reason).any(axis=0)
        for stage, stage_reasons in STAGES.items()
        for reason in stage_reasons
    }
    reasons = pd.Series(np.select(list(checks.values()), list(checks), ""), dtype="str")
    kept = reasons == ""
    values = pd.Series(np.array(classes)[leading], dtype="str").where(kept)
    mapping: dict[str, str | None] = {each: each for each in classes}
    return Consensus(
        LabelSet(name, values, classes, mapping, model_labelled=True), reasons.mask(kept), needed
    )
