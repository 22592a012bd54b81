"""Gene set enrichment analysis by permutation, on CPUs and GPUs.

    result = permsea.preranked(scores, "hallmark.gmt")
    result.table
    result.plot("HALLMARK_APOPTOSIS")

Each function gives the numbers of the subcommand of its name, bit for bit.
"""

from . import gseapy
from ._analyses import model, phenotype, preranked
from ._core import version as __version__
from ._download import download
from ._folders import load, report
from ._messages import Error, InputError, Notice, PermseaWarning, RunError, Stopped
from ._overlapping import overlap
from ._overlaps import Overlaps
from ._result import Result
from ._scores import Scores
from ._scoring import perturb, score

__all__ = [
    "Error",
    "InputError",
    "Notice",
    "Overlaps",
    "PermseaWarning",
    "Result",
    "RunError",
    "Scores",
    "Stopped",
    "__version__",
    "download",
    "gseapy",
    "load",
    "model",
    "overlap",
    "perturb",
    "phenotype",
    "preranked",
    "report",
    "score",
]

# Tracebacks and pickles then show their public names.
for _class in (Error, InputError, Overlaps, PermseaWarning, Result, RunError, Scores, Stopped):
    _class.__module__ = __name__
