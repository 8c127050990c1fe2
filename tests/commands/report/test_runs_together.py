"""`report runs=[...]` gives what one `evaluate` of the same judges on the common rows would."""

import shutil
from pathlib import Path

import pandas as pd
import pytest
from planted import planted_rows, record, value

import labelprobe
from labelprobe import UserError


@pytest.fixture
def frame():
    rows = pd.DataFrame(planted_rows(240))
    rows["good"] = rows["label"] ^ (rows.index % 11 == 0)
    rows.to_csv("c.csv", index=False)
    return rows


def evaluated(out, column, corpus="c.csv", **keys):
    return labelprobe.evaluate(corpus=corpus, judge={"saved": "c.csv", "column": column}, out=out, **keys)


def warnings(run):
    return " ".join(each["text"] for each in run.info["findings"] if each.get("is_warning"))


def test_runs_are_compared_on_their_common_rows_whatever_their_order(frame):
    frame.iloc[::-1].head(150).to_csv("part.csv", index=False)
    runs = [evaluated("a", "good"), evaluated("b", "wide", "part.csv")]
    both = labelprobe.report(runs=runs, out="both")
    judges = {name: {"saved": "c.csv", "column": column} for name, column in (("a", "good"), ("b", "wide"))}
    alone = labelprobe.evaluate(corpus="part.csv", judges=judges)
    ours, theirs = (record(run, "difference", of="macro_f1", judge="a", against="b") for run in (both, alone))
    assert (ours["n"], ours["value"]) == (150, pytest.approx(theirs["value"]))
    assert (ours["low"], ours["high"]) == pytest.approx((theirs["low"], theirs["high"]), abs=0.02)
    assert "a has the highest" in both.info["findings"][0]["text"]
    assert "Only 150 rows of c are in every run" in warnings(both)
    table = pd.read_csv("both/tables/scores-on-c-under-original.csv").set_index("run")
    assert table.loc["b", "macro-F1"] == pytest.approx(value(alone, "macro_f1", judge="b"))
    for run in runs:
        shutil.rmtree(run)
    assert labelprobe.report(out="both").metrics.equals(both.metrics)


def test_label_sets_of_one_name_that_differ_are_both_kept(frame):
    wide = {"path": "c.csv", "labels": {"original": {"column": "wide"}}}
    both = labelprobe.report(
        runs={"A": evaluated("a", "label"), "B": evaluated("b", "wide", wide)}, out="both"
    )
    assert value(both, "accuracy", judge="A", labels="original") == 1
    assert value(both, "accuracy", judge="B", labels="original") == pytest.approx(2 / 3)
    assert value(both, "accuracy", judge="B", labels="original (B)") == 1
    assert "is not the same" in warnings(both)
    assert not warnings(labelprobe.report(runs=["a", evaluated("c", "good")], out="same"))


def test_a_study_stands_with_its_mean_and_a_single_seed_is_warned_of(frame, tiny_encoder):
    keys = {"model": tiny_encoder, "train": "c.csv", "epochs": 2, "learning_rate": 5e-3}
    study = labelprobe.train(seeds=[0, 1], out="x/run", **keys)
    both = labelprobe.report(
        runs=[study, labelprobe.train(model="svm", train="c.csv", out="y/run")], out="both"
    )
    ours, theirs = record(both, "macro_f1", judge="x/run"), record(study, "macro_f1", judge="tiny-bert/train")
    assert [ours[key] for key in ("value", "low", "high")] == pytest.approx(
        [theirs[key] for key in ("value", "low", "high")]
    )
    assert len(both.info["judges"]) == 3 and "one seed" not in warnings(both)
    cell = study.path / "cells/tiny-bert/train/0"
    assert "With one seed (cell)" in warnings(
        labelprobe.report(runs={"cell": cell, "svm": "y/run"}, out="one")
    )


def test_a_run_without_texts_keeps_them_out_of_the_joint_report(frame):
    runs = [evaluated("a", "good", texts=False), evaluated("b", "wide")]
    assert frame["text"][0] not in labelprobe.report(runs=runs, out="both").report.read_text()
    assert frame["text"][0] in labelprobe.report(runs=runs, out="both", texts=True).report.read_text()


def test_runs_that_cannot_be_compared_are_refused_and_nothing_is_written(frame):
    first = evaluated("a", "good")
    frame.assign(text=frame["text"] + " again").to_csv("other.csv", index=False)
    other = labelprobe.evaluate(corpus="other.csv", judge={"saved": "other.csv", "column": "good"})
    for runs, out, message in (
        ([first], "both", "two or more"),
        ([first, "./a"], "both", "named twice"),
        ([first, other], "both", "no row is in all"),
        ([first, labelprobe.audit(corpus="c.csv")], "both", "is a run of audit"),
        ([first, other], "a", "is or holds one of the runs"),
    ):
        with pytest.raises(UserError, match=message):
            labelprobe.report(runs=runs, out=out)
    assert not Path("both").exists()
