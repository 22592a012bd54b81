"""permsea model: limma's genes, the null that docs/internals/method.md defines, and one answer."""

import csv
import gzip
import re

import h5py
import numpy as np
import pytest
from harness import ROOT, permsea, read_table, results
from jobs import STOPPED, resumed_from
from scipy import stats

GENES, PAIRS, SET_SIZE, SETS = 400, 4, 20, 12
QUICK = ["--no-report", "--device", "cpu"]


@pytest.fixture(scope="module")
def experiment(tmp_path_factory):
    """Paired log values. A set's genes are correlated, and many genes change, SET0's together."""
    folder, rng = tmp_path_factory.mktemp("experiment"), np.random.default_rng(1)
    treated, pair = np.arange(2 * PAIRS) % 2, np.arange(2 * PAIRS) // 2
    noise = rng.normal(size=(GENES, 2 * PAIRS))
    noise += 0.5 * rng.normal(size=(GENES // SET_SIZE, 2 * PAIRS)).repeat(SET_SIZE, axis=0)
    change = np.where(rng.random(GENES) < 0.2, rng.normal(0, 4, GENES), 0)
    change[:SET_SIZE] = 5
    values = noise * np.sqrt(6 / rng.chisquare(6, (GENES, 1))) + np.outer(change, treated)
    values = (values + rng.normal(8, 1, (GENES, PAIRS))[:, pair]).round(4)
    with open(folder / "values.csv", "w") as file:
        print("gene", *(f"s{sample}" for sample in range(2 * PAIRS)), sep=",", file=file)
        for gene, row in enumerate(values):
            print(f"G{gene:03}", *row, sep=",", file=file)
    (folder / "samples.csv").write_text(
        "sample,pair,dose\n"
        + "".join(f"s{i},p{pair[i]},{['control', 'drug'][treated[i]]}\n" for i in range(2 * PAIRS))
    )
    with open(folder / "sets.gmt", "w") as file:
        for number in range(SETS):
            members = (f"G{number * SET_SIZE + i:03}" for i in range(SET_SIZE))
            print(f"SET{number}", "", *members, sep="\t", file=file)
    args = ["model", "--expression", folder / "values.csv", "--samples", folder / "samples.csv"]
    args += ["--sets", folder / "sets.gmt", "--design", "~ pair + dose"]
    return args, values, np.column_stack([np.eye(PAIRS)[pair], treated])


def answer(folder, *args, **options):
    permsea(*args, "--no-report", "--out", folder, **options)
    return [(folder / name).read_bytes() for name in ("results.tsv", "genes.tsv")]


@pytest.mark.parametrize(
    ("name", "prior_df", "left_out", "flags"),
    [
        (
            "airway",
            5.299298,
            0,
            "--expression airway_counts.csv.gz --samples airway_samples.csv "
            "--chip ensembl.chip.gz --design ~celltype+dex",
        ),
        (
            "all",
            3.286433,
            5,
            "--expression all_expression.tsv.gz --samples all_samples.tsv --chip hgu95.chip.gz "
            "--design ~sex+age+mol.biol --contrast mol.biol:BCR/ABL:NEG",
        ),
    ],
    ids=["airway", "leukaemia"],
)
def test_genes_are_limmas_and_scores_are_fgseas(shared, tmp_path, name, prior_df, left_out, flags):
    args = ["model", *flags.split(), "--sets", "hallmark.gmt", "--permutations", 20, *QUICK]
    said = permsea(*args, "--out", tmp_path, cwd=shared / "data").stderr
    assert sum(map(int, re.findall(r"(\d+) samples? with no \w+ left out", said))) == left_out
    with gzip.open(shared / f"reference/{name}_limma.tsv.gz", "rt") as file:
        limma = {row["gene"]: row for row in csv.DictReader(file, delimiter="\t")}
    genes = read_table(tmp_path / "genes.tsv")
    assert sorted(row["gene"] for row in genes) == sorted(limma)
    for column in ("t", "logFC"):
        assert max(abs(float(g[column]) - float(limma[g["gene"]][column])) for g in genes) < 1e-6
    with h5py.File(tmp_path / "results.h5") as file:
        assert file["contrasts/prior_df"][0] == pytest.approx(prior_df, abs=1e-6)
    found, fgsea = results(tmp_path), read_table(shared / f"reference/{name}_sets.tsv")
    assert {name: row["size"] for name, row in found.items()} == {
        s["set"]: s["size"] for s in fgsea
    }
    assert max(abs(float(found[s["set"]]["es"]) - float(s["es"])) for s in fgsea) < 1e-5


def test_the_null_is_the_one_that_the_manual_defines(experiment, tmp_path):
    args, values, design = experiment
    draws, rng = 3000, np.random.default_rng(2)
    permsea(*args, *QUICK, "--permutations", draws, "--keep-null", draws, "--out", tmp_path)
    genes = sorted(read_table(tmp_path / "genes.tsv"), key=lambda row: row["gene"])
    t = np.array([float(row["t"]) for row in genes])
    with h5py.File(tmp_path / "results.h5") as file:
        df = file["contrasts/prior_df"][0] + PAIRS - 1
        rows = dict(zip(file["results/set"].asstr(), file["results/null_row"], strict=True))
        kept = file["null/scores"][()]

    u = (values @ np.linalg.qr(design, mode="complete")[0])[:, PAIRS:]
    u[:, 0] = np.copysign(u[:, 0], t)
    denominator = df * (u[:, 0] / t) ** 2  # d0 s0^2 and the residual sum of squares
    sd, scaling = np.sqrt(denominator / df), 1 / np.sqrt(1 + t**2 / df)
    residuals = u[:, 1:] / sd[:, None]
    shared = residuals @ np.linalg.lstsq(residuals * scaling[:, None], t * scaling, rcond=None)[0]
    own = t - shared
    squares = np.corrcoef(np.hstack([residuals, -residuals]))[np.triu_indices(GENES, 1)] ** 2
    alpha = np.sqrt(max(squares.mean() - 1 / (PAIRS - 1), 0) / (1 - 1 / (PAIRS - 1)))
    rank = stats.rankdata(abs(own))
    quantile = stats.t.ppf(0.5 + (rank - 0.5) / (2 * GENES), df)
    lower = rank <= GENES / 2
    width = abs(own[lower]).sum() / quantile[lower].sum()
    noise = quantile * np.clip(width**1.5, 1, max(1.5, np.exp(5 * alpha)))
    u[:, 0] = sd * (shared + own * np.minimum(1, noise / abs(own)))
    excess = np.sign(own) * np.sqrt(np.maximum(own**2 - noise**2, 0))
    rotations = rng.normal(size=(draws, PAIRS))
    b = rotations / np.linalg.norm(rotations, axis=1, keepdims=True) @ u.T
    lists = b / np.sqrt((denominator + u[:, 0] ** 2 - b**2) / df) + rng.choice(excess, b.shape)
    owners, weights = np.argsort(-lists) // SET_SIZE, abs(np.sort(t)[::-1])
    for number in range(SETS):
        hits = np.where(owners == number, weights, 0)
        walk = (hits / hits.sum(axis=1, keepdims=True) - (hits == 0) / (GENES - SET_SIZE)).cumsum(1)
        scores = walk[np.arange(draws), abs(walk).argmax(axis=1)]
        assert stats.ks_2samp(abs(scores), abs(kept[rows[f"SET{number}"]])).pvalue > 1e-3


def test_devices_ranks_and_a_resume_change_no_byte(experiment, tmp_path):
    args = [*experiment[0], "--contrast", "dose", "--contrast", "pair:p1:p0"]
    args += ["--permutations", 12_000]  # past the pilot
    expected = answer(tmp_path / "alone", *args, "--device", "cpu", "--threads", 1)
    assert answer(tmp_path / "opencl", *args, "--device", "opencl") == expected
    assert answer(tmp_path / "ranks", *args, "--device", "cpu", ranks=2) == expected
    cut = [*args, *QUICK, "--out", tmp_path / "cut"]
    permsea(*cut, "--time-limit", "0.001", status=STOPPED)
    assert resumed_from(permsea(*cut, ranks=2).stderr) > 0
    assert [(tmp_path / "cut" / n).read_bytes() for n in ("results.tsv", "genes.tsv")] == expected


def test_a_design_matrix_gives_what_its_formula_does(experiment, tmp_path):
    args, _, design = experiment
    rows = [f"s{i},1," + ",".join(map(str, row[1:])) for i, row in enumerate(design)]
    (tmp_path / "design.csv").write_text("\n".join(["sample,one,p1,p2,p3,drug", *rows[::-1], ""]))
    few = [*QUICK, "--permutations", 200]
    permsea(*args, *few, "--contrast", "drug=dose", "--out", tmp_path / "formula")
    given = [*args[:3], *args[5:7], "--design-matrix", tmp_path / "design.csv"]
    permsea(*given, *few, "--out", tmp_path / "matrix")
    assert results(tmp_path / "matrix") == results(tmp_path / "formula")


def test_counts_with_points_as_thousands_marks_are_refused(tmp_path):
    counts = (ROOT / "inputs/counts.csv").read_text().replace(",", ";")
    (tmp_path / "counts.csv").write_text(re.sub(r";(\d+)(\d{3})\b", r";\1.\2", counts))
    args = ["model", "--expression", tmp_path / "counts.csv", "--samples", "samples.csv", "--check"]
    args += ["--sets", "sets.gmt", "--design", "~ condition"]
    assert "thousands marks" in permsea(*args, cwd=ROOT / "inputs", status=2).stderr


def test_too_few_rotations_are_named_with_a_number_that_is_enough(experiment, tmp_path):
    args = [*experiment[0], *QUICK, "--no-refine"]
    said = permsea(*args, "--permutations", 100, "--out", tmp_path / "few").stderr
    enough = re.search(r"rotations limits padj.*--permutations (\d+)", said)[1]
    assert float(results(tmp_path / "few")["SET0"]["padj"]) > 0.05
    said = permsea(*args, "--permutations", enough, "--out", tmp_path / "enough").stderr
    assert "rotations limits padj" not in said
    assert float(results(tmp_path / "enough")["SET0"]["padj"]) <= 0.05
