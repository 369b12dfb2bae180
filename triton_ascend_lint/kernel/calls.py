"""Bind the arguments of a call to a `tl` operation or a Python builtin, and apply it."""

from __future__ import annotations

import ast
from functools import cache, reduce
from typing import NamedTuple

from triton_ascend_lint.kernel import types
from triton_ascend_lint.kernel.attributes import may_lack
from triton_ascend_lint.kernel.machine import Machine
from triton_ascend_lint.kernel.ops.registry import OPERATIONS
from triton_ascend_lint.kernel.trace import Op, Value
from triton_ascend_lint.kernel.values import constexpr_integer, constexpr_test, literal, tuple_of, unknown_value
from triton_ascend_lint.symbolic.conditions import nonzero, opaque
from triton_ascend_lint.symbolic.expr import atom
from triton_ascend_lint.target import api
from triton_ascend_lint.target.dtypes import FP32, INT32
from triton_ascend_lint.words import words

_OTHER_NAMES = {"to": "cast", "T": "trans", f"{api.EXTENSION}.dot": "extension.dot"}


class Arguments(NamedTuple):
    positional: list[tuple[Value, ast.expr]]
    keywords: dict[str, tuple[Value, ast.expr]]

    def values(self) -> list[Value]:
        return [value for value, _ in self.positional]


@cache
def _parameters(name: str) -> tuple[str, ...]:
    required = OPERATIONS[name].required if name in OPERATIONS and OPERATIONS[name].is_function else ()
    listed = api.parameters(name)
    if {each.lstrip("*") for each in listed} >= set(required) and listed:
        return listed
    # libdevice calls its parameters `arg0` and `arg1`.
    return required


def bind(m: Machine, name: str, called_as: str, arguments: Arguments, node: ast.expr) -> Op:
    """Begin an operation, with its arguments in the order of its parameters. It is `unknown` if they do not fit."""
    name = _OTHER_NAMES.get(called_as) or _OTHER_NAMES.get(name, name)
    parameters, given = _parameters(name), {}
    for index, (value, written) in enumerate(arguments.positional):
        parameter = parameters[index] if index < len(parameters) else str(index)
        if parameter[0] == "*":
            given[parameter[1:]] = (tuple_of(arguments.values()[index:]), written)
            break
        given[parameter] = (value, written)
    if arguments.keywords:
        given.update(arguments.keywords)
        given = {**{each: given[each] for each in parameters if each in given}, **given}
    known = OPERATIONS.get(name)
    fits = known and known.is_function and all(each in given for each in known.required)
    args = {parameter: pair[0] for parameter, pair in given.items()}
    op = m.begin(name, node, args) if fits else m.begin("unknown", node, args, name)
    op.api, op.written = called_as, {parameter: pair[1] for parameter, pair in given.items()}
    return op


def apply(m: Machine, op: Op) -> Value:
    if op.name != "unknown":
        return m.apply(op)
    if op.label in OPERATIONS and OPERATIONS[op.label].is_function:
        return m.finish(op, unknown_value(words("a call to `{name}` that is malformed", name=op.label)))
    return m.finish(op, unknown_value(words("a call to `{name}` that is not modelled", name=op.label)))


def builtin(m: Machine, name: str, arguments: Arguments, node: ast.Call) -> Value:
    values = arguments.values()
    if name in ("min", "max") and len(values) > 1:

        def pick(a: tuple[Value, ast.expr], b: tuple[Value, ast.expr]) -> tuple[Value, ast.expr]:
            return apply(m, bind(m, name + "imum", "", Arguments([a, b], {}), node)), node

        return reduce(pick, arguments.positional)[0]
    if name in ("min", "max") and values and not values[0].types.reason:
        m.suspect("bad_call", node, {"helper": literal(name), "detail": literal("y")}, "missing")
    if name in ("abs", "print"):
        return apply(m, bind(m, "abs" if name == "abs" else "device_print", "", arguments, node))
    if name in ("hasattr", "isinstance"):
        key = (node.lineno, node.col_offset)
        return constexpr_test(nonzero(atom("probe", key)) if name == "hasattr" else opaque("isinstance", key))
    if (
        name == "getattr"
        and len(values) == 3
        and values[0].pointer
        and may_lack(values[0], str(values[1].constant or "_"))
    ):
        return values[2]
    if len(values) == 1 and (converted := _convert(name, values[0])):
        return converted
    return m.record(
        "unknown",
        node,
        {"args": tuple_of(values)},
        unknown_value(words("a call to `{name}` that is not modelled", name=name)),
    )


def _convert(name: str, value: Value) -> Value | None:
    if name in ("float", "int"):
        try:
            return literal((float if name == "float" else int)(value.constant))  # type: ignore[arg-type]
        except (TypeError, ValueError, OverflowError):
            kind = types.known(FP32 if name == "float" else INT32)
            return Value(kind, expr=value.expr, constexpr=True, op=value.op)
    if name == "bool":
        return constexpr_test(value.as_cond())
    if value.items is None:
        return (
            constexpr_integer(atom("apply", "len", value.as_expr())) if name == "len" and not value.is_tensor else None
        )
    return literal(len(value.items)) if name == "len" else value if name in ("list", "tuple") else None
