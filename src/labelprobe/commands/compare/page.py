"""The report of `compare`."""

from itertools import combinations

from labelprobe.metrics.agreement import add_agreement, add_typical_words, shared_classes
from labelprobe.metrics.records import Records
from labelprobe.metrics.results import Results
from labelprobe.reporting.page import Page, Prose, Section
from labelprobe.reporting.sections.about import about_section, which_rows
from labelprobe.reporting.sections.agreement import MAX_PAIRS_IN_DETAIL, overview, pair_section


def present(results: Results, records: Records) -> Page:
    """Add the records of agreement between the label sets, and lay out the report."""
    (corpus,) = results.corpora.values()
    records = records.under(corpus=corpus.name, rows=results.rows_of(corpus.name))
    label_sets = list(corpus.labels.values())
    add_agreement(records, corpus, label_sets)
    pairs = list(combinations(label_sets, 2))
    lead = f"Each pair is compared on the rows that both cover, out of {which_rows(results, corpus)}."
    if len(pairs) > MAX_PAIRS_IN_DETAIL:
        lead += " For words and examples, name up to five label sets: labels=[A,B]"
        pairs = []
    for pair in pairs:
        if shared_classes(*pair):
            add_typical_words(records, corpus, *pair)
    sections = [
        Section("Agreement", [Prose(lead), *overview(records, corpus, label_sets)]),
        *(pair_section(records, corpus, *pair) for pair in pairs),
    ]
    return Page(f"Label sets of {corpus.name}", [*sections, about_section(results)])
