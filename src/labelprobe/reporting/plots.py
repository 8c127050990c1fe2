"""Dots and bars with intervals, counts, beeswarms and distributions."""

from collections.abc import Mapping, Sequence
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from labelprobe.metrics.records import Record
from labelprobe.reporting.figures import BLUE, GREY, ORANGE, PALE, height_of, label
from labelprobe.reporting.page import Figure, is_defined

MAX_SWARM_ROWS = 2000
MAX_DOTS = 12
"""More would push the answer's picture off the first screen."""
_MARKERS = (("o", BLUE), ("s", ORANGE), ("^", "white"), ("D", GREY), ("v", PALE), ("P", "black"))

Estimates = Mapping[str, Record | None]
"""By the name of each line of a plot."""


def dots(
    name: str,
    caption: str,
    axis: str,
    series: Mapping[str, Estimates],
    line: tuple[str, float] | None = None,
    most: int = MAX_DOTS,
) -> Figure | None:
    """Each estimate as a dot on its interval, from the top; None if none is defined.

    Several `series` get a shape each. `line` is a named value to hold them against.
    """
    titles = list(
        dict.fromkeys(title for each in series.values() for title in each if is_defined(each[title]))
    )
    if not titles:
        return None
    if len(titles) > most or len(series) > len(_MARKERS):
        caption += " Only the first are shown."
    titles = titles[:most]
    series = dict(islice(series.items(), len(_MARKERS)))
    if any((record or {}).get("low") is not None for each in series.values() for record in each.values()):
        caption += " Lines are 95% intervals."

    def draw(canvas: Any) -> None:
        down = [label(title, 24, 1 if len(titles) > MAX_DOTS else 2) for title in titles]
        keys = len(series) * (len(series) > 1) + bool(line and line[0])
        canvas.set_figheight(0.55 + 0.13 * -(-keys // 2) + height_of(down, 0.1 + 0.07 * len(series)))
        axes = canvas.subplots()
        if line:
            axes.axvline(line[1], color=GREY, linestyle=":", linewidth=0.9, label=label(line[0], 26, 1))
        for place, ((key, estimates), (marker, colour)) in enumerate(
            zip(series.items(), _MARKERS, strict=False)
        ):
            offset = 0.7 * ((place + 0.5) / len(series) - 0.5)
            drawn = {
                y + offset: each for y, title in enumerate(titles) if is_defined(each := estimates.get(title))
            }
            _whiskers(axes, drawn)
            style = {"color": colour, "markeredgecolor": "black", "markeredgewidth": 0.4, "markersize": 4.5}
            named = (
                f" {label(key, 26, 1)}" if len(series) > 1 else None
            )  # matplotlib hides a name with _ first.
            axes.plot([each["value"] for each in drawn.values()], list(drawn), marker, label=named, **style)
        axes.set_yticks(range(len(titles)), down)
        axes.set(xlabel=label(axis, 30), ylim=(len(titles) - 0.5, -0.5))
        axes.locator_params("x", nbins=4)
        axes.grid(axis="x", color=PALE, linewidth=0.5)
        if keys:
            canvas.legend(loc="outside upper center", ncols=2)

    return Figure(name, caption, draw)


def _whiskers(axes: Any, by_height: Mapping[Any, Record]) -> None:
    ends = [
        (y, record["low"], record["high"]) for y, record in by_height.items() if record["low"] is not None
    ]
    if ends:
        axes.hlines(*zip(*ends, strict=True), color="black", linewidth=0.8)


def counts(name: str, caption: str, axis: str, sizes: Mapping[str, int]) -> Figure:
    """A bar for each count, from the top."""
    if len(sizes) > MAX_DOTS:
        caption += " Only the first are shown."
    shown = dict(islice(sizes.items(), MAX_DOTS))

    def draw(canvas: Any) -> None:
        down = [label(title, 24, 2) for title in shown]
        canvas.set_figheight(0.5 + height_of(down, 0.2))
        axes = canvas.subplots()
        axes.bar_label(
            axes.barh(range(len(shown)), list(shown.values()), 0.65, color=BLUE), fmt="{:,.0f}", padding=2
        )
        axes.set_yticks(range(len(shown)), down)
        axes.set(xlabel=axis, ylim=(len(shown) - 0.5, -0.5), xlim=(0, 1.3 * max([1, *shown.values()])))
        axes.locator_params("x", nbins=3, integer=True)

    return Figure(name, caption, draw)


def bars(
    name: str, caption: str, axis: str, items: Sequence[tuple[str, Record, str]], key: Mapping[str, str]
) -> Figure:
    """A horizontal bar for each (name, record, kind), from the top. `key` has each kind's colour."""

    def draw(canvas: Any) -> None:
        down = [label(title, 22, 1) for title, _, _ in items]
        canvas.set_figheight(0.7 + height_of(down, 0.14))
        axes = canvas.subplots()
        records = [record for _, record, _ in items]
        for kind, colour in key.items():
            positions = [y for y, (_, _, item_kind) in enumerate(items) if item_kind == kind]
            if positions:
                widths = [records[y]["value"] for y in positions]
                axes.barh(
                    positions,
                    widths,
                    0.72,
                    color=colour,
                    edgecolor=GREY,
                    linewidth=0.3,
                    label=label(kind, 22, 1),
                )
        _whiskers(axes, dict(enumerate(records)))
        axes.axvline(0, color=GREY, linewidth=0.8)
        axes.set_yticks(range(len(items)), down)
        axes.locator_params("x", nbins=4)
        axes.set(xlabel=axis, ylim=(len(items) - 0.4, -0.6))
        if items:
            canvas.legend(loc="outside upper center", ncols=len(key))

    return Figure(name, caption, draw)


def beeswarm(name: str, caption: str, features: pd.DataFrame, values: pd.DataFrame) -> Figure:
    """A swarm of SHAP values for each column of `values`, coloured by how much of the cue each text has.

    shap's own plot is not used, because it draws on pyplot's shared figure, and at random.
    """

    def draw(canvas: Any) -> None:
        from matplotlib.colors import LinearSegmentedColormap

        canvas.set_figheight(1.1 + 0.17 * values.shape[1])
        axes = canvas.subplots()
        rng = np.random.default_rng(0)
        rows = rng.permutation(len(values))[:MAX_SWARM_ROWS]
        colours = LinearSegmentedColormap.from_list("cue", [BLUE, ORANGE])
        for y, cue in enumerate(values):
            x = values[cue].to_numpy()[rows]
            ranks = rankdata(features[cue].to_numpy()[rows])
            bins = np.digitize(x, np.histogram_bin_edges(x, 40))
            bin_sizes = np.bincount(bins)
            density = np.sqrt(bin_sizes[bins] / bin_sizes.max())
            jitter = 0.4 * density * rng.uniform(-1, 1, len(x))
            shades = (ranks - ranks.min()) / max(1, np.ptp(ranks))
            style = {"s": 2, "cmap": colours, "vmin": 0, "vmax": 1, "linewidths": 0, "rasterized": True}
            swarm = axes.scatter(x, y + jitter, c=shades, **style)
        axes.axvline(0, color=GREY, linewidth=0.8)
        axes.set_yticks(range(values.shape[1]), [label(cue, 20, 1) for cue in values])
        axes.set(xlabel="SHAP value (log-odds)", ylim=(values.shape[1] - 0.4, -0.6))
        scale = canvas.colorbar(
            swarm, ax=axes, aspect=40, location="bottom", label="how much of the cue the text has"
        )
        scale.set_ticks([0, 1], labels=["least", "most"])

    return Figure(name, caption, draw)


def distributions(name: str, caption: str, axis: str, samples: Sequence[tuple[str, np.ndarray]]) -> Figure:
    """A box over a histogram for each sample of values from 0 to 1. Those of the originals are orange."""

    def draw(canvas: Any) -> None:
        canvas.set_figheight(0.5 + 0.35 * len(samples))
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
            axes.plot(middle, y + 0.1, "o", color="white", markeredgecolor="black", markersize=3.5)
        axes.set_yticks(range(len(samples)), [label(title, 20, 2) for title, _ in samples])
        axes.set(xlabel=axis, xlim=(-0.01, 1.01), ylim=(len(samples) - 0.65, -0.8))

    return Figure(name, caption, draw)
