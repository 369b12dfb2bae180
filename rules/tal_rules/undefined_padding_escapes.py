"""Lanes that `care_padding=False` leaves undefined are written to memory, or steer an access.

## Why it matters

With `care_padding=False` and no `other=`, the lanes that the mask leaves out hold whatever was in the Unified Buffer.
A store or atomic without that mask writes them out. An address or a mask computed from them reads or writes anywhere.

tal stays quiet on the three safe uses: element-wise work stored under the same mask or a stronger one, padding that a
`tl.where` replaces, and a load that also passes `other=`. Where the access has a mask that tal cannot relate to the
load's, the finding is a hint.

## Example

```python
@triton.jit
def double(x_ptr, out_ptr, n, B: tl.constexpr):
    at = tl.program_id(0) * B + tl.arange(0, B)
    x = tl.load(x_ptr + at, mask=at < n, care_padding=False)
    tl.store(out_ptr + at, x * 2)
```

## Use instead

```python
@triton.jit
def double(x_ptr, out_ptr, n, B: tl.constexpr):
    at = tl.program_id(0) * B + tl.arange(0, B)
    x = tl.load(x_ptr + at, mask=at < n, care_padding=False)
    tl.store(out_ptr + at, x * 2, mask=at < n)
```

## Fix safety

The fix copies the load's mask to each access that has none. It is unsafe: a kernel that means to fill a padded buffer
needs `other=` instead.
"""

from collections.abc import Iterator

from tal_rules._padding import UNDEFINED_LANES, called, undefined_loads, use_notes, with_care_padding
from triton_ascend_lint.plugin import CheckedFile, Report, Severity, edits, fault, rule, words
from triton_ascend_lint.plugin.padding import Role


@rule("TAL302", "undefined-padding-escapes", Severity.ERROR)
def check(file: CheckedFile) -> Iterator[Report]:
    for load, uses in undefined_loads(file, skipping=True):
        if escaping := [use for use in uses if use.role is not Role.COMBINED]:
            first = escaping[0]
            place = called(first.op)
            if first.role is Role.ADDRESS:
                place = words("the address or mask of {op}", op=place)
            steps = [edits.copy_mask(use.op, load, use.pad.mask) for use in escaping if not use.pad.screened]
            yield Report(
                load,
                fault("padding-escapes", "{lanes} may reach {place}", lanes=UNDEFINED_LANES, place=place)
                if first.pad.screened
                else fault("padding-escapes", "{lanes} reach {place}", lanes=UNDEFINED_LANES, place=place),
                help=words("give that access the load's mask, or give the load an `other=`"),
                notes=use_notes(escaping),
                fix=edits.remedy(*steps, safe=False),
                severity=Severity.HINT if first.pad.screened else None,
                releases=with_care_padding(file),
            )
