#!/usr/bin/env python3
"""Measures the Python package, for docs/internals/speed.md. Run it where the package is installed.

gseapy  W2 on one core beside GSEApy: the call alone, on a Series and a dict
small   the time of a call on 1,000 genes and 20 sets, and the memory over 1,000 calls
stop    the time from Ctrl-C to KeyboardInterrupt, at several moments of a long run
"""

import argparse
import gzip
import importlib
import logging
import os
import signal
import statistics
import threading
import time
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

permsea = importlib.import_module("permsea")
pandas = importlib.import_module("pandas")


def w2(data: Path) -> tuple[Any, dict[str, list[str]]]:
    scores = pandas.read_table(data / "human.rnk", header=None, index_col=0)[1].rename("w2")
    with gzip.open(data / "gobp.gmt.gz", "rt") as file:
        rows = [line.strip().split("\t") for line in file]
    return scores.rename_axis("gene"), {name: genes for name, _, *genes in rows}


def seconds(call: Callable[[], object], repeats: int, clock: Callable[[], float]) -> float:
    times = []
    for _ in range(repeats):
        began = clock()
        call()
        times.append(clock() - began)
    return statistics.median(times)


def beside_gseapy(data: Path) -> None:
    gseapy = importlib.import_module("gseapy")
    scores, sets = w2(data)
    one_core = {"threads": 1, "device": "cpu"}
    calls = {
        "permsea.gseapy.prerank": lambda: permsea.gseapy.prerank(scores, sets, **one_core),
        "permsea.preranked, 1,000 permutations, counted": lambda: permsea.preranked(
            scores, sets, permutations=1000, refine=False, quiet=True, **one_core
        ),
        "permsea.preranked, defaults": lambda: permsea.preranked(
            scores, sets, quiet=True, **one_core
        ),
    }
    theirs = seconds(lambda: gseapy.prerank(scores, sets, threads=1), 1, time.process_time)
    print(f"GSEApy {gseapy.__version__} prerank: {theirs:.1f} CPU seconds")
    for name, call in calls.items():
        ours = seconds(call, 5, time.process_time)
        print(f"{name}: {ours:.3f} CPU seconds, {theirs / ours:.0f} times as fast")


def resident_mb() -> float:
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE") / 1e6


def small(_data: Path) -> None:
    genes = [f"gene{number}" for number in range(1000)]
    scores = pandas.Series(
        [statistics.NormalDist().inv_cdf((n + 0.5) / 1000) for n in range(1000)], genes
    )
    sets = {f"set{step}": genes[step::step] for step in range(20, 40)}
    for permutations in (1000, 10_000):

        def call(permutations: int = permutations) -> object:
            return permsea.preranked(scores, sets, permutations=permutations, threads=1, quiet=True)

        wall, cpu = (seconds(call, 50, clock) for clock in (time.perf_counter, time.process_time))
        print(f"{permutations:,} permutations: {1e3 * wall:.1f} ms, {1e3 * cpu:.1f} ms of CPU")
    memory = [resident_mb()]
    for _ in range(4):
        seconds(lambda: call(1000), 250, time.perf_counter)
        memory.append(resident_mb())
    print("resident MB after every 250 calls:", *(f"{size:.1f}" for size in memory))


def stop(data: Path) -> None:
    scores, sets = w2(data)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    for delay in (0.05, 0.3, 1, 3):
        threading.Timer(delay, os.kill, (os.getpid(), signal.SIGINT)).start()
        due = time.perf_counter() + delay
        try:
            permsea.preranked(scores, sets, permutations=1e12, quiet=True)
        except KeyboardInterrupt:
            print(f"Ctrl-C after {delay} s: stopped in {time.perf_counter() - due:.2f} s")


def main() -> None:
    cases = {"gseapy": beside_gseapy, "small": small, "stop": stop}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("case", choices=cases)
    parser.add_argument(
        "--data", type=Path, default=Path(), help="folder that holds human.rnk and gobp.gmt.gz"
    )
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    logging.disable(logging.WARNING)
    cases[options.case](options.data)


if __name__ == "__main__":
    main()
