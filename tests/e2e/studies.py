"""Runs the walk-throughs of docs/studies.md in one language, and checks what it says of them.

usage: studies.py DATA FOLDER LANGUAGE INTERPRETER
"""

import csv
import gzip
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import h5py
import numpy as np
import scipy.sparse
from providers import ENTREZ, FILES, HALLMARK, HUMAN, MSIGDB, chip, serving
from scipy.cluster.vq import kmeans2
from scipy.sparse.linalg import svds

PAGE = (Path(__file__).resolve().parents[2] / "docs/studies.md").read_text(encoding="utf-8")
INTERFERON = "HALLMARK_INTERFERON_GAMMA_RESPONSE"


def rows_of(path):
    with gzip.open(path, "rt") as file:
        return list(csv.reader(file))


def served(data):
    """The mouse sets are a stand-in: the human ones, in a mouse's letter case."""
    human = (data / "hallmark.gmt").read_text()
    rows = (line.split("\t") for line in human.splitlines())
    ids, _, symbols = zip(*rows_of(data / "mm_annot.csv.gz")[1:], strict=True)
    maps = MSIGDB + "annotations/{0}/{1}_{2}_Gene_ID_MSigDB.v2026.1.{3}.chip"
    return FILES | {
        MSIGDB + "release/2026.1.Hs/h.all.v2026.1.Hs.symbols.gmt": human,
        HALLMARK: "".join("\t".join([*r[:2], *map(str.capitalize, r[2:])]) + "\n" for r in rows),
        maps.format("mouse", "Mouse", "Ensembl", "Mm"): chip(ids, symbols),
        maps.format("human", "Human", "NCBI", "Hs"): chip(ENTREZ, HUMAN),
        maps.format("human", "Human", "Ensembl", "Hs"): (data / "ensembl.chip.gz").read_bytes(),
    }


def write_salmon(data, folder):
    """One transcript of one length for each gene."""
    header, *rows = rows_of(data / "flu_counts.csv.gz")
    with open(folder / "genes.gtf", "w") as file:
        for i, (gene, *_) in enumerate(rows):
            names = f'gene_id "ENSMUSG{i:011}"; transcript_id "ENSMUST{i:011}"; gene_name "{gene}";'
            file.write(f"1\tsource\ttranscript\t1\t1200\t.\t+\t.\t{names}\n")
    for column, sample in enumerate(header[1:], 1):
        reads = [int(row[column]) for row in rows]
        unit = 1e6 / sum(reads)
        lines = (
            f"ENSMUST{i:011}.1\t1200\t1000\t{n * unit:.6f}\t{n}\n" for i, n in enumerate(reads)
        )
        (folder / "salmon" / sample).mkdir(parents=True)
        (folder / "salmon" / sample / "quant.sf").write_text(
            "Name\tLength\tEffectiveLength\tTPM\tNumReads\n" + "".join(lines)
        )


def add_column(file, name, labels):
    levels, codes = np.unique(labels, return_inverse=True)
    column = file["obs"].create_group(name)
    column.attrs.update(
        {"encoding-type": "categorical", "encoding-version": "0.2.0", "ordered": False}
    )
    column["codes"] = codes.astype("i2")
    column.create_dataset("categories", data=list(map(str, levels)), dtype=h5py.string_dtype())
    file["obs"].attrs["column-order"] = [*file["obs"].attrs["column-order"], name]


def opened_copy(data, path):
    file = h5py.File(shutil.copyfile(data / "pbmc3k.h5ad", path), "r+")
    parts = tuple(file["X"][part][:] for part in ("data", "indices", "indptr"))
    genes = file["var"][file["var"].attrs["_index"]].asstr()[:]
    return file, scipy.sparse.csr_matrix(parts, dtype=float), genes


def write_atlas(data, folder):
    """Returns the cluster that has the most of MS4A1, which marks B cells."""
    file, counts, genes = opened_copy(data, folder / "pbmc3k.h5ad")
    logs = scipy.sparse.csr_matrix(counts.multiply(1e4 / counts.sum(axis=1))).log1p()
    vectors, sizes, _ = svds(logs, 7, v0=np.ones(min(logs.shape)))
    places = (vectors * sizes)[:, np.argsort(-sizes)[1:]]  # The first is each cell's depth.
    clusters = kmeans2(places, 6, minit="++", seed=1)[1]
    with file:
        add_column(file, "leiden", clusters)
        file.require_group("obsm")["X_umap"] = places[:, :2]
    marker = logs[:, genes == "MS4A1"].toarray().ravel()
    return str(max(set(clusters), key=lambda cluster: marker[clusters == cluster].mean()))


def write_screen(data, folder):
    """Targets are dealt at random. KO00 doubles the interferon genes."""
    file, counts, genes = opened_copy(data, folder / "K562_essential_raw_singlecell_01.h5ad")
    place = np.random.default_rng(1).permutation(counts.shape[0])
    target = np.array(["non-targeting" if i >= 1200 else f"KO{i % 20:02}" for i in place])
    lines = (line.split("\t") for line in (data / "hallmark.gmt").read_text().splitlines())
    is_raised = np.isin(genes, next(line for line in lines if line[0] == INTERFERON))
    counts.data[
        np.repeat(target == "KO00", np.diff(counts.indptr)) & is_raised[counts.indices]
    ] *= 2
    with file:
        file["X/data"][:] = counts.data
        add_column(file, "gene", target)
        add_column(file, "gem_group", place % 3)
        add_column(
            file, "sgID_AB", [f"{one}_{i % 20}" for one, i in zip(target, place, strict=True)]
        )


def table(path):
    with open(path, encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def walk(data, folder, language, interpreter):
    for name in (
        "airway_counts.csv.gz",
        "airway_samples.csv",
        "flu_samples.csv",
        "toxo_d11.csv.gz",
    ):
        shutil.copyfile(data / name, folder / name)
    write_salmon(data, folder)
    b_cells = write_atlas(data, folder)
    write_screen(data, folder)
    if language != "sh":
        (folder / "markers.csv").write_text(re.search(r"(?s)<<END\n(.*?)END", PAGE)[1])
    (folder / "script").write_text("\n".join(re.findall(rf"(?s)```{language}\n(.*?)```", PAGE)))
    with serving(served(data)) as server:
        cache = {"PERMSEA_CACHE": str(folder / "cache"), "no_proxy": "127.0.0.1"}
        there = os.environ | cache | {"PERMSEA_MIRROR": server.mirror}
        subprocess.run([*interpreter, "script"], cwd=folder, env=there, check=True)

    def best(run):
        return table(folder / run / "results.tsv")[0]

    assert "HALLMARK_ADIPOGENESIS" in (folder / "airway/figures/dot.svg").read_text(
        encoding="utf-8"
    )
    assert (folder / "airway/xlsx/results.xlsx").exists()
    assert len({row["contrast"] for row in table(folder / "flu/results.tsv")}) == 3
    assert (folder / "flu/figures/dots.svg").exists()
    assert "INTERFERON" in best("toxo")["set"] and float(best("toxo")["nes"]) > 0
    assert float(best("toxo")["padj_robust"]) < 0.05
    types = {row["group"]: row["set"] for row in table(folder / "blood/best_sets.tsv")}
    assert types[b_cells] == "B cell" and len(set(types.values()) - {"NA"}) == 4
    assert (folder / "blood/figures/B_cell__embedding.svg").exists()
    found = [row for row in table(folder / "k562/results.tsv") if row["set"] == INTERFERON]
    assert min(found, key=lambda row: float(row["pval"]))["contrast"] == "KO00"


if __name__ == "__main__":
    walk(Path(sys.argv[1]), Path(sys.argv[2]).resolve(), sys.argv[3], sys.argv[4:])
