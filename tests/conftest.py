import gc
import os
import shutil
import sqlite3
from contextlib import ExitStack
from pathlib import Path

import pandas as pd
import pytest
from every_command import HOSTILE, at_write, commands, respond
from llm_stub import StubServer
from matplotlib.figure import Figure
from planted import build_decoder, build_encoder, planted_rows, write_csv
from tenacity import wait_none

import labelprobe
import labelprobe.cli  # Its help takes the width as it is now.
from labelprobe import terminal
from labelprobe.config.schema import validate
from labelprobe.corpus.types import Corpus
from labelprobe.judges.llm.judge import LLMJudge
from labelprobe.judges.llm.spec import LLMSpec
from labelprobe.models.llm import connection
from labelprobe.reporting import publish
from labelprobe.reporting.spreadsheet import write_tables

SAVE_FIGURE = Figure.savefig
CONNECT = sqlite3.connect
SLOWEST_FILES = {
    "test_coverage.py",
    "test_cues_command.py",
    "test_damage.py",
    "test_export.py",
    "test_faults.py",
    "test_finetuning.py",
    "test_launching.py",
    "test_manual.py",
    "test_current_models.py",
    "test_guides.py",
    "test_installed.py",
    "test_names_are_data.py",
    "test_compare_and_audit.py",
    "test_study.py",
}


@pytest.fixture(autouse=True)
def _in_own_folder(tmp_path, monkeypatch):
    """No test writes in the checkout or in the user's cache."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


@pytest.fixture(autouse=True)
def _sentences_are_not_wrapped(request, monkeypatch):
    """A line break would hide a sentence that must not be printed."""
    if "real_width" not in request.fixturenames:
        monkeypatch.setattr(terminal, "WIDTH", 2000)


@pytest.fixture
def real_width():
    return terminal.WIDTH


@pytest.fixture(scope="session")
def mirror():
    folder = os.environ.get("LABELPROBE_MIRROR")
    if not folder or not Path(folder).is_dir():
        pytest.skip("needs the public corpora: set LABELPROBE_MIRROR to a folder that holds them")
    return Path(folder)


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory):
    return build_encoder(tmp_path_factory.mktemp("models") / "tiny-bert")


@pytest.fixture(scope="session")
def keen_encoder(tmp_path_factory):
    """Its frozen layers pass enough of a text on for LoRA to learn in a few epochs, and it has no dropout."""
    folder = tmp_path_factory.mktemp("models") / "keen-bert"
    return build_encoder(folder, initializer_range=0.2, hidden_dropout_prob=0, attention_probs_dropout_prob=0)


@pytest.fixture(scope="session")
def tiny_decoder(tmp_path_factory):
    return build_decoder(tmp_path_factory.mktemp("models") / "tiny-llama")


@pytest.fixture(scope="session")
def zoo(tmp_path_factory):
    """A corpus file in which `label` marks the walrus, and `wide` the walrus or the otter."""
    return write_csv(tmp_path_factory.mktemp("corpora") / "zoo.csv", planted_rows(300))


@pytest.fixture
def corpus_of():
    def make(*texts, **columns):
        return Corpus("texts", pd.DataFrame({"text": texts}), pd.DataFrame(columns), {})

    return make


@pytest.fixture
def judge_of(tmp_path):
    def make(llm="stub", cache="cache", **keys):
        return LLMJudge(validate(LLMSpec, {"llm": llm, **keys}), str(tmp_path / cache))

    return make


@pytest.fixture
def serve(monkeypatch):
    monkeypatch.setattr(connection, "BACKOFF", wait_none())
    with ExitStack() as stack:
        yield lambda respond: stack.enter_context(StubServer(respond))


@pytest.fixture(scope="session")
def random_decoder(tmp_path_factory):
    from tiny_llms import build_llm

    return build_llm(tmp_path_factory.mktemp("decoder"))


@pytest.fixture(scope="session")
def taught_decoder(tmp_path_factory):
    from tiny_llms import build_llm

    return build_llm(tmp_path_factory.mktemp("decoder"), taught="hate")


@pytest.fixture(scope="session")
def scripted_server():
    with StubServer(respond) as running:
        yield running


@pytest.fixture(scope="session")
def unbroken(tmp_path_factory, scripted_server, zoo, tiny_encoder):
    """For a command: its keys, the run that nothing stopped, and how many files that run wrote."""
    folder, done = tmp_path_factory.mktemp("unbroken"), {}
    judge = labelprobe.train(model="svm", train=zoo, out=folder / "svm").path
    every = commands(folder, scripted_server.url, judge, tiny_encoder, HOSTILE)

    def of(command):
        if command not in done:
            with pytest.MonkeyPatch.context() as patch:
                patch.setenv("XDG_CACHE_HOME", str(folder / "cache"))
                writes = at_write(patch, -1, None)
                run = getattr(labelprobe, command)(**every[command], out=folder / command)
            done[command] = every[command], run, next(writes)
        return done[command]

    return of


@pytest.fixture(scope="session", autouse=True)
def _figures_are_not_rendered():
    """Each figure is still built from its data. Rendering them all would take a third of the suite's time."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(
            Figure, "savefig", lambda _, path, **__: Path(path).write_text(f"{Path(path).name:<99}")
        )
        yield


@pytest.fixture(scope="session", autouse=True)
def _no_waiting_for_the_disk():
    def connect(*keys, **options):
        database = CONNECT(*keys, **options)
        database.execute("PRAGMA synchronous = OFF")
        return database

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sqlite3, "connect", connect)
        yield


@pytest.fixture(scope="session", autouse=True)
def _workbooks_are_not_written():
    """A report's workbook too is made only where a test looks at one, as some do for each command."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(publish, "write_tables", lambda _, __, path: path.write_text(f"{path.name:<99}"))
        yield


@pytest.fixture
def written_workbooks(monkeypatch):
    monkeypatch.setattr(publish, "write_tables", write_tables)


@pytest.fixture
def rendered_figures(monkeypatch):
    monkeypatch.setattr(Figure, "savefig", SAVE_FIGURE)


@pytest.fixture(scope="module", autouse=True)
def _libraries_are_not_collected():
    """A study collects garbage after each cell, which would walk all of torch every time."""
    gc.collect()
    gc.freeze()


def pytest_configure():
    gc.set_threshold(100_000)  # As the command line does.
    if os.environ.get("LABELPROBE_MIRROR"):
        os.environ["LABELPROBE_MIRROR"] = str(Path(os.environ["LABELPROBE_MIRROR"]).resolve())
    # Downloaded models stay where they are, although each test has its own cache folder.
    cache = Path(os.environ.get("XDG_CACHE_HOME", "~/.cache")).expanduser()
    os.environ.setdefault("HF_HOME", str(cache / "huggingface"))
    # shap's helpers take ten seconds to compile in each process. One test of `reshape` runs them compiled.
    os.environ.setdefault("NUMBA_DISABLE_JIT", "1")
    os.environ.setdefault("MPLCONFIGDIR", str(cache / "matplotlib"))


def pytest_collection_modifyitems(items):
    """The slowest files go first, so that neither worker is left with one while the other is idle."""
    items.sort(key=lambda item: item.path.name not in SLOWEST_FILES)


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if program is None:
        pytest.skip("needs chromium on the PATH")
    with sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=program)
