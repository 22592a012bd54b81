"""`permsea score`: its numbers, and the inputs that it reads and refuses."""

import gzip

import h5py
import numpy as np
import pytest
import scipy.stats
from cell_inputs import (
    atlas,
    aucell,
    gene_names,
    layers,
    same_bits,
    score,
    ssgsea,
    ucell,
    write_cell_ranger,
    write_frame,
    write_h5ad,
    write_matrix,
    write_matrix_market,
    write_sets,
    write_table,
)
from harness import ROOT, permsea, read_table

COUNTS = atlas()
GENES = gene_names(COUNTS.shape[1])
# Up and down members. The first is longer than a run of weights that need no widening.
MEMBERS = {
    "long": (np.arange(0, 600, 5), []),
    "short": (np.arange(1, 16), []),
    "signed": (np.arange(100, 130), np.arange(300, 320)),
}
SETS = {
    name: [GENES[g] + "+" * (len(down) > 0) for g in up] + [GENES[g] + "-" for g in down]
    for name, (up, down) in MEMBERS.items()
}
FLAGS = ["--max-rank", 300, "--permutations", 20]


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    """The sets, and what they score in COUNTS."""
    folder = tmp_path_factory.mktemp("base")
    sets = write_sets(folder, SETS)
    score(write_h5ad(folder / "cells.h5ad", COUNTS), sets, folder / "out", *FLAGS)
    return sets, layers(folder / "out")


@pytest.mark.parametrize(
    ("method", "oracle", "flag", "value", "tolerance"),
    [
        ("ucell", ucell, "--max-rank", 150, 1e-7),
        ("ucell", ucell, "--max-rank", 40000, 1e-7),
        ("aucell", aucell, "--max-rank", 100, 1e-7),
        ("ssgsea", ssgsea, "--weight", 0.25, 1e-4),
    ],
)
def test_scores_are_those_of_their_definitions(tmp_path, method, oracle, flag, value, tolerance):
    # Counts with ties, then values that are all distinct, some negative, and an empty cell.
    distinct = np.random.default_rng(2).normal(np.linspace(-1, 9, 600)[::-1], 1, (5, 600))
    if method == "ucell":
        distinct = np.abs(distinct)
    values = np.vstack([COUNTS[:35], distinct, np.zeros(600)])
    cells, sets = write_h5ad(tmp_path / "cells.h5ad", values), write_sets(tmp_path, SETS)
    done = score(cells, sets, tmp_path / "out", "--method", method, flag, value)
    assert "every value is 0 in 1 of 41 cells" in done.stderr

    def signed(cell, up, down):
        return oracle(cell, up, value) - (oracle(cell, down, value) if len(down) else 0)

    expected = np.array([[signed(cell, *parts) for parts in MEMBERS.values()] for cell in values])
    expected = expected.clip(min=0) if method == "ucell" else expected
    assert layers(tmp_path / "out")[0] == pytest.approx(expected, abs=tolerance)


def test_z_and_p_are_those_of_controls_from_the_same_bins(tmp_path):
    """NumPy draws its own controls, so the two agree within their sampling error."""
    cells, sets = write_h5ad(tmp_path / "cells.h5ad", COUNTS), write_sets(tmp_path, SETS)
    flags = ["--max-rank", 300, "--bins", 6, "--permutations", 4000]
    found = {}
    for side in ["greater", "less", "two-sided"]:
        score(cells, sets, tmp_path / side, *flags, "--alternative", side)
        found[side] = layers(tmp_path / side)

    random = np.random.default_rng(3)
    bins = (scipy.stats.rankdata(COUNTS.sum(axis=0), "min") - 1) * 6 // 600
    swaps = np.tile(np.arange(600), (4001, 1))
    for number in range(6):
        swaps[1:, bins == number] = random.permuted(swaps[1:, bins == number], axis=1)
    ranks = scipy.stats.rankdata(-COUNTS[:20], axis=1)
    weights = np.where(COUNTS[:20] == 0, 0, (300 - ranks).clip(min=0))

    def part(members):
        size = len(members)
        return weights[:, swaps[:, members]].sum(axis=2) / (size * 300 - size * (size + 1) / 2)

    for column, (up, down) in enumerate(MEMBERS.values()):
        own, drawn = np.split(part(up) - (part(down) if len(down) else 0), [1], axis=1)
        z = (own[:, 0] - drawn.mean(axis=1)) / drawn.std(axis=1)
        alone = part(up)
        z_up = (alone[:, 0] - alone[:, 1:].mean(axis=1)) / alone[:, 1:].std(axis=1)
        held_back = (z > 0) & (z_up <= 0)
        assert found["greater"][1, :20, column] == pytest.approx(z * ~held_back, abs=0.12)
        for side, beyond in [("greater", drawn >= own), ("less", drawn <= own)]:
            assert found[side][2, :20, column] == pytest.approx(
                np.where(held_back, 1, beyond.mean(axis=1)), abs=0.04
            )
    smaller = np.minimum(found["greater"][2], found["less"][2])
    assert found["two-sided"][2] == pytest.approx(np.minimum(2 * smaller, 1))


def test_p_values_of_random_sets_are_uniform_at_every_depth_and_never_zero(tmp_path):
    counts = atlas(96, 2000)
    counts[0, :40] += 50
    random = np.random.default_rng(4)
    sets = {f"R{i}": random.choice(gene_names(2000), 150, replace=False) for i in range(300)}
    sets = write_sets(tmp_path, {"A": gene_names(40), **sets})
    cells = write_h5ad(tmp_path / "cells.h5ad", counts)
    score(cells, sets, tmp_path / "out", "--permutations", 199)
    p = layers(tmp_path / "out")[2]
    assert p[0, 0] == p.min() == np.float32(1 / 200)
    for third in np.split(p[np.argsort(counts.sum(axis=1)), 1:], 3):
        assert np.mean(third <= 0.05) == pytest.approx(0.05, abs=0.012)
        assert np.mean(third <= 0.5) == pytest.approx(0.5, abs=0.03)


def unsorted_with_repeats(path):
    """Each value as two halves, with a cell's genes in descending order."""
    with h5py.File(write_h5ad(path, COUNTS), "a") as file:
        rows, columns = COUNTS[:, ::-1].nonzero()
        parts = {
            "data": np.repeat(COUNTS[rows, 599 - columns] / 2, 2),
            "indices": np.repeat(599 - columns, 2),
            "indptr": 2 * file["X/indptr"][:],
        }
        for name, array in parts.items():
            del file["X"][name]
            file["X"][name] = array
    return path


def packed(path):
    """With gzip, in small chunks, and with types that must be converted."""
    with h5py.File(write_h5ad(path, COUNTS), "a") as file:
        for name, kind, shuffle in [("data", "u2", False), ("indices", ">i8", True)]:
            array = file["X"].pop(name)[:].astype(kind)
            options = {"chunks": (999,), "compression": "gzip", "shuffle": shuffle}
            file["X"].create_dataset(name, data=array, **options)
    return path


WRITERS = {
    "gzip": packed,
    "csc": lambda path: write_h5ad(path, COUNTS, "csc_matrix"),
    "dense": lambda path: write_h5ad(path, COUNTS.astype("i2"), "dense"),
    "reversed genes": lambda path: write_h5ad(path, COUNTS[:, ::-1], genes=GENES[::-1]),
    "unsorted": unsorted_with_repeats,
    "10x version 2": lambda path: write_cell_ranger(path, COUNTS, 2),
    "10x version 3": lambda path: write_cell_ranger(path, COUNTS, 3),
    "matrix market": lambda path: write_matrix_market(path, COUNTS),
    "table": lambda path: write_table(path, COUNTS),
}


@pytest.mark.parametrize("form", WRITERS)
def test_every_format_gives_the_same_bits(tmp_path, base, form):
    sets, expected = base
    score(WRITERS[form](tmp_path / "cells"), sets, tmp_path / "out", *FLAGS)
    assert same_bits(layers(tmp_path / "out"), expected)
    assert [row["cell"] for row in read_table(tmp_path / "out/scores.tsv")][::149] == ["c0", "c149"]


def test_a_result_depends_neither_on_the_order_of_cells_nor_on_other_sets(tmp_path, base):
    cells = write_h5ad(tmp_path / "cells.h5ad", COUNTS[::-1])
    score(cells, write_sets(tmp_path, {"signed": SETS["signed"]}), tmp_path / "out", *FLAGS)
    assert same_bits(layers(tmp_path / "out")[:, ::-1], base[1][:, :, 2:])


def test_repeated_genes_are_merged_and_missing_values_count_as_zero(tmp_path, base):
    sets, expected = base
    parts = np.column_stack([COUNTS, COUNTS[:, :50] // 2])
    parts[:, :50] -= parts[:, 600:]
    parts[tuple(np.argwhere(parts[:, 50:600] == 0)[0] + [0, 50])] = np.nan
    table = write_table(tmp_path / "cells.tsv", parts, GENES + GENES[:50])
    done = score(table, sets, tmp_path / "out", *FLAGS, "--duplicates", "sum")
    assert "50 identifiers on more than one row" in done.stderr
    assert "1 missing value ranked last" in done.stderr
    assert same_bits(layers(tmp_path / "out"), expected)


@pytest.mark.parametrize("centred", [True, False])
@pytest.mark.parametrize("controls", [0, 20])
def test_scaled_data_is_refused_and_its_remedy_works(tmp_path, base, centred, controls):
    sets, expected = base
    logs = np.log1p(atlas(1100))
    scaled = (logs - centred * logs.mean(axis=0)) / logs.std(axis=0, ddof=1)
    cells = write_h5ad(tmp_path / "cells.h5ad", scaled.clip(max=10), "dense")
    with h5py.File(cells, "a") as file:
        write_frame(file, "raw/var", GENES[::-1])
        write_matrix(file, "raw/X", np.log1p(np.resize(COUNTS, logs.shape))[:, ::-1], "csr_matrix")
    flags = ["--max-rank", 300, "--permutations", controls]
    refusal = score(cells, sets, tmp_path / "out", *flags, status=2).stderr
    assert "look scaled" in refusal
    assert "--layer, from: raw" in refusal
    assert not (tmp_path / "out").exists()
    score(cells, sets, tmp_path / "as they are", *flags, "--values", "log")
    score(cells, sets, tmp_path / "out", *flags, "--layer", "raw")
    assert same_bits(layers(tmp_path / "out")[0, :150], expected[0])


def test_logarithms_that_are_mostly_negative_are_not_taken_for_scaled(tmp_path, base):
    flags = ["--method", "ssgsea", "--permutations", 0]
    for name, values in [("counts", COUNTS), ("logs", np.log(COUNTS + 0.01))]:
        score(write_h5ad(tmp_path / "cells.h5ad", values), base[0], tmp_path / name, *flags)
    assert same_bits(layers(tmp_path / "logs"), layers(tmp_path / "counts"))


def damaged(path, part, index, value):
    with h5py.File(write_h5ad(path, COUNTS), "a") as file:
        file["X"][part][index] = value
    return path


def edit_lines(file, edit):
    lines = gzip.decompress(file.read_bytes()).splitlines(keepends=True)
    file.write_bytes(gzip.compress(b"".join(edit(lines))))


def edited_market(path, edit, name="matrix.mtx.gz"):
    edit_lines(write_matrix_market(path, COUNTS) / name, edit)
    return path


def test_features_and_barcodes_may_be_quoted_padded_or_in_lower_case(tmp_path, base):
    def retyped(lines):
        first, second, *others = lines
        yield first.replace(b"Gene Expression", b"gene expression")
        yield second.replace(b"\t", b" \t ").replace(b"\n", b" \n")
        yield from (b'"' + line.strip().replace(b"\t", b'"\t"') + b'"\n' for line in others)

    folder = edited_market(tmp_path / "cells", retyped, "features.tsv.gz")
    edit_lines(folder / "barcodes.tsv.gz", retyped)
    score(folder, base[0], tmp_path / "out", *FLAGS)
    assert same_bits(layers(tmp_path / "out"), base[1])
    with h5py.File(tmp_path / "out/scores.h5ad") as file:
        assert list(file["obs/_index"].asstr()[:3]) == ["c0", "c1", "c2"]


def test_features_of_which_none_is_a_gene_are_ranked_with_a_warning(tmp_path, base):
    def retyped(lines):
        return [line.replace(b"Gene Expression", b"Peaks") for line in lines]

    folder = edited_market(tmp_path / "cells", retyped, "features.tsv.gz")
    done = score(folder, base[0], tmp_path / "out", *FLAGS, "--quiet")
    assert "all are ranked as genes. Their types are: Peaks, Antibody Capture" in done.stderr


@pytest.mark.parametrize(
    ("write", "flags", "message"),
    [
        (lambda p: damaged(p, "indices", 5, -1), [], "indices points outside the matrix"),
        (lambda p: damaged(p, "indptr", 5, 1), [], "indptr is not in ascending order"),
        (lambda p: damaged(p, "data", -1, np.inf), [], "number 150 has an infinite value"),
        (lambda p: edited_market(p, lambda text: text[:-1]), [], "may be cut short"),
        (lambda p: edited_market(p, lambda text: text[:2]), [], "ends before the line that gives"),
        (
            lambda p: edited_market(p, lambda text: [*text[:-1], b"CD3\tCD3"], "features.tsv.gz"),
            [],
            'feature 601, "CD3", has no type',
        ),
        (lambda p: edited_market(p, lambda text: [*text[:3], b"602 1 1"]), [], 'gz:4: "602 1 1'),
        (lambda p: write_h5ad(p, COUNTS), ["--group", "type"], "no column type for --group"),
        (lambda p: write_h5ad(p, COUNTS), ["--max-rank", 100], "long has 120 genes"),
        (lambda p: write_h5ad(p, COUNTS), ["--min-size", 121], "lower --min-size"),
    ],
)
def test_bad_input_is_refused_with_its_cause(tmp_path, base, write, flags, message):
    refusal = score(write(tmp_path / "cells"), base[0], tmp_path / "out", *flags, status=2).stderr
    assert message in refusal
    assert not (tmp_path / "out").exists()


def test_groups_are_summarised_and_kept_with_the_umap(tmp_path, base):
    sets, expected = base
    codes = (np.arange(150) % 4 - 1).astype("i1")
    umap = np.random.default_rng(5).normal(size=(150, 2)).astype("f4")
    more = {"obs/type/codes": codes, "obs/type/categories": [b"10", b"=B", b"9"]}
    cells = write_h5ad(tmp_path / "cells.h5ad", COUNTS, more={**more, "obsm/X_umap": umap})
    done = score(cells, sets, tmp_path / "out", *FLAGS, "--group", "type")
    assert "38 cells with no value of type" in done.stderr

    rows = [row for row in read_table(tmp_path / "out/groups.tsv") if row["set"] == "signed"]
    assert [row["group"] for row in rows] == ["9", "10", "'=B"]
    for row, code in zip(rows, [2, 0, 1], strict=True):
        own, z, p = expected[:, codes == code, 2]
        found = [row[name] for name in ["cells", "mean_score", "mean_z", "share_significant"]]
        means = [len(own), own.mean(), z.mean(), np.mean(p <= 0.05)]
        assert np.array(found, float) == pytest.approx(means, abs=1e-6)
    for layer, name in enumerate(["scores", "scores_z", "scores_pval"]):
        column = [row["long"] for row in read_table(tmp_path / f"out/{name}.tsv")]
        assert same_bits(np.array(column, "f4"), expected[layer, :, 0])
    with h5py.File(tmp_path / "out/scores.h5ad") as file:
        assert file.attrs["encoding-type"] == "anndata"
        assert list(file["var/size_down"]) == [0, 0, 20]
        assert list(file["obs/type/categories"].asstr()[:][file["obs/type/codes"][1:4]]) == [
            *["10", "=B", "9"]
        ]
        assert same_bits(file["obsm/X_umap"][:], umap)


def test_a_download_from_geo_is_read_by_its_ids_and_grouped_by_a_sheet(tmp_path, base):
    """Its files have a prefix, and the sheet lists only some of the cells."""
    folder = write_matrix_market(tmp_path / "geo", COUNTS)
    for file in list(folder.iterdir()):
        file.rename(folder / f"GSM1_{file.name}")
    sets = write_sets(tmp_path, {"long": [f"ENSG{gene[1:]}" for gene in SETS["long"]]})
    (tmp_path / "cells.csv").write_text("barcode,type\nc9,B\nc2,T\nc4,T\n")
    flags = [*FLAGS, "--samples", tmp_path / "cells.csv", "--group", "type"]
    done = score(folder / "GSM1_matrix.mtx.gz", sets, tmp_path / "out", *flags)
    assert "1 feature left out, as they are not genes: Antibody Capture" in done.stderr
    assert "147 cells with no value of type" in done.stderr
    scores = base[1][0, :, 0]
    means = [float(row["mean_score"]) for row in read_table(tmp_path / "out/groups.tsv")]
    assert means == pytest.approx([scores[9], scores[[2, 4]].mean()])


def test_samples_of_the_example_are_grouped_by_their_classes(tmp_path):
    files = ["--expression", ROOT / "inputs/expression.gct", "--sets", ROOT / "inputs/sets.gmt"]
    classes = ["--classes", ROOT / "inputs/classes.cls", "--group", "class"]
    assert "2 groups by class" in permsea("score", *files, *classes, "--check").stdout
    permsea("score", *files, *classes, "--method", "ssgsea", "--out", tmp_path, "--device", "cpu")
    z = {}
    for row in read_table(tmp_path / "groups.tsv"):
        z.setdefault(row["set"], []).append(float(row["mean_z"]))
    gaps = sorted(z, key=lambda name: -abs(z[name][0] - z[name][1]))
    assert set(gaps[:3]) <= {row["set"] for row in read_table(ROOT / "inputs/truth.tsv")}


def test_ucell_of_blood_cells_is_that_of_pyucell(tmp_path, shared):
    data = shared / "data"
    score(data / "pbmc3k.h5ad", data / "hallmark.gmt", tmp_path, "--permutations", 0)
    rows = read_table(tmp_path / "scores.tsv")
    for row, expected in zip(rows, read_table(shared / "reference/pbmc3k_ucell.tsv"), strict=False):
        assert row.pop("cell") == expected.pop("cell")
        assert {name: float(row[name]) for name in expected} == pytest.approx(
            {name: float(value) for name, value in expected.items()}, abs=1e-5
        )


def blood_cells(shared):
    with h5py.File(shared / "data/pbmc3k.h5ad") as file:
        parts = tuple(file["X"][part][:] for part in ["data", "indices", "indptr"])
        return scipy.sparse.csr_matrix(parts), list(file["var/_index"].asstr()[:])


def test_signatures_pick_out_b_cells_t_cells_and_monocytes(tmp_path, shared):
    """Cells are labelled by a marker that is in no signature."""
    signatures = {
        "B": ("CD79A", "MS4A1 CD79B BANK1 CD19 CD22 FCRLA TCL1A VPREB3"),
        "Monocyte": ("FCN1", "CD14 LYZ S100A8 S100A9 CST3 LST1 AIF1 CFD"),
        "T": ("CD3D", "CD3E CD3G CD2 LCK IL7R CD27 IL32 LAT"),
    }
    sets = write_sets(tmp_path, {name: genes.split() for name, (_, genes) in signatures.items()})
    score(shared / "data/pbmc3k.h5ad", sets, tmp_path / "out", "--min-size", 5)
    counts, genes = blood_cells(shared)
    marked = counts[:, [genes.index(marker) for marker, _ in signatures.values()]].toarray() >= 2
    _, z, p = layers(tmp_path / "out")[:, marked.sum(axis=1) == 1]
    kind = marked[marked.sum(axis=1) == 1].argmax(axis=1)
    for number in range(3):
        assert np.mean(z[kind == number].argmax(axis=1) == number) > 0.95
        assert np.mean(p[kind != number, number] <= 0.05) < 0.02


def test_matched_random_sets_are_not_found_in_shallow_or_deep_blood_cells(tmp_path, shared):
    """Each replaces the members of a hallmark set within 25 bins, as scanpy would."""
    counts, genes = blood_cells(shared)
    places = scipy.stats.rankdata(np.asarray(counts.sum(axis=0))[0], "min") - 1
    bins = dict(zip(genes, places * 25 // len(genes), strict=True))
    pools = {number: [gene for gene in genes if bins[gene] == number] for number in range(25)}
    random, sets = np.random.default_rng(6), {}
    for line in (shared / "data/hallmark.gmt").read_text().splitlines() * 4:
        own = [pools[bins[gene]] for gene in line.split("\t") if gene in bins]
        sets[f"R{len(sets)}"] = [pool[random.integers(len(pool))] for pool in own]
    sets = write_sets(tmp_path, sets)
    score(shared / "data/pbmc3k.h5ad", sets, tmp_path / "out", "--permutations", 199, "--no-report")
    for third in np.split(layers(tmp_path / "out")[2][np.argsort(counts.getnnz(axis=1))], 3):
        print(f"p <= 0.05: {np.mean(third <= 0.05):.1%}, p <= 0.5: {np.mean(third <= 0.5):.1%}")
        assert np.mean(third <= 0.05) == pytest.approx(0.05, abs=0.01)
        assert np.mean(third <= 0.5) == pytest.approx(0.5, abs=0.04)
