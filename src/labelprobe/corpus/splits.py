"""Seeded, stratified choices of rows. They hash the rows, so neither file order nor an RNG matters."""

from collections import defaultdict

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from labelprobe.corpus.types import Corpus
from labelprobe.files import short_hash


def _strata(corpus: Corpus) -> pd.Series:
    """Each row's class in the first label set that stratifies, or blank where it has none."""
    for labels in corpus.labels.values():
        if labels.stratifies:
            return labels.values.fillna("")
    return pd.Series("", index=corpus.rows.index)


def _ordered_units(corpus: Corpus, seed: str) -> pd.DataFrame:
    """The corpus's units in seeded order, each with its `size` and, as `stratum`, its commonest class."""
    hashes = [int(short_hash(f"{seed}:{key}"), 16) for key in corpus.rows["key"].tolist()]
    draws = np.array(hashes, dtype=np.uint64)
    rows = pd.DataFrame({"unit": corpus.units, "stratum": _strata(corpus), "draw": draws})
    counts = rows.groupby(["unit", "stratum"]).size()
    commonest_first = counts.sort_values(ascending=False, kind="stable").reset_index()
    units = rows.groupby("unit")["draw"].agg(["min", "size"])
    units["stratum"] = commonest_first.drop_duplicates("unit").set_index("unit")["stratum"]
    # The least of many draws is small, so it is scrambled lest large units always come first.
    units["order"] = units["min"].to_numpy() * np.uint64(0x9E3779B97F4A7C15)
    return units.sort_values("order")


def hold_out(corpus: Corpus, share: float, seed: str) -> NDArray[np.bool_]:
    """A mask of whole units that make up about `share` of each class of the first label set."""
    units = _ordered_units(corpus, seed)
    room = (units.groupby("stratum")["size"].sum() * share).to_dict()
    chosen = []
    for unit, size, stratum in zip(
        units.index, units["size"].tolist(), units["stratum"].tolist(), strict=True
    ):
        if size < 2 * room[stratum]:  # Taking it brings the stratum nearer to its share.
            room[stratum] -= size
            chosen.append(unit)
    return np.isin(corpus.units, chosen)


def folds(corpus: Corpus, count: int, seed: str) -> NDArray[np.int64]:
    """A fold number per row, with whole units in one fold and each class spread evenly."""
    units = _ordered_units(corpus, seed)
    sizes_by_stratum: dict[str, list[int]] = defaultdict(lambda: [0] * count)
    fold_of_unit = np.zeros(corpus.units.max() + 1, dtype=np.int64)
    for unit, size, stratum in zip(
        units.index, units["size"].tolist(), units["stratum"].tolist(), strict=True
    ):
        fold_sizes = sizes_by_stratum[stratum]
        emptiest = fold_sizes.index(min(fold_sizes))
        fold_of_unit[unit] = emptiest
        fold_sizes[emptiest] += size
    return fold_of_unit[corpus.units]


def hold_out_templates(templates: pd.Series, share: float, seed: str) -> NDArray[np.bool_]:
    """A mask of a HateCheck suite's test rows, which in every suite depends on the template's number alone.

    Templates are numbered by functionality, so choosing within each run of ten numbers stratifies too.
    """

    def is_held_out(number: int) -> bool:
        block = number // 10
        order = sorted(range(10 * block, 10 * block + 10), key=lambda other: short_hash(f"{seed}:{other}"))
        quota = round(10 * share * (block + 1)) - round(10 * share * block)
        return order.index(number) < quota

    held_out = {template: is_held_out(int(template)) for template in templates.unique()}
    return np.asarray(templates.map(held_out), dtype=bool)


def sample(corpus: Corpus, size: int | None, seed: int = 0, strata: pd.Series | None = None) -> Corpus:
    """At most `size` rows, in which each stratum (by default, first label set's class) keeps its share."""
    if size is None or size >= len(corpus):
        return corpus
    if strata is None:
        strata = _strata(corpus)
    draws = pd.Series([short_hash(f"sample:{seed}:{row_id}") for row_id in corpus.ids])
    by_stratum = draws.groupby(strata.to_numpy())
    # How far down its stratum a row stands, from 0 to 1. A cut at one depth keeps the shares.
    depth = (by_stratum.rank(method="first") - 0.5) / by_stratum.transform("size")
    order = pd.DataFrame({"depth": depth, "draw": draws}).sort_values(["depth", "draw"]).index
    return corpus.take(corpus.rows.index.isin(order[:size]))
