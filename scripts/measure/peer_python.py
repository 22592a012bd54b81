"""usage: peer_python.py METHOD FOLDER PERMUTATIONS OUT

Runs one Python peer on the inputs in FOLDER, on one core, in an interpreter that has that peer and
perhaps nothing else. See peers.py for what it writes.
"""

import importlib
import importlib.metadata
import sys
import time
from collections.abc import Iterable
from typing import Any

Rows = Iterable[tuple[str, float, float]]


def read_ranks(folder: str) -> dict[str, float]:
    with open(f"{folder}/ranks.rnk") as file:
        return {gene: float(score) for gene, score in (line.split("\t") for line in file)}


def run_gseapy(peer: Any, function: str, folder: str, length: int) -> Rows:
    common = {"gene_sets": f"{folder}/sets.gmt", "permutation_num": length, "threads": 1}
    if function == "prerank":
        done = peer.prerank(f"{folder}/ranks.rnk", **common)
    else:
        read = importlib.import_module("pandas").read_table
        table = read(f"{folder}/expression.gct", skiprows=2, index_col=0).iloc[:, 1:]
        done = peer.gsea(table, cls=f"{folder}/classes.cls", **common)
    return zip(done.res2d["Term"], done.res2d["ES"], done.res2d["NOM p-val"], strict=True)


def run_pyfgsea(peer: Any, _function: str, folder: str, length: int) -> Rows:
    ranks = importlib.import_module("pandas").Series(read_ranks(folder))
    # It has no mode that only counts; this eps leaves its multilevel stage the least to do.
    done = peer.run_gsea(
        ranks, f"{folder}/sets.gmt", nperm_simple=length, eps=1.0, calculate_nes=False
    )
    return zip(done["Pathway"], done["ES"], done["P-value"], strict=True)


def run_rsfgseapy(peer: Any, _function: str, folder: str, length: int) -> Rows:
    options = {"mode": "simple", "nperm": length, "minSize": 15, "maxSize": 500, "nproc": 1}
    done = peer.run_gsea_py(read_ranks(folder), f"{folder}/sets.gmt", seed=1, **options)
    return [(row["pathway"], row["es"], row["pval"]) for row in done]


def main(method: str, *args: str) -> None:
    package, _, function = method.partition(".")
    if not args:
        print(importlib.metadata.version(package))
        return
    folder, length, out = args
    run = {"gseapy": run_gseapy, "pyfgsea": run_pyfgsea, "rsfgseapy": run_rsfgseapy}[package]
    peer = importlib.import_module(package)
    began = time.process_time()
    rows = run(peer, function, folder, int(length))
    seconds = time.process_time() - began
    with open(out, "w") as file:
        for row in rows:
            print(*row, "nan", seconds, sep="\t", file=file)


if __name__ == "__main__":
    main(*sys.argv[1:])
