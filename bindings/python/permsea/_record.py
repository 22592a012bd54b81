"""What save() writes a run folder from: an analysis in memory, another folder, or a pickle."""

import tempfile
from pathlib import Path
from typing import Any

from . import _core
from ._inputs import path_of
from ._messages import refusal


class InMemory:
    def __init__(self, run: _core.Kept) -> None:
        self.run = run

    def save(self, folder: Path, overwrite: bool, report: bool) -> None:
        self.run.save(path_of(folder), overwrite, report)

    def __reduce__(self) -> tuple[Any, ...]:
        """A run folder is the one stored form of an analysis, so a pickle holds its files."""
        with tempfile.TemporaryDirectory() as scratch:
            self.save(Path(scratch), overwrite=False, report=False)
            return Packed, ({file.name: file.read_bytes() for file in Path(scratch).iterdir()},)


class Packed:
    def __init__(self, files: dict[str, bytes]) -> None:
        self._files = files

    def save(self, folder: Path, overwrite: bool, report: bool) -> None:
        with tempfile.TemporaryDirectory() as scratch:
            for name, content in self._files.items():
                Path(scratch, name).write_bytes(content)
            _core.copy_run(path_of(scratch), path_of(folder), overwrite, report)


class OnDisk:
    def __init__(self, folder: Path) -> None:
        self._folder = folder.resolve()
        self._stamp = self._current_stamp()

    def _current_stamp(self) -> tuple[int, int] | None:
        file = self._folder / "results.h5"
        return (file.stat().st_size, file.stat().st_mtime_ns) if file.exists() else None

    def unchanged_folder(self) -> Path:
        if self._current_stamp() != self._stamp:
            raise refusal(
                f"{self._folder} has changed since this result was loaded from it",
                "Load it again, or keep result.table with its own to_csv().",
            )
        return self._folder

    def save(self, folder: Path, overwrite: bool, report: bool) -> None:
        if folder.resolve() == self.unchanged_folder():
            raise refusal(f"this result was loaded from {folder}", "Choose another folder.")
        _core.copy_run(path_of(self._folder), path_of(folder), overwrite, report)


Record = InMemory | Packed | OnDisk
