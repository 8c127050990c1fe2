"""Writing a run's figures and report in every format."""

from dataclasses import replace
from pathlib import Path

from anyascii import anyascii

from labelprobe.errors import listing
from labelprobe.files import write_json, write_text
from labelprobe.metrics.records import Records
from labelprobe.metrics.results import Results
from labelprobe.metrics.samples import samples_in
from labelprobe.reporting import latex
from labelprobe.reporting.figures import save_figures
from labelprobe.reporting.file_names import distinct_stems
from labelprobe.reporting.html import render_html
from labelprobe.reporting.methods import methods_of
from labelprobe.reporting.page import Page, Table
from labelprobe.reporting.references import as_latex, as_plain, bibtex
from labelprobe.reporting.spreadsheet import write_csv, write_tables
from labelprobe.store.manifest import REPORT_FOLDERS


def publish(page: Page, records: Records, results: Results, folder: Path) -> None:
    """Write the figures and the report, in every format, into an empty folder."""
    write_json(folder / "metrics.json", list(records))
    for name in REPORT_FOLDERS:
        (folder / name).mkdir()
    methods = methods_of(page, records, results)
    _write(folder / "paper" / "methods.txt", f"{as_plain(methods)}\n")
    _write(folder / "paper" / "methods.tex", f"{latex.HEAD}{as_latex(methods)}\n")
    _write(folder / "paper" / "references.bib", bibtex(methods))
    figures = save_figures(page, folder / "figures")
    table_names = _write_each_table(page, results, folder)
    write_text(folder / "report.html", render_html(page, figures, table_names, as_plain(methods)))
    write_tables(page, records, folder / "tables.xlsx")
    for name, content in page.json_files.items():
        write_json(folder / name, content)


def _write(path: Path, text: str) -> None:
    path.write_text(text, encoding="utf-8")


def _saying_what_is_weighted(table: Table, page: Page, results: Results) -> Table:
    """A table that is copied out of its report must say for itself that its figures are estimates."""
    if not page.weighs_samples or not any(cell.ends for row in table.cells() for cell in row):
        return table
    samples = [labels.name for corpus in results.corpora.values() for labels in samples_in(corpus)]
    if not samples:
        return table
    remark = f"Figures against {listing(samples)} are weighted estimates from a stratified sample."
    return replace(table, note=f"{table.note} {remark}".strip())


def _write_each_table(page: Page, results: Results, folder: Path) -> dict[int, str]:
    """Write each table's CSV and LaTeX, and `tables.tex`. Returns each one's name by its `id`."""
    tables = page.tables()
    names = distinct_stems((anyascii(table.title).lower().replace("_", "-") for table in tables), longest=48)
    covered = f"The run covers n = {sum(map(len, results.corpora.values())):,} rows."
    together = []
    for table, name in zip(tables, names, strict=True):
        floats = latex.render_table(_saying_what_is_weighted(table, page, results), name, covered)
        _write(folder / "tables" / f"{name}.tex", latex.HEAD + floats)
        write_csv(table, folder / "tables" / f"{name}.csv")
        if not table.sensitive:
            together.append(floats)
    # LaTeX can hold only so many floats at once, so each table is set before the next.
    write_text(folder / "tables.tex", latex.HEAD + "\\clearpage\n".join(together))
    return dict(zip(map(id, tables), names, strict=True))
