"""Writing a run's figures and report in every format, and printing its headline."""

from pathlib import Path

from labelprobe.files import replacing, write_json, write_text
from labelprobe.metrics.records import Records
from labelprobe.reporting.figures import save_figures
from labelprobe.reporting.html import render_html
from labelprobe.reporting.latex import render_latex
from labelprobe.reporting.page import Page, Prose, Table
from labelprobe.reporting.spreadsheet import write_tables
from labelprobe.terminal import show, show_table


def publish(page: Page, records: Records, out: Path) -> None:
    write_json(out / "metrics.json", list(records))
    with replacing(out / "figures") as folder:
        folder.mkdir()
        html = render_html(page, save_figures(page, folder))
    write_text(out / "report.html", html)
    write_text(out / "tables.tex", render_latex(page))
    write_tables(page, records, out / "tables.xlsx")


def print_headline(page: Page, out: Path) -> None:
    for block in page.blocks():
        if isinstance(block, Prose) and block.tone != "plain":
            show(f"\n{'Warning: ' * (block.tone == 'warning')}{block.text}")
        elif isinstance(block, Table) and block.headline and block.rows:
            header = ["\n".join(filter(None, path)) for path in block.paths()]
            rows = [[f"{cell.text}\n{cell.detail}".strip() for cell in row] for row in block.cells()]
            show_table(block.title, header, rows)
    show(f"\nReport: {out / 'report.html'}")
