#!/usr/bin/env python3
"""Runs a scaling study, and writes STUDY.md and STUDY.svg.

  scaling.py strong --ranks 1,2,4 -- preranked --ranks a.rnk --sets b.gmt   the same work on each
  scaling.py weak   --ranks 1,2,4 -- phenotype ...                          the same for each rank
  scaling.py sizes                                                          lists and sets by size
  scaling.py screen --ranks 4,16 --threads share [-- --compact]             lists dealt to ranks

Except in a screen, small p-values are not refined and no report is written.
Needs NumPy, h5py and Matplotlib.
"""

import argparse
import shlex
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

from measure.program import Permsea, add_common_arguments
from measure.publish import Page, processor
from measure.rank_study import RankStudy
from measure.screens import scale_screen
from measure.size_study import sweep_sizes
from measure.timing import Host, MeasurementError

MPIRUN = "mpirun --allow-run-as-root --oversubscribe --bind-to none"


def parse_arguments() -> tuple[argparse.Namespace, list[str]]:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("study", choices=("strong", "weak", "sizes", "screen"))
    add(
        "--lists", type=int, default=50, metavar="N", help="for each rank of a screen (default: 50)"
    )
    add(
        "--ranks",
        default="1,2",
        type=lambda text: sorted({int(n) for n in text.split(",")}),
        metavar="N,N",
        help="numbers of ranks (default: 1,2)",
    )
    add(
        "--permutations",
        type=lambda text: int(float(text)),
        metavar="N",
        help="in all (strong) or for each rank (weak); default: to suit --seconds",
    )
    add(
        "--seconds",
        type=float,
        default=10,
        metavar="S",
        help="rough length of the shortest run (default: 10)",
    )
    add("--device", default="cpu", help="passed to permsea (default: cpu)")
    add(
        "--threads",
        default="1",
        metavar="N",
        help='of each rank, or "share" for its share of the cores (default: 1)',
    )
    add(
        "--independent",
        action="store_true",
        help="also time N one-rank runs at once, which share the machine as N ranks do",
    )
    add(
        "--repeats",
        type=int,
        default=1,
        metavar="N",
        help="time each row N times and give the medians, for a noisy machine (default: 1)",
    )
    add(
        "--sbatch",
        nargs="?",
        const="",
        metavar="OPTIONS",
        help='submit each run as a job, as in --sbatch="-p gpu --gpus-per-task=1"; '
        "--out must then be on a shared disk",
    )
    add("--launcher", help=f"(default: {MPIRUN}, or srun --mpi=pmix with --sbatch)")
    add_common_arguments(parser, "run-scaling")
    words = sys.argv[1:]
    split = words.index("--") if "--" in words else len(words)
    options, analysis = parser.parse_args(words[:split]), words[split + 1 :]
    if options.study == "screen" and options.sbatch is not None:
        parser.error("screen runs on this machine, so it cannot go with --sbatch")
    if options.study != "screen" and (options.study == "sizes") == bool(analysis):
        parser.error("strong and weak need an analysis after --, and sizes makes its own")
    if options.independent and options.sbatch is not None:
        parser.error("--independent runs on this machine, so it cannot go with --sbatch")
    if options.independent and options.threads == "share":
        parser.error("--independent needs a number for --threads: each run would take every core")
    if options.repeats < 1:
        parser.error("--repeats must be at least 1")
    return options, analysis


def main() -> None:
    options, analysis = parse_arguments()
    options.out.mkdir(parents=True, exist_ok=True)
    page = Page(options.out, options.study)
    flags, cpus = ["--device", options.device], []
    if options.threads != "share":
        flags += ["--threads", options.threads]
        cpus = [f"--cpus-per-task={options.threads}"]
    sbatch, launcher = [], MPIRUN
    if options.sbatch is None:
        page.text(f"{processor()}.")
    else:
        sbatch = ["sbatch", *cpus, *shlex.split(options.sbatch)]
        launcher = shlex.join(["srun", "--mpi=pmix", *cpus])
    with tempfile.TemporaryDirectory(dir=options.out) as scratch:
        permsea = Permsea(options.permsea, Host(Path(scratch).resolve(), sbatch=sbatch), flags)
        if options.study == "sizes":
            sweep_sizes(permsea, page)
            return
        if options.study == "screen":
            job = replace(permsea, launcher=shlex.split(options.launcher or launcher))
            scale_screen(job, options.ranks, options.lists, analysis, page)
            return
        study = RankStudy(
            permsea,
            shlex.split(options.launcher or launcher),
            analysis,
            options.ranks,
            weak=options.study == "weak",
            beside_independent=options.independent,
            repeats=options.repeats,
        )
        permutations = options.permutations or study.permutations_for(options.seconds)
        study.run(permutations, page)


if __name__ == "__main__":
    try:
        main()
    except MeasurementError as error:
        sys.exit(f"error: {error}")
