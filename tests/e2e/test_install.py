"""An installation that was moved, used from another folder as the manual says."""

import csv
import gzip
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
import studies
from harness import PERMSEA, ROOT, permsea, read_table, results
from report_inputs import documented

SUBCOMMANDS = [
    "model",
    "preranked",
    "phenotype",
    "perturb",
    "download",
    "overlap",
    "score",
    "report",
    "devices",
    "generate",
]


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    first = tmp_path_factory.mktemp("installed") / "first"
    subprocess.run(["cmake", "--install", Path(PERMSEA).parent, "--prefix", first], check=True)
    return first.rename(first.with_name("moved here"))


def bash(prefix, script, folder=None):
    path = f"{prefix / 'bin'}:{os.environ['PATH']}"
    done = subprocess.run(
        ["bash", "-c", script],
        cwd=folder,
        env=os.environ | {"PATH": path},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def flags_of(subcommand):
    return set(
        re.findall(r"(?m)^ {1,10}(?:-\w, *)?(--[\w-]+)", permsea(subcommand, "--help").stdout)
    )


def test_the_tutorial_leads_from_counts_or_a_deseq2_table_to_a_figure(prefix, tmp_path):
    shutil.copytree(prefix / "share/permsea/inputs", tmp_path / "inputs")
    with open(tmp_path / "deseq2.csv", "w", newline="") as file:
        table = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
        table.writerow(["", "baseMean", "log2FoldChange", "lfcSE", "stat", "pvalue", "padj"])
        for line in (tmp_path / "inputs/ranks.rnk").read_text().splitlines():
            gene, score = line.split("\t")
            table.writerow([gene, 100.5, float(score) / 4, 0.25, float(score), 0.5, 0.9])

    bash(prefix, "set -e\n" + documented("tutorial.md", "sh"), tmp_path)
    for found in (results(tmp_path / "treated"), results(tmp_path / "from-table")):
        for planted in read_table(tmp_path / "inputs/truth.tsv"):
            assert (float(found[planted["set"]]["nes"]) > 0) == (planted["direction"] == "up")
    assert "SET014" in (tmp_path / "treated/figures/SET014.svg").read_text(encoding="utf-8")


def test_the_public_studies_give_what_the_manual_says(prefix, shared, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(prefix / "bin"), prepend=":")
    studies.walk(shared / "data", tmp_path, "sh", ["bash", "-e"])


def test_the_batch_scripts_are_installed(prefix):
    scripts = {path.name for path in (ROOT / "scripts/slurm").iterdir()}
    assert scripts == {path.name for path in (prefix / "share/permsea/slurm").iterdir()} != set()


@pytest.mark.parametrize("subcommand", SUBCOMMANDS)
def test_the_manual_page_has_an_entry_for_every_flag(prefix, subcommand):
    page = gzip.decompress((prefix / "share/man/man1/permsea.1.gz").read_bytes()).decode()
    section = page.replace("\\-", "-").split(f".SS permsea {subcommand}\n")[1].split("\n.S")[0]
    assert set(re.findall(r"\.TP\n\\fB(?:-\w,.*)?(--[\w-]+)", section)) == flags_of(subcommand)


def test_the_shell_completes_subcommands_flags_and_choices(prefix):
    def offers(*words):
        script = f"""source "{prefix}/share/bash-completion/completions/permsea"
            COMP_WORDS=(permsea {" ".join(words)}) COMP_CWORD={len(words)}
            _permsea && echo "${{COMPREPLY[@]}}" """
        return set(bash(prefix, script).split())

    assert offers("''") == set(SUBCOMMANDS)
    assert offers("phenotype", "--") == flags_of("phenotype")
    assert offers("preranked", "--perm") == {"--permutations"}
    assert offers("report", "run", "--export", "''") == {"broad", "fgsea", "xlsx"}
    assert offers("phenotype", "--metric", "s") == {"signal2noise", "spearman"}
    assert offers("preranked", "--ranks", "''") == set()  # Left to the shell's file names.


def test_every_flag_in_the_table_of_peers_exists():
    text = (ROOT / "docs/peers.md").read_text(encoding="utf-8")
    ours = re.findall(r"--[\w-]+", " ".join(re.findall(r"(?m)^\| (`.*?) \|", text)))
    known = {"--config"}.union(*map(flags_of, SUBCOMMANDS))
    assert len(ours) > 20 and set(ours) <= known
