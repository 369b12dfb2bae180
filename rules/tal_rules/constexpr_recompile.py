"""A `constexpr` parameter is fed a batch or token count, and the kernel never needs it as a constant.

## Why it matters

Triton compiles a kernel again for each new value of a `constexpr`. A count of rows or tokens changes from call to
call, so a server keeps stopping to compile.

A value counts as such when it comes from a tensor's first axis or element count, or when it is not fixed and its name
says so. The rule is quiet on model dimensions, on weights, on block sizes and other rounded values, and on a parameter
that sets a shape, a `static_range` or a branch.

## Example

```python
@triton.jit
def clear(x_ptr, n_tokens: tl.constexpr, B: tl.constexpr):
    for row in range(tl.program_id(0), n_tokens, tl.num_programs(0)):
        tl.store(x_ptr + row * B + tl.arange(0, B), 0.0)


def run(x):
    clear[(40,)](x, x.shape[0], B=128)
```

## Use instead

```python
@triton.jit
def clear(x_ptr, n_tokens, B: tl.constexpr):
    for row in range(tl.program_id(0), n_tokens, tl.num_programs(0)):
        tl.store(x_ptr + row * B + tl.arange(0, B), 0.0)


def run(x):
    clear[(40,)](x, x.shape[0], B=128)
```

## Fix safety

The fix removes the annotation. It is unsafe: a branch that no launch in the project takes may need the constant, and
arithmetic on the value becomes 32-bit.
"""

from collections.abc import Iterator

from triton_ascend_lint.plugin import CheckedFile, Note, Op, Report, Severity, Trace, edits, fault, rule, words
from triton_ascend_lint.plugin.queries import needless_constants


@rule("TAL403", "constexpr-recompile", Severity.HINT)
def check(file: CheckedFile) -> Iterator[Report]:
    for kernel in file.kernels:
        for parameter, site in needless_constants(kernel.traces, kernel.launches):
            yield _report(kernel.traces, parameter, Note(site, words("`{name}` is passed here", name=parameter.label)))


def _report(traces: list[Trace], parameter: Op, note: Note) -> Report:
    name = parameter.label
    return Report(
        parameter.site,
        fault(
            "constexpr-count",
            "`{name}` is a `constexpr` but is fed a batch or token count, so each new count compiles the kernel again",
            name=name,
        ),
        help=words("make `{name}` an ordinary argument, and list it in `do_not_specialize`", name=name),
        notes=[note],
        fix=edits.remedy(edits.replace(parameter.site, name), safe=False),
        kernel=traces[0].kernel_name,
    )
