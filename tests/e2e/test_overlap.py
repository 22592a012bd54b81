"""`permsea overlap`: its numbers against exact fractions and SciPy, and its folder."""

import math
import random
import sys
import zipfile
from fractions import Fraction

import h5py
import pytest
from harness import PRERANKED, permsea, read_table
from overlap_inputs import GENES, SETS, overlap, rows_of, write, write_sets
from scipy import stats

CHOSEN = GENES[:18] + GENES[100:106] + GENES[500:540]


def upper_tail(both, background, size, length):
    ways = sum(
        math.comb(size, k) * math.comb(background - size, length - k)
        for k in range(both, min(size, length) + 1)
    )
    return Fraction(ways, math.comb(background, length))


def stored(folder, column):
    with h5py.File(folder / "results.h5") as file:
        return file["results"][column][:].tolist()


def adjusted(pvals):
    order = sorted(pvals)
    steps = [p * len(order) / (i + 1) for i, p in enumerate(order)]
    return [min(1, *steps[order.index(p) :]) for p in pvals]


def test_a_small_case_has_the_numbers_of_a_hand_calculation(tmp_path):
    # Of the 120 ways to draw 3 of 10 genes, 36 have two of a set of 4, and 4 have three.
    background = write(tmp_path / "all.txt", GENES[:10])
    sets = write_sets(tmp_path / "few.gmt", {"four": GENES[:4] + ["ELSE"], "none": GENES[8:10]})
    genes = [GENES[3], GENES[0], GENES[5]]
    overlap(tmp_path, genes, "--min-size", 1, background=background, sets=[sets])
    assert (tmp_path / "out/results.tsv").read_text().splitlines() == [
        "contrast\tset\tsize\toverlap\texpected\todds_ratio\tpval\tpadj\tgenes\tlog10_pval"
        "\tcollection\ttheme",
        "chosen\tfour\t4\t2\t1.2\t5\t0.333333333\t0.666666667\tG0000,G0003\t-0.477121255\tfew\tNA",
        "chosen\tnone\t2\t0\t0.6\t0\t1\t1\t\t0\tfew\tNA",
    ]


def test_every_row_equals_exact_fractions_and_fishers_test(tmp_path):
    draw = random.Random(1)
    sets = {
        f"s{i}": draw.sample(GENES[: 60 + 12 * i], draw.randint(1, 60 + 11 * i)) for i in range(70)
    }
    lists = {"short": GENES[:7], "long": draw.sample(GENES[:300], 200), "most": GENES[3:990]}
    files = [write(tmp_path / f"{name}.txt", genes) for name, genes in lists.items()]
    flags = ["--genes", *files[1:], "--min-size", 1, "--max-size", 1000]
    overlap(tmp_path, files[0], *flags, sets=[write_sets(tmp_path / "random.gmt", sets)])
    out = tmp_path / "out"
    rows = rows_of(tmp_path)
    assert len(rows) == 3 * 70
    for row, pval, odds in zip(rows, stored(out, "pval"), stored(out, "odds_ratio"), strict=True):
        genes, members = set(lists[row["contrast"]]), set(sets[row["set"]])
        both = len(genes & members)
        assert row["genes"] == ",".join(sorted(genes & members))
        assert (int(row["size"]), int(row["overlap"])) == (len(members), both)
        exact = upper_tail(both, 1000, len(members), len(genes))
        assert abs(Fraction(pval) / exact - 1) < 1e-13
        assert float(row["pval"]) == pytest.approx(pval, rel=1e-8, abs=0)
        assert float(row["expected"]) == pytest.approx(len(genes) * len(members) / 1000)
        table = [[both, len(genes - members)], [len(members - genes), 1000 - len(genes | members)]]
        assert odds == pytest.approx(stats.fisher_exact(table, "greater")[0])
        assert float(row["odds_ratio"]) == pytest.approx(odds)
    assert "Inf" in {row["odds_ratio"] for row in rows}
    for first in (0, 70, 140):
        pvals = stored(out, "pval")[first : first + 70]
        keys = [(p, row["set"]) for p, row in zip(pvals, rows[first:], strict=False)]
        assert keys == sorted(keys)
        assert stored(out, "padj")[first : first + 70] == pytest.approx(adjusted(pvals), 1e-14, 0)


def test_the_far_tail_is_exact_and_never_zero(tmp_path):
    names = [f"g{i}" for i in range(20000)]
    sets = {f"shares {k}": names[:k] + names[10000 : 10500 - k] for k in (150, 250, 260, 400, 500)}
    background = write(tmp_path / "all.txt", names)
    overlap(
        tmp_path, names[:600], background=background, sets=[write_sets(tmp_path / "s.gmt", sets)]
    )
    rows = rows_of(tmp_path)
    assert [row["overlap"] for row in rows] == ["500", "400", "260", "250", "150"]
    out = tmp_path / "out"
    for row, pval, log10 in zip(rows, stored(out, "pval"), stored(out, "log10_pval"), strict=True):
        exact = upper_tail(int(row["overlap"]), 20000, 500, 600)
        assert log10 == pytest.approx(
            math.log10(exact.numerator) - math.log10(exact.denominator), 1e-14
        )
        assert pval == pytest.approx(max(float(exact), sys.float_info.min), 1e-13, 0)
        assert float(row["padj"]) >= float(row["pval"]) > 0
    assert float(rows[0]["log10_pval"]) < -800


def test_collections_are_named_and_can_be_adjusted_apart(tmp_path):
    more = {f"extra{i}": GENES[500 + 9 * i : 540 + 9 * i] for i in range(12)}
    sets = [write_sets(tmp_path / "main.gmt", SETS), write_sets(tmp_path / "extra.gmt", more)]
    overlap(tmp_path, CHOSEN, "--adjust", "collection", sets=sets)
    rows = rows_of(tmp_path)
    for name, members in {"main": SETS, "extra": more}.items():
        own = [row for row in rows if row["collection"] == name]
        assert {row["set"] for row in own} == set(members)
        expected = adjusted([float(row["pval"]) for row in own])
        assert [float(row["padj"]) for row in own] == pytest.approx(expected, 1e-7, 0)
    themes = {row["set"]: row["theme"] for row in rows}
    assert themes["first"] == themes["first too"] in ("first", "first too")
    assert themes["far"] == "NA"


def test_threads_ranks_and_the_order_of_the_input_change_nothing(tmp_path):
    draw = random.Random(2)
    pairs = [(gene, f"c{i}") for i in range(30) for gene in draw.sample(GENES[:200], 40)]
    tables = []
    for threads, ranks in [(1, None), (3, None), (2, 3)]:
        lines = [f"{gene},{cluster}" for gene, cluster in draw.sample(pairs, len(pairs))]
        background = write(tmp_path / "all.txt", draw.sample(GENES, 1000))
        flags = ["--threads", threads, "--overwrite"]
        done = overlap(
            tmp_path, ["gene,cluster", *lines], *flags, background=background, ranks=ranks
        )
        assert done.stderr.count("wrote 120 results") == done.stdout.count("expected") == 1
        tables.append((tmp_path / "out/results.tsv").read_bytes())
    assert len(set(tables)) == 1
    failed = overlap(tmp_path, ["NOT", "THERE"], ranks=3, status=2)
    assert failed.stderr.count("error: ") == 1


def test_check_says_what_would_be_tested_and_writes_nothing(tmp_path):
    shown = overlap(tmp_path, [*CHOSEN, "ELSE1"], "--check", "--max-size", 30).stdout
    assert "1,000 genes in the background\n3 sets to test; 1 left out\n" in shown
    assert "chosen: 64 genes, and 1 outside the background" in shown
    assert not (tmp_path / "out").exists()


def test_only_the_same_analysis_is_replaced_unasked(tmp_path):
    out = tmp_path / "out"
    overlap(tmp_path, CHOSEN)
    overlap(tmp_path, CHOSEN, "--no-report")
    assert sorted(file.name for file in out.iterdir()) == ["results.h5", "results.tsv"]
    assert "--min-size 15" in overlap(tmp_path, CHOSEN, "--min-size", 5, status=2).stderr
    assert "other --genes input" in overlap(tmp_path, CHOSEN[1:], status=2).stderr

    ranked = [*PRERANKED, "--permutations", 100, "--no-refine", "--device", "cpu", "--out", out]
    assert "subcommand overlap" in permsea(*ranked, status=2).stderr
    permsea(*ranked, "--overwrite")
    assert "subcommand preranked" in overlap(tmp_path, CHOSEN, status=2).stderr
    (out / "notes.txt").write_text("mine")
    overlap(tmp_path, CHOSEN, "--overwrite")
    left = sorted(file.name for file in out.iterdir())
    assert left == ["notes.txt", "report.html", "results.h5", "results.tsv"]


@pytest.mark.parametrize("name", ["results.tsv", "results.h5", "report.html"])
def test_a_file_of_the_user_is_not_touched(tmp_path, name):
    (tmp_path / "out").mkdir()
    mine = write(tmp_path / "out" / name, CHOSEN)
    assert "is there already" in overlap(tmp_path, CHOSEN, status=2).stderr
    assert "is an input" in overlap(tmp_path, mine, "--overwrite", status=2).stderr
    assert mine.read_text().split() == CHOSEN


def test_report_rebuilds_the_page_and_makes_figures_and_a_workbook(tmp_path):
    sets = write_sets(tmp_path / "sets.gmt", SETS | {"=1+1": GENES[500:530]})
    overlap(tmp_path, [*CHOSEN, "ELSE1"], sets=[sets])
    out = tmp_path / "out"
    assert "'=1+1" in {row["set"] for row in read_table(out / "results.tsv")}
    page = (out / "report.html").read_bytes()
    (out / "report.html").unlink()
    permsea("report", out)
    assert (out / "report.html").read_bytes() == page

    kinds = [word for kind in ("dot", "bar", "network") for word in ("--figure", kind)]
    *figures, book = sorted(permsea("report", out, *kinds, "--export", "xlsx").stdout.split())
    assert len(figures) == 3
    for figure in figures:
        with open(figure, encoding="utf-8") as file:
            assert "first too" in file.read()
    with zipfile.ZipFile(book) as workbook:
        text = b"".join(map(workbook.read, workbook.namelist())).decode()
    assert all(f">{cell}<" in text for cell in ["odds_ratio", "=1+1", "ELSE1"])
    assert "<f>" not in text
    for flags in (["--figure", "ridge"], ["--export", "broad"]):
        permsea("report", out, *flags, status=2)
    overlap(tmp_path, CHOSEN, "--overwrite")
    assert not (out / "figures").exists()


def test_a_damaged_record_is_refused(tmp_path):
    overlap(tmp_path, CHOSEN)
    with h5py.File(tmp_path / "out/results.h5", "r+") as file:
        file["results/set_index"][0] = 99
    assert "/results/set_index" in permsea("report", tmp_path / "out", status=2).stderr
