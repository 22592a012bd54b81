"""Lists and backgrounds for `permsea overlap`, as people save them."""

import gzip
import itertools
import json
import re

import numpy as np
import pytest
from cell_inputs import write_h5ad
from harness import ROOT, permsea
from harness import SETS as EXAMPLE_SETS
from overlap_inputs import GENES, overlap, what_was_read, write, write_sets
from test_inputs import write_workbook

ONE = GENES[:12] + GENES[300:318]
TWO = GENES[100:110] + GENES[600:605]
PAIRS = [(gene, 2) for gene in ONE] + [(gene, 10) for gene in TWO]


def numbered(genes, form, start=1):
    return [form.format(i=i, gene=gene) for i, gene in enumerate(genes, start)]


def plain_forms(genes):
    return {
        "a column": genes,
        "headed": ["Gene Symbol", *genes],
        "headed by any word": ["expressed", *genes],
        "with comments and gaps": ["# from day 3", *genes[:5], "", *genes[5:]],
        "repeated": genes + genes[:3],
        "one line of commas": [", ".join(genes)],
        "one line of tabs": ["\t".join(genes)],
        "one line of spaces": [" ".join(genes)],
        "a heading above a line": ["my genes", ",".join(genes)],
        "a Python list": [str(genes)],
        "JSON": json.dumps(genes, indent=2).splitlines(),
        "an R vector": ["c(" + ", ".join(f'"{gene}"' for gene in genes) + ")"],
        "write.csv": ['"","x"', *numbered(genes, '"{i}","{gene}"')],
        "write.table": ['"x"', *numbered(genes, '"{i}" "{gene}"')],
        "to_csv": [",0", *numbered(genes, "{i},{gene}", 0)],
        "to_csv without its index": ["0", *genes],
        "Excel's CSV": ["\ufeffgene;;\r", *numbered(genes, "{gene};;\r")],
        "with other text": ["symbol\tdescription", *numbered(genes, "{gene}\tprotein {i}, big")],
        "with other identifiers": ["ensembl,symbol", *numbered(genes, "ENSG{i:011d},{gene}")],
    }


@pytest.mark.parametrize("form", plain_forms(ONE))
def test_one_list_and_its_background_are_read_in_any_plain_form(tmp_path, form):
    overlap(tmp_path, plain_forms(ONE)[form], background=plain_forms(GENES[::-1])[form])
    assert what_was_read(tmp_path) == (GENES, {"chosen": ONE}, set())


SEURAT = '"","p_val","avg_log2FC","pct.1","pct.2","p_val_adj","cluster","gene"'
SEVERAL = {
    "Seurat": [SEURAT] + [f'"{g}.1",1e-9,1.5,0.9,0.1,1e-5,"{c}","{g}"' for g, c in PAIRS],
    "scanpy": [",group,names,scores,logfoldchanges,pvals,pvals_adj"]
    + [f"{i},{c},{g},{9 - i / 9},2.5,1e-9,1e-5" for i, (g, c) in enumerate(PAIRS)],
    "two columns": ["module\tgene"] + [f"{c}\t{g}" for g, c in PAIRS],
    "a column each": ["2,10"]
    + [f"{a},{b}" for a, b in itertools.zip_longest(ONE, TWO, fillvalue="")],
    "a column each, from R": ['"","2","10"']
    + numbered(
        [f"{a},{b}" for a, b in itertools.zip_longest(ONE, TWO, fillvalue="NA")], "{i},{gene}"
    ),
    "a row each": ["\t".join(["2", *ONE]), "\t".join(["10", *TWO])],
    "a cell each": ["cluster\tmarkers", "2\t" + ", ".join(ONE), "10\t" + ", ".join(TWO)],
}


@pytest.mark.parametrize("form", SEVERAL)
def test_each_cluster_is_a_list(tmp_path, form):
    overlap(tmp_path, SEVERAL[form])
    _, lists, warnings = what_was_read(tmp_path)
    assert (list(lists.items()), warnings) == ([("2", ONE), ("10", TWO)], set())


def test_entrez_ids_are_told_from_row_numbers_clusters_and_counts(tmp_path):
    ids = [str(7 * i + 1) for i in range(1000)]
    sets = [write_sets(tmp_path / "ids.gmt", {f"s{i}": ids[i::9] for i in range(9)})]
    counts = np.random.default_rng(1).integers(1, 3000, (1000, 3))
    matrix = [",a,b,c"] + [
        ",".join([g, *map(str, row)]) for g, row in zip(ids, counts, strict=True)
    ]
    one, two = ids[40:400:9], ids[50:410:9]
    both = {"0": sorted(one), "1": sorted(two)}
    for lines, expected in [
        (["Entrez", *one], {"chosen": sorted(one)}),
        (['"","x"', *numbered(one, "{i},{gene}")], {"chosen": sorted(one)}),
        (["0,1", *map(",".join, zip(one, two, strict=True))], both),
        (["cluster,gene", *numbered(one, "0,{gene}"), *numbered(two, "1,{gene}")], both),
    ]:
        overlap(tmp_path, lines, "--overwrite", background=matrix, sets=sets)
        assert what_was_read(tmp_path) == (sorted(ids), expected, set())


def test_a_background_with_several_kinds_of_identifier_counts_each_gene_once(tmp_path):
    rows = numbered(GENES, "ENSG{i:011d}\t{gene}\t{i}7\tchr1\t0.{i}\t5")
    for header in ([], ["\thgnc\tentrez\tchr\ta\tb"]):
        overlap(tmp_path, ONE, "--overwrite", background=header + rows)
        assert what_was_read(tmp_path)[0] == GENES


def test_a_background_matrix_without_rows_is_refused(tmp_path):
    empty = write(tmp_path / "empty.gct", ["#1.3", "0\t2\t0\t1", "id\ta\tb", "kind\tx\ty"])
    assert "names no gene" in overlap(tmp_path, ONE, background=empty, status=2).stderr


def test_files_are_lists_and_one_that_cannot_be_tested_is_skipped(tmp_path):
    packed = tmp_path / "two.txt.gz"
    packed.write_bytes(gzip.compress("\n".join(TWO).encode()))
    others = ["--genes", packed, "--genes", write(tmp_path / "none.csv", ["gene"])]
    assert "none is skipped" in overlap(tmp_path, ONE, *others).stderr
    assert what_was_read(tmp_path)[1] == {"chosen": ONE, "two": TWO}
    assert "--strict" in overlap(tmp_path, ONE, *others, "--strict", status=2).stderr


def test_a_workbook_may_hold_both_the_lists_and_the_background(tmp_path):
    book = tmp_path / "book.xlsx"
    markers = [["Table S2"], [], ["T cells", "B cells"], *itertools.zip_longest(ONE, TWO)]
    write_workbook(book, {"Markers": markers, "All": [[None, gene] for gene in ["Genes", *GENES]]})
    overlap(
        tmp_path, book, "--sheet", "genes=Markers", "--sheet", "background=All", background=book
    )
    assert what_was_read(tmp_path) == (GENES, {"T cells": ONE, "B cells": TWO}, set())


def test_case_is_forgiven_and_genes_outside_the_background_are_said(tmp_path):
    genes = [gene.lower() for gene in ONE[:20]] + ONE[18:] + ["ELSE1", "7-Sep"]
    said = overlap(tmp_path, genes, "--quiet").stderr
    assert re.search("2 of 32 genes left out, not being in .*: 7-Sep, ELSE1", said)
    assert what_was_read(tmp_path)[1:] == (
        {"chosen": ONE},
        {"outside-background", "spreadsheet-dates"},
    )
    overlap(tmp_path, genes, "--match", "exact", "--overwrite")
    assert what_was_read(tmp_path)[1] == {"chosen": ONE[18:]}
    assert "none of its genes (ENSG1) is in" in overlap(tmp_path, ["ENSG1"], status=2).stderr


def test_a_chip_maps_both_the_lists_and_the_background(tmp_path):
    probes = {f"{gene}_{copy}_at": gene for gene in GENES for copy in "ab"}
    chip = write(
        tmp_path / "map.chip", ["Probe Set ID\tGene Symbol", *map("\t".join, probes.items())]
    )
    chosen = [f"{gene}_a_at" for gene in ONE] + [f"{ONE[0]}_b_at"]
    overlap(tmp_path, chosen, "--chip", chip, background=list(probes))
    assert what_was_read(tmp_path) == (GENES, {"chosen": ONE}, set())


def test_lines_of_several_genes_are_one_list_with_a_warning(tmp_path):
    # The sets know no gene at the start of a line of this background.
    background = [", ".join(GENES[::-1][i : i + 250]) for i in range(0, 1000, 250)]
    overlap(tmp_path, [", ".join(ONE[i : i + 4]) for i in range(0, 30, 4)], background=background)
    assert what_was_read(tmp_path) == (GENES, {"chosen": ONE}, {"one-list"})


def test_a_second_column_of_genes_is_not_passed_over_in_silence(tmp_path):
    lines = ["up_symbol,down_symbol", *SEVERAL["a column each"][1:]]
    overlap(tmp_path, lines)
    assert what_was_read(tmp_path)[1:] == ({"chosen": ONE}, {"other-genes"})
    overlap(tmp_path, lines, "--all-columns", "--overwrite")
    assert what_was_read(tmp_path)[1:] == ({"up_symbol": ONE, "down_symbol": TWO}, set())


def results_table(tmp_path, count=1000):
    """The first 40 genes are significant, and every other is lowered. The last 200 have no p."""
    padj = lambda i: 0.001 * (i + 1) if i < 40 else 0.7 if i < 800 else "NA"  # noqa: E731
    rows = [
        f"{g},{(-1) ** i * (3 - i / 20 if i < 40 else 0.1)},{padj(i)}" for i, g in enumerate(GENES)
    ]
    return write(tmp_path / "de.csv", [",log2FoldChange,padj", *rows[:count]])


def test_a_whole_table_of_results_is_never_taken_without_a_word(tmp_path):
    table = results_table(tmp_path)
    said = overlap(tmp_path, table, background=table, status=2).stderr
    assert "960 of 1,000 have a padj above 0.1" in said and "--max-padj 0.05" in said
    allow = ["--allow", "unfiltered-table"]
    assert "holds every gene" in overlap(tmp_path, table, *allow, background=table, status=2).stderr
    overlap(tmp_path, results_table(tmp_path, 300), *allow)
    assert what_was_read(tmp_path)[2] == {"unfiltered-table"}
    ranking = [f"{gene}\t{(i - 150) / 50}" for i, gene in enumerate(GENES[:300])]
    overlap(tmp_path, ranking, "--overwrite", *allow)
    assert what_was_read(tmp_path)[2] == {"unfiltered-table"}
    overlap(tmp_path, GENES[:500], "--overwrite")
    assert what_was_read(tmp_path)[2] == {"long-list"}


def test_rows_are_chosen_by_padj_fold_change_and_direction(tmp_path):
    table = results_table(tmp_path)
    overlap(tmp_path, table, "--max-padj", 0.03, "--no-drop-untested", background=table)
    assert what_was_read(tmp_path) == (GENES, {"de": GENES[:30]}, set())
    flags = ["--max-padj", 0.05, "--min-logfc", 2, "--direction", "down", "--drop-untested"]
    sets = [write_sets(tmp_path / "one.gmt", {"first": GENES[:20]})]
    overlap(tmp_path, table, *flags, "--overwrite", background=table, sets=sets)
    assert what_was_read(tmp_path) == (GENES[:800], {"de": GENES[1:21:2]}, set())
    assert "no one column of adjusted" in overlap(tmp_path, ONE, "--max-padj", 1, status=2).stderr


def test_markers_that_a_cluster_lacks_earn_a_warning(tmp_path):
    lines = [*SEVERAL["Seurat"], '"G0700",1e-9,-2,0.1,0.9,1e-5,"2","G0700"']
    overlap(tmp_path, lines)
    assert what_was_read(tmp_path)[2] == {"both-directions"}
    overlap(tmp_path, lines, "--direction", "up", "--overwrite")
    assert what_was_read(tmp_path)[1:] == ({"2": ONE, "10": TWO}, set())


def test_the_genes_of_a_matrix_are_a_background(tmp_path):
    turned = [",".join(["sample", *GENES])] + [
        ",".join([f"s{i}", *["1.5"] * 1000]) for i in range(3)
    ]
    gct = ["#1.2", "1000\t2", "Name\tDescription\ta\tb", *numbered(GENES, "{gene}\tna\t{i}\t2")]
    for background in (turned, gct, numbered(GENES, "{gene}\t{i}") + ["__no_feature\t5"]):
        overlap(tmp_path, ONE, "--overwrite", background=background)
        assert what_was_read(tmp_path)[0] == GENES
    counts = ["gene,a,b"] + [f"{gene},0,{i % 2}" for i, gene in enumerate(GENES)]
    assert (
        "500 of 1,000 rows left out, having only zeros"
        in overlap(tmp_path, ONE, "--check", background=counts).stderr
    )

    cells = write_h5ad(tmp_path / "cells.h5ad", np.ones((3, 600)))
    assert (
        "600 genes in the background" in overlap(tmp_path, ONE, "--check", background=cells).stdout
    )


def test_a_background_of_significant_genes_can_be_allowed(tmp_path):
    overlap(
        tmp_path,
        ONE,
        "--allow",
        "cut-background",
        background=["gene,pvalue", *numbered(GENES, "{gene},0.001")],
    )
    assert what_was_read(tmp_path)[2] == {"cut-background"}


def test_the_background_has_a_flag_of_its_own_for_its_column(tmp_path):
    pairs = ["symbol,hgnc_symbol", *map(",".join, zip(GENES, GENES[::-1], strict=True))]
    assert "--background-column" in overlap(tmp_path, ONE, background=pairs, status=2).stderr
    overlap(
        tmp_path,
        SEVERAL["Seurat"],
        "--id-column",
        "gene",
        "--background-column",
        2,
        background=pairs,
    )
    assert what_was_read(tmp_path)[0] == GENES


UNRANKED = {
    "a column": lambda genes: genes,
    "a line": lambda genes: [", ".join(genes)],
    "clusters": lambda genes: ["gene,cluster", *numbered(genes, "{gene},T cells")],
    "columns": lambda genes: ["T,B", *map(",".join, zip(genes[::2], genes[1::2], strict=True))],
    "ones": lambda genes: numbered(genes, "{gene}\t1"),
}


@pytest.mark.parametrize("form", UNRANKED)
def test_preranked_points_an_unranked_list_to_overlap(tmp_path, form):
    genes = [line.split()[0] for line in (ROOT / "inputs/ranks.rnk").read_text().splitlines()]
    ranks = write(tmp_path / "list.txt", UNRANKED[form](genes[:200]))
    done = permsea("preranked", "--ranks", ranks, *EXAMPLE_SETS, "--check", "--quiet", status=None)
    assert "permsea overlap" in done.stderr
