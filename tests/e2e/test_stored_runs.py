"""What an earlier build stored still opens and resumes. If this fails, users' files do too."""

import re
import shutil

import pytest
import stored_runs
from harness import PHENOTYPE, PRERANKED, ROOT, permsea
from jobs import PLAIN, resumed_from, table, undisturbed


@pytest.mark.parametrize("analysis", [PRERANKED, PHENOTYPE], ids=lambda args: args[0])
def test_a_checkpoint_of_format_1_resumes_to_todays_results(analysis, tmp_path):
    args = [*analysis, "--max-size", "22", "--keep-null", "3", "--permutations", "14000"]
    shutil.copy(ROOT / f"tests/fixtures/checkpoint-{args[0]}.h5", tmp_path / "checkpoint.h5")
    assert 10_000 < resumed_from(permsea(*args, *PLAIN, "--out", tmp_path).stderr) < 14_000
    assert table(tmp_path) == undisturbed(tmp_path / "alone", *args)


@pytest.fixture(scope="module", params=["format-2", "format-3"])
def stored(tmp_path_factory, request):
    folder = tmp_path_factory.mktemp(request.param, numbered=False)
    shutil.unpack_archive(ROOT / f"tests/fixtures/{request.param}.tar.xz", folder)
    stored_runs.write_inputs(folder)
    return folder


@pytest.mark.parametrize("name", stored_runs.STOPPED_RUNS)
def test_a_stopped_run_resumes_to_todays_results(name, stored, tmp_path):
    words = stored_runs.STOPPED_RUNS[name]
    said = stored_runs.run(words, stored, name).stderr
    went_on = re.search(r"resuming.* [1-9][\d,]* (permutations|of)|[1-9][\d,]* of .* are", said)
    is_corrected = stored.name == "format-2" and name in ("model", "screen", "compact")
    assert (bool(went_on), "work is done again" in said) == (not is_corrected, is_corrected), said
    stored_runs.run(words, stored, tmp_path)
    tables = {path.name: path.read_bytes() for path in tmp_path.glob("*.tsv")}
    assert tables and tables == {p.name: p.read_bytes() for p in (stored / name).glob("*.tsv")}


@pytest.mark.parametrize("name", stored_runs.FINISHED_RUNS)
def test_a_finished_run_gives_its_report(name, stored):
    permsea("report", stored / name)
    assert "SET1" in (stored / name / "report.html").read_text(encoding="utf-8")
