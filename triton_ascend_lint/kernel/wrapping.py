"""Values that are wrapped otherwise than the compiler's operators expect, so that arithmetic on constants fails.

A bare number is a constant outside a `constexpr`, and a boxed value is a run-time value inside one.
"""

from __future__ import annotations

import ast

from triton_ascend_lint.kernel.certainty import run_time_origin, unfolded_step
from triton_ascend_lint.kernel.machine import Machine, Node
from triton_ascend_lint.kernel.trace import Value
from triton_ascend_lint.syntax import walk

_BARE = ("float", "primitive_bitwidth", "int_bitwidth")


def note_annotation(m: Machine, name: str, value: Value) -> None:
    """For `name: tl.constexpr = value`."""
    step = unfolded_step(value)
    if step or run_time_origin(value):
        m.frame.boxed[name] = value, step[1] if step else ""


def note_operator(m: Machine, node: Node, a: Value, b: Value, sides: tuple[ast.expr, ast.expr]) -> None:
    if a.constexpr and b.constexpr and (only := _bare(m, a, sides[0])) and not _bare(m, b, sides[1]):
        _suspect(m, node, b, "bare_number", only)
    for value, other, side in ((a, b, sides[0]), (b, a, sides[1])) if m.frame.boxed else ():
        boxed = m.frame.boxed.get(side.id) if isinstance(side, ast.Name) else None
        if boxed and boxed[0] is value and other.constexpr:
            _suspect(m, node, other, "boxed_value", boxed[1])


def note_index(m: Machine, value: Value, node: ast.Subscript) -> None:
    """A tuple that has a name is inside a `constexpr`, unless it is a global that is only annotated."""
    if isinstance(node.value, ast.Name) and value not in m.named_tuples and not _bare(m, value, node.value):
        _suspect(m, node, value, "wrapped_tuple", "tuple-values")


def note_static_bound(m: Machine, bound: Value, node: ast.expr) -> None:
    if bound.constexpr and (only := _bare(m, bound, node)):
        _suspect(m, node, bound, "bare_bound", only)


def _suspect(m: Machine, node: Node, value: Value, name: str, only: str) -> None:
    with m.unreached(only):
        m.suspect(name, node, {"value": value})


def _bare(m: Machine, value: Value, node: ast.expr) -> str:
    """The word of the releases that mind; empty when it is no bare number."""
    if isinstance(node, ast.Name):
        is_bare = node.id not in m.frame.names and m.unreadable.get((m.frame.function, node.id)) == "annotated"
    elif isinstance(node, ast.Call) and value.op and value.op.node is node:
        return "bare-cdiv" if value.op.api == "triton.language.cdiv" else ""
    else:
        is_bare = isinstance(node, (ast.Call, ast.Attribute)) and walk.last_name(node) in _BARE
    return "bare-numbers" if is_bare else ""
