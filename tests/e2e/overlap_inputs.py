"""A background of 1,000 genes and a few sets, for the tests of `permsea overlap`."""

from pathlib import Path

import h5py
from harness import permsea, read_table

GENES = [f"G{i:04d}" for i in range(1000)]
SETS = {
    "first": GENES[:20],
    "first too": GENES[2:27],
    "second": GENES[100:130],
    "far": GENES[900:960],
}


def write(path, lines):
    path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
    return path


def write_sets(path, sets):
    return write(path, ["\t".join([name, "na", *genes]) for name, genes in sets.items()])


def overlap(folder, genes, *flags, background=None, sets=None, **options):
    """Runs it into `folder`/out. `genes` and `background` are paths, or the lines of a file."""
    if not isinstance(genes, Path):
        genes = write(folder / "chosen.txt", genes)
    if not isinstance(background, Path):
        background = write(folder / "background.txt", background or GENES)
    sets = sets or [write_sets(folder / "sets.gmt", SETS)]
    files = ["--genes", genes, "--background", background, "--sets", *sets]
    return permsea("overlap", *files, *flags, "--out", folder / "out", **options)


def rows_of(folder):
    return read_table(folder / "out/results.tsv")


def what_was_read(folder):
    """The background, each list's genes, and the codes of the warnings."""
    with h5py.File(folder / "out/results.h5") as file:
        genes = file["genes"].asstr()[:]
        ends, listed = file["lists/offsets"][:], genes[file["lists/gene"][:]].tolist()
        names = file["contrasts/name"].asstr()[:]
        notices = zip(file["run/notices"][:], file["run/notice_codes"].asstr()[:], strict=True)
        return (
            genes.tolist(),
            {name: listed[ends[i] : ends[i + 1]] for i, name in enumerate(names)},
            {code for line, code in notices if line.startswith(b"warning")},
        )
