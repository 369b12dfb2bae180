"""Carry values round a loop to a fixed point.

A variable that the body assigns starts each iteration as a `carry` that covers every iteration. The body usually
runs once: it runs again only when its result is not covered, which widens the carry.
"""

from __future__ import annotations

import ast
from collections.abc import Callable
from itertools import count

from triton_ascend_lint.budget import LOOP_PASSES
from triton_ascend_lint.kernel import scoping, types
from triton_ascend_lint.kernel.geometry import Pointer
from triton_ascend_lint.kernel.machine import Machine
from triton_ascend_lint.kernel.trace import Value
from triton_ascend_lint.kernel.types import TypeRef
from triton_ascend_lint.kernel.values import tuple_of, unknown_value
from triton_ascend_lint.symbolic.expr import Expr, atom
from triton_ascend_lint.syntax import walk
from triton_ascend_lint.words import words


def run_loop(m: Machine, node: ast.For | ast.While, run_body: Callable[[], object]) -> None:
    before, facts, trace = m.frame.names, m.facts, m.trace
    own = {name.id for target in walk.targets(node) for name in walk.target_names(target)}
    carried = (name for name in walk.assigned_names(node.body) if name in before and name not in own)
    covers = {name: before[name] for name in carried if not scoping.ended_by(name, before)}
    irregular = m.irregular.setdefault(node, set(covers) - _advanced(node.body))
    marks = [(each, len(each)) for each in (trace.ops, trace.unreached, trace.names, trace.api_uses, m.frame.returns)]
    first_returned = m.frame.first_returned
    for passes in count(1):
        m.frame.first_returned = first_returned
        heads = {name: _carry(m, node, name, before[name], cover, name in irregular) for name, cover in covers.items()}
        m.frame.names, m.facts = {**before, **heads}, facts
        run_body()
        updates = {name: m.frame.names[name] for name in covers}
        drifted = {name for name in covers if name not in irregular and _drifts(heads[name], updates[name])}
        widened = {name: wider for name in covers if (wider := _widened(covers[name], updates[name]))}
        # The compiler widens nothing, and another pass would hide what it refuses.
        if widened and any(op.name == "retype" for op in trace.ops[marks[0][1] :]):
            break
        if not (drifted or widened) or not LOOP_PASSES.allows(passes + 1):
            break
        irregular |= drifted
        covers.update(widened)
        for records, length in marks:
            del records[length:]
    m.facts = facts
    for name, head in heads.items():
        m.frame.names[name] = _after(before[name], head, updates[name])


def _advanced(body: list[ast.stmt]) -> set[str]:
    """The variables that are only added to, as offsets and pointers are."""
    added: set[str] = set()
    other: set[str] = set()
    for statement in walk.statements(body):
        value = statement if isinstance(statement, ast.AugAssign) else getattr(statement, "value", None)
        adds = isinstance(getattr(value, "op", None), (ast.Add, ast.Sub))
        (added if adds else other).update(
            name.id for each in walk.targets(statement) for name in walk.target_names(each)
        )
    return added - other


def _still_axes(body: list[ast.stmt], name: str, rank: int) -> set[int]:
    """The axes of a block pointer that every `tl.advance` of it in a loop leaves alone."""
    still = set(range(rank))
    for statement in walk.statements(body):
        if any(each.id == name for target in walk.targets(statement) for each in walk.target_names(target)):
            call = getattr(statement, "value", None)
            if not isinstance(call, ast.Call) or walk.last_name(call) != "advance":
                return set()
            steps = getattr([call.func, *call.args, *(each.value for each in call.keywords)][-1], "elts", ())
            still &= {axis for axis, step in enumerate(steps) if isinstance(step, ast.Constant) and step.value == 0}
    return still


def _carry(m: Machine, node: ast.For | ast.While, name: str, initial: Value, cover: Value, irregular: bool) -> Value:
    if cover.items is not None and initial.items is not None and len(cover.items) == len(initial.items):
        return tuple_of([_carry(m, node, name, *pair, True) for pair in zip(initial.items, cover.items, strict=True)])
    op = m.begin("carry", node, {"initial": initial}, name)
    head = Value(cover.types, cover.shape, pointer=cover.pointer)
    head.denotes = cover.denotes if isinstance(cover.denotes, TypeRef) else None

    def advanced(start: Expr, axis: int = 0) -> Expr:
        return start + atom("advance", (op.index, name, axis))

    if cover.pointer and (block := cover.pointer.block):
        still = _still_axes(node.body, name, len(block.offsets))
        offsets = tuple(start if axis in still else advanced(start, axis) for axis, start in enumerate(block.offsets))
        head.pointer = cover.pointer._replace(block=block._replace(offsets=offsets))
    elif not irregular and cover.expr is not None and (cover.pointer or cover.expr.constant is None or not cover.shape):
        head.expr = advanced(cover.expr)
    return m.finish(op, head)


def _drifts(head: Value, update: Value) -> bool:
    """Whether lanes that were taken to advance together did not."""
    return head.expr is not None and (update.expr is None or bool((update.expr - head.expr).axes))


def _widened(cover: Value, update: Value) -> Value | None:
    """A value that covers both, or None when `cover` already does."""
    if cover.items is not None and update.items is not None and len(cover.items) == len(update.items):
        items = [_widened(*pair) for pair in zip(cover.items, update.items, strict=True)]
        return tuple_of([new or old for new, old in zip(items, cover.items, strict=True)]) if any(items) else None
    if cover.is_none:
        return None if update.is_none else update
    wider = cover.copy()
    wider.types = types.either(cover.types, update.types)
    if cover.shape is not None and update.shape is not None and len(cover.shape) != len(update.shape):
        wider.shape = max(cover.shape, update.shape, key=len)
    if cover.pointer and update.pointer:
        wider.pointer = Pointer(cover.pointer.bases | update.pointer.bases, cover.pointer.block)
    same = (wider.types.by_choice, wider.shape, wider.pointer) == (cover.types.by_choice, cover.shape, cover.pointer)
    return None if same else wider


def _after(initial: Value, head: Value, update: Value) -> Value:
    if head.items is not None:
        if update.items is None or initial.items is None:
            return update
        if len(update.items) != len(head.items):
            return unknown_value(words("a tuple that grows in a loop"))
        return tuple_of([_after(*each) for each in zip(initial.items, head.items, update.items, strict=True)])
    assert head.op
    head.op.args["update"] = update
    result = Value(head.types, head.shape, pointer=head.pointer, op=head.op, denotes=head.denotes, part=1)
    if head.expr is not None:
        result.expr = head.expr + atom("advance", (head.op.index, "exit"))
    return result
