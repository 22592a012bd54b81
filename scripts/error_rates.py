#!/usr/bin/env python3
"""Measures the false findings and power of `permsea model` and its peers, for the manual.

The studies are those that the mock-studies tool draws from a population's counts. Every test gets
the same ones, on all cores, and a scenario's rows are printed as soon as it is done. The gene-set
null and its robust p-values are `permsea preranked` on the model's genes.tsv. Needs NumPy and
pandas, and for the peers R with edgeR.
"""

import argparse
import ast
import os
import subprocess
import tempfile
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

LIMMA = Path(__file__).with_name("measure") / "peer_limma.R"
LIMMA_TESTS = {"default": "camera", "estimated": "camera, estimated", "romer": "romer"}
STUDIES_A_TASK = 10  # R takes about as long to start as to test one
RANDOM_SETS = 2000
LEVELS = ("05", "01", "001")
COLUMNS = "scenario test studies false_05 false_01 false_001 false_padj power_05 power_01"

Study = tuple[Any, Any, list[str]]  # counts, sample sheet, planted sets


def run(*words: object) -> None:
    subprocess.run([str(word) for word in words], check=True)


def read_table(path: Path) -> Any:
    return pd.read_csv(path, sep="\t", quoting=3, keep_default_na=False)


def definitions(tool: Path) -> dict[str, Any]:
    """The tool's functions and constants, without its call of main()."""
    module = ast.parse(tool.read_text())
    module.body = [node for node in module.body if not isinstance(node, ast.Expr)]
    names: dict[str, Any] = {}
    exec(compile(module, tool, "exec"), names)
    return names


def permsea(options: argparse.Namespace, out: Path, *words: object) -> Any:
    flags = ["--device", "cpu", "--threads", 1, "--no-report", "--quiet", "--out", out]
    run(options.permsea, *words, *flags)
    return read_table(out / "results.tsv").filter(["set", "pval", "pval_robust"])


def permsea_tests(options: argparse.Namespace, folder: Path, study: Study) -> Iterator[Any]:
    counts, sheet, _ = study
    counts.to_csv(folder / "counts.tsv", sep="\t", index_label="gene")
    sheet.to_csv(folder / "samples.tsv", sep="\t", index_label="sample")
    model = ["model", "--expression", folder / "counts.tsv", "--samples", folder / "samples.tsv"]
    model += ["--design", "~ " + " + ".join(sheet.columns), "--permutations"]
    sets = ["--sets", options.data / options.sets]
    if options.lists_only:
        permsea(options, folder / "model", *model, 100, "--no-refine", *sets)
    else:
        rotated = permsea(options, folder / "model", *model, options.rotations, *sets)
        yield rotated.assign(test="permsea model")
    ranks = folder / "model/genes.tsv"
    preranked = permsea(options, folder / "genes", "preranked", "--ranks", ranks, *sets)
    yield preranked.assign(test="gene-set null")
    yield preranked.assign(test="robust", pval=preranked["pval_robust"])


def test_studies(options: argparse.Namespace, studies: list[Study]) -> list[dict[str, Any]]:
    """The counts of each test's findings in each study."""
    with tempfile.TemporaryDirectory() as scratch:
        folders = [Path(tempfile.mkdtemp(dir=scratch)) for _ in studies]
        tables = [list(permsea_tests(options, *one)) for one in zip(folders, studies, strict=True)]
        if options.romer:
            run(
                options.rscript,
                LIMMA,
                "tests",
                options.data / options.sets,
                options.romer,
                *folders,
            )
            for folder, own in zip(folders, tables, strict=True):
                limma = read_table(folder / "limma.tsv")
                for column, test in LIMMA_TESTS.items():
                    own.append(limma[["set"]].assign(pval=limma[column], test=test))
    return [
        findings(table, planted)
        for own, (_, _, planted) in zip(tables, studies, strict=True)
        for table in own
    ]


def findings(table: Any, planted: list[str]) -> dict[str, Any]:
    true, pvals = table["set"].isin(planted), table["pval"]
    ordered = np.sort(pvals)
    passed = ordered[ordered <= 0.05 * np.arange(1, len(ordered) + 1) / len(ordered)]
    return {
        "test": table["test"].iloc[0],
        "studies": 1,
        "false": (~true).sum(),
        "true": true.sum(),
        **{f"false_{level}": (pvals[~true] <= float(f"0.{level}")).sum() for level in LEVELS},
        **{f"power_{level}": (pvals[true] <= float(f"0.{level}")).sum() for level in LEVELS[:2]},
        "false_padj": int((pvals[~true] <= passed.max(initial=-1)).any()),
    }


def print_rates(scenario: str, counts: list[dict[str, Any]]) -> None:
    for test, total in pd.DataFrame(counts).groupby("test", sort=False).sum().iterrows():
        shares = [total[f"false_{level}"] / total["false"] for level in LEVELS]
        shares.append(total["false_padj"] / total["studies"])
        if total["true"]:
            shares += [total[f"power_{level}"] / total["true"] for level in LEVELS[:2]]
        figures = (f"{share:.4f}" for share in shares)
        print(scenario, test, total["studies"], *figures, sep="\t", flush=True)


def mock_studies(options: argparse.Namespace) -> None:
    tool = definitions(options.tool)
    pool = read_table(options.data / options.counts)
    pool = pool.set_index(pool.columns[0])
    pool = pool[(pool >= 10).mean(axis=1) >= 0.5]
    sets = tool["read_sets"](str(options.data / options.sets), pool.index)
    print(*COLUMNS.split(), sep="\t")
    with ProcessPoolExecutor(options.jobs) as workers:
        tasks: dict[str, list[Any]] = {}
        for scenario in options.scenario or tool["SCENARIOS"]:
            rng = np.random.default_rng(options.seed)
            for first in range(0, options.studies, STUDIES_A_TASK):
                count = min(STUDIES_A_TASK, options.studies - first)
                studies = [tool["study"](pool, sets, scenario, rng) for _ in range(count)]
                task = workers.submit(test_studies, options, studies)
                tasks.setdefault(scenario, []).append(task)
        for scenario, parts in tasks.items():
            print_rates(scenario, [counts for part in parts for counts in part.result()])


def random_sets(options: argparse.Namespace) -> None:
    """Sets of random genes have not changed more than the rest, however strong the experiment."""
    airway: list[object] = ["model", "--design", "~ celltype + dex"]
    airway += ["--expression", options.data / "airway_counts.csv.gz"]
    airway += ["--samples", options.data / "airway_samples.csv"]
    airway += ["--chip", options.data / "ensembl.chip.gz", "--permutations", options.rotations]
    with tempfile.TemporaryDirectory() as scratch:
        folder, rng = Path(scratch), np.random.default_rng(options.seed)
        permsea(options, folder / "first", *airway, "--sets", options.data / options.sets)
        genes = sorted(read_table(folder / "first/genes.tsv")["gene"])
        with open(folder / "random.gmt", "w") as file:
            for number, size in enumerate(np.geomspace(15, 500, RANDOM_SETS).round().astype(int)):
                members = rng.choice(genes, size, replace=False)
                print(f"SET{number}", "", *members, sep="\t", file=file)
        table = permsea(options, folder / "random", *airway, "--sets", folder / "random.gmt")
    print_rates("random sets", [findings(table.assign(test="permsea model"), [])])


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("tool", type=Path, help="the mock-studies script")
    add("data", type=Path, help="folder that holds the counts, the sets and airway")
    add("--counts", default="yoruba_counts.tsv.gz", help="default: %(default)s")
    add("--sets", default="hallmark.gmt", help="default: %(default)s")
    add("--scenario", action="append", help="repeatable; default: all of the tool's")
    add("--studies", type=int, default=200, help="a scenario; default: %(default)s")
    add("--seed", type=int, default=1)
    add("--rotations", type=int, default=10_000, help="permsea's; default: %(default)s")
    add("--romer", type=int, default=999, help="romer's rotations; 0 leaves limma out")
    add("--lists-only", action="store_true", help="leave the rotations out, as they take longest")
    add("--random-sets", action="store_true", help="test random sets on airway instead")
    add("--jobs", type=int, default=len(os.sched_getaffinity(0)))
    add("--permsea", default=Path(__file__).resolve().parents[1] / "build" / "permsea")
    add("--rscript", default="Rscript")
    options = parser.parse_args()
    (random_sets if options.random_sets else mock_studies)(options)


if __name__ == "__main__":
    main()
