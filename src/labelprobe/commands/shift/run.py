"""`shift`: account for the drop from one corpus to another."""

from labelprobe.commands.shift.config import Config
from labelprobe.commands.shift.page import present
from labelprobe.errors import UserError, listing
from labelprobe.metrics.results import fits
from labelprobe.runner.asking import ask
from labelprobe.runner.assignments import assign, fingerprints, print_plans
from labelprobe.runner.judge_keys import was_trained_on
from labelprobe.runner.rows import (
    choose,
    hashes,
    held_out_rows,
    open_corpus,
    store_rows,
)
from labelprobe.runner.running import RunRequest, finish, open_run
from labelprobe.store.run import Run


def run(settings: Config) -> Run:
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
    judges = settings.build(source)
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
    assignments = assign(judges, [selection.corpus for selection in selections])
    if settings.dry_run:
        print_plans(assignments)
        return Run(settings.folder("shift"))
    data = hashes([source, target], settings.columns) | fingerprints(assignments)
    with open_run(RunRequest("shift", settings, data, settings.inputs)) as writer:
        store_rows(writer, selections)
        writer.update(shift=dict(zip(("source", "labels", "aligned"), names, strict=True)))
        ask(writer, assignments)
        return finish(writer, present)
