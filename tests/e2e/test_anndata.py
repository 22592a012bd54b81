"""Layers of AnnData, and cells summed by sample. NumPy's sums are the oracle."""

import h5py
import numpy as np
import pytest
import scipy.sparse
from harness import permsea
from report_inputs import h5_text, write_sets

GENES = [f"G{i:02}" for i in range(40)]
RANDOM = np.random.default_rng(1)
# Donor 8 has too few cells, and -1 is no label.
DONORS = RANDOM.permutation(np.repeat([*range(9), -1], [*[30] * 8, 9, 4]))
TYPES = np.array([np.sum(DONORS[:i] == donor) % 2 for i, donor in enumerate(DONORS)])
COUNTS = RANDOM.poisson(RANDOM.gamma(1, 8, len(GENES)), (len(DONORS), len(GENES))).astype("f4")
COUNTS[np.isin(DONORS, range(4)), :] += np.arange(len(GENES)) % 7


def write_frame(file, path, index, **columns):
    frame = file.create_group(path)
    frame.attrs["_index"] = "_index"
    frame.create_dataset("_index", data=index, dtype=h5py.string_dtype())
    for name, column in columns.items():
        if isinstance(column, tuple):
            frame[f"{name}/categories"], frame[f"{name}/codes"] = column
        else:
            frame[name] = column


def write_matrix(file, path, values, layout):
    if layout in ("dense", "tiled"):
        file.create_dataset(path, data=values, chunks=(50, 7) if layout == "tiled" else None)
        return
    matrix = getattr(scipy.sparse, layout)(values)
    file.create_group(path).attrs["encoding-type"] = layout
    for part in ["data", "indices", "indptr"]:
        file[path].create_dataset(part, data=getattr(matrix, part), compression="gzip")


def write_cells(folder, matrices, layout="csr_matrix"):
    with h5py.File(folder / "cells.h5ad", "w") as file:
        write_frame(file, "var", GENES)
        write_frame(file, "raw/var", GENES[::-1])
        write_frame(
            file,
            "obs",
            [f"cell{i}" for i in range(len(DONORS))],
            donor=([f"d{i}".encode() for i in range(9)], DONORS.astype("i1")),
            dose=(np.array([0.1, 0.7], "f4"), (DONORS < 4).astype("i1")),
            type=([b"B", b"T"], TYPES.astype("i1")),
            depth=COUNTS.sum(axis=1),
        )
        for path, values in matrices.items():
            write_matrix(file, path, values, layout)
    return folder / "cells.h5ad"


def analyse(cells, *flags, status=0):
    """Scores one set on the sums, which results.h5 keeps for the genes of its leading edge."""
    sets = write_sets(cells.parent, {"ends": GENES[:10] + GENES[-10:]})
    inputs = ["--expression", cells, "--sets", sets, "--class-column", "dose", "--metric", "diff"]
    run = ["--permutations", 10, "--device", "cpu", "--no-report", "--out", cells.parent / "run"]
    return permsea("phenotype", *inputs, *run, *flags, status=status).stderr


def assert_sums(folder, expected):
    """`expected` maps each sample to a mask of its cells."""
    run = folder / "run"
    assert h5_text(run, "samples") == list(expected)
    with h5py.File(run / "results.h5") as file:
        genes = [GENES.index(gene) for gene in file["genes"].asstr()[:][file["expression/gene"][:]]]
        sums = np.array([COUNTS[cells].sum(axis=0) for cells in expected.values()])
        # They are stored as log2(sum + prior) less an offset, with both the same for every gene.
        linear = 2.0 ** file["expression/values"][:].T
        assert len(genes) > 2
        for stored, own in zip(linear, sums[:, genes], strict=True):
            assert np.polyval(np.polyfit(stored, own, 1), stored) == pytest.approx(own, abs=0.01)


BY_DONOR = {f"d{donor}": donor == DONORS for donor in range(8)}
BY_BOTH = {
    f"{donor}/{name}": cells & (code == TYPES)
    for donor, cells in BY_DONOR.items()
    for code, name in enumerate("BT")
}


@pytest.mark.parametrize("layout", ["dense", "tiled", "csr_matrix", "csc_matrix"])
def test_cells_are_summed_by_sample_and_what_is_left_out_is_said(tmp_path, layout):
    said = analyse(write_cells(tmp_path, {"X": COUNTS}, layout), "--pseudobulk", "donor")
    assert_sums(tmp_path, BY_DONOR)
    assert "240 cells summed by donor into 8 samples of 30 to 30 cells: d0 (30), d1 (30)" in said
    assert "4 cells left out for a missing label in donor" in said
    assert "1 sample left out for having fewer than 10 cells: d8 (9)" in said
    assert "varying within a sample: depth, type" in said
    run = tmp_path / "run"
    classes = h5_text(run, "contrasts/positive") + h5_text(run, "contrasts/negative")
    assert sorted(classes) == ["0.1", "0.7"]  # They are float32.


def test_several_columns_can_name_a_sample(tmp_path):
    analyse(write_cells(tmp_path, {"X": COUNTS}), "--pseudobulk", "donor,type")
    assert_sums(tmp_path, BY_BOTH)


def test_a_split_sums_and_models_each_type_of_cell(tmp_path):
    cells = write_cells(tmp_path, {"X": COUNTS})
    sets = write_sets(tmp_path, {"ends": GENES[:10] + GENES[-10:]})
    inputs = ["--expression", cells, "--sets", sets, "--pseudobulk", "donor", "--split", "type"]
    run = tmp_path / "run"
    permsea("model", *inputs, "--design", "~ dose", "--device", "cpu", "--out", run)
    assert h5_text(run, "contrasts/name") == ["B:0.7_vs_0.1", "T:0.7_vs_0.1"]
    with h5py.File(run / "results.h5") as file:
        reads = dict(zip(h5_text(run, "samples"), file["model/library_size"], strict=True))
        genes = [GENES.index(gene) for gene in h5_text(run, "genes")]
    assert reads == {name: COUNTS[cells][:, genes].sum() for name, cells in BY_BOTH.items()}


@pytest.mark.parametrize(
    ("layer", "path", "values"),
    [("counts", "layers/counts", COUNTS), ("raw", "raw/X", COUNTS[:, ::-1])],
)
def test_a_layer_is_read_with_its_own_genes(tmp_path, layer, path, values):
    cells = write_cells(tmp_path, {"X": np.log1p(COUNTS), path: values})
    refusal = analyse(cells, "--layer", "spliced", status=2)
    assert f'no matrix "spliced"\n  Choose a matrix with --layer, from: X, {layer}.' in refusal
    analyse(cells, "--pseudobulk", "donor", "--layer", layer)
    assert_sums(tmp_path, BY_DONOR)


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        (np.log1p(COUNTS), "looks like logarithms"),
        (1e4 * COUNTS / COUNTS.sum(axis=1, keepdims=True), "is normalised"),
        (COUNTS - 0.5, "holds -0.5"),
        (np.where(COUNTS == 3, np.nan, COUNTS), "holds nan"),
    ],
)
def test_values_that_are_not_counts_are_not_summed(tmp_path, values, cause):
    cells = write_cells(tmp_path, {"X": values, "layers/counts": COUNTS})
    refusal = analyse(cells, "--pseudobulk", "donor", status=2)
    assert f"but X {cause}" in refusal and "--layer, from: counts." in refusal


def test_estimated_counts_are_summed_with_a_warning(tmp_path):
    said = analyse(write_cells(tmp_path, {"X": 0.93 * COUNTS}), "--pseudobulk", "donor")
    assert "summed as estimated counts" in said


def test_a_column_that_names_no_samples_is_refused(tmp_path):
    cells = write_cells(tmp_path, {"X": COUNTS})
    refusal = analyse(cells, "--pseudobulk", "patient", status=2)
    assert "Choose from: depth, donor, dose, type." in refusal
    flags = ["--pseudobulk", "depth,donor", "--min-cells", 10]
    assert "no 10 cells have the same" in analyse(cells, *flags, status=2)
