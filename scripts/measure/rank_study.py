"""Strong and weak scaling over the number of ranks."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from statistics import median_low

import numpy as np
from matplotlib.figure import Figure

from .program import STAGES, Permsea, Run
from .publish import OURS, THEIRS, Page, figures
from .timing import MeasurementError, Words, rounded


def split_of(run: Run) -> dict[str, float]:
    """The mean rank's seconds by stage. `launch` is the rest: the launcher's own start and end."""
    stages = {stage: float(np.mean(run.stages[stage])) for stage in STAGES}
    return {"launch": run.seconds - sum(stages.values()), **stages}


def coordination_of(run: Run) -> float:
    """The mean rank's share of transfer and wait, other than for rank 0 to read and write."""
    on_files = run.stages["read"] + run.stages["write"]
    idle = run.stages["transfer"] + run.stages["wait"] - (on_files[0] - on_files)
    return max(float(np.mean(idle)), 0) / run.seconds


def serial_fraction(ranks: Sequence[int], seconds: Sequence[float], weak: bool) -> float:
    """Least squares, of Gustafson's law if `weak` and else of Amdahl's."""
    n, times = np.array(ranks, float), np.array(seconds)
    if weak:  # speed-up = n - f (n - 1), taking the first point as perfect
        return float(np.sum((n - n * times[0] / times) * (n - 1)) / np.sum((n - 1) ** 2))
    parallel, serial = np.polyfit(1 / n, times, 1, w=1 / times)  # time = serial + parallel / n
    return float(serial / (serial + parallel))


@dataclass
class RankStudy:
    permsea: Permsea
    launcher: Words
    analysis: Words
    ranks: Sequence[int]
    weak: bool
    beside_independent: bool
    repeats: int

    def launched(self, ranks: int) -> Permsea:
        sbatch = self.permsea.host.sbatch
        permsea = self.permsea.on(sbatch=[*sbatch, f"--ntasks={ranks}"] if sbatch else [])
        return replace(permsea, launcher=[*self.launcher, "-n", ranks])

    def permutations_for(self, seconds: float) -> int:
        rate, _ = self.launched(self.ranks[0]).rough_rate(self.analysis, seconds / 10)
        return rounded(rate / self.ranks[0] * seconds * (1 if self.weak else self.ranks[-1]))

    def independent(self, ranks: int, permutations: int) -> float:
        """The mean time of that many lone processes at once, each with its share of the work."""
        with ThreadPoolExecutor(ranks) as pool:
            runs = pool.map(
                self.permsea.count, [self.analysis] * ranks, [permutations // ranks] * ranks
            )
        return float(np.mean([run.seconds for run in runs]))

    def timings(self, ranks: int, length: int) -> tuple[list[Run], list[float]]:
        """The runs of the job, and the times of its independent runs. The two take turns to go
        first, so that a drift in the machine's speed favours neither."""
        runs: list[Run] = []
        apart: list[float] = []
        beside = self.beside_independent and ranks > 1  # one rank is a lone process already
        for turn in range(self.repeats):
            if beside and turn % 2 == 1:
                apart.append(self.independent(ranks, length))
            runs.append(self.launched(ranks).count(self.analysis, length))
            if beside and turn % 2 == 0:
                apart.append(self.independent(ranks, length))
        return runs, apart

    def comparison(self, run: Run, repeats: list[Run], aparts: list[float]) -> dict[str, str]:
        """The cells about independent runs, by heading. One rank is compared with itself."""
        if not self.beside_independent:
            return {}
        apart = median_low(aparts or [run.seconds])
        cells = {
            "Independent runs": f"{apart:.2f}",
            "Efficiency against them": f"{apart / run.seconds:.1%}",
        }
        if self.repeats > 1:
            times = [repeat.seconds for repeat in repeats]
            pairs = zip(aparts or times, times, strict=True)
            cells["Pair by pair"] = ", ".join(f"{alone / job:.1%}" for alone, job in pairs)
        return cells

    def run(self, permutations: int, page: Page) -> None:
        page.text("Times are in seconds; those of the stages are means over the ranks.")
        runs: list[Run] = []
        speedups: list[float] = []
        for ranks in self.ranks:
            length = permutations * (ranks if self.weak else 1)
            repeats, aparts = self.timings(ranks, length)
            # Of two middle values, the one that is worse for the job.
            run = sorted(repeats, key=lambda run: run.seconds)[len(repeats) // 2]
            runs.append(run)
            if any(other.checksum != (run if self.weak else runs[0]).checksum for other in repeats):
                raise MeasurementError(f"a run on {ranks} ranks gave other results than the rest")
            speedups.append((ranks if self.weak else self.ranks[0]) * runs[0].seconds / run.seconds)
            cells = {
                "Ranks": ranks,
                "Permutations": f"{length:,}",
                "Time": f"{run.seconds:.2f}",
                "Speed-up": figures(speedups[-1]),
                "Efficiency": f"{speedups[-1] / ranks:.1%}",
                **self.comparison(run, repeats, aparts),
                **{stage: f"{seconds:.2f}" for stage, seconds in split_of(run).items()},
                "In kernels": f"{np.mean(run.kernel_seconds):.2f}",
                "Coordination": f"{coordination_of(run):.2%}",
            }
            if len(runs) == 1:
                page.table(*cells)
            page.row(*cells.values())
        page.text(f"Devices: {'; '.join(dict.fromkeys(runs[-1].devices))}.")
        title = f"{'Weak' if self.weak else 'Strong'} scaling"
        if len(runs) > 1:
            fraction = serial_fraction(self.ranks, [run.seconds for run in runs], self.weak)
            law = "Gustafson" if self.weak else "Amdahl"
            title += f": serial fraction {fraction:.2%}, fitted to {law}'s law"
        page.text(title + ".")
        page.plot(self.figure(runs, speedups, title), title)

    def figure(self, runs: Sequence[Run], speedups: Sequence[float], title: str) -> Figure:
        figure = Figure(figsize=(11, 3.4), layout="constrained")
        figure.suptitle(title)
        time, speedup, efficiency = figure.subplots(1, 3)
        names, ranks = [str(n) for n in self.ranks], np.array(self.ranks)
        splits, below = [split_of(run) for run in runs], np.zeros(len(runs))
        for stage in splits[0]:
            seconds = [split[stage] for split in splits]
            time.bar(names, seconds, bottom=below, label=stage)
            below += seconds
        time.legend(fontsize="small", loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
        time.set(xlabel="Ranks", ylabel="Seconds")
        speedup.plot(ranks, ranks, "--", color=THEIRS, label="ideal")
        speedup.plot(ranks, speedups, "o-", color=OURS, label="measured")
        speedup.legend(frameon=False)
        speedup.set(xlabel="Ranks", ylabel="Speed-up", xticks=ranks)
        efficiency.axhline(100, linestyle="--", color=THEIRS)
        efficiency.plot(names, 100 * np.array(speedups) / ranks, "o-", color=OURS)
        efficiency.set(xlabel="Ranks", ylabel="Efficiency, %", ylim=(0, None))
        return figure
