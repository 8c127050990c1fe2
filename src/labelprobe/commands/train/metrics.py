"""A grid's arms, each one model on one mix: means over seeds, and paired tests between them."""

from dataclasses import replace
from typing import Any

import numpy as np

from labelprobe.corpus.types import Corpus
from labelprobe.metrics.against_votes import AgainstVotes, add_cross_entropy
from labelprobe.metrics.arms import add_means, fits_by_output
from labelprobe.metrics.records import Record, Records, adjust_by_score
from labelprobe.metrics.results import Results
from labelprobe.metrics.scores import scorable
from labelprobe.metrics.side_by_side import Column, SideBySide, standard_deviation
from labelprobe.stats.comparisons import seed_differences, seed_means
from labelprobe.stats.measures import Means
from labelprobe.stats.scores import CLASS_SCORES


def add_study(records: Records, results: Results) -> dict[str, SideBySide]:
    """Record each arm's means over seeds, and the paired tests. Returns each corpus's columns.

    The cells' own scores must be in the records already.
    """
    arms = {judge["arm"]: judge for judge in results.judges.values()}
    tables = {}
    tests: list[Record] = []
    for name, corpus in results.corpora.items():
        table = SideBySide(corpus, add_means(records, results, corpus))
        tables[name] = table
        pairs = [
            (first, second)
            for first, second in table.judge_pairs()
            if _comparable(arms[first.name], arms[second.name])
        ]
        table.add_common_scores(pairs)
        for column in table.scored:
            part = table.part_of(column)
            if part.uneven:
                _add_common_spread(column, part.rows)
        for old, new in table.label_pairs():
            tests += new.records.add_of("label_difference", new.minus(old), against=old.labels)
        losses = _add_cross_entropies(records, results, corpus)
        for first, second in pairs:
            gaps = first.minus(second)
            ours, theirs = (losses.get((side.name, side.labels)) for side in (first, second))
            if ours and theirs:
                gaps |= seed_differences(ours, theirs)
            if not all(arms[side.name]["baseline"] or len(side.fits) > 1 for side in (first, second)):
                # One seed shows nothing of how far another would move the score.
                gaps = {score: replace(gap, p=None) for score, gap in gaps.items()}
            tests += first.records.add_of("difference", gaps, against=second.name)
    adjust_by_score(tests)
    return tables


def _comparable(one: dict[str, Any], other: dict[str, Any]) -> bool:
    """Whether two arms differ in only their model or their mix, and are not both the majority baseline."""
    differ_once = one["mix"] == other["mix"] or one["model_name"] == other["model_name"]
    both_majority = one.get("model") == other.get("model") == "majority"
    return bool(differ_once and not both_majority)


def _add_cross_entropies(
    records: Records, results: Results, corpus: Corpus
) -> dict[tuple[str, str], list[Means]]:
    """Record each fit's cross-entropy against the votes, and each arm's mean and spread.

    Returns the fits' losses, by arm and label set.
    """
    losses = {}
    for arm, seeds in fits_by_output(results, corpus):
        for labels in scorable(seeds[0]):
            if labels.votes is None:
                continue
            pairs = [AgainstVotes(seed, labels) for seed in seeds]
            fits = [pair.mean_loss() for pair in pairs]
            if not all(fit.n for fit in fits):
                continue
            for pair in pairs:
                add_cross_entropy(pair.view_of(records), pair)
            values = [pair.view_of(records).value("cross_entropy") for pair in pairs]
            arm_records = pairs[0].view_of(records).under(judge=arm)
            arm_records.add_each(seed_means(fits))
            arm_records.add("sd", standard_deviation(values), len(seeds), of="cross_entropy")
            for metric in ("constant_cross_entropy", "least_cross_entropy"):
                arm_records.add(metric, pairs[0].view_of(records).value(metric), fits[0].n)
            losses[arm, labels.name] = fits
    return losses


def _add_common_spread(column: Column, rows: np.ndarray) -> None:
    """Record the spread over seeds on the rows that all of a table's columns cover."""
    seeds = [fit.on(rows).only(*CLASS_SCORES).estimates() for fit in column.fits]
    for score in seeds[0]:
        spread = standard_deviation([seed[score].value for seed in seeds])
        column.records.add("common_sd", spread, len(seeds), of=score)
