"""An access has no mask on an index that the kernel shows can run past its end.

## Why it matters

The last tile of an axis is usually partial. A store without a mask then overwrites the next row or another tensor,
and a load reads them; tests whose sizes fill the block show neither.

Many accesses rightly have no mask, so tal needs evidence from the kernel, of one of four kinds:

- The same index is bounded at another access, or by a mask that is computed and never used.
- The access covers one step of a `for` or a `while`, and nothing shows that the step divides the range. This is a hint
  when the range is a constant, a product that no launch shows, or an inner axis that is no sequence or vocabulary,
  that no mask bounds and that is walked in steps of at most 256, since such sizes are usually chosen to divide.
- A block pointer is checked only along an axis that its block spans whole, and not along the one that it moves on.
- A store takes its addresses from a masked load, so that every padded lane writes to element 0.

tal stays quiet when the sizes are known to divide: from constants, a launch, an assertion, a branch, each autotune
config, or a search among the divisors on the host. A length that the kernel loads counts as dividing when the host
rounds it to the tile, or shows that the buffer holds whole tiles. So does an asserted power of two that is no smaller
than the tile. tal is also quiet on an index that is wrapped with `%` or clamped, on a buffer whose rows are padded to
the tile, on the fast side of a branch whose other side has the mask, and on an access that TAL302 reports.
A grid of `cdiv(n, B)` programs is not evidence, nor is a mask `i < k` on a buffer whose element `k` the kernel reads.
In a kernel whose autotune configs are pruned it gives only hints, since the pruning may keep the blocks that divide.

Where nothing shows a partial tile, the finding is a hint that only `tal status` lists, unless the rule is selected:

- The tiles are counted with `//`, from a size that tal cannot relate to the bound.
- The only bound is a `boundary_check`, and the count of tiles is a parameter that no launch shows.
- The sizes divide in each launch that tal sees, though there may be others, and the evidence is a `boundary_check` or
  would give a hint.
- A loop covers a number of other tiles, and the size of neither tile is known.
- In a loop, both sides of a branch mask the access, and only the other side masks the axis that the loop walks.

## Example

```python
@triton.jit
def double(x_ptr, out_ptr, n, B: tl.constexpr):
    at = tl.program_id(0) * B + tl.arange(0, B)
    x = tl.load(x_ptr + at, mask=at < n)
    tl.store(out_ptr + at, x * 2)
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

The fix copies the mask of the other access, where its names still mean the same. It is unsafe: the buffer may be padded
on purpose, and its tail would no longer be written.
"""

from collections.abc import Iterator

from tal_rules._padding import called
from triton_ascend_lint.plugin import CheckedFile, Note, Report, Severity, edits, fault, rule, words
from triton_ascend_lint.plugin.padding import skips_padding, undefined_uses
from triton_ascend_lint.plugin.queries import overruns


@rule("TAL307", "missing-mask", Severity.WARNING)
def check(file: CheckedFile) -> Iterator[Report]:
    launched = {trace.kernel for trace in file.traces if trace.launch and not trace.launch.incidental}
    for trace in file.traces:
        # The launches that tal sees tell more of those that it does not than weak evidence does.
        is_unseen = trace.launch is None and trace.kernel in launched
        found = list(overruns(trace))
        undefined = undefined_uses(trace) if found else {}
        covered = {use.op for load, uses in undefined.items() if skips_padding(load) for use in uses}
        for access, evidence, bound, may_divide, is_doubtful in found:
            if access in covered:
                continue
            if evidence is access:
                yield Report(
                    access,
                    fault("missing-mask", "this {op} checks the boundary of the wrong axis", op=called(access)),
                    help=words("list in `boundary_check` the axis that the block moves along"),
                    severity=Severity.HINT if may_divide else None,
                )
                continue
            if evidence.name == "loop":
                message = fault(
                    "missing-mask", "this {op} has no mask for the last step of its loop", op=called(access)
                )
                note = words("nothing shows that the step divides the range")
            else:
                message = fault(
                    "missing-mask", "this {op} has no mask on an index that is bounded elsewhere", op=called(access)
                )
                note = words("the same index is bounded here")
            is_doubt = is_doubtful or (is_unseen and (may_divide or evidence.given("boundary_check") is not None))
            yield Report(
                access,
                message,
                help=words("mask the access, or show that the sizes divide with `tl.static_assert` or an `assert`"),
                notes=[Note(evidence.site_of("mask") or evidence, note)],
                fix=edits.remedy(edits.copy_mask(access, evidence, bound), safe=False),
                causes=[evidence.site.text],
                severity=Severity.HINT if may_divide or is_doubt else None,
                is_doubtful=is_doubt,
            )
