import pickle
import shutil
import subprocess

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

import permsea
import support
from support import INSTALLED, QUICK, RANKS, ROOT, SETS, assert_same, command, stored

SCORES = support.scores()
FILES = {"results.tsv", "results.h5", "nes.tsv", "padj.tsv", "report.html"}


@pytest.fixture
def result():
    return permsea.preranked(SCORES, support.sets(), keep_null=200, **QUICK)


def names(folder):
    return {file.name for file in folder.iterdir()}


def test_a_saved_folder_is_the_commands(result, tmp_path):
    ours, theirs = result.save(tmp_path / "new/ours"), tmp_path / "theirs"
    assert_same(result, command(theirs, "preranked", ranks=RANKS, sets=SETS))
    assert names(ours) == FILES
    for table in ("results.tsv", "nes.tsv", "padj.tsv"):
        assert (ours / table).read_bytes() == (theirs / table).read_bytes()
    subprocess.run([INSTALLED, "report", ours, "--top", "1", "--export", "fgsea"], check=True)
    assert len(list(ours.rglob("*.svg"))) == 1
    # The command cannot know that the folder's data are its own, so it must leave them be.
    with pytest.raises(subprocess.CalledProcessError):
        command(ours, "preranked", ranks=RANKS, sets=SETS, keep_null=200)


def test_loaded_and_unpickled_results_are_whole(tmp_path):
    result = permsea.preranked({"up": SCORES, "down": -SCORES[99:]}, SETS, keep_null=50, **QUICK)
    loaded = permsea.load(result.save(tmp_path / "first"))
    copies = [loaded, pickle.loads(pickle.dumps(result)), pickle.loads(pickle.dumps(loaded))]
    for number, copy in enumerate(copies):
        pd.testing.assert_frame_equal(copy.table, result.table, check_exact=True)
        assert copy.curve("SET007", "down").equals(result.curve("SET007", "down"))
        assert (copy.null_scores("SET007", "down") == result.null_scores("SET007", "down")).all()
        assert [n.code for n in copy.notices] == [n.code for n in result.notices]
        assert_same(result, stored(copy.save(tmp_path / str(number))))
        assert names(tmp_path / str(number)) == FILES
    assert (
        permsea.load(tmp_path / "first", contrast="down").ranking().equals(result.ranking("down"))
    )
    with pytest.raises(permsea.InputError, match="Choose from: up, down"):
        permsea.load(tmp_path / "first", contrast="sideways")
    result.save(tmp_path / "first", overwrite=True)
    with pytest.raises(permsea.InputError, match="has changed"):
        loaded.save(tmp_path / "late")


def test_a_folder_of_the_first_release_opens():
    result = permsea.load(ROOT / "tests/fixtures/format-1")
    best = result.table.iloc[0]
    with support.h5py.File(ROOT / "tests/fixtures/format-1/results.h5") as file:
        assert list(result.table["leading_edge"]) == list(file["results/leading_edge"].asstr())
        np.testing.assert_array_equal(result.table["pval"], file["results/pval"])
    assert best["es"] in result.curve(best["set"], best["contrast"])["running_es"].to_numpy()


def test_a_compact_screen_opens_with_its_significant_rows_and_whole_matrices(tmp_path):
    lists = pd.DataFrame({"up": SCORES, "noise": SCORES.sample(frac=1, random_state=1).to_numpy()})
    lists.assign(down=-SCORES).to_csv(tmp_path / "lists.csv")
    options = {"ranks": tmp_path / "lists.csv", "sets": SETS, "all_columns": True}
    expected = command(tmp_path / "run", "preranked", compact=True, **options)
    compact, full = permsea.load(tmp_path / "run"), permsea.preranked(**options, **QUICK)
    assert_same(compact, expected)
    assert_same(compact, stored(compact.save(tmp_path / "copy")))
    pd.testing.assert_frame_equal(compact.matrix("padj"), full.matrix("padj"), check_exact=True)
    some = permsea.load(tmp_path / "run", contrast=["down", "up"])
    assert some.matrix().equals(full.matrix()[["down", "up"]])
    best = some.table["set"][0]
    assert some.leading_edge(best, "down") == full.leading_edge(best, "down")
    with pytest.raises(permsea.InputError, match="compact"):
        some.plot(best, "down")


def test_what_is_no_run_folder_is_refused(result, tmp_path):
    with pytest.raises(permsea.InputError, match="there is no results.h5"):
        permsea.load(tmp_path)
    file = result.save(tmp_path) / "results.h5"
    file.write_bytes(file.read_bytes()[:9999])
    with pytest.raises(permsea.InputError, match="results.h5"):
        permsea.load(tmp_path)


@pytest.mark.parametrize("name", ["results.tsv", "report.html", "checkpoint.h5"])
def test_saving_replaces_nothing_unasked(name, result, tmp_path):
    (tmp_path / name).write_text("mine")
    with pytest.raises(permsea.InputError, match="overwrite=True"):
        result.save(tmp_path)
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == {name: "mine"}


def test_overwriting_clears_the_old_run_and_spares_the_rest(result, tmp_path):
    command(tmp_path, "preranked", ranks=RANKS, sets=SETS, seed=9)
    subprocess.run([INSTALLED, "report", tmp_path, "--top", "1"], check=True)
    (tmp_path / "genes.tsv").write_text("mine")
    result.save(tmp_path, overwrite=True, report=False)
    assert names(tmp_path) == FILES - {"report.html"} | {"genes.tsv"}
    assert_same(result, stored(tmp_path))
    shutil.copy(RANKS, tmp_path / "nes.tsv")
    with pytest.raises(permsea.InputError, match="is an input"):
        permsea.preranked(tmp_path / "nes.tsv", SETS, **QUICK).save(tmp_path, overwrite=True)


def test_the_curve_is_the_one_worked_out_by_hand():
    scores = pd.Series([3, 2, 1, -1, -2], list("abcde"))
    result = permsea.preranked(scores, {"s": list("ac")}, min_size=2, **QUICK)
    curve = result.curve("s")
    np.testing.assert_allclose(curve["running_es"], [3 / 4, 5 / 12, 2 / 3, 1 / 3, 0])
    assert list(curve["gene"][curve["in_set"]]) == ["a", "c"]
    assert list(curve["gene"][curve["in_leading_edge"]]) == ["a"]


def test_the_methods_agree_with_the_table_even_once_it_is_cut(result):
    rows = result.table.copy()[::15]
    result.table.drop(index=rows.index, columns="es", inplace=True)
    for row in rows.itertuples():
        running = result.curve(row.set)["running_es"]
        assert (running.max() if row.es > 0 else running.min()) == row.es
        assert ",".join(result.leading_edge(row.set)) == row.leading_edge
        assert (np.sign(result.null_scores(row.set)) == np.sign(row.es)).sum() == row.n_same_sign
    with pytest.raises(permsea.InputError, match="Did you mean: SET007"):
        result.plot("set007")


def test_figures_draw_the_results_numbers_and_any_name(tmp_path):
    odd = r"costs $5 \nosuch{ <b>$"
    sets = support.sets()
    result = permsea.preranked(SCORES.rename(odd), {odd: sets.pop("SET001")} | sets, **QUICK)
    figures = [result.plot(odd), result.plot([odd, "SET002"]), result.plot_top(5)]
    drawn = figures[1].axes[0].lines[-1].get_ydata()[1:]
    np.testing.assert_array_equal(drawn, result.curve("SET002")["running_es"])
    bars = [bar.get_width() for bar in figures[2].axes[0].patches]
    assert bars == sorted(result.best(5)["nes"])
    for figure in figures:
        figure.savefig(tmp_path / "figure.png", dpi=30)
        plt.close(figure)
    assert odd in repr(result) and result.table["set"][0] in repr(result)
    assert "<b>" not in result._repr_html_()


def test_the_best_sets_are_the_commands_and_are_judged_by_padj_robust(tmp_path):
    wide = (3 * SCORES).rename("t")
    wide.to_csv(tmp_path / "ranks.tsv", sep="\t", index_label="gene")
    result = permsea.preranked(wide, SETS, quiet=True)
    flags = ["--ranks", tmp_path / "ranks.tsv", "--sets", SETS, "--out", tmp_path]
    printed = subprocess.check_output([support.PROGRAM, "preranked", *flags], text=True)
    shown = [line.split()[-1] for line in printed.splitlines()[1:]]
    assert list(result.best()["set"]) == list(permsea.load(tmp_path).best()["set"]) == shown
    assert [line.split()[0] for line in repr(result).splitlines()[3:13]] == shown
    drawn = result.plot_top(4).axes[0]
    assert {label.get_text() for label in drawn.get_yticklabels()} == set(shown[:4])
    assert "padj_robust ≤ 0.05" in drawn.get_title()
    significant = (result.table["padj_robust"] <= 0.05).sum()
    assert significant > 0 and f"; {significant} of those are significant" in repr(result)
