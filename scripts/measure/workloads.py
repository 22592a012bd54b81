"""The analyses that are timed."""

import gzip
import re
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from .timing import Words

REAL = {
    "W1": {"ranks": "th1.rnk", "sets": "reactome.gmt"},
    "W2": {"ranks": "human.rnk", "sets": "gobp.gmt.gz"},
    "W3": {"expression": "leukemia.gct.gz", "classes": "leukemia.cls", "sets": "c2.gmt.gz"},
}
GENERATED = {
    "W2": {"ranks": "ranks.rnk", "sets": "sets.gmt"},
    "W3": {"expression": "expression.gct", "classes": "classes.cls", "sets": "sets.gmt"},
}
# What `permsea generate` needs to match the real files, after their sets are filtered.
SHAPES = {
    "W2": {"genes": 21020, "sets": 2538, "samples": 0},
    "W3": {"genes": 9020, "sets": 3421, "samples": 48},
}
COHORT_SAMPLES = 200  # of W4
HALLMARK = "hallmark.gmt"  # in place of its sets


def as_flags(values: Mapping[str, object]) -> list[str]:
    return [word for name, value in values.items() for word in (f"--{name}", str(value))]


def analysis(folder: Path, files: dict[str, str]) -> Words:
    mode = "preranked" if "ranks" in files else "phenotype"
    return [mode, *as_flags({role: folder / name for role, name in files.items()})]


def plain_lines(path: Path) -> list[bytes]:
    """A file in a form that all programs read alike: unpacked, in capitals, a list headless."""
    content = path.read_bytes()
    lines = (gzip.decompress(content) if path.suffix == ".gz" else content).upper().splitlines()
    has_header = path.suffix == ".rnk" and not re.search(rb"\d$", lines[0])
    return lines[1:] if has_header else lines


def cohort(data: Path) -> dict[str, list[bytes]]:
    """The files of W4 by role: normal noise for W2's genes in two equal classes, and W3's sets."""
    genes = [line.split(b"\t")[0] for line in plain_lines(data / REAL["W2"]["ranks"])]
    samples = [b"S%d" % number for number in range(COHORT_SAMPLES)]
    random = np.random.default_rng(1)
    values = random.normal(2, 1, (len(genes), 1)) + random.normal(
        0, 0.8, (len(genes), len(samples))
    )
    row_format = b"%s\tNA" + b"\t%.4f" * len(samples)
    return {
        "expression": [
            b"#1.2",
            b"%d\t%d" % values.shape,
            b"\t".join([b"NAME", b"DESCRIPTION", *samples]),
            *(row_format % (gene, *row) for gene, row in zip(genes, values, strict=True)),
        ],
        "classes": [
            b"%d 2 1" % len(samples),
            b"# A B",
            b" ".join(name for name in (b"A", b"B") for _ in range(len(samples) // 2)),
        ],
        "sets": plain_lines(data / REAL["W3"]["sets"]),
    }


def plain_inputs(data: Path, workload: str, folder: Path) -> Words:
    """Writes a workload where the peers' drivers look for it, and returns permsea's arguments."""
    if workload == "W4":
        files = cohort(data)
    else:
        files = {role: plain_lines(data / name) for role, name in REAL[workload].items()}
    names = GENERATED["W2" if "ranks" in files else "W3"]
    for role, lines in files.items():
        (folder / names[role]).write_bytes(b"\n".join(lines) + b"\n")
    return analysis(folder, names)
