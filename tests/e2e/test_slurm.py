"""The batch scripts and the scaling tool, on the SLURM of scripts/slurm/local-cluster.sh."""

import os
import shutil
import subprocess
import sys

import h5py
import pytest
from harness import PERMSEA, PRERANKED, ROOT
from jobs import PATIENCE, long_run, long_table, resumed_from, table, wait_until

SCRIPTS = ROOT / "scripts/slurm"
# What each batch script is cut down to. The cluster's GPUs are stand-ins, so the ranks use CPUs.
SIZES = {
    "cpu": ["--cpus-per-task=1"],
    "gpu-node": ["--ntasks-per-node=2", "--cpus-per-task=1"],
    "many-nodes": ["--nodes=2", "--ntasks-per-node=2", "--cpus-per-task=1"],
}


class Cluster:
    def __init__(self, folder):
        self.folder = folder

    def control(self, action, *words, status=0):
        words = [SCRIPTS / "local-cluster.sh", action, self.folder, *words]
        env = {**os.environ, "PERMSEA": PERMSEA, "PERMSEA_DEVICE": "cpu", "OMPI_MCA_pml": "ob1"}
        done = subprocess.run(
            words, cwd=ROOT, env=env, capture_output=True, text=True, timeout=2 * PATIENCE
        )
        assert done.returncode == status, done.stderr
        return done

    def run(self, *words):
        return self.control("run", *words).stdout.strip()


class BatchJob:
    def __init__(self, cluster, script, launcher, folder, *args, sbatch=()):
        self.cluster, self.log, self.out = cluster, folder / "log", folder / "out"
        self.log.touch()
        submit = ["env", f"PERMSEA_LAUNCHER={launcher}", "sbatch", "--parsable", "-o", self.log]
        submit += [*sbatch, *SIZES[script], SCRIPTS / f"{script}.sbatch"]
        self.id = cluster.run(*submit, *args, "--out", self.out)

    def field(self, name):
        return self.cluster.run("squeue", "-h", "--states=all", "-j", self.id, "-O", name)

    def wait_for(self, condition):
        wait_until(condition, self.log.read_text)

    def wait_for_work(self):
        self.wait_for(lambda: " on node" in self.log.read_text())

    def rest(self):
        """Waits for the job to end or be requeued, and returns its state."""
        self.wait_for(lambda: self.field("State") not in ("RUNNING", "COMPLETING"))
        return self.field("State")


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    if not shutil.which("slurmctld", path="/usr/sbin"):
        pytest.skip("needs slurmctld, slurmd, slurm-client and munge")
    if subprocess.run(["unshare", "--net", "--mount", "true"], capture_output=True).returncode != 0:
        pytest.skip("needs the right to make namespaces")
    cluster = Cluster(tmp_path_factory.mktemp("slurm"))
    cluster.control("start")
    yield cluster
    cluster.control("stop")


@pytest.mark.parametrize(
    ("script", "launcher", "hosts"),
    [
        ("many-nodes", "srun", ["node1", "node1", "node2", "node2"]),
        ("cpu", "mpirun", ["node1", "node2"]),
        ("gpu-node", "mpirun", ["node1", "node1"]),
    ],
)
def test_a_warned_job_checkpoints_requeues_itself_and_finishes(
    cluster, script, launcher, hosts, tmp_path
):
    job = BatchJob(cluster, script, launcher, tmp_path, *long_run())
    job.wait_for_work()
    cluster.run("scancel", "--batch", "--signal=USR1", job.id)  # as --signal=B:USR1@120 does
    assert job.rest() == "PENDING", job.log.read_text()
    # SLURM would wait two minutes, for the old steps to end and their credential to lapse.
    job.wait_for(lambda: "slurmstepd" not in cluster.run("ps", "-eo", "comm"))
    cluster.run("scontrol", "update", f"JobId={job.id}", "StartTime=now+2")
    job.wait_for(lambda: job.field("State") != "PENDING")
    assert job.rest() == "COMPLETED", job.log.read_text()

    assert job.field("RestartCnt") == "1"
    assert "stopped on a signal" in job.log.read_text()
    assert resumed_from(job.log.read_text()) > 0
    assert table(job.out) == long_table()
    with h5py.File(job.out / "results.h5") as file:
        assert list(file["run/host"].asstr()) == hosts


def test_each_task_of_an_array_requeues_itself(cluster, tmp_path):
    args = [*PRERANKED, "--permutations", "1e12"]
    flags = ["--array=0-1%1", "--open-mode=append"]
    job = BatchJob(cluster, "cpu", "srun", tmp_path, *args, sbatch=flags)
    array = job.id
    for task in range(2):  # The last has the array's own number.
        job.id = f"{array}_{task}"
        job.wait_for(lambda task=task: job.log.read_text().count("rank 0 on node") > task)
        cluster.run("scancel", "--batch", "--signal=USR1", job.id)
        assert job.rest() == "PENDING", job.log.read_text()
    cluster.run("scancel", array)


def test_a_cancelled_job_leaves_a_checkpoint_and_stays_cancelled(cluster, tmp_path):
    job = BatchJob(cluster, "cpu", "srun", tmp_path, *PRERANKED, "--permutations", "1e12")
    job.wait_for_work()
    cluster.run("scancel", job.id)
    assert job.rest() == "CANCELLED"
    assert (job.out / "checkpoint.h5").exists()


def test_a_job_with_bad_input_fails_and_is_not_requeued(cluster, tmp_path):
    job = BatchJob(cluster, "cpu", "srun", tmp_path, *PRERANKED, "--sets", tmp_path / "absent.gmt")
    job.wait_for(lambda: "absent.gmt" in job.log.read_text())
    assert job.rest() == "FAILED"
    assert job.log.read_text().count("absent.gmt") == 1


@pytest.mark.parametrize(("launcher", "seen"), [("srun", ["0", "1"]), ("mpirun", ["0,1", "0,1"])])
def test_an_installed_script_finds_its_program_and_every_gpu_is_seen(
    cluster, launcher, seen, tmp_path
):
    scripts = shutil.copytree(SCRIPTS, tmp_path / "share/permsea/slurm")
    program = tmp_path / "bin/permsea"
    program.parent.mkdir()
    program.write_text('#!/bin/sh\necho "$(hostname) $CUDA_VISIBLE_DEVICES"\n')
    program.chmod(0o755)
    submit = ["env", "-u", "PERMSEA", "-C", "/", f"PERMSEA_LAUNCHER={launcher}", "sbatch"]
    log = tmp_path / "log"
    log.touch()
    cluster.run(*submit, "-o", log, *SIZES["many-nodes"], scripts / "many-nodes.sbatch", "a/b")
    wait_until(lambda: log.read_text().count("\n") >= 4, log.read_text)
    assert sorted(log.read_text().splitlines()) == [
        f"node{n} {gpus}" for n in "12" for gpus in seen
    ]


def test_tasks_that_cannot_meet_are_refused(cluster, tmp_path):
    words = ["srun", "--mpi=none", "-n", "2", PERMSEA, *PRERANKED, "--out", tmp_path]
    assert "Use srun --mpi=pmix" in cluster.control("run", *words, status=2).stderr


def test_a_scaling_study_runs_through_sbatch(cluster, tmp_path):
    study = [sys.executable, "-B", ROOT / "scripts/scaling.py", "weak", "--sbatch", "--ranks=1,2"]
    cluster.run(*study, "--permutations=1000", "--out", tmp_path, "--", *PRERANKED)
    page = (tmp_path / "weak.md").read_text()
    assert "| 1 | 1,000 |" in page and "| 2 | 2,000 |" in page
    assert "serial fraction" in (tmp_path / "weak.svg").read_text()
