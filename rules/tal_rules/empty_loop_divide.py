"""A divisor starts at 0 and grows only in a loop whose length is loaded.

## Why it matters

A loaded length can be 0: an empty group, a padded request, a split with no keys. The loop then does not run, the
division is 0 / 0, and the NaN that it stores spreads to whatever reads that row. Tests seldom hold an empty one.

The rule is quiet when a test of the length or of the total decides the division, its store, or a `tl.where` on its
result; when the division or its store is in a second loop that is empty too; when an epsilon or a `tl.maximum` keeps
the divisor above 0; and when the loop runs even for a length of 0.

## Example

```python
@triton.jit
def mean(size_ptr, x_ptr, out_ptr, pitch):
    group = tl.program_id(0)
    total, count = 0.0, 0.0
    for i in range(tl.load(size_ptr + group)):
        total += tl.load(x_ptr + group * pitch + i).to(tl.float32)
        count += 1.0
    tl.store(out_ptr + group, total / count)
```

## Use instead

```python
@triton.jit
def mean(size_ptr, x_ptr, out_ptr, pitch):
    group = tl.program_id(0)
    total, count = 0.0, 0.0
    for i in range(tl.load(size_ptr + group)):
        total += tl.load(x_ptr + group * pitch + i).to(tl.float32)
        count += 1.0
    tl.store(out_ptr + group, total / tl.where(count == 0.0, 1.0, count))
```
"""

from collections.abc import Iterator

from triton_ascend_lint.plugin import CheckedFile, Note, Report, Severity, fault, rule, words
from triton_ascend_lint.plugin.loops import empty_divisions


@rule("TAL112", "empty-loop-divide", Severity.HINT)
def check(file: CheckedFile) -> Iterator[Report]:
    for trace in file.traces:
        for division, name, loop, length in empty_divisions(trace):
            yield Report(
                division,
                fault(
                    "empty-loop-divide", "this divides by `{name}`, which is still 0 if its loop is empty", name=name
                ),
                help=words("divide by `tl.where({name} == 0, 1, {name})`, or skip a length of 0", name=name),
                notes=[
                    Note(loop, words("`{name}` grows only in this loop", name=name)),
                    Note(length, words("its length is loaded here, and nothing shows that it is above 0")),
                ],
            )
