"""scripts/scaling.py on this machine, and its formulas. No test here depends on a speed."""

import os
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pytest
from harness import PERMSEA, PRERANKED, ROOT

sys.path.insert(0, str(ROOT / "scripts"))
from measure.rank_study import coordination_of, serial_fraction  # noqa: E402


def study(folder, name, *words):
    """The study's page, and the rows of its table."""
    script = [sys.executable, "-B", ROOT / "scripts/scaling.py", name]
    subprocess.run([*script, "--permsea", PERMSEA, "--out", folder, *words], check=True)
    assert "<svg" in (folder / f"{name}.svg").read_text()
    page = (folder / f"{name}.md").read_text()
    head, *rows = (line[2:-2].split(" | ") for line in page.splitlines() if line.startswith("| "))
    return page, [dict(zip(head, row, strict=True)) for row in rows]


def test_amdahls_fraction():
    # 1 s that is serial, and 9 s that divide.
    assert serial_fraction([1, 2, 4], [10, 5.5, 3.25], weak=False) == pytest.approx(0.1)


def test_gustafsons_fraction():
    # The speed-ups are 1, 2 - 0.1 and 4 - 0.3.
    assert serial_fraction([1, 2, 4], [1, 2 / 1.9, 4 / 3.7], weak=True) == pytest.approx(0.1)


def test_coordination_leaves_out_the_wait_for_rank_0s_files():
    stages = {"read": [1, 0], "write": [1, 0], "transfer": [0.1, 0.1], "wait": [0.2, 2.4]}
    run = SimpleNamespace(seconds=10, stages={name: np.array(s) for name, s in stages.items()})
    assert coordination_of(run) == pytest.approx((0.3 + 0.5) / 2 / 10)


def test_a_strong_study_beside_independent_runs(tmp_path):
    flags = ["--ranks=1,3", "--independent", "--repeats=3", "--permutations=3000"]
    page, rows = study(tmp_path, "strong", *flags, "--", *PRERANKED)
    assert [(row["Ranks"], row["Permutations"]) for row in rows] == [("1", "3,000"), ("3", "3,000")]
    assert "1 thread)" in page and "Amdahl" in page
    for row in rows:
        assert len(row["Pair by pair"].split(", ")) == 3
        time, apart = float(row["Time"]), float(row["Independent runs"])
        stages = ("launch", "startup", "read", "compute", "transfer", "wait", "write")
        assert sum(float(row[stage]) for stage in stages) == pytest.approx(time, abs=0.04)
        against = float(row["Efficiency against them"].rstrip("%")) / 100
        assert against * time == pytest.approx(apart, abs=0.005 * (1 + against) + 0.001 * time)


def test_ranks_of_a_study_can_take_their_share_of_the_cores(tmp_path):
    flags = ["--ranks=1", "--threads=share", "--permutations=1000"]
    page, _ = study(tmp_path, "weak", *flags, "--", *PRERANKED)
    assert f", {len(os.sched_getaffinity(0))} thread" in page


def test_the_sweep_of_sizes(tmp_path):
    _, rows = study(tmp_path, "sizes")
    sizes = [(row["Genes in the list"], row["Genes in the set"]) for row in rows]
    assert sizes[0] == ("5,000", "500") and sizes[5] == ("30,000", "500")
    assert sizes[6] == ("15,000", "250") and sizes[11] == ("15,000", "1,500")
