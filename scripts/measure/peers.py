"""permsea beside the other programs that are installed, on the same inputs and the same core.

A peer's driver is run as `DRIVER METHOD FOLDER PERMUTATIONS OUT`, and writes a line to OUT for each
set: name, ES, p, the error of log2 p, and the CPU seconds of the call. Given only METHOD, it
prints the peer's version, or fails.
"""

import math
import re
import shutil
import subprocess
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from .program import Permsea, Run
from .publish import OURS, THEIRS, Page, figures
from .timing import Host, Marginal, MeasurementError, Timing, Words, marginal
from .workloads import plain_inputs

# Peers round their weights and order tied genes in their own ways.
ES_TOLERANCE = 1e-3
SMALL_P = 1e-3
# (workload, permsea's flags) to the peers that compute that statistic, each with its shortest run.
RACES = {
    ("W2", ""): {"fgseaSimple": 1000, "gseapy.prerank": 10, "pyfgsea": 100, "rsfgseapy": 1000},
    ("W3", ""): {"gseapy.gsea": 10},
    ("W3", "--metric pearson"): {"fgseaLabel": 100},
    ("W4", ""): {"gseapy.gsea": 10},
    ("W4", "--metric pearson"): {"fgseaLabel": 100},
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


@dataclass
class Entrant:
    """A program in a race, and its rate in each round."""

    name: str
    run: Callable[[int], Timing]
    rounds: list[Marginal]
    es_gap: str = ""

    @property
    def rates(self) -> Any:
        return np.array([measured.rate for measured in self.rounds])


def median_and_range(values: Any) -> str:
    extremes = f" ({figures(min(values))} to {figures(max(values))})" if len(values) > 1 else ""
    return figures(np.median(values)) + extremes


@dataclass
class Comparison:
    setups: Sequence[Permsea]
    data: Path
    pythons: Sequence[str]
    budget: float
    rounds: int
    only: str
    page: Page

    def __post_init__(self) -> None:
        self.host = self.setups[0].host
        self.absent: set[str] = set()

    def find(self, workload: str, method: str) -> Peer | None:
        if not re.search(self.only, f"{workload} {method}"):
            return None
        peer = find_peer(method, self.pythons, self.host)
        if peer is None:
            self.absent.add(method)
        return peer

    def race(self, workload: str, flags: str) -> tuple[list[Entrant], list[Entrant]]:
        """Our setups and the peers. They take turns, so that a slow spell falls on all."""
        shortest = RACES[workload, flags]
        peers = {method: peer for method in shortest if (peer := self.find(workload, method))}
        if not any(re.search(self.only, f"{workload} {method}") for method in shortest):
            return [], []
        inputs = self.host.fresh_folder()
        args = [*plain_inputs(self.data, workload, inputs), *flags.split()]
        ours, theirs = [], []
        for permsea in self.setups:
            first, run = permsea.marginal(args, self.budget)
            name = f"permsea, {run.devices[0]}"
            ours.append(Entrant(name, partial(permsea.count, args), [first]))
        for method, peer in peers.items():
            run_peer = partial(peer.run, inputs)
            first = marginal(run_peer, shortest[method], 3 * shortest[method], self.budget)
            theirs.append(Entrant(peer.name, run_peer, [first], f"{peer.results_like(run)[1]:.1g}"))
        for entrant in (ours + theirs) * (self.rounds - 1):
            entrant.rounds.append(entrant.rounds[0].again(entrant.run))
        return ours, theirs

    def counting(self) -> None:
        page, bars = self.page, []
        page.text("Medians and ranges over the rounds. A ratio compares rates of the same round.")
        page.table(
            *("Work", "Program", "Permutations/s"),
            *(f"permsea {' '.join(map(str, setup.flags))} is faster by" for setup in self.setups),
            *("Largest difference in ES", "Peak MB", "Runs of the first round"),
        )
        for workload, flags in RACES:
            work = f"{workload} {flags}".strip()
            ours, theirs = self.race(workload, flags)
            for entrant in ours + theirs:
                is_ours, first = entrant in ours, entrant.rounds[0]
                page.row(
                    *(work, entrant.name, median_and_range(entrant.rates)),
                    *("" if is_ours else median_and_range(o.rates / entrant.rates) for o in ours),
                    *(entrant.es_gap, figures(first.long.peak_mb), first),
                )
                rate = float(np.median(entrant.rates))
                bars.append((f"{work}: {entrant.name}", rate, OURS if is_ours else THEIRS))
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
            inputs = self.host.fresh_folder()
            args = plain_inputs(self.data, workload, inputs)
            process = peer.run(inputs, 0)
            for permsea in self.setups:
                run = min((permsea.run(*args) for _ in range(3)), key=lambda run: run.seconds)
                _, pval, error, call = peer.results_like(run)[0].T
                our_pval, our_error = run.results["pval"], run.results["pval_log2err"]
                small = our_pval < SMALL_P
                page.row(
                    *(workload, f"permsea, {run.devices[0]}, best of 3", figures(run.seconds), ""),
                    *(figures(call[0] / run.seconds), *error_cells(our_error, small), ""),
                )
            z = (np.log2(our_pval / pval) / np.hypot(our_error, error))[small]
            page.row(
                *(workload, peer.name, figures(process.seconds), figures(call[0]), ""),
                *(*error_cells(error, small), f"{math.sqrt(np.nanmean(z**2)):.2f}"),
            )

    def run(self) -> None:
        self.counting()
        self.refining()
        if self.absent:
            self.page.text(f"Not installed: {', '.join(sorted(self.absent))}.")


def error_cells(errors: Any, small: Any) -> list[str]:
    summary = np.nanmedian(errors), np.nanmedian(errors[small]), np.nanmax(errors)
    return [f"{value:.3f}" for value in summary]
