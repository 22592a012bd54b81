"""Repeated samples, unequal groups, tests without a direction, and signed sets."""

import csv
import gzip

import h5py
import numpy as np
import openpyxl
import pytest
from harness import permsea, read_table, results
from scipy import stats

GENES = 600
NAMES = np.array([f"G{gene:03}" for gene in range(GENES)])
SETS = {f"SET{i}": NAMES[30 * i : 30 * i + 30] for i in range(10)}


class Study:
    """Log values with their sheet, in a folder."""

    def __init__(self, folder, values, sets=SETS, **columns):
        self.out, self.values = folder / "out", (values + 8).round(4)
        samples = [f"s{i:02}" for i in range(values.shape[1])]
        rows = zip(NAMES, self.values, strict=True)
        lines = [",".join([name, *map(str, row)]).replace("nan", "NA") for name, row in rows]
        (folder / "values.csv").write_text("\n".join([",".join(["gene", *samples]), *lines]))
        sheet = [("sample", *columns), *zip(samples, *columns.values(), strict=True)]
        (folder / "sheet.csv").write_text("".join(",".join(map(str, row)) + "\n" for row in sheet))
        text = "".join("\t".join([name, "", *genes]) + "\n" for name, genes in sets.items())
        (folder / "sets.gmt").write_text(text)
        self.args = ["model", "--expression", folder / "values.csv", "--sets", folder / "sets.gmt"]
        self.args += ["--samples", folder / "sheet.csv", "--out", self.out, "--overwrite"]

    def run(self, design, *flags, **options):
        flags = ["--design", design, "--permutations", 500, "--values", "log", *flags]
        return permsea(*self.args, *flags, **options).stderr

    def genes(self, column):
        rows = sorted(read_table(self.out / "genes.tsv"), key=lambda row: row["gene"])
        return np.array([row[column] for row in rows], dtype=float)

    def stored(self, name):
        with h5py.File(self.out / "results.h5") as file:
            return file[name][0]


def noise(samples, seed=1):
    return np.random.default_rng(seed).normal(size=(GENES, samples))


def repeated(person):
    return 0.7**0.5 * noise(max(person) + 1, 2)[:, person] + 0.3**0.5 * noise(len(person))


def test_people_in_two_groups_are_compared_by_their_means(tmp_path):
    person = np.repeat(np.arange(6), 3)
    columns = {"group": np.where(person < 3, "a", "b"), "person": [f"p{i}" for i in person]}
    study = Study(tmp_path, repeated(person), **columns)
    assert "(1 | person)" in study.run("~ group", status=2)
    study.run("~ group + (1 | person)")
    assert study.stored("contrasts/residual_df") == 4
    assert study.stored("contrasts/correlation") == pytest.approx(0.7, abs=0.05)
    t = study.genes("t")
    means = Study(tmp_path, study.values.reshape(GENES, 6, 3).mean(axis=2) - 8, group="aaabbb")
    means.run("~ group")
    assert t == pytest.approx(means.genes("t"), abs=1e-3)


def test_correlated_samples_are_found_under_any_heading(tmp_path):
    person = np.repeat(np.arange(6), 3)
    columns = {"group": np.where(person < 3, "a", "b"), "code": [f"k{i}" for i in person]}
    assert "(1 | code)" in Study(tmp_path, repeated(person), **columns).run("~ group", status=2)
    Study(tmp_path, noise(18), **columns).run("~ group")


def test_broken_pairs_are_fitted_by_generalised_least_squares(tmp_path):
    person = np.array([0, 0, 1, 1, 2, 2, *range(3, 17)])
    late = np.arange(20) % 2
    columns = {"time": np.where(late, "late", "early"), "person": [f"p{i}" for i in person]}
    study = Study(tmp_path, repeated(person), **columns)
    assert "both between and within" in study.run("~ time + (1 | person)")
    r = study.stored("contrasts/correlation")
    precision = np.linalg.inv(r * np.equal.outer(person, person) + (1 - r) * np.eye(20))
    x = np.column_stack([np.ones(20), late])
    expected = np.linalg.solve(x.T @ precision @ x, x.T @ precision @ study.values.T)[1]
    assert study.genes("logFC") == pytest.approx(expected, abs=1e-6)


def test_a_small_noisy_group_is_weighted(tmp_path):
    study = Study(tmp_path, noise(15) * np.repeat([2, 1], [3, 12]), group="b" * 3 + "a" * 12)
    study.run("~ group")
    weights = study.stored("contrasts/sample_weights")
    assert weights[-1] / weights[0] == pytest.approx(4, rel=0.15)
    assert np.mean(study.genes("pval") <= 0.05) == pytest.approx(0.05, abs=0.025)
    assert "weighted by its group" in (study.out / "report.html").read_text()


def test_the_control_is_the_reference_unless_another_is_named(tmp_path):
    study = Study(tmp_path, noise(6), genotype=["KO"] * 3 + ["WT"] * 3)
    difference = study.values[:, :3].mean(axis=1) - study.values[:, 3:].mean(axis=1)
    study.run("~ genotype")
    assert study.genes("logFC") == pytest.approx(difference, abs=1e-6)
    study.run("~ genotype", "--reference", "genotype=KO")
    assert study.genes("logFC") == pytest.approx(-difference, abs=1e-6)
    assert "not a level" in study.run("~ genotype", "--reference", "genotype=x", status=2)
    assert "names no factor" in study.run("~ genotype", "--reference", "sex=f", status=2)


def test_a_contrast_within_a_level_counts_only_its_samples(tmp_path):
    study = Study(tmp_path, noise(12), kind="x" * 6 + "y" * 6, state="aaabbb" * 2)
    said = study.run("~ kind * state", "--contrast", "state:b:a@kind=y")
    assert "state b (3 samples) than in state a (3 samples), where kind is y" in said
    assert "warning" not in said
    expected = study.values[:, 9:].mean(axis=1) - study.values[:, 6:9].mean(axis=1)
    assert study.genes("logFC") == pytest.approx(expected, abs=1e-6)
    assert np.isnan(study.stored("contrasts/labels")[:6]).all()


def test_proteins_that_one_group_lacks_lead_the_list(tmp_path):
    values = noise(8)
    values[:20, :4], values[:20, 4:] = np.nan, values[:20, 4:] + 3
    values[40, :7] = np.nan
    study = Study(tmp_path, values, group="aaaabbbb")
    study.run("~ group")
    assert float(results(study.out)["SET0"]["padj"]) < 0.05
    rows = read_table(study.out / "genes.tsv")
    assert {row["gene"] for row in rows[:20]} == set(NAMES[:20])
    assert "G040" not in {row["gene"] for row in rows}


@pytest.fixture
def course(tmp_path):
    """Half of SET0 peaks at 6h, and the other half dips."""
    time = np.repeat(["0h", "6h", "12h"], 4)
    values = noise(12)
    values[:30] += np.outer(np.resize([3, -3], 30), time == "6h")
    return Study(tmp_path, values, time=time)


@pytest.mark.parametrize("flags", [["any(time)"], ["time:6h:0h", "--alternative", "mixed"]])
def test_a_set_that_moves_both_ways_is_found_alike_everywhere(course, flags):
    course.run("~ time", "--contrast", *flags, "--device", "cpu")
    found = [name for name, row in results(course.out).items() if float(row["padj"]) < 0.01]
    assert found == ["SET0"]
    table = (course.out / "results.tsv").read_bytes()
    for more, ranks in ((["--device", "opencl"], None), ([], 3)):
        (course.out / "checkpoint.h5").unlink()
        course.run("~ time", "--contrast", *flags, *more, ranks=ranks)
        assert (course.out / "results.tsv").read_bytes() == table


def test_a_course_is_drawn_in_the_order_of_time(course):
    course.run("~ time", "--contrast", "any(time)")
    permsea("report", course.out, "--figure", "course", "--plot", "SET0")
    (figure,) = course.out.rglob("SET0__course.svg")
    text = figure.read_text()
    assert text.index(">0h<") < text.index(">6h<") < text.index(">12h<")
    assert "15 genes going up" in text and "15 genes going down" in text


@pytest.mark.parametrize("analysis", ["model", "preranked", "phenotype"])
def test_a_repressor_is_active_where_its_targets_fall(tmp_path, analysis):
    values = noise(16)
    values[:30, 8:] += np.repeat([2, -2], [6, 24])[:, None]
    sets = {**SETS, "SET0": [*NAMES[:6], *(f"{gene}-" for gene in NAMES[6:30])]}
    study = Study(tmp_path, values, sets, group="a" * 8 + "b" * 8)
    study.run("~ group")
    (tmp_path / "genes.tsv").write_bytes((study.out / "genes.tsv").read_bytes())
    data = {
        "model": [*study.args[1:3], "--samples", tmp_path / "sheet.csv", "--design", "~ group"],
        "preranked": ["--ranks", tmp_path / "genes.tsv"],
        "phenotype": [*study.args[1:3], "--classes", tmp_path / "sheet.csv", "--contrast", "b:a"],
    }[analysis]
    for signs, direction in (("use", 1), ("ignore", -1)):
        flags = ["--sets", tmp_path / "sets.gmt", "--signs", signs, "--out", tmp_path / signs]
        permsea(analysis, *data, *flags, "--permutations", 500)
        row = results(tmp_path / signs)["SET0"]
        assert direction * float(row["es"]) > 0.7
    assert set(results(tmp_path / "use")["SET0"]["leading_edge"].split(",")) == set(NAMES[:30])


def test_technical_replicates_are_summed(tmp_path):
    counts = np.random.default_rng(1).poisson(np.exp(4 + 0.3 * noise(6)).repeat(2, axis=1))
    columns = {"group": "a" * 6 + "b" * 6, "library": [f"l{i // 2}" for i in range(12)]}
    lanes = Study(tmp_path, counts - 8, **columns)
    permsea(*lanes.args, "--design", "~ group", "--pseudobulk", "library", "--permutations", 10)
    t = lanes.genes("t")
    sums = Study(tmp_path, counts.reshape(GENES, 6, 2).sum(axis=2) - 8, group="aaabbb")
    permsea(*sums.args, "--design", "~ group", "--permutations", 10)
    assert (t == sums.genes("t")).all()


def test_a_healthy_run_says_little_and_a_warning_shows_its_code(course):
    said = course.run("~ time", verbose=False)
    assert said.count("note:") == 1 and "a positive score means" in said
    assert "rank" not in said and "GPU" not in said
    assert "[no-effect]" in course.run("~ time", "--adjust", "collection", verbose=False)


def test_contrasts_are_drawn_against_each_other_and_get_a_sheet_each(tmp_path):
    values = noise(12)
    values[:30, 4:] += 3
    values[30:60, 8:] -= 3
    study = Study(tmp_path, values, group="aaaabbbbcccc")
    study.run("~ group")
    permsea("report", study.out, "--figure", "versus", "--figure", "dots", "--export", "xlsx")
    versus = next(study.out.rglob("versus.svg")).read_text()
    assert "in both: 1<" in versus and "only in c_vs_a: 1<" in versus
    assert versus.count('class="set"') == len(SETS)
    dots = next(study.out.rglob("dots.svg")).read_text()
    drawn = {name for name in SETS if f">{name}<" in dots}
    assert {"SET0", "SET1"} <= drawn and dots.count('class="dot"') == 2 * len(drawn)
    sheet = openpyxl.load_workbook(next(study.out.rglob("results.xlsx")))["2 c vs a"]
    rows = [row[:3] for row in sheet.iter_rows(min_row=2, values_only=True)]
    assert set(rows[:2]) == {("SET0", "yes", "towards c"), ("SET1", "yes", "towards a")}
    assert rows[2][1] == "no"


def test_real_regulons_have_the_sign_of_a_regression_on_their_targets(shared, tmp_path):
    def rows(name):
        with gzip.open(shared / "data" / name, "rt") as file:
            return list(csv.DictReader(file))

    files = {"ranks": "toxo_d11", "sets": "dorothea_mm", "chip": "mm_annot"}
    args = [f"--{flag}={shared}/data/{name}.csv.gz" for flag, name in files.items()]
    permsea("preranked", *args, "--no-refine", "--no-report", "--out", tmp_path)
    symbols = {row["GeneID"]: row["Symbol"] for row in rows("mm_annot.csv.gz")}
    tested = (row for row in rows("toxo_d11.csv.gz") if row["stat"] != "NA")
    scores = {symbols[row[""]]: float(row["stat"]) for row in tested if row[""] in symbols}
    signs = {}
    for row in rows("dorothea_mm.csv.gz"):
        signs.setdefault(row["tf"], {})[row["target"]] = np.sign(float(row["mor"]))
    agree = []
    for name, row in results(tmp_path).items():
        fit = stats.linregress([signs[name].get(gene, 0) for gene in scores], [*scores.values()])
        if abs(fit.slope / fit.stderr) > 3:
            agree.append(fit.slope * float(row["nes"]) > 0)
    print(f"{sum(agree)} of {len(agree)} agree")
    assert len(agree) > 20 and np.mean(agree) >= 0.95
