"""`permsea report --figure`: what the figures show, their files, and whose those files are."""

import itertools
import os
import re
import shutil
import subprocess
import xml.etree.ElementTree as xml

import numpy as np
import pytest
from cell_inputs import atlas, write_table
from harness import PERMSEA, permsea, read_table, results
from PIL import Image, ImageFont
from report_inputs import (
    GENES,
    SCORES,
    SETS,
    documented,
    expression,
    phenotype,
    preranked,
    screen,
    walk,
    write_lines,
    write_sets,
)

CHARTS = ["dot", "bar", "ridge", "curves", "network", "heatmap"]
SIGNIFICANT = {"up", "up too", "up elsewhere", "down"}
AWKWARD = [
    "REACTOME_" + "_".join(["A_VERY_LONG_NAME_OF_WWW_MMM"] * 4),
    "W" * 90,
    "</text><script>&\"' ]]>",
    "Реакция на стресс, и ещё несколько слов, чтобы строка перенеслась",
    "not XML \uffff" + "é" * 1500,
]
needs_poppler = pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs pdftotext")


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return preranked(tmp_path_factory.mktemp("plain"), "--no-report")


@pytest.fixture(scope="module")
def awkward(tmp_path_factory):
    members = [SETS["up"], SETS["up too"], SETS["down"], GENES[::20], GENES[1::20]]
    sets = dict(zip(AWKWARD, members, strict=True)) | SETS
    return preranked(tmp_path_factory.mktemp("awkward"), "--no-report", sets=sets)


def each(flag, values):
    return [word for value in values for word in (flag, value)]


def draw(run, out, kind, *flags):
    printed = permsea("report", run, "--out", out, "--figure", kind, *flags).stdout
    return xml.parse(printed.splitlines()[0]).getroot()


def of_class(figure, name):
    return figure.findall(f".//*[@class='{name}']")


def names(figure):
    return [" ".join(group.itertext()) for group in of_class(figure, "name")]


def words(figure):
    return " ".join("".join(text.itertext()) for text in figure.findall(".//{*}text"))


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
        "one figure is the heat map"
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


def only_font(folder, family):
    """An environment in which `family` is the one installed font."""
    listed = subprocess.run(["fc-list", family, "file"], capture_output=True, text=True, check=True)
    (folder / "fonts").mkdir()
    for file in re.findall(r"(?m)^(.*):", listed.stdout):
        shutil.copy(file, folder / "fonts")
    settings = (
        f"<fontconfig><dir>{folder}/fonts</dir><cachedir>{folder}/cache</cachedir></fontconfig>"
    )
    (folder / "fonts.conf").write_text(settings)
    return os.environ | {"FONTCONFIG_FILE": str(folder / "fonts.conf")}


def report_with(environment, *arguments):
    return permsea("report", *arguments, env=environment, status=None)


@needs_poppler
@pytest.mark.parametrize(
    ("font", "size"), [("Liberation Sans", []), ("DejaVu Sans", ["--width", 85, "--height", 120])]
)
def test_no_word_of_a_pdf_is_clipped_or_covers_another_whatever_the_font(
    awkward, tmp_path, font, size
):
    sides = [
        "--positive",
        "Dexamethasone for eighteen hours",
        "--negative",
        "The vehicle alone, for as long",
    ]
    flags = [
        *each("--figure", [*CHARTS, "enrichment"]),
        *each("--plot", AWKWARD[:4]),
        "--top",
        7,
        *sides,
        *size,
    ]
    done = report_with(
        only_font(tmp_path, font), awkward, "--out", tmp_path, "--format", "pdf", *flags
    )
    assert done.returncode == 0 and len(done.stdout.split()) > len(CHARTS), done.stderr
    for path in done.stdout.split():
        page = xml.fromstring(subprocess.check_output(["pdftotext", "-bbox", path, "-"])).find(
            ".//{*}page"
        )
        width, height = float(page.get("width")), float(page.get("height"))
        if size:
            assert [width, height] == pytest.approx([85 * 72 / 25.4, 120 * 72 / 25.4], abs=0.01)
        boxes = [
            (*(float(word.get(key)) for key in ["xMin", "yMin", "xMax", "yMax"]), word.text)
            for word in page
        ]
        assert len(boxes) > 20
        assert [b for b in boxes if min(b[:2]) < 0 or b[2] > width or b[3] > height] == [], path
        for a, b in itertools.combinations(boxes, 2):
            shared = min(min(a[2], b[2]) - max(a[0], b[0]), min(a[3], b[3]) - max(a[1], b[1]))
            assert shared < 0.5, (path, a, b)


def test_missing_fonts_are_named_and_an_svg_needs_none(run, tmp_path):
    (tmp_path / "none").mkdir()
    bare = only_font(tmp_path / "none", "No Such Font")
    done = report_with(bare, run, "--out", tmp_path, "--figure", "dot", "--format", "png")
    assert done.returncode == 1 and "no font is installed" in done.stderr
    assert report_with(bare, run, "--out", tmp_path, "--figure", "dot").returncode == 0
    latin = only_font(tmp_path, "Liberation Sans")
    flags = [run, "--out", tmp_path, "--figure", "dot", "--format", "png", "--dpi", 50]
    assert report_with(latin, *flags).stderr == ""
    assert "show as boxes" in report_with(latin, *flags, "--positive", "細胞").stderr


def test_files_have_the_size_asked_for_and_are_the_same_each_time(run, tmp_path):
    flags = [
        "--figure",
        "network",
        "--figure",
        "enrichment",
        "--plot",
        "up",
        "--width",
        101.6,
        "--height",
        76.2,
    ]
    flags += ["--dpi", 150, *each("--format", ["svg", "pdf", "png"])]
    done = permsea("report", run, "--out", tmp_path / "a", *flags)
    assert "up.svg: the text was made" in done.stderr and "network" not in done.stderr
    permsea("report", run, "--out", tmp_path / "b", *flags)
    for stem in ["network", "up"]:
        first = tmp_path / "a/figures" / stem
        picture = Image.open(first.with_suffix(".png"))
        assert picture.size == (600, 450) and picture.info["dpi"] == pytest.approx(
            (150, 150), abs=0.02
        )
        assert picture.convert("L").getextrema()[0] < 60  # It has ink.
        drawing = xml.parse(first.with_suffix(".svg")).getroot()
        assert (drawing.get("width"), drawing.get("height")) == ("101.6mm", "76.2mm")
    for file in (tmp_path / "a/figures").iterdir():
        assert file.read_bytes() == (tmp_path / "b/figures" / file.name).read_bytes()


def test_the_program_starts_without_the_libraries_that_paint():
    assert not re.search("rsvg|cairo|pango", subprocess.check_output(["ldd", PERMSEA], text=True))


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--format", "pdf"], "--format applies to figures"),
        (["--figure", "leading-edge"], "has no samples"),
        (["--figure", "dot", "--collection", "go"], "Their names include: sets"),
        (["--figure", "dot", "--plot", "tiny"], "was not tested"),
        (["--figure", "dot", "--width", "nan"], "not a number from 30 to 2000"),
    ],
)
def test_what_cannot_be_drawn_is_refused_before_anything_is_written(run, tmp_path, flags, cause):
    assert (
        cause
        in permsea("report", run, "--out", tmp_path, "--export", "xlsx", *flags, status=2).stderr
    )
    assert list(tmp_path.iterdir()) == []


def test_only_figures_as_permsea_wrote_them_are_replaced_or_removed(tmp_path):
    out = preranked(tmp_path, "--no-report")
    flags = [
        "--figure",
        "dot",
        "--figure",
        "bar",
        "--format",
        "pdf",
        "--format",
        "svg",
        "--export",
        "xlsx",
    ]
    permsea("report", out, *flags)
    permsea("report", out, *flags, "--top", 2)
    shutil.copy(out / "figures/dot.pdf", out / "figures/figure_2.pdf")
    edited = out / "figures/bar.svg"
    edited.write_text(edited.read_text().replace("Adjusted p", "FDR"))
    assert str(edited) in permsea("report", out, *flags, status=2).stderr
    preranked(tmp_path, "--seed", 2, "--overwrite", "--no-report")
    assert {str(path.relative_to(out)) for path in out.glob("*/*")} == {
        "figures/figure_2.pdf",
        "figures/bar.svg",
    }


def test_commands_that_run_together_or_fail_leave_their_figures_known(run, tmp_path):
    jobs = [
        subprocess.Popen([PERMSEA, "report", run, "--out", tmp_path, "--figure", kind])
        for kind in CHARTS
    ]
    assert [job.wait() for job in jobs] == [0] * len(CHARTS)
    too_wide = ["--format", "pdf", "--format", "png", "--width", 2000, "--dpi", 2400]
    failure = permsea("report", run, "--out", tmp_path, "--figure", "dot", *too_wide, status=1)
    assert "Lower --dpi" in failure.stderr and (tmp_path / "figures/dot.pdf").exists()
    permsea(
        "report",
        run,
        "--out",
        tmp_path,
        *each("--figure", CHARTS),
        "--format",
        "svg",
        "--format",
        "pdf",
    )


def test_the_documented_commands_work(run, tmp_path):
    shutil.copytree(run, tmp_path / "run")
    for line in documented("figures.md", "sh").splitlines():
        _, command, _, *flags = line.split("#")[0].split()
        permsea(command, tmp_path / "run", *flags)
    assert (tmp_path / "run/figures/bar.pdf").read_bytes().startswith(b"%PDF")
