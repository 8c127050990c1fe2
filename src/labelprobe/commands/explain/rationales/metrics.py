"""How well a judge's values agree with people's marks, beside the same values on random words."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from labelprobe.commands.explain.metrics import Explained
from labelprobe.commands.explain.rationales.placing import Mask, Stretch, is_word
from labelprobe.files import short_hash
from labelprobe.metrics.attributions import Attribution
from labelprobe.metrics.records import Records, adjust_by_score
from labelprobe.stats.bootstrap import Floats
from labelprobe.stats.paired import clipped, mean_difference, mean_probability

PICKED_FROM = 0.5
"""A judge's span is the words with at least this share of its largest value in the text."""
RANDOM_DRAWS = 200
DIGITS = 6
"""Values that are equal to so many places are tied: the rest is rounding in the model."""


class TextScores(NamedTuple):
    """One text's figures. Those of plausibility are NaN unless people marked a word."""

    plausibility: float
    random_plausibility: float
    span_f1: float
    random_span_f1: float


def text_scores(attribution: Attribution, stretches: Sequence[Stretch], is_flagged: bool) -> TextScores:
    """Score one text. `is_flagged` says whether the judge's verdict is the class that is explained."""
    text = attribution.text
    marked = np.zeros(len(text), dtype=bool)
    for start, end in stretches:
        marked[start:end] = True
    positions = [i for i, token in enumerate(attribution.words) if is_word(token)]
    places = attribution.places()
    words = [places[i] for i in positions]
    values = np.round(np.array(attribution.values)[positions], DIGITS)
    is_marked = np.array([marked[start:end].any() for start, end in words], dtype=bool)
    picked = is_flagged & (values > 0) & (values >= PICKED_FROM * values.max(initial=0))
    rng = np.random.default_rng(int(short_hash(text), 16))
    shuffled = rng.permuted(np.tile(picked, (RANDOM_DRAWS, 1)), axis=1)
    f1 = span_f1(text, words, np.vstack([picked, shuffled]), marked)
    precisions = average_precision(values, is_marked) if is_marked.any() else (np.nan, np.nan)
    return TextScores(*precisions, f1[0], f1[1:].mean())


def average_precision(values: Floats, is_marked: Mask) -> tuple[float, float]:
    """scikit-learn's average precision of the words by their values, and its exact mean over all shuffles.

    Shuffling keeps the ties, so a judge that values all words alike is level with random words.
    """
    _, level_of_word, sizes = np.unique(-values, return_inverse=True, return_counts=True)
    hits = np.bincount(level_of_word, is_marked)
    words_so_far = np.cumsum(sizes)
    marked_count = int(is_marked.sum())
    observed = (hits * np.cumsum(hits) / words_so_far).sum() / marked_count
    # Down to a marked word's level stand that word, and others of which this share is marked on average.
    share_of_others = (marked_count - 1) / max(len(values) - 1, 1)
    expected_precision = (1 + (words_so_far - 1) * share_of_others) / words_so_far
    return float(observed), float(np.average(expected_precision, weights=sizes))


def span_f1(text: str, words: Sequence[Stretch], picks: Mask, marked: Mask) -> Floats:
    """F1 over characters of each row of `picks`, which is (choices, words). Nothing against nothing is 1.

    The blanks between two picked neighbours belong to their span.
    """
    starts, ends = np.array(words, dtype=int).reshape(-1, 2).T
    is_blank = np.array([text[end:start].isspace() for end, start in zip(ends, starts[1:], strict=False)])
    joined = picks[:, :-1] & picks[:, 1:] & is_blank.astype(bool)

    def count(characters: Mask) -> Floats:
        """How many of these characters each choice covers."""
        before = np.concatenate([[0.0], np.cumsum(characters)])
        in_words = before[ends] - before[starts]
        in_gaps = before[starts[1:]] - before[ends[:-1]]
        return np.asarray(picks @ in_words + joined @ in_gaps)

    sizes = count(np.ones_like(marked)) + marked.sum()
    return np.where(sizes > 0, 2 * count(marked) / np.maximum(sizes, 1), 1.0)


def score_texts(
    explained: Explained, stretches: Mapping[str, Sequence[Stretch]], verdicts: Mapping[str, str | None]
) -> dict[str, pd.DataFrame]:
    """For each score, the `judge`'s and the `random` figure of each text that counts in it, by row."""
    ids = explained.corpus.ids
    by_row = {
        row: text_scores(attribution, stretches[ids[row]], verdicts[ids[row]] == attribution.target)
        for row, attribution in explained.rows.items()
        if ids[row] in stretches
    }
    table = pd.DataFrame(list(by_row.values()), index=list(by_row), columns=TextScores._fields, dtype=float)

    def sides(rows: pd.DataFrame, score: str) -> pd.DataFrame:
        return pd.DataFrame({"judge": rows[score], "random": rows[f"random_{score}"]})

    with_marked_word = table.dropna()
    scores = {name: sides(with_marked_word, name) for name in ("plausibility", "span_f1")}
    if len(with_marked_word) < len(table):
        scores["span_f1_all"] = sides(table, "span_f1")
    return scores


def add_rationale_scores(
    records: Records, scores: Mapping[str, Mapping[str, pd.DataFrame]], units: np.ndarray
) -> None:
    """Add each judge's `score_texts`, beside random words and against the first judge's on the same texts."""
    first = next(iter(scores))
    differences = []
    for judge, tables in scores.items():
        judge_records = records.under(judge=judge)
        for name, table in tables.items():
            if table.empty:
                continue
            groups = units[table.index]
            judge_records.add(name, mean_probability(table["judge"].to_numpy(), groups))
            judge_records.add(f"random_{name}", mean_probability(table["random"].to_numpy(), groups))
            gain = mean_difference((table["judge"] - table["random"]).to_numpy(), groups)
            judge_records.add(f"{name}_gain", clipped(gain, -1, 1))
            if judge == first or name not in scores[first]:
                continue
            gaps = (table["judge"] - scores[first][name]["judge"]).dropna()
            if len(gaps):
                gap = clipped(mean_difference(gaps.to_numpy(), units[gaps.index]), -1, 1)
                differences.append(judge_records.add("difference", gap, of=name, against=first))
    adjust_by_score(differences)
