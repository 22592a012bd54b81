"""Many lists in one run: their formats, their two kinds of results, and their checkpoint."""

import os
import re
import signal

import h5py
import numpy as np
import pytest
from harness import permsea, read_table
from jobs import PLAIN, STOPPED, start, table
from report_inputs import write_lines, write_sets
from scipy import sparse

LISTS = [f"drug {i:02}" for i in range(70)]
GENES = [f"G{i:04}" for i in range(2000)]
FEW = ["--permutations", 300, "--no-refine", "--min-size", 20]


class Screen:
    """Lists with zeros and missing scores, so that they test different sets. One is all zeros.
    They are large enough for a block to fill whole chunks of results.h5."""

    def __init__(self, folder):
        random = np.random.default_rng(1)
        sets = [random.choice(len(GENES), 18 + i % 9, replace=False) for i in range(700)]
        self.scores = random.normal(size=(len(LISTS), len(GENES)))
        for number, scores in enumerate(self.scores[::2]):
            scores[np.concatenate(sets[number : number + 24])] += 2
        self.scores = self.scores.astype(np.float32).astype(float)
        self.scores[random.random(self.scores.shape) < 0.05] = 0
        self.scores[::3, ::25] = np.nan
        self.scores[7] = 0
        named = {f"set {i:03}": [GENES[gene] for gene in genes] for i, genes in enumerate(sets)}
        self.sets = write_sets(folder, named)
        rows = [("gene", *LISTS), *zip(GENES, *self.scores.tolist(), strict=True)]
        self.args = [*self.of(write_lines(folder / "lists.tsv", rows)), "--all-columns"]
        self.full = folder / "full"
        self.said = permsea(*self.args, *FEW, *PLAIN, "--out", self.full).stderr

    def of(self, ranks):
        return ["preranked", "--ranks", ranks, "--sets", self.sets]


@pytest.fixture(scope="module")
def screen(tmp_path_factory):
    return Screen(tmp_path_factory.mktemp("screen"))


def datasets(folder):
    found = {}

    def add(path, item):
        if isinstance(item, h5py.Dataset) and not re.match("run|settings|integrity/attr", path):
            found[path] = item[()].tolist() if item.dtype == object else item[()].tobytes()

    with h5py.File(folder / "results.h5") as file:
        file.visititems(add)
    return found


def test_lists_dealt_whole_give_the_files_of_lists_worked_on_together(screen, tmp_path):
    # Kept null scores make the ranks share each list's permutations, and rank 0 do all the writing.
    permsea(*screen.args, *FEW, *PLAIN, "--keep-null", 1, "--out", tmp_path / "shared")
    expected = datasets(tmp_path / "shared")
    del expected["null/scores"]
    flags = ["--device", "none,cpu", "--threads", 2, "--no-report"]
    permsea(*screen.args, *FEW, *flags, "--out", tmp_path / "dealt", ranks=3)
    for folder in (screen.full, tmp_path / "dealt"):
        assert datasets(folder) == expected
        for name in ("results.tsv", "nes.tsv", "padj.tsv"):
            assert (folder / name).read_bytes() == (tmp_path / "shared" / name).read_bytes()
        assert not list(folder.glob("checkpoint*"))
    with h5py.File(tmp_path / "dealt/results.h5") as file:
        shares = file["run/permutations"][()]
    assert shares[0] == 0 and shares[1:].all() and shares.sum() == 69 * 300
    assert "drug 07 is skipped" in screen.said


def write_anndata(path, matrix, name="X", **storage):
    with h5py.File(path, "w") as file:
        for frame, names in (("obs", LISTS), ("var", GENES)):
            file.create_group(frame).attrs["_index"] = "_index"
            file[frame]["_index"] = names
        if not sparse.issparse(matrix):
            file.create_dataset(name, data=matrix, **storage)
            return
        file.create_group(name).attrs["encoding-type"] = f"{matrix.format}_matrix"
        for part in ("data", "indices", "indptr"):
            file[name][part] = getattr(matrix, part)


def write_gctx(path, scores):
    with h5py.File(path, "w") as file:
        file.create_dataset("0/DATA/0/matrix", data=scores, dtype="f4", chunks=(9, 100))
        file["0/META/COL/id"] = np.array([name.ljust(10) for name in LISTS], dtype="S")
        file["0/META/ROW/id"] = np.arange(len(GENES))
        file["0/META/ROW/symbol"] = np.array(GENES, dtype="S")


FORMATS = {
    "dense": (lambda path, x: write_anndata(path, x.astype("f4")), []),
    "packed layer": (
        lambda path, x: write_anndata(path, x, "layers/t", chunks=(16, 64), compression="gzip"),
        ["--layer", "t"],
    ),
    "CSR": (lambda path, x: write_anndata(path, sparse.csr_matrix(x)), []),
    "CSC": (lambda path, x: write_anndata(path, sparse.csc_matrix(x, dtype="f4")), []),
    "GCTX": (write_gctx, ["--id-column", "symbol"]),
}


@pytest.mark.parametrize("name", FORMATS)
def test_lists_in_hdf5_give_the_results_of_the_same_lists_as_text(screen, name, tmp_path):
    write, flags = FORMATS[name]
    write(tmp_path / "lists.h5", screen.scores)
    args = [*screen.of(tmp_path / "lists.h5"), *FEW, *PLAIN, *flags]
    permsea(*args, "--out", tmp_path / "all")
    assert table(tmp_path / "all") == table(screen.full)
    permsea(*args, "--score-column", "drug 66", "--out", tmp_path / "one")
    header, *lines = table(screen.full).splitlines()
    own = [line for line in lines if line.startswith(b"drug 66\t")]
    assert table(tmp_path / "one").splitlines() == [header, *own]


def test_a_matrix_that_does_not_fit_its_names_or_flags_is_refused(screen, tmp_path):
    path = tmp_path / "lists.gctx"

    def refusal(*flags):
        return permsea(*screen.of(path), "--check", *flags, status=2).stderr

    write_gctx(path, screen.scores[:, 1:])
    assert "a value for each pair of names" in refusal()
    write_gctx(path, screen.scores)
    assert "Choose from: id, symbol" in refusal("--id-column", "name")
    assert "only to AnnData" in refusal("--layer", "t")
    assert "names 0 lists" in refusal("--score-column", "drug 99")
    h5py.File(path, "w").close()
    assert "neither AnnData nor GCTX" in refusal()


def test_a_table_may_have_more_than_200000_lists(tmp_path):
    # So many values go through a file. Lists of one score are skipped, which keeps this quick.
    scores = np.random.default_rng(2).permutation(90).reshape(30, 3)
    sets = ["--sets", write_sets(tmp_path, {"some": GENES[:30:2]}), "--all-columns", *PLAIN]
    for name, padding in (("wide", 100_000), ("narrow", 0)):
        heads = ["\t".join(f"{side}{i}" for i in range(padding)) for side in "xy"]
        ones = "\t".join("1" * padding)
        rows = [("gene", "a", heads[0], "b", heads[1], "c")]
        rows += [(g, a, ones, b, ones, c) for g, (a, b, c) in zip(GENES, scores, strict=False)]
        ranks = write_lines(tmp_path / "lists.tsv", [[c for c in row if c != ""] for row in rows])
        permsea("preranked", "--ranks", ranks, *sets, "--out", tmp_path / name)
    assert len(read_table(tmp_path / "wide/results.tsv")) == 3
    assert table(tmp_path / "wide") == table(tmp_path / "narrow")


def test_compact_results_hold_the_numbers_of_full_ones(screen, tmp_path):
    args = [*screen.args, *FEW[2:], "--permutations", 3000, *PLAIN, "--out", tmp_path]
    permsea(*args)
    rows = read_table(tmp_path / "results.tsv")
    with h5py.File(tmp_path / "results.h5") as file:
        full = {name: column[()] for name, column in file["results"].items()}
        lists = np.repeat(np.arange(69), np.diff(file["contrasts/row_offsets"]).astype(int))

    assert "--compact" in permsea(*args, "--compact", status=2).stderr
    permsea(*args, "--compact", "--overwrite")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["results.h5", "results.tsv"]
    significant = [row for row in rows if float(row["padj"]) <= 0.05]
    assert len(significant) > 20
    assert read_table(tmp_path / "results.tsv") == significant
    with h5py.File(tmp_path / "results.h5") as file:
        sets = file["matrix/set"][()]
        assert sets.tolist() == sorted(set(full["set_index"]))
        for name in ("es", "nes", "pval", "padj"):
            expected = np.full((69, len(sets)), np.nan)
            expected[lists, np.searchsorted(sets, full["set_index"])] = full[name]
            assert np.isnan(expected).any()
            np.testing.assert_array_equal(file["matrix"][name], expected)
    assert "--score-column" in permsea("report", tmp_path, "--top", 1, status=2).stderr


def test_compact_results_may_have_no_significant_set(screen, tmp_path):
    few = ["--permutations", 10, "--no-refine"]
    permsea(*screen.args, *few, "--compact", "--device", "cpu", "--out", tmp_path)
    assert read_table(tmp_path / "results.tsv") == []
    assert '"listsWithFindings":0' in (tmp_path / "report.html").read_text()


def finished(messages):
    said = re.search(r"(\d+) of 69 lists are finished", messages)
    return int(said[1]) if said else 0


def test_a_stopped_screen_resumes_at_its_first_unfinished_list(screen, tmp_path):
    args = [*screen.args, *FEW, *PLAIN, "--out", tmp_path]
    journal = tmp_path / "checkpoint.screen"
    permsea(*args, "--time-limit", 0.001, status=STOPPED)
    assert not (tmp_path / "results.tsv").exists()
    kept = journal.read_bytes()
    assert "--seed 1" in permsea(*args, "--seed", 2, status=2).stderr
    assert journal.read_bytes() == kept

    journal.write_bytes(kept + kept[-500:])  # as a crash may leave it
    said = permsea(*args, "--overwrite", ranks=2).stderr
    assert "500 bytes" in said and 0 < finished(said) < 69
    assert datasets(tmp_path) == datasets(screen.full) and table(tmp_path) == table(screen.full)
    with h5py.File(tmp_path / "results.h5") as file:
        assert file["run/permutations"][()].sum() == (69 - finished(said)) * 300
    assert not journal.exists()


def test_a_damaged_block_of_the_checkpoint_is_done_again(screen, tmp_path):
    args = [*screen.args, *FEW, *PLAIN, "--out", tmp_path]
    journal = tmp_path / "checkpoint.screen"
    journal.write_text("a file of the user's")
    assert "--overwrite" in permsea(*args, status=2).stderr
    permsea(*args, "--overwrite", "--time-limit", 0.001, status=STOPPED)
    damaged = bytearray(journal.read_bytes())
    damaged[5000] ^= 1
    journal.write_bytes(damaged)
    said = permsea(*args).stderr
    assert "done again" in said and finished(said) == 0
    assert table(tmp_path) == table(screen.full)


def test_a_signal_to_any_rank_stops_a_screen(screen, tmp_path):
    args = [*screen.args, "--permutations", 50_000, "--no-refine", *PLAIN, "--out", tmp_path]
    with start(*args, ranks=2) as job:
        job.wait_for((tmp_path / "checkpoint.screen").exists)
        os.kill(job.ranks()[1], signal.SIGUSR1)
        assert job.status() == STOPPED
        assert job.said.count("stopped on a signal") == 1
