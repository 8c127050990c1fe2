"""The baselines that any model should beat: the majority class, and an SVM on character n-grams."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from labelprobe.errors import UserError, first_line

BASELINES = ("majority", "svm")
FILE = "model.skops"
_NGRAMS: dict[str, Any] = {"analyzer": "char_wb", "ngram_range": (2, 5)}
_TEXTS_AT_ONCE = 20_000


def fit_baseline(kind: str, texts: Sequence[str], targets: np.ndarray, weights: np.ndarray | None) -> Any:
    """Fit a scikit-learn estimator that predicts class numbers. `weights` has one weight per class."""
    from sklearn.dummy import DummyClassifier
    from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
    from sklearn.pipeline import make_pipeline
    from sklearn.svm import LinearSVC

    if kind == "majority":
        return DummyClassifier(strategy="prior").fit(np.zeros((len(targets), 1)), targets)
    counter = CountVectorizer(min_df=2 if len(texts) > 100 else 1, **_NGRAMS)
    scaler = TfidfTransformer(sublinear_tf=True)
    features = scaler.fit_transform(counter.fit_transform(texts))
    by_class = None if weights is None else {int(code): float(weights[code]) for code in np.unique(targets)}
    svm = LinearSVC(class_weight=by_class, random_state=0)
    scale = _margin_scale(svm, features, targets)
    svm.fit(features, targets)
    svm.coef_ = svm.coef_ * scale
    svm.intercept_ = svm.intercept_ * scale
    # As an array the vocabulary saves in a moment; skops takes a minute over a dict of that size.
    vocabulary = counter.get_feature_names_out().astype(str)
    return make_pipeline(CountVectorizer(vocabulary=vocabulary, **_NGRAMS), scaler, svm)


def _logits(margins: np.ndarray) -> np.ndarray:
    """An SVM's margins with a column per class. For two classes it gives only the second's."""
    return np.column_stack([np.zeros_like(margins), margins]) if margins.ndim == 1 else margins


def _margin_scale(svm: Any, features: Any, targets: np.ndarray) -> float:
    """The factor that makes the softmax of out-of-fold margins likeliest. It changes no verdict."""
    from scipy.optimize import minimize_scalar
    from scipy.special import log_softmax
    from sklearn.model_selection import StratifiedKFold, cross_val_predict

    _, codes, sizes = np.unique(targets, return_inverse=True, return_counts=True)
    if sizes.min() < 3:
        return 1.0
    splitter = StratifiedKFold(3, shuffle=True, random_state=0)
    logits = _logits(cross_val_predict(svm, features, targets, cv=splitter, method="decision_function"))

    def loss(scale: float) -> float:
        return float(-log_softmax(scale * logits, axis=1)[np.arange(len(codes)), codes].mean())

    return float(minimize_scalar(loss, bounds=(0.1, 10), method="bounded").x)


def baseline_probabilities(model: Any, texts: Sequence[str], classes: int) -> np.ndarray:
    """A fitted baseline's probabilities, as (texts, classes). A class that it never saw gets 0."""
    from scipy.special import softmax

    probabilities = np.zeros((len(texts), classes))
    for start in range(0, len(texts), _TEXTS_AT_ONCE):
        chunk = texts[start : start + _TEXTS_AT_ONCE]
        if hasattr(model, "class_prior_"):
            chunk_probabilities = model.class_prior_
        else:
            chunk_probabilities = softmax(_logits(model.decision_function(chunk)), axis=1)
        probabilities[start : start + len(chunk), model.classes_] = chunk_probabilities
    return probabilities


def save_baseline(model: Any, folder: Path) -> None:
    """Write a fitted baseline into a model's folder, in skops's format."""
    import skops.io

    skops.io.dump(model, folder / FILE)


def load_baseline(folder: Path) -> Any:
    """Read the baseline in a model's folder.

    skops builds only types that it knows to be harmless, so a stranger's file runs no code.
    """
    import zipfile

    import skops.io

    try:
        return skops.io.load(folder / FILE)
    except (OSError, TypeError, zipfile.BadZipFile) as error:
        raise UserError(f"Can't load {folder / FILE}: {first_line(error)}") from None
