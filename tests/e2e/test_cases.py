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


def numbers_of(args, folder, out):
    """The exit status, what was said, and each result that does not depend on the null."""
    few = [] if args[0] == "overlap" or "--permutations" in args else ["--permutations", 20]
    flags = [*few, "--no-report", "--overwrite", "--out", out]
    done = permsea(*args, *flags, cwd=folder, status=None)
    if done.returncode != 0:
        return done.returncode, done.stderr, None
    if args[0] == "score":
        return 0, "", read_table(out / "scores.tsv")
    return 0, "", {n: (r["size"], r.get("es", r["pval"])) for n, r in results(out).items()}


def test_an_awkward_file_gives_the_results_of_its_clean_twin_or_is_refused(shared, tmp_path):
    cases = sorted((shared / "file-cases").glob("*/case.json"))
    assert len(cases) >= 31
    for path in cases:
        case = json.loads(path.read_text())
        status, said, found = numbers_of(case["args"], path.parent, tmp_path)
        if status != 0 or case["outcome"] == "refuse":
            assert status == 2 and case["outcome"] != "same", (path, said)
            assert case["mention"].lower() in said[said.rfind("error:") :].lower(), (path, said)
        else:
            assert found and found == numbers_of(case["clean_args"], path.parent, tmp_path)[2], path
