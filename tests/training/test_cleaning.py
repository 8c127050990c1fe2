"""The default cleaning of a new model, and what runs from before it keep."""

import json
import shutil
from pathlib import Path

import pytest
from planted import ROOT, planted_rows, value, write_csv

import labelprobe
from labelprobe.corpus.cleaning import Cleaning, TrainingCleaning, text_key

FIRST_FOLDER = Path("checkpoints/train-0433a227")
"""Where the first release put `train(model="svm", train="zoo.csv")`."""
STYLES = {
    "full-width": lambda word: "".join(chr(ord(letter) + 0xFEE0) for letter in word),
    "bold": lambda word: "".join(chr(ord(letter) - ord("a") + 0x1D41A) for letter in word),
    "soft hyphens": "\u00ad".join,
    "zero-width joiners": "\u200d".join,
    "word joiners": "\u2060".join,
}


def with_handles(count, handle=lambda i: "@ann "):
    """Every positive text starts with a handle, and no other."""
    rows = enumerate(planted_rows(count))
    return write_csv("zoo.csv", [row | {"text": handle(i) * row["label"] + row["text"]} for i, row in rows])


def cleaning_of(run):
    return json.loads((run.path / "model/labelprobe.json").read_text())["cleaning"]


def test_handles_that_go_with_the_label_teach_nothing_unless_they_are_kept(capsys):
    corpus = with_handles(300, lambda i: f"@n{i} ")
    replies = [row | {"text": "@bo @cy @di " + row["text"]} for row in planted_rows(90, 1)]
    keys = {"model": "svm", "train": corpus}

    def on_replies(run):
        return value(labelprobe.evaluate(corpus=write_csv("replies.csv", replies), judge=run.path), "fpr")

    assert on_replies(labelprobe.train(**keys, out="default")) == 0
    assert "gives the label away" not in capsys.readouterr().out
    kept = labelprobe.train(**keys, cleaning={"handles": True}, out="kept")
    assert "a handle all but gives the label away" in capsys.readouterr().out
    assert "cleaning.handles=remove deletes them" in kept.report.read_text()
    assert on_replies(kept) > 0.5


@pytest.mark.parametrize("style", STYLES.values(), ids=STYLES)
def test_styled_letters_are_read_as_plain_ones_and_keep_their_own_key(style):
    plain, styled = (f"your soup is {word}" for word in ("awful", style("awful")))
    assert TrainingCleaning().apply(styled) == plain
    assert (Cleaning().apply(styled), text_key(styled) == text_key(plain)) == (styled, False)


@pytest.mark.parametrize("text", ["می\u200cخواهم", "👩\u200d🍳", "❤\ufe0f\u200d🔥"])
def test_joiners_that_mean_something_stay(text):
    assert TrainingCleaning().apply(text) == text


def test_the_key_that_splits_rest_on_still_counts_handles():
    assert text_key("@ann hello") == text_key("@bob hello") != text_key("hello")


def test_a_run_begun_under_the_first_default_resumes_under_it(capsys):
    shutil.copytree(ROOT / "tests/data/begun-v1", FIRST_FOLDER)
    keys = {"model": "svm", "train": str(with_handles(30))}
    for _ in range(2):
        run = labelprobe.train(**keys)
        assert (run.path.resolve(), run.info["status"]) == (FIRST_FOLDER.resolve(), "done")
        assert (cleaning_of(run)["handles"], cleaning_of(run).get("styled", False)) == (True, False)
    assert "was begun under an earlier default cleaning" in capsys.readouterr().err
    assert cleaning_of(labelprobe.train(FIRST_FOLDER / "config.yaml", out="again"))["handles"] is True
    assert cleaning_of(labelprobe.train(**keys, overwrite=True))["handles"] == "remove"


def test_an_older_config_that_spells_out_every_step_keeps_its_folder():
    shutil.copytree(ROOT / "tests/data/begun-v1", FIRST_FOLDER)
    steps = dict.fromkeys(("handles", "urls", "entities", "niqqud", "bidi", "gershayim"), True)
    run = labelprobe.train(model="svm", train=str(with_handles(30)), cleaning=steps)
    assert (run.path.resolve(), cleaning_of(run)["handles"]) == (FIRST_FOLDER.resolve(), True)


@pytest.mark.parametrize("text", ["Thanks, @bo you", "Thanks,@bo you", "@al Thanks, @bo @cy you @di"])
def test_a_deleted_handle_leaves_one_space(text):
    assert TrainingCleaning().apply(text) == "Thanks, you"


@pytest.mark.parametrize(
    ("positives", "negatives", "warned"), [(90, 2, True), (297, 24, True), (60, 20, False)]
)
def test_train_and_audit_warn_of_the_same_marks(positives, negatives, warned, capsys):
    rows = [
        {"text": f"text {i} {label}" + " #" * (i < marked), "label": label}
        for label, marked in ((1, positives), (0, negatives))
        for i in range(300)
    ]
    corpus = write_csv("c.csv", [row | {"split": "train"} for row in rows])
    labelprobe.audit(corpus=corpus)
    assert ("number sign nearly gives" in " ".join(capsys.readouterr().out.split())) == warned
    labelprobe.train(model="majority", train=corpus)
    assert ("number sign all but gives" in " ".join(capsys.readouterr().out.split())) == warned


def test_facebooks_handles_no_longer_sink_the_svm_on_twitter(mirror, capsys):
    run = labelprobe.train(model="svm", train="hebrew-facebook", test=["hebrew-facebook", "hebrew-twitter"])
    assert value(run, "macro_f1", corpus="hebrew-twitter") >= 0.48
    assert value(run, "macro_f1", corpus="hebrew-facebook") >= 0.80
    assert "a handle all but gives" not in capsys.readouterr().out
    for corpus, warned in (("hebrew-facebook", True), ("olid", False)):
        labelprobe.train(model="majority", train=corpus, cleaning={"handles": True})
        assert ("a handle all but gives" in capsys.readouterr().out) == warned
