"""What the terminal and a notebook show of a report."""

from collections.abc import Sequence
from pathlib import Path

from labelprobe.reporting.page import Page, Prose, Table
from labelprobe.store.record import Finding
from labelprobe.terminal import show, show_table, show_wrapped


def findings_of(page: Page) -> list[Finding]:
    """A report's answer and warnings, and then its findings and headline tables."""
    answer = page.answer
    findings: list[Finding] = [{"question": answer.question, "text": answer.text, "is_warning": False}]
    findings += ({"text": text, "is_warning": True} for text in page.warnings())
    for block in (block for section in page.evidence() for block in section.blocks):
        if isinstance(block, Prose) and block.tone == "finding":
            findings.append({"text": block.text, "is_warning": False})
        elif isinstance(block, Table):
            header = ["\n".join(filter(None, path)) for path in block.paths()]
            rows = [[f"{cell.text}\n{cell.detail}".strip() for cell in row] for row in block.cells()]
            findings.append(
                {"title": block.title, "header": header, "rows": rows, "names": block.name_columns()}
            )
    return findings


def print_findings(findings: Sequence[Finding], report: Path) -> None:
    """Print the evidence, and then the answer and its warnings, which so stay on the screen."""
    answer, *others = findings
    for finding in others:
        if "text" not in finding:
            show_table(finding["title"], finding["header"], finding["rows"], finding["names"])
        elif not finding["is_warning"]:
            show_wrapped(f"\n{finding['text']}")
    show_wrapped(f"\n{answer['question']}\n{answer['text']}")
    for finding in others:
        if finding.get("is_warning"):
            show_wrapped(f"\nWarning: {finding['text']}")
    show(f"\nReport: {report}")
