"""Agreement with the results of fgsea and Broad GSEA on real data."""

import math

import numpy as np
import pytest
from harness import permsea, read_table, results

CPU = ["--device", "cpu", "--no-report", "--quiet"]


def by_set(path):
    return {row["set"]: row for row in read_table(path)}


def column(rows, names, name):
    return np.array([float(rows[key][name]) for key in names])


def paired(ours, theirs, name, their_name=None):
    names = sorted(theirs)
    assert sorted(ours) == names
    return column(ours, names, name), column(theirs, names, their_name or name)


def th1(shared, out, *flags):
    data = shared / "data"
    inputs = ["--ranks", data / "th1.rnk", "--sets", data / "reactome.gmt"]
    permsea("preranked", *inputs, "--out", out, *CPU, *flags)
    return results(out)


def leukemia(shared, out, *flags, matrix="leukemia.gct.gz"):
    data = shared / "data"
    inputs = ["--expression", data / matrix, "--classes", data / "leukemia.cls"]
    permsea("phenotype", *inputs, "--sets", data / "hallmark.gmt", "--out", out, *CPU, *flags)
    return results(out)


def assert_within_sampling_error(ours, theirs, our_trials, their_trials):
    """Two estimates of the same proportions differ by under 4.5 standard errors."""
    p = np.clip((ours + theirs) / 2, 2 / their_trials, 1 - 2 / their_trials)
    error = np.sqrt(p * (1 - p) * (1 / our_trials + 1 / their_trials))
    assert np.max(np.abs(ours - theirs) / error) < 4.5


def test_w1_agrees_with_fgsea_simple(shared, tmp_path):
    ours = th1(shared, tmp_path, "--permutations", "4e5", "--no-refine")
    theirs = by_set(shared / "reference/th1_fgsea.tsv")
    assert np.array_equal(*paired(ours, theirs, "size"))
    np.testing.assert_allclose(*paired(ours, theirs, "es"), rtol=0, atol=2e-6)
    assert [
        name for name in ours if ours[name]["leading_edge"] != theirs[name]["leading_edge"]
    ] == []
    # A null's spread is a quarter of its mean, and at least 1e5 nulls have each sign.
    np.testing.assert_allclose(*paired(ours, theirs, "nes"), rtol=4.5 * 0.25 * math.sqrt(1.4e-5))
    same_sign = column(ours, sorted(ours), "n_same_sign")
    assert_within_sampling_error(*paired(ours, theirs, "pval"), same_sign, 2.5 * same_sign)


@pytest.mark.parametrize(
    ("flags", "name"),
    [
        (["--weight", "0"], "es_weight_0"),
        (["--weight", "1.5"], "es_weight_1.5"),
        (["--weight", "2"], "es_weight_2"),
        (["--alternative", "greater"], "es_pos"),
        (["--alternative", "less"], "es_neg"),
    ],
)
def test_weights_and_alternatives_agree_with_fgsea(shared, tmp_path, flags, name):
    ours = th1(shared, tmp_path, "--permutations", "10", "--no-refine", *flags)
    theirs = by_set(shared / "reference/th1_fgsea_variants.tsv")
    np.testing.assert_allclose(*paired(ours, theirs, "es", name), rtol=0, atol=2e-6)


def test_refined_p_values_agree_with_fgsea_multilevel(shared, tmp_path):
    ours = th1(shared, tmp_path)
    theirs = by_set(shared / "reference/th1_fgsea_multilevel.tsv")
    our_p, their_p = paired(ours, theirs, "pval")
    our_error, their_error = paired(ours, theirs, "pval_log2err", "log2err")
    deviations = np.log2(our_p / their_p) / np.hypot(our_error, their_error + 1e-4)
    tiny = their_p < 1e-4
    assert np.sum(our_p < 1e-9) >= 15
    assert np.max(np.abs(deviations)) < 4.5
    assert abs(np.mean(deviations[tiny])) < 0.6
    assert np.all(our_error[tiny] <= 0.5 * np.sqrt(np.log10(our_p[tiny]) / -6))


def assert_agrees_with_broad(ours, theirs, permutations, fdr_mean, fwer_worst):
    ours = {name.upper(): row for name, row in ours.items()}
    assert np.array_equal(*paired(ours, theirs, "size"))
    np.testing.assert_allclose(*paired(ours, theirs, "es"), rtol=0, atol=1e-4)
    same_sign = column(ours, sorted(ours), "n_same_sign")
    their_same_sign = same_sign * 10000 / permutations
    our_nes, their_nes = paired(ours, theirs, "nes")
    assert np.all(np.abs(our_nes / their_nes - 1) < 4.5 * 0.4 / np.sqrt(their_same_sign))
    assert_within_sampling_error(*paired(ours, theirs, "pval"), same_sign, their_same_sign)
    assert np.mean(np.abs(np.subtract(*paired(ours, theirs, "fdr")))) < fdr_mean
    assert np.max(np.abs(np.subtract(*paired(ours, theirs, "fwer")))) < fwer_worst


def test_preranked_fdr_and_fwer_agree_with_broad(shared, tmp_path):
    data = shared / "data"
    inputs = ["--ranks", data / "human.rnk", "--sets", data / "hallmark.gmt"]
    permsea("preranked", *inputs, "--permutations", "2e5", "--no-refine", "--out", tmp_path, *CPU)
    theirs = by_set(shared / "reference/human_broad_preranked.tsv")
    assert_agrees_with_broad(results(tmp_path), theirs, 2e5, fdr_mean=0.02, fwer_worst=0.04)


def test_phenotype_agrees_with_broad(shared, tmp_path):
    ours = leukemia(shared, tmp_path, "--permutations", "3e4")
    theirs = by_set(shared / "reference/leukemia_broad.tsv")
    assert_agrees_with_broad(ours, theirs, 3e4, fdr_mean=0.03, fwer_worst=0.04)
    assert np.array_equal(*paired(ours, theirs, "rank_at_max"))


@pytest.mark.parametrize(
    ("metric", "name"), [("ttest", "es_ttest"), ("diff", "es_diff_of_classes")]
)
def test_other_metrics_agree_with_broad(shared, tmp_path, metric, name):
    ours = leukemia(shared, tmp_path, "--permutations", "10", "--metric", metric)
    theirs = by_set(shared / "reference/leukemia_broad_metrics.tsv")
    np.testing.assert_allclose(*paired(ours, theirs, "es", name), rtol=0, atol=1e-4)


def test_collapsed_probes_agree_with_broad(shared, tmp_path):
    chip = ["--chip", shared / "data/hgu95.chip.gz", "--permutations", "10"]
    ours = leukemia(shared, tmp_path, *chip, matrix="leukemia_probes.gct.gz")
    theirs = by_set(shared / "reference/leukemia_broad_collapsed.tsv")
    assert np.array_equal(*paired(ours, theirs, "size"))
    np.testing.assert_allclose(*paired(ours, theirs, "es"), rtol=0, atol=1e-4)
