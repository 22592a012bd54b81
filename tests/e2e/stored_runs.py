"""Small runs of every kind that is stored. Run this file to keep them as they are written today.

usage: PERMSEA=permsea stored_runs.py tests/fixtures/format-N.tar.xz

The files record the command, so the program must be on the PATH.
Do so only for a new format, and keep the old fixtures: users' files are like them.
"""

import sys
import tarfile
import tempfile
from pathlib import Path

from harness import permsea
from jobs import PLAIN, STOPPED

RANKS = "preranked --ranks ranks.rnk --keep-null 3"
CLASSES = "phenotype --expression expression.gct --classes classes.cls"
MODEL = "model --expression counts.csv --samples samples.csv --design ~donor+condition"
SCREEN = "preranked --ranks ranks.tsv --all-columns --permutations 2000"
SCORE = "score --expression expression.gct --max-rank 100 --min-size 15"
EXTENDED = {"preranked": RANKS, "phenotype": CLASSES, "model": MODEL}
STOPPED_RUNS = {name: f"{words} --permutations 14000" for name, words in EXTENDED.items()}
STOPPED_RUNS |= {"screen": SCREEN, "compact": f"{SCREEN} --compact", "score": SCORE}
FINISHED_RUNS = {"finished-model": MODEL, "finished-compact": f"{SCREEN} --compact"}
FINISHED_RUNS |= {"finished-score": f"{SCORE} --permutations 10"}
FINISHED_RUNS |= {"finished-overlap": "overlap --genes chosen.txt --background ranks.rnk"}


def write_inputs(folder):
    shape = "--genes 200 --sets 4 --planted 1 --max-size 20 --lists 40 --samples 1200 --donors 3"
    permsea("generate", *shape.split(), "--out", folder)
    Path(folder, "chosen.txt").write_text("".join(f"G{gene:03}\n" for gene in range(1, 41)))


def run(words, folder, out, *flags, **options):
    plain = ["--no-report"] if words.startswith("overlap") else PLAIN  # it has no device
    words = [*words.split(), "--sets", "sets.gmt", *plain, "--out", out, *flags]
    return permsea(*words, cwd=folder, **options)


def store(archive):
    with tempfile.TemporaryDirectory() as folder, tarfile.open(archive, "w:xz") as stored:
        write_inputs(folder)
        for name, words in EXTENDED.items():  # so that every field of a checkpoint is in use
            run(words, folder, name)
        for name, words in STOPPED_RUNS.items():
            run(words, folder, name, "--time-limit", 0.001, status=STOPPED)
            for path in Path(folder, name).glob("*"):
                if "checkpoint" in path.name or "partial" in path.name:
                    stored.add(path, path.relative_to(folder))
        for name, words in FINISHED_RUNS.items():
            run(words, folder, name)
            (path,) = [*Path(folder, name).glob("results.h5"), *Path(folder, name).glob("*.h5ad")]
            stored.add(path, path.relative_to(folder))


if __name__ == "__main__":
    store(sys.argv[1])
