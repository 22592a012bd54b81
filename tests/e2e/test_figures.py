"""`permsea report --figure`: what the figures show."""

import itertools
import re
import xml.etree.ElementTree as xml

import numpy as np
import pytest
from cell_inputs import atlas, write_table
from figure_runs import AWKWARD, CHARTS, awkward, draw, each, names, of_class, run, words
from harness import permsea, read_table, results
from PIL import ImageFont
from report_inputs import (
    GENES,
    SCORES,
    SETS,
    expression,
    phenotype,
    preranked,
    screen,
    walk,
    write_lines,
    write_sets,
)

__all__ = ["awkward", "run"]  # fixtures
SIGNIFICANT = {"up", "up too", "up elsewhere", "down"}


def axis(figure):
    """From a place on the figure to the value that the axis's labels give it."""
    ticks = [(float(t.get("x")), float(t.text.replace("−", "-"))) for t in of_class(figure, "tick")]
    return np.poly1d(np.polyfit(*zip(*ticks, strict=True), 1))


def corners(path):
    return np.array(re.findall(r"([\d.]+) ([\d.]+)", path.get("d")), dtype=float).T


def redness(figure):
    """Of each cell of a heat map, by row."""
    cells = []
    for path in of_class(figure, "cells")[0]:
        red, _, blue = map(int, re.findall(r"\d+", path.get("fill")))
        cells += [(y, x, red - blue) for x, y in zip(*corners(path), strict=True)]
    return np.array([cell[2] for cell in sorted(cells)]).reshape(len(names(figure)), -1)


def test_dots_stand_at_the_nes_with_the_area_of_the_leading_edge(run, tmp_path):
    figure = draw(run, tmp_path, "dot", "--top", 6)
    rows = [results(run)[name] for name in names(figure)]
    dots = [group.find("{*}circle") for group in of_class(figure, "set")]
    nes = [float(row["nes"]) for row in rows]
    assert len(rows) == 6 and nes == sorted(nes, reverse=True)
    assert axis(figure)([float(dot.get("cx")) for dot in dots]) == pytest.approx(nes, abs=0.01)
    genes = np.array([len(row["leading_edge"].split(",")) for row in rows])
    radii = np.array([float(dot.get("r")) for dot in dots])
    assert radii == pytest.approx(radii.max() * np.sqrt(genes / genes.max()), abs=0.06)
    hollow = [dot.get("fill") == "#fff" for dot in dots]
    assert hollow == [row["set"] not in SIGNIFICANT for row in rows]
    assert "Not significant (adjusted p > 0.05)" in words(figure)


def test_bars_reach_from_zero_to_the_nes_of_the_significant_sets(run, tmp_path):
    figure = draw(run, tmp_path, "bar", "--positive", "Dex", "--negative", "<Control>")
    assert set(names(figure)) == SIGNIFICANT and "ot significant" not in words(figure)
    for name, group in zip(names(figure), of_class(figure, "set"), strict=True):
        left, width = (float(group.find("{*}rect").get(key)) for key in ["x", "width"])
        ends = sorted([0, float(results(run)[name]["nes"])])
        assert axis(figure)([left, left + width]) == pytest.approx(ends, abs=0.01)
    sides = {t.text: float(t.get("x")) for t in figure.findall(".//{*}text[@font-weight]")}
    assert axis(figure)(sides["← <Control>"]) < 0 < axis(figure)(sides["Dex →"])


def test_a_ridge_is_centred_on_its_genes_and_coloured_from_its_leading_edge(run, tmp_path):
    figure = draw(run, tmp_path, "ridge", "--plot", "up elsewhere", "--plot", "down")
    assert names(figure) == ["All genes", "up elsewhere", "down"]
    score = dict(zip(GENES, SCORES, strict=True))
    for name, group in zip(names(figure)[1:], of_class(figure, "set")[1:], strict=True):
        whole, leading = (corners(path) for path in group.findall(".//{*}path"))
        centre = np.average(axis(figure)(whole[0]), weights=whole[1][0] - whole[1])
        assert centre == pytest.approx(np.mean([score[gene] for gene in SETS[name]]), abs=0.05)
        innermost = score[results(run)[name]["leading_edge"].split(",")[-1]]
        start = leading[0].max() if name == "down" else leading[0].min()
        assert axis(figure)(start) == pytest.approx(innermost, abs=0.01)


def test_curves_are_the_textbook_running_sums_on_one_axis(run, tmp_path):
    figure = draw(run, tmp_path, "curves", "--plot", "down", "--plot", "up", "--plot", "spread 03")
    labels = figure.findall("{*}text[@x='60']")
    labels = [
        t for t in labels if abs(float(t.text.replace("−", "-"))) <= 1 and float(t.get("y")) < 260
    ]
    places = [(float(t.get("y")) - 4, float(t.text.replace("−", "-"))) for t in labels]
    value = np.poly1d(np.polyfit(*zip(*places, strict=True), 1))
    curves = of_class(figure, "sum")
    assert len({curve.get("stroke") for curve in curves}) == 3
    for name, curve in zip(names(figure), curves, strict=True):
        x, y = corners(curve)
        drawn = np.interp(np.linspace(x[0], x[-1], len(GENES) + 1), x, value(y))
        assert drawn == pytest.approx(walk(SETS[name]), abs=0.005)
    assert words(figure).count("not significant") == 1


def test_the_network_joins_the_sets_that_share_a_fifth_of_their_leading_edges(run, tmp_path):
    figure = draw(run, tmp_path, "network", "--top", 99)
    edges = {name: set(row["leading_edge"].split(",")) for name, row in results(run).items()}
    expected = {
        frozenset([a, b])
        for a, b in itertools.combinations(edges, 2)
        if len(edges[a] & edges[b]) >= 0.2 * len(edges[a] | edges[b])
    }
    joined = set()
    for part in figure.findall("{*}g/{*}g"):
        dots = [group.find("{*}circle") for group in of_class(part, "set")]
        places = [(float(dot.get("cx")), float(dot.get("cy"))) for dot in dots]
        at = dict(zip(places, names(part), strict=True))
        joined |= {
            frozenset(at[tuple(end)] for end in corners(link).T) for link in of_class(part, "link")
        }
    assert joined == expected and frozenset(["up", "up too"]) in joined
    assert sorted(names(figure)) == sorted(edges)


@pytest.mark.parametrize("flags", [[], ["--compact"]])
def test_the_heat_map_has_each_contrasts_nes_and_marks_what_is_significant(tmp_path, flags):
    mixed = np.random.default_rng(1).permutation(SCORES)
    out = screen(
        tmp_path, {"a": SCORES, "reversed": -SCORES, "mixed": mixed}, "--no-report", *flags
    )
    figure = draw(out, out, "heatmap", "--contrast", "reversed", "--contrast", "a")
    assert [path.name for path in out.glob("figures/*.svg")] == ["heatmap.svg"]
    assert ["".join(head.itertext()) for head in of_class(figure, "column")] == ["reversed", "a"]
    signs = dict(zip(names(figure), np.sign(redness(figure)).tolist(), strict=True))
    assert signs == {name: [1, -1] if name == "down" else [-1, 1] for name in SIGNIFICANT}
    assert len(figure.findall("{*}circle")) == 8


def test_a_leading_edge_is_drawn_gene_by_sample(tmp_path):
    out = phenotype(tmp_path, "--no-report")
    figure = draw(out, out, "leading-edge", "--plot", "down")
    assert (out / "figures/down__leading-edge.svg").exists()
    assert names(figure) == results(out)["down"]["leading_edge"].split(",")
    order = [int("".join(head.itertext())[1:]) for head in of_class(figure, "column")]
    assert order == [*range(0, 16, 2), *range(1, 16, 2)]
    values = expression()[[GENES.index(gene) for gene in names(figure)]][:, order]
    z = (values - values.mean(axis=1, keepdims=True)) / values.std(axis=1, ddof=1, keepdims=True)
    assert np.array_equal(np.sign(redness(figure)), np.sign(np.round(5 * z)))  # Shades are fifths.

    swapped = permsea("report", out, "--figure", "bar", "--positive", "Control", status=2).stderr
    assert 'names the wrong side: that one is "treated"' in swapped


def test_scores_are_drawn_by_group(tmp_path):
    table = write_table(tmp_path / "samples.tsv", atlas(6))
    genes = [line.split("\t")[0] for line in table.read_text().splitlines()[1:]]
    sheet = write_lines(
        tmp_path / "sheet.tsv", [("cell", "type"), *((f"c{i}", "xyz"[i % 3]) for i in range(6))]
    )
    sets = write_sets(tmp_path, {"a": genes[:20], "b": genes[20:50]})
    inputs = ["--expression", table, "--samples", sheet, "--sets", sets, "--group", "type"]
    permsea(
        "score",
        *inputs,
        "--out",
        tmp_path / "run",
        "--method",
        "ssgsea",
        "--permutations",
        0,
        "--device",
        "cpu",
    )
    figure = draw(tmp_path / "run", tmp_path, "heatmap")
    means = {
        (row["set"], row["group"]): float(row["mean_score"])
        for row in read_table(tmp_path / "run/groups.tsv")
    }
    groups = ["".join(head.itertext()) for head in of_class(figure, "column")]
    expected = np.array([[means[name, group] for group in groups] for name in names(figure)])
    assert expected.shape == (2, 3)
    assert np.array_equal(
        np.sign(redness(figure)), np.sign(expected - expected.mean(axis=1, keepdims=True))
    )
    assert (
        "--figure heatmap or embedding"
        in permsea("report", tmp_path / "run", "--figure", "dot", status=2).stderr
    )


def test_when_nothing_is_significant_every_figure_says_so(tmp_path):
    out = preranked(tmp_path, "--no-report", sets={f"s{i}": GENES[i::20] for i in range(8, 11)})
    printed = permsea("report", out, *each("--figure", [*CHARTS, "enrichment"])).stdout.split()
    assert len(printed) == len(CHARTS) + 3
    for path in printed:
        assert re.search(
            "None of these sets is significant|not significant", words(xml.parse(path))
        )


def test_sets_are_chosen_by_collection_and_tidied_without_merging(tmp_path):
    tidy = {
        "HALLMARK_TNFA_SIGNALING_VIA_NFKB": "TNFA signaling via NFKB",
        "HALLMARK_APOPTOSIS": "Apoptosis (Hallmark)",
        "KEGG_APOPTOSIS": "Apoptosis (KEGG)",
        "REACTOME_MRNA_SPLICING_BY_G001_DN": "mRNA splicing by G001 down",
        "DNA repair (GO:0006281)": "DNA repair",
        "cell cycle (GO:1)": "Cell cycle (GO:1)",
        "cell cycle (GO:2)": "Cell cycle (GO:2)",
        "TWO_WORDS": "TWO_WORDS",
        "TWO__WORDS": "TWO__WORDS",
        "___": "___",
    }
    other = write_lines(
        tmp_path / "other.gmt", [(name, "na", *GENES[i::20]) for i, name in enumerate(tidy)]
    )
    out = preranked(tmp_path, "--no-report", "--sets", other)
    figure = draw(
        out, out, "bar", "--collection", "other", "--top", 99, "--plot", "up", "--tidy-names"
    )
    assert sorted(names(figure)) == sorted([*tidy.values(), "Up"])


def test_any_name_stays_text_and_within_the_figure(awkward, tmp_path):
    font = ImageFont.truetype("LiberationSans-Regular.ttf", 120)  # Arial's widths.
    for kind in CHARTS:
        figure = draw(awkward, tmp_path, kind, *each("--plot", AWKWARD))
        shown = {name.replace(" ", "") for name in names(figure)} - {"Allgenes"}
        assert shown == {name.replace(" ", "").replace("\uffff", "\ufffd") for name in AWKWARD}
        for line in figure.findall("{*}g[@class='name']/{*}text[@text-anchor='end']"):
            assert font.getlength(line.text) / 10 <= float(line.get("x"))
