"""Where operations stand in the text of their function, which includes branches that a trace does not take."""

from __future__ import annotations

import ast
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from triton_ascend_lint.host.values import Kernel, Site
from triton_ascend_lint.kernel.ops.memory import ACCESSES
from triton_ascend_lint.kernel.trace import Op
from triton_ascend_lint.syntax import walk

_MAX_RETURNS = 8
_Side = Sequence[ast.expr | ast.stmt | ast.arg]


class _Block(NamedTuple):
    owner: ast.stmt
    #: Which of the owner's blocks it is.
    arm: int


class _Layout:
    def __init__(self, function: Kernel) -> None:
        self.statements: list[ast.stmt] = []
        #: The blocks around each statement, outermost first.
        self.paths: list[tuple[_Block, ...]] = []
        #: For each name, the places in `statements` that assign it.
        self.assignments: dict[str, list[int]] = {}
        #: For each `if` that returns, the statements after it.
        self._else_of: dict[ast.If, list[ast.stmt]] = {}
        self._add(function.scope.module.kernel_body(function.node), ())
        self._starts = [(each.lineno, each.col_offset) for each in self.statements]

    def _add(self, body: list[ast.stmt], path: tuple[_Block, ...]) -> None:
        for position, statement in enumerate(body):
            returns = isinstance(statement, ast.If) and isinstance(statement.body[-1], ast.Return)
            if isinstance(statement, ast.If) and returns and not statement.orelse and len(self._else_of) < _MAX_RETURNS:
                self._else_of[statement] = body[position + 1 :]
            for name in (name for target in walk.targets(statement) for name in walk.target_names(target)):
                self.assignments.setdefault(name.id, []).append(len(self.statements))
            self.statements.append(statement)
            self.paths.append((*path, _Block(statement, 0)) if isinstance(statement, ast.For) else path)
            for arm, block in enumerate(walk.blocks(statement)):
                self._add(block, (*path, _Block(statement, arm)))

    def place(self, op: Op) -> int:
        return max(bisect_right(self._starts, (op.node.lineno, op.node.col_offset)) - 1, 0)

    def sides(self, op: Op) -> Iterator[tuple[_Side, _Side]]:
        """For each branch around an operation, its own side and the other one."""
        place = self.place(op)
        if not walk.blocks(statement := self.statements[place]):
            yield from (([op.node], [each]) for each in ast.walk(statement) if isinstance(each, ast.IfExp))
        for owner, arm in self.paths[place]:
            if isinstance(owner, ast.If):
                both = [owner.body, self._else_of.get(owner, owner.orelse)]
                yield both[arm], both[1 - arm]
        yield from (([op.node], owner.body) for owner, rest in self._else_of.items() if statement in rest)

    def encloses(self, outer: int, inner: int) -> bool:
        return self.paths[inner][: len(self.paths[outer])] == self.paths[outer]

    def agree(self, name: str, first: int, second: int) -> bool:
        """Whether a name has the same value at the second statement as at the first."""
        places = self.assignments.get(name, [])
        before = bisect_left(places, first)
        if before != bisect_left(places, second):
            return False
        if before and not self.encloses(places[before - 1], second) and not self.encloses(first, second):
            return False
        apart = set(self.paths[first]) ^ set(self.paths[second])
        later = self.paths[places[before]] if before < len(places) else ()
        return not any(isinstance(block.owner, ast.For | ast.While) and block in apart for block in later)


_layout = lru_cache(maxsize=2)(_Layout)


def can_repeat(site: Site, origin: Op, destination: Op) -> bool:
    """Whether an expression that is written in `origin` would mean the same if it were copied to `destination`."""
    if origin.calls != destination.calls or "\n" in site.text:
        return False
    layout = _layout(origin.function)
    names = {each.id for each in ast.walk(site.node) if isinstance(each, ast.Name)}
    return all(layout.agree(name, layout.place(origin), layout.place(destination)) for name in names)


def has_twin(access: Op, apart_from: Op | None = None) -> bool:
    """Whether a branch makes this access with a mask on one side and without one on the other.

    A branch does not count if `apart_from` is on the same side of it.
    """
    layout = _layout(access.function)
    line = apart_from.node.lineno if apart_from and apart_from.calls == access.calls else 0
    own = next(_accesses([access.node], access.name), None)
    if own is None:
        return False
    address, has_mask = own
    for here, there in layout.sides(access):
        if not there or here[0].lineno <= line <= (here[-1].end_lineno or 0):
            continue
        twins = [each for each, masked in _accesses(there, access.name) if masked != has_mask]
        # A side that is written all one way is a fast or a slow path, whatever it calls its offsets.
        key = _root if all(masked == has_mask for _, masked in _accesses(here, access.name)) else ast.dump
        if twins and key(address) in map(key, twins):
            return True
    return False


def _accesses(roots: _Side, name: str) -> Iterator[tuple[ast.expr, bool]]:
    """The address of each access of one kind, and whether the access is written with a mask."""
    for node in (each for root in roots for each in ast.walk(root)):
        if isinstance(node, ast.Call) and walk.last_name(node) == name in ACCESSES and node.args:
            by_keyword = any(each.arg in ("mask", "boundary_check") for each in node.keywords)
            yield node.args[0], by_keyword or len(node.args) > (1 if name == "load" else 2)


def _root(address: ast.expr) -> str:
    while isinstance(address, ast.BinOp):
        address = address.left
    return walk.last_name(address)
