"""What a study may claim of one seed, of one fit, and of labels that leave rows out."""

import re

import pytest
from planted import FAST, planted_rows, record, value, write_csv

import labelprobe

MIXES = {"narrow": ["zoo"], "wide": [{"corpus": "zoo", "labels": "wide"}]}
MACRO = {"of": "macro_f1", "labels": "original"}


def study(zoo, **keys):
    corpora = {"zoo": {"path": zoo, "labels": {"wide": {"column": "wide"}}}}
    return labelprobe.train(corpora=corpora, mixes=MIXES, test="zoo", baselines=[], **keys)


def test_one_seed_gets_no_test(zoo, tiny_encoder):
    run = study(zoo, model=tiny_encoder, **FAST)
    gap = record(run, "difference", judge="tiny-bert/narrow", against="tiny-bert/wide", **MACRO)
    assert (gap["value"] > 0.2, gap["p"], gap["p_adjusted"]) == (True, None, None)
    assert "So differences with such a model are not tested" in run.report.read_text()


def test_svm_arms_are_tested_and_show_no_spread(zoo):
    run = study(zoo, model="svm", seeds=[0, 1, 2])
    assert record(run, "difference", judge="svm/narrow", against="svm/wide", **MACRO)["p_adjusted"] < 0.01
    page = run.report.read_text()
    assert ("± 0.000" in page, "are not tested" in page) == (False, False)


def test_labels_that_only_leave_out_the_hard_rows_gain_nothing(capsys):
    rows = [
        row | {"label": row["label"] if i % 5 else 1 - row["label"], "easy": row["label"] if i % 5 else ""}
        for i, row in enumerate(planted_rows(400))
    ]
    corpus = {
        "path": write_csv("c.csv", rows),
        "labels": {"original": {"column": "label"}, "easy": {"column": "easy"}},
    }
    run = labelprobe.train(corpora={"c": corpus}, models=["svm"], train="c", baselines=[])
    own, easy = (record(run, "macro_f1", judge="svm/train", labels=name) for name in ("original", "easy"))
    assert easy["value"] > own["value"] + 0.1
    assert value(run, "common_score", judge="svm/train", against="easy", **MACRO) == pytest.approx(
        easy["value"]
    )
    printed, latex = capsys.readouterr().out, (run.path / "tables.tex").read_text()
    for table, start in ((printed, "Macro-F1 by training mix"), (latex, "toprule")):
        first = re.split(r"\n\n|\\end\{table}", table[table.index(start) :])[0]
        assert (f"{own['value']:.3f}" in first, first.count(f"{easy['value']:.3f}")) == (False, 2)
        assert first.count(f" {easy['n']}") >= 2


def test_a_study_gives_the_intervals_that_evaluate_gives_for_the_same_verdicts(zoo):
    grid = labelprobe.train(models=["svm"], train=zoo, baselines=[], limit=20)
    alone = labelprobe.evaluate(corpus=zoo, judge=grid.path / "cells/svm/train/0", limit=20)
    for score in ("f1", "macro_f1", "kappa"):
        ours, theirs = record(grid, score, judge="svm/train"), record(alone, score)
        assert (ours["low"], ours["high"]) == pytest.approx((theirs["low"], theirs["high"]))
        assert ours["low"] < 0.9
