"""Several files of sets in one run: where each set came from, its padj, and its theme."""

import re
import shutil

import h5py
import numpy as np
import pytest
from harness import PHENOTYPE, PRERANKED, ROOT, permsea, read_table, results
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

INPUTS = ROOT / "inputs"
LINES = (INPUTS / "sets.gmt").read_text().splitlines(keepends=True)
NAMES = [line.split("\t")[0] for line in LINES]
MODEL = ["model", "--expression", INPUTS / "counts.csv", "--samples", INPUTS / "samples.csv"]
ANALYSES = [PRERANKED[:-2], PHENOTYPE[:-2], [*MODEL, "--design", "~ donor + condition"]]


def sets_in(folder, files):
    flags = []
    for name, lines in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text("".join(lines))
        flags += ["--sets", name]
    return flags


def benjamini_hochberg(rows):
    p = np.sort([float(row["pval"]) for row in rows])
    return np.minimum.accumulate((p * len(p) / np.arange(1, len(p) + 1))[::-1])[::-1]


def column(rows, name):
    return [row[name] for row in rows]


@pytest.mark.parametrize("analysis", ANALYSES, ids=lambda words: words[0])
def test_padj_is_pooled_unless_it_is_asked_for_by_collection(analysis, tmp_path):
    sets = sets_in(tmp_path, {"small.v1.gmt": LINES[:8], "large.gmt": LINES[8:]})
    run = [*analysis, *sets, "--permutations", 2000, "--no-refine"]
    said = permsea(*run, "--out", "pooled", cwd=tmp_path).stderr
    permsea(*run, "--adjust", "collection", "--out", "own", cwd=tmp_path)
    pooled, own = (read_table(tmp_path / name / "results.tsv") for name in ["pooled", "own"])
    significant = sum(float(row["padj"]) <= 0.05 for row in pooled)
    assert re.search(rf" {significant}( of {len(pooled)} tests)? have padj at most 0.05", said)
    for row in own:
        assert row["collection"] == ("small.v1" if row["set"] in NAMES[:8] else "large")
        assert (row["theme"] != "NA") == (row["group"] != "NA") == (float(row["padj"]) <= 0.05)
    for name in ["set", "collection", "nes", "pval", "fdr", "fwer"]:
        assert column(own, name) == column(pooled, name)
    families = [[row for row in own if row["collection"] == c] for c in ["small.v1", "large"]]
    for rows in [pooled, *families]:
        assert np.array(column(rows, "padj"), float) == pytest.approx(benjamini_hochberg(rows))
    assert column(own, "padj") != column(pooled, "padj")
    with h5py.File(tmp_path / "own/results.h5") as file:
        stored = dict(zip(file["sets/name"].asstr(), file["sets/collection"].asstr(), strict=True))
    assert all(stored[row["set"]] == row["collection"] for row in own)
    if analysis[0] == "preranked":
        refused = permsea(*run, "--out", "own", cwd=tmp_path, status=2)
        assert "--adjust collection" in refused.stderr


def test_files_of_one_name_stay_apart_and_lone_sets_are_adjusted_together(tmp_path):
    files = {"a/sets.gmt": LINES[:5], "b/sets.gmt": LINES[4:10]}
    files |= {"x.gmt": LINES[10:11], "y.gmt": LINES[11:12]}
    sizes = ["--min-size", 1, "--max-size", 5000]
    permsea(*ANALYSES[0], *sets_in(tmp_path, files), *sizes, "--out", "run", cwd=tmp_path)
    found = results(tmp_path / "run")
    expected = ["a/sets.gmt"] * 5 + ["b/sets.gmt"] * 5 + ["single sets"] * 2
    assert [found[name]["collection"] for name in NAMES[:12]] == expected


def test_adjusting_one_collection_by_itself_is_said_to_change_nothing(tmp_path):
    said = permsea(*PRERANKED, "--adjust", "collection", "--check").stderr
    assert "--adjust has no effect" in said


@pytest.mark.parametrize("ranks", [None, 2])
def test_a_compact_screen_keeps_each_significant_row_of_each_collection(ranks, tmp_path):
    permsea(
        "generate", "--genes", 500, "--sets", 200, "--lists", 40, "--samples", 0, "--out", tmp_path
    )
    lines = (tmp_path / "sets.gmt").read_text().splitlines(keepends=True)
    sets = sets_in(tmp_path, {f"{i}.gmt": lines[i:j] for i, j in [(0, 198), (198, 200)]})
    run = ["preranked", "--ranks", "ranks.tsv", "--all-columns", *sets, "--adjust", "collection"]
    run += ["--permutations", 500, "--no-refine", "--no-report"]
    permsea(*run, "--out", "full", cwd=tmp_path)
    permsea(*run, "--compact", "--out", "compact", cwd=tmp_path, ranks=ranks)
    full = read_table(tmp_path / "full/results.tsv")
    passes = [float(row["padj"]) <= 0.05 for row in full]
    assert any(  # Some significant row comes after one that is not.
        passes[i] and not passes[i - 1] and full[i]["contrast"] == full[i - 1]["contrast"]
        for i in range(1, len(full))
    )
    kept = [row for row, keep in zip(full, passes, strict=True) if keep]
    assert read_table(tmp_path / "compact/results.tsv") == kept

    # Finished rows hold their collection's name, so they cannot be joined to those of another.
    permsea(*run, "--time-limit", 0.001, "--out", "stopped", cwd=tmp_path, status=75)
    shutil.move(tmp_path / "0.gmt", tmp_path / "renamed.gmt")
    renamed = ["renamed.gmt" if word == "0.gmt" else word for word in run]
    assert "other --sets" in permsea(*renamed, "--out", "stopped", cwd=tmp_path, status=2).stderr


def test_hundreds_of_real_sets_make_the_themes_that_scipy_finds(shared, tmp_path):
    data = shared / "data"
    sets = [
        word
        for name in ["hallmark.gmt", "gobp.gmt.gz", "c2.gmt.gz"]
        for word in ["--sets", data / name]
    ]
    permsea("preranked", "--ranks", data / "human.rnk", *sets, "--no-report", "--out", tmp_path)
    table = results(tmp_path)
    groups = [row for row in table.values() if row["group"] == row["set"]]
    edges = [
        {(gene, row["es"][0] == "-") for gene in row["leading_edge"].split(",")} for row in groups
    ]
    likeness = [
        [(len(a & b) / len(a | b) + len(a & b) / min(len(a), len(b))) / 2 for b in edges]
        for a in edges
    ]
    clusters = fcluster(linkage(squareform(1 - np.array(likeness)), "average"), 36, "maxclust")
    leaders = {}
    for row, cluster in zip(groups, clusters, strict=True):
        assert row["theme"] == leaders.setdefault(cluster, row["set"])
    assert len(groups) > 60 and len(leaders) == 36
    assert all(
        row["theme"] == table[row["group"]]["theme"]
        for row in table.values()
        if row["group"] != "NA"
    )
