"""Times whole processes, and turns two run lengths into a rate."""

import os
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

THREAD_POOLS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "RAYON_NUM_THREADS")
POCL_POOLS = ("POCL_MAX_PTHREAD_COUNT", "POCL_CPU_MAX_CU_COUNT")

Words = Sequence[str | int | Path]


class MeasurementError(Exception):
    """A program failed, or its results differ from those that it is compared with."""


@dataclass(frozen=True)
class Timing:
    seconds: float
    peak_mb: float


@dataclass(frozen=True)
class Host:
    """Where commands run."""

    scratch: Path
    cores: Sequence[int] = ()  # all, if empty
    environment: Mapping[str, str] = field(default_factory=dict)
    sbatch: Sequence[str] = ()  # if given, the command that submits each run as a job
    cpu_time: bool = False  # in place of wall time, which other work on the core would stretch

    def fresh_folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.scratch))

    def time(self, command: Words) -> Timing:
        folder = self.fresh_folder()
        log, reading = folder / "log", folder / "reading"
        stopwatch = [sys.executable, "-I", "-S", Path(__file__).with_name("stopwatch.py"), reading]
        words = [str(word) for word in (*stopwatch, *command)]
        environment = {**os.environ, **self.environment}
        if self.cores:
            words = ["taskset", "--cpu-list", ",".join(map(str, self.cores)), *words]
            environment |= dict.fromkeys(THREAD_POOLS + POCL_POOLS, str(len(self.cores)))
        if self.sbatch:
            words = [*self.sbatch, "--wait", f"--output={log}", "--wrap", shlex.join(words)]
        done = subprocess.run(
            words, env=environment, stdin=subprocess.DEVNULL, capture_output=True, text=True
        )
        if done.returncode != 0:
            said = done.stderr + (log.read_text() if log.exists() else "")
            raise MeasurementError(f"{shlex.join(map(str, command))} failed:\n{said[-2000:]}")
        wall, cpu, kilobytes = map(float, reading.read_text().split())
        return Timing(cpu if self.cpu_time else wall, kilobytes * 1024 / 1e6)


@dataclass(frozen=True)
class Marginal:
    """Two runs that differ only in their number of permutations."""

    lengths: tuple[int, int]
    short: Timing
    long: Timing

    @property
    def rate(self) -> float:
        return (self.lengths[1] - self.lengths[0]) / (self.long.seconds - self.short.seconds)

    def again(self, run: Callable[[int], Timing]) -> "Marginal":
        return Marginal(self.lengths, run(self.lengths[0]), run(self.lengths[1]))

    def __str__(self) -> str:
        runs = zip(self.lengths, (self.short, self.long), strict=True)
        return ", ".join(f"{length:,} in {run.seconds:.2f} s" for length, run in runs)


def rounded(length: float) -> int:
    return max(int(float(f"{length:.2g}")), 1)


def marginal(run: Callable[[int], Timing], short: int, long: int, budget: float) -> Marginal:
    """Lengthens the long run until it outlasts the short one by a good part of `budget` seconds."""
    first = run(short)
    while True:
        second = run(long)
        gap = second.seconds - first.seconds
        if gap >= budget / 4:
            return Marginal((short, long), first, second)
        long = rounded(long * min(budget / 2 / max(gap, 1e-3), 5))
