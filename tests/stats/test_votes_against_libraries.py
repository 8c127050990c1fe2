import json

import krippendorff
import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import cohen_kappa_score
from statsmodels.stats import inter_rater

import labelprobe
from labelprobe.corpus.catalog import PinnedFile, fetch
from labelprobe.stats.agreement import alpha_of_votes, fleiss_kappa
from labelprobe.stats.annotators import against_others, alternative_annotator_test
from labelprobe.stats.votes import Votes, dawid_skene

pytestmark = pytest.mark.filterwarnings("ignore::pandas.errors.Pandas4Warning")  # crowd-kit's

ALT_TEST = "nitaytech/AltTest/18428b1f4f34ac61c4978bc180263b90111e7337/data"
CHECKSUMS = {
    "wax/llm": "b5d5dfa2e58e17ab3c6f633f4554b46fb27d9bd6c8cf8abc6bb46814af6384af",
    "wax/human": "d92dbfa23a4dcc828d2f40325bfaf3605acedb9bf7f82ef985d449f94a1bcedc",
    "lgbteen/llm": "13c741f50c38d86856240a518fbb2c3c36312b381021e38cf9c5f6cccca6f8da",
    "lgbteen/human": "e5dfb6093a4ce6940b06c253b26486bee906329ffd9a23eb739bd7c3ac96b7f7",
}


def crowd(people, classes, absent, rows=150):
    """Ratings as (people, rows), with NaN where there is none, and as votes."""
    rng = np.random.default_rng(people)
    is_right = rng.random((people, rows)) < np.linspace(0.4, 0.9, people)[:, None]
    ratings = np.where(is_right, rng.integers(classes, size=rows), rng.integers(classes, size=(people, rows)))
    who, where = np.nonzero(rng.random(ratings.shape) >= absent)
    table = np.full(ratings.shape, np.nan)
    table[who, where] = ratings[who, where]
    return table, Votes(where, who, ratings[who, where], rows, classes, tuple(map(str, range(people))))


@pytest.mark.parametrize(("people", "classes", "absent"), [(2, 2, 0), (5, 3, 0.4), (30, 2, 0.9)])
def test_alpha_is_the_krippendorff_packages(people, classes, absent):
    table, votes = crowd(people, classes, absent)
    expected = krippendorff.alpha(table, level_of_measurement="nominal")
    assert alpha_of_votes(votes.counts(), np.arange(150)).value == pytest.approx(expected)


def test_fleiss_kappa_is_statsmodels():
    counts = crowd(5, 3, 0)[1].counts()
    assert fleiss_kappa(counts, np.arange(150)).value == pytest.approx(inter_rater.fleiss_kappa(counts))


def test_one_of_two_annotators_against_the_other_is_cohens_kappa():
    table, votes = crowd(2, 3, 0)
    for _, agreement, kappa in against_others(votes, np.arange(150)):
        assert (agreement.value, kappa.value) == pytest.approx(
            (np.mean(table[0] == table[1]), cohen_kappa_score(*table))
        )


@pytest.mark.parametrize(("people", "classes", "absent"), [(5, 2, 0), (8, 3, 0.4), (40, 3, 0.9)])
def test_dawid_skene_is_crowd_kits(people, classes, absent):
    from crowdkit.aggregation import DawidSkene

    _, votes = crowd(people, classes, absent)
    frame = pd.DataFrame({"task": votes.rows, "worker": votes.annotators, "label": votes.codes})
    expected = DawidSkene(n_iter=8, tol=-np.inf).fit(frame).probas_.sort_index().sort_index(axis=1)
    np.testing.assert_allclose(dawid_skene(votes, 8)[expected.index], expected, atol=1e-6)


@pytest.mark.parametrize(
    ("name", "epsilon", "rate", "advantage"), [("wax", 0.1, 0.5, 0.730), ("lgbteen", 0.2, 0.75, 0.772)]
)
def test_the_published_results_of_the_alternative_annotator_test(mirror, name, epsilon, rate, advantage):
    def read(whose):
        file = PinnedFile(
            path=f"{ALT_TEST}/{name}/{whose}_annotations.json", sha256=CHECKSUMS[f"{name}/{whose}"]
        )
        return pd.DataFrame(json.loads(fetch(file).read_text()), dtype=object)

    people = read("human").add_prefix("person ")
    frame = people.join(read("llm")["gpt-4o"].rename("model"))
    frame.assign(text=[f"item {row}" for row in range(len(frame))]).to_csv("items.csv", index=False)
    answers = {str(answer) for answer in frame.stack().dropna()}
    classes = {answer: f"class {number}" for number, answer in enumerate(sorted(answers))}
    run = labelprobe.evaluate(
        corpus={"path": "items.csv", "labels": {"people": {"column": "person *", "map": classes}}},
        judge={"saved": "items.csv", "column": "model", "map": classes},
        epsilon=epsilon,
    )
    assert (run.value("winning_rate"), round(run.value("advantage"), 3)) == (rate, advantage)


def test_a_judge_that_ties_on_every_text_wins_and_one_that_abstains_is_not_tested():
    rows = np.tile(np.arange(40), 3)
    votes = Votes(rows, np.repeat(np.arange(3), 40), rows % 2, 40, 2, ("a", "b", "c"))
    texts = np.arange(40)
    truth = texts % 2
    assert [contest.is_won for contest in alternative_annotator_test(votes, truth, texts, 0.1)] == [True] * 3
    assert [contest.is_won for contest in alternative_annotator_test(votes, 1 - truth, texts, 0.1)] == [
        False
    ] * 3
    assert alternative_annotator_test(votes, np.where(np.arange(40) < 29, truth, -1), texts, 0.1) == []
