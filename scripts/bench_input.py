#!/usr/bin/env python3
"""Times the reading of large generated inputs, as whole runs of permsea --check."""

import argparse
import os
import subprocess
import tempfile
import time
from pathlib import Path


def measure(command: list[str]) -> tuple[float, float, int]:
    """Wall seconds, processor seconds and peak bytes of one run."""
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        raise SystemExit(f"failed: {' '.join(command)}")
    return time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024


def bench(arguments: argparse.Namespace, genes: int, columns: int, sets: int, mode: str) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        samples, lists = (columns, 0) if mode == "phenotype" else (0, columns)
        shape = f"--genes {genes} --sets {sets} --samples {samples} --lists {lists}".split()
        generating, _, _ = measure([arguments.permsea, "generate", *shape, "--out", name])
        if mode == "phenotype":
            table = folder / "expression.gct"
            inputs = ["--expression", str(table), "--classes", str(folder / "classes.cls")]
        else:
            table = folder / "ranks.tsv"
            inputs = ["--ranks", str(table), "--all-columns"]
        inputs += ["--sets", str(folder / "sets.gmt"), "--check", "--quiet"]
        megabytes = table.stat().st_size / 1e6
        print(f"{mode}, {genes} x {columns}: {megabytes:.0f} MB, generated in {generating:.1f} s")
        for threads in arguments.threads:
            command = [arguments.permsea, mode, *inputs, "--threads", str(threads)]
            wall, processor, peak = min(measure(command) for _ in range(arguments.repeats))
            print(
                f"  --threads {threads}: {wall:.2f} s ({processor:.2f} s of processor), "
                f"{megabytes / wall:.0f} MB/s, peak {peak / (8 * genes * columns):.2f} x the matrix"
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--permsea", default="build/permsea")
    parser.add_argument("--threads", type=int, nargs="+", default=[1, 2])
    parser.add_argument("--repeats", type=int, default=3, help="the fastest is reported")
    arguments = parser.parse_args()
    bench(arguments, genes=6_000, columns=2_000, sets=3_500, mode="phenotype")
    bench(arguments, genes=60_000, columns=2_000, sets=35_000, mode="phenotype")
    bench(arguments, genes=21_020, columns=1_000, sets=2_538, mode="preranked")


if __name__ == "__main__":
    main()
