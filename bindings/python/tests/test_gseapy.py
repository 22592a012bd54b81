"""The wrappers beside the real GSEApy."""

import inspect

import gseapy
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

import permsea
import permsea.gseapy as ours
import support
from support import CLASSES, RANKS, SETS

SCORES, VALUES, LABELS = support.scores(), support.expression(), support.labels()
FEW_SETS = dict(list(support.sets().items())[:12])
SHORT = {"permutation_num": 20, "threads": 1}


def both(function, *arguments, **options):
    return [getattr(each, function)(*arguments, **SHORT | options) for each in (ours, gseapy)]


def assert_alike(mine, theirs):
    """In all that does not depend on the random numbers. GSEApy adds 1e-8 to expression."""
    assert "no-effect" not in support.codes(mine.result)
    assert list(mine.res2d) == list(theirs.res2d)
    tables = [each.res2d.set_index(["Name", "Term"]).sort_index() for each in (mine, theirs)]
    np.testing.assert_allclose(tables[0]["ES"], tables[1]["ES"].astype(float), atol=1e-6)
    for column in ("Tag %", "Gene %", "Lead_genes"):
        assert tables[0][column].to_dict() == tables[1][column].to_dict()
    assert mine.res2d["NES"].abs().is_monotonic_decreasing
    assert (mine.pheno_pos, mine.pheno_neg) == (theirs.pheno_pos, theirs.pheno_neg)
    assert set(mine.results) == set(theirs.results)
    assert {t: set(g) for t, g in mine.gmt.items()} == {t: set(g) for t, g in theirs.gmt.items()}


@pytest.mark.parametrize("function", ["prerank", "gsea"])
def test_the_arguments_and_defaults_are_gseapys(function):
    mine, theirs = (inspect.signature(getattr(m, function)).parameters for m in (ours, gseapy))
    assert {n: p.default for n, p in mine.items()} == {n: p.default for n, p in theirs.items()}
    assert list(mine)[:2] == list(theirs)[:2]


def test_prerank_gives_gseapys_table_and_entries_and_p_values_that_agree():
    mine, theirs = both("prerank", str(RANKS), FEW_SETS, permutation_num=1000)
    assert_alike(mine, theirs)
    pd.testing.assert_series_equal(mine.ranking, theirs.ranking, check_names=False)
    for term, entry in theirs.results.items():
        own = mine.results[term]
        assert set(own) == set(entry)
        assert (own["hits"], own["matched_genes"]) == (entry["hits"], entry["matched_genes"])
        np.testing.assert_allclose(own["RES"], entry["RES"], atol=1e-12)
        # Four standard errors of a difference of two estimates, each from about 500 scores.
        assert own["pval"] == pytest.approx(entry["pval"], abs=4 * np.sqrt(2 * 0.25 / 500))
        assert own["nes"] == pytest.approx(entry["nes"], rel=4 * np.sqrt(2 / 500) * 0.25)


@pytest.mark.parametrize(
    ("ranks", "sets", "options"),
    [
        (SCORES.reset_index(), FEW_SETS, {"ascending": True, "weight": 1.5}),
        (SCORES.to_frame(), [FEW_SETS, str(SETS)], {"max_size": 20, "pheno_pos": "sick"}),
        (pd.DataFrame({"a": SCORES, "b": -SCORES}), FEW_SETS, {}),
        (SCORES, FEW_SETS, {"method": "multilevel", "eps": 1e-3}),
    ],
)
def test_prerank_follows_gseapys_options(ranks, sets, options):
    assert_alike(*both("prerank", ranks, sets, **options))


@pytest.mark.parametrize(
    ("data", "classes", "options"),
    [
        (VALUES, str(CLASSES), {}),
        (VALUES.reset_index(), LABELS[::-1], {"permutation_type": "gene_set"}),
        (
            VALUES.iloc[:, :17],
            dict(zip(VALUES.columns[:17], LABELS, strict=False)),
            {"method": "diff_of_classes"},
        ),
    ],
)
def test_gsea_gives_gseapys_table(data, classes, options):
    mine, theirs = both("gsea", data, FEW_SETS, classes, **options)
    assert_alike(mine, theirs)
    np.testing.assert_allclose(mine.ranking, theirs.ranking, atol=1e-6)
    in_my_order = theirs.heatmat.loc[mine.ranking.index]  # Ties are broken differently.
    pd.testing.assert_frame_equal(mine.heatmat, in_my_order, check_names=False, atol=1e-7)


def test_gseapys_own_plots_draw_the_results():
    done = ours.prerank(SCORES, SETS)
    term = done.res2d["Term"][0]
    axes = gseapy.gseaplot(term=term, rank_metric=done.ranking, **done.results[term])
    peaks = [max(line.get_ydata(), key=abs) for each in axes for line in each.lines]
    assert done.res2d["ES"][0] in peaks
    dots = ours.dotplot(done.res2d, column="FDR q-val", top_term=5, cutoff=0.25)
    significant = set(done.res2d["Term"][done.res2d["FDR q-val"] <= 0.25])
    labels = {label.get_text() for label in dots.get_yticklabels()}
    assert len(labels) == 5 and labels <= significant
    plt.close("all")


def test_outdir_gets_the_table_and_figures_whatever_the_sets_are_called(tmp_path):
    best = ours.prerank(SCORES, SETS).res2d["Term"][0]
    sets = {"../up/down": support.sets()[best]}
    ours.prerank(SCORES, sets, outdir=tmp_path / "out", format="svg")
    written = {str(file.relative_to(tmp_path)) for file in tmp_path.rglob("*") if file.is_file()}
    assert written == {"out/gseapy.gene_set.prerank.report.csv", "out/prerank/_.-up-down.svg"}


def test_what_permsea_lacks_is_refused_with_a_remedy():
    with pytest.raises(permsea.InputError, match="get_library"):
        ours.prerank(SCORES, "KEGG_2016")
    with pytest.raises(permsea.InputError, match="signal_to_noise, s2n"):
        ours.gsea(VALUES, SETS, LABELS, method="abs_s2n")
    with pytest.raises(TypeError, match="Did you mean 'permutation_num'"):
        ours.prerank(SCORES, SETS, permutations=10)
