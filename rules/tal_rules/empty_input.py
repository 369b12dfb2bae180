"""A launch divides a count by `min(cores, count)`, which is 0 for an empty tensor.

## Why it matters

Capping the grid at the number of cores, and then sharing the work among the programs, is the usual way to launch on
Ascend. For an empty tensor the cap gives no programs, and the share raises `ZeroDivisionError`. torch's own operators
take empty tensors, and they do occur: an expert that gets no token, the slice after the last shard.

The rule is quiet when the launching function compares something with 0 or 1 before the launch, or tests a count's
truth. It does not see a test in a caller.

## Example

```python
@triton.jit
def clear(x_ptr, n, share):
    for at in range(tl.program_id(0) * share, tl.minimum((tl.program_id(0) + 1) * share, n)):
        tl.store(x_ptr + at, 0.0)


def run(x):
    programs = min(40, x.numel())
    clear[(programs,)](x, x.numel(), triton.cdiv(x.numel(), programs))
```

## Use instead

```python
@triton.jit
def clear(x_ptr, n, share):
    for at in range(tl.program_id(0) * share, tl.minimum((tl.program_id(0) + 1) * share, n)):
        tl.store(x_ptr + at, 0.0)


def run(x):
    if x.numel() == 0:
        return
    programs = min(40, x.numel())
    clear[(programs,)](x, x.numel(), triton.cdiv(x.numel(), programs))
```
"""

from collections.abc import Iterator

from triton_ascend_lint.plugin import CheckedFile, Report, Severity, fault, rule, words
from triton_ascend_lint.plugin.loops import zero_share


@rule("TAL507", "empty-input", Severity.HINT)
def check(file: CheckedFile) -> Iterator[Report]:
    reported: set[tuple[object, str]] = set()
    for launch in file.launches:
        found = zero_share(launch, file.module) if file.module else None
        if found and (launch.function, found.size) not in reported:
            reported.add((launch.function, found.size))
            yield Report(
                found.site,
                fault("empty-input", "computing this divides by zero when {size} is 0", size=found.size),
                help=words("return before the launch when the input is empty"),
                kernel=launch.kernel_name,
            )
