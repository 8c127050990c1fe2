"""A review with a budget: draw from all rows, keep the design, and gather people's answers as labels."""

from dataclasses import replace
from pathlib import Path

import pandas as pd

from labelprobe.commands.review.ballots import COLUMNS, added_to, as_label_set, read_files
from labelprobe.commands.review.config import Config
from labelprobe.commands.review.drawing import coded, draw_random, draw_uncertain, strata_of
from labelprobe.commands.review.forms import protect_sheet, say_what_to_hand_over, shown_columns, write_forms
from labelprobe.commands.review.page import present
from labelprobe.commands.review.question import Question, policy_of
from labelprobe.corpus.label_set import BINARY, LabelSet
from labelprobe.corpus.storage import json_lines, label_lines, stored_corpora
from labelprobe.corpus.types import Corpus
from labelprobe.errors import UserError
from labelprobe.files import digest, read_lines
from labelprobe.runner.rows import check_names, choose, hashes, store_rows
from labelprobe.runner.running import RunRequest, finish, open_run
from labelprobe.runner.writer import RunWriter
from labelprobe.store.manifest import damage_in
from labelprobe.store.ownership import with_manifest
from labelprobe.store.record import RECORD, read_record
from labelprobe.store.run import Run, damage_error
from labelprobe.terminal import show_wrapped


def review_sample(settings: Config, corpus: Corpus) -> Run:
    """Draw the sample and write its forms, and add any answers to those that the folder holds."""
    assert settings.budget
    out = settings.folder("review")
    check_names([corpus], settings.by, settings.labels)
    label_sets = [
        labels for labels in corpus.label_sets(settings.labels) if settings.labels or not labels.is_drawn
    ]
    rows = settings.rows or ("train" if settings.draw == "uncertain" else "all")
    selection = choose(corpus, rows, settings.limit, settings.by, [labels.name for labels in label_sets])
    frame = selection.corpus
    strata = strata_of(frame)
    if settings.draw == "random":
        drawn = draw_random(frame, strata, settings.budget, settings.seed)
    else:
        drawn = draw_uncertain(frame, list(frame.labels.values()), settings.budget, settings.seed)
    policy = settings.read_policy() or policy_of(label_sets)
    classes = _classes(label_sets, policy)
    question = Question.about(label_sets, classes, settings.question, policy)
    answers = _answers_so_far(settings, out, drawn, question)
    # A larger budget asks only about the rows that a smaller one has left open.
    settled = answers["code"][answers["budget"] < settings.budget]
    shown = shown_columns(corpus, drawn[~drawn["code"].isin(settled)], settings.context)
    protect_sheet(out, shown, question)
    data = hashes([frame], [*settings.by, *filter(None, [settings.context])]) | {"policy": digest(policy)}
    last_drawn = read_record(out).get("sheet", {}) if (out / RECORD).exists() else {}
    with open_run(
        RunRequest("review", settings, data, growing=["corpus.labels"], ignored=["budget"])
    ) as writer:
        store_rows(writer, [selection])
        writer.update(
            sampling={
                "draw": settings.draw,
                "budget": settings.budget,
                "question": question.text,
                "classes": list(classes),
            },
            policy=policy,
            sheet=last_drawn,
        )
        writer.write_lines(
            "strata", label_lines(frame, stratum=strata, drawn=frame.rows["id"].isin(drawn["id"]))
        )
        write_forms(writer, shown, question, f"{corpus.source}:{settings.draw}:{settings.seed}")
        reviewed = _finish(writer, frame, answers)
    if not settings.answers and len(shown):
        say_what_to_hand_over(out)
    return reviewed


def answer_stored_sample(settings: Config) -> Run:
    """Add answers to a folder by its own rows, so that no later change to the corpus can block them."""
    out = settings.folder("review")
    stored = Run(out)
    if "strata.jsonl" not in stored.info["manifest"]:
        stored.done()  # It was stopped before it had drawn.
    (frame,) = stored_corpora(stored).values()
    drawn = coded(frame.rows[stored.table("strata")["drawn"]])
    sampling = stored.info["sampling"]
    question = Question.about(
        list(frame.labels.values()), tuple(sampling["classes"]), sampling["question"], stored.info["policy"]
    )
    answers = _answers_so_far(settings, out, drawn, question)
    with open_run(RunRequest("review", settings, {})) as writer:
        return _finish(writer, frame, answers)


def _classes(label_sets: list[LabelSet], policy: str | None) -> tuple[str, ...]:
    """The classes to choose from: yes or no under a policy, and otherwise those of the last label set."""
    return BINARY if policy or not label_sets else label_sets[-1].classes


def _answers_so_far(settings: Config, out: Path, drawn: pd.DataFrame, question: Question) -> pd.DataFrame:
    """The answers that the folder holds, with those that were given now."""
    answers = pd.DataFrame(columns=COLUMNS)
    info = read_record(out) if (out / RECORD).exists() and not settings.overwrite else {}
    if "sampling" in info and info["sampling"]["budget"] > (settings.budget or 0):
        raise UserError(
            f"budget: {out} has drawn {info['sampling']['budget']:,} rows, and a budget can only grow. "
            "Choose another folder with out=DIR. A sheet that is filled in only in part counts for what it "
            "holds."
        )
    if "answers.jsonl" in info.get("manifest", {}):
        if (out / "answers.jsonl").exists():
            # The run's other files can be made anew, so only this one must be whole.
            for damage in damage_in(
                out, {"answers.jsonl": with_manifest(out, info)["manifest"]["answers.jsonl"]}
            ):
                raise damage_error(damage)
            answers = pd.DataFrame(read_lines(out / "answers.jsonl"), columns=COLUMNS)
        elif not settings.answers:
            raise UserError(f"{out} has lost answers.jsonl. Restore it, or give every file of answers again.")
    if not settings.answers:
        return answers
    return added_to(answers, read_files(settings.answers, drawn, question).assign(budget=settings.budget))


def _finish(writer: RunWriter, frame: Corpus, answers: pd.DataFrame) -> Run:
    """Write the answers, the labels that they give, and the report."""
    if answers.empty:
        return finish(writer, present)
    sampling = writer.info["sampling"]
    classes = tuple(sampling["classes"])
    writer.write_lines("answers", json_lines(answers))
    labels = as_label_set("", frame, answers, classes)
    cast = answers[answers["answer"].notna()].rename(columns={"reviewer": "annotator", "answer": "label"})
    votes = {row: own[["annotator", "label"]].to_dict("records") for row, own in cast.groupby("id")}
    answered = replace(frame, labels={"": labels}).take(frame.rows["id"].isin(votes))
    lines = label_lines(
        answered,
        label=answered.labels[""].values,
        votes=pd.Series([votes[row] for row in answered.ids], dtype=object),
        draw=sampling["draw"],
        reviewed=True,
        model_labelled=False,
    )
    if lines:
        writer.update(label_classes=classes, has_votes=labels.votes is not None)
        writer.write_lines("labels", lines)
    reviewed = finish(writer, present)
    if lines:
        show_wrapped(
            f"Labels: {reviewed.path / 'labels.jsonl'}. Other commands take them as "
            f"corpus.labels.human={reviewed.path}"
        )
    return reviewed
