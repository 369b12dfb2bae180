"""Turn libcst expressions into `ast` nodes with positions.

libcst's position provider costs three times its parse. Instead, a cursor steps over each token in the text as
the tree is walked in source order.
"""

from __future__ import annotations

import ast
import warnings
from bisect import bisect_right
from collections.abc import Callable, Sequence
from itertools import accumulate
from typing import Any, TypeVar

import libcst as cst

Node = TypeVar("Node", bound=ast.AST)

OPERATORS: dict[str, tuple[str, Any]] = {
    "Add": ("+", ast.Add()),
    "Subtract": ("-", ast.Sub()),
    "Multiply": ("*", ast.Mult()),
    "Divide": ("/", ast.Div()),
    "FloorDivide": ("//", ast.FloorDiv()),
    "Modulo": ("%", ast.Mod()),
    "Power": ("**", ast.Pow()),
    "LeftShift": ("<<", ast.LShift()),
    "RightShift": (">>", ast.RShift()),
    "BitOr": ("|", ast.BitOr()),
    "BitAnd": ("&", ast.BitAnd()),
    "BitXor": ("^", ast.BitXor()),
    "MatrixMultiply": ("@", ast.MatMult()),
    "Plus": ("+", ast.UAdd()),
    "Minus": ("-", ast.USub()),
    "BitInvert": ("~", ast.Invert()),
    "Not": ("not", ast.Not()),
    "And": ("and", ast.And()),
    "Or": ("or", ast.Or()),
    "LessThan": ("<", ast.Lt()),
    "GreaterThan": (">", ast.Gt()),
    "LessThanEqual": ("<=", ast.LtE()),
    "GreaterThanEqual": (">=", ast.GtE()),
    "Equal": ("==", ast.Eq()),
    "NotEqual": ("!=", ast.NotEq()),
    "In": ("in", ast.In()),
    "NotIn": ("not in", ast.NotIn()),
    "Is": ("is", ast.Is()),
    "IsNot": ("is not", ast.IsNot()),
}
_NAMED_CONSTANTS = {"True": True, "False": False, "None": None}
_LOAD = ast.Load()


class ExpressionLowering:
    def __init__(self, tree: cst.Module, text: str, first_line: int) -> None:
        self._tree = tree
        self._text = text
        self._ascii = text.isascii()
        self._line_starts = [0, *accumulate(len(line) + 1 for line in text.split("\n"))]
        self._first_line = first_line
        self._cursor = 0
        # Where the expression lowered last begins, its own parentheses included.
        self._start = 0
        #: What each expression, argument and parameter became, when someone wants to know.
        self.lowered: dict[cst.CSTNode, Any] | None = None

    def noted(self, original: cst.CSTNode, node: Node) -> Node:
        if self.lowered is not None:
            self.lowered[original] = node
        return node

    def take(self, token: str) -> int:
        """Step over the next `token` outside a comment, and return where it starts."""
        text, cursor = self._text, self._cursor
        at = text.index(token, cursor)
        while at > cursor and (comment := text.find("#", cursor, at)) >= 0:
            cursor = text.index("\n", comment)
            at = text.index(token, cursor)
        self._cursor = at + len(token)
        return at

    def skip(self, node: cst.CSTNode) -> int:
        """Step over syntax that analysis has no use for, and return where it starts."""
        first, *rest = self._tree.code_for_node(node).split()
        start = self.take(first)
        for piece in rest:
            self._cursor = self._text.index(piece, self._cursor) + len(piece)
        return start

    def placed(self, node: Node, start: int) -> Node:
        """Give `node` the position from `start` to the cursor."""
        starts, end = self._line_starts, self._cursor
        line = bisect_right(starts, start) - 1
        end_line = line if end < starts[line + 1] else bisect_right(starts, end) - 1
        place = node.__dict__
        place["lineno"], place["end_lineno"] = line + self._first_line, end_line + self._first_line
        if self._ascii:
            place["col_offset"], place["end_col_offset"] = start - starts[line], end - starts[end_line]
        else:
            place["col_offset"] = len(self._text[starts[line] : start].encode())
            place["end_col_offset"] = len(self._text[starts[end_line] : end].encode())
        self._start = start
        return node

    def expression(self, node: cst.BaseExpression) -> ast.expr:
        lower = _LOWERINGS.get(type(node), ExpressionLowering._opaque)
        if not node.lpar:
            return lower(self, node) if self.lowered is None else self.noted(node, lower(self, node))
        opened = [self.take("(") for _ in node.lpar]
        lowered = self.noted(node, lower(self, node))
        for index, _ in enumerate(node.rpar):
            self.take(")")
            if index == 0 and isinstance(lowered, (ast.Tuple, ast.GeneratorExp)):
                self.placed(lowered, opened[-1])
        self._start = opened[0]
        return lowered

    def optional(self, node: cst.BaseExpression | None) -> ast.expr | None:
        return None if node is None else self.expression(node)

    def operator(self, node: cst.CSTNode) -> Any:
        tokens, operator = OPERATORS[type(node).__name__.removesuffix("Assign")]
        for token in tokens.split():
            self.take(token)
        return operator

    def arguments(self, args: Sequence[cst.Arg]) -> tuple[list[ast.expr], list[ast.keyword]]:
        positional: list[ast.expr] = []
        keywords = []
        for arg in args:
            if arg.keyword or arg.star == "**":
                name = arg.keyword.value if arg.keyword else None
                start = self.take(name or "**")
                keywords.append(self.noted(arg, self.placed(ast.keyword(name, self.expression(arg.value)), start)))
            else:
                positional.append(self.noted(arg, self._starred(arg) if arg.star else self.expression(arg.value)))
        return positional, keywords

    def parameters(self, node: cst.Parameters) -> ast.arguments:
        only = [self._parameter(param) for param in node.posonly_params]
        plain = [self._parameter(param) for param in node.params]
        star = self._parameter(node.star_arg)[0] if isinstance(node.star_arg, cst.Param) else None
        named = [self._parameter(param) for param in node.kwonly_params]
        return ast.arguments(
            posonlyargs=[arg for arg, _ in only],
            args=[arg for arg, _ in plain],
            vararg=star,
            kwonlyargs=[arg for arg, _ in named],
            kw_defaults=[default for _, default in named],
            kwarg=self._parameter(node.star_kwarg)[0] if node.star_kwarg else None,
            defaults=[default for _, default in only + plain if default],
        )

    def _parameter(self, node: cst.Param) -> tuple[ast.arg, ast.expr | None]:
        start = self.take(node.name.value)
        annotation = self.expression(node.annotation.annotation) if node.annotation else None
        return self.noted(node, self.placed(ast.arg(node.name.value, annotation), start)), self.optional(node.default)

    def _opaque(self, node: cst.BaseExpression) -> ast.expr:
        return self.placed(ast.JoinedStr([]), self.skip(node.with_changes(lpar=(), rpar=())))

    def _name(self, node: cst.Name) -> ast.expr:
        name = node.value
        lowered = ast.Constant(_NAMED_CONSTANTS[name]) if name in _NAMED_CONSTANTS else ast.Name(name, _LOAD)
        return self.placed(lowered, self.take(name))

    def _literal(self, node: cst.Integer | cst.Float | cst.SimpleString) -> ast.expr:
        if node.value.isdigit():
            return self.placed(ast.Constant(int(node.value)), self.take(node.value))
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return self.placed(ast.Constant(node.evaluated_value), self.take(node.value))

    def _attribute(self, node: cst.Attribute) -> ast.expr:
        value, start = self.expression(node.value), self._start
        self.take(node.attr.value)
        return self.placed(ast.Attribute(value, node.attr.value, _LOAD), start)

    def _call(self, node: cst.Call) -> ast.expr:
        function, start = self.expression(node.func), self._start
        self.take("(")
        arguments = self.arguments(node.args)
        self.take(")")
        return self.placed(ast.Call(function, *arguments), start)

    def _binary(self, node: cst.BinaryOperation) -> ast.expr:
        left, start = self.expression(node.left), self._start
        return self.placed(ast.BinOp(left, self.operator(node.operator), self.expression(node.right)), start)

    def _unary(self, node: cst.UnaryOperation) -> ast.expr:
        token, operator = OPERATORS[type(node.operator).__name__]
        start = self.take(token)
        return self.placed(ast.UnaryOp(operator, self.expression(node.expression)), start)

    def _boolean(self, node: cst.BooleanOperation) -> ast.expr:
        left, start = self.expression(node.left), self._start
        operator = self.operator(node.operator)
        values = left.values if isinstance(left, ast.BoolOp) and left.op is operator and not node.left.lpar else [left]
        return self.placed(ast.BoolOp(operator, [*values, self.expression(node.right)]), start)

    def _comparison(self, node: cst.Comparison) -> ast.expr:
        left, start = self.expression(node.left), self._start
        pairs = [(self.operator(each.operator), self.expression(each.comparator)) for each in node.comparisons]
        return self.placed(ast.Compare(left, [pair[0] for pair in pairs], [pair[1] for pair in pairs]), start)

    def _conditional(self, node: cst.IfExp) -> ast.expr:
        body, start = self.expression(node.body), self._start
        self.take("if")
        test = self.expression(node.test)
        self.take("else")
        return self.placed(ast.IfExp(test, body, self.expression(node.orelse)), start)

    def _lambda(self, node: cst.Lambda) -> ast.expr:
        start = self.take("lambda")
        return self.placed(ast.Lambda(self.parameters(node.params), self.expression(node.body)), start)

    def _subscript(self, node: cst.Subscript) -> ast.expr:
        value, start = self.expression(node.value), self._start
        first = self.take("[") + 1
        items = [self._index(element.slice) for element in node.slice]
        is_tuple = len(items) > 1 or isinstance(node.slice[0].comma, cst.Comma)
        index = self.placed(ast.Tuple(items, _LOAD), first) if is_tuple else items[0]
        self.take("]")
        return self.placed(ast.Subscript(value, index, _LOAD), start)

    def _index(self, node: cst.BaseSlice) -> ast.expr:
        if isinstance(node, cst.Index):
            return self._starred(node) if node.star else self.expression(node.value)
        assert isinstance(node, cst.Slice)
        lower = self.optional(node.lower)
        start, colon = self._start, self.take(":")
        lowered = ast.Slice(lower, self.optional(node.upper), self.optional(node.step))
        return self.placed(lowered, start if lower else colon)

    def _starred(self, node: cst.StarredElement | cst.Arg | cst.Index) -> ast.expr:
        start = self.take("*")
        return self.placed(ast.Starred(self.expression(node.value), _LOAD), start)

    def _element(self, node: cst.BaseElement) -> ast.expr:
        return self.expression(node if isinstance(node, cst.StarredElement) else node.value)

    def _tuple(self, node: cst.Tuple) -> ast.expr:
        first = [self._element(element) for element in node.elements[:1]]
        start = self._start
        items = first + [self._element(element) for element in node.elements[1:]]
        if items and isinstance(node.elements[-1].comma, cst.Comma):
            self.take(",")
        return self.placed(ast.Tuple(items, _LOAD), start)

    def _list(self, node: cst.List | cst.Set) -> ast.expr:
        is_list = isinstance(node, cst.List)
        start = self.take("[" if is_list else "{")
        items = [self._element(element) for element in node.elements]
        self.take("]" if is_list else "}")
        return self.placed(ast.List(items, _LOAD) if is_list else ast.Set(items), start)

    def _dict(self, node: cst.Dict) -> ast.expr:
        start = self.take("{")
        pairs = [(self.optional(getattr(each, "key", None)), self.expression(each.value)) for each in node.elements]
        self.take("}")
        return self.placed(ast.Dict([pair[0] for pair in pairs], [pair[1] for pair in pairs]), start)

    def _comprehension(self, node: cst.ListComp | cst.GeneratorExp) -> ast.expr:
        opened = self.take("[") if isinstance(node, cst.ListComp) else None
        element, start = self.expression(node.elt), self._start
        clauses = []
        clause: cst.CompFor | None = node.for_in
        while clause:
            self.take("for")
            target = self.expression(clause.target)
            self.take("in")
            items = self.expression(clause.iter)
            clauses.append(ast.comprehension(target, items, [self.after("if", each.test) for each in clause.ifs], 0))
            clause = clause.inner_for_in
        if opened is None:
            return self.placed(ast.GeneratorExp(element, clauses), start)
        self.take("]")
        return self.placed(ast.ListComp(element, clauses), opened)

    def after(self, keyword: str, node: cst.BaseExpression) -> ast.expr:
        self.take(keyword)
        return self.expression(node)


_LOWERINGS: dict[type, Callable[[ExpressionLowering, Any], ast.expr]] = {
    cst.Name: ExpressionLowering._name,
    cst.Integer: ExpressionLowering._literal,
    cst.Float: ExpressionLowering._literal,
    cst.SimpleString: ExpressionLowering._literal,
    cst.Attribute: ExpressionLowering._attribute,
    cst.Call: ExpressionLowering._call,
    cst.BinaryOperation: ExpressionLowering._binary,
    cst.UnaryOperation: ExpressionLowering._unary,
    cst.BooleanOperation: ExpressionLowering._boolean,
    cst.Comparison: ExpressionLowering._comparison,
    cst.IfExp: ExpressionLowering._conditional,
    cst.Lambda: ExpressionLowering._lambda,
    cst.Subscript: ExpressionLowering._subscript,
    cst.StarredElement: ExpressionLowering._starred,
    cst.Tuple: ExpressionLowering._tuple,
    cst.List: ExpressionLowering._list,
    cst.Set: ExpressionLowering._list,
    cst.Dict: ExpressionLowering._dict,
    cst.ListComp: ExpressionLowering._comprehension,
    cst.GeneratorExp: ExpressionLowering._comprehension,
}
