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
    """Both sets of rows are resampled, as the shares are estimates too. They number their groups alike."""

    judged: Predictions
    shares_from: Predictions

    @classmethod
    def of(cls, judged: Predictions, shares_from: Predictions, names: tuple[str, ...]) -> "Reweighted":
        return cls(
            names=names, weights=judged.weights, groups=judged.groups, judged=judged, shares_from=shares_from
        )

    def tallies(self) -> dict[str, Tally]:
        wanted = set(self.shares_from.true_classes())
        if not wanted or not wanted <= set(self.judged.true_classes()):
            return {}
        size = self.judged.classes
        width = size**2 + size

        def cells(rows: Cases) -> Features:
            return rows.features([rows.truth * size + rows.predicted], [1.0], width)

        def classes(rows: Cases) -> Features:
            return rows.features([size**2 + rows.truth], [1.0], width)

        def read(sums: Floats) -> margins.Margins:
            table, true = sums[: size**2].reshape(size, size, -1), sums[size**2 :]
            table = np.nan_to_num(ratio(table, table.sum(axis=1, keepdims=True))) * true[:, None]
            return margins.Margins(table[range(size), range(size)], table.sum(axis=1), table.sum(axis=0))

        first, second = Counted.of(cells, self.judged.cases()), Counted.of(classes, self.shares_from.cases())
        features = Features(
            np.vstack([first.features.columns, second.features.columns]),
            np.vstack([first.features.values, second.features.values]),
            width,
            np.concatenate([first.features.groups, second.features.groups]),
        )
        counted = Counted(features, np.hstack([first.unseen, second.unseen]), read)
        names = [name for name in self.names if len(wanted) > 1 or not TABLE[name].compares_classes]
        return {margins.count.__name__: tally_of(counted, names)}
