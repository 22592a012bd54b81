"""Screens of many lists of W2's shape: in one process, and over ranks."""

import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import h5py
import numpy as np
from numpy.typing import NDArray

from .program import STAGES, Permsea
from .publish import Page, figures
from .timing import Words
from .workloads import SHAPES, as_flags

PLANTED = 10  # sets in each list, as `permsea generate` has
LISTS_AT_ONCE = 50
MOST_LISTS_AS_TEXT = 5000


def write_lists(folder: Path, lists: range) -> Words:
    """Writes dense AnnData for the generated `folder`, and returns the analysis of it. As in
    ranks.tsv, a list is normal noise in which a few sets are shifted by 1, up and down in turn."""
    genes = [line.split()[0] for line in (folder / "ranks.rnk").read_text().splitlines()]
    place = {gene: index for index, gene in enumerate(genes)}
    lines = (folder / "sets.gmt").read_text().splitlines()
    sets = [np.array([place[gene] for gene in line.split("\t")[2:]]) for line in lines]

    def scores(number: int) -> NDArray[np.float32]:
        random = np.random.default_rng(number)
        values = random.standard_normal(len(genes), dtype=np.float32)
        for turn, chosen in enumerate(random.choice(len(sets), PLANTED, replace=False)):
            values[sets[chosen]] += (-1) ** turn
        return values

    path = folder / f"lists{lists.start}-{lists.stop}.h5ad"
    with h5py.File(path, "w") as file, ThreadPoolExecutor(4) as pool:
        for frame, names in (("obs", [f"list{number}" for number in lists]), ("var", genes)):
            file.create_group(frame).attrs["_index"] = "_index"
            file[frame]["_index"] = np.array(names, dtype="S")
        matrix = file.create_dataset("X", (len(lists), len(genes)), np.float32)

        def write(first: int) -> None:
            some = lists[first : first + LISTS_AT_ONCE]
            matrix[first : first + len(some)] = np.stack([scores(number) for number in some])

        list(pool.map(write, range(0, len(lists), LISTS_AT_ONCE)))
    return ["preranked", "--ranks", path, "--sets", folder / "sets.gmt"]


def time_screens(setups: Sequence[Permsea], sizes: Sequence[int], only: str, page: Page) -> None:
    page.text(
        "Default runs on generated lists of W2's shape, in seconds. Each input has just been "
        "written, and a brief run has filled the kernel cache."
    )
    page.table("Case", "Flags", "Device", "Process", *STAGES, "Kernels", "Peak MB", "Written MB")
    folder = setups[0].generate(*as_flags(SHAPES["W2"]))
    for permsea in setups:
        permsea.run(*write_lists(folder, range(2)))
    for lists in sizes:
        cases: dict[str, Words] = {}
        if re.search(only, name := f"{lists} lists, text, full") and lists <= MOST_LISTS_AS_TEXT:
            text = setups[0].generate(*as_flags({**SHAPES["W2"], "lists": lists}))
            inputs = ["--ranks", text / "ranks.tsv", "--sets", text / "sets.gmt"]
            cases[name] = ["preranked", *map(str, inputs), "--all-columns"]
        if re.search(only, name := f"{lists} lists, AnnData, compact"):
            cases[name] = [*write_lists(folder, range(lists)), "--compact"]
        for name, args in cases.items():
            for permsea in setups:
                run = permsea.run(*args)
                page.row(
                    *(name, " ".join(map(str, permsea.flags)), run.devices[0]),
                    *(f"{run.seconds:.1f}", *(f"{run.stages[s][0]:.2f}" for s in STAGES)),
                    *(f"{run.kernel_seconds[0]:.2f}", figures(run.peak_mb), figures(run.disk_mb)),
                )


def scale_screen(
    job: Permsea, ranks: Sequence[int], lists_each: int, flags: Words, page: Page
) -> None:
    """`job` has its launcher, but for the number of ranks."""
    page.text(
        f"A screen with {lists_each} lists of W2's shape for each rank, against as many lone "
        "processes at once, each with one thread and its share of the lists. Times are in seconds; "
        "those of the stages are means over the ranks."
    )
    page.table("Ranks", "Lists", "Time", "Independent runs", "Efficiency against them", *STAGES)
    folder = job.generate(*as_flags(SHAPES["W2"]))
    lone = replace(job, launcher=[], flags=[*job.flags[:2], "--threads", 1])
    for count in ranks:
        starts = range(0, count * lists_each, lists_each)
        shares = [write_lists(folder, range(start, start + lists_each)) for start in starts]
        with ThreadPoolExecutor(count) as pool:
            runs = list(pool.map(lambda share: lone.run(*share, *flags), shares))
        apart = float(np.mean([run.seconds for run in runs]))
        whole = write_lists(folder, range(count * lists_each))
        run = replace(job, launcher=[*job.launcher, "-n", count]).run(*whole, *flags)
        page.row(
            *(count, count * lists_each, f"{run.seconds:.2f}", f"{apart:.2f}"),
            f"{apart / run.seconds:.1%}",
            *(f"{np.mean(run.stages[stage]):.2f}" for stage in STAGES),
        )
