"""A load or store is lowered to a loop over its lanes, and could be written as a block.

## Why it matters

The compiler copies a tile at once only where it sees evenly spaced addresses: `tl.arange` with `+`, `*` and scalars.
Any other operation on the index of the last axis, such as `%`, `//`, `<<`, `n - i` or a clamp, makes it a loop that
moves one element a trip. An uneven outer axis costs a copy for each row, unless the rows are no multiple of 32 bytes,
the pointers are carried round a loop, or a store has a mask that is more than bounds. Then it too goes lane by lane.

Release 3.2.0 was run for A2 and 910_95, and the others were read. They can regroup some `//`, `%` and carried pointers,
so those are reported for 3.2.0 alone. From 3.2.2 on, 910_95 runs such an access thread by thread instead.

The rule is quiet on 16 lanes or fewer, and on a true gather, whose last axis is indexed by loaded data. It reports each
kind of cause once for a kernel.

## Example

```python
@triton.jit
def evens(x_ptr, out_ptr, B: tl.constexpr):
    at = tl.arange(0, B)
    tl.store(out_ptr + at, tl.load(x_ptr + (at << 1)))
```

## Use instead

```python
@triton.jit
def evens(x_ptr, out_ptr, B: tl.constexpr):
    at = tl.arange(0, B)
    tl.store(out_ptr + at, tl.load(x_ptr + (at * 2)))
```

## Fix safety

The fix writes a shift by a literal as a product. It is unsafe: the values are the same, but a strided copy takes 32
bytes of the Unified Buffer for each lane. There is none where the copy would lose the mask of a store.
"""

from collections.abc import Iterator
from typing import NamedTuple

from tal_rules._lowering import FEW_LANES, trips
from tal_rules._padding import called
from triton_ascend_lint.plugin import CheckedFile, Note, Op, Report, Severity, Site, Trait, edits, fault, rule, words
from triton_ascend_lint.plugin.lowering import Access, Spill, lane_loops


class _Cause(NamedTuple):
    op: Op
    why: str
    advice: str


@rule("TAL404", "lane-by-lane-access", Severity.HINT, once_per="kernel")
def check(file: CheckedFile) -> Iterator[Report]:
    found = [
        (access, release, chips, cause)
        for trace in file.traces
        for access, release, chips in lane_loops(trace)
        if access.lanes > FEW_LANES and access.op.site.path == file.path and (cause := _cause(access))
    ]
    # Every use of a line must allow its fix.
    twins: dict[Site, set[Op]] = {}
    for *_, cause in found:
        twins.setdefault(cause.op.site, set()).add(cause.op)
    fixes = {site: edits.remedy(*map(edits.as_product, ops), safe=False) for site, ops in twins.items()}
    for access, release, chips, cause in sorted(found, key=lambda each: -each[0].lanes):
        message = fault(
            "lane-loop",
            "this {op} runs as a loop over its lanes, with {trips}",
            op=called(access.op),
            trips=trips(access.lanes),
        )
        notes = [Note(cause.op, cause.why)]
        yield Report(access.op, message, cause.advice, notes, fixes[cause.op.site], chips=chips, releases=[release])


def _cause(access: Access) -> _Cause | None:
    """None where no other spelling is a block."""
    if not access.uneven:
        return None
    op = access.uneven[max(access.uneven)]
    if access.spill is Spill.MASKED:
        return _Cause(
            op,
            words("this makes the rows uneven, and the mask is more than bounds on them"),
            words("loop over the rows, and store each under an `if` with a mask of bounds alone"),
        )
    if access.spill is Spill.CARRIED:
        return _Cause(
            op,
            words("this makes the rows uneven, and a loop carries their pointers"),
            words("build the pointers inside the loop from its counter, instead of advancing them"),
        )
    if access.spill is Spill.SHORT_ROWS:
        return _Cause(
            op,
            words("this makes the rows uneven, and they are no multiple of 32 bytes"),
            words("widen the last axis to a multiple of 32 bytes, and mask it"),
        )
    advice = _other_spelling(op)
    return _Cause(op, words("after this the compiler sees no even steps"), advice) if advice else None


def _other_spelling(op: Op) -> str | None:
    if op.is_a("floordiv", "mod", "cdiv", "shr", "and"):
        return words(
            "give each part of the index an axis of its own, as in `rows[:, None] * stride + cols[None, :]`, "
            "and mask instead of wrapping"
        )
    if op.name == "shl":
        return words("multiply instead of shifting")
    if op.is_a("minimum", "maximum", "clamp", "where"):
        return words("leave the index as it is, and mask the lanes that are out of range")
    if op.name == "sub" and not op.inputs[1].is_tensor:
        return words("subtract the scalar from the pointer first, and add the rows and columns after it")
    if op.is_a("sub", "neg", "addptr", "flip"):
        return words("access the block in rising order, and reverse its values with `tl.flip`")
    if op.name == "xor":
        return words("access the block in order, and exchange its values with `tl.gather`")
    if op.name == "cast":
        return words("build the index in one integer dtype, or narrow its scalars before `tl.arange` is added")
    if op.is_a(Trait.VIEWS):
        return words("build the index in its final shape with `[:, None]`, or reshape the values instead")
    return None
