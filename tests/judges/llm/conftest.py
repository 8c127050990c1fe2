from contextlib import ExitStack

import pandas as pd
import pytest
from llm_stub import StubServer
from tenacity import wait_none

from labelprobe.config.schema import validate
from labelprobe.corpus.types import Corpus
from labelprobe.judges.llm.judge import LLMJudge
from labelprobe.judges.llm.spec import LLMSpec
from labelprobe.models.llm import connection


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
