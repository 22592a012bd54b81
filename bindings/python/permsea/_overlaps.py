"""What overlap() returns."""

from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import pandas as pd

from ._messages import refusal
from ._record import Record
from ._result import SIGNIFICANT, Run, chosen_contrast

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


class Overlaps(Run):
    """The outcome of overlap(), or what load() finds in the folder of one.

    Attributes:
        table: A row for each list and tested set, best first, with the columns of results.tsv.
        lists: Each list's genes that were tested.
        outside: Each list's genes that were left out, not being in the background.
        background: Its distinct genes.
        symbols: The symbol of each gene that is named by an id, if any input gave one.
        titles: Likewise, the title of each set that is named by an accession.
        notices: Everything that was dropped, merged, chosen or doubted.
        settings: The options that were in force, as text, under the names of their flags.
    """

    def __init__(self, parts: dict[str, Any], record: Record) -> None:
        super().__init__(parts, parts["background"], record)
        # The caller may sort or cut `table`, so the methods use this instead.
        self._table = pd.DataFrame(parts["table"])
        self.table: pd.DataFrame = self._table.copy()
        genes = np.array(parts["background"], dtype=object)
        self.lists: dict[str, list[str]] = {
            x["name"]: list(genes[x["genes"]]) for x in parts["lists"]
        }
        self.outside: dict[str, list[str]] = {x["name"]: x["outside"] for x in parts["lists"]}
        self.background: list[str] = parts["background"]
        self._names = list(self.lists)

    def matrix(
        self, column: Literal["overlap", "odds_ratio", "pval", "padj"] = "padj"
    ) -> pd.DataFrame:
        """One column as sets by lists, as for a heat map."""
        if column not in ("overlap", "odds_ratio", "pval", "padj"):
            raise refusal(
                f"there is no matrix of {column!r}", "Choose from: overlap, odds_ratio, pval, padj."
            )
        return self._table.pivot(index="set", columns="contrast", values=column)[self._names]

    def plot_top(
        self, n: int = 20, contrast: str | None = None, *, ax: "Axes | None" = None
    ) -> "Figure":
        """Draws the overlaps of a list's `n` best sets, in `ax` if it is given.

        `contrast` names the list, and may be left out if there is only one.
        """
        from . import _figures

        name = chosen_contrast(contrast, self._names)
        rows = self._table[self._table["contrast"] == name].head(max(n, 0))
        if rows.empty:
            raise refusal("there is no set to draw", "Give an `n` of 1 or more.")
        return _figures.best_overlaps(self._with_titles(rows), SIGNIFICANT, ax)

    def _summary(self) -> tuple[list[str], pd.DataFrame]:
        several = len(self._names) > 1
        subject = f"{len(self._names):,} lists" if several else self._names[0]
        lines = [
            f"permsea overlap: {subject}, against {len(self.background):,} genes",
            f"{len(self._table):,} {'rows' if several else 'sets'}, of which "
            f"{(self._table['padj'] <= SIGNIFICANT).sum():,} have padj <= {SIGNIFICANT}",
        ]
        columns = ["contrast"] * several + ["set", "size", "overlap", "expected", "pval", "padj"]
        best = self._table.sort_values("pval", kind="stable")
        return lines, best[columns]
