"""The host values that hold code, and so cannot be part of a launch signature."""

from __future__ import annotations

import ast
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from triton_ascend_lint.budget import Budget
from triton_ascend_lint.signature.launch import Passed
from triton_ascend_lint.signature.values import NONE, Either, HostValue, Items, KernelRef, Opaque, Table
from triton_ascend_lint.symbolic.facts import Facts
from triton_ascend_lint.syntax.scope import Scope
from triton_ascend_lint.syntax.site import Site


@dataclass(eq=False, repr=False)
class Function(HostValue):
    #: The scope that it is defined in.
    scope: Scope
    node: ast.FunctionDef | ast.Lambda
    identity: Hashable
    #: The number of the frame that made it. The frame itself would make a cycle, which keeps whole trees alive.
    closure: int | None = None

    def __hash__(self) -> int:
        return hash(self.identity)

    @property
    def name(self) -> str:
        return getattr(self.node, "name", "<lambda>")


@dataclass(eq=False, repr=False)
class Kernel(HostValue):
    """A `triton.jit` function."""

    scope: Scope
    node: ast.FunctionDef
    #: The decorators around it, outermost first. They are evaluated only when a launch needs them.
    wrappers: tuple[ast.expr | HostValue, ...] = ()

    def __post_init__(self) -> None:
        self.ref = KernelRef(self.scope.module.path, self.node.name, self.scope.identity_of(self.node)[1:])

    def __hash__(self) -> int:
        return hash(self.ref)


@dataclass(unsafe_hash=True, repr=False)
class Class(HostValue):
    #: The scope of its body.
    body: Scope


@dataclass(unsafe_hash=True, repr=False)
class Instance(HostValue):
    body: Scope


@dataclass(unsafe_hash=True, repr=False)
class Partial(HostValue):
    """A callable with some arguments already given: a bound method, `functools.partial`, a decorator factory."""

    callee: HostValue
    args: tuple[HostValue, ...]
    keywords: tuple[tuple[str, HostValue], ...] = ()


@dataclass(unsafe_hash=True, repr=False)
class Launcher(HostValue):
    """`kernel[grid]`."""

    kernel: Kernel
    grid: HostValue
    grid_site: Site = field(compare=False)


class Arguments(NamedTuple):
    """What a call writes. A `*` or `**` that tal cannot see into leaves it incomplete."""

    positional: list[Passed]
    keywords: dict[str, Passed]
    all_positional: bool
    all_keywords: bool

    def values(self) -> tuple[list[HostValue], dict[str, HostValue]]:
        """Keywords that are not all visible are marked by the key `**`."""
        keywords = {name: each.value for name, each in self.keywords.items()}
        return [each.value for each in self.positional], keywords if self.all_keywords else {**keywords, "**": NONE}


class Call(NamedTuple):
    """One way in which a function of the project is entered."""

    function: Function
    arguments: dict[str, HostValue]
    facts: Facts
    #: Whether only tests and scripts come this way.
    incidental: bool = False
    #: The budgets that cut short the code that computed the arguments.
    cuts: frozenset[Budget] = frozenset()


def outside_key(function: Function, parameter: str) -> int:
    """The key of what a caller that tal cannot see passes."""
    return hash((function, parameter))


def is_from_outside(value: HostValue, function: Function | None) -> bool:
    return function is not None and isinstance(value, Opaque) and value.key == outside_key(function, value.label)


def kernels_in(value: HostValue) -> list[Kernel]:
    """The kernels that a value is or holds."""
    if isinstance(value, (Kernel, Launcher)):
        return [value if isinstance(value, Kernel) else value.kernel]
    parts: Iterable[HostValue] = ()
    if isinstance(value, Either):
        parts = (value.first, value.second)
    elif isinstance(value, Items):
        parts = value.items
    elif isinstance(value, Table):
        parts = (item for _, item in value.pairs)
    elif isinstance(value, Partial):
        parts = (value.callee, *value.args)
    return [kernel for part in parts for kernel in kernels_in(part)]
