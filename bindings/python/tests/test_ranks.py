import anndata
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import permsea
import support
from support import QUICK, RANKS, SETS, assert_same, codes, command

SCORES, GENE_SETS = support.scores(), support.sets()
PAIRS = pd.DataFrame(
    [(name, gene) for name, genes in GENE_SETS.items() for gene in genes], columns=["term", "gene"]
)


@pytest.fixture(scope="module")
def expected(tmp_path_factory):
    return command(tmp_path_factory.mktemp("run"), "preranked", ranks=RANKS, sets=SETS)


RANK_FORMS = {
    "path": RANKS,
    "string": str(RANKS),
    "series": SCORES,
    "shuffled": SCORES.sample(frac=1, random_state=1),
    "dict": SCORES.to_dict(),
    "nullable": SCORES.astype("Float64"),
    "objects": SCORES.astype(object),
    "categorical index": SCORES.set_axis(pd.CategoricalIndex(SCORES.index)),
    "padded names": SCORES.set_axis(" " + SCORES.index + "\r"),
    "missing": pd.concat([SCORES.astype("Float64"), pd.Series({"x": None}, dtype="Float64")]),
    "one column": SCORES.to_frame(),
    "no header": support.read_table(RANKS, header=None),
    "sorted table": SCORES.reset_index().sort_values("ranks"),
    "big-endian": pd.Series(SCORES.to_numpy().astype(">f8"), SCORES.index),
}
SET_FORMS = {
    "path": SETS,
    "sets": {name: set(genes) for name, genes in GENE_SETS.items()},
    "tuples": {name: tuple(genes) for name, genes in GENE_SETS.items()},
    "arrays": {name: np.array(genes) for name, genes in GENE_SETS.items()},
    "padded with NaN": {name: [*genes, np.nan, None] for name, genes in GENE_SETS.items()},
    "msigdb": {name: {"geneSymbols": genes} for name, genes in GENE_SETS.items()},
    "long": PAIRS,
    "long, gene first": PAIRS[["gene", "term"]].astype("category").sample(frac=1, random_state=1),
    "decoupler": PAIRS.set_axis(["source", "target"], axis=1).assign(weight=1.0),
    "exploded": pd.Series(GENE_SETS).explode(),
    "indicators": pd.DataFrame(
        {n: SCORES.index.isin(g) for n, g in GENE_SETS.items()}, SCORES.index
    ),
    "grouped": PAIRS.groupby("term")["gene"].apply(list),
    "lists in cells": PAIRS.groupby("term")["gene"].apply(list).reset_index(),
}


@pytest.mark.parametrize("form", RANK_FORMS)
def test_every_form_of_ranks_gives_the_commands_numbers(form, expected):
    assert_same(permsea.preranked(RANK_FORMS[form], GENE_SETS, **QUICK), expected)


@pytest.mark.parametrize("form", SET_FORMS)
def test_every_form_of_sets_gives_the_commands_numbers(form, expected):
    assert_same(permsea.preranked(SCORES, SET_FORMS[form], **QUICK), expected)


def test_a_list_of_collections_gives_them_too_and_names_each_by_its_place(expected):
    both = [dict(list(GENE_SETS.items())[:70]), PAIRS[PAIRS["term"] > "SET070"]]
    places = np.where(expected["set"] > "SET070", "sets[1]", "sets[0]").astype(object)
    assert_same(permsea.preranked(SCORES, both, **QUICK), {**expected, "collection": places})


def test_arrays_are_read_whatever_their_layout(expected):
    values, genes = SCORES.to_numpy(), SCORES.index
    for array in (np.repeat(values, 2)[::2], values[::-1].copy()[::-1], sparse.coo_matrix(values)):
        assert_same(permsea.preranked(array, SETS, genes=genes, **QUICK), expected)
    masked = np.ma.array([*values, 99.0], mask=[False] * len(values) + [True])
    assert_same(permsea.preranked(masked, SETS, genes=[*genes, "masked"], **QUICK), expected)


def test_entrez_ids_match_as_integers_floats_or_text(expected):
    entrez = {gene: 1000 + 70 * place for place, gene in enumerate(sorted(SCORES.index))}
    numbered = {name: [float(entrez[gene]) for gene in genes] for name, genes in GENE_SETS.items()}
    for ranks in (SCORES.rename(entrez), SCORES.rename(entrez).reset_index()):
        result = permsea.preranked(ranks, numbered, match="exact", **QUICK)
        np.testing.assert_array_equal(result.table["es"], expected["es"])


def test_the_row_numbers_of_a_filtered_table_are_not_taken_for_entrez_ids():
    kept = pd.Series(SCORES.to_numpy(), np.arange(len(SCORES)) * 5)
    with pytest.raises(permsea.InputError, match="row numbers"):
        permsea.preranked(kept, {"by chance": list(range(0, 200, 5))}, **QUICK)


def test_the_defaults_are_the_commands(tmp_path):
    expected = command(tmp_path, "preranked", ranks=RANKS, sets=SETS, permutations=10_000)
    assert_same(permsea.preranked(SCORES, SETS), expected)


def test_every_option_reaches_the_analysis(tmp_path):
    options = {"seed": 2**63 + 5, "min_size": 20, "max_size": 90, "weight": 1.5, "precision": 1}
    options |= {"alternative": "less", "permutations": 3e2, "threads": 1, "device": "cpu"}
    expected = command(tmp_path / "a", "preranked", ranks=RANKS, sets=SETS, **options)
    assert_same(permsea.preranked(SCORES, SETS, **options), expected)
    counted = command(tmp_path / "b", "preranked", ranks=RANKS, sets=SETS, no_refine=True)
    assert set(counted["pval_method"]) == {"counted"}
    assert_same(permsea.preranked(SCORES, SETS, refine=False, **QUICK), counted)
    assert_same(permsea.preranked(SCORES, SETS, no_refine=True, **QUICK), counted)


def deseq2():
    columns = {"baseMean": 50.0, "log2FoldChange": np.tanh(SCORES), "lfcSE": 0.5, "stat": SCORES}
    return pd.DataFrame(columns).assign(pvalue=np.exp(-SCORES.abs()))


def by_group():
    lists = [SCORES.rename_axis("names").reset_index(name="scores") for _ in range(2)]
    return pd.concat([lists[0].assign(group="B cell"), lists[1].iloc[500:].assign(group="T")])


@pytest.mark.parametrize(
    ("table", "options"),
    [
        (deseq2(), {}),
        (deseq2(), {"score": "signed-p"}),
        (deseq2(), {"score_column": "log2FoldChange"}),
        (deseq2()[["stat", "log2FoldChange"]], {"all_columns": True}),
        (by_group(), {}),
        (pd.concat([SCORES, SCORES[:99] * 3]).to_frame(), {"duplicates": "mean"}),
    ],
)
def test_a_table_is_read_as_its_file_would_be(table, options, tmp_path):
    table.to_csv(tmp_path / "ranks.csv")
    expected = command(tmp_path, "preranked", ranks=tmp_path / "ranks.csv", sets=SETS, **options)
    assert_same(permsea.preranked(table, GENE_SETS, **options, **QUICK), expected)


def test_single_precision_is_widened_alike_in_a_series_and_a_table():
    narrow = SCORES.astype("float32")
    tables = [permsea.preranked(r, SETS, **QUICK).table for r in (narrow, narrow.reset_index())]
    pd.testing.assert_frame_equal(*tables, check_exact=True)


def test_each_of_several_lists_gives_the_rows_that_it_gives_alone(expected):
    named = {"ranks": SCORES, 7: SCORES[500:]}
    in_rows = anndata.AnnData(pd.DataFrame(named).T)
    for lists in (named, [SCORES[500:].rename(7), RANKS], in_rows):
        result = permsea.preranked(lists, SETS, **QUICK)
        assert set(result.contrasts.index) == {"ranks", "7"}
        assert len(result.ranking("7")) == 2500
        result.table = result.table[result.table["contrast"] == "ranks"]
        assert_same(result, expected)


def test_an_index_is_a_list_in_order():
    genes = SCORES.sort_values(ascending=False, kind="stable").index
    ordered = permsea.preranked(genes, SETS, **QUICK)
    unweighted = permsea.preranked(pd.Series(-np.arange(3000), genes), SETS, weight=0, **QUICK)
    np.testing.assert_array_equal(ordered.table["pval"], unweighted.table["pval"])


def test_a_chip_is_a_dict_a_series_a_table_or_a_path(tmp_path, expected):
    chip = pd.Series(SCORES.index, SCORES.index + "_at", name="symbol").rename_axis("probe")
    chip.to_csv(tmp_path / "map.csv")
    for form in (chip, chip.to_dict(), chip.reset_index(), tmp_path / "map.csv"):
        assert_same(permsea.preranked(SCORES.add_suffix("_at"), SETS, chip=form, **QUICK), expected)


def test_warnings_point_at_the_caller_and_notes_can_be_silenced(capsys):
    repeated = pd.concat([SCORES, SCORES[:5]])
    with pytest.warns(permsea.PermseaWarning, match="`duplicates") as caught:
        result = permsea.preranked(repeated, SETS, permutations=100, min_size=20)
    assert caught[0].filename == __file__
    assert {caught[0].message.code, "sets-left-out"} <= codes(result)
    assert "note: 44 of 150 sets left out" in capsys.readouterr().err
    permsea.preranked(SCORES, SETS, min_size=20, **QUICK)
    assert capsys.readouterr() == ("", "")


BAD_INPUT, BAD_TYPE = permsea.InputError, TypeError


@pytest.mark.parametrize(
    ("changed", "error", "message"),
    [
        ({"permutation": 5}, BAD_TYPE, "Did you mean 'permutations'"),
        ({"metric": "diff"}, BAD_TYPE, "unexpected keyword argument 'metric'"),
        ({"layer": "counts"}, BAD_INPUT, "only to AnnData"),
        ({"outdir": "run"}, BAD_TYPE, "Did you mean 'out'"),
        ({"compact": True}, BAD_INPUT, "Name one with `out`"),
        ({"permutations": 10.5}, BAD_INPUT, "whole number"),
        ({"permutations": 0}, BAD_INPUT, "`permutations=0` is not allowed"),
        ({"seed": -1}, BAD_INPUT, "`seed=-1`"),
        ({"weight": np.nan}, BAD_INPUT, "`weight=nan`"),
        ({"min_size": 600}, BAD_INPUT, "`min_size=600` is above `max_size=500`"),
        ({"alternative": "two_sided"}, BAD_INPUT, "two-sided, greater, less"),
        ({"strict": "no"}, BAD_INPUT, "false, true"),
        ({"device": "cuda"}, BAD_INPUT, "gpu"),
        ({"score_column": "t"}, BAD_INPUT, "only scores"),
        ({"ranks": SCORES.reset_index(drop=True)}, BAD_INPUT, "names no genes"),
        (
            {"ranks": SCORES.reset_index(drop=True).sample(2000, random_state=1)},
            BAD_INPUT,
            "no genes",
        ),
        ({"ranks": SCORES.to_numpy(), "genes": set(SCORES.index)}, BAD_TYPE, "order"),
        ({"ranks": SCORES.to_numpy()}, BAD_INPUT, "`genes`"),
        ({"ranks": SCORES.to_numpy(), "genes": ["a"]}, BAD_INPUT, "3,000 genes"),
        ({"ranks": SCORES[:0]}, BAD_INPUT, "empty"),
        ({"ranks": SCORES.astype(str)}, BAD_INPUT, "does not hold numbers"),
        ({"ranks": list(SCORES.index)}, BAD_INPUT, "pandas.Index"),
        ({"ranks": pd.DataFrame({"a": SCORES, "b": -SCORES})}, BAD_INPUT, "`all_columns`"),
        ({"ranks": set(SCORES.index)}, BAD_TYPE, "not set"),
        ({"ranks": "absent.rnk"}, BAD_INPUT, "absent.rnk: cannot open"),
        ({"sets": {"one": "TP53"}}, BAD_TYPE, "list of genes for 'one'"),
        ({"sets": GENE_SETS["SET001"]}, BAD_INPUT, "genes of one set"),
        ({"sets": {}}, BAD_INPUT, "empty"),
        ({"sets": {"other": ["TP53"]}}, BAD_INPUT, "TP53"),
    ],
)
def test_mistakes_are_explained_in_terms_of_arguments(changed, error, message):
    with pytest.raises(error, match=message) as caught:
        permsea.preranked(**{"ranks": SCORES, "sets": GENE_SETS} | QUICK | changed)
    assert "--" not in str(caught.value)


def test_a_member_that_counts_against_its_set_leads_from_the_other_end():
    genes = list(SCORES.sort_values().index)
    sets = {"signed": [*genes[-10:], *(f"{gene}-" for gene in genes[:10])]}
    result = permsea.preranked(SCORES, sets, **QUICK)
    assert set(result.leading_edge("signed")) == {*genes[:10], *genes[-10:]}
    assert result.curve("signed")["running_es"].max() == pytest.approx(result.table["es"][0])
