"""`review`: draw flips for a person to judge blind, then score their answers."""

import hashlib
from glob import escape
from pathlib import Path
from typing import Any

import pandas as pd

from labelprobe.commands.review.answers import (
    Question,
    read_answers,
    unanswered,
)
from labelprobe.commands.review.config import Config
from labelprobe.commands.review.metrics import draw
from labelprobe.commands.review.page import present
from labelprobe.commands.review.sheet import check_question, write_review_sheet
from labelprobe.config.overrides import ConfigSource, load_config
from labelprobe.config.schema import validate
from labelprobe.corpus.storage import json_lines, label_lines
from labelprobe.corpus.types import Corpus, LabelSet
from labelprobe.errors import UserError, listing
from labelprobe.files import digest, remove
from labelprobe.metrics.agreement import shared_classes
from labelprobe.models.processes import on_main
from labelprobe.runner.rows import (
    check_names,
    choose,
    hashes,
    open_corpus,
    store_rows,
    without_own_labels,
)
from labelprobe.runner.running import finish, note, open_run
from labelprobe.store.run import Run, RunWriter
from labelprobe.terminal import show

SHEET = "review.xlsx"
"""Never listed under the run's `files`: not even `overwrite=true` may remove a person's work."""


def review(config: ConfigSource = None, /, **keys: Any) -> Run:
    """Draw flips between two label sets into a blind sheet; with `answers`, say whom they side with."""
    settings = load_config(Config, config, keys)
    out = settings.folder("review")
    settings = settings.model_copy(update={"corpus": without_own_labels(settings.corpus, out)})
    corpus = open_corpus(settings.corpus)
    check_names([corpus], settings.by, settings.labels)
    pair, classes = _pair(corpus, settings)
    names = [escape(labels.name) for labels in pair]
    selection = choose(corpus, settings.rows or "all", settings.limit, settings.by, names)
    drawn = draw(selection.corpus, settings.per_direction, settings.seed)
    question, shown = (
        Question.about(pair, classes, settings.question),
        _shown(corpus, drawn, settings.context),
    )
    content = digest([shown.to_dict("list"), question.text, list(question.choices)])
    written = _written(out)
    if settings.answers:
        check_question(settings.answers, question)
        answers = read_answers(settings.answers, drawn, question)
    else:
        _protect(out / SHEET, written, content)
        settings, answers = _resumed(settings, out, drawn)
    base = corpus.labels[settings.override or pair[1].name]
    # Another label set of the corpus may be added while the sheet is out.
    data = hashes([selection.corpus], [*settings.by, *filter(None, [settings.context])])
    with open_run("review", settings, data, ["corpus.labels"]) as writer:
        store_rows(writer, [selection])
        about = {"question": question.text, "override": base.name}
        note(writer, review=about, sheet=written, files=["sample.jsonl"])
        on_main(lambda: writer.write_lines("sample", json_lines(answers)))
        if settings.answers:
            on_main(lambda: _write_labels(writer, corpus, base, answers))
        else:
            on_main(lambda: _write_sheet(writer, shown, question, content))
        run = finish(writer, present)
    if settings.answers:
        show(f"Labels: {out / 'labels.jsonl'}. Other commands take them as corpus.labels.reviewed={out}")
    elif len(drawn):
        show(
            f"Sheet: {out / SHEET}. Hand over that file alone, then run this command again with answers=SHEET"
        )
    return run


def _pair(corpus: Corpus, settings: Config) -> tuple[list[LabelSet], tuple[str, ...]]:
    pair = corpus.label_sets(settings.labels)
    names = [labels.name for labels in pair]
    if len(pair) != 2:
        raise UserError(
            f"review needs just two label sets, and has {listing(names)} of {corpus.file or corpus.name}. "
            "Choose with labels=[OLD,NEW], or add one with corpus.labels.NAME=RUN"
        )
    if settings.override not in (None, *names):
        raise UserError(f"override: '{settings.override}' is not under review. Choose {' or '.join(names)}.")
    classes = shared_classes(*pair)
    if classes is None:
        raise UserError(
            f"{names[0]} has the classes {listing(pair[0].classes)}, but {names[1]} has "
            f"{listing(pair[1].classes)}. Line them up with `positive` or `map`."
        )
    return pair, classes


def _shown(corpus: Corpus, drawn: pd.DataFrame, context: str | None) -> pd.DataFrame:
    shown = pd.DataFrame({"id": drawn["code"], "text": drawn["text"]})
    if context:
        shown.insert(
            1, "context", drawn["id"].map(corpus.column(context, "context").set_axis(corpus.rows["id"]))
        )
    return shown


def _written(out: Path) -> dict[str, str]:
    """Hashes of the `content` and the `bytes` of the sheet, as it was last written in the folder."""
    return dict(Run(out).info.get("sheet", {})) if (out / "run.json").exists() else {}


def _file_hash(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def _protect(sheet: Path, written: dict[str, str], content: str) -> None:
    if sheet.is_file() and written.get("content") != content and written.get("bytes") != _file_hash(sheet):
        raise UserError(
            f"{sheet} may hold someone's answers, and these settings or labels would draw another sheet. "
            "Choose another folder with out=DIR, or move that file away."
        )


def _resumed(settings: Config, out: Path, drawn: pd.DataFrame) -> tuple[Config, pd.DataFrame]:
    """The first call, repeated after the second, keeps the answers that the folder has read."""
    run = Run(out)
    if settings.overwrite or not (out / "sample.jsonl").exists() or not run.config.get("answers"):
        return settings, unanswered(drawn)
    earlier = validate(Config, run.config, str(out / "config.yaml"))
    keys = {"answers": earlier.answers, "override": settings.override or earlier.override}
    return settings.model_copy(update=keys), run.table("sample")


def _write_sheet(writer: RunWriter, shown: pd.DataFrame, question: Question, content: str) -> None:
    path = writer.path / SHEET
    if path.exists() and writer.info["sheet"].get("content") == content:
        return
    _protect(path, writer.info["sheet"], content)
    remove(path)
    if len(shown):
        # Noted first, or a sheet that was written just before a kill would pass for somebody else's.
        writer.update(sheet={"content": content})
        write_review_sheet(path, shown, question)
        writer.update(sheet={"content": content, "bytes": _file_hash(path)})


def _write_labels(writer: RunWriter, corpus: Corpus, base: LabelSet, answers: pd.DataFrame) -> None:
    """Every row of the corpus, whichever were drawn from, so that the file can take the place of `base`."""
    given = corpus.rows["id"].map(answers.set_index("id")["answer"]).astype("str")
    reviewed = given.notna()
    columns = {"label": given.fillna(base.values), "reviewed": reviewed}
    writer.update(label_classes=list(dict.fromkeys([*base.classes, *given.dropna()])))
    writer.write_lines(
        "labels", label_lines(corpus, **columns, model_labelled=~reviewed & base.model_labelled)
    )
