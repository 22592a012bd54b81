"""The keyword arguments: their types, and their spelling for the library."""

import difflib
import numbers
import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, TypedDict

import numpy as np
from pandas.api import types

Alternative = Literal["two-sided", "greater", "less", "mixed"]
Adjust = Literal["pooled", "collection"]
Direction = Literal["up", "down"]
Metric = Literal["signal2noise", "ttest", "diff", "ratio", "log2ratio", "pearson", "spearman"]
Null = Literal["labels", "genes"]
Values = Literal["counts", "log"]
ScoreMethod = Literal["ucell", "aucell", "ssgsea"]
Merge = Literal["absmax", "max", "min", "mean", "median", "sum", "refuse"]
Scale = Literal["t", "unknown"]

Column = str | int


class Common(TypedDict, total=False):
    """What every analysis takes. Like those below, each is the flag of its name."""

    out: str | os.PathLike[str]
    overwrite: bool
    report: bool
    check: bool
    verbose: bool
    id_column: Column
    chip_column: Column
    match: Literal["loose", "exact"]
    joined_names: Literal["split", "keep", "drop"]
    set_format: Literal["gmt", "gmx", "grp", "table", "matrix"]
    set_column: Column | Sequence[Column]
    member_column: Column
    set_descriptions: Literal["yes", "no"]
    sheet: str | Sequence[str]
    hash_rows: Literal["data", "comments"]
    encoding: str
    missing: str | float | Sequence[str | float]
    allow: str | Sequence[str]


class ListsFlags(Common, total=False):
    all_columns: bool
    list_column: Column | Sequence[Column]
    background_column: Column
    padj_column: Column


class LongRun(Common, total=False):
    checkpoint_every: float
    time_limit: float
    signs: Literal["use", "ignore"]
    collapse: Merge
    duplicates: Merge


class RanksFlags(LongRun, total=False):
    compact: bool
    score_column: Column
    score: Literal["column", "signed-p", "signed-z", "signed-root"]
    all_columns: bool
    list_column: Column | Sequence[Column]
    no_refine: bool


class MatrixFlags(LongRun, total=False):
    sample_columns: str | Sequence[str]
    sample_id_column: Column
    samples_in: Literal["columns", "rows"]


class SamplesFlags(MatrixFlags, total=False):
    no_refine: bool
    min_cells: int
    min_count: float


class ModelFlags(SamplesFlags, total=False):
    reference: str | Sequence[str] | Mapping[str, str]
    compact: bool


class PerturbFlags(MatrixFlags, total=False):
    no_refine: bool
    keep_null: float
    compact: bool
    full: bool


class FigureFlags(TypedDict, total=False):
    collection: str | Sequence[str]
    format: str | Sequence[str]
    width: float
    height: float
    font_size: float
    dpi: int
    positive: str
    negative: str
    tidy_names: bool


# What people who know other programs may type.
_OTHER_NAMES = {
    "nperm": "permutations",
    "permutation_num": "permutations",
    "gene_sets": "sets",
    "n_jobs": "threads",
    "random_state": "seed",
    "formula": "design",
    "outdir": "out",
    "universe": "background",
}


def refuse_unknown(function: str, given: Iterable[str], known: Iterable[str]) -> None:
    known = list(known)
    for name in given:
        if name in known:
            continue
        near = difflib.get_close_matches(_OTHER_NAMES.get(name, name), known, n=1)
        advice = f" Did you mean {near[0]!r}?" if near else ""
        raise TypeError(f"{function}() got an unexpected keyword argument {name!r}.{advice}")


def _values(name: str, value: Any) -> list[Any]:
    if isinstance(value, str) and name == "sample_columns":
        return value.split(",")
    return list(value) if types.is_list_like(value) else [value]


def _text(name: str, value: Any) -> bytes:
    """As it would be typed after its flag. Its range or its choices are the library's to check."""
    if isinstance(value, bool | np.bool_):
        return b"true" if value else b"false"
    if isinstance(value, os.PathLike) or (isinstance(value, str) and name == "out"):
        return os.fsencode(os.path.expanduser(value))
    if isinstance(value, numbers.Real) and not isinstance(value, numbers.Integral):
        value = float(value)
    if not isinstance(value, str | numbers.Real):
        raise TypeError(f"`{name}` must be a string or a number, not {type(value).__name__}")
    return str(value).encode()


def given(options: Mapping[str, Any]) -> dict[str, Any]:
    """Without those that are None. One that is repeated is a list."""
    if isinstance(levels := options.get("reference"), Mapping):
        options = {**options, "reference": [f"{column}={to}" for column, to in levels.items()]}
    kept = {
        name: list(value) if types.is_list_like(value) else value
        for name, value in options.items()
        if value is not None
    }
    if kept.pop("no_refine", False):
        kept["refine"] = False
    return kept


def as_arguments(options: Mapping[str, Any]) -> dict[str, list[bytes]]:
    texts = {n: [_text(n, each) for each in _values(n, value)] for n, value in options.items()}
    if "pseudobulk" in texts:
        texts["pseudobulk"] = [b",".join(texts["pseudobulk"])]
    return texts
