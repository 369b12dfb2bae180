"""A name, module or keyword is missing from the selected release of triton-ascend.

## Why it matters

The Ascend extensions have moved, and code written for one release fails on another, at import or at the first launch:

| | 3.2.0 | 3.2.1 and later |
|---|---|---|
| `insert_slice`, `extract_slice`, `get_element`, `compile_hint`, ... | `tl` | `tl.extra.cann.extension` |
| libdevice | `tl.extra.ascend.libdevice` | `tl.extra.cann.libdevice` |
| `overflow_mode=` | `tl.cast` | `tl.extra.cann.extension.cast`; before 3.6 also `.to` |
| `care_padding=` | `tl.load` | `tl.load`, but not in 3.6 |

In 3.2.0 the functions of the generic `tl.extra.libdevice` can be imported but return nothing. Only 3.6 honours
`tl.sum(dtype=)`: 3.2 rejects it, and 3.5 accepts and ignores it, so the sum is not widened.

The release comes from `--release`, the config, or the project's pinned `triton-ascend`. With none of these, a file is
reported only if it works in no release, and then against the release that it is closest to. The rule is quiet on
imports and uses that `try`, `hasattr` or `getattr` guards, and on names that the file itself assigns to `tl`.

## Example

```python
@triton.jit
def total(x_ptr, out_ptr, B: tl.constexpr):
    x = tl.load(x_ptr + tl.arange(0, B))
    tl.store(out_ptr, tl.sum(x, 0, dtype=tl.float32))
```

## Use instead

```python
@triton.jit
def total(x_ptr, out_ptr, B: tl.constexpr):
    x = tl.load(x_ptr + tl.arange(0, B))
    tl.store(out_ptr, tl.sum(x.to(tl.float32), 0))
```

## Fix safety

A name or import is respelt when every selected release has the new spelling. That is safe if a release was selected.
So are removing `care_padding=` and moving `overflow_mode=` to the cast that takes it. Turning `dtype=` into a cast of
the operand is unsafe, because it changes the result in 3.5.
"""

from collections.abc import Iterator

from triton_ascend_lint.plugin import (
    CheckedFile,
    Gap,
    Release,
    Report,
    Severity,
    edits,
    fault,
    named_releases,
    rule,
    words,
)
from triton_ascend_lint.plugin.queries import lacks_keyword


@rule("TAL602", "unavailable-api", Severity.ERROR, compile_failure=True)
def check(file: CheckedFile) -> Iterator[Report]:
    gaps, selected = file.gaps, file.target.releases
    if file.target.release_chosen:
        yield from (_report(file, gap, selected) for gap in gaps)
    else:
        closest = min(reversed(selected), key=lambda release: sum(release in gap.releases for gap in gaps))
        yield from (_report(file, gap, (closest,)) for gap in gaps if closest in gap.releases)
    for op in file.ops("sum"):
        if (operand := op.site_of("input")) and (dtype := op.site_of("dtype")):
            before, after = ("", "") if operand.text.isidentifier() else ("(", ")")
            cast = edits.wrap(operand, before, f"{after}.to({dtype.text})") if op.given("dtype") else []
            fix = edits.remedy(cast, edits.remove_keyword(op, "dtype"), safe=False)
            advice = words("cast the operand instead: `tl.sum(x.to(tl.float32), ...)`")
            rejecting = [each for each in selected if lacks_keyword("triton.language.sum", "dtype", each)]
            yield Report(op, fault("sum-dtype", "`tl.sum` rejects `dtype=`"), advice, fix=fix, releases=rejecting)
            message, ignoring = (
                fault("idle-sum-dtype", "`tl.sum` ignores `dtype=`"),
                [each for each in selected if each.sum_ignores_dtype],
            )
            yield Report(op, message, advice, fix=fix, releases=ignoring, compile_failure=False)


def _report(file: CheckedFile, gap: Gap, wanted: tuple[Release, ...]) -> Report:
    """`wanted` are the releases in which the file should work."""
    is_chosen, lacking = file.target.release_chosen, [each for each in wanted if each in gap.releases]
    if len(gap.releases) == len(file.target.releases) and not is_chosen:
        message = fault("unavailable", "no shipped release of triton-ascend has {what}", what=gap.what)
    elif not is_chosen:
        message = fault(
            "unavailable",
            "release {release} lacks {what}, and no other release has all that this file uses",
            release=wanted[0].name,
            what=gap.what,
        )
    elif len(lacking) == len(wanted):
        message = fault("unavailable", "release {release} lacks {what}", release=lacking[0].name, what=gap.what)
        if len(lacking) > 1:
            message = fault(
                "unavailable",
                "{releases} lack {what}",
                releases=named_releases(each.name for each in lacking),
                what=gap.what,
            )
    else:
        message = fault("unavailable", "{what} is not available", what=gap.what)
    return Report(
        gap.op or gap.site,
        message,
        help=gap.advice(lacking[-1]),
        fix=edits.respelled(file, gap, wanted),
        kernel=gap.trace.kernel_name if gap.trace else None,
        releases=lacking if is_chosen else None,
        causes=[gap.what] if gap.trace else [],
    )
