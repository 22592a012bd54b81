"""`permsea score` gives one answer on any hardware, stopped or not, and loses no file."""

import re
import shutil
import signal
from pathlib import Path

import h5py
import numpy as np
import pytest
from cell_inputs import atlas, gene_names, layers, same_bits, score, write_h5ad, write_sets
from harness import command, permsea
from jobs import STOPPED, Job, wait_until
from test_devices import build_library

GENES = gene_names(200)
SETS = {
    "long": GENES[:90],
    "signed": GENES[100:120] + [f"{gene}-" for gene in GENES[150:170]],
}
# More cells than one block or one survey holds, and more controls than one batch.
COUNTS = atlas(2300, len(GENES))
FLAGS = ["--max-rank", 200, "--permutations", 1100, "--no-report"]


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """The inputs, and their results when left alone on one thread."""
    folder = tmp_path_factory.mktemp("run")
    inputs = write_h5ad(folder / "cells.h5ad", COUNTS), write_sets(folder, SETS)
    score(*inputs, folder / "out", *FLAGS, "--threads", 1)
    return inputs, layers(folder / "out")


@pytest.mark.parametrize("method", ["ucell", "aucell", "ssgsea"])
def test_each_instruction_set_and_the_kernels_give_the_same_bits(tmp_path, method):
    inputs = write_h5ad(tmp_path / "cells.h5ad", COUNTS[:70]), write_sets(tmp_path, SETS)
    flags = ["--method", method, "--permutations", 45, "--no-report", "--overwrite"]
    score(*inputs, tmp_path / "cpu", *flags)
    listing = permsea("devices", "--device", "cpu").stdout
    names = set(re.findall(r"\b(?:AVX\w*|S?SSE\d|NEON\w*|EMU128|SCALAR)\b", listing))
    assert len(names) > 1
    for name in names:
        score(*inputs, tmp_path / "other", *flags, "--simd", name)
        assert same_bits(layers(tmp_path / "other"), layers(tmp_path / "cpu")), name

    # oclgrind has the shape of a GPU, and finds races and stray accesses.
    if not shutil.which("oclgrind"):
        pytest.skip("needs oclgrind")
    grind = ["oclgrind", "--data-races", "--uniform-writes", "--check-api"]
    shape = ["--device", "opencl", "--kernel-shape", "solo=0,set-group=32", "--quiet"]
    flags[3] = 5
    score(*inputs, tmp_path / "cpu", *flags)
    assert score(*inputs, tmp_path / "other", *flags, *shape, wrapper=grind).stderr.count("\n") < 2
    assert same_bits(layers(tmp_path / "other"), layers(tmp_path / "cpu"))


def test_a_cpu_rank_and_a_device_share_the_cells(tmp_path, run):
    score(*run[0], tmp_path, *FLAGS, "--device", "none,opencl,cpu", "--threads", 1, ranks=3)
    assert same_bits(layers(tmp_path), run[1])
    with h5py.File(tmp_path / "scores.h5ad") as file:
        assert "score_cells=" in file["uns/permsea/ranks"].asstr()[1]


def test_ranks_that_cannot_see_the_file_are_sent_their_cells(tmp_path, run):
    (cells, sets), expected = run
    # Each process finds this path in its own working folder, and only rank 0 has the file there.
    own = f'[ "$OMPI_COMM_WORLD_RANK" = 0 ] && cd "{cells.parent}"; exec "$@"'
    flags = [*FLAGS, "--device", "none,cpu"]
    wrapper = ["sh", "-c", own, "sh"]
    done = score(f"/proc/self/cwd/{cells.name}", sets, tmp_path, *flags, ranks=2, wrapper=wrapper)
    assert done.stderr.count("rank 0 sends them its cells") == 1
    assert same_bits(layers(tmp_path), expected)


def test_a_device_with_wrong_answers_contributes_nothing(tmp_path, run):
    library = tmp_path / "faulty_device.so"
    build_library(library, Path(__file__).with_name("faulty_device.c").read_text())
    wrapper = ["env", f"LD_PRELOAD={library}", "FAULT=wrong"]
    failed = score(*run[0], tmp_path, *FLAGS, "--device", "opencl", wrapper=wrapper, status=1)
    assert "failed its self-check" in failed.stderr
    assert "scored already" not in score(*run[0], tmp_path, *FLAGS).stderr
    assert same_bits(layers(tmp_path), run[1])


@pytest.fixture(scope="module")
def slow(tmp_path_factory, run):
    """Flags for a run that is still at work after its first block, and its results."""
    flags = [*FLAGS[:3], 20000, "--no-report", "--threads", 1]
    folder = tmp_path_factory.mktemp("slow")
    score(*run[0], folder, *flags)
    return flags, layers(folder)


def scored_already(done):
    return int(re.search(r"([\d,]+) of 2,300 cells are", done.stderr)[1].replace(",", ""))


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL])
def test_a_run_that_is_ended_resumes_to_the_same_bits(tmp_path, run, slow, ending):
    (cells, sets), (flags, expected) = run[0], slow
    files = ["--expression", cells, "--sets", sets, "--out", tmp_path]
    with Job(command("score", *files, *flags, "--device", "cpu", "--checkpoint-every", 0)) as job:
        wait_until((tmp_path / "scores.permsea-checkpoint").exists)
        job.process.send_signal(ending)
        assert job.process.wait() == (STOPPED if ending == signal.SIGTERM else -ending)
    assert not (tmp_path / "scores.h5ad").exists()
    assert 0 < scored_already(score(cells, sets, tmp_path, *flags)) < 2300
    assert same_bits(layers(tmp_path), expected)
    assert not list(tmp_path.glob("*permsea*"))


def test_a_stopped_run_refuses_other_inputs_and_redoes_damaged_work(tmp_path, run, slow):
    (cells, sets), (flags, expected), out = run[0], slow, tmp_path / "out"
    score(cells, sets, out, *flags, "--time-limit", 0.001, status=STOPPED)
    assert "--seed 1" in score(cells, sets, out, *flags, "--seed", 2, status=2).stderr
    changed = COUNTS.copy()
    changed[-1, -1] += 1
    other = write_h5ad(tmp_path / "other.h5ad", changed)
    assert "other --expression" in score(other, sets, out, *flags, status=2).stderr

    partial = out / "scores.permsea-partial"
    first = expected[0, :4].tobytes()
    partial.write_bytes(partial.read_bytes().replace(first, bytes(len(first))))
    assert "every cell is scored again" in score(cells, sets, out, *flags).stderr
    assert same_bits(layers(out), expected)


def test_a_finished_run_takes_new_groups_and_spares_the_files_of_others(tmp_path, run):
    (_, sets), expected = run
    more = {"obs/half": np.arange(2300) % 2}
    cells, out = write_h5ad(tmp_path / "cells.h5ad", COUNTS, more=more), tmp_path / "out"
    alone = [*FLAGS[:3], 0]
    score(cells, sets, out, *alone)
    (out / "groups.tsv").write_text("mine")
    assert "is there already" in score(cells, sets, out, *alone, "--group", "half", status=2).stderr
    assert "--method ucell" in score(cells, sets, out, "--method", "aucell", status=2).stderr
    refusal = score(out / "scores.h5ad", write_sets(tmp_path, {"s": ["long"]}), out, "--overwrite",
                    "--min-size", 1, status=2)  # fmt: skip
    assert "is an input of this run" in refusal.stderr

    (out / "groups.tsv").rename(out / "mine.tsv")
    assert scored_already(score(cells, sets, out, *alone, "--group", "half")) == 2300
    assert same_bits(layers(out), expected[:1])
    assert "fewer controls" in score(cells, sets, out, *FLAGS).stderr
    assert same_bits(layers(out), expected)
    tables = {"scores.tsv", "scores_z.tsv", "scores_pval.tsv", "mine.tsv"}
    assert {file.name for file in out.iterdir()} == {"scores.h5ad", *tables}
