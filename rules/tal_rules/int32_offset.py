"""An int32 product is widened only after it may have overflowed, or a loaded offset is narrowed and then scaled.

## Why it matters

Program ids, loop variables and integer arguments are int32. Their product wraps at 2**31, and `.to(tl.int64)` on the
result keeps the wrapped value. Likewise an offset that is loaded, cut to int32 and multiplied by a row length wraps
long before the offset itself would. The kernel then reads or writes the wrong memory, only for very large tensors.

The rule is quiet when the ranges show that the product fits, and on a program's first tile in a capped grid. It is also
quiet on a position such as `block * B + lane` or `chunk * heads + head` that is widened before it is multiplied by a
stride, on an offset that is narrowed after a test of the range, and on int32 addresses that nothing tries to widen.
The start of a program's tile, `program_id * B`, wraps only in a grid of more than 65,535 programs. Where a checked
release refuses such a grid, that is left to `tal status`, unless the rule is selected.

## Example

```python
@triton.jit
def clear(x_ptr, stride, B: tl.constexpr):
    start = (tl.program_id(0) * stride).to(tl.int64)
    tl.store(x_ptr + start + tl.arange(0, B), 0.0)
```

## Use instead

```python
@triton.jit
def clear(x_ptr, stride, B: tl.constexpr):
    start = tl.program_id(0).to(tl.int64) * stride
    tl.store(x_ptr + start + tl.arange(0, B), 0.0)
```

## Fix safety

The fix widens a factor of each product that is written inside the late cast. It is safe: the cast's type stays the
same, and so does every value that did not wrap. A product that has a name of its own gets no fix.
"""

from collections.abc import Iterator

from tal_rules._bounds import MAX_GRID_PROGRAMS
from triton_ascend_lint.plugin import CheckedFile, Note, Op, Report, Severity, edits, fault, rule, words
from triton_ascend_lint.plugin.queries import wrapping_offsets


@rule("TAL504", "int32-offset", Severity.HINT, once_per="kernel")
def check(file: CheckedFile) -> Iterator[Report]:
    for trace in file.traces:
        is_limited = not all(each.folds_grid for each in trace.releases)
        for wrap in wrapping_offsets(trace):
            cast, products = wrap
            if cast.result.types.only == "int64":
                yield Report(
                    cast,
                    fault("widened-late", "this int32 product can wrap before it is widened to int64"),
                    help=words("widen a factor first: `tl.cast(index, tl.int64) * stride`"),
                    notes=[Note(each, words("multiplied in int32")) for each in products],
                    fix=edits.remedy(*(_widen_factor(each, cast) for each in products), safe=True),
                    is_doubtful=is_limited and wrap.fits_with(MAX_GRID_PROGRAMS),
                )
            else:
                yield Report(
                    cast,
                    fault(
                        "narrowed-offset",
                        "this loaded offset is narrowed to int32 and then scaled into an address, which can wrap",
                    ),
                    help=words("keep it in int64 until it has been multiplied"),
                    notes=[Note(products[0], words("multiplied in int32"))],
                )


def _widen_factor(product: Op, cast: Op) -> edits.Step:
    inside = cast.site.contains(product.site)
    name = min(("x", "y"), key=lambda each: (product.args[each].constexpr, product.args[each].is_tensor))
    site, function, dtype = product.site_of(name), edits.spell(product, "cast"), edits.spell(product, "int64")
    return edits.wrap(site, f"{function}(", f", {dtype})") if inside and site and function and dtype else None
