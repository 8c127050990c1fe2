"""The report of `compare`."""

from collections.abc import Iterator, Sequence
from itertools import combinations

import pandas as pd

from labelprobe.commands.compare.metrics import add_share_differences, add_votes, by_dispute
from labelprobe.commands.compare.page.answer import compare_answer
from labelprobe.commands.compare.page.votes import summary_section, votes_section
from labelprobe.corpus.label_set import LabelSet
from labelprobe.corpus.types import Corpus
from labelprobe.metrics.agreement import add_agreement, add_typical_words, shared_classes
from labelprobe.metrics.records import Records
from labelprobe.metrics.results import Results
from labelprobe.metrics.samples import add_estimates
from labelprobe.reporting.page import Page, Prose, Section
from labelprobe.reporting.row_table import row_table
from labelprobe.reporting.sections.about import about_section, which_rows
from labelprobe.reporting.sections.agreement import MAX_PAIRS_IN_DETAIL, flip_sheet, overview, pair_section
from labelprobe.reporting.sections.samples import label_sets_against_sample


def present(results: Results, records: Records) -> Page:
    """Add the records of agreement within and between the label sets, and lay out the report."""
    (corpus,) = results.corpora.values()
    records = records.under(corpus=corpus.name, rows=results.rows_of(corpus.name))
    label_sets = [labels for labels in corpus.labels.values() if not labels.part_of]
    with_votes = [labels for labels in label_sets if labels.votes is not None]
    sections = []
    sheets = {}
    if with_votes:
        for labels in with_votes:
            add_votes(records, corpus, labels)
        add_share_differences(records, corpus, with_votes)
        sections.append(summary_section(records, with_votes))
        sections += (votes_section(records, corpus, labels, len(label_sets) == 1) for labels in with_votes)
        sheets["disputed"] = pd.concat(by_dispute(corpus, labels) for labels in with_votes)
    if len(label_sets) > 1:
        sections += _pair_sections(results, records, corpus, label_sets)
    if len(label_sets) == 2 and shared_classes(*label_sets):
        sheets["flips"] = flip_sheet(corpus, *label_sets)
    for sample in [labels for labels in label_sets if labels.is_sample]:
        add_estimates(records, corpus, sample, label_sets)
        sections.insert(0, label_sets_against_sample(records, corpus, sample, label_sets))
    return Page(
        f"Label sets of {corpus.name}",
        compare_answer(records, corpus, label_sets),
        [*sections, about_section(results)],
        sheets,
        weighs_samples=True,
        rows=row_table(results),
    )


def _pair_sections(
    results: Results, records: Records, corpus: Corpus, label_sets: Sequence[LabelSet]
) -> Iterator[Section]:
    add_agreement(records, corpus, label_sets)
    pairs = list(combinations(label_sets, 2))
    lead = f"Each pair is compared on the rows that both cover, out of {which_rows(results, corpus)}."
    if len(pairs) > MAX_PAIRS_IN_DETAIL:
        lead += " For words and examples, name up to five label sets: labels=[A,B]"
        pairs = []
    yield Section("Agreement", [Prose(lead), *overview(records, corpus, label_sets)])
    for pair in pairs:
        if shared_classes(*pair):
            add_typical_words(records, corpus, *pair)
        yield pair_section(records, corpus, *pair)
