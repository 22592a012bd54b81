#!/usr/bin/env python3
"""Times `--device auto` against `--device cpu` where the only GPU is a slow one.

usage: scripts/auto_speed.py [--job preranked|screen|score] [PERMUTATIONS...]

The GPU is PoCL, slowed 20 times by tests/e2e/faulty_device.c. Each run has one thread, and its time
is its processor time plus what the stand-in slept. That is its wall time on an idle machine, and
hardly changes on a busy one. Needs pytest, h5py, PoCL and a C compiler.
"""

import argparse
import re
import resource
import statistics
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests/e2e"))
from harness import PRERANKED, permsea  # noqa: E402
from stand_ins import QUICK_KERNELS, fault  # noqa: E402

REPEATS = 3


Words = list[str | Path]


def words_of(job: str, folder: Path) -> Words:
    """The example in inputs/, a screen of 100 generated lists, or 2,000 generated samples."""
    if job == "preranked":
        return list(PRERANKED)
    size = ["--lists", 100] if job == "screen" else ["--samples", 2000]
    permsea("generate", "--out", folder, "--genes", 2000, "--sets", 50, *size)
    sets: Words = ["--sets", folder / "sets.gmt"]
    if job == "screen":
        return ["preranked", "--ranks", folder / "ranks.tsv", "--all-columns", *sets]
    return ["score", "--expression", folder / "expression.gct", *sets]


def seconds_of(job: Words, device: str, permutations: str) -> float:
    slow_gpu = fault("slow", "AS_GPU=1", "POCL_MAX_PTHREAD_COUNT=1")
    args = [*job, "--permutations", permutations, "--device", device, *QUICK_KERNELS]
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    with tempfile.TemporaryDirectory() as out:
        said = permsea(*args, "--threads", 1, "--no-report", "--out", out, wrapper=slow_gpu).stderr
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    slept = sum(float(seconds) for seconds in re.findall(r"stand-in: slept (\S+) s", said))
    return float(after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime + slept)


def compare(job: Words, lengths: list[str]) -> None:
    seconds_of(job, "opencl", "10")  # PoCL keeps the kernels
    print("| Permutations | `cpu`, seconds | `auto` | Ratio |\n|--:|--:|--:|--:|")
    for length in lengths:
        pairs = [
            (seconds_of(job, "cpu", length), seconds_of(job, "auto", length))
            for _ in range(REPEATS)
        ]
        cpu, auto = map(statistics.median, zip(*pairs, strict=True))
        print(f"| {length} | {cpu:.2f} | {auto:.2f} | {auto / cpu:.2f} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("--job", choices=["preranked", "screen", "score"], default="preranked")
    parser.add_argument("lengths", nargs="*", default=["1e5", "5e5", "3e6"])
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        compare(words_of(options.job, Path(scratch)), options.lengths)
