"""Tell a size that changes from call to call, such as a token count, from one that a model fixes."""

from __future__ import annotations

from triton_ascend_lint.signature.coerce import present
from triton_ascend_lint.signature.launch import Launch
from triton_ascend_lint.signature.values import Int, Opaque
from triton_ascend_lint.symbolic.expr import Atom, Expr
from triton_ascend_lint.target.guesses import COUNTS, PER_CALL, PER_MODEL, says


def varies_by_call(launch: Launch, parameter: str) -> bool:
    passed = launch.arguments.get(parameter)
    value = present(passed.value) if passed else None
    if not isinstance(value, (Int, Opaque)) or says(parameter, PER_MODEL):
        return False
    is_named = says(parameter, PER_CALL)
    if isinstance(value, Opaque):
        return _is_count(value.label, is_named)
    if launch.facts.value(value.expr) is not None:
        return False
    for each in _unrounded(value.expr):
        is_leading = each.kind == "dim" and each.args[1] in (0, None)
        if _is_count(repr(each), is_leading or is_named):
            return True
    return False


def is_named_as_count(each: Atom) -> bool:
    """Whether the name of an unknown number says that it counts rows, tokens or elements."""
    return _is_count(repr(each), says(repr(each), COUNTS))


def _is_count(label: str, is_likely: bool) -> bool:
    return not says(label, PER_MODEL) and (is_likely or says(label, PER_CALL))


def _may_be_count(each: Atom) -> bool:
    return each.kind == "dim" and each.args[1] in (0, 1, None)


def _unrounded(expr: Expr) -> list[Atom]:
    """The sizes that it follows closely. A cap or a power of two leaves it only a few values."""
    found = []
    for each in expr.factors():
        if each.kind in ("dim", "symbol"):
            found.append(each)
        elif each.kind in ("cdiv", "floordiv") and not any(map(_may_be_count, each.args[1].atoms())):
            found += _unrounded(each.args[0])
        elif each.kind in ("select", "max"):
            found += (atom for side in each.args[-2:] for atom in _unrounded(side))
    return found
