#!/usr/bin/env python3
"""Compares permsea score with decoupler's AUCell and GSVA's ssGSEA, without ties and with them.

It needs anndata and decoupler in this Python, and GSVA 1.46 in R.
"""

import argparse
import subprocess
import tempfile
from pathlib import Path

import anndata
import decoupler
import numpy as np
import pandas as pd

GSVA = r"""
files <- commandArgs(TRUE)
values <- as.matrix(read.delim(files[1], row.names = 1, check.names = FALSE))
scores <- GSVA::gsva(values, GSEABase::geneIds(GSEABase::getGmt(files[2])), method = "ssgsea",
                     min.sz = 15, max.sz = 500, ssgsea.norm = FALSE, verbose = FALSE)
write.table(t(scores), files[3], sep = "\t", quote = FALSE)
"""


def compare(title: str, values: pd.DataFrame, sets: Path, permsea: str, folder: Path) -> None:
    table = folder / "values.tsv"
    values.T.to_csv(table, sep="\t", index_label="gene", float_format="%.17g")
    rows = [line.split("\t") for line in sets.read_text().splitlines()]
    pairs = [(name, gene) for name, _, *genes in rows for gene in genes]
    cells = anndata.AnnData(values)
    net = pd.DataFrame(pairs, columns=["source", "target"])
    decoupler.mt.aucell(cells, net, tmin=15, empty=False)
    (folder / "gsva.R").write_text(GSVA)
    subprocess.run(["Rscript", folder / "gsva.R", table, sets, folder / "gsva.tsv"], check=True)
    peers = {"aucell": cells.obsm["score_aucell"], "ssgsea": pd.read_table(folder / "gsva.tsv")}

    for method, peer in peers.items():
        flags = f"--method {method} --permutations 0 --match exact --overwrite --quiet".split()
        files = ["--expression", str(table), "--sets", str(sets), "--out", str(folder / "out")]
        subprocess.run([permsea, "score", *files, *flags], check=True)
        own = anndata.read_h5ad(folder / "out/scores.h5ad").to_df()
        gaps = (own - peer.loc[own.index, own.columns]).to_numpy()
        print(
            f"{title}, {method}: scores from {own.min().min():.3g} to {own.max().max():.3g} differ "
            f"by at most {abs(gaps).max():.2g}, and are higher by {gaps.mean():.2g} on average"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="with pbmc3k.h5ad, hallmark.gmt")
    parser.add_argument("--permsea", default="build/permsea")
    arguments = parser.parse_args()
    counts = anndata.read_h5ad(arguments.data / "pbmc3k.h5ad")[:100].to_df().astype(float)
    distinct = counts + np.random.default_rng(1).uniform(0, 1, counts.shape)
    sets = arguments.data / "hallmark.gmt"
    with tempfile.TemporaryDirectory() as folder:
        for title, values in [("no ties", distinct), ("counts", counts)]:
            compare(title, values, sets, arguments.permsea, Path(folder))


if __name__ == "__main__":
    main()
