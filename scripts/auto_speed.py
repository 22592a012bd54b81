#!/usr/bin/env python3
"""Times `--device auto` against `--device cpu` where the only GPU is a slow one.

usage: scripts/auto_speed.py [--job preranked|screen|score] [PERMUTATIONS...]

The GPU is PoCL, slowed 20 times by tests/e2e/faulty_device.c. Each run has one thread, and its time
is its processor time plus what the stand-in slept. That is its wall time on an idle machine. The
two runs of a pair take turns on one core, so a busy machine slows both alike. Needs pytest, h5py,
PoCL and a C compiler.
"""

import argparse
import os
import re
import statistics
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests/e2e"))
from harness import PRERANKED, command, permsea  # noqa: E402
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


def time_run(job: Words, device: str, permutations: str) -> tuple[float, bool]:
    """Its seconds, and whether it tried the GPU."""
    slow_gpu = fault("slow", "AS_GPU=1", "POCL_MAX_PTHREAD_COUNT=1")
    args = [*job, "--permutations", permutations, "--device", device, *QUICK_KERNELS]
    with tempfile.TemporaryDirectory() as out, tempfile.TemporaryFile("w+") as log:
        words = command(*args, "--threads", 1, "--no-report", "--out", out, wrapper=slow_gpu)
        _, status, usage = os.wait4(subprocess.Popen(words, stdout=log, stderr=log).pid, 0)
        log.seek(0)
        said = log.read()
    if status != 0:
        sys.exit(said)
    slept = sum(float(seconds) for seconds in re.findall(r"stand-in: slept (\S+) s", said))
    return usage.ru_utime + usage.ru_stime + slept, slept > 0


def compare(job: Words, lengths: list[str]) -> None:
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    time_run(job, "gpu", "100")  # PoCL keeps the kernels
    print("| Permutations | `cpu`, seconds | `auto` | Ratios | GPU tried |\n|--:|--:|--:|--:|---|")
    for length in lengths:
        with ThreadPoolExecutor(2) as pool:
            pairs = [
                list(pool.map(time_run, [job] * 2, ["cpu", "auto"], [length] * 2))
                for _ in range(REPEATS)
            ]
        cpu, auto = (statistics.median(pair[side][0] for pair in pairs) for side in (0, 1))
        ratios = ", ".join(f"{pair[1][0] / pair[0][0]:.2f}" for pair in pairs)
        tried = "yes" if pairs[0][1][1] else "no"
        print(f"| {length} | {cpu:.2f} | {auto:.2f} | {ratios} | {tried} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("--job", choices=["preranked", "screen", "score"], default="preranked")
    parser.add_argument("lengths", nargs="*", default=["1e5", "5e5", "3e6"])
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        compare(words_of(options.job, Path(scratch)), options.lengths)
