"""The report of a review with a budget. It shows no text, as a reviewer may well open it."""

from collections.abc import Iterator

from labelprobe.commands.review.metrics.sample import COUNTS, Sample, add_sample
from labelprobe.errors import listing
from labelprobe.metrics.records import Records
from labelprobe.metrics.results import Results
from labelprobe.metrics.samples import checked_by
from labelprobe.reporting import plots
from labelprobe.reporting.page import Answer, Block, Page, Prose, Section, Table, cell, count, with_interval
from labelprobe.reporting.sections.about import about_section, which_rows
from labelprobe.reporting.sections.policies import wording
from labelprobe.reporting.sections.samples import label_sets_against_sample, sample_answer


def present_sample(results: Results, records: Records) -> Page:
    """Add the figures of the draw and its answers, and lay out the report."""
    sample = Sample.of(results)
    corpus, people = sample.corpus, sample.people
    records = records.under(corpus=corpus.name, rows=results.rows_of(corpus.name))
    add_sample(records, sample)
    sections = [Section("The sample", [*_drawn(results, records, sample), *_answers(records, sample)])]
    if people.is_sample and people.covered.any():
        sections.append(label_sets_against_sample(records, corpus, people, list(corpus.labels.values())))
    elif people.covered.any():
        sections.append(Section("On the answered rows", [_overturned(records, sample)]))
    if policy := results.run.info["policy"]:
        sections.append(Section("The policy", [wording("Its wording", policy)]))
    texts = corpus.rows[["id", "text"]]
    sheets = (
        {}
        if sample.answers.empty
        else {"answers": texts.merge(sample.answers.drop(columns=["file", "budget"]))}
    )
    return Page(
        f"Review of a sample of {corpus.name}",
        _answer(results, records, sample),
        [*sections, about_section(results)],
        sheets,
        weighs_samples=True,
        methods=[_what_was_drawn(results, records, sample), "Reviewers saw none of the labels."],
    )


def _answer(results: Results, records: Records, sample: Sample) -> Answer:
    corpus, people = sample.corpus, sample.people
    if people.is_sample and people.covered.any():
        return sample_answer(records, corpus, people, list(corpus.labels.values()))
    answered = int(people.covered.sum())
    state = (
        f"{answered:,} of them have a label from people." if answered else "None has a label from people yet."
    )
    strata = sorted(sample.states["stratum"].unique())
    sizes = {name: records.value("sampled", slice={"stratum": name}) for name in strata}
    picture = plots.counts("drawn", "The rows drawn from each stratum.", "rows", sizes)
    return Answer(
        f"Which rows {'did' if answered else 'should'} people label?",
        [_what_was_drawn(results, records, sample), state],
        picture,
    )


def _what_was_drawn(results: Results, records: Records, sample: Sample) -> str:
    is_random = results.run.info["sampling"]["draw"] == "random"
    how = "at random within each stratum" if is_random else "for being least sure of their label"
    return f"Of {which_rows(results, sample.corpus)}, {records.value('sampled'):,} are drawn, {how}."


def _drawn(results: Results, records: Records, sample: Sample) -> Iterator[Block]:
    info = results.run.info
    is_random = info["sampling"]["draw"] == "random"
    by_policy = " They show the policy." if info["policy"] else ""
    yield Prose(_what_was_drawn(results, records, sample), "finding")
    yield Prose(f"The forms ask: {info['sampling']['question']}{by_policy}", "finding")
    if not is_random:
        yield Prose("Such rows teach `relabel`, but are not typical, and so enter no estimate.", "finding")
    counts = COUNTS[:2] if sample.answers.empty else COUNTS
    strata = [{"stratum": name} for name in sorted(sample.states["stratum"].unique())]
    rows = [
        [
            where["stratum"] if where else "(all)",
            *(count(records.value(name, slice=where)) for name in counts),
        ]
        for where in (*strata, None)
    ]
    note = (
        "A small stratum gets more than its share, and each of its answers counts for fewer rows."
        if is_random
        else ""
    )
    yield Table("Strata", ["stratum", *counts], rows, note, headline=True)


def _answers(records: Records, sample: Sample) -> Iterator[Block]:
    if sample.answers.empty:
        return
    reviewers = sample.answers["reviewer"].value_counts().sort_index()
    yield Prose(
        f"Answers so far: {listing(f'{name} ({size:,})' for name, size in reviewers.items())}.", "finding"
    )
    if alpha := records.get("alpha", labels=sample.people.name):
        yield Prose(
            f"On the {alpha['n']:,} rows with several votes, Krippendorff's alpha is {with_interval(alpha)}. "
            "A row's label is their majority.",
            "finding",
        )
    if undecided := records.value("unsure") + records.value("tied"):
        yield Prose(
            f"{undecided:,} rows are unsure or tied, and have no label. They are taken to be like the "
            "answered rows of their stratum; if they are harder, any score against these labels is too "
            "high.",
            "warning",
        )


def _overturned(records: Records, sample: Sample) -> Table:
    rows = []
    for labels in checked_by(sample.people, sample.corpus.labels.values()):
        rate = records.get("flip_rate", labels=labels.name, against=sample.people.name) or {}
        rows.append([labels.name, count(rate["n"]), cell(rate)])
    note = "These are figures of the answered rows alone."
    return Table("Labels that people overturned", ["labels", "rows", "share"], rows, note, headline=True)
