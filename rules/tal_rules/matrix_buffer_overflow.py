"""The operands or the result of a `tl.dot` do not fit in the matrix unit's buffers.

## Why it matters

The matrix unit keeps both operands of a product in its L1 buffer, of 512 KiB. It keeps the result in its L0C buffer, at
4 bytes a lane whatever the dtype: 128 KiB on A2 and A3, and 256 KiB on 910_95. An accumulator stays there for its whole
loop. Each axis is rounded up to 16 lanes, or to 32 bytes. The compiler does not split a product that is too large: it
stops with "cbuf overflow" or "cc overflow".

tal computes a lower bound, and grades it as it does for [TAL501](#tal501-ub-overflow).

## Example

```python
@triton.jit
def product(a_ptr, b_ptr, c_ptr, M: tl.constexpr, N: tl.constexpr):
    rows, cols, ks = tl.arange(0, M)[:, None], tl.arange(0, N)[None, :], tl.arange(0, 32)
    a = tl.load(a_ptr + rows * 32 + ks[None, :])
    b = tl.load(b_ptr + ks[:, None] * N + cols)
    tl.store(c_ptr + rows * N + cols, tl.dot(a, b))


def run(a, b, c):
    product[(1,)](a.half(), b.half(), c.float(), M=512, N=256)
```

## Use instead

```python
@triton.jit
def product(a_ptr, b_ptr, c_ptr, M: tl.constexpr, N: tl.constexpr):
    rows = tl.program_id(0) * M + tl.arange(0, M)[:, None]
    cols, ks = tl.arange(0, N)[None, :], tl.arange(0, 32)
    a = tl.load(a_ptr + rows * 32 + ks[None, :])
    b = tl.load(b_ptr + ks[:, None] * N + cols)
    tl.store(c_ptr + rows * N + cols, tl.dot(a, b))


def run(a, b, c):
    product[(4,)](a.half(), b.half(), c.float(), M=128, N=256)
```
"""

from collections.abc import Iterator

from tal_rules._overflows import report
from triton_ascend_lint.plugin import CheckedFile, Report, Severity, fault, rule
from triton_ascend_lint.plugin.queries import matrix_overflows


@rule("TAL506", "matrix-buffer-overflow", Severity.ERROR, compile_failure=True)
def check(file: CheckedFile) -> Iterator[Report]:
    for trace in file.traces:
        yield from (report(trace, each, _fault) for each in matrix_overflows(trace, file.target.chips))


def _fault(problem: str) -> str:
    return fault("matrix-overflow", "{problem}", problem=problem)
