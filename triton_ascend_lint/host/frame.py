"""The state of one running host function, and what it may ask of the program around it."""

from __future__ import annotations

import ast
import builtins
from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from typing import Protocol

from triton_ascend_lint.budget import Budget
from triton_ascend_lint.host.objects import Call, Function, Kernel
from triton_ascend_lint.host.slicing import WHOLE, Slice
from triton_ascend_lint.signature.coerce import as_cond, as_expr
from triton_ascend_lint.signature.launch import Launch, Tuning
from triton_ascend_lint.signature.merge import under
from triton_ascend_lint.signature.sizes import Contradiction, sized, within
from triton_ascend_lint.signature.values import NONE, External, HostValue, ModuleRef, Opaque
from triton_ascend_lint.symbolic.conditions import Cond, truth
from triton_ascend_lint.symbolic.facts import Facts
from triton_ascend_lint.syntax import walk
from triton_ascend_lint.syntax.module import Module
from triton_ascend_lint.syntax.scope import AT_THE_END, Scope
from triton_ascend_lint.syntax.site import Site, site_of
from triton_ascend_lint.syntax.sizes import Size, Sizes

Names = dict[str, HostValue]
#: A list or dict argument is also held under its parameter's name with this ending, which no assignment rebinds.
AS_PASSED = ".as passed"


class World(Protocol):
    """`Program`, as frames see it."""

    #: The frames in which functions were defined, by `Function.closure`.
    closures: list[Frame]
    #: The conditions that stated sizes gave, and the sizes that the code contradicts.
    stated: set[Cond]
    contradictions: set[Contradiction]
    #: How many statements have been run.
    steps: int

    def sizes_in(self, scope: Scope, function: ast.AST) -> Sizes: ...

    def lookup(self, scope: Scope, name: str, before: int, reader: ast.AST | None) -> HostValue | None: ...
    def own(self, scope: Scope, name: str) -> HostValue | None: ...
    def definition(self, scope: Scope, node: walk.Definition) -> HostValue: ...
    def imported(self, module: Module, statement: walk.Import, name: str, guarded: bool) -> HostValue: ...
    def member(self, module: ModuleRef, name: str) -> HostValue: ...
    def instance_attribute(self, body: Scope, name: str) -> HostValue | None: ...
    def frame_at(self, scope: Scope, line: int) -> Frame: ...
    def run(self, call: Call, depth: int, part: Slice = WHOLE) -> Frame | None: ...
    def tuning(self, kernel: Kernel) -> tuple[Tuning, Names]: ...
    def plain(self, value: HostValue) -> HostValue: ...


class Frame(ABC):
    def __init__(
        self,
        world: World,
        scope: Scope,
        facts: Facts,
        depth: int,
        anchor: tuple[Hashable, int],
        before: int = AT_THE_END,
    ) -> None:
        self.world = world
        self.scope = scope
        #: Local variables. An attribute that was assigned is held as `owner.attribute`.
        self.names: Names = {}
        self.facts = facts
        #: How many calls deeper it may follow.
        self.depth = depth
        #: What the keys of its unknowns are made from: an identity, and the line that positions count from.
        self.anchor = anchor
        self.function: Function | None = None
        #: Nothing that is asked of this frame depends on the rest of its function.
        self.part = WHOLE
        self.result: HostValue = NONE
        self.launches: list[Launch] = []
        self.calls: list[Call] = []
        #: Kernels handed to code that tal cannot follow.
        self.escaped: list[Kernel] = []
        #: Whether the statement now running is under `if __name__ == "__main__"`.
        self.in_script = False
        self.cuts: set[Budget] = set()
        #: What the user states of its names. Each size is about the first value that its name gets.
        self.sizes: Sizes = {}
        self._before = before

    @abstractmethod
    def value(self, node: ast.expr) -> HostValue: ...

    @abstractmethod
    def assign(self, target: ast.expr, value: HostValue) -> None: ...

    def key(self, node: ast.expr | ast.stmt) -> int:
        seed, line = self.anchor
        return hash((seed, node.lineno - line, node.col_offset, (node.end_lineno or 0) - line, node.end_col_offset))

    @contextmanager
    def iteration(self, number: int) -> Iterator[None]:
        """What is unknown in one turn of an unrolled loop is not the same thing in the next."""
        outer = self.anchor
        self.anchor = (hash((outer[0], number)), outer[1])
        try:
            yield
        finally:
            self.anchor = outer

    def site(self, node: ast.expr | ast.keyword | ast.arg) -> Site:
        return site_of(self.scope.module.source, node)

    def unknown(self, node: ast.expr) -> Opaque:
        return Opaque(self.key(node), walk.last_name(node) or "?")

    def condition(self, node: ast.expr) -> Cond:
        test = as_cond(self.value(node))
        verdict = self.facts.decide(test)
        return test if verdict is None else truth(verdict)

    def read(self, name: str) -> HostValue:
        frame = self
        while name not in frame.names:
            if not frame.function or frame.function.closure is None:
                found = self.world.lookup(self.scope, name, self._before, self.function.node if self.function else None)
                return found or builtin(name) or Opaque(name, name)
            frame = self.world.closures[frame.function.closure]
        return under(frame.names[name], self.facts)

    def sized(self, size: Size, value: HostValue, site: Site) -> HostValue:
        self.world.stated.update(within(as_expr(value), size).conjuncts)
        value, self.facts = sized(value, size, self.facts, site, self.world.contradictions)
        return value

    def closure(self, scope: Scope, node: ast.FunctionDef | ast.Lambda) -> Function:
        self.world.closures.append(self)
        return Function(scope, node, self.key(node), len(self.world.closures) - 1)

    def change(self, old: HostValue, new: HostValue) -> None:
        """Change a container in place, under every name that holds it."""
        self.names.update({name: new for name, value in self.names.items() if value is old})


def builtin(name: str) -> HostValue | None:
    return External(f"builtins.{name}") if hasattr(builtins, name) and name[0] != "_" else None
