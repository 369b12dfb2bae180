"""Evaluate host expressions."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterator
from itertools import count
from typing import Any

from triton_ascend_lint.budget import HOST_ITEMS
from triton_ascend_lint.host import calls, divisors, library, operators, torch_rules
from triton_ascend_lint.host.attributes import attribute_of
from triton_ascend_lint.host.frame import Frame
from triton_ascend_lint.host.objects import Kernel, Launcher
from triton_ascend_lint.signature.coerce import as_cond, as_expr, as_tensor, present
from triton_ascend_lint.signature.merge import join, under
from triton_ascend_lint.signature.values import (
    Bool,
    Either,
    HostValue,
    Int,
    Items,
    Opaque,
    Shape,
    Table,
    Tensor,
    constant_of,
    literal,
    sequence,
    table,
)
from triton_ascend_lint.symbolic import arithmetic
from triton_ascend_lint.symbolic.arithmetic import OPERATOR_NAMES
from triton_ascend_lint.symbolic.conditions import TRUE, all_of
from triton_ascend_lint.syntax import walk


def _attribute(frame: Frame, node: ast.Attribute) -> HostValue:
    if isinstance(node.value, ast.Name) and (assigned := frame.names.get(f"{node.value.id}.{node.attr}")):
        return assigned
    return attribute_of(frame.world, frame.value(node.value), node.attr)


def _subscript(frame: Frame, node: ast.Subscript) -> HostValue:
    return _subscript_of(frame, present(frame.value(node.value)), node)


def _subscript_of(frame: Frame, value: HostValue, node: ast.Subscript) -> HostValue:
    if isinstance(value, Either):
        return join(value.test, _subscript_of(frame, value.first, node), _subscript_of(frame, value.second, node))
    if isinstance(value, Kernel):
        return Launcher(value, frame.value(node.slice), frame.site(node.slice))
    if isinstance(node.slice, ast.Slice) and isinstance(value, (Items, Shape)):
        parts = (node.slice.lower, node.slice.upper, node.slice.step)
        bounds: list[Any] = [part and constant_of(frame.value(part)) for part in parts]
        known = all(part is None or isinstance(bound, int) for part, bound in zip(parts, bounds, strict=True))
        if known and bounds[2] != 0 and isinstance(value, Items):
            return sequence(value.items[slice(*bounds)])
        if known and isinstance(value, Shape) and bounds[2] is None:
            return _part_of_shape(value, bounds[0] or 0, bounds[1]) or frame.unknown(node)
        return frame.unknown(node)
    if isinstance(value, Tensor) or (isinstance(value, Opaque) and isinstance(node.slice, (ast.Slice, ast.Tuple))):
        tensor = as_tensor(value)
        is_open = isinstance(value, Opaque) and isinstance(node.slice, ast.Slice)
        if tensor.may_be_sequence and not isinstance(node.slice, (ast.Slice, ast.Tuple)):
            return frame.unknown(node)
        return Tensor(tensor.element, frame.key(node), label=tensor.label, is_cut=True, may_be_sequence=is_open)
    index = frame.value(node.slice)
    return library.core_count(constant_of(index)) or operators.item_of(value, index)


def _part_of_shape(shape: Shape, start: int, stop: int | None) -> HostValue | None:
    """`x.shape[:2]` and `x.shape[-2:]` have a known length whatever the rank."""
    if (stop is None and start >= 0) or (stop is not None and (start < 0) != (stop < 0)):
        return None
    return sequence(operators.item_of(shape, literal(axis)) for axis in range(start, stop or 0)[:8])


def _binary(frame: Frame, node: ast.BinOp) -> HostValue:
    left, right = frame.value(node.left), frame.value(node.right)
    return operators.binary(OPERATOR_NAMES[type(node.op)], left, right, frame.site(node))


def _unary(frame: Frame, node: ast.UnaryOp) -> HostValue:
    value = frame.value(node.operand)
    if isinstance(node.op, ast.Not):
        return Bool(~as_cond(value))
    if isinstance(value, (Tensor, Opaque)) or isinstance(node.op, ast.UAdd):
        return frame.unknown(node) if isinstance(value, Opaque) else value
    if isinstance(node.op, ast.Invert):
        if isinstance(value, Bool):
            return Bool(~value.cond)  # Only a tensor of tests is inverted with `~`.
        return Int(-as_expr(value) - 1)
    return operators.binary("sub", literal(0), value, frame.site(node))


def _boolean(frame: Frame, node: ast.BoolOp) -> HostValue:
    values = [frame.value(each) for each in node.values]
    result = values.pop()
    for value in reversed(values):
        test = as_cond(value)
        if isinstance(value, Bool) or isinstance(result, Bool):
            result = Bool(test & as_cond(result) if isinstance(node.op, ast.And) else test | as_cond(result))
        else:
            result = join(arithmetic.stops_at(OPERATOR_NAMES[type(node.op)], test), value, result)
    return result


def _comparison(frame: Frame, node: ast.Compare) -> HostValue:
    values = [frame.value(each) for each in (node.left, *node.comparators)]
    results = [
        operators.comparison(OPERATOR_NAMES[type(operator)], a, b, frame.site(node))
        for operator, a, b in zip(node.ops, values, values[1:], strict=False)
    ]
    return results[0] if len(results) == 1 else Bool(all_of(map(as_cond, results)))


def _conditional(frame: Frame, node: ast.IfExp) -> HostValue:
    test, before = frame.condition(node.test), frame.facts
    if test.constant is not None:
        return frame.value(node.body if test.constant else node.orelse)
    sides = []
    for assumed, side in ((test, node.body), (~test, node.orelse)):
        frame.facts = before.assume(assumed)
        sides.append(under(frame.value(side), frame.facts))
    frame.facts = before
    return join(test, *sides)


def _sequence(frame: Frame, node: ast.Tuple | ast.List | ast.Set) -> HostValue:
    items, complete = calls.spread(frame, node.elts)
    return sequence(each.value for each in items) if complete else frame.unknown(node)


def _dictionary(frame: Frame, node: ast.Dict) -> HostValue:
    pairs: dict[HostValue, HostValue] = {}
    complete = True
    for key, item in zip(node.keys, node.values, strict=True):
        value = frame.value(item)
        if key is not None:
            pairs[frame.value(key)] = value
        elif isinstance(value, Table):
            pairs.update(value.pairs)
        complete &= key is not None or (isinstance(value, Table) and value.complete)
    return table(pairs, complete)


class _NotEnumerable(Exception):
    pass


def _generated(
    frame: Frame, item: ast.expr, clauses: list[ast.comprehension], visits: Iterator[int]
) -> list[HostValue]:
    if not clauses:
        return [frame.value(item)]
    source, made = frame.value(clauses[0].iter), []
    if not isinstance(source, Items):
        raise _NotEnumerable
    for turn, each in enumerate(source.items):
        frame.assign(clauses[0].target, each)
        test = all_of(map(frame.condition, clauses[0].ifs)) if clauses[0].ifs else TRUE
        if test.constant is None or not HOST_ITEMS.allows(next(visits)):
            raise _NotEnumerable
        if test.constant:
            with frame.iteration(turn):
                made += _generated(frame, item, clauses[1:], visits)
    return made


def _comprehension(frame: Frame, node: ast.ListComp | ast.GeneratorExp) -> HostValue:
    saved = frame.names
    frame.names = dict(saved)
    try:
        return sequence(_generated(frame, node.elt, node.generators, count(1)))
    except _NotEnumerable:
        # Still look at the element once, for the launches and calls in it.
        for clause in node.generators:
            frame.names.update({name.id: frame.unknown(name) for name in walk.target_names(clause.target)})
        element = frame.value(node.elt)
        tests = (test for clause in node.generators for test in clause.ifs) if isinstance(node.elt, ast.Name) else ()
        if lengths := divisors.divided_by(element, all_of(map(frame.condition, tests))):
            return Opaque(divisors.Divisors(lengths, frame.key(node)))
        # A list of tensors is read as one tensor, whose items have their dtype.
        return Tensor(element.element, frame.key(node)) if isinstance(element, Tensor) else frame.unknown(node)
    finally:
        frame.names = saved


def _named(frame: Frame, node: ast.NamedExpr) -> HostValue:
    frame.assign(node.target, value := frame.value(node.value))
    return value


EVALUATORS: dict[type, Callable[[Frame, Any], HostValue]] = {
    ast.Constant: lambda _, node: literal(node.value),
    ast.Name: lambda frame, node: frame.read(node.id),
    ast.JoinedStr: lambda frame, node: torch_rules.device(frame.key(node), "?"),
    ast.Attribute: _attribute,
    ast.Subscript: _subscript,
    ast.Call: calls.evaluate,
    ast.BinOp: _binary,
    ast.UnaryOp: _unary,
    ast.BoolOp: _boolean,
    ast.Compare: _comparison,
    ast.IfExp: _conditional,
    ast.Tuple: _sequence,
    ast.List: _sequence,
    ast.Set: _sequence,
    ast.Dict: _dictionary,
    ast.ListComp: _comprehension,
    ast.GeneratorExp: _comprehension,
    ast.Lambda: lambda frame, node: frame.closure(frame.scope, node),
    ast.NamedExpr: _named,
}
