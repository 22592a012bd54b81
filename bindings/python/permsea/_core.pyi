"""The extension, from ../src. Its failures are InputError and RunError."""

from typing import Any

import numpy as np
import numpy.typing as npt

from ._held import Inputs
from ._messages import RawNotice

_Floats = npt.NDArray[np.float64]
_Indices = npt.NDArray[np.uint32]

version: str

class Job:
    """Any thread may call its methods, also while it runs."""

    def __init__(self, device: str, threads: int, /) -> None: ...
    def cancel(self) -> None: ...
    def note(self, code: str, subject: str, text: str, /) -> None: ...
    def notices(self) -> list[RawNotice]: ...
    def progress(self) -> tuple[int, float, float] | None:
        """The stage, what is done, and the total."""

class Run:
    def parts(self) -> dict[str, Any]: ...
    def expression(self) -> tuple[_Floats, list[str], _Indices, _Floats]:
        """The values by gene and sample, the samples, and the first contrast's with labels."""

    def save(self, folder: bytes, overwrite: bool, report: bool, /) -> None: ...

def analyse(job: Job, mode: str, inputs: Inputs, options: dict[str, Any], call: str, /) -> Run: ...
def read_folder(folder: bytes, contrasts: list[str], /) -> dict[str, Any]: ...
def copy_run(source: bytes, folder: bytes, overwrite: bool, report: bool, /) -> None: ...
def read_sets(job: Job, inputs: Inputs, options: dict[str, Any], /) -> dict[str, list[str]]: ...
def running_sum(scores: _Floats, hits: _Indices, weight: float, /) -> _Floats: ...
