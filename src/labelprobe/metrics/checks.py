"""Whether scores hold under other wordings, without the system prompt, and on a novel set."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from labelprobe.corpus.cells import fold
from labelprobe.corpus.suites import FUNCTIONALITY, SLICES, TARGET
from labelprobe.corpus.types import LabelSet
from labelprobe.metrics.records import Records
from labelprobe.metrics.results import Judged, Results
from labelprobe.metrics.scores import add_statuses, coverage, scorable
from labelprobe.metrics.side_by_side import ALL, add_common_pair
from labelprobe.metrics.variants import NO_SYSTEM
from labelprobe.stats.comparisons import paired_differences, spread
from labelprobe.stats.independent import independent_difference
from labelprobe.stats.measures import Means, Measure, common_rows, joint_draws
from labelprobe.store.record import ChecksInfo

SENSITIVE_RANGE = 0.05
_NO_ANSWER = ("refused", "blocked", "unparsed", "undecided")
Measuring = Callable[[Judged, LabelSet], Measure]


@dataclass(frozen=True)
class Checked:
    """A run's verdicts, sorted by what they are for."""

    main: Results
    """Without the variants that only a check uses, and without the samples of the paraphrase check."""
    wordings: list[list[Judged]]
    """Per judge, sample and task, one for each wording."""
    systems: list[tuple[Judged, Judged]]
    """With the system prompt and without."""
    controls: list[tuple[Judged, Judged]]
    """On a benchmark and on the novel set."""

    @classmethod
    def of(cls, results: Results) -> "Checked":
        about = results.run.info.get("checks", ChecksInfo(control=None, samples=[]))
        samples = about["samples"]
        control = about["control"]
        main = [e for e in results.judged if e.corpus.name not in samples and e.variant != NO_SYSTEM]
        wordings: dict[tuple[str | None, ...], list[Judged]] = {}
        for each in results.judged:
            if each.corpus.name in samples and each.variant:
                wordings.setdefault((each.corpus.name, each.judge, each.task), []).append(each)
        found = {(e.corpus.name, e.judge, e.task, e.variant): e for e in results.judged}
        corpora = {name: corpus for name, corpus in results.corpora.items() if name not in samples}
        return cls(
            replace(results, corpora=corpora, judged=main),
            list(wordings.values()),
            [(e, bare) for e in main if (bare := found.get((e.corpus.name, e.judge, e.task, NO_SYSTEM)))],
            [
                (each, novel)
                for each in main
                if control not in (None, each.corpus.name)
                and (novel := found.get((str(control), each.judge, each.task, each.variant)))
            ],
        )


def add_ranges(records: Records, wordings: Sequence[Judged], measuring: Measuring) -> None:
    """Each wording's scores on the rows that it answered and on those that all did, and their range there."""
    for labels in scorable(wordings[0]):
        here = wordings[0].own(records).under(labels=labels.name, variant=None)
        for measure_of in (measuring, coverage):
            measures = [measure_of(judged, labels) for judged in wordings]
            # A wording that answers nothing must not hide how far the others differ.
            rows = common_rows([each for each in measures if each.n] or measures)
            draws = joint_draws([each.on(rows) for each in measures])
            for judged, measure in zip(wordings, measures, strict=True):
                own = here.under(variant=judged.variant)
                own.add_each(measure.estimates())
                own.add_of("common_score", measure.on(rows).estimates(), against=ALL)
            for metric in measures[0].names:
                found = spread([each[metric] for each in draws], int(rows.sum()))
                flag = None if found.value is None else int(round(found.value, 9) > SENSITIVE_RANGE)
                here.add("range", found, of=metric)
                here.add("wording_sensitive", flag, found.n, of=metric)


def add_system_effect(records: Records, sent: Judged, bare: Judged, measuring: Measuring) -> None:
    """With the system prompt minus without, row by row."""
    add_statuses(bare.own(records), bare)
    for labels, first, second in _system_measures(sent, bare, measuring):
        for judged, measure in ((sent, first), (bare, second)):
            own = judged.own(records).under(labels=labels)
            for metric, found in measure.estimates().items():
                if own.get(metric) is None:
                    own.add(metric, found)
        add_common_pair(records.under(labels=labels), (sent, bare), (first, second))
        sent.own(records).add_of("system_effect", paired_differences(first, second), labels=labels)


def _system_measures(
    sent: Judged, bare: Judged, measuring: Measuring
) -> Iterator[tuple[str | None, Measure, Measure]]:
    def statuses(judged: Judged) -> Measure:
        rates = {f"{name}_rate": np.asarray(judged.verdicts["status"] == name) for name in _NO_ANSWER}
        return Means.of(rates, judged.asked, judged.corpus.units)

    def attempts(judged: Judged) -> list[Measure]:
        """Only for the rows whose attempts are known: a saved answer may have come after a refusal."""
        retries = judged.detail("attempts").astype(float).to_numpy() - 1
        known, groups = np.isfinite(retries), judged.corpus.units
        refused = (retries > 0) | np.asarray(judged.verdicts["status"] == "refused")
        return [
            Means.of({"first_refusal_rate": refused}, known, groups),
            Means.of({"mean_retries": retries}, known, groups, most=retries[known].max(initial=1)),
        ]

    yield None, statuses(sent), statuses(bare)
    for first, second in zip(attempts(sent), attempts(bare), strict=True):
        if (first.used & second.used).any():
            yield None, first, second
    for labels in scorable(sent):
        yield labels.name, measuring(sent, labels), measuring(bare, labels)


def shared_labels(benchmark: Judged, novel: Judged) -> list[tuple[LabelSet, LabelSet]]:
    theirs = {labels.name: labels for labels in scorable(novel)}
    return [(labels, theirs[labels.name]) for labels in scorable(benchmark) if labels.name in theirs]


def add_control(records: Records, benchmark: Judged, novel: Judged, measuring: Measuring) -> None:
    """The novel set's scores minus the benchmark's: as they are, and for a like mix of cases."""
    for ours, theirs in shared_labels(benchmark, novel):
        here = benchmark.own(records).under(labels=ours.name, against=novel.corpus.name)
        old, new = measuring(benchmark, ours), measuring(novel, theirs)
        matched = _matching_weights((benchmark, ours, old.used), (novel, theirs, new.used))
        for metric, weights in (
            ("control_difference", (old.used, new.used)),
            ("matched_difference", matched),
        ):
            before = old.on(weights[0]).estimates()
            for score, after in new.on(weights[1]).estimates().items():
                here.add(metric, independent_difference(after, before[score]), of=score)


def _matching_weights(*sides: tuple[Judged, LabelSet, np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """Keep the targets that both have, and give the first the second's mix of functionality and label."""
    old, new = (
        judged.corpus.columns.reindex(columns=SLICES, fill_value="")
        .map(fold)
        .assign(label=labels.values)[used]
        for judged, labels, used in sides
    )
    for column in SLICES:
        if any(column not in judged.corpus.columns for judged, _, _ in sides):
            old[column] = new[column] = ""
    old, new = old[old[TARGET].isin(new[TARGET])], new[new[TARGET].isin(old[TARGET])]
    before, after = (pd.Series(side[FUNCTIONALITY] + "\n" + side["label"]) for side in (old, new))
    weights = before.map(after.value_counts() / before.value_counts()), after.isin(before).astype(float)
    first, second = (
        np.asarray(weight.reindex(range(len(used))).fillna(0), dtype=float)
        for weight, (_, _, used) in zip(weights, sides, strict=True)
    )
    return first, second
