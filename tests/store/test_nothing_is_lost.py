"""A run removes only its own files, and only once their replacement is whole."""

import json
import shutil
from pathlib import Path

import pytest
from every_command import at_write, contents, figures
from planted import FAST, ROOT, planted_rows, without_later_files, write_csv

import labelprobe
from labelprobe import Run, UserError
from labelprobe.cli import main
from labelprobe.commands.train import single
from labelprobe.runner import running
from labelprobe.training.resuming import remove_old_checkpoints


def stop():
    raise KeyboardInterrupt


@pytest.mark.parametrize("command", ["cues", "explain", "reshape"])
def test_a_run_in_the_working_folder_spares_the_runs_under_checkpoints(command, unbroken, zoo):
    keys, _, _ = unbroken(command)
    Path("here").mkdir()
    getattr(labelprobe, command)(**keys, out="here")
    for name in ("mine", "checkpoint-7"):
        labelprobe.train(model="majority", train=zoo, out=f"here/checkpoints/{name}")
    before = contents("here/checkpoints")
    getattr(labelprobe, command)(**keys, out="here")
    labelprobe.compare(corpus="sample", limit=20, out="here", overwrite=True)
    assert contents("here/checkpoints") == before
    assert not list(Path("here").glob("attributions*"))


@pytest.mark.parametrize("source", ["today", "first release"])
def test_a_users_files_stay_wherever_they_lie(source, zoo):
    if source == "today":
        labelprobe.train(model="majority", train=zoo, out="run")
    else:
        shutil.copytree(ROOT / "tests/data/run-v1", "run")
    mine = [
        Path("run", name) for name in ("figures/mine.png", "model/notes.txt", "cells/a.txt", "labels.jsonl")
    ]
    for path in mine:
        path.parent.mkdir(exist_ok=True)
        path.write_text("mine")
    labelprobe.report("run")
    labelprobe.compare(corpus="sample", limit=20, out="run", overwrite=True)
    assert [path.read_text() for path in mine] == ["mine"] * 4
    assert (Path("run/verdicts.jsonl").exists(), Path("run/model/model.skops").exists()) == (False, False)
    relabel = {"corpus": "hatecheck-novel", "definitions": "reddit", "out": "run", "overwrite": True}
    with pytest.raises(UserError, match=r"labels\.jsonl is not this run's.*Move it away"):
        labelprobe.definitions(**relabel)
    assert (Run("run").finished().info["command"], mine[-1].read_text()) == ("compare", "mine")
    mine[-1].rename("elsewhere.jsonl")
    assert labelprobe.definitions(**relabel).info["command"] == "definitions"


@pytest.mark.parametrize(
    "keys",
    [
        {"model": "./no/such/model", "overwrite": True},
        {"model": "./no/such/model"},
        {"model": "./no/such/model", "out": "new/inner"},
        {"model": "./no/such/model", "seeds": [0, 1], "baselines": [], "out": "new"},
        {"model": "./no/such/model", "seeds": [0, 1], "baselines": [], "overwrite": True},
        {"model": "svm"},
    ],
    ids=str,
)
def test_a_refused_command_changes_nothing(keys, zoo):
    labelprobe.train(model="majority", train=zoo, out="work/run")
    before = contents("work")
    with pytest.raises(UserError):
        labelprobe.train(train=zoo, **keys | {"out": f"work/{keys.get('out', 'run')}"})
    assert contents("work") == before


def test_a_study_whose_base_model_changed_is_refused_whole(tiny_encoder, zoo):
    shutil.copytree(tiny_encoder, "base")
    keys = {"models": ["base"], "train": zoo, "baselines": ["majority"], **FAST, "epochs": 1, "out": "study"}
    labelprobe.train(**keys)
    before = contents("study")
    Path("base/notes.txt").write_text("mine")
    with pytest.raises(UserError, match="the model in base changed"):
        labelprobe.train(**keys)
    assert contents("study") == before


@pytest.mark.parametrize("over_a_run", [False, True])
def test_the_advice_after_ctrl_c_keeps_the_cells_of_an_overwriting_study(
    over_a_run, zoo, monkeypatch, capsys
):
    if over_a_run:
        labelprobe.train(model="majority", train=zoo, out="run")
    fitted, fit = [], single.fit

    def fit_or_stop(name, *rest):
        fitted.append(name)
        return stop() if len(fitted) == 2 else fit(name, *rest)

    monkeypatch.setattr(single, "fit", fit_or_stop)
    words = ["train", "models=[svm,majority]", f"train={zoo}", "out=run", "overwrite=true"]
    assert main(words) == 130
    assert "Run the same command again" in capsys.readouterr().err
    if over_a_run:
        assert len(Run("run").predict(["a walrus"])) == 1
        stopped = contents("run")
        assert main([*words[:1], "model=./typo", *words[2:]]) == 2
        assert contents("run") == stopped
        fitted.pop()
    assert (main(words), fitted) == (0, ["svm", "majority", "majority"])
    assert Run("run/cells/svm/train/0").config["out"] == "run/cells/svm/train/0"
    assert (Path("run/model").exists(), Path("run/.replacement").exists()) == (False, False)
    assert (main(words), len(fitted)) == (0, 5)


def test_an_overwrite_that_is_stopped_at_any_write_leaves_the_old_run_or_gives_the_new(monkeypatch):
    def publish_figures_only(page, records, results, folder):
        (folder / "metrics.json").write_text(json.dumps(list(records)))

    monkeypatch.setattr(running, "publish", publish_figures_only)  # Drawing would take most of the time.
    corpus = write_csv("c.csv", planted_rows(20))
    old = labelprobe.evaluate(corpus=corpus, judge={"saved": corpus, "column": "wide"}, out="old")
    keys = {"corpus": corpus, "out": "run", "overwrite": True}
    shutil.copytree("old", "run")
    with pytest.MonkeyPatch.context() as patch:
        writes = at_write(patch, -1, None)
        labelprobe.audit(**keys)
    new, states = contents("run"), set()
    for number in range(next(writes)):
        shutil.rmtree("run")
        shutil.copytree("old", "run")
        with pytest.MonkeyPatch.context() as patch, pytest.raises(KeyboardInterrupt):
            at_write(patch, number, stop)
            labelprobe.audit(**keys)
        info = Run("run").info
        states.add((info["command"], info["status"]))
        if (info["command"], info["status"]) == ("evaluate", "done"):
            assert figures(Run("run").finished()) == figures(old)
        labelprobe.audit(**keys)
        assert contents("run").keys() == new.keys()
        assert Run("run").finished().info["manifest"].keys() == {"config.yaml", "rows.jsonl", "metrics.json"}
    assert states == {("evaluate", "done"), ("evaluate", "clearing"), ("audit", "done")}


def test_an_edited_queue_outlives_an_overwrite(unbroken):
    keys, reference, _ = unbroken("reshape")
    shutil.copytree(reference, "run")
    Path("run/queue.xlsx").write_text("decisions")
    labelprobe.reshape(**keys | {"explained": 0}, out="run", overwrite=True)
    assert Path("run/queue.xlsx").read_text() == "decisions"


def test_a_run_whose_model_was_moved_keeps_its_figures_if_it_cannot_train_again(tiny_encoder, zoo):
    shutil.copytree(tiny_encoder, "base")
    keys = {"model": "./base", "train": zoo, **FAST, "epochs": 1, "out": "run"}
    labelprobe.train(**keys)
    Path("run/model").rename("deployed")
    shutil.rmtree("base")
    before = contents("run")
    with pytest.raises(UserError, match="base"):
        labelprobe.train(**keys)
    assert contents("run") == before


def test_no_model_is_written_through_a_link_or_taken_for_the_runs_own(zoo):
    for model in ("svm", "majority"):
        labelprobe.train(model=model, train=zoo, out=model)
    Path("svm/model").rename("archive")
    Path("svm/model").symlink_to(Path("archive").absolute())
    before = contents("archive")
    with pytest.raises(UserError, match="svm/model is not this run's"):
        labelprobe.train(model="majority", train=zoo, out="svm", overwrite=True)
    assert contents("archive") == before
    Path("svm/model").unlink()
    shutil.copytree("majority/model", "svm/model")
    with pytest.raises(UserError, match=r"svm/model/.* is damaged or was edited"):
        labelprobe.train(model="svm", train=zoo, out="svm")


def test_a_study_with_a_damaged_cell_is_refused_whole_and_copies_of_cells_stay(zoo):
    keys = {"models": ["svm", "majority"], "train": zoo, "out": "study"}
    labelprobe.train(**keys)
    shutil.copytree("study/cells/svm", "study/cells/svm-paper")
    Path("study/cells/svm/train/0/model/model.skops").unlink()
    before = contents("study")
    with pytest.raises(UserError, match=r"model\.skops is missing"):
        labelprobe.train(**keys)
    assert contents("study") == before
    # As the first release left it.
    info = {key: value for key, value in Run("study").info.items() if key not in ("manifest", "parts")}
    Path("study/run.json").write_text(json.dumps(info))
    without_later_files("study")
    labelprobe.train(model="majority", train=zoo, out="study", overwrite=True)
    assert [path.name for path in Path("study/cells").iterdir()] == ["svm-paper"]
    assert len(Run("study/cells/svm-paper/train/0").predict(["a walrus"])) == 1


def test_only_a_trainings_own_old_checkpoints_go():
    names = [
        "checkpoint-1",
        "checkpoint-2",
        "checkpoint-2-keep",
        "checkpoint-3",
        "checkpoint-10",
        "checkpoint-11",
    ]
    for name in names:
        Path(name).mkdir()
    remove_old_checkpoints(Path(), best_step=1)
    assert {path.name for path in Path().glob("checkpoint-*")} == set(names) - {
        "checkpoint-2",
        "checkpoint-3",
    }


def test_a_copied_runs_config_runs_in_the_copy(zoo):
    original = labelprobe.train(model="majority", train=zoo, out="original")
    before = contents(original.path)
    shutil.copytree("original", "copy")
    assert labelprobe.train("copy/config.yaml", model="svm", overwrite=True).path == Path("copy")
    assert contents(original.path) == before
