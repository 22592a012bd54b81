"""Scores of gene sets in each cell or sample."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from ._messages import Notice, notices_of


@dataclass(eq=False, repr=False)
class Scores:
    """What score() gives for data that it does not write into. Each table is cells by sets.

    Attributes:
        score: In single precision, like the next two.
        z: The score against those of the control sets. None if there were none.
        pval: Likewise.
        sizes: Each set's members among the genes.
        notices: Everything that was dropped, merged, chosen or doubted.
        method: The one that was asked for, or that suits the data.
        best: With `group`, a row for each group with its best set, as in best_sets.tsv.
    """

    score: pd.DataFrame
    z: pd.DataFrame | None
    pval: pd.DataFrame | None
    sizes: pd.Series
    notices: list[Notice]
    method: str = ""
    best: pd.DataFrame | None = None

    def __repr__(self) -> str:
        cells, sets = self.score.shape
        tables = ".score" if self.z is None else ".score, .z and .pval"
        corner = self.score.head().to_string(max_cols=4, float_format="{:.3f}".format)
        return f"permsea scores: {cells:,} cells or samples by {sets:,} sets, in {tables}\n{corner}"


def scores_of(parts: dict[str, Any]) -> Scores:
    """Cells that were given no names are numbered."""
    index = pd.Index(parts["cells"] or range(len(parts["score"]) // len(parts["sets"])))

    def table(name: str) -> pd.DataFrame:
        return pd.DataFrame(parts[name].reshape(len(index), -1), index, parts["sets"], copy=False)

    z, pval = (table(name) if len(parts[name]) > 0 else None for name in ("z", "pval"))
    sizes = pd.Series(parts["sizes"], parts["sets"], dtype=int, name="size")
    method = parts["settings"]["method"]
    best = pd.DataFrame(parts["best"]) if "best" in parts else None
    return Scores(table("score"), z, pval, sizes, notices_of(parts["notices"]), method, best)
