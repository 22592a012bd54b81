"""Invented inputs in the formats that people have, at any size."""

import gzip
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import openpyxl
import scipy.io
import scipy.sparse

Options = dict[str, Any]


def symbol(number: int) -> str:
    return "Ge" + "".join(chr(97 + int(digit)) for digit in str(number))


def write_rows(path: Path, rows: Iterable[Iterable[object]]) -> Path:
    text = "".join("\t".join(map(str, row)) + "\n" for row in rows).encode()
    path.write_bytes(gzip.compress(text, 1) if path.suffix == ".gz" else text)
    return path


@dataclass
class Inputs:
    """Each method writes files into `folder`, and returns the options that name them."""

    folder: Path
    genes: int = 12_000
    random: np.random.Generator = field(default_factory=lambda: np.random.default_rng(1))

    def names(self) -> list[str]:
        return [symbol(gene) for gene in range(self.genes)]

    def members(self, sets: int, among: int) -> list[list[str]]:
        names = np.array(self.names()[:among])
        sizes = np.minimum(15 + self.random.exponential(45, sets), 400).astype(int)
        return [list(names[self.random.choice(among, size, replace=False)]) for size in sizes]

    def sets(self, sets: int = 300, among: int = 0) -> Options:
        rows = enumerate(self.members(sets, among or self.genes))
        return {
            "sets": write_rows(self.folder / "sets.gmt", ([f"SET{i}", "na", *m] for i, m in rows))
        }

    def set_table(self, sets: int) -> Options:
        rows = (
            (f"GO:{i:07}", f"process {i}", "GO:BP", gene)
            for i, own in enumerate(self.members(sets, self.genes))
            for gene in own
        )
        header = ("go_id", "term_name", "collection", "gene_symbol")
        return {"sets": write_rows(self.folder / "sets.tsv", [header, *rows])}

    def ranks(self, lists: int = 1) -> Options:
        """The first genes are at the top."""
        scores = self.random.normal(0, 1.5, (self.genes, lists)).round(4)
        scores[:, 0] = np.sort(scores[:, 0])[::-1]
        header = ["gene", *(["stat"] if lists == 1 else (f"list{i}" for i in range(lists)))]
        rows = ([name, *row] for name, row in zip(self.names(), scores.tolist(), strict=True))
        path = write_rows(self.folder / "ranks.tsv", [header, *rows])
        return {"ranks": path} | ({"all_columns": True} if lists > 1 else {})

    def lists(self, lists: int) -> Options:
        rows = ((f"c{i}", g) for i, own in enumerate(self.members(lists, self.genes)) for g in own)
        path = write_rows(self.folder / "markers.tsv", [("cluster", "gene"), *rows])
        return {"genes": path, "background": write_rows(self.folder / "all.txt", zip(self.names()))}

    def sheet(self, samples: int, **columns: Sequence[int]) -> Options:
        """A column's numbers become labels."""
        rows = ([f"s{i}", *(f"{n}{own[i]}" for n, own in columns.items())] for i in range(samples))
        return {"samples": write_rows(self.folder / "samples.tsv", [["sample", *columns], *rows])}

    def counts(self, samples: int) -> Any:
        means = self.random.lognormal(4.5, 1.2, (self.genes, 1))
        return self.random.poisson(means * self.random.lognormal(0, 0.25, (self.genes, samples)))

    def table(self, samples: int, missing: float | None = None) -> list[list[object]]:
        """Counts, or with `missing` log values of which that share is NA."""
        values = self.counts(samples)
        if missing is not None:
            values = np.log2(values + 0.5).round(4).astype(object)
            values[self.random.random(values.shape) < missing] = "NA"
        rows = ([name, *row] for name, row in zip(self.names(), values.tolist(), strict=True))
        return [["gene", *(f"s{i}" for i in range(samples))], *rows]

    def expression(self, samples: int, missing: float | None = None, suffix: str = "") -> Options:
        path = self.folder / f"values.tsv{suffix}"
        return {"expression": write_rows(path, self.table(samples, missing))}

    def workbook(self, samples: int) -> Options:
        book = openpyxl.Workbook(write_only=True)
        sheet = book.create_sheet()
        for row in self.table(samples, 0):
            sheet.append(row)
        book.save(self.folder / "values.xlsx")
        return {"expression": self.folder / "values.xlsx"}

    def salmon(self, samples: int) -> Options:
        """Three transcripts for each gene."""
        transcripts = [f"ENST{i:011}" for i in range(3 * self.genes)]
        for sample, reads in enumerate(self.counts(samples).T.repeat(3, axis=1)):
            (folder := self.folder / f"salmon/s{sample}").mkdir(parents=True)
            tpms = (reads * 1e6 / reads.sum()).round(5)
            rows = ((t, 1200, 1000, *v) for t, *v in zip(transcripts, tpms, reads, strict=True))
            write_rows(
                folder / "quant.sf", ["Name Length EffectiveLength TPM NumReads".split(), *rows]
            )
        lines = (
            [
                "1\tx\texon\t1\t9\t.\t+\t.",
                f'gene_id "G{i // 3}"; transcript_id "{one}"; gene_name "{symbol(i // 3)}";',
            ]
            for i, one in enumerate(transcripts)
        )
        return {
            "expression": self.folder / "salmon",
            "chip": write_rows(self.folder / "genes.gtf", lines),
        }

    def cells(self, cells: int, layout: str = "csr", **columns: int) -> Options:
        """Each of `columns` deals the cells to that many labels. A target of 0 is commoner."""
        rates = np.minimum(self.random.lognormal(-3.3, 1.5, self.genes), 30)
        blocks = (self.random.poisson(rates, (500, self.genes)).astype("f4") for _ in range(4))
        pool = scipy.sparse.vstack([scipy.sparse.csr_matrix(block) for block in blocks]).tocsr()
        matrix = pool[self.random.integers(pool.shape[0], size=cells)]
        barcodes = [f"cell{i}" for i in range(cells)]
        if layout == "mtx":
            scipy.io.mmwrite(self.folder / "matrix.mtx", matrix.T.astype(int))
            write_rows(self.folder / "genes.tsv", enumerate(self.names()))
            write_rows(self.folder / "barcodes.tsv", zip(barcodes))
            return {"expression": self.folder / "matrix.mtx"}
        with h5py.File(self.folder / "cells.h5ad", "w") as file:
            for frame, names in (("obs", barcodes), ("var", self.names())):
                file.create_group(frame).attrs["_index"] = "_index"
                file[frame]["_index"] = np.array(names, "S")
            for name, count in columns.items():
                labels = self.random.integers(-count // 4 if name == "target" else 0, count, cells)
                file["obs"][name] = np.char.add(name, labels.clip(0).astype(str)).astype("S")
            file["obsm/X_umap"] = self.random.normal(size=(cells, 2))
            if layout == "one chunk":
                file.create_dataset("X", data=matrix.toarray(), chunks=matrix.shape, compression=1)
            else:
                file.create_group("X").attrs["encoding-type"] = f"{layout}_matrix"
                matrix = matrix.asformat(layout)
                for part in ("data", "indices", "indptr"):
                    file["X"][part] = getattr(matrix, part)
        return {"expression": self.folder / "cells.h5ad"}
