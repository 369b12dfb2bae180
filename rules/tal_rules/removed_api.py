"""A file works only in older releases of triton-ascend, and the project pins none.

## Why it matters

Without a pin, a new install gets the newest release, and a name that has since moved then fails at the first launch.
TAL602 reports such a name once a release is selected, or when the file works in no release. This rule covers the rest,
once for each name or keyword in a file.

It is quiet when `--release`, the config or a pin selects the releases, and on uses that `try`, `hasattr` or `getattr`
guards.

## Example

```python
@triton.jit
def first(x_ptr, out_ptr, B: tl.constexpr):
    x = tl.load(x_ptr + tl.arange(0, B))
    tl.store(out_ptr, tl.get_element(x, (0,)))
```

## Use instead

```python
@triton.jit
def first(x_ptr, out_ptr, B: tl.constexpr):
    x = tl.load(x_ptr + tl.arange(0, B))
    tl.store(out_ptr, tl.extra.cann.extension.get_element(x, (0,)))
```
"""

from collections.abc import Iterator

from triton_ascend_lint.plugin import CheckedFile, Gap, Report, Severity, fault, named_releases, rule, words


@rule("TAL606", "removed-api", Severity.HINT, once_per="file")
def check(file: CheckedFile) -> Iterator[Report]:
    releases = file.target.releases
    gaps = [] if file.target.release_chosen else file.gaps
    working = [each for each in releases if not any(each in gap.releases for gap in gaps)]
    first_uses: dict[object, Gap] = {}
    for gap in sorted(gaps, key=lambda each: each.site.span) if working else ():
        if releases[-1] in gap.releases and gap.site.path == file.path:
            # A fix may remove a keyword, and must not seem to cause the finding at the next one.
            first_uses.setdefault(gap.site if gap.keyword else (gap.trace and gap.trace.kernel_name, gap.name), gap)
    for gap in first_uses.values():
        yield Report(
            gap.site,
            fault(
                "removed-api",
                "{what} is gone from {releases}, and nothing pins an older one",
                what=gap.what,
                releases=named_releases(each.name for each in gap.releases),
            ),
            help=words("{advice}; or pin `triton-ascend`", advice=gap.advice(releases[-1])),
            kernel=gap.trace.kernel_name if gap.trace else None,
            causes=[str(gap.what)],
        )
