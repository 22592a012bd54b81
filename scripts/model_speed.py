#!/usr/bin/env python3
"""Measures the speed of `permsea model`, for docs/internals/performance.md.

  romer  W5 on one core beside limma's romer: rotations for each further second of CPU time
  large  60,000 genes by 1,000 samples with 20 covariates, on each --device

Needs NumPy, and for romer R with edgeR.
"""

import argparse
import hashlib
import resource
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from measure.timing import Host, Words

LIMMA = Path(__file__).with_name("measure") / "peer_limma.R"
LARGE = {"--genes": 60_000, "--samples": 1000, "--sets": 3000}
COVARIATES = 20


def cpu_seconds(host: Host, command: Words) -> tuple[float, float]:
    """And the peak memory in MB."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    timing = host.time(command)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, timing.peak_mb


def beside_romer(options: argparse.Namespace, host: Host) -> None:
    data, sets = options.data, options.data / "c2.gmt.gz"
    model = [options.permsea, "model", "--expression", data / "airway_counts.csv.gz"]
    model += ["--samples", data / "airway_samples.csv", "--chip", data / "ensembl.chip.gz"]
    model += ["--design", "~ celltype + dex", "--sets", sets, "--no-report", "--no-refine"]
    model += ["--device", "cpu", "--threads", 1]
    model += ["--simd", options.simd] if options.simd else []

    def permsea(rotations: int) -> float:
        flags: Words = ["--permutations", rotations, "--out", host.fresh_folder()]
        seconds, peak = cpu_seconds(host, [*model, *flags])
        print(f"permsea: {rotations:,} rotations in {seconds:.2f} s, {peak:.0f} MB")
        return seconds

    def romer(rotations: int) -> float:
        command = [options.rscript, LIMMA, "speed", sets, str(rotations), data]
        tested, seconds = subprocess.check_output(command, text=True).split()
        print(f"romer: {rotations:,} rotations of {tested} sets in {float(seconds):.2f} s")
        return float(seconds)

    ours = (40_000 - 10_000) / (permsea(40_000) - permsea(10_000))
    theirs = (500 - 100) / (romer(500) - romer(100))
    print(f"{ours:,.0f} and {theirs:,.1f} rotations a second: {ours / theirs:.1f} times")


def large(options: argparse.Namespace, host: Host) -> None:
    folder = host.fresh_folder()
    sizes = [word for flag, size in LARGE.items() for word in (flag, str(size))]
    host.time([options.permsea, "generate", "--out", folder, *sizes])
    with open(folder / "expression.gct") as file:
        samples = [next(file) for _ in range(3)][-1].split()[2:]
    names = [f"x{number}" for number in range(1, COVARIATES + 1)]
    rng = np.random.default_rng(1)
    with open(folder / "samples.tsv", "w") as file:
        print("sample", *names, "class", sep="\t", file=file)
        for sample in samples:
            print(sample, *rng.normal(size=COVARIATES).round(3), sample[0], sep="\t", file=file)
    model = [options.permsea, "model", "--expression", folder / "expression.gct"]
    model += ["--samples", folder / "samples.tsv", "--sets", folder / "sets.gmt"]
    model += ["--design", "~ " + " + ".join([*names, "class"]), "--no-refine"]
    for device in options.device or ["cpu"]:
        out = host.fresh_folder()
        timing = host.time([*model, "--device", device, "--out", out])
        digest = hashlib.sha256((out / "results.tsv").read_bytes()).hexdigest()[:12]
        print(f"{device}: {timing.seconds:.1f} s, {timing.peak_mb:.0f} MB, results {digest}")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("case", choices=("romer", "large"))
    add("--data", type=Path, default=Path(), help="folder that holds airway and c2.gmt.gz")
    add("--device", action="append", help="repeatable; default: cpu")
    add("--permsea", default=Path(__file__).resolve().parents[1] / "build" / "permsea")
    add("--simd", help="for romer: hold permsea to this instruction set")
    add("--rscript", default="Rscript")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        (beside_romer if options.case == "romer" else large)(options, Host(Path(scratch)))


if __name__ == "__main__":
    main()
