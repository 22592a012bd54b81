"""Lists that are short, tied or ruled by a few genes still get the right small p-values."""

import math

import numpy as np
import pytest
from harness import permsea, results
from scipy.special import gammaln, logsumexp


@pytest.fixture
def run(shared, tmp_path):
    def rows_of(ranks, sets, *flags):
        inputs = ["--ranks", shared / "faults" / ranks, "--sets", shared / "faults" / sets]
        done = permsea("preranked", *inputs, *flags, "--no-report", "--out", tmp_path / "out")
        assert "upper bound" not in done.stderr
        return results(tmp_path / "out")

    return rows_of


def scores_in(path):
    return np.sort(np.loadtxt(path, usecols=1))[::-1]


def log_choose(n, k):
    return gammaln(n + 1) - gammaln(k + 1) - gammaln(n - k + 1)


def assert_sampled_near(row, log_p, allowance=0):
    assert row["pval_method"] == "sampled"
    error = float(row["pval_log2err"]) * math.log(2)
    assert error < 0.25
    assert float(row["log10_pval"]) * math.log(10) == pytest.approx(
        log_p, abs=4 * error + allowance
    )


def log_given_sign(row, log_tail):
    return log_tail - math.log((1 + int(row["n_same_sign"])) / 10_001)


@pytest.mark.parametrize(("name", "enumerated"), [("short-list", 0.00296), ("pair", 0.0059)])
def test_a_set_with_few_rivals_gets_its_exact_p_value(run, name, enumerated):
    [row] = run(f"{name}.rnk", f"{name}.gmt", "--min-size", 2).values()
    assert (row["pval_method"], float(row["pval_log2err"])) == ("exact", 0)
    assert float(row["pval"]) == pytest.approx(enumerated, rel=0.01)


@pytest.mark.parametrize("seed", [27, 1, 2])
def test_a_dominant_gene_hides_no_other_way_to_the_score(run, seed):
    flags = ["--min-size", 3, "--seed", seed, "--precision", 0.2]
    [row] = run("dominant.rnk", "dominant.gmt", *flags).values()
    assert_sampled_near(row, math.log(0.00255))  # from 2e7 counted permutations


def sets_scoring_one(weights, size):
    """They hold the top genes with no gap, and others too light to move the rounded score."""
    steps = 4000
    room = np.cumsum(weights[:size])[::-1] * 2.0**-31  # by the number of light genes taken
    light = np.rint(weights[size:][weights[size:] < room[0]] / room[0] * steps).astype(int)
    ways = np.zeros((size, steps + 1))  # by that number and their weight
    ways[0, 0] = 1
    for weight in light:
        ways[1:, weight:] += ways[:-1, : steps + 1 - weight].copy()
    return ways[np.arange(steps + 1) <= room[:, None] / room[0] * steps].sum()


def test_the_top_200_genes_are_far_rarer_than_the_top_15(run, shared):
    rows = run("dominant.rnk", "top.gmt", "--weight", 2)
    weights = scores_in(shared / "faults/dominant.rnk") ** 2
    for size in (15, 200):
        row = rows[f"top{size}"]
        log_tail = math.log(sets_scoring_one(weights, size)) - log_choose(len(weights), size)
        assert_sampled_near(row, log_given_sign(row, log_tail), allowance=0.01)


def log_tail_of_tied_top(genes, tied, light_weight, size, score):
    """By counting paths through the tied genes, which weigh 1, if all others weighed alike."""
    inside = np.arange(1, size + 1)[:, None]  # a set's hits among the tied genes
    hits = np.arange(size + 1)
    risen = hits / (inside + (size - inside) * light_weight)
    not_yet, reached = np.zeros((2, size, size + 1))
    not_yet[:, 0] = 1
    for passed in range(1, tied + 1):
        for paths in (not_yet, reached):
            paths[:, 1:] += paths[:, :-1].copy()
        crossing = not_yet * (risen - (passed - hits) / (genes - size) >= score)
        reached += crossing
        not_yet -= crossing
    ways = reached[:, 1:].diagonal()
    outside = log_choose(genes - tied, size - inside[:, 0])
    return logsumexp(np.log(ways[ways > 0]) + outside[ways > 0]) - log_choose(genes, size)


def test_a_set_within_a_tied_top_is_refined(run, shared):
    [row] = run("tied-top.rnk", "tied-top.gmt").values()
    weights = np.abs(scores_in(shared / "faults/tied-top.rnk")) / 300
    log_tail = log_tail_of_tied_top(4000, 600, weights[600:].mean(), 500, float(row["es"]))
    # The allowance is for the spread of the light genes' weights, which the count ignores.
    assert_sampled_near(row, log_given_sign(row, log_tail), allowance=0.3)
