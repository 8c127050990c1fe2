"""Learning vote shares or a judge's probabilities in place of the labels."""

import numpy as np
import pytest
import torch
from planted import FAST, card_code, planted_rows, record, value, write_csv
from scipy.stats import entropy
from transformers import AutoModelForSequenceClassification, AutoTokenizer

import labelprobe
from labelprobe import UserError
from labelprobe.training.targets import Targets

VOTES = {"walrus": [1, 1, 1, 0], "otter": [1, 1, 0, 0], "heron": [1, 0, 0, 0]}
"""An otter is tied, so that only soft targets teach it."""
CROWD = {"column": ["a0", "a1", "a2", "a3"]}
ROWS = planted_rows(30, 8)
TEXTS = [row["text"] for row in ROWS]
SHARES = [np.mean(VOTES[row["animal"]]) for row in ROWS]


def voted_rows(count, seed=0):
    rows = planted_rows(count, seed)
    for row in rows:
        row |= dict(zip(CROWD["column"], VOTES[row["animal"]], strict=True))
    return rows


@pytest.fixture(scope="module")
def voted(tmp_path_factory):
    path = write_csv(tmp_path_factory.mktemp("voted") / "voted.csv", voted_rows(300))
    return {"path": path, "labels": {"crowd": CROWD, "wide": {"column": "wide"}}}


@pytest.mark.parametrize("lora", [None, {"rank": 8}], ids=["whole", "lora"])
def test_a_model_learns_the_vote_shares_and_loads_without_labelprobe(keen_encoder, voted, lora):
    train = {"corpus": voted, "labels": "crowd", "soft": True}
    run = labelprobe.train(model=keen_encoder, train=train, lora=lora, **FAST | {"learning_rate": 5e-3})
    ours = run.predict(TEXTS)["probability"].to_numpy()
    assert np.abs(ours - SHARES).mean() < 0.08  # The labels, or a constant, are off by twice that.

    if lora:
        model, tokenizer = (card_code(run)[name] for name in ("model", "tokenizer"))
    else:
        model = AutoModelForSequenceClassification.from_pretrained(run.path / "model")
        tokenizer = AutoTokenizer.from_pretrained(run.path / "model")
    assert model.config.problem_type == "single_label_classification"
    with torch.no_grad():
        theirs = model(**tokenizer(TEXTS, padding=True, return_tensors="pt")).logits.softmax(dim=1)
    assert theirs[:, 1].numpy() == pytest.approx(ours, abs=1e-5)

    account = run.info["training"]
    losses = [entry["validation_loss"] for entry in account["history"] if "validation_loss" in entry]
    assert account["best_epoch"] == np.argmin(losses) + 1
    for file in ("report.html", "model/README.md"):
        assert "lowest validation cross-entropy" in (run.path / file).read_text()
        assert "crowd (vote shares)" in (run.path / file).read_text()


def test_a_study_sets_soft_targets_against_labels_by_their_cross_entropy(voted):
    mixes = {name: {"corpus": voted, "labels": "crowd", "soft": name == "soft"} for name in ("soft", "hard")}
    run = labelprobe.train(models="svm", baselines=[], mixes=mixes, labels="crowd")
    animals = {row["id"]: row["animal"] for row in planted_rows(300)}
    shares = np.array([np.mean(VOTES[animals[row]]) for row in run.rows["id"]])
    least = entropy([shares, 1 - shares]).mean()
    soft, hard = (value(run, "cross_entropy", judge=f"svm/{name}") for name in mixes)
    assert least <= soft < least + 0.02 < hard
    gap = record(run, "difference", of="cross_entropy", judge="svm/soft")
    assert (gap["value"], gap["n"]) == (pytest.approx(soft - hard), len(shares))
    assert "Cross-entropy against the shares of the votes" in (run.path / "report.html").read_text()
    (soft_rows,), (hard_rows,) = run.info["mixes"].values()
    assert soft_rows["unlabelled"] == 0 < hard_rows["unlabelled"]


def test_a_judges_probabilities_are_learnt_from_a_column():
    rows = [row | {"p": np.mean(VOTES[row["animal"]])} for row in planted_rows(300)]
    corpus = {"path": write_csv("c.csv", rows), "labels": {"llm": {"column": "wide", "score": "p"}}}
    run = labelprobe.train(model="svm", train={"corpus": corpus, "labels": "llm", "soft": True})
    assert np.abs(run.predict(TEXTS)["probability"] - SHARES).mean() < 0.05
    assert "llm (probabilities)" in (run.path / "report.html").read_text()


def test_one_output_may_be_soft_and_another_hard(voted):
    run = labelprobe.train(model="svm", train={"corpus": voted, "labels": ["crowd", "wide"], "soft": True})
    found = run.predict(TEXTS)
    assert np.abs(found["probability.crowd"] - SHARES).mean() < 0.05
    assert found["probability.wide"].tolist() == pytest.approx([row["wide"] for row in ROWS], abs=0.1)


def test_the_shares_of_several_classes_line_up_by_name():
    rows = [row | {"a0": row["animal"], "a1": row["animal"], "a2": "otter"} for row in planted_rows(60)]
    crowd = {"column": ["a0", "a1", "a2"]}
    every = {"path": write_csv("all.csv", rows), "labels": {"crowd": crowd}, "test_share": 0.5}
    two = {"path": write_csv("two.csv", [row | {"text": f"a {row['text']}"} for row in rows[::3]])}
    parts = [{"corpus": corpus, "labels": "crowd", "soft": True} for corpus in (every, every | two)]
    run = labelprobe.train(model="majority", train=parts, test=every)
    first, second = (part["train"] for part in run.info["training"]["data"])
    walrus = (first * 2 / 9 + second * 2 / 3) / (first + second)
    assert run.predict("a river")["scores.walrus"][0] == pytest.approx(walrus, abs=0.02)


def test_soft_targets_need_votes_or_probabilities(voted):
    with pytest.raises(UserError, match=r"train\.0\.soft.*labels\.wide\.score=COLUMN.*\(crowd\)"):
        labelprobe.train(model="svm", train={"corpus": voted, "labels": "wide", "soft": True})


def test_class_weights_on_soft_targets_are_warned_of(voted, capsys):
    train = {"corpus": voted, "labels": "crowd", "soft": True}
    labelprobe.train(model="svm", train=train, class_weights="balanced", dry_run=True)
    assert "no longer estimate the shares" in " ".join(capsys.readouterr().err.split())


def test_a_run_is_not_resumed_under_other_votes_with_the_same_majority():
    rows = voted_rows(30)
    train = {"corpus": {"path": "c.csv", "labels": {"crowd": CROWD}}, "labels": "crowd", "soft": True}
    write_csv("c.csv", rows)
    labelprobe.train(model="majority", train=train, out="run")
    write_csv("c.csv", [row | {"a3": row["label"]} for row in rows])
    with pytest.raises(UserError, match="changed"):
        labelprobe.train(model="majority", train=train, out="run")


def test_the_validation_loss_is_a_mean_over_outputs_of_the_rows_that_each_has():
    shares = np.array([[[0.25, 0.75], [0, 0]], [[0.5, 0.5], [0, 1]]])
    targets = Targets(shares, np.array([[1, -1], [-1, 1]]))
    logits = np.log([[[0.2, 0.8], [0.999, 0.001]], [[0.5, 0.5], [0.9, 0.1]]])
    first = -(0.25 * np.log(0.2) + 0.75 * np.log(0.8) + np.log(0.5)) / 2
    assert targets.cross_entropy(logits) == pytest.approx((first - np.log(0.1)) / 2)
