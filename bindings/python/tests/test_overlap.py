"""overlap() and collections of sets give the command's numbers, whatever holds the genes."""

import pickle
import subprocess

import anndata
import h5py
import numpy as np
import pandas as pd
import pytest

import permsea
from support import (
    PROGRAM,
    QUICK,
    RANKS,
    SETS,
    assert_same,
    codes,
    command,
    read_table,
    scores,
    sets,
)

SCORES = scores()
LISTS = {"0": list(SCORES.nlargest(150).index), "1": list(SCORES.nsmallest(90).index)}
MARKERS = pd.DataFrame(
    {"group": group, "names": gene, "logfoldchanges": sign * score, "pvals_adj": padj}
    for (group, genes), sign in zip(LISTS.items(), (1, -1), strict=True)
    for gene, score in SCORES.items()
    for padj in [0.01 if gene in genes else 0.9]
)


def table_of_command(folder, *flags):
    """results.tsv, with its numbers at full precision."""
    words = [PROGRAM, "overlap", "--background", RANKS, "--quiet", "--out", folder, *flags]
    subprocess.run(list(map(str, words)), check=True)
    table = read_table(folder / "results.tsv", dtype=str, keep_default_na=False)
    with h5py.File(folder / "results.h5") as file:
        stored = file["results"]
        return {n: stored[n][:] if n in stored else table[n].to_numpy(object) for n in table}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    top = tmp_path_factory.mktemp("overlap")
    MARKERS.to_csv(top / "markers.csv")
    return top


@pytest.fixture(scope="module")
def expected(folder):
    flags = ["--genes", folder / "markers.csv", "--sets", SETS, "--max-padj", 0.05]
    return table_of_command(folder / "run", *flags)


@pytest.fixture(scope="module")
def halves(folder):
    """Two files of sets, and what they hold."""
    lines = SETS.read_text().splitlines(keepends=True)
    (folder / "few.gmt").write_text("".join(lines[:20]))
    (folder / "many.gmt").write_text("".join(lines[20:]))
    every = list(sets().items())
    return [folder / "few.gmt", folder / "many.gmt"], dict(every[:20]), dict(every[20:])


GENES = {
    "a dict": (LISTS, {}),
    "a dict of sets": ({int(name): set(genes) for name, genes in LISTS.items()}, {}),
    "masks": ({n: pd.Series(SCORES.index.isin(g), SCORES.index) for n, g in LISTS.items()}, {}),
    "columns": (pd.DataFrame({int(n): pd.Series(genes) for n, genes in LISTS.items()}), {}),
    "filtered markers": (MARKERS[MARKERS["pvals_adj"] < 0.05], {}),
    "all markers": (MARKERS, {"max_padj": 0.05, "direction": "up"}),
}


@pytest.mark.parametrize("form", GENES)
def test_lists_in_any_form_give_the_table_of_the_command(expected, form):
    genes, options = GENES[form]
    found = permsea.overlap(genes, SCORES.index, sets(), quiet=True, **options)
    assert_same(found, expected)
    assert found.lists == {name: sorted(genes) for name, genes in LISTS.items()}
    assert [notice for notice in found.notices if notice.level == "warning"] == []


def test_backgrounds_in_any_form_give_it_too(folder, expected):
    matrix = pd.DataFrame(1.5, SCORES.index, ["a", "b", "c"])
    for background in (RANKS, SCORES, list(SCORES.index), matrix, anndata.AnnData(matrix.T)):
        genes = folder / "markers.csv"
        assert_same(permsea.overlap(genes, background, SETS, max_padj=0.05, quiet=True), expected)


def test_what_is_left_out_or_doubtful_is_said():
    with pytest.warns(permsea.PermseaWarning, match="1 of 151 genes left out"):
        found = permsea.overlap([*LISTS["0"], "ELSE1"], SCORES.index, SETS, quiet=True)
    assert found.outside == {"genes": ["ELSE1"]} and len(found.background) == len(SCORES)
    assert found.table["set"][0] in repr(found)
    with pytest.raises(permsea.InputError, match="`max_padj=0.05`"):
        permsea.overlap(MARKERS[:500], SCORES.index, SETS, quiet=True)
    part = permsea.overlap(MARKERS[:500], SCORES.index, SETS, allow="unfiltered-table", quiet=True)
    assert "unfiltered-table" in codes(part)
    with pytest.raises(permsea.InputError, match="only names"):
        permsea.overlap(LISTS, SCORES.index, SETS, max_padj=0.05)
    with pytest.raises(permsea.InputError, match=r"permsea\.overlap"):
        permsea.preranked(LISTS["0"], SETS)


def test_a_result_is_saved_loaded_pickled_and_drawn(folder, expected, tmp_path):
    found = permsea.overlap(LISTS, SCORES.index, SETS, quiet=True)
    loaded = permsea.load(folder / "run")
    for name, result in {"a": found, "b": loaded, "c": pickle.loads(pickle.dumps(found))}.items():
        saved = result.save(tmp_path / name)
        assert (saved / "results.tsv").read_bytes() == (folder / "run/results.tsv").read_bytes()
        assert "Over-represented" in (saved / "report.html").read_text()
        assert_same(permsea.load(saved), expected)
    with pytest.raises(permsea.InputError, match="is there already"):
        found.save(tmp_path / "a")
    assert list(permsea.load(folder / "run", contrast="1").lists) == ["1"]

    rows = found.table[found.table["contrast"] == "1"]
    assert found.matrix("overlap")["1"][rows["set"]].tolist() == rows["overlap"].tolist()
    bars = found.plot_top(5, "1").axes[0].patches
    assert [bar.get_width() for bar in bars] == rows["overlap"].tolist()[4::-1]


def test_collections_are_named_and_adjusted_as_by_the_command(folder, halves, tmp_path):
    paths, few, many = halves
    config = tmp_path / "sets.ini"
    config.write_text(f'sets = ["{paths[0]}", "{paths[1]}"]\n')
    ranked = command(tmp_path / "a", "preranked", ranks=RANKS, config=config, adjust="collection")
    flags = ["--genes", folder / "markers.csv", "--max-padj", 0.05, "--adjust", "collection"]
    listed = table_of_command(tmp_path / "b", *flags, "--sets", *paths)
    assert set(ranked["collection"]) == set(listed["collection"]) == {"few", "many"}
    assert np.any(ranked["theme"] != "NA")
    pairs = pd.Series(many, name="gene").explode().rename_axis("set").reset_index()
    for given in (paths, {"few": few, "many": many}, {"few": str(paths[0]), "many": pairs}):
        assert_same(permsea.preranked(SCORES, given, adjust="collection", **QUICK), ranked)
        assert_same(permsea.overlap(LISTS, SCORES, given, adjust="collection", quiet=True), listed)
    renamed = permsea.overlap(LISTS, SCORES, {"mine": paths[0]}, quiet=True)
    assert set(renamed.table["collection"]) == {"mine"}
