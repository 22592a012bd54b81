"""Checks that another build of permsea writes the same bytes as this one, in every kind of run.

usage: compare_programs.py COMMAND...

COMMAND starts the other build, as in `qemu-aarch64 -L ROOT build/aarch64/permsea`. Each table is
compared whole, and each HDF5 dataset but those that describe the run and its machine.
"""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import h5py
import numpy
import release
from harness import PERMSEA, ROOT, SETS

MODEL = ["model", "--expression", ROOT / "inputs/counts.csv", *SETS]
MODEL += ["--samples", ROOT / "inputs/samples.csv", "--design", "~donor+condition"]
SCORE = ["score", "--expression", ROOT / "inputs/expression.gct", *SETS, "--permutations", "100"]
COMMANDS = release.COMMANDS | {
    "refined signed p": [*release.TABLE, "--score", "signed-p", "--duplicates", "mean"],
    "refined screen": [*release.LISTS, "--all-columns", "--compact"],
    "model": MODEL,
    **{method: [*SCORE, "--method", method] for method in ("ucell", "aucell", "ssgsea")},
    "generate": ["generate", "--genes", "500", "--sets", "20", "--max-size", "80", "--donors", "3"],
}


# The last two hold the command line, which names the program.
OF_THE_MACHINE = ("run/", "uns/permsea/ranks", "uns/permsea/settings", "integrity/attributes")


def datasets_of(path):
    found = {}

    def add(name, node):
        if isinstance(node, h5py.Dataset) and not name.startswith(OF_THE_MACHINE):
            values = numpy.asarray(node[()])
            is_text = values.dtype.kind == "O"
            found[f"{path.name}:/{name}"] = values.tolist() if is_text else values.tobytes()

    with h5py.File(path) as file:
        file.visititems(add)
    return found


def contents(program, args, inputs):
    out = Path(inputs) / "out"  # the same for both programs, as it is among the settings
    flags = [] if args[0] == "generate" else ["--device", "cpu", "--quiet", "--no-report"]
    done = subprocess.run(
        [*program, *args, *flags, "--out", out], cwd=inputs, capture_output=True, check=False
    )
    if done.returncode != 0:
        sys.exit(f"{program[-1]} ended with {done.returncode}: {done.stderr.decode()}")
    found = {}
    for path in filter(Path.is_file, out.rglob("*")):
        if path.suffix in (".h5", ".h5ad"):
            found |= datasets_of(path)
        else:
            found[str(path.relative_to(out))] = path.read_bytes()
    shutil.rmtree(out)
    return found


def main(other):
    subprocess.run([*other, "devices"], check=True)
    failed = False
    with tempfile.TemporaryDirectory() as inputs:
        release.write_inputs(Path(inputs))
        for name, args in COMMANDS.items():
            ours, theirs = contents([PERMSEA], args, inputs), contents(other, args, inputs)
            differing = sorted(key for key in ours | theirs if ours.get(key) != theirs.get(key))
            print(f"{name}: {len(ours)} files and datasets, {len(differing)} differ", *differing)
            failed |= bool(differing) or not ours
    return int(failed)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
