"""The example workflow, run by Snakemake, and the manual's recipe for a map of identifiers."""

import gzip
import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from harness import PERMSEA, ROOT, permsea, results

MODEL = ["model", "--samples", "inputs/samples.csv", "--design", "~ donor + condition"]


def snakemake(folder, *flags):
    path = f"{Path(PERMSEA).parent}{os.pathsep}{os.environ['PATH']}"
    command = ["snakemake", "--snakefile", "workflow/Snakefile", "--cores", "2", *flags]
    done = subprocess.run(
        command, cwd=folder, env=os.environ | {"PATH": path}, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stderr


@pytest.fixture
def folder(tmp_path):
    shutil.copytree(ROOT / "inputs", tmp_path / "inputs")
    shutil.copytree(ROOT / "docs/workflow", tmp_path / "workflow")
    return tmp_path


@pytest.mark.skipif(not shutil.which("snakemake"), reason="needs snakemake")
def test_the_workflow_goes_from_counts_to_figures_and_follows_a_change(folder):
    snakemake(folder)
    data = ["--expression", "inputs/counts.csv", "--sets", "inputs/sets.gmt"]
    permsea(*MODEL, *data, "--permutations", 20000, "--out", "direct", cwd=folder)
    study = folder / "results/treatment"
    assert results(study / "run") == results(folder / "direct")
    for kind in ["dot", "bar", "ridge", "curves", "network"]:
        assert (study / f"figures/{kind}.pdf").read_bytes().startswith(b"%PDF")
        assert (study / f"figures/{kind}.png").read_bytes().startswith(b"\x89PNG")
    assert (study / "xlsx/results.xlsx").read_bytes().startswith(b"PK")
    assert "Nothing to be done" in snakemake(folder)

    lines = (folder / "inputs/sets.gmt").read_text().splitlines(keepends=True)
    (folder / "my sets.gmt").write_text("".join(lines[:20]))
    (folder / "other.gmt").write_text("".join(lines[20:]))
    genes = [f"G{i:04}" for i in range(1, 3001)]
    (folder / "a map.tsv").write_text("".join(f"{gene}\t{gene}\n" for gene in genes))
    changed = {"sets": ["my sets.gmt", "other.gmt"], "chip": "a map.tsv", "figures": ["bar"]}
    changed |= {"studies": {"treatment": {"design": "~ condition", "contrasts": []}}}
    (folder / "changed.json").write_text(json.dumps(changed))
    snakemake(folder, "--configfile", "changed.json")
    assert {row["collection"] for row in results(study / "run").values()} == {"my sets", "other"}
    assert {path.stem for path in (study / "figures").glob("*.p??")} == {"bar"}


def test_a_gtf_file_as_the_map_gives_the_results_of_symbols(folder):
    header, *rows = (folder / "inputs/counts.csv").read_text().splitlines(keepends=True)
    symbols = [row.split(",")[0] for row in rows]
    ids = [f"ENSG{i:011}.{1 + i % 9}" for i in range(len(rows))]
    renamed = [name + row[row.index(",") :] for name, row in zip(ids, rows, strict=True)]
    (folder / "ensembl.csv").write_text(header + "".join(renamed))
    with gzip.open(folder / "annotation.gtf.gz", "wt") as gtf:
        gtf.write('##format: gtf\n1\thavana\tgene\t1\t9\t.\t+\t.\tgene_id "ENSG99999999999";\n')
        for name, symbol in zip(ids, symbols, strict=True):
            about = f'gene_id "{name}"; gene_type "protein_coding"; gene_name "{symbol}"; level 2;'
            gtf.writelines(
                f"1\thavana\t{kind}\t1\t9\t.\t+\t.\t{about}\n" for kind in ["gene", "exon"]
            )

    run = [*MODEL, "--sets", "inputs/sets.gmt", "--permutations", 500, "--no-report"]
    permsea(*run, "--expression", "inputs/counts.csv", "--out", "symbols", cwd=folder)
    permsea(
        *run,
        "--expression",
        "ensembl.csv",
        "--chip",
        "annotation.gtf.gz",
        "--out",
        "mapped",
        cwd=folder,
    )
    assert results(folder / "mapped") == results(folder / "symbols")
