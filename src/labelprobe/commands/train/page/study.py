"""A grid: its train-by-test table, the same with a row per model, and the paired tests."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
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
from labelprobe.reporting.sections.comparisons import COMMON_ROWS, common_count, uneven_blocks
from labelprobe.reporting.sections.left_out import left_out, one_class_warning

CELLS = (
    "Each cell's folder, under cells/ or baselines/, has its own "
    "report with slices, errors and the loss curve."
)
COMPARED = ("accuracy", "balanced_accuracy", "macro_f1")
_SPREAD = f"Mean ± standard deviation over seeds; one fit has no spread. {COMMON_ROWS}"

Heading = tuple[str, str, str]
"""A mix, a test corpus and a label set."""


def study_sections(
    results: Results, records: Records, tables: Mapping[str, SideBySide], headings: Sequence[Heading]
) -> list[Section]:
    info, study = results.run.info, _Study(results, tables)
    failures = [
        Prose(f"Cell {name} failed and is in no table: {cell['error']}", "warning")
        for name, cell in info["cells"].items()
        if cell.get("error")
    ]
    first: list[Block] = [*failures, *(Prose(text, "warning") for text in info.get("warnings", ()))]
    if study.tests:
        first += [*study.matrix(), *uneven_blocks(tables), *one_class_warning(results.judged)]
        first += [*study.by_model(headings), study.intervals()]
    return [
        Section("Train by test", [*first, Prose(CELLS)]),
        Section("Paired tests", list(_tests(records, study.single_seeds()))),
        Section("Rows", [data_table(info["mixes"]), *left_out(results, records)]),
    ]


@dataclass(frozen=True)
class _Study:
    results: Results
    tables: Mapping[str, SideBySide]

    @property
    def arms(self) -> dict[str, dict[str, Any]]:
        return {about["arm"]: about for about in self.results.judges.values()}

    @property
    def tests(self) -> list[tuple[str, str]]:
        found = ((name, each.labels) for name, table in self.tables.items() for each in table.columns)
        return list(dict.fromkeys(found))

    def single_seeds(self) -> set[str]:
        """The arms that another seed would change, and that were trained with only one."""
        columns = (each for table in self.tables.values() for each in table.columns)
        return {each.name for each in columns if len(each.fits) == 1 and not self.arms[each.name]["baseline"]}

    def mean(self, arm: str, corpus: str, labels: str, score: str) -> Cell:
        table = self.tables.get(corpus)
        if not table or not (column := table.find(arm, labels)):
            return Cell(UNDEFINED)
        value = (table.shown(column, score) or {}).get("value")
        sd = column.records.value("common_sd" if table.uneven else "sd", of=score)
        return Cell(number(value), value, "" if sd is None else f"± {number(sd)}", value)

    def matrix(self) -> Iterator[Block]:
        means = [[self.mean(arm, *test, "macro_f1") for test in self.tests] for arm in self.arms]
        rows = [
            [about["model_name"], about["mix"], *row]
            for about, row in zip(self.arms.values(), means, strict=True)
        ]
        rows.append(["rows", "", *(common_count(self.tables[corpus]) for corpus, _ in self.tests)])
        tested = [(f"{corpus} ({self.results.rows_of(corpus)})", labels) for corpus, labels in self.tests]
        title = "Macro-F1 by training mix, test corpus and label set"
        yield Table(title, ["model", "trained on", *tested], rows, _SPREAD, headline=True)
        values = [[each.value for each in row] for row in means]
        names = ["\n".join(test) for test in self.tests]
        yield heat_map("matrix", f"Macro-F1, mean over seeds. {COMMON_ROWS}", list(self.arms), names, values)

    def by_model(self, headings: Sequence[Heading]) -> Iterator[Table]:
        models = list(dict.fromkeys(about["model_name"] for about in self.arms.values()))
        headings = headings or [(mix, *test) for mix in self.results.run.info["mixes"] for test in self.tests]
        for title, scores in (
            ("Accuracy and macro-F1", ("accuracy", "macro_f1")),
            ("F1 (positive)", ("f1",)),
        ):
            columns = [(*heading, score) for heading in headings for score in scores]
            header = [
                (f"trained on {mix}", corpus, f"{labels} labels", name_of(score))
                for mix, corpus, labels, score in columns
            ]
            rows = [
                [model, *(self.mean(f"{model}/{mix}", *rest) for mix, *rest in columns)] for model in models
            ]
            rows.append(["rows", *(common_count(self.tables[corpus]) for _, corpus, _, _ in columns)])
            yield Table(f"{title} by model", ["model", *header], rows, _SPREAD, folded=len(scores) == 1)

    def intervals(self) -> Table:
        rows = [
            [
                *(column.name, corpus, column.labels, count(len(column.fits)), common_count(table)),
                *(cell(table.shown(column, score)) for score in COMPARED),
            ]
            for corpus, table in self.tables.items()
            for column in table.scored
        ]
        note = (
            "95% intervals from resampling groups of rows, widened by the spread between fits where there "
            f"are several. With one fit they hold for that model alone. {COMMON_ROWS}"
        )
        header = ["model/mix", "corpus", "labels", "fits", "rows", *map(name_of, COMPARED)]
        return Table("Means with intervals", header, rows, note, folded=True)


def _tests(records: Records, single_seeds: set[str]) -> Iterator[Block]:
    yield Prose(
        "Each difference is the first minus the second, on the rows that both scored, with a 95% interval "
        "from a paired bootstrap over groups of rows, widened by the spread between seeds where there are "
        "several. Each p is Holm-corrected over all of this study's tests of its score."
    )
    arms = {"corpus": "corpus", "labels": "labels", "judge": "first", "against": "second"}
    between = list(zip(*(records.select("difference", of=score) for score in COMPARED), strict=True))
    untested = [each for each in between if {each[0]["judge"], each[0]["against"]} & single_seeds]
    tested = [each for each in between if not {each[0]["judge"], each[0]["against"]} & single_seeds]
    yield _test_table("Between models and mixes", arms, tested)
    if untested:
        yield Prose(
            "One seed can't show that a model or a training mix is better, as another seed may reverse the "
            "order. So differences with such a model are not tested. For a test, add seeds=[0,1,2]",
            "warning",
        )
        note = (
            "The intervals hold for these very models, and not for others that are trained in the same way."
        )
        yield _test_table("Between single fits", arms, untested, note, with_p=False)
    label_sets = {"corpus": "corpus", "judge": "model/mix", "labels": "first", "against": "second"}
    found = list(zip(*(records.select("label_difference", of=score) for score in COMPARED), strict=True))
    note = "With one seed, a difference holds for that model alone." if single_seeds else ""
    yield _test_table("The same predictions under two label sets", label_sets, found, note)


def _test_table(
    title: str,
    keys: Mapping[str, str],
    lines: Sequence[Sequence[Record]],
    note: str = "",
    with_p: bool = True,
) -> Table:
    """`keys` has a heading for each key of the records that is shown. A line has a record per score."""

    def figures(record: Record) -> list[Cell]:
        gap = cell(record, signed=True)
        return [gap, p_value(record["p_adjusted"])] if with_p else [gap]

    rows = [
        [
            *(line[0][key] for key in keys),
            count(line[0]["n"]),
            *(part for each in line for part in figures(each)),
        ]
        for line in lines
    ]
    parts = ("difference", "p") if with_p else ("difference",)
    header = [*keys.values(), "rows", *((name_of(score), part) for score in COMPARED for part in parts)]
    return Table(title, header, rows, note, folded=len(rows) > 30)
