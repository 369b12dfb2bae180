"""Let another thread stop a check whose result is no longer wanted."""

from __future__ import annotations

from collections.abc import Callable
from contextvars import ContextVar

#: Set by whoever may lose interest in the checks that run in its context.
is_unwanted: ContextVar[Callable[[], bool]] = ContextVar("is_unwanted", default=bool)


class Interrupted(BaseException):
    """It is no `Exception`, so that it is not taken for the fault of a rule."""


def allow() -> None:
    """Called between one trace or rule and the next."""
    if is_unwanted.get()():
        raise Interrupted
