"""Runs that would mislead are warned of, and healthy ones are not."""

import numpy as np
import pytest
from harness import PHENOTYPE, PRERANKED, ROOT, SETS, permsea

QUICK = ["--permutations", "100", "--no-report"]
GENES = [f"G{i:04}" for i in range(1, 3001)]
RANKS = [line.split("\t") for line in (ROOT / "inputs/ranks.rnk").read_text().splitlines()]


def warnings(*args):
    return [line for line in permsea(*args).stderr.splitlines() if line.startswith("warning")]


def experiment(folder, values, names=None):
    """Two classes of equal size, in pairs."""
    count = values.shape[1]
    names = names or [f"s{i}" for i in range(count)]
    rows = [",".join([gene, *map(str, row)]) for gene, row in zip(GENES, values, strict=True)]
    (folder / "x.csv").write_text("\n".join([",".join(["gene", *names]), *rows]))
    sheet = [f"{name},{'AB'[i % 2]},p{i // 2}" for i, name in enumerate(names)]
    (folder / "sheet.csv").write_text("\n".join(["sample,class,pair", *sheet]))
    return ["phenotype", "--expression", folder / "x.csv", "--classes", folder / "sheet.csv", *SETS]


def counts(samples=14, depths=1):
    chance = np.random.default_rng(1)
    return chance.poisson(chance.lognormal(5, 1.5, (3000, 1)) * np.ones(samples) * depths)


def logs(samples=14):
    return np.random.default_rng(2).normal(8, 1, (3000, samples)).round(4)


DEPTHS = np.linspace(1, 4, 14)
MATRICES = {
    "counts": (lambda: counts(), []),
    "counts with one fraction": (lambda: counts() + np.eye(3000, 14) / 2, []),
    "estimated counts": (lambda: (counts() * logs() / 8).round(3), ["skewed"]),
    "deep and shallow": (lambda: counts(depths=DEPTHS), []),
    "logged but not normalised": (lambda: np.log2(counts(depths=DEPTHS) + 1), ["library sizes"]),
    "log counts": (lambda: np.log2(counts() + 1), []),
    "per million": (lambda: counts(depths=DEPTHS) / counts(depths=DEPTHS).sum(0) * 1e6, []),
    "cells": (lambda: (logs(120) - 9).clip(0), ["single cells"]),
}


@pytest.mark.parametrize("name", MATRICES)
def test_unfit_expression_is_told_by_its_distribution(name, tmp_path):
    make, expected = MATRICES[name]
    said = warnings(*experiment(tmp_path, make()), "--check", "--allow", "cells-as-samples")
    assert len(said) == len(expected), said
    assert all(words in line for words, line in zip(expected, said, strict=True))


def test_samples_named_by_barcodes_look_like_cells(tmp_path):
    names = [f"AAACATACAACCAC-{i}" for i in range(14)]
    said = permsea(*experiment(tmp_path, logs(), names), "--check", status=2).stderr
    assert "single cells" in said and "--pseudobulk" in said


LISTS = {
    "alphabetical": (GENES, "alphabetical"),
    "backwards": (GENES[::-1], "alphabetical"),
    "row numbers": ([f"{g}\t{i - 1500}" for i, g in enumerate(GENES)], "alphabetical"),
    "significant": ([f"{g}\t{s}" for g, s in RANKS if abs(float(s)) > 0.5], "seems to be cut"),
    "in order of score": ([g for g, _ in sorted(RANKS, key=lambda row: float(row[1]))], None),
}


@pytest.mark.parametrize("name", LISTS)
def test_a_list_that_is_no_whole_ranking_is_warned_of(name, tmp_path):
    lines, words = LISTS[name]
    (tmp_path / "list.txt").write_text("\n".join(lines))
    allow = ["--allow", "alphabetical-list", "--allow", "cut-list"]
    said = warnings("preranked", "--ranks", tmp_path / "list.txt", *SETS, "--check", *allow)
    assert [words in line for line in said] == ([True] if words else [])


@pytest.mark.parametrize("null", ["labels", "genes"])
@pytest.mark.parametrize(("silent", "heavy"), [(40, False), (900, True)])
def test_a_set_of_unexpressed_genes_is_named(null, silent, heavy, tmp_path):
    values = logs()
    values[:silent] = 0
    (tmp_path / "zeros.gmt").write_text("\t".join(["SILENT", "na", *GENES[:30]]))
    args = [*experiment(tmp_path, values), "--sets", tmp_path / "zeros.gmt", "--null", null]
    said = "\n".join(warnings(*args, *QUICK, "--out", tmp_path / "out"))
    assert "tied scores" in said and "SILENT" in said
    assert ("distinct scores" in said) == heavy


@pytest.mark.parametrize(
    ("samples", "flags", "labelings"),
    [
        (6, [], 20),
        (8, ["--blocks", "pair"], 16),
        (8, [], None),
        (6, ["--alternative", "less"], None),
    ],
)
def test_too_few_labelings_to_reach_five_percent(samples, flags, labelings, tmp_path):
    args = [*experiment(tmp_path, logs(samples)), *flags, *QUICK, "--out", tmp_path / "out"]
    said = "\n".join(warnings(*args))
    assert ("to reach 0.05" in said) == bool(labelings)
    assert not labelings or f"only {labelings} labelings" in said
    assert "permsea model" in said and "--null genes" not in said


@pytest.mark.parametrize(
    ("args", "idle"),
    [
        ([*PHENOTYPE, "--precision", "0.2"], "--precision"),
        ([*PHENOTYPE, "--scale", "t"], "--scale"),
        ([*PRERANKED, "--no-refine", "--precision", "0.2"], "--precision"),
        ([*PRERANKED, "--weight", "0", "--precision", "0.2"], "--precision"),
        ([*PRERANKED, "--collapse", "min", "--duplicates", "max"], "--collapse"),
        ([*PRERANKED, "--device", "cpu", "--kernel-shape", "keys=16"], "--kernel-shape"),
        ([*PRERANKED, "--link-timeout", "5"], "--link-timeout"),
        ([*PRERANKED, "--chip-column", "2"], "--chip-column"),
        ([*PRERANKED, "--set-format", "gmt", "--member-column", "2"], "--member-column"),
        ([*PHENOTYPE, "--sample-id-column", "id"], "--sample-id-column"),
        ([*PHENOTYPE, "--samples-in", "rows"], "--samples-in"),
    ],
)
def test_a_flag_with_no_effect_is_named(args, idle):
    (said,) = warnings(*args, "--check")
    assert said.startswith(f"warning: {idle} has no effect")


def test_a_flag_that_suits_the_layout_is_not_called_idle(tmp_path):
    args = [*experiment(tmp_path, logs()), "--check"]
    assert warnings(*args, "--sample-id-column", "1", "--set-descriptions", "yes") == []


def test_blocks_under_the_gene_set_null_are_not_reported_as_used(tmp_path):
    args = [*experiment(tmp_path, logs()), "--blocks", "pair", "--check"]
    assert "7 blocks" in permsea(*args).stdout
    ignored = permsea(*args, "--null", "genes")
    assert "warning: --blocks has no effect" in ignored.stderr
    assert "blocks" not in ignored.stdout.partition("Would test")[2]


@pytest.mark.parametrize(
    ("args", "assumed"), [(PRERANKED, 1), ([*PHENOTYPE, "--null", "genes"], 1), (PHENOTYPE, 0)]
)
def test_the_example_gets_no_warning_but_hears_what_its_null_assumes(args, assumed, tmp_path):
    said = permsea(*args, *QUICK, "--out", tmp_path).stderr
    assert "warning" not in said
    assert said.count("assume that genes are independent") == assumed


@pytest.mark.parametrize(
    "args",
    [
        ["preranked", "--ranks", "th1.rnk", "--sets", "reactome.gmt"],
        ["phenotype", "--expression", "leukemia.gct.gz", "--classes", "leukemia.cls"]
        + ["--sets", "hallmark.gmt"],
    ],
    ids=lambda args: args[0],
)
def test_healthy_real_data_gets_no_warning(args, shared, tmp_path):
    assert "warning" not in permsea(*args, *QUICK, "--out", tmp_path, cwd=shared / "data").stderr
