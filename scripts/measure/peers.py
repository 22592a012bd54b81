"""permsea beside the other programs that are installed, on the same inputs and the same core.

A peer's driver is run as `DRIVER METHOD FOLDER PERMUTATIONS OUT`, and writes a line to OUT for each
set: name, ES, p, the error of log2 p, and the seconds that the call took. Given only METHOD, it
prints the peer's version, or fails.
"""

import gzip
import math
import re
import shutil
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from .program import Permsea, Run
from .publish import OURS, THEIRS, Page, figures
from .timing import Host, MeasurementError, Timing, Words, marginal
from .workloads import GENERATED, REAL, analysis

# Peers round their weights and order tied genes in their own ways.
ES_TOLERANCE = 1e-3
SMALL_P = 1e-3
# (workload, permsea's flags) to the peers that compute that statistic, each with its shortest run.
RACES = {
    ("W2", ""): {"fgseaSimple": 1000, "gseapy.prerank": 10, "pyfgsea": 100, "rsfgseapy": 1000},
    ("W3", ""): {"gseapy.gsea": 10},
    ("W3", "--metric pearson"): {"fgseaLabel": 100},
}


@dataclass
class Peer:
    name: str
    command: Words
    host: Host

    def __post_init__(self) -> None:
        self.out = self.host.fresh_folder() / "results"

    def run(self, inputs: Path, permutations: int) -> Timing:
        return self.host.time([*self.command, inputs, permutations, self.out])

    def results_like(self, ours: Run) -> tuple[Any, float]:
        """The last run's numbers in the order of our rows, and the largest difference in ES."""
        lines = (line.split("\t") for line in self.out.read_text().splitlines())
        rows = {name: list(map(float, numbers)) for name, *numbers in lines}
        if odd := set(rows) ^ set(ours.results["set"]):
            raise MeasurementError(f"{self.name} tested other sets, such as {min(odd)}")
        numbers = np.array([rows[name] for name in ours.results["set"]])
        gap = float(np.max(np.abs(numbers[:, 0] - ours.results["es"])))
        if not gap <= ES_TOLERANCE:
            raise MeasurementError(f"an ES of {self.name} differs from permsea's by {gap:.2g}")
        return numbers, gap


def find_peer(method: str, pythons: Sequence[str], host: Host) -> Peer | None:
    here = Path(__file__).parent
    drivers = [[python, "-I", str(here / "peer_python.py")] for python in pythons]
    if method.startswith("fgsea"):
        drivers = [["Rscript", str(here / "peer_fgsea.R")]]
    for driver in filter(lambda words: shutil.which(words[0]), drivers):
        asked = subprocess.run([*driver, method], capture_output=True, text=True)
        if asked.returncode == 0:
            return Peer(f"{method} {asked.stdout.strip()}", [*driver, method], host)
    return None


def plain_inputs(data: Path, workload: str, folder: Path) -> Words:
    """Copies a workload in a form that all read alike: unpacked, in capitals, a list headless."""
    names = GENERATED["W2" if "ranks" in REAL[workload] else "W3"]
    for role, name in REAL[workload].items():
        content = (data / name).read_bytes()
        content = gzip.decompress(content) if name.endswith(".gz") else content
        lines = content.upper().splitlines()
        if role == "ranks" and not re.search(rb"\d$", lines[0]):
            del lines[0]
        (folder / names[role]).write_bytes(b"\n".join(lines) + b"\n")
    return analysis(folder, names)


@dataclass
class Comparison:
    permsea: Permsea
    data: Path
    pythons: Sequence[str]
    budget: float
    only: str
    page: Page

    def __post_init__(self) -> None:
        self.absent: set[str] = set()

    def find(self, workload: str, method: str) -> Peer | None:
        if not re.search(self.only, f"{workload} {method}"):
            return None
        peer = find_peer(method, self.pythons, self.permsea.host)
        if peer is None:
            self.absent.add(method)
        return peer

    def counting(self) -> None:
        page, bars = self.page, []
        page.table(
            *("Work", "Program", "Permutations/s", "permsea is faster by"),
            *("Largest difference in ES", "Peak MB", "Runs"),
        )
        for (workload, flags), shortest in RACES.items():
            if not any(re.search(self.only, f"{workload} {method}") for method in shortest):
                continue
            work = f"{workload} {flags}".strip()
            inputs = self.permsea.host.fresh_folder()
            args = [*plain_inputs(self.data, workload, inputs), *flags.split()]
            ours, run = self.permsea.marginal(args, self.budget)
            name = f"permsea, {run.devices[0]}"
            page.row(work, name, figures(ours.rate), "", "", figures(run.peak_mb), ours)
            bars.append((f"{work}: permsea", ours.rate, OURS))
            for method, short in shortest.items():
                if (peer := self.find(workload, method)) is None:
                    continue
                theirs = marginal(partial(peer.run, inputs), short, 3 * short, self.budget)
                page.row(
                    *(work, peer.name, figures(theirs.rate), figures(ours.rate / theirs.rate)),
                    *(f"{peer.results_like(run)[1]:.1g}", figures(theirs.long.peak_mb), theirs),
                )
                bars.append((f"{work}: {method}", theirs.rate, THEIRS))
        page.bars(bars, "Permutations a second on one core")

    def refining(self) -> None:
        page = self.page
        page.text(
            "Default runs, with small p-values refined (fgsea with eps = 0). Errors are of log2 p, "
            f"as each program states them; small means below {SMALL_P:g}. z is the difference of "
            "the two in log2 p over their joint error: near 1 if the stated errors are right."
        )
        page.table(
            *(
                "Work",
                "Program",
                "Process, s",
                "Call alone, s",
                "permsea is faster than the call by",
            ),
            *("Median error", "Median error, small p", "Largest error", "RMS z, small p"),
        )
        for workload in ("W1", "W2"):
            if (peer := self.find(workload, "fgseaMultilevel")) is None:
                continue
            inputs = self.permsea.host.fresh_folder()
            args = plain_inputs(self.data, workload, inputs)
            run = min((self.permsea.run(*args) for _ in range(3)), key=lambda run: run.seconds)
            process = peer.run(inputs, 0)
            _, pval, error, call = peer.results_like(run)[0].T
            our_pval, our_error = run.results["pval"], run.results["pval_log2err"]
            small = our_pval < SMALL_P
            z = (np.log2(our_pval / pval) / np.hypot(our_error, error))[small]
            page.row(
                *(workload, "permsea, best of 3", figures(run.seconds), "", ""),
                *(*error_cells(our_error, small), ""),
            )
            page.row(
                *(workload, peer.name, figures(process.seconds), figures(call[0])),
                *(figures(call[0] / run.seconds), *error_cells(error, small)),
                f"{math.sqrt(np.nanmean(z**2)):.2f}",
            )

    def run(self) -> None:
        self.counting()
        self.refining()
        if self.absent:
            self.page.text(f"Not installed: {', '.join(sorted(self.absent))}.")


def error_cells(errors: Any, small: Any) -> list[str]:
    summary = np.nanmedian(errors), np.nanmedian(errors[small]), np.nanmax(errors)
    return [f"{value:.3f}" for value in summary]
