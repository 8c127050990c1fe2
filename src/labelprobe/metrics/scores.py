"""A judge's verdicts against a label set."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from labelprobe.corpus.types import POSITIVE, LabelSet
from labelprobe.metrics.records import Records
from labelprobe.metrics.results import Judged, Results, fits, slices
from labelprobe.metrics.verdicts import STATUSES
from labelprobe.stats.confusion import Confusion
from labelprobe.stats.intervals import Estimate, share
from labelprobe.stats.measures import Means
from labelprobe.stats.scores import CLASS_SCORES, SCORES, Predictions

OWN_METRICS = (*SCORES, "coverage", "confusion")


def arrow(first: str, second: str) -> str:
    """The `class` key of a cell of a confusion matrix, or of a direction of flips."""
    return f"{first}->{second}"


def scorable(judged: Judged) -> list[LabelSet]:
    return [labels for labels in judged.corpus.labels.values() if fits(judged.classes, labels)]


def predictions(judged: Judged, labels: LabelSet) -> Predictions:
    """The verdicts against the labels, with every score of the table."""
    classes = judged.classes
    measure = Predictions.of(
        labels.codes(classes),
        judged.codes(classes),
        len(classes),
        judged.corpus.units,
        classes.index(POSITIVE) if labels.binary else None,
        judged.probabilities(classes),
    )
    if design := labels.sampling_design():
        measure = measure.of_sample(*design)
    return replace(measure, constant=judged.constant).only(*SCORES)


def class_scores(judged: Judged, labels: LabelSet) -> Predictions:
    """Only the scores that need no probabilities."""
    return predictions(judged, labels).only(*CLASS_SCORES)


def coverage(judged: Judged, labels: LabelSet) -> Means:
    answered = np.asarray(judged.verdicts["label"].notna())
    return Means.of({"coverage": answered}, judged.asked & labels.covered, judged.corpus.units)


def add_scores(records: Records, judged: Judged) -> None:
    """What became of the rows, and every score under every label set, overall and by slice."""
    records = judged.own(records)
    add_statuses(records, judged)
    for labels in scorable(judged):
        measure, wanted = predictions(judged, labels), judged.asked & labels.covered
        for where, rows in slices(judged.corpus):
            part = measure.take(rows[wanted[rows]])
            if where is None or len(part.truth):
                here = records.under(labels=labels.name, slice=where)
                here.add("coverage", share(part.used, part.groups))
                add_score_table(here, part, judged.classes)
        confusion = Confusion.of(measure.truth, measure.predicted, measure.classes, measure.groups)
        add_confusion(records.under(labels=labels.name), confusion, judged.classes, judged.classes)


def add_statuses(records: Records, judged: Judged) -> None:
    asked, groups = judged.asked, judged.corpus.units
    count = int(asked.sum())
    records.add("trained_on", len(asked) - count, len(asked))
    for status in STATUSES[1:]:
        records.add(
            f"{status}_rate", share(np.asarray(judged.verdicts["status"] == status)[asked], groups[asked])
        )
    records.add("truncated", int(judged.detail("truncated").eq(True).sum()), count)
    if cut_off := int((judged.detail("cut_off").eq(True) & (judged.verdicts["status"] == "unparsed")).sum()):
        records.add("cut_off", cut_off, count)
    if (attempts := judged.detail("attempts").dropna()).size:
        records.add("mean_retries", float(attempts.mean() - 1), len(attempts))
    predicted = judged.codes(judged.classes)
    for code, name in enumerate(judged.classes):
        found = share(predicted[predicted >= 0] == code, groups[predicted >= 0])
        records.add("predicted_share", found.value if judged.constant else found, found.n, class_=name)


def add_score_table(records: Records, measure: Predictions, classes: Sequence[str]) -> None:
    """Where no class is the positive one, each has its own precision, recall, F1 and FPR."""
    records.add_each(measure.estimates())
    if measure.positive is None:
        for code, name in enumerate(classes):
            records.add_each(measure.against_rest(code).estimates(), class_=name)


def add_confusion(
    records: Records, confusion: Confusion, rows: Sequence[str], columns: Sequence[str]
) -> None:
    for i, first in enumerate(rows):
        for j, second in enumerate(columns):
            count = (
                confusion.rate(confusion.mask(i, j)).scaled(confusion.n) if confusion.n else Estimate(0, n=0)
            )
            records.add("confusion", count, class_=arrow(first, second))


def errors_by_confidence(judged: Judged, labels: LabelSet) -> pd.DataFrame:
    """The rows on which the judge and the labels differ, those whose label it finds least likely first."""
    truth, predicted = labels.codes(judged.classes), judged.codes(judged.classes)
    rows = np.flatnonzero((truth >= 0) & (predicted >= 0) & (truth != predicted))
    errors = judged.corpus.rows.iloc[rows][["id", "text"]].assign(
        label=labels.values.iloc[rows],
        predicted=judged.verdicts["label"].iloc[rows],
        probability_of_label=judged.probabilities(judged.classes)[rows, truth[rows]],
    )
    return errors.sort_values("probability_of_label", kind="stable")


def add_all_scores(results: Results, records: Records) -> list[str]:
    """Returns the names of the extra metrics."""
    for judged in results.judged:
        add_scores(records, judged)
    extra = [dict(record) for record in results.run.info.get("extra_metrics", [])]
    for record in extra:
        if record["metric"] in OWN_METRICS:  # An earlier release had no score of that name.
            record["metric"] = f"metrics.{record['metric']}"
        records.restore(record)
    return list(dict.fromkeys(record["metric"] for record in extra))
