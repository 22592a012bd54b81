"""The report of `permsea score`, used in headless Chromium."""

import numpy as np
from cell_inputs import atlas, gene_names, score, write_h5ad, write_sets, write_table
from harness import permsea, read_table
from test_report import Select, driver, page, pytestmark  # noqa: F401

GENES = gene_names(600)
HOSTILE = '</script><img src="x">'


def test_a_planted_set_shows_in_its_group_and_on_the_umap(tmp_path, page):  # noqa: F811
    counts = atlas(240)
    counts[:80, :20] += 3
    umap = np.random.default_rng(1).normal(size=(240, 2))
    umap[:80, 0] += 20
    more = {"obs/type": [HOSTILE.encode()] * 80 + [b"rest"] * 160, "obsm/X_umap": umap}
    cells = write_h5ad(tmp_path / "cells.h5ad", counts, more=more)
    sets = write_sets(tmp_path, {HOSTILE: GENES[100:130], "planted": GENES[:20]})
    out = tmp_path / "out"
    score(cells, sets, out, "--group", "type", "--max-rank", 300, "--bins", 2)
    written = (out / "report.html").read_bytes()
    (out / "report.html").unlink()
    permsea("report", out)
    assert (out / "report.html").read_bytes() == written

    page.open(out)
    assert page.listed() == ["planted", HOSTILE]
    assert HOSTILE in page.each("#heat-map text")
    best = max(read_table(out / "groups.tsv"), key=lambda row: float(row["mean_z"]))
    shown = page.each("#groups tbody tr:first-child td")
    assert [shown[0], shown[1], shown[3]] == [HOSTILE, "80", f"{float(best['mean_z']):.2f}"]
    # The strongest colour is drawn last. It is red, and on the planted cells, to the right.
    colour, left = page.each("#embedding .cells path", "[e.getAttribute('stroke'), e.getBBox().x]")[
        -1
    ]
    assert colour == "rgb(178,24,43)" or int(colour.split(",")[1]) < 80
    assert left > 250
    assert page.each("#best-sets tbody tr:first-child td")[:2] == [HOSTILE, "planted"]
    Select(page.one("#layer")).select_by_value("0")
    page.choose(HOSTILE)
    assert page.text("#chosen") == HOSTILE
    assert "UCell score on X_umap" in page.text("#embedding figcaption")


def test_samples_without_controls_get_a_heat_map_of_their_scores(tmp_path, page):  # noqa: F811
    table = write_table(tmp_path / "samples.tsv", atlas(6))
    sets = write_sets(tmp_path, {"a": GENES[:20], "b": GENES[20:50]})
    score(table, sets, tmp_path / "out", "--method", "ssgsea", "--permutations", 0, "--bins", 7)
    page.open(tmp_path / "out")
    assert page.each("#notices li")[0].endswith("draws no controls")
    assert page.text("#title") == "ssGSEA scores of 6 samples"
    assert {"c0", "c5", "a", "b"} <= set(page.each("#heat-map text"))
    assert page.each("#sets th") == ["Set", "Size", "Mean score", "Spread"]
    assert not page.each("#embedding")
