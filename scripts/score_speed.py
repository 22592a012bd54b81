#!/usr/bin/env python3
"""Times whole runs of permsea score on pbmc3k.h5ad, repeated to any number of cells.

core    scores alone on one core, beside pyUCell if --peer-python has it
atlas   with 1,000 controls on --device, and again on the CPU to compare the bits if --compare
ranks   one job on --ranks CPU ranks, against as many independent runs
"""

import argparse
import hashlib
import os
import shutil
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import h5py
import numpy as np
from measure.timing import Host, MeasurementError, Timing, Words

SETS = {"hallmark": "hallmark.gmt", "GO": "gobp.gmt.gz"}
MPIRUN = ["mpirun", "--allow-run-as-root", "--oversubscribe", "--bind-to", "none"]


def write_atlas(source: Path, cells: int, target: Path) -> Path:
    """Uncompressed, and with a name of its own for each cell."""
    with h5py.File(source) as old, h5py.File(target, "w") as new:
        new.attrs.update(old.attrs)
        old.copy("var", new)
        new.create_group("obs").attrs.update(old["obs"].attrs)
        barcodes = old["obs/_index"].asstr()[:]
        names = [f"{barcodes[i % len(barcodes)]}.{i // len(barcodes)}" for i in range(cells)]
        index = new.create_dataset("obs/_index", data=names, dtype=h5py.string_dtype())
        index.attrs.update(old["obs/_index"].attrs)

        new.create_group("X").attrs.update(old["X"].attrs)
        new["X"].attrs["shape"] = [cells, old["X"].attrs["shape"][1]]
        starts = np.cumsum([0, *np.resize(np.diff(old["X/indptr"]), cells)])
        new["X/indptr"] = starts.astype("i4" if starts[-1] < 2**31 else "i8")
        for part in ["X/data", "X/indices"]:
            values = old[part][:]
            copy = new.create_dataset(part, [starts[-1]], values.dtype)
            for first in range(0, starts[-1], len(values)):
                copy[first : first + len(values)] = values[: starts[-1] - first]
    return target


def digest(scores: Path) -> str:
    total = hashlib.sha256()
    with h5py.File(scores) as file:
        for layer in ["X", "layers/z", "layers/pval"]:
            for first in range(0, len(file[layer]), 10_000):
                total.update(file[layer][first : first + 10_000])
    return total.hexdigest()[:16]


class Bench:
    def __init__(self, arguments: argparse.Namespace, scratch: Path) -> None:
        self.arguments = arguments
        self.scratch = scratch
        self.sets = arguments.data / SETS[arguments.sets]
        self.title = f"{arguments.cells:,} cells, {arguments.sets}, {arguments.method}"

    def atlas_of(self, cells: int) -> Path:
        path = self.scratch / f"{cells}.h5ad"
        if not path.exists():
            write_atlas(self.arguments.data / "pbmc3k.h5ad", cells, path)
            with open(path) as file:
                os.fsync(file)
        return path

    def score(self, cells: int, out: Path, *flags: str | int) -> Words:
        files: Words = ["--expression", self.atlas_of(cells), "--sets", self.sets, "--out", out]
        return [self.arguments.permsea, "score", *files, "--method", self.arguments.method, *flags]

    def show(self, what: str, run: Timing) -> None:
        rate = self.arguments.cells / run.seconds
        print(f"{self.title}, {what}: {run.seconds:.2f} s, {rate:,.0f} cells/s,", end=" ")
        print(f"{run.peak_mb:,.0f} MB", flush=True)

    def core(self) -> None:
        host = Host(self.scratch, cores=[max(os.sched_getaffinity(0))])

        def timed(command: Words) -> tuple[Timing, float]:
            before = os.times()
            run = host.time(command)
            return run, sum(os.times()[2:4]) - sum(before[2:4])

        flags: list[str | int] = ["--permutations", 0, "--device", "cpu"]
        runs = []
        for _ in range(3):
            runs.append(timed(self.score(self.arguments.cells, self.scratch / "out", *flags)))
            shutil.rmtree(self.scratch / "out")
        own, own_processor = min(runs, key=lambda run: run[0].seconds)
        self.show("one core, best of 3", own)
        if not self.arguments.peer_python:
            return
        program = Path(__file__).with_name("measure") / "peer_ucell.py"
        cells = self.atlas_of(self.arguments.cells)
        peer, peer_processor = timed([self.arguments.peer_python, program, cells, self.sets])
        self.show("pyUCell", peer)
        print(f"  {peer.seconds / own.seconds:.1f} times pyUCell by the clock, and", end=" ")
        print(f"{peer_processor / own_processor:.1f} by processor time ({own_processor:.2f} s)")

    def atlas(self) -> None:
        digests = set()
        for device in [self.arguments.device, *["cpu"] * self.arguments.compare]:
            out = self.scratch / "out"
            command = self.score(self.arguments.cells, out, "--device", device)
            self.show(f"1,000 controls, {device}", Host(self.scratch).time(command))
            with h5py.File(out / "scores.h5ad") as file:
                print(*(f"  {line}" for line in file["uns/permsea/ranks"].asstr()), sep="\n")
            if self.arguments.compare:
                digests.add(digest(out / "scores.h5ad"))
            shutil.rmtree(out)
        if len(digests) > 1:
            raise MeasurementError("the device and the CPU differ")
        if digests:
            print(f"  the same bits on both: {digests.pop()}")

    def ranks(self) -> None:
        count, cells, host = self.arguments.ranks, self.arguments.cells, Host(self.scratch)
        flags: list[str | int] = ["--device", "cpu", "--threads", 1]
        flags += ["--permutations", self.arguments.permutations]
        job = self.score(cells, self.scratch / "job", *flags)
        parts = [self.score(cells // count, self.scratch / f"{i}", *flags) for i in range(count)]
        with ThreadPoolExecutor(count) as pool:
            apart = max(pool.map(host.time, parts), key=lambda run: run.seconds)
        together = host.time([*MPIRUN, "-n", count, *job])
        self.show(f"{count} independent runs", apart)
        self.show(f"{count} ranks", together)
        print(f"  efficiency {apart.seconds / together.seconds:.0%}")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("part", choices=["core", "atlas", "ranks"])
    parser.add_argument("--data", type=Path, required=True, help="with pbmc3k.h5ad and the sets")
    parser.add_argument("--permsea", default="build/permsea")
    parser.add_argument("--scratch", help="where to write; an atlas takes 6.8 kB for each cell")
    parser.add_argument("--cells", type=int, default=108_000)
    parser.add_argument("--sets", choices=SETS, default="hallmark")
    parser.add_argument("--method", default="ucell")
    parser.add_argument("--peer-python")
    parser.add_argument("--device", default="gpu")
    parser.add_argument("--compare", action="store_true")
    parser.add_argument("--ranks", type=int, default=16)
    parser.add_argument("--permutations", type=int, default=1000, help="for ranks")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory(dir=arguments.scratch) as scratch:
        getattr(Bench(arguments, Path(scratch)), arguments.part)()


if __name__ == "__main__":
    main()
