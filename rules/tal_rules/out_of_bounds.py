"""An access falls before the start of its buffer or past its end, or a slice falls outside its tile.

## Why it matters

Nothing checks an address on the device. A stray load returns another tensor's data or stops the kernel with an address
fault, depending on where the allocator put the buffer, and a stray store damages whatever lies there.

tal works the addresses out for the first and last programs, iterations and lanes, and gives the one that escapes. It
knows a buffer's end where the host code allocates it and the launch shows every run-time argument. Where sizes are
unknown, it reports only a fault that happens at every size it tries, or at every size with a partial tile when the
kernel's masks expect one.

- Both arms of a `tl.where` are evaluated, so its test does not keep a load in bounds.
- The `strides` of `extract_slice` and `insert_slice` are steps through the tile, and are nearly always 1.
- It is a warning where a mask leaves the lanes out but the compiler fetches them anyway, and where no launch shows that
  the pointer is the start of a tensor.

tal is quiet before the start of a pointer that the host cut from a larger tensor, and on addresses that are loaded.
A fault that needs a partial tile is left to `tal status` when only a `boundary_check` suggests such a tile, unless the
rule is selected: block pointers are checked by habit, also where the callers pad.

## Example

```python
@triton.jit
def change(x_ptr, out_ptr):
    day = tl.program_id(0)
    before = tl.where(day > 0, tl.load(x_ptr + day - 1), 0.0)
    tl.store(out_ptr + day, tl.load(x_ptr + day) - before)
```

## Use instead

```python
@triton.jit
def change(x_ptr, out_ptr):
    day = tl.program_id(0)
    before = tl.where(day > 0, tl.load(x_ptr + tl.maximum(day - 1, 0)), 0.0)
    tl.store(out_ptr + day, tl.load(x_ptr + day) - before)
```

## Fix safety

Where the compiler drops a mask for its spelling, the fix is that of TAL308, and is as safe.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from tal_rules._bounds import at_sizes
from tal_rules._padding import called
from triton_ascend_lint.plugin import CheckedFile, Note, Report, Severity, edits, fault, rule, words
from triton_ascend_lint.plugin.lowering import fetches_masked_lanes
from triton_ascend_lint.plugin.queries import Escape, Way, escapes


@rule("TAL309", "out-of-bounds", Severity.ERROR)
def check(file: CheckedFile) -> Iterator[Report]:
    for trace in file.traces:
        for each in escapes(trace):
            for report in _reports(each):
                yield replace(report, severity=Severity.HINT, is_doubtful=True) if each.is_doubtful else report


def _reports(escape: Escape) -> Iterable[Report]:
    if not escape.parameter:
        return [_outside_tile(escape)]
    return _before_start(escape) if escape.element < 0 else [_past_end(escape)]


def _witness(escape: Escape) -> str:
    place, element, name = escape.place, escape.element, escape.parameter
    if escape.op.name == "load":
        text = words("{place} reads element {element} of `{name}`", place=place, element=element, name=name)
    else:
        text = words("{place} writes element {element} of `{name}`", place=place, element=element, name=name)
    return at_sizes(text, escape.sizes)


def _past_end(escape: Escape) -> Report:
    message = fault(
        "past-end",
        "this {op} runs past the end of its buffer: {witness}",
        op=called(escape.op),
        witness=_witness(escape),
    )
    made = words("the buffer is made here, with {size} elements", size=escape.size)
    return Report(
        escape.op,
        message,
        help=words("make the buffer as large as the launch needs, or mask the access with the buffer's own size"),
        notes=[Note(escape.evidence, made)] if escape.evidence else [],
        causes=[escape.parameter],
    )


def _before_start(escape: Escape) -> Iterator[Report]:
    op, witness = escape.op, _witness(escape)
    message = fault("before-start", "this {op} starts before its buffer: {witness}", op=called(op), witness=witness)
    report = Report(
        op, message, help=words("clamp the index with `tl.maximum(..., 0)`, or put the access under an `if`")
    )
    if escape.way is Way.PLAIN:
        yield report if op.trace.launch else replace(report, severity=Severity.WARNING)
    elif escape.way is Way.DISCARDED and escape.evidence:
        yield replace(report, notes=[Note(escape.evidence, words("`tl.where` evaluates both arms before it chooses"))])
    elif escape.way is Way.CLIPPED:
        message = fault(
            "unclipped-start", "`boundary_check` does not stop a block that starts before 0: {witness}", witness=witness
        )
        if releases := [each for each in op.trace.releases if not each.clips_block_start]:
            causes = [repr(each) for each in escape.starts]
            yield replace(report, message=message, releases=releases, severity=Severity.WARNING, causes=causes)
    else:
        message = fault(
            "fetched-before-start",
            "the compiler drops the mask that keeps this {op} in its buffer: {witness}",
            op=called(op),
            witness=witness,
        )
        for fetch in (each for each in fetches_masked_lanes(op) if escape.guard in each.ignored):
            cause = fetch.ignored[escape.guard]
            fix = edits.remedy(None if fetch.is_gather else edits.respell_mask(cause), safe=cause.name != "cast")
            warning = replace(report, message=message, severity=Severity.WARNING, fix=fix, causes=[cause.site.text])
            yield replace(warning, chips=fetch.chips, releases=[fetch.release])


def _outside_tile(escape: Escape) -> Report:
    reach = words(
        "it reaches index {element} along axis {axis}, where the tile has {size}",
        element=escape.element,
        axis=escape.axis,
        size=escape.size,
    )
    return Report(
        escape.op,
        fault(
            "slice-outside-tile", "this slice runs outside its tile: {witness}", witness=at_sizes(reach, escape.sizes)
        ),
        help=words("keep `offsets` and `sizes` inside the tile; `strides` are steps through it, so 1 takes neighbours"),
    )
