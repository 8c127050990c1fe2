"""`shift`: account for the drop from one corpus to another."""

from typing import Any

from pydantic import Field

from labelprobe.analysis.records import Records
from labelprobe.analysis.results import Results, fits
from labelprobe.analysis.scores import add_statuses
from labelprobe.analysis.shift import Shift, add_shift
from labelprobe.analysis.study import distinct_fits
from labelprobe.config.overrides import ConfigSource, load_config
from labelprobe.config.schema import Schema
from labelprobe.corpus.spec import CorpusSpec
from labelprobe.corpus.types import Corpus
from labelprobe.errors import UserError, listing
from labelprobe.reporting.page import Page, Section
from labelprobe.reporting.pages.about import about_section
from labelprobe.reporting.pages.left_out import left_out, one_class_warning
from labelprobe.reporting.pages.shift import shift_section
from labelprobe.runs import Run
from labelprobe.workflows.judging import JudgeKeys, ask_judges, fingerprints, print_plans, was_trained_on
from labelprobe.workflows.rows import RowKeys, choose, hashes, open_corpus, store_rows
from labelprobe.workflows.running import RunConfig, finish, note, open_run

EXAMPLE = (
    "judge=checkpoints/olid source.corpus=olid source.labels=original "
    "target.corpus=davidson target.labels=hate target.aligned=offensive"
)


class Source(Schema):
    corpus: CorpusSpec = Field(description="The corpus.")
    labels: str | None = Field(None, description="Its own label set; by default the first.")

    @classmethod
    def expand(cls, shorthand: str) -> dict[str, Any]:
        return {"corpus": shorthand}


class Target(Source):
    aligned: str = Field(description="The target's label set that follows the source's definition.")


class Config(RunConfig, RowKeys, JudgeKeys):
    source: Source = Field(description="Where the judge does well: usually what it was trained on.")
    target: Target = Field(description="Where its score drops.")


def default_rows(corpus: Corpus, trained_on: bool) -> str:
    """For `shift` and training: test rows, but all of a suite not trained on, or of an unlabelled file."""
    return "all" if not corpus.labels or (corpus.suite and not trained_on) else "test"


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
            settings.rows or default_rows(corpus, was_trained_on(judges.values(), corpus)),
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


def present(results: Results, records: Records) -> Page:
    (source, target), labels = results.corpora, results.run.info["shift"]
    targets = results.arms(target)
    shifts = [
        Shift(
            arm,
            distinct_fits(results, seeds),
            labels["source"],
            distinct_fits(results, targets[arm]),
            labels["labels"],
            labels["aligned"],
        )
        for arm, seeds in results.arms(source).items()
    ]
    for each in shifts:
        add_shift(records, each)
    for judged in results.judged:
        add_statuses(judged.own(records), judged)
    rows = Section(
        "Rows",
        [
            block
            for block in (*one_class_warning(results.judged), *left_out(results, records))
            if getattr(block, "rows", True)
        ],
    )
    return Page(f"From {source} to {target}", [shift_section(records, shifts), rows, about_section(results)])
