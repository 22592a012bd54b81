"""The analyses that are timed."""

from collections.abc import Mapping
from pathlib import Path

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


def as_flags(values: Mapping[str, object]) -> list[str]:
    return [word for name, value in values.items() for word in (f"--{name}", str(value))]


def analysis(folder: Path, files: dict[str, str]) -> Words:
    mode = "preranked" if "ranks" in files else "phenotype"
    return [mode, *as_flags({role: folder / name for role, name in files.items()})]
