"""What an analysis returns."""

import difflib
import html
import os
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import numpy.typing as npt
import pandas as pd

from . import _core
from ._inputs import path_of
from ._messages import Notice, notices_of, refusal
from ._record import OnDisk, Record

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

Floats = npt.NDArray[np.float64]
Indices = npt.NDArray[np.uint32]

SIGNIFICANT = 0.05
_SHOWN_COLUMNS = ["set", "size", "nes", "pval", "padj"]
_SHOWN_ROWS = 10
_FORMATS = {"nes": ".2f", "expected": ".2f", "pval": ".2g", "padj": ".2g", "padj_robust": ".2g"}


@dataclass(frozen=True)
class Contrast:
    name: str
    positive: str
    negative: str
    weight: float
    permutations: int
    exhaustive: bool
    rows: slice  # Of the table.
    best: Indices  # Its rows, counted from its first, in the order in which they are shown.
    ranking: Indices
    scores: Floats
    log_fold_changes: Floats
    t: Floats  # NaN for an F-test.
    pvals: Floats
    padjs: Floats
    kept: int
    null_scores: Floats

    @property
    def is_joint(self) -> bool:
        return len(self.t) > 0 and bool(np.isnan(self.t[0]))


def _unknown(noun: str, name: object, names: Sequence[str], remedy: str = "") -> Exception:
    sought = str(name).lower()
    near = [each for each in names if sought in each.lower()][:5]
    near = near or difflib.get_close_matches(str(name), names, n=3)
    advice = (
        f"Did you mean: {'; '.join(near)}?" if near else f"They include: {'; '.join(names[:5])}."
    )
    return refusal(f"the results have no {noun} named {name!r}", f"{advice} {remedy}".strip())


def chosen_contrast(name: str | None, names: Sequence[str]) -> str:
    if name is None and len(names) > 1:
        raise refusal(
            f"there are {len(names):,} contrasts",
            f"Choose one with `contrast`, such as {names[0]!r}.",
        )
    if name is not None and str(name) not in names:
        raise _unknown("contrast", name, names)
    return names[0] if name is None else str(name)


def _renamings(ids: list[str], shown: list[str]) -> dict[str, str]:
    """`shown` is empty if there are only ids."""
    return {one: name for one, name in zip(ids, shown, strict=False) if name != one}


class Run(ABC):
    """What Result and Overlaps share. Each shows itself as a few lines and its best rows."""

    def __init__(self, parts: dict[str, Any], genes: list[str], record: Record) -> None:
        self.notices: list[Notice] = notices_of(parts["notices"])
        self.settings: dict[str, str] = parts["settings"]
        self.symbols = _renamings(genes, parts["symbols"])
        self.titles = _renamings(parts["sets"], parts["titles"])
        self._record = record

    def save(
        self, folder: str | os.PathLike[str], *, overwrite: bool = False, report: bool = True
    ) -> Path:
        """Writes the run folder that the command would, without a checkpoint, and returns its path.

        Changes to `table` are not saved.

        Args:
            folder: It is made if need be, and may hold other files.
            overwrite: Replace files that have the names of a run's. Without it they are refused.
            report: Write report.html too.
        """
        path = Path(folder).expanduser()
        self._record.save(path, bool(overwrite), bool(report))
        return path

    def _with_titles(self, rows: pd.DataFrame) -> pd.DataFrame:
        return rows.assign(set=[self.titles.get(name, name) for name in rows["set"]])

    @abstractmethod
    def _summary(self) -> tuple[list[str], pd.DataFrame]:
        """The opening lines, and the rows, best first."""

    def _shown(self) -> tuple[list[str], pd.DataFrame]:
        """The summary with the number of warnings, and only its first rows, rounded."""
        lines, rows = self._summary()
        if warnings := sum(notice.level == "warning" for notice in self.notices):
            lines.append(f"{warnings} warning{'s' * (warnings > 1)}: see .notices")
        best = rows.head(_SHOWN_ROWS).copy()
        for name in best.columns.intersection(list(_FORMATS)):
            best[name] = [format(number, _FORMATS[name]) for number in best[name]]
        return lines, best

    def __repr__(self) -> str:
        lines, best = self._shown()
        return "\n".join([*lines, best.to_string(index=False, max_colwidth=60)])

    def _repr_html_(self) -> str:
        lines, best = self._shown()
        return f"<p>{'<br>'.join(map(html.escape, lines))}</p>{best.to_html(index=False)}"


class Result(Run):
    """The outcome of preranked(), phenotype(), model() or perturb(), or what load() finds.

    A method's `contrast` may be left out if there is only one.

    Attributes:
        table: A row for each contrast and tested set, by ascending p, as in results.tsv.
            A folder that was written with --compact has only the sets with padj <= 0.05.
        symbols: The symbol of each gene that is named by an id, if any input gave one.
        titles: Likewise, the title of each set that is named by an accession.
        notices: Everything that was dropped, merged, chosen or doubted.
        settings: The options that were in force, as text, under the names of their flags.
    """

    def __init__(self, parts: dict[str, Any], record: Record) -> None:
        super().__init__(parts, parts["genes"], record)
        columns = parts["table"]
        self.table: pd.DataFrame = pd.DataFrame(columns)

        # The caller may sort or cut `table`, so the methods use these instead.
        self._columns: dict[str, Any] = columns | parts["extra"]
        self._headings = list(columns)
        self._robust = ["padj_robust"] if "padj_robust" in columns else []
        self._genes = np.array(parts["genes"], dtype=object)
        self._offsets, self._members, self._down = parts["offsets"], parts["members"], parts["down"]
        self._is_compact: bool = parts["compact"]
        self._contrasts: dict[str, Contrast] = {}
        end = 0
        for part in parts["contrasts"]:
            start, end = end, end + part["rows"]
            self._contrasts[part["name"]] = Contrast(**part | {"rows": slice(start, end)})

    @cached_property
    def contrasts(self) -> pd.DataFrame:
        """Each ranked list or comparison, and what a positive and a negative score mean in it."""
        names = ["positive", "negative", "weight", "permutations", "exhaustive"]
        rows = [[getattr(each, name) for name in names] for each in self._contrasts.values()]
        return pd.DataFrame(rows, pd.Index(list(self._contrasts), name="contrast"), names)

    @cached_property
    def genes(self) -> pd.DataFrame:
        """Each contrast's genes, top first: the columns of genes.tsv for a model, else `score`."""
        self._require_full()
        frames = []
        for each in self._contrasts.values():
            columns: dict[str, Any] = {"contrast": each.name, "gene": self._genes[each.ranking]}
            if len(each.pvals) > 0:
                columns |= {"logFC": each.log_fold_changes, "t": each.t}
                columns |= {"pval": each.pvals, "padj": each.padjs}
                if any(one.is_joint for one in self._contrasts.values()):
                    columns["F"] = each.scores**2
            else:
                columns |= {"score": each.scores} | ({"z": each.t} if len(each.t) > 0 else {})
            frames.append(pd.DataFrame(columns))
        return pd.concat(frames, ignore_index=True)

    def best(self, n: int = _SHOWN_ROWS, contrast: str | None = None) -> pd.DataFrame:
        """The rows of the `n` best sets, as the command, the report and the figures choose them.

        Significant sets come first, the two directions take turns, and NES breaks near ties.
        """
        chosen = self._contrast(contrast)
        whole = pd.DataFrame({name: self._columns[name] for name in self._headings})
        return whole.iloc[chosen.rows].iloc[chosen.best].head(max(n, 0))

    def matrix(
        self, column: Literal["es", "nes", "pval", "padj", "padj_robust"] = "nes"
    ) -> pd.DataFrame:
        """One column as sets by contrasts, as for a heat map. NaN where a set was not tested."""
        known = ["es", "nes", "pval", "padj", *self._robust]
        if column not in known:
            raise refusal(f"there is no matrix of {column!r}", f"Choose from: {', '.join(known)}.")
        contrasts = pd.Index(list(self._contrasts), name="contrast")
        if not (self._is_compact and isinstance(self._record, OnDisk)):
            wide = self._frame().pivot(index="set", columns="contrast", values=column)
            return wide.reindex(columns=contrasts)
        folder = path_of(self._record.unchanged_folder())
        stored = _core.load_matrix(folder, column, list(contrasts))
        by_set = stored["values"].reshape(len(contrasts), -1).T
        return pd.DataFrame(by_set, pd.Index(stored["sets"], name="set"), contrasts, copy=False)

    def ranking(self, contrast: str | None = None) -> pd.Series:
        """The scores that the genes were ranked by, top first."""
        self._require_full()
        chosen = self._contrast(contrast)
        genes = pd.Index(self._genes[chosen.ranking], name="gene")
        return pd.Series(chosen.scores, genes, name=chosen.name, copy=True)

    def leading_edge(self, name: str, contrast: str | None = None) -> list[str]:
        """The genes of a set between its peak and the nearer end of the list, outermost first."""
        chosen, row = self._find(name, contrast)
        if self._is_compact:
            return list(filter(None, self._columns["leading_edge"][row].split(",")))
        return list(self._genes[self._leading(chosen, row, "genes")])

    def curve(self, name: str, contrast: str | None = None) -> pd.DataFrame:
        """The numbers of a set's enrichment plot, with a row for each gene of the list, top first.

        The columns are `gene`, `score`, `running_es`, `in_set` and `in_leading_edge`. A member
        that counts against its set is marked at its mirrored position.
        """
        self._require_full()
        chosen, row = self._find(name, contrast)
        hits = self._placed(chosen, row)["positions"]
        positions = np.arange(len(chosen.ranking))
        return pd.DataFrame(
            {
                "gene": self._genes[chosen.ranking],
                "score": chosen.scores,
                "running_es": _core.running_sum(chosen.scores, hits, chosen.weight),
                "in_set": np.isin(positions, hits),
                "in_leading_edge": np.isin(positions, self._leading(chosen, row, "positions")),
            }
        )

    def null_scores(self, name: str, contrast: str | None = None) -> Floats:
        """What a set was compared with: the scores of the first `keep_null` permutations."""
        chosen, row = self._find(name, contrast)
        if chosen.kept == 0:
            raise refusal("no null scores were kept", "Run the analysis with `keep_null=1000`.")
        start = self._columns["null_row"][row] * chosen.kept
        return chosen.null_scores[start : start + chosen.kept].copy()

    def plot(self, name: str | Sequence[str], contrast: str | None = None) -> "Figure":
        """Draws the enrichment plot of a set, or of several together, and returns the figure."""
        from . import _figures

        chosen = self._contrast(contrast)
        names = [name] if isinstance(name, str) else list(name)
        if not names:
            raise refusal("there is no set to draw", "Give at least one name.")
        rows = self._frame().iloc[[self._find(each, chosen.name)[1] for each in names]]
        curves = [self.curve(each, chosen.name) for each in names]
        rows = self._with_titles(rows)
        return _figures.enrichment(rows, curves, chosen.positive, chosen.negative)

    def plot_top(
        self, n: int = 20, contrast: str | None = None, *, ax: "Axes | None" = None
    ) -> "Figure":
        """Draws the NES of the `n` best sets, in `ax` if it is given, and returns the figure."""
        from . import _figures

        chosen = self._contrast(contrast)
        rows = (
            self._frame().iloc[chosen.rows].iloc[chosen.best].dropna(subset="nes").head(max(n, 0))
        )
        if rows.empty:
            raise refusal("there is no set with an NES to draw", "Give an `n` of 1 or more.")
        rows = self._with_titles(rows)
        return _figures.best_sets(rows, chosen.positive, chosen.negative, SIGNIFICANT, ax)

    def _require_full(self) -> None:
        if self._is_compact:
            raise refusal(
                "compact results do not keep the ranked lists",
                "Pass the list that you want to preranked(). Alone, it gives the same numbers.",
            )

    def _frame(self) -> pd.DataFrame:
        names = ["contrast", "es", "verdict", *_SHOWN_COLUMNS, *self._robust]
        return pd.DataFrame({name: self._columns[name] for name in names})

    def _contrast(self, name: str | None) -> Contrast:
        return self._contrasts[chosen_contrast(name, list(self._contrasts))]

    def _find(self, name: str, contrast: str | None) -> tuple[Contrast, int]:
        chosen = self._contrast(contrast)
        tested = self._columns["set"][chosen.rows]
        if str(name) not in tested:
            raise _unknown(
                "set", name, tested, "Sets outside `min_size` and `max_size` are not tested."
            )
        return chosen, chosen.rows.start + tested.index(str(name))

    def _members_of(self, row: int) -> Indices:
        index = self._columns["set_index"][row]
        return np.asarray(self._members[self._offsets[index] : self._offsets[index + 1]])

    def _placed(self, contrast: Contrast, row: int) -> dict[str, Indices]:
        """The ascending "positions" of a set in the list, and its "genes" there."""
        index = self._columns["set_index"][row]
        own = slice(self._offsets[index], self._offsets[index + 1])
        down = self._down[:0] if contrast.is_joint else self._down[own]
        return _core.place_set(contrast.ranking, self._members[own], down)

    def _leading(self, contrast: Contrast, row: int, part: str) -> Indices:
        placed = self._placed(contrast, row)[part]
        from_its_end = placed[::-1] if self._columns["es"][row] < 0 else placed
        return from_its_end[: self._columns["leading_edge_size"][row]]

    def _summary(self) -> tuple[list[str], pd.DataFrame]:
        frame = self._frame()
        first, *others = self._contrasts.values()
        subject = f"{len(others) + 1:,} contrasts" if others else first.name
        robust = (
            f"; {(frame['verdict'] == 0).sum():,} of those are significant, "
            f"with padj_robust <= {SIGNIFICANT}"
        )
        lines = [
            f"permsea {self.settings['mode']}: {subject}, {first.permutations:,} permutations",
            f"{len(frame):,} {'rows' if others or self._is_compact else 'sets'}, of which "
            f"{(frame['padj'] <= SIGNIFICANT).sum():,} have padj <= {SIGNIFICANT}"
            + robust * bool(self._robust)
            + ("" if others else f"; a positive NES means {first.positive}"),
        ]
        columns = ["contrast"] * bool(others) + _SHOWN_COLUMNS + self._robust
        # The contrasts take turns.
        frame["place"] = np.concatenate([np.argsort(c.best) for c in self._contrasts.values()])
        frame["log10_pval"] = self._columns["log10_pval"]
        best = frame.sort_values(["verdict", "place", "log10_pval"], kind="stable")
        return lines, best[columns]
