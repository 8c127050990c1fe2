"""Clusters of rows that belong together, because they share a group or a text."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components


def linked(count: int, left: Any, right: Any) -> NDArray[np.int64]:
    """A cluster number for each of `count` things, given pairs that belong together."""
    graph = coo_array((np.ones(len(left), dtype=bool), (left, right)), shape=(count, count))
    _, clusters = connected_components(graph, directed=False)
    return np.asarray(clusters, dtype=np.int64)


def units_of(keys: pd.Series, groups: pd.Series) -> NDArray[np.int64]:
    """A number for each row, shared by the rows that a group or a duplicate text links."""
    count = len(keys)
    # Texts and groups are the nodes of one graph, and each row is an edge from its text to its group.
    text_nodes = pd.factorize(keys)[0]
    group_nodes = pd.factorize(groups)[0] + count
    clusters = linked(2 * count, text_nodes, group_nodes)
    return np.asarray(clusters[text_nodes])
