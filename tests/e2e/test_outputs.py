"""results.h5, and the figures and exports that `permsea report` makes from it."""

import re
import shutil
import subprocess
import xml.etree.ElementTree as xml
import zlib

import h5py
import numpy as np
import pytest
from harness import ROOT, permsea, read_table, results
from report_inputs import (
    GENES,
    SCORES,
    SETS,
    counts,
    documented,
    h5_text,
    model,
    phenotype,
    preranked,
    screen,
    walk,
)


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return preranked(tmp_path_factory.mktemp("preranked"), "--keep-null", 50)


@pytest.fixture(scope="module")
def three_lists(tmp_path_factory):
    partial = np.where(np.isin(GENES, SETS["up"]), np.nan, SCORES)
    columns = {"a/b": SCORES, "empty": ["NA"] * len(GENES), "../reversed": -SCORES, "part": partial}
    return screen(tmp_path_factory.mktemp("screen"), columns)


def test_results_h5_holds_every_column_of_the_table_in_its_order(three_lists):
    rows = read_table(three_lists / "results.tsv")
    with h5py.File(three_lists / "results.h5") as file:
        for column in rows[0]:
            stored = file["results"][column]
            if stored.dtype.kind in "SO":
                cells = stored.asstr()[:]
            else:
                cells = [f"{value:.9g}".replace("nan", "NA") for value in stored[:] + 0]
            assert list(cells) == [row[column] for row in rows], column


def test_null_rows_count_over_all_contrasts_and_each_sums_to_the_permutations(three_lists):
    with h5py.File(three_lists / "results.h5") as file:
        keys = zip(file["results/contrast"], file["results/size"], strict=True)
        pairs = set(zip(keys, file["results/null_row"], strict=True))
        histogram = file["null/histogram"][:]
    assert sorted(row for _, row in pairs) == list(range(len(histogram)))
    assert set(histogram.sum(axis=1)) == {10000}


def test_results_h5_records_the_inputs_and_what_was_left_out(run):
    with h5py.File(run / "results.h5") as file:
        assert (file.attrs["format_version"], file.attrs["seed"]) == (1, 1)
        checksums = dict(zip(file.attrs["input_roles"], file.attrs["input_checksums"], strict=True))
        genes = file["genes"].asstr()[:]
        assert list(genes[file["ranking/gene"][:]]) == GENES
        assert list(file["ranking/score"]) == list(SCORES)
        assert file["null/scores"].shape == (len(file["null/histogram"]), 50)
        left_out = file["sets/left_out"]
        assert list(file["sets/name"].asstr()[:][left_out["set"][:]]) == ["tiny"]
        assert (list(left_out["size"]), list(left_out["reason"])) == ([3], [b"too small"])
    assert checksums["ranks"] == f"crc32:{zlib.crc32((run.parent / 'list.rnk').read_bytes()):08x}"


def test_the_matrices_have_a_column_for_each_usable_contrast(three_lists):
    assert h5_text(three_lists, "contrasts/skipped/name") == ["empty"]
    rows = {(row["set"], row["contrast"]): row for row in read_table(three_lists / "results.tsv")}
    assert ("up", "part") not in rows
    for column in ["nes", "padj"]:
        matrix = read_table(three_lists / f"{column}.tsv")
        assert [row["set"] for row in matrix] == sorted(set(SETS) - {"tiny"})
        for row in matrix:
            name = row.pop("set")
            assert row == {
                contrast: rows.get((name, contrast), {column: "NA"})[column]
                for contrast in ["a/b", "../reversed", "part"]
            }


def test_sets_with_one_leading_edge_share_a_group(run):
    groups = {name: row["group"] for name, row in results(run).items() if row["group"] != "NA"}
    assert groups == {"up": "up", "up too": "up", "up elsewhere": "up elsewhere", "down": "down"}


def test_the_documented_python_loads_the_results(run, monkeypatch):
    monkeypatch.chdir(run.parent)
    names = {}
    exec(documented("outputs.md", "python"), names)
    table = results(run)
    best = next(iter(table))
    assert list(names["results"]["set"]) == list(table)
    assert names["null"].sum() == 10000
    assert len(names["edges"]) == len(names["null"]) + 1
    assert sorted(names["members"]) == sorted(SETS[best])


@pytest.mark.skipif(not shutil.which("Rscript"), reason="needs R")
def test_the_documented_r_loads_the_results(three_lists):
    check = 'cat(nrow(results), results$set[1], sum(null), results$leading_edge[1], sep = "\\n")'
    guard = 'if (!requireNamespace("rhdf5", quietly = TRUE)) quit(status = 77)'
    script = three_lists.parent / "load.R"
    script.write_text("\n".join([guard, documented("outputs.md", "r"), check]))
    done = subprocess.run(["Rscript", script], cwd=script.parent, capture_output=True, text=True)
    if done.returncode == 77:
        pytest.skip("needs rhdf5")
    rows = read_table(three_lists / "results.tsv")
    expected = [str(len(rows)), rows[0]["set"], "10000", rows[0]["leading_edge"]]
    assert done.stdout.splitlines()[-4:] == expected, done.stderr


@pytest.mark.skipif(not shutil.which("h5dump"), reason="needs h5dump")
@pytest.mark.parametrize("name", ["results.h5", "checkpoint.h5"])
def test_h5dump_reads_every_dataset(three_lists, name):
    done = subprocess.run(["h5dump", three_lists / name], capture_output=True, check=True)
    assert b"format_version" in done.stdout and done.stderr == b""


def test_the_report_is_rebuilt_from_results_h5_alone(run, tmp_path):
    shutil.copy(run / "results.h5", tmp_path)
    permsea("report", tmp_path)
    assert (tmp_path / "report.html").read_bytes() == (run / "report.html").read_bytes()


def test_results_of_format_version_1_still_open(tmp_path):
    old = ROOT / "tests" / "fixtures" / "format-1"
    permsea("report", old, "--out", tmp_path)
    permsea("report", old, "--out", tmp_path, "--top", 1, "--export", "fgsea")
    assert '"expression":' in (tmp_path / "report.html").read_text(encoding="utf-8")
    assert len(list((tmp_path / "figures").iterdir())) == 1
    exported = {
        row["pathway"]: row["leadingEdge"] for row in read_table(tmp_path / "fgsea/fgsea.tsv")
    }
    edges = [edge.replace(",", "|") for edge in h5_text(old, "results/leading_edge")]
    assert exported == dict(zip(h5_text(old, "results/set"), edges, strict=True))


def test_missing_damaged_and_later_results_are_refused_with_the_cause(run, tmp_path):
    def refusal():
        return permsea("report", tmp_path, status=2).stderr

    assert "there is no results.h5" in refusal()
    copy = tmp_path / "results.h5"
    copy.write_bytes((run / "results.h5").read_bytes()[:5000])
    assert "is damaged" in refusal() and "HDF5-DIAG" not in refusal()
    shutil.copy(run / "results.h5", copy)
    with h5py.File(copy, "r+") as file:
        file["sets/members"][0] = 10**9
    assert "cannot read /sets/members" in refusal()
    with h5py.File(copy, "r+") as file:
        file.attrs["format_version"] = 99
    assert "format version 99" in refusal()


@pytest.mark.parametrize("weight", [0, 2])
def test_a_figure_draws_the_textbook_running_sum_against_its_axis(tmp_path, weight):
    out = preranked(tmp_path, "--weight", weight, "--no-report")
    printed = permsea("report", out, "--plot", "down").stdout
    assert printed == f"{out / 'figures' / 'down.svg'}\n"
    figure = xml.parse(printed.strip())

    # The labels of the upper panel's axis lie 4 pixels below their lines.
    texts = [t for t in figure.findall("{*}text") if t.get("x") == "60" and float(t.get("y")) < 270]
    slope, offset = np.polyfit(
        [float(t.get("y")) - 4 for t in texts], [float(t.text.replace("−", "-")) for t in texts], 1
    )
    curve = figure.find("{*}path[@class='sum']").get("d")
    x, y = np.array(re.findall(r"([\d.]+) ([\d.]+)", curve), dtype=float).T
    drawn = np.interp(np.linspace(x[0], x[-1], len(GENES) + 1), x, slope * y + offset)
    assert drawn == pytest.approx(walk(SETS["down"], weight), abs=0.003)  # Half a pixel.
    assert figure.find("{*}path[@class='leading']").get("d").count("M") == 18


@pytest.mark.parametrize(
    ("unit", "labels"),
    [(1, "−2 0 2"), (0.01, "−0.02 0 0.02"), (1e7, "−2e+7 0 2e+7"), (1e-30, "−2e-30 0 2e-30")],
)
def test_the_axes_of_a_figure_are_labelled_at_any_scale(tmp_path, unit, labels):
    ranks = tmp_path / "a.rnk"
    ranks.write_text("".join(f"G{i}\t{unit * (3 - i / 500)}\n" for i in range(3000)))
    (tmp_path / "a.gmt").write_text("S\tna\t" + "\t".join(f"G{i}" for i in range(0, 3000, 150)))
    permsea("preranked", "--ranks", ranks, "--sets", tmp_path / "a.gmt", "--out", tmp_path)
    texts = xml.parse(permsea("report", tmp_path, "--plot", "S").stdout.strip()).findall("{*}text")
    assert [
        t.text for t in texts if t.get("x") == "60" and float(t.get("y")) > 320
    ] == labels.split()
    assert [t.text for t in texts if t.get("y") == "434"][1:3] == ["500", "1,000"]


def test_no_name_can_break_a_figure_or_leave_its_folder(tmp_path):
    names = [
        "../../up",
        "</text><script>&\"'",
        "a/b",
        "A\\B",
        "-rf",
        "é" * 200,
        "..",
        "\U0001f9ec & a name of many words, that is long enough to be set on two lines",
        "not XML \uffff",
    ]
    out = preranked(tmp_path, sets={name: GENES[i::20] for i, name in enumerate(names)})
    permsea("report", out, "--top", 99)
    figures = list(tmp_path.rglob("*.svg"))
    assert {figure.parent for figure in figures} == {out / "figures"}
    assert all(re.fullmatch(r"\w[\w.-]*", figure.name) for figure in figures)
    assert len({figure.name.lower() for figure in figures}) == len(names)
    permsea("report", out, "--top", 99)  # It knows each for its own.
    heading = "{*}text[@x='310'][@font-weight='bold']"
    titles = {"".join(line.text for line in xml.parse(path).findall(heading)) for path in figures}
    assert titles == {name.replace("\uffff", "\ufffd") for name in names}


def test_each_contrast_gets_a_folder_and_one_can_be_chosen(three_lists, tmp_path):
    permsea("report", three_lists, "--out", tmp_path, "--plot", "up")
    permsea("report", three_lists, "--out", tmp_path, "--contrast", "part", "--export", "fgsea")
    files = {str(path.relative_to(tmp_path)) for path in tmp_path.rglob("*.*")}
    assert files == {"figures/a_b/up.svg", "figures/reversed/up.svg", "fgsea/part/fgsea.tsv"}
    both = (tmp_path / "figures/reversed/up.svg").read_bytes()
    permsea("report", three_lists, "--out", tmp_path, "--plot", "up", "--contrast", "../reversed")
    assert (tmp_path / "figures/reversed/up.svg").read_bytes() == both


def test_a_set_that_cannot_be_drawn_is_refused_before_anything_is_written(run, tmp_path):
    def refusal(name):
        flags = ["--out", tmp_path, "--plot", "up", "--plot", name]
        return permsea("report", run, *flags, status=2).stderr

    assert "such as: up elsewhere" in refusal("ELSE")
    assert "not tested: the data have 3 genes" in refusal("tiny")
    assert list(tmp_path.iterdir()) == []


def test_the_broad_export_has_its_columns_where_enrichmentmap_reads_them(run, tmp_path):
    permsea("report", run, "--out", tmp_path, "--export", "broad")
    table = results(run)
    seen = {}
    for end, sign in [("pos", 1), ("neg", -1)]:
        lines = (tmp_path / f"broad/gsea_report_for_na_{end}.tsv").read_text().splitlines()
        header, *rows = (line.split("\t") for line in lines)
        assert len(header) == 11 and header[4:6] == ["ES", "NES"]
        strengths = [sign * float(row[5]) for row in rows]
        assert strengths == sorted(strengths, reverse=True) and strengths[-1] >= 0
        seen |= {row[0]: row[3:] for row in rows}
    ours = ["size", "es", "nes", "pval", "fdr", "fwer", "rank_at_max"]
    assert {name: row[:7] for name, row in seen.items()} == {
        name: [row[column] for column in ours] for name, row in table.items()
    }
    # By hand: all 20 genes by rank 38 of 400, and 1 / (1 - 38/400) * 380/400 = 1.05.
    assert seen["up"][7] == "tags=100%, list=10%, signal=105%"
    ranked = read_table(tmp_path / "broad/ranked_gene_list_na_pos_versus_na_neg.tsv")
    assert [row["NAME"] for row in ranked] == GENES
    assert [float(row["SCORE"]) for row in ranked] == pytest.approx(SCORES, rel=1e-8)
    gmt = (line.split("\t") for line in (tmp_path / "broad/gene_sets.gmt").read_text().splitlines())
    assert {row[0]: set(row[2:]) for row in gmt} == {name: set(SETS[name]) for name in table}


def test_the_broad_export_has_no_number_that_enrichmentmap_would_refuse_or_misread(tmp_path):
    # With one permutation, about half of the sets have no null score of their sign.
    out = preranked(tmp_path, "--permutations", 1, "--no-report")
    permsea("report", out, "--export", "broad")
    undefined = {name for name, row in results(out).items() if row["nes"] == "NA"}
    reports = sorted(out.glob("broad/gsea_report_*"))
    rows = [row for report in reports for row in read_table(report)]
    assert {row["NAME"] for row in rows if row["NES"] == "NaN"} == undefined != set()
    # What Java's Double.parseDouble takes. An empty cell would be read as 0 or 1.
    for column in ["ES", "NES", "NOM p-val", "FDR q-val", "FWER p-val"]:
        assert all(re.fullmatch(r"NaN|-?[\d.]+(e[-+]\d+)?", row[column]) for row in rows)

    # Version 0.1 wrote --- and kept no checksums. Its files are still known, and renewed.
    (out / "broad/permsea-checksums").unlink()
    for report in reports:
        report.write_text(report.read_text().replace("NaN", "---"))
    permsea("report", out, "--export", "broad")
    assert not any("---" in report.read_text() for report in reports)


def test_the_broad_export_is_named_for_the_classes(tmp_path):
    out = phenotype(tmp_path, "--no-report")
    permsea("report", out, "--export", "broad")
    assert read_table(out / "broad/gsea_report_for_control.tsv")[0]["NAME"] == "down"
    assert (out / "broad/ranked_gene_list_treated_versus_control.tsv").exists()


@pytest.mark.parametrize("alternative", ["two-sided", "greater", "less"])
def test_the_fgsea_export_has_its_columns_and_our_leading_edges(tmp_path, alternative):
    out = preranked(tmp_path, "--alternative", alternative, "--no-report")
    permsea("report", out, "--export", "fgsea")
    theirs = "pathway pval padj log2err ES NES size leadingEdge".split()
    ours = "set pval padj pval_log2err es nes size leading_edge".split()
    expected = [
        [(name, row[column].replace(",", "|")) for name, column in zip(theirs, ours, strict=True)]
        for _, row in sorted(results(out).items())
    ]
    assert [list(row.items()) for row in read_table(out / "fgsea/fgsea.tsv")] == expected


def test_exports_guard_formulas_and_still_agree_with_each_other(tmp_path):
    genes = ["=A1", *GENES[1:]]
    out = preranked(tmp_path, "--no-report", sets={"@up": genes[0:40:2]}, genes=genes)
    permsea("report", out, "--export", "broad", "--export", "fgsea")
    [row] = read_table(out / "fgsea/fgsea.tsv")
    assert (row["pathway"], row["leadingEdge"][:9]) == ("'@up", "'=A1|G002")
    assert read_table(out / "broad/gsea_report_for_na_pos.tsv")[0]["NAME"] == "'@up"
    assert read_table(out / "broad/ranked_gene_list_na_pos_versus_na_neg.tsv")[0]["NAME"] == "'=A1"
    assert (out / "broad/ranks.rnk").read_text().startswith("'=A1\t4\n")
    assert (out / "broad/gene_sets.gmt").read_text().startswith("'@up\tna\t'=A1\tG002\t")


@pytest.mark.parametrize(
    ("name", "flags"),
    [
        ("report.html", []),
        ("figures/up.svg", ["--plot", "down", "--plot", "up"]),
        ("broad/gene_sets.gmt", ["--export", "fgsea", "--export", "broad"]),
    ],
)
def test_a_file_of_the_user_is_replaced_only_with_overwrite(run, tmp_path, name, flags):
    theirs = tmp_path / name
    theirs.parent.mkdir(exist_ok=True)
    theirs.write_text("mine")
    report = ["report", run, "--out", tmp_path, *flags]
    refusal = permsea(*report, status=2).stderr
    assert str(theirs) in refusal and "--overwrite" in refusal
    assert [path for path in tmp_path.rglob("*") if path.is_file()] == [theirs]
    assert theirs.read_text() == "mine"
    permsea(*report, "--overwrite")
    assert theirs.read_text() != "mine"
    permsea(*report)


def test_an_export_is_renewed_from_other_results_unless_it_was_edited(run, tmp_path):
    other = preranked(tmp_path, "--seed", 2, "--no-report")
    export = ["--out", tmp_path / "both", "--export", "fgsea"]
    table = tmp_path / "both/fgsea/fgsea.tsv"
    permsea("report", run, *export)
    first = table.read_text()
    permsea("report", other, *export)
    assert table.read_text() != first
    table.write_text(table.read_text().replace("up too", "UP TOO"))
    permsea("report", other, *export, status=2)


@pytest.mark.parametrize("results_h5", ["sound", "damaged"])
def test_replacing_a_run_removes_its_figures_and_exports_and_nothing_else(tmp_path, results_h5):
    out = preranked(tmp_path)
    permsea("report", out, "--top", 3, "--export", "broad", "--export", "fgsea")
    shutil.copy(out / "figures/up.svg", out / "figures/for_the_paper.svg")
    (out / "broad/ranks.rnk").write_text("edited")
    if results_h5 == "damaged":
        (out / "results.h5").write_text("damaged")
    else:
        (out / "fgsea/permsea-checksums").unlink()  # As version 0.1 left it.
    preranked(tmp_path, "--seed", 2, "--overwrite", "--no-report")
    left = {str(path.relative_to(out)) for path in out.glob("*/*")}
    assert left == {"figures/for_the_paper.svg", "broad/ranks.rnk"}
    assert not (out / "report.html").exists() and not (out / "fgsea").exists()


def test_a_model_run_has_numpys_pca_and_can_be_drawn_and_exported(tmp_path):
    out = model(tmp_path, "--design", "~ donor + arm", "--no-report")
    with h5py.File(out / "results.h5") as file:
        stored = file["model"]
        libraries = stored["library_size"][:] * stored["norm_factor"][:]
        prior = 2 * libraries / libraries.mean()
        logs = np.log2(1e6 * (counts() + prior) / (libraries + 2 * prior))
        _, sizes, directions = np.linalg.svd(logs - logs.mean(axis=1, keepdims=True))
        assert stored["pca/share"][0] == pytest.approx(sizes[:2] ** 2 / sum(sizes**2))
        for i, direction in enumerate(directions[:2]):
            scores = sizes[i] * direction * np.sign(max(direction, key=abs))
            assert stored[f"pca/pc{i + 1}"][0] == pytest.approx(scores, abs=1e-5)

    permsea("report", out, "--plot", "down", "--export", "broad")
    assert "← treated" in (out / "figures/down.svg").read_text(encoding="utf-8")
    ranked = read_table(out / "broad/ranked_gene_list_treated_versus_control.tsv")
    genes = read_table(out / "genes.tsv")
    assert [(row["NAME"], row["SCORE"]) for row in ranked] == [(g["gene"], g["t"]) for g in genes]
    changes = dict(zip(GENES, (logs[:, ::2] - logs[:, 1::2]).mean(axis=1), strict=True))
    assert {row["gene"]: float(row["logFC"]) for row in genes} == pytest.approx(changes)
