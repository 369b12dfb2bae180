"""Signs that a kernel counts on the rounding or the wrap-around of a narrow dtype, so that widening may break it."""

from __future__ import annotations

from collections.abc import Hashable
from itertools import islice

from triton_ascend_lint.budget import NEARBY
from triton_ascend_lint.kernel.trace import Op, Value
from triton_ascend_lint.kernel.traits import Trait
from triton_ascend_lint.target.dtypes import BOOL, FP32, DType

#: The largest fp16 number. A test against it or more is a test for overflow.
_OVERFLOW = 65504


def counts_on_wrapping(op: Op, value: Value, narrow: frozenset[DType]) -> bool:
    """Whether `op` takes an integer as a checksum is taken: compared or kept in its narrow dtype, or as a remainder."""
    if value.types.within({BOOL}):
        # A count of a mask does not wrap. But it means "any" to whoever takes it as another mask.
        return any(each is not value and not each.constexpr and each.types.within({BOOL}) for each in _met(op))
    if op.name == "cast":
        return bool(op.result.types.possible & narrow)
    return op.name == "mod" or any(_is_narrow(each, value, narrow) for each in _met(op) if each is not value)


def _met(op: Op) -> list[Value]:
    return op.inputs if op.is_a(Trait.COMPARES) else [op.operand] if op.is_a(Trait.WRITES) else []


def _is_narrow(other: Value, value: Value, narrow: frozenset[DType]) -> bool:
    """A literal takes the dtype of what it meets."""
    return other.constexpr or bool(other.types.stated & narrow or other.types.varies_with & value.types.varies_with)


def counts_on_rounding(op: Op, value: Value, narrow: frozenset[DType]) -> bool:
    """Whether `op` tests a float for overflow, or for being exactly another one that stays rounded."""
    if op.name in ("isinf", "isnan", "isfinited", "finitef"):
        return True
    others = [each for each in op.inputs if each is not value] if op.is_a(Trait.COMPARES) else []
    if any(isinstance(each.constant, int | float) and abs(each.constant) >= _OVERFLOW for each in others):
        return True
    return op.name in ("eq", "ne") and not any(each.constant == 0 for each in others)


def is_compensated(op: Op) -> bool:
    """Whether a term of this sum is taken off again, as in `(w + y) - w`. What is left is the rounding itself."""
    if op.name not in ("add", "sub"):
        return False
    terms = {_source(each) for each in op.inputs}

    def keeps_terms(each: Op) -> bool:
        rounds = each.name == "cast" and not each.result.types.within({FP32})
        return each.is_a("add", "sub", "neg", Trait.PASSES_ON) and not rounds

    return any(
        "sub" in (op.name, later.name) and not terms.isdisjoint(map(_source, later.inputs))
        for later in islice(op.downstream(keeps_terms), NEARBY)
        if later.name in ("add", "sub")
    )


def _source(value: Value) -> Hashable:
    """The same for a value, its casts and its negative."""
    while value.op and value.op.name in ("cast", "neg", "scalar"):
        value = value.op.operand
    if isinstance(value.constant, int | float):
        return abs(value.constant)
    return (value.op, value.part) if value.op else id(value)
