"""kill -9 at any moment loses no more than the work since the last checkpoint."""

import os
import random
import signal
import time

import h5py
import pytest
from harness import PHENOTYPE, PRERANKED, permsea
from jobs import (
    ENDLESS,
    PLAIN,
    long_run,
    resumed_from,
    saved,
    start,
    table,
    undisturbed,
    wait_until,
)

KILLS = 20


def many_lists(folder):
    """A screen, whose checkpoint grows block by block."""
    permsea("generate", "--out", folder, "--genes", 800, "--sets", 12, "--lists", 70)
    args = ["preranked", "--ranks", folder / "ranks.tsv", "--sets", folder / "sets.gmt"]
    return [*args, "--all-columns", "--permutations", "5000"]


ANALYSES = {
    "preranked": lambda _: long_run(),
    "phenotype, in and after its pilot": lambda _: [*PHENOTYPE, "--permutations", "15000"],
    "refinement": lambda _: [*PRERANKED, "--permutations", "2000", "--precision", "0.12"],
    "many lists": many_lists,
}


@pytest.mark.parametrize("name", ANALYSES)
def test_a_run_killed_at_random_moments_ends_like_one_left_alone(name, tmp_path):
    args = ANALYSES[name](tmp_path)
    expected = undisturbed(tmp_path / "alone", *args)
    with h5py.File(tmp_path / "alone/results.h5") as file:
        core_seconds = file["run/seconds/compute"][0] * file["run/threads"][0]
    args = [*args, *PLAIN, "--checkpoint-every", "0.02"]

    chance = random.Random(name)
    ranks, kills, resumes, finished = 1, 0, 0, 0
    while kills < KILLS:
        out = tmp_path / f"killed{finished}"
        ranks = chance.choice([n for n in (1, 2, 3) if n != ranks])
        with start(*args, "--out", out, ranks=ranks if ranks > 1 else None) as job:
            job.wait_for_work()
            time.sleep(chance.uniform(0, 0.03 + core_seconds / KILLS))
            job.kill()
            assert "error" not in job.said
            resumes += resumed_from(job.said) > 0
        if (out / "results.tsv").exists():  # the kill came too late, so begin again
            assert table(out) == expected
            finished += 1
        else:
            kills += 1
    assert resumes > 0
    permsea(*args, "--out", out, ranks=2)
    assert table(out) == expected
    assert not list(out.glob(".*")), "a lock or a temporary file was left"


@pytest.mark.parametrize("victim", [0, 2])
def test_one_killed_rank_ends_the_job_and_the_checkpoint_stays(victim, tmp_path):
    with start(*ENDLESS, "--out", tmp_path, "--checkpoint-every", "0.1", ranks=3) as job:
        job.wait_for((tmp_path / "checkpoint.h5").exists)
        os.kill(job.ranks()[victim], signal.SIGKILL)
        assert job.status() != 0
        wait_until(lambda: not job.ranks())  # mpirun does not wait for those that it kills
    assert saved(tmp_path) > 0


def test_a_frozen_rank_ends_the_job_with_an_error(tmp_path):
    with start(*ENDLESS, "--out", tmp_path, "--link-timeout", "3", ranks=3) as job:
        job.wait_for_work()
        os.kill(job.ranks()[1], signal.SIGSTOP)
        assert job.status() == 1
        assert job.said.count("a link is down or a rank has stopped") == 1
        wait_until(lambda: not job.ranks())
