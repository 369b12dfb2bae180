"""Lanes that `care_padding=False` leaves undefined reach a reduction, a scan or the inner axis of `tl.dot`.

## Why it matters

With `care_padding=False` and no `other=`, the lanes that the mask leaves out hold whatever was in the Unified Buffer,
NaN included. A reduction mixes them into its result, which is then wrong whenever the size is not a multiple of the
block. Multiplying by the mask does not clean them, because NaN times zero is NaN; nor does zero padding in the other
operand of `tl.dot`. Triton's CPU interpreter pads with zeros, so it never shows this fault.

tal stays quiet when `other=` is given, when the mask is absent or known to be all true, after a `tl.where` on the same
mask or a stronger one, and when another axis is reduced. A scan counts when it meets the padding before live lanes,
as `reverse=True` does, or when its padded lanes are reduced later. Where a mask that tal cannot relate to the load's
intervenes, the finding is a hint.

## Example

```python
@triton.jit
def total(x_ptr, out_ptr, n, B: tl.constexpr):
    at = tl.arange(0, B)
    x = tl.load(x_ptr + at, mask=at < n, care_padding=False).to(tl.float32)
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

The fix adds the `other=` that arrives at every reduction as its identity: 0 for a sum, minus infinity for a maximum or
a softmax. That is safe, since it only defines lanes that were undefined. When no one value suits every use, the fix
also adds a `tl.where` or a mask, and is unsafe. So is an integer's extreme value that passes through arithmetic. Where
the mask may be None, `other=` would not compile, so the fix removes `care_padding=False` if zeros will do.
"""

from collections.abc import Iterator

from tal_rules._padding import UNDEFINED_LANES, called, undefined_loads, use_notes, with_care_padding
from triton_ascend_lint.plugin import CheckedFile, Report, Severity, edits, fault, rule, words
from triton_ascend_lint.plugin.padding import Role

_OTHER = {"maximum": '-float("inf")', "minimum": 'float("inf")', "mul": "1.0"}


@rule("TAL301", "undefined-padding-reduced", Severity.ERROR)
def check(file: CheckedFile) -> Iterator[Report]:
    for load, uses in undefined_loads(file, skipping=True):
        if reduced := [use for use in uses if use.role is Role.COMBINED]:
            first = reduced[0]
            yield Report(
                load,
                fault("padding-reduced", "{lanes} may reach {op}", lanes=UNDEFINED_LANES, op=called(first.op))
                if first.pad.screened
                else fault("padding-reduced", "{lanes} reach {op}", lanes=UNDEFINED_LANES, op=called(first.op)),
                help=words(
                    "pad with the identity, `other={other}`, or select the live lanes "
                    "with `tl.where` on the same mask first",
                    other=_OTHER.get(first.combiner, "0.0"),
                ),
                notes=use_notes(reduced),
                fix=edits.define_padding(load, uses),
                severity=Severity.HINT if first.pad.screened else None,
                releases=with_care_padding(file),
            )
