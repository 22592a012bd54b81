"""The reported statistics, against NumPy and SciPy."""

import itertools

import h5py
import numpy as np
import pytest
from harness import PHENOTYPE, PRERANKED, permsea, results
from scipy import stats


def load(folder):
    with h5py.File(folder / "results.h5") as file:
        table = {name: data[()] for name, data in file["results"].items()}
        return table, file["null/scores"][()][table["null_row"]]


def normalise(es, null):
    up = np.array([row[row >= 0].mean() for row in null])
    down = np.array([-row[row <= 0].mean() for row in null])
    scaled_null = np.where(null >= 0, null / up[:, None], null / down[:, None])
    return np.where(es > 0, es / up, es / down), scaled_null


@pytest.fixture(scope="module", params=["preranked", "phenotype"])
def run(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp(request.param)
    args = {"preranked": PRERANKED, "phenotype": PHENOTYPE}[request.param]
    permsea(*args, "--permutations", 2000, "--keep-null", 2000, "--no-refine", "--out", folder)
    return request.param, *load(folder)


def test_counts_p_values_and_nes_follow_from_the_null_scores(run):
    _, table, null = run
    facing = null * np.sign(table["es"])[:, None]
    distance = np.abs(table["es"])
    assert np.array_equal(table["n_extreme"], (facing >= distance[:, None]).sum(axis=1))
    assert np.array_equal(table["n_same_sign"], (facing >= 0).sum(axis=1))
    np.testing.assert_allclose(table["pval"], (1 + table["n_extreme"]) / (1 + table["n_same_sign"]))
    np.testing.assert_allclose(table["nes"], normalise(table["es"], null)[0])
    sides = [row[row >= 0] for row in facing]
    normal = stats.norm.sf(distance, [s.mean() for s in sides], [s.std(ddof=1) for s in sides])
    np.testing.assert_allclose(table["pval_normal"], normal, rtol=1e-5)
    p = table["pval"]
    assert np.all(np.diff(p) >= 0)
    padj = [min(p[j] * len(p) / (j + 1) for j in range(i, len(p))) for i in range(len(p))]
    np.testing.assert_allclose(table["padj"], padj)


def test_fdr_and_fwer_follow_from_the_null_scores(run):
    mode, table, null = run
    nes, scaled = normalise(table["es"], null)
    permutations = null.shape[1]
    fdr, fwer = [], []
    for value in nes:
        observed, facing = nes * np.sign(value), scaled * np.sign(value)
        beyond, signed = facing >= abs(value), facing >= 0
        rank, of = (observed >= abs(value)).sum(), (observed >= 0).sum()
        if mode == "phenotype":
            some = signed.any(axis=0)
            ratios = beyond.sum(axis=0)[some] / signed.sum(axis=0)[some]
            expected, any_beyond = np.append(ratios, rank / of).mean(), beyond.any(axis=0).mean()
        else:
            expected = (beyond.sum() + rank) / (signed.sum() + of)
            any_beyond = 1 - np.prod(1 - beyond.mean(axis=1))
        fdr.append(min(1, expected / (rank / of)))
        fwer.append((1 + permutations * any_beyond) / (1 + permutations))
    # The gene-set null is read from histograms, between whose edges it is interpolated.
    tolerance = {"rtol": 1e-3} if mode == "phenotype" else {"rtol": 0.02, "atol": 1e-3}
    np.testing.assert_allclose(table["fdr"], fdr, **tolerance)
    np.testing.assert_allclose(table["fwer"], fwer, **tolerance)


def test_unweighted_p_values_are_those_of_the_exact_kolmogorov_smirnov_test(tmp_path):
    genes = np.arange(1500)
    sets = {"top": genes[:400:9], "middling": genes[:1300:31], "bottom": genes[-300::11]}
    (tmp_path / "order.txt").write_text("".join(f"g{gene}\n" for gene in genes))
    lines = ["\t".join([name, "", *(f"g{gene}" for gene in hits)]) for name, hits in sets.items()]
    (tmp_path / "sets.gmt").write_text("\n".join(lines))
    args = ["--ranks", tmp_path / "order.txt", "--sets", tmp_path / "sets.gmt"]
    permsea(
        "preranked",
        *args,
        "--allow",
        "unranked-list",
        "--allow",
        "alphabetical-list",
        "--out",
        tmp_path / "out",
    )
    for name, row in results(tmp_path / "out").items():
        exact = stats.ks_2samp(sets[name], np.setdiff1d(genes, sets[name]), method="exact")
        assert row["pval_method"] == "exact"
        assert abs(float(row["es"])) == pytest.approx(exact.statistic)
        # That test does not set aside the rare path whose two extremes tie; the error bounds it.
        assert (
            abs(np.log2(float(row["pval"]) / exact.pvalue)) < 3 * float(row["pval_log2err"]) < 0.003
        )


def walk(metric, members):
    order = np.argsort(-metric, kind="stable")
    hit, weights = np.isin(order, members), np.abs(metric[order])
    running = np.cumsum(np.where(hit, weights / weights[hit].sum(), -1 / (~hit).sum()))
    return running[np.argmax(np.abs(running))]


def test_a_paired_design_is_enumerated_and_exact(tmp_path):
    values = np.random.default_rng(3).normal(size=(200, 12))
    values[:20, ::2] += 0.6
    sets = {"planted": np.arange(20), "plain": np.arange(50, 80)}
    rows = ["\t".join([f"g{g:03}", *map(str, row)]) for g, row in enumerate(values)]
    (tmp_path / "x.tsv").write_text(
        "\n".join(["\t".join(["gene", *(f"s{s}" for s in range(12))]), *rows])
    )
    sheet = [f"s{s},{'after' if s % 2 == 0 else 'before'},p{s // 2}" for s in range(12)]
    (tmp_path / "sheet.csv").write_text("\n".join(["sample,time,patient", *sheet]))
    lines = ["\t".join([name, "", *(f"g{g:03}" for g in hits)]) for name, hits in sets.items()]
    (tmp_path / "sets.gmt").write_text("\n".join(lines))
    args = ["--expression", tmp_path / "x.tsv", "--classes", tmp_path / "sheet.csv"]
    args += ["--class-column", "time", "--contrast", "after:before", "--blocks", "patient"]
    args += ["--sets", tmp_path / "sets.gmt", "--metric", "diff", "--out", tmp_path / "out"]
    assert "64 distinct labelings" in permsea("phenotype", *args).stderr

    differences = values[:, ::2] - values[:, 1::2]
    for name, row in results(tmp_path / "out").items():
        flips = itertools.product([1, -1], repeat=6)
        null = np.array([walk(differences @ np.array(flip), sets[name]) for flip in flips])
        facing = null * np.sign(null[0])
        assert float(row["es"]) == pytest.approx(null[0])
        assert float(row["pval"]) == pytest.approx(
            (facing >= facing[0]).sum() / (facing >= 0).sum()
        )
        assert (row["pval_method"], float(row["pval_log2err"])) == ("exact", 0)


def test_null_genes_is_preranked_on_the_observed_metric(tmp_path):
    permsea(*PHENOTYPE, "--null", "genes", "--out", tmp_path / "genes")
    permsea(*PHENOTYPE, "--permutations", 100, "--out", tmp_path / "labels")
    genes, labels = results(tmp_path / "genes"), results(tmp_path / "labels")
    assert {name: row["es"] for name, row in genes.items()} == {
        n: r["es"] for n, r in labels.items()
    }
    assert min(float(row["pval"]) for row in genes.values()) < 1e-6


def test_a_set_against_the_skew_of_a_list_gets_a_p_value_and_a_reason(tmp_path):
    scores = np.sort(np.random.default_rng(1).exponential(size=5000))[::-1]
    (tmp_path / "r.rnk").write_text("".join(f"g{g}\t{score}\n" for g, score in enumerate(scores)))
    (tmp_path / "s.gmt").write_text(
        "\t".join(["low", "", *(f"g{g}" for g in range(3000, 5000, 5))])
    )
    args = ["--ranks", tmp_path / "r.rnk", "--sets", tmp_path / "s.gmt", "--out", tmp_path / "out"]
    assert "no null score has the sign" in permsea("preranked", *args).stderr
    row = results(tmp_path / "out")["low"]
    assert (row["n_same_sign"], row["nes"], row["pval_method"]) == ("0", "NA", "sampled")
    assert row["nes_note"] != "NA"
    assert 0 < float(row["pval"]) < 1e-30
