import re
import subprocess
import sys
from pathlib import Path

import pytest

from labelprobe.corpus.label_set import BINARY
from labelprobe.errors import UserError
from labelprobe.prompts.classification import load_prompt

URL = "http://127.0.0.1:9/v1"  # Never called: these tests only plan.
ANSWERS = "answers: {yes: positive, no: negative}\n"


@pytest.mark.parametrize("name", ["hate", "offensive"])
def test_shipped_prompts_end_with_the_text_in_every_wording(name, judge_of, corpus_of):
    assert load_prompt(name).classes == BINARY
    corpus = corpus_of("a walrus", parent=["the thread"])
    keys = {
        "definition": "Only seals count.",
        "context": "Parent",
        "examples": [{"text": "a seal", "answer": next(iter(load_prompt(name).answers))}],
    }
    prompts = {
        judge_of(base_url=URL, prompt=name, paraphrase=i, **keys).plan(corpus).prompt
        for i in range(len(load_prompt(name).questions))
    }
    assert len(prompts) >= 3
    for prompt in prompts:
        assert re.search(r"^\[system\].*Only seals count.*a seal.*the thread\nText: a walrus$", prompt, re.S)


def test_the_system_message_can_be_left_out(judge_of, corpus_of):
    assert judge_of(base_url=URL, system=False).plan(corpus_of("a")).prompt.startswith("[user]")


def test_a_text_is_never_template_code(judge_of, corpus_of):
    text = "{{ 7 * 7 }} {% if %} {question} <b>&amp;</b> שלום"
    assert judge_of(base_url=URL, definition=text).plan(corpus_of(text)).prompt.count(text) == 2


def test_the_prompt_in_the_docs_loads(tmp_path):
    page = (Path(__file__).parents[2] / "docs" / "judges.md").read_text(encoding="utf-8")
    (tmp_path / "p.yaml").write_text(re.findall(r"(?s)```yaml\n(.*?)```", page)[-1], encoding="utf-8-sig")
    assert load_prompt(str(tmp_path / "p.yaml")).answers == {
        "yes": "positive",
        "no": "negative",
        "unsure": None,
    }


@pytest.mark.parametrize(
    ("content", "keys", "message"),
    [
        (ANSWERS + "user: Is {text} bad?", {}, "has no {{ text }}"),
        (ANSWERS + "user: '{{ text }}'\nplain: Bad?", {}, "'plain' has no {{ text }}"),
        (ANSWERS + "user: '{{ text }} {{ contxt }}'", {}, "Did you mean 'context'"),
        (ANSWERS + "user: '{{ text } }'", {}, "user: line 1"),
        (ANSWERS + "user: '{{ text.__class__.__mro__ }}'", {}, "unsafe"),
        (ANSWERS + "user: '{{ text }}'", {"definition": "Mine."}, "has no {{ definition }}"),
        (ANSWERS + "user: '{{ text }}'", {"context": "parent"}, "has no {{ context }}"),
        (ANSWERS + "user: '{{ text }}'", {"paraphrase": 1}, "wordings 0 to 0"),
        (ANSWERS + "user: '{{ text }}'\nquestion: A\nparaphrases: [B]", {}, "has no {{ question }}"),
        (
            ANSWERS + "user: '{{ text }}'\nsystem: '{{ definition }}'",
            {"definition": "D", "system": False},
            "has no",
        ),
        (ANSWERS + "user: '{{ text }}'\naliases: {yep: yess}", {}, "Did you mean 'yes'"),
        ("answers: {yes: positive, Yes: negative}\nuser: '{{ text }}'", {}, "differ only in case"),
        ("answers: {yes: positive}\nuser: '{{ text }}'", {}, "at least two classes"),
    ],
)
def test_a_faulty_prompt_names_its_fault(content, keys, message, tmp_path, judge_of, corpus_of):
    (tmp_path / "p.yaml").write_text(content)
    with pytest.raises(UserError, match=re.escape(message)):
        judge_of(base_url=URL, prompt=tmp_path / "p.yaml", **keys).plan(corpus_of("a"))


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"prompt": "hat"}, "hate, offensive"),
        ({"base_url": URL, "mode": "score"}, "Only a local model"),
        ({"mode": "generate", "calibration": "batch"}, "score mode"),
        ({"base_url": URL, "adapter": "mine"}, "for a local model"),
        ({"api_key_env": "MY_KEY"}, "add base_url"),
        ({"base_url": "localhost:11434"}, "expected an address"),
        ({"base_url": "http://me:s3cret@127.0.0.1/v1"}, "password"),
        ({"base_url": URL + "?key=s3cret"}, "password"),
        ({"base_url": URL, "api_key_env": "gsk_s3cret"}, "never the key"),
        ({"base_url": URL, "extra_body": {"stream": "true"}}, "can't be set"),
    ],
)
def test_faulty_settings_are_refused_without_quoting_a_key(keys, message, judge_of):
    with pytest.raises(UserError, match=message) as caught:
        judge_of(**keys)
    assert "s3cret" not in str(caught.value)


def test_the_settings_import_neither_torch_nor_the_sdk():
    code = "import sys, labelprobe.judges.llm.spec; sys.exit(bool({'torch', 'httpx2'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
