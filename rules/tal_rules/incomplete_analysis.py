"""A budget cut the analysis of a kernel short.

## Why it matters

tal bounds its work, so that no file can hang a hook or an editor. What lies past a bound is not checked, and the kernel
may have faults that tal would otherwise report. The message names the budget, and `docs/inference.md` lists them all.

## Example

```python
@triton.jit
def halve(x, TIMES: tl.constexpr):
    if TIMES > 0:
        x = halve(x * 0.5, TIMES - 1)
    return x


@triton.jit
def kernel(x_ptr):
    tl.store(x_ptr, halve(tl.load(x_ptr), 30))
```

## Use instead

```python
@triton.jit
def kernel(x_ptr):
    x = tl.load(x_ptr).to(tl.float32)
    for _ in tl.static_range(30):
        x = x * 0.5
    tl.store(x_ptr, x)
```
"""

from collections.abc import Iterator

from triton_ascend_lint.plugin import CheckedFile, Report, Severity, all_of, fault, rule, words


@rule("TAL003", "incomplete-analysis", Severity.HINT)
def check(file: CheckedFile) -> Iterator[Report]:
    for kernel in (each for each in file.kernels if each.cuts):
        budgets = all_of(words("{size} {unit}", size=f"{each.size:,}", unit=each.unit) for each in kernel.cuts)
        yield Report(
            kernel.site,
            fault(
                "cut",
                "`{name}` was only partly analysed: it is past the budget of {budgets}",
                name=kernel.name,
                budgets=budgets,
            ),
            help=words(
                "simplify the kernel or the code that launches it, or state its dtypes with `# tal: dtype[...]`"
            ),
            kernel=kernel.name,
        )
