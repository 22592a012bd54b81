"""permsea by itself: on each device, and over the range of problems."""

import re
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from .program import PILOT, STAGES, Permsea, Run
from .publish import OURS, THEIRS, Page, figures
from .timing import Marginal, MeasurementError, Words
from .workloads import GENERATED, HALLMARK, REAL, SHAPES, analysis, as_flags, plain_inputs

# A change to the generated likeness of a workload: (flags of generate, flags of the analysis).
Case = tuple[dict[str, object], str]
EITHER: dict[str, Case] = {
    "60,000 genes": ({"genes": 60_000}, ""),
    "50 sets": ({"sets": 50}, ""),
    "35,000 sets (over ten times)": ({"sets": 35_000}, ""),
    "sets up to 5,000": ({"sets": 1000, "min-size": 100, "max-size": 5000}, "--max-size 5000"),
    "weight 0": ({}, "--weight 0"),
    "weight 2": ({}, "--weight 2"),
    "heavy ties": ({"ties": 1}, ""),
}
CASES: dict[str, dict[str, Case]] = {
    "W2": {**EITHER, "ten times the genes": ({"genes": 210_200}, "")},
    "W3": {
        **EITHER,
        "ten times the genes": ({"genes": 90_200}, ""),
        "ten times the samples": ({"samples": 480}, ""),
        "1,000 samples": ({"samples": 1000}, ""),
        "5 % missing values": ({"missing": 0.05}, ""),
        "sets of 9,000 to 12,000": (
            {"genes": 21_020, "sets": 100, "min-size": 9000, "max-size": 12_000},
            "--max-size 12000",
        ),
    },
}
RATED = ("W2", "W3", "W4", "W4 hallmark")
RANKED_GENES = (9020, 14_500, 21_020, 60_000, 90_200)
RANKING_KERNELS = ("deal_genes", "rank_pieces", "place_genes")


def stage_cells(run: Run) -> list[str]:
    return [f"{run.stages[stage][0]:.2f}" for stage in STAGES]


def label(permsea: Permsea) -> str:
    return " ".join(map(str, permsea.flags))


def lengths(workload: str, measured: Marginal) -> str:
    in_pilot = workload != "W2" and measured.lengths[0] < PILOT
    return f"{measured}{' (within the pilot, which costs more)' if in_pilot else ''}"


@dataclass
class Suites:
    setups: Sequence[Permsea]
    data: Path
    budget: float
    only: str
    page: Page

    def real(self, workload: str) -> Words:
        if workload in REAL:
            return analysis(self.data, REAL[workload])
        folder = self.setups[0].host.fresh_folder()
        args = plain_inputs(self.data, "W4", folder)
        return [*args[:-1], self.data / HALLMARK] if workload == "W4 hallmark" else args

    def devices(self) -> None:
        page, bars = self.page, []
        page.table(
            *("Work", "Flags", "Device", "Permutations/s", "Runs", "Peak MB, short and long"),
            "Kernels' shares of the long run's compute time",
        )
        for permsea in self.setups:
            for workload in (name for name in RATED if re.search(self.only, name + " rate")):
                measured, run = permsea.marginal(self.real(workload), self.budget)
                kernels = sorted(run.kernel_profile.items(), key=lambda item: -item[1])
                page.row(
                    *(workload, label(permsea), run.devices[0], figures(measured.rate)),
                    lengths(workload, measured),
                    f"{figures(measured.short.peak_mb)}, {figures(measured.long.peak_mb)}",
                    ", ".join(f"{name} {s / run.stages['compute'][0]:.1%}" for name, s in kernels),
                )
                bars.append((f"{workload} {label(permsea)}", measured.rate, OURS))
        page.bars(bars, "Permutations a second")
        self.short_runs()

    def short_runs(self) -> None:
        page = self.page
        page.text("Default runs of 10,000 permutations, from start to report, in seconds.")
        page.table("Work", "Flags", "Kernel caches", "Process", *STAGES, "Peak MB")
        checksums: dict[str, str] = {}
        for permsea in self.setups:
            for workload in (name for name in REAL if re.search(self.only, name + " start")):
                caches = dict.fromkeys(
                    ("CUDA_CACHE_PATH", "POCL_CACHE_DIR"), str(permsea.host.fresh_folder())
                )
                for state in ("empty", "filled"):
                    run = permsea.on(environment=caches).run(*self.real(workload))
                    if checksums.setdefault(workload, run.checksum) != run.checksum:
                        raise MeasurementError(
                            f"{label(permsea)} changes the results of {workload}"
                        )
                    page.row(
                        *(workload, label(permsea), state, f"{run.seconds:.2f}"),
                        *(*stage_cells(run), figures(run.peak_mb)),
                    )

    def ranking(self) -> None:
        page, bars = self.page, []
        page.text("The time of the ranking's kernels, on the device's clock, for normal noise.")
        page.table("Genes", "Flags", "Nanoseconds a permutation", "Picoseconds a gene", "Shares")
        for permsea in self.setups:
            for genes in RANKED_GENES:
                folder = permsea.generate(*as_flags({**SHAPES["W3"], "genes": genes, "sets": 50}))
                # Past the pilot, which a device scores twice.
                length = PILOT + int(self.budget * 2e10 / genes)
                run = permsea.count(analysis(folder, GENERATED["W3"]), length)
                shutil.rmtree(folder)
                if not run.kernel_profile.keys() >= set(RANKING_KERNELS):
                    raise MeasurementError(f"{label(permsea)} does not rank as a GPU does")
                seconds = {name: run.kernel_profile[name] for name in RANKING_KERNELS}
                total = sum(seconds.values())
                each = total / (length + PILOT)
                page.row(
                    *(f"{genes:,}", label(permsea), figures(1e9 * each)),
                    figures(1e12 * each / genes),
                    ", ".join(f"{name} {s / total:.0%}" for name, s in seconds.items()),
                )
                bars.append((f"{genes:,} genes", 1e12 * each / genes, OURS))
        page.bars(bars, "Picoseconds to rank a gene", log=False)

    def shapes(self) -> None:
        page, bars = self.page, []
        page.text(
            "A permutation's units of work are the sum of the distinct set sizes in preranked "
            "mode, and genes times samples plus the sum of all set sizes in phenotype mode. Rates "
            "are of the compute stage of one run."
        )
        page.table(
            "Case", "Flags", "Permutations/s", "Units", "Cost of a unit, relative", "Peak MB"
        )
        for permsea in self.setups:
            for workload, cases in CASES.items():
                chosen = [name for name in cases if re.search(self.only, f"{workload}, {name}")]
                base = 0.0
                for name in ["real data", *chosen] if chosen else []:
                    rate, units, run = self.shape(permsea, workload, cases.get(name))
                    base = base or rate * units
                    cost = base / (rate * units)
                    page.row(
                        *(f"{workload}, {name}", label(permsea), figures(rate)),
                        *(f"{units:,}", f"{cost:.2f}", figures(run.peak_mb)),
                    )
                    bars.append((f"{workload}, {name}", cost, OURS if name in cases else THEIRS))
        page.bars(bars, "Cost of a unit of work, relative to the real data", log=False)

    def shape(self, permsea: Permsea, workload: str, case: Case | None) -> tuple[float, int, Run]:
        """The rate of a case, or of the real workload, and the units of work in a permutation."""
        changes, flags = case or ({}, "")
        recipe = {**SHAPES[workload], **changes}
        if case is None:
            rate, run = permsea.rough_rate(self.real(workload), self.budget)
        else:
            folder = permsea.generate(*as_flags(recipe))
            args = [*analysis(folder, GENERATED[workload]), *flags.split()]
            rate, run = permsea.rough_rate(args, self.budget)
            shutil.rmtree(folder)
        sizes, samples = run.results["size"], int(str(recipe["samples"]))
        return rate, int(run.genes * samples + np.sum(sizes if samples else np.unique(sizes))), run
