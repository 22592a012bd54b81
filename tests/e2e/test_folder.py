"""What a run does to the files that it finds in --out, and to those of a screen that is resumed."""

import os
import re
import shutil
import subprocess

import h5py
import pytest
from harness import PRERANKED, ROOT, SETS, command, permsea
from jobs import PLAIN, STOPPED, resumed_from, table, undisturbed

SHORT = [*PRERANKED, "--permutations", "200", "--no-refine"]
OUTPUTS = ["report.html", "nes.tsv", "padj.tsv", "results.tsv", "results.h5"]


def names(folder):
    return {str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("after_a_run", [False, True])
@pytest.mark.parametrize("name", OUTPUTS)
def test_a_users_file_is_replaced_only_with_overwrite(name, after_a_run, tmp_path):
    if after_a_run:
        permsea(*SHORT, "--out", tmp_path)
    (tmp_path / name).write_text("my own\n")
    assert name in permsea(*SHORT, "--out", tmp_path, status=2).stderr
    assert (tmp_path / name).read_text() == "my own\n"
    permsea(*SHORT, "--out", tmp_path, "--overwrite")
    assert (tmp_path / name).read_bytes() != b"my own\n"


def test_a_users_page_stays_where_no_report_is_written(tmp_path):
    (tmp_path / "report.html").write_text("my own")
    for flags in ([], ["--overwrite"]):
        permsea(*SHORT, "--out", tmp_path, "--no-report", *flags)
        assert (tmp_path / "report.html").read_text() == "my own"


@pytest.mark.parametrize("name", ["nes.tsv", "checkpoint.7.h5"])
def test_an_input_is_never_replaced(name, tmp_path):
    shutil.copy(ROOT / "inputs/ranks.rnk", tmp_path / name)
    args = ["preranked", "--ranks", name, *SETS, "--out", tmp_path, "--overwrite"]
    assert "is an input of this run" in permsea(*args, cwd=tmp_path, status=2).stderr
    assert names(tmp_path) == {name}


def test_overwrite_clears_the_old_figures_and_exports_and_a_repeat_does_not(tmp_path):
    permsea(*SHORT, "--out", tmp_path)
    plain = names(tmp_path)
    permsea("report", tmp_path, "--top", "2", "--export", "broad", "--export", "fgsea")
    (tmp_path / "figures/mine.svg").write_text("<svg/>")
    everything = names(tmp_path)
    permsea(*SHORT, "--out", tmp_path)
    assert names(tmp_path) == everything
    permsea(*SHORT, "--out", tmp_path, "--seed", "2", "--overwrite")
    assert names(tmp_path) == plain | {"figures/mine.svg"}


def test_overwrite_spares_an_export_that_is_the_new_runs_input(tmp_path):
    permsea(*SHORT, "--out", tmp_path)
    plain = names(tmp_path)
    permsea("report", tmp_path, "--export", "broad")
    (ranks,) = tmp_path.rglob("*.rnk")
    permsea("preranked", "--ranks", ranks, *SETS, "--out", tmp_path, "--overwrite")
    assert names(tmp_path) == plain | {str(ranks.relative_to(tmp_path))}


@pytest.mark.parametrize("how", ["closed", "broken pipe"])
def test_results_are_kept_when_nobody_reads_the_output(how, tmp_path):
    words = command(*SHORT, "--out", tmp_path / "out")
    reader, writer = os.pipe()
    os.close(reader)
    if how == "closed":
        words = ["sh", "-c", '"$@" <&- >&- 2>&-', "sh", *words]
    assert subprocess.run(words, stdout=writer, stderr=writer, check=False).returncode == 0
    os.close(writer)
    assert table(tmp_path / "out") == undisturbed(tmp_path / "alone", *SHORT)
    permsea("report", tmp_path / "out")


@pytest.fixture(scope="module")
def screen(tmp_path_factory):
    """Four blocks of lists, and their table. With --keep-null, each block has a checkpoint."""
    folder = tmp_path_factory.mktemp("screen")
    permsea("generate", "--out", folder, "--genes", 800, "--sets", 12, "--lists", 100)
    args = ["preranked", "--ranks", folder / "ranks.tsv", "--sets", folder / "sets.gmt"]
    args += ["--all-columns", "--permutations", "2000", "--no-refine", "--keep-null", "1"]
    return args, undisturbed(folder / "alone", *args)


def finished_blocks(folder):
    def finished(path):
        with h5py.File(path) as file:
            return file["finished"][0]

    return {path: path.stat().st_mtime_ns for path in folder.glob("checkp*") if finished(path)}


@pytest.mark.parametrize("flags", [[], ["--overwrite"]], ids=["plain", "over its own old results"])
def test_a_screen_resumes_at_its_first_unfinished_block(screen, flags, tmp_path):
    args, expected = screen
    if flags:
        permsea(*args, *PLAIN, "--out", tmp_path)
    args = [*args, *flags, "--device", "cpu", "--threads", "2", "--out", tmp_path]
    committed, limit, resumed = {}, 0.02, False
    while (done := permsea(*args, "--time-limit", limit, status=None)).returncode == STOPPED:
        now = finished_blocks(tmp_path)
        assert committed.items() <= now.items(), "a finished block was done again"
        said = re.search(r"(\d+) of 4 blocks are finished", done.stderr)
        assert (int(said[1]) if said else 0) == len(committed)
        committed, limit = now, limit * 1.25
        resumed |= bool(committed)
    assert done.returncode == 0 and resumed, done.stderr
    assert table(tmp_path) == expected
    with h5py.File(tmp_path / "results.h5") as file:
        assert file["run/permutations"][0] <= (100 - 32 * len(committed)) * 2000


def test_overwrite_gets_past_a_stray_or_damaged_checkpoint(screen, tmp_path):
    args, expected = screen
    args = [*args, *PLAIN, "--out", tmp_path]
    (tmp_path / "checkpoint.2.h5").write_text("stray")
    assert "--overwrite" in permsea(*args, status=2).stderr
    permsea(*args, "--overwrite", "--time-limit", "0.001", status=STOPPED)
    (tmp_path / "checkpoint.3.h5").write_text("damaged")
    assert resumed_from(permsea(*args, "--overwrite").stderr) > 0
    assert table(tmp_path) == expected
