"""The jobs of a `cues` run. Each fits on some rows, looks at others, and returns plain JSON."""

import warnings
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass
from typing import Any, TypeVar

import numpy as np
from joblib import Parallel, delayed
from sklearn.exceptions import ConvergenceWarning
from threadpoolctl import threadpool_limits

from labelprobe.attribution.cue_model import tree_shap
from labelprobe.commands.cues.learners import learn_and_score
from labelprobe.commands.cues.metrics import ranks_of
from labelprobe.commands.cues.trees import LIGHT, Choice, Search, Searcher, Splits, fit_trees
from labelprobe.machine import thread_count
from labelprobe.terminal import progress

K = TypeVar("K")
RESAMPLES = 20
_EXPLAINED_PER_RESAMPLE = 1500


@dataclass(frozen=True)
class Problem:
    """Features `x` and a binary target `y` to cross-validate on. Each public method is one job.

    `units` number the sets of rows that stay together, and each lies in one of the `folds`.
    """

    x: np.ndarray
    y: np.ndarray
    folds: np.ndarray
    units: np.ndarray
    search: Search
    seed: int

    def _splits(self, train: np.ndarray, after: int) -> Splits:
        """Split the training rows into rows to fit on and rows to validate on.

        The fold that follows the fold `after` validates or, in a full search, each in its turn.
        """
        folds = self.folds[train]
        order = sorted(np.unique(folds), key=lambda fold: (fold <= after, fold))
        turns = order if self.search == "full" else order[:1]
        return [(np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)) for fold in turns]

    def _fit(self, train: np.ndarray, after: int, search: Search) -> tuple[Any, Choice]:
        """Choose cues and settings on the `train` rows, and fit trees with them."""
        x, y = self.x[train], self.y[train]
        choice = Searcher(x, y, self._splits(train, after), self.seed).choose(search)
        return fit_trees(x[:, choice.cues], y, choice.settings, self.seed), choice

    def trees(self, fold: int, explain: bool) -> dict[str, Any]:
        """XGBoost's scores on a fold; with `explain`, after the search for cues, and with SHAP values."""
        held = self.folds == fold
        search = self.search if explain or self.search == "full" else "none"
        trees, choice = self._fit(~held, fold, search)
        x = self.x[held][:, choice.cues]
        result = {"scores": trees.inplace_predict(x).astype(float).tolist()}
        if explain:
            values = np.zeros(self.x[held].shape)
            values[:, choice.cues], base = tree_shap(trees, x)
            result |= {"values": values.round(6).tolist(), "base": base.tolist(), "choice": asdict(choice)}
        return result

    def learner(self, name: str, fold: int) -> dict[str, Any]:
        """The scores on a fold of one of the classifiers beside XGBoost."""
        held = self.folds == fold
        splits = self._splits(~held, fold) if self.search == "full" else ()
        scores = learn_and_score(name, self.x[~held], self.y[~held], self.x[held], self.seed, splits)
        return {"scores": scores.tolist()}

    def resample(self, number: int) -> list[int]:
        """Each cue's rank under trees that learn from a random half of the units and explain the other."""
        rng = np.random.default_rng([self.seed, number])
        unit_trains = rng.permutation(self.units.max() + 1) % 2 == 0
        train = unit_trains[self.units]
        held = rng.permutation(np.flatnonzero(~train))[:_EXPLAINED_PER_RESAMPLE]
        trees = fit_trees(self.x[train], self.y[train], LIGHT, self.seed)
        values, _ = tree_shap(trees, self.x[held])
        ranks: list[int] = ranks_of(np.abs(values).sum(axis=0)).tolist()
        return ranks

    def final(self) -> dict[str, Any]:
        """Trees on all the rows, for explaining other texts."""
        trees, choice = self._fit(np.ones(len(self.y), dtype=bool), -1, self.search)
        return {"trees": trees.save_raw("json").decode(), "cues": choice.cues}


def run_in_parallel(jobs: Mapping[K, Callable[[], Any]]) -> dict[K, Any]:
    """Run the jobs, and return each one's result under its key.

    Each job has one thread, so that no figure depends on the number of cores.
    """
    with warnings.catch_warnings(), threadpool_limits(1):
        warnings.simplefilter("ignore", ConvergenceWarning)  # The MLP's epochs are capped on purpose.
        pool = Parallel(min(16, thread_count()), prefer="threads", return_as="generator")
        pending = pool(delayed(job)() for job in jobs.values())
        results = list(progress(pending, "Fitting", len(jobs)))
    return dict(zip(jobs, results, strict=True))
