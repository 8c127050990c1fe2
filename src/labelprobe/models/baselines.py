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
    """Fit a scikit-learn estimator that predicts class numbers.

    `targets` has each text's class number, or its shares as (texts, classes). `weights` has one per class.
    """
    from sklearn.dummy import DummyClassifier
    from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
    from sklearn.pipeline import make_pipeline
    from sklearn.svm import LinearSVC

    shares = np.eye(targets.max() + 1)[targets] if targets.ndim == 1 else targets
    if kind == "majority":
        return _fit_to_shares(DummyClassifier(strategy="prior"), np.zeros((len(shares), 1)), shares)
    counter = CountVectorizer(min_df=2 if len(texts) > 100 else 1, **_NGRAMS)
    scaler = TfidfTransformer(sublinear_tf=True)
    # The array that keeps the vocabulary would drop a NUL at the end of an n-gram.
    features = scaler.fit_transform(counter.fit_transform(text.replace("\0", "") for text in texts))
    occurring = np.flatnonzero(shares.any(axis=0))
    by_class = None if weights is None else {int(code): float(weights[code]) for code in occurring}
    svm = LinearSVC(class_weight=by_class, random_state=0)
    scale = _margin_scale(svm, features, shares)
    _fit_to_shares(svm, features, shares)
    svm.coef_ = svm.coef_ * scale
    svm.intercept_ = svm.intercept_ * scale
    # As an array the vocabulary saves in a moment; skops takes a minute over a dict of that size.
    vocabulary = counter.get_feature_names_out().astype(str)
    return make_pipeline(CountVectorizer(vocabulary=vocabulary, **_NGRAMS), scaler, svm)


def _logits(margins: np.ndarray) -> np.ndarray:
    """An SVM's margins with a column per class. For two classes it gives only the second's."""
    return np.column_stack([np.zeros_like(margins), margins]) if margins.ndim == 1 else margins


def _fit_to_shares(estimator: Any, features: Any, shares: np.ndarray) -> Any:
    """Fit on a copy of each row for every class that it has a share of, weighted by that share."""
    rows, codes = np.nonzero(shares)
    is_each_once = np.array_equal(rows, np.arange(len(shares)))
    copies = features if is_each_once else features[rows]
    return estimator.fit(copies, codes, sample_weight=shares[rows, codes])


def _margin_scale(svm: Any, features: Any, shares: np.ndarray) -> float:
    """The factor that makes the softmax of out-of-fold margins likeliest. It changes no verdict."""
    from scipy.optimize import minimize_scalar
    from scipy.special import log_softmax
    from sklearn.base import clone
    from sklearn.model_selection import StratifiedKFold

    occurring = shares.sum(axis=0) > 0
    likeliest = shares.argmax(axis=1)
    if np.bincount(likeliest, minlength=len(occurring))[occurring].min() < 3:
        return 1.0
    logits = np.zeros((len(shares), occurring.sum()))
    for _, test in StratifiedKFold(3, shuffle=True, random_state=0).split(features, likeliest):
        # Leaving rows out by their shares spares a second copy of the features.
        without_test = shares.copy()
        without_test[test] = 0
        fitted = _fit_to_shares(clone(svm), features, without_test)
        logits[test] = _logits(fitted.decision_function(features[test]))

    def loss(scale: float) -> float:
        return float(-(shares[:, occurring] * log_softmax(scale * logits, axis=1)).sum(axis=1).mean())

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
    """Write a fitted baseline, or a dict with one for each output, into a model's folder as skops does."""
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
