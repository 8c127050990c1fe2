"""The rows that `criteria` asks about, and their gold."""

from collections.abc import Mapping
from dataclasses import replace

from labelprobe.commands.criteria.metrics import gold_labels
from labelprobe.corpus.types import POSITIVE, Corpus
from labelprobe.errors import UserError, listing
from labelprobe.prompts.criteria import NAMES, Criterion, Name, respelt
from labelprobe.terminal import say


def hateful_rows(corpus: Corpus, labels: str | None, asked: Mapping[Name, Criterion]) -> Corpus:
    """The hateful rows, with each criterion's gold as a label set.

    Without labels, every text counts as hateful.
    """
    corpus = replace(corpus, columns=corpus.columns.rename(columns=respelt(corpus.columns, NAMES)))
    kept, by_model = {}, False
    if corpus.labels:
        hateful = corpus.label_set(labels)
        corpus = corpus.take(hateful.values == POSITIVE)
        if not len(corpus):
            raise UserError(
                f"The label set {hateful.name} of {corpus.file or corpus.name} has no positive rows "
                f"(classes: {listing(hateful.classes)}). Name the hateful value in its `positive` key."
            )
        kept, by_model = {hateful.name: corpus.labels[hateful.name]}, hateful.model_labelled
        remark = f"Criteria are asked of its {len(corpus):,} rows that are positive under {hateful.name}."
    else:
        remark = "It has no labels, so every text is taken to be hateful."
    say(f"{corpus.name}: {remark}")
    golds = [
        gold_labels(corpus, name, each, by_model) for name, each in asked.items() if name in corpus.columns
    ]
    kept |= {gold.name: gold for gold in golds if gold.covered.any()}
    return replace(corpus, labels=kept, notes=(*corpus.notes, remark))
