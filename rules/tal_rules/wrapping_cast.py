"""A value is cast to int8 or int16 with no clamp and no `overflow_mode`.

## Why it matters

By default the cast keeps the low bits, so 130 becomes -126 in int8. In a quantising kernel, one outlier then changes
sign instead of saturating. Wrapping is sometimes meant, as in bit packing, so this rule runs only when selected.

It stays quiet on values known to fit: masks, small indices, clamped values, and values divided by a scale that comes
from their own maximum.

## Example

```python
@triton.jit
def quantise(x_ptr, out_ptr, scale, B: tl.constexpr):
    at = tl.arange(0, B)
    tl.store(out_ptr + at, (tl.load(x_ptr + at).to(tl.float32) * scale).to(tl.int8))
```

## Use instead

```python
@triton.jit
def quantise(x_ptr, out_ptr, scale, B: tl.constexpr):
    at = tl.arange(0, B)
    tl.store(out_ptr + at, tl.clamp(tl.load(x_ptr + at).to(tl.float32) * scale, -128.0, 127.0).to(tl.int8))
```

`overflow_mode="saturate"` does the same. TAL602's page says which cast takes it in each release.

## Fix safety

The fix clamps with `tl.minimum` and `tl.maximum`, which every release has. It is unsafe, because the kernel may
rely on the wrap.
"""

from collections.abc import Iterator

from triton_ascend_lint.plugin import (
    CheckedFile,
    Op,
    Remedy,
    Report,
    Severity,
    Trace,
    Trait,
    Value,
    edits,
    fault,
    rule,
    words,
)
from triton_ascend_lint.plugin.dtypes import BITS, FLOATS, INTEGERS, integer_range
from triton_ascend_lint.plugin.queries import following, is_bitcast, range_of, remembered


@rule("TAL109", "wrapping-cast", Severity.HINT, default=False)
def check(file: CheckedFile) -> Iterator[Report]:
    for op in file.ops("cast"):
        dtype, value = op.result.types.only, op.operand
        if dtype not in ("int8", "int16") or value.pointer or value.types.reason:
            continue
        if op.given("overflow_mode") or is_bitcast(op) or _is_same_width(value, dtype):
            continue
        least, greatest = integer_range(dtype)
        low, high = range_of(value, op)
        # A float is truncated towards zero.
        if not (least - 1 < low and high < greatest + 1) and value.op not in _kept_in_range(op.trace):
            yield Report(
                op,
                fault(
                    "wrapping-cast",
                    "a cast to {dtype} wraps round outside {least} to {greatest}",
                    dtype=dtype,
                    least=least,
                    greatest=greatest,
                ),
                help=words('clamp the value first, or cast with `overflow_mode="saturate"`'),
                fix=_clamped(op, dtype),
            )


def _is_same_width(value: Value, dtype: str) -> bool:
    """A cast between uint8 and int8 only reads the same bits in another way."""
    return value.types.within(INTEGERS) and all(BITS[each] <= BITS[dtype] for each in value.types.possible)


@remembered
def _kept_in_range(trace: Trace) -> set[Op]:
    """What is clamped to limits that only the launch knows, or scaled by the maximum of some data."""
    scales = following(trace.find("max"), lambda op: op.name != "load" and not op.result.pointer)
    scaled = [op for op in trace.find(Trait.DIVIDES, "mul") if any(each.op in scales for each in op.inputs)]
    clamps = [op for op in trace.find("clamp") if any(each.constant is None for each in op.inputs[1:3])]
    for op in trace.find("minimum", "maximum"):
        inner = [each.op for each in op.inputs if each.op and {op.name, each.op.name} == {"minimum", "maximum"}]
        if inner and sum(each.constant is not None for each in (*op.inputs, *inner[0].inputs)) < 2:
            clamps.append(op)
    keeping = (Trait.PASSES_ON, Trait.ROUNDS)
    return following(clamps, lambda op: op.is_a(*keeping)) | following(
        scaled, lambda op: op.is_a(*keeping, Trait.ARITHMETIC)
    )


def _clamped(op: Op, dtype: str) -> Remedy | None:
    site, minimum, maximum = op.site_of("input"), edits.spell(op, "minimum"), edits.spell(op, "maximum")
    if not (site and minimum and maximum):
        return None
    least, greatest = (float(each) if op.operand.types.within(FLOATS) else each for each in integer_range(dtype))
    return edits.remedy(edits.wrap(site, f"{minimum}({maximum}(", f", {least}), {greatest})"), safe=False)
