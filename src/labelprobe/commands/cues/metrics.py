"""From held-out SHAP values to the cue table, and the figures of a `cues` run."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from labelprobe.corpus.types import Corpus
from labelprobe.lexicon.dimensions import TOP
from labelprobe.lexicon.features import Match
from labelprobe.metrics.records import Records
from labelprobe.metrics.results import Judged
from labelprobe.metrics.scores import predictions
from labelprobe.stats.bootstrap import Codes
from labelprobe.stats.paired import ColumnMeans, clipped
from labelprobe.store.run import Run

CLEAR_DIRECTION = 0.3
"""The least correlation, either way, at which a cue's direction is not mixed."""
WORDS_PER_CUE = 8
Line = dict[str, Any]
"""One cue's line of the cue table."""


def stable_places(cues: int) -> int:
    """How many of the first places count towards a cue's stability.

    With few cues, all would be in the first 25, so it is at most half of them.
    """
    return max(1, min(TOP, cues // 2))


def stability(ranks: dict[str, list[int]], cue: str) -> float:
    """The share of the resamples in which a cue ranks among the first places."""
    return float(np.mean(np.array(ranks[cue]) <= stable_places(len(ranks))))


def ranks_of(importance: np.ndarray) -> np.ndarray:
    """Rank the cues by importance, from 1. Tied ones, such as the unused, all take their last place."""
    return np.asarray(rankdata(-importance, method="max"))


def direction_of(feature: np.ndarray, values: np.ndarray) -> str:
    """Whether more of a cue goes with the target: positive, negative or mixed.

    It is told by the correlation of the cue's rank among the texts with its SHAP value.
    """
    ranks = rankdata(feature)
    if np.ptp(ranks) == 0 or np.ptp(values) == 0:
        return "mixed"
    correlation = np.corrcoef(ranks, values)[0, 1]
    if abs(correlation) < CLEAR_DIRECTION:
        return "mixed"
    return "positive" if correlation > 0 else "negative"


def cue_table(features: pd.DataFrame, values: pd.DataFrame, ranks: dict[str, list[int]]) -> list[Line]:
    """A line for each cue that some fold's trees used, best first. `ranks` are those of the resamples."""
    importance = values.abs().mean().sort_values(ascending=False, kind="stable")
    return [
        {
            "cue": cue,
            "rank": rank,
            "importance": float(mean),
            "direction": direction_of(features[cue].to_numpy(), values[cue].to_numpy()),
            "stability": stability(ranks, cue),
            "best_rank": min(ranks[cue]),
            "worst_rank": max(ranks[cue]),
        }
        for rank, (cue, mean) in enumerate(importance[importance > 0].items(), 1)
    ]


def words_behind(matches: Iterable[Sequence[Match]]) -> dict[str, list[str]]:
    """The commonest words and phrases that each cue matched."""
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for match, times in Counter(chain.from_iterable(matches)).items():
        for cue in match.categories:
            counts[cue][match.text] += times
    commonest = {}
    for cue, words in counts.items():
        commonest[cue] = [word for word, _ in words.most_common(WORDS_PER_CUE)]
    return commonest


def stored_values(run: Run) -> dict[str | None, pd.DataFrame]:
    """Held-out SHAP values by variant, (ids, cues)."""
    lines: dict[str | None, dict[str, list[float]]] = {}
    for line in run.lines("attributions"):
        lines.setdefault(line["variant"], {})[line["id"]] = line["values"]
    return {
        variant: pd.DataFrame(list(rows.values()), index=list(rows), columns=run.info["cues"])
        for variant, rows in lines.items()
    }


def stored_features(run: Run) -> pd.DataFrame:
    """The value of each cue in each text, (ids, cues)."""
    rows = {line["id"]: line["values"] for line in run.lines("features")}
    return pd.DataFrame(list(rows.values()), index=list(rows), columns=run.info["cues"])


def add_held_out_scores(records: Records, judged: Judged) -> None:
    """Add the scores of one model's held-out verdicts against the target."""
    labels = judged.corpus.label_set()
    judged.own(records).add_each(predictions(judged, labels).estimates(), labels=labels.name)


def add_cues(records: Records, corpus: Corpus, table: Sequence[Line], values: pd.DataFrame) -> None:
    """Add each cue's importance, rank, stability and direction, and each dimension's importance.

    A dimension's importance is the mean size of the sum of its cues' values.
    """
    groups: Codes = corpus.units[pd.Index(corpus.rows["id"]).get_indexer(values.index)]
    dimensions: dict[str, list[str]] = {}
    for line in table:
        dimensions.setdefault(line["dimension"], []).append(line["cue"])
    slice_keys = [{"cue": line["cue"]} for line in table] + [{"dimension": name} for name in dimensions]
    cue_sets = [[line["cue"]] for line in table] + list(dimensions.values())
    if not cue_sets:
        return
    sizes = np.column_stack([values[cues].sum(axis=1).abs() for cues in cue_sets])  # (rows, cue sets)
    means = ColumnMeans.of(sizes, groups)
    for column, where in enumerate(slice_keys):
        records.add("importance", clipped(means.estimate([column]), 0), slice=where)
    for line in table:
        cue_records = records.under(slice={"cue": line["cue"]})
        cue_records.add("rank", line["rank"], len(table))
        cue_records.add("stability", line["stability"])
        cue_records.add("direction", {"positive": 1, "negative": -1}.get(line["direction"]))
