"""The libcst visitor that walks a kernel: it lowers each statement, and shows each node to the rules that ride along.

libcst's own traversal rebuilds every node that it enters, and costs more than the parse. So the walk enters only the
statements that hold others, unless a guest wants to see more.
"""

from __future__ import annotations

import ast
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import libcst as cst

from triton_ascend_lint.syntax.lower_statements import StatementLowering

_CLAUSES = (cst.IndentedBlock, cst.Else, cst.Finally, cst.ExceptHandler, cst.ExceptStarHandler)
_COMPOUND = frozenset(
    {cst.If, cst.For, cst.While, cst.With, cst.Try, cst.TryStar, cst.FunctionDef, cst.ClassDef, *_CLAUSES}
)


@dataclass
class _Open:
    """A compound statement that the walk is inside."""

    original: cst.CSTNode | None
    node: Any
    start: int
    #: The block that statements now go into.
    block: list[ast.stmt]


class KernelWalk(cst.CSTVisitor):
    def __init__(self, tree: cst.Module, text: str, first_line: int, guests: Sequence[cst.CSTVisitor] = ()) -> None:
        super().__init__()
        self.tree = tree
        self.lowering = StatementLowering(tree, text, first_line)
        self.lowering.lowered = {} if guests else None
        #: The nodes that the guests are inside, outermost first.
        self.path: list[cst.CSTNode] = []
        self._open = [_Open(None, None, 0, [])]
        #: Each guest, with the node whose children it has declined.
        self._guests: dict[cst.CSTVisitor, cst.CSTNode | None] = dict.fromkeys(guests)
        #: A statement that analysis has no use for, such as `match`, which only guests enter.
        self._skipped: cst.CSTNode | None = None

    def over(self, statements: Sequence[cst.CSTNode]) -> list[ast.stmt]:
        for each in statements:
            each.visit(self)
        return self._open[0].block

    def on_visit(self, node: cst.CSTNode) -> bool:
        enters = self._skipped is None and type(node) in _COMPOUND
        if self._skipped is None and (enters or isinstance(node, (cst.BaseStatement, cst.SimpleStatementSuite))):
            super().on_visit(node)
        if self._guests:
            self.path.append(node)
            for guest in self._listening():
                self._guests[guest] = None if guest.on_visit(node) else node
            return enters or bool(self._listening())
        return enters

    def on_leave(self, original_node: cst.CSTNode) -> None:
        if original_node is self._open[-1].original:
            closed = self._open.pop()
            self.lowering.placed(closed.node, closed.start)
        elif original_node is self._skipped:
            self._skipped = None
        for guest, declined in self._guests.items():
            if declined is None or declined is original_node:
                self._guests[guest] = None
                guest.on_leave(original_node)
        del self.path[-1:]

    def on_visit_attribute(self, node: cst.CSTNode, attribute: str) -> None:
        for guest in self._listening() if self._guests else ():
            guest.on_visit_attribute(node, attribute)

    def on_leave_attribute(self, original_node: cst.CSTNode, attribute: str) -> None:
        for guest in self._listening() if self._guests else ():
            guest.on_leave_attribute(original_node, attribute)

    def _listening(self) -> list[cst.CSTVisitor]:
        return [guest for guest, declined in self._guests.items() if declined is None]

    def _enter(self, original: cst.CSTNode, node: Any, start: int, into: list[Any] | None = None) -> None:
        """Until it is left, its position is that of its header."""
        (self._open[-1].block if into is None else into).append(node)
        self.lowering.noted(original, self.lowering.placed(node, start))
        self._open.append(_Open(original, node, start, node.body))

    def visit_SimpleStatementLine(self, node: cst.SimpleStatementLine | cst.SimpleStatementSuite) -> None:
        self._open[-1].block += [self.lowering.noted(each, self.lowering.simple(each)) for each in node.body]

    visit_SimpleStatementSuite = visit_SimpleStatementLine

    def visit_If(self, node: cst.If) -> None:
        outer = self._open[-1]
        is_elif = isinstance(outer.original, cst.If) and outer.original.orelse is node
        start = self.lowering.take("elif" if is_elif else "if")
        self._enter(
            node, ast.If(self.lowering.expression(node.test), [], []), start, outer.node.orelse if is_elif else None
        )

    def visit_Else(self, node: cst.Else) -> None:
        self.lowering.take("else")
        self._open[-1].block = self._open[-1].node.orelse

    def visit_For(self, node: cst.For) -> None:
        start, target = self.lowering.take("for"), self.lowering.expression(node.target)
        self._enter(node, ast.For(target, self.lowering.after("in", node.iter), [], []), start)

    def visit_While(self, node: cst.While) -> None:
        start = self.lowering.take("while")
        self._enter(node, ast.While(self.lowering.expression(node.test), [], []), start)

    def visit_With(self, node: cst.With) -> None:
        lower, start = self.lowering, self.lowering.take("with")
        managers = [
            ast.withitem(lower.expression(each.item), lower.after("as", each.asname.name) if each.asname else None)
            for each in node.items
        ]
        self._enter(node, ast.With(managers, []), start)

    def visit_Try(self, node: cst.Try | cst.TryStar) -> None:
        self._enter(node, ast.Try([], [], [], []), self.lowering.take("try"))

    def visit_ExceptHandler(self, node: cst.ExceptHandler | cst.ExceptStarHandler) -> None:
        start, caught = self.lowering.take("except"), self.lowering.optional(node.type)
        name = ast.unparse(self.lowering.after("as", node.name.name)) if node.name else None
        self._enter(node, ast.ExceptHandler(caught, name, []), start, self._open[-1].node.handlers)

    visit_TryStar, visit_ExceptStarHandler = visit_Try, visit_ExceptHandler

    def visit_Finally(self, node: cst.Finally) -> None:
        self.lowering.take("finally")
        self._open[-1].block = self._open[-1].node.finalbody

    def visit_FunctionDef(self, node: cst.FunctionDef | cst.ClassDef) -> None:
        lower, name = self.lowering, node.name.value
        decorators = [lower.after("@", each.decorator) for each in node.decorators]
        start = lower.take("def" if isinstance(node, cst.FunctionDef) else "class")
        lower.take(name)
        if node.type_parameters:
            lower.skip(node.type_parameters)
        if isinstance(node, cst.ClassDef):
            self._enter(
                node, ast.ClassDef(name, *lower.arguments([*node.bases, *node.keywords]), [], decorators), start
            )
            return
        lower.take("(")
        parameters = lower.parameters(node.params)
        lower.take(")")
        returns = lower.expression(node.returns.annotation) if node.returns else None
        self._enter(node, ast.FunctionDef(name, parameters, [], decorators, returns), start)

    visit_ClassDef = visit_FunctionDef

    def visit_Match(self, node: cst.Match) -> None:
        self._skipped, start = node, self.lowering.skip(node.with_changes(leading_lines=()))
        self._open[-1].block.append(self.lowering.noted(node, self.lowering.placed(ast.Pass(), start)))
