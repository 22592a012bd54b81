"""The analyses of single cells: score(), in the manner of scanpy's tools, and perturb()."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _anndata, _held
from ._analyses import Chip, Data, Samples, Sets, analyse, start
from ._messages import Notice, announce, refusal
from ._options import Adjust, Alternative, MatrixFlags, PerturbFlags, ScoreMethod, Values
from ._result import Result
from ._scores import Scores

if TYPE_CHECKING:
    from typing_extensions import Unpack

_OF_SCANPY = ("use_raw", "key_added", "inplace", "copy")
_NOT_STORED = ("out", "quiet", "device", "threads")


def _layer(expression: Data, layer: str | None, use_raw: bool) -> str | None:
    if use_raw and layer is not None:
        raise refusal("`use_raw=True` clashes with `layer`", "Give only one of them.")
    if not use_raw:
        return layer
    return "raw.X" if _anndata.is_anndata(expression) and "raw" in expression.layers else "raw"


def _make_viewable(table: _held.Table | None) -> None:
    """The library gathers the cells of a matrix that is stored by gene, but only from floats."""
    if table is None or (sparse := table.matrix.sparse) is None:
        return
    if sparse.by_rows and sparse.values.dtype.kind != "f":
        is_exact = np.abs(sparse.values).max(initial=0) < 2**24
        sparse.values = sparse.values.astype(np.float32 if is_exact else np.float64)
    sparse.values, sparse.indices, sparse.offsets = map(
        np.ascontiguousarray, (sparse.values, sparse.indices, sparse.offsets)
    )


def _without_slashes(scores: Scores, quiet: bool) -> None:
    """An AnnData cannot be written if a column has one, as "G1/S transition" would."""
    names = scores.sizes.index
    plain = names.str.replace("/", "|")
    changed = names[names != plain]
    if changed.empty:
        return
    if not plain.is_unique:
        raise refusal(
            f"two sets would be named {plain[plain.duplicated()][0]}, as an AnnData allows no /",
            "Rename one of them, or pass `inplace=False`.",
        )
    scores.sizes.index = plain
    for table in (scores.score, scores.z, scores.pval):
        if table is not None:
            table.columns = plain
    text = f"| stands for / in the names of sets such as {changed[0]}, as an AnnData allows no /"
    scores.notices.append(Notice("note", "renamed-sets", "", text))
    announce(scores.notices[-1], quiet)


def _store(adata: Any, key: str, scores: Scores, options: dict[str, Any]) -> None:
    for name, table in ((key, scores.score), (f"{key}_z", scores.z), (f"{key}_pval", scores.pval)):
        if table is not None:
            adata.obsm[name] = table
        elif name in adata.obsm and "params" in adata.uns.get(key, {}):
            del adata.obsm[name]  # They belong to the scores that have just been replaced.
    notices = [str(notice) for notice in scores.notices]
    params = {name: value for name, value in options.items() if name not in _NOT_STORED}
    adata.uns[key] = {"params": params, "sizes": scores.sizes.to_frame(), "notices": notices}
    if scores.best is not None:
        adata.uns[key]["best"] = scores.best


def score(
    expression: Data,
    sets: Sets,
    *,
    method: ScoreMethod | None = None,
    permutations: float = 1000,
    layer: str | None = None,
    use_raw: bool = False,
    group: str | None = None,
    embedding: str | None = None,
    samples: Samples | None = None,
    key_added: str | None = None,
    inplace: bool = True,
    copy: bool = False,
    genes: Iterable[Any] | None = None,
    chip: Chip | None = None,
    seed: int = 1,
    min_size: int = 3,
    max_size: int = 500,
    max_rank: int | None = None,
    weight: float | None = None,
    bins: int = 100,
    values: Values | None = None,
    alternative: Alternative = "greater",
    device: str = "auto",
    threads: int | None = None,
    quiet: bool = False,
    **flags: Unpack[MatrixFlags],
) -> Any:
    """Scores gene sets in each cell or sample, against control sets matched for expression.

    The arguments that are not listed here are those of preranked().

    Args:
        expression: Counts or normalised values, but not scaled ones: an AnnData, a DataFrame, an
            array with `genes`, or a path. A sparse matrix is never made dense.
        sets: As for preranked(). A member written as "CD8A-" counts against its set.
        method: "ucell", "aucell" or "ssgsea". By default UCell for cells, ssGSEA for bulk samples.
        permutations: Control sets for each set. 0 gives scores alone.
        layer: The matrix of an AnnData to read. By default X.
        use_raw: Read `raw`, as `layer="raw"` does.
        group: With `out`, also summarise the cells by this column of obs, or of `samples`.
        embedding: With `out`, draw the scores on this array of obsm, or on two columns, as in
            "x,y". By default any UMAP, spatial coordinates or t-SNE.
        samples: A sheet of the cells or samples, if `expression` lacks that column.
        key_added: The name to store the results under. By default, the method's.
        inplace: If false, leave an AnnData as it is, and return Scores.
        copy: Store the results in a copy of the AnnData, and return that.
        max_rank: The last rank that counts. By default 1,500 for UCell, and 5 % of the genes for
            AUCell.
        weight: ssGSEA's exponent on the ranks. By default 0.25.
        bins: Of mean expression. A control's genes come from the same bins as the set's.
        values: "counts" or "log". Either vouches for values that look scaled.

    Returns:
        Scores, unless `expression` is an AnnData. That gets tables of cells by sets in
        `obsm["ucell"]`, `obsm["ucell_z"]` and `obsm["ucell_pval"]`, with the settings in
        `uns["ucell"]`, and None is returned.

    Example:
        >>> permsea.score(adata, "hallmark.gmt")
        >>> adata.obsm["ucell"].groupby(adata.obs["cell_type"]).mean()
    """
    arguments = dict(locals()) | {"layer": _layer(expression, layer, use_raw)}
    call = start(score, arguments | dict.fromkeys(_OF_SCANPY), MatrixFlags)
    is_anndata = _anndata.is_anndata(expression)
    if (copy or key_added is not None) and not (is_anndata and inplace):
        raise refusal(
            "`copy` and `key_added` apply only to results that are stored in an AnnData",
            "Leave them out.",
        )
    call.gatherer.add_expression(expression, genes, with_samples="out" in flags)
    call.gatherer.add_samples("samples", samples)
    _make_viewable(call.gatherer.inputs.expression)
    scores = analyse(score, call, sets, chip, unit="cells")
    if not is_anndata or flags.get("check"):
        return scores
    for table in (scores.score, scores.z, scores.pval):
        if table is not None:
            table.index = expression.obs_names
    if not inplace:
        return scores
    _without_slashes(scores, quiet)
    used = scores.method
    adata = expression.copy() if copy else expression
    _store(adata, key_added or used, scores, call.options | {"method": used})
    return adata if copy else None


def perturb(
    expression: Data,
    sets: Sets,
    *,
    perturbation: str,
    control: str | Sequence[str],
    batch: str | None = None,
    guide: str | None = None,
    split: str | None = None,
    samples: Samples | None = None,
    layer: str | None = None,
    genes: Iterable[Any] | None = None,
    chip: Chip | None = None,
    values: Values | None = None,
    min_cells: int | None = None,
    permutations: float = 10000,
    seed: int = 1,
    min_size: int = 15,
    max_size: int = 500,
    weight: float = 1,
    alternative: Alternative = "two-sided",
    adjust: Adjust = "pooled",
    refine: bool = True,
    strict: bool = False,
    device: str = "auto",
    threads: int | None = None,
    quiet: bool = False,
    **flags: Unpack[PerturbFlags],
) -> Result:
    """Tests gene sets for each perturbation of a screen, against resampled control cells.

    The arguments that are not listed here are those of score() and preranked().

    Args:
        expression: The cells' counts or log values, in any form that score() takes.
        perturbation: The column of obs, or of `samples`, that says what was done to each cell.
        control: Its value, or values, for the control cells.
        batch: Compare each cell with the controls that have its value in this column.
        guide: Also test each control guide in this column, as a check of the screen.
        split: Test each value of this column apart, such as each cell line.
        min_cells: Skip a perturbation with fewer cells. By default 10.

    Example:
        >>> permsea.perturb(adata, sets, perturbation="gene", control="non-targeting")
    """
    call = start(perturb, dict(locals()), PerturbFlags)
    call.gatherer.add_expression(expression, genes)
    call.gatherer.add_samples("samples", samples)
    _make_viewable(call.gatherer.inputs.expression)
    return analyse(perturb, call, sets, chip)
