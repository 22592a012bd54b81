"""Sorts a call's arguments into paths, frames for the readers of files, and arrays."""

import os
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from pandas.api import types

from . import _anndata, _convert, _core, _held
from ._convert import kind_of, name_of, names_of
from ._messages import refusal

_MOST_COLUMNS_OF_RESULTS = 200
_KINDS_OF_NUMBER = (types.is_float_dtype, types.is_integer_dtype)
_COLUMN_OPTIONS = {
    "ranks": ("id_column", "score_column", "list_column"),
    "sets": ("set_column", "member_column"),
    "chip": ("chip_column",),
}


def is_path(given: object) -> bool:
    return isinstance(given, str | os.PathLike)


def path_of(given: Any) -> bytes:
    return os.fsencode(os.path.expanduser(given))


def _several(role: str, given: Any) -> list[tuple[str, Any]]:
    """Each input with its name in messages. A list is a flag that is repeated."""
    if not isinstance(given, list | tuple):
        return [(role, given)]
    if not given:
        raise refusal(f"`{role}` is empty", "Check the step that made it.")
    return [(f"{role}[{index}]", each) for index, each in enumerate(given)]


def _names_no_file(given: Any) -> bool:
    """Whether a list is more likely one of genes than one of paths."""
    if not isinstance(given, list | tuple) or len(given) < 5:
        return False
    return all(isinstance(name, str) and not os.path.exists(name) for name in given[:5])


def _heading(label: object) -> str:
    """A heading that is a number would pass for a row of data."""
    name = name_of(label)
    return f"column {name}" if name.isdigit() else name


def _as_series(given: Any) -> pd.Series:
    """The keys of a dict are names, even if they look like row numbers."""
    if not isinstance(given, Mapping):
        return pd.Series(given)
    return pd.Series(list(given.values()), pd.Index(names_of(given.keys()), dtype=object))


def _plain_sets(sets: Any) -> Any:
    """Turns pandas' other ways to hold sets into a dict, or a table with one gene in each cell."""
    if isinstance(sets, pd.Series) and not sets.index.is_unique:
        return sets.explode().groupby(level=0, sort=False, observed=True).agg(list)
    if not isinstance(sets, pd.DataFrame) or sets.empty:
        return sets
    if all(map(types.is_bool_dtype, sets.dtypes)):
        return {name: sets.index[is_member] for name, is_member in sets.items()}
    for heading, first in sets.iloc[0].items():
        if types.is_list_like(first):
            sets = sets.explode([heading], ignore_index=_convert.counts_rows(sets.index))
    return sets


def _members(origin: str, name: object, genes: Any) -> list[str]:
    if isinstance(genes, Mapping):
        genes = genes.get("geneSymbols", genes)
    if isinstance(genes, str | bytes) or not isinstance(genes, Iterable):
        raise TypeError(f"`{origin}` must give a list of genes for {name!r}, not {kind_of(genes)}")
    return names_of(genes)


def _is_collection(value: Any) -> bool:
    """Whether a value of a dict is many sets, and not the genes of one."""
    if isinstance(value, str):
        return "/" in value or os.path.isfile(value) or ".gmt" in value
    if isinstance(value, Mapping | pd.Series) and "geneSymbols" not in value:
        inner = value if isinstance(value, pd.Series) else value.values()
        return len(value) > 0 and all(map(types.is_list_like, inner))
    return isinstance(value, os.PathLike | pd.DataFrame)


def _holds_lists(value: Any) -> bool:
    """Whether a value of a dict is a ranked list or several, and not the score of a gene."""
    return types.is_list_like(value) or (is_path(value) and os.path.isfile(path_of(value)))


def _follows_order(sheet: pd.DataFrame) -> bool:
    """Whether a sheet has nothing that could name the samples."""
    if not _convert.counts_rows(sheet.index) or not sheet.index.is_monotonic_increasing:
        return False
    could_name = (
        column.is_unique and not types.is_float_dtype(column) for _, column in sheet.items()
    )
    return sheet.shape[1] == 1 or not any(could_name)


class Gatherer:
    """Fills `inputs` and `paths`, and adjusts `options` to them."""

    def __init__(self, options: dict[str, Any], job: _core.Job) -> None:
        self.inputs = _held.Inputs()
        self.paths: dict[str, list[bytes]] = {}  # By their flag.
        self._options = options
        self._job = job
        self._unnamed_samples = False

    def add_path(self, role: str, path: Any) -> None:
        if not os.fspath(path):
            raise refusal(f"`{role}` is an empty path", "Give the name of a file.")
        self.paths.setdefault(role, []).append(path_of(path))

    def add_frame(self, role: str, origin: str, frame: pd.DataFrame) -> None:
        if frame.empty:
            raise refusal(f"`{origin}` is empty", "Check the step that made it.")
        headings = [_heading(c) if role in _COLUMN_OPTIONS else name_of(c) for c in frame.columns]
        for option in _COLUMN_OPTIONS.get(role, ()):
            self._follow_headings(option, frame)
        is_only_labels = role in ("classes", "samples") and frame.shape[1] == 1
        has_index = is_only_labels or not _convert.counts_rows(frame.index)
        levels = map(frame.index.get_level_values, range(frame.index.nlevels * has_index))
        self.inputs.frames[role, origin] = [
            *(_convert.column_of(level.name, level.to_series()) for level in levels),
            *map(_convert.column_of, headings, (column for _, column in frame.items())),
        ]
        self.add_path(role, origin)

    def _follow_headings(self, option: str, frame: pd.DataFrame) -> None:
        def heading(label: object) -> object:
            return _heading(label) if label in frame.columns else label

        if (given := self._options.get(option)) is not None:
            several = isinstance(given, list)
            self._options[option] = list(map(heading, given)) if several else heading(given)

    def add_sets(self, given: Any) -> None:
        if _names_no_file(given):
            raise refusal(
                f"`sets` is a list of files, but there is no file {given[0]!r}",
                'If these are the genes of one set, pass {"its name": genes}.',
            )
        if not isinstance(given, Mapping) or not any(map(_is_collection, given.values())):
            for origin, collection in _several("sets", given):
                self._add_collection(origin, collection)
            return
        for name, collection in given.items():
            origin = f"sets[{name!r}]"
            self._add_collection(origin, collection)
            self.give_name(origin, collection, name)

    def give_name(self, origin: str, given: Any, name: object) -> None:
        self.inputs.names[path_of(given) if is_path(given) else origin.encode()] = name_of(name)

    def _add_collection(self, origin: str, collection: Any) -> None:
        sets = _plain_sets(collection)
        if is_path(sets):
            self.add_path("sets", sets)
        elif isinstance(sets, pd.DataFrame):
            self.add_frame("sets", origin, sets)
        elif isinstance(sets, Mapping | pd.Series):
            if len(sets) == 0:
                raise refusal(f"`{origin}` is empty", "Give at least one gene set.")
            members = [_members(origin, name, genes) for name, genes in sets.items()]
            self.inputs.sets.append(_held.Sets(origin, names_of(sets.keys()), members))
        else:
            raise TypeError(
                f"`{origin}` must be a dict, a DataFrame or a path, not {kind_of(sets)}"
            )

    def add_chip(self, chip: Any) -> None:
        if chip is None:
            return
        if is_path(chip):
            self.add_path("chip", chip)
        elif isinstance(chip, pd.DataFrame):
            self.add_frame("chip", "chip", chip)
        elif isinstance(chip, Mapping | pd.Series):
            genes = chip if isinstance(chip, pd.Series) else chip.values()
            columns = {"Probe Set ID": names_of(chip.keys()), "Gene Symbol": names_of(genes)}
            self.add_frame("chip", "chip", pd.DataFrame(columns))
        else:
            raise TypeError(
                f"`chip` must be a dict, a Series, a DataFrame or a path, not {kind_of(chip)}"
            )

    def add_ranks(self, given: Any, genes: Any) -> None:
        if _anndata.is_anndata(given):
            self._refuse_genes(genes, "ranks")
            table = self.layer_of(given, "ranks").table(self._options.pop("id_column", None))
            table.columns = names_of(given.obs_names)
            return self._add_lists(table)
        if "layer" in self._options and not all(
            is_path(each) for _, each in _several("ranks", given)
        ):
            raise refusal("`layer` applies only to AnnData", "Leave it out.")
        is_numbers = isinstance(given, list | tuple) and given and types.is_number(given[0])
        if is_numbers or isinstance(given, np.ndarray) or _convert.is_sparse(given):
            table = _convert.table_of_array(given, genes, "ranks", turned=False)
            if len(table.columns) == 1:
                table.columns = ["ranks"]
            return self._add_lists(table)
        self._refuse_genes(genes, "ranks")
        if _names_no_file(given):
            raise refusal(
                f"`ranks` is a list of files, but there is no file {given[0]!r}",
                "If these are genes in order, best first, pass pandas.Index(genes). For chosen "
                "genes in no order, use permsea.overlap().",
            )
        if isinstance(given, Mapping) and any(map(_holds_lists, given.values())):
            for name, ranks in given.items():
                self._add_ranks(f"ranks[{name!r}]", ranks)
                self.give_name(f"ranks[{name!r}]", ranks, name)
            return
        for origin, ranks in _several("ranks", given):
            self._add_ranks(origin, ranks)

    def _add_ranks(self, origin: str, ranks: Any) -> None:
        if is_path(ranks):
            self.add_path("ranks", ranks)
        elif isinstance(ranks, pd.DataFrame):
            self._add_rank_frame(origin, ranks)
        elif isinstance(ranks, pd.Index):
            self.add_frame("ranks", origin, pd.DataFrame({"gene": names_of(ranks)}))
        elif isinstance(ranks, Mapping | pd.Series):
            self._add_series(origin, _as_series(ranks))
        else:
            raise TypeError(
                f"`{origin}` must be a Series, a DataFrame, a dict, an array or a path, "
                f"not {kind_of(ranks)}. For chosen genes in no order, use permsea.overlap()"
            )

    def _add_series(self, origin: str, scores: pd.Series) -> None:
        if scores.index.nlevels > 1:
            return self.add_frame("ranks", origin, scores.to_frame(scores.name or "score"))
        if not _convert.holds_numbers(scores):
            raise refusal(
                f"`{origin}` does not hold numbers",
                "Give scores with the genes as their index, or pandas.Index(genes) for an order.",
            )
        if _convert.names_no_genes(scores.index):
            raise refusal(
                f"`{origin}` names no genes; row numbers are not taken for them",
                'Make the genes a named index, as in table.set_index("gene")["score"].',
            )
        name = origin if scores.name is None else name_of(scores.name)
        matrix = _convert.matrix_of(_convert.numbers_of(scores, origin), origin)
        self._add_lists(_held.Table(origin, [("", names_of(scores.index))], [name], matrix))

    def _add_lists(self, table: _held.Table) -> None:
        for option in _COLUMN_OPTIONS["ranks"] + ("score",):
            if self._options.get(option, "column") not in ("column", ["none"]):
                raise refusal(
                    f"`{option}` chooses columns of a table, but `{table.origin}` is only scores",
                    "Leave it out, or pass the whole DataFrame.",
                )
        self.inputs.ranks.append(table)

    def _add_rank_frame(self, origin: str, frame: pd.DataFrame) -> None:
        all_columns = self._options.get("all_columns", False)
        chooses = any(option in self._options for option in ("id_column", "score_column", "score"))
        is_matrix = frame.index.nlevels == 1 and not _convert.names_no_genes(frame.index)
        # Integers beside floats may be identifiers.
        is_matrix &= any(all(map(is_kind, frame.dtypes)) for is_kind in _KINDS_OF_NUMBER)
        if is_matrix and all_columns and not chooses:
            return self._add_lists(_convert.table_of_frame(frame, origin))
        if frame.shape[1] > _MOST_COLUMNS_OF_RESULTS and not all_columns and not chooses:
            raise refusal(
                f"`{origin}` has {frame.shape[1]:,} columns",
                "Name one with `score_column`, or test each of them with `all_columns=True`.",
            )
        # Written as it is, a float32 would come back as another float64 than its own.
        narrow = {
            name: float for name, dtype in frame.dtypes.items() if types.is_float_dtype(dtype)
        }
        self.add_frame("ranks", origin, frame.astype(narrow))

    def add_expression(self, given: Any, genes: Any, with_samples: bool = True) -> None:
        options = self._options
        if not isinstance(given, np.ndarray) and not _convert.is_sparse(given):
            self._refuse_genes(genes, "expression")
        paths = given if isinstance(given, list | tuple) else [given]
        if paths and all(map(is_path, paths)):
            for path in paths:
                self.add_path("expression", path)
            return None
        if _anndata.is_anndata(given):
            return self.add_anndata(given, "expression", with_samples)
        if "layer" in options:
            raise refusal(
                "`layer` applies only to AnnData",
                "Leave it out, or pass an AnnData as `expression`.",
            )
        if isinstance(given, pd.DataFrame) and _convert.has_numbers_as_text(given):
            self.add_frame("expression", "expression", given)
        elif isinstance(given, pd.DataFrame):
            self.inputs.expression = _convert.table_of_frame(
                given, "expression", options.get("id_column")
            )
        elif isinstance(given, np.ndarray) or _convert.is_sparse(given):
            turned = options.get("samples_in") == "rows"
            self.inputs.expression = _convert.table_of_array(given, genes, "expression", turned)
            options["samples_in"] = "columns"
            self._unnamed_samples = True
        else:
            raise TypeError(
                f"`expression` must be a DataFrame, an AnnData, an array or a path, "
                f"not {kind_of(given)}"
            )

    def layer_of(self, adata: Any, origin: str) -> _anndata.Layer:
        layer = _anndata.layer_of(adata, self._options.get("layer"), origin)
        if layer.others:
            self._job.note("layer", origin, f"reading {layer.path}. {layer.advice}")
        return layer

    def add_anndata(self, adata: Any, origin: str, with_samples: bool) -> None:
        layer = self.layer_of(adata, origin)
        option = "id_column" if origin == "expression" else "background_column"
        self.inputs.expression = layer.table(self._options.get(option))
        if with_samples and "pseudobulk" not in self._options:
            self.inputs.expression.columns = names_of(adata.obs_names)
        group = self._options.get("group")
        is_enough = group in adata.obs and "embedding" not in self._options
        obs = adata.obs[[group]] if is_enough else adata.obs
        columns = _anndata.columns_of(obs) if with_samples else []
        raw_genes = 0 if adata.raw is None else adata.raw.n_vars
        places = _anndata.embeddings_of(adata) if with_samples else {}
        self.inputs.cells = _held.Cells(layer.path, layer.advice, columns, raw_genes, places)

    def choose_class_column(self, name: str) -> None:
        if self._options.setdefault("class_column", name) != name:
            raise refusal("`classes` and `class_column` name two columns", "Give only one of them.")

    def add_samples(self, role: str, given: Any) -> None:
        """`role` is classes or samples. Call it after add_expression()."""
        if given is None:
            return
        if is_path(given):
            return self.add_path(role, given)
        if isinstance(given, pd.Series | pd.DataFrame) and self._numbers_samples(given):
            given = given.rename_axis("sample")
        if isinstance(given, Mapping) and any(map(types.is_list_like, given.values())):
            given = pd.DataFrame(given)
        if not types.is_list_like(given, allow_sets=False) or np.ndim(given) > 1 + hasattr(
            given, "columns"
        ):
            raise TypeError(f"`{role}` must be labels, a DataFrame or a path, not {kind_of(given)}")
        if not isinstance(given, pd.DataFrame):
            labels = _as_series(given)
            heading = "phenotype" if labels.name is None else name_of(labels.name)
            given = labels.to_frame(heading)
            if role == "classes":
                self._options.setdefault("class_column", heading)
        for heading, column in given.items():
            if _convert.holds_classes(column):
                is_ordered = isinstance(column.dtype, pd.CategoricalDtype)
                self.inputs.classes[name_of(heading)] = (
                    names_of(column.cat.categories) if is_ordered else []
                )
        self._add_sheet(role, given)

    def _numbers_samples(self, sheet: pd.Series | pd.DataFrame) -> bool:
        """Whether the row numbers of a sheet are what the matrix calls its samples."""
        table = self.inputs.expression
        if table is None or self._unnamed_samples or not _convert.counts_rows(sheet.index):
            return False
        if not _follows_order(pd.DataFrame(sheet).sort_index()):
            return False
        numbers = set(names_of(sheet.index))
        return any(
            names and numbers.issuperset(names) for names in (table.columns, table.rows[0][1])
        )

    def _add_sheet(self, role: str, sheet: pd.DataFrame) -> None:
        self._name_samples_after(sheet)
        is_named = "sample_id_column" in self._options or not _follows_order(sheet)
        if sheet.empty or (is_named and not self._unnamed_samples):
            return self.add_frame(role, role, sheet)
        if sheet.shape[1] > 1 and not self._unnamed_samples:
            self._job.note(
                "sample-id-column", role, "it names no sample, so its rows are taken in their order"
            )
        self.inputs.sheet_origin = role
        self.inputs.sheet = [_convert.column_of(name, column) for name, column in sheet.items()]

    def _name_samples_after(self, sheet: pd.DataFrame) -> None:
        table = self.inputs.expression
        fits = table is not None and len(table.columns) == len(sheet)
        if table and fits and self._unnamed_samples and not _convert.counts_rows(sheet.index):
            table.columns = names_of(sheet.index)

    def add_design_matrix(self, given: Any) -> None:
        """Call it after add_samples()."""
        if is_path(given):
            self.add_path("design-matrix", given)
        elif isinstance(given, pd.DataFrame):
            self._name_samples_after(given)
            table = self.inputs.expression
            if self._numbers_samples(given):
                given = given.rename_axis("sample")
            elif table and _convert.counts_rows(given.index) and len(given) == len(table.columns):
                if all(_convert.holds_numbers(column) for _, column in given.items()):
                    given = given.sort_index().set_axis(pd.Index(table.columns, name="sample"))
            flags = {
                name: int for name, dtype in given.dtypes.items() if types.is_bool_dtype(dtype)
            }
            self.add_frame("design-matrix", "design_matrix", given.astype(flags))
        elif given is not None:
            raise TypeError(f"`design_matrix` must be a DataFrame or a path, not {kind_of(given)}")

    @staticmethod
    def _refuse_genes(genes: Any, role: str) -> None:
        if genes is not None:
            raise refusal(
                f"`genes` names the rows of an array, but `{role}` is not one", "Leave it out."
            )
