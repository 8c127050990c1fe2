"""The command that most people would run after a finished one."""

import json
import shlex
from collections.abc import Iterator, Mapping
from os import PathLike, fspath
from typing import Any

from labelprobe.config.schema import validate
from labelprobe.config.yamltext import NULLS
from labelprobe.corpus.spec import CorpusSpec
from labelprobe.errors import UserError
from labelprobe.store.run import Run

Step = tuple[str, list[str]]
"""What it is for, and its words from the command's name on."""


def next_step(run: Run) -> Step:
    """A step whose words are quoted for a shell. Where no other follows, it is to share the report."""
    try:
        step = _step_after(run)
    except UserError:  # A corpus that came from Python has no name on a command line.
        step = None
    purpose, words = step or (
        "write this report without texts, to share it",
        ["report", _word("out", run), "texts=false"],
    )
    return purpose, [shlex.quote(word) for word in words]


def _step_after(run: Run) -> Step | None:
    command, config = run.info["command"], run.config
    if run.info["status"] != "done":
        return None
    if command in ("train", "export"):
        cells = [cell["folder"] for cell in run.info.get("cells", {}).values()]
        return "try the model on a text", [
            "predict",
            _word("judge", run.path.joinpath(*cells[:1])),
            "text=Your text here",
        ]
    if command == "shift":
        target = list(_corpus(config["target"]["corpus"]))
        return "have people label a sample of the target", ["review", *target, "budget=200"]
    if not config.get("corpus"):
        return None
    corpus = list(_corpus(config["corpus"]))
    (about, *_) = run.info["corpora"].values()
    if command == "review":
        return _after_review(run, corpus)
    if command == "annotate":
        labels = [_word("corpus.labels.llm", run), "labels=llm"]
        return "have people check a sample", ["review", *corpus, *labels, "budget=200"]
    if command == "relabel":
        return _training(config["corpus"], run)
    if command == "audit" and about["labels"]:
        return _training(config["corpus"])
    if command == "compare":
        return _after_compare(run, corpus)
    if command == "evaluate":
        judge = config.get("judge") or {}
        if "run" in judge and len(run.info["judges"]) == 1 and not judge.get("positive"):
            return "see which words it goes by", [
                "explain",
                *corpus,
                _word("judge", judge["run"]),
                "limit=50",
            ]
        return "check the corpus and its labels", ["audit", *corpus]
    return None


def _after_review(run: Run, corpus: list[str]) -> Step | None:
    if "labels.jsonl" not in run.info["manifest"] or not any(run.lines("labels")):
        if "sampling" not in run.info and not any(run.lines("sample")):
            return None
        return "once the sheet is filled in, read it", ["review", _word("out", run), "answers=FILLED.xlsx"]
    if "sampling" in run.info:
        return "give every row people's labels", ["relabel", *corpus, _word("corpus.labels.human", run)]
    return _training(run.config["corpus"], run)


def _after_compare(run: Run, corpus: list[str]) -> Step | None:
    if (run.metrics["metric"] == "prevalence").any():  # People have answered already.
        return None
    for record in run.metrics.query("metric == 'flips' and value > 0").head(1).itertuples():
        pair = _word("labels", [record.labels, record.against])
        return "have a person judge the flips", ["review", *corpus, pair]
    return None


def _training(corpus: Mapping[str, Any], new_labels: Run | None = None) -> Step:
    words = ["train", "model=svm", *_corpus(corpus, "train.corpus")]
    if new_labels is None:
        return "train a quick baseline", words
    return "train on the new labels", [
        *words,
        _word("train.corpus.labels.new", new_labels),
        "train.labels=new",
    ]


def _corpus(stored: Mapping[str, Any], key: str = "corpus") -> Iterator[str]:
    """The words that name a stored corpus again, without the keys that have their defaults."""
    keys = validate(CorpusSpec, stored).model_dump(mode="json", exclude_defaults=True)
    paths = keys.get("path")
    if "name" in keys:
        yield _word(key, keys.pop("name"))
    elif isinstance(paths, list) and len(paths) == 1 and "." in paths[0]:
        yield _word(key, keys.pop("path")[0])
    yield from _dotted(key, keys)


def _dotted(key: str, keys: Mapping[str, Any]) -> Iterator[str]:
    for name, value in keys.items():
        if (
            isinstance(value, dict)
            and value
            and not any("." in inner or "=" in inner or not inner for inner in value)
        ):
            yield from _dotted(f"{key}.{name}", value)
        else:
            yield _word(f"{key}.{name}", value)


def _word(key: str, value: Any) -> str:
    """`key=value`, written so that it is read back as this value."""
    if isinstance(value, PathLike):
        value = fspath(value)
    is_plain = (
        isinstance(value, str) and value.isprintable() and value not in NULLS and value[0] not in "[{'\""
    )
    return f"{key}={value if is_plain else json.dumps(value, ensure_ascii=False, separators=(',', ': '))}"
