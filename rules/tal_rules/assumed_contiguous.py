"""A kernel walks a caller's tensor from 0 to `numel()`, and nothing makes it contiguous.

## Why it matters

A kernel gets only the address of a tensor's first element. For a view such as `x[:, :3]`, `x[::2]` or one half of a
`chunk`, the next `numel()` elements in memory are not the tensor's, so the kernel reads or overwrites its neighbours.
Tests on fresh tensors do not show it.

The rule looks at public wrappers that callers outside the project can reach, and that hand their own parameter to the
kernel. It is quiet when the wrapper has a decorator, which may make its arguments contiguous; when it looks at strides
or contiguity, or hands the tensor to a function that may; and when its docstring speaks of contiguity.

## Example

```python
@triton.jit
def clear(x_ptr, n, B: tl.constexpr):
    for start in range(tl.program_id(0) * B, n, tl.num_programs(0) * B):
        at = start + tl.arange(0, B)
        tl.store(x_ptr + at, 0.0, mask=at < n)


def run(x):
    clear[(40,)](x, x.numel(), B=1024)
```

## Use instead

```python
@triton.jit
def clear(x_ptr, n, B: tl.constexpr):
    for start in range(tl.program_id(0) * B, n, tl.num_programs(0) * B):
        at = start + tl.arange(0, B)
        tl.store(x_ptr + at, 0.0, mask=at < n)


def run(x):
    assert x.is_contiguous()
    clear[(40,)](x, x.numel(), B=1024)
```
"""

from collections.abc import Iterator

from triton_ascend_lint.plugin import CheckedFile, Note, Report, Severity, Site, fault, rule, words
from triton_ascend_lint.plugin.loops import flat_walks


@rule("TAL314", "assumed-contiguous", Severity.HINT, once_per="kernel")
def check(file: CheckedFile) -> Iterator[Report]:
    reported: set[tuple[Site, str]] = set()
    for launch in file.launches:
        for name, site, access in flat_walks(launch, file.traces_of(launch), file.module) if file.module else ():
            if (launch.function, name) not in reported:
                reported.add((launch.function, name))
                yield Report(
                    site,
                    fault(
                        "assumed-contiguous",
                        "the kernel takes `{name}` to be contiguous, but a caller may pass a strided view",
                        name=name,
                    ),
                    help=words("pass `{name}.contiguous()` if it is only read, or else assert that it is", name=name),
                    notes=[Note(access, words("it is addressed without its strides here"))],
                    kernel=launch.kernel_name,
                )
