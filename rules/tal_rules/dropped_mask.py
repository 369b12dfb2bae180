"""The compiler drops a mask that kept an access inside its data, or off the lanes of another program.

## Why it matters

The compiler turns a mask into a shorter copy, and can do so for one spelling only: `tl.arange` plus scalars on the left
of `<`, `<=`, `>=` or `==`, a scalar on the right, and `&` of such tests. With any other mask a load reads the whole
block and then selects. A store reads the whole block, selects, and writes all of it back. Values come out right in a
small test, but the last tile reaches past the end of the tensor, which can fault on the device, and a store can undo
what another program has just written.

| Access | Release 3.2.0 | Later releases |
|---|---|---|
| Under `n > i`, `i - k < n`, `~(i >= n)` or a flat 2-D offset `< n` | No bound | No bound |
| Under `(i < n) & data` | No bound | `i < n` is kept, but not on an atomic |
| A load through an uneven index | No bound | Readable bounds are kept on the axes that it loops over |
| A store through an uneven index | Kept | Kept |

From 3.2.2 on, 910_95 keeps the mask of every load and store unless the launch asks for `compile_mode="simd"`, and a
store that writes a block back may take a lock. Release 3.2.0 was run for A2 and 910_95, and the others were read.

The rule needs a condition in the mask that bounds an index of the address, or several programs that store to one block.
It is quiet on a causal mask or a test of data alone, on an index that is clamped or wrapped, on sizes that are shown to
divide, and on a tile that the launch shows to be in bounds and the program's own.

A write is always a warning. A load does harm only where it leaves its tensor, so these loads are hints that only
`tal status` lists, unless the rule is selected:

- one that loses its mask only on one side of a flag that no launch decides, such as a fallback for strided inputs;
- a gather of whole rows, whose lanes run into the next row, unless the tile is known not to divide 256;
- one whose mask checks the range of a loaded id, unless it tests for a negative marker alone or also masks a write
  (after a plain lookup, a write to where the id says);
- one whose mask picks a section of a tile that stays in one place, or bounds an index that tal cannot follow;
- one whose bound is a fixed number of elements past the start of each program's tile;
- one that looks up an entry for each page, where the tile lies within a page or steps up to a loaded length;
- the earlier taps of a window that starts at a computed index. The last tap is the warning.

## Example

```python
@triton.jit
def double(x_ptr, out_ptr, n, B: tl.constexpr):
    at = tl.program_id(0) * B + tl.arange(0, B)
    x = tl.load(x_ptr + at, mask=n > at)
    tl.store(out_ptr + at, x * 2, mask=n > at)
```

## Use instead

```python
@triton.jit
def double(x_ptr, out_ptr, n, B: tl.constexpr):
    at = tl.program_id(0) * B + tl.arange(0, B)
    x = tl.load(x_ptr + at, mask=at < n)
    tl.store(out_ptr + at, x * 2, mask=at < n)
```

## Fix safety

The fix turns a compare round, moves a `~` into it, joins masks with `&` instead of `*`, or subtracts from the scalar
before the lanes are added, and is safe. Taking a cast to a float off the index is unsafe, because the compare then
differs above 2**24.
"""

from collections.abc import Iterator

from tal_rules._padding import called
from triton_ascend_lint.plugin import CheckedFile, Note, Op, Report, Severity, Trait, edits, fault, rule, words
from triton_ascend_lint.plugin.dtypes import FLOATS
from triton_ascend_lint.plugin.lowering import Harm, LostGuard, lost_guards


@rule("TAL308", "dropped-mask", Severity.WARNING)
def check(file: CheckedFile) -> Iterator[Report]:
    for trace in file.traces:
        found = [each for each in lost_guards(trace) if not set(each.fetch.chips).isdisjoint(file.target.chips)]
        # The newest release that loses a guard names its cause.
        newest = {(each.access, each.is_doubtful): each for each in found}
        writes = {each.cause: each.access for each in reversed(newest.values()) if each.access.name != "load"}
        for each in found:
            guard = newest[each.access, each.is_doubtful]
            access, cause = guard.access, guard.cause
            notes = [Note(cause, _explanation(guard)[0])] * (cause.site != access.site)
            if access.name == "load" and cause in writes:
                notes.append(Note(writes[cause], words("this write loses its mask too, and rewrites those lanes")))
            step = None if guard.fetch.is_gather else edits.respell_mask(cause)
            yield Report(
                access,
                _message(guard),
                _advice(guard),
                notes,
                edits.remedy(step, safe=cause.name != "cast"),
                Severity.HINT if guard.is_doubtful else None,
                chips=each.fetch.chips,
                releases=[each.fetch.release],
                causes=[cause.site.text, *_shared_by_gathers(guard)],
                is_doubtful=guard.is_doubtful,
            )


def _shared_by_gathers(guard: LostGuard) -> list[str]:
    """Gathers under one mask lose the same bound, as does one whose address comes from another."""
    made = guard.access.args["mask"].op
    return [each.site.text for each in (guard.access, made) if each] if guard.fetch.is_gather else []


def _message(guard: LostGuard) -> str:
    if guard.harm is Harm.SHARED_BLOCK:
        harm = words("each program writes back the lanes that the others store to")
    elif guard.access.name == "load":
        is_past = guard.harm is Harm.PAST_THE_END
        harm = words("it reads past the bound") if is_past else words("it reads before the start")
    elif guard.harm is Harm.PAST_THE_END:
        harm = words("it reads and rewrites the lanes past the bound")
    else:
        harm = words("it reads and rewrites the lanes before the start")
    return fault(
        "dropped-mask", "the compiler drops the mask of this {op}, so {harm}", op=called(guard.access), harm=harm
    )


def _advice(guard: LostGuard) -> str:
    if guard.is_within_row:
        return words(
            "each gathered row is copied whole: load the rows one by one in a loop, or pad them to whole tiles"
        )
    if guard.is_beside_wrap:
        return words(
            "mask the other axis instead of wrapping it with `%`, so that the tile is one copy with its bounds"
        )
    if guard.fetch.is_gather:
        return words("keep the index of the masked lanes in range, as with `tl.where(mask, index, 0)`")
    return _explanation(guard)[1]


def _explanation(guard: LostGuard) -> tuple[str, str]:
    """Why the compiler stops at the cause, and what to write."""
    cause = guard.cause
    bounds_alone = words("mask the access with its bounds alone, as in `index < n`, and apply the rest with `tl.where`")
    if guard.fetch.is_gather and not _is_in_mask(cause, guard.access):
        return words("this makes the address uneven, so that it is loaded in a loop"), bounds_alone
    if cause.is_a(Trait.ACCESSES, Trait.COMBINES):
        return words("the mask depends on this data, and so is no range of lanes"), bounds_alone
    if cause.is_a(Trait.COMPARES) and edits.respell_mask(cause):
        return (
            words("only `<`, `<=`, `>=` and `==` are read, with the index on the left"),
            words("write the index on the left, as in `index < n` or `index >= start`"),
        )
    if cause.name == "sub" and not cause.inputs[1].is_tensor:
        return (
            words("a subtraction from the lanes is not read"),
            words("subtract from the scalar first, as in `(start - k) + tl.arange(0, B)`, or add to the bound"),
        )
    if cause.is_a("invert", "not"):
        return words("a negated test is not read"), words(
            "write the opposite compare, as `index >= n` for `~(index < n)`"
        )
    if cause.name == "cast":
        kind = words("a cast to a float") if cause.result.types.within(FLOATS) else words("a cast that narrows")
        return words("{cast} is not read", cast=kind), words("compare the integer index as it was before the cast")
    if cause.name == "mul" and cause.result.is_mask:
        return words("a product of masks is not read"), words("join the masks with `&`")
    if cause.is_a(Trait.ARITHMETIC, Trait.DIVIDES, "shl", "shr"):
        return (
            words("only one `tl.arange` plus scalars is read as an index"),
            words("bound each `tl.arange` by itself, and move the rest of the arithmetic to the scalar side"),
        )
    return words("the compiler cannot read this as a range of lanes"), bounds_alone


def _is_in_mask(cause: Op, access: Op) -> bool:
    address = access.operand.op
    return address is None or cause not in address.upstream(lambda op: op.index > cause.index)
