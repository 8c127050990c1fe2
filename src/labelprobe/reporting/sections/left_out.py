"""Rows that count in no score, and judges whose scores would mislead."""

from collections.abc import Iterator, Sequence

from labelprobe.errors import listing
from labelprobe.metrics.records import Record, Records
from labelprobe.metrics.results import Judged, Results
from labelprobe.metrics.scores import scorable
from labelprobe.metrics.verdicts import STATUSES
from labelprobe.reporting.page import Block, Cell, Prose, Table, cell, count
from labelprobe.reporting.sections.about import about_judge

FEWEST_UNLABELLED = 100
"""On fewer rows without labels, one class for all may well be right."""


def one_class_warning(every: Sequence[Judged]) -> Iterator[Prose]:
    """Of judges that give every row one class, though the rows have several."""
    found = []
    for judged in every:
        given = judged.verdicts["label"].dropna()
        if given.nunique() == 1 and not judged.constant:
            mixed = any(labels.values[given.index].nunique() > 1 for labels in scorable(judged))
            if mixed or (not judged.corpus.labels and len(given) >= FEWEST_UNLABELLED):
                found.append(f"{judged.title} on {judged.corpus.name} ({given.iloc[0]})")
    if found:
        yield Prose(
            f"Every row gets the same class from {listing(found)}. Such verdicts tell no text from another, "
            "however high their accuracy.",
            "warning",
        )


def _rate(record: Record | None) -> Cell:
    """Most status rates are zero, and their intervals would bury the others."""
    return Cell("0", 0) if record and record["value"] == 0 else cell(record)


def left_out(results: Results, records: Records) -> Iterator[Block]:
    """Rows that count in no score, with the reason; and label sets that a judge can't be scored under."""
    rows, needed, happened = [], False, False
    for judged in results.judged:
        own = judged.own(records)
        rates = [own.get(f"{status}_rate") for status in STATUSES[1:]]
        counts = [own.value("trained_on"), own.value("truncated")]
        lost = any(record and record["value"] for record in rates)
        needed |= lost or "mode" in about_judge(results, judged)
        happened |= lost or any(counts)
        rows.append((judged, counts, rates, own.get("mean_retries")))
    header = ["judge", "corpus", "trained on, so left out", "text cut short"]
    header += [*(status.replace("_", " ") for status in STATUSES[1:]), "mean retries"] if needed else []
    lines = [
        [
            judged.title,
            judged.corpus.name,
            *map(count, counts),
            *(_rate(record) for record in [*rates, retries] if needed),
        ]
        for judged, counts, rates, retries in rows
        if needed or any(counts)
    ]
    note = "A row without a verdict counts in no score, except where this report says that it does. " * needed
    yield Table(
        "Rows left out or cut short",
        header,
        lines,
        f"{note}A text cut short is still scored.",
        headline=happened and len(lines) < 9,
        folded=len(lines) > 12,
    )
    for judged in results.judged:
        fitting = [labels.name for labels in scorable(judged)]
        if unfit := [name for name in judged.corpus.labels if name not in fitting]:
            yield Prose(
                f"{judged.title} is not scored under {listing(unfit)} of "
                f"{judged.corpus.name}: its classes differ.",
                "warning",
            )
        if cut_off := judged.own(records).value("cut_off"):
            yield Prose(
                f"{cut_off:,} replies of {judged.title} ended at max_tokens without an answer. Raise it.",
                "warning",
            )
        if not judged.asked.any():
            yield Prose(
                f"{judged.title} was trained on every one of these rows of "
                f"{judged.corpus.name}, so it has no score there.",
                "warning",
            )
