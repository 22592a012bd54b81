#!/usr/bin/env python3
"""Writes the inputs of the two screens that docs/internals/speed.md times. Needs NumPy and h5py.

    screen_inputs.py cells SCREEN.h5ad COPIES OUT.h5ad
    screen_inputs.py samples COUNTS.tsv.gz LEVELS FOLDER

`cells` repeats a screen of the mock-screen tool, with new names for its levels and the controls
only once. `samples` draws 20 controls and two samples for each level around a population's counts.
"""

import gzip
import sys
from pathlib import Path
from typing import Any

import h5py
import numpy as np

CONTROL = "non-targeting"
CONTROL_SAMPLES = 20


def write_index(file: Any, frame: str, names: list[str]) -> None:
    file.create_group(frame).attrs["_index"] = "_index"
    file[frame].create_dataset("_index", data=names, dtype=h5py.string_dtype())


def texts(item: Any) -> Any:
    if not isinstance(item, h5py.Group):
        return item.asstr()[:]
    return texts(item["values"]) if "values" in item else texts(item["categories"])[item["codes"]]


def cells(screen: Path, copies: int, out: Path) -> None:
    with h5py.File(screen) as source, h5py.File(out, "w") as file:
        obs = {name: texts(source["obs"][name]) for name in ("perturbation", "guide", "lane")}
        sizes, is_repeated = np.diff(source["X/indptr"]), obs["perturbation"] != CONTROL
        repeated = np.repeat(is_repeated, sizes)
        genes = list(texts(source["var"][source["var"].attrs["_index"]]))
        sizes = np.concatenate([sizes, *[sizes[is_repeated]] * (copies - 1)])
        write_index(file, "var", genes)
        write_index(file, "obs", [f"cell{i}" for i in range(len(sizes))])
        for name, labels in obs.items():
            marks = [f"_{i}" * (name != "lane") for i in range(1, copies)]
            all_labels = np.concatenate([labels, *(labels[is_repeated] + mark for mark in marks)])
            file["obs"][name] = all_labels.astype("S")
        attributes = {"encoding-type": "csr_matrix", "shape": (len(sizes), len(genes))}
        file.create_group("X").attrs.update(attributes)
        file["X/indptr"] = np.concatenate([[0], np.cumsum(sizes, dtype=np.int64)])
        for name in ("X/data", "X/indices"):
            values = source[name][:]
            whole = file.create_dataset(name, (sizes.sum(),), values.dtype)
            whole[: len(values)], again = values, values[repeated]
            for start in range(len(values), len(whole), len(again)):
                whole[start : start + len(again)] = again


def samples(population: Path, levels: int, folder: Path) -> None:
    with gzip.open(population, "rt") as lines:
        rows = [line.split() for line in lines][1:]
    real, random = np.array([row[1:] for row in rows], dtype=float), np.random.default_rng(1)
    groups = ["control"] * CONTROL_SAMPLES + [f"L{i // 2:04}" for i in range(2 * levels)]
    counts = random.poisson(real[:, random.integers(real.shape[1], size=len(groups))])
    folder.mkdir(exist_ok=True)
    sheet = "".join(f"s{i}\t{group}\n" for i, group in enumerate(groups))
    (folder / "samples.tsv").write_text("sample\tgroup\n" + sheet)
    with open(folder / "counts.tsv", "w") as file:
        print("gene", *(f"s{i}" for i in range(len(groups))), sep="\t", file=file)
        for row, values in zip(rows, counts.tolist(), strict=True):
            print(row[0], "\t".join(map(str, values)), sep="\t", file=file)


if __name__ == "__main__":
    if len(sys.argv) != 5 or sys.argv[1] not in ("cells", "samples"):
        sys.exit(__doc__)
    kind, given, count, target = sys.argv[1:]
    (cells if kind == "cells" else samples)(Path(given), int(count), Path(target))
