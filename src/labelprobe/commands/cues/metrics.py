"""From held-out SHAP values to the cue table, and the figures of a `cues` run."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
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
WORDS = 8
Line = dict[str, Any]


def stable_places(cues: int) -> int:
    """A cue's stability is how often it ranks among so many. With few cues, all would be in the first 25."""
    return max(1, min(TOP, cues // 2))


def stability(ranks: dict[str, list[int]], cue: str) -> float:
    return float(np.mean(np.array(ranks[cue]) <= stable_places(len(ranks))))


def ranks_of(importance: np.ndarray) -> np.ndarray:
    """From 1. Cues that tie, as the unused ones do, all take the last of their places."""
    return np.asarray(rankdata(-importance, method="max"))


def direction_of(feature: np.ndarray, values: np.ndarray) -> str:
    """By the correlation of a cue's rank among the texts with its SHAP value."""
    ranks = rankdata(feature)
    if np.ptp(ranks) == 0 or np.ptp(values) == 0:
        return "mixed"
    correlation = np.corrcoef(ranks, values)[0, 1]
    return "mixed" if abs(correlation) < CLEAR_DIRECTION else "positive" if correlation > 0 else "negative"


def cue_table(features: pd.DataFrame, values: pd.DataFrame, ranks: dict[str, list[int]]) -> list[Line]:
    """A line for each cue that some fold's trees used, best first. `ranks` are each cue's in the
    resamples."""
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
    for match, times in Counter(match for found in matches for match in found).items():
        for cue in match.categories:
            counts[cue][match.text] += times
    return {cue: [word for word, _ in words.most_common(WORDS)] for cue, words in counts.items()}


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
    rows = {line["id"]: line["values"] for line in run.lines("features")}
    return pd.DataFrame(list(rows.values()), index=list(rows), columns=run.info["cues"])


def add_held_out_scores(records: Records, judged: Judged) -> None:
    labels = judged.corpus.label_set()
    judged.own(records).add_each(predictions(judged, labels).estimates(), labels=labels.name)


def add_cues(records: Records, corpus: Corpus, table: Sequence[Line], values: pd.DataFrame) -> None:
    """Each cue's importance, and each dimension's: the mean size of the sum of its cues' values."""
    groups: Codes = corpus.units[pd.Index(corpus.rows["id"]).get_indexer(values.index)]
    dimensions: dict[str, list[str]] = {}
    for line in table:
        dimensions.setdefault(line["dimension"], []).append(line["cue"])
    wholes = [{"cue": line["cue"]} for line in table] + [{"dimension": name} for name in dimensions]
    parts = [[line["cue"]] for line in table] + list(dimensions.values())
    if not parts:
        return
    means = ColumnMeans.of(np.column_stack([values[cues].sum(axis=1).abs() for cues in parts]), groups)
    for column, where in enumerate(wholes):
        records.add("importance", clipped(means.estimate([column]), 0), slice=where)
    for line in table:
        here = records.under(slice={"cue": line["cue"]})
        here.add("rank", line["rank"], len(table))
        here.add("stability", line["stability"])
        here.add("direction", {"positive": 1, "negative": -1}.get(line["direction"]))
