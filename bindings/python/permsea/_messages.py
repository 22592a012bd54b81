"""Errors and notices, worded for a function's arguments."""

import inspect
import os
import re
import sys
import warnings
from dataclasses import dataclass
from typing import Any, Literal


class Error(Exception):
    """What all of permsea's errors have in common."""


class InputError(Error, ValueError):
    """The data or an option cannot be used. The last line of the message says what to change."""


class RunError(Error, RuntimeError):
    """The machine let the analysis down: its memory, a disk or a device."""


class Stopped(Error):
    """The time limit has passed. The same call goes on from the checkpoint in `out`."""


class PermseaWarning(UserWarning):
    """The results may mean less than they seem to. `code` names the kind of warning."""

    code: str = ""


@dataclass(frozen=True)
class Notice:
    """Something that permsea dropped, merged, chose or doubts.

    Attributes:
        level: A note is a choice that is very likely right.
        code: The kind of notice, such as "repeated-ids". It never changes.
        subject: The input or contrast that it is about, if any.
        text: For people. Its wording may change.
    """

    level: Literal["note", "warning"]
    code: str
    subject: str
    text: str

    @property
    def message(self) -> str:
        """The subject and the text."""
        return f"{self.subject}: {self.text}" if self.subject else self.text

    def __str__(self) -> str:
        return f"{self.level}: {self.message}"


# The library writes an option as `name` or `name=value`.
_WORD_VALUE = re.compile(r"`([a-z_]+)=(['\"]?)([^`\"]*)\2`")
_LITERAL = re.compile(r"True|False|[-+.\de]+|nan|inf")
_SUBCOMMAND = re.compile(r"\bpermsea (model|preranked|phenotype|score|overlap|report)\b")
_DOWNLOAD = re.compile(r"`permsea download ([\w-]+) --species (\w+)`")
_RENAMED = {
    "pass `overwrite`": "pass `overwrite=True`",
    "`no_drop_untested`": "`drop_untested=False`",
    "`no_refine`": "`refine=False`",
}


def respelled(message: str) -> str:
    def quoted(option: re.Match[str]) -> str:
        return option[0] if _LITERAL.fullmatch(option[3]) else f'`{option[1]}="{option[3]}"`'

    message = _DOWNLOAD.sub(r'`permsea.download("\1", species="\2")`', message)
    message = _WORD_VALUE.sub(quoted, message)
    for old, new in _RENAMED.items():
        message = message.replace(old, new)
    return _SUBCOMMAND.sub(r"permsea.\1()", message)


def notices_of(columns: dict[str, list[Any]], first: int = 0) -> list[Notice]:
    rows = zip(*(columns[n][first:] for n in ("level", "code", "subject", "text")), strict=True)
    return [Notice(level, code, subject, respelled(text)) for level, code, subject, text in rows]


def refusal(cause: str, remedy: str) -> InputError:
    return InputError(f"{cause}\n  {remedy}")


def announce(notice: Notice, quiet: bool) -> None:
    """A warning points at the first line outside this package."""
    if notice.level == "note":
        if not quiet:
            print(notice, file=sys.stderr)
        return
    package = os.path.dirname(__file__)
    frame, level = inspect.currentframe(), 1
    while frame and os.path.dirname(frame.f_code.co_filename) == package:
        frame, level = frame.f_back, level + 1
    warning = PermseaWarning(notice.message)
    warning.code = notice.code
    warnings.warn(warning, stacklevel=level)
