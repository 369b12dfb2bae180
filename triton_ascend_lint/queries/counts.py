"""Tell a size that changes from call to call, such as a token count, from one that a model fixes."""

from __future__ import annotations

import re

from triton_ascend_lint.host.coerce import present
from triton_ascend_lint.host.launch import Launch
from triton_ascend_lint.host.values import Int, Opaque
from triton_ascend_lint.symbolic.expr import Atom, Expr

# A shape does not say which axis is the batch, so beyond the first axis only names can.
_PER_CALL = frozenset(["batch", "batches", "bsz", "token", "tokens", "seqlen", "seq", "seqs", "reqs", "requests"])
_SIZES = frozenset(["len", "rows", "elements", "numel"])
_PER_MODEL = frozenset(
    """
    max stride per block tile chunk dim hidden head heads vocab expert experts channels features cols columns groups
    core cores programs width topk rank cache table weight weights bias gamma beta scale w spec speculative
    cos sin
    """.split()  # noqa: SIM905
)


def varies_by_call(launch: Launch, parameter: str) -> bool:
    passed = launch.arguments.get(parameter)
    value = present(passed.value) if passed else None
    if not isinstance(value, (Int, Opaque)) or not _PER_MODEL.isdisjoint(_words(parameter)):
        return False
    is_named = not _PER_CALL.isdisjoint(_words(parameter))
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
    return _is_count(repr(each), not _SIZES.isdisjoint(_words(repr(each))))


def _is_count(label: str, is_likely: bool) -> bool:
    words = _words(label)
    return _PER_MODEL.isdisjoint(words) and (is_likely or not _PER_CALL.isdisjoint(words))


def _words(name: str) -> set[str]:
    return {word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)}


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
