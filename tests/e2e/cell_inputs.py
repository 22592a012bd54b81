"""Small atlases in each format that `score` reads, and the scores by their definitions."""

import gzip

import h5py
import numpy as np
import scipy.sparse
from harness import permsea


def atlas(cells=150, genes=600, seed=1):
    """Counts with uneven genes, and cells whose depth varies tenfold."""
    random = np.random.default_rng(seed)
    rates = np.outer(random.uniform(0.3, 3, cells), random.lognormal(-1.5, 1.3, genes))
    return random.poisson(rates).astype("f4")


def gene_names(count):
    return [f"G{i:04}" for i in range(count)]


def write_sets(folder, sets):
    lines = ["\t".join([name, "na", *genes]) + "\n" for name, genes in sets.items()]
    (folder / "sets.gmt").write_text("".join(lines))
    return folder / "sets.gmt"


def write_matrix(file, path, values, layout):
    if layout == "dense":
        file[path] = values
        return
    matrix = getattr(scipy.sparse, layout)(values)
    file.create_group(path).attrs["encoding-type"] = layout
    for part in ["data", "indices", "indptr"]:
        file[path][part] = getattr(matrix, part)


def write_frame(file, path, index):
    file.create_group(path).attrs["_index"] = "_index"
    file[path].create_dataset("_index", data=index, dtype=h5py.string_dtype())


def write_h5ad(path, values, layout="csr_matrix", genes=None, more=None):
    """`more` maps further paths to their arrays."""
    with h5py.File(path, "w") as file:
        write_frame(file, "obs", [f"c{i}" for i in range(values.shape[0])])
        write_frame(file, "var", genes or gene_names(values.shape[1]))
        write_matrix(file, "X", values, layout)
        for name, array in (more or {}).items():
            file[name] = array
    return path


def features_of(values):
    """The genes with an antibody after them, which would top every cell."""
    genes = gene_names(values.shape[1])
    features = [(f"ENSG{g[1:]}", g, "Gene Expression") for g in genes]
    wider = np.column_stack([values, np.full(len(values), 999)]).astype("i4")
    return [*features, ("CD3", "CD3", "Antibody Capture")], wider


def write_cell_ranger(path, values, version):
    features, wider = features_of(values)
    ids, names, types = (np.array(column, "S") for column in zip(*features, strict=True))
    with h5py.File(path, "w") as file:
        top = "matrix" if version == 3 else "GRCh38"
        write_matrix(file, top, wider if version == 3 else wider[:, :-1], "csr_matrix")
        file[f"{top}/barcodes"] = np.array([f"c{i}" for i in range(len(values))], "S")
        if version == 3:
            for name, column in [("id", ids), ("name", names), ("feature_type", types)]:
                file[f"matrix/features/{name}"] = column
        else:
            file[f"{top}/genes"], file[f"{top}/gene_names"] = ids[:-1], names[:-1]
    return path


def write_matrix_market(folder, values):
    """With its entries in no order."""
    folder.mkdir()
    features, wider = features_of(values)
    entries = [f"{g + 1} {c + 1} {wider[c, g]}" for c, g in zip(*wider.nonzero(), strict=True)]
    np.random.default_rng(1).shuffle(entries)
    banner = "%%MatrixMarket matrix coordinate integer general"
    files = {
        "matrix.mtx": [banner, "%", f"{len(features)} {len(values)} {len(entries)}", *entries],
        "features.tsv": ["\t".join(feature) for feature in features],
        "barcodes.tsv": [f"c{i}" for i in range(len(values))],
    }
    for name, lines in files.items():
        (folder / f"{name}.gz").write_bytes(gzip.compress("\n".join(lines).encode() + b"\n"))
    return folder


def write_table(path, values, genes=None):
    lines = ["\t".join(["gene", *(f"c{i}" for i in range(len(values)))])]
    for gene, row in zip(genes or gene_names(values.shape[1]), values.T, strict=True):
        lines.append("\t".join([gene, *(f"{value:.17g}" for value in row)]))
    path.write_text("\n".join(lines) + "\n")
    return path


def layers(folder):
    """The score, and z and p if there are any, as one array."""
    with h5py.File(folder / "scores.h5ad") as file:
        return np.array([file[p][:] for p in ["X", "layers/z", "layers/pval"] if p in file])


def score(expression, sets, out, *flags, **options):
    device = [] if "--device" in flags else ["--device", "cpu"]
    files = ["--expression", expression, "--sets", sets, "--out", out]
    return permsea("score", *files, *device, *flags, **options)


def same_bits(one, other):
    return one.shape == other.shape and one.tobytes() == other.tobytes()


def shared_among_ties(values, weights):
    """Each gene's weight, from those of the positions from the top."""
    _, tie, counts = np.unique(-values, return_inverse=True, return_counts=True)
    return (np.add.reduceat(weights, np.cumsum(counts) - counts) / counts)[tie]


def ucell(values, members, max_rank):
    """The Mann-Whitney U of the members' ranks, as pyUCell has it."""
    ranks = shared_among_ties(values, np.arange(1.0, len(values) + 1))
    ranks = np.where(values == 0, max_rank, np.minimum(ranks, max_rank))
    least = len(members) * (len(members) + 1) / 2
    return 1 - (ranks[members].sum() - least) / (len(members) * max_rank - least)


def hits_by_position(values, members):
    """The share of each position that members hold, where ties leave it open."""
    _, tie, counts = np.unique(-values, return_inverse=True, return_counts=True)
    return np.repeat(np.bincount(tie[members], minlength=len(counts)) / counts, counts)


def aucell(values, members, max_rank):
    """The area under the curve of members found, over the most that it can be."""
    found = np.cumsum(hits_by_position(values, members))[: max_rank - 1]
    return found.sum() / np.minimum(np.arange(1, max_rank), len(members)).sum()


def ssgsea(values, members, exponent):
    """The running sum, added up over the whole list."""
    hits = hits_by_position(values, members)
    steps = hits * np.arange(len(values), 0, -1) ** exponent
    return (np.cumsum(steps) / steps.sum() - np.cumsum(1 - hits) / (1 - hits).sum()).sum()
