"""The wheel's own command draws PDF and PNG, with the libraries that the wheel brings."""

import subprocess

from support import INSTALLED, RANKS, SETS


def test_the_installed_command_draws_figures_and_exports_a_workbook(tmp_path):
    inputs = ["--ranks", RANKS, "--sets", SETS, "--permutations", "200", "--device", "cpu"]
    subprocess.run([INSTALLED, "preranked", *inputs, "--out", tmp_path], check=True)
    asked = ["--figure", "dot", "--format", "pdf", "--format", "png", "--export", "xlsx"]
    subprocess.run([INSTALLED, "report", tmp_path, *asked], check=True)
    assert b"/Font" in (tmp_path / "figures/dot.pdf").read_bytes()
    assert (tmp_path / "figures/dot.png").read_bytes().startswith(b"\x89PNG")
    assert (tmp_path / "xlsx/results.xlsx").read_bytes().startswith(b"PK")
