"""Seeded, stratified choices of rows. They hash the rows, so neither file order nor an RNG matters."""

from collections import defaultdict

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from labelprobe.corpus.types import Corpus
from labelprobe.files import short_hash


def _strata(corpus: Corpus) -> pd.Series:
    first = next((labels for labels in corpus.labels.values() if labels.stratifies), None)
    return pd.Series("", index=corpus.rows.index) if first is None else first.values.fillna("")


def _ordered_units(corpus: Corpus, seed: str) -> tuple[NDArray[np.int64], pd.DataFrame]:
    """Each row's unit, and the units in seeded order with their size and commonest class."""
    unit = corpus.units
    draws = np.array(
        [int(short_hash(f"{seed}:{key}"), 16) for key in corpus.rows["key"].tolist()], dtype=np.uint64
    )
    rows = pd.DataFrame({"unit": unit, "stratum": _strata(corpus), "draw": draws})
    counts = (
        rows.groupby(["unit", "stratum"]).size().sort_values(ascending=False, kind="stable").reset_index()
    )
    table = rows.groupby("unit")["draw"].agg(["min", "size"])
    table["stratum"] = counts.drop_duplicates("unit").set_index("unit")["stratum"]
    # The least of many draws is small, so it is scrambled lest large units always come first.
    table["order"] = table["min"].to_numpy() * np.uint64(0x9E3779B97F4A7C15)
    return unit, table.sort_values("order")


def hold_out(corpus: Corpus, share: float, seed: str) -> NDArray[np.bool_]:
    """Whole units that make up about `share` of each class of the first label set."""
    unit, table = _ordered_units(corpus, seed)
    room = (table.groupby("stratum")["size"].sum() * share).to_dict()
    chosen = []
    for number, size, stratum in zip(
        table.index, table["size"].tolist(), table["stratum"].tolist(), strict=True
    ):
        if size < 2 * room[stratum]:  # Taking it brings the stratum nearer to its share.
            room[stratum] -= size
            chosen.append(number)
    return np.isin(unit, chosen)


def folds(corpus: Corpus, count: int, seed: str) -> NDArray[np.int64]:
    """A fold number per row, with whole units in one fold and each class spread evenly."""
    unit, table = _ordered_units(corpus, seed)
    filled: dict[str, list[int]] = defaultdict(lambda: [0] * count)
    fold_of = np.zeros(unit.max() + 1, dtype=np.int64)
    for number, size, stratum in zip(
        table.index, table["size"].tolist(), table["stratum"].tolist(), strict=True
    ):
        sizes = filled[stratum]
        fold_of[number] = emptiest = sizes.index(min(sizes))
        sizes[emptiest] += size
    return fold_of[unit]


def hold_out_templates(templates: pd.Series, share: float, seed: str) -> NDArray[np.bool_]:
    """The split of every HateCheck suite: a function of the template's number alone.

    Templates are numbered by functionality, so choosing within each run of ten numbers stratifies too.
    """

    def held(number: int) -> bool:
        block = number // 10
        order = sorted(range(10 * block, 10 * block + 10), key=lambda other: short_hash(f"{seed}:{other}"))
        return order.index(number) < round(10 * share * (block + 1)) - round(10 * share * block)

    return np.asarray(
        templates.map({template: held(int(template)) for template in templates.unique()}), dtype=bool
    )


def sample(corpus: Corpus, size: int | None, seed: int = 0, strata: pd.Series | None = None) -> Corpus:
    """At most `size` rows, in which each stratum (by default, first label set's class) keeps its share."""
    if size is None or size >= len(corpus):
        return corpus
    draws = pd.Series([short_hash(f"sample:{seed}:{row}") for row in corpus.rows["id"].tolist()])
    by_stratum = draws.groupby((_strata(corpus) if strata is None else strata).to_numpy())
    depth = (by_stratum.rank(method="first") - 0.5) / by_stratum.transform("size")
    order = pd.DataFrame({"depth": depth, "draw": draws}).sort_values(["depth", "draw"]).index
    return corpus.take(corpus.rows.index.isin(order[:size]))
