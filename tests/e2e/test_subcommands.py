"""What holds alike for every analysis: one parser, and one rule for a run's folder."""

import itertools
import re
import shutil
import signal
import subprocess
import time

import h5py
import pytest
from harness import PHENOTYPE, PRERANKED, ROOT, SETS, command, permsea

INPUTS = ROOT / "inputs"
BRIEF = ["--permutations", "50"]
COUNTS = ["--expression", INPUTS / "counts.csv", "--samples", INPUTS / "samples.csv", *SETS]
RANKS = INPUTS / "ranks.rnk"
ANALYSES = {
    "preranked": [*PRERANKED, *BRIEF, "--no-refine"],
    "phenotype": [*PHENOTYPE, *BRIEF, "--no-refine"],
    "model": ["model", *COUNTS, "--design", "~ donor + condition", *BRIEF, "--no-refine"],
    "score": ["score", *COUNTS, "--group", "condition", *BRIEF],
    "overlap": ["overlap", "--genes", "my genes.txt", "--background", RANKS, *SETS],
}


@pytest.fixture(autouse=True)
def beside_a_list(tmp_path, monkeypatch):
    genes = [line.split()[0] for line in RANKS.read_text().splitlines()[:100]]
    (tmp_path / "my genes.txt").write_text("\n".join(genes))
    monkeypatch.chdir(tmp_path)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_the_help_and_the_first_error_name_every_analysis():
    assert set(ANALYSES) < set(re.findall(r"(?m)^  ([a-z]+) ", permsea("--help").stdout))
    assert set(ANALYSES) < set(re.findall(r"\w+", permsea(status=2).stderr))


@pytest.mark.parametrize("name", ANALYSES)
def test_flags_may_come_from_a_file(name, tmp_path):
    (tmp_path / "flags.toml").write_text('min-size = 40\nout = "there"\n')
    permsea(*ANALYSES[name], "--config", "flags.toml")
    permsea(*ANALYSES[name], "--min-size", 40, "--out", "there")
    assert "--min-size 40" in permsea(*ANALYSES[name], "--out", "there", status=2).stderr


def test_the_recorded_command_can_be_pasted(tmp_path):
    permsea(*ANALYSES["overlap"], "--out", "out")
    with h5py.File(tmp_path / "out/results.h5") as file:
        assert "--genes 'my genes.txt'" in str(file.attrs["command_line"])


@pytest.mark.parametrize("first, second", itertools.permutations(ANALYSES, 2))
def test_a_folder_holds_one_analysis(first, second, tmp_path):
    folder = tmp_path / "out"
    permsea(*ANALYSES[first], "--out", folder)
    before = contents(folder)
    assert f"subcommand {first}" in permsea(*ANALYSES[second], "--out", folder, status=2).stderr
    assert contents(folder) == before

    permsea(*ANALYSES[second], "--out", folder, "--overwrite")
    permsea(*ANALYSES[second], "--out", "alone")
    assert set(contents(folder)) == set(contents(tmp_path / "alone"))


@pytest.mark.parametrize("name", ["groups.tsv", "scores.tsv"])
def test_a_users_text_in_a_table_of_scores_is_kept(name, tmp_path):
    permsea(*ANALYSES["score"], "--out", "out")
    table = tmp_path / "out" / name
    mine = table.read_text() + "my own line\n"
    table.write_text(mine)
    assert name in permsea(*ANALYSES["score"], "--out", "out", status=2).stderr
    assert table.read_text() == mine


def test_scores_without_groups_leave_a_users_groups_alone(tmp_path):
    ungrouped = ["score", *COUNTS, *BRIEF, "--out", "out"]
    permsea(*ANALYSES["score"], "--out", "out")
    (tmp_path / "out/groups.tsv").write_text("my own\n")
    for flags in ([], ["--overwrite"]):
        permsea(*ungrouped, *flags)
        assert (tmp_path / "out/groups.tsv").read_text() == "my own\n"


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_report_runs_again(how, tmp_path):
    permsea(*ANALYSES["preranked"], "--out", "out")
    shutil.copytree("out", "whole")
    flags = ["--top", 60, "--format", "pdf"]
    permsea("report", "whole", *flags)
    with subprocess.Popen(command("report", "out", *flags), stdout=subprocess.DEVNULL) as process:
        while process.poll() is None and len(list((tmp_path / "out").rglob("*.pdf"))) < 3:
            time.sleep(0.002)
        process.send_signal(how)
    assert process.returncode != 0

    permsea("report", "out", *flags)
    out, whole = (
        {p.relative_to(tmp_path / n) for p in (tmp_path / n).rglob("*")} for n in ("out", "whole")
    )
    assert out == whole
