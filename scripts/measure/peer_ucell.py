"""usage: peer_ucell.py CELLS.h5ad SETS.gmt

Scores the sets that permsea would with pyUCell, on one core, and keeps the scores in memory.
"""

import gzip
import sys

import anndata
import pyucell

if __name__ == "__main__":
    cells = anndata.read_h5ad(sys.argv[1])
    genes = set(cells.var_names)
    with gzip.open(sys.argv[2], "rt") if sys.argv[2].endswith(".gz") else open(sys.argv[2]) as file:
        rows = [line.rstrip("\n").split("\t") for line in file]
    sets = {name: sorted(genes.intersection(members)) for name, _, *members in rows}
    kept = {name: members for name, members in sets.items() if 15 <= len(members) <= 500}
    pyucell.compute_ucell_scores(cells, kept, n_jobs=1)
