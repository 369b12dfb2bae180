"""Where operations stand in the text of their function, which includes branches that a trace does not take."""

from __future__ import annotations

import ast
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from triton_ascend_lint.budget import LOOK_BACK
from triton_ascend_lint.kernel.trace import Op
from triton_ascend_lint.memo import remembered
from triton_ascend_lint.signature.globals import JitFunction
from triton_ascend_lint.syntax import walk
from triton_ascend_lint.syntax.site import Site

_Side = Sequence[ast.expr | ast.stmt | ast.arg]


class _Block(NamedTuple):
    owner: ast.stmt
    #: Which of the owner's blocks it is.
    arm: int


class _Layout:
    def __init__(self, function: JitFunction) -> None:
        self.statements: list[ast.stmt] = []
        #: The blocks around each statement, outermost first.
        self.paths: list[tuple[_Block, ...]] = []
        #: For each name, the places in `statements` that assign it.
        self.assignments: dict[str, list[int]] = {}
        #: For each `if` that returns, the statements after it.
        self._else_of: dict[ast.If, list[ast.stmt]] = {}
        self._twin_paths: dict[ast.AST, range | None] = {}
        self._summaries: dict[tuple[ast.AST | None, str], dict[bool, set[str]]] = {}
        self._add(function.body, ())
        self._starts = [(each.lineno, each.col_offset) for each in self.statements]

    def _add(self, body: list[ast.stmt], path: tuple[_Block, ...]) -> None:
        for position, statement in enumerate(body):
            returns = isinstance(statement, ast.If) and isinstance(statement.body[-1], ast.Return)
            if isinstance(statement, ast.If) and returns and not statement.orelse and len(self._else_of) <= LOOK_BACK:
                self._else_of[statement] = body[position + 1 :]
            for name in (name for target in walk.targets(statement) for name in walk.target_names(target)):
                self.assignments.setdefault(name.id, []).append(len(self.statements))
            self.statements.append(statement)
            self.paths.append((*path, _Block(statement, 0)) if isinstance(statement, ast.For) else path)
            for arm, block in enumerate(walk.blocks(statement)):
                self._add(block, (*path, _Block(statement, arm)))

    def place(self, op: Op) -> int:
        return max(bisect_right(self._starts, (op.node.lineno, op.node.col_offset)) - 1, 0)

    def twin_path(self, access: Op) -> range | None:
        if access.node not in self._twin_paths:
            self._twin_paths[access.node] = next(self._twinned(access), None)
        return self._twin_paths[access.node]

    def _twinned(self, access: Op) -> Iterator[range]:
        for has_mask, exact, rough in islice(_accesses([access.node], access.name), 1):
            for here, there in self._sides(access):
                own, twins = (self._summary(each, access.name) for each in (here, there))
                # A side that is written all one way is a fast or a slow path, whatever it calls its offsets.
                if (exact if own[not has_mask] else rough) in twins[not has_mask]:
                    yield range(here[0].lineno, (here[-1].end_lineno or 0) + 1)

    def _summary(self, side: _Side, name: str) -> dict[bool, set[str]]:
        """The addresses of the accesses with a mask and of those without, in full and by their first name."""
        key = (side[0] if side else None, name)
        if key not in self._summaries:
            found = self._summaries[key] = {False: set(), True: set()}
            for has_mask, *addresses in _accesses(side, name):
                found[has_mask].update(addresses)
        return self._summaries[key]

    def _sides(self, op: Op) -> Iterator[tuple[_Side, _Side]]:
        """For each branch around an operation, its own side and the other one."""
        place = self.place(op)
        if not walk.blocks(statement := self.statements[place]):
            yield from (([op.node], [each]) for each in ast.walk(statement) if isinstance(each, ast.IfExp))
        for owner, arm in reversed(self.paths[place]):
            if isinstance(owner, ast.If):
                both = [owner.body, self._else_of.get(owner, owner.orelse)]
                yield both[arm], both[1 - arm]
        for owner, rest in self._else_of.items():
            if rest and rest[0].lineno <= statement.lineno <= rest[-1].lineno:
                yield rest, owner.body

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
        return not any(isinstance(block.owner, (ast.For, ast.While)) and block in apart for block in later)


_layout = remembered(_Layout)


def can_repeat(site: Site, origin: Op, destination: Op) -> bool:
    """Whether an expression that is written in `origin` would mean the same if it were copied to `destination`."""
    if origin.calls != destination.calls or "\n" in site.text:
        return False
    layout = _layout(origin.function)
    node = origin.function.module.node_at(site)
    names = {each.id for each in ast.walk(node or ast.Pass()) if isinstance(each, ast.Name)}
    return all(layout.agree(name, layout.place(origin), layout.place(destination)) for name in names)


def twin_path(access: Op) -> range | None:
    """When a branch makes an access with a mask on one side and without on the other, the lines of this one's side."""
    return _layout(access.function).twin_path(access)


class _Access(NamedTuple):
    has_mask: bool
    #: Its address in full, and by its first name. Both say whether it writes a plain number, as a fill does.
    exact: str
    rough: str


def _accesses(roots: _Side, name: str) -> Iterator[_Access]:
    for node in (each for root in roots for each in ast.walk(root)):
        if isinstance(node, ast.Call) and walk.last_name(node) == name and node.args:
            by_keyword = any(each.arg in ("mask", "boundary_check") for each in node.keywords)
            fills = name != "load" and any(isinstance(each, ast.Constant) for each in node.args[1:2])
            first = address = node.args[0]
            while isinstance(first, ast.BinOp):
                first = first.left
            has_mask = by_keyword or len(node.args) > (1 if name == "load" else 2)
            yield _Access(has_mask, f"{fills} {ast.dump(address)}", f"{fills} {walk.last_name(first)}")
