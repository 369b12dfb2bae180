"""A kernel's `do_not_specialize` leaves out a batch or token count.

## Why it matters

The launcher compiles a kernel apart for an integer argument that is 1, for one that is a multiple of 16, and for any
other. Each count therefore triples the versions, and a server that was warmed up with one of them stops to compile the
rest while it serves.

The rule speaks only where the kernel already has a `do_not_specialize`, which shows that such pauses matter. A value is
a count by the evidence that TAL403 uses, and its name or the argument's must say so too.

## Example

```python
@triton.jit(do_not_specialize=["offset"])
def number(x_ptr, offset, n_tokens):
    for row in range(tl.program_id(0), n_tokens, tl.num_programs(0)):
        tl.store(x_ptr + row, offset + row)


def run(x, offset):
    number[(40,)](x, offset, x.shape[0])
```

## Use instead

```python
@triton.jit(do_not_specialize=["offset", "n_tokens"])
def number(x_ptr, offset, n_tokens):
    for row in range(tl.program_id(0), n_tokens, tl.num_programs(0)):
        tl.store(x_ptr + row, offset + row)


def run(x, offset):
    number[(40,)](x, offset, x.shape[0])
```
"""

from collections.abc import Iterator

from triton_ascend_lint.plugin import CheckedFile, Note, Report, Severity, fault, rule, series, words
from triton_ascend_lint.plugin.loops import specialised_counts


@rule("TAL407", "specialised-count", Severity.HINT)
def check(file: CheckedFile) -> Iterator[Report]:
    for kernel in file.kernels:
        if counts := list(specialised_counts(kernel.function, kernel.launches)):
            yield Report(
                counts[0][0].site,
                fault(
                    "specialised-count",
                    "`do_not_specialize` leaves out a batch or token count ({names}),"
                    " so the kernel is compiled again for 1 and for multiples of 16",
                    names=series(f"`{each.name}`" for each, _ in counts),
                ),
                help=words("list it in `do_not_specialize`"),
                notes=[Note(site, words("`{name}` is passed here", name=each.name)) for each, site in counts],
                kernel=kernel.name,
            )
