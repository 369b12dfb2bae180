"""A block pointer points to uint8.

## Why it matters

The guide says that block pointers do not support uint8. Release 3.2.0 does compile one, so this is a warning: whether
it runs correctly is not known. Plain loads and stores of uint8, which shipped kernels use for byte copies, are not
reported.

## Example

```python
@triton.jit
def copy_bytes(src, dst, n, B: tl.constexpr):
    window = tl.make_block_ptr(src.to(tl.pointer_type(tl.uint8)), (n,), (1,), (0,), (B,), (0,))
    at = tl.arange(0, B)
    tl.store(dst + at, tl.load(window, boundary_check=(0,)), mask=at < n)
```

## Use instead

```python
@triton.jit
def copy_bytes(src, dst, n, B: tl.constexpr):
    at = tl.arange(0, B)
    data = tl.load(src.to(tl.pointer_type(tl.uint8)) + at, mask=at < n, other=0)
    tl.store(dst + at, data, mask=at < n)
```
"""

from collections.abc import Iterator

from triton_ascend_lint.plugin import CheckedFile, Report, Severity, dtype_notes, fault, rule, words


@rule("TAL203", "uint8-block-pointer", Severity.WARNING, compile_failure=True)
def check(file: CheckedFile) -> Iterator[Report]:
    for op in file.ops("make_block_ptr"):
        if op.operand.pointer and "uint8" in op.operand.types.stated:
            yield Report(
                op,
                fault("uint8-block-pointer", "block pointers to uint8 are not supported on Ascend"),
                help=words("use plain pointers with a mask, or pass the tensor as `.view(torch.int8)`"),
                notes=dtype_notes(op.operand, {"uint8"}),
            )
