"""The paraphrase check, the effect of the system prompt, and the contamination control."""

from collections.abc import Iterator, Mapping, Sequence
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
    Prose,
    Row,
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


def check_sections(checked: Checked, records: Records, measuring: Measuring) -> list[Section]:
    """Add the records of the checks that the run made, and lay out a section for each kind.

    The main scores must be in the records already.
    """
    for wordings in checked.wordings:
        add_ranges(records, wordings, measuring)
    for sent, bare in checked.systems:
        add_system_effect(records, sent, bare, measuring)
    for benchmark, novel in checked.controls:
        add_control(records, benchmark, novel, measuring)
    return [
        Section("Paraphrase check", list(_paraphrase_blocks(checked, records))),
        Section("System prompt", list(_system_prompt_blocks(checked, records))),
        Section("Contamination control", list(_control_blocks(checked, records))),
    ]


def _subject(judged: Judged, record: Record) -> str:
    """The judge, and the label set unless the task names it already."""
    labels = record["labels"]
    if labels in (None, judged.task):
        return judged.title
    return f"{judged.title} under {labels}"


def _paraphrase_blocks(checked: Checked, records: Records) -> Iterator[Block]:
    by_corpus: dict[str, list[list[Judged]]] = {}
    for wordings in checked.wordings:
        by_corpus.setdefault(wordings[0].corpus.name, []).append(wordings)
    for corpus, groups in by_corpus.items():
        yield from _wording_blocks(records, corpus, groups)


def _wording_blocks(records: Records, corpus: str, groups: Sequence[Sequence[Judged]]) -> Iterator[Block]:
    """The paraphrase check on one corpus. A group is one judge's verdicts under each wording."""
    variants = [judged.variant for judged in max(groups, key=len)]
    rows: list[Row] = []
    flagged: dict[str, dict[str, list[str]]] = {"sensitive": {}, "may be noise": {}}
    any_range = False
    for wordings in groups:
        judged = replace(wordings[0], variant=None)
        for record in judged.own(records).select("range"):
            metric = record["of"]
            subject = _subject(judged, record)
            metric_records = judged.own(records).under(labels=record["labels"], of=metric)
            scores = [
                cell(metric_records.get("common_score", against=ALL, variant=variant)) for variant in variants
            ]
            flag = ""
            if metric_records.value("wording_sensitive"):
                flag = "sensitive" if excludes_zero(record) else "may be noise"
                flagged[flag].setdefault(subject, []).append(name_of(metric))
            if record["value"] is not None:
                any_range = True
            rows.append([subject, name_of(metric), count(record["n"]), *scores, cell(record), flag])
    if any_range or any(flagged.values()):
        yield _wording_finding(corpus, flagged["sensitive"], flagged["may be noise"])
    header = ["judge", "score", "rows", *(f"wording {i}" for i in range(len(variants))), "range", "flag"]
    note = f"The rows that every wording answered. The range is the highest less the lowest. {INTERVALS}"
    yield Table(f"Scores by wording on {corpus}", header, rows, note, headline=len(rows) <= 24)


def _wording_finding(
    corpus: str, sensitive: Mapping[str, list[str]], doubtful: Mapping[str, list[str]]
) -> Prose:
    """Whether wording moves any score. The mappings hold the names of the flagged scores, by judge."""

    def listed(flagged: Mapping[str, list[str]]) -> str:
        return "; ".join(f"{subject} ({listing(metrics)})" for subject, metrics in flagged.items())

    if sensitive:
        return Prose(
            f"On {corpus}, wording moves scores by over {SENSITIVE_RANGE}: {listed(sensitive)}.", "warning"
        )
    if doubtful:
        return Prose(
            f"On {corpus}, some scores range over more than {SENSITIVE_RANGE}, but on so few rows chance "
            f"could do that: {listed(doubtful)}.",
            "finding",
        )
    return Prose(f"On these rows of {corpus}, no score ranges over more than {SENSITIVE_RANGE}.", "finding")


def _system_prompt_blocks(checked: Checked, records: Records) -> Iterator[Block]:
    for sent, bare in checked.systems:
        rows: list[Row] = []
        for record in sent.own(records).select("system_effect"):
            metric = record["of"]
            labels = record["labels"]
            sides = common_cells(records.under(labels=labels), sent, bare, metric)
            title = f"{name_of(metric)} under {labels}" if labels else name_of(metric)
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


def _control_blocks(checked: Checked, records: Records) -> Iterator[Block]:
    for name in dict.fromkeys(benchmark.corpus.name for benchmark, _ in checked.controls):
        pairs = [(benchmark, novel) for benchmark, novel in checked.controls if benchmark.corpus.name == name]
        rows: list[Row] = []
        for benchmark, novel in pairs:
            benchmark_records = benchmark.own(records)
            for record in benchmark_records.select("control_difference"):
                metric = record["of"]
                labels = record["labels"]
                subject = _subject(benchmark, record)
                keys = {"labels": labels, "against": novel.corpus.name, "of": metric}
                matched = benchmark_records.get("matched_difference", **keys) or record
                sides = [
                    cell(judged.own(records).get(metric, labels=labels)) for judged in (benchmark, novel)
                ]
                gaps = [cell(record, signed=True), cell(matched, signed=True), count(matched["n"])]
                rows.append([subject, name_of(metric), *sides, *gaps])
                if metric == "accuracy" and benchmark.task is None and matched["low"] is not None:
                    yield _control_finding(subject, name, novel.corpus.name, matched)
        yield _control_table(name, novel.corpus.name, rows)


def _control_table(benchmark: str, novel: str, rows: Sequence[Row]) -> Table:
    gap = "novel minus benchmark"
    header = [
        "judge",
        "score",
        "benchmark",
        "novel",
        (gap, "as they are"),
        (gap, "matched"),
        ("novel rows", "matched"),
    ]
    note = (
        "Matching keeps the targets that both sets have, and weights the benchmark to the novel set's "
        f"mix of functionality and label. {INTERVALS}"
    )
    return Table(f"{benchmark} against {novel}", header, rows, note, headline=len(rows) <= 24)


def _control_finding(subject: str, benchmark: str, novel: str, record: Record) -> Prose:
    value, low, high = (number(record[key], signed=True) for key in ("value", "low", "high"))
    lead = f"On matched cases, the accuracy of {subject} differs by {value} ({low} to {high}) "
    lead += f"from {benchmark} to {novel}."
    if record["high"] < 0:
        return Prose(f"{lead} Memorising the benchmark would do that, and so would harder cases.", "warning")
    if record["low"] < 0:
        largest = number(-record["low"])
        return Prose(f"{lead} That neither shows a drop, nor rules out one of up to {largest}.", "finding")
    return Prose(f"{lead} That shows no drop.", "finding")
