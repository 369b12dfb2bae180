"""A `tl.reduce` has a combiner of several operations, and the back end keeps only the last.

## Why it matters

For A2 and A3 the back end picks a built-in reduction by the last operation of the combiner, and drops the others
without a word. A maximum of absolute values becomes a plain maximum, and `a * b + a` a sum. The interpreter and a GPU
give the right answer, so the fault shows only on the device. 910_95 runs the whole combiner, one lane at a time.

This was run with release 3.2.0. Later releases hand the back end the same combiner, and its source of August 2026
still goes by the last operation.

The rule is quiet on a combiner of one operation, on argmax and argmin, and on `tl.abs` of values that are not negative.
TAL601 reports the combiners that do not compile.

## Example

```python
@triton.jit
def larger_magnitude(a, b):
    return tl.maximum(tl.abs(a), tl.abs(b))


@triton.jit
def scale(x_ptr, out_ptr, B: tl.constexpr):
    x = tl.load(x_ptr + tl.arange(0, B))
    tl.store(out_ptr, tl.reduce(x, 0, larger_magnitude))
```

## Use instead

```python
@triton.jit
def scale(x_ptr, out_ptr, B: tl.constexpr):
    x = tl.load(x_ptr + tl.arange(0, B))
    tl.store(out_ptr, tl.max(tl.abs(x), 0))
```

## Fix safety

Where the combiner only takes `tl.abs` of both arguments, the fix takes it of the tile first. It is unsafe: an axis of
one lane never meets the combiner, and would lose its sign.
"""

from collections.abc import Iterator

from tal_rules._lowering import without_vector_integers
from triton_ascend_lint.plugin import CheckedFile, Note, Op, Remedy, Report, Severity, edits, fault, rule, words
from triton_ascend_lint.plugin.lowering import cut_combiners


@rule("TAL110", "miscompiled-combiner", Severity.ERROR)
def check(file: CheckedFile) -> Iterator[Report]:
    for trace in file.traces:
        for reduction, last, lost in cut_combiners(trace):
            yield Report(
                reduction,
                fault(
                    "cut-combiner",
                    "the back end keeps only the last operation of this combiner, and so reduces with a plain `{name}`",
                    name=last.name,
                ),
                help=words("apply the other operations to the tile first, and reduce it with a single one"),
                notes=[Note(lost[0], words("this is dropped"))],
                fix=_magnitudes_first(reduction, lost),
                chips=without_vector_integers(file),
            )


def _magnitudes_first(reduction: Op, lost: list[Op]) -> Remedy | None:
    site, spelling = reduction.site_of("input"), edits.spell(reduction, "abs")
    is_of_both = len(lost) == 2 and all(each.name == "abs" and each.operand.op is None for each in lost)
    is_argument = site is not None and site.span[:2] != reduction.site.span[:2]
    if not (site and spelling and is_of_both and is_argument):
        return None
    return edits.remedy(edits.wrap(site, f"{spelling}(", ")"), safe=False)
