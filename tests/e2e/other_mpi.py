"""Each of two MPIs' launchers on the other's build. scripts/platforms/other-mpi.sh runs this."""

import subprocess

import pytest
from harness import MPIRUN, PERMSEA, PRERANKED, ROOT, launcher
from jobs import PLAIN, table, undisturbed


@pytest.mark.parametrize(
    ("mpirun", "program"),
    [(MPIRUN, ROOT / "build/permsea"), (launcher("mpirun"), PERMSEA)],
    ids=["the other launcher", "the other build"],
)
def test_ranks_either_meet_or_refuse_to_run(mpirun, program, tmp_path):
    words = [*mpirun, "-n", "2", program, *PRERANKED, *PLAIN, "--out", tmp_path / "out"]
    done = subprocess.run(words, capture_output=True, text=True, timeout=120, check=False)
    print(done.returncode, done.stderr)
    if done.returncode == 0:
        assert done.stderr.count("ranks 0-1 on") == 1
        assert table(tmp_path / "out") == undisturbed(tmp_path / "alone", *PRERANKED)
    else:
        assert not (tmp_path / "out").exists()
        # MPICH ends the process itself, before permsea can say anything.
        assert "Use its mpirun" in done.stderr or "unsupported PMI version" in done.stderr
