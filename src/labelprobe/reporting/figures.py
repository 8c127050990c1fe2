"""The plots that reports share, and saving them."""

import re
import warnings
from collections.abc import Sequence
from pathlib import Path
from textwrap import fill
from typing import Any

import numpy as np

from labelprobe.metrics.records import Record
from labelprobe.reporting.page import Figure, Page, number
from labelprobe.terminal import printable

BLUE = "#2f6690"
ORANGE = "#c8553d"
GREY = "#6b7280"
_STYLE: Any = {
    "text.parse_math": False,  # A name such as $x$ stays text.
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "pdf.fonttype": 42,
}


def label(text: str, width: int = 24) -> str:
    """A name from the data, made printable, shortened and wrapped so that it fits on an axis."""
    lines = printable(text).split("\n")[:4]
    return "\n".join(fill(line[:120], width) for line in lines)


def save_figures(page: Page, folder: Path) -> dict[int, Path]:
    """Write each figure as PNG and PDF, and return the PNG's path by the figure's `id`."""
    from matplotlib import rc_context
    from matplotlib.figure import Figure as Canvas

    saved: dict[int, Path] = {}
    for figure in page.blocks():
        if isinstance(figure, Figure):
            stem = re.sub(r"[^\w-]+", "-", figure.name).strip("-")[:80]
            if (folder / f"{stem}.png").exists():
                stem += f"-{len(saved) + 1}"
            with rc_context(_STYLE), warnings.catch_warnings():
                warnings.filterwarnings("ignore", "Glyph .* missing")
                canvas = Canvas(layout="constrained")
                figure.draw(canvas)
                canvas.savefig(folder / f"{stem}.pdf", metadata={"CreationDate": None})
                canvas.savefig(folder / f"{stem}.png", dpi=160)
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
    """A grid of shaded cells that show their values. Limits on both sides of zero give a diverging scale."""

    def draw(canvas: Any) -> None:
        canvas.set_size_inches(min(22, 2.4 + 1.15 * len(columns)), min(30, 0.9 + 0.45 * len(rows)))
        axes = canvas.subplots()
        low, high = limits
        axes.imshow(
            np.array(values, dtype=float),
            cmap="RdBu" if low < 0 else "Blues",
            vmin=low,
            vmax=high,
            aspect="auto",
        )
        axes.set_xticks(range(len(columns)), [label(column, 18) for column in columns])
        axes.set_yticks(range(len(rows)), [label(row, 40) for row in rows])
        axes.tick_params(length=0, labeltop=True, labelbottom=False)
        axes.spines[:].set_visible(False)
        palest = max(low, 0)
        for y, row in enumerate(values):
            for x, value in enumerate(row):
                dark = value is not None and abs(value - palest) > 0.6 * (high - palest)
                axes.text(
                    x,
                    y,
                    number(value),
                    ha="center",
                    va="center",
                    color="white" if dark else "black",
                    in_layout=False,
                )

    return Figure(name, caption, draw)


def loss_curve(history: Sequence[dict[str, float]], best_epoch: int | None) -> Figure:
    """The training and validation loss by epoch, with a line at the epoch that was kept."""

    def draw(canvas: Any) -> None:
        canvas.set_size_inches(6.4, 2.8)
        axes = canvas.subplots()
        for key, name, style in (
            ("loss", "training", {"color": BLUE}),
            ("validation_loss", "validation", {"color": ORANGE, "marker": "o"}),
        ):
            points = [(entry["epoch"], entry[key]) for entry in history if key in entry]
            if points:
                axes.plot(*zip(*points, strict=True), label=name, **style)
        if best_epoch:
            axes.axvline(best_epoch, color=GREY, linestyle=":", label="epoch kept")
        axes.set(xlabel="epoch", ylabel="loss")
        axes.set_ylim(bottom=0)
        axes.legend(frameon=False)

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
        canvas.set_size_inches(6.4, 3.2)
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
                colour = GREY
            level = base + sign * record["value"]
            whisker = [base + sign * record[key] for key in ("low", "high") if record[key] is not None]
            axes.bar(x, level - base, 0.6, bottom=base, color=colour)
            if whisker:
                axes.vlines(x, *whisker, color="black", linewidth=1)
            if x < len(bars) - 1:
                axes.hlines(level, x - 0.3, x + 1.3, color=GREY, linewidth=0.6)
            text = number(record["value"], signed=is_step)
            axes.annotate(
                text, (x, max(base, level, *whisker)), (0, 3), textcoords="offset points", ha="center"
            )
        axes.set_xticks(range(len(bars)), [label(title, 15) for title, _ in bars])
        axes.set(ylabel=score, ylim=(0, max(1.0, axes.get_ylim()[1]) + 0.06))

    return Figure(name, caption, draw)
