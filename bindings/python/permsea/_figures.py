"""Matplotlib figures, in the colours of the report. They only draw the numbers that they get."""

import textwrap
from collections.abc import Sequence
from typing import Any, cast

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

UP = "#b2182b"
DOWN = "#2166ac"
GREY = "#6b747e"
PALE = "#aeb5bd"
FAINT = "#d5d9de"


def _plain(text: str, width: int) -> str:
    """Wrapped to at most three lines. A dollar sign would start a formula."""
    spaced = textwrap.wrap(
        text.replace("_", "_\t"), width, expand_tabs=False, replace_whitespace=False, max_lines=3
    )
    return "\n".join(spaced).replace("\t", "").replace("$", r"\$")


def _statistics(row: Any) -> str:
    text = f"NES {row.nes:.2f}, p {row.pval:.2g}, padj {row.padj:.2g}".replace("nan", "NA")
    return text + (f", padj_robust {row.padj_robust:.2g}" if hasattr(row, "padj_robust") else "")


def _draw_set(sums: Axes, ticks: Axes, curve: pd.DataFrame, colour: str, lane: int) -> Line2D:
    running = np.concatenate([[0], curve["running_es"]])
    (line,) = sums.plot(running, color=colour, linewidth=1.6)
    leads = curve["in_leading_edge"].to_numpy()
    for genes, shade in ((curve["in_set"].to_numpy() & ~leads, PALE), (leads, colour)):
        ticks.vlines(
            np.flatnonzero(genes) + 1, -lane - 0.9, -lane - 0.1, color=shade, linewidth=0.7
        )
    return line


def _draw_scores(axes: Axes, scores: pd.Series, positive: str, negative: str) -> None:
    positions = np.arange(1, len(scores) + 1)
    axes.fill_between(positions, scores, color=PALE, linewidth=0)
    axes.set(xlim=(0, len(scores)), xlabel="Position in the ranked list", ylabel="Score")
    axes.text(0.03, 0.04, _plain(positive, 35), color=UP, transform=axes.transAxes, va="bottom")
    axes.text(
        0.97, 0.96, _plain(negative, 35), color=DOWN, transform=axes.transAxes, ha="right", va="top"
    )


def enrichment(
    rows: pd.DataFrame, curves: Sequence[pd.DataFrame], positive: str, negative: str
) -> Figure:
    count = len(curves)
    heights = [2.4, 0.15 + 0.15 * count, 1.1]
    legend_height = 0 if count == 1 else 0.4 * count
    figure, (sums, ticks, scores) = plt.subplots(
        3,
        sharex=True,
        height_ratios=heights,
        figsize=(6.2, sum(heights) + 1.2 + legend_height),
        layout="constrained",
    )
    sums.axhline(0, color=GREY, linewidth=0.8)
    lines, labels = [], []
    row: Any
    for lane, (row, curve) in enumerate(zip(rows.itertuples(), curves, strict=True)):
        colour = f"C{lane}" if count > 1 else DOWN if row.es < 0 else UP
        lines.append(_draw_set(sums, ticks, curve, colour, lane))
        labels.append(f"{_plain(row.set, 65)}\n{_statistics(row)}")
    if count == 1:
        sums.set_title(labels[0], fontsize="medium")
    else:
        sums.legend(
            lines, labels, loc="lower left", bbox_to_anchor=(0, 1), frameon=False, fontsize="small"
        )
    sums.set_ylabel("Running enrichment score")
    ticks.set(ylim=(-count, 0), yticks=[])
    ticks.set_ylabel("Genes", rotation=0, ha="right", va="center")
    ticks.spines[:].set_visible(False)
    _draw_scores(scores, curves[0]["score"], positive, negative)
    for axes in (sums, ticks):
        axes.tick_params(bottom=False)
        axes.spines["bottom"].set_visible(False)
    for axes in (sums, scores):
        axes.spines[["top", "right"]].set_visible(False)
    return figure


def _bars(rows: pd.DataFrame, column: str, level: float, axes: Axes | None) -> Axes:
    """The first row is at the bottom."""
    names = [_plain(name, 55) for name in rows["set"]]
    if axes is None:
        pitch = 0.1 + 0.14 * max(name.count("\n") + 1 for name in names)
        _, axes = plt.subplots(figsize=(8, 1.3 + pitch * len(rows)), layout="constrained")
    colours = np.where(rows[column] < 0, DOWN, UP)
    deciding = "padj_robust" if "padj_robust" in rows else "padj"
    others = np.where(rows["padj"] <= level, FAINT, "white")
    fills = np.where(rows[deciding] <= level, colours, others)
    places = np.arange(len(rows))
    axes.barh(places, rows[column], height=0.7, color=fills, edgecolor=colours)
    axes.axvline(0, color=GREY, linewidth=0.8)
    axes.set_yticks(places, names, fontsize="small")
    axes.set_ylim(-0.6, len(rows) - 0.4)
    axes.tick_params(left=False)
    axes.spines[["left", "top", "right"]].set_visible(False)
    title = _plain(rows["contrast"].iloc[0], 40)
    grey = f"; grey ones, only padj ≤ {level}" * (FAINT in fills)
    axes.set_title(f"{title}\nFilled bars have {deciding} ≤ {level}{grey}", fontsize="medium")
    return axes


def best_sets(
    rows: pd.DataFrame, positive: str, negative: str, level: float, axes: Axes | None
) -> Figure:
    axes = _bars(rows.sort_values("nes"), "nes", level, axes)
    axes.set_xlabel(_plain(f"NES (positive: {positive}; negative: {negative})", 45))
    return cast(Figure, axes.figure)


def best_overlaps(rows: pd.DataFrame, level: float, axes: Axes | None) -> Figure:
    rows = rows.iloc[::-1]
    axes = _bars(rows, "overlap", level, axes)
    places = np.arange(len(rows))
    axes.vlines(rows["expected"], places - 0.45, places + 0.45, color="black")
    axes.set_xlabel("Genes of the list in the set (black: expected by chance)")
    return cast(Figure, axes.figure)
