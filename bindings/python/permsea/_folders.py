"""load() and report(), which work on a run's folder."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from . import _core, _options
from ._call import Call
from ._inputs import path_of
from ._messages import refusal
from ._overlaps import Overlaps
from ._record import OnDisk, Record
from ._result import Result
from ._scores import Scores, scores_of

if TYPE_CHECKING:
    from typing_extensions import Unpack

Names = str | Sequence[str] | None


def result_of(parts: dict[str, Any], record: Record) -> Result | Overlaps | Scores:
    if parts["analysis"] == "score":
        return scores_of(parts)
    return Overlaps(parts, record) if parts["analysis"] == "overlap" else Result(parts, record)


def load(folder: str | os.PathLike[str], *, contrast: Names = None) -> Result | Any:
    """Opens a run folder that the command or Result.save() wrote.

    That of `score` gives Scores, and that of `overlap` gives Overlaps.

    Args:
        folder: The folder that holds results.h5, or scores.h5ad.
        contrast: Read only these, as for a large screen. By default all are read.

    Raises:
        InputError: The folder has no finished run, or its results are damaged.
    """
    path = Path(folder).expanduser()
    record = OnDisk(path)
    names = _options.as_arguments(_options.given({"contrast": contrast})).get("contrast", [])
    return result_of(_core.load(path_of(path), list(dict.fromkeys(names))), record)


def report(
    run: Result | Overlaps | str | os.PathLike[str],
    *,
    figure: Names = None,
    plot: Names = None,
    top: int | None = None,
    export: Names = None,
    contrast: Names = None,
    out: str | os.PathLike[str] | None = None,
    overwrite: bool = False,
    **style: Unpack[_options.FigureFlags],
) -> list[Path]:
    """Writes the report, figures or exports, as `permsea report` does, and returns the files.

    Args:
        run: A result, or the folder of any analysis.
        figure: "dot", "bar", "ridge", "curves", "network", "heatmap", "dots", "versus",
            "leading-edge", "course", "enrichment" or "embedding", or several. With no figure and
            no export, report.html is written.
        plot: The sets to draw.
        top: Draw this many of each contrast's best sets.
        export: "xlsx", "broad" or "fgsea", or several.
        contrast: Only these.
        out: The folder to write in. By default the run's own.
        overwrite: Replace even files that permsea did not write.
        **style: The flags for figures, such as `format="pdf"`, `width` or `tidy_names`.

    Example:
        >>> permsea.report(result, figure="dot", format="pdf", export="xlsx", out="paper")
    """
    options = {name: value for name, value in locals().items() if name not in ("run", "style")}
    _options.refuse_unknown("report", style, [*options, *_options.FigureFlags.__annotations__])
    call = Call(options | dict(style))

    def written_from(folder: str | os.PathLike[str]) -> list[Path]:
        files = call.run(lambda: call.job.report(path_of(folder), call.arguments()))
        return [Path(os.fsdecode(file)) for file in files]

    if isinstance(run, str | os.PathLike):
        return written_from(run)
    if not isinstance(run, Result | Overlaps):
        raise refusal(
            f"`run` is {type(run).__name__}",
            "Give a result or a run's folder. For scores, name one with score(..., out=...).",
        )
    if isinstance(run._record, OnDisk):
        return written_from(run._record.unchanged_folder())
    if out is None:
        raise refusal("this result has no folder", "Say where to write, with `out`.")
    with tempfile.TemporaryDirectory() as scratch:
        return written_from(run.save(scratch, report=False))
