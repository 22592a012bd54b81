"""The keyword arguments: their types, and their checks before any work."""

import difflib
import numbers
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Literal, TypedDict, get_args

import numpy as np

from ._messages import refusal

Alternative = Literal["two-sided", "greater", "less"]
Adjust = Literal["pooled", "collection"]
Direction = Literal["up", "down"]
Metric = Literal["signal2noise", "ttest", "diff", "ratio", "log2ratio", "pearson", "spearman"]
Null = Literal["labels", "genes"]
Values = Literal["counts", "log"]
ScoreMethod = Literal["ucell", "aucell", "ssgsea"]
Merge = Literal["absmax", "max", "min", "mean", "median", "sum", "refuse"]
Match = Literal["loose", "exact"]
ScoreKind = Literal["column", "signed-p", "signed-z", "signed-root"]
Scale = Literal["t", "unknown"]
SamplesIn = Literal["columns", "rows"]
SetFormat = Literal["gmt", "gmx", "grp", "table"]
JoinedNames = Literal["split", "keep", "drop"]
HashRows = Literal["data", "comments"]
YesOrNo = Literal["yes", "no"]

Column = str | int


class Matching(TypedDict, total=False):
    """How to read and match the inputs. Each is the flag of its name."""

    id_column: Column
    chip_column: Column
    match: Match
    joined_names: JoinedNames
    set_format: SetFormat
    set_column: Column | Sequence[Column]
    member_column: Column
    set_descriptions: YesOrNo
    sheet: str | Sequence[str]
    hash_rows: HashRows
    encoding: str


class ListsReading(Matching, total=False):
    all_columns: bool
    list_column: Column | Sequence[Column]
    background_column: Column


class Reading(Matching, total=False):
    collapse: Merge
    duplicates: Merge


class RanksReading(Reading, total=False):
    score_column: Column
    score: ScoreKind
    all_columns: bool
    list_column: Column | Sequence[Column]
    no_refine: bool


class MatrixReading(Reading, total=False):
    sample_columns: str | Sequence[str]
    sample_id_column: Column
    samples_in: SamplesIn


class SamplesReading(MatrixReading, total=False):
    no_refine: bool


_CHOICES = {
    "alternative": Alternative,
    "adjust": Adjust,
    "scale": Scale,
    "direction": Direction,
    "metric": Metric,
    "null": Null,
    "values": Values,
    "method": ScoreMethod,
    "collapse": Merge,
    "duplicates": Merge,
    "match": Match,
    "score": ScoreKind,
    "samples_in": SamplesIn,
    "set_format": SetFormat,
    "joined_names": JoinedNames,
    "hash_rows": HashRows,
    "set_descriptions": YesOrNo,
}
# The least and the most.
_COUNTS = {
    "permutations": (0, 10**18),
    "keep_null": (0, 10**18),
    "seed": (0, 2**64 - 1),
    "min_size": (1, 2**32 - 1),
    "max_size": (1, 2**32 - 1),
    "max_rank": (1, 2**32 - 1),
    "bins": (1, 2**32 - 1),
    "threads": (1, 4096),
}
_REALS = {"weight", "precision", "max_padj", "min_logfc"}
_SWITCHES = {"refine", "no_refine", "strict", "all_columns", "drop_untested", "quiet"}
_REPEATABLE = {"contrast", "set_column", "list_column", "sheet", "sample_columns"}
# What people who know other programs may type.
_OTHER_NAMES = {
    "nperm": "permutations",
    "permutation_num": "permutations",
    "gene_sets": "sets",
    "n_jobs": "threads",
    "random_state": "seed",
    "formula": "design",
    "verbose": "quiet",
    "universe": "background",
}


def refuse_unknown(function: str, given: Iterable[str], known: Iterable[str]) -> None:
    known = list(known)
    for name in given:
        if name in known:
            continue
        near = difflib.get_close_matches(_OTHER_NAMES.get(name, name), known, n=1)
        advice = f" Did you mean {near[0]!r}?" if near else ""
        if name in ("out", "outdir"):
            advice = " To write a run folder, call save() on the result."
        raise TypeError(f"{function}() got an unexpected keyword argument {name!r}.{advice}")


def _is_number(value: object) -> bool:
    return isinstance(value, numbers.Real) and not isinstance(value, bool)


def _count(name: str, value: Any) -> int:
    least, most = _COUNTS[name]
    if _is_number(value) and least <= value <= most and value == int(value):
        return int(value)
    raise refusal(
        f"`{name}={value!r}` is not allowed", f"Give a whole number from {least} to {most:,}."
    )


def _real(name: str, value: Any) -> float:
    if _is_number(value):
        return float(value)
    raise TypeError(f"`{name}` must be a number, not {value!r}")


def _switch(name: str, value: Any) -> bool:
    if isinstance(value, bool | np.bool_):
        return bool(value)
    raise TypeError(f"`{name}` must be True or False, not {value!r}")


def _choice(name: str, value: Any) -> str:
    choices = get_args(_CHOICES[name])
    if isinstance(value, str) and value in choices:
        return value
    raise refusal(f"`{name}={value!r}` is not allowed", f"Choose from: {', '.join(choices)}.")


def _word(name: str, value: Any) -> Column:
    """A column may also be named by a number, which stays one until its table is seen."""
    if isinstance(value, str):
        return value
    if name.endswith("_column") and isinstance(value, numbers.Integral):
        return int(value)
    raise TypeError(f"`{name}` must be a string, not {type(value).__name__}")


def _words(name: str, value: Any) -> list[Column]:
    several = isinstance(value, Iterable) and not isinstance(value, str)
    return [_word(name, word) for word in (value if several else [value])]


def _columns_with_commas(name: str, value: Any) -> str:
    return ",".join(map(str, _words(name, value)))


_CHECKS: dict[str, Callable[[str, Any], Any]] = {
    **dict.fromkeys(_CHOICES, _choice),
    **dict.fromkeys(_COUNTS, _count),
    **dict.fromkeys(_REALS, _real),
    **dict.fromkeys(_SWITCHES, _switch),
    **dict.fromkeys(_REPEATABLE, _words),
    "pseudobulk": _columns_with_commas,
}


def checked(options: Mapping[str, Any]) -> dict[str, Any]:
    """Without those that are None, and each in the one type that the library takes."""
    given = {name: value for name, value in options.items() if value is not None}
    if isinstance(given.get("sample_columns"), str):
        given["sample_columns"] = given["sample_columns"].split(",")
    plain = {
        name: (_CHECKS[name] if name in _CHECKS else _word)(name, value)
        for name, value in given.items()
    }
    if plain.pop("no_refine", False):
        plain["refine"] = False
    return plain


def with_columns_as_text(options: Mapping[str, Any]) -> dict[str, Any]:
    def as_text(value: Column | list[Column]) -> str | list[str]:
        return [str(each) for each in value] if isinstance(value, list) else str(value)

    return {n: as_text(value) if n.endswith("_column") else value for n, value in options.items()}
