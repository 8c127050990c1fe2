"""The paraphrase check, the effect of the system prompt, and the contamination control."""

from collections.abc import Iterator
from dataclasses import replace

from labelprobe.errors import listing
from labelprobe.metrics.checks import (
    SENSITIVE_RANGE,
    Checked,
    Measuring,
    add_control,
    add_ranges,
    add_system_effect,
)
from labelprobe.metrics.records import Record, Records
from labelprobe.metrics.results import Judged
from labelprobe.metrics.side_by_side import ALL
from labelprobe.reporting.page import (
    Block,
    Cell,
    Prose,
    Section,
    Table,
    cell,
    count,
    excludes_zero,
    number,
    p_value,
)
from labelprobe.reporting.sections.about import INTERVALS, name_of
from labelprobe.reporting.sections.comparisons import common_cells

Row = list[Cell | str]


def check_sections(checked: Checked, records: Records, measuring: Measuring) -> list[Section]:
    """Adds the figures of the checks that the run made. The main scores must be in the records already."""
    for wordings in checked.wordings:
        add_ranges(records, wordings, measuring)
    for sent, bare in checked.systems:
        add_system_effect(records, sent, bare, measuring)
    for benchmark, novel in checked.controls:
        add_control(records, benchmark, novel, measuring)
    return [
        Section("Paraphrase check", list(_paraphrases(checked, records))),
        Section("System prompt", list(_system(checked, records))),
        Section("Contamination control", list(_control(checked, records))),
    ]


def _subject(judged: Judged, record: Record) -> str:
    """The judge, and the label set unless the task names it already."""
    labels = record["labels"]
    return judged.title + f" under {labels}" * (labels not in (None, judged.task))


def _paraphrases(checked: Checked, records: Records) -> Iterator[Block]:
    for name in dict.fromkeys(each[0].corpus.name for each in checked.wordings):
        groups = [each for each in checked.wordings if each[0].corpus.name == name]
        variants = [judged.variant for judged in max(groups, key=len)]
        rows: list[Row] = []
        flagged: dict[str, dict[str, list[str]]] = {"sensitive": {}, "may be noise": {}}
        for first, *_ in groups:
            judged = replace(first, variant=None)
            for record in judged.own(records).select("range"):
                own, metric = judged.own(records).under(labels=record["labels"]), record["of"]
                scores = [
                    cell(own.get("common_score", of=metric, against=ALL, variant=each)) for each in variants
                ]
                flag = ""
                if own.value("wording_sensitive", of=metric):
                    flag = "sensitive" if excludes_zero(record) else "may be noise"
                    flagged[flag].setdefault(_subject(judged, record), []).append(name_of(metric))
                subject = _subject(judged, record)
                rows.append([subject, name_of(metric), count(record["n"]), *scores, cell(record), flag])
        moved, doubtful = (
            "; ".join(f"{subject} ({listing(metrics)})" for subject, metrics in each.items())
            for each in flagged.values()
        )
        if moved:
            yield Prose(f"On {name}, wording moves scores by over {SENSITIVE_RANGE}: {moved}.", "warning")
        elif doubtful:
            yield Prose(
                f"On {name}, some scores range over more than {SENSITIVE_RANGE}, but on so few rows chance "
                f"could do that: {doubtful}.",
                "finding",
            )
        elif any(isinstance(row[-2], Cell) and row[-2].value is not None for row in rows):
            yield Prose(
                f"On these rows of {name}, no score ranges over more than {SENSITIVE_RANGE}.", "finding"
            )
        header = ["judge", "score", "rows", *(f"wording {i}" for i in range(len(variants))), "range", "flag"]
        note = f"The rows that every wording answered. The range is the highest less the lowest. {INTERVALS}"
        yield Table(f"Scores by wording on {name}", header, rows, note, headline=len(rows) <= 24)


def _system(checked: Checked, records: Records) -> Iterator[Block]:
    for sent, bare in checked.systems:
        rows: list[Row] = []
        for record in sent.own(records).select("system_effect"):
            metric, labels = record["of"], record["labels"]
            sides = common_cells(records.under(labels=labels), sent, bare, metric)
            title = name_of(metric) + f" under {labels}" * bool(labels)
            rows.append([title, count(record["n"]), *sides, cell(record, signed=True), p_value(record["p"])])
        yield Table(
            f"{sent.title} on {sent.corpus.name}, with and without its system prompt",
            ["figure", "rows", "with", "without", "with minus without", "p"],
            rows,
            "A first refusal is one before any retry. Scores are on the rows that both answered. "
            "The p-values are not corrected.",
            headline=True,
        )
        if checked.main.judges[sent.judge].get("mode") == "score":
            yield Prose(f"{sent.title} scores answers, and so can't refuse. Try mode=generate", "warning")


def _control(checked: Checked, records: Records) -> Iterator[Block]:
    for name in dict.fromkeys(benchmark.corpus.name for benchmark, _ in checked.controls):
        rows: list[Row] = []
        for benchmark, novel in (pair for pair in checked.controls if pair[0].corpus.name == name):
            for record in benchmark.own(records).select("control_difference"):
                metric, labels = record["of"], record["labels"]
                keys = {"labels": labels, "against": novel.corpus.name, "of": metric}
                matched = benchmark.own(records).get("matched_difference", **keys) or record
                sides = [cell(each.own(records).get(metric, labels=labels)) for each in (benchmark, novel)]
                gaps = [cell(record, signed=True), cell(matched, signed=True), count(matched["n"])]
                rows.append([_subject(benchmark, record), name_of(metric), *sides, *gaps])
                if metric == "accuracy" and benchmark.task is None and matched["low"] is not None:
                    yield _verdict(_subject(benchmark, record), name, novel.corpus.name, matched)
        gap = "novel minus benchmark"
        yield Table(
            f"{name} against {novel.corpus.name}",
            [
                "judge",
                "score",
                "benchmark",
                "novel",
                (gap, "as they are"),
                (gap, "matched"),
                ("novel rows", "matched"),
            ],
            rows,
            "Matching keeps the targets that both sets have, and weights the benchmark to the novel set's "
            f"mix of functionality and label. {INTERVALS}",
            headline=len(rows) <= 24,
        )


def _verdict(subject: str, benchmark: str, novel: str, record: Record) -> Prose:
    value, low, high = (number(record[key], signed=True) for key in ("value", "low", "high"))
    lead = f"On matched cases, the accuracy of {subject} differs by {value} ({low} to {high}) "
    lead += f"from {benchmark} to {novel}."
    if record["high"] < 0:
        return Prose(f"{lead} Memorising the benchmark would do that, and so would harder cases.", "warning")
    left = f", nor rules out one of up to {number(-record['low'])}" * (record["low"] < 0)
    return Prose(f"{lead} That {'neither shows a' if left else 'shows no'} drop{left}.", "finding")
