import tracemalloc

import anndata
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import permsea
import support
from support import CLASSES, EXPRESSION, QUICK, SETS, assert_same, codes, command, read_table

VALUES, LABELS = support.expression(), support.labels()
NAMED = pd.Series(LABELS, VALUES.columns, name="condition")
SHEET = NAMED.to_frame().assign(donor=[*range(10)] * 2, age=np.linspace(20.1, 71.3, 20) % 17 + 30)
COUNTS = np.exp2(VALUES + 3).round().astype("int32")
DESIGN = {"design": "~ factor(donor) + age + condition"}


@pytest.fixture(scope="module")
def expected(tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    return command(folder, "phenotype", expression=EXPRESSION, classes=CLASSES, sets=SETS)


FORMS = {
    "paths": (EXPRESSION, CLASSES, {}),
    "path and list": (EXPRESSION, LABELS, {}),
    "path and series": (EXPRESSION, NAMED[::-1], {}),
    "frame and path": (VALUES, CLASSES, {}),
    "array of labels": (VALUES, np.array(LABELS), {}),
    "categorical": (VALUES, pd.Categorical(LABELS, ["B", "unused", "A"]), {}),
    "dict": (VALUES, NAMED[::-1].to_dict(), {}),
    "sheet": (VALUES, SHEET.sample(frac=1, random_state=1), {}),
    "sheet with names in a column": (VALUES, SHEET.reset_index()[::-1], {}),
    "sheet in order": (VALUES, SHEET.reset_index(drop=True), {}),
    "samples in rows": (VALUES.T, NAMED, {}),
    "numbered rows": (VALUES.T.reset_index(drop=True), pd.Series(LABELS)[::-1], {}),
    "genes in a column": (read_table(EXPRESSION, skiprows=2), LABELS, {}),
    "nullable": (VALUES.convert_dtypes(), LABELS, {}),
    "objects": (VALUES.astype(object), LABELS, {}),
    "C array": (np.ascontiguousarray(VALUES), NAMED, {"genes": VALUES.index}),
    "turned array": (np.ascontiguousarray(VALUES.T), LABELS, {"genes": VALUES.index}),
    "strided": (np.repeat(VALUES.to_numpy(), 2, axis=1)[:, ::2], LABELS, {"genes": VALUES.index}),
    "csr": (sparse.csr_array(VALUES), LABELS, {"genes": VALUES.index}),
    "csc": (sparse.csc_matrix(VALUES), SHEET, {"genes": VALUES.index}),
    "anndata": (anndata.AnnData(VALUES.T, SHEET), "condition", {}),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_an_experiment_gives_the_commands_numbers(form, expected):
    values, classes, options = FORMS[form]
    assert_same(permsea.phenotype(values, classes, SETS, **options, **QUICK), expected)


@pytest.mark.parametrize(
    "options",
    [
        {"class_column": "condition", "blocks": "donor", "contrast": "B:A", "metric": "ttest"},
        {"class_column": "age", "metric": "spearman", "null": "genes"},
    ],
)
def test_a_sheet_and_missing_values_are_read_as_their_files_are(options, tmp_path):
    values = VALUES.mask(np.random.default_rng(1).random(VALUES.shape) < 0.01)
    values.to_csv(tmp_path / "values.csv")
    SHEET[1:].to_csv(tmp_path / "sheet.csv")
    files = {"expression": tmp_path / "values.csv", "classes": tmp_path / "sheet.csv"}
    expected = command(tmp_path, "phenotype", sets=SETS, **files, **options)
    with pytest.warns(permsea.PermseaWarning, match="1 sample of the expression matrix left out"):
        assert_same(permsea.phenotype(values, SHEET[1:], SETS, **options, **QUICK), expected)


def test_samples_that_are_numbered_are_still_matched_by_name(expected):
    mixed = VALUES.set_axis(range(20), axis=1).sample(frac=1, axis=1, random_state=1)
    result = permsea.phenotype(mixed, pd.Series(LABELS), SETS, contrast="A:B", **QUICK)
    np.testing.assert_allclose(np.sort(result.table["es"]), np.sort(expected["es"]))


def test_a_model_gives_the_commands_sets_and_genes(tmp_path):
    COUNTS.to_csv(tmp_path / "counts.csv")
    SHEET.to_csv(tmp_path / "sheet.csv")
    files = {"expression": tmp_path / "counts.csv", "samples": tmp_path / "sheet.csv"}
    expected = command(tmp_path, "model", sets=SETS, **files, **DESIGN)
    for counts in (COUNTS, COUNTS.T.astype("uint32"), COUNTS.astype("Int64")):
        result = permsea.model(counts, SHEET, SETS, **DESIGN, **QUICK)
        assert_same(result, expected)
    genes = read_table(tmp_path / "genes.tsv")
    pd.testing.assert_frame_equal(result.genes, genes, rtol=1e-8, atol=0)
    pd.testing.assert_frame_equal(permsea.load(tmp_path).genes, result.genes, check_exact=True)


def test_categories_are_classes_and_the_first_is_the_reference():
    usual = permsea.model(COUNTS, SHEET, SETS, **DESIGN, **QUICK)
    sheet = SHEET.astype({"donor": "category", "condition": pd.CategoricalDtype(["B", "A"])})
    reversed_ = permsea.model(COUNTS, sheet, SETS, design="~ donor + age + condition", **QUICK)
    np.testing.assert_allclose(reversed_.ranking().sort_index(), -usual.ranking().sort_index())


def test_a_design_matrix_equals_its_formula():
    usual = permsea.model(COUNTS, SHEET, SETS, design="~ condition", **QUICK)
    matrix = pd.DataFrame({"one": 1.0, "B": NAMED == "B"})
    for form in (matrix[::-1], matrix.reset_index(drop=True)):
        result = permsea.model(COUNTS, SETS, design_matrix=form, contrast="B", **QUICK)
        np.testing.assert_allclose(result.ranking(), usual.ranking())


def cells(layout):
    rng = np.random.default_rng(1)
    sample = rng.integers(8, size=400)
    counts = rng.poisson(COUNTS.to_numpy().T[sample + 6, :1500] / 400).astype("float32")
    obs = pd.DataFrame(
        {
            "donor": sample % 4,
            "condition": np.where(sample < 4, "well", "sick"),
            "dose": (sample**2 / 10).astype("float32"),
            "type": pd.Categorical(rng.choice(["T", "B cell", None], 400, p=[0.49, 0.49, 0.02])),
            "depth": counts.sum(axis=1),
        },
        index=[f"cell{number}" for number in range(400)],
    )
    var = pd.DataFrame({"symbol": VALUES.index[:1500]}, [f"id{number}" for number in range(1500)])
    return anndata.AnnData(np.log1p(counts), obs, var, layers={"counts": layout(counts)})


BY_SAMPLE = {"pseudobulk": "donor,condition", "split": "type", "id_column": "symbol"}
BY_SAMPLE |= {"design": "~ dose + condition"}


@pytest.mark.parametrize("layout", [np.asfortranarray, sparse.csr_matrix, sparse.csc_matrix])
def test_pseudobulk_in_memory_equals_that_of_the_file(layout, tmp_path):
    adata, file = cells(layout)[5:], tmp_path / "cells.h5ad"
    adata.copy().write_h5ad(file)
    options = BY_SAMPLE | {"layer": "counts"}
    expected = command(tmp_path, "model", expression=file, sets=SETS, **options)
    for form in (adata, file, anndata.read_h5ad(file, backed="r")):
        result = permsea.model(form, SETS, **options, **QUICK)
        assert_same(result, expected)
        assert {"layer", "pseudobulk", "unlabelled-cells"} <= codes(result)
    with pytest.raises(permsea.InputError, match="(?s)logarithms.*`layer`, from: counts"):
        permsea.model(adata, SETS, **BY_SAMPLE, **QUICK)


def test_raw_has_its_own_genes(expected):
    adata = anndata.AnnData(VALUES.T, SHEET)
    adata.raw = adata
    assert_same(permsea.phenotype(adata[:, :99], SETS, layer="raw", **QUICK), expected)


@pytest.mark.parametrize("wrap", [pd.DataFrame, lambda frame: anndata.AnnData(frame.T)])
def test_python_makes_no_copy_of_a_matrix(wrap):
    frame = pd.concat([COUNTS] * 20, axis=1, ignore_index=True).add_prefix("s")
    given = wrap(frame)
    tracemalloc.start()
    permsea.phenotype(given, LABELS * 20, SETS, permutations=1, allow="copied-samples", quiet=True)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < frame.to_numpy().nbytes / 2


def broken():
    matrix = sparse.csr_matrix(VALUES)
    matrix.indices[5] = 20
    return matrix


@pytest.mark.parametrize(
    ("values", "classes", "options", "message"),
    [
        (VALUES, LABELS[1:], {}, "describes 19 samples, but expression has 20"),
        (VALUES, NAMED.rename({"A01": "A1"}), {}, "no row for"),
        (VALUES.reset_index(drop=True), LABELS, {}, "names no genes"),
        (VALUES, LABELS, {"layer": "counts"}, "only to AnnData"),
        (VALUES, LABELS, {"id_column": "symbol"}, "not a column"),
        (VALUES, SHEET, {"class_column": "age", "metric": "diff"}, '`metric="diff"`'),
        (VALUES.replace(VALUES.iloc[0, 0], np.inf), LABELS, {}, "value inf in sample A01"),
        (broken(), LABELS, {"genes": VALUES.index}, "sparse matrix"),
    ],
)
def test_an_experiment_that_does_not_fit_together_is_refused(values, classes, options, message):
    with pytest.raises(permsea.InputError, match=message):
        permsea.phenotype(values, classes, SETS, **options, **QUICK)


def test_airway_from_pandas_with_a_chip_file_equals_the_command(shared, tmp_path):
    counts, sheet = shared / "data/airway_counts.csv.gz", shared / "data/airway_samples.csv"
    options = {"sets": shared / "data/hallmark.gmt", "chip": shared / "data/ensembl.chip.gz"}
    options["design"] = "~ celltype + dex"
    expected = command(tmp_path, "model", expression=counts, samples=sheet, **options)
    assert_same(
        permsea.model(pd.read_csv(counts), pd.read_csv(sheet), **options, **QUICK), expected
    )


def test_a_data_frame_has_the_samples_that_its_file_would():
    annotated = VALUES.assign(Length=1000, Start=range(len(VALUES)))
    plain = permsea.score(VALUES, SETS, permutations=0, quiet=True).score
    assert permsea.score(annotated, SETS, permutations=0, quiet=True).score.equals(plain)
    with_word = VALUES.astype({VALUES.columns[3]: object})
    with_word.iloc[5, 3] = "low"
    with pytest.raises(permsea.InputError, match='"low"'):
        permsea.score(with_word, SETS, permutations=0, quiet=True)
