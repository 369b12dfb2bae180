"""The record of one run of a kernel. This is what rules query."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from triton_ascend_lint.host.launch import Launch
from triton_ascend_lint.host.values import Kernel
from triton_ascend_lint.kernel.values import Value
from triton_ascend_lint.symbolic.facts import Facts
from triton_ascend_lint.syntax.site import Site, site_of
from triton_ascend_lint.syntax.source import Source
from triton_ascend_lint.target.platforms import Release


@dataclass(slots=True, eq=False)
class Op:
    """One operation. A `tl` function has its own name and parameter names; `docs/writing-a-rule.md` lists the rest."""

    name: str
    trace: Trace
    source: Source
    node: ast.expr | ast.stmt | ast.arg
    #: The arguments that were given, by parameter name.
    args: dict[str, Value]
    #: What holds whenever it runs.
    facts: Facts
    #: The `loop` operations around it, outermost first.
    loops: tuple[Op, ...]
    #: The `call` operations through which its helper was reached, outermost first.
    calls: tuple[Op, ...]
    #: Its place in the trace.
    index: int
    result: Value = field(init=False)
    #: The dotted name that was called, such as `triton.language.sum`; `.sum` for a method; empty for an operator.
    api: str = ""
    #: The parameter, variable or helper of a `param`, `carry`, `merge` or `call`; the kind of a `loop`.
    label: str = ""
    written: dict[str, ast.expr] | None = None
    #: The kernel or helper that it is written in.
    function: Kernel = field(init=False)

    @property
    def site(self) -> Site:
        return site_of(self.source, self.node)

    def site_of(self, argument: str) -> Site | None:
        """Where an argument is written."""
        return site_of(self.source, self.written[argument]) if self.written and argument in self.written else None

    def given(self, argument: str) -> Value | None:
        """An argument, unless it was left out or is None."""
        value = self.args.get(argument)
        return None if value is None or value.is_none else value

    def option(self, argument: str, default: float | str | None = None) -> float | str | None:
        """The constant value of an argument; `default` when it is not given, and None when it is not known."""
        value = self.given(argument)
        if value is None:
            return default
        if value.constant is None and value.cond is not None:
            return self.facts.decide(value.cond)
        return self.facts.value(value.expr) if value.constant is None and value.expr is not None else value.constant

    @property
    def keywords(self) -> dict[str, Site]:
        """The arguments that are written as `name=...`."""
        written = self.node.keywords if isinstance(self.node, ast.Call) else []
        return {each.arg: site_of(self.source, each) for each in written if each.arg}

    @property
    def operand(self) -> Value:
        """The first argument."""
        return next(iter(self.args.values()))

    @property
    def inputs(self) -> list[Value]:
        """Every argument, with tuples flattened."""
        return [item for value in self.args.values() for item in ((value,) if value.items is None else value.items)]

    @property
    def users(self) -> list[Op]:
        """The operations that take its result."""
        return self.trace.users_by_op.get(self, [])

    def upstream(self, through: Callable[[Op], bool]) -> Iterator[Op]:
        """The operations that feed this one, nearest first. The walk goes on past those that `through` accepts."""
        return _walk(self, lambda op: [each.op for each in op.inputs if each.op], through)

    def downstream(self, through: Callable[[Op], bool]) -> Iterator[Op]:
        """The operations that this one feeds, nearest first. The walk goes on past those that `through` accepts."""
        return _walk(self, lambda op: op.users, through)

    def __repr__(self) -> str:
        return f"<{self.name} at line {self.node.lineno}>"


def _walk(start: Op, neighbours: Callable[[Op], list[Op]], through: Callable[[Op], bool]) -> Iterator[Op]:
    seen, queue = {start}, [start]
    for op in queue:
        for each in neighbours(op):
            if each not in seen:
                seen.add(each)
                yield each
                if through(each):
                    queue.append(each)


class Named(NamedTuple):
    """A name in a kernel, and the value that it has there."""

    name: str
    site: Site
    value: Value
    facts: Facts
    #: The kernel or helper that it is written in.
    function: str
    is_assignment: bool


class ApiUse(NamedTuple):
    """A name from Triton, such as `triton.language.insert_slice`, where a kernel or an import writes it."""

    name: str
    site: Site
    #: Whether `try`, `hasattr` or `getattr` guards it.
    guarded: bool
    #: For an import, how the file then writes the name; empty for the `a` of `from a import b`.
    bound_as: str = ""


class Trace:
    """One kernel, for one launch or for any caller, in the releases that treat it alike."""

    def __init__(self, kernel: Kernel, launch: Launch | None) -> None:
        self.kernel = kernel
        self.kernel_name = kernel.node.name
        self.launch = launch
        self.releases: tuple[Release, ...] = ()
        self.ops: list[Op] = []
        #: The `param` operation of each parameter.
        self.parameters: dict[str, Op] = {}
        #: The `# tal: dtype[...]` declarations that were applied, by parameter.
        self.declared: frozenset[str] = frozenset()
        self.names: list[Named] = []
        self.api_uses: list[ApiUse] = []
        #: The operations whose result has its `.dtype` or `.type` read, which no operation records.
        self.dtype_reads: set[Op] = set()
        #: Why analysis stopped before the end; empty when it did not.
        self.gave_up = ""

    def release(self) -> None:
        """Cut the cycles, so that the operations are freed at once. Nothing of it can be used afterwards."""
        for op in self.ops:
            op.args = {}
            del op.result
        vars(self).clear()

    def find(self, *names: str) -> list[Op]:
        """The operations with any of these names, in order."""
        found = [op for name in names for op in self._by_name.get(name, ())]
        return sorted(found, key=lambda op: op.index) if len(names) > 1 else found

    @cached_property
    def _by_name(self) -> dict[str, list[Op]]:
        groups: dict[str, list[Op]] = {}
        for op in self.ops:
            groups.setdefault(op.name, []).append(op)
        return groups

    @cached_property
    def users_by_op(self) -> dict[Op, list[Op]]:
        users: dict[Op, list[Op]] = {}
        for op in self.ops:
            # What a helper does with its arguments is in the trace itself.
            for value in op.inputs if op.name != "call" else ():
                if value.op and op not in (known := users.setdefault(value.op, []))[-1:]:
                    known.append(op)
        return users
