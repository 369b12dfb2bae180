"""A `constexpr` parameter is fed a batch or token count.

## Why it matters

Triton compiles a kernel again for each new value of a `constexpr`. A count of rows or tokens changes from call to
call, so a server keeps stopping to compile.

A value counts as such when it comes from a tensor's first axis or element count, or when it is not fixed and its name
says so. Each core's share of a count is one too. Where the count sizes a tile or a `static_range` it must stay a
constant, and the advice is a fixed size and a loop. In a kernel whose launches are not found, the parameter's name is
the only evidence.

The rule is quiet on model dimensions, on weights, on values that are capped or rounded to a power of two, and on a
parameter that only a branch needs as a constant.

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

from triton_ascend_lint.plugin import CheckedFile, Note, Op, Report, Severity, Site, edits, fault, rule, words
from triton_ascend_lint.plugin.loops import counts_in_shapes, unlaunched_counts
from triton_ascend_lint.plugin.queries import needless_constants


@rule("TAL403", "constexpr-recompile", Severity.HINT, once_per="kernel")
def check(file: CheckedFile) -> Iterator[Report]:
    for kernel in file.kernels:
        for parameter, site in needless_constants(kernel.traces, kernel.launches):
            message = fault(
                "constexpr-count",
                "`{name}` is a `constexpr` but is fed a batch or token count,"
                " so each new count compiles the kernel again",
                name=parameter.label,
            )
            yield _needless(parameter, message, [_passed(parameter, site)])
        for parameter in unlaunched_counts(kernel.traces):
            message = fault(
                "constexpr-count",
                "`{name}` is a `constexpr` but is named as a batch or token count,"
                " so each new count compiles the kernel again",
                name=parameter.label,
            )
            yield _needless(parameter, message, [])
        for parameter, site, sized in counts_in_shapes(kernel.traces, kernel.launches):
            yield Report(
                parameter.site,
                fault(
                    "count-in-shape",
                    "`{name}` sizes a tile or an unrolled loop by a batch or token count,"
                    " so each new count compiles the kernel again",
                    name=parameter.label,
                ),
                help=words("use a fixed size, and loop over the count with `range` and a mask"),
                notes=[_passed(parameter, site), Note(sized, words("it must be a constant here"))],
                kernel=kernel.name,
            )


def _passed(parameter: Op, site: Site) -> Note:
    return Note(site, words("`{name}` is passed here", name=parameter.label))


def _needless(parameter: Op, message: str, notes: list[Note]) -> Report:
    name = parameter.label
    return Report(
        parameter.site,
        message,
        help=words("make `{name}` an ordinary argument, and list it in `do_not_specialize`", name=name),
        notes=notes,
        fix=edits.remedy(edits.replace(parameter.site, name), safe=False),
        kernel=parameter.trace.kernel_name,
    )
