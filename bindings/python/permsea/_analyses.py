"""The analyses that test gene sets in contrasts."""

from __future__ import annotations

import inspect
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, cast

import numpy.typing as npt
import pandas as pd

from . import _anndata, _options
from ._call import Call
from ._folders import result_of
from ._inputs import is_path
from ._options import (
    Adjust,
    Alternative,
    Metric,
    ModelFlags,
    Null,
    RanksFlags,
    SamplesFlags,
    Scale,
    Values,
)
from ._record import InMemory, OnDisk
from ._result import Result

if TYPE_CHECKING:
    from typing_extensions import Unpack

File = str | os.PathLike[str]
Collection = File | Mapping[Any, Iterable[Any]] | pd.DataFrame | pd.Series
Sets = Collection | Sequence[Collection] | Mapping[Any, Collection]
Chip = File | Mapping[Any, Any] | pd.Series | pd.DataFrame
Samples = File | pd.DataFrame | pd.Series | Mapping[Any, Any] | npt.ArrayLike
# SciPy's matrices and AnnData have no type that can be named without importing them.
Data = Any

Outcome = TypeVar("Outcome")

_DATA = {
    "ranks",
    "expression",
    "classes",
    "samples",
    "sets",
    "genes",
    "background",
    "chip",
    "design_matrix",
}


def start(function: Callable[..., Any], arguments: dict[str, Any], flags: type) -> Call:
    """`arguments` are the locals of `function` on entry, and `flags` types its other keywords."""
    others = arguments.pop("flags")
    _options.refuse_unknown(function.__name__, others, [*arguments, *flags.__annotations__])
    return Call({name: value for name, value in arguments.items() if name not in _DATA} | others)


def as_typed(function: Callable[..., Any], options: dict[str, Any]) -> str:
    """What a run folder shows in place of a command line."""
    defaults = inspect.signature(function).parameters
    changed = [
        f"{name}={value!r}"
        for name, value in options.items()
        if name not in defaults or value != defaults[name].default
    ]
    return f"permsea.{function.__name__}({', '.join(['...', *changed])})"


def analyse(
    function: Callable[..., Outcome], call: Call, sets: Any, chip: Any, unit: str | None = None
) -> Outcome:
    """Adds the last inputs to `call`, and runs it. With `check` it gives a text instead."""
    call.gatherer.add_sets(sets)
    call.gatherer.add_chip(chip)
    request = (function.__name__, call.arguments(), call.gatherer.inputs)
    if call.options.get("check"):
        return cast(Outcome, call.run(lambda: call.job.check(*request)))
    typed = as_typed(function, call.options)
    parts, kept = call.run(lambda: call.job.run(*request, typed), unit)
    record = InMemory(kept) if kept else OnDisk(Path(call.options.get("out", "")).expanduser())
    return cast(Outcome, result_of(parts, record))


def _with_sets_last(function: str, expression: Data, sheet: Any, sets: Any) -> tuple[Any, Any]:
    """Data that describes its own samples needs no sheet between it and the sets."""
    if sets is not None:
        return sheet, sets
    if sheet is not None and (is_path(expression) or _anndata.is_anndata(expression)):
        return None, sheet
    raise TypeError(f"{function}() is missing its argument 'sets'")


def preranked(
    ranks: Data,
    sets: Sets,
    *,
    genes: Iterable[Any] | None = None,
    chip: Chip | None = None,
    layer: str | None = None,
    permutations: float = 10_000,
    seed: int = 1,
    min_size: int = 15,
    max_size: int = 500,
    weight: float = 1,
    alternative: Alternative = "two-sided",
    adjust: Adjust = "pooled",
    refine: bool = True,
    precision: float = 0.5,
    scale: Scale | None = None,
    keep_null: float = 0,
    strict: bool = False,
    device: str = "auto",
    threads: int | None = None,
    quiet: bool = False,
    **flags: Unpack[RanksFlags],
) -> Result:
    """Tests gene sets in ranked lists, against random gene sets.

    Args:
        ranks: Scores by gene, in any order: a Series, a dict or an array. Or a table of results
            such as DESeq2's or scanpy's, as a DataFrame or a path. Or an Index of genes, best
            first. For several lists, a list or a dict of Series, `all_columns=True`, or an
            AnnData with a list in each row.
        sets: A dict from each set's name to its genes, a DataFrame with a row for each set and
            gene, a path such as a GMT file's, or a list of these. For several collections, a
            dict of these, such as {"hallmark": "h.all.gmt", "mine": my_sets}.
        genes: The name of each row, if `ranks` is an array.
        chip: A map from probes or other identifiers to genes.
        layer: The matrix of an AnnData to read, or "raw". By default X.
        permutations: The size of the null. 1e6 is accepted.
        seed: The same seed gives the same results, on any hardware.
        min_size: The smallest set to test, after its genes are matched to the data.
        max_size: The largest.
        weight: The exponent on the scores. 0 is the unweighted statistic.
        alternative: "two-sided", "greater" or "less".
        adjust: "pooled" adjusts p-values over all the sets, and "collection" within each.
        refine: Go beyond `permutations` where they are too few for a small p-value.
        precision: The standard error of a sampled log2 p, at p = 1e-6.
        scale: "t" if the scores are t or z statistics, else "unknown", which makes the robust
            p-values far more cautious. By default the name of the column or Series tells.
        keep_null: Keep the scores of this many permutations, for Result.null_scores().
        strict: Fail if any list has to be skipped.
        device: "auto", "gpu", "cpu", "opencl" or "opencl:I". It never changes a result.
        threads: By default, every core that the process may use.
        quiet: Show only warnings: no notes, and no progress bar.
        **flags: Any other flag, with underscores, such as `score_column`, `id_column`,
            `all_columns`, `duplicates` or `match`. With `out`, the run is written to that folder
            as the command would write it, and the same call resumes it. With `check=True`, nothing
            is computed, and the call returns a text that says what would be tested.

    Raises:
        InputError: The data or an option cannot be used.
        RunError: Memory ran out, or a device failed.

    Example:
        >>> result = permsea.preranked(scores, "hallmark.gmt", permutations=1e5)
        >>> result.table[result.table["padj_robust"] <= 0.05]
    """
    call = start(preranked, dict(locals()), RanksFlags)
    call.gatherer.add_ranks(ranks, genes)
    return analyse(preranked, call, sets, chip)


def phenotype(
    expression: Data,
    classes: Samples | Sets | None = None,
    sets: Sets | None = None,
    *,
    class_column: str | None = None,
    contrast: str | Sequence[str] | None = None,
    blocks: str | None = None,
    metric: Metric | None = None,
    null: Null = "labels",
    values: Values | None = None,
    genes: Iterable[Any] | None = None,
    chip: Chip | None = None,
    layer: str | None = None,
    pseudobulk: str | Sequence[str] | None = None,
    permutations: float = 10_000,
    seed: int = 1,
    min_size: int = 15,
    max_size: int = 500,
    weight: float = 1,
    alternative: Alternative = "two-sided",
    adjust: Adjust = "pooled",
    refine: bool = True,
    precision: float = 0.5,
    scale: Scale | None = None,
    keep_null: float = 0,
    strict: bool = False,
    device: str = "auto",
    threads: int | None = None,
    quiet: bool = False,
    **flags: Unpack[SamplesFlags],
) -> Result:
    """Compares classes of samples, or follows a number across them, against shuffled labels.

    With fewer than about 7 samples a class, use model(). The arguments that are not listed here
    are those of preranked().

    Args:
        expression: Normalised values: a DataFrame either way up, an AnnData, a dense or sparse
            array with `genes`, or a path.
        classes: A label or a number for each sample. A list follows the order of the samples. A
            Series, a dict or a sample sheet is matched to them by name. For an AnnData, name a
            column of obs, or leave this out.
        class_column: The column of the sample sheet to compare by.
        contrast: "A:B" or "A:rest", or several. A positive score means higher in A. By default A
            is the class of the first sample, and more than two classes each meet the rest.
        blocks: A column of pairs or batches. Labels are shuffled only within them.
        metric: What ranks the genes. By default "signal2noise", or "pearson" for a number.
        null: "genes" ranks once and draws random gene sets.
        pseudobulk: Sum the cells of an AnnData by these columns of obs.

    Example:
        >>> result = permsea.phenotype(values, sheet["condition"], sets, contrast="sick:well")
    """
    call = start(phenotype, dict(locals()), SamplesFlags)
    if _anndata.is_anndata(expression) and isinstance(classes, str) and classes in expression.obs:
        call.gatherer.choose_class_column(classes)
        classes = None
    classes, sets = _with_sets_last("phenotype", expression, classes, sets)
    call.gatherer.add_expression(expression, genes)
    call.gatherer.add_samples("classes", classes)
    return analyse(phenotype, call, sets, chip)


def model(
    expression: Data,
    samples: Samples | Sets | None = None,
    sets: Sets | None = None,
    *,
    design: str | None = None,
    contrast: str | Sequence[str] | None = None,
    design_matrix: File | pd.DataFrame | None = None,
    values: Values | None = None,
    split: str | None = None,
    genes: Iterable[Any] | None = None,
    chip: Chip | None = None,
    layer: str | None = None,
    pseudobulk: str | Sequence[str] | None = None,
    permutations: float = 10_000,
    seed: int = 1,
    min_size: int = 15,
    max_size: int = 500,
    weight: float = 1,
    alternative: Alternative = "two-sided",
    adjust: Adjust = "pooled",
    refine: bool = True,
    keep_null: float = 0,
    strict: bool = False,
    device: str = "auto",
    threads: int | None = None,
    quiet: bool = False,
    **flags: Unpack[ModelFlags],
) -> Result:
    """Fits a linear model to counts or log values, and tests gene sets against rotations.

    Result.genes then has each gene's fold change, moderated t and p-value. The arguments that are
    not listed here are those of phenotype() and preranked().

    Args:
        expression: Raw counts or log values, in any form that phenotype() takes.
        samples: The sample sheet. Leave it out for an AnnData, or with `design_matrix`.
        design: The model in R's notation, such as "~ donor + condition" or
            "~ group + (1 | person)".
        contrast: "column:A:B", a numeric column, "any(term)" or a combination of coefficients, or
            several of these. "@column=level" compares within that level. By default the last term.
        reference: The level that the others are compared with, as {"column": "level"}.
        alternative: "mixed" finds sets whose genes change more than others, in either direction.
        design_matrix: Samples by coefficients, in place of `design`.
        values: "counts" or "log". By default it is told from their distribution.
        split: Fit a model for each value of this column, such as each cell type.

    Example:
        >>> result = permsea.model(counts, sheet, sets, design="~ donor + condition")
    """
    call = start(model, dict(locals()), ModelFlags)
    if design_matrix is not None and sets is None:
        samples, sets = None, samples
    samples, sets = _with_sets_last("model", expression, samples, sets)
    call.gatherer.add_expression(expression, genes)
    call.gatherer.add_samples("samples", samples)
    call.gatherer.add_design_matrix(design_matrix)
    return analyse(model, call, sets, chip)
