"""Names, columns and matrices of pandas, NumPy and SciPy to those of _held."""

import numbers
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from pandas.api import types

from . import _held
from ._messages import refusal

_NUMERIC_OBJECTS = {"floating", "integer", "mixed-integer-float", "decimal", "empty"}


def kind_of(value: object) -> str:
    return type(value).__name__


def name_of(value: Any) -> str:
    """Empty if it is missing. An Entrez id that pandas has made a float loses its ".0"."""
    if isinstance(value, str):
        return str.__str__(value)
    if isinstance(value, bytes):
        return value.decode()
    if isinstance(value, tuple):
        return "_".join(map(name_of, value))
    if not types.is_scalar(value):
        raise TypeError(f"a name must be a string or a number, not {kind_of(value)}")
    if pd.isna(value):
        return ""
    return str(int(value)) if types.is_float(value) and value.is_integer() else str(value)


def names_of(values: Iterable[Any]) -> list[str]:
    listed = values.tolist() if hasattr(values, "tolist") else values
    return [value if type(value) is str else name_of(value) for value in listed]


def counts_rows(index: pd.Index) -> bool:
    """Whether it is pandas' default index, perhaps in another order."""
    if isinstance(index, pd.RangeIndex):
        return index.name is None
    if index.name is not None or not types.is_integer_dtype(index.dtype):
        return False
    return bool(index.is_unique and index.min() == 0 and index.max() == len(index) - 1)


def names_no_genes(index: pd.Index) -> bool:
    """Row numbers would match Entrez ids by chance, also once some rows have been dropped."""
    if index.name is not None or not types.is_integer_dtype(index.dtype):
        return False
    return bool(len(index) > 0 and index.is_unique and index.max() <= 10 * len(index))


def holds_numbers(column: pd.Series) -> bool:
    if column.dtype == object:
        return types.infer_dtype(column) in _NUMERIC_OBJECTS
    return types.is_numeric_dtype(column.dtype) and not types.is_complex_dtype(column.dtype)


def has_numbers_as_text(frame: pd.DataFrame) -> bool:
    """One stray word makes a whole column text. The library judges if that is a sample."""
    texts = (frame.iloc[:, n] for n, kind in enumerate(frame.dtypes) if types.is_string_dtype(kind))
    return any(
        pd.to_numeric(column.dropna().head(100).astype(str), errors="coerce").notna().mean() > 0.5
        for column in texts
        if not holds_numbers(column)
    )


def readable(values: Any, origin: str) -> _held.Array:
    """The array itself, unless its numbers are of a kind that C++ does not have."""
    if isinstance(values, np.ma.MaskedArray):
        return np.where(values.mask, np.nan, values.data.astype(float))
    array = np.asarray(values)
    dtype = array.dtype
    if dtype.kind == "b":
        return array.view(np.uint8)
    if dtype.kind not in "iufO":
        raise TypeError(f"`{origin}` must hold real numbers, not {dtype.name}")
    is_plain = dtype.kind in "iu" or dtype.char in "fd"
    is_aligned = array.flags.aligned and not any(step % dtype.itemsize for step in array.strides)
    if is_plain and dtype.isnative and is_aligned:
        return array
    if dtype.kind == "O" and not all(v is None or isinstance(v, numbers.Real) for v in array.flat):
        raise TypeError(f"`{origin}` must hold only numbers")
    return array.astype(float)


def numbers_of(column: pd.Series, origin: str) -> _held.Array:
    if isinstance(column.dtype, np.dtype) and column.dtype != object:
        return readable(column.to_numpy(), origin)
    return column.to_numpy(dtype=float, na_value=np.nan)


def is_sparse(matrix: object) -> bool:
    return hasattr(matrix, "tocsr")


def matrix_of(given: Any, origin: str) -> _held.Matrix:
    """What readable() gave, or a SciPy matrix, with the rows that it has."""
    if given.ndim not in (1, 2):
        raise refusal(
            f"`{origin}` has {given.ndim} dimensions", "Give a matrix of genes by samples."
        )
    if given.ndim == 1:
        given = given.reshape(-1, 1)
    rows, columns = given.shape
    if rows == 0 or columns == 0:
        raise refusal(f"`{origin}` is empty", "Check the step that made it.")
    if not is_sparse(given):
        return _held.Matrix(rows, columns, [given])
    if given.format not in ("csr", "csc"):
        given = given.tocsr()
    parts = [readable(part, origin) for part in (given.data, given.indices, given.indptr)]
    return _held.Matrix(
        rows, columns, [], _held.Sparse(parts[0], parts[1], parts[2], given.format == "csr")
    )


def table_of_array(
    given: Any, genes: Iterable[Any] | None, origin: str, turned: bool
) -> _held.Table:
    """With a row for each gene, and its columns numbered from 1."""
    if genes is None:
        raise refusal(
            f"`{origin}` is an array, which does not name its genes", "Name them with `genes`."
        )
    if not types.is_list_like(genes, allow_sets=False):
        raise TypeError(f"`genes` must be names in the order of the rows, not {kind_of(genes)}")
    ids = names_of(genes)
    given = given if is_sparse(given) else readable(given, origin)
    if turned or (given.ndim == 2 and given.shape[0] != len(ids) == given.shape[1]):
        given = given.T
    matrix = matrix_of(given, origin)
    if matrix.rows != len(ids):
        raise refusal(
            f"`genes` has {len(ids):,} names, but `{origin}` has {matrix.rows:,} genes",
            "Give one name for each.",
        )
    return _held.Table(origin, [("genes", ids)], names_of(range(1, matrix.columns + 1)), matrix)


def table_of_frame(frame: pd.DataFrame, origin: str, id_column: object = None) -> _held.Table:
    """Its numbers stay where they are. Its index and its columns of text could name the rows."""
    if frame.empty:
        raise refusal(f"`{origin}` is empty", "Check the step that made it.")
    index = frame.index
    levels = [] if names_no_genes(index) else map(index.get_level_values, range(index.nlevels))
    texts: list[tuple[Any, Any]] = [
        ("the index" if each.name in (None, "") else each.name, each) for each in levels
    ]
    columns, panels = [], []
    for heading, column in frame.items():
        if heading == id_column or not holds_numbers(column):
            texts.append((heading, column))
        else:
            columns.append(heading)
            panels.append(numbers_of(column, origin))
    if id_column is not None:
        texts = [text for text in texts if text[0] == id_column][:1]
        if not texts:
            raise refusal(
                f"`id_column={id_column!r}` is not a column of `{origin}`",
                f"Its columns begin with: {', '.join(names_of(frame.columns[:5]))}.",
            )
    texts = texts or [("", index)]  # Row numbers can still name samples.
    if not panels:
        raise refusal(
            f"`{origin}` has no column of numbers", "Convert them with pandas.to_numeric()."
        )
    rows = [(name_of(heading), names_of(cells)) for heading, cells in texts]
    return _held.Table(
        origin, rows, names_of(columns), _held.Matrix(len(frame), len(panels), panels)
    )


def holds_classes(column: pd.Series) -> bool:
    return isinstance(column.dtype, pd.CategoricalDtype) or types.infer_dtype(column) == "string"


def column_of(name: object, column: pd.Series) -> _held.Column:
    if types.is_float_dtype(column.dtype):
        return _held.Column(name_of(name), numbers_of(column, name_of(name)), None, False)
    if isinstance(column.dtype, pd.CategoricalDtype):
        categories = names_of(column.cat.categories)
        return _held.Column(name_of(name), column.cat.codes.to_numpy(), categories, True, True)
    try:
        codes, labels = pd.factorize(column)
    except TypeError:  # Its cells are lists.
        codes, labels = pd.factorize(column.astype(str))
    return _held.Column(name_of(name), codes, names_of(labels), holds_classes(column))
