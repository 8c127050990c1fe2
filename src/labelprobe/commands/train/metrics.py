"""A grid's arms, each one model on one mix: means over seeds, and paired tests between them."""

from dataclasses import replace
from typing import Any

import numpy as np

from labelprobe.corpus.types import Corpus
from labelprobe.metrics.records import Record, Records, adjust_by_score
from labelprobe.metrics.results import Results
from labelprobe.metrics.scores import predictions, scorable
from labelprobe.metrics.shift import distinct_fits
from labelprobe.metrics.side_by_side import Column, SideBySide, standard_deviation
from labelprobe.stats.scores import CLASS_SCORES


def add_study(records: Records, results: Results) -> dict[str, SideBySide]:
    """The cells' own scores must be in the records already. Returns each corpus's columns."""
    about = {each["arm"]: each for each in results.judges.values()}
    tables, tests = {}, list[Record]()
    for name, corpus in results.corpora.items():
        table = tables[name] = SideBySide(corpus, _add_means(records, results, corpus))
        pairs = [pair for pair in table.judge_pairs() if _comparable(*(about[each.name] for each in pair))]
        table.add_common_scores(pairs)
        for column in table.scored if table.uneven else ():
            _add_common_spread(column, table.rows)
        for old, new in table.label_pairs():
            tests += new.records.add_of("label_difference", new.minus(old), against=old.labels)
        for first, second in pairs:
            gaps = first.minus(second)
            if not all(about[each.name]["baseline"] or len(each.fits) > 1 for each in (first, second)):
                # One seed shows nothing of how far another would move the score.
                gaps = {score: replace(gap, p=None) for score, gap in gaps.items()}
            tests += first.records.add_of("difference", gaps, against=second.name)
    adjust_by_score(tests)
    return tables


def _comparable(one: dict[str, Any], other: dict[str, Any]) -> bool:
    """Arms that differ in one thing, unless both are the majority baseline."""
    differ_once = one["mix"] == other["mix"] or one["model_name"] == other["model_name"]
    return bool(differ_once and not one.get("model") == other.get("model") == "majority")


def _add_means(records: Records, results: Results, corpus: Corpus) -> list[Column]:
    columns = []
    for arm, cells in results.arms(corpus.name).items():
        seeds = distinct_fits(results, cells)
        for labels in scorable(seeds[0]):
            own = seeds[0].own(records).under(judge=arm, labels=labels.name)
            column = Column(arm, labels.name, own, [predictions(each, labels) for each in seeds])
            for score, mean in column.scores_on(column.rows).items():
                values = [each.own(records).value(score, labels=labels.name) for each in seeds]
                own.add(score, mean)
                own.add("sd", standard_deviation(values), len(seeds), of=score)
            columns.append(column)
    return columns


def _add_common_spread(column: Column, rows: np.ndarray) -> None:
    seeds = [fit.on(rows).only(*CLASS_SCORES).estimates() for fit in column.fits]
    for score in seeds[0]:
        spread = standard_deviation([each[score].value for each in seeds])
        column.records.add("common_sd", spread, len(seeds), of=score)
