"""A launch has `min(cores, count)` programs, which is 0 for an empty tensor, and divides by that or starts them.

## Why it matters

Capping the grid at the number of cores, and then sharing the work among the programs, is the usual way to launch on
Ascend. For an empty tensor the cap gives no programs, and the share raises `ZeroDivisionError`. torch's own operators
take empty tensors, and they do occur: an expert that gets no token, the slice after the last shard.

An empty grid is itself a fault. CUDA's launcher skips it, while Ascend's hands it to the runtime, which aborts; from
release 3.6 it is skipped with a printed warning. That is reported only where the kernel's parameter is named as a count
of tokens or requests, since a server meets empty batches.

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

from triton_ascend_lint.plugin import CheckedFile, Report, Severity, Site, fault, rule, words
from triton_ascend_lint.plugin.loops import empty_grid, zero_share


@rule("TAL507", "empty-input", Severity.HINT, once_per="kernel")
def check(file: CheckedFile) -> Iterator[Report]:
    # One early return mends all the launches of a function.
    reported: set[Site] = set()
    for launch in file.launches:
        if file.module is None or launch.function in reported:
            continue
        if found := zero_share(launch, file.module):
            site = found.site
            message = fault("empty-input", "computing this divides by zero when {size} is 0", size=found.size)
        elif name := empty_grid(launch, file.module):
            site = launch.grid_site
            message = fault(
                "empty-grid", "this grid is empty when `{name}` is 0, which aborts before release 3.6", name=name
            )
        else:
            continue
        reported.add(launch.function)
        yield Report(
            site, message, words("return before the launch when the input is empty"), kernel=launch.kernel_name
        )
