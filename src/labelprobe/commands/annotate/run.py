"""`annotate`: judges label a corpus, and the rows on which they agree become a label set."""

from collections.abc import Mapping

from labelprobe.commands.annotate.config import Config
from labelprobe.commands.annotate.consensus import outcomes, widest
from labelprobe.commands.annotate.metrics import Annotation
from labelprobe.commands.annotate.page import present
from labelprobe.corpus.storage import label_lines
from labelprobe.corpus.types import Corpus
from labelprobe.errors import UserError, listing
from labelprobe.files import digest
from labelprobe.judges.base import Judge
from labelprobe.metrics.results import Results
from labelprobe.prompts.classification import policy_prompt
from labelprobe.runner.asking import ask
from labelprobe.runner.assignments import assign, fingerprints, print_plans
from labelprobe.runner.judge_keys import default_rows
from labelprobe.runner.policy import without_policy
from labelprobe.runner.rows import (
    check_names,
    choose,
    hashes,
    open_corpus,
    store_rows,
    without_own_labels,
)
from labelprobe.runner.running import RunRequest, finish, open_run
from labelprobe.runner.writer import RunWriter
from labelprobe.store.run import Run
from labelprobe.terminal import show_wrapped


def run(settings: Config) -> Run:
    """Ask every judge about the chosen rows, and write their consensus and the report."""
    out = settings.folder("annotate")
    settings = settings.model_copy(update={"corpus": without_own_labels(settings.corpus, out)})
    corpus = open_corpus(settings.corpus)
    check_names([corpus], settings.by, settings.labels)
    policy = settings.read_policy()
    judges = settings.build(corpus, policy_prompt(policy) if policy else "offensive")
    unprompted = without_policy(judges, policy) if policy else []
    human = _human_label_set(settings, corpus, _common_classes(judges))
    names = [labels.name for labels in corpus.label_sets(settings.labels)]
    if human:
        names.append(human)
    rows = settings.rows or default_rows(judges.values(), corpus)
    selection = choose(corpus, rows, settings.limit, settings.by, names)
    assignments = assign(judges, [selection.corpus])
    if settings.dry_run:
        print_plans(assignments)
        return Run(out)
    data = hashes([corpus], [*settings.by, *settings.columns]) | fingerprints(assignments)
    if policy:
        data["policy"] = digest(policy)
    # Labels to compare with, such as a human-labelled subset, may be added to a finished run.
    request = RunRequest("annotate", settings, data, settings.inputs, ["corpus.labels"], ["human"])
    with open_run(request) as writer:
        store_rows(writer, [selection])
        writer.update(
            annotation={
                "consensus": settings.consensus,
                "min_confidence": settings.min_confidence,
                "human": human,
                "without_policy": unprompted,
            },
            policy=policy,
        )
        ask(writer, assignments)
        failures = _write_labels(writer, settings.allow_failed)
        annotated = finish(writer, present, complete=not failures)
    folder = annotated.path
    if failures:
        raise UserError(
            f"No labels were written, as calls failed ({failures}); see {folder / 'verdicts.jsonl'}. "
            "Run the same command again to ask for just those, or go on without them with allow_failed=true"
        )
    show_wrapped(
        f"Labels: {folder / 'labels.jsonl'}. Other commands take them as corpus.labels.reannotated={folder}"
    )
    return annotated


def _common_classes(judges: Mapping[str, Judge]) -> tuple[str, ...]:
    """The classes to vote on. One judge must have all the others' classes."""
    classes = widest([judge.classes for judge in judges.values()])
    for name, judge in judges.items():
        if not set(judge.classes) <= set(classes):
            raise UserError(
                f"{name} has the classes {listing(judge.classes)}, but another judge has {listing(classes)}. "
                "Line them up with `positive` or `map` on the judge, or give them one prompt."
            )
    return classes


def _human_label_set(settings: Config, corpus: Corpus, classes: tuple[str, ...]) -> str | None:
    """The name of the label set to measure accuracy on, if any. One that is unfit for that is refused."""
    if settings.human is None and "human" not in corpus.labels:
        return None
    labels = corpus.label_set(settings.human or "human", "human")
    if labels.model_labelled:
        raise UserError(f"human: the label set {labels.name} is model-labelled. Name one that people made.")
    if labels.flips_only:
        raise UserError(
            f"human: {labels.name} holds reviewed flips or uncertain rows, which are the hardest, so "
            "accuracy on them is not the corpus's. Name people's labels of a random sample, as review "
            "budget=N draws."
        )
    if not set(labels.classes) & set(classes):
        raise UserError(
            f"human: {labels.name} has the classes {listing(labels.classes)}, but the judges have "
            f"{listing(classes)}. Line them up with corpus.labels.{labels.name}.positive=VALUE or `map`."
        )
    return labels.name


def _write_labels(writer: RunWriter, allow_failed: bool) -> str | None:
    """Write `labels.jsonl`. If failed calls keep it from being written, return those in words."""
    annotation = writer.read(lambda stored: Annotation.of(Results.of(stored)))
    failed = {judged.title: int((outcomes(judged) == "failed").sum()) for judged in annotation.judges}
    if any(failed.values()) and not allow_failed:
        writer.remove("labels.jsonl")
        return listing(f"{count:,} to {name}" for name, count in failed.items() if count)
    labels = annotation.consensus.labels
    reasons = annotation.consensus.reasons
    columns = {"label": labels.values, "reason": reasons, "model_labelled": True}
    probability = annotation.probability
    if probability is not None:
        columns["probability"] = probability
    writer.update(label_classes=labels.classes, has_probabilities=probability is not None)
    writer.write_lines("labels", label_lines(annotation.corpus, **columns))
    return None
