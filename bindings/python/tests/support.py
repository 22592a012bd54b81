"""The bundled example as Python objects, and the command line as the oracle."""

import os
import subprocess
import sys
from pathlib import Path

import h5py
import numpy as np
import pandas as pd

ROOT = Path(__file__).resolve().parents[3]
RANKS, SETS = ROOT / "inputs/ranks.rnk", ROOT / "inputs/sets.gmt"
EXPRESSION, CLASSES = ROOT / "inputs/expression.gct", ROOT / "inputs/classes.cls"
INSTALLED = Path(sys.executable).with_name("permsea")
PROGRAM = os.environ.get("PERMSEA", INSTALLED)
QUICK = {"permutations": 200, "quiet": True}


def read_table(path, **options):
    return pd.read_csv(path, sep="\t", float_precision="round_trip", **options)


def scores():
    return read_table(RANKS, header=None, index_col=0)[1].rename("ranks").rename_axis(None)


def sets():
    rows = (line.split("\t") for line in SETS.read_text().splitlines())
    return {name: genes for name, _, *genes in rows}


def expression():
    return read_table(EXPRESSION, skiprows=2, index_col=0).iloc[:, 1:]


def labels():
    return CLASSES.read_text().splitlines()[2].split()


def command(folder, subcommand, **options):
    """Runs it with these flags, and returns the columns of results.tsv at full precision."""
    words = [PROGRAM, subcommand, "--out", folder]
    for name, value in (QUICK | options).items():
        words += [f"--{name.replace('_', '-')}"] + ([] if value is True else [value])
    subprocess.run(list(map(str, words)), check=True)
    return stored(folder)


def stored(folder):
    names = read_table(folder / "results.tsv", nrows=0).columns
    with h5py.File(folder / "results.h5") as file:
        columns = {name: file["results"][name] for name in names}
        return {n: c.asstr()[:] if c.dtype.kind in "SO" else c[:] for n, c in columns.items()}


def assert_same(result, expected):
    """Bit for bit."""
    assert list(result.table) == list(expected)
    assert len(result.table) > 0
    assert "no-effect" not in codes(result)
    for name, column in expected.items():
        ours = result.table[name]
        ours = ours.fillna("NA") if column.dtype == object else ours
        np.testing.assert_array_equal(ours.to_numpy(), column, err_msg=name)


def codes(result):
    return {notice.code for notice in result.notices}
