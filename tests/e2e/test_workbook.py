"""`permsea report --export xlsx`, read back with openpyxl."""

import numpy as np
import openpyxl
import pytest
from harness import permsea, read_table
from openpyxl.utils.escape import unescape
from report_inputs import GENES, SCORES, model, preranked, screen


def exported(run, *flags):
    done = permsea("report", run, "--export", "xlsx", *flags)
    assert done.stdout == f"{run / 'xlsx/results.xlsx'}\n"
    assert {path.name for path in (run / "xlsx").iterdir()} == {"results.xlsx", "permsea-checksums"}
    return openpyxl.load_workbook(done.stdout.strip()), done.stderr


def rows_of(sheet):
    header, *rows = sheet.values
    return [dict(zip(header, row, strict=True)) for row in rows]


def typed(cell):
    try:
        return pytest.approx(float(cell), rel=1e-8)
    except ValueError:
        return cell


def test_the_sheets_hold_the_runs_tables_with_numbers_as_numbers(tmp_path):
    out = model(tmp_path, "--design", "~ donor + arm", "--no-report")
    book, _ = exported(out)
    assert book.sheetnames == ["Results", "Genes", "1 treated vs control", "Columns", "Run"]
    meanings = {(row["sheet"], row["column"]): row["meaning"] for row in rows_of(book["Columns"])}
    for name in ["Results", "Genes"]:
        table = read_table(out / f"{name.lower()}.tsv")
        assert rows_of(book[name]) == [{key: typed(row[key]) for key in row} for row in table]
        assert (book[name].freeze_panes, book[name].auto_filter.ref) == (
            "A2",
            book[name].dimensions,
        )
        assert [column for column in table[0] if not meanings[name, column]] == []
    assert ("design", "~ donor + arm") in book["Run"].values

    first = (out / "xlsx/results.xlsx").read_bytes()
    exported(out)
    assert (out / "xlsx/results.xlsx").read_bytes() == first


def test_names_stay_the_text_that_they_were(tmp_path):
    names = [
        "SEPT2",
        "1-Mar",
        "007",
        "=1+1",
        "1e5",
        "TRUE",
        "<r>&</r>",
        "細胞",
        "a\uffff",
        "http://a",
        "a_x0041_b",
    ]
    sets = {name: GENES[36 * i : 36 * i + 20] for i, name in enumerate(names)}
    book, _ = exported(preranked(tmp_path, "--no-report", "--permutations", 1, sets=sets))
    cells = book["Results"]["B"][1:]
    assert {unescape(cell.value) for cell in cells} == {
        name.replace("\uffff", "\ufffd") for name in names
    }
    assert {(cell.data_type, cell.number_format) for cell in cells} == {("s", "@")}
    undefined = [row["nes"] == "NA" for row in read_table(tmp_path / "run/results.tsv")]
    assert [row["nes"] is None for row in rows_of(book["Results"])] == undefined and any(undefined)


def test_a_list_too_long_for_a_cell_is_cut_between_genes_and_that_is_said(tmp_path):
    genes = [f"{'gene' * 50}{i}" for i in range(len(GENES))]
    out = preranked(tmp_path, "--no-report", genes=genes, sets={"top": genes[:180]})
    book, said = exported(out)
    cell = rows_of(book["Results"])[0]["leading_edge"]
    kept = cell.removesuffix(" [cut short]").split(",")
    assert 32_000 < len(cell) <= 32_767 and cell.endswith("]") and kept == genes[: len(kept)]
    assert "2 cells had to be cut short" in said  # in Results, and in the contrast's sheet
    assert any("cut short" in str(value) for _, value in book["Run"].values)


def test_contrasts_share_a_sheet_and_can_be_chosen(tmp_path):
    columns = {"a/b:[c]": SCORES, "2": -SCORES, "other": np.roll(SCORES, 9)}
    out = screen(tmp_path, columns, "--no-report", "--permutations", 100)
    book, _ = exported(out, "--contrast", "2", "--contrast", "a/b:[c]")
    assert [row["contrast"] for row in rows_of(book["Results"])] == ["2"] * 24 + ["a/b:[c]"] * 24
    assert book["Results"].auto_filter.ref == book["Results"].dimensions
