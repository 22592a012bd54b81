"""GSEApy's prerank() and gsea(), with its arguments and its results, computed by permsea.

Write `import permsea.gseapy as gp` where a script has `import gseapy as gp`. GSEApy's own plots
draw the results. If it is installed, they are here too, as `gp.gseaplot`, `gp.dotplot` and so on.
"""

import importlib
import math
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from . import _analyses, _convert, _core, _options
from ._call import Call
from ._inputs import is_path
from ._messages import refusal
from ._record import InMemory
from ._result import Contrast, Result

if TYPE_CHECKING:
    from matplotlib.figure import Figure

__all__ = ["Enrichment", "gsea", "prerank"]

_METRICS = {
    "signal_to_noise": "signal2noise",
    "s2n": "signal2noise",
    "t_test": "ttest",
    "ratio_of_classes": "ratio",
    "diff_of_classes": "diff",
    "log2_ratio_of_classes": "log2ratio",
}
_NULLS = {"phenotype": "labels", "gene_set": "genes"}
_REFINES = {"permutation": False, "multilevel": True}
_OLD_NAMES = {"processes": "threads", "weighted_score_type": "weight"}
_HEADINGS = {
    "name": "Name",
    "term": "Term",
    "es": "ES",
    "nes": "NES",
    "pval": "NOM p-val",
    "fdr": "FDR q-val",
    "fwerp": "FWER p-val",
    "tag %": "Tag %",
    "gene %": "Gene %",
    "lead_genes": "Lead_genes",
    "log2err": "log2err",
}
_PASSED_THROUGH = {
    *("gseaplot", "gseaplot2", "dotplot", "barplot", "ringplot", "heatmap", "enrichment_map"),
    *("get_library", "get_library_name", "read_gmt"),
}
_DRAWN_UP_TO_FDR = 0.25


def __getattr__(name: str) -> Any:
    if name not in _PASSED_THROUGH:
        raise AttributeError(f"permsea.gseapy has no {name!r}; it replaces only prerank and gsea")
    return getattr(importlib.import_module("gseapy"), name)


class _Terms(Mapping[str, dict[str, Any]]):
    """One list's entry for each set. A running sum is long, so each is made when asked for."""

    def __init__(self, result: Result, contrast: Contrast, rows: pd.DataFrame) -> None:
        self._result, self._contrast, self._rows = result, contrast, rows
        self._places = dict(zip(rows["term"], rows.index, strict=True))

    def __getitem__(self, term: str) -> dict[str, Any]:
        row, contrast = self._places[term], self._contrast
        placed = self._result._placed(contrast, row)
        hits = placed["positions"]
        entry: dict[str, Any] = {
            str(key): v for key, v in self._rows.loc[row].items() if key != "term"
        }
        entry["matched_genes"] = ";".join(self._result._genes[placed["genes"]])
        entry["hits"] = hits.tolist()
        entry["RES"] = _core.running_sum(contrast.scores, hits, contrast.weight).tolist()
        return entry

    def __contains__(self, term: object) -> bool:
        return term in self._places

    def __iter__(self) -> Iterator[str]:
        return iter(self._places)

    def __len__(self) -> int:
        return len(self._places)

    def __repr__(self) -> str:
        return f"<results of {len(self):,} gene sets, by term>"


def _rows_of(result: Result, contrast: Contrast, name: str, multilevel: bool) -> pd.DataFrame:
    """Under the keys of GSEApy's `results`."""
    table = result.table.iloc[contrast.rows]
    sizes = result._columns["leading_edge_size"][contrast.rows].tolist()
    shares = (table["rank_at_max"] + (table["es"] >= 0)) / len(contrast.ranking)
    # Commas part the genes of a leading edge, unless one of them has a comma of its own.
    edges = [
        edge.replace(",", ";")
        if edge.count(",") == size - 1
        else ";".join(result.leading_edge(term, contrast.name))
        for term, edge, size in zip(
            table["set"].tolist(), table["leading_edge"].tolist(), sizes, strict=True
        )
    ]
    columns = {
        "name": name,
        "term": table["set"],
        "es": table["es"],
        "nes": table["nes"],
        "pval": table["pval"],
        "fdr": table["padj" if multilevel else "fdr"],
        "fwerp": table["fwer"],
        "tag %": [f"{n}/{size}" for n, size in zip(sizes, table["size"].tolist(), strict=True)],
        "gene %": [f"{share:.2%}" for share in shares.tolist()],
        "lead_genes": edges,
        "log2err": table["pval_log2err"],
    }
    return pd.DataFrame(columns)


class Enrichment:
    """What prerank() and gsea() return.

    Attributes:
        res2d: GSEApy's table, by falling size of NES.
        results: By term, its numbers with `hits` and `RES`. With several lists, by list first.
        pheno_pos: What a positive score means.
        pheno_neg: What a negative score means.
        result: The same analysis as permsea gives it, with more columns and save().
    """

    def __init__(
        self, result: Result, module: str, multilevel: bool = False, ascending: bool = False
    ) -> None:
        self.result = result
        self.module = module
        self.ascending = ascending
        contrasts = list(result._contrasts.values())
        self.pheno_pos, self.pheno_neg = contrasts[0].positive, contrasts[0].negative
        names = [module] if len(contrasts) == 1 else [each.name for each in contrasts]
        self._terms = {
            name: _Terms(result, each, _rows_of(result, each, name, multilevel))
            for name, each in zip(names, contrasts, strict=True)
        }
        self.results: Mapping[str, Any] = self._terms[module] if len(names) == 1 else self._terms
        rows = pd.concat(terms._rows for terms in self._terms.values())
        rows = rows.drop(columns="fwerp" if multilevel else "log2err").rename(columns=_HEADINGS)
        self.res2d = rows.sort_values(
            "NES", key=abs, ascending=False, kind="stable", ignore_index=True
        )

    @cached_property
    def ranking(self) -> Any:
        """The ranked list as a Series, or several as the columns of a DataFrame."""
        sign = -1 if self.ascending else 1
        lists = [sign * self.result.ranking(name) for name in self.result._contrasts]
        return pd.concat(lists, axis=1) if len(lists) > 1 else lists[0].rename(self.module)

    @cached_property
    def gmt(self) -> dict[str, list[str]]:
        """Each tested set, cut to the genes of the data."""
        result = self.result
        rows = {term: row for row, term in enumerate(result._columns["set"])}
        return {term: list(result._genes[result._members_of(row)]) for term, row in rows.items()}

    def plot(
        self,
        terms: str | Sequence[str],
        *,
        figsize: tuple[float, float] | None = None,
        ofname: str | None = None,
        **others: Any,
    ) -> "Figure":
        """Draws permsea's enrichment plot, and saves it as `ofname` if that is given.

        `colors`, `legend_kws` and `show_ranking` are accepted, and have no effect.
        """
        _options.refuse_unknown("plot", others, ["colors", "legend_kws", "show_ranking"])
        return self._figure(terms, None, figsize, ofname)

    def _figure(
        self, terms: str | Sequence[str], contrast: str | None, size: Any, file: Any
    ) -> "Figure":
        figure = self.result.plot(terms, contrast)
        if size is not None:
            figure.set_size_inches(*size)
        if file is not None:
            figure.savefig(file, dpi=300)
        return figure

    def _write(self, given: Mapping[str, Any], null: str) -> None:
        """GSEApy's table and figures, under GSEApy's names."""
        if given["outdir"] is None:
            return
        folder = Path(given["outdir"])
        folder.mkdir(parents=True, exist_ok=True)
        table = folder / f"gseapy.{null}.{self.module}.report.csv"
        self.res2d.to_csv(table, index=False, float_format="%.6e")
        if given["no_plot"]:
            return
        import matplotlib.pyplot as plt

        best = self.res2d.head(given["graph_num"])
        for name, term in best.loc[best["FDR q-val"] <= _DRAWN_UP_TO_FDR, ["Name", "Term"]].values:
            file = folder / _file_name(name) / f"{_file_name(term)}.{given['format']}"
            file.parent.mkdir(exist_ok=True)
            plt.close(self._figure(term, self._terms[name]._contrast.name, given["figsize"], file))

    def __repr__(self) -> str:
        return repr(self.result)


class _PhenotypeEnrichment(Enrichment):
    @cached_property
    def heatmat(self) -> pd.DataFrame:
        """The expression, with the genes in ranked order and the positive class first."""
        record, contrast = self.result._record, self.result._contrast(None)
        if not isinstance(record, InMemory):
            raise AttributeError("heatmat is lost in a pickle, unless it was used before")
        parts = record.run.expression()
        values, names, samples, labels = (
            parts[n] for n in ("values", "samples", "members", "labels")
        )
        order = samples[np.argsort(-labels, kind="stable")]
        chosen = values.reshape(-1, len(names))[np.ix_(contrast.ranking, order)]
        return pd.DataFrame(chosen, self.ranking.index, [names[sample] for sample in order])


def _file_name(name: str) -> str:
    plain = re.sub(r"^\.|[:\0]", "_", name.replace("/", "-"))
    return plain.encode()[:240].decode(errors="ignore")


def _translated(name: str, value: str, meanings: Mapping[str, Any]) -> Any:
    if value not in meanings:
        raise refusal(f"permsea has no `{name}={value!r}`", f"Choose from: {', '.join(meanings)}.")
    return meanings[value]


def _library(given: Any, verbose: bool, to_be_renamed: bool) -> Any:
    if not is_path(given):
        return given
    if not os.path.exists(os.path.expanduser(given)) and not Path(given).suffix:
        raise refusal(
            f"there is no file {given}, and permsea downloads no library from Enrichr",
            f"Pass gene_sets=gseapy.get_library({str(given)!r}).",
        )
    if not to_be_renamed:
        return given
    call = Call({"set_format": "gmt", "quiet": not verbose, "device": "cpu"})
    call.gatherer.add_sets(given)
    return call.run(lambda: call.job.read_sets(call.arguments(), call.gatherer.inputs))


def _sets(given: Any, verbose: bool) -> Any:
    """As in GSEApy, the sets of several libraries get their library's name before their own."""
    if isinstance(given, str) and "," in given and not os.path.exists(given):
        given = given.split(",")
    if not isinstance(given, list):
        return _library(given, verbose, to_be_renamed=False)
    return {
        f"{os.path.basename(library) if is_path(library) else place}__{name}": genes
        for place, library in enumerate(given)
        for name, genes in _library(library, verbose, to_be_renamed=True).items()
    }


def _common_options(function: str, given: dict[str, Any]) -> dict[str, Any]:
    older = given.pop("kwargs")
    _options.refuse_unknown(function, older, [*given, *_OLD_NAMES, "device", "allow"])
    given |= {_OLD_NAMES.get(name, name): value for name, value in older.items()}
    if given["permutation_num"] == 0:
        raise refusal("`permutation_num=0` is not allowed", "Give 1 if only ES is wanted.")
    return {name: given[name] for name in ("min_size", "max_size", "weight", "seed")} | {
        "permutations": given["permutation_num"],
        "threads": max(1, min(given["threads"], len(os.sched_getaffinity(0)))),
        "device": given.get("device"),
        "allow": given.get("allow"),
        "quiet": not given["verbose"],
    }


def prerank(
    rnk: Any,
    gene_sets: Any,
    outdir: str | os.PathLike[str] | None = None,
    *,
    organism: str = "human",
    pheno_pos: str = "Pos",
    pheno_neg: str = "Neg",
    min_size: int = 15,
    max_size: int = 500,
    permutation_num: int = 1000,
    weight: float = 1.0,
    ascending: bool | None = False,
    threads: int = 4,
    figsize: tuple[float, float] = (6.5, 6),
    format: str = "pdf",
    graph_num: int = 20,
    no_plot: bool = False,
    seed: int = 123,
    verbose: bool = False,
    method: str = "permutation",
    sample_size: int = 101,
    eps: float = 1e-50,
    **kwargs: Any,
) -> Enrichment:
    """permsea.preranked(), with the arguments and the defaults of gseapy.prerank().

    `method="multilevel"` refines small p-values by permsea's own method, the more precisely the
    larger `sample_size` is. That needs no floor, so `eps` has no effect, and nor has `organism`.
    `device` and `allow` are permsea's.
    """
    given = dict(locals())
    options = _common_options("prerank", given) | {"all_columns": True}
    options["refine"] = multilevel = _translated("method", method, _REFINES)
    if multilevel:
        options["precision"] = 0.5 * math.sqrt(101 / max(sample_size, 1))
    if ascending is None:
        raise refusal(
            "`ascending=None` keeps the order of the rows, but permsea always ranks by the scores",
            "Pass `ascending=False`, or pandas.Index(genes) as `rnk` for an order without scores.",
        )
    if (
        isinstance(rnk, pd.DataFrame)
        and rnk.shape[1] == 2
        and pd.api.types.is_integer_dtype(rnk.index)
    ):
        if not pd.api.types.is_float_dtype(rnk.dtypes.iloc[0]):
            rnk = rnk.iloc[:, 1].set_axis(_convert.names_of(rnk.iloc[:, 0]))
    call = Call(options)
    call.gatherer.add_ranks(rnk, None)
    call.gatherer.inputs.negate_ranks = bool(ascending)
    result = _analyses.analyse(_analyses.preranked, call, _sets(gene_sets, verbose), chip=None)
    enrichment = Enrichment(result, "prerank", multilevel, bool(ascending))
    enrichment.pheno_pos, enrichment.pheno_neg = pheno_pos, pheno_neg
    enrichment._write(given, "gene_set")
    return enrichment


def gsea(
    data: Any,
    gene_sets: Any,
    cls: Any,
    outdir: str | os.PathLike[str] | None = None,
    *,
    organism: str = "human",
    min_size: int = 15,
    max_size: int = 500,
    permutation_num: int = 1000,
    weight: float = 1.0,
    permutation_type: str = "phenotype",
    method: str = "signal_to_noise",
    ascending: bool = False,
    threads: int = 4,
    figsize: tuple[float, float] = (6.5, 6),
    format: str = "pdf",
    graph_num: int = 20,
    no_plot: bool = False,
    seed: int = 123,
    verbose: bool = False,
    **kwargs: Any,
) -> _PhenotypeEnrichment:
    """permsea.phenotype(), with the arguments and the defaults of gseapy.gsea().

    As there, the positive class is the first of a list or a CLS file, and the smaller of a dict.
    `organism` has no effect. `device` and `allow` are permsea's.
    """
    given = dict(locals())
    options = _common_options("gsea", given)
    options["metric"] = _translated("method", method.lower(), _METRICS)
    options["null"] = _translated("permutation_type", permutation_type, _NULLS)
    options["refine"] = False
    if ascending:
        raise refusal(
            "permsea has no `ascending=True` for classes",
            "Leave it out, which only turns the signs.",
        )
    if isinstance(cls, Mapping):
        sizes = pd.Series(_convert.names_of(cls.values())).value_counts(sort=False)
        if len(sizes) == 2:
            options["contrast"] = ":".join(sizes.sort_values(kind="stable").index)
    elif not is_path(cls):
        cls = _convert.names_of(cls)
    result = _analyses.phenotype(data, cls, _sets(gene_sets, verbose), **options)
    enrichment = _PhenotypeEnrichment(result, "gsea")
    enrichment._write(given, permutation_type)
    return enrichment
