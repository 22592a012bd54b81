"""Symbols and titles in place of ids, and cells by their groups and places."""

import re

import h5py
import numpy as np
import openpyxl
import pytest
from cell_inputs import atlas, gene_names, score, write_h5ad, write_sets
from harness import permsea, read_table, results
from test_report import driver, page  # noqa: F401

COUNT = 400
IDS = [f"ENSG{i:011}" for i in range(COUNT)]
ENTREZ = [str(5000 + 37 * i) for i in range(COUNT)]
SYMBOLS = ["AB" + "".join(chr(65 + int(digit)) for digit in f"{i:03}") for i in range(COUNT)]
SCORES = [(200.5 - i) / 50 for i in range(COUNT)]
SETS = {
    "GO:0000001": ("first process", range(30)),
    "GO:0000002": ("second process", range(5, COUNT, 10)),
}
TITLE = "first process (GO:0000001)"


def write(path, **columns):
    rows = [columns, *zip(*columns.values(), strict=True)]
    path.write_text("".join("\t".join(map(str, row)) + "\n" for row in rows))
    return path


def gmt(folder, genes):
    rows = ([name, title, *(genes[i] for i in own)] for name, (title, own) in SETS.items())
    (folder / "sets.gmt").write_text("".join("\t".join(row) + "\n" for row in rows))
    return ["--sets", folder / "sets.gmt"]


def inputs(folder, source):
    """Returns the flags, and the ids that the results must have."""
    ranks = folder / "ranks.tsv"
    plain = ["--ranks", write(ranks, gene=IDS, stat=SCORES)]
    if source == "sets":
        rows = [
            (name, title, IDS[i], SYMBOLS[i]) for name, (title, own) in SETS.items() for i in own
        ]
        names = ("go_id", "term_name", "ensembl_gene", "gene_symbol")
        table = write(folder / "sets.tsv", **dict(zip(names, zip(*rows, strict=True), strict=True)))
        return [*plain, "--sets", table], IDS
    if source == "chip":
        chip = write(folder / "map.tsv", probe=IDS, entrez=ENTREZ, symbol=SYMBOLS)
        return [*plain, "--chip", chip, *gmt(folder, ENTREZ)], ENTREZ
    kinds = ["protein_coding", "lncRNA"] * (COUNT // 2)
    write(ranks, gene=IDS, biotype=kinds, alias=SYMBOLS[::-1], gene_name=SYMBOLS, stat=SCORES)
    if source == "probes":
        chip = write(folder / "map.tsv", probe=IDS, entrez=ENTREZ)
        return [*plain, "--chip", chip, *gmt(folder, ENTREZ)], ENTREZ
    return [*plain, *gmt(folder, IDS), *["--id-column", "gene"] * (source == "named")], IDS


def first_row(run):
    permsea("report", run, "--export", "xlsx", "--figure", "dot")
    book = openpyxl.load_workbook(run / "xlsx/results.xlsx")
    sheet = next(sheet for sheet in book if sheet.title.startswith("1 "))
    return [cell.value for cell in sheet[2]]


@pytest.mark.parametrize("source", ["table", "named", "sets", "chip", "probes"])
def test_symbols_and_titles_come_from_any_input(tmp_path, source):
    flags, ids = inputs(tmp_path, source)
    run = tmp_path / "run"
    assert TITLE in permsea("preranked", *flags, "--out", run).stdout
    assert results(run)["GO:0000001"]["leading_edge"].split(",") == ids[:30]
    row = first_row(run)
    assert (row[0], row[-1]) == (TITLE, ", ".join(SYMBOLS[:30]))
    assert TITLE in (run / "figures/dot.svg").read_text(encoding="utf-8")


def test_the_page_shows_symbols_and_finds_ids(tmp_path, page):  # noqa: F811
    permsea("preranked", *inputs(tmp_path, "table")[0], "--out", tmp_path / "run")
    page.open(tmp_path / "run")
    assert page.drawn() == TITLE
    assert set(SYMBOLS[:30]) <= set(page.each(".genes li"))
    page.one("#search").send_keys(IDS[395])
    assert page.listed() == ["second process (GO:0000002)"]


def test_an_overlap_shows_its_backgrounds_symbols(tmp_path):
    (tmp_path / "hits.txt").write_text("\n".join(IDS[:20]))
    background = write(tmp_path / "all.tsv", gene=IDS, symbol=SYMBOLS)
    run = tmp_path / "run"
    flags = ["--genes", tmp_path / "hits.txt", "--background", background, *gmt(tmp_path, IDS)]
    permsea("overlap", *flags, "--out", run)
    assert results(run)["GO:0000001"]["genes"].split(",") == IDS[:20]
    row = first_row(run)
    assert (row[0], row[-1]) == (TITLE, ", ".join(SYMBOLS[:20]))


def test_symbols_are_not_renamed_by_another_column(tmp_path):
    others = [f"X{name}" for name in SYMBOLS]
    ranks = write(tmp_path / "ranks.tsv", gene=SYMBOLS, partner_symbol=others, stat=SCORES)
    permsea("preranked", "--ranks", ranks, *gmt(tmp_path, SYMBOLS), "--out", tmp_path / "run")
    assert first_row(tmp_path / "run")[-1] == ", ".join(SYMBOLS[:30])


@pytest.fixture
def tissue(tmp_path):
    """The first 80 cells raise the set "top", and lie at the top of the image."""
    counts = atlas(240)
    counts[:80, :20] += 3
    counts[80:, 20:40] += 3
    counts[:80, 100:130] = 0
    places = np.column_stack([np.arange(240) % 20, np.arange(240) // 20])
    more = {"obs/kind": [b"upper"] * 80 + [b"lower"] * 160, "obsm/spatial": places}
    more |= {
        "obsm/X_pca": np.arange(720.0).reshape(240, 3),
        "obs/x": places[:, 1],
        "obs/y": places[:, 0],
    }
    genes = gene_names(600)
    sets = write_sets(tmp_path, {"bottom": genes[20:40], "flat": genes[100:130], "top": genes[:20]})
    cells = write_h5ad(tmp_path / "cells.h5ad", counts, more=more)

    def run(*flags, **options):
        usual = ["--group", "kind", "--max-rank", 300, "--bins", 2]
        return score(cells, sets, tmp_path / "run", *usual, *flags, **options)

    return run, tmp_path / "run"


@pytest.mark.parametrize("controls", [0, 100])
def test_each_group_gets_its_best_set(tissue, controls):
    run, out = tissue
    run("--permutations", controls)
    rows = read_table(out / "best_sets.tsv")
    assert [(r["group"], r["cells"], r["set"]) for r in rows] == [
        ("lower", "160", "bottom"),
        ("upper", "80", "top"),
    ]
    run(
        "--permutations", controls, "--min-size", 25, "--overwrite"
    )  # Only "flat" is left, which is low in "upper".
    assert read_table(out / "best_sets.tsv")[1]["set"] == "NA"


def test_scores_are_drawn_on_any_embedding(tissue):
    run, out = tissue
    run()
    permsea("report", out, "--figure", "embedding", "--plot", "top")
    figure = (out / "figures/top__embedding.svg").read_text(encoding="utf-8")
    heights = {"red": [], "blue": []}
    for path, red, blue in re.findall(
        r'<path d="([^"]*h.01)" fill="none" stroke="rgb\((\d+),\d+,(\d+)', figure
    ):
        own = heights["red" if int(red) > int(blue) else "blue"]
        own += map(float, re.findall(r" ([\d.]+)h", path))
    assert len(heights["red"] + heights["blue"]) == 240
    assert np.median(heights["red"]) < np.median(heights["blue"])

    for name, stored, second in (("pca", "X_pca", [3, 4]), ("x,y", "x,y", [0, 1])):
        run("--embedding", name)
        with h5py.File(out / "scores.h5ad") as file:
            assert list(file["obsm"]) == [stored]
            assert file["obsm"][stored][1].tolist() == second
    assert "X_pca, spatial" in run("--embedding", "umap", status=2).stderr
    assert "not a number" in run("--embedding", "x,kind", status=2).stderr
