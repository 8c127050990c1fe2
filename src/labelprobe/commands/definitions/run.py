"""`definitions`: relabel a corpus under each definition, and see which one a judge follows."""

from dataclasses import replace

import pandas as pd

from labelprobe.commands.definitions.conditions import (
    build_conditions,
    definitions_of,
    prompted,
    whole_templates,
)
from labelprobe.commands.definitions.config import Config
from labelprobe.commands.definitions.metrics.fingerprint import IDENTITY
from labelprobe.commands.definitions.metrics.relabelling import (
    Components,
    first_binary_labels,
    label_lines,
    label_set,
)
from labelprobe.commands.definitions.page import present
from labelprobe.config.schema import resolved
from labelprobe.corpus.types import Corpus
from labelprobe.errors import UserError, listing
from labelprobe.files import digest
from labelprobe.judges.base import Judge
from labelprobe.judges.outputs import with_outputs_apart
from labelprobe.prompts.criteria import NAMES
from labelprobe.runner.asking import ask
from labelprobe.runner.assignments import Assignment, fingerprints, print_plans
from labelprobe.runner.control import in_suite_schema
from labelprobe.runner.judge_keys import check_classes, was_trained_on
from labelprobe.runner.rows import Selection, check_names, choose, hashes, open_corpus, store_rows
from labelprobe.runner.running import RunRequest, finish, open_run
from labelprobe.store.run import Run
from labelprobe.terminal import say


def run(settings: Config) -> Run:
    """Relabel the corpus, ask each judge without and with each definition, and write the report."""
    source, components = _load(settings)
    has_judges = settings.specs or settings.conditioned
    given_judges = with_outputs_apart(settings.build_with_outputs(source)) if has_judges else {}
    definitions = definitions_of(settings, components, given_judges)
    texts = {name: definition.prompt_text(f"definitions.{name}") for name, definition in definitions.items()}
    rules = {name: components.rules(definition) for name, definition in definitions.items()}
    corpus = _relabelled(source, rules)
    check_names([corpus], settings.by, settings.labels)
    conditions = build_conditions(settings, given_judges, texts, source)
    judges = {" / ".join(filter(None, key)): judge for key, judge in conditions.items()}
    fingerprinted = _labels_to_fingerprint(settings, source, corpus, list(judges))
    selection = _select(settings, corpus, judges, [*fingerprinted, *rules])
    part = selection.corpus
    definition_labels = {name: part.labels[name] for name in rules}
    for name, judge in judges.items():
        _check_judge(name, judge, replace(part, labels=definition_labels))
    assignments = [Assignment(name, judge, part, variant) for (name, variant), judge in conditions.items()]
    if settings.dry_run:
        print_plans(assignments)
        return Run(settings.folder("definitions"))
    data = hashes([source], [*selection.by, *settings.columns])
    data |= fingerprints(assignments)
    data |= {f"wording of {name}": digest(text) for name, text in texts.items()}
    with open_run(RunRequest("definitions", settings, data, settings.inputs)) as writer:
        stored = {
            name: {"keys": resolved(definition), "text": texts[name]}
            for name, definition in definitions.items()
        }
        writer.update(definitions=stored, fingerprinted=fingerprinted, prompted=prompted(conditions, texts))
        store_rows(writer, [selection])
        writer.write_lines("labels", label_lines(corpus, rules))
        if conditions:
            ask(writer, assignments)
        return finish(writer, present)


def _load(settings: Config) -> tuple[Corpus, Components]:
    corpus = open_corpus(in_suite_schema(settings.corpus, "corpus"))
    components = Components.of(corpus)
    if not components.doubtful:
        return corpus, components
    remark = (
        f"{components.doubtful:,} rows have a blank target, reference or effect and no binary label, so they "
        "count as not hateful under every definition. To leave out those that are hateful but not annotated, "
        "give them labels: corpus.labels.original={column: NAME, positive: VALUE}"
    )
    say(f"Warning: {remark}")
    return replace(corpus, notes=(*corpus.notes, remark)), components


def _select(settings: Config, corpus: Corpus, judges: dict[str, Judge], labels: list[str]) -> Selection:
    """The rows to judge, with their criteria and these label sets."""
    columns: list[str] = list(NAMES)
    if IDENTITY in corpus.columns:
        columns.append(IDENTITY)
    columns += settings.by
    rows = settings.rows or ("test" if was_trained_on(judges.values(), corpus) else "all")
    selection = choose(corpus, rows, None, columns, ["*"])
    part = whole_templates(selection.corpus, settings.limit)
    # The first binary label set stays, as it tells which rows lack their criteria.
    originals = [original.name for original in (corpus.label_set(), first_binary_labels(corpus)) if original]
    kept = {name: part.labels[name] for name in (*originals, *labels)}
    return replace(selection, corpus=replace(part, labels=kept))


def _check_judge(name: str, judge: Judge, corpus: Corpus) -> None:
    check_classes(name, judge.classes, corpus)
    if corpus.rows["key"].isin(judge.trained_keys).all():
        raise UserError(f"{name} was trained on every one of these rows of {corpus.name}. Try rows=test")


def _relabelled(corpus: Corpus, rules: dict[str, pd.Series]) -> Corpus:
    """The corpus with a label set per definition, which is a model's work only if its own labels are."""
    if taken := [name for name in rules if name in corpus.labels]:
        raise UserError(
            f"{corpus.name} has a label set '{taken[0]}' already. Rename it, or the definition: "
            "definitions.NAME=..."
        )
    by_model = bool(corpus.labels) and corpus.label_set().model_labelled
    added = {name: label_set(name, row_rules, by_model) for name, row_rules in rules.items()}
    return replace(corpus, labels=corpus.labels | added)


def _labels_to_fingerprint(settings: Config, source: Corpus, corpus: Corpus, judges: list[str]) -> list[str]:
    """The names of the label sets to fingerprint."""
    if settings.labels is None:
        return [labels.name for labels in source.label_sets() if labels.binary and not judges]
    for labels in corpus.label_sets(settings.labels):
        if not labels.binary:
            raise UserError(
                f"labels: a fingerprint needs two classes, but {labels.name} has {listing(labels.classes)}. "
                f"Name the hateful ones: corpus.labels.{labels.name}.positive=VALUE"
            )
        if labels.name in judges:
            raise UserError(
                f"A judge and a label set are both called {labels.name}. Name the judge: judges.NAME=..."
            )
    return [labels.name for labels in corpus.label_sets(settings.labels)]
