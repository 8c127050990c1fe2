"""`relabel`: learn a few people's answers, and give every row their labels."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from labelprobe.commands.relabel.answers import Answers, why_not_a_feature
from labelprobe.commands.relabel.config import Config
from labelprobe.commands.relabel.features import features_of
from labelprobe.commands.relabel.learning import Learner, Relabelling
from labelprobe.commands.relabel.metrics import JUDGE
from labelprobe.commands.relabel.page import present
from labelprobe.corpus.cleaning import TrainingCleaning
from labelprobe.corpus.label_set import BINARY, LabelSet, class_names
from labelprobe.corpus.relabelled import FOLDS
from labelprobe.corpus.splits import folds
from labelprobe.corpus.storage import json_lines, label_lines
from labelprobe.corpus.types import Corpus
from labelprobe.errors import UserError, listing
from labelprobe.metrics.verdicts import Verdict
from labelprobe.runner.asking import verdict_line
from labelprobe.runner.rows import Selection, check_names, hashes, open_corpus, store_rows, without_own_labels
from labelprobe.runner.running import RunRequest, finish, open_run
from labelprobe.runner.writer import RunWriter
from labelprobe.store.run import Run
from labelprobe.terminal import say, show_wrapped

_FILES = ("labels.jsonl", "folds.jsonl", "verdicts.jsonl")


def run(settings: Config) -> Run:
    """Choose the best way to label by cross-validation, label every row, and report the gain to expect."""
    out = settings.folder("relabel")
    settings = settings.model_copy(update={"corpus": without_own_labels(settings.corpus, out)})
    corpus = open_corpus(settings.corpus)
    check_names([corpus], (), settings.labels)
    human = _human(corpus, settings)
    answers = Answers.of(corpus, human, with_test_rows=settings.learn_from == "all")
    others = [labels for labels in corpus.label_sets(settings.labels) if labels.name not in settings.human]
    unused = {labels.name: reason for labels in others if (reason := why_not_a_feature(labels, human))}
    others = [labels for labels in others if labels.name not in unused]
    used = replace(corpus, labels={labels.name: labels for labels in (*others, *human)})
    with open_run(RunRequest("relabel", settings, hashes([used]))) as writer:
        checked = [*others, answers.check] if answers.check else others
        store_rows(
            writer,
            [
                Selection(
                    replace(corpus, labels={labels.name: labels for labels in checked}), "all", len(corpus)
                )
            ],
        )
        if not writer.once(lambda: all((writer.path / name).exists() for name in _FILES)):
            _relabel(writer, settings, corpus, answers, others)
        about = {
            "human": list(settings.human),
            "check": answers.check and answers.check.name,
            "unused": unused,
        }
        policy = next((labels.policy for labels in human if labels.policy), None)
        writer.update(relabelling=writer.info["relabelling"] | about, policy=policy)
        relabelled = finish(writer, present)
    folder = relabelled.path
    show_wrapped(f"Labels: {folder / 'labels.jsonl'}. Other commands take them as corpus.labels.new={folder}")
    return relabelled


def _human(corpus: Corpus, settings: Config) -> list[LabelSet]:
    if missing := [name for name in settings.human if name not in corpus.labels]:
        raise UserError(
            f"human: {corpus.name} has no label set '{missing[0]}' (found: {listing(corpus.labels)}). Add a "
            f"review's answers with corpus.labels.{missing[0]}=DIR, or a partly filled column with "
            f"corpus.labels.{missing[0]}.column=NAME"
        )
    return [corpus.labels[name] for name in dict.fromkeys(settings.human)]


def answer_folds(corpus: Corpus, answers: Answers) -> np.ndarray:
    """Each row's fold. Every class of answers is spread evenly, and repeats of a text stay together."""
    values = class_names(np.where(answers.learnt, answers.codes, -1), answers.classes)
    return folds(replace(corpus, labels={"": LabelSet("", values, answers.classes)}), FOLDS, "relabel")


def _relabel(
    writer: RunWriter, settings: Config, corpus: Corpus, answers: Answers, others: Sequence[LabelSet]
) -> None:
    texts = corpus.rows["text"].map(TrainingCleaning().apply).tolist()
    encoder = settings.encoder and settings.encoder.name_for(corpus)
    vectors = None
    if settings.encoder and encoder:
        from labelprobe.models.embedding import embed

        say(f"Embedding {len(texts):,} texts with {encoder}")
        vectors = embed(encoder, settings.encoder, texts)
    fold = answer_folds(corpus, answers)
    found = writer.once(
        lambda: Learner(features_of(texts, vectors, others, answers.learnt), answers, others).relabel(fold)
    )
    ranking = [
        {
            "name": choice.candidate.name,
            "keeps": choice.candidate.penalty is None,
            "flag_rate": choice.flag_rate,
            "macro_f1": choice.macro_f1,
        }
        for choice in found.ranking
    ]
    model = f"{ranking[0]['name']}, on {encoder or 'words alone'}"
    writer.update(
        relabelling={"candidates": ranking, "cut_off": found.cut_off},
        judges={JUDGE: {"classes": answers.classes, "model": model}},
        label_classes=answers.classes,
        has_probabilities=True,
    )
    _write_labels(writer, corpus, answers, found, fold)


def _write_labels(
    writer: RunWriter, corpus: Corpus, answers: Answers, found: Relabelling, fold: np.ndarray
) -> None:
    """Write the labels, the folds, and as verdicts what each row gets without its own answer."""
    classes = answers.classes
    rows = np.arange(len(corpus))
    is_answered = answers.codes >= 0
    blind = class_names(np.where(answers.learnt, found.without_fold[fold, rows], found.codes), classes)
    settled = answers.with_repeats(corpus)
    codes = np.where(settled >= 0, settled, found.codes)
    probabilities = np.where(settled[:, None] >= 0, np.eye(len(classes))[codes], found.probabilities)
    labels = label_lines(
        corpus,
        label=class_names(codes, classes),
        probability=probabilities[rows, 1 if classes == BINARY else codes].round(6),
        model_labelled=~is_answered,
        out_of_fold=blind.where(is_answered),
    )
    check = answers.check
    design = corpus.rows[["id", "text"]].assign(
        answer=check.values if check else None,
        stratum=check.strata if check else None,
        learnt=answers.learnt,
        fold=fold,
        **{
            f"without.{number}": class_names(
                np.where(answers.learnt & (fold != number), codes, without), classes
            )
            for number, without in enumerate(found.without_fold)
        },
    )
    verdicts = (
        verdict_line(corpus.name, row, JUDGE, Verdict(label))
        for row, label in zip(corpus.ids, blind, strict=True)
    )
    for name, lines in {"folds": json_lines(design), "verdicts": verdicts, "labels": labels}.items():
        writer.write_lines(name, lines)
