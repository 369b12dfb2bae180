"""Turn libcst's simple statements into `ast` nodes with positions."""

from __future__ import annotations

import ast

import libcst as cst

from triton_ascend_lint.syntax.lower_expressions import ExpressionLowering

_BARE_STATEMENTS: dict[type, type[ast.stmt]] = {cst.Pass: ast.Pass, cst.Break: ast.Break, cst.Continue: ast.Continue}


class StatementLowering(ExpressionLowering):
    def simple(self, node: cst.BaseSmallStatement) -> ast.stmt:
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
