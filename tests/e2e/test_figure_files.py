"""`permsea report --figure`: the files, their fonts and sizes, and whose they are."""

import itertools
import os
import re
import shutil
import subprocess
import xml.etree.ElementTree as xml

import pytest
from figure_runs import AWKWARD, CHARTS, awkward, each, run
from harness import PERMSEA, permsea
from PIL import Image
from report_inputs import (
    documented,
    preranked,
)

__all__ = ["awkward", "run"]  # fixtures
needs_poppler = pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs pdftotext")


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
        (["--figure", "dot", "--width", "nan"], "Give a number from 30 to 2000"),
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
    edited.write_text(edited.read_text().replace("Robust adj. p", "FDR"))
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
