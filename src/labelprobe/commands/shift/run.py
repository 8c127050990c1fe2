"""`shift`: account for the drop from one corpus to another."""

from typing import Any

from labelprobe.commands.shift.config import Config
from labelprobe.commands.shift.page import present
from labelprobe.config.overrides import ConfigSource, load_config
from labelprobe.errors import UserError, listing
from labelprobe.metrics.results import fits
from labelprobe.runner.asking import (
    ask_judges,
    fingerprints,
    print_plans,
    was_trained_on,
)
from labelprobe.runner.rows import (
    choose,
    hashes,
    held_out_rows,
    open_corpus,
    store_rows,
)
from labelprobe.runner.running import finish, note, open_run
from labelprobe.store.run import Run


def shift(config: ConfigSource = None, /, **keys: Any) -> Run:
    """Split a judge's drop between two corpora into the labels' effect and the texts'."""
    settings = load_config(Config, config, keys)
    source = open_corpus(settings.source.corpus, key="source.corpus")
    title = settings.target.corpus.title
    target = open_corpus(
        settings.target.corpus, f"{title} (target)" if title == source.name else title, "target.corpus"
    )
    label_sets = [
        source.label_set(settings.source.labels, "source.labels"),
        target.label_set(settings.target.labels, "target.labels"),
        target.label_set(settings.target.aligned, "target.aligned"),
    ]
    names = [labels.name for labels in label_sets]
    judges = settings.build()
    for name, judge in judges.items():
        for labels in label_sets:
            if not fits(judge.classes, labels):
                raise UserError(
                    f"{name} has the classes {listing(judge.classes)}, but the label set {labels.name} has "
                    f"{listing(labels.classes)}. Line them up with `positive` or `map`."
                )
    selections = [
        choose(
            corpus,
            settings.rows or held_out_rows(corpus, was_trained_on(judges.values(), corpus)),
            settings.limit,
            labels=kept,
        )
        for corpus, kept in ((source, names[:1]), (target, names[1:]))
    ]
    chosen = [selection.corpus for selection in selections]
    if settings.dry_run:
        print_plans(judges, chosen)
        return Run(settings.folder("shift"))
    data = hashes([source, target], settings.columns) | fingerprints(judges)
    with open_run("shift", settings, data, inputs=settings.inputs) as writer:
        store_rows(writer, selections)
        note(writer, shift=dict(zip(("source", "labels", "aligned"), names, strict=True)))
        ask_judges(writer, judges, chosen)
        return finish(writer, present)
