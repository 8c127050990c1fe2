"""Word-level SHAP values over a corpus: their faithfulness, their totals, and where two judges differ."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from labelprobe.corpus.cleaning import canonical
from labelprobe.corpus.types import Corpus
from labelprobe.metrics.attributions import Attribution
from labelprobe.metrics.records import Records, adjust
from labelprobe.metrics.results import Results
from labelprobe.stats.paired import mean_difference, mean_of

FEWEST_TEXTS = 3
"""A word or category in fewer texts is listed in the spreadsheet, and not tested."""
MOST_TESTED = 300
"""Of words, the commonest."""


def word_key(word: str) -> str:
    """The form under which a word is totalled: one for all handles, and none of case or niqqud."""
    return canonical(word) or word


@dataclass(frozen=True)
class Explained:
    """One judge's attributions, by the position of their row."""

    judge: str
    corpus: Corpus
    rows: dict[int, Attribution]

    @classmethod
    def all_of(cls, results: Results) -> list["Explained"]:
        (corpus,) = results.corpora.values()
        places, texts = {row: i for i, row in enumerate(corpus.rows["id"])}, corpus.rows["text"].tolist()
        found: dict[str, dict[int, Attribution]] = {name: {} for name in results.judges}
        for line in results.run.lines("attributions"):
            place = places[line["id"]]
            found[line["judge"]][place] = Attribution.from_line(line, texts[place])
        return [cls(name, corpus, rows) for name, rows in found.items()]

    @property
    def targets(self) -> list[str]:
        return sorted({each.target for each in self.rows.values()})

    def words(self, target: str) -> pd.DataFrame:
        """A line for each word that the model read: its `row`, `place`, `word` and `value`."""
        lines = [
            (row, place, word, value)
            for row, each in self.rows.items()
            for place, (word, value) in enumerate(
                zip(each.words[: each.seen], each.of_class(target).values, strict=False)
            )
        ]
        table = pd.DataFrame(lines, columns=["row", "place", "word", "value"])
        return table.assign(word=table["word"].map({word: word_key(word) for word in table["word"].unique()}))


def add_faithfulness(records: Records, explained: Explained) -> None:
    every = explained.rows.values()
    records.add("explained", len(every), len(explained.corpus))
    records.add("truncated", sum(each.seen < len(each.words) for each in every), len(every))
    records.add("over_budget", sum(not each.exact for each in every), len(every))
    errors = [abs(each.base + sum(each.values) - each.score) for each in every]
    records.add("additivity_error", max(errors, default=None), len(every))
    checked = {row: each.deletions for row, each in explained.rows.items() if each.deletions}
    if not checked:
        return
    table, groups = np.array(list(checked.values())), explained.corpus.units[list(checked)]
    wheres = [(None, table.mean(axis=1))] + [
        ({"deleted": f"{share:.0%}"}, table[:, i]) for i, share in enumerate(table[0, :, 0])
    ]
    for where, drops in wheres:
        records.add("top_drop", mean_of(drops[:, 1], groups), slice=where)
        records.add("random_drop", mean_of(drops[:, 2], groups), slice=where)
        records.add("faithfulness", mean_difference(drops[:, 1] - drops[:, 2], groups), slice=where)


def per_text(words: pd.DataFrame, kind: str, categories: Mapping[str, Sequence[str]]) -> pd.Series:
    """The summed values of each `word` or `category` in each text that has it."""
    if kind == "category":
        words = words.assign(category=[categories.get(word, ()) for word in words["word"]]).explode(
            "category"
        )
    return words.groupby([kind, "row"])["value"].sum()


def totals(values: pd.Series) -> pd.DataFrame:
    """From `per_text`: the `texts`, `total` and `mean` of each, the largest total first."""
    table = values.groupby(level=0).agg(texts="size", total="sum", mean="mean")
    return table.sort_values("total", ascending=False, kind="stable")


def differences(first: pd.DataFrame, second: pd.DataFrame) -> pd.DataFrame:
    """Second minus first, for the words that both judges read."""
    both = first.merge(second, on=["row", "place", "word"], suffixes=("_first", ""))
    return both.assign(value=both["value"] - both["value_first"])


def add_means(records: Records, metric: str, values: pd.Series, corpus: Corpus) -> None:
    """The mean per text of each word or category of `per_text`, tested against zero as one family."""
    kind, sizes, groups = values.index.names[0], values.groupby(level=0).size(), corpus.units
    family = []
    for name in sizes[sizes >= FEWEST_TEXTS].nlargest(MOST_TESTED).index:
        own = values[name]
        found = mean_difference(own.to_numpy(), groups[own.index])
        family.append(records.add(metric, found, slice={kind: name}))
    adjust(family)
