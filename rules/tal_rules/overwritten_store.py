"""Several programs, or several iterations, store different values to one address.

## Why it matters

Only one of the values survives, and between programs it is a matter of timing which. Usually the address lacks a term:
the row of a loop that was added later, or the program id of a second grid axis. A test with one row or one block
cannot show it.

The rule also reports a grid axis that follows a tensor's shape and whose program id the kernel never reads. All the
programs along it then do the work of the first, and the rest of that dimension is left undone.

It is quiet when a test or a mask may pick one program or iteration, when the value is the same in all of them or builds
on earlier iterations, on a buffer that a loop reads back, and between the programs of a kernel that has atomics, which
may be a lock. Between programs it needs a launch that shows the grid.

Where the programs count tiles of a tuned size and a hook prunes the configs, the hook may leave one tile for the whole
axis. That finding is a hint that only `tal status` lists, unless the rule is selected.

## Example

```python
@triton.jit
def row_maxima(x_ptr, out_ptr, rows, B: tl.constexpr):
    first = tl.program_id(0)
    for row in range(first, rows, tl.num_programs(0)):
        x = tl.load(x_ptr + row * B + tl.arange(0, B))
        tl.store(out_ptr + first, tl.max(x, 0))
```

## Use instead

```python
@triton.jit
def row_maxima(x_ptr, out_ptr, rows, B: tl.constexpr):
    first = tl.program_id(0)
    for row in range(first, rows, tl.num_programs(0)):
        x = tl.load(x_ptr + row * B + tl.arange(0, B))
        tl.store(out_ptr + row, tl.max(x, 0))
```
"""

from collections.abc import Iterator

from triton_ascend_lint.plugin import CheckedFile, Note, Report, Severity, fault, rule, words
from triton_ascend_lint.plugin.loops import idle_axes, overwrites


@rule("TAL312", "overwritten-store", Severity.WARNING)
def check(file: CheckedFile) -> Iterator[Report]:
    for trace in file.traces:
        grid = [Note(trace.launch.grid_site, words("the grid is set here"))] if trace.launch else []
        for found in overwrites(trace):
            store, index = found
            if index.name == "loop":
                yield Report(
                    store,
                    fault("overwritten-in-loop", "each iteration stores a new value to the same address"),
                    help=words("add the loop variable to the address, or combine the values and store after the loop"),
                    notes=[Note(index, words("the value changes with this loop, and the address does not"))],
                    causes=[index.site.text],
                )
            else:
                yield Report(
                    store,
                    fault("racing-store", "several programs store different values to the same address"),
                    help=words("add the program id to the address, or combine the values with an atomic"),
                    notes=[Note(index, words("the value changes with this id, and the address does not")), *grid],
                    causes=[index.site.text],
                    severity=Severity.HINT if found.is_doubtful else None,
                    is_doubtful=found.is_doubtful,
                )
        for axis, sizes in idle_axes(trace):
            yield Report(
                trace.find("program_id")[0],
                fault(
                    "idle-axis",
                    "axis {axis} of the grid follows {sizes}, but its programs all do the same work",
                    axis=axis,
                    sizes=sizes,
                ),
                help=words("read `tl.program_id({axis})`, or take that axis out of the grid", axis=axis),
                notes=grid,
            )
