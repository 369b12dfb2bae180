"""Bind the arguments of a call to a helper, and decide whether a helper that calls itself is followed."""

from __future__ import annotations

import ast

from triton_ascend_lint.kernel.calls import Arguments
from triton_ascend_lint.kernel.entry import from_host
from triton_ascend_lint.kernel.machine import GaveUpError, Machine, Names
from triton_ascend_lint.kernel.trace import Op, Value
from triton_ascend_lint.kernel.values import literal, unknown_value
from triton_ascend_lint.signature.globals import JitFunction
from triton_ascend_lint.syntax import walk
from triton_ascend_lint.syntax.bindings import bind_arguments
from triton_ascend_lint.words import words


def bound(m: Machine, helper: JitFunction, arguments: Arguments, node: ast.expr) -> Names:
    """Arguments that do not fit are recorded, and then none is believed, as they may all have shifted."""
    given = bind_arguments(helper.node.args, arguments.positional, arguments.keywords)
    if misfit := _misfit(helper, arguments):
        args = {"helper": literal(helper.name), "detail": literal(misfit[1])}
        m.suspect("bad_call", node, args, misfit[0])
        return {name: unknown_value(words("an argument is missing")) for name in helper.parameters}
    names = {}
    for name in helper.parameters:
        default = helper.defaults.get(name)
        fallback = (
            from_host(default) if default and name not in given else unknown_value(words("an argument is missing"))
        )
        names[name] = given[name][0] if name in given else fallback
    return names


def _misfit(helper: JitFunction, arguments: Arguments) -> tuple[str, str | int] | None:
    signature, count = helper.node.args, len(arguments.positional)
    is_starred = any(isinstance(node, ast.Starred) and value.types.reason for value, node in arguments.positional)
    if signature.vararg or signature.kwarg or is_starred or "**" in arguments.keywords:
        return None
    if count > (most := len(signature.posonlyargs) + len(signature.args)):
        return "extra", most
    left = {arg.arg: default for arg, default in walk.parameters(signature)[count:]}
    if unknown := [name for name in arguments.keywords if name not in left]:
        return "extra", unknown[0]
    return next(
        (("missing", name) for name, default in left.items() if not default and name not in arguments.keywords), None
    )


def is_followed_again(earlier: Op, call: Op) -> bool:
    """A helper that calls itself is followed while tests of constants decide its way, as the compiler unrolls it."""
    if call.args.keys() != earlier.args.keys() or call.facts.conditions.keys() != earlier.facts.conditions.keys():
        return False
    if all(_compiles_alike(earlier.args[name], value) for name, value in call.args.items()):
        raise GaveUpError(words("`{name}` calls itself without end", name=call.label))
    return True


def _compiles_alike(a: Value, b: Value) -> bool:
    """Whether two arguments give one specialisation of a helper."""
    if (a.constexpr, a.types, a.shape) != (b.constexpr, b.types, b.shape):
        return False
    return not a.constexpr or (a.constant, a.expr, a.denotes, a.items) == (b.constant, b.expr, b.denotes, b.items)
