"""The score tables of a `legal` report, laid out as those of Ludwig et al."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from labelprobe.commands.legal.metrics import COMPARED, FLAGS, Setup, pooled
from labelprobe.corpus.types import POSITIVE
from labelprobe.metrics.records import Record, Records
from labelprobe.metrics.results import Judged, Results
from labelprobe.metrics.side_by_side import ALL
from labelprobe.metrics.verdicts import STATUSES
from labelprobe.prompts.legal.ladder import BY_STAGES, EXTRACTION, stage_task
from labelprobe.prompts.legal.packs import TARGET
from labelprobe.reporting.page import Cell, Table, cell, count
from labelprobe.reporting.sections.about import INTERVALS

RUNGS = {
    "right_title": ("fundamental right", "title"),
    "right_text": ("fundamental right", "text"),
    "statute_title": ("statute", "title"),
    "statute_text": ("statute", "text"),
    "statute_simplified": ("statute", "simplified text"),
    "high_level_stages": ("statute", "high-level stages"),
    "stages": ("statute", "stages"),
    "stages_definitions": ("case law", "stages with definitions"),
    "stages_examples": ("case law", "stages with examples"),
    "stages_definitions_examples": ("case law", "stages with both"),
}
NO_GOLD = Cell("no gold")
Row = list[Cell | str]


@dataclass(frozen=True)
class View:
    """A run's records, as the tables look them up."""

    results: Results
    records: Records
    setup: Setup
    tasks: dict[tuple[str, str | None], list[Judged]]

    def asked(self, task: str) -> bool:
        return any((judge, task) in self.tasks for judge in self.setup.ladders)

    @property
    def approaches(self) -> list[str]:
        return [approach for approach in RUNGS if self.asked(approach)]

    def reference(self, kind: str) -> str | None:
        return next(
            (name for name, about in self.results.judges.items() if about.get("baseline") == kind), None
        )

    def score(self, metric: str, judge: str, task: str | None, **keys: Any) -> Record | None:
        """The mean over the task's label sets."""
        labels = pooled(self.setup.gold_of(task))
        return self.records.get(metric, **{"judge": judge, "task": task, "labels": labels, **keys})

    def cell(self, metric: str, judge: str, task: str | None, **keys: Any) -> Cell:
        return cell(self.score(metric, judge, task, **keys)) if self.setup.gold_of(task) else NO_GOLD

    def common_kappa(self, judge: str, task: str | None) -> Record | None:
        """Only where the approaches answer different rows."""
        return self.score("common_score", judge, task, of="kappa", against=ALL)

    def flagged(self, judge: str, task: str | None) -> Record | None:
        return self.records.get("predicted_share", judge=judge, task=task, class_=POSITIVE)

    def scores(self, judge: str, task: str | None, metrics: Sequence[str]) -> list[Cell]:
        plain = {
            "rows": count((self.score("kappa", judge, task) or {}).get("n")),
            "positive": cell(self.flagged(judge, task)),
            "answered": cell(self.records.get("coverage", judge=judge, task=task)),
        }
        return [plain.get(name) or self.cell(name, judge, task) for name in metrics]

    def titled(self, title: str, *tasks: str | None) -> str:
        """A table can be copied out of the report, so each one says whose labels it is measured against."""
        used = {name for task in tasks or [None] for name in self.setup.gold_of(task)}
        return title + ", against another law's labels" * bool(used & set(self.setup.other_law_labels))


_HEADINGS = {"kappa_sd": "spread", "macro_f1": "macro-F1"}
_COLUMNS = ("rows", "kappa", "kappa_sd", "macro_f1", "positive", "answered")


def _per_ladder(view: View, title: str, lead: Sequence[str], lines: Sequence[tuple[Row, str]]) -> Table:
    ladders, lines = view.setup.ladders, [(cells, task) for cells, task in lines if view.asked(task)]
    header = [*lead, *((judge, _HEADINGS.get(name, name)) for judge in ladders for name in _COLUMNS)]
    rows = [
        [*cells, *(each for judge in ladders for each in view.scores(judge, task, _COLUMNS))]
        for cells, task in lines
    ]
    return Table(view.titled(title, *(task for _, task in lines)), header, rows)


def ladder_table(view: View) -> Table:
    table = _per_ladder(
        view,
        "Agreement by approach",
        ["level", "approach"],
        [(list(RUNGS[each]), each) for each in RUNGS],
    )
    note = (
        "Kappa and macro-F1 are means over all pairs of a paraphrase and a label set; spread is kappa's "
        "standard deviation over paraphrases. Positive is the share called punishable, which under the right "
        f"means not protected. A row without an answer counts in no score. {INTERVALS}"
    )
    return replace(table, note=note, headline=True)


def common_table(view: View) -> Table:
    """Empty where every approach answers the same rows."""
    ladders = view.setup.ladders
    found = [[view.common_kappa(judge, task) for judge in ladders] for task in view.approaches]
    rows: list[Row] = [
        [*RUNGS[task], count(max(each["n"] for each in line if each)), *map(cell, line)]
        for task, line in zip(view.approaches, found, strict=True)
        if any(line)
    ]
    title = view.titled("Kappa on the rows that every approach answers")
    note = f"The approaches answer different rows, so compare them here. {INTERVALS}"
    return Table(title, ["level", "approach", "rows", *ladders], rows, note, headline=True)


def reference_table(view: View) -> Table:
    rows: list[Row] = []
    for record in view.records.select("kappa", judge=None, task=None):
        if record["labels"] == record["against"]:
            f1 = view.records.get("macro_f1", labels=record["labels"], against=record["labels"])
            rows.append(
                [
                    "annotators",
                    "mean of all pairs",
                    count(record["n"]),
                    cell(record),
                    cell(f1),
                    Cell(""),
                    Cell(""),
                ]
            )
    for judge, task in view.tasks:
        if task is None:
            scores = view.scores(judge, None, ("rows", "kappa", "macro_f1", "positive", "answered"))
            rows.append([judge, str(view.results.judges[judge].get("model", "")), *scores])
    header = ["judge", "what it is", "rows", "kappa", "macro-F1", "positive", "answered"]
    note = "A baseline or a rule is made from each annotator's labels, and scored against that annotator."
    title = view.titled("Baselines, annotators and other judges")
    return Table(title, header, rows, note if len(view.setup.labels) > 1 else "", headline=True)


def common_reference_table(view: View) -> Table:
    """Empty where these judges all answer the same rows."""
    rows: list[Row] = []
    for judge, task in view.tasks:
        found = [view.score("common_score", judge, task, of=metric, against=ALL) for metric in COMPARED]
        if task is None and found[0]:
            rows.append([judge, count(found[0]["n"]), *map(cell, found)])
    title = view.titled("Baselines and other judges, on the rows that all of them answer")
    note = f"They answer different rows, so compare them here. {INTERVALS}"
    return Table(title, ["judge", "rows", "kappa", "macro-F1"], rows, note, headline=True)


def target_table(view: View) -> Table:
    lines: list[tuple[Row, str]] = [
        ([RUNGS[each][1].replace("stages", "classification")], stage_task(each, TARGET)) for each in BY_STAGES
    ]
    extraction = stage_task(EXTRACTION, TARGET)
    table = _per_ladder(view, "Target group", ["approach"], [*lines, (["extraction"], extraction)])
    rows = list(table.rows)
    if listed := view.reference("list"):
        scores = view.scores(listed, extraction, _COLUMNS)
        rows.append(["the list on the text itself, no model", *scores * max(1, len(view.setup.ladders))])
    return replace(
        table,
        title=view.titled("Target group", extraction),
        header=table.header
        if view.setup.ladders
        else ["approach", *(_HEADINGS.get(each, each) for each in _COLUMNS)],
        rows=rows,
        note="Is a protected group attacked? Extraction says yes if the model names one on the pack's list.",
    )


def stage_table(view: View, title: str, stages: Sequence[str]) -> Table:
    lines: list[tuple[Row, str]] = [
        ([stage, RUNGS[each][1]], stage_task(each, stage)) for stage in stages for each in BY_STAGES
    ]
    table = _per_ladder(view, title, ["stage", "approach"], lines)
    return replace(
        table, note="Positive is the share answered with yes. No gold: the corpus does not label the stage."
    )


def detail_tables(view: View) -> Iterator[Table]:
    for judge in view.setup.ladders if view.setup.labels and view.approaches else ():
        variants = [each.variant or "" for each in view.tasks[judge, view.approaches[0]]]
        rows = [
            [task, *(view.cell("kappa", judge, task, variant=each) for each in variants)]
            for task in view.approaches
        ]
        title = view.titled(f"Kappa of {judge} by paraphrase")
        yield Table(title, ["approach", *variants], rows if len(variants) > 1 else [], folded=True)
    if len(labels := view.setup.labels) > 1:
        rows = [
            [judge, task or "", *(view.cell("kappa", judge, task, labels=name) for name in labels)]
            for judge, task in view.tasks
            if task is None or task in RUNGS
        ]
        yield Table(view.titled("Kappa by label set"), ["judge", "approach", *labels], rows, folded=True)


def unanswered_table(view: View) -> Table:
    metrics = [*(f"{status}_rate" for status in STATUSES[1:]), *FLAGS, "trained_on"]
    metrics = [metric for metric in metrics if view.records.select(metric)]
    rows: list[Row] = []
    for judge, task in view.tasks:
        found = [view.records.get(metric, judge=judge, task=task) for metric in metrics]
        if any(found):
            rows.append([judge, task or "", *(cell(each) if each else count(0) for each in found)])
    header = ["judge", "task", *(metric.removesuffix("_rate").replace("_", " ") for metric in metrics)]
    note = (
        "Statuses are shares, and the others counts, over all paraphrases. Truncated: the text lost its end. "
        "Cut off: a reply reached max_tokens. Unreadable: the model has no tokens for the text."
    )
    return Table("Rows without an answer, or cut short", header, rows, note, folded=len(rows) > 12)
