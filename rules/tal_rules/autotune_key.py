"""An autotune `key` holds a batch size or a sequence length.

## Why it matters

The tuner compiles and times every config again for each new value of its key. A count of rows or tokens changes from
call to call, so a server or a training run keeps stopping to tune.

A value counts as such by the evidence that TAL403 uses: it follows a tensor's first axis or element count, or it is
not fixed and its name says so. The rule is quiet on model dimensions, on a value that the launch rounds to a power of
two, caps or sorts into a few buckets, on a tuner that has a `strategy=` to round its key, and where there is one config
only.

## Example

```python
@triton.autotune([triton.Config({"B": 256}), triton.Config({"B": 1024})], key=["rows", "width"])
@triton.jit
def clear(x_ptr, rows, width, B: tl.constexpr):
    for start in range(tl.program_id(0) * B, rows * width, tl.num_programs(0) * B):
        at = start + tl.arange(0, B)
        tl.store(x_ptr + at, 0.0, mask=at < rows * width)


def run(x):
    clear[(40,)](x, x.shape[0], x.shape[1])
```

## Use instead

```python
@triton.autotune([triton.Config({"B": 256}), triton.Config({"B": 1024})], key=["width"])
@triton.jit
def clear(x_ptr, rows, width, B: tl.constexpr):
    for start in range(tl.program_id(0) * B, rows * width, tl.num_programs(0) * B):
        at = start + tl.arange(0, B)
        tl.store(x_ptr + at, 0.0, mask=at < rows * width)


def run(x):
    clear[(40,)](x, x.shape[0], x.shape[1])
```
"""

from collections.abc import Iterator

from triton_ascend_lint.plugin import CheckedFile, Note, Report, Severity, fault, rule, series, words
from triton_ascend_lint.plugin.loops import changing_keys


@rule("TAL406", "autotune-key", Severity.HINT)
def check(file: CheckedFile) -> Iterator[Report]:
    for kernel in file.kernels:
        if keys := changing_keys(kernel):
            yield Report(
                keys[0].site,
                fault(
                    "autotune-key",
                    "the autotune key holds a batch size or sequence length ({names}), so each new one is tuned again",
                    names=series(f"`{each.name}`" for each in keys),
                ),
                help=words("leave it out of `key`, or key on a rounded copy such as `triton.next_power_of_2(n)`"),
                notes=[
                    Note(each.passed, words("`{name}` is passed here", name=each.name)) for each in keys if each.passed
                ],
                kernel=kernel.name,
            )
