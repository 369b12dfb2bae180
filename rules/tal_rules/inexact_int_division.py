"""An int32 tensor is divided with `//` or `tl.cdiv`, and its values are shown to pass 2**24.

## Why it matters

A2 and A3 have no vector instruction for integer division, so the back end converts both sides to fp32, even for a
constant divisor. fp32 holds every integer only up to 2**24, and above that the quotient can be off by one or more.
910_95 divides integers exactly. This was run with release 3.2.0, and the back end's source of August 2026 does the
same.

The rule needs a range that the launch or a `# tal: size[...]` comment shows. It is quiet on loaded values, on scalars,
and on a quotient that only forms an address, which the compiler works out lane by lane and exactly.

## Example

```python
@triton.jit
def rows(out_ptr, B: tl.constexpr):
    at = tl.program_id(0) * B + tl.arange(0, B)
    tl.store(out_ptr + at, at // 64)


def run(out):
    rows[(16384,)](out, B=4096)
```

## Use instead

```python
@triton.jit
def rows(out_ptr, B: tl.constexpr):
    at = tl.program_id(0) * B + tl.arange(0, B)
    tl.store(out_ptr + at, at >> 6)


def run(out):
    rows[(16384,)](out, B=4096)
```

## Fix safety

Where the divisor is a literal power of two and the dividend is not negative, the fix shifts instead. It is safe.
A quotient that also forms an address is left, since later releases read `//` there and not `>>`.
"""

from collections.abc import Iterator

from tal_rules._lowering import without_vector_integers
from triton_ascend_lint.plugin import CheckedFile, Report, Severity, edits, fault, rule, words
from triton_ascend_lint.plugin.lowering import inexact_divisions


@rule("TAL111", "inexact-int-division", Severity.WARNING)
def check(file: CheckedFile) -> Iterator[Report]:
    chips = without_vector_integers(file)
    for trace in file.traces if chips else ():
        for op, largest in inexact_divisions(trace):
            yield Report(
                op,
                fault(
                    "inexact-division",
                    "this int32 division goes through fp32, which is exact only up to 2**24, and its dividend reaches "
                    "{largest}",
                    largest=f"{largest:,}",
                ),
                help=words(
                    "shift for a power of two; else divide the scalar start apart from the lanes, or use `//` on int64"
                ),
                fix=edits.remedy(edits.with_bits(op), safe=True),
                chips=chips,
            )
