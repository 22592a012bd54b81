"""One job on three hosts, which are network namespaces that share no input files."""

import os
import shutil
import subprocess

import h5py
import pytest
from harness import MPIRUN, PERMSEA, ROOT
from jobs import STOPPED, Job, long_run, long_table, resumed_from, table

ADDRESSES = ["10.77.0.1", "10.77.0.2", "10.77.0.3"]

# Stands in for ssh. The host gets a name of its own, and cannot see the first host's files.
AGENT = """#!/bin/sh
host=$1
shift
exec ip netns exec {prefix}$host unshare --uts --mount \\
  sh -c "hostname host${{host##*.}} && mount -t tmpfs empty {private} && {{ $* ; }}"
"""


class Network:
    """Three hosts on a switch that leads nowhere else."""

    def __init__(self, folder):
        self.prefix = f"permsea-{os.getpid()}-"
        self.made = []
        self.private = folder / "first-host"
        self.agent = folder / "agent"

    def ip(self, name, line):
        subprocess.run(["ip", "-n", self.prefix + name, *line.split()], check=True)

    def add(self, name):
        adding = ["ip", "netns", "add", self.prefix + name]
        if not shutil.which("ip") or subprocess.run(adding, capture_output=True).returncode != 0:
            pytest.skip("needs iproute2, and the right to make network namespaces")
        self.made.append(name)

    def build(self):
        self.add("switch")
        self.ip("switch", "link add name switch up type bridge")
        for port, host in enumerate(ADDRESSES):
            self.add(host)
            peer = f"peer name eth0 netns {self.prefix}{host}"
            self.ip("switch", f"link add port{port} up master switch type veth {peer}")
            self.ip(host, f"address add {host}/24 dev eth0")
            self.ip(host, "link set eth0 up")
            self.ip(host, "link set lo up")
        shutil.copytree(ROOT / "inputs", self.private)
        self.agent.write_text(AGENT.format(prefix=self.prefix, private=self.private))
        self.agent.chmod(0o755)

    def remove(self):
        for name in self.made:
            subprocess.run(["ip", "netns", "delete", self.prefix + name], check=True)

    def start(self, *args):
        words = ["ip", "netns", "exec", self.prefix + ADDRESSES[0], *MPIRUN]
        words += ["--host", ",".join(ADDRESSES), "--mca", "plm_rsh_agent", self.agent]
        # Attached, the daemons stay in the job's session, and so end with it.
        words += ["--mca", "plm_rsh_no_tree_spawn", "1", "--leave-session-attached"]
        words += ["--mca", "btl", "self,tcp", "-n", "3", PERMSEA]
        words += [str(arg).replace(str(ROOT / "inputs"), str(self.private)) for arg in args]
        return Job([*words, "--threads", "1", "--out", self.private / "out"])


@pytest.fixture
def network(tmp_path):
    network = Network(tmp_path)
    try:
        network.build()
        yield network
    finally:
        network.remove()


def test_the_host_with_the_files_drives_devices_on_hosts_without_them(network):
    out = network.private / "out"
    with network.start(*long_run(), "--device", "none") as job:
        assert job.status() == 0, job.said
    assert table(out) == long_table()
    with h5py.File(out / "results.h5") as file:
        assert list(file["run/host"].asstr()[1:]) == ["host2", "host3"]
        assert [count > 0 for count in file["run/permutations"]] == [False, True, True]


def test_a_cut_link_ends_the_job_with_an_error_and_it_resumes(network):
    out = network.private / "out"
    args = [*long_run(), "--device", "cpu", "--link-timeout", "3"]
    with network.start(*args, "--checkpoint-every", "0.02") as job:
        job.wait_for((out / "checkpoint.h5").exists)
        network.ip("switch", "link set port2 down")
        assert job.status() not in (0, STOPPED)
        assert job.said.count("a link is down or a rank has stopped") == 1
    assert not (out / "results.tsv").exists()

    network.ip("switch", "link set port2 up")
    with network.start(*args) as job:
        assert job.status() == 0, job.said
        assert resumed_from(job.said) > 0
    assert table(out) == long_table()
