"""The installed C++ library, and the program on its own."""

import os
import re
import subprocess
from pathlib import Path

from harness import HAS_MPI, PERMSEA, PRERANKED, ROOT, permsea, read_table
from jobs import table, undisturbed


def output_of(*words):
    return subprocess.run(words, check=True, capture_output=True, text=True).stdout


def test_the_example_builds_against_a_moved_installation_and_agrees_with_the_program(tmp_path):
    output_of("cmake", "--install", Path(PERMSEA).parent, "--prefix", tmp_path / "first")
    prefix = (tmp_path / "first").rename(tmp_path / "moved")
    source = prefix / "share/doc/permsea/docs/example"
    output_of("cmake", "-S", source, "-B", tmp_path / "build", f"-DCMAKE_PREFIX_PATH={prefix}")
    output_of("cmake", "--build", tmp_path / "build")
    printed = output_of(tmp_path / "build/example")
    assert not re.search("libmpi|hdf5", output_of("ldd", tmp_path / "build/example"))

    (tmp_path / "a.rnk").write_text("".join(f"gene{i}\t{(499.5 - i) / 100}\n" for i in range(1000)))
    sets = {"near the top": range(0, 100, 5), "scattered": range(20, 1000, 50)}
    lines = ["\t".join([name, "na", *(f"gene{i}" for i in genes)]) for name, genes in sets.items()]
    (tmp_path / "a.gmt").write_text("\n".join(lines))
    files = ["--ranks", "a.rnk", "--sets", "a.gmt", "--out", "run"]
    permsea("preranked", *files, "--permutations", "20000", cwd=tmp_path)
    rows = read_table(tmp_path / "run/results.tsv")
    assert printed == "".join(
        f"{r['set']}\t{float(r['es']):g}\t{float(r['pval']):g}\n" for r in rows
    )

    drawn = subprocess.check_output(tmp_path / "build/job", cwd=tmp_path, text=True).strip()
    assert (tmp_path / drawn).read_bytes().startswith(b"%PDF")
    assert [row["es"] for row in read_table(tmp_path / "job/results.tsv")] == [
        r["es"] for r in rows
    ]


def test_the_manual_shows_the_example_as_it_is():
    for name in ("example", "job"):
        code = (ROOT / f"docs/example/{name}.cpp").read_text()
        assert code in (ROOT / "docs/library.md").read_text(encoding="utf-8")


def test_one_process_uses_threads_or_a_device_and_links_mpi_only_if_built_with_it(tmp_path):
    args = [*PRERANKED, "--permutations", "500"]
    permsea(*args, "--device", "opencl", "--out", tmp_path / "device")
    assert table(tmp_path / "device") == undisturbed(tmp_path / "cpu", *args, "--threads", "2")
    assert ("libmpi" in output_of("ldd", PERMSEA)) == HAS_MPI
    if not HAS_MPI:
        launched = os.environ | {"OMPI_COMM_WORLD_SIZE": "2"}
        assert "built without MPI" in permsea(*args, "--check", env=launched, status=2).stderr
