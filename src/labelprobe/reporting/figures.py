"""Saving figures, and the plots of grids, losses and drops.

Each is drawn at the width of one column of a paper, in colours that stay apart in grey.
"""

import warnings
from collections.abc import Sequence
from pathlib import Path
from textwrap import wrap
from typing import Any

import numpy as np

from labelprobe.metrics.records import Record
from labelprobe.reporting.file_names import distinct_stems
from labelprobe.reporting.page import UNDEFINED, Figure, Page
from labelprobe.terminal import printable

BLUE = "#1f4e79"
ORANGE = "#eb9a4d"
GREY = "#6b7280"
PALE = "#dde1e6"
COLUMN_INCHES = 3.03
LINE_INCHES = 0.115
"""The height of a line of type."""
_STYLE: Any = {
    "text.parse_math": False,  # A name such as $x$ stays text.
    "font.size": 7,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.6,
    "legend.frameon": False,
    "legend.columnspacing": 1,
    "legend.handletextpad": 0.4,
    "legend.handlelength": 1.2,
    "pdf.fonttype": 42,
}
_MOST_COLUMNS_ACROSS = 4
_MOST_COLUMNS_WITH_VALUES = 7


def label(text: str, width: int = 24, lines: int = 3) -> str:
    """A name from the data, made printable and wrapped so that it fits on an axis.

    A name that is too long loses its middle, as names often differ only at their ends.
    """
    parts = printable(text[:1000]).split("\n")[:lines]
    each = max(1, lines // len(parts))
    shown = []
    for part in parts:
        room = width * each
        while len(pieces := wrap(_shortened(part, room), width)) > each:
            room -= 1
        shown += pieces
    # With Hebrew names, "A to B" would otherwise be laid out from the right, and read as "B to A".
    return "\n".join(line if line.isascii() else f"\N{LEFT-TO-RIGHT MARK}{line}" for line in shown)


def _shortened(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: (most - 1) // 2]}…{text[len(text) - most // 2 :]}"


def height_of(labels: Sequence[str], least: float = 0.16) -> float:
    """The inches that an axis with these labels needs."""
    tallest = max((text.count("\n") + 1 for text in labels), default=1)
    return len(labels) * max(least, LINE_INCHES * tallest + 0.02)


def save_figures(page: Page, folder: Path) -> dict[int, Path]:
    """Write each figure as PNG and PDF, and return the PNG's path by the figure's `id`."""
    from matplotlib import rc_context
    from matplotlib.figure import Figure as Canvas

    saved: dict[int, Path] = {}
    figures = page.figures()
    for figure, stem in zip(figures, distinct_stems((each.name for each in figures), 80), strict=True):
        with rc_context(_STYLE), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing")
            canvas = Canvas((COLUMN_INCHES, 2), layout="constrained")
            figure.draw(canvas)
            canvas.savefig(folder / f"{stem}.pdf", metadata={"CreationDate": None}, dpi=300)
            canvas.set_layout_engine("none")  # It is laid out already.
            canvas.savefig(folder / f"{stem}.png", dpi=300)
        saved[id(figure)] = folder / f"{stem}.png"
    return saved


def heat_map(
    name: str,
    caption: str,
    rows: Sequence[str],
    columns: Sequence[str],
    values: Sequence[Sequence[float | None]],
    limits: tuple[float, float] = (0, 1),
) -> Figure:
    """A grid of shaded cells. They show their values if there is room, and else have a scale beside them."""

    def draw(canvas: Any) -> None:
        is_crowded = len(columns) > _MOST_COLUMNS_ACROSS
        down = [label(row, 20, 2 if len(rows) <= 16 or "\n" in row else 1) for row in rows]
        across = [label(column, 34 // len(columns) + 1, 4) for column in columns]
        if is_crowded:
            across = [
                label(column, 20, 2 if len(columns) <= _MOST_COLUMNS_WITH_VALUES else 1) for column in columns
            ]
        canvas.set_figheight((1.3 if is_crowded else 0.55) + height_of(down, 0.26 if len(rows) < 9 else 0))
        axes = canvas.subplots()
        low, high = limits
        image = axes.imshow(np.array(values, dtype=float), cmap="Blues", vmin=low, vmax=high, aspect="auto")
        axes.set_xticks(range(len(columns)), across, rotation=90 if is_crowded else 0)
        axes.set_yticks(range(len(rows)), down)
        axes.tick_params(length=0, labeltop=True, labelbottom=False, labelsize=6.5)
        axes.spines[:].set_visible(False)
        if len(columns) > _MOST_COLUMNS_WITH_VALUES:
            canvas.colorbar(image, ax=axes, location="bottom", aspect=40)
            return
        for y, row in enumerate(values):
            for x, value in enumerate(row):
                is_dark = value is not None and value - low > 0.6 * (high - low)
                style = {"color": "white" if is_dark else "black", "size": 6.5, "in_layout": False}
                axes.text(
                    x, y, UNDEFINED if value is None else f"{value:z.2f}", ha="center", va="center", **style
                )

    return Figure(name, caption, draw)


def loss_curve(history: Sequence[dict[str, float]], best_epoch: int | None) -> Figure:
    """The training and validation loss by epoch, with a line at the epoch that was kept."""

    def draw(canvas: Any) -> None:
        axes = canvas.subplots()
        for key, name, style in (
            ("loss", "training", {"color": BLUE}),
            (
                "validation_loss",
                "validation",
                {"color": ORANGE, "marker": "o", "linestyle": "--", "markersize": 4},
            ),
        ):
            points = [(entry["epoch"], entry[key]) for entry in history if key in entry]
            if points:
                axes.plot(*zip(*points, strict=True), label=name, **style)
        if best_epoch:
            axes.axvline(best_epoch, color=GREY, linestyle=":", label="epoch kept")
        axes.set(xlabel="epoch", ylabel="loss")
        axes.set_ylim(bottom=0)
        axes.legend()

    return Figure("loss", "Loss during training.", draw)


def waterfall(
    name: str,
    caption: str,
    score: str,
    start: tuple[str, Record],
    steps: Sequence[tuple[str, Record]],
    end: tuple[str, Record],
) -> Figure:
    """Bars that lead from one score to another by subtracting each step. Whiskers are the intervals."""

    def draw(canvas: Any) -> None:
        canvas.set_figheight(2.2)
        axes = canvas.subplots()
        bars = [start, *steps, end]
        level = 0.0
        for x, (_, record) in enumerate(bars):
            is_step = 0 < x < len(bars) - 1
            if is_step:
                base = level
                sign = -1
                colour = ORANGE if record["value"] > 0 else BLUE
            else:
                base = 0.0
                sign = 1
                colour = PALE
            level = base + sign * record["value"]
            whisker = [base + sign * record[key] for key in ("low", "high") if record[key] is not None]
            axes.bar(x, level - base, 0.6, bottom=base, color=colour, edgecolor=GREY, linewidth=0.4)
            if whisker:
                axes.vlines(x, *whisker, color="black", linewidth=1)
            if x < len(bars) - 1:
                axes.hlines(level, x - 0.3, x + 1.3, color=GREY, linewidth=0.6)
            text = f"{record['value']:z.2f}"
            if is_step:
                text = f"{'costs' if record['value'] >= 0 else 'gives'} {abs(record['value']):.2f}"
            axes.annotate(
                text, (x, max(base, level, *whisker)), (0, 3), textcoords="offset points", ha="center"
            )
        axes.set_xticks(range(len(bars)), [label(title, 10, 4) for title, _ in bars])
        axes.set(ylabel=score, ylim=(0, max(1.0, axes.get_ylim()[1]) + 0.06))

    return Figure(name, caption, draw)
