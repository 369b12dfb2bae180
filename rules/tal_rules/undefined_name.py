"""A kernel reads a name that the compiler does not find, or calls plain Python.

## Why it matters

A kernel sees less than a Python function does:

| Name | Write instead |
|---|---|
| One that nothing defines | The right spelling, or an import |
| One that is first bound in a loop, or on one side of a run-time branch | A first value before that block |
| A global number that is no `constexpr` | `NAME = tl.constexpr(...)` |
| A global that is only annotated, as in `NAME: tl.constexpr = 4`; accepted up to 3.2.2 | The same |
| A function without `@triton.jit`, one of torch, or one of `math` on a run-time value | A `tl` function, or a helper |
| A builtin such as `abs`, `sum` or `bool`; `hasattr` up to 3.2.2 | `tl.abs` and its kin |

A `constexpr` branch and a `tl.static_range` are no blocks, so their names live on. An unknown name is not reported in a
file with `import *`, nor a global in one that sets `TRITON_ALLOW_NON_CONSTEXPR_GLOBALS`.

## Example

```python
@triton.jit
def last_row(x_ptr, out_ptr, rows, B: tl.constexpr):
    at = tl.arange(0, B)
    for row in range(rows):
        x = tl.load(x_ptr + row * B + at)
    tl.store(out_ptr + at, x)
```

## Use instead

```python
@triton.jit
def last_row(x_ptr, out_ptr, rows, B: tl.constexpr):
    at = tl.arange(0, B)
    x = tl.zeros((B,), x_ptr.dtype.element_ty)
    for row in range(rows):
        x = tl.load(x_ptr + row * B + at)
    tl.store(out_ptr + at, x)
```

## Fix safety

Where one name is close to the unknown one, the fix writes it. It is unsafe, since that is a guess. Wrapping
the value of a global in `tl.constexpr(...)` is unsafe too, since host code may need the plain number.
"""

from collections.abc import Iterator

from tal_rules._rejections import reports_on
from triton_ascend_lint.plugin import CheckedFile, Report, Severity, rule
from triton_ascend_lint.plugin.queries import Ground


@rule("TAL603", "undefined-name", Severity.ERROR, compile_failure=True)
def check(file: CheckedFile) -> Iterator[Report]:
    return reports_on(file, Ground.NAME)
