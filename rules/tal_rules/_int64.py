"""Find the operations that are computed on int64 tensors."""

from triton_ascend_lint.plugin import Op, Trace, Trait
from triton_ascend_lint.plugin.dtypes import FLOATS, INTEGERS
from triton_ascend_lint.plugin.queries import counts_lanes


def int64_vector_ops(trace: Trace) -> list[Op]:
    """One for each line."""
    wide = [op for op in trace.find(Trait.COMPUTES, Trait.REDUCES, Trait.SCANS) if _is_wide(op)]
    computed = _computed(trace) if wide else set()
    return list({(op.site.path, op.site.line): op for op in reversed(wide) if op in computed}.values())


def _is_wide(op: Op) -> bool:
    operands = op.inputs[:1] if op.is_a(Trait.COMBINES) else op.inputs
    return (
        op.result.types.within(INTEGERS)
        and any("int64" in each.types.stated and not each.constexpr for each in operands)
        and any(each.is_tensor and each.axes for each in operands)
        and not any(each.pointer or each.types.reason or each.types.possible & FLOATS for each in operands)
    )


def _computed(trace: Trace) -> set[Op]:
    """The operations whose lanes are really computed, since more than an address or a mask depends on them."""
    pending = [op for op in trace.ops if not op.is_a(Trait.IN_ADDRESS)]
    found = set(pending)
    while pending:
        op = pending.pop()
        if op.is_a(Trait.RECORDS, "addptr", "unknown"):
            continue
        folded = ("pointer", "mask") if op.is_a(Trait.ACCESSES) else ()
        operands = [item for name, each in op.args.items() if name not in folded for item in each.parts]
        if op.is_a(Trait.COMPARES, Trait.DIVIDES):
            # Its own report speaks for the `start + tl.arange(...)` that it takes.
            operands = [each for each in operands if not counts_lanes(each)]
        new = {each.op for each in operands if each.op and each.op not in found}
        found |= new
        pending += new
    return found
