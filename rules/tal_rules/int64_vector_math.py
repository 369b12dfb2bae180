"""A tensor is computed on in int64, which A2 and A3 do one lane at a time.

## Why it matters

The vector unit of A2 and A3 has no int64 arithmetic, so the compiler turns adds, multiplies, divisions, shifts,
compares and reductions of int64 tensors into scalar loops. 910_95 has vector code for them, although the guide says
otherwise. Indices from torch are int64 by default, so this is easy to meet without writing the type.

The rule is quiet on scalars, on `&`, `|` and `^`, and on sums, products and compares that only form addresses and the
masks of loads and stores, which the compiler folds into the access. It treats a few lanes as TAL401 does, and reports
once for each kernel.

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
from triton_ascend_lint.plugin.lowering import Breadth, Slow, breadth_of, scalar_operations
from triton_ascend_lint.plugin.queries import counts_lanes, leading_to


@rule("TAL402", "int64-vector-math", Severity.HINT, once_per="kernel")
def check(file: CheckedFile) -> Iterator[Report]:
    chips = without_vector_integers(file)
    for trace in file.traces if chips else ():
        for op in _slow_ops(trace):
            if (breadth := breadth_of(op)) is Breadth.FEW:
                continue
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
                is_doubtful=breadth is not Breadth.MANY,
            )


def _kind(op: Op) -> str:
    kinds = {Trait.COMBINES: words("reduction"), Trait.COMPARES: words("compare"), Trait.DIVIDES: words("division")}
    return next((word for trait, word in kinds.items() if op.is_a(trait)), words("arithmetic"))


def _slow_ops(trace: Trace) -> list[Op]:
    """One for each line. A compare or a division speaks for the `start + tl.arange(...)` that it takes."""
    wide = [each.op for each in scalar_operations(trace, [Slow.INT64])]
    spoken_for = leading_to(
        (each for op in wide if op.is_a(Trait.COMPARES, Trait.DIVIDES) for each in op.inputs if counts_lanes(each)),
        lambda op: filter(counts_lanes, op.inputs),
    )
    return list({(op.site.path, op.site.line): op for op in reversed(wide) if op not in spoken_for}.values())
