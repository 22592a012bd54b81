"""Every analysis, reader, figure and export, at two sizes and from each language."""

import re
import shutil
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from .everyday_inputs import Inputs, Options
from .program import Permsea
from .publish import Page, figures
from .timing import Host, Words

Make = Callable[[Inputs, int], Options]
FIGURES = "dot bar ridge curves network heatmap dots versus enrichment leading-edge".split()


def model(
    inputs: Inputs, design: str, samples: int, missing: float | None = None, **columns: int
) -> Options:
    """`group` alternates, and each other column has that many neighbours in a level."""
    levels = columns.pop("group", 2)
    sheet = {name: [i // size for i in range(samples)] for name, size in columns.items()}
    sheet["group"] = [i % levels for i in range(samples)]
    files = inputs.expression(samples, missing) | inputs.sheet(samples, **sheet) | inputs.sets()
    return files | {"design": design}


def read(inputs: Inputs, files: Options, samples: int) -> Options:
    sheet = inputs.sheet(samples, group=[i % 2 for i in range(samples)])
    return files | sheet | inputs.sets() | {"design": "~ group", "check": True}


def classes(inputs: Inputs, samples: int) -> Options:
    options = model(inputs, "", samples, 0)
    return {"classes": options["samples"]} | {
        name: options[name] for name in ("expression", "sets")
    }


def cells(layout: str) -> Make:
    return lambda i, n: i.cells(1000 * n, layout) | i.sets(50) | {"permutations": 0}


def longer(inputs: Inputs, times: int) -> Options:
    inputs = replace(inputs, genes=6000 * times)
    return inputs.ranks() | inputs.sets()


def screen(inputs: Inputs, times: int) -> Options:
    files = inputs.cells(1500 * times, target=12 * times, lane=4) | inputs.sets(50, 3000)
    return files | {"perturbation": "target", "control": "target0", "batch": "lane", "min_size": 5}


def grouped(inputs: Inputs, times: int) -> Options:
    return inputs.cells(3000 * times, kind=8) | inputs.sets(50) | {"group": "kind"}


def summed(inputs: Inputs, times: int) -> Options:
    files = inputs.cells(5000 * times, specimen=6, group=2) | inputs.sets()
    return files | {"pseudobulk": "specimen,group", "design": "~ specimen + group"}


# A name says what is ten times as large in the second run.
ANALYSES: dict[str, tuple[str, Make]] = {
    "6,000 genes": ("preranked", longer),
    "1,000 sets": ("preranked", lambda i, n: i.ranks() | i.sets(1000 * n)),
    "300 significant sets": ("preranked", lambda i, n: i.ranks() | i.sets(300 * n, 4000)),
    "3,000 of those, unrefined": (
        "preranked",
        lambda i, n: i.ranks() | i.sets(3000 * n, 4000) | {"no_refine": True},
    ),
    "20 lists": ("preranked", lambda i, n: i.ranks(20 * n) | i.sets()),
    "a table of 1,000 sets": (
        "preranked",
        lambda i, n: i.ranks() | i.set_table(1000 * n) | {"check": True},
    ),
    "20 samples": ("phenotype", lambda i, n: classes(i, 20 * n)),
    "12 samples": ("model", lambda i, n: model(i, "~ group", 12 * n)),
    "500 sets": ("model", lambda i, n: model(i, "~ group", 8) | i.sets(500 * n)),
    "20 pairs with gaps": ("model", lambda i, n: model(i, "~ donor + group", 40 * n, 0.1, donor=2)),
    "50 blocks": ("model", lambda i, n: model(i, "~ block + group", 100 * n, block=2)),
    "10 people, 3 times": (
        "model",
        lambda i, n: model(i, "~ group + (1 | person)", 30 * n, person=3),
    ),
    "any() of 20 samples": (
        "model",
        lambda i, n: model(i, "~ group", 20 * n, group=4) | {"contrast": "any(group)"},
    ),
    "3 groups": ("model", lambda i, n: model(i, "~ group", 9 * n, group=3 * n)),
    "5,000 cells, summed": ("model", summed),
    "a table of 100 samples": ("model", lambda i, n: read(i, i.expression(100 * n), 100 * n)),
    "gzip of 100 samples": (
        "model",
        lambda i, n: read(i, i.expression(100 * n, suffix=".gz"), 100 * n),
    ),
    "a workbook of 20 samples": ("model", lambda i, n: read(i, i.workbook(20 * n), 20 * n)),
    "salmon of 10 samples": ("model", lambda i, n: read(i, i.salmon(10 * n), 10 * n)),
    "10 lists": ("overlap", lambda i, n: i.lists(10 * n) | i.sets(3000)),
    "3,000 cells": ("score", grouped),
    "20 bulk samples": ("score", lambda i, n: i.expression(20 * n) | i.sets()),
    **{f"1,000 cells as {one}": ("score", cells(one)) for one in ("csc", "mtx", "one chunk")},
    "12 targets": ("perturb", screen),
}
REPORTS: dict[str, tuple[str, Make, list[Options]]] = {
    "300 sets in 2 contrasts": (
        "model",
        lambda i, n: model(i, "~ group", 9, group=3) | i.sets(300 * n) | {"permutations": 1000},
        [
            *({"figure": kind} for kind in FIGURES),
            *({"figure": "dot", "format": kind} for kind in ("pdf", "png")),
            *({"export": kind} for kind in ("xlsx", "broad", "fgsea")),
        ],
    ),
    "3,000 cells": ("score", grouped, [{"figure": "heatmap"}, {"figure": "embedding"}]),
}


@dataclass(frozen=True)
class Package:
    """A script that loads a package, reads any plain table as a data frame, and times one call."""

    interpreter: Words
    script: str
    frame: str
    true: str

    def seconds(self, host: Host, function: str, options: Options) -> float:
        frames = [n for n in ("ranks", "expression") if str(options.get(n)).endswith(".tsv")]
        loads = "".join(f"{name} = {self.frame.format(options[name])}\n" for name in frames)

        def spelled(name: str, value: object) -> str:
            if name in frames or value is True:
                return name if name in frames else self.true
            return str(value) if isinstance(value, int) else f'"{value}"'

        call = f"{function}({', '.join(f'{n}={spelled(n, v)}' for n, v in options.items())})"
        folder = host.fresh_folder()
        (folder / "script").write_text(self.script.format(loads, call, folder / "seconds"))
        host.time([*self.interpreter, folder / "script"])
        return float((folder / "seconds").read_text())


def in_python(interpreter: str) -> Package:
    script = (
        "import time, pandas, permsea\n{}began = time.perf_counter()\npermsea.{}\n"
        "open('{}', 'w').write(str(time.perf_counter() - began))"
    )
    return Package([interpreter], script, "pandas.read_table('{}', index_col=0)", "True")


def in_r(interpreter: str) -> Package:
    script = "loadNamespace('permsea')\n{}cat(system.time(permsea::{})[[3]], file = '{}')"
    return Package([interpreter], script, "read.delim('{}', row.names = 1)", "TRUE")


def as_words(options: Options) -> list[str]:
    flags = (
        [f"--{n.replace('_', '-')}", *([] if v is True else [str(v)])]
        for n, v in options.items()
        if n != "run"
    )
    return [
        *([str(options["run"])] if "run" in options else []),
        *(word for flag in flags for word in flag),
    ]


def time_everyday(permsea: Permsea, packages: dict[str, Package], only: str, page: Page) -> None:
    page.text(
        "Default runs on invented inputs of 12,000 genes, and the same with ten times as much of "
        "what the case names. The command's seconds are of the whole process, and a package's of "
        "its call."
    )
    others = [f"{name}{size}" for name in packages for size in ("", ", 10 times")]
    page.table("Case", "Command", "10 times", "Ratio", "MB", "10 times", *others)
    host = permsea.host

    def row(name: str, function: str, sizes: list[Options]) -> None:
        def fresh(options: Options) -> Options:
            return options | {"out": host.fresh_folder()}

        flags = [] if function in ("report", "overlap") else permsea.flags
        runs = [host.time([permsea.path, function, *as_words(fresh(one)), *flags]) for one in sizes]
        page.row(
            f"{function}, {name}",
            *(figures(run.seconds) for run in runs),
            f"{runs[1].seconds / runs[0].seconds:.1f}",
            *(figures(run.peak_mb) for run in runs),
            *(
                figures(package.seconds(host, function, fresh(one)))
                for package in packages.values()
                for one in sizes
            ),
        )

    def both_sizes(make: Make) -> list[Options]:
        for folder in Path(host.scratch).iterdir():
            shutil.rmtree(folder)
        return [make(Inputs(host.fresh_folder()), times) for times in (1, 10)]

    for name, (function, make) in ANALYSES.items():
        if re.search(only, f"{function}, {name}"):
            row(name, function, both_sizes(make))
    for name, (function, make, requests) in REPORTS.items():
        if not re.search(only, f"report, {name}"):
            continue
        runs = [options | {"out": host.fresh_folder()} for options in both_sizes(make)]
        for options in runs:
            host.time([permsea.path, function, *as_words(options), *permsea.flags])
        for request in requests:
            label = f"{' '.join(request.values())}, {name}"
            row(label, "report", [{"run": options["out"]} | request for options in runs])
