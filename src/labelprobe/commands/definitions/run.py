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
    label_lines,
    label_set,
    own_labels,
)
from labelprobe.commands.definitions.page import present
from labelprobe.config.schema import resolved
from labelprobe.corpus.types import Corpus
from labelprobe.errors import UserError, listing
from labelprobe.files import digest
from labelprobe.judges.base import Judge
from labelprobe.prompts.criteria import NAMES
from labelprobe.runner.asking import ask
from labelprobe.runner.assignments import Assignment, fingerprints, print_plans
from labelprobe.runner.control import in_suite_schema
from labelprobe.runner.judge_keys import check_classes, was_trained_on
from labelprobe.runner.rows import (
    Selection,
    check_names,
    choose,
    hashes,
    open_corpus,
    store_rows,
)
from labelprobe.runner.running import RunRequest, finish, open_run
from labelprobe.store.run import Run
from labelprobe.terminal import say


def run(settings: Config) -> Run:
    source, components = _load(settings)
    given = settings.build(source) if settings.specs or settings.conditioned else {}
    chosen = definitions_of(settings, components, given)
    texts = {name: each.prompt_text(f"definitions.{name}") for name, each in chosen.items()}
    rules = {name: components.rules(each) for name, each in chosen.items()}
    corpus = _relabelled(source, rules)
    check_names([corpus], settings.by, settings.labels)
    conditions = build_conditions(settings, given, texts, source)
    judges = {" / ".join(filter(None, key)): judge for key, judge in conditions.items()}
    probed = _probed_labels(settings, source, corpus, list(judges))
    selection = _select(settings, corpus, judges, [*probed, *rules])
    part = selection.corpus
    for name, judge in judges.items():
        _check_judge(name, judge, replace(part, labels={each: part.labels[each] for each in rules}))
    assignments = [Assignment(name, judge, part, variant) for (name, variant), judge in conditions.items()]
    if settings.dry_run:
        print_plans(assignments)
        return Run(settings.folder("definitions"))
    data = hashes([source], [*selection.by, *settings.columns])
    data |= fingerprints(assignments) | {f"wording of {name}": digest(text) for name, text in texts.items()}
    with open_run(RunRequest("definitions", settings, data, settings.inputs)) as writer:
        about = {name: {"keys": resolved(each), "text": texts[name]} for name, each in chosen.items()}
        writer.update(
            definitions=about,
            fingerprinted=probed,
            prompted=prompted(conditions, texts),
        )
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
    """The rows, with their criteria and these label sets."""
    columns = [*NAMES, *[IDENTITY] * (IDENTITY in corpus.columns), *settings.by]
    rows = settings.rows or ("test" if was_trained_on(judges.values(), corpus) else "all")
    selection = choose(corpus, rows, None, columns, ["*"])
    part = whole_templates(selection.corpus, settings.limit)
    # The first binary label set stays, as it tells which rows lack their criteria.
    own = [each.name for each in (corpus.label_set(), own_labels(corpus)) if each]
    kept = {name: part.labels[name] for name in (*own, *labels)}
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
    return replace(
        corpus, labels=corpus.labels | {name: label_set(name, each, by_model) for name, each in rules.items()}
    )


def _probed_labels(settings: Config, source: Corpus, corpus: Corpus, judges: list[str]) -> list[str]:
    """The names of the label sets to fingerprint."""
    if settings.labels is None:
        return [each.name for each in source.label_sets() if each.binary and not judges]
    for each in corpus.label_sets(settings.labels):
        if not each.binary:
            raise UserError(
                f"labels: a fingerprint needs two classes, but {each.name} has {listing(each.classes)}. "
                f"Name the hateful ones: corpus.labels.{each.name}.positive=VALUE"
            )
        if each.name in judges:
            raise UserError(
                f"A judge and a label set are both called {each.name}. Name the judge: judges.NAME=..."
            )
    return [each.name for each in corpus.label_sets(settings.labels)]
