#!/usr/bin/env python3
"""Measures permsea, and writes SUITE.md and SUITE.svg for docs/internals/performance.md.

  everyday each analysis, reader, figure and export at two sizes, also from Python and R
  peers    beside fgsea, GSEApy, pyfgsea and rsfgseapy, where installed: CPU time on one core
  devices  W2 to W4 on each device: rate, memory and kernel profile; short runs, cold and warm
  shapes   the cost of a unit of work over the range of problems, relative to W2 and W3
  ranking  what a GPU takes to rank a gene, from 9,020 genes to ten times as many
  screen   many lists in one run: from text with full results, and from AnnData with compact ones

The rates of peers and devices are marginal: from two run lengths of the whole process. Needs NumPy,
SciPy, h5py, openpyxl and Matplotlib.
"""

import argparse
import itertools
import os
import sys
import tempfile
from pathlib import Path

from measure.everyday import in_python, in_r, time_everyday
from measure.peers import Comparison
from measure.program import Permsea, add_common_arguments
from measure.publish import Page, processor
from measure.screens import time_screens
from measure.suites import Suites
from measure.timing import Host, MeasurementError
from measure.workloads import HALLMARK, REAL, as_flags

HARDWARE = ("device", "simd", "kernel-shape", "threads")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    files = sorted({HALLMARK, *(name for workload in REAL.values() for name in workload.values())})
    add = parser.add_argument
    add("data", type=Path, help=f"folder that holds {', '.join(files)}")
    add(
        "--suite",
        action="append",
        choices=("everyday", "peers", "devices", "shapes", "ranking", "screen"),
        help="repeatable (default: peers)",
    )
    add(
        "--only",
        default="",
        metavar="REGEX",
        help='cases to run, such as "W2 fgseaSimple", "W3 rate", "W3, 50 sets" or "compact"',
    )
    add(
        "--budget",
        type=float,
        default=10,
        metavar="S",
        help="seconds of permutations for each case (default: 10)",
    )
    add(
        "--rounds",
        type=int,
        default=1,
        metavar="N",
        help="times that permsea and the peers take turns (default: 1)",
    )
    add(
        "--core",
        type=int,
        action="append",
        metavar="N",
        help="repeatable: run on these cores (default: all, but one beside the peers)",
    )
    add(
        "--peer-python",
        nargs="+",
        default=[sys.executable],
        metavar="PYTHON",
        help="interpreters in which to look for the peers",
    )
    add(
        "--lists",
        type=int,
        action="append",
        metavar="N",
        help="in a screen; repeatable (default: 1000)",
    )
    add(
        "--python", metavar="PYTHON", help="an interpreter that has permsea, for the everyday suite"
    )
    add("--rscript", metavar="RSCRIPT", help="likewise")
    for flag in HARDWARE:
        add(
            f"--{flag}",
            action="append",
            dest=flag,
            metavar="X",
            help="passed to permsea; repeat it to measure each value",
        )
    add_common_arguments(parser, "run-benchmark")
    options = parser.parse_args()
    if options.rounds < 1:
        parser.error("--rounds must be at least 1")
    absent = [name for name in files if not (options.data / name).exists()]
    if absent and not set(options.suite or ["peers"]) <= {"everyday", "ranking", "screen"}:
        parser.error(f"{options.data} lacks {', '.join(absent)}")
    return options


def setups(options: argparse.Namespace, host: Host) -> list[Permsea]:
    """One for each combination of the hardware flags. `auto` would vary with the run's length."""
    given = {"device": ["cpu"]} | {f: vars(options)[f] for f in HARDWARE if vars(options)[f]}
    return [
        Permsea(options.permsea, host, as_flags(dict(zip(given, values, strict=True))))
        for values in itertools.product(*given.values())
    ]


def measure(suite: str, options: argparse.Namespace, scratch: Path) -> None:
    cores = options.core or ([max(os.sched_getaffinity(0))] if suite == "peers" else [])
    programs = setups(options, Host(scratch, cores, cpu_time=suite == "peers"))
    page = Page(options.out, suite)
    page.text(f"{processor()}{f'; held to {len(cores)}' if cores else ''}.")
    alone = Suites(programs, options.data, options.budget, options.only, page)
    match suite:
        case "peers":
            Comparison(
                programs,
                options.data,
                options.peer_python,
                budget=options.budget,
                rounds=options.rounds,
                only=options.only,
                page=page,
            ).run()
        case "everyday":
            languages = (("Python", in_python, options.python), ("R", in_r, options.rscript))
            packages = {name: make(path) for name, make, path in languages if path}
            for permsea in programs:
                time_everyday(permsea, packages, options.only, page)
        case "devices":
            alone.devices()
        case "shapes":
            alone.shapes()
        case "ranking":
            alone.ranking()
        case "screen":
            time_screens(programs, options.lists or [1000], options.only, page)


def main() -> None:
    options = parse_arguments()
    options.out.mkdir(parents=True, exist_ok=True)
    for suite in options.suite or ["peers"]:
        with tempfile.TemporaryDirectory() as scratch:
            measure(suite, options, Path(scratch))


if __name__ == "__main__":
    try:
        main()
    except MeasurementError as error:
        sys.exit(f"error: {error}")
