"""Error rates on data with correlated genes and no signal. `pytest -s` prints those of the docs."""

import numpy as np
import pytest
from harness import permsea, results
from scipy import stats

STUDIES = 400
LEVEL = 0.05
DATA = ["--genes", 1000, "--sets", 30, "--max-size", 100, "--planted", 0, "--correlation", 0.1]
QUICK = ["--permutations", 999, "--device", "cpu", "--threads", 1, "--no-refine", "--no-report"]


@pytest.fixture(scope="module")
def outcomes(tmp_path_factory):
    """For each null, arrays of [study, set] by column."""
    folder = tmp_path_factory.mktemp("calibration")
    files = ["--expression", "expression.gct", "--classes", "classes.cls", "--sets", "sets.gmt"]
    tables = {"labels": [], "genes": []}
    for seed in range(1, STUDIES + 1):
        permsea("generate", *DATA, "--seed", seed, "--out", folder)
        for null, table in tables.items():
            run = [*files, *QUICK, "--null", null, "--seed", seed, "--out", null, "--overwrite"]
            permsea("phenotype", *run, cwd=folder)
            table.append([row for _, row in sorted(results(folder / null).items())])
    found = {}
    for null, table in tables.items():
        es, pval, fdr, fwer = (
            np.array([[float(row[column]) for row in rows] for rows in table])
            for column in ("es", "pval", "fdr", "fwer")
        )
        families = np.array([((fwer <= LEVEL) & side).any(axis=1) for side in (es > 0, es < 0)])
        found[null] = pval, families
        print(
            f"\n{null}: p <= 0.05 {np.mean(pval <= 0.05):.3f}, <= 0.01 {np.mean(pval <= 0.01):.3f};"
            f" FWER by sign {families.mean(axis=1)}, either {families.any(axis=0).mean():.3f};"
            f" any FDR <= 0.05 {(fdr <= LEVEL).any(axis=1).mean():.3f}"
        )
    return found


def test_p_values_under_shuffled_labels_are_uniform(outcomes):
    pval, _ = outcomes["labels"]
    # Sets of one study are not independent, so studies are the units of both checks.
    assert stats.kstest(pval[:, 0], "uniform").pvalue > 0.01
    for level in (0.01, 0.05, 0.5):
        shares = (pval <= level).mean(axis=1)
        assert shares.mean() == pytest.approx(level, abs=3 * stats.sem(shares))


def test_fwer_under_shuffled_labels_holds_its_level_for_each_sign(outcomes):
    for wrong in outcomes["labels"][1]:
        assert stats.binomtest(int(wrong.sum()), STUDIES, LEVEL).pvalue > 0.01


def test_the_gene_set_null_fails_on_the_same_data(outcomes):
    pval, families = outcomes["genes"]
    assert np.mean(pval <= LEVEL) > 2 * LEVEL
    assert families.mean() > 4 * LEVEL
