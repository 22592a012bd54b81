"""Pipes, gzip, AnnData, the limits, --check and the generator, through the program itself."""

import csv
import gzip
import subprocess
import zipfile
import zlib

import h5py
import numpy as np
import pytest
import scipy.sparse
from harness import PERMSEA, PHENOTYPE, PRERANKED, ROOT, SETS, permsea, read_table, results
from report_inputs import write_sets
from test_anndata import COUNTS, GENES, write_cells

EXAMPLE = ROOT / "inputs"
RANKS = (EXAMPLE / "ranks.rnk").read_bytes()
QUICK = ["--permutations", 200, "--device", "cpu"]


def table_of(folder, *args, **options):
    permsea(*args, *QUICK, "--out", folder, **options)
    return (folder / "results.tsv").read_text()


def read_gct(path):
    rows = [line.split("\t") for line in path.read_text().splitlines()[2:]]
    values = np.array([[np.nan if x == "NA" else float(x) for x in row[2:]] for row in rows[1:]])
    return [row[0] for row in rows[1:]], rows[0][2:], values


def refusal(flag, path, wrapper=()):
    """What permsea says when `path` stands in for one of the example's files."""
    args = list(PRERANKED if flag in PRERANKED else PHENOTYPE)
    args[args.index(flag) + 1] = path
    return permsea(*args, "--check", status=2, wrapper=wrapper, timeout=60).stderr


def test_pipes_and_gzip_give_the_same_results(tmp_path):
    plain = table_of(tmp_path / "plain", *PRERANKED)
    piped = table_of(tmp_path / "piped", "preranked", "--ranks", "-", *SETS, input=RANKS.decode())
    assert piped == plain

    # Two members, as bgzip writes, under a name that does not say gzip.
    packed = tmp_path / "ranks.txt"
    packed.write_bytes(gzip.compress(RANKS[:1001]) + gzip.compress(RANKS[1001:]))
    substitution = ["bash", "-c", f'"$@" --ranks <(cat "{packed}")', "bash"]
    assert table_of(tmp_path / "packed", "preranked", *SETS, wrapper=substitution) == plain


def test_check_says_what_would_be_tested_and_writes_nothing(tmp_path):
    sets = (EXAMPLE / "sets.gmt").read_text().splitlines()
    small = sum(len(line.split("\t")) - 2 < 30 for line in sets)
    said = permsea(*PHENOTYPE, "--min-size", 30, "--check", cwd=tmp_path).stdout
    assert f"A_vs_B: 3,000 genes, {len(sets) - small} sets to test, {small} left out" in said
    assert f"crc32:{zlib.crc32((EXAMPLE / 'sets.gmt').read_bytes()):08x}" in said
    assert not list(tmp_path.iterdir())


def test_files_that_are_not_tables_are_recognised(tmp_path):
    path = tmp_path / "ranks.rnk"
    with zipfile.ZipFile(path, "w") as book:
        book.writestr("xl/workbook.xml", "<workbook/>")
    assert "Save As" in refusal("--ranks", path)
    for content, cause in [
        (gzip.compress(b"X\n\0\0\0\3\0\4\2\2"), "write.csv"),
        (gzip.compress(RANKS)[:-20], "cut short"),
        (RANKS[:500] + b"\0\1\2", "not text"),
        (b"\n\n", "empty"),
    ]:
        path.write_bytes(content)
        assert cause in refusal("--ranks", path)
    assert "cannot open" in refusal("--ranks", tmp_path / "absent")
    assert "cannot read" in refusal("--ranks", tmp_path)


def write_h5ad(path, layout):
    """The example's matrix, in AnnData's encodings."""
    genes, samples, values = read_gct(EXAMPLE / "expression.gct")
    text = h5py.string_dtype()
    with h5py.File(path, "w") as file:
        for frame, names in [("var", genes), ("obs", samples)]:
            file.create_group(frame).attrs["_index"] = "_index"
            file[frame].create_dataset("_index", data=names, dtype=text)
        file["obs"].create_dataset("arm/categories", data=["B", "A"], dtype=text)
        file["obs/arm/codes"] = np.repeat([1, 0], 10).astype("i1")
        file["obs/age"] = np.arange(20.0)
        if layout == "dense":
            file.create_dataset("X", data=values.T, compression="gzip")
            return
        sparse = getattr(scipy.sparse, layout)(values.T)
        file.create_group("X").attrs["encoding-type"] = layout
        for name in ["data", "indices", "indptr"]:
            file["X"][name] = getattr(sparse, name)


@pytest.mark.parametrize("layout", ["dense", "csr_matrix", "csc_matrix"])
def test_anndata_gives_the_results_of_the_same_matrix_in_text(tmp_path, layout):
    path = tmp_path / "data.h5ad"
    write_h5ad(path, layout)
    args = ["phenotype", "--expression", path, "--class-column", "arm", *SETS]
    assert table_of(tmp_path / "h5ad", *args) == table_of(tmp_path / "gct", *PHENOTYPE)


def test_anndata_that_contradicts_itself_is_refused(tmp_path):
    path = tmp_path / "data.h5ad"
    write_h5ad(path, "csr_matrix")
    with h5py.File(path, "a") as file:
        file["X/indices"][5] = 3000
    assert "/X/indices points outside" in refusal("--expression", path)
    with h5py.File(path, "a") as file:
        del file["X"]
        file.create_dataset("X", shape=(10**6, 10**6), dtype="f4", chunks=(10, 10))
    assert "claims more values" in refusal("--expression", path)
    path.write_bytes(path.read_bytes()[:5000])
    assert "cannot be read" in refusal("--expression", path)


@pytest.fixture(scope="module")
def memory_cap():
    """600 MB of address space; nothing under AddressSanitizer, which reserves terabytes."""
    libraries = subprocess.run(["ldd", PERMSEA], capture_output=True, text=True, check=True).stdout
    return [] if "libasan" in libraries else ["prlimit", "--as=600000000"]


HEADER = b"NAME\tDescription\ta\tb\nG1\tna\t1\t2\n"
PAST_LIMITS = {
    "bomb": ("--ranks", lambda: gzip.compress(b"\n" * 2**20) * 4096, "200 times its size"),
    "long line": ("--sets", lambda: b"x" * (2**26 + 1), "bytes in a line"),
    "many cells": ("--sets", lambda: b"x\t" * 2_000_001, "cells in a line"),
    "many samples": ("--expression", lambda: (b"g" + b"\t1" * 200_001 + b"\n") * 2, "samples"),
    "huge header": ("--expression", lambda: b"#1.2\n9000000\t150000\n" + HEADER, "limit of"),
    "lying header": ("--expression", lambda: b"#1.2\n9000000\t2\n" + HEADER, "promises"),
    "lying labels": ("--classes", lambda: b"4000000000 2 1\n# a b\na b\n", "promises"),
}


@pytest.mark.parametrize("kind", PAST_LIMITS)
def test_a_file_past_a_limit_is_refused_in_little_memory(tmp_path, memory_cap, kind):
    flag, content, cause = PAST_LIMITS[kind]
    (tmp_path / "file").write_bytes(content())
    assert cause in refusal(flag, tmp_path / "file", wrapper=memory_cap)


def test_the_example_is_what_its_command_generates(tmp_path):
    permsea("generate", "--genes", 3000, "--sets", 150, "--donors", 3, "--out", tmp_path)
    names = {path.name for path in EXAMPLE.iterdir()} - {"README.md"}
    assert {path.name for path in tmp_path.iterdir()} == names
    for name in names:
        assert (tmp_path / name).read_bytes() == (EXAMPLE / name).read_bytes(), name


@pytest.mark.parametrize("args", [PRERANKED, PHENOTYPE], ids=lambda args: args[0])
def test_planted_sets_are_found_with_their_direction(tmp_path, args):
    table_of(tmp_path, *args)
    found = results(tmp_path)
    for row in read_table(EXAMPLE / "truth.tsv"):
        assert (float(found[row["set"]]["es"]) > 0) == (row["direction"] == "up")
        assert float(found[row["set"]]["pval"]) < 0.05


def test_generated_data_has_the_properties_asked_for(tmp_path):
    shape = ["--genes", 200, "--sets", 1, "--min-size", 40, "--max-size", 40, "--samples", 1000]
    flaws = ["--correlation", 0.3, "--missing", 0.1, "--ties", 0.2, "--planted", 0]
    permsea("generate", *shape, *flaws, "--out", tmp_path)
    genes, _, values = read_gct(tmp_path / "expression.gct")
    assert np.isnan(values).mean() == pytest.approx(0.1, abs=0.005)
    assert (values[~np.isnan(values)] * 2 % 1 == 0).mean() == pytest.approx(0.2, abs=0.005)
    inside = np.isin(genes, (tmp_path / "sets.gmt").read_text().split()[2:])
    assert inside.sum() == 40
    for chosen, correlation in [(inside, 0.3), (~inside, 0)]:
        centred = values[chosen] - np.nanmean(values[chosen], axis=1, keepdims=True)
        assert np.nanmean(centred[1:] * centred[:-1]) == pytest.approx(correlation, abs=0.05)


def test_each_generated_list_has_its_own_planted_sets(tmp_path):
    shape = ["--genes", 2000, "--sets", 50, "--samples", 0, "--lists", 4]
    permsea("generate", *shape, "--planted", 1, "--effect", 3, "--out", tmp_path)
    with open(tmp_path / "sets.gmt") as file:
        sets = {row[0]: row[2:] for row in csv.reader(file, delimiter="\t")}
    scores = {row["gene"]: row for row in read_table(tmp_path / "ranks.tsv")}
    truth = read_table(tmp_path / "truth.tsv")[1:]
    assert len(truth) == 4 and len({row["set"] for row in truth}) > 1
    for row in truth:
        shift = np.mean([float(scores[gene][row["contrast"]]) for gene in sets[row["set"]]])
        assert shift == pytest.approx(3, abs=1)


def test_exact_matching_gives_the_set_sizes_of_fgsea(shared, tmp_path):
    """The figures are those of workload W2 in data/README.md."""
    inputs = ["--ranks", shared / "data/human.rnk", "--sets", shared / "data/gobp.gmt.gz"]
    options = ["--match", "exact", "--permutations", 10, "--no-refine", "--device", "cpu"]
    permsea("preranked", *inputs, *options, "--out", tmp_path)
    sizes = [int(row["size"]) for row in results(tmp_path).values()]
    assert (len(sizes), len(set(sizes)), sum(sizes), max(sizes)) == (2538, 230, 130170, 473)


def write_workbook(path, sheets):
    """As Excel does, with shared strings. A cell that is a tuple gives its own XML."""
    strings = {}

    def cell(value, reference):
        if isinstance(value, tuple):
            return f'<c r="{reference}" {value[0]}</c>'
        if isinstance(value, str):
            return f'<c r="{reference}" t="s"><v>{strings.setdefault(value, len(strings))}</v></c>'
        return "" if value is None else f'<c r="{reference}"><v>{value}</v></c>'

    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as book:
        for index, rows in enumerate(sheets.values()):
            xml = ""
            for number, row in enumerate(rows, 1):
                cells = (cell(value, f"{chr(65 + i)}{number}") for i, value in enumerate(row))
                xml += f'<row r="{number}">{"".join(cells)}</row>'
            xml = f"<worksheet><sheetData>{xml}</sheetData></worksheet>"
            book.writestr(f"xl/worksheets/{index}.xml", xml)
        listed = (f'<sheet name="{name}" r:id="r{i}"/>' for i, name in enumerate(sheets))
        links = (f'<Relationship Id="r{i}" Target="worksheets/{i}.xml"/>' for i in range(9))
        runs = (f"<si><r><t>{text[:1]}</t></r><r><t>{text[1:]}</t></r></si>" for text in strings)
        for name, xml in {
            "workbook.xml": f"<workbook><sheets>{''.join(listed)}</sheets></workbook>",
            "_rels/workbook.xml.rels": f"<Relationships>{''.join(links)}</Relationships>",
            "sharedStrings.xml": f"<sst>{''.join(runs)}</sst>",
            "styles.xml": '<s><cellXfs><xf numFmtId="0"/><xf numFmtId="16"/></cellXfs></s>',
        }.items():
            book.writestr(f"xl/{name}", xml)


def test_a_workbook_gives_the_results_of_the_same_tables_in_text(tmp_path):
    genes, samples, values = read_gct(EXAMPLE / "expression.gct")
    path = tmp_path / "study.xlsx"
    matrix = [
        ["gene", *samples],
        *([gene, *row] for gene, row in zip(genes, values.tolist(), strict=True)),
    ]
    classes = [["sample", "class"], *([name, "AB"[i // 10]] for i, name in enumerate(samples))]
    write_workbook(path, {"Values": [["A title"], [], *matrix], "Samples": classes, "Spare": []})
    args = ["phenotype", "--expression", path, "--classes", path, *SETS]
    assert "which sheet to read: Values, Samples\n" in permsea(*args, "--check", status=2).stderr
    args += ["--sheet", "expression=Values", "--sheet", "classes=Samples"]
    assert table_of(tmp_path / "book", *args) == table_of(tmp_path / "text", *PHENOTYPE)
    assert "--sheet Day3 is not" in permsea(*args, "--sheet", "Day3", "--check", status=2).stderr


def test_the_dates_formulas_and_errors_of_a_workbook_are_seen(tmp_path):
    path = tmp_path / "ranks.xlsx"
    rows = [line.split("\t") for line in RANKS.decode().splitlines()[1:]]
    odd = [
        [('s="1"><v>44446</v>',), 1.5],
        [('t="inlineStr"><is><t>SUM</t></is>',), ("><f>1+1</f><v>2</v>",)],
        ["ERROR", ('t="e"><v>#DIV/0!</v>',)],
        ["EMPTY", None],
    ]
    write_workbook(path, {"Sheet1": rows + odd})
    said = permsea("preranked", "--ranks", path, *SETS, "--check").stderr
    assert "into dates, kept as they are: 2021-09-07 [" in said
    assert "with no score left out: ERROR, EMPTY [" in said
    write_workbook(path, {"Sheet1": [*rows[:6], [], ["BAD", "1.2.3"], *rows[6:]]})
    assert 'ranks.xlsx:8: "1.2.3"' in refusal("--ranks", path)
    path.write_bytes(path.read_bytes()[:-100])
    assert "damaged or cut short" in refusal("--ranks", path)


@pytest.mark.parametrize("by", ["donor", "donor,type"])
def test_a_sheet_is_joined_to_pseudobulk_by_its_sample(tmp_path, by):
    cells = write_cells(tmp_path, {"X": COUNTS})
    sheet = tmp_path / "donors.csv"
    sheet.write_text("arm,id\n" + "".join(f"{'xy'[i % 3 == 0]},d{i}\n" for i in range(6, -1, -1)))
    sets = write_sets(tmp_path, {"first": GENES[:20]})
    inputs = ["--expression", cells, "--pseudobulk", by, "--samples", sheet, "--sets", sets]
    done = permsea("model", *inputs, "--split", "type", "--design", "~ dose + arm", "--check")
    assert "having no row here: d7 [" in done.stderr
    assert "Would test 2 contrasts" in done.stdout
    assert "arm y (3 samples) than in arm x (4 samples)" in done.stderr
