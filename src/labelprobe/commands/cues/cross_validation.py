"""The jobs of a `cues` run. Each fits on some rows, looks at others, and returns plain JSON."""

import warnings
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass
from typing import Any, TypeVar

import numpy as np
from joblib import Parallel, cpu_count, delayed
from sklearn.exceptions import ConvergenceWarning
from threadpoolctl import threadpool_limits

from labelprobe.attribution.cue_model import tree_shap
from labelprobe.commands.cues.learners import learn_and_score
from labelprobe.commands.cues.metrics import ranks_of
from labelprobe.commands.cues.trees import LIGHT, Choice, Search, Searcher, Splits, fit_trees
from labelprobe.terminal import progress

K = TypeVar("K")
RESAMPLES = 20
_EXPLAINED_PER_RESAMPLE = 1500


@dataclass(frozen=True)
class Problem:
    """`units` number the sets of rows that stay together, and each lies in one of the `folds`."""

    x: np.ndarray
    y: np.ndarray
    folds: np.ndarray
    units: np.ndarray
    search: Search
    seed: int

    def _splits(self, train: np.ndarray, after: int) -> Splits:
        """Within the training rows: the next fold validates or, in a full search, each in its turn."""
        folds = self.folds[train]
        order = sorted(np.unique(folds), key=lambda fold: (fold <= after, fold))
        turns = order if self.search == "full" else order[:1]
        return [(np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)) for fold in turns]

    def _fit(self, train: np.ndarray, after: int, search: Search) -> tuple[Any, Choice]:
        x, y = self.x[train], self.y[train]
        choice = Searcher(x, y, self._splits(train, after), self.seed).choose(search)
        return fit_trees(x[:, choice.cues], y, choice.settings, self.seed), choice

    def trees(self, fold: int, explain: bool) -> dict[str, Any]:
        """XGBoost's scores on a fold; with `explain`, after the search for cues, and with SHAP values."""
        held = self.folds == fold
        trees, choice = self._fit(~held, fold, self.search if explain or self.search == "full" else "none")
        x = self.x[held][:, choice.cues]
        found = {"scores": trees.inplace_predict(x).astype(float).tolist()}
        if explain:
            values = np.zeros(self.x[held].shape)
            values[:, choice.cues], base = tree_shap(trees, x)
            found |= {"values": values.round(6).tolist(), "base": base.tolist(), "choice": asdict(choice)}
        return found

    def learner(self, name: str, fold: int) -> dict[str, Any]:
        held = self.folds == fold
        splits = self._splits(~held, fold) if self.search == "full" else ()
        scores = learn_and_score(name, self.x[~held], self.y[~held], self.x[held], self.seed, splits)
        return {"scores": scores.tolist()}

    def resample(self, number: int) -> list[int]:
        """Each cue's rank under trees that learn from a random half of the units and explain the other."""
        rng = np.random.default_rng([self.seed, number])
        train = (rng.permutation(self.units.max() + 1) % 2 == 0)[self.units]
        held = rng.permutation(np.flatnonzero(~train))[:_EXPLAINED_PER_RESAMPLE]
        values, _ = tree_shap(fit_trees(self.x[train], self.y[train], LIGHT, self.seed), self.x[held])
        ranks: list[int] = ranks_of(np.abs(values).sum(axis=0)).tolist()
        return ranks

    def final(self) -> dict[str, Any]:
        """Trees on all the rows, for explaining other texts."""
        trees, choice = self._fit(np.ones(len(self.y), dtype=bool), -1, self.search)
        return {"trees": trees.save_raw("json").decode(), "cues": choice.cues}


def side_by_side(jobs: Mapping[K, Callable[[], Any]]) -> dict[K, Any]:
    """One thread a job, so that no figure depends on the number of cores."""
    with warnings.catch_warnings(), threadpool_limits(1):
        warnings.simplefilter("ignore", ConvergenceWarning)  # The MLP's epochs are capped on purpose.
        pool = Parallel(min(16, cpu_count()), prefer="threads", return_as="generator")
        done = list(progress(pool(delayed(job)() for job in jobs.values()), "Fitting", len(jobs)))
    return dict(zip(jobs, done, strict=True))
