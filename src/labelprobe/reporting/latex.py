"""The report's tables as booktabs floats."""

from collections.abc import Iterable

from labelprobe.reporting.page import Cell, Page, Table
from labelprobe.terminal import printable

_ESCAPES = str.maketrans(
    {
        **{mark: f"\\{mark}" for mark in "&%$#_{}"},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        # After a line break, these two would be read as its arguments.
        "[": "{[}",
        "*": "{*}",
        "–": "--",
        "±": r"$\pm$",
    }
)


def escape(text: str) -> str:
    """Text on one line, with LaTeX's special characters escaped."""
    return printable(" ".join(text.split())).translate(_ESCAPES)


def render_latex(page: Page) -> str:
    """The page's tables as LaTeX, except those that hold words of the corpus."""
    head = "% Needs \\usepackage{booktabs,graphicx}. Names in Hebrew need XeLaTeX or LuaLaTeX.\n"
    floats = [_table(table) for table in page.tables() if not table.sensitive]
    # LaTeX can hold only so many floats at once, so each is set before the next.
    return head + "\\clearpage\n".join(floats)


def _cell(cell: Cell) -> str:
    if not cell.detail:
        return escape(cell.text)
    return f"{escape(cell.text)} {{\\scriptsize ({escape(cell.detail)})}}"


def _heading(name: str, span: int) -> str:
    if span > 1:
        return f"\\multicolumn{{{span}}}{{c}}{{{escape(name)}}}"
    return escape(name)


def _line(cells: Iterable[str]) -> str:
    return " & ".join(cells) + r" \\"


def _table(table: Table) -> str:
    lines = []
    for level in table.levels():
        lines.append(_line(_heading(name, span) for name, span in level))
    lines.append(r"\midrule")
    for row in table.cells():
        lines.append(_line(map(_cell, row)))
    caption = escape(f"{table.title}. {table.note}")
    columns = "".join("r" if numeric else "l" for numeric in table.numeric())
    return "\n".join(
        [
            "\\begin{table}[tbp]\n\\centering",
            f"\\caption{{{caption}}}",
            r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
            f"\\begin{{tabular}}{{{columns}}}\n\\toprule",
            *lines,
            "\\bottomrule\n\\end{tabular}}\n\\end{table}\n",
        ]
    )
