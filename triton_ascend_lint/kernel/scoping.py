"""Which names outlive a branch or a loop, and which must keep their type through it, as the compiler has it.

A name that has ended keeps its value, so that analysis can go on past a wrong use of it. A mark stands beside it.
"""

from __future__ import annotations

import ast

from triton_ascend_lint.kernel.certainty import differing_types
from triton_ascend_lint.kernel.machine import Machine, Names, under
from triton_ascend_lint.kernel.trace import Op, Value
from triton_ascend_lint.kernel.values import literal
from triton_ascend_lint.syntax import walk

#: Put before a name, for the key of its mark. The mark is None where a `constexpr` test may have kept the name.
MARK = "?"
_PERHAPS = literal(None)


def bind(names: Names, name: str, value: Value) -> None:
    names[name] = value
    names.pop(MARK + name, None)


def is_live(name: str, names: Names) -> bool:
    return name in names and MARK + name not in names


def ended_by(name: str, names: Names) -> Op | None:
    """The `branch` or the `loop` that a name has surely ended with."""
    mark = names.get(MARK + name)
    return mark.op if mark else None


def _may_live(name: str, names: Names) -> bool:
    return name in names and ended_by(name, names) is None


def leave_branches(m: Machine, node: ast.If, branch: Op | None, before: Names, sides: list[Names]) -> None:
    """`branch` is given when the test is made at run time."""
    names = m.frame.names
    for name in walk.assigned_names([node]):
        alive = [_may_live(name, each) for each in sides]
        if branch and is_live(name, before):
            for side in sides:
                keep_type(m, node, name, before[name], side[name], "branch")
        elif branch and all(is_live(name, each) for each in sides):
            keep_type(m, node, name, sides[0][name], sides[1][name], "branch")
        if name not in names:
            continue
        if all(is_live(name, each) for each in sides):
            names.pop(MARK + name, None)
        elif branch and not all(alive) and not _may_live(name, before):
            names[MARK + name] = branch.result
        elif any(alive):
            names[MARK + name] = _PERHAPS
        else:
            names[MARK + name] = next((each[MARK + name] for each in sides if MARK + name in each), _PERHAPS)


def leave_loop(m: Machine, node: ast.For | ast.While, loop: Op, before: Names, at_end: Names) -> None:
    """A `static_range` is unrolled, and so is no block at all."""
    own = {name.id for target in walk.targets(node) for name in walk.target_names(target)}
    for name in walk.assigned_names(node.body) if loop.label != "static_range" else ():
        if name in own or name not in m.frame.names:
            continue
        if is_live(name, before):
            keep_type(m, node, name, before[name], at_end[name], "loop")
        else:
            m.frame.names[MARK + name] = _PERHAPS if _may_live(name, before) else Value(_PERHAPS.types, op=loop)


def keep_type(m: Machine, block: ast.stmt | ast.expr, name: str, before: Value, after: Value, kind: str) -> None:
    """Record a `retype` where two values that must have one type may not."""
    if before is after:
        return
    before, after = under(before, m.facts), under(after, m.facts)
    if before.items is not None and after.items is not None:
        for old, new in zip(before.items, after.items, strict=False):
            keep_type(m, block, name, old, new, kind)
    elif _outline(before) != _outline(after):
        assignments = (
            statement
            for statement in walk.statements([block] if isinstance(block, ast.stmt) else [])
            if any(each.id == name for target in walk.targets(statement) for each in walk.target_names(target))
        )
        *_, last = block, *assignments
        args = {"before": before, "after": after, "variable": literal(name)}
        if name and not before.constexpr and not after.constexpr and differing_types(before, after):
            m.record("retype", last, args, literal(None), kind)
        else:
            m.suspect("retype", last, args, kind)


def _outline(value: Value) -> tuple[object, ...]:
    block = value.pointer and value.pointer.block
    return value.types.by_choice, value.shape, value.constexpr, bool(value.pointer), block and block.shape
