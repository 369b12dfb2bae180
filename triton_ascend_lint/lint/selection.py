"""The rules that a user asks for."""

from __future__ import annotations

from typing import NamedTuple


class Selection(NamedTuple):
    """The rules that one config file, or the command line, asks for."""

    select: tuple[str, ...] | None = None
    extend_select: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    #: A prefix for error messages, which names the file.
    origin: str = ""
