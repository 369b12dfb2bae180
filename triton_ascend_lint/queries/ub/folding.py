"""What the compiler may know of a value or a loop, and so fold away. In doubt, it knows."""

from __future__ import annotations

from itertools import islice

from triton_ascend_lint import budget
from triton_ascend_lint.kernel.trace import Op, Value
from triton_ascend_lint.kernel.traits import Trait
from triton_ascend_lint.symbolic.expr import ONE, Expr
from triton_ascend_lint.symbolic.facts import Facts
from triton_ascend_lint.target.dtypes import BITS, FLOATS, DType

Extents = tuple[Expr, ...]


def narrowest(value: Value, choice: int) -> DType | None:
    """Its dtype, or the one that it points to, under one of the caller's choices."""
    options = value.types.by_choice[choice]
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
