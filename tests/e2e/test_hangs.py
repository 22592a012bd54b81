"""Devices that hang without an error, and slow ones that must not be taken for those."""

import os
import signal
import time
from pathlib import Path

import pytest
from harness import PRERANKED, permsea
from jobs import STOPPED, long_run, long_table, resumed_from, start, table, undisturbed
from stand_ins import QUICK_KERNELS, beside_a_cpu, fault

SHORT = [*PRERANKED, "--permutations", "20000", "--no-refine", "--no-report"]
ON_POCL = ["--device", "opencl"]
# PoCL is no GPU, so it gets ten times this.
IMPATIENT = ["--device-timeout", "0.3"]
NO_ANSWER = "its driver gave no answer for 3 s (--device-timeout 0.3)"


@pytest.fixture(scope="module", autouse=True)
def short_table(tmp_path_factory):
    """PoCL keeps the kernels of these runs, so the impatient ones need not wait for them."""
    folder = tmp_path_factory.mktemp("healthy")
    permsea(*SHORT, *ON_POCL, "--out", folder / "pocl")
    return undisturbed(folder / "cpu", *SHORT[:-1])


def test_the_range_of_a_hung_device_is_done_by_the_others(tmp_path):
    said, share = beside_a_cpu([*long_run(), *IMPATIENT], tmp_path, fault("hang"))
    assert NO_ANSWER in said
    assert said.count("stand-in: hanging") == 1, "its exit handler would hang too, and is not run"
    assert share > 0
    assert table(tmp_path) == long_table()


def test_auto_goes_on_with_the_cpu_and_ignores_a_gpu_that_wakes_late(tmp_path):
    args = [*PRERANKED, "--permutations", "1e12", "--threads", "1", "--no-report"]
    wrapper = fault("late", "AS_GPU=1")
    flags = [*QUICK_KERNELS, "--device-timeout", "2", "--out", tmp_path]
    with start(*args, *flags, wrapper=wrapper) as job:
        job.wait_for(lambda: "stand-in: awake" in job.said)
        job.process.send_signal(signal.SIGTERM)
        assert job.status() == STOPPED, job.said
        assert "It falls back to the CPU" in job.said.partition("stand-in: awake")[0]


def test_a_last_device_that_hangs_leaves_a_checkpoint(tmp_path):
    args = [*long_run(), "--no-report", "--out", tmp_path]
    said = permsea(*args, *ON_POCL, *IMPATIENT, wrapper=fault("hang"), status=1).stderr
    assert NO_ANSWER in said and "No device is left" in said
    assert resumed_from(permsea(*args).stderr) > 0
    assert table(tmp_path) == long_table()


def test_a_screen_loses_no_list_to_a_hung_device(tmp_path):
    permsea("generate", "--out", tmp_path, "--genes", 3000, "--sets", 12, "--lists", 40)
    args = ["preranked", "--ranks", tmp_path / "ranks.tsv", "--sets", tmp_path / "sets.gmt"]
    args += ["--all-columns", "--permutations", "200", "--no-refine"]
    said, _ = beside_a_cpu([*args, "--no-report", *IMPATIENT], tmp_path / "hung", fault("hang"))
    assert NO_ANSWER in said
    assert table(tmp_path / "hung") == undisturbed(tmp_path / "alone", *args)


def test_a_driver_that_hangs_as_it_loads_counts_as_none():
    said = permsea("devices", "--device-timeout", "0.1", wrapper=fault("listing")).stdout
    assert "OpenCL could not list them" in said and "falls back to the CPU" in said


def test_a_device_that_hangs_as_it_closes_costs_nothing(short_table, tmp_path):
    said = permsea(*SHORT, *ON_POCL, *IMPATIENT, "--out", tmp_path, wrapper=fault("closing")).stderr
    assert "stand-in: hanging" in said
    assert table(tmp_path) == short_table


def test_slow_builds_slow_answers_and_a_suspension_raise_no_alarm(short_table, tmp_path):
    flags = ["--device", "gpu", *QUICK_KERNELS, "--device-timeout", "2", "--out", tmp_path]
    with start(*SHORT, *flags, wrapper=fault("sluggish", "AS_GPU=1")) as job:
        job.wait_for(lambda: ") T " in Path(f"/proc/{job.process.pid}/stat").read_text())
        time.sleep(2.5)
        os.kill(job.process.pid, signal.SIGCONT)
        assert job.status() == 0, job.said
    assert table(tmp_path) == short_table
