"""The table from an operation's name to the function that gives its result."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from triton_ascend_lint.kernel.machine import Machine
from triton_ascend_lint.kernel.trace import Op
from triton_ascend_lint.kernel.values import Value

Semantics = Callable[[Machine, Op], Value]


class Operation(NamedTuple):
    semantics: Semantics
    #: The arguments without which a call is malformed. They also name the parameters of what the API table lacks.
    required: tuple[str, ...]


OPERATIONS: dict[str, Operation] = {}


def operation(names: str, *required: str) -> Callable[[Semantics], Semantics]:
    """Register a function for the space-separated `names`. It must return a new value."""

    def register(semantics: Semantics) -> Semantics:
        OPERATIONS.update(dict.fromkeys(names.split(), Operation(semantics, required)))
        return semantics

    return register
