"""What the compiler may know of a value or a loop, and so fold away.

Its callers doubt in opposite directions. A bound on memory must leave out whatever *may* be folded, and so asks
`chosen_side` and `kept_beside_neutral`. A claim that a mask or an address is lost must look through only what is *sure*
to be, and asks `folded_to`.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache
from itertools import islice

from triton_ascend_lint import budget
from triton_ascend_lint.kernel.geometry import Extents
from triton_ascend_lint.kernel.trace import Op, Value
from triton_ascend_lint.kernel.traits import Trait
from triton_ascend_lint.symbolic.arithmetic import NEUTRAL
from triton_ascend_lint.symbolic.expr import ONE
from triton_ascend_lint.symbolic.facts import Facts
from triton_ascend_lint.target.dtypes import BITS, BOOL, FLOATS, INTEGERS, DType

_INDICES = INTEGERS - {BOOL}


def narrowest(value: Value, choice: int) -> DType | None:
    """Its dtype, or the one that it points to, under one of the caller's choices."""
    return _narrowest_of(value.types.by_choice[choice])


@lru_cache(maxsize=256)
def _narrowest_of(options: frozenset[DType]) -> DType | None:
    return min(options, key=lambda each: (BITS[each], each)) if options else None


def varying(shape: Extents | None, axes: frozenset[int]) -> Extents:
    return tuple(each if axis in axes else ONE for axis, each in enumerate(shape or (), -len(shape or ())))


def accessed(access: Op) -> Extents:
    """The shape of a load or a store, without the axes that merely repeat an address."""
    address = access.args["pointer"]
    if address.pointer and address.pointer.block:
        return address.pointer.block.shape
    return varying(address.shape, address.expr.axes) if address.expr else address.shape or ()


def is_anonymous(value: Value) -> bool:
    """Whether only the operation that made it tells it from another value."""
    return value.expr is None and value.cond is None and value.constant is None and value.denotes is None


def is_static(value: Value) -> bool:
    """Whether the compiler may know it: a `constexpr`, also once it has been assigned to a variable."""
    meaning = value.expr or value.cond
    if value.constexpr or value.constant is not None or (meaning is not None and not meaning.size):
        return True
    if value.op is None or value.shape or not value.types.possible.isdisjoint(FLOATS):
        return False
    return not _rests_on_run_time(value.op)


def is_run_time(value: Value) -> bool:
    """Whether a scalar is sure to reach the compiler as a variable, even if the launch shows its value."""
    return not value.constexpr and value.op is not None and _rests_on_run_time(value.op)


def _rests_on_run_time(op: Op) -> bool:
    sources = (op, *islice(op.upstream(lambda each: each.name != "load"), budget.NEARBY))
    return any(not each.result.constexpr and each.is_a("param", Trait.RUN_TIME) for each in sources)


def may_equal(value: Value, number: int, facts: Facts) -> bool:
    if value.constant is not None:
        return value.constant == number
    if not value.constexpr:
        return False
    low, high = facts.bounds(value.expr) if value.expr is not None else (number, number)
    return low <= number <= high


def repeats(loop: Op, facts: Facts) -> bool:
    """False when it is unrolled, or may run once and so be folded away."""
    if loop.label == "while":
        return True
    start, stop, step = (loop.args[name] for name in ("start", "stop", "step"))
    low, high = facts.bounds(stop.as_expr() - start.as_expr() - step.as_expr())
    if loop.label == "static_range" or high <= 0:
        return False
    return low > 0 or not all(map(is_static, (start, stop, step)))


def is_unrolled(loop: Op) -> bool:
    """Whether no loop is left of it: it is a `static_range`, or its constants show that it runs once."""
    if loop.label in ("while", "static_range"):
        return loop.label == "static_range"
    start, stop, step = (loop.args[name] for name in ("start", "stop", "step"))
    is_short = loop.facts.bounds(stop.as_expr() - start.as_expr() - step.as_expr())[1] <= 0
    return is_short and loop.facts.bounds(step.as_expr())[0] > 0 and all(map(is_static, (start, stop, step)))


def is_scalar(value: Value) -> bool:
    return value.shape == () and not (value.pointer and value.pointer.block)


def converts_freely(cast: Op) -> bool | None:
    """Whether an index is still read as one after a cast: it is extended, or not changed. None when that is unknown."""
    before, after = cast.operand.types, cast.result.types
    if cast.operand.pointer or (before.only and before.only == after.only):
        return True
    if before.reason or after.reason:
        return None
    if not before.possible & _INDICES or not after.possible & _INDICES:
        return False
    return min(BITS[each] for each in before.possible & _INDICES) <= max(BITS[each] for each in after.possible)


def is_static_choice(op: Op) -> bool:
    """Whether it chooses between `x` and `y` by a test that the compiler may know."""
    return op.name == "merge" or (op.name == "where" and is_static(op.operand))


def chosen_side(choice: Op, facts: Facts, is_compiled: Callable[[Op], bool]) -> Value | None:
    """The only side of such a choice that is left."""
    sides = [choice.args["x"], choice.args["y"]]
    gate = choice.operand.as_cond() if choice.name == "where" else choice.result.gate and choice.result.gate[0]
    if gate and (verdict := facts.decide(gate)) is not None:
        return sides[not verdict]
    compiled = [each for each in sides if each.op is None or is_compiled(each.op)]
    return compiled[0] if len(compiled) == 1 else None


def kept_beside_neutral(
    op: Op, may_be: Callable[[Value, int], bool], dtype_of: Callable[[Value], DType | None]
) -> Value | None:
    """The `x` of what may be `x + 0` or `x * 1`."""
    for kept, other in _either_way(op) if op.name in NEUTRAL else ():
        if may_be(other, NEUTRAL[op.name]) and dtype_of(kept) == dtype_of(op.result):
            return kept
    return None


def _either_way(op: Op) -> tuple[list[Value], ...]:
    """Its two operands, and also swapped where the compiler may swap them."""
    inputs = op.inputs
    return () if len(inputs) != 2 else (inputs, inputs[::-1]) if op.is_a(Trait.COMMUTES) else (inputs,)


def folded_to(op: Op) -> Value | None:
    """The operand that an operation is sure to be replaced by."""
    inputs = op.inputs
    if op.name == "where" and inputs[0].constexpr and (verdict := op.facts.decide(inputs[0].as_cond())) is not None:
        return op.args["x" if verdict else "y"]
    if op.name == "cast" and (inner := inputs[0].op) and inner.name == "cast" and converts_freely(inner):
        return inner.operand if inner.operand.types == op.result.types else None
    if op.name == "sub" and (total := inputs[0].op) and total.name == "add" and is_static(inputs[1]):
        # It takes away the constant that was just added. Two that differ are not summed.
        for kept, added in (total.inputs, total.inputs[::-1]):
            is_same = is_static(added) and op.facts.value(added.as_expr() - inputs[1].as_expr()) == 0
            if (
                is_same
                and kept.types.within(INTEGERS)
                and (kept.types, kept.shape) == (op.result.types, op.result.shape)
            ):
                return kept
    for kept, other in _either_way(op) if op.name in NEUTRAL or op.name == "and" else ():
        if op.is_a(Trait.LOGIC) and other.constexpr and kept.types.only == BOOL:
            # Whichever value a flag has, no `&` or `|` is left.
            return None if op.name == "xor" else kept
        number = other.constant if other.expr is None else op.facts.value(other.expr)
        # The launcher passes a 1 as a constant.
        if op.name in NEUTRAL and number == NEUTRAL[op.name] and (number == 1 or is_static(other)):
            return kept
    return None
