"""Every way in which anndata stores its data gives the answer of that data in memory."""

import anndata
import hdf5plugin
import numpy as np
import pandas as pd
import pytest
import scipy.sparse

import permsea

GENES = [f"G{i}" for i in range(300)]
SETS = {"first": GENES[:30], "second": GENES[100:140]}


def cells(layout):
    random = np.random.default_rng(1)
    values = random.poisson(random.lognormal(-1, 1.2, 300), (1500, 300)).astype("f4")
    samples = pd.Categorical([f"s{i % 6}" for i in range(1500)])
    groups = pd.Categorical(
        [["na\u00efve", "hot"][i % 2] for i in range(1500)], ["na\u00efve", "hot"]
    )
    obs = pd.DataFrame({"sample": samples, "group": groups}, [f"c{i}" for i in range(1500)])
    var = pd.DataFrame({"symbol": GENES}, [f"ENSG{i:011}" for i in range(300)])
    return anndata.AnnData(layout(values), obs, var)


def zarr(chunks=None, **settings):
    def write(adata, path):
        with anndata.settings.override(**settings):
            adata.write_zarr(path, chunks=chunks)

    return write


def nullable(adata, path):
    adata = adata.copy()
    adata.obs.index, adata.var.index = (
        adata.obs.index.astype("string"),
        adata.var.index.astype("string"),
    )
    adata.var["symbol"] = adata.var["symbol"].astype("string")
    with anndata.settings.override(allow_write_nullable_strings=True):
        adata.write_h5ad(path)


WRITERS = {
    "zarr 2": zarr(zarr_write_format=2),
    "zarr 3": zarr((400, 70), zarr_write_format=3),
    "shards": zarr(zarr_write_format=3, auto_shard_zarr_v3=True),
    "lzf": lambda adata, path: adata.write_h5ad(path, compression="lzf"),
    "zstd": lambda adata, path: adata.write_h5ad(path, compression=hdf5plugin.FILTERS["zstd"]),
    "nullable": nullable,
}


def answers(data):
    scores = permsea.score(data, SETS, permutations=10, inplace=False, quiet=True)
    options = {"pseudobulk": "sample", "design": "~ group", "permutations": 20, "refine": False}
    return scores.z, permsea.model(data, sets=SETS, quiet=True, **options).table


@pytest.mark.parametrize("layout", [np.array, scipy.sparse.csr_matrix, scipy.sparse.csc_matrix])
@pytest.mark.parametrize("store", WRITERS)
def test_a_store_gives_the_answer_of_its_data(tmp_path, layout, store):
    adata = cells(layout)
    WRITERS[store](adata, tmp_path / "cells")
    for found, expected in zip(answers(tmp_path / "cells"), answers(adata), strict=True):
        pd.testing.assert_frame_equal(found, expected, check_exact=True)


def test_parts_in_several_files_are_summed_as_one(tmp_path):
    adata = cells(scipy.sparse.csr_matrix)
    adata[:700].copy().write_h5ad(tmp_path / "a.h5ad")
    adata[700:].copy().write_zarr(tmp_path / "b.zarr")
    found = answers([tmp_path / "a.h5ad", tmp_path / "b.zarr"])
    for one, other in zip(found, answers(adata), strict=True):
        pd.testing.assert_frame_equal(one, other, check_exact=True)


def test_variable_genes_alone_are_not_taken_unasked():
    adata = cells(np.array)
    adata.raw = adata
    cut = adata[:, :145].copy()
    with pytest.raises(permsea.InputError, match="only 145 of the 300 genes"):
        permsea.score(cut, SETS)
    assert permsea.score(cut, SETS, layer="X", inplace=False, quiet=True).score.shape == (1500, 2)
