"""Markdown tables and SVG plots."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import matplotlib
from matplotlib.figure import Figure

OURS, THEIRS = "#0072b2", "#999999"


def figures(value: float) -> str:
    """Three significant digits, without an exponent."""
    value = float(f"{value:.3g}")
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def processor() -> str:
    model = re.search(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    return f"{model[1] if model else 'unknown processor'}, {os.cpu_count()} cores"


@dataclass
class Page:
    """NAME.md and NAME.svg. Text is written as it comes, so a run cut short leaves its rows."""

    folder: Path
    name: str
    lines: list[str] = field(default_factory=list)

    def _add(self, line: str) -> None:
        print(line, flush=True)
        self.lines.append(line)
        (self.folder / f"{self.name}.md").write_text("\n".join(self.lines).strip() + "\n")

    def text(self, paragraph: str) -> None:
        self._add("\n" + paragraph)

    def table(self, *headings: str) -> None:
        self._add("")
        self.row(*headings)
        self._add("|---" * len(headings) + "|")

    def row(self, *cells: object) -> None:
        self._add("| " + " | ".join(map(str, cells)) + " |")

    def plot(self, figure: Figure, caption: str) -> None:
        with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "permsea"}):
            figure.savefig(self.folder / f"{self.name}.svg", metadata={"Date": None})
        self.text(f"![{caption}]({self.name}.svg)")

    def bars(self, bars: Sequence[tuple[str, float, str]], unit: str, log: bool = True) -> None:
        """Plots (label, value, colour) from top to bottom."""
        if not bars:
            return
        labels, values, colours = zip(*bars, strict=True)
        figure = Figure(figsize=(8, 0.9 + 0.3 * len(bars)), layout="constrained")
        axes = figure.subplots()
        drawn = axes.barh(range(len(bars)), values, color=colours, tick_label=labels, log=log)
        axes.bar_label(drawn, [figures(value) for value in values], padding=3)
        axes.margins(x=0.15)
        axes.invert_yaxis()
        axes.set_xlabel(unit)
        axes.spines[["top", "right"]].set_visible(False)
        self.plot(figure, unit)
