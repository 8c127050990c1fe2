"""A folder for each command: `config` has `Config` and `EXAMPLE`, `run` has `run`, `page` has `present`.

A new command needs its folder and a line in `JOBS`. Its function, signature and help follow from those.
"""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from importlib import import_module
from inspect import getdoc
from typing import Any, Literal

from labelprobe.machine import keep_to_quota

JOBS = {
    "Look at a corpus": {
        "corpora": "list and download the public corpora",
        "audit": "what is in a corpus, and what is wrong with it",
        "compare": "how far label sets, or annotators, agree",
    },
    "Train and test a model": {
        "train": "fine-tune one model, or run a study over models, training mixes and seeds",
        "evaluate": "score judges against labels; where there are none, predict",
        "shift": "why a score drops on another corpus: the labels or the texts",
    },
    "Give a corpus new labels": {
        "annotate": "label a corpus by a written policy, with one judge or several",
        "review": "draw rows for people to label, and read their answers",
        "relabel": "learn a few people's answers, and give every row their labels",
    },
    "Find which definition a model follows": {
        "definitions": "whom a judge protects, and which definition fits it",
        "criteria": "whether an LLM recognises the six Hate Speech Criteria",
        "legal": "whether an LLM applies a law, as it is shown more of it",
    },
    "See what a model looks at": {
        "explain": "the words behind each verdict, as SHAP values",
        "cues": "the kinds of words that go with a label, a verdict or a flip",
        "reshape": "rewrite texts with LLMs, or check rewrites made elsewhere",
    },
    "Use and publish the results": {
        "predict": "label a text, stdin or a file with any judge",
        "export": "write a trained model as ONNX, or with its adapter merged, and check it",
        "report": "redraw a run's report, or set several runs side by side",
    },
}
COMMANDS = {name: summary for job in JOBS.values() for name, summary in job.items()}


def part_of(command: str, part: Literal["config", "run", "page"]) -> Any:
    """One of a command's modules, imported only now."""
    return import_module(f"{__name__}.{command}.{part}")


@contextmanager
def running(command: str) -> Iterator[None]:
    """What holds while any command runs: it keeps to the usable cores, and is never silent for long."""
    from labelprobe.terminal import stage

    keep_to_quota()
    # `predict` may be waiting for a typed text, and counts its rows itself.
    with nullcontext() if command == "predict" else stage(f"Running {command}"):
        yield


def described(command: str) -> tuple[str, str]:
    """What a command does, and its example in Python, from the docstring of its `Config`."""
    summary, _, example = (getdoc(part_of(command, "config").Config) or "").partition("\n\nExample:\n")
    return summary, example
