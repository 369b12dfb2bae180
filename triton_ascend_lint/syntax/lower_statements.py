"""Turn libcst statements into `ast` nodes with positions."""

from __future__ import annotations

import ast
from collections.abc import Sequence

import libcst as cst

from triton_ascend_lint.syntax.lower_expressions import ExpressionLowering

_BARE_STATEMENTS: dict[type, type[ast.stmt]] = {cst.Pass: ast.Pass, cst.Break: ast.Break, cst.Continue: ast.Continue}


class StatementLowering(ExpressionLowering):
    def block(self, nodes: Sequence[cst.CSTNode]) -> list[ast.stmt]:
        lowered: list[ast.stmt] = []
        for node in nodes:
            if isinstance(node, cst.SimpleStatementLine):
                lowered += map(self._simple, node.body)
            elif isinstance(node, cst.BaseSmallStatement):
                lowered.append(self._simple(node))
            else:
                lowered.append(self._compound(node))
        return lowered

    def _simple(self, node: cst.BaseSmallStatement) -> ast.stmt:
        if isinstance(node, cst.Assign):
            first, start = self.expression(node.targets[0].target), self._start
            targets = [first, *(self.expression(each.target) for each in node.targets[1:])]
            return self.placed(ast.Assign(targets, self.expression(node.value)), start)
        if isinstance(node, cst.Expr):
            return self.placed(ast.Expr(self.expression(node.value)), self._start)
        if isinstance(node, (cst.AugAssign, cst.AnnAssign)):
            target, start = self.expression(node.target), self._start
            assert isinstance(target, (ast.Name, ast.Attribute, ast.Subscript))
            if isinstance(node, cst.AugAssign):
                operator = self.operator(node.operator)
                return self.placed(ast.AugAssign(target, operator, self.expression(node.value)), start)
            annotation = self.expression(node.annotation.annotation)
            simple = int(isinstance(target, ast.Name))
            return self.placed(ast.AnnAssign(target, annotation, self.optional(node.value), simple), start)
        if isinstance(node, cst.Return):
            start = self.take("return")
            return self.placed(ast.Return(self.optional(node.value)), start)
        if isinstance(node, cst.Assert):
            start = self.take("assert")
            return self.placed(ast.Assert(self.expression(node.test), self.optional(node.msg)), start)
        if isinstance(node, (cst.Import, cst.ImportFrom)):
            return self._import(node)
        start = self.skip(node)
        if isinstance(node, cst.Global):
            return self.placed(ast.Global([each.name.value for each in node.names]), start)
        if isinstance(node, cst.Raise):
            return self.placed(ast.Raise(None, None), start)
        return self.placed(_BARE_STATEMENTS.get(type(node), ast.Pass)(), start)

    def _import(self, node: cst.Import | cst.ImportFrom) -> ast.stmt:
        if isinstance(node, cst.Import):
            start = self.take("import")
            return self.placed(ast.Import([self._alias(each) for each in node.names]), start)
        start = self.take("from")
        module = ast.unparse(self.expression(node.module)) if node.module else None
        self.take("import")
        if isinstance(node.names, cst.ImportStar):
            names = [self.placed(ast.alias("*"), self.take("*"))]
        else:
            names = [self._alias(each) for each in node.names]
        if node.rpar:
            self.take(")")
        return self.placed(ast.ImportFrom(module, names, len(node.relative)), start)

    def _alias(self, node: cst.ImportAlias) -> ast.alias:
        name, start = ast.unparse(self.expression(node.name)), self._start
        alias = ast.unparse(self.after("as", node.asname.name)) if node.asname else None
        return self.placed(ast.alias(name, alias), start)

    def _compound(self, node: cst.CSTNode) -> ast.stmt:
        if isinstance(node, cst.If):
            return self._if(node, "if")
        if isinstance(node, cst.For):
            start = self.take("for")
            target, items = self.expression(node.target), self.after("in", node.iter)
            return self.placed(ast.For(target, items, self.block(node.body.body), self._else(node.orelse)), start)
        if isinstance(node, cst.While):
            start = self.take("while")
            test = self.expression(node.test)
            return self.placed(ast.While(test, self.block(node.body.body), self._else(node.orelse)), start)
        if isinstance(node, cst.With):
            start = self.take("with")
            managers = [
                ast.withitem(self.expression(each.item), self.after("as", each.asname.name) if each.asname else None)
                for each in node.items
            ]
            return self.placed(ast.With(managers, self.block(node.body.body)), start)
        if isinstance(node, (cst.Try, cst.TryStar)):
            return self._try(node)
        if isinstance(node, (cst.FunctionDef, cst.ClassDef)):
            return self._definition(node)
        return self.placed(ast.Pass(), self.skip(node.with_changes(leading_lines=())))

    def _if(self, node: cst.If, keyword: str) -> ast.stmt:
        start = self.take(keyword)
        test, body = self.expression(node.test), self.block(node.body.body)
        orelse = [self._if(node.orelse, "elif")] if isinstance(node.orelse, cst.If) else self._else(node.orelse)
        return self.placed(ast.If(test, body, orelse), start)

    def _else(self, node: cst.Else | cst.Finally | None) -> list[ast.stmt]:
        if node is None:
            return []
        self.take("else" if isinstance(node, cst.Else) else "finally")
        return self.block(node.body.body)

    def _try(self, node: cst.Try | cst.TryStar) -> ast.stmt:
        start = self.take("try")
        body = self.block(node.body.body)
        handlers = []
        for handler in node.handlers:
            opened, caught = self.take("except"), self.optional(handler.type)
            name = ast.unparse(self.after("as", handler.name.name)) if handler.name else None
            handlers.append(self.placed(ast.ExceptHandler(caught, name, self.block(handler.body.body)), opened))
        return self.placed(ast.Try(body, handlers, self._else(node.orelse), self._else(node.finalbody)), start)

    def _definition(self, node: cst.FunctionDef | cst.ClassDef) -> ast.stmt:
        decorators = [self.after("@", each.decorator) for each in node.decorators]
        start = self.take("def" if isinstance(node, cst.FunctionDef) else "class")
        name = node.name.value
        self.take(name)
        if node.type_parameters:
            self.skip(node.type_parameters)
        if isinstance(node, cst.ClassDef):
            bases, keywords = self.arguments([*node.bases, *node.keywords])
            return self.placed(ast.ClassDef(name, bases, keywords, self.block(node.body.body), decorators), start)
        self.take("(")
        parameters = self.parameters(node.params)
        self.take(")")
        returns = self.expression(node.returns.annotation) if node.returns else None
        return self.placed(ast.FunctionDef(name, parameters, self.block(node.body.body), decorators, returns), start)
