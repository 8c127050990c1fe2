"""Label set against label set: flips, kappa, and what the flipped texts look like."""

from collections.abc import Iterator, Sequence
from itertools import combinations, permutations

from labelprobe.corpus.types import Corpus, LabelSet
from labelprobe.errors import listing
from labelprobe.metrics.agreement import flipped_rows, shared_classes
from labelprobe.metrics.records import Records
from labelprobe.metrics.results import slices
from labelprobe.metrics.scores import arrow
from labelprobe.reporting.figures import heat_map
from labelprobe.reporting.page import Block, Cell, Prose, Section, Table, Texts, cell, count
from labelprobe.reporting.sections.about import INTERVALS
from labelprobe.reporting.sections.scores import EXAMPLES, confusion_table

MAX_PAIRS_IN_DETAIL = 10
_SUMMARY = ("flips", "flip_rate", "kappa")


def _summary(records: Records) -> list[Cell]:
    return [count((records.get("flips") or {}).get("n")), *(cell(records.get(metric)) for metric in _SUMMARY)]


def overview(records: Records, corpus: Corpus, label_sets: Sequence[LabelSet]) -> Iterator[Block]:
    """`records` is the view that `add_agreement` wrote to."""
    pairs = [pair for pair in combinations(label_sets, 2) if shared_classes(*pair)]
    rows = [
        [one.name, other.name, *_summary(records.under(labels=one.name, against=other.name))]
        for one, other in pairs
    ]
    header = ["labels", "against", "rows in both", "flips", "flip rate", "kappa"]
    yield Table(
        f"Agreement on {corpus.name}",
        header,
        rows,
        INTERVALS,
        headline=len(rows) <= 20,
        folded=len(rows) > 50,
    )
    for one, other in [pair for pair in pairs if set(pair[0].classes) != set(pair[1].classes)][:5]:
        yield Prose(
            f"Only one of {one.name} and {other.name} has "
            f"{listing(sorted(set(one.classes) ^ set(other.classes)))}, so every such row counts as a "
            "flip. If two names mean one thing, line them up with `map`.",
            "warning",
        )
    alphas = records.select("alpha")
    rows = [
        [
            "; ".join(f"{column} = {value}" for column, value in (each["slice"] or {}).items()) or "all",
            count(each["n"]),
            cell(each),
        ]
        for each in alphas
    ]
    if alphas:
        yield Table(
            f"Krippendorff's alpha (nominal) of {listing(alphas[0]['labels'].split('+'), 70)}",
            ["slice", "rows", "alpha"],
            rows,
            headline=True,
        )
    if 2 < len(label_sets) <= 20:
        names = [labels.name for labels in label_sets]
        kappas = [
            [records.value("kappa", labels=one, against=other) for other in names[1:]] for one in names[:-1]
        ]
        yield heat_map("kappa", "Cohen's kappa of each pair.", names[:-1], names[1:], kappas)


def pair_section(records: Records, corpus: Corpus, first: LabelSet, second: LabelSet) -> Section:
    return Section(
        f"{first.name} against {second.name}",
        list(_pair(records.under(labels=first.name, against=second.name), corpus, first, second)),
    )


def _pair(records: Records, corpus: Corpus, first: LabelSet, second: LabelSet) -> Iterator[Block]:
    classes = shared_classes(first, second)
    yield confusion_table(
        "Confusion", records, (first.name, classes or first.classes), (second.name, classes or second.classes)
    )
    if classes is None:
        yield Prose(
            f"{first.name} and {second.name} share no class, so they have no flips "
            "or kappa. Line them up with `positive` or `map`.",
            "warning",
        )
        return
    shares = [
        [name, *(cell(records.get("class_share", class_=name, of=each.name)) for each in (first, second))]
        for name in classes
    ]
    yield Table("Class shares on the rows in both", ["class", first.name, second.name], shares)
    directions = [
        [old, new, *(cell(records.get(metric, class_=arrow(old, new))) for metric in _SUMMARY[:2])]
        for old, new in permutations(classes, 2)
    ]
    note = f"A direction's rate is of the rows that {first.name} puts in the class on the left."
    yield Table("Flips by direction", [first.name, second.name, "flips", "rate"], directions, note)
    for column in corpus.columns:
        wheres = [
            where
            for where, _ in slices(corpus)
            if where and column in where and records.get("flips", slice=where)
        ]
        rows = [[where[column] or "(blank)", *_summary(records.under(slice=where))] for where in wheres]
        yield Table(
            f"By {column}",
            [column, "rows in both", "flips", "flip rate", "kappa"],
            rows,
            folded=len(rows) > 40,
        )
    for (old, new), positions in flipped_rows(first, second).items():
        words = [
            [each["slice"]["word"], count(each["n"]), cell(each)]
            for each in records.select("word_z", class_=arrow(old, new))
        ]
        note = (
            f"Log odds against the texts that stayed {old}, as a z-score. "
            "Among many words, some pass 2 by chance."
        )
        yield Table(
            f"Words typical of flips from {old} to {new}",
            ["word", "flipped texts", "z"],
            words,
            note,
            sensitive=True,
        )
        examples = corpus.rows.iloc[positions[:EXAMPLES]]
        yield Texts(
            f"A sample of flips from {old} to {new}",
            [(row.text, f"id {row.id}") for row in examples.itertuples()],
        )
