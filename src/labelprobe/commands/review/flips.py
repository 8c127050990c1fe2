"""A review of flips: draw them for people to judge blind, then correct a label set by their answers."""

from pathlib import Path

import pandas as pd

from labelprobe.commands.review.answers import unanswered
from labelprobe.commands.review.ballots import one_per_row, read_files
from labelprobe.commands.review.config import Config
from labelprobe.commands.review.drawing import draw_flips
from labelprobe.commands.review.forms import protect_sheet, say_what_to_hand_over, shown_columns, write_forms
from labelprobe.commands.review.page import present
from labelprobe.commands.review.question import Question, policy_of
from labelprobe.config.schema import validate
from labelprobe.corpus.label_set import LabelSet
from labelprobe.corpus.storage import json_lines, label_lines
from labelprobe.corpus.types import Corpus
from labelprobe.errors import UserError, listing
from labelprobe.files import digest
from labelprobe.metrics.agreement import shared_classes
from labelprobe.runner.rows import (
    check_names,
    choose,
    hashes,
    store_rows,
)
from labelprobe.runner.running import RunRequest, finish, open_run
from labelprobe.runner.writer import RunWriter
from labelprobe.store.record import RECORD, read_record
from labelprobe.store.run import Run
from labelprobe.terminal import show_wrapped


def review_flips(settings: Config, corpus: Corpus) -> Run:
    """Draw the flips and write the forms; with `answers`, read those and write the corrected labels."""
    out = settings.folder("review")
    check_names([corpus], settings.by, settings.labels)
    pair, classes = _label_pair(corpus, settings)
    names = [labels.name for labels in pair]
    selection = choose(corpus, settings.rows or "all", settings.limit, settings.by, names)
    drawn = draw_flips(selection.corpus, settings.per_direction, settings.seed)
    policy = settings.read_policy() or policy_of(pair)
    question = Question.about(pair, classes, settings.question, policy)
    shown = shown_columns(corpus, drawn, settings.context)
    if settings.answers:
        answers = one_per_row(corpus, drawn, read_files(settings.answers, drawn, question), classes)
    else:
        protect_sheet(out, shown, question)
        settings, answers = _resumed(settings, out, drawn)
    base = corpus.labels[settings.override or pair[1].name].among(classes)
    columns = [*settings.by, settings.context] if settings.context else settings.by
    data = hashes([selection.corpus], columns)
    if policy:
        data["policy"] = digest(policy)
    last_drawn = read_record(out).get("sheet", {}) if (out / RECORD).exists() else {}
    # Another label set of the corpus may be added while the sheet is out.
    with open_run(RunRequest("review", settings, data, growing=["corpus.labels"])) as writer:
        store_rows(writer, [selection])
        writer.update(
            review={"question": question.text, "override": base.name}, sheet=last_drawn, policy=policy
        )
        writer.write_lines("sample", json_lines(answers))
        if settings.answers:
            _write_labels(writer, corpus, base, answers)
        else:
            write_forms(writer, shown, question, f"{corpus.source}:flips:{settings.seed}")
        reviewed = finish(writer, present)
    if settings.answers:
        show_wrapped(
            f"Labels: {out / 'labels.jsonl'}. Other commands take them as corpus.labels.reviewed={out}"
        )
    elif len(drawn):
        say_what_to_hand_over(out)
    return reviewed


def _label_pair(corpus: Corpus, settings: Config) -> tuple[list[LabelSet], tuple[str, ...]]:
    """The two label sets under review, and the classes that they share."""
    pair = corpus.label_sets(settings.labels)
    names = [labels.name for labels in pair]
    if len(pair) != 2:
        raise UserError(
            f"review needs just two label sets, and has {listing(names)} of {corpus.file or corpus.name}. "
            "Choose with labels=[OLD,NEW], add one with corpus.labels.NAME=RUN, or draw from all rows: "
            "budget=200"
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


def _resumed(settings: Config, out: Path, drawn: pd.DataFrame) -> tuple[Config, pd.DataFrame]:
    """The settings and the answers to go on with, when a call names no `answers`.

    The first call, repeated after the second, keeps the answers that the folder has read.
    """
    if settings.overwrite or not _has_read_answers(out):
        return settings, unanswered(drawn)
    stored = Run(out)
    try:
        stored.check()
    except UserError as error:
        raise UserError(f"{error} As it had read answers, give those again: answers=SHEET") from None
    earlier = validate(Config, stored.config, str(out / "config.yaml"))
    keys = {"answers": earlier.answers, "override": settings.override or earlier.override}
    return settings.model_copy(update=keys), stored.table("sample")


def _has_read_answers(out: Path) -> bool:
    if not (out / RECORD).exists():
        return False
    info = read_record(out)
    return info["command"] == "review" and "label_classes" in info


def _write_labels(writer: RunWriter, corpus: Corpus, base: LabelSet, answers: pd.DataFrame) -> None:
    """Write `labels.jsonl`: `base` with the answers in place.

    It has every row of the corpus, whichever were drawn from, so that it can take the place of `base`.
    """
    given = corpus.rows["id"].map(answers.set_index("id")["answer"]).astype("str")
    reviewed = given.notna()
    labels = given.fillna(base.values)
    model_labelled = ~reviewed & base.model_labelled
    writer.update(label_classes=list(dict.fromkeys([*base.classes, *given.dropna()])))
    writer.write_lines(
        "labels", label_lines(corpus, label=labels, reviewed=reviewed, model_labelled=model_labelled)
    )
