"""`care_padding=False` has no effect on a load that has `other=` or has no mask.

## Why it matters

`care_padding=False` saves the pass that fills a tile before it is loaded. `other=` asks for that pass again and wins,
and a load with no mask has nothing to fill. The result is right, but the speed that the flag suggests is not there.
The Ascend guide itself writes both arguments in its matrix product, so this rule is off unless it is selected.

## Example

```python
@triton.jit
def total(x_ptr, out_ptr, n, B: tl.constexpr):
    at = tl.arange(0, B)
    x = tl.load(x_ptr + at, mask=at < n, other=0.0, care_padding=False).to(tl.float32)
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

The fix removes `care_padding=False`. It is safe, because the default never leaves more undefined.
"""

from collections.abc import Iterator

from triton_ascend_lint.plugin import CheckedFile, Op, Report, Severity, edits, fault, rule, words
from triton_ascend_lint.plugin.padding import skips_padding


@rule("TAL304", "ineffective-care-padding", Severity.HINT, default=False)
def check(file: CheckedFile) -> Iterator[Report]:
    loads = [load for load in file.ops("load") if skips_padding(load)]
    # A helper may be given a mask at one call and none at another.
    effective = {load.site for load in loads if not _idle(load)}
    for load in (each for each in loads if each.site not in effective):
        yield Report(
            load,
            _idle(load),
            help=words("remove `care_padding=False`"),
            fix=edits.remedy(edits.remove_keyword(load, "care_padding"), safe=True),
        )


def _idle(load: Op) -> str:
    """The message for a load on which the option does nothing; else empty."""
    for name in ("other", "padding_option"):
        value = load.given(name)
        if value and value.is_given and value.constant != "":
            return fault("idle-care-padding", "`care_padding=False` has no effect beside `{name}=`", name=name)
    if load.given("mask") or load.given("boundary_check"):
        return ""
    return fault("idle-care-padding", "`care_padding=False` has no effect on a load with no mask")
