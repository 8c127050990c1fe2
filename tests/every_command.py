"""A small run of each command that makes one, on planted rows and a scripted server."""

import json
import os
import zlib
from itertools import count
from pathlib import Path

from planted import planted_rows, write_csv

from labelprobe.commands import COMMANDS

EVERY = [name for name in COMMANDS if name not in ("corpora", "report", "predict", "export")]
"""`predict` makes no run, and an export takes seconds: their own tests stop and damage them."""
HOSTILE = [
    "<script>alert(1)</script>",
    "=1+1",
    "{{ 7*7 }}",
    r"\input{x}",
    r"$\frac$",
    "\x1b[2J",
    '"><img src=x>',
]
ANIMALS = {"label": {"column": "label"}, "wide": {"column": "wide"}}


def respond(call):
    """An answer in whatever form is asked for, which depends on the prompt alone."""
    pick = zlib.crc32(call.user.encode())
    if call.body["model"] == "rewriter":
        return call.text.replace("walrus", "heron")
    if "response_format" not in call.body:
        return ("hateful", "non-hateful")[pick % 2]

    def filled(schema):
        if "enum" in schema:
            return schema["enum"][pick % len(schema["enum"])]
        if schema["type"] == "object":
            return {name: filled(inner) for name, inner in schema["properties"].items()}
        return {"array": [], "boolean": bool(pick % 2), "string": "So it reads."}.get(schema["type"], 0.9)

    return filled(call.body["response_format"]["json_schema"]["schema"])


def commands(folder, url, judge, encoder, extra_texts=(), rows=30):
    """The keys of each. `judge` is a run that was trained on other planted rows."""
    table = planted_rows(rows, 8)
    for row, text in zip(table, extra_texts, strict=False):
        row |= {"text": f"{text} {row['text']}", "animal": text}
    corpus = {"path": str(write_csv(folder / "c.csv", table)), "labels": ANIMALS, "test_share": 0.4}
    answered = [row | {"label": row["label"] if number % 4 else ""} for number, row in enumerate(table)]
    partly = {
        "path": str(write_csv(folder / "p.csv", answered)),
        "labels": {"old": {"column": "wide"}, "human": {"column": "label"}},
    }
    served = {"llm": "judge", "base_url": url, "transport_retries": 0}
    judge, encoder, suite = str(judge), str(encoder), {"corpus": "hatecheck-novel", "limit": 12}
    (folder / "zoo.dic").write_text("%\n1\tbeast\n2\tplace\n%\nwalrus\t1\nriver\t2\nfield\t2\n")
    counted = {"corpus": corpus, "lexicons": str(folder / "zoo.dic")}
    return {
        "train": {"models": ["svm", "majority"], "train": {"corpus": corpus}},
        "audit": {"corpus": corpus},
        "compare": {"corpus": corpus, "by": "animal"},
        "evaluate": {"corpus": corpus, "judge": served, "by": "animal"},
        "shift": {
            "judge": judge,
            "source": {"corpus": corpus, "labels": "label"},
            "target": {"corpus": "sample-football", "labels": "attack", "aligned": "rude"},
        },
        "annotate": {"corpus": corpus, "judges": {"a": served, "b": judge}, "consensus": "unanimous"},
        "review": {"corpus": corpus, "labels": ["label", "wide"]},
        "relabel": {"corpus": partly, "encoder": None},
        "definitions": {**suite, "judge": served, "definitions": ["reddit"]},
        "criteria": {**suite, "judge": served, "criteria": ["dominance"]},
        "legal": {
            "corpus": corpus,
            "labels": "label",
            "pack": "eu",
            "judge": served,
            "approaches": ["statute_title", "right_title"],
            "paraphrases": 1,
            "decoys": [],
            "baselines": False,
        },
        "cues": {**counted, "models": ["logistic"], "folds": 3, "search": "none"},
        "explain": {**counted, "judge": judge, "max_evals": 20},
        "reshape": {
            **counted,
            "rewriters": {"llm": served | {"llm": "rewriter"}},
            "judge": judge,
            "by": "animal",
            "bertscore": encoder,
            "encoder": encoder,
            "entailment": None,
            "explained": 2,
        },
    }


def at_write(patch, number, fault):
    """Call `fault` as the file of that number is about to take its place, with its scratch copy half
    there."""
    writes, replace = count(), Path.replace

    def failing(scratch, target):
        # These are so many that the middle of a run's writes would be in its report.
        if Path(target).parent.name not in ("tables", "paper") and next(writes) == number:
            if scratch.is_file() and ".partial-" in str(scratch):
                os.truncate(scratch, scratch.stat().st_size // 2)
            fault()
        return replace(scratch, target)

    patch.setattr(Path, "replace", failing)
    return writes


def figures(run):
    return json.loads((run.path / "metrics.json").read_text())


def contents(folder):
    """Every file and folder, to see that nothing has changed."""
    return {
        path.relative_to(folder): path.is_file() and path.read_bytes() for path in Path(folder).rglob("*")
    }
