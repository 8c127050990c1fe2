"""What a sample of people's labels says of the whole corpus, and warnings where answers are no sample."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from labelprobe.corpus.label_set import LabelSet
from labelprobe.corpus.types import Corpus
from labelprobe.metrics.records import Record, Records
from labelprobe.metrics.results import Results
from labelprobe.metrics.samples import (
    ESTIMATED,
    add_prevalence,
    add_worth,
    checked_by,
    samples_in,
    shown_classes,
)
from labelprobe.metrics.scores import predictions, scorable
from labelprobe.reporting.methods import joined
from labelprobe.reporting.page import (
    Answer,
    Block,
    Page,
    Prose,
    Row,
    Section,
    Table,
    as_percent,
    cell,
    count,
    is_defined,
    with_interval,
)
from labelprobe.reporting.plots import dots
from labelprobe.reporting.sections.about import name_of

TITLE = "Estimates for all rows"
_NOTE = (
    "Each answer is weighted by the rows that it stands for. Small figures are 95% intervals. A line is of "
    "the rows to which that judge or label set gives a class."
)


def with_sample_warnings(page: Page, results: Results) -> Page:
    """The page, led by a warning for each label set whose rows could be taken for typical ones."""
    warnings = []
    for corpus in results.corpora.values():
        for labels in corpus.labels.values():
            if labels.flips_only:
                text = (
                    f"{labels.name} holds answers on rows that were picked, as flips or as uncertain. A "
                    "figure under it is of those rows alone, and says nothing of the corpus as a whole."
                )
            elif labels.is_sample and not page.weighs_samples:
                text = (
                    f"{labels.name} is a stratified sample, which this command does not weight. A figure "
                    "under it is of the answered rows alone. `evaluate` and `compare` estimate for all rows."
                )
            else:
                continue
            warnings.append(Prose(f"{corpus.name}: {text}", "warning"))
    if not warnings:
        return page
    return replace(page, sections=[Section("Rows that are not typical", warnings), *page.sections])


def judges_against_samples(results: Results, records: Records) -> Iterator[Section]:
    """Add the prevalence and what each judge's estimates are worth, and lay them out for each sample."""
    for corpus in results.corpora.values():
        corpus_records = records.under(corpus=corpus.name, rows=results.rows_of(corpus.name))
        for sample in samples_in(corpus):
            add_prevalence(corpus_records, corpus, sample)
            views = {}
            for judged in results.judged:
                if judged.corpus is corpus and sample.name in [labels.name for labels in scorable(judged)]:
                    views[judged.title] = judged.own(records).under(labels=sample.name)
                    add_worth(views[judged.title], predictions(judged, sample))
            lines = {name: {score: view.get(score) for score in ESTIMATED} for name, view in views.items()}
            blocks = [*prevalence_blocks(corpus_records, corpus, sample), *_tables(sample, lines, views)]
            yield Section(f"{TITLE} of {corpus.name}", blocks)


def label_sets_against_sample(
    records: Records, corpus: Corpus, sample: LabelSet, label_sets: Sequence[LabelSet]
) -> Section:
    """Lay out the records of `add_estimates` and `add_pair`."""
    views = {}
    lines = {}
    remarks = []
    for labels in checked_by(sample, label_sets):
        view = views[labels.name] = records.under(labels=sample.name, against=labels.name)
        reverse = records.under(labels=labels.name, against=sample.name)
        lines[labels.name] = {score: view.get(score) or reverse.get(score) for score in ESTIMATED}
        if labels.relabelling:
            remarks.append(
                Prose(f"{labels.name} holds people's answers, so its out-of-fold labels are scored.")
            )
    return Section(
        TITLE, [*prevalence_blocks(records, corpus, sample), *_tables(sample, lines, views), *remarks]
    )


def prevalence_blocks(records: Records, corpus: Corpus, sample: LabelSet) -> Iterator[Block]:
    """What the sample stands for, the share of each class, and what that precision is worth."""
    records = records.under(labels=sample.name)
    design = sample.sampling_design(corpus.units)
    assert design is not None
    answers = int(design.counts.sum())
    if not answers:
        yield Prose(f"{sample.name} has no answer on these rows, so it gives no estimate.", "warning")
        return
    yield Prose(" ".join(_prevalence_sentences(records, corpus, sample)), "finding")
    yield from design_warnings(corpus, sample)
    if sample.votes is not None:
        yield Prose(
            f"Figures on the single votes in {sample.name} are of the answered rows, and not weighted."
        )


def _prevalence_sentences(records: Records, corpus: Corpus, sample: LabelSet) -> Iterator[str]:
    design = sample.sampling_design(corpus.units)
    assert design is not None
    yield (
        f"{sample.name} is a stratified random sample of {int(design.counts.sum()):,} answers, so figures "
        f"under it are estimates for {int(design.sizes.sum()) - design.unrepresented:,} rows of "
        f"{corpus.name}."
    )
    for name, key in shown_classes(sample).items():
        worth = records.value("effective_labels", of="prevalence", class_=key)
        precision = "" if worth is None else f", as precise as {worth:,} plain random labels would give"
        yield f"The share of {name} is {with_interval(records.get('prevalence', class_=key), 3)}{precision}."
    yield f"About {records.value('labels_to_halve'):,} more answers would halve the intervals."


def sample_answer(
    records: Records, corpus: Corpus, sample: LabelSet, label_sets: Sequence[LabelSet]
) -> Answer:
    """What people's answers say of the whole corpus, and of the other label sets."""
    question = f"What do people's answers say of {corpus.name}?"
    records = records.under(labels=sample.name)
    shares = {name: records.get("prevalence", class_=key) for name, key in shown_classes(sample).items()}
    known = {name: share for name, share in shares.items() if is_defined(share)}
    if not known:
        return Answer(question, [f"Nothing yet: {sample.name} has no answer on these rows."])
    name = max(known, key=lambda name: known[name]["value"])
    design = sample.sampling_design(corpus.units)
    assert design is not None
    sentences = [
        f"From {known[name]['n']:,} answers, an estimated {as_percent(known[name])} of the "
        f"{int(design.sizes.sum()) - design.unrepresented:,} rows that they stand for are {name}."
    ]
    scores = {
        labels.name: score
        for labels in checked_by(sample, label_sets)
        if is_defined(score := records.get("macro_f1", against=labels.name))
    }
    if scores:
        each = [f"{with_interval(score)} for {labels}" for labels, score in scores.items()]
        sentences.append(f"Against people's labels, the estimated macro-F1 is {joined(each, 4)}.")
    sentences.append(f"About {records.value('labels_to_halve'):,} more answers would halve the intervals.")
    picture = dots(
        "estimates", f"Each label set against {sample.name}, for all rows.", "macro-F1", {"": scores}
    )
    picture = picture or dots("estimates", "The estimated share of all rows.", "share of rows", {"": known})
    return Answer(question, sentences, picture)


def design_warnings(corpus: Corpus, sample: LabelSet) -> Iterator[Prose]:
    """Warnings of the rows for which no answer stands."""
    design = sample.sampling_design(corpus.units)
    if design is None:
        return
    rows = int(design.sizes.sum())
    if design.unrepresented:
        yield Prose(
            f"No answer of {sample.name} is from the strata of {design.unrepresented:,} rows. The estimates "
            "leave those out, and the intervals are widened for them. More of the sheet would mend that.",
            "warning",
        )
    if rows < len(corpus):
        yield Prose(
            f"{len(corpus) - rows:,} rows could not have been drawn for {sample.name}, and are in no "
            "estimate.",
            "warning",
        )


def _tables(
    sample: LabelSet, lines: dict[str, dict[str, Record | None]], views: dict[str, Records]
) -> Iterator[Table]:
    """The estimates of each judge or label set, and how many plain random labels each is worth."""
    scores = [score for score in ESTIMATED if any(line[score] for line in lines.values())]
    header = ["", "answers", *map(name_of, scores)]
    estimates: list[Row] = []
    worth: list[Row] = []
    for name, line in lines.items():
        start: Row = [name, count((line["accuracy"] or {}).get("n"))]
        estimates.append([*start, *(cell(line[score]) for score in scores)])
        worth.append([*start, *(cell(views[name].get("effective_labels", of=score)) for score in scores)])
    is_short = len(lines) <= 8
    yield Table(f"Estimated against {sample.name}", header, estimates, _NOTE, headline=is_short)
    note = "The size of a plain random sample that would give as narrow an interval."
    yield Table("Worth in plain random labels", header, worth, note, headline=is_short)
