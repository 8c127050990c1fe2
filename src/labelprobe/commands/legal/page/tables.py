"""The score tables of a `legal` report, laid out as those of Ludwig et al."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from labelprobe.commands.legal.metrics import COMPARED, FLAGS
from labelprobe.commands.legal.page.view import RUNGS, Row, View
from labelprobe.metrics.side_by_side import ALL
from labelprobe.metrics.verdicts import STATUSES
from labelprobe.prompts.legal.ladder import BY_STAGES, EXTRACTION, stage_task
from labelprobe.prompts.legal.packs import TARGET
from labelprobe.reporting.page import Cell, Table, cell, count
from labelprobe.reporting.sections.about import INTERVALS

_HEADINGS = {"kappa_sd": "spread", "macro_f1": "macro-F1"}
_COLUMNS = ("rows", "kappa", "kappa_sd", "macro_f1", "positive", "answered")


def _per_ladder(view: View, title: str, lead: Sequence[str], lines: Sequence[tuple[Row, str]]) -> Table:
    """A table with a row per task that was asked, and a group of columns per ladder.

    Each line has a row's first cells, which stand under the headings `lead`, and its task.
    """
    ladders = view.setup.ladders
    asked = [(cells, task) for cells, task in lines if view.asked(task)]
    header = [*lead, *((judge, _HEADINGS.get(name, name)) for judge in ladders for name in _COLUMNS)]
    rows = []
    for cells, task in asked:
        row = list(cells)
        for judge in ladders:
            row += view.scores(judge, task, _COLUMNS)
        rows.append(row)
    return Table(view.titled(title, *(task for _, task in asked)), header, rows)


def ladder_table(view: View) -> Table:
    """Each ladder's agreement with the labels under every approach."""
    lines: list[tuple[Row, str]] = [(list(names), approach) for approach, names in RUNGS.items()]
    table = _per_ladder(view, "Agreement by approach", ["level", "approach"], lines)
    note = (
        "Kappa and macro-F1 are means over all pairs of a paraphrase and a label set; spread is kappa's "
        "standard deviation over paraphrases. Positive is the share called punishable, which under the right "
        f"means not protected. A row without an answer counts in no score. {INTERVALS}"
    )
    return replace(table, note=note, headline=True)


def common_table(view: View) -> Table:
    """Kappa on the rows that every approach answers. Empty where all answer the same rows."""
    ladders = view.setup.ladders
    rows: list[Row] = []
    for approach in view.approaches:
        kappas = [view.common_kappa(judge, approach) for judge in ladders]
        if any(kappas):
            size = max(kappa["n"] for kappa in kappas if kappa)
            rows.append([*RUNGS[approach], count(size), *map(cell, kappas)])
    title = view.titled("Kappa on the rows that every approach answers")
    note = f"The approaches answer different rows, so compare them here. {INTERVALS}"
    return Table(title, ["level", "approach", "rows", *ladders], rows, note, headline=True)


def reference_table(view: View) -> Table:
    """The scores to compare the ladder with: those of annotators, baselines and other judges."""
    rows: list[Row] = []
    for record in view.records.select("kappa", judge=None, task=None):
        if record["labels"] == record["against"]:
            f1 = view.records.get("macro_f1", labels=record["labels"], against=record["labels"])
            scores = [count(record["n"]), cell(record), cell(f1), Cell(""), Cell("")]
            rows.append(["annotators", "mean of all pairs", *scores])
    for judge, task in view.tasks:
        if task is None:
            scores = view.scores(judge, None, ("rows", "kappa", "macro_f1", "positive", "answered"))
            rows.append([judge, str(view.results.judges[judge].get("model", "")), *scores])
    header = ["judge", "what it is", "rows", "kappa", "macro-F1", "positive", "answered"]
    note = "A baseline or a rule is made from each annotator's labels, and scored against that annotator."
    title = view.titled("Baselines, annotators and other judges")
    return Table(title, header, rows, note if len(view.setup.labels) > 1 else "", headline=True)


def common_reference_table(view: View) -> Table:
    """Baselines and other judges on the rows that all answer. Empty where all answer the same rows."""
    rows: list[Row] = []
    for judge, task in view.tasks:
        scores = [view.score("common_score", judge, task, of=metric, against=ALL) for metric in COMPARED]
        if task is None and scores[0]:
            rows.append([judge, count(scores[0]["n"]), *map(cell, scores)])
    title = view.titled("Baselines and other judges, on the rows that all of them answer")
    note = f"They answer different rows, so compare them here. {INTERVALS}"
    return Table(title, ["judge", "rows", "kappa", "macro-F1"], rows, note, headline=True)


def target_table(view: View) -> Table:
    """How well each approach finds that a protected group is attacked."""
    ladders = view.setup.ladders
    extraction = stage_task(EXTRACTION, TARGET)
    lines: list[tuple[Row, str]] = [
        ([RUNGS[approach][1].replace("stages", "classification")], stage_task(approach, TARGET))
        for approach in BY_STAGES
    ]
    lines.append((["extraction"], extraction))
    table = _per_ladder(view, "Target group", ["approach"], lines)
    rows = list(table.rows)
    if list_judge := view.reference("list"):
        scores = view.scores(list_judge, extraction, _COLUMNS)
        column_groups = max(1, len(ladders))
        rows.append(["the list on the text itself, no model", *(scores * column_groups)])
    header = table.header if ladders else ["approach", *(_HEADINGS.get(name, name) for name in _COLUMNS)]
    return replace(
        table,
        title=view.titled("Target group", extraction),
        header=header,
        rows=rows,
        note="Is a protected group attacked? Extraction says yes if the model names one on the pack's list.",
    )


def stage_table(view: View, title: str, stages: Sequence[str]) -> Table:
    """The scores of these stages, under every approach that has stages."""
    lines: list[tuple[Row, str]] = [
        ([stage, RUNGS[approach][1]], stage_task(approach, stage))
        for stage in stages
        for approach in BY_STAGES
    ]
    table = _per_ladder(view, title, ["stage", "approach"], lines)
    return replace(
        table, note="Positive is the share answered with yes. No gold: the corpus does not label the stage."
    )


def detail_tables(view: View) -> Iterator[Table]:
    """The kappas behind the means: by paraphrase for each ladder, and by label set."""
    labels = view.setup.labels
    if labels and view.approaches:
        for judge in view.setup.ladders:
            yield _paraphrase_table(view, judge)
    if len(labels) > 1:
        rows = [
            [judge, task or "", *(view.cell("kappa", judge, task, labels=name) for name in labels)]
            for judge, task in view.tasks
            if task is None or task in RUNGS
        ]
        yield Table(view.titled("Kappa by label set"), ["judge", "approach", *labels], rows, folded=True)


def _paraphrase_table(view: View, judge: str) -> Table:
    variants = [judged.variant or "" for judged in view.tasks[judge, view.approaches[0]]]
    rows = [
        [task, *(view.cell("kappa", judge, task, variant=variant) for variant in variants)]
        for task in view.approaches
    ]
    title = view.titled(f"Kappa of {judge} by paraphrase")
    return Table(title, ["approach", *variants], rows if len(variants) > 1 else [], folded=True)


def unanswered_table(view: View) -> Table:
    """The rows that got no answer, or whose text or reply was cut short, by judge and task."""
    metrics = [*(f"{status}_rate" for status in STATUSES[1:]), *FLAGS, "trained_on"]
    metrics = [metric for metric in metrics if view.records.select(metric)]
    rows: list[Row] = []
    for judge, task in view.tasks:
        records = [view.records.get(metric, judge=judge, task=task) for metric in metrics]
        if any(records):
            rows.append([judge, task or "", *(cell(record) if record else count(0) for record in records)])
    header = ["judge", "task", *(metric.removesuffix("_rate").replace("_", " ") for metric in metrics)]
    note = (
        "Statuses are shares, and the others counts, over all paraphrases. Truncated: the text lost its end. "
        "Cut off: a reply reached max_tokens. Unreadable: the model has no tokens for the text."
    )
    return Table("Rows without an answer, or cut short", header, rows, note, folded=len(rows) > 12)
