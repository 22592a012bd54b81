"""permsea perturb, and models with many contrasts."""

import h5py
import numpy as np
import pytest
from cell_inputs import write_h5ad
from harness import permsea, read_table
from jobs import STOPPED
from scipy import stats

GENES, CONTROLS, LEVELS = 600, 600, 24
NAMES = [f"G{gene:03}" for gene in range(GENES)]
FLAGS = ["--perturbation", "target", "--control", "none", "--permutations", 500]


def cells(guide_effect=0.0):
    """A set's genes vary together. Lane 1 raises SET1, and has all of KO01. KO00 raises SET0."""
    rng = np.random.default_rng(1)
    sizes = rng.integers(15, 60, LEVELS)
    target = np.array(["none"] * CONTROLS + [f"KO{i:02}" for i in np.repeat(range(LEVELS), sizes)])
    lane = np.where(target == "KO01", 1, rng.integers(2, size=len(target)))
    guide = np.where(target == "none", np.arange(len(target)) % 20, 20)
    logs = rng.normal(0, 0.7, GENES) + rng.normal(0, 0.3, (len(target), 20)).repeat(30, axis=1)
    logs += rng.normal(0, guide_effect, (21, 20)).repeat(30, axis=1)[guide]
    logs[:, 30:60] += lane[:, None]
    logs[target == "KO00", :30] += 0.7
    obs = {"target": target, "lane": [f"L{i}" for i in lane], "guide": [f"g{i}" for i in guide]}
    return rng.poisson(np.exp(logs)), {name: np.array(column) for name, column in obs.items()}


def write_screen(folder, counts, obs):
    folder.mkdir(exist_ok=True)
    more = {f"obs/{name}": column.astype("S") for name, column in obs.items()}
    write_h5ad(folder / "cells.h5ad", counts, genes=NAMES, more=more)
    lines = ("\t".join([f"SET{i}", "", *NAMES[30 * i : 30 * i + 30]]) + "\n" for i in range(20))
    (folder / "sets.gmt").write_text("".join(lines))
    return ["perturb", "--expression", folder / "cells.h5ad", "--sets", folder / "sets.gmt", *FLAGS]


@pytest.fixture(scope="module")
def screen(tmp_path_factory):
    folder = tmp_path_factory.mktemp("screen")
    args = [*write_screen(folder, *cells()), "--batch", "lane", "--guide", "guide"]
    said = permsea(*args, "--out", folder / "out", "--device", "cpu").stderr
    return args, folder / "out", said


def table(folder):
    return (folder / "results.tsv").read_bytes()


def test_only_the_planted_set_beats_every_draw(screen):
    _, out, said = screen
    rows = read_table(out / "results.tsv")
    pvals, adjusted = (np.array([float(row[n]) for row in rows]) for n in ("pval", "padj_screen"))
    scaled = pvals * len(pvals) / stats.rankdata(pvals, "max")
    assert adjusted == pytest.approx([scaled[pvals >= p].min() for p in pvals], rel=1e-7)
    found = [(row["contrast"], row["set"]) for row in rows if row["n_extreme"] == "0"]
    assert found == [("KO00", "SET0")]
    assert np.mean(pvals <= 0.05) == pytest.approx(0.05, abs=0.025)
    assert "of 20 control guides" in said
    assert len(list(out.iterdir())) == 5


def test_a_list_is_the_z_of_its_cells_against_their_lanes_controls(screen):
    counts, obs = cells()
    depth, is_control = counts.sum(axis=1), obs["target"] == "none"
    logs = np.log1p(counts * (np.median(depth[is_control]) / depth)[:, None])
    for lane in ("L0", "L1"):
        own = obs["lane"] == lane
        logs[own] -= logs[own & is_control].mean(axis=0)
    expected = logs[obs["target"] == "KO01"].mean(axis=0) / logs[is_control].std(axis=0)
    cells_in, controls = np.sum(obs["target"] == "KO01"), np.sum(own & is_control)
    with h5py.File(screen[1] / "results.h5") as file:
        index = list(file["contrasts/name"].asstr()).index("KO01")
        own = slice(*file["ranking/offsets"][index : index + 2])
        z = file["ranking/t"][own][np.argsort(file["ranking/gene"][own])]
    assert z == pytest.approx(expected / np.sqrt(1 / cells_in + 1 / controls), rel=0.02, abs=0.02)


@pytest.mark.parametrize(
    ("flags", "ranks"), [(["--device", "opencl"], None), ([], 3), (["--keep-null", 1], 2)]
)
def test_one_answer_on_any_device_whether_draws_are_shared_or_not(screen, tmp_path, flags, ranks):
    permsea(*screen[0], *flags, "--out", tmp_path, ranks=ranks)
    assert table(tmp_path) == table(screen[1])


def test_the_order_of_the_cells_changes_nothing(screen, tmp_path):
    counts, obs = cells()
    order = np.random.default_rng(2).permutation(len(counts))
    args = write_screen(tmp_path, counts[order], {name: obs[name][order] for name in obs})
    permsea(*args, "--batch", "lane", "--guide", "guide", "--out", tmp_path / "out")
    assert table(tmp_path / "out") == table(screen[1])


def test_a_stopped_screen_resumes(screen, tmp_path):
    args = [*screen[0], "--out", tmp_path, "--threads", 1]
    permsea(*args, "--time-limit", 0.001, status=STOPPED)
    assert "resuming" in permsea(*args).stderr
    assert table(tmp_path) == table(screen[1])


def test_compact_results_have_the_same_significant_rows(screen, tmp_path):
    permsea(*screen[0], "--compact", "--out", tmp_path)
    full = read_table(screen[1] / "results.tsv")
    assert read_table(tmp_path / "results.tsv") == [r for r in full if float(r["padj"]) <= 0.05]


def test_a_screen_whose_control_guides_differ_is_not_passed(tmp_path):
    args = [*write_screen(tmp_path, *cells(0.3)), "--batch", "lane", "--guide", "guide"]
    args += ["--out", tmp_path / "out"]
    assert "--allow failed-controls" in permsea(*args, status=2).stderr
    assert not (tmp_path / "out/results.tsv").exists()
    assert "resuming" in permsea(*args, "--allow", "failed-controls").stderr
    assert '"isUnsound":true' in (tmp_path / "out/report.html").read_text()


def test_each_part_of_a_split_is_as_alone_and_small_levels_are_skipped(tmp_path):
    counts, obs = cells()
    said = permsea(*write_screen(tmp_path, counts, obs), "--split", "lane", "--out", tmp_path / "a")
    assert " is skipped: L0:KO" in said.stderr
    own = obs["lane"] == "L1"
    args = write_screen(tmp_path / "alone", counts[own], {name: obs[name][own] for name in obs})
    permsea(*args, "--out", tmp_path / "b")
    part = [row for row in read_table(tmp_path / "a/results.tsv") if row["split"] == "L1"]
    alone = read_table(tmp_path / "b/results.tsv")
    assert [(r["contrast"][3:], r["pval"]) for r in part] == [
        (r["contrast"], r["pval"]) for r in alone
    ]


def test_bad_input_is_named(tmp_path):
    counts, obs = cells()
    args = [*write_screen(tmp_path, counts, obs), "--check"]
    assert "commonest are: none" in permsea(*args, "--control", "NT", status=2).stderr
    assert "no column run for --batch" in permsea(*args, "--batch", "run", status=2).stderr
    assert (
        "not scaled"
        in permsea(*write_screen(tmp_path, counts - 0.5, obs), "--check", status=2).stderr
    )
    few = {name: column[550:] for name, column in obs.items()}
    assert (
        "few-controls"
        in permsea(*write_screen(tmp_path, counts[550:], few), "--check", status=2).stderr
    )


def test_a_model_with_many_contrasts_gives_each_what_it_gets_alone(tmp_path):
    counts, obs = cells()
    obs["half"] = np.arange(len(counts)) % 2
    args = ["model", *write_screen(tmp_path, counts, obs)[1:5], "--pseudobulk", "target,half"]
    args += ["--min-cells", 5, "--design", "~ target", "--reference", "target=none"]
    args += ["--permutations", 1500]
    said = permsea(*args, "--out", tmp_path / "all", ranks=2).stderr
    assert said.count("\n") < 30 and len(list((tmp_path / "all").iterdir())) == 6
    permsea(*args, "--contrast", "target:KO00:none", "--out", tmp_path / "one")
    for name in ("results.tsv", "genes.tsv"):
        rows = [r for r in read_table(tmp_path / "all" / name) if r["contrast"] == "KO00_vs_none"]
        without = [{key: r[key] for key in r if key != "padj_screen"} for r in rows]
        assert without == read_table(tmp_path / "one" / name)
    permsea(*args, "--compact", "--out", tmp_path / "compact")
    full = [r for r in read_table(tmp_path / "all/results.tsv") if float(r["padj"]) <= 0.05]
    assert read_table(tmp_path / "compact/results.tsv") == full != []
