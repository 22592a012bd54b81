#!/usr/bin/env python3
"""Times permsea perturb on one core, beside scanpy's Wilcoxon test followed by GSEApy's prerank.

It needs scanpy and gseapy in this Python. Start it with `taskset -c 0`. The screen has counts in X,
and in obs the column perturbation, whose controls are called non-targeting, and the column lane.
"""

import argparse
import subprocess
import tempfile
import time
from pathlib import Path

import gseapy
import scanpy

COLUMN, CONTROL = "perturbation", "non-targeting"


def run_peers(screen: Path, sets: Path) -> None:
    cells = scanpy.read_h5ad(screen)
    scanpy.pp.filter_genes(cells, min_cells=3)
    scanpy.pp.normalize_total(cells)
    scanpy.pp.log1p(cells)
    scanpy.tl.rank_genes_groups(cells, COLUMN, reference=CONTROL, method="wilcoxon")
    for level in set(cells.obs[COLUMN]) - {CONTROL}:
        ranks = scanpy.get.rank_genes_groups_df(cells, level).set_index("names")["scores"]
        gseapy.prerank(ranks, str(sets), threads=1, seed=1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("screen", type=Path)
    parser.add_argument("sets", type=Path)
    parser.add_argument("--permsea", default="build/permsea")
    arguments = parser.parse_args()
    flags = f"--perturbation {COLUMN} --control {CONTROL} --batch lane --threads 1 --quiet".split()
    files = ["--expression", arguments.screen, "--sets", arguments.sets]
    start = time.perf_counter()
    with tempfile.TemporaryDirectory() as out:
        subprocess.run([arguments.permsea, "perturb", *files, *flags, "--out", out], check=True)
    own = time.perf_counter() - start
    run_peers(arguments.screen, arguments.sets)
    peers = time.perf_counter() - start - own
    print(f"permsea {own:.1f} s, scanpy and GSEApy {peers:.0f} s: {peers / own:.1f} times")


if __name__ == "__main__":
    main()
