"""Other MPIs' launchers, shells inside a job step, suspended jobs and containers."""

import os
import re
import signal
import subprocess
import time

import h5py
import pytest
from harness import PERMSEA, PRERANKED, permsea
from jobs import PLAIN, long_run, long_table, start, table


@pytest.mark.parametrize("step", [{}, {"SLURM_STEP_NUM_TASKS": "1"}])
def test_ranks_of_another_mpis_launcher_do_not_each_run_alone(step, tmp_path):
    hydra = os.environ | {"PMI_RANK": "1", "PMI_SIZE": "3"} | step
    said = permsea(*PRERANKED, "--out", tmp_path, env=hydra, status=2).stderr
    assert "started 3 ranks, but MPI sees each as alone" in said
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("pmix", [{}, {"PMIX_RANK": "0"}])
def test_help_and_version_work_in_a_shell_inside_a_job_step(pmix):
    shell = os.environ | {"SLURM_STEP_NUM_TASKS": "4"} | pmix
    assert "--ranks" in permsea("preranked", "--help", env=shell, timeout=20).stdout
    assert permsea("--version", env=shell, timeout=20).stdout.startswith("permsea ")


def test_several_ranks_print_the_version_once():
    assert permsea("--version", ranks=2).stdout.count("permsea") == 1


def test_a_job_that_is_suspended_for_longer_than_the_link_timeout_goes_on(tmp_path):
    with start(*long_run(), *PLAIN, "--link-timeout", 3, "--out", tmp_path, ranks=2) as job:
        job.wait_for_work()
        ranks = job.ranks()
        # The second stops first and goes on last, so that the first is waiting for it.
        for rank, order, pause in [
            (1, signal.SIGSTOP, 1.2),
            (0, signal.SIGSTOP, 3),
            (0, signal.SIGCONT, 0.1),
            (1, signal.SIGCONT, 0),
        ]:
            os.kill(ranks[rank], order)
            time.sleep(pause)
        assert job.status() == 0, job.said
    assert table(tmp_path) == long_table()


@pytest.mark.parametrize(
    ("files", "threads"),
    [
        ("echo 50000 100000 >cpu.max", 1),
        ("echo max 100000 >cpu.max", len(os.sched_getaffinity(0))),
        ("mkdir cpu; echo 100000 | tee cpu/cpu.cfs_quota_us >cpu/cpu.cfs_period_us", 1),
    ],
)
def test_a_containers_cpu_quota_limits_the_threads(files, threads, tmp_path):
    if subprocess.run(["unshare", "--mount", "true"], capture_output=True).returncode != 0:
        pytest.skip("needs the right to make namespaces")
    script = f'mount -t tmpfs none /sys/fs/cgroup && (cd /sys/fs/cgroup; {files}) && exec "$@"'
    container = ["unshare", "--mount", "sh", "-c", script, "sh"]
    permsea(*PRERANKED, "--device", "cpu", "--no-report", "--out", tmp_path, wrapper=container)
    with h5py.File(tmp_path / "results.h5") as file:
        assert file["run/threads"][0] == threads


def test_no_library_is_looked_for_in_the_current_folder():
    dynamic = subprocess.check_output(["readelf", "--dynamic", PERMSEA], text=True)
    for path in re.findall(r"R(?:UN)?PATH.*\[(.*)\]", dynamic):
        assert "" not in path.split(":")
