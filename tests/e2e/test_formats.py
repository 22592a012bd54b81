"""Zarr, HDF5's other filters, several files, quantifications and GTF. Python's tests add the files
that anndata itself writes."""

import gzip
import os
import random

import h5py
import numpy as np
import pytest
from cell_inputs import (
    atlas,
    gene_names,
    layers,
    same_bits,
    score,
    write_cell_ranger,
    write_h5ad,
    write_sets,
)
from harness import permsea, read_table
from test_damage import TRIALS, damaged

GENES = gene_names(600)
SETS = {"first": GENES[:30], "second": GENES[100:140]}


def scores(folder, *expression, flags=()):
    files = ["--expression", *expression, "--sets", write_sets(folder, SETS), "--overwrite"]
    permsea(
        "score", *files, *flags, "--device", "cpu", "--permutations", 20, "--out", folder / "out"
    )
    return layers(folder / "out")


def test_several_files_are_one_with_their_shared_genes(tmp_path):
    values = atlas(150, 600)
    expected = scores(tmp_path, write_h5ad(tmp_path / "all.h5ad", values))
    wider = np.column_stack([values[:70], np.ones(70, "f4")])
    one = write_h5ad(tmp_path / "one.h5ad", wider, "csc_matrix", [*GENES, "EXTRA"])
    two = write_h5ad(tmp_path / "two.h5ad", values[70:, ::-1], "dense", GENES[::-1])
    assert same_bits(scores(tmp_path, one, two, flags=["--group", "file"]), expected)
    assert {r["group"]: r["cells"] for r in read_table(tmp_path / "out/groups.tsv")} == {
        "one": "70",
        "two": "80",
    }
    assert read_table(tmp_path / "out/scores.tsv")[70]["cell"] == "c0_two"


def test_one_genome_of_cell_rangers_is_chosen(tmp_path):
    values = atlas(50, 600)
    expected = scores(tmp_path, write_h5ad(tmp_path / "human.h5ad", values[:, :400]))
    write_cell_ranger(tmp_path / "both.h5", values, 3)
    genomes = ["GRCh38"] * 400 + ["mm10"] * 200 + [""]
    with h5py.File(tmp_path / "both.h5", "r+") as file:
        features = file["matrix/features"]
        features["genome"] = np.array(genomes, "S")
        names = [f"{g:_<7}{n.decode()}" for g, n in zip(genomes, features.pop("name"), strict=True)]
        features["name"] = np.array(names, "S")
    said = score(tmp_path / "both.h5", tmp_path / "sets.gmt", tmp_path / "none", status=2).stderr
    assert "--layer, from: GRCh38, mm10" in said
    assert same_bits(scores(tmp_path, tmp_path / "both.h5", flags=["--layer", "GRCh38"]), expected)


HEADINGS = {
    "{}/quant.sf": "Name\tLength\tEffectiveLength\tTPM\tNumReads",
    "{}/abundance.tsv": "target_id\tlength\teff_length\ttpm\test_counts",
    "{}.isoforms.results": "transcript_id\tlength\teffective_length\tTPM\texpected_count",
}


def quantify(folder, pattern):
    """Two transcripts a gene. Returns lengthScaledTPM as tximport's paper defines it."""
    generator = np.random.default_rng(3)
    lengths = (
        generator.uniform(300, 5000, (1200, 1)) * generator.uniform(0.9, 1.1, (1200, 6))
    ).round(1)
    reads = generator.poisson(
        generator.lognormal(4, 1.5, (1200, 1)) * generator.gamma(9, 1 / 9, (1200, 6))
    )
    reads[:2, 0] = 0
    tpm = (1e6 * (reads / lengths) / (reads / lengths).sum(0)).round(4)
    for i in range(6):
        path = folder / pattern.format(f"s{i}")
        path.parent.mkdir(parents=True, exist_ok=True)
        rows = [f"T{t}.1\t9\t{lengths[t, i]}\t{tpm[t, i]}\t{reads[t, i]}\n" for t in range(1200)]
        path.write_text(HEADINGS[pattern] + "\n" + "".join(rows))
    by_gene = tpm.reshape(600, 2, 6).sum(1)
    mean = np.ma.masked_invalid(
        (tpm * lengths).reshape(600, 2, 6).sum(1) / np.where(by_gene, by_gene, np.nan)
    )
    mean = np.where(mean.mask, np.exp(np.ma.log(mean).mean(1)).filled(0)[:, None], mean.data).mean(
        1
    )
    counts = by_gene * mean[:, None]
    return counts * reads.sum(0) / counts.sum(0)


def write_gtf(path):
    start = "1\tx\texon\t1\t9\t.\t+\t.\t"
    lines = [
        f'{start}gene_id "E{t // 2}"; transcript_id "T{t}.1"; gene_name "{GENES[t // 2]}";\n'
        for t in range(1200)
    ]
    path.write_bytes(gzip.compress(("#!genome-build x\n" + "".join(lines)).encode()))
    return path


@pytest.mark.parametrize("pattern", HEADINGS)
def test_quantifications_with_a_gtf_are_length_scaled_counts(tmp_path, pattern):
    counts = quantify(tmp_path / "quants", pattern)
    rows = [
        ["gene", *(f"s{i}" for i in range(6))],
        *([g, *r] for g, r in zip(GENES, counts, strict=True)),
    ]
    (tmp_path / "counts.csv").write_text("".join(",".join(map(str, r)) + "\n" for r in rows))
    (tmp_path / "s.csv").write_text(
        "sample,group\n" + "".join(f"s{i},{'ab'[i % 2]}\n" for i in range(6))
    )
    flags = [
        "--samples",
        tmp_path / "s.csv",
        "--design",
        "~ group",
        "--sets",
        write_sets(tmp_path, SETS),
    ]
    flags += ["--permutations", 20, "--no-refine", "--out", tmp_path / "out", "--overwrite"]

    def t_values(*expression):
        permsea("model", "--expression", *expression, *flags)
        return {r["gene"]: float(r["t"]) for r in read_table(tmp_path / "out/genes.tsv")}

    found = t_values(tmp_path / "quants", "--chip", write_gtf(tmp_path / "genes.gtf.gz"))
    assert found == pytest.approx(t_values(tmp_path / "counts.csv", "--values", "counts"), abs=1e-6)
    cut = tmp_path / "quants" / pattern.format("s4")
    cut.write_text("".join(cut.read_text().splitlines(True)[:-1]))
    said = permsea("model", "--expression", tmp_path / "quants", *flags, status=2).stderr
    assert "its transcripts are not those of" in said


def test_damage_to_finished_scores_is_always_noticed(tmp_path):
    scores(tmp_path, write_h5ad(tmp_path / "cells.h5ad", atlas(150, 600)))
    file = tmp_path / "out/scores.h5ad"
    good, table = file.read_bytes(), (tmp_path / "out/scores.tsv").read_bytes()
    again = [tmp_path / "cells.h5ad", tmp_path / "sets.gmt", tmp_path / "out", "--permutations", 20]
    for seed in range(2 * TRIALS):
        file.write_bytes(bad := damaged(good, random.Random(seed)))
        status = 0 if bad == good else 2
        permsea("report", tmp_path / "out", status=status, timeout=60)
        score(*again, status=status, timeout=60)
        assert (tmp_path / "out/scores.tsv").read_bytes() == table


def test_a_damaged_heap_in_an_input_is_refused_and_does_not_hang(tmp_path):
    file = write_h5ad(tmp_path / "cells.h5ad", atlas(150, 600))
    good = file.read_bytes()
    flags = [file, write_sets(tmp_path, SETS), tmp_path / "out", "--check"]
    at = good.index(b"GCOL") + 200
    file.write_bytes(good[:at] + bytes(512) + good[at + 512 :])
    assert "is damaged" in score(*flags, status=2, timeout=20).stderr
    # Other programs' files have no checksums, so some damage cannot be seen.
    for seed in range(3 * TRIALS):
        file.write_bytes(damaged(good, random.Random(seed)))
        assert score(*flags, status=None, timeout=20, errors="replace").returncode in (0, 2), seed


def test_odd_names_stay_whole_in_tables_figures_and_folders(tmp_path):
    values = np.random.default_rng(1).normal(size=(600, 2))
    rows = "".join(f"{g},{a},{b}\n" for g, (a, b) in zip(GENES, values, strict=True))
    (tmp_path / "r.csv").write_text("gene,TNF\u03b1,TNF\u03b2\n" + rows)
    sets = write_sets(tmp_path, {'"open': GENES[:30], "line\u2028break": GENES[40:80]})
    flags = ["--ranks", tmp_path / "r.csv", "--all-columns", "--sets", sets, "--permutations", 50]
    permsea("preranked", *flags, "--out", tmp_path / "out")
    assert '\t"""open"\t' in (tmp_path / "out/results.tsv").read_text()
    permsea("report", tmp_path / "out", "--top", 2)
    assert {"TNF\u03b1", "TNF\u03b2"} <= {path.name for path in (tmp_path / "out").rglob("*")}
    (tmp_path / "deep.json").write_text("[" * 2_000_000)
    flags[-3] = tmp_path / "deep.json"
    assert len(permsea("preranked", *flags, "--check", status=2).stderr) < 2000


def test_a_command_typed_in_sruns_terminal_is_a_lone_process(tmp_path):
    flags = [
        write_h5ad(tmp_path / "c.h5ad", atlas(20, 600)),
        write_sets(tmp_path, SETS),
        tmp_path,
        "--check",
    ]
    step = os.environ | {"SLURM_STEP_NUM_TASKS": "2", "SLURM_PTY_PORT": "1", "PMIX_RANK": "0"}
    leader, terminal = os.openpty()
    score(*flags, wrapper=["setsid", "--ctty", "--wait"], stdin=terminal, env=step, timeout=20)
    os.close(leader)
    os.close(terminal)
