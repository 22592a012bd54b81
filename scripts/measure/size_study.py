"""The time of one small test against the length of the list and the size of the set."""

from matplotlib.figure import Figure

from .program import Permsea
from .publish import OURS, Page
from .workloads import GENERATED, analysis, as_flags

PERMUTATIONS = 1000
REPEATS = 5
SWEEPS = {
    "Genes in the list, with a set of 500": {n: (n, 500) for n in range(5000, 30_001, 5000)},
    "Genes in the set, in a list of 15,000": {k: (15_000, k) for k in range(250, 1501, 250)},
}


def best_times(permsea: Permsea, genes: int, size: int) -> tuple[float, float]:
    """Milliseconds of the whole process, and of its permutations alone."""
    limits = as_flags({"min-size": size, "max-size": size})
    recipe = as_flags({"genes": genes, "sets": 1, "samples": 0, "planted": 0})
    args = [
        *analysis(permsea.generate(*recipe, *limits), GENERATED["W2"]),
        *limits,
        "--weight",
        "0",
    ]
    runs = [permsea.count(args, PERMUTATIONS) for _ in range(REPEATS)]
    return 1e3 * min(run.seconds for run in runs), 1e3 * min(r.stages["compute"][0] for r in runs)


def sweep_sizes(permsea: Permsea, page: Page) -> None:
    page.text(f"One set, unweighted, {PERMUTATIONS:,} permutations, best of {REPEATS}.")
    page.table("Genes in the list", "Genes in the set", "Process, ms", "compute, ms")
    figure = Figure(figsize=(9, 3.2), layout="constrained")
    for axes, (name, cases) in zip(figure.subplots(1, 2, sharey=True), SWEEPS.items(), strict=True):
        times = []
        for genes, size in cases.values():
            times.append(best_times(permsea, genes, size))
            page.row(f"{genes:,}", f"{size:,}", *(f"{ms:.1f}" for ms in times[-1]))
        process, compute = zip(*times, strict=True)
        axes.plot(list(cases), process, "o-", color=OURS, label="process")
        axes.plot(list(cases), compute, "o--", color=OURS, label="compute")
        axes.set(xlabel=name, ylabel="Milliseconds")
        axes.legend(frameon=False)
    figure.axes[0].set_ylim(bottom=0)
    page.plot(figure, "Time against the size of the problem")
