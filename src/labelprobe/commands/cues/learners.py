"""The classifiers beside XGBoost. Each is a pipeline, so its scaling is learnt from its training rows."""

from typing import Any

import numpy as np
from scipy.special import expit
from sklearn.ensemble import RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.svm import SVC, LinearSVC

from labelprobe.commands.cues.trees import Splits

EXACT_SVM_ROWS = 5000
"""An exact kernel costs the square of the rows, so more rows than this get Nystroem's approximation."""
_FOREST_ROWS = 8000
_MLP_ROWS_SEEN = 150_000


def _learner(name: str, rows: int, width: int, seed: int) -> tuple[list[Any], dict[str, list[Any]]]:
    """The last steps of the pipeline, and the grid of the very last."""
    if name == "logistic":
        return [LogisticRegression(C=0.1, max_iter=500)], {"C": [0.001, 0.01, 0.1, 1, 10]}
    if name == "ridge":
        return [RidgeClassifier(alpha=100)], {"alpha": [1, 10, 100, 1000, 10_000]}
    if name == "svm" and rows <= EXACT_SVM_ROWS:
        return [SVC(gamma=0.5 / width)], {"C": [0.3, 1, 3, 10]}
    if name == "svm":
        kernel = Nystroem(gamma=0.25 / width, n_components=500, random_state=seed)
        return [kernel, LinearSVC(dual=False, tol=1e-2)], {"C": [0.1, 0.3, 1, 3]}
    if name == "mlp":
        # No early stopping: scikit-learn would part duplicates to get its validation rows.
        epochs = int(np.clip(_MLP_ROWS_SEEN // rows, 5, 100))
        network = MLPClassifier((64,), alpha=0.5, max_iter=epochs, random_state=seed)
        return [network], {"alpha": [0.05, 0.5, 2], "hidden_layer_sizes": [(64,), (256,)]}
    forest = RandomForestClassifier(
        150, min_samples_leaf=3, max_samples=min(rows, _FOREST_ROWS) / rows, random_state=seed
    )
    return [forest], {"min_samples_leaf": [1, 3, 10], "max_features": ["sqrt", 0.2]}


def learn_and_score(
    name: str, x: np.ndarray, y: np.ndarray, held: np.ndarray, seed: int, splits: Splits = ()
) -> np.ndarray:
    """Fit a classifier, and give each held-out row a score from 0 to 1; over a half is positive.

    With `splits`, search a grid first. The ridge's and the SVM's scores are squashed margins, and no
    probabilities.
    """
    last_steps, grid = _learner(name, len(x), x.shape[1], seed)
    # Rates are mostly zero with a long tail, which arcsinh draws in.
    steps = [
        SimpleImputer(keep_empty_features=True),
        FunctionTransformer(np.arcsinh),
        StandardScaler(),
        *last_steps,
    ]
    model = Pipeline([(str(number), step) for number, step in enumerate(steps)])
    if splits:
        step_grid = {f"{len(steps) - 1}__{key}": values for key, values in grid.items()}
        model = GridSearchCV(model, step_grid, scoring="roc_auc", cv=list(splits), error_score="raise")
    model.fit(x, y)
    if hasattr(model, "predict_proba"):
        return np.asarray(model.predict_proba(held)[:, 1], dtype=float)
    return np.asarray(expit(model.decision_function(held)), dtype=float)
