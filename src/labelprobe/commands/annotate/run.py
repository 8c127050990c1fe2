"""`annotate`: several judges label a corpus, and the rows on which they agree become a label set."""

from collections.abc import Mapping
from glob import escape
from typing import Any

from labelprobe.commands.annotate.config import Config
from labelprobe.commands.annotate.consensus import outcomes, widest
from labelprobe.commands.annotate.metrics import Annotation
from labelprobe.commands.annotate.page import present
from labelprobe.config.overrides import ConfigSource, load_config
from labelprobe.corpus.storage import label_lines
from labelprobe.corpus.types import Corpus
from labelprobe.errors import UserError, listing
from labelprobe.files import remove
from labelprobe.judges.base import Judge
from labelprobe.metrics.results import Results
from labelprobe.models.processes import on_main
from labelprobe.runner.asking import (
    ask_judges,
    fingerprints,
    print_plans,
    was_trained_on,
)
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


def annotate(config: ConfigSource = None, /, **keys: Any) -> Run:
    """Have two or more judges label a corpus independently, and write the labels that they agree on."""
    settings = load_config(Config, config, keys)
    out = settings.folder("annotate")
    settings = settings.model_copy(update={"corpus": without_own_labels(settings.corpus, out)})
    corpus = open_corpus(settings.corpus)
    check_names([corpus], settings.by, settings.labels)
    judges = settings.build("offensive")
    human = _human(settings, corpus, _classes(judges))
    names = [*(labels.name for labels in corpus.label_sets(settings.labels)), *filter(None, [human])]
    rows = settings.rows or ("test" if corpus.labels and was_trained_on(judges.values(), corpus) else "all")
    selection = choose(corpus, rows, settings.limit, settings.by, map(escape, names))
    if settings.dry_run:
        print_plans(judges, [selection.corpus])
        return Run(out)
    data = hashes([corpus], [*settings.by, *settings.columns]) | fingerprints(judges)
    # Labels to compare with, such as a human-labelled subset, may be added to a finished run.
    with open_run("annotate", settings, data, ["corpus.labels"], ["human"], settings.inputs) as writer:
        store_rows(writer, [selection])
        rule = {"consensus": settings.consensus, "min_confidence": settings.min_confidence, "human": human}
        note(writer, annotation=rule)
        ask_judges(writer, judges, [selection.corpus])
        failures = on_main(lambda: _write_labels(writer, settings.allow_failed))
        run = finish(writer, present, "incomplete" if failures else "done")
    if failures:
        raise UserError(
            f"No labels were written, as calls failed ({failures}); see {out / 'verdicts.jsonl'}. "
            "Run the same command again to ask for just those, or go on without them with allow_failed=true"
        )
    show(f"Labels: {out / 'labels.jsonl'}. Other commands take them as corpus.labels.reannotated={out}")
    return run


def _classes(judges: Mapping[str, Judge]) -> tuple[str, ...]:
    if len(judges) < 2:
        raise UserError(
            "annotate needs two or more judges: judges.a.llm=MODEL judges.b.llm=MODEL. "
            "For one judge's predictions, use evaluate."
        )
    classes = widest([judge.classes for judge in judges.values()])
    for name, judge in judges.items():
        if not set(judge.classes) <= set(classes):
            raise UserError(
                f"{name} has the classes {listing(judge.classes)}, but another judge has {listing(classes)}. "
                "Line them up with `positive` or `map` on the judge, or give them one prompt."
            )
    return classes


def _human(settings: Config, corpus: Corpus, classes: tuple[str, ...]) -> str | None:
    if settings.human is None and "human" not in corpus.labels:
        return None
    labels = corpus.label_set(settings.human or "human", "human")
    if labels.model_labelled:
        raise UserError(f"human: the label set {labels.name} is model-labelled. Name one that people made.")
    if labels.flips_only:
        raise UserError(
            f"human: {labels.name} holds reviewed flips, which are the hardest rows, so accuracy on them is "
            "not the corpus's. Name people's labels of a random sample; review's report scores the flips."
        )
    if not set(labels.classes) & set(classes):
        raise UserError(
            f"human: {labels.name} has the classes {listing(labels.classes)}, but the judges have "
            f"{listing(classes)}. Line them up with corpus.labels.{labels.name}.positive=VALUE or `map`."
        )
    return labels.name


def _write_labels(writer: RunWriter, allow_failed: bool) -> str | None:
    """Returns the failed calls, in words, if they keep the labels from being written."""
    annotation = Annotation.of(Results.of(Run(writer.path)))
    failed = {judged.title: int((outcomes(judged) == "failed").sum()) for judged in annotation.judges}
    if any(failed.values()) and not allow_failed:
        remove(writer.path / "labels.jsonl")
        return listing(f"{count:,} to {name}" for name, count in failed.items() if count)
    labels, reasons = annotation.consensus.labels, annotation.consensus.reasons
    writer.update(label_classes=labels.classes)
    writer.write_lines(
        "labels", label_lines(annotation.corpus, label=labels.values, reason=reasons, model_labelled=True)
    )
    return None
