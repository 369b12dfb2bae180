"""A load counts on zero padding, in a release that does not give it.

## Why it matters

On Ascend a masked load with no `other=` pads with zeros, and so does a block pointer with no `padding_option`. Triton
itself leaves those lanes undefined, and upstream's development line did too for three weeks of 2026. A kernel that sums
or stores them would still compile, and give wrong results.

Every release that tal knows keeps the zero fill, so this rule reports nothing today. In one that does not, it stays
quiet on padding that is never used, by the same analysis as TAL301 and TAL302.

## Example

```python
@triton.jit
def total(x_ptr, out_ptr, n, B: tl.constexpr):
    at = tl.arange(0, B)
    x = tl.load(x_ptr + at, mask=at < n).to(tl.float32)
    tl.store(out_ptr, tl.sum(x, 0))
```

## Use instead

```python
@triton.jit
def total(x_ptr, out_ptr, n, B: tl.constexpr):
    at = tl.arange(0, B)
    x = tl.load(x_ptr + at, mask=at < n, other=0.0).to(tl.float32)
    tl.store(out_ptr, tl.sum(x, 0))
```

## Fix safety

The fix adds `other=0.0` or `padding_option="zero"`, which is what the other releases do, and is safe. Where zero would
be wrong for a reduction, it adds another value or a `tl.where`, and is unsafe.
"""

from collections.abc import Iterator

from tal_rules._padding import called, undefined_loads, use_notes
from triton_ascend_lint.plugin import CheckedFile, Report, Severity, edits, fault, rule, words


@rule("TAL306", "implicit-zero-padding", Severity.ERROR)
def check(file: CheckedFile) -> Iterator[Report]:
    for load, uses in undefined_loads(file, skipping=False):
        first, fix = uses[0], edits.define_padding(load, uses)
        if fix and list(fix.changes) != edits.fill_with(load, 0):
            fix = fix._replace(safe=False)
        yield Report(
            load,
            fault("unzeroed-padding", "this load's padding is not zeroed, and may reach {op}", op=called(first.op))
            if first.pad.screened
            else fault("unzeroed-padding", "this load's padding is not zeroed, and reaches {op}", op=called(first.op)),
            help=words("pass `other=0.0`") if load.given("mask") else words('pass `padding_option="zero"`'),
            notes=use_notes(uses),
            fix=fix,
            severity=Severity.HINT if first.pad.screened else None,
        )
