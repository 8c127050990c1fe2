"""A grid's report: its train-by-test table, the same with a row per model, and the paired tests."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import filterfalse
from typing import Any

from labelprobe.commands.train.page.training import data_table
from labelprobe.metrics.records import Record, Records
from labelprobe.metrics.results import Results
from labelprobe.metrics.side_by_side import SideBySide
from labelprobe.reporting.figures import heat_map
from labelprobe.reporting.page import (
    UNDEFINED,
    Block,
    Cell,
    Prose,
    Section,
    Table,
    cell,
    count,
    number,
    p_value,
)
from labelprobe.reporting.sections.about import name_of
from labelprobe.reporting.sections.against_votes import CROSS_ENTROPY_NOTE, CROSS_ENTROPY_TITLE
from labelprobe.reporting.sections.comparisons import common_count, rows_note, uneven_blocks
from labelprobe.reporting.sections.left_out import left_out, model_labels_warning, one_class_warning

_CELLS_NOTE = (
    "Each cell's folder, under cells/ or baselines/, has its own "
    "report with slices, errors and the loss curve."
)
COMPARED_SCORES = ("accuracy", "balanced_accuracy", "macro_f1")

Heading = tuple[str, str, str]
"""A mix, a test corpus and a label set."""


def study_sections(
    results: Results, records: Records, tables: Mapping[str, SideBySide], headings: Sequence[Heading]
) -> list[Section]:
    """A grid's sections. `headings` are the columns of its tables by model; if empty, all are shown."""
    info = results.run.info
    study = _Study(results, tables)
    failures = [
        Prose(f"Cell {name} failed and is in no table: {outcome['error']}", "warning")
        for name, outcome in info["cells"].items()
        if outcome.get("error")
    ]
    blocks: list[Block] = [*failures, *(Prose(text, "warning") for text in info.get("warnings", ()))]
    if study.test_sets:
        blocks += [*study.matrix(), *uneven_blocks(tables), *one_class_warning(results.judged)]
        blocks += model_labels_warning(results.judged)
        blocks += [study.cross_entropies(), *study.by_model(headings), study.intervals()]
    return [
        Section("Train by test", [*blocks, Prose(_CELLS_NOTE)]),
        Section("Paired tests", list(_paired_tests(records, study.single_seed_arms()))),
        Section("Rows", [data_table(info["mixes"]), *left_out(results, records)]),
    ]


@dataclass(frozen=True)
class _Study:
    """The tables of a grid's mean scores. An arm is one model on one mix, over all its seeds."""

    results: Results
    tables: Mapping[str, SideBySide]

    @property
    def arms(self) -> dict[str, dict[str, Any]]:
        return {judge["arm"]: judge for judge in self.results.judges.values()}

    @property
    def test_sets(self) -> list[tuple[str, str]]:
        """Each test corpus with each label set that it was scored under."""
        pairs = [(corpus, column.labels) for corpus, table in self.tables.items() for column in table.columns]
        return list(dict.fromkeys(pairs))

    @property
    def spread_note(self) -> str:
        return f"Mean ± standard deviation over seeds; one fit has no spread. {rows_note(self.tables)}"

    def single_seed_arms(self) -> set[str]:
        """The arms that another seed would change, and that were trained with only one."""
        columns = [column for table in self.tables.values() for column in table.columns]
        fitted_once = {column.name for column in columns if len(column.fits) == 1}
        return {arm for arm in fitted_once if not self.arms[arm]["baseline"]}

    def mean(self, arm: str, corpus: str, labels: str, score: str) -> Cell:
        """A cell with an arm's mean score over seeds, and its standard deviation."""
        table = self.tables.get(corpus)
        if table is None:
            return Cell(UNDEFINED)
        column = table.find(arm, labels)
        if column is None:
            return Cell(UNDEFINED)
        record = table.shown(column, score) or {}
        value = record.get("value")
        sd = column.records.value("common_sd" if table.part_of(column).uneven else "sd", of=score)
        return Cell(number(value), value, "" if sd is None else f"± {number(sd)}", value, n=record.get("n"))

    def matrix(self) -> Iterator[Block]:
        """The macro-F1 of each arm on each test set, as a table and as a heat map."""
        means = [[self.mean(arm, *test, "macro_f1") for test in self.test_sets] for arm in self.arms]
        rows = [
            [judge["model_name"], judge["mix"], *row]
            for judge, row in zip(self.arms.values(), means, strict=True)
        ]
        rows.append(
            ["rows", "", *(common_count(self.tables[corpus], labels) for corpus, labels in self.test_sets)]
        )
        tested = [(f"{corpus} ({self.results.rows_of(corpus)})", labels) for corpus, labels in self.test_sets]
        title = "Macro-F1 by training mix, test corpus and label set"
        yield Table(title, ["model", "trained on", *tested], rows, self.spread_note, headline=True)
        values = [[mean.value for mean in row] for row in means]
        names = ["\n".join(test) for test in self.test_sets]
        arms = [f"{judge['model_name']}\non {judge['mix']}" for judge in self.arms.values()]
        caption = (
            "Macro-F1, mean over seeds. A row is a model and what it was trained on, and a column a test "
            f"corpus with its label set. {rows_note(self.tables)}"
        )
        yield heat_map("matrix", caption, arms, names, values)

    def by_model(self, headings: Sequence[Heading]) -> list[Table]:
        """The tables with a row per model, and columns for each heading."""
        if not headings:
            headings = [(mix, *test) for mix in self.results.run.info["mixes"] for test in self.test_sets]
        return [
            self._model_table("Accuracy and macro-F1", ("accuracy", "macro_f1"), headings, folded=False),
            self._model_table("F1 (positive)", ("f1",), headings, folded=True),
        ]

    def _model_table(
        self, title: str, scores: Sequence[str], headings: Sequence[Heading], folded: bool
    ) -> Table:
        columns = [(*heading, score) for heading in headings for score in scores]
        header = [
            (f"trained on {mix}", corpus, f"{labels} labels", name_of(score))
            for mix, corpus, labels, score in columns
        ]
        rows = []
        for model in dict.fromkeys(judge["model_name"] for judge in self.arms.values()):
            means = [
                self.mean(f"{model}/{mix}", corpus, labels, score) for mix, corpus, labels, score in columns
            ]
            rows.append([model, *means])
        rows.append(
            ["rows", *(common_count(self.tables[corpus], labels) for _, corpus, labels, _ in columns)]
        )
        return Table(f"{title} by model", ["model", *header], rows, self.spread_note, folded=folded)

    def cross_entropies(self) -> Table:
        """The table of each arm's mean cross-entropy, under the label sets that rest on votes."""
        rows = []
        for corpus, table in self.tables.items():
            for column in table.columns:
                if loss := column.records.get("cross_entropy"):
                    spread = column.records.get("sd", of="cross_entropy")
                    bounds = [column.records.get(f"{kind}_cross_entropy") for kind in ("constant", "least")]
                    figures = [count(loss["n"]), *map(cell, [loss, spread, *bounds])]
                    rows.append([column.name, corpus, column.labels, count(len(column.fits)), *figures])
        header = ["model/mix", "corpus", "votes", "fits", "rows"]
        header += ["cross-entropy", "sd over seeds", "constant guess", "least possible"]
        return Table(CROSS_ENTROPY_TITLE, header, rows, CROSS_ENTROPY_NOTE, headline=True)

    def intervals(self) -> Table:
        """The table of every arm's mean scores with their intervals."""
        rows = [
            [
                column.name,
                corpus,
                column.labels,
                count(len(column.fits)),
                common_count(table, column.labels),
                *(cell(table.shown(column, score)) for score in COMPARED_SCORES),
            ]
            for corpus, table in self.tables.items()
            for column in table.scored
        ]
        note = (
            "95% intervals from resampling groups of rows, widened by the spread between fits where there "
            f"are several. With one fit they hold for that model alone. {rows_note(self.tables)}"
        )
        header = ["model/mix", "corpus", "labels", "fits", "rows", *map(name_of, COMPARED_SCORES)]
        return Table("Means with intervals", header, rows, note, folded=True)


def _paired_tests(records: Records, single_seed_arms: set[str]) -> Iterator[Block]:
    yield Prose(
        "Each difference is the first minus the second, on the rows that both scored, with a 95% interval "
        "from a paired bootstrap over groups of rows, widened by the spread between seeds where there are "
        "several. Each p is Holm-corrected over all of this study's tests of its score."
    )
    arm_keys = {"corpus": "corpus", "labels": "labels", "judge": "first", "against": "second"}

    def is_tested(line: Sequence[Record]) -> bool:
        return not {line[0]["judge"], line[0]["against"]} & single_seed_arms

    lines = _lines(records, "difference")
    loss_lines = _lines(records, "difference", ["cross_entropy"])
    yield _test_table("Between models and mixes", arm_keys, list(filter(is_tested, lines)))
    title = "Between models and mixes, in cross-entropy"
    yield _test_table(title, arm_keys, list(filter(is_tested, loss_lines)), "Lower is better.")
    untested = list(filterfalse(is_tested, lines))
    if untested:
        yield Prose(
            "One seed can't show that a model or a training mix is better, as another seed may reverse the "
            "order. So differences with such a model are not tested. For a test, add seeds=[0,1,2]",
            "warning",
        )
        note = (
            "The intervals hold for these very models, and not for others that are trained in the same way."
        )
        yield _test_table("Between single fits", arm_keys, untested, note, with_p=False)
        untested = list(filterfalse(is_tested, loss_lines))
        yield _test_table("Between single fits, in cross-entropy", arm_keys, untested, note, with_p=False)
    label_keys = {"corpus": "corpus", "judge": "model/mix", "labels": "first", "against": "second"}
    label_lines = _lines(records, "label_difference")
    note = "With one seed, a difference holds for that model alone." if single_seed_arms else ""
    yield _test_table("The same predictions under two label sets", label_keys, label_lines, note)


def _lines(records: Records, name: str, scores: Sequence[str] = COMPARED_SCORES) -> list[tuple[Record, ...]]:
    """The records of this name, as a line per comparison that has a record for each of the scores."""
    by_score = [records.select(name, of=score) for score in scores]
    return list(zip(*by_score, strict=True))


def _test_table(
    title: str,
    keys: Mapping[str, str],
    lines: Sequence[Sequence[Record]],
    note: str = "",
    with_p: bool = True,
) -> Table:
    """A table of differences, with a row for each of `_lines`.

    `keys` has a heading for each key of the records that is shown.
    """
    rows = []
    for line in lines:
        row = [*(line[0][key] for key in keys), count(line[0]["n"])]
        for record in line:
            row.append(cell(record, signed=True))
            if with_p:
                row.append(p_value(record["p_adjusted"]))
        rows.append(row)
    parts = ("difference", "p") if with_p else ("difference",)
    scores = [record["of"] for record in lines[0]] if lines else []
    header = [*keys.values(), "rows", *((name_of(score), part) for score in scores for part in parts)]
    return Table(title, header, rows, note, folded=len(rows) > 30)
