"""A loaded id is used as an address outside the test that shows it may be a marker for "none".

## Why it matters

Labels, slots and block numbers use a negative marker, such as -1 or -100, for an entry that is to be skipped. An
access that comes before the test, or beside it, lands before the start of its buffer for each of them. The value is
often thrown away, so tests pass until the buffer lies at the start of a mapped region and the kernel faults.

A marker is a negative number, a parameter whose default is one, or a parameter whose name says "ignore", "pad",
"invalid" or "sentinel". It is a hint when the kernel has no test of its own, and another kernel of the file that gets
the same tensor has one. tal is quiet on an id that is clamped or wrapped, and under any further test that may keep the
markers away. Where only tests in the kernel's own file launch it, they pick its ids, so it is left to `tal status`
unless the rule is selected.

## Example

```python
@triton.jit
def bill(item_ptr, price_ptr, out_ptr):
    item = tl.load(item_ptr + tl.program_id(0))
    price = tl.load(price_ptr + item)
    if item != -1:
        tl.store(out_ptr + tl.program_id(0), price)
```

## Use instead

```python
@triton.jit
def bill(item_ptr, price_ptr, out_ptr):
    item = tl.load(item_ptr + tl.program_id(0))
    if item != -1:
        tl.store(out_ptr + tl.program_id(0), tl.load(price_ptr + item))
```
"""

from collections.abc import Iterator

from tal_rules._callers import only_tested
from tal_rules._padding import called
from triton_ascend_lint.plugin import CheckedFile, Note, Report, Severity, fault, rule, words
from triton_ascend_lint.plugin.queries import marked_addresses


@rule("TAL310", "sentinel-index", Severity.WARNING)
def check(file: CheckedFile) -> Iterator[Report]:
    for access, parameter, element, load, test in marked_addresses(file.traces):
        is_own = test.op.trace is access.trace
        is_doubtful = access.trace in only_tested(file)
        marker = f"`{test.name}`" if test.name else str(test.marker)
        if is_own:
            evidence = words("the id is tested for {marker} here", marker=marker)
        else:
            kernel = test.op.trace.kernel_name
            evidence = words("`{kernel}` gets the same ids, and tests them for {marker}", kernel=kernel, marker=marker)
        yield Report(
            access,
            fault(
                "sentinel-index",
                "this {op} goes by an id that may be a marker: {marker} leads to element {element} of `{name}`",
                op=called(access),
                marker=test.marker,
                element=element,
                name=parameter,
            ),
            help=words("move the access under the test, or clamp the id with `tl.maximum(..., 0)`"),
            notes=[Note(load, words("the id is loaded here")), Note(test.op, evidence)],
            severity=None if is_own and not is_doubtful else Severity.HINT,
            is_doubtful=is_doubtful,
        )
