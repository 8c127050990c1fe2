"""Bars with intervals, beeswarms and distributions."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from labelprobe.metrics.records import Record
from labelprobe.reporting.figures import BLUE, GREY, ORANGE, label
from labelprobe.reporting.page import Figure

MAX_SWARM_ROWS = 2000


def bars(
    name: str, caption: str, axis: str, items: Sequence[tuple[str, Record, str]], key: Mapping[str, str]
) -> Figure:
    """A horizontal bar for each (name, record, kind), from the top. `key` has each kind's colour."""

    def draw(canvas: Any) -> None:
        canvas.set_size_inches(6.8, 1.1 + 0.23 * len(items))
        axes = canvas.subplots()
        records = [record for _, record, _ in items]
        for kind, colour in key.items():
            positions = [y for y, (_, _, item_kind) in enumerate(items) if item_kind == kind]
            if positions:
                widths = [records[y]["value"] for y in positions]
                axes.barh(positions, widths, 0.72, color=colour, label=label(kind, 40))
        for y, record in enumerate(records):
            if record["low"] is not None:
                axes.hlines(y, record["low"], record["high"], color="black", linewidth=1)
        axes.axvline(0, color=GREY, linewidth=0.8)
        axes.set_yticks(range(len(items)), [label(title, 60) for title, _, _ in items])
        axes.set(xlabel=axis, ylim=(len(items) - 0.4, -0.6))
        if items:
            canvas.legend(loc="outside upper center", ncols=len(key), frameon=False)

    return Figure(name, caption, draw)


def beeswarm(name: str, caption: str, features: pd.DataFrame, values: pd.DataFrame) -> Figure:
    """A swarm of SHAP values for each column of `values`, coloured by how much of the cue each text has.

    shap's own plot is not used, because it draws on pyplot's shared figure, and at random.
    """

    def draw(canvas: Any) -> None:
        from matplotlib.colors import LinearSegmentedColormap

        canvas.set_size_inches(6.8, 0.9 + 0.27 * values.shape[1])
        axes = canvas.subplots()
        rng = np.random.default_rng(0)
        rows = rng.permutation(len(values))[:MAX_SWARM_ROWS]
        colours = LinearSegmentedColormap.from_list("cue", [BLUE, "#c9c3bd", ORANGE])
        for y, cue in enumerate(values):
            x = values[cue].to_numpy()[rows]
            ranks = rankdata(features[cue].to_numpy()[rows])
            bins = np.digitize(x, np.histogram_bin_edges(x, 40))
            bin_sizes = np.bincount(bins)
            density = np.sqrt(bin_sizes[bins] / bin_sizes.max())
            jitter = 0.4 * density * rng.uniform(-1, 1, len(x))
            shades = (ranks - ranks.min()) / max(1, np.ptp(ranks))
            style = {"s": 5, "cmap": colours, "vmin": 0, "vmax": 1, "linewidths": 0, "rasterized": True}
            dots = axes.scatter(x, y + jitter, c=shades, **style)
        axes.axvline(0, color=GREY, linewidth=0.8)
        axes.set_yticks(range(values.shape[1]), [label(cue, 60) for cue in values])
        axes.set(xlabel="SHAP value (log-odds)", ylim=(values.shape[1] - 0.4, -0.6))
        scale = canvas.colorbar(dots, ax=axes, aspect=50, label="how much of the cue the text has")
        scale.set_ticks([0, 1], labels=["least", "most"])

    return Figure(name, caption, draw)


def distributions(name: str, caption: str, axis: str, samples: Sequence[tuple[str, np.ndarray]]) -> Figure:
    """A box over a histogram for each sample of values from 0 to 1. Those of the originals are orange."""

    def draw(canvas: Any) -> None:
        canvas.set_size_inches(6.8, min(30, 0.8 + 0.55 * len(samples)))
        axes = canvas.subplots()
        for y, (title, values) in enumerate(samples):
            heights, edges = np.histogram(values, 40, (0, 1))
            tops = y - 0.65 * heights / max(1, heights.max())
            axes.stairs(
                tops,
                edges,
                baseline=y,
                fill=True,
                color=ORANGE if title.splitlines()[-1] == "original" else BLUE,
                alpha=0.75,
            )
            low, middle, high = np.quantile(values, [0.25, 0.5, 0.75])
            axes.plot([low, high], [y + 0.1] * 2, color="black", linewidth=2, solid_capstyle="butt")
            axes.plot(middle, y + 0.1, "o", color="white", markeredgecolor="black", markersize=5)
        axes.set_yticks(range(len(samples)), [label(title, 30) for title, _ in samples])
        axes.set(xlabel=axis, xlim=(-0.01, 1.01), ylim=(len(samples) - 0.65, -0.8))

    return Figure(name, caption, draw)
