"""A tensor is computed on in int64, which A2 and A3 do one lane at a time.

## Why it matters

The vector unit of A2 and A3 has no int64 arithmetic, so the compiler turns adds, multiplies, divisions, shifts,
compares and reductions of int64 tensors into scalar loops. 910_95 has vector code for them, although the guide says
otherwise. Indices from torch are int64 by default, so this is easy to meet without writing the type.

The rule is quiet on scalars, on `&`, `|` and `^`, and on sums, products and compares that only form addresses and the
masks of loads and stores, which the compiler folds into the access. It reports once for each kernel.

## Example

```python
@triton.jit
def pages(position_ptr, out_ptr, page_length, B: tl.constexpr):
    at = tl.arange(0, B)
    position = tl.load(position_ptr + at).to(tl.int64)
    tl.store(out_ptr + at, position // page_length)
```

## Use instead

```python
@triton.jit
def pages(position_ptr, out_ptr, page_length, B: tl.constexpr):
    at = tl.arange(0, B)
    position = tl.load(position_ptr + at).to(tl.int32)
    tl.store(out_ptr + at, position // page_length)
```
"""

from collections.abc import Iterator

from tal_rules._lowering import without_vector_integers
from triton_ascend_lint.plugin import (
    CheckedFile,
    Op,
    Report,
    Severity,
    Trace,
    Trait,
    dtype_notes,
    either,
    fault,
    rule,
    words,
)
from triton_ascend_lint.plugin.dtypes import FLOATS, INTEGERS
from triton_ascend_lint.plugin.queries import counts_lanes


@rule("TAL402", "int64-vector-math", Severity.HINT, once_per="kernel")
def check(file: CheckedFile) -> Iterator[Report]:
    chips = without_vector_integers(file)
    for trace in file.traces if chips else ():
        for op in _slow_ops(trace):
            operand = next(each for each in op.inputs if "int64" in each.types.stated)
            # TAL401 advises fp32 for a compare, which is as good here.
            narrower = either(["`tl.int32`", "`tl.float32`"]) if op.is_a(Trait.COMPARES) else "`tl.int32`"
            yield Report(
                op,
                fault("int64-vector", "this int64 {kind} runs one lane at a time", kind=_kind(op)),
                help=words(
                    "cast to {narrower} first if the values fit, and keep int64 for scalars and addresses",
                    narrower=narrower,
                ),
                notes=dtype_notes(operand, {"int64"}),
                chips=chips,
            )


def _kind(op: Op) -> str:
    kinds = {Trait.COMBINES: words("reduction"), Trait.COMPARES: words("compare"), Trait.DIVIDES: words("division")}
    return next((word for trait, word in kinds.items() if op.is_a(trait)), words("arithmetic"))


def _slow_ops(trace: Trace) -> list[Op]:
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
