"""A grid has more than 65,535 programs, or grows with a tensor's shape and has no cap.

## Why it matters

The Ascend runtime refuses a launch whose axes multiply to more than 65,535. The limit is on the product, so neither
folding one axis into two nor a `min` on one axis lifts it. A grid of one program a row passes every small test and
fails at a large batch.

Releases 3.2.2 and 3.6 fold a larger grid onto the cores, unless `TRITON_ALL_BLOCKS_PARALLEL` is 0. They never do for a
kernel with an atomic, inline assembly, a volatile load or a cache modifier, unless the launch passes
`has_auto_blockify_blacklist_op=False`. The other releases fold any grid when that variable is 1. tal sees it where the
launch's file sets it, or through `all-blocks-parallel = true`.

It is an error when the source fixes the grid, and a hint when only a large enough tensor breaks the limit. A hint that
holds in only some of the checked releases is left to `tal status`, unless the rule is selected. The rule is
quiet for a grid that comes from code that tal cannot follow, for one that caps an axis at the limit divided by the
others, and for the row count of a launch in a host loop, which may be a slice.

## Example

```python
@triton.jit
def clear(x_ptr, rows, B: tl.constexpr):
    tl.store(x_ptr + tl.program_id(0) * B + tl.arange(0, B), 0.0)


def run(x):
    clear[(x.shape[0],)](x, x.shape[0], B=128)
```

## Use instead

```python
@triton.jit
def clear(x_ptr, rows, B: tl.constexpr):
    for row in range(tl.program_id(0), rows, tl.num_programs(0)):
        tl.store(x_ptr + row * B + tl.arange(0, B), 0.0)


def run(x):
    cores = triton.runtime.driver.active.utils.get_device_properties(x.device.index)["num_vectorcore"]
    clear[(min(x.shape[0], cores),)](x, x.shape[0], B=128)
```
"""

import math
from collections.abc import Iterator

from tal_rules._bounds import MAX_GRID_PROGRAMS
from triton_ascend_lint.plugin import CheckedFile, Launch, Note, Release, Report, Severity, fault, rule, words
from triton_ascend_lint.plugin.queries import grid_excess, keeps_grid_limit

_HELP = words(
    "launch `(min(jobs, cores),)` programs, and loop in the kernel:"
    " `for job in range(tl.program_id(0), jobs, tl.num_programs(0))`"
)


@rule("TAL502", "grid-too-large", Severity.ERROR, compile_failure=True)
def check(file: CheckedFile) -> Iterator[Report]:
    for launch in file.launches:
        excess = grid_excess(launch, MAX_GRID_PROGRAMS, file.traces_of(launch))
        if excess is None:
            continue
        releases, notes = _not_folding(file, launch)
        grid, call = launch.grid_site, launch.site
        at = grid if grid.path == call.path and grid.span.line == call.span.line else call
        if excess.cap:
            message = fault(
                "grid-too-large",
                "the grid's caps allow {cap} programs, which is above the limit of {limit}",
                cap=excess.cap,
                limit=MAX_GRID_PROGRAMS,
            )
        elif excess.sizes:
            message = fault(
                "grid-too-large",
                "the grid grows with {sizes}, and nothing keeps it within {limit} programs",
                sizes=excess.sizes,
                limit=MAX_GRID_PROGRAMS,
            )
        else:
            axes = " x ".join(map(str, excess.extents)) + " = " if len(excess.extents) > 1 else ""
            size = f"{axes}{math.prod(excess.extents)}"
            message = fault(
                "grid-too-large",
                "a grid of {size} programs is above the limit of {limit}",
                size=size,
                limit=MAX_GRID_PROGRAMS,
            )
        severity = Severity.HINT if excess.sizes else None
        is_doubtful = bool(excess.sizes) and not excess.cap and len(releases) < len(file.target.releases)
        yield Report(
            at,
            message,
            _HELP,
            notes,
            severity=severity,
            kernel=launch.kernel_name,
            releases=releases,
            causes=[excess.sizes] if excess.sizes else [],
            is_doubtful=is_doubtful,
        )


def _not_folding(file: CheckedFile, launch: Launch) -> tuple[list[Release], list[Note]]:
    """The releases in which the limit stands, and the operation that keeps it in those that fold by default."""
    switch = launch.all_blocks_parallel
    switch = True if switch is None and file.target.all_blocks_parallel else switch
    limited = [each for each in file.target.releases if not (each.folds_grid if switch is None else switch)]
    folding = [each for each in file.target.releases if each.folds_grid and each not in limited]
    barred = launch.constant("has_auto_blockify_blacklist_op")
    if barred is not None or not folding:
        return limited + (folding if barred else []), []
    traces = file.traces_of(launch, foreign=True)
    own = [each for each in traces if each.launch == launch] or traces
    causes = [keeps_grid_limit(each) for each in own]
    if not causes or causes[0] is None or not all(causes):
        return limited, []
    return limited + folding, [Note(causes[0], words("because of this, the grid is not folded onto the cores"))]
