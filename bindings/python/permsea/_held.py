"""A call's inputs as the extension takes them. src/from_python.cpp reads these attributes."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy.typing as npt

Array = npt.NDArray[Any]


@dataclass
class Sparse:
    values: Array
    indices: Array
    offsets: Array
    by_rows: bool


@dataclass
class Stream:
    fetch: Callable[[int, int], "Matrix"]  # Takes the first column and the number of columns.
    stored: int


@dataclass
class Matrix:
    rows: int
    columns: int
    panels: list[Array] = field(default_factory=list)  # Dense parts, side by side.
    sparse: Sparse | None = None
    stream: Stream | None = None


@dataclass
class Table:
    origin: str
    rows: list[tuple[str, list[str]]]  # The heading and the cells of each column of names.
    columns: list[str]
    matrix: Matrix


@dataclass
class Column:
    name: str
    values: Array  # Numbers, or indices into the labels with -1 for none.
    labels: list[str] | None
    holds_classes: bool
    is_ordered: bool = False


@dataclass
class Cells:
    matrix_name: str
    other_matrices: str
    obs: list[Column]
    raw_genes: int
    embeddings: dict[str, Array]


@dataclass
class Sets:
    origin: str
    names: list[str]
    members: list[list[str]]


@dataclass
class Inputs:
    frames: dict[tuple[str, str], list[Column]] = field(default_factory=dict)  # By role and "path".
    sets: list[Sets] = field(default_factory=list)
    names: dict[bytes, str] = field(default_factory=dict)  # Of collections and lists, by origin.
    lists: list[tuple[str, list[str]]] = field(default_factory=list)
    background: list[str] | None = None
    ranks: list[Table] = field(default_factory=list)
    negate_ranks: bool = False
    expression: Table | None = None
    cells: Cells | None = None
    sheet: list[Column] = field(default_factory=list)  # In the order of the samples.
    sheet_origin: str = ""
    classes: dict[str, list[str]] = field(default_factory=dict)  # Of a sheet among the frames.
