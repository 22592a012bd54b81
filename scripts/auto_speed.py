#!/usr/bin/env python3
"""Times `--device auto` against `--device cpu` where the only GPU is a slow one.

usage: scripts/auto_speed.py [PERMUTATIONS...]

The GPU is PoCL, slowed 20 times by tests/e2e/faulty_device.c. Each run has one thread, and its time
is its processor time plus what the stand-in slept. That is its wall time on an idle machine, and
hardly changes on a busy one. Needs pytest, h5py, PoCL and a C compiler.
"""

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


def seconds_of(device: str, permutations: str) -> float:
    slow_gpu = fault("slow", "AS_GPU=1", "POCL_MAX_PTHREAD_COUNT=1")
    args = [*PRERANKED, "--permutations", permutations, "--device", device, *QUICK_KERNELS]
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    with tempfile.TemporaryDirectory() as out:
        said = permsea(*args, "--threads", 1, "--no-report", "--out", out, wrapper=slow_gpu).stderr
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    slept = sum(float(seconds) for seconds in re.findall(r"stand-in: slept (\S+) s", said))
    return float(after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime + slept)


def main(lengths: list[str]) -> None:
    seconds_of("gpu", "100")  # PoCL keeps the kernels
    print(f"The GPU alone takes {seconds_of('gpu', '2e4'):.1f} s for 2e4 permutations.\n")
    print("| Permutations | `cpu`, seconds | `auto` | Ratio |\n|--:|--:|--:|--:|")
    for length in lengths:
        pairs = [(seconds_of("cpu", length), seconds_of("auto", length)) for _ in range(REPEATS)]
        cpu, auto = map(statistics.median, zip(*pairs, strict=True))
        print(f"| {length} | {cpu:.2f} | {auto:.2f} | {auto / cpu:.2f} |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:] or ["1e5", "5e5", "3e6"])
