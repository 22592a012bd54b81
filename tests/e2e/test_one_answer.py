"""The same inputs, options and seed give the same bytes, however the work is done."""

import os
import random

import h5py
import numpy as np
import pytest
from harness import PHENOTYPE, PRERANKED, ROOT, permsea, read_table

ANALYSES = {
    "preranked": [*PRERANKED, "--permutations", "3000", "--keep-null", "700"],
    "phenotype": [*PHENOTYPE, "--permutations", "600", "--keep-null", "100"],
}
WAYS = {
    "two threads": (None, ["--device", "cpu", "--threads", "2"]),
    "two ranks": (2, ["--device", "cpu"]),
    "three ranks": (3, ["--device", "cpu", "--threads", "2"]),
    "OpenCL": (None, ["--device", "opencl"]),
    "a coordinator, OpenCL and a CPU": (3, ["--device", "none,opencl,cpu"]),
}


def answer(folder, *args, **options):
    permsea(*args, "--out", folder, "--no-report", **options)
    with h5py.File(folder / "results.h5") as file:
        null = {name: data[()].tobytes() for name, data in file["null"].items()}
    return (folder / "results.tsv").read_bytes(), null


@pytest.fixture(scope="module", params=ANALYSES)
def analysis(request, tmp_path_factory):
    args = ANALYSES[request.param]
    return args, answer(
        tmp_path_factory.mktemp("alone"), *args, "--device", "cpu", "--threads", "1"
    )


@pytest.mark.parametrize("way", WAYS)
def test_ranks_threads_and_devices_change_nothing(analysis, way, tmp_path):
    args, expected = analysis
    ranks, flags = WAYS[way]
    assert answer(tmp_path, *args, *flags, ranks=ranks) == expected
    with h5py.File(tmp_path / "results.h5") as file:
        permutations = int(args[args.index("--permutations") + 1])
        assert len(file["run/device"]) == (ranks or 1)
        further = file["contrasts/further"][0] if args[0] == "phenotype" else 0
        assert file["run/permutations"][()].sum() == permutations + further
        assert np.all(file["null/histogram"][()].sum(axis=1) == permutations)


def test_the_cpu_engine_needs_no_opencl_platform(analysis, tmp_path):
    args, expected = analysis
    bare = {**os.environ, "OCL_ICD_VENDORS": str(tmp_path)}
    assert answer(tmp_path / "out", *args, env=bare) == expected
    refused = permsea(*args, "--out", tmp_path / "gpu", "--device", "gpu", env=bare, status=2)
    assert "no usable GPU" in refused.stderr
    assert not (tmp_path / "gpu").exists()


def test_the_order_of_input_rows_changes_nothing(analysis, tmp_path):
    args, expected = analysis
    for name, head in {
        "ranks.rnk": 0,
        "sets.gmt": 0,
        "expression.gct": 3,
        "classes.cls": 3,
    }.items():
        lines = (ROOT / "inputs" / name).read_text().splitlines(keepends=True)
        body = lines[head:]
        random.Random(1).shuffle(body)
        (tmp_path / name).write_text("".join(lines[:head] + body))
    moved = [str(arg).replace(str(ROOT / "inputs"), str(tmp_path)) for arg in args]
    assert answer(tmp_path / "out", *moved) == expected


def test_another_seed_gives_another_null(analysis, tmp_path):
    args, expected = analysis
    assert answer(tmp_path, *args, "--seed", "2")[1]["histogram"] != expected[1]["histogram"]


def test_a_list_among_many_gets_the_rows_that_it_gets_alone(tmp_path):
    permsea("generate", "--out", tmp_path, "--genes", 800, "--sets", 30, "--lists", 35)
    args = ["preranked", "--ranks", tmp_path / "ranks.tsv", "--sets", tmp_path / "sets.gmt"]
    args += ["--permutations", "500"]
    together = answer(tmp_path / "all", *args, "--all-columns")
    assert answer(tmp_path / "spread", *args, "--all-columns", ranks=3) == together
    rows = read_table(tmp_path / "all/results.tsv")
    assert any(row["pval_method"] == "sampled" for row in rows)
    for name in (rows[0]["contrast"], rows[-1]["contrast"]):
        answer(tmp_path / name, *args, "--score-column", name)
        alone = read_table(tmp_path / name / "results.tsv")
        assert alone == [row for row in rows if row["contrast"] == name]
