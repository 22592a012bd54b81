"""Small inputs for the tests of the outputs, and the textbook walk to check them against."""

import re

import h5py
import numpy as np
from harness import ROOT, permsea

GENES = [f"G{i:03}" for i in range(400)]  # From the top of the list to the bottom.
SCORES = np.linspace(4, -3, len(GENES))

# The two "up" sets share 18 of their 20 genes; "up elsewhere" shares none with them.
SETS = {
    "up": GENES[0:40:2],
    "up too": GENES[4:44:2],
    "up elsewhere": GENES[1:60:3][::2] + GENES[61:81:2],
    "down": GENES[-36::2] + GENES[100:102],
    **{f"spread {i:02}": GENES[i::20] for i in range(20)},
    "tiny": GENES[:3],
}


def write_lines(path, rows):
    text = "".join("\t".join(map(str, row)) + "\n" for row in rows)
    path.write_text(text, encoding="utf-8")
    return path


def write_sets(folder, sets):
    return write_lines(folder / "sets.gmt", [(name, "na", *genes) for name, genes in sets.items()])


def analyse(mode, folder, sets, *flags):
    out = folder / "run"
    common = ["--sets", write_sets(folder, sets), "--out", out, "--device", "cpu"]
    permsea(mode, *common, *flags)
    return out


def preranked(folder, *flags, sets=SETS, genes=GENES, scores=SCORES):
    ranks = write_lines(folder / "list.rnk", zip(genes, scores, strict=True))
    return analyse("preranked", folder, sets, "--ranks", ranks, *flags)


def screen(folder, columns, *flags):
    """`columns` maps the name of each contrast to its scores."""
    rows = [("gene", *columns), *zip(GENES, *columns.values(), strict=True)]
    ranks = write_lines(folder / "lists.tsv", rows)
    return analyse("preranked", folder, SETS, "--ranks", ranks, "--all-columns", *flags)


def expression():
    """Genes by samples. Even samples are treated, and differ from the others by SCORES."""
    values = np.random.default_rng(1).normal(size=(len(GENES), 16)).round(3)
    values[:, ::2] += SCORES.round(3)[:, None]
    return values


def phenotype(folder, *flags):
    samples = [f"s{i}" for i in range(16)]
    rows = [(gene, *values) for gene, values in zip(GENES, expression(), strict=True)]
    matrix = write_lines(folder / "expression.tsv", [("gene", *samples), *rows])
    labels = [(sample, ["treated", "control"][i % 2]) for i, sample in enumerate(samples)]
    classes = write_lines(folder / "samples.tsv", [("sample", "class"), *labels])
    inputs = ["--expression", matrix, "--classes", classes, "--contrast", "treated:control"]
    return analyse("phenotype", folder, SETS, *inputs, "--permutations", 2000, *flags)


def counts():
    """Genes by samples. Six donors each have a treated sample and then a control."""
    random = np.random.default_rng(1)
    logs = random.normal(8, 1.5, (len(GENES), 1)) + random.normal(0, 0.3, (len(GENES), 6)).repeat(
        2, 1
    )
    logs[:, ::2] += SCORES[:, None] / 4
    return random.poisson(2**logs)


def model(folder, *flags, values=None):
    samples = [f"s{i:02}" for i in range(12)]
    values = counts() if values is None else values
    rows = [(gene, *row) for gene, row in zip(GENES, values, strict=True)]
    matrix = write_lines(folder / "counts.tsv", [("gene", *samples), *rows])
    cells = [
        (sample, f"<b>{i // 2}", ["treated", "control"][i % 2], 20 + i * i)
        for i, sample in enumerate(samples)
    ]
    sheet = write_lines(folder / "samples.tsv", [("sample", "donor", "arm", "age"), *cells])
    inputs = ["--expression", matrix, "--samples", sheet, "--permutations", 2000]
    return analyse("model", folder, SETS, *inputs, *flags)


def walk(members, weight=1):
    """The running sum before the first gene and after each one."""
    hit = np.isin(GENES, members)
    gains = np.where(hit, np.abs(SCORES) ** weight, 0)
    return np.cumsum([0, *(gains / gains.sum() - ~hit / (~hit).sum())])


def h5_text(run, path):
    with h5py.File(run / "results.h5") as file:
        return list(file[path].asstr()[:])


def documented(page, language):
    """The code blocks in `language` on a page of the manual."""
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    return "\n".join(re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL))
