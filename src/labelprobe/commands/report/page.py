"""The report of several runs side by side."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from labelprobe.corpus.types import Corpus
from labelprobe.errors import listing
from labelprobe.metrics.arms import add_means
from labelprobe.metrics.records import Records
from labelprobe.metrics.results import Results
from labelprobe.metrics.scores import add_all_scores
from labelprobe.metrics.side_by_side import SideBySide, add_judge_comparisons
from labelprobe.reporting.page import Page, Prose, Row, Section, Table, cell, count
from labelprobe.reporting.row_table import row_table
from labelprobe.reporting.sections.about import INTERVALS, about_section, name_of
from labelprobe.reporting.sections.comparisons import difference_table, uneven_blocks
from labelprobe.reporting.sections.judges_answer import judges_answer
from labelprobe.reporting.sections.left_out import (
    left_out,
    model_labels_warning,
    one_class_warning,
    skipped_rows_warning,
)
from labelprobe.reporting.sections.scores import matrix_blocks, prediction_sheet

_SCORES = ("macro_f1", "balanced_accuracy", "accuracy", "precision", "recall", "f1", "auc")


def present(results: Results, records: Records) -> Page:
    """Add the records of each run's scores and of their paired differences, and lay out the report."""
    add_all_scores(results, records)
    tables = add_judge_comparisons(records, results, _table)
    runs = results.run.info["runs"]
    warnings = [Prose(text, "warning") for text in results.run.info["warnings"]]
    overview = [
        *warnings,
        *matrix_blocks(results, tables),
        *uneven_blocks(tables),
        *skipped_rows_warning(results, tables),
        *one_class_warning(results.judged),
        *model_labels_warning(results.judged),
        *_seed_warning(results, tables),
        difference_table(tables),
        *left_out(results, records),
    ]
    sections = [Section("Side by side", overview), Section("Every score", list(_score_tables(tables)))]
    answer = judges_answer("Which of the runs does best?", results, records, tables, with_slices=False)
    return Page(
        f"{listing(runs, 4)} side by side",
        replace(answer, texts=None),
        [*sections, about_section(results)],
        {"predictions": prediction_sheet(results)},
        weighs_samples=True,
        rows=row_table(results, results.first_seeds()),
        methods=[
            f"The {len(runs)} runs were compared on the rows that all of them have, by paired differences.",
            *(
                f"In {name}, rows that were {listing(run['negative'])} were scored as negative."
                for name, run in runs.items()
                if run["negative"]
            ),
        ],
    )


def _table(records: Records, results: Results, corpus: Corpus) -> SideBySide:
    """A column for each single judge, and one of means for each arm of a study."""
    in_arms = [judged for judged in results.judged if "arm" in results.judges[judged.judge]]
    alone = [judged for judged in results.judged if "arm" not in results.judges[judged.judge]]
    columns = [
        *SideBySide.of_judges(records, replace(results, judged=alone), corpus).columns,
        *add_means(records, replace(results, judged=in_arms), corpus),
    ]
    return SideBySide(corpus, columns)


def _seed_warning(results: Results, tables: Mapping[str, SideBySide]) -> Iterator[Prose]:
    """A warning that names the fine-tuned models which stand with one seed."""
    columns = [column for table in tables.values() for column in table.columns]
    fitted_once = {column.name for column in columns if len(column.fits) == 1}
    tuned = [info.get("arm", name) for name, info in results.judges.items() if info.get("is_fine_tuned")]
    if names := [name for name in tuned if name in fitted_once]:
        yield Prose(
            f"With one seed ({listing(dict.fromkeys(names), 4)}), a difference holds for these very "
            "models. Another seed may reverse it, so to compare ways of training, train each with "
            "seeds=[0,1,2]",
            "warning",
        )


def _score_tables(tables: Mapping[str, SideBySide]) -> Iterator[Table]:
    """For each corpus and label set, a line for each run."""
    for corpus, table in tables.items():
        for labels in dict.fromkeys(column.labels for column in table.scored):
            columns = [column for column in table.scored if column.labels == labels]
            scores = [score for score in _SCORES if any(table.shown(column, score) for column in columns)]
            rows: list[Row] = []
            for column in columns:
                size = count((table.shown(column, "accuracy") or {}).get("n"))
                figures = [cell(table.shown(column, score)) for score in scores]
                rows.append([column.name, count(len(column.fits)), size, *figures])
            note = (
                f"A line with several fits is their mean, and their spread widens its intervals. {INTERVALS}"
            )
            yield Table(
                f"Scores on {corpus} under {labels}",
                ["run", "fits", "rows", *map(name_of, scores)],
                rows,
                note,
            )
