"""Devices that fail, lie or are not set up. PoCL plays them, through faulty_device.c."""

import os

import pytest
from harness import PHENOTYPE, PRERANKED, permsea
from jobs import STOPPED, long_run, long_table, resumed_from, start, table, undisturbed
from stand_ins import QUICK_KERNELS, beside_a_cpu, build_library, fault

REFINED = [*PRERANKED, "--permutations", "2000"]


def test_the_work_of_a_device_that_fails_midway_is_done_by_the_others(tmp_path):
    said, share = beside_a_cpu(long_run(), tmp_path, fault("midway"))
    assert "clEnqueueNDRangeKernel failed" in said
    assert share > 0
    assert table(tmp_path) == long_table()


@pytest.mark.parametrize(
    ("args", "name"),
    [([*PHENOTYPE, "--permutations", "3000"], "midway"), (REFINED, "refining")],
    ids=["phenotype", "refinement"],
)
def test_a_device_may_fail_in_any_stage(args, name, tmp_path):
    beside_a_cpu(args, tmp_path / "failed", fault(name))
    assert table(tmp_path / "failed") == undisturbed(tmp_path / "alone", *args)


def test_a_device_with_wrong_answers_contributes_nothing(tmp_path):
    said, share = beside_a_cpu(REFINED, tmp_path / "failed", fault("wrong"))
    assert "failed its self-check" in said
    assert share == 0
    assert table(tmp_path / "failed") == undisturbed(tmp_path / "alone", *REFINED)


def test_losing_the_last_device_saves_the_work_for_another(tmp_path):
    args = [*long_run(), "--out", tmp_path]
    failed = permsea(*args, "--device", "opencl", wrapper=fault("midway"), status=1)
    assert "No device is left" in failed.stderr
    assert resumed_from(permsea(*args, "--device", "cpu").stderr) > 0
    assert table(tmp_path) == long_table()


def test_a_screen_loses_no_list_with_a_device(tmp_path):
    permsea("generate", "--out", tmp_path, "--genes", 3000, "--sets", 12, "--lists", 40)
    args = ["preranked", "--ranks", tmp_path / "ranks.tsv", "--sets", tmp_path / "sets.gmt"]
    args += ["--all-columns", "--permutations", "200", "--no-refine", "--no-report"]
    expected = undisturbed(tmp_path / "alone", *args[:-1])
    beside_a_cpu(args, tmp_path / "beside", fault("midway"))
    assert table(tmp_path / "beside") == expected
    args += ["--device", "opencl", "--threads", "3", "--out", tmp_path / "last"]
    assert "No device is left" in permsea(*args, wrapper=fault("midway"), status=1).stderr
    permsea(*args)
    assert table(tmp_path / "last") == expected


def test_auto_falls_back_from_a_broken_gpu_and_says_so_but_gpu_does_not(tmp_path):
    args = [*PRERANKED, "--permutations", "1e12", "--out", tmp_path, "--time-limit", "0.01"]
    refused = permsea(*args, "--device", "gpu", wrapper=fault("gpu"), status=1)
    assert "a kernel did not build" in refused.stderr
    assert "misspelt" in refused.stderr, "the compiler's log is missing"
    assert "falls back" not in refused.stderr
    fell_back = permsea(*args, wrapper=fault("gpu"), status=STOPPED)
    assert "It falls back to the CPU" in fell_back.stderr


def test_auto_leaves_a_slow_gpu_for_the_cpu_and_says_so(tmp_path):
    args = [*PRERANKED, "--permutations", "1e12", *QUICK_KERNELS, "--out", tmp_path]
    with start(*args, wrapper=fault("slow", "AS_GPU=1")) as job:
        job.wait_for(lambda: "so --device auto uses the CPU" in job.said)


def test_a_screen_and_scores_leave_a_slow_gpu_too(tmp_path):
    sizes = ["--genes", 2000, "--sets", 12, "--lists", 300, "--samples", 70]
    permsea("generate", "--out", tmp_path, *sizes)
    screen = ["preranked", "--ranks", tmp_path / "ranks.tsv", "--all-columns"]
    score = ["score", "--expression", tmp_path / "expression.gct"]
    for job, permutations in ((screen, "9e5"), (score, "1e8")):
        args = [*job, "--sets", tmp_path / "sets.gmt", "--permutations", permutations]
        flags = [*QUICK_KERNELS, "--threads", 1, "--out", tmp_path / job[0]]
        with start(*args, *flags, wrapper=fault("slow", "AS_GPU=1")) as run:
            run.wait_for(lambda: "so --device auto uses the CPU instead" in run.said)
            if job is screen:
                run.wait_for((tmp_path / job[0] / "checkpoint.screen").exists)


def test_ranks_take_distinct_gpus_and_idle_ones_are_reported():
    three_gpus = fault("gpu", "POCL_DEVICES=basic basic basic")
    said = permsea("devices", "--device", "gpu", ranks=2, wrapper=three_gpus).stdout
    plan = said.partition("would use")[2]
    assert plan.count("opencl:0") == plan.count("opencl:1") == 1
    assert "GPUs are left idle: 1 on" in plan


def test_an_unregistered_nvidia_driver_is_diagnosed(tmp_path):
    build_library(tmp_path / "libnvidia-opencl.so.1", "int driver;")
    path = os.pathsep.join(filter(None, [str(tmp_path), os.environ.get("LD_LIBRARY_PATH")]))
    node = ["env", f"LD_LIBRARY_PATH={path}", f"OCL_ICD_VENDORS={tmp_path}"]
    args = [*PRERANKED, "--permutations", "1e12", "--time-limit", "0.01", "--out", tmp_path / "out"]
    automatic = permsea(*args, wrapper=node, status=STOPPED).stderr
    assert "falls back to the CPU" in automatic
    refusal = permsea(*args, "--device", "gpu", wrapper=node, status=2).stderr
    for said in (automatic, refusal, permsea("devices", wrapper=node).stdout):
        assert "installed but not registered with the ICD loader" in said
