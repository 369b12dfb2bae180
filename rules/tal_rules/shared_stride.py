"""Two independent indices have the same stride in one address.

## Why it matters

With `batch * T + head * T`, batch 1 of head 0 is the same element as batch 0 of head 1. It happens when a tensor is
transposed for contiguous access and keeps the batch offset of its old layout. With a batch of one the address is right,
so most tests pass.

The indices are program ids, loop variables, or their quotients and remainders. The evidence is another access of the
kernel that gives the same two indices different strides. The rule is quiet where the kernel adds the two into one
position, as a sliding window does, and where a launch or an assertion leaves one of them a single value.

## Example

```python
@triton.jit
def transpose(x_ptr, out_ptr, H, T: tl.constexpr):
    batch, head, at = tl.program_id(0), tl.program_id(1), tl.arange(0, T)
    x = tl.load(x_ptr + (batch * T + at) * H + head)
    tl.store(out_ptr + batch * T + head * T + at, x)
```

## Use instead

```python
@triton.jit
def transpose(x_ptr, out_ptr, H, T: tl.constexpr):
    batch, head, at = tl.program_id(0), tl.program_id(1), tl.arange(0, T)
    x = tl.load(x_ptr + (batch * T + at) * H + head)
    tl.store(out_ptr + (batch * H + head) * T + at, x)
```
"""

from collections.abc import Iterator

from tal_rules._padding import called
from triton_ascend_lint.plugin import CheckedFile, Note, Report, Severity, fault, rule, words
from triton_ascend_lint.plugin.loops import shared_strides


@rule("TAL313", "shared-stride", Severity.WARNING)
def check(file: CheckedFile) -> Iterator[Report]:
    for trace in file.traces:
        for access, witness in shared_strides(trace):
            yield Report(
                access,
                fault(
                    "shared-stride",
                    "two indices of this {op} have the same stride, so different pairs of them reach one element",
                    op=called(access),
                ),
                help=words("scale the outer index by the extent of the inner one: `(outer * inners + inner) * stride`"),
                notes=[Note(witness, words("here the same two indices have strides of their own"))],
            )
