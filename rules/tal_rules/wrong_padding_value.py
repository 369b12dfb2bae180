"""Padding that is not a reduction's identity changes its result.

## Why it matters

A masked load pads with 0 unless `other=` says otherwise, and the padded lanes then go through the same arithmetic as
the rest. 0 wins a `max` of negative numbers, `x - mean` turns it into `-mean`, and `exp(x)` turns it into 1. The result
is right for sizes that fill the block and wrong for the others. The model softmax in the Ascend guide has this fault:
its zeros enter both the maximum and the denominator.

tal follows what the padding holds through arithmetic, branches, helpers and accumulators. It stays quiet when the
padding cannot win, as in `max(abs(x))` padded with 0; on `exp` of minus infinity or of a large negative number; on a
maximum that only stabilises an `exp` which is masked afterwards, or only ends a loop; on a scan that meets the padding
last; and when the mask is known to be all true.

The finding is a hint where the padding may be a deliberate floor: 0 in the maximum of integers, which are often
lengths, or of a ratio whose divisor is padded to give it; a small negative `other=`; or `other=0` on a buffer that the
wrapper makes and an earlier kernel fills, since tal does not know its sign. It is also a hint when a flat index is
reduced in groups and the result is masked.

Three cases are left to `tal status`, unless the rule is selected:

- A loop over the blocks before the program's own, which may have no padding.
- 0 in a minimum of loaded values that goes straight into `exp`, since log decays are at most 0.
- A minimum of `index - distance` where the distance is padded with 0, since the padded lanes have the highest indices.

Tiles of one buffer that go into one total, as in a loop that is unrolled by hand, give one finding.

## Example

```python
@triton.jit
def softmax(x_ptr, out_ptr, n, B: tl.constexpr):
    at = tl.arange(0, B)
    x = tl.load(x_ptr + at, mask=at < n, other=0.0).to(tl.float32)
    weight = tl.exp(x - tl.max(x, 0))
    tl.store(out_ptr + at, weight / tl.sum(weight, 0), mask=at < n)
```

## Use instead

```python
@triton.jit
def softmax(x_ptr, out_ptr, n, B: tl.constexpr):
    at = tl.arange(0, B)
    x = tl.load(x_ptr + at, mask=at < n, other=-float("inf")).to(tl.float32)
    weight = tl.exp(x - tl.max(x, 0))
    tl.store(out_ptr + at, weight / tl.sum(weight, 0), mask=at < n)
```

## Fix safety

The fix changes the load's `other=` when one value suits every use of the load, and otherwise wraps the operand in a
`tl.where` on the load's mask. Both are unsafe, because a kernel may count on its padding or correct for it later.
"""

from collections.abc import Iterator

from tal_rules._padding import called
from triton_ascend_lint.plugin import CheckedFile, Note, Report, Severity, Trait, edits, fault, rule, words
from triton_ascend_lint.plugin.padding import (
    describe_fill,
    describe_mask,
    harmful_uses,
    identity_of,
    is_mere_doubt,
    may_be_meant,
    shared_total,
)


@rule("TAL303", "wrong-padding-value", Severity.WARNING)
def check(file: CheckedFile) -> Iterator[Report]:
    for op in file.ops(Trait.COMBINES):
        found = [(use, use.pad.load) for use in harmful_uses(op) if use.pad.load]
        if found:
            use, load = min(
                found,
                key=lambda each: (
                    may_be_meant(each[0]),
                    is_mere_doubt(each[0]),
                    each[1].index,
                    describe_fill(each[0].pad.fill),
                ),
            )
            identity = identity_of(use) or words("identity")
            causes = [load.site.text]
            if (total := shared_total(use)) and (pointer := load.operand.pointer):
                causes.append(f"{sorted(pointer.bases)} {total.site.text}")
            yield Report(
                op,
                fault(
                    "wrong-padding",
                    "padded lanes that hold {fill} enter this {op}",
                    fill=describe_fill(use.pad.fill),
                    op=called(op),
                ),
                help=words(
                    "make them `{identity}` first, with `tl.where(mask, value, {identity})` or the load's `other=`",
                    identity=identity,
                ),
                notes=[Note(load, words("pads the lanes outside {mask}", mask=describe_mask(use.pad)))],
                fix=edits.remedy(edits.refill(use) or edits.select_identity(use), safe=False),
                severity=Severity.HINT if may_be_meant(use) else None,
                causes=causes,
                is_doubtful=is_mere_doubt(use),
            )
