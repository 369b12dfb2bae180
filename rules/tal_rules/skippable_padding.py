"""A masked load fills padding that the kernel never uses.

## Why it matters

Before a masked load, the vector unit fills the tile and the transfer waits for it. `care_padding=False` lets the two
overlap; the Ascend guide puts the gain at 10% to 30% for kernels that are bound by memory.

tal reports a load only when it can follow the padded lanes to their end, and every path finishes in a store under the
same mask or in a `tl.where` that replaces them. The rule is off unless it is selected, and does not apply to release
3.6, which has no `care_padding`.

## Example

```python
@triton.jit
def double(x_ptr, out_ptr, n, B: tl.constexpr):
    at = tl.program_id(0) * B + tl.arange(0, B)
    x = tl.load(x_ptr + at, mask=at < n, other=0.0)
    tl.store(out_ptr + at, x * 2, mask=at < n)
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

The fix adds `care_padding=False` and removes `other=`. It is unsafe: a branch that no visible launch takes may use the
padding, and other Triton back ends reject the keyword.
"""

from collections.abc import Iterator

from tal_rules._padding import with_care_padding
from triton_ascend_lint.plugin import CheckedFile, Op, Remedy, Report, Severity, edits, fault, rule, words
from triton_ascend_lint.plugin.padding import is_never_used, skips_padding


@rule("TAL305", "skippable-padding", Severity.HINT, default=False)
def check(file: CheckedFile) -> Iterator[Report]:
    runs: dict[object, list[Op]] = {}
    for load in file.ops("load"):
        if load.given("mask") and load.result.is_tensor and any(each.care_padding for each in load.trace.releases):
            runs.setdefault(load.site, []).append(load)
    for loads in runs.values():
        load = loads[0]
        has_other = "other" in load.args
        if (has_other or not skips_padding(load)) and all(map(is_never_used, loads)):
            yield Report(
                load,
                fault("unused-padding", "the padding of this load is filled but never used"),
                help=words("pass `care_padding=False` in place of `other=`")
                if has_other
                else words("pass `care_padding=False`"),
                fix=_skip(load),
                releases=with_care_padding(file),
            )


def _skip(load: Op) -> Remedy | None:
    other = load.keywords.get("other")
    if other and "care_padding" not in load.args:
        return edits.remedy(edits.replace(other, "care_padding=False"), safe=False)
    steps = [] if skips_padding(load) else [edits.set_argument(load, "care_padding", "False")]
    return edits.remedy(*steps, *([edits.remove_keyword(load, "other")] if "other" in load.args else []), safe=False)
