"""The report of `permsea overlap`, used in headless Chromium."""

from overlap_inputs import GENES, SETS, overlap, rows_of, write_sets
from test_report import Select, driver, page, pytestmark  # noqa: F401

HOSTILE = '</script><img src="x">'


def test_the_page_shows_each_lists_sets_and_genes(tmp_path, page):  # noqa: F811
    sets = [
        write_sets(tmp_path / "main.gmt", SETS),
        write_sets(tmp_path / "more.gmt", {HOSTILE: GENES[500:530], "unmet": GENES[700:730]}),
    ]
    lists = {"T": [*GENES[:16], GENES[900], "ELSE1"], HOSTILE: GENES[100:112] + GENES[500:520]}
    lines = [f"{gene}\t{name}" for name, genes in lists.items() for gene in genes]
    overlap(tmp_path, ["gene\tcluster", *lines], sets=sets)
    page.open(tmp_path / "out")
    assert page.text("#title") == "Gene sets in 2 lists"
    assert page.text("#list-title") == f"List {HOSTILE}"
    assert page.listed() == [HOSTILE, "second"]
    assert "1 of 18 genes left out" in page.text("#notices")
    Select(page.one("#collection")).select_by_value("main")
    assert page.listed() == ["second"]

    page.one('#overview [aria-label="first in T"]').click()
    assert page.each("#counts strong") == ["2", "17", "1", "1,000"]
    assert page.each("#outside li") == ["ELSE1"]
    assert page.listed() == ["first", "first too", "far"]
    assert len(page.each("#top .bar")) == 3
    assert page.each("#two-by-two td") == ["16", "1", "4", "979"]
    assert page.each("#shared li") == GENES[:16]
    assert page.each("#alike li") == ["first too"]
    far = next(row for row in rows_of(tmp_path) if (row["contrast"], row["set"]) == ("T", "far"))
    shown = [f"{float(far[name]):.1f}" for name in ("expected", "odds_ratio")]
    assert page.each("#sets tbody tr:last-child td") == ["far", "60", "1", *shown, "1.0"]
    page.one("#fold").click()
    assert page.listed() == ["first", "far"]
    page.search("g0900")
    assert page.listed() == ["far"]
    assert "background of 1,000 genes" in page.text("#methods")
