"""The published figures of Bunovska 2026, from the Flan-T5-XL predictions that she saved."""

import json
from contextlib import chdir

import pandas as pd
import pytest
from planted import ROOT, record, value

from labelprobe import definitions, train

POSITIVES = {"bulgaria": 1004, "croatia": 2277, "meta": 2277, "reddit": 1803}
POSITIVES |= {"hsc-inclusion": 1424, "hsc-exclusion": 1424}
TABLE_3 = {
    "bulgaria": (358, 0.0985, 0.9134),
    "croatia": (296, 0.0815, 0.6858),
    "meta": (256, 0.0704, 0.6406),
    "reddit": (325, 0.0894, 0.9108),
    "hsc-exclusion": (289, 0.0795, 0.9100),
    "hsc-inclusion": (259, 0.0713, 0.8842),
}
# F1, accuracy, recall, precision and FPR in ten-thousandths: with the definition, without, and the change.
TABLE_5 = {
    "bulgaria": (5625, 5221, 404, 5933, 5118, 815, 9462, 9651, -189, 4002, 3578, 423, 5414, 6612, -1198),
    "croatia": (8703, 8550, 153, 8313, 8010, 303, 9029, 9359, -329, 8399, 7869, 529, 2889, 4252, -1363),
    "meta": (8638, 8550, 89, 8209, 8010, 198, 9069, 9359, -290, 8247, 7869, 378, 3235, 4252, -1017),
    "reddit": (8132, 7657, 476, 7826, 7091, 735, 9540, 9578, -39, 7087, 6377, 710, 3861, 5358, -1496),
    "hsc-exclusion": (7045, 6655, 390, 6849, 6197, 652, 9586, 9656, -70, 5569, 5078, 492, 4914, 6032, -1118),
    "hsc-inclusion": (6983, 6655, 328, 6745, 6197, 548, 9614, 9656, -42, 5483, 5078, 405, 5104, 6032, -928),
}


@pytest.fixture(scope="module")
def run(mirror, tmp_path_factory):
    folder = tmp_path_factory.mktemp("bunovska")
    (folder / "data").mkdir()
    (folder / "data/bunovska").symlink_to(next(mirror.glob("viktoriabunovska04-sys/research-project/*")))
    with chdir(folder):
        return definitions(ROOT / "configs/bunovska.yaml", out=folder / "run")


@pytest.mark.parametrize("name", POSITIVES)
def test_labels_match_the_authors_row_for_row(run, name):
    theirs = pd.read_csv(run.path.parent / run.config["conditioned"][name]["saved"])
    assert value(run, "positives", labels=name) == POSITIVES[name]
    assert (run.table("labels")[name] == "positive").tolist() == (theirs["true_label"] == 1).tolist()


@pytest.mark.parametrize("name", TABLE_3)
def test_table_3(run, name):
    found = [value(run, metric, labels=name) for metric in ("flips", "flip_rate", "beneficial_flip_rate")]
    assert tuple(round(each, 4) for each in found) == TABLE_3[name]


@pytest.mark.parametrize("name", TABLE_5)
def test_table_5(run, name):
    found = []
    for metric in ("f1", "accuracy", "recall", "precision", "fpr"):
        found += [value(run, metric, labels=name, variant=variant) for variant in (name, None)]
        found.append(value(run, "difference", labels=name, of=metric))
    assert tuple(round(10_000 * each) for each in found) == TABLE_5[name]


def test_most_of_reddits_steering_is_the_placebos_too(run):
    found = [record(run, f"{x}steering", variant="reddit", of="targets") for x in ("", "placebo_", "net_")]
    assert [round(each["value"], 3) for each in found] == [0.163, 0.105, 0.058]
    assert 0.01 < found[2]["low"] < 0.04 and 0.08 < found[2]["high"] < 0.11


def test_the_fingerprint_finds_what_the_best_decomposition_misses(run):
    found = json.loads((run.path / "fingerprint.json").read_text())["flan-t5-xl"]
    assert "excluded" not in found["decomposition"].values()
    assert {name: each for name, each in found["identities"].items() if each != "protected"} == {
        "men": "partial"
    }
    assert found["by_identity"]["men"]["flag_rate"]["value"] == pytest.approx(182 / 237)


def test_training_under_a_definition_holds_out_whole_templates(run):
    corpus = {"name": "extended-hatecheck", "labels": {"reddit": {"path": run.path, "column": "reddit"}}}
    trained = train(corpora={"suite": corpus}, model="svm", train={"corpus": "suite", "labels": "reddit"})
    held_out = run.rows[run.rows["group"].isin(trained.rows["group"])]
    assert 0.1 < len(held_out) / len(run.rows) < 0.3
    assert trained.rows["labels.reddit"].tolist() == held_out["labels.reddit"].tolist()
    fits = [value(trained, "accuracy", labels=name, judge="svm") for name in ("reddit", "original")]
    assert fits[0] > fits[1]
