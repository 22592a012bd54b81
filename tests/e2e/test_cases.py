"""The files in cases/, tool-cases/ and file-cases/, each against its expected outcome."""

import itertools
import json
import shutil

import pytest
from harness import permsea, read_table, results

FLAGS = {"preranked": ["ranks", "sets"], "phenotype": ["expression", "classes", "sets"]}

# These expect the fold change, in place of which the p-values would rank the genes.
FOLD_CHANGES = {
    "edger-csv": "logFC",
    "deseq2-lrt": "log2FoldChange",
    "long-presto": "logFC",
    "long-muscat": "logFC",
    "long-cuffdiff": "log2(fold_change)",
    "cuffdiff-largest-double": "log2(fold_change)",
}


def gather(base, case, folder):
    """Copies a case over the base, to a folder whose name mentions nothing. Returns file names."""
    folder.mkdir()
    names = {}
    for source in [*base.iterdir(), *case.iterdir()]:
        shutil.copyfile(source, folder / source.name)
        names[source.stem] = source.name
    return names


def check_case(cases, rows, folder):
    case, mode, outcome = rows[0]["case"], rows[0]["mode"], rows[0]["outcome"]
    names = gather(cases.parent / "cases" / "base", cases / case, folder)
    inputs = [word for flag in FLAGS[mode] for word in (f"--{flag}", names[flag])]
    options = ["--min-size", 5, "--permutations", 100, "--device", "cpu", "--out", "out"]
    options += ["--score-column", FOLD_CHANGES[case]] if case in FOLD_CHANGES else []
    done = permsea(
        mode, *inputs, *options, *(rows[0]["flags"] or "").split(), cwd=folder, status=None
    )
    context = f"{case}, {mode}: {done.stderr}"
    assert done.returncode == (2 if outcome == "refuse" else 0), context
    lines = done.stderr.lower().splitlines()
    if outcome == "warn":
        lines = [line for line in lines if line.startswith("warning:")]
    assert rows[0]["mention"].lower() in "\n".join(lines), context
    if outcome == "refuse":
        assert not (folder / "out" / "results.tsv").exists(), context
        return
    found = results(folder / "out")
    assert set(found) == {row["set"] for row in rows}, context
    for row in rows:
        assert found[row["set"]]["size"] == row["size"], context
        assert float(found[row["set"]]["es"]) == pytest.approx(float(row["es"]), abs=1e-6), context


@pytest.mark.parametrize("kind", ["cases", "tool-cases"])
def test_every_case_gives_its_expected_outcome(shared, tmp_path, kind):
    expected = read_table(shared / kind / "expected.tsv")
    assert expected
    runs = itertools.groupby(expected, key=lambda row: (row["case"], row["mode"]))
    for number, (_, rows) in enumerate(runs):
        check_case(shared / kind, list(rows), tmp_path / str(number))


@pytest.mark.parametrize(
    "name",
    [
        "background-joined",
        "h5ad-antibodies",
        "h5ad-category-order",
        "h5ad-symbols-in-var",
        "h5ad-text-column",
        "score-annotation-column",
        "sets-blank-column",
        "sets-coarse-column",
        "xlsx-east-asian-date",
        "xlsx-escapes",
    ],
)
def test_an_awkward_file_gives_the_results_of_its_clean_twin(shared, tmp_path, name):
    folder = shared / "file-cases" / name
    case = json.loads((folder / "case.json").read_text())

    def numbers(args):
        few = [] if args[0] == "overlap" or "--permutations" in args else ["--permutations", 20]
        permsea(*args, *few, "--no-report", "--overwrite", "--out", tmp_path, cwd=folder)
        if args[0] == "score":
            return read_table(tmp_path / "scores.tsv")
        return {n: (r["size"], r.get("es", r["pval"])) for n, r in results(tmp_path).items()}

    expected = numbers(case["clean_args"])
    assert len(expected) > 0
    assert numbers(case["args"]) == expected
