"""What the command does with a run's folder, the package does too."""

import inspect
import subprocess

import anndata
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import permsea
import support
from permsea import _core
from support import PROGRAM, QUICK, RANKS, ROOT, SETS, assert_same, codes, command

SCORES = support.scores()
COUNTS = pd.read_csv(ROOT / "inputs/counts.csv", index_col=0)
SAMPLES = pd.read_csv(ROOT / "inputs/samples.csv", index_col=0)


def run_command(*words):
    return subprocess.run([PROGRAM, *map(str, words)], check=True, capture_output=True, text=True)


@pytest.mark.parametrize("name", ["preranked", "phenotype", "model", "score", "overlap", "report"])
def test_every_flag_is_an_argument_with_its_default(name):
    function = getattr(permsea, name)
    *named, others = inspect.signature(function).parameters.values()
    flags = getattr(permsea._options, others.annotation.split("[")[1].strip("]").split(".")[-1])
    defaults = {each.name: each.default for each in named} | dict.fromkeys(flags.__annotations__)
    for flag, usual in _core.default_arguments(name).items():
        if flag in ("simd", "kernel-shape", "device-timeout", "link-timeout", "verbose"):
            continue
        ours = defaults[flag.removeprefix("no-").replace("-", "_")]
        if isinstance(ours, bool):
            assert usual == [str(ours != flag.startswith("no-")).lower()], flag
        elif usual and ours is not None:
            assert type(ours)(usual[0]) == ours, flag


def test_a_stopped_call_resumes_but_not_with_other_data(tmp_path):
    options = {"permutations": 400_000, "refine": False, "quiet": True, "device": "cpu"}
    with pytest.raises(permsea.Stopped, match="checkpoint"):
        permsea.preranked(SCORES, SETS, out=tmp_path, time_limit=0.001, **options)
    with pytest.raises(permsea.InputError, match="other `data` input"):
        permsea.preranked(SCORES + 1e-9, SETS, out=tmp_path, **options)
    resumed = permsea.preranked(SCORES, SETS, out=tmp_path, **options)
    assert "resuming" in codes(resumed)
    pd.testing.assert_frame_equal(resumed.table, permsea.preranked(SCORES, SETS, **options).table)


def test_a_screen_is_the_commands(tmp_path):
    noise = np.random.default_rng(1).normal(size=(len(SCORES), 40)).round(3)
    lists = pd.DataFrame(noise, SCORES.index, [f"drug{n}" for n in range(40)]).add(SCORES, axis=0)
    lists.rename_axis("gene").to_csv(tmp_path / "lists.csv")
    flags = {"sets": SETS, "all_columns": True, "compact": True}
    command(tmp_path / "theirs", "preranked", ranks=tmp_path / "lists.csv", **flags)
    result = permsea.preranked(lists, out=tmp_path / "ours", **flags, **QUICK)
    assert (result.table["padj"] <= 0.05).all()
    pd.testing.assert_frame_equal(result.matrix(), permsea.load(tmp_path / "theirs").matrix())
    assert result.matrix().shape[1] == 40


def test_check_says_what_the_command_says():
    said = run_command("preranked", "--ranks", RANKS, "--sets", SETS, "--check").stdout
    assert "Would test 1 contrast" in said
    assert permsea.preranked(RANKS, SETS, check=True, quiet=True) == said


def test_figures_and_exports_are_the_commands(tmp_path):
    command(tmp_path / "theirs", "preranked", ranks=RANKS, sets=SETS)
    run_command(
        "report", tmp_path / "theirs", "--figure", "dot", "--width", 90, "--export", "fgsea"
    )
    result = permsea.preranked(RANKS, SETS, **QUICK)
    files = permsea.report(result, figure="dot", width=90, export="fgsea", out=tmp_path / "ours")
    assert len(files) == 2
    for file in files:
        theirs = tmp_path / "theirs" / file.relative_to(tmp_path / "ours")
        assert file.read_bytes() == theirs.read_bytes()
    assert permsea.report(tmp_path / "theirs", export="xlsx")[0].suffix == ".xlsx"
    with pytest.raises(permsea.InputError, match="`out`"):
        permsea.report(result)


def test_a_dict_of_tables_names_its_lists():
    table = SCORES.rename("stat").rename_axis("gene").reset_index()
    tables = {"day 1.5": table, "a/b": table.assign(stat=-table["stat"]), "file": RANKS}
    result = permsea.preranked(tables, SETS, **QUICK)
    assert set(result.contrasts.index) == set(tables)
    es = result.matrix("es")
    assert (es["day 1.5"] == es["file"]).all() and np.allclose(es["a/b"], -es["file"])

    chosen = {
        name: pd.DataFrame({"gene": SCORES.index[:n], "padj": 0.01})
        for name, n in [("x", 50), ("y", 80)]
    }
    found = permsea.overlap(chosen, SCORES.index, SETS, max_padj=0.05, quiet=True)
    assert {name: len(genes) for name, genes in found.lists.items()} == {"x": 50, "y": 80}


def test_the_first_category_is_the_reference_however_the_data_comes(tmp_path):
    sheet = SAMPLES.astype({"condition": pd.CategoricalDtype(["treated", "control"])})
    adata = anndata.AnnData(COUNTS.T, sheet)
    adata.write_h5ad(tmp_path / "bulk.h5ad")
    options = {"sets": SETS, "design": "~ donor + condition"}
    expected = command(tmp_path, "model", expression=tmp_path / "bulk.h5ad", **options)
    assert expected["contrast"][0].startswith("control")
    assert_same(permsea.model(adata, **options, **QUICK), expected)
    assert_same(permsea.model(COUNTS, sheet, **options, **QUICK), expected)


@pytest.mark.parametrize("layout", [sparse.csr_matrix, sparse.csc_matrix, np.asarray])
def test_a_backed_anndata_gives_the_groups_and_sums_of_its_file(layout, tmp_path, monkeypatch):
    obs = SAMPLES.loc[np.tile(SAMPLES.index, 150)].reset_index(names="sample").rename(index=str)
    means = COUNTS[obs["sample"]].T.to_numpy() / 300
    counts = np.random.default_rng(1).poisson(means).astype("float32")
    file = tmp_path / "cells.h5ad"
    anndata.AnnData(layout(counts), obs, COUNTS[[]]).write_h5ad(file)
    backed = anndata.read_h5ad(file, backed="r")
    if layout is sparse.csr_matrix:
        monkeypatch.setattr(type(backed.X), "to_memory", lambda _: pytest.fail("it was loaded"))

    options = {"sets": SETS, "design": "~ donor + condition", "pseudobulk": "sample"}
    expected = command(tmp_path / "model", "model", expression=file, **options)
    assert_same(permsea.model(backed, **options, **QUICK), expected)

    flags = ["--expression", file, "--sets", SETS, "--permutations", 5, "--group", "condition"]
    run_command("score", *flags, "--out", tmp_path / "theirs")
    ours = tmp_path / "ours"
    permsea.score(backed, SETS, permutations=5, group="condition", out=ours, quiet=True)
    for name in ("groups.tsv", "scores.tsv"):
        assert (ours / name).read_bytes() == (tmp_path / "theirs" / name).read_bytes()


@pytest.mark.parametrize("sheet", [SAMPLES[::-1], list(SAMPLES["condition"])])
def test_a_data_frame_is_grouped_by_a_sheet(sheet, tmp_path):
    files = ["--expression", ROOT / "inputs/counts.csv", "--samples", ROOT / "inputs/samples.csv"]
    flags = ["--sets", SETS, "--permutations", 5, "--group", "condition"]
    run_command("score", *files, *flags, "--out", tmp_path / "theirs")
    sheet = pd.Series(sheet, name="condition") if isinstance(sheet, list) else sheet
    permsea.score(COUNTS, SETS, samples=sheet, group="condition", permutations=5, out=tmp_path)
    assert (tmp_path / "groups.tsv").read_bytes() == (tmp_path / "theirs/groups.tsv").read_bytes()
