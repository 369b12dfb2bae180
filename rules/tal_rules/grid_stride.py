"""A loop starts at the program id, but its step is not the number of programs.

## Why it matters

When programs share jobs by `range(program_id, jobs, step)`, each job is done exactly once only if the step is the
number of programs. A longer step skips jobs, and a shorter one does them twice. Tests miss this when they have no
more jobs than programs.

The rule covers `for` and `while` loops, and starts that are scaled by a block size. It is quiet on a loop over the
program's own chunk, on a triangular loop such as that of causal attention, and on a step that is passed in where no
launch shows it to differ from the grid.

## Example

```python
@triton.jit
def clear(x_ptr, rows, B: tl.constexpr):
    for row in range(tl.program_id(0), rows, tl.cdiv(rows, tl.num_programs(0))):
        tl.store(x_ptr + row * B + tl.arange(0, B), 0.0)
```

## Use instead

```python
@triton.jit
def clear(x_ptr, rows, B: tl.constexpr):
    for row in range(tl.program_id(0), rows, tl.num_programs(0)):
        tl.store(x_ptr + row * B + tl.arange(0, B), 0.0)
```

## Fix safety

Where the loop starts at the program id itself, the fix makes `tl.num_programs` the step. It is unsafe, because it
changes which program does which job, and the start may be what is wrong.
"""

from collections.abc import Iterator

from triton_ascend_lint.plugin import CheckedFile, Note, Report, Severity, edits, fault, rule, words
from triton_ascend_lint.plugin.queries import wrong_strides


@rule("TAL505", "grid-stride", Severity.WARNING)
def check(file: CheckedFile) -> Iterator[Report]:
    for trace in file.traces:
        for stride in wrong_strides(trace):
            loop = stride.loop
            count = f"{edits.spell(loop, 'num_programs') or 'tl.num_programs'}({stride.axis})"
            step = loop.site_of("step")
            fixable = step and not stride.is_scaled and edits.spell(loop, "num_programs")
            cause = words("this loop starts at the program id but does not step by the number of programs")
            yield Report(
                loop,
                fault("grid-stride", "{cause}, so jobs are skipped", cause=cause)
                if stride.skips
                else fault("grid-stride", "{cause}, so jobs are done more than once", cause=cause),
                help=words("step by `{count}`, times what the program id is multiplied by", count=count)
                if stride.is_scaled
                else words("step by `{count}`", count=count),
                notes=[Note(trace.launch.grid_site, words("the grid is set here"))] if trace.launch else [],
                fix=edits.remedy(edits.replace(step, count), safe=False) if step and fixable else None,
            )
