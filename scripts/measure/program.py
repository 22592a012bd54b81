"""Runs permsea, always in a fresh folder, and reads what it recorded."""

import argparse
import hashlib
import os
import shutil
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from .timing import Host, Marginal, Timing, Words, marginal, rounded

STAGES = ("startup", "read", "compute", "transfer", "wait", "write")
COUNTING_ONLY = ("--no-refine", "--no-report")
PILOT = 10_000  # under shuffled labels, this many permutations are counted twice


@dataclass(frozen=True)
class Run(Timing):
    """Arrays are by rank, but those in `results` are by row."""

    devices: list[str]
    stages: dict[str, Any]
    kernel_seconds: Any
    kernel_profile: dict[str, float]  # of rank 0
    results: dict[str, Any]
    genes: int
    checksum: str
    disk_mb: float


@dataclass(frozen=True)
class Permsea:
    path: str
    host: Host
    flags: Words = field(default_factory=list)
    launcher: Words = field(default_factory=list)

    def on(self, **changes: Any) -> "Permsea":
        """The same program, with those fields of its host changed."""
        return replace(self, host=replace(self.host, **changes))

    def generate(self, *flags: str | int) -> Path:
        folder = self.host.fresh_folder()
        Host(self.host.scratch).time([self.path, "generate", "--out", folder, *flags])
        return folder

    def run(self, *args: str | int | Path) -> Run:
        out = self.host.fresh_folder()
        timing = self.host.time([*self.launcher, self.path, *args, *self.flags, "--out", out])
        with h5py.File(out / "results.h5") as file, open(out / "results.tsv", "rb") as table:
            record, results = file["run"], file["results"]
            kernels = (word.split("=") for word in record["kernel_profile"].asstr()[0].split())
            run = Run(
                timing.seconds,
                timing.peak_mb,
                devices=list(record["device"].asstr()),
                stages={stage: record["seconds"][stage][()] for stage in STAGES},
                kernel_seconds=record["kernel_seconds"][()],
                kernel_profile={name: float(seconds) for name, seconds in kernels},
                results={
                    "set": results["set"].asstr()[()],
                    **{name: results[name][()] for name in ("size", "es", "pval", "pval_log2err")},
                },
                genes=len(file["genes"]),
                checksum=hashlib.file_digest(table, "sha256").hexdigest(),
                disk_mb=sum(path.stat().st_size for path in out.iterdir()) / 1e6,
            )
        shutil.rmtree(out)
        return run

    def count(self, args: Words, permutations: int) -> Run:
        return self.run(*args, *COUNTING_ONLY, "--permutations", permutations)

    def rough_rate(self, args: Words, seconds: float) -> tuple[float, Run]:
        """Permutations for each second of compute that a run of about `seconds` adds to a brief
        one, and that run."""
        first = length = 200
        fixed = busy = float(np.max(self.count(args, length).stages["compute"]))
        wanted = max(seconds, 4 * fixed)
        while True:
            length = rounded(length * min(1.5 * wanted / max(busy, 1e-4), 1000))
            run = self.count(args, length)
            busy = float(np.max(run.stages["compute"]))
            if busy >= wanted * 0.7:
                # A device scores the pilot twice, where the CPU engine remembers it.
                twice = PILOT if args[0] == "phenotype" and any(run.kernel_seconds) else 0
                counted = length + min(length, twice) - first - min(first, twice)
                return counted / (busy - fixed), run

    def marginal(self, args: Words, budget: float) -> tuple[Marginal, Run]:
        """Two runs of about `budget` seconds together, and the record of the longer."""
        short = rounded(self.rough_rate(args, budget / 15)[0] * budget / 8)
        long = 5 * short
        if args[0] == "phenotype" and short < PILOT < long:
            short, long = PILOT, PILOT + long - short
        runs: list[Run] = []

        def run(length: int) -> Run:
            runs.append(self.count(args, length))
            return runs[-1]

        return marginal(run, short, long, budget), runs[-1]


def add_common_arguments(parser: argparse.ArgumentParser, out: str) -> None:
    built = Path(__file__).resolve().parents[2] / "build" / "permsea"
    parser.add_argument(
        "--permsea",
        default=os.environ.get("PERMSEA", str(built)),
        help="the program (default: $PERMSEA, or build/permsea)",
    )
    parser.add_argument(
        "--out", type=Path, default=Path(out), help=f"folder for tables and plots (default: {out})"
    )
