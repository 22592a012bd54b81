import subprocess
import tracemalloc

import anndata
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import permsea
import support
from support import PROGRAM, SETS, codes

GENES = support.scores().sort_index().index
RANDOM = np.random.default_rng(1)
COUNTS = RANDOM.poisson(RANDOM.gamma(0.5, 1, len(GENES)), (150, len(GENES))).astype("int32")
TABLE = pd.DataFrame(COUNTS, [f"cell{number}" for number in range(150)], GENES)
QUICK = {"permutations": 20, "quiet": True}


def cells(matrix=None):
    matrix = sparse.csr_matrix(COUNTS, dtype="float32") if matrix is None else matrix
    return anndata.AnnData(matrix, TABLE[[]], pd.DataFrame(index=GENES))


def command(folder, *flags):
    cells().write_h5ad(folder / "cells.h5ad")
    inputs = ["--expression", folder / "cells.h5ad", "--sets", SETS, "--permutations", "20"]
    subprocess.run([PROGRAM, "score", *inputs, "--out", folder, *flags], check=True)
    return anndata.read_h5ad(folder / "scores.h5ad")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("scores")
    command(folder)
    return folder


def assert_same(tables, expected):
    for table, layer in zip(tables, (None, "z", "pval"), strict=True):
        assert list(table) == list(expected.var_names)
        np.testing.assert_array_equal(table, expected.to_df(layer), strict=True)


FORMS = {
    "csr": cells(),
    "integer csr": cells(sparse.csr_array(COUNTS)),
    "integer csc": cells(sparse.csc_matrix(COUNTS)),
    "dense": cells(COUNTS.astype(float)),
    "cells in rows": TABLE,
    "cells in columns": TABLE.T.reset_index(),
}


@pytest.mark.parametrize("form", [*FORMS, "path", "folder"])
def test_every_form_of_cells_gives_the_commands_scores(form, folder):
    if form == "folder":
        scores = permsea.load(folder)
    else:
        given = FORMS.get(form, folder / "cells.h5ad")
        scores = permsea.score(given, support.sets(), inplace=False, **QUICK)
    expected = anndata.read_h5ad(folder / "scores.h5ad")
    assert_same((scores.score, scores.z, scores.pval), expected)
    assert scores.score.index.equals(TABLE.index)
    assert list(scores.sizes) == list(expected.var["size"])
    assert "150 cells" in repr(scores)


@pytest.mark.parametrize(
    "options",
    [
        {"method": "aucell", "max_rank": 400, "bins": 5, "seed": 7, "min_size": 30},
        {"method": "ssgsea", "weight": 1, "alternative": "less", "max_size": 60},
    ],
)
def test_every_option_reaches_the_scores(options, tmp_path):
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]
    scores = permsea.score(COUNTS, SETS, genes=GENES, **options, **QUICK)
    assert_same((scores.score, scores.z, scores.pval), command(tmp_path, *flags))
    assert "sets-left-out" in codes(scores)


def test_an_anndata_gets_the_results_as_from_scanpy_and_can_be_written(folder, tmp_path):
    adata, expected = cells(), anndata.read_h5ad(folder / "scores.h5ad")
    adata.raw = adata
    adata.X = COUNTS - COUNTS.mean(axis=0)
    copy = permsea.score(adata, SETS, copy=True, key_added="mine", use_raw=True, **QUICK)
    assert set(copy.obsm) == {"mine", "mine_z", "mine_pval"} and not adata.obsm
    assert permsea.score(adata, SETS, layer="raw", **QUICK) is None
    adata.write_h5ad(tmp_path / "scored.h5ad")
    stored = anndata.read_h5ad(tmp_path / "scored.h5ad")
    assert_same([stored.obsm[key] for key in ("ucell", "ucell_z", "ucell_pval")], expected)
    assert stored.uns["ucell"]["params"]["layer"] == "raw"
    permsea.score(adata, {"G1/S": GENES[:20]}, permutations=0, use_raw=True, quiet=True)
    adata.write_h5ad(tmp_path / "scored.h5ad")
    assert list(adata.obsm["ucell"]) == ["G1|S"]
    assert set(adata.obsm) == {"ucell"}
    with pytest.raises(permsea.InputError, match="(?s)scaled.*raw"):
        permsea.score(adata, SETS, **QUICK)
    permsea.score(adata, SETS, values="log", method="ucell", **QUICK)
    assert adata.obsm["ucell"].shape == expected.shape


@pytest.mark.parametrize("dtype", ["float32", "int32"])
def test_python_makes_no_copy_of_a_sparse_matrix(dtype):
    matrix = sparse.vstack([sparse.csr_matrix(COUNTS, dtype=dtype)] * 12)
    adata = anndata.AnnData(matrix, var=pd.DataFrame(index=GENES))
    permsea.score(adata, {"one": GENES[:20]}, permutations=0, quiet=True)  # for its imports
    tracemalloc.start()
    permsea.score(adata, {"one": GENES[:20]}, permutations=0, quiet=True)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < matrix.data.nbytes / 2


def test_symbols_and_antibodies_in_var_count_as_in_a_file(folder):
    counts = np.column_stack([COUNTS, np.full(len(COUNTS), 999)])
    types = ["Gene Expression"] * len(GENES) + ["Antibody Capture"]
    var = pd.DataFrame({"feature_name": [*GENES, "CD3"], "feature_types": types}).rename(
        index="E{}".format
    )
    scores = permsea.score(anndata.AnnData(counts, TABLE[[]], var), SETS, inplace=False, **QUICK)
    assert_same([scores.score, scores.z, scores.pval], anndata.read_h5ad(folder / "scores.h5ad"))


def test_a_screen_in_memory_has_the_numbers_of_the_command(tmp_path):
    adata = cells()
    adata.obs["target"] = ["none"] * 100 + [f"KO{i % 5}" for i in range(adata.n_obs - 100)]
    adata.write_h5ad(tmp_path / "screen.h5ad")
    options = {"perturbation": "target", "control": "none", **QUICK}
    expected = support.command(
        tmp_path / "out", "perturb", expression=tmp_path / "screen.h5ad", sets=SETS, **options
    )
    result = permsea.perturb(adata, SETS, **options)
    support.assert_same(result, expected)
    assert list(result.genes) == ["contrast", "gene", "score", "z"]
