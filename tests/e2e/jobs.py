"""Runs of permsea that a test disturbs, and the undisturbed results to compare them with."""

import contextlib
import functools
import os
import re
import signal
import subprocess
import tempfile
import time
from pathlib import Path

from harness import PRERANKED, command, permsea

STOPPED = 75
PLAIN = ["--device", "cpu", "--threads", "1", "--no-report"]
ENDLESS = [*PRERANKED, "--permutations", "1e12", *PLAIN]
PATIENCE = 60


def wait_until(condition, describe=str):
    deadline = time.monotonic() + PATIENCE
    while not (outcome := condition()):
        assert time.monotonic() < deadline, f"waited in vain. {describe()}"
        time.sleep(0.005)
    return outcome


def table(folder):
    return (Path(folder) / "results.tsv").read_bytes()


def undisturbed(folder, *args):
    permsea(*args, "--device", "cpu", "--no-report", "--out", folder)
    return table(folder)


def resumed_from(messages):
    """The permutations that a run says it found in its checkpoint."""
    found = re.search(r"resuming from .*, with ([\d,]+) permutation", messages)
    return int(found[1].replace(",", "")) if found else 0


def saved(folder, args=ENDLESS):
    """Resumes for a moment, to learn how many permutations the checkpoint holds."""
    done = permsea(*args, "--out", folder, "--time-limit", "0.001", status=STOPPED)
    return resumed_from(done.stderr)


@functools.cache
def long_run():
    """An analysis that keeps this machine busy for about a second: time enough to disturb it."""
    with tempfile.TemporaryDirectory() as folder:
        permsea(*ENDLESS, "--out", folder, "--time-limit", "0.3", status=STOPPED)
        cores = min(len(os.sched_getaffinity(0)), 4)
        return [*PRERANKED, "--permutations", str(max(4 * cores * saved(folder), 200_000))]


@functools.cache
def long_table():
    with tempfile.TemporaryDirectory() as folder:
        return undisturbed(folder, *long_run())


class Job:
    """A command in the background, in a session of its own. Leaving `with` kills what is left."""

    def __init__(self, words, **options):
        # A killed mpirun leaves its files, so they go where they are cleared away.
        self.scratch = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        self.log = Path(self.scratch.name) / "log"
        places = dict.fromkeys(
            ("TMPDIR", "OMPI_MCA_btl_vader_backing_directory"), self.scratch.name
        )
        with open(self.log, "w") as log:
            self.process = subprocess.Popen(
                words,
                env={**os.environ, **places, "OMPI_MCA_pml": "ob1"},
                start_new_session=True,
                **{"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log, **options},
            )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.kill()
        self.scratch.cleanup()

    @property
    def said(self):
        return self.log.read_text()

    def members(self):
        """The job's living processes, as {id: name}."""
        found = {}
        for stat in Path("/proc").glob("[0-9]*/stat"):
            with contextlib.suppress(OSError):
                head, _, tail = stat.read_text().rpartition(") ")
                state, _, _, session, *rest = tail.split()
                threads = int(rest[13])  # a process holds its files until its last thread ends
                name = head.partition("(")[2]
                is_ours = int(session) == self.process.pid or self.has_started(name, stat.parent)
                if is_ours and (state != "Z" or threads > 1):
                    found[int(stat.parent.name)] = name
        return found

    def has_started(self, name, process):
        """MPICH's launcher gives its helpers and ranks sessions of their own."""
        mark = f"TMPDIR={self.scratch.name}".encode()
        is_candidate = name in ("permsea", "hydra_pmi_proxy")
        return is_candidate and mark in (process / "environ").read_bytes().split(b"\0")

    def ranks(self):
        return sorted(pid for pid, name in self.members().items() if name == "permsea")

    def wait_for(self, condition):
        def met():
            ended = self.process.poll() is not None
            outcome = condition()
            assert outcome or not ended, f"the job ended first. {self.said}"
            return outcome

        wait_until(met, lambda: self.said)

    def wait_for_work(self):
        """The map of ranks is the last thing printed before the permutations."""
        self.wait_for(lambda: re.search(r"^ranks? 0\S* on ", self.said, re.MULTILINE))

    def status(self):
        wait_until(lambda: self.process.poll() is not None, lambda: self.said)
        return self.process.returncode

    def kill(self):
        while members := self.members():
            for pid in members:
                with contextlib.suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGKILL)
            time.sleep(0.005)
        self.process.wait()


def start(*args, ranks=None, wrapper=(), **options):
    return Job(command(*args, ranks=ranks, wrapper=wrapper), **options)
