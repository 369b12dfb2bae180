"""An operation on a tensor has no vector code, and runs as a loop over its lanes.

## Why it matters

The scalar unit handles one lane a trip, where the vector unit handles 64 or more. These operations fall to it:

| Operation | Vector code instead |
|---|---|
| int32 `%` | `&` for a power of two; `a - a // b * b` below 2**24 |
| A shift by a tensor | A shift by a scalar, or a product |
| A compare of two int16 tensors | The compare in int32 |
| `tl.cumsum` or `tl.cumprod` along the last axis | The scan along axis 0 of a 2-D tile |
| `tl.argmax` or `tl.argmin` of integers, or with ties to the right | Those of fp32, with ties to the left |
| int64 atomics | int32 atomics |
| `tl.rand` and its kin, `tl.umulhi` | Numbers that the host has made |
| `tl.histogram`; a scan with another combiner | A compare and a sum; `tl.cumsum` |

This was run with release 3.2.0, and the back end's source of August 2026 has the same limits for the first five rows.
On 910_95 only the last row is reported: the others ran as vector code there, except `tl.argmax` and `tl.argmin`, which
did not compile for it. TAL402 reports int64 arithmetic.

The rule treats a few lanes as TAL401 does, and is quiet on 16 or fewer, and on what only forms an address, which TAL404
judges. It reports once for each kernel.

## Example

```python
@triton.jit
def slots(position_ptr, out_ptr, B: tl.constexpr):
    at = tl.arange(0, B)
    tl.store(out_ptr + at, (tl.load(position_ptr) + at) % 128)
```

## Use instead

```python
@triton.jit
def slots(position_ptr, out_ptr, B: tl.constexpr):
    at = tl.arange(0, B)
    tl.store(out_ptr + at, (tl.load(position_ptr) + at) & 127)
```

## Fix safety

The fix writes a remainder by a literal power of two with `&`. It is offered only where the dividend is shown not to be
negative, and is safe. A remainder that also forms an address is left, since later releases read `%` there and not `&`.
"""

from collections.abc import Iterator

from tal_rules._lowering import FEW_LANES, trips
from triton_ascend_lint.plugin import CheckedFile, Op, Report, Severity, Site, edits, fault, rule, words
from triton_ascend_lint.plugin.lowering import Breadth, Slow, breadth_of, scalar_operations

#: What each kind is called, and what to write instead.
_WORDS = {
    Slow.REMAINDER: (
        words("int32 remainder"),
        words("use `&` for a power of two, or `a - a // b * b` while `a` stays below 2**24"),
    ),
    Slow.SHIFT: (
        words("shift by a tensor"),
        words("shift by a scalar, or multiply by powers of two that are worked out once"),
    ),
    Slow.INT16_COMPARE: (words("int16 compare"), words("cast both sides to `tl.int32` first")),
    Slow.HIGH_PRODUCT: (
        words("`tl.umulhi`"),
        words("multiply the 16-bit halves in int32, or work the product out on the host"),
    ),
    Slow.RANDOM: (words("random generator"), words("make the numbers with torch, and load them")),
    Slow.HISTOGRAM: (words("histogram"), words("for a few bins, compare with each bin's number and sum the matches")),
    Slow.ATOMIC: (words("int64 atomic"), words("keep the buffer in int32 if the values fit")),
    Slow.LAST_AXIS_SCAN: (
        words("scan along the last axis"),
        words("scan several rows at once along axis 0 of a 2-D tile, with `tl.trans` if need be"),
    ),
    Slow.OTHER_SCAN: (words("scan"), words("build it from `tl.cumsum` or `tl.cumprod` along axis 0 of a 2-D tile")),
    Slow.INTEGER_POSITION: (
        words("search among integers"),
        words("cast to `tl.float32` first, if the values stay below 2**24"),
    ),
    Slow.LAST_POSITION: (words("search with ties to the right"), words("let ties go to the left, as by default")),
}
#: The back end's source shows the others to be scalar in later releases too.
_ONLY_RUN = (Slow.RANDOM, Slow.HISTOGRAM, Slow.ATOMIC, Slow.OTHER_SCAN)


@rule("TAL405", "scalar-operation", Severity.HINT, once_per="kernel")
def check(file: CheckedFile) -> Iterator[Report]:
    found = [each for trace in file.traces for each in scalar_operations(trace, _WORDS)]
    found = [each for each in found if each.op.site.path == file.path]
    # Every use of a line must allow its fix.
    twins: dict[Site, list[Op]] = {}
    for each in found:
        twins.setdefault(each.op.site, []).append(each.op)
    fixes = {site: edits.remedy(*map(edits.with_bits, ops), safe=True) for site, ops in twins.items()}
    for each in sorted(found, key=lambda each: -each.lanes):
        if each.lanes <= FEW_LANES or (breadth := breadth_of(each.op)) is Breadth.FEW:
            continue
        name, advice = _WORDS[each.kind]
        message = fault(
            "scalar-operation", "this {name} runs one lane at a time, with {trips}", name=name, trips=trips(each.lanes)
        )
        if each.kind in _ONLY_RUN and not all(release.was_run for release in file.target.releases):
            message = fault("scalar-operation", "{problem}, as seen with release 3.2.0", problem=message)
        chips = list(filter(each.is_slow_on, file.target.chips))
        is_doubtful = breadth is not Breadth.MANY
        yield Report(each.op, message, advice, fix=fixes[each.op.site], chips=chips, is_doubtful=is_doubtful)
