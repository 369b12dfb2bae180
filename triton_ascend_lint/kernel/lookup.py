"""Read a name that a kernel has not bound, and record an `undefined` where the compiler would not find it."""

from __future__ import annotations

import ast

from triton_ascend_lint.kernel import scoping
from triton_ascend_lint.kernel.entry import from_host
from triton_ascend_lint.kernel.machine import Machine
from triton_ascend_lint.kernel.trace import Value
from triton_ascend_lint.kernel.values import literal, tuple_of, unknown_value
from triton_ascend_lint.signature import values as host
from triton_ascend_lint.symbolic.conditions import less
from triton_ascend_lint.syntax import walk
from triton_ascend_lint.words import words

#: The builtins that every release gives a kernel.
_BUILTINS = frozenset({"len", "list", "range", "float", "int", "isinstance", "getattr", "print", "min", "max"})


def global_value(m: Machine, node: ast.Name) -> Value:
    key = (m.frame.function, node.id)
    if key not in m.globals:
        found = m.around.read(m.frame.function.ref, node.id)
        m.globals[key] = from_host(found) if found else unknown_value(words("`{name}` is not defined", name=node.id))
        if why := _fault(m, node.id, found):
            m.unreadable[key] = why
    if m.unreadable and (why := m.unreadable.get(key, "")) and not (why == "unbound" and _may_be_a_later_step(m)):
        known = [*m.frame.names, *(m.around.global_names(m.frame.function.ref) or ())] if why == "unknown" else []
        args = {
            "name": literal(node.id),
            "known": tuple_of([literal(each) for each in sorted(known) if each.isidentifier()]),
        }
        m.suspect("undefined", node, args, why)
    return m.globals[key]


def note_if_ended(m: Machine, node: ast.Name) -> None:
    block = scoping.ended_by(node.id, m.frame.names)
    if block and not _may_be_global(m, node.id):
        args = {"name": literal(node.id), "bound": m.frame.names[node.id]}
        m.suspect("undefined", node, args, block.name)


def _fault(m: Machine, name: str, found: host.HostValue | None) -> str:
    function = m.frame.function
    is_builtin = isinstance(found, host.External) and found.name == f"builtins.{name}"
    if found is None or (is_builtin and name not in _BUILTINS):
        if _may_be_global(m, name) or name == getattr(function.node.args.kwarg, "arg", None):
            return ""
        return "unbound" if name in walk.assigned_names(function.body) else "builtin" if is_builtin else "unknown"
    if isinstance(found, (host.KernelRef, host.ModuleRef)) or name in _BUILTINS:
        return ""
    if isinstance(found, host.External):
        return "function" if found.name.startswith("math.") else ""
    form = m.around.global_form(function.ref, name)
    return "" if form == "wrapped" else form


def _may_be_global(m: Machine, name: str) -> bool:
    names = m.around.global_names(m.frame.function.ref)
    return names is None or name in names


def _may_be_a_later_step(m: Machine) -> bool:
    """A long `static_range` is followed once, so what `if i == 0:` binds is not there for the other side."""
    loops = [each for each in m.loops if each.label == "static_range"]
    steps = {each.result.as_expr().atom for each in loops}
    tests = m.facts.conditions.keys() - {less(each.result.as_expr(), each.args["stop"].as_expr()) for each in loops}
    return any(each in steps for test in tests for each in test.atoms())
