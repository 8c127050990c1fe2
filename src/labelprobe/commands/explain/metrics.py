"""Word-level SHAP values over a corpus: their faithfulness, their totals, and where two judges differ."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from labelprobe.corpus.types import Corpus
from labelprobe.corpus.words import word_key
from labelprobe.metrics.attributions import Attribution
from labelprobe.metrics.records import Record, Records, adjust
from labelprobe.metrics.results import Results
from labelprobe.stats.intervals import ALPHA
from labelprobe.stats.paired import mean_difference, mean_of

FEWEST_TEXTS = 3
"""A word or category in fewer texts is listed in the spreadsheet, and not tested."""
MOST_TESTED = 300
"""At most this many words or categories are tested: those in the most texts."""


@dataclass(frozen=True)
class Explained:
    """One judge's attributions, by the position of their row."""

    judge: str
    corpus: Corpus
    rows: dict[int, Attribution]

    @classmethod
    def all_of(cls, results: Results) -> list["Explained"]:
        """Read every judge's stored attributions."""
        (corpus,) = results.corpora.values()
        positions = {row_id: position for position, row_id in enumerate(corpus.rows["id"])}
        texts = corpus.rows["text"].tolist()
        by_judge: dict[str, dict[int, Attribution]] = {name: {} for name in results.judges}
        for line in results.run.lines("attributions"):
            position = positions[line["id"]]
            by_judge[line["judge"]][position] = Attribution.from_line(line, texts[position])
        return [cls(name, corpus, rows) for name, rows in by_judge.items()]

    @property
    def targets(self) -> list[str]:
        """The classes that were explained for any row."""
        return sorted({attribution.target for attribution in self.rows.values()})

    def words(self, target: str) -> pd.DataFrame:
        """A line for each word that the model read: its `row`, `place`, `word` and `value`."""
        lines = []
        for row, attribution in self.rows.items():
            words_read = attribution.words[: attribution.seen]
            values = attribution.of_class(target).values
            for place, (word, value) in enumerate(zip(words_read, values, strict=False)):
                lines.append((row, place, word, value))
        table = pd.DataFrame(lines, columns=["row", "place", "word", "value"])
        keys = {word: word_key(word, self.corpus.language) for word in table["word"].unique()}
        return table.assign(word=table["word"].map(keys))


def add_faithfulness(records: Records, explained: Explained) -> None:
    """Add how many texts were explained and how exactly, and what deleting their top words does."""
    attributions = explained.rows.values()
    count = len(attributions)
    truncated = sum(attribution.seen < len(attribution.words) for attribution in attributions)
    over_budget = sum(not attribution.exact for attribution in attributions)
    errors = [
        abs(attribution.base + sum(attribution.values) - attribution.score) for attribution in attributions
    ]
    records.add("explained", count, len(explained.corpus))
    records.add("truncated", truncated, count)
    records.add("over_budget", over_budget, count)
    records.add("additivity_error", max(errors, default=None), count)
    _add_deletions(records, explained)


def _add_deletions(records: Records, explained: Explained) -> None:
    """Add the drops from deleting top words and random ones: on average, then by the share deleted."""
    by_row = {
        row: attribution.deletions for row, attribution in explained.rows.items() if attribution.deletions
    }
    if not by_row:
        return
    deletions = np.array(list(by_row.values()))  # (texts, shares deleted, the fields of a Deletion)
    groups = explained.corpus.units[list(by_row)]

    def add_drops(drops: np.ndarray, where: dict[str, str] | None) -> None:
        top = drops[:, 1]
        random = drops[:, 2]
        records.add("top_drop", mean_of(top, groups), slice=where)
        records.add("random_drop", mean_of(random, groups), slice=where)
        records.add("faithfulness", mean_difference(top - random, groups), slice=where)

    add_drops(deletions.mean(axis=1), None)
    for i, share in enumerate(deletions[0, :, 0]):
        add_drops(deletions[:, i], {"deleted": f"{share:.0%}"})


def is_above_zero(gain: Record) -> bool:
    """Whether a mean difference is shown to be positive. One that all texts share has a p but no interval."""
    if gain["low"] is not None:
        return bool(gain["low"] > 0)
    return gain["p"] is not None and gain["p"] < ALPHA and gain["value"] > 0


def per_text(words: pd.DataFrame, kind: str, categories: Mapping[str, Sequence[str]]) -> pd.Series:
    """The summed values of each `word` or `category` in each text that has it."""
    if kind == "category":
        word_categories = [categories.get(word, ()) for word in words["word"]]
        words = words.assign(category=word_categories).explode("category")
    return words.groupby([kind, "row"])["value"].sum()


def totals(values: pd.Series) -> pd.DataFrame:
    """The `texts`, `total` and `mean` of each word or category of `per_text`, the largest total first."""
    table = values.groupby(level=0).agg(texts="size", total="sum", mean="mean")
    return table.sort_values("total", ascending=False, kind="stable")


def differences(first: pd.DataFrame, second: pd.DataFrame) -> pd.DataFrame:
    """The second judge's values minus the first's, for the words that both read."""
    both = first.merge(second, on=["row", "place", "word"], suffixes=("_first", ""))
    return both.assign(value=both["value"] - both["value_first"])


def add_means(records: Records, metric: str, values: pd.Series, corpus: Corpus) -> None:
    """Add the mean per text of each word or category of `per_text`, tested against zero as one family."""
    kind = values.index.names[0]
    text_counts = values.groupby(level=0).size()
    groups = corpus.units
    family = []
    for name in text_counts[text_counts >= FEWEST_TEXTS].nlargest(MOST_TESTED).index:
        by_row = values[name]
        mean = mean_difference(by_row.to_numpy(), groups[by_row.index])
        family.append(records.add(metric, mean, slice={kind: name}))
    adjust(family)
