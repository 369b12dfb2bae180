"""Tell from how a kernel uses its parameters which are pointers, and which are or point to integers.

This runs before interpretation, which needs a kind for every parameter even when no launch gives one.
"""

from __future__ import annotations

import ast
from bisect import bisect_left
from collections.abc import Callable
from typing import NamedTuple

from triton_ascend_lint.kernel.ops.registry import OPERATIONS
from triton_ascend_lint.kernel.traits import Trait
from triton_ascend_lint.syntax import walk
from triton_ascend_lint.syntax.bindings import bind_arguments
from triton_ascend_lint.target.dtypes import INTEGERS

_INTEGER_OPERATORS = (ast.FloorDiv, ast.LShift, ast.RShift, ast.BitAnd, ast.BitOr, ast.BitXor)


class Usage(NamedTuple):
    pointers: frozenset[str] = frozenset()
    integer_pointers: frozenset[str] = frozenset()
    integers: frozenset[str] = frozenset()
    #: The pointers that hold integers if the function's result is used as one.
    returned_pointers: frozenset[str] = frozenset()
    returns_value: bool = False
    #: The parameters that the function's result points into, if it is used as an address.
    returned_bases: frozenset[str] = frozenset()


#: For a call: the name of the `tl` function, or the definition and usage of the helper.
Resolve = Callable[[ast.expr], str | tuple[ast.FunctionDef, Usage]]


def _is_a(callee: object, *kinds: str) -> bool:
    return isinstance(callee, str) and callee in OPERATIONS and not OPERATIONS[callee].kinds.isdisjoint(kinds)


def usage_of(definition: ast.FunctionDef, resolve: Resolve) -> Usage:
    return _Scan(definition, resolve).usage()


class _Scan:
    def __init__(self, definition: ast.FunctionDef, resolve: Resolve) -> None:
        self._resolve = resolve
        self._candidates = {arg.arg for arg, _ in walk.parameters(definition.args) if not walk.is_constexpr(arg)}
        self._definitions: dict[str, list[ast.expr]] = {}
        self._addresses: list[ast.expr] = []
        self._integer_addresses: list[ast.expr] = []
        #: What is loaded with an `other=` of infinity, and so holds floats even if some of them are used as indices.
        self._float_addresses: list[ast.expr] = []
        self._counts: list[ast.expr] = []
        self._comparisons: list[tuple[ast.expr, ast.expr]] = []
        #: What has an integer added to it, as in `counts + hits.to(tl.int32)`: an address, or else a count.
        self._incremented: list[ast.Name] = []
        self._returned: list[ast.expr] = []
        self._bases_of: dict[str, frozenset[str]] = {}
        self._integers: set[str] = set()
        self._integer_pointers: set[str] = set()
        #: The variables that were last set to something written as an integer.
        self._counters: set[str] = set()
        self._last_looped_line = 0
        #: For each variable, the lines that give it a new value on every path, with the number of that definition.
        self._restarts: dict[str, list[tuple[int, int]]] = {}
        self._counted: set[tuple[str, int]] = set()
        self._unconditional = set(definition.body)
        for statement in walk.statements(definition.body):
            self._statement(statement)

    def usage(self) -> Usage:
        pointers = frozenset(name for address in self._addresses for name in self._bases(address))
        self._integer_pointers.update(name for address in self._integer_addresses for name in self._bases(address))
        self._counts += [each for each in self._incremented if self._is_loaded(each)]
        self._propagate()
        for left, right in self._comparisons:
            self._counts += [b for a, b in ((left, right), (right, left)) if self._is_index(a)]
        self._propagate()
        floats = {name for address in self._float_addresses for name in self._bases(address)}
        found = Usage(pointers, frozenset(self._integer_pointers - floats), frozenset(self._integers - pointers))
        self._counts += self._returned
        self._propagate()
        return found._replace(
            returned_pointers=frozenset(self._integer_pointers),
            returns_value=bool(self._returned),
            returned_bases=frozenset(name for each in self._returned for name in self._bases(each)),
        )

    def _statement(self, node: ast.stmt) -> None:
        value = getattr(node, "value", None) or getattr(node, "test", None) or getattr(node, "iter", None)
        if isinstance(node, ast.AugAssign):
            value = ast.BinOp(node.target, node.op, node.value)
        if value is None:
            return
        self._expression(value)
        if isinstance(node, ast.While) or (isinstance(node, ast.For) and walk.last_name(value) != "static_range"):
            self._last_looped_line = max(self._last_looped_line, node.end_lineno or 0)
        if isinstance(node, ast.Return):
            self._returned.append(value)
        for target in walk.targets(node):
            if isinstance(target, ast.Name) and isinstance(node, ast.Assign) and node in self._unconditional:
                restart = (node.end_lineno or node.lineno, len(self._definitions.get(target.id, ())))
                self._restarts.setdefault(target.id, []).append(restart)
            self._define(target, value)

    def _define(self, target: ast.expr, value: ast.expr) -> None:
        if isinstance(target, ast.Name):
            self._definitions.setdefault(target.id, []).append(value)
            self._track_counter(target, value)
        elif isinstance(target, ast.Tuple) and isinstance(value, ast.Tuple):
            for each, item in zip(target.elts, value.elts, strict=False):
                self._define(each, item)

    def _track_counter(self, target: ast.Name, value: ast.expr) -> None:
        """A loop cannot change the dtype of a variable, so what it adds to an integer is one."""
        adds = isinstance(value, ast.BinOp) and isinstance(value.op, (ast.Add, ast.Sub))
        sides = (value.left, value.right) if isinstance(value, ast.BinOp) and adds else ()
        if target.lineno <= self._last_looped_line and any(_is_named(each, target) for each in sides):
            self._counts += [each for each in sides if target.id in self._counters and not _is_named(each, target)]
        elif _is_whole(value) or _names_an_integer_dtype(value):
            self._counters.add(target.id)
        else:
            self._counters.discard(target.id)

    def _expression(self, root: ast.expr) -> None:
        pending = [root]
        while pending:
            node = pending.pop()
            if isinstance(node, ast.BinOp):
                pending += (node.left, node.right)
                if isinstance(node.op, _INTEGER_OPERATORS) or (isinstance(node.op, ast.Mod) and _is_whole(node.right)):
                    self._counts += (node.left, node.right)
                if not isinstance(node.op, (ast.Add, ast.Sub)):
                    self._not_pointers(node.left, node.right)
                elif isinstance(node.left, ast.Name) and _names_an_integer_dtype(node.right):
                    self._incremented.append(node.left)
            elif isinstance(node, ast.Call):
                self._call(node)
                pending += (node.func, *node.args, *(each.value for each in node.keywords))
            elif isinstance(node, (ast.Attribute, ast.Subscript)):
                pending.append(node.value)
                if (
                    isinstance(node, ast.Attribute)
                    and node.attr == "element_ty"
                    and isinstance(node.value, ast.Attribute)
                ):
                    self._addresses.append(node.value.value)
            elif isinstance(node, ast.Compare):
                pending += (node.left, *node.comparators)
                self._comparisons.append((node.left, node.comparators[0]))
                if isinstance(node.ops[0], (ast.Lt, ast.LtE, ast.Gt, ast.GtE)):
                    self._not_pointers(node.left, node.comparators[0])
            elif not isinstance(node, (ast.Name, ast.Constant)):
                pending += (each for each in walk.children(node) if isinstance(each, ast.expr))

    def _not_pointers(self, *nodes: ast.expr) -> None:
        # A parameter that is assigned again may be a pointer first and its data afterwards.
        self._candidates -= {
            each.id for each in nodes if isinstance(each, ast.Name) and each.id not in self._definitions
        }

    def _callee(self, node: ast.Call) -> tuple[str | tuple[ast.FunctionDef, Usage], list[ast.expr]]:
        """What is called, and its arguments in order, a method's receiver first."""
        args = [*node.args, *(each.value for each in node.keywords if each.arg in ("pointer", "base", "input"))]
        if isinstance(node.func, ast.Attribute):
            owner = node.func.value
            while isinstance(owner, ast.Attribute):
                owner = owner.value
            if not isinstance(owner, ast.Name) or owner.id in self._definitions or owner.id in self._candidates:
                return node.func.attr, [node.func.value, *args]
        return self._resolve(node.func), args

    def _call(self, node: ast.Call) -> None:
        callee, args = self._callee(node)
        if not isinstance(callee, str):
            usage = callee[1]
            for name, arg in _bound(callee[0], node).items():
                self._addresses += [arg] * (name in usage.pointers)
                self._integer_addresses += [arg] * (name in usage.integer_pointers)
                self._counts += [arg] * (name in usage.integers)
        elif _is_a(callee, Trait.ACCESSES, Trait.WINDOWS):
            self._addresses += args[:1]
            self._float_addresses += args[:1] * any(map(_pads_with_infinity, node.keywords))
            self._counts += [each.value for each in node.keywords if each.arg == "mask"]
            if _is_a(callee, Trait.WINDOWS):
                self._counts += [*node.args[1:], *(each.value for each in node.keywords if each.arg != "base")]
        elif callee == "gather":
            self._counts += args[1:2]
        elif callee == "where":
            self._counts += args[:1]
        elif _is_a(callee, Trait.COUNTS):
            self._counts += args
            self._not_pointers(*args)

    def _bases(self, node: ast.expr) -> frozenset[str]:
        """The parameters that an address is based on. Whatever is added to them is an integer."""
        if isinstance(node, ast.Name):
            if node.id not in self._bases_of:
                self._bases_of[node.id] = found = frozenset({node.id} & self._candidates)
                for definition in self._definitions.get(node.id, ()):
                    self._bases_of[node.id] = found = found | self._bases(definition)
            return self._bases_of[node.id]
        if isinstance(node, ast.BinOp) and isinstance(node.op, (ast.Add, ast.Sub)):
            for base, offset in ((node.left, node.right), (node.right, node.left)):
                if found := self._bases(base):
                    self._counts.append(offset)
                    return found
            return frozenset()
        operands = self._passed_on(node)
        if isinstance(node, ast.Call) and not isinstance(callee := self._callee(node)[0], str):
            operands = [arg for name, arg in _bound(callee[0], node).items() if name in callee[1].returned_bases]
        return frozenset(name for each in operands for name in self._bases(each))

    def _passed_on(self, node: ast.expr) -> list[ast.expr]:
        """The operands whose values an expression selects among or rearranges."""
        if isinstance(node, ast.Subscript):
            return [node.value]
        if isinstance(node, ast.IfExp):
            return [node.body, node.orelse]
        if isinstance(node, ast.Call):
            callee, args = self._callee(node)
            if callee in ("where", "maximum", "minimum") or (
                callee in ("min", "max") and isinstance(node.func, ast.Name)
            ):
                return args[-2:]
            return args[:1] if _is_a(callee, Trait.EXACT, Trait.ADDS, "advance") else []
        return []

    def _propagate(self) -> None:
        while self._counts:
            node = self._counts.pop()
            if isinstance(node, ast.Name):
                self._integers.add(node.id)
                self._counts += self._newly_reached(node)
            elif isinstance(node, ast.BinOp):
                self._counts += () if isinstance(node.op, ast.Div) else (node.left, node.right)
            elif isinstance(node, (ast.UnaryOp, ast.Tuple, ast.List)):
                self._counts += [node.operand] if isinstance(node, ast.UnaryOp) else node.elts
            else:
                self._counts += self._passed_on(node)
                if isinstance(node, ast.Call):
                    self._integer_call(node)

    def _newly_reached(self, use: ast.Name) -> list[ast.expr]:
        """The definitions that a use may see, given once. One name can hold an index first and data later."""
        restarts = self._restarts.get(use.id, [])
        passed = bisect_left(restarts, (use.lineno, 0))
        if (use.id, passed) in self._counted:
            return []
        self._counted.add((use.id, passed))
        start = restarts[passed - 1][1] if passed else 0
        return self._definitions.get(use.id, [])[start : restarts[passed][1] if passed < len(restarts) else None]

    def _integer_call(self, node: ast.Call) -> None:
        callee, args = self._callee(node)
        if not isinstance(callee, str):
            returned = callee[1].returned_pointers
            args = [arg for name, arg in _bound(callee[0], node).items() if name in returned]
            self._integer_pointers.update(name for arg in args for name in self._bases(arg))
        elif _is_a(callee, Trait.ACCESSES) and args:
            self._integer_pointers.update(self._bases(args[0]))
        elif callee in ("to", "cast") and args and not self._is_computed(args[0], set()):
            # The bits of a float are often read as an integer.
            is_bitcast = any(each.arg == "bitcast" and getattr(each.value, "value", True) for each in node.keywords)
            self._counts += [] if is_bitcast else args[:1]

    def _is_loaded(self, node: ast.Name) -> bool:
        """Whether a variable starts as loaded data, under this name or another."""
        first = self._definitions.get(node.id, [node])[0]
        first = self._definitions.get(first.id, [first])[0] if isinstance(first, ast.Name) else first
        return isinstance(first, ast.Call) and self._callee(first)[0] == "load"

    def _is_computed(self, node: ast.expr, seen: set[str]) -> bool:
        """Whether arithmetic made it. Such a value may be a float, even though it is then cast for an index."""
        if isinstance(node, ast.Name):
            definitions = [] if node.id in seen else self._definitions.get(node.id, [])
            seen.add(node.id)
            return any(self._is_computed(each, seen) for each in definitions)
        return isinstance(node, ast.BinOp) or any(self._is_computed(each, seen) for each in self._passed_on(node))

    def _is_index(self, node: ast.expr) -> bool:
        if isinstance(node, ast.BinOp) and not isinstance(node.op, ast.Div):
            sides = (node.left, node.right)
            whole = [self._is_index(each) or _is_whole(each) for each in sides]
            return all(whole) and not all(isinstance(each, ast.Constant) for each in sides)
        if isinstance(node, ast.Call):
            return self._callee(node)[0] in ("arange", "program_id")
        if isinstance(node, ast.Name):
            calls = (each for each in self._definitions.get(node.id, ()) if isinstance(each, ast.Call))
            return node.id in self._integers or any(map(self._is_index, calls))
        return isinstance(node, ast.Subscript) and self._is_index(node.value)


def _is_whole(node: ast.expr) -> bool:
    return isinstance(node, ast.Constant) and type(node.value) is int


def _pads_with_infinity(keyword: ast.keyword) -> bool:
    value = keyword.value.operand if isinstance(keyword.value, ast.UnaryOp) else keyword.value
    return keyword.arg == "other" and walk.last_name(value) in ("float", "inf")


def _is_named(node: ast.expr, name: ast.Name) -> bool:
    return isinstance(node, ast.Name) and node.id == name.id


def _names_an_integer_dtype(node: ast.expr) -> bool:
    """Whether it is a call such as `x.to(tl.int32)` or `tl.zeros(shape, dtype=tl.int64)`."""
    given = [*node.args, *(each.value for each in node.keywords)] if isinstance(node, ast.Call) else []
    return any(isinstance(each, ast.Attribute) and each.attr in INTEGERS for each in given)


def _bound(helper: ast.FunctionDef, call: ast.Call) -> dict[str, ast.expr]:
    return bind_arguments(helper.args, call.args, {each.arg or "": each.value for each in call.keywords})
