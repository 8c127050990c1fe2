"""A judge's scores on one set of rows, had those rows the class shares of another set."""

from dataclasses import dataclass

import numpy as np

from labelprobe.stats import margins
from labelprobe.stats.bootstrap import Features, Floats, ratio
from labelprobe.stats.cases import Cases, Counted
from labelprobe.stats.measures import Measure, Tally
from labelprobe.stats.scores import TABLE, Predictions, tally_of


@dataclass(frozen=True, kw_only=True)
class Reweighted(Measure):
    """The scores of `judged`, with its rows reweighted to the class shares of `shares_from`.

    Both sets of rows are resampled, as the shares are estimates too. They number their groups alike.
    """

    judged: Predictions
    shares_from: Predictions

    @classmethod
    def of(cls, judged: Predictions, shares_from: Predictions, names: tuple[str, ...]) -> "Reweighted":
        """The named scores, which must need no probabilities, on the rows and groups of `judged`."""
        return cls(
            names=names, weights=judged.weights, groups=judged.groups, judged=judged, shares_from=shares_from
        )

    def tallies(self) -> dict[str, Tally]:
        wanted_classes = set(self.shares_from.true_classes())
        if not wanted_classes or not wanted_classes <= set(self.judged.true_classes()):
            return {}
        size = self.judged.classes
        width = size**2 + size  # The cells of the confusion matrix, then the other set's true classes.

        def cells(rows: Cases) -> Features:
            return rows.features([rows.truth * size + rows.predicted], [1.0], width)

        def classes(rows: Cases) -> Features:
            return rows.features([size**2 + rows.truth], [1.0], width)

        def read(sums: Floats) -> margins.Margins:
            confusion = sums[: size**2].reshape(size, size, -1)
            class_sizes = sums[size**2 :]
            rates = np.nan_to_num(ratio(confusion, confusion.sum(axis=1, keepdims=True)))
            table = rates * class_sizes[:, None]
            return margins.Margins(table[range(size), range(size)], table.sum(axis=1), table.sum(axis=0))

        by_cell = Counted.of(cells, self.judged.cases())
        by_class = Counted.of(classes, self.shares_from.cases())
        features = Features(
            np.vstack([by_cell.features.columns, by_class.features.columns]),
            np.vstack([by_cell.features.values, by_class.features.values]),
            width,
            np.concatenate([by_cell.features.groups, by_class.features.groups]),
        )
        counted = Counted(features, np.hstack([by_cell.unseen, by_class.unseen]), read)
        names = [name for name in self.names if len(wanted_classes) > 1 or not TABLE[name].compares_classes]
        return {margins.count.__name__: tally_of(counted, names)}
