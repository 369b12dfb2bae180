"""A loop over rows or jobs carries a total, a pointer or a parameter from one into the next.

## Why it matters

A GPU kernel does one row in each program. To fit Ascend's few cores its body is wrapped in a loop, and what used to
start afresh in each program now survives from row to row. The first row of each program is right, so a test with no
more rows than cores passes. tal reports three forms:

- A total is set to a constant before the loop, added to in an inner loop, and stored for each row.
- A pointer is moved by the row's own offset, as in `x_ptr += row * stride`, so that the offsets add up.
- A parameter is read near the top of the loop and replaced further down, as `T = end - start` does for one sequence.

The rule is quiet on a total that is used after the loop or stored once for each program, on a scan, on a running count
of integers in a loop that is not dealt out to the programs, and on a pointer that moves by a fixed step.

## Example

```python
@triton.jit
def row_sums(x_ptr, out_ptr, rows, B: tl.constexpr):
    total = tl.zeros((B,), tl.float32)
    for row in range(tl.program_id(0), rows, tl.num_programs(0)):
        for tile in range(8):
            total += tl.load(x_ptr + (row * 8 + tile) * B + tl.arange(0, B))
        tl.store(out_ptr + row, tl.sum(total, 0))
```

## Use instead

```python
@triton.jit
def row_sums(x_ptr, out_ptr, rows, B: tl.constexpr):
    for row in range(tl.program_id(0), rows, tl.num_programs(0)):
        total = tl.zeros((B,), tl.float32)
        for tile in range(8):
            total += tl.load(x_ptr + (row * 8 + tile) * B + tl.arange(0, B))
        tl.store(out_ptr + row, tl.sum(total, 0))
```
"""

from collections.abc import Iterator

from triton_ascend_lint.plugin import CheckedFile, Note, Report, Severity, fault, rule, words
from triton_ascend_lint.plugin.loops import Left, leftovers


@rule("TAL113", "stale-carry", Severity.WARNING)
def check(file: CheckedFile) -> Iterator[Report]:
    for trace in file.traces:
        for kind, name, loop, at in leftovers(trace):
            if kind is Left.TOTAL:
                message = fault(
                    "stale-total", "`{name}` is not reset, so this stores earlier rows' terms too", name=name
                )
                advice = words("create `{name}` inside the loop", name=name)
            elif kind is Left.POINTER:
                message = fault("stale-pointer", "`{name}` still holds the offsets of earlier iterations", name=name)
                advice = words("leave `{name}` as it is, and give the moved pointer a name of its own", name=name)
            else:
                message = fault(
                    "stale-argument",
                    "after the first iteration, this reads what the loop assigned to `{name}`",
                    name=name,
                )
                advice = words("copy `{name}` before the loop, or give the value in the loop another name", name=name)
            yield Report(at, message, advice, [Note(loop, words("this loop carries `{name}`", name=name))])
