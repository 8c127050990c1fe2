"""Whatever stops a command, nothing half-done reads as done, and a rerun gives the unbroken run's figures."""

import errno
import json
import multiprocessing
import os
import re
import signal
import time
from itertools import count
from pathlib import Path

import pytest
from every_command import EVERY, at_write, figures, respond
from llm_stub import Response
from matplotlib.figure import Figure
from openpyxl import load_workbook
from planted import FAST
from safetensors.numpy import load_file

import labelprobe
from labelprobe import Run, UserError
from labelprobe.store.folder import RunFolder

SERVED = ["evaluate", "annotate", "definitions", "criteria", "legal", "reshape"]


@pytest.fixture
def server(scripted_server):
    return scripted_server


@pytest.fixture(scope="module")
def forks():
    """Processes to kill, which need not import the libraries again."""
    context = multiprocessing.get_context("forkserver")
    commands = [f"labelprobe.commands.{command}.run" for command in EVERY]
    libraries = [
        "labelprobe.training.finetune",
        "labelprobe.commands.reshape.bertscore",
        "sklearn.svm",
        "skops.io",
    ]
    context.set_forkserver_preload(
        [*commands, *libraries, "matplotlib.backends.backend_pdf", "shap", "pytest"]
    )
    return context


def raising(error):
    def fault():
        raise error

    return fault


def train_until_killed(keys):
    labelprobe.train(out="killed", **keys)


def test_a_killed_training_resumes_to_the_weights_of_an_unbroken_one(tiny_encoder, zoo, forks):
    keys = FAST | {"model": tiny_encoder, "train": zoo, "epochs": 12, "validation": 0, "checkpoint_steps": 4}
    child = forks.Process(target=train_until_killed, args=(keys,))
    child.start()
    while child.is_alive() and not list(Path("killed").glob("checkpoints/checkpoint-[2-9]?")):
        time.sleep(0.005)
    child.kill()
    child.join()
    assert Run("killed").info["status"] == "running"
    resumed, unbroken = (labelprobe.train(out=out, **keys) for out in ("killed", "unbroken"))
    assert resumed.info["training"]["resumed_from_step"] >= 16
    ours, theirs = (load_file(run.path / "model/model.safetensors") for run in (resumed, unbroken))
    assert all((ours[name] == theirs[name]).all() for name in theirs)


def killed(command, keys, number, environment):
    os.environ.update(environment)
    Figure.savefig = lambda _, path, **__: Path(path).write_text("Figures are not rendered.")
    at_write(pytest.MonkeyPatch(), number, lambda: os.kill(os.getpid(), signal.SIGKILL))
    getattr(labelprobe, command)(**keys, out="run")


@pytest.mark.parametrize("command", EVERY)
def test_a_kill_then_ctrl_c_then_a_full_disk_lose_nothing(command, unbroken, server, forks):
    keys, reference, writes = unbroken(command)
    function, server.calls = getattr(labelprobe, command), []
    child = forks.Process(target=killed, args=(command, keys, writes // 2, dict(os.environ)))
    child.start()
    child.join()
    assert (child.exitcode, Run("run").info["status"]) == (-signal.SIGKILL, "running")
    full = OSError(errno.ENOSPC, "No space left on device")
    for number, error, seen in ((3, KeyboardInterrupt(), KeyboardInterrupt), (5, full, UserError)):
        with pytest.MonkeyPatch.context() as patch, pytest.raises(seen):
            at_write(patch, number, raising(error))
            function(**keys, out="run")
        assert Run("run").info["status"] != "done"
    for piece in list(Path("run").glob("checkpoints/checkpoint-*.json"))[:1]:
        piece.write_text(piece.read_text()[:9])
    assert figures(function(**keys, out="run")) == figures(reference)
    paid = [json.dumps(call.body) for call in server.calls]
    assert len(paid) == len(set(paid))
    assert not list(Path("run").rglob(".partial-*"))


@pytest.mark.parametrize("command", EVERY)
def test_a_folder_in_use_or_read_only_is_refused_before_any_call(command, unbroken, server, monkeypatch):
    keys, _, _ = unbroken(command)
    function, server.calls = getattr(labelprobe, command), []
    other = RunFolder(Path("busy"))
    other.claim()
    with pytest.raises(UserError, match="Another run is writing"):
        function(**keys, out="busy")
    at_write(monkeypatch, 0, raising(OSError(errno.EROFS, "Read-only file system")))
    with pytest.raises(UserError, match="Read-only file system"):
        function(**keys, out="frozen")
    assert server.calls == []


@pytest.mark.parametrize("command", SERVED)
def test_a_server_that_dies_and_returns(command, unbroken, server, monkeypatch):
    keys, reference, _ = unbroken(command)
    function, turns, answered = getattr(labelprobe, command), count(), []

    def dying(call):
        if next(turns) >= 4:
            return Response(None)
        answered.append(call.body)
        return respond(call)

    with monkeypatch.context() as patch:
        patch.setattr(server, "respond", dying)
        try:
            function(**keys, out="run")
        except UserError:
            assert Run("run").info["status"] != "done"
        else:
            assert "failed" in Run("run").report.read_text()
    server.calls = []
    assert figures(function(**keys, out="run")) == figures(reference)
    assert server.calls
    assert not [call for call in server.calls if call.body in answered]


@pytest.mark.parametrize("command", EVERY)
def test_hostile_texts_stay_text(command, unbroken, rendered_figures, written_workbooks, capsys):
    _, run, _ = unbroken(command)
    labelprobe.report(out=run.path)
    page, latex = (run.path.joinpath(name).read_text() for name in ("report.html", "tables.tex"))
    assert not re.search('<script(?!>"use strict")|<img src=x', page)
    assert r"\input" not in latex + "".join(path.read_text() for path in run.path.glob("*/*.tex"))
    assert {path.read_bytes()[1:4] for path in run.path.glob("figures/*")} <= {b"PNG", b"PDF"}
    assert "\x1b" not in page + latex + capsys.readouterr().out
    for path in run.path.glob("*.xlsx"):
        assert not [
            cell for sheet in load_workbook(path) for row in sheet for cell in row if cell.data_type == "f"
        ]
