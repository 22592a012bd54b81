"""Runs the library on a thread of its own, while the caller's shows progress and hears Ctrl-C."""

import os
import sys
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any, TypeVar

from tqdm import tqdm

from . import _core, _options
from ._inputs import Gatherer
from ._messages import RunError, announce, notices_of

Outcome = TypeVar("Outcome")

_SECONDS_BETWEEN_LOOKS = 0.1
_LOOKS_BEFORE_A_BAR = 10
_SECONDS_TO_STOP = 0.3
_STAGES = ("pilot", "permutations", "small p-values", "sets in doubt")


class _Drivers:
    """An OpenCL driver's threads do not survive a fork, and a child that calls it may hang."""

    loaded_by: int | None = None

    @classmethod
    def usable(cls, device: str) -> str:
        if device != "cpu" and cls.loaded_by not in (None, os.getpid()):
            if device == "auto":
                return "cpu"
            raise RunError(
                f'`device="{device}"` cannot work in a process forked from one that used a device'
                '\n  Start the workers with multiprocessing.get_context("spawn").'
            )
        if device not in ("cpu", "auto"):
            cls.loaded_by = os.getpid()
        return device


class _Tqdm(tqdm):  # type: ignore[misc]
    monitor_interval = 0  # Its monitor is a thread that would outlive the call.


class _Bar:
    def __init__(self, unit: str | None) -> None:
        self._unit = unit
        self._bar: Any = None

    def show(self, stage: int, done: float, total: float) -> None:
        name = self._unit or _STAGES[stage]
        if self._bar is None or self._bar.desc != name:
            self.close()
            self._bar = _Tqdm(
                desc=name, total=total, initial=done, unit="", unit_scale=True, leave=False
            )
        self._bar.total = total
        self._bar.update(done - self._bar.n)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
        self._bar = None


def _has_reader() -> bool:
    """A log file has no use for a bar."""
    return "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())


class Call:
    """One call of a public function: add its inputs to `gatherer`, then run it."""

    def __init__(self, options: Mapping[str, Any]) -> None:
        self.options = _options.given(options)
        self._quiet = self.options.get("quiet", False)
        self._verbose = self.options.get("verbose") or self.options.get("check")
        self.job = _core.Job()
        self.gatherer = Gatherer(self.options, self.job)
        self._announced = 0

    def arguments(self) -> dict[str, list[bytes]]:
        options = dict(self.options)
        if isinstance(options.get("device"), str):
            options["device"] = _Drivers.usable(options["device"])
        return _options.as_arguments(options) | self.gatherer.paths

    def run(self, work: Callable[[], Outcome], unit: str | None = None) -> Outcome:
        """Work that is slow to notice a stop, such as reading a file, ends by itself later."""
        pool = ThreadPoolExecutor(1, "permsea")
        bar = _Bar(unit)
        shows_bar = not self._quiet and _has_reader()
        futures = []
        try:
            futures.append(pool.submit(work))
            looks = 0
            while wait(futures, _SECONDS_BETWEEN_LOOKS).not_done:
                looks += 1
                self._announce(bar)
                if shows_bar and looks >= _LOOKS_BEFORE_A_BAR and (progress := self.job.progress()):
                    bar.show(*progress)
        except BaseException:
            self.job.cancel()
            wait(futures, _SECONDS_TO_STOP)
            raise
        finally:
            bar.close()
            pool.shutdown(wait=bool(futures) and futures[0].done())
        self._announce(bar)
        return futures[0].result()

    def _announce(self, bar: _Bar) -> None:
        columns = self.job.notices()
        for notice in notices_of(columns, self._announced):
            is_shown = self._verbose or columns["is_main"][self._announced]
            self._announced += 1
            bar.close()
            announce(notice, self._quiet or not is_shown)
