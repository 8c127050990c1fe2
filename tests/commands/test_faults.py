"""Whatever stops a command, nothing half-done reads as done, and a rerun gives the unbroken run's figures."""

import errno
import json
import multiprocessing
import os
import re
import signal
from itertools import count
from pathlib import Path

import pytest
from every_command import EVERY, at_write, figures, respond
from llm_stub import Response
from openpyxl import load_workbook

import labelprobe
from labelprobe import Run, UserError
from labelprobe.store.folder import RunFolder

SERVED = ["evaluate", "annotate", "definitions", "criteria", "legal", "reshape"]


@pytest.fixture
def server(scripted_server):
    return scripted_server


def raising(error):
    def fault():
        raise error

    return fault


def killed(command, keys, number, environment):
    os.environ.update(environment)
    at_write(pytest.MonkeyPatch(), number, lambda: os.kill(os.getpid(), signal.SIGKILL))
    getattr(labelprobe, command)(**keys, out="run")


@pytest.mark.parametrize("command", EVERY)
def test_a_kill_then_ctrl_c_then_a_full_disk_lose_nothing(command, unbroken, server):
    keys, reference, writes = unbroken(command)
    function, server.calls = getattr(labelprobe, command), []
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(
        ["labelprobe.commands.reshape.run", "labelprobe.commands.reshape.bertscore", "pytest"]
    )
    child = context.Process(target=killed, args=(command, keys, writes // 2, dict(os.environ)))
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
def test_hostile_texts_stay_text(command, unbroken, rendered_figures, capsys):
    _, run, _ = unbroken(command)
    labelprobe.report(out=run.path)
    page, latex = (run.path.joinpath(name).read_text() for name in ("report.html", "tables.tex"))
    assert not re.search("<script|<img src=x", page)
    assert r"\input" not in latex
    assert {path.read_bytes()[1:4] for path in run.path.glob("figures/*")} <= {b"PNG", b"PDF"}
    assert "\x1b" not in page + latex + capsys.readouterr().out
    for path in run.path.glob("*.xlsx"):
        assert not [
            cell for sheet in load_workbook(path) for row in sheet for cell in row if cell.data_type == "f"
        ]
