"""An AnnData, read as its .h5ad file would be. The anndata package itself is never imported."""

import threading
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from pandas.api import types

from . import _convert, _held
from ._messages import refusal


def is_anndata(given: object) -> bool:
    return all(hasattr(given, part) for part in ("obs", "var", "layers"))


@dataclass
class Layer:
    """One matrix of an AnnData, with its genes."""

    origin: str
    path: str
    holder: Any  # The AnnData, or its raw.
    key: str | None
    others: list[str]

    @property
    def advice(self) -> str:
        if not self.others:
            return "It has no other matrix for `layer` to choose."
        return f"Choose a matrix with `layer`, from: {', '.join(self.others)}."

    def table(self, id_column: object) -> _held.Table:
        """Genes by cells. Its columns are not named."""
        var = self.holder.var
        if id_column is not None and id_column not in var and id_column != var.index.name:
            raise refusal(
                f"`id_column={id_column!r}` is not a column of var",
                f"Choose from: {', '.join(map(str, var))}.",
            )
        genes = _convert.names_of(var[id_column] if id_column in var else var.index)
        values = self.holder.X if self.key is None else self.holder.layers[self.key]
        others = [
            (str(heading), _convert.names_of(cells))
            for heading, cells in var.items()
            if _convert.holds_classes(cells)
        ]
        return _held.Table(self.origin, [("its index", genes), *others], [], self._matrix(values))

    def _matrix(self, values: Any) -> _held.Matrix:
        """One that is backed by a file is read a block of cells at a time, if it is stored so."""
        is_sparse_on_disk = hasattr(values, "to_memory")
        if is_sparse_on_disk and values.format == "csc":
            values = values.to_memory()
        elif is_sparse_on_disk or hasattr(values, "read_direct"):
            cells, genes = values.shape
            stored = values.group["data"].shape[0] if is_sparse_on_disk else cells * genes
            lock = threading.Lock()

            def fetch(first: int, count: int) -> _held.Matrix:
                with lock:
                    return self._matrix(values[first : first + count])

            return _held.Matrix(genes, cells, stream=_held.Stream(fetch, stored))
        if not _convert.is_sparse(values):
            values = _convert.readable(values, self.origin)
        return _convert.matrix_of(values.T, self.origin)


def layer_of(adata: Any, name: str | None, origin: str) -> Layer:
    found: dict[str, tuple[str, Any, str | None]] = {}
    if adata.X is not None:
        found["X"] = ("X", adata, None)
    for key in adata.layers:
        if key is not None:
            found.setdefault(key, (f"layers/{key}", adata, key))
    if adata.raw is not None:
        found["raw.X" if "raw" in found else "raw"] = ("raw/X", adata.raw, None)
    name = name or "X"
    path, holder, key = found.pop(name, ("", None, None))
    layer = Layer(origin, path, holder, key, list(found))
    if holder is None:
        raise refusal(f'{origin}: there is no matrix "{name}"', layer.advice)
    return layer


def columns_of(obs: pd.DataFrame) -> list[_held.Column]:
    """In the order of a file's. One whose cells are lists or other objects is no column there."""
    return [
        _convert.column_of(name, cells)
        for name, cells in sorted(obs.items(), key=lambda item: str(item[0]))
        if cells.dtype != object or all(map(types.is_scalar, cells))
    ]


def embeddings_of(adata: Any) -> dict[str, _held.Array]:
    return {
        str(name): _convert.readable(places[:, :2], "obsm")
        for name, places in sorted(adata.obsm.items())
        if isinstance(places, np.ndarray)
        and places.ndim == 2
        and places.shape[1] >= 2
        and places.dtype.kind in "iuf"
    }
