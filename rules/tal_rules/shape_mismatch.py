"""Shapes do not broadcast or fit.

## Why it matters

Every shape is fixed when a kernel is compiled, and the compiler stops at the first that does not fit. tal checks:

- the operands of operators, `tl.where` and the like, whose axes are matched from the right;
- the value, `mask` and `other` against the pointer. Up to 3.2.2 they need the pointer's rank, so a 1-D mask on a 2-D
  tile is refused there;
- `tl.dot` and its `acc`, `reshape`, `broadcast_to`, `trans`, `split`, `gather` and the slices;
- an axis that is out of range, an empty or negative `tl.arange`, and a tensor of more than 1,048,576 lanes;
- the lists of a block pointer, and the value that is stored through one.

Sizes are followed as symbols. It is an error when a launch or an autotune config makes two of them differ, or when they
differ whatever their values, as `B` and `2 * B` do. It is a warning when nothing fixes them and nothing ties them
together. Sizes that always agree give nothing. Both sides of a run-time branch are checked, since both are compiled.

## Example

```python
@triton.jit
def centre(x_ptr):
    tile = tl.arange(0, 8)[:, None] * 64 + tl.arange(0, 64)[None, :]
    x = tl.load(x_ptr + tile)
    tl.store(x_ptr + tile, x - tl.max(x, 1))
```

## Use instead

```python
@triton.jit
def centre(x_ptr):
    tile = tl.arange(0, 8)[:, None] * 64 + tl.arange(0, 64)[None, :]
    x = tl.load(x_ptr + tile)
    tl.store(x_ptr + tile, x - tl.max(x, 1)[:, None])
```

## Fix safety

Where exactly one index such as `[:, None]` makes the shapes fit, the fix adds it. It is unsafe, since the slip may lie
in a size instead.
"""

from collections.abc import Iterator

from tal_rules._rejections import reports_on
from triton_ascend_lint.plugin import CheckedFile, Report, Severity, rule
from triton_ascend_lint.plugin.queries import Ground


@rule("TAL211", "shape-mismatch", Severity.ERROR, compile_failure=True)
def check(file: CheckedFile) -> Iterator[Report]:
    return reports_on(file, Ground.SHAPE)
