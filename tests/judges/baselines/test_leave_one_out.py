import numpy as np
import pytest
from planted import planted_rows, write_csv
from sklearn.decomposition import PCA
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.model_selection import LeaveOneOut, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

from labelprobe.corpus.loading import load_corpus
from labelprobe.corpus.spec import CorpusSpec
from labelprobe.judges.baselines.leave_one_out import COMPONENTS, held_out_sets, held_out_verdicts


def corpus_of(texts, labels):
    rows = [{"text": text, "label": label} for text, label in zip(texts, labels, strict=True)]
    return load_corpus(CorpusSpec.model_validate(str(write_csv("c.csv", rows))))


def predicted(corpus, kind):
    return [int(each.label == "positive") for each in held_out_verdicts(corpus, corpus.label_set(), kind)]


def test_the_quick_way_equals_refitting_the_whole_pipeline_per_row():
    rng = np.random.default_rng(0)
    texts = [" ".join(f"w{n}" for n in rng.integers(250, size=6)) for _ in range(60)]
    labels = rng.integers(2, size=60)
    pca, svm = PCA(COMPONENTS, svd_solver="arpack"), SVC(kernel="linear", class_weight="balanced")
    expected = cross_val_predict(make_pipeline(TfidfVectorizer(), pca, svm), texts, labels, cv=LeaveOneOut())
    assert 10 < expected.sum() < 50
    assert predicted(corpus_of(texts, labels), "svm") == expected.tolist()


def test_a_duplicate_does_not_give_a_row_away():
    texts = ["secret word", "Secret  WORD", "red fox", "red hen", "blue fox", "blue hen"]
    assert predicted(corpus_of(texts, [1, 1, 0, 0, 0, 0]), "svm") == [0] * 6


@pytest.mark.parametrize("kind", ["majority", "svm"])
def test_the_majority_is_of_the_other_rows_and_stands_in_where_there_are_no_words(kind):
    assert predicted(corpus_of(["!", "?", "!!", "??"], [1, 1, 0, 0]), kind) == [0, 0, 1, 1]


def test_a_larger_corpus_is_cross_validated():
    rows = planted_rows(400)
    corpus = corpus_of([row["text"] for row in rows], [row["label"] for row in rows])
    assert held_out_sets(corpus)[1] == "10-fold cross-validation"
    assert predicted(corpus, "svm") == [row["label"] for row in rows]
