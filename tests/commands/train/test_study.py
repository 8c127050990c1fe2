import json
import shutil

import numpy as np
import pytest
from planted import FAST, planted_rows, record, value, write_csv
from statsmodels.stats.multitest import multipletests

import labelprobe
from labelprobe import UserError
from labelprobe.commands.train import single


@pytest.fixture(scope="module")
def config(tiny_encoder, zoo, tmp_path_factory):
    folder, labels = tmp_path_factory.mktemp("study"), {"wide": {"column": "wide"}}
    return {
        "corpora": {
            "zoo": {"path": zoo, "labels": labels},
            "park": {"path": write_csv(folder / "park.csv", planted_rows(450, 1)), "labels": labels},
        },
        "model": tiny_encoder,
        "mixes": {"narrow": ["zoo"], "wide": [{"corpus": "zoo", "labels": "wide"}]},
        "test": ["zoo", "park"],
        "shift": [{"source": "zoo", "target": {"corpus": "park", "labels": "wide", "aligned": "original"}}],
        "seeds": [0, 1],
        "baselines": ["majority"],
        "out": folder / "run",
        **FAST,
    }


@pytest.fixture(scope="module")
def study(config):
    return labelprobe.train(config)


@pytest.fixture
def fitted(monkeypatch):
    """The models that get trained during a test."""
    calls, fit = [], single.fit
    monkeypatch.setattr(single, "fit", lambda model, *others: calls.append(model) or fit(model, *others))
    return calls


def test_each_arm_follows_the_labels_that_it_was_trained_on(study):
    for mix, own, other in (("narrow", "original", "wide"), ("wide", "wide", "original")):
        keys = {"judge": f"tiny-bert/{mix}", "corpus": "park"}
        assert (
            value(study, "macro_f1", labels=own, **keys)
            > 0.95
            > 0.8
            > value(study, "macro_f1", labels=other, **keys)
        )
    cells = [labelprobe.Run(study.path / f"cells/tiny-bert/wide/{seed}") for seed in (0, 1)]
    scores = [value(cell, "macro_f1", corpus="park", labels="original") for cell in cells]
    assert value(study, "macro_f1", labels="original", **keys) == pytest.approx(np.mean(scores))
    assert value(study, "sd", of="macro_f1", labels="original", **keys) == pytest.approx(
        np.std(scores, ddof=1)
    )


def test_paired_tests_are_holm_corrected(study):
    keys = {"corpus": "park", "labels": "original", "judge": "tiny-bert/narrow", "of": "macro_f1"}
    for against in ("tiny-bert/wide", "majority/narrow"):
        test = record(study, "difference", against=against, **keys)
        assert test["low"] > 0.1
        assert test["p_adjusted"] < 0.01
    family = study.metrics.query(
        "metric in ('difference', 'label_difference') and of == 'macro_f1' and p == p"
    )
    assert family["p_adjusted"].tolist() == pytest.approx(multipletests(family["p"], method="holm")[1])


def test_the_report_blames_the_labels(study):
    assert record(study, "annotation", of="macro_f1", judge="tiny-bert/narrow")["low"] > 0.15
    assert abs(value(study, "domain", of="macro_f1", judge="tiny-bert/narrow")) < 0.05
    assert "The labels cost" in study.report.read_text()
    assert r"\multicolumn{8}{c}{trained on narrow}" in (study.path / "tables.tex").read_text()


def test_a_grid_is_a_judge_for_each_of_its_cells(study, zoo):
    run = labelprobe.evaluate(corpus=zoo, judge=study.path)
    assert set(run.verdicts["judge"]) == {
        f"tiny-bert/{mix}/{seed}" for mix in ("narrow", "wide") for seed in (0, 1)
    }


def test_a_grid_may_grow_and_trains_only_what_is_new(study, config, fitted, capsys):
    shutil.copytree(study.path, "grown")
    again = {
        "mixes.again": [{"corpus": "zoo", "covered_by": "wide"}],
        "baselines": ["majority", "svm"],
        "out": "grown",
    }
    labelprobe.train(config, dry_run=True, **again)
    listed = capsys.readouterr().out
    assert (listed.count("done"), listed.count("to train"), listed.count("same model as")) == (6, 2, 4)
    grown = labelprobe.train(config, **again)
    assert fitted == ["svm", "svm"]
    same = record(
        grown,
        "difference",
        judge="tiny-bert/narrow",
        against="tiny-bert/again",
        corpus="zoo",
        labels="wide",
        of="accuracy",
    )
    assert (same["value"], same.get("low"), same["p"]) == (0, None, None)
    with pytest.raises(UserError, match="seeds has lost 1"):
        labelprobe.train(config, seeds=[0], **again)


def test_a_failed_cell_loses_no_other(zoo, fitted):
    keys = {"models": ["./missing", "svm"], "train": zoo, "baselines": [], "out": "run"}
    for _ in range(2):
        with pytest.raises(UserError, match=r"1 of 2 cells failed \(missing/train/0\)"):
            labelprobe.train(**keys)
    run = labelprobe.report(out="run")
    assert fitted == ["./missing", "svm", "./missing"]
    assert (run.info["status"], value(run, "macro_f1", judge="svm/train")) == ("incomplete", 1)
    assert "Cell missing/train/0 failed" in run.report.read_text()
    assert labelprobe.train(**keys | {"models": ["svm"]}).info["status"] == "done"


def test_a_test_corpus_added_later_is_scored_without_training(zoo, fitted):
    keys = {"models": ["svm"], "train": zoo, "baselines": [], "out": "run"}
    labelprobe.train(**keys)
    run = labelprobe.train(test=[zoo, write_csv("park.csv", planted_rows(90, 1))], **keys)
    assert (fitted, value(run, "accuracy", judge="svm/train", corpus="park")) == (["svm"], 1)


def test_a_cells_config_repeats_it(study):
    cell = labelprobe.Run(study.path / "cells/tiny-bert/wide/1")
    again = labelprobe.train(cell.path / "config.yaml", out="again")
    assert again.verdicts["scores.positive"].tolist() == cell.verdicts["scores.positive"].tolist()


def test_report_redraws_without_the_models(study):
    shutil.copytree(
        study.path, "copy", ignore=shutil.ignore_patterns("cells", "baselines", "report.html", "metrics.json")
    )
    run = labelprobe.report("copy")
    assert json.loads((run.path / "metrics.json").read_text()) == json.loads(
        (study.path / "metrics.json").read_text()
    )
    assert run.report.read_text() == study.report.read_text()


def test_running_a_cells_own_config_leaves_its_grid_whole(zoo):
    grid = labelprobe.train(models=["majority"], train=zoo, baselines=[], out="run")
    labelprobe.train("run/cells/majority/train/0/config.yaml")
    assert labelprobe.train("run/config.yaml").metrics.equals(grid.metrics)


def test_a_model_that_never_trained_may_be_dropped_after_an_interruption(zoo, monkeypatch):
    keys, fit = {"train": zoo, "baselines": [], "out": "run"}, single.fit

    def interrupted(model, *others):
        if model == "typo":
            raise KeyboardInterrupt
        return fit(model, *others)

    monkeypatch.setattr(single, "fit", interrupted)
    with pytest.raises(KeyboardInterrupt):
        labelprobe.train(models=["majority", "typo"], **keys)
    assert labelprobe.train(models=["majority"], **keys).info["status"] == "done"
