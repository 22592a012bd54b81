"""Checkpoints written by an earlier build still resume. See tests/fixtures/make_checkpoints.sh."""

import shutil

import pytest
from harness import PHENOTYPE, PRERANKED, ROOT, permsea
from jobs import PLAIN, resumed_from, table, undisturbed


@pytest.mark.parametrize("analysis", [PRERANKED, PHENOTYPE], ids=lambda args: args[0])
def test_a_checkpoint_of_format_1_resumes_to_todays_results(analysis, tmp_path):
    args = [*analysis, "--max-size", "22", "--keep-null", "3", "--permutations", "14000"]
    shutil.copy(ROOT / f"tests/fixtures/checkpoint-{args[0]}.h5", tmp_path / "checkpoint.h5")
    assert 10_000 < resumed_from(permsea(*args, *PLAIN, "--out", tmp_path).stderr) < 14_000
    assert table(tmp_path) == undisturbed(tmp_path / "alone", *args)
