"""download(), the notes that are shown, and what people read in place of ids."""

import sys

import anndata
import numpy as np
import pandas as pd
import pytest
import studies

import permsea
import support


def test_the_public_studies_give_what_the_manual_says(shared, tmp_path):
    studies.walk(shared / "data", tmp_path, "python", [sys.executable])


def test_sets_that_are_not_downloaded_name_the_function_that_gets_them(tmp_path, monkeypatch):
    monkeypatch.setenv("PERMSEA_CACHE", str(tmp_path))
    with pytest.raises(permsea.InputError, match=r'download\("hallmark", species="human"\)'):
        permsea.preranked(support.scores(), "hallmark")
    with pytest.raises(permsea.InputError, match="nothing named"):
        permsea.download("hallmarks")


def test_only_the_main_notes_are_printed_unasked(capsys):
    def notes(**options):
        permsea.preranked(support.scores(), support.sets(), permutations=200, **options)
        return capsys.readouterr().err

    assert "independent" in notes(verbose=True)
    usual = notes()
    assert "independent" not in usual and usual.count("note:") <= 4


def test_a_data_frames_symbols_and_titles_are_kept(tmp_path):
    table = support.scores().rename("stat").rename_axis("id").reset_index()
    table["symbol"] = ["Ab" + "".join(chr(97 + int(d)) for d in one[1:]) for one in table["id"]]
    rows = [(n, f"all of {n[3:]}", gene) for n, genes in support.sets().items() for gene in genes]
    sets = pd.DataFrame(rows, columns=["term_id", "term_name", "gene"])
    result = permsea.preranked(table, sets, **support.QUICK)
    for one in (result, permsea.load(result.save(tmp_path))):
        assert one.symbols["G0012"] == "Abaabc"
        assert one.titles["SET014"] == "all of 014 (SET014)"
        assert "all of 014" in one.plot("SET014").axes[0].get_title()


@pytest.mark.parametrize("embedding", [None, "x,y"])
def test_an_anndatas_embedding_and_best_sets(tmp_path, embedding):
    values = 2 ** support.expression().T
    obs = pd.DataFrame({"kind": support.labels(), "x": range(20), "y": -1.5}, values.index)
    cells = anndata.AnnData(values, obs, obsm={"X_umap": np.arange(60.0).reshape(20, 3)})
    options = {"group": "kind", "embedding": embedding, "out": tmp_path, "inplace": False}
    scores = permsea.score(cells, support.SETS, **options, **support.QUICK)
    assert list(scores.best["set"]) == list(scores.z.groupby(obs["kind"]).mean().idxmax(axis=1))
    stored = anndata.read_h5ad(tmp_path / "scores.h5ad").obsm[embedding or "X_umap"]
    assert stored[2].tolist() == ([2, -1.5] if embedding else [6, 7])
