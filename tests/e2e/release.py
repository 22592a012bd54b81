"""What a build gives for a spread of commands, in a form that can be stored and compared.

Run as a script, with PERMSEA naming a released program and PERMSEA_SHARED_DIR the real data, it
prints that release's record, as kept in tests/fixtures/release-*.json.
"""

import hashlib
import json
import os
import re
import tempfile
from pathlib import Path

import h5py
from harness import PHENOTYPE, PRERANKED, ROOT, SETS, permsea, read_table

SUBCOMMANDS = ["preranked", "phenotype", "report", "devices", "generate"]
FEW = ["--permutations", "500"]
RELEASED_COLUMNS = 18
LISTS = ["preranked", "--ranks", "lists/ranks.tsv", "--sets", "lists/sets.gmt", *FEW]
PROBES = ["preranked", "--ranks", ROOT / "inputs/ranks.rnk", *SETS, "--chip", "map.chip", *FEW]
TABLE = ["preranked", "--ranks", "table.csv", *SETS, *FEW]
SHEET = [*PHENOTYPE[:3], "--classes", "sheet.csv", *SETS, *FEW, "--class-column"]
GAPS = ["phenotype", "--expression", "gaps/expression.gct", "--classes", "gaps/classes.cls"]
GAPS += ["--sets", "gaps/sets.gmt", *FEW]

COMMANDS = {
    "preranked": PRERANKED,
    "counted": [*PRERANKED, "--no-refine", "--seed", "7", "--keep-null", "4"],
    "unweighted": [*PRERANKED, *FEW, "--weight", "0", "--max-size", "60"],
    "greater": [*PRERANKED, *FEW, "--alternative", "greater", "--weight", "2", "--no-refine"],
    "less": [*PRERANKED, *FEW, "--alternative", "less", "--weight", "1.5", "--precision", "1"],
    "screen": [*LISTS, "--all-columns", "--min-size", "20", "--no-refine"],
    "one column": [*LISTS, "--score-column", "3", "--id-column", "1", "--no-refine"],
    "signed p": [*TABLE, "--score", "signed-p", "--duplicates", "mean", "--no-refine"],
    "chip": [*PROBES, "--collapse", "median", "--min-size", "8", "--no-refine"],
    "phenotype": [*PHENOTYPE, "--permutations", "12000", "--max-size", "40", "--keep-null", "2"],
    "ttest": [*PHENOTYPE, *FEW, "--metric", "ttest", "--alternative", "greater"],
    "spearman": [*PHENOTYPE, *FEW, "--metric", "spearman", "--weight", "0.5"],
    "gene-set null": [*PHENOTYPE, *FEW, "--null", "genes", "--metric", "diff", "--no-refine"],
    "three classes": [*SHEET, "stage"],
    "enumerated": [*SHEET, "stage", "--contrast", "a:b", "--blocks", "pair"],
    "profile": [*SHEET, "age"],
    "missing values": GAPS,
}
WORKLOADS = {
    "W1": ["preranked", "--ranks", "th1.rnk", "--sets", "reactome.gmt"],
    "W2": ["preranked", "--ranks", "human.rnk", "--sets", "gobp.gmt.gz"],
    "W3": ["phenotype", "--expression", "leukemia.gct.gz", "--classes", "leukemia.cls"]
    + ["--sets", "c2.gmt.gz", "--permutations", "1000"],
}


def write_inputs(folder):
    """The files that COMMANDS name, besides those in inputs/."""
    small = ["generate", "--genes", "600", "--sets", "30", "--max-size", "80"]
    permsea(*small, "--lists", "40", "--samples", "0", "--out", folder / "lists")
    permsea(*small, "--missing", "0.05", "--ties", "0.3", "--out", folder / "gaps")
    ranks = [line.split("\t") for line in (ROOT / "inputs/ranks.rnk").read_text().splitlines()]
    samples = (ROOT / "inputs/expression.gct").read_text().splitlines()[2].split("\t")[2:]
    files = {
        "map.chip": ["Probe Set ID\tGene Symbol\tGene Title"]
        + [f"{gene}\t{ranks[i - i % 3][0]}\tna" for i, (gene, _) in enumerate(ranks)],
        "table.csv": ["gene,log2FoldChange,pvalue"]
        + [f"{gene},{score},{1 / (1 + float(score) ** 4):.6g}" for gene, score in ranks]
        + [f"{gene},0.5,0.25" for gene, _ in ranks[:50]],
        "sheet.csv": ["sample,stage,pair,age"]
        + [f"{s},{'abc'[i % 3]},p{i // 3},{20 + i * 7 % 23}" for i, s in enumerate(samples)],
    }
    for name, lines in files.items():
        (folder / name).write_text("\n".join(lines) + "\n")


def digest(content):
    return hashlib.sha256(content).hexdigest()[:12]


def tables_of(out):
    """A digest of each table, and of each column of results.tsv to show where one differs.

    Later versions may add columns to results.tsv after the released ones.
    """
    rows = sorted(read_table(out / "results.tsv"), key=lambda row: (row["contrast"], row["set"]))
    names = list(rows[0])[:RELEASED_COLUMNS]
    found = {name: digest("\n".join(row[name] for row in rows).encode()) for name in names}
    lines = (out / "results.tsv").read_bytes().splitlines()
    cut = (b"\t".join(line.split(b"\t")[:RELEASED_COLUMNS]) + b"\n" for line in lines)
    found["results.tsv"] = digest(b"".join(cut))
    for name in ("nes.tsv", "padj.tsv"):
        found[name] = digest((out / name).read_bytes())
    return found


def layout_of(out):
    """Each dataset's type, dimensions and, unless it describes the run, a digest of its values."""
    found = {}

    def describe(path, node):
        if not isinstance(node, h5py.Dataset):
            return
        is_text = h5py.check_string_dtype(node.dtype) is not None
        found[f"/{path}"] = f"{'text' if is_text else node.dtype} {node.ndim}-d"
        if not path.startswith(("run/", "settings/", "results/pval_normal")):
            found[f"/{path}"] += " " + digest(b"\0".join(node) if is_text else node[()].tobytes())

    with h5py.File(out / "results.h5") as file:
        file.visititems(describe)
        found |= {f"@{name}": type(value).__name__ for name, value in file.attrs.items()}
    return found


def flags_of(subcommand):
    return sorted(set(re.findall(r"--[a-z][a-z-]+", permsea(subcommand, "--help").stdout)))


def run(args, folder, out, **options):
    permsea(*args, "--no-report", "--quiet", "--out", out, cwd=folder, **options)
    return out


def record(scratch):
    write_inputs(scratch)
    data = Path(os.environ["PERMSEA_SHARED_DIR"]) / "data"
    outs = {name: run(args, scratch, scratch / name) for name, args in COMMANDS.items()}
    outs |= {name: run(args, data, scratch / name) for name, args in WORKLOADS.items()}
    return {
        "flags": {name: flags_of(name) for name in SUBCOMMANDS},
        "tables": {name: tables_of(out) for name, out in outs.items()},
        "layouts": {name: layout_of(outs[name]) for name in ("counted", "screen", "phenotype")},
    }


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        print(json.dumps(record(Path(temporary)), indent=1))
