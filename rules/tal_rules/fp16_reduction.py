"""A sum, running sum or running product is taken of fp16 values.

## Why it matters

A sum of fp16 values stays fp16, on a GPU as on Ascend: above 65504 it is `inf`, and it keeps 11 bits. The guide says
that a GPU widens it, which is false. A sum of squares gets there quickly, since one element above 256 is enough. A cast
of the result and an fp32 accumulator outside both come too late. `tl.sum(..., dtype=tl.float32)` helps only in 3.6.

The guide says that the additions themselves run in fp16. Release 3.2.0 adds in fp32 and rounds once, so the harm is
in the result and in any fp16 arithmetic before it.

This rule reports `tl.sum`, `tl.cumsum`, `tl.cumprod`, and a `tl.reduce` or `tl.associative_scan` that adds or
multiplies, where the kernel, a launch or a `# tal: dtype[...]` comment makes the operand fp16. TAL102 covers a dtype
that the caller picks. It stays quiet on bf16, on `max`, `min`, `argmax` and `argmin`, and on a sum that only selects
one lane, such as `tl.sum(tl.where(cols == i, x, 0.0))`, or that adds up `exp(x - max)`, which is never above 1. It is a
warning when only a test in the kernel's own file passes fp16.

## Example

```python
@triton.jit
def energy(x_ptr, out_ptr, B: tl.constexpr):
    x = tl.load(x_ptr + tl.arange(0, B))
    tl.store(out_ptr, tl.sum(x * x, axis=0))


def run(x, out):
    energy[(1,)](x.half(), out, 1024)
```

## Use instead

```python
@triton.jit
def energy(x_ptr, out_ptr, B: tl.constexpr):
    x = tl.load(x_ptr + tl.arange(0, B)).to(tl.float32)
    tl.store(out_ptr, tl.sum(x * x, axis=0))


def run(x, out):
    energy[(1,)](x.half(), out, 1024)
```

## Fix safety

The fix casts to fp32 at the load, if the loaded value only feeds sums. Otherwise it casts at the first arithmetic that
feeds nothing else, so that other uses keep their rounding. tal follows the wider result through every launch, and the
fix is unsafe when it:

- reaches `tl.dot`, a loop-carried variable, one side of a run-time branch, or a value whose `.dtype` is read;
- reaches compensated arithmetic such as `(w + y) - w`, a test for equality, or a test for overflow;
- fails the trial that every fix gets, as in a helper or a nearly full Unified Buffer.

There is no fix when the value reaches a bitcast, or when another launch passes a dtype that fp32 cannot hold.
"""

from collections.abc import Iterator

from tal_rules._sums import sums_of, widening_help
from triton_ascend_lint.plugin import CheckedFile, Report, Severity, dtype_notes, edits, fault, rule


@rule("TAL101", "fp16-reduction", Severity.ERROR)
def check(file: CheckedFile) -> Iterator[Report]:
    for found in sums_of(file, frozenset({"fp16"})):
        if "fp16" in found.result.types.stated:
            yield Report(
                found.op,
                fault("fp16-sum", "fp16 {noun} overflows above 65504 on Ascend", noun=found.noun),
                help=widening_help(found),
                notes=dtype_notes(found.operand, ["fp16"]),
                fix=edits.widen_operand(file, found.op, found.operand, "fp32"),
                severity=found.severity,
            )
