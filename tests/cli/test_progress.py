"""Long work is never silent, and the clock that says so leaves no trace."""

import io
import sys
import threading
from contextlib import redirect_stderr

import pytest

import labelprobe
from labelprobe import clock, terminal
from labelprobe.commands.compare import run as compare
from labelprobe.terminal import bar, say, stage


class Screen(io.StringIO):
    def __init__(self, is_terminal):
        super().__init__()
        self.is_terminal = is_terminal
        self.changed = threading.Condition()

    def isatty(self):
        return self.is_terminal

    def write(self, text):
        with self.changed:
            self.changed.notify_all()
            return super().write(text)

    def shows(self, text, times=1):
        with self.changed:
            return self.changed.wait_for(lambda: self.getvalue().count(text) >= times, timeout=60)

    def lines(self):
        """What is left standing, once carriage returns have had their effect."""
        left = []
        for line in self.getvalue().split("\n"):
            standing = ""
            for part in line.split("\r"):
                standing = part + standing[len(part) :]
            left.append(standing.rstrip())
        return left


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(clock, "_LONGEST_SILENCE", 0.01)
    for module in (clock, terminal):
        monkeypatch.setattr(module, "PAUSE_IN_A_LOG", 0.01)


def test_the_innermost_stage_is_named_and_then_wiped(impatient):
    threads = threading.active_count()
    with redirect_stderr(Screen(True)) as screen, stage("The whole of the long work"):
        with stage("A part"):
            assert screen.shows("A part: 0 s")
        assert screen.shows("The whole of the long work: ")
        say("Said.")
        assert screen.shows("Said.\n\rThe whole")
    assert screen.lines() == ["Said.", ""]
    assert threading.active_count() == threads


def test_a_log_gets_whole_lines(impatient):
    with redirect_stderr(Screen(False)) as screen, stage("Fitting\x1b[2J"):
        assert screen.shows("Fitting\\x1b[2J: 0 s\n")
    assert "\r" not in screen.getvalue()


def test_a_bar_that_is_showing_takes_the_clocks_place(impatient):
    with redirect_stderr(Screen(True)) as screen, bar("Steps", 2) as steps:
        steps.start_t -= 10
        with stage("Hidden"):
            assert screen.shows("Steps", times=5)
    assert "Hidden" not in screen.getvalue()


def test_quick_work_shows_nothing(monkeypatch):
    monkeypatch.setattr(clock, "_LONGEST_SILENCE", 3600)
    with redirect_stderr(Screen(True)) as screen, stage("Quick"):
        pass
    assert screen.getvalue() == ""


def test_a_command_that_counts_no_steps_still_shows_that_it_runs(impatient, monkeypatch):
    monkeypatch.setattr(compare, "run", lambda _: sys.stderr.shows("Running compare: "))
    with redirect_stderr(Screen(True)):
        assert labelprobe.compare(corpus="sample") is True
