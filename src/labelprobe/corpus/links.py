"""Which rows belong together."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components


def linked(count: int, left: Any, right: Any) -> NDArray[np.int64]:
    """A cluster number for each of `count` things, given pairs that belong together."""
    graph = coo_array((np.ones(len(left), dtype=bool), (left, right)), shape=(count, count))
    return np.asarray(connected_components(graph, directed=False)[1], dtype=np.int64)


def units_of(keys: pd.Series, groups: pd.Series) -> NDArray[np.int64]:
    """Numbers the sets of rows that are linked by a group or by a duplicate text."""
    count = len(keys)
    texts = pd.factorize(keys)[0]
    return np.asarray(linked(2 * count, texts, pd.factorize(groups)[0] + count)[texts])
