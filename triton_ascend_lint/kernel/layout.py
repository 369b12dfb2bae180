"""Where operations stand in the text of their function, which includes branches that a trace does not take."""

from __future__ import annotations

import ast
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from triton_ascend_lint.host.values import Kernel, Site
from triton_ascend_lint.kernel.ops.memory import ACCESSES
from triton_ascend_lint.kernel.trace import Op
from triton_ascend_lint.syntax import walk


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
        self._add(function.scope.module.kernel_body(function.node), ())
        self._starts = [(each.lineno, each.col_offset) for each in self.statements]

    def _add(self, body: list[ast.stmt], path: tuple[_Block, ...]) -> None:
        for statement in body:
            for name in (name for target in walk.targets(statement) for name in walk.target_names(target)):
                self.assignments.setdefault(name.id, []).append(len(self.statements))
            self.statements.append(statement)
            self.paths.append((*path, _Block(statement, 0)) if isinstance(statement, ast.For) else path)
            for arm, block in enumerate(walk.blocks(statement)):
                self._add(block, (*path, _Block(statement, arm)))

    def place(self, op: Op) -> int:
        return max(bisect_right(self._starts, (op.node.lineno, op.node.col_offset)) - 1, 0)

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


def has_masked_twin(access: Op) -> bool:
    """Whether an access is the fast path of a branch whose other side makes the same access with a mask."""
    layout = _layout(access.function)
    place = layout.place(access)
    own = next(_accesses([access.node], access.name), None)
    if own is None:
        return False
    choices = [each for each in ast.walk(layout.statements[place]) if isinstance(each, ast.IfExp)]
    sides: list[tuple[list[ast.AST], list[ast.AST]]] = [([access.node], [each]) for each in choices]
    for owner, arm in layout.paths[place]:
        if isinstance(owner, ast.If):
            sides.append(([*walk.blocks(owner)[arm]], [*walk.blocks(owner)[1 - arm]]))
    for here, there in sides:
        masked = [address for address, has_mask in _accesses(there, access.name) if has_mask]
        if masked and not any(has_mask for _, has_mask in _accesses(here, access.name)):
            if _root(own[0]) in map(_root, masked):
                return True
        elif ast.dump(own[0]) in map(ast.dump, masked):
            return True
    return False


def _accesses(roots: list[ast.AST], name: str) -> Iterator[tuple[ast.expr, bool]]:
    """The address of each access of one kind, and whether the access is written with a mask."""
    for node in (each for root in roots for each in ast.walk(root)):
        if isinstance(node, ast.Call) and walk.last_name(node) == name in ACCESSES and node.args:
            by_keyword = any(each.arg in ("mask", "boundary_check") for each in node.keywords)
            yield node.args[0], by_keyword or len(node.args) > (1 if name == "load" else 2)


def _root(address: ast.expr) -> str:
    while isinstance(address, ast.BinOp):
        address = address.left
    return walk.last_name(address)
