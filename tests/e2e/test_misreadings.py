"""Inputs that could be misread without a sign. Each gives the right numbers, or is refused."""

import datetime

import h5py
import numpy as np
import openpyxl
from cell_inputs import atlas, gene_names, write_h5ad, write_sets
from harness import command, permsea
from jobs import Job, wait_until

GENES = gene_names(200)
SETS = {"first": GENES[:30], "second": GENES[100:140]}


def model_flags(folder, samples, sheet, design="~ group"):
    values = np.random.default_rng(1).normal(8, 1, (len(GENES), len(samples))).round(2)
    rows = [["gene", *samples], *([gene, *row] for gene, row in zip(GENES, values, strict=True))]
    (folder / "values.csv").write_text("".join(",".join(map(str, row)) + "\n" for row in rows))
    files = ["--expression", folder / "values.csv", "--sets", write_sets(folder, SETS)]
    return ["model", *files, "--samples", sheet, "--design", design, "--check"]


def test_row_numbers_name_samples_only_if_nothing_else_does(tmp_path):
    sheet = tmp_path / "samples.csv"
    flags = model_flags(tmp_path, range(1, 7), sheet)
    rows = list(enumerate(zip([3, 1, 6, 2, 5, 4], "aaabbb", strict=True), 1))
    sheet.write_text(",mouse,group\n" + "".join(f"{n},m{m},{g}\n" for n, (m, g) in rows))
    assert "--sample-id-column 1" in permsea(*flags, status=2).stderr
    insisted = permsea(*flags, "--sample-id-column", 1).stdout

    sheet.write_text(",group\n" + "".join(f"{n},{g}\n" for n, (_, g) in rows))
    assert permsea(*flags).stdout.split("Would")[1] == insisted.split("Would")[1]


def test_a_workbooks_times_are_levels_and_no_amounts(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["sample", "hour", "day", "group"])
    for n in range(12):
        day = datetime.datetime(2024, 1, 5, 9 + 6 * (n // 6))  # noqa: DTZ001
        book.active.append([f"s{n}", datetime.time(8 + n % 3, 30), day, "ab"[n % 2]])
    book.save(tmp_path / "samples.xlsx")
    samples = [f"s{n}" for n in range(12)]
    flags = model_flags(tmp_path, samples, tmp_path / "samples.xlsx", "~ hour + day + group")
    said = permsea(*flags).stdout
    assert "hour09:30:00" in said and "hour10:30:00" in said and "day2024-01-05 15:00:00" in said


def test_a_matrix_that_changes_while_it_is_scored_gives_no_scores(tmp_path):
    cells = write_h5ad(tmp_path / "cells.h5ad", atlas(40_000, len(GENES)))
    flags = ["--expression", cells, "--sets", write_sets(tmp_path, SETS), "--max-rank", 200]
    flags += [
        "--permutations",
        30_000,
        "--device",
        "cpu",
        "--threads",
        1,
        "--out",
        tmp_path / "out",
    ]
    with Job(command("score", *flags)) as job:
        wait_until(lambda: "rank 0" in job.said, lambda: job.said)
        with h5py.File(cells, "r+", locking=False) as file:
            file["X/data"][...] = file["X/data"][...][::-1]
        assert job.process.wait(60) == 2
        assert "was changed while it was being read" in job.said
    assert not (tmp_path / "out/scores.h5ad").exists()


def test_lists_that_change_during_a_screen_give_no_results(tmp_path):
    values = np.random.default_rng(1).normal(size=(3000, len(GENES))).astype("f4")
    lists = write_h5ad(tmp_path / "lists.h5ad", values, "dense")
    flags = ["--ranks", lists, "--sets", write_sets(tmp_path, SETS), "--permutations", 20_000]
    flags += ["--device", "cpu", "--threads", 1, "--out", tmp_path / "out"]
    with Job(command("preranked", *flags)) as job:
        wait_until(lambda: "rank 0" in job.said, lambda: job.said)
        with h5py.File(lists, "r+", locking=False) as file:
            file["X"][...] = -values
        assert job.process.wait(60) == 2
        assert "was changed while it was being read" in job.said
    assert not (tmp_path / "out/results.tsv").exists()
