"""What would make the numbers wrong is put right or refused, and --allow is the one way past."""

import numpy as np
import pytest
from cell_inputs import atlas, gene_names, layers, score, ssgsea, write_h5ad, write_sets
from harness import permsea, read_table, results

GENES = gene_names(2400)
SETS = {"first": GENES[:30], "second": GENES[100:140]}
RANDOM = np.random.default_rng(5)
LOGS = RANDOM.normal(RANDOM.normal(24, 2, (len(GENES), 1)), 0.4, (len(GENES), 8))
COUNTS = RANDOM.poisson(RANDOM.lognormal(5, 1.5, (len(GENES), 1)) * RANDOM.uniform(0.4, 2, 8))
T = RANDOM.normal(0, 2, len(GENES))
GROUPS = [*"aaaabbbb"]


def write(path, columns):
    rows = [columns.keys(), *zip(*columns.values(), strict=True)]
    path.write_text("".join(",".join(map(str, row)) + "\n" for row in rows))
    return path


def samples(folder, values, analysis="model", design="~ group", **sheet):
    names = [f"s{i}" for i in range(values.shape[1])]
    matrix = write(folder / "values.csv", {"gene": GENES} | dict(zip(names, values.T, strict=True)))
    sheet = write(folder / "samples.csv", {"sample": names, "group": GROUPS} | sheet)
    own = ["--samples", sheet, "--design", design] if analysis == "model" else ["--classes", sheet]
    return [analysis, "--expression", matrix, *own, "--sets", write_sets(folder, SETS)]


def ranks(folder, **columns):
    table = write(
        folder / "ranks.csv", {"gene": GENES[: len(next(iter(columns.values())))]} | columns
    )
    return ["preranked", "--ranks", table, "--sets", write_sets(folder, SETS)]


def lists(folder, chosen, background):
    files = ["--genes", write(folder / "a.csv", chosen), "--sets", write_sets(folder, SETS)]
    return ["overlap", *files, "--background", write(folder / "b.csv", background)]


def cells(folder, analysis):
    values = np.log1p(atlas(60, len(GENES)).T * (RANDOM.random((len(GENES), 60)) < 0.5))
    return samples(folder, values, analysis, group=GROUPS * 7 + [*"aabb"])


def copies(values, factor):
    return np.column_stack([values[:, :7], values[:, 6] * factor])


def other_sets(folder):
    (folder / "entrez.gmt").write_text("x\tna\t" + "\t".join(map(str, range(9000, 9030))) + "\n")
    return [*ranks(folder, t=T), "--sets", folder / "entrez.gmt"]


P = RANDOM.random(len(GENES))
HOLES = np.where(RANDOM.random(LOGS.shape) < 0.05, 0, LOGS)
DOUBTS = [
    ("cells-as-samples", lambda f: cells(f, "model")),
    ("cells-as-samples", lambda f: cells(f, "phenotype")),
    ("numbers-as-labels", lambda f: samples(f, LOGS, design="~ pig + group", pig=[1, 2, 3, 4] * 2)),
    (
        "numbers-as-labels",
        lambda f: samples(f, LOGS, design="~ run + group", run=[7, 20, 31, 7] * 2),
    ),
    ("class-spelling", lambda f: samples(f, LOGS, group=[*"aaAAbbbb"])),
    ("class-spelling", lambda f: samples(f, LOGS, "phenotype", group=[*"aaaaAAAA"])),
    ("class-spelling", lambda f: samples(f, LOGS, group=[*"aaabbb", "n/a", "n/a"])),
    ("copied-samples", lambda f: samples(f, copies(LOGS, 1))),
    ("copied-samples", lambda f: samples(f, copies(COUNTS, 3), "phenotype")),
    ("log-zeros", lambda f: samples(f, HOLES)),
    ("log-zeros", lambda f: samples(f, HOLES, "phenotype")),
    ("level-contrast", lambda f: [*samples(f, LOGS, design="~ 0 + group"), "--contrast", "groupa"]),
    ("doubtful-values", lambda f: [*samples(f, COUNTS), "--values", "log"]),
    ("cut-list", lambda f: ranks(f, t=T[abs(T) > 2])),
    ("cut-list", lambda f: ranks(f, logFC=T[T > 2])),
    ("p-value-list", lambda f: ranks(f, value=P)),
    ("p-value-list", lambda f: [*ranks(f, pvalue=P), "--alternative", "less"]),
    ("alphabetical-list", lambda f: ranks(f, value=range(len(GENES)))),
    ("unmatched-collection", other_sets),
    (
        "unfiltered-table",
        lambda f: lists(f, {"gene": GENES[:500], "padj": P[:500]}, {"gene": GENES}),
    ),
    ("cut-background", lambda f: lists(f, {"gene": GENES[:50]}, {"gene": GENES, "padj": P / 20})),
]


@pytest.mark.parametrize(("code", "command"), DOUBTS)
def test_a_doubt_stops_the_run_unless_it_is_allowed(tmp_path, code, command):
    flags = [*command(tmp_path), "--check"]
    assert f"--allow {code}" in permsea(*flags, status=2).stderr
    assert f"--allow {code}" in permsea(*flags, "--allow", "sample-order", status=2).stderr
    assert "warning: " in permsea(*flags, "--allow", code).stderr


def test_amounts_that_count_up_are_still_a_slope(tmp_path):
    flags = samples(tmp_path, LOGS, design="~ group + doseLevel", doseLevel=[0, 1, 2, 3] * 2)
    assert "warning" not in permsea(*flags, "--check").stderr


def run(out, flags):
    few = [] if flags[0] == "overlap" else ["--permutations", 20, "--no-refine"]
    permsea(*flags, *few, "--out", out, "--overwrite", "--no-report")
    return {n: (r["size"], float(r.get("es", r["pval"]))) for n, r in results(out).items()}


def test_a_number_or_a_word_can_mark_missing_values(tmp_path):
    expected = run(tmp_path / "out", samples(tmp_path, np.where(HOLES == 0, np.nan, LOGS)))
    assert run(tmp_path / "out", [*samples(tmp_path, HOLES), "--missing", 0]) == expected
    words = np.where(HOLES == 0, "Filtered", LOGS.astype(str))
    assert run(tmp_path / "out", [*samples(tmp_path, words), "--missing", "Filtered"]) == expected


def test_phenotype_takes_the_depth_out_of_counts(tmp_path):
    """Each gene is 4 times its library's share in one class or not at all, whatever the depths."""
    means = RANDOM.lognormal(6, 1, (len(GENES), 1)) * np.array([8] * 4 + [1] * 4)
    means[:30, 4:] *= 4
    found = run(tmp_path / "out", samples(tmp_path, RANDOM.poisson(means), "phenotype"))
    assert found["first"][1] == pytest.approx(-1) and abs(found["second"][1]) < 0.5
    flags = [*samples(tmp_path, RANDOM.poisson(means), "phenotype"), "--values", "log"]
    assert "library sizes are unequal" in permsea(*flags, "--check").stderr


def test_ratios_rank_as_their_logarithms_and_a_score_yields_to_a_sign(tmp_path):
    expected = run(tmp_path / "out", ranks(tmp_path, logFC=T))
    for name, (size, es) in run(tmp_path / "out", ranks(tmp_path, FoldChange=2**T)).items():
        assert (size, pytest.approx(es)) == expected[name]
    flags = ranks(tmp_path, Score=abs(T) * 50, Difference=T)
    assert "--score-column" in permsea(*flags, "--check", status=2).stderr


def test_untested_genes_leave_a_background_of_any_kind(tmp_path):
    chosen = {"gene": GENES[:20] + GENES[500:560]}
    expected = run(tmp_path / "out", lists(tmp_path, chosen, {"gene": GENES[:1000]}))
    table = lists(tmp_path, chosen, {"gene": GENES, "padj": [*P[:1000], *["NA"] * 1400]})
    assert (
        run(tmp_path / "out", table)
        == run(tmp_path / "out", [*table, "--drop-untested"])
        == expected
    )
    assert run(tmp_path / "out", [*table, "--no-drop-untested"])["first"] < expected["first"]
    values = np.ones((5, len(GENES)), "f4") * (np.arange(len(GENES)) < 1000)
    assert run(tmp_path / "out", [*table[:-1], write_h5ad(tmp_path / "c.h5ad", values)]) == expected


def test_each_collection_is_matched_through_its_own_column(tmp_path):
    ids = [f"ENSG{i:011}" for i in range(len(GENES))]
    numbers = [str(70_000 + 9 * i) if i % 7 else "NA" for i in range(len(GENES))]
    chip = write(tmp_path / "map.csv", {"id": ids, "Entrez": numbers, "Symbol": GENES})
    (tmp_path / "entrez.gmt").write_text("\t".join(["third", "na", *numbers[200:900]]) + "\n")
    flags = [
        "preranked",
        "--ranks",
        write(tmp_path / "r.csv", {"gene": ids, "t": T}),
        "--chip",
        chip,
    ]
    flags += ["--max-size", 1000, "--sets", write_sets(tmp_path, SETS)]
    found = run(tmp_path / "out", [*flags, "--sets", tmp_path / "entrez.gmt"])
    write_sets(tmp_path, SETS | {"third": [GENES[i] for i in range(200, 900) if i % 7]})
    assert found == run(tmp_path / "out", flags) and len(found) == 3


def test_bulk_samples_get_ssgsea_with_missing_values_last_and_no_weights(tmp_path):
    values = np.where(HOLES == 0, np.nan, LOGS - 26)
    columns = {"gene": GENES, "weight": [1] * len(GENES)} | {
        f"s{i}": values[:, i] for i in range(8)
    }
    sets = write_sets(tmp_path, {"short": GENES[:3], "long": GENES[100:140]})
    score(write(tmp_path / "v.csv", columns), sets, tmp_path / "out", "--permutations", 0)
    assert [r["cell"] for r in read_table(tmp_path / "out/scores.tsv")] == [
        f"s{i}" for i in range(8)
    ]
    lowest = np.nan_to_num(values, nan=-99).T
    expected = [[ssgsea(v, m, 0.25) for m in (np.arange(100, 140), np.arange(3))] for v in lowest]
    # The oracle shares the hits among tied genes, and permsea their weights.
    assert layers(tmp_path / "out")[0] == pytest.approx(np.array(expected), abs=0.05)


def test_lacking_the_down_members_alone_gives_no_high_z(tmp_path):
    values = atlas(300, 600)
    values[:, :10] = 0
    values[:, 10:30] = 6
    values[:100, :10], values[:200, 10:30] = 9, 0
    sets = write_sets(tmp_path, {"signed": GENES[:10] + [g + "-" for g in GENES[10:30]]})
    for controls in (200, 5000):
        out = tmp_path / str(controls)
        score(write_h5ad(tmp_path / "c.h5ad", values), sets, out, "--permutations", controls)
        _, z, p = layers(out)[:, :, 0]
        assert z[:100].min() > 2 and z[100:].max() <= 0 and p[100:].min() > 0.3


def test_a_samples_rows_must_agree_in_the_columns_that_are_used(tmp_path):
    flags = [*samples(tmp_path, LOGS, lane=["L1"] * 8), "--check"]
    once = permsea(*flags).stdout.split("Would")[1]
    sheet = tmp_path / "samples.csv"
    sheet.write_text(sheet.read_text() + "s0,a,L2\n")
    assert permsea(*flags).stdout.split("Would")[1] == once
    sheet.write_text(sheet.read_text() + "s1,b,L2\n")
    assert "s1 has two rows or more, which differ in group" in permsea(*flags, status=2).stderr
