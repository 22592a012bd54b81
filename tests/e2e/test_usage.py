"""Flags, refusals, and what a second run does to a folder."""

import shutil

import h5py
import pytest
from harness import PHENOTYPE, PRERANKED, ROOT, SETS, permsea, results


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--permutations", "0"], "--permutations 0 is not allowed"),
        (["--permutations", "1.5"], "Give a whole number"),
        (["--seed", "-1"], "--seed"),
        (["--weight", "nan"], "--weight nan is not allowed"),
        (["--alternative", "up"], "Choose from: two-sided, greater, less"),
        (["--min-size", "30", "--max-size", "20"], "--min-size 30 is above --max-size 20"),
        (["--device", "tpu"], '"tpu" is not a device'),
        (["--device", "opencl:99"], "no usable device opencl:99"),
        (["--device", "none"], "leaves no rank"),
        (["--simd", "MMX"], 'cannot run "MMX"'),
        (["--kernel-shape", "keys=7"], '"keys=7" is not a setting'),
        (["--keep-null", "1e9", "--permutations", "1e9"], "Keep at most"),
        (["--no-such-flag"], "--no-such-flag"),
    ],
)
def test_a_bad_option_is_refused_and_nothing_is_written(tmp_path, flags, message):
    done = permsea(*PRERANKED, "--out", tmp_path / "out", *flags, status=2)
    assert message in done.stderr
    assert not (tmp_path / "out").exists()


def test_bad_input_gives_one_message_and_status_2_on_every_rank(tmp_path):
    ranks = tmp_path / "bad.rnk"
    ranks.write_text("A\t1\nB\t2\nC\t1.3.7\nD\t4\n")
    args = ["preranked", "--ranks", ranks, *SETS, "--out", tmp_path / "o"]
    done = permsea(*args, ranks=3, wrapper=["sh", "-c", '"$@"; echo status $?', "sh"])
    assert done.stdout.split("\n") == ["status 2"] * 3 + [""]
    assert done.stderr.count("error:") == 1
    assert "bad.rnk:3" in done.stderr


def test_an_unwritable_folder_is_refused_before_the_work(tmp_path):
    (tmp_path / "file").touch()
    done = permsea(*PRERANKED, "--permutations", "1e15", "--out", tmp_path / "file/out", status=2)
    assert "file/out" in done.stderr


def test_help_shows_groups_and_real_defaults():
    text = " ".join(permsea("preranked", "--help").stdout.split())
    for expected in ("Statistic:", "Output:", "10000", "two-sided", "--time-limit"):
        assert expected in text
    assert permsea("--version").stdout.startswith("permsea 0.")


def test_help_names_other_options_as_flags():
    assert "Without --figure, its" in permsea("report", "--help").stdout


def test_devices_says_what_each_rank_would_use():
    text = permsea("devices", "--device", "opencl,cpu", ranks=2).stdout
    assert "rank 1 on" in text
    assert ": opencl:0 " in text.split("would use")[1]
    assert ": cpu (" in text.split("would use")[1]


def test_a_config_file_sets_flags_and_the_command_line_wins(tmp_path):
    config = tmp_path / "run.toml"
    config.write_text("permutations = 321\nseed = 5\nno-refine = true\nthreads = 3\n")
    permsea(*PRERANKED, "--config", config, "--seed", "6", "--out", tmp_path / "a", ranks=2)
    flags = ["--permutations", "321", "--seed", "6", "--no-refine"]
    permsea(*PRERANKED, *flags, "--out", tmp_path / "b")
    assert results(tmp_path / "a") == results(tmp_path / "b")
    with h5py.File(tmp_path / "a/results.h5") as file:
        assert all(b"3 threads" in device for device in file["run/device"])
    config.write_text("permutatoins = 3\n")
    assert "permutatoins" in permsea(*PRERANKED, "--config", config, "--check", status=2).stderr


@pytest.mark.parametrize(
    ("args", "first", "second"),
    [(PRERANKED, 500, 2000), (PHENOTYPE, 200, 500), (PHENOTYPE, 10000, 10500)],
)
def test_an_extended_run_equals_one_done_at_once(tmp_path, args, first, second):
    args = [*args, "--no-report", "--keep-null", "300", *["--no-refine"] * (args is PHENOTYPE)]
    permsea(*args, "--permutations", first, "--out", tmp_path / "extended")
    permsea(*args, "--permutations", second, "--out", tmp_path / "extended", ranks=2)
    permsea(*args, "--permutations", second, "--out", tmp_path / "whole")
    assert results(tmp_path / "extended") == results(tmp_path / "whole")
    with (
        h5py.File(tmp_path / "extended/results.h5") as a,
        h5py.File(tmp_path / "whole/results.h5") as b,
    ):
        assert (a["null/scores"][()] == b["null/scores"][()]).all()
        # A phenotype run shorter than the pilot starts again.
        assert a["run/permutations"][()].sum() == (second if first == 200 else second - first)


def test_another_analysis_is_refused_until_overwrite(tmp_path):
    out = ["--out", tmp_path, "--no-report"]
    permsea(*PRERANKED, *out, "--seed", "11")
    before = results(tmp_path)
    assert (
        "--seed 11, but this run has --seed 12"
        in permsea(*PRERANKED, *out, "--seed", "12", status=2).stderr
    )
    assert (
        "more than"
        in permsea(*PRERANKED, *out, "--seed", "11", "--permutations", "9", status=2).stderr
    )
    (tmp_path / "checkpoint.h5").unlink()
    assert (
        "results.h5 was written with the subcommand" in permsea(*PHENOTYPE, *out, status=2).stderr
    )
    assert results(tmp_path) == before
    permsea(*PRERANKED, *out, "--seed", "12", "--overwrite")
    assert results(tmp_path) != before


def test_changed_input_is_not_resumed(tmp_path):
    ranks = tmp_path / "ranks.rnk"
    shutil.copy(ROOT / "inputs/ranks.rnk", ranks)
    args = ["preranked", "--ranks", ranks, *SETS, "--out", tmp_path / "o"]
    permsea(*args)
    ranks.write_text(ranks.read_text() + "NEW\t0.1\n")
    assert "other --ranks input" in permsea(*args, status=2).stderr
