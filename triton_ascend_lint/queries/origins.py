"""Where a value got its dtype."""

from __future__ import annotations

from triton_ascend_lint.kernel.ops.registry import data_operands
from triton_ascend_lint.kernel.trace import Op, Trace, Value
from triton_ascend_lint.kernel.traits import Trait
from triton_ascend_lint.memo import remembered
from triton_ascend_lint.target.dtypes import DType

_MAX_ORIGINS = 3


def origins(value: Value, dtypes: frozenset[DType]) -> tuple[Op, ...]:
    """The first few loads, casts, constructors and parameters from which `value` inherits one of `dtypes`."""
    return _origins_by_op(value.op.trace, dtypes).get(value.op, ()) if value.op else ()


def carriers(op: Op, dtypes: frozenset[DType]) -> list[Value]:
    """The operands that pass one of `dtypes` on to the result of `op`. An origin has none."""
    operands = () if op.is_a(Trait.STATES_DTYPE) else data_operands(op)
    return [each for each in operands if each.op and each.types.possible & dtypes]


def pointer_names(op: Op) -> list[str]:
    """The parameters that decide the dtype of an origin."""
    if op.name == "param":
        return [op.label]
    address = op.operand.pointer if op.args and op.name != "cast" else None
    return sorted(address.bases if address else op.result.types.varies_with)


@remembered
def _origins_by_op(trace: Trace, dtypes: frozenset[DType]) -> dict[Op, tuple[Op, ...]]:
    """One pass answers for every value, so that a long kernel with many findings stays linear."""
    found: dict[Op, tuple[Op, ...]] = {}
    # What a loop carries is made later in the trace, and arrives in the second pass.
    for _ in range(2 if trace.find("carry") else 1):
        for op in trace.ops:
            inputs = carriers(op, dtypes)
            inherited = (origin for each in inputs if each.op for origin in found.get(each.op, ()))
            found[op] = tuple(dict.fromkeys(inherited))[:_MAX_ORIGINS] if inputs else (op,)
    return found
