"""What a default run calls significant: further counting, robust p-values, ties and best sets."""

import math
import re

import h5py
import numpy as np
import pytest
from harness import PHENOTYPE, PRERANKED, permsea, read_table, results
from jobs import PLAIN, STOPPED, table
from scipy import stats

GENES, SETS, SIZE, STRONG = 600, 400, 15, 4
FEW = ["--permutations", 1000]


def write_sets(path, sets):
    path.write_text("".join("\t".join([name, "", *genes]) + "\n" for name, genes in sets.items()))


def significant(folder, column="padj"):
    return {name for name, row in results(folder).items() if float(row[column]) <= 0.05}


def draws(folder):
    with h5py.File(folder / "results.h5") as file:
        return int(file["run/permutations"][:].sum())


@pytest.fixture(scope="module", params=["model", "phenotype"])
def study(request, tmp_path_factory):
    """Four of 400 sets change, which 1,000 permutations are too few to show."""
    folder, rng = tmp_path_factory.mktemp("study"), np.random.default_rng(3)
    treated = np.arange(30) >= 15
    change = np.zeros(GENES)
    change[: STRONG * SIZE] = np.repeat([1.5, -1.5] * (STRONG // 2), SIZE)
    values = (8 + rng.normal(size=(GENES, 30)) + np.outer(change, treated)).round(3)
    lines = ["gene," + ",".join(f"s{i}" for i in range(30))]
    lines += [f"G{gene:03}," + ",".join(map(str, row)) for gene, row in enumerate(values)]
    (folder / "values.csv").write_text("\n".join(lines) + "\n")
    sheet = "".join(f"s{i},{'b' if one else 'a'}\n" for i, one in enumerate(treated))
    (folder / "samples.csv").write_text("sample,group\n" + sheet)
    members = [range(i * SIZE, (i + 1) * SIZE) for i in range(STRONG)]
    members += [rng.choice(range(STRONG * SIZE, GENES), SIZE, False) for _ in range(SETS - STRONG)]
    sets = [(f"SET{i}", [f"G{gene:03}" for gene in own]) for i, own in enumerate(members)]
    write_sets(folder / "few.gmt", dict(sets[::10]))
    write_sets(folder / "many.gmt", dict(each for i, each in enumerate(sets) if i % 10))
    args = [request.param, "--expression", folder / "values.csv"]
    args += ["--sets", folder / "few.gmt", "--sets", folder / "many.gmt"]
    if request.param == "model":
        return [*args, "--samples", folder / "samples.csv", "--design", "~ group"]
    return [*args, "--classes", folder / "samples.csv"]


@pytest.fixture(scope="module")
def settled(study, tmp_path_factory):
    folder = tmp_path_factory.mktemp("settled")
    permsea(*study, *FEW, *PLAIN, "--out", folder)
    return folder


def test_counting_goes_on_until_it_finds_what_many_permutations_find(study, settled, tmp_path):
    plain, many = tmp_path / "plain", tmp_path / "many"
    permsea(*study, *FEW, *PLAIN, "--no-refine", "--out", plain)
    permsea(*study, "--permutations", 60_000, "--seed", 2, *PLAIN, "--no-refine", "--out", many)
    assert (significant(plain), draws(plain)) == (set(), 1000)
    assert significant(settled) == significant(many) == {f"SET{i}" for i in range(STRONG)}
    first, truth, went_on = results(plain), results(many), 0
    for name, row in results(settled).items():
        assert [row[c] for c in ("nes", "fdr", "fwer")] == [
            first[name][c] for c in ("nes", "fdr", "fwer")
        ]
        counted = (1 + int(row["n_extreme"])) / (1 + int(row["n_same_sign"]))
        assert float(row["pval"]) == pytest.approx(counted)
        error = math.hypot(float(row["pval_log2err"]), float(truth[name]["pval_log2err"]))
        if counted < 0.9:  # Nearer to 1, the error of a logarithm is far from normal.
            assert abs(math.log2(counted / float(truth[name]["pval"]))) <= 4.5 * error
        went_on += int(row["n_same_sign"]) > 1000
    assert STRONG <= went_on < SETS / 10


def test_ranks_a_device_and_stops_change_no_bit_of_it(study, settled, tmp_path):
    permsea(*study, *FEW, *PLAIN, "--out", tmp_path / "ranks", ranks=3)
    permsea(*study, *FEW, "--device", "opencl", "--no-report", "--out", tmp_path / "device")
    stopped = [*study, *FEW, *PLAIN, "--out", tmp_path / "stopped"]
    stops_in_a_stage = 0
    while stops_in_a_stage < 3:
        permsea(*stopped, "--time-limit", 0.001, status=STOPPED)
        with h5py.File(tmp_path / "stopped/checkpoint.h5") as file:
            stops_in_a_stage += file["stage_counts/draws"][:].any()
    permsea(*stopped)
    assert draws(tmp_path / "stopped") < draws(settled) - 1000
    for name in ("ranks", "device", "stopped"):
        assert table(tmp_path / name) == table(settled), name


@pytest.mark.parametrize("change", [["--adjust", "collection"], ["--permutations", 12_000]])
def test_what_was_counted_is_used_again(study, change, tmp_path):
    permsea(*study, *PLAIN, "--out", tmp_path / "again")
    before = table(tmp_path / "again")
    permsea(*study, *change, *PLAIN, "--out", tmp_path / "again")
    permsea(*study, *change, *PLAIN, "--out", tmp_path / "afresh")
    assert before != table(tmp_path / "again") == table(tmp_path / "afresh")
    assert draws(tmp_path / "again") < draws(tmp_path / "afresh") / 2


def test_the_terminal_shows_both_directions_first(study, settled):
    shown = permsea(*study, *FEW, *PLAIN, "--out", settled).stdout.splitlines()[1:]
    assert {line.split()[-1] for line in shown[:STRONG]} == significant(settled)
    signs = [float(line.split()[1]) > 0 for line in shown]
    assert signs[0] != signs[1] and signs[0] == signs[2] and sum(signs) == 5


def robust_by_the_manual(rows, t, scale):
    """docs/internals/method.md's formula."""
    size = np.array([int(row["size"]) for row in rows])
    surprise = -np.log(10) * np.array([float(row["log10_pval"]) for row in rows])
    seen = np.quantile((surprise / np.log(4) - 1) / (size - 1), 0.75, method="nearest")
    spread = (len(rows) * np.clip(seen, 0, 0.25) + 0.2) / (len(rows) + 10)
    width = np.quantile(abs(t), 0.5, method="higher") / 0.69
    square = np.mean(np.minimum(abs(t), np.quantile(abs(t), 0.999, method="nearest")) ** 2)
    noise = min(1, 1.15 * min(width, 0.9 + 10 * spread) ** 2 / square) if scale == "t" else 1
    excess = 2.7 * noise**1.5 * max(spread / 0.02, 0.25) ** 0.5 * (size / 100) ** 0.9
    shape = 3 * (1 + 1 / excess) ** 0.7
    return stats.lomax.sf(surprise, shape, scale=shape * (1 + excess))


@pytest.mark.parametrize(
    ("heading", "flags", "scale"),
    [("t", [], "t"), ("logFC", [], "unknown"), ("logFC", ["--scale", "t"], "t")],
)
def test_robust_p_values_follow_the_manual(heading, flags, scale, tmp_path):
    ranks = tmp_path / "ranks.tsv"
    ranks.write_text(f"gene\t{heading}\n" + PRERANKED[2].read_text())
    t = 3 * np.array([float(row[heading]) for row in read_table(ranks)])
    lines = (f"{row['gene']}\t{own}\n" for row, own in zip(read_table(ranks), t, strict=True))
    ranks.write_text(f"gene\t{heading}\n" + "".join(lines))
    out = tmp_path / "out"
    done = permsea("preranked", "--ranks", ranks, *PRERANKED[3:], *flags, *PLAIN, "--out", out)
    rows = read_table(out / "results.tsv")
    assert list(rows[0])[-2:] == ["pval_robust", "padj_robust"]
    found = np.array([float(row["pval_robust"]) for row in rows])
    assert found == pytest.approx(robust_by_the_manual(rows, t, scale), rel=1e-6)
    order = np.argsort(found)
    stepped = found[order] * len(rows) / np.arange(1, len(rows) + 1)
    adjusted = np.minimum.accumulate(stepped[::-1])[::-1]
    assert [float(rows[i]["padj_robust"]) for i in order] == pytest.approx(list(adjusted), rel=1e-7)
    counts = re.search(r"; (\d+) of .* significant.* and (\d+) have padj", done.stderr).groups()
    assert counts == (str(len(significant(out, "padj_robust"))), str(len(significant(out))))


def test_only_the_gene_set_null_has_robust_columns(tmp_path):
    for null, has_them in (("labels", False), ("genes", True)):
        permsea(*PHENOTYPE, *FEW, *PLAIN, "--null", null, "--no-refine", "--out", tmp_path / null)
        assert ("padj_robust" in read_table(tmp_path / null / "results.tsv")[0]) == has_them


def test_correlated_genes_give_findings_by_padj_and_seldom_by_padj_robust(tmp_path):
    rng, lists = np.random.default_rng(5), 30
    shared = rng.normal(size=(40, lists)).repeat(100, axis=0)
    t = 0.04**0.5 * shared + 0.96**0.5 * rng.normal(size=(4000, lists))
    lines = ["gene\t" + "\t".join(f"L{i}" for i in range(lists))]
    lines += [f"G{gene}\t" + "\t".join(map(str, row)) for gene, row in enumerate(t.round(5))]
    (tmp_path / "t.tsv").write_text("\n".join(lines) + "\n")
    sets = {f"S{i}": [f"G{100 * i + j}" for j in range(100)] for i in range(40)}
    write_sets(tmp_path / "sets.gmt", sets)
    inputs = ["--ranks", tmp_path / "t.tsv", "--all-columns", "--sets", tmp_path / "sets.gmt"]
    permsea("preranked", *inputs, "--scale", "t", *PLAIN, "--out", tmp_path / "out")
    rows = read_table(tmp_path / "out/results.tsv")
    with_a_finding = {
        column: len({row["contrast"] for row in rows if float(row[column]) <= 0.05})
        for column in ("padj", "padj_robust")
    }
    assert with_a_finding["padj"] >= 27 and with_a_finding["padj_robust"] <= 2


def preranked(folder, scores, sets, *flags):
    folder.mkdir()
    (folder / "list.rnk").write_text("".join(f"{g}\t{score}\n" for g, score in scores.items()))
    write_sets(folder / "sets.gmt", sets)
    inputs = ["--ranks", folder / "list.rnk", "--sets", folder / "sets.gmt"]
    permsea("preranked", *inputs, *flags, *PLAIN, "--out", folder / "out")
    return results(folder / "out")


@pytest.mark.parametrize("weight", [0, 1])
def test_the_names_of_tied_genes_do_not_make_a_set_significant(weight, tmp_path):
    """FIRST and SPREAD each have 30 of the 1,000 genes that score 1, and 30 of those with -1."""
    scores = {f"G{i:04}": 1 if i < 1000 else -1 for i in range(2000)}
    first = [f"G{i:04}" for i in (*range(30), *range(1000, 1030))]
    spread = [f"G{i:04}" for i in range(10, 1990, 33)]
    top = [f"G{i:04}" for i in range(5, 1000, 25)]
    sets = {"FIRST": first, "SPREAD": spread, "TOP": top}
    rows = preranked(tmp_path / "run", scores, sets, "--weight", weight)
    assert float(rows["FIRST"]["es"]) == pytest.approx(0.5)
    assert float(rows["FIRST"]["pval"]) > 0.99 and float(rows["FIRST"]["fdr"]) > 0.9
    assert float(rows["SPREAD"]["pval"]) > 0.99
    assert float(rows["TOP"]["pval"]) < 1e-6


@pytest.mark.parametrize("others", [0, 1, 10])
def test_a_set_of_genes_that_score_zero_is_not_significant(others, tmp_path):
    rng = np.random.default_rng(4)
    scores = {f"G{i}": round(score, 6) for i, score in enumerate(rng.normal(size=4000))}
    scores |= {f"OR{i}": 0 for i in range(300)}
    genes = [f"OR{i}" for i in range(300)] + [f"G{i}" for i in range(others)]
    assert float(preranked(tmp_path / "run", scores, {"OR": genes})["OR"]["pval"]) > 0.05


def test_the_shared_set_of_zeros_is_not_significant(shared, tmp_path):
    inputs = {"--expression": "zeros.csv", "--classes": "zeros.cls", "--sets": "zeros.gmt"}
    words = [word for flag, name in inputs.items() for word in (flag, shared / "faults" / name)]
    permsea("phenotype", *words, "--null", "genes", *PLAIN, "--out", tmp_path)
    assert float(results(tmp_path)["OR_family"]["pval"]) > 0.99


def ranked_scores(folder, pvals, *flags):
    changes = np.random.default_rng(6).normal(size=len(pvals)).round(4)
    genes = [line.split("\t")[0] for line in PRERANKED[2].read_text().splitlines()]
    rows = (f"{gene},{c},{p}\n" for gene, c, p in zip(genes, changes, pvals, strict=True))
    (folder / "table.csv").write_text("gene,log2FoldChange,pvalue\n" + "".join(rows))
    inputs = ["--ranks", folder / "table.csv", *PRERANKED[3:], "--permutations", 10, "--no-refine"]
    done = permsea("preranked", *inputs, *flags, *PLAIN, "--overwrite", "--out", folder / "out")
    with h5py.File(folder / "out/results.h5") as file:
        return file["ranking/score"][:], changes, done.stderr


def test_p_values_rank_a_table_with_no_statistic_unless_they_underflow_or_tie(tmp_path):
    pvals = np.random.default_rng(7).random(len(PRERANKED[2].read_text().splitlines())) ** 9
    scores, changes, said = ranked_scores(tmp_path, pvals)
    assert scores == pytest.approx(np.sort(np.sign(changes) * stats.norm.isf(pvals / 2))[::-1])
    assert "sign(log2FoldChange) x z(pvalue)" in said
    by_change = list(np.sort(changes)[::-1])
    assert list(ranked_scores(tmp_path, pvals, "--score-column", "log2FoldChange")[0]) == by_change
    underflowed = np.where(pvals < 1e-12, 0, pvals)
    for flawed, cause in ((underflowed, "underflow"), (np.where(pvals < 0.01, pvals, 1), "tie")):
        scores, _, said = ranked_scores(tmp_path, flawed)
        assert list(scores) == by_change and f"the p-values {cause}" in said


def test_a_shrunken_table_finds_what_the_table_of_statistics_finds(shared, tmp_path):
    data = shared / "data"
    for name in ("toxo_d11", "toxo_d11_shrunk"):
        inputs = ["--ranks", data / f"{name}.csv.gz", "--chip", data / "mm_annot.csv.gz"]
        inputs += ["--sets", data / "hallmark.gmt", "--allow", "other-species"]
        permsea("preranked", *inputs, *PLAIN, "--out", tmp_path / name)
    assert significant(tmp_path / "toxo_d11_shrunk") == significant(tmp_path / "toxo_d11")
    lowered = results(tmp_path / "toxo_d11_shrunk")["HALLMARK_OXIDATIVE_PHOSPHORYLATION"]
    assert float(lowered["nes"]) < 0 and float(lowered["padj"]) < 1e-11
