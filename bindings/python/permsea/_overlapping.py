"""overlap(), and the forms that its lists may take."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from pandas.api import types

from . import _anndata, _convert
from ._analyses import Chip, Data, Sets, analyse, start
from ._convert import kind_of, name_of, names_of
from ._inputs import Gatherer, is_path
from ._messages import refusal
from ._options import Adjust, Direction, ListsFlags
from ._overlaps import Overlaps

if TYPE_CHECKING:
    from typing_extensions import Unpack

_MOST_COLUMNS_OF_A_BACKGROUND = 2000


def _names(given: Any, origin: str) -> list[str]:
    if isinstance(given, pd.Series) and types.is_bool_dtype(given):
        return names_of(given.index[given.fillna(False)])
    is_flat = types.is_list_like(given) and getattr(given, "ndim", 1) == 1
    if not is_flat or isinstance(given, Mapping):
        raise TypeError(f"`{origin}` must be names of genes, not {kind_of(given)}")
    return names_of(given)


def _as_table(given: Any) -> pd.DataFrame | None:
    """A Series that is indexed by genes holds their scores or their clusters."""
    if isinstance(given, pd.Series) and not types.is_bool_dtype(given):
        has_fractions = types.is_float_dtype(given) and np.any(given.dropna() % 1 != 0)
        if has_fractions or not types.is_integer_dtype(given.index):
            return given.to_frame("value" if given.name is None else given.name)
    return given if isinstance(given, pd.DataFrame) else None


def _are_files(given: Any) -> bool:
    if not isinstance(given, list | tuple) or not given:
        return False
    return all(
        isinstance(each, os.PathLike)
        or (is_path(each) and os.path.isfile(os.path.expanduser(each)))
        for each in given
    )


def _add_table(gatherer: Gatherer, origin: str, table: pd.DataFrame) -> None:
    if _convert.names_no_genes(table.index):
        table = table.reset_index(drop=True)
    gatherer.add_frame("genes", origin, table)


def _add_lists(gatherer: Gatherer, given: Any) -> None:
    if is_path(given) or _are_files(given):
        for path in [given] if is_path(given) else given:
            gatherer.add_path("genes", path)
    elif (table := _as_table(given)) is not None:
        _add_table(gatherer, "genes", table)
    elif isinstance(given, Mapping):
        if not given:
            raise refusal("`genes` is empty", "Give at least one list of genes.")
        for name, genes in given.items():
            origin = f"genes[{name!r}]"
            if isinstance(genes, pd.DataFrame):
                _add_table(gatherer, origin, genes)
                gatherer.give_name(origin, genes, name)
            else:
                gatherer.inputs.lists.append((name_of(name), _names(genes, origin)))
    else:
        gatherer.inputs.lists.append(("genes", _names(given, "genes")))


def _add_background(gatherer: Gatherer, given: Any) -> None:
    if is_path(given):
        gatherer.add_path("background", given)
    elif _anndata.is_anndata(given):
        gatherer.add_anndata(given, "background", with_samples=False)
    elif (table := _as_table(given)) is not None:
        if table.shape[1] > _MOST_COLUMNS_OF_A_BACKGROUND:
            raise refusal(
                f"`background` has {table.shape[1]:,} columns",
                "Pass only the names of its genes: its index, or its columns.",
            )
        gatherer.add_frame("background", "background", table)
    else:
        gatherer.inputs.background = _names(given, "background")


def overlap(
    genes: Data,
    background: Data,
    sets: Sets,
    *,
    max_padj: float | None = None,
    min_logfc: float | None = None,
    direction: Direction | None = None,
    drop_untested: bool = True,
    chip: Chip | None = None,
    layer: str | None = None,
    min_size: int = 15,
    max_size: int = 500,
    adjust: Adjust = "pooled",
    strict: bool = False,
    threads: int | None = None,
    quiet: bool = False,
    **flags: Unpack[ListsFlags],
) -> Overlaps:
    """Tests whether lists of genes hold more of each set than chance would give them.

    The arguments that are not listed here are those of preranked().

    Args:
        genes: The chosen genes, in any order: a list, a set, an Index, or a Series of True and
            False by gene. For several lists, a dict of those, or a DataFrame with a list in each
            column. Or a table of results or of markers, such as scanpy's rank_genes_groups_df(),
            or a dict of those. Or a path, or a list of paths.
        background: Every gene that could have been chosen: their names, a table or a matrix as a
            DataFrame, an AnnData, or a path.
        max_padj: Take only the rows of a table whose adjusted p-value is at most this.
        min_logfc: Take only those whose log fold change is at least this far from 0.
        direction: "up" or "down": take only those whose log fold change has that sign.
        drop_untested: Leave out of the background the rows of a table that have no adjusted
            p-value, or only zeros.

    Example:
        >>> markers = scanpy.get.rank_genes_groups_df(adata, None)
        >>> found = permsea.overlap(markers, adata, "hallmark.gmt", max_padj=0.05, direction="up")
        >>> found.table[found.table["padj"] <= 0.05]
    """
    call = start(overlap, dict(locals()), ListsFlags)
    _add_lists(call.gatherer, genes)
    _add_background(call.gatherer, background)
    return analyse(overlap, call, sets, chip)
