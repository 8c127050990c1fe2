"""Each guide's files and commands as written, with tiny models and a scripted server for the real ones."""

import re
import runpy
import shlex
import shutil
import sys
from pathlib import Path

import pandas as pd
import pytest
from llm_stub import StubServer
from openpyxl import load_workbook
from planted import ROOT

from labelprobe import Run
from labelprobe.cli import main

DATA = ROOT / "src/labelprobe/corpus/data"
SAMPLE = pd.read_csv(DATA / "sample.csv").query("language == 'en'")


def write_own_files():
    """What the guides ask their readers for."""
    cooking, football = (SAMPLE[SAMPLE["domain"] == domain] for domain in ("cooking", "football"))
    cooking[["text"]].assign(label=cooking["rude"]).to_csv("comments.csv", index=False)
    football[["text"]].assign(label=football["attack"]).to_csv("other.csv", index=False)
    votes = (
        pd.read_csv(DATA / "votes.csv").drop(columns="id").melt("text", var_name="who", value_name="label")
    )
    votes.to_csv("votes.csv", index=False)
    pairs = pd.read_csv(DATA / "rewrites.csv")
    pairs[["text"]].assign(rewrite=pairs["careful"]).to_csv("pairs.csv", index=False)
    shutil.copytree(ROOT / "examples", "examples")
    shutil.copy("examples/policy/policy.md", "policy.md")


def fill_in(folder):
    book = load_workbook(Path(folder, "review.xlsx"))
    header, *rows = book.worksheets[0].iter_rows()
    text, answer = ([cell.value for cell in header].index(name) for name in ("text", "answer"))
    rude = dict(zip(SAMPLE["text"], SAMPLE["rude"], strict=True))
    for row in rows:
        row[answer].value = "yes" if rude[row[text].value] else "no"
    book.save("filled.xlsx")


def respond(call):
    if call.body["model"] == "llama3.1":
        return "That is not to my taste."
    return {"answer": "offensive" if len(call.text) % 3 else "non-offensive"}


def made_small(words, encoder):
    """Keys that keep a command from downloading a model, or from taking long."""
    small = {
        "review": ["budget=60"] if "budget=200" in words else [],
        "relabel": ["encoder=null"],
        "reshape": [f"encoder={encoder}", "bertscore=null", "entailment=null", "explained=0"],
        "cues": ["folds=3", "search=none"],
        "explain": ["limit=6", "max_evals=20"],
        "train": ["epochs=1"] if f"model={encoder}" in words else [],
        "export": ["min_agreement=0.5"],
        "definitions": ["limit=90"],
    }.get(words[0], [])
    return [*words, *small]


@pytest.mark.parametrize("guide", sorted(ROOT.glob("docs/guides/*.md")), ids=lambda path: path.stem)
def test_a_guide_runs_from_top_to_bottom(guide, random_decoder, tiny_encoder, monkeypatch, capsys, request):
    text = guide.read_text(encoding="utf-8")
    if "corpus=extended-hatecheck" in text:
        request.getfixturevalue("mirror")
    write_own_files()
    monkeypatch.setenv("OPENAI_API_KEY", "first-key")
    monkeypatch.setenv("GEMINI_API_KEY", "second-key")
    text = text.replace("google/flan-t5-base", str(random_decoder))
    text = text.replace("sentence-transformers/all-MiniLM-L6-v2", str(tiny_encoder))
    with StubServer(respond) as server:
        text = re.sub(r'https?://[^"\s]+', server.url, text)
        for name, content in re.findall(r"(?s)```yaml\n# (\S+)\n(.*?)```", text):
            Path(name).write_text(content, encoding="utf-8")
        lines = "".join(re.findall(r"(?s)```sh\n(.*?)```", text)).replace("\\\n", " ").splitlines()
        for program, *words in map(shlex.split, lines):
            if program == "python":
                monkeypatch.setattr(sys, "argv", words)
                runpy.run_path(words[0])
                continue
            if "answers=filled.xlsx" in words:
                fill_in(words[1].removeprefix("out="))
            assert main(made_small(words, tiny_encoder)) == 0, capsys.readouterr().err[-600:]
    folders = re.findall(r"out=(\S+)", " ".join(lines))
    assert len(folders) > 3
    assert all(Run(folder).finished().info["findings"][0]["question"] for folder in folders)
    for named in re.findall(r"`((?:runs|mine)/\S+\.\w+)`", text):
        assert Path(named).is_file()
