"""Many classes, copies or annotators stay cheap. Work is counted here, and timed in benchmarks/growth.py."""

from unittest.mock import patch

import numpy as np
import pandas as pd

import labelprobe
from labelprobe.commands.audit import duplicates
from labelprobe.stats.confusion import Confusion


def test_many_classes_take_no_pass_over_the_confusion_matrix_for_each_cell():
    classes = 40
    names = [f"topic {number}" for number in range(classes)]
    truth = np.arange(400) % classes
    guess = np.where(np.arange(400) < 300, truth, (truth + 1) % classes)
    texts = [f"text number {row}" for row in range(400)]
    columns = {"text": texts, "label": np.take(names, truth), "guess": np.take(names, guess)}
    pd.DataFrame(columns).to_csv("c.csv", index=False)
    with patch.object(Confusion, "mask", autospec=True, side_effect=Confusion.mask) as passes:
        run = labelprobe.evaluate(corpus="c.csv", rows="all", judge={"saved": "c.csv", "column": "guess"})
    assert run.metrics.query("metric == 'accuracy'")["value"].iloc[0] == 0.75
    assert 0 < passes.call_count < classes**2 / 2


def test_copies_of_spam_are_one_cluster_and_each_is_read_at_most_twice():
    spam = "Visit the otter shop today for the very best deals on river stones, shells and fresh fish, offer"
    texts = [f"{spam} {number}" for number in range(500)] + ["A heron stood still in the reeds."]
    with patch.object(duplicates, "_shingles", wraps=duplicates._shingles) as readings:
        clusters = duplicates.near_clusters(texts)
    assert len(set(clusters[:-1])) == 1
    assert clusters[-1] != clusters[0]
    assert len(texts) <= readings.call_count <= 2 * len(texts)


def test_hundreds_of_annotators_fit_on_a_screen(capsys):
    rng = np.random.default_rng(0)
    people = [f"a{number}" for number in range(236)]
    votes = np.full((400, len(people)), "", dtype=object)
    for row in votes:
        row[rng.choice(len(people), 5, replace=False)] = rng.integers(2, size=5)
    texts = [f"text number {row}" for row in range(len(votes))]
    pd.DataFrame(votes, columns=people).assign(text=texts).to_csv("c.csv", index=False)
    run = labelprobe.compare(corpus={"path": "c.csv", "labels": {"crowd": {"column": people}}})
    assert abs(run.value("alpha")) < 0.1
    printed = capsys.readouterr()
    assert 0 < len((printed.out + printed.err).splitlines()) <= 50


def test_many_label_sets_that_are_read_alike_share_a_line_and_an_odd_one_keeps_its_own(capsys):
    frame = pd.DataFrame({"text": [f"text number {row}" for row in range(20)], "odd": ["no", "yes"] * 10})
    for number in range(14):
        frame[f"a{number}"] = [""] * number + (["0", "1"] * 10)[number:]
    frame.to_csv("c.csv", index=False)
    labels = {name: {"column": name} for name in frame.columns[1:]}
    labelprobe.compare(corpus={"path": "c.csv", "labels": labels})
    printed = capsys.readouterr()
    assert [line for line in (printed.out + printed.err).splitlines() if "-> positive" in line] == [
        "  odd: no -> negative; yes -> positive",
        "  a0, a1, a2 and 11 more: 0 -> negative; 1 -> positive (0 to 13 rows have no label)",
    ]
