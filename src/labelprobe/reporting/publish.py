"""Writing a run's figures and report in every format, and printing its headline."""

from collections.abc import Iterable
from pathlib import Path

from labelprobe.files import write_json, write_text
from labelprobe.metrics.records import Records
from labelprobe.reporting.figures import save_figures
from labelprobe.reporting.html import render_html
from labelprobe.reporting.latex import render_latex
from labelprobe.reporting.page import Page, Prose, Table
from labelprobe.reporting.spreadsheet import write_tables
from labelprobe.store.record import Finding
from labelprobe.terminal import show, show_table


def publish(page: Page, records: Records, folder: Path) -> None:
    """Write the figures and the report, in every format, into an empty folder."""
    write_json(folder / "metrics.json", list(records))
    (folder / "figures").mkdir()
    write_text(folder / "report.html", render_html(page, save_figures(page, folder / "figures")))
    write_text(folder / "tables.tex", render_latex(page))
    write_tables(page, records, folder / "tables.xlsx")
    for name, content in page.json_files.items():
        write_json(folder / name, content)


def findings_of(page: Page) -> list[Finding]:
    """What the terminal and a notebook show of a report: its findings, warnings and headline tables."""
    findings: list[Finding] = []
    for block in page.blocks():
        if isinstance(block, Prose) and block.tone != "plain":
            findings.append({"text": block.text, "is_warning": block.tone == "warning"})
        elif isinstance(block, Table) and block.headline and block.rows:
            header = ["\n".join(filter(None, path)) for path in block.paths()]
            rows = [[f"{cell.text}\n{cell.detail}".strip() for cell in row] for row in block.cells()]
            findings.append({"title": block.title, "header": header, "rows": rows})
    return findings


def print_findings(findings: Iterable[Finding], report: Path) -> None:
    """Print a run's findings, warnings and headline tables, and then where its report is."""
    for finding in findings:
        if "text" not in finding:
            show_table(finding["title"], finding["header"], finding["rows"])
        elif finding["is_warning"]:
            show(f"\nWarning: {finding['text']}")
        else:
            show(f"\n{finding['text']}")
    show(f"\nReport: {report}")
