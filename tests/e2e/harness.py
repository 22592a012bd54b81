"""Runs the built program as a user would, and reads what it wrote."""

import csv
import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PERMSEA = os.environ.get("PERMSEA", str(ROOT / "build" / "permsea"))
os.environ["PERMSEA_CACHE"] = os.devnull  # What the user has downloaded must change no test.
HAS_MPI = os.environ.get("PERMSEA_MPI") != "OFF"


def launcher(mpirun):
    """The words that start any number of unbound ranks. MPICH's launcher needs no flags for it."""
    is_mpich = Path(mpirun).with_name("mpiexec.hydra").exists()
    unbound = ["--allow-run-as-root", "--oversubscribe", "--bind-to", "none"]
    return [mpirun] if is_mpich else [mpirun, *unbound]


MPIRUN = launcher(os.environ.get("PERMSEA_MPIRUN", "mpirun"))

# The example in inputs/.
SETS = ["--sets", ROOT / "inputs/sets.gmt"]
PRERANKED = ["preranked", "--ranks", ROOT / "inputs/ranks.rnk", *SETS]
PHENOTYPE = [
    "phenotype",
    *["--expression", ROOT / "inputs/expression.gct", "--classes", ROOT / "inputs/classes.cls"],
    *SETS,
]


def command(*args, ranks=None, wrapper=(), verbose=True):
    if ranks and not HAS_MPI:
        pytest.skip("needs a build with MPI")
    launch = [*MPIRUN, "-n", str(ranks)] if ranks else []
    is_analysis = args and args[0] in (
        "model",
        "preranked",
        "phenotype",
        "perturb",
        "score",
        "overlap",
    )
    notes = ["--verbose"] if is_analysis and verbose else []
    return [*launch, *wrapper, PERMSEA, *map(str, args), *notes]


def permsea(*args, ranks=None, wrapper=(), status=0, timeout=300, verbose=True, **options):
    """Runs permsea, alone or on `ranks` ranks, and checks its exit status unless that is None."""
    done = subprocess.run(
        command(*args, ranks=ranks, wrapper=wrapper, verbose=verbose),
        capture_output=True,
        text=True,
        timeout=timeout,
        check=False,
        **options,
    )
    assert status is None or done.returncode == status, done.stderr
    return done


def read_table(path):
    with open(path, newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def results(folder):
    """The rows of a one-contrast results.tsv, by set name."""
    return {row["set"]: row for row in read_table(Path(folder) / "results.tsv")}
