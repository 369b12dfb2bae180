"""The values that must have one type: round a loop, through a run-time branch, and from each `return`."""

from __future__ import annotations

from triton_ascend_lint.kernel.certainty import differing_types
from triton_ascend_lint.kernel.checks import sureness as sure
from triton_ascend_lint.kernel.checks.extents import clash
from triton_ascend_lint.kernel.checks.rejection import Ground, Rejection, shape_text
from triton_ascend_lint.kernel.trace import Op, Value
from triton_ascend_lint.target.dtypes import UNSUPPORTED
from triton_ascend_lint.words import fault, words


def same_type(op: Op) -> Rejection | None:
    """Both ways through a run-time branch, each turn of a loop, and each `return` must give one type."""
    before, after, name = op.args["before"], op.args["after"], op.args["variable"].constant
    change = next(filter(None, (_change(op, before, each) for each in (after, *_sides(op, before, after)))), None)
    # fp64 and wide unsigned integers are faults wherever they are.
    if change is None or after.types.stated & UNSUPPORTED:
        return None
    old, new = change
    if not name:
        what = words("the two `return` statements") if op.label == "return" else words("the two sides")
        what = words("the combiner's operands and its result") if op.label == "combiner" else what
        problem = fault(
            "retyped", "{what} differ in type, which does not compile: {old} and {new}", what=what, old=old, new=new
        )
        return Rejection(Ground.CONSTRUCT, problem, words("give both one dtype and one shape"), (before, after))
    problem = fault(
        "retyped",
        "`{name}` changes from {old} to {new} in {place}, which does not compile",
        name=name,
        old=old,
        new=new,
        place=words("a loop") if op.label == "loop" else words("a run-time branch"),
    )
    advice = words(
        "make `{name}` {new} from the start, convert the new value, or give it another name", name=name, new=new
    )
    # From 3.5 on a name that is None before a branch simply stays so.
    only = "none-in-branches" if before.is_none and op.label == "branch" else ""
    return Rejection(
        Ground.CONSTRUCT, problem, advice, (before,), only, rests_on_launch=before.is_none or after.is_none
    )


def _sides(op: Op, before: Value, after: Value) -> list[Value]:
    """What each side of an open `constexpr` branch leaves, where the type before does not follow such a branch."""
    if not after.gate or len(before.types.possible) != 1 or before.constexpr or before.gate:
        return []
    test, first, second = after.gate
    sides = ((first, test), (second, ~test))
    return [each for each, taken in sides if not each.constexpr and op.facts.decide(taken) is None]


def _change(op: Op, a: Value, b: Value) -> tuple[str, str] | None:
    if a.constexpr or b.constexpr or a.pointer != b.pointer:
        kinds = [_kind_of(a, b), _kind_of(b, a)]
        if all(kinds) and kinds[0] != kinds[1]:
            return kinds[0], kinds[1]
        if a.constexpr or b.constexpr or bool(a.pointer) != bool(b.pointer):
            return None
    shapes = [each.pointer.block.shape if each.pointer and each.pointer.block else each.shape for each in (a, b)]
    first, second = shapes
    if first is not None and second is not None and first != second:
        if not sure.has_shape(a, b):
            return None
        found = clash(op, zip(first, second, strict=True)) if len(first) == len(second) else None
        if found and found.is_certain:
            old, new = (words("shape {shape}", shape=shape_text(each, found.facts)) for each in (first, second))
            return old, new
    return differing_types(a, b)


def _kind_of(value: Value, other: Value) -> str:
    if value.is_none:
        return "`None`"
    if value.items is not None or value.denotes is not None:
        return ""
    if value.constexpr:
        return words("a `constexpr`") if sure.is_constant(value) and not value.types.reason else ""
    if other.constexpr:
        return "" if value.types.reason or not value.is_given else words("a run-time value")
    return words("a pointer") if sure.is_pointer(value) else words("a number") if sure.is_no_pointer(value) else ""
