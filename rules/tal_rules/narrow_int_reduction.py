"""A sum, running sum or running product is taken of int8, uint8 or int16 values.

## Why it matters

On a GPU, Triton widens narrow integers to int32 before it sums. On Ascend the result keeps their dtype and wraps
round: 128 ones add up to -128 in int8. Data loaded through a pointer to bool is int8, so counting the flags of a
`torch.bool` tensor wraps too.

Release 3.5 widens `tl.cumsum` by itself, and 3.6 `tl.sum` too. The rule stays quiet on `max`, `min` and `xor_sum`, on a
sum that only selects one lane, and where the kernel computes values whose total is known to fit. It is a warning when
only a test in the kernel's own file passes the narrow dtype.

## Example

```python
@triton.jit
def count(flags_ptr, out_ptr, B: tl.constexpr):
    tl.store(out_ptr, tl.sum(tl.load(flags_ptr + tl.arange(0, B)), axis=0))


def run(x, out):
    count[(1,)](x > 0, out, 1024)
```

## Use instead

```python
@triton.jit
def count(flags_ptr, out_ptr, B: tl.constexpr):
    tl.store(out_ptr, tl.sum(tl.load(flags_ptr + tl.arange(0, B)).to(tl.int32), axis=0))


def run(x, out):
    count[(1,)](x > 0, out, 1024)
```

## Fix safety

The fix casts to int32 at the first arithmetic that can wrap, or else at the sum. It is unsafe where the wrap-around may
be meant, as in a checksum: when the result is compared, cast or stored in a narrow dtype, or reaches `%` or bit
operations. So it is where other code uses a term that can wrap, which then stays narrow, and in the cases that TAL101
lists. There is no fix when another launch passes a dtype that int32 cannot hold.
"""

from collections.abc import Iterator

from tal_rules._sums import Sum, sums_of
from triton_ascend_lint.plugin import CheckedFile, Report, Severity, dtype_notes, edits, fault, rule, words
from triton_ascend_lint.plugin.dtypes import in_order, integer_range
from triton_ascend_lint.plugin.queries import most_lanes, range_of

_NARROW = frozenset({"int8", "uint8", "int16"})


@rule("TAL103", "narrow-int-reduction", Severity.ERROR)
def check(file: CheckedFile) -> Iterator[Report]:
    for found in sums_of(file, _NARROW):
        wrapping = [each for each in in_order(found.result.types.stated & _NARROW) if not _fits(found, each)]
        if wrapping:
            yield Report(
                found.op,
                fault(
                    "narrow-integer-sum",
                    "{dtype} {noun} wraps round above {limit} on Ascend",
                    dtype=wrapping[0],
                    noun=found.noun,
                    limit=integer_range(wrapping[0])[1],
                ),
                help=words("widen it with `.to(tl.int32)` before the {noun} and any arithmetic", noun=found.noun),
                notes=dtype_notes(found.operand, wrapping),
                fix=edits.widen_operand(file, found.op, found.operand, "int32"),
                severity=found.severity,
            )


def _fits(found: Sum, dtype: str) -> bool:
    low, high = range_of(found.operand, found.op)
    if found.is_product or found.operand.shape is None:
        return found.is_product and low >= -1 and high <= 1
    lanes = most_lanes(found.operand, found.axes, found.op)
    least, greatest = integer_range(dtype)
    return (low >= 0 or low * lanes >= least) and (high <= 0 or high * lanes <= greatest)
