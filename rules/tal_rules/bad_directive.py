"""A `# tal:` comment is malformed, names something unknown, suppresses nothing, or is contradicted by the code.

## Why it matters

A misspelt suppression does nothing, a stale one hides the next real fault, and a wrong `dtype[...]` declaration
makes every finding in its kernel wrong. A suppression of a rule that is not selected is not judged. A size from the
config or from `--size` that the code contradicts is reported where it does so.

## Example

```python
# tal: dtype[x_prt=fp32]
@triton.jit
def total(x_ptr, out_ptr, B: tl.constexpr):
    tl.store(out_ptr, tl.sum(tl.load(x_ptr + tl.arange(0, B)), 0))
```

## Use instead

```python
# tal: dtype[x_ptr=fp32]
@triton.jit
def total(x_ptr, out_ptr, B: tl.constexpr):
    tl.store(out_ptr, tl.sum(tl.load(x_ptr + tl.arange(0, B)), 0))
```
"""

from collections.abc import Iterator

from triton_ascend_lint.plugin import CheckedFile, Report, Severity, rule, words


@rule("TAL002", "bad-directive", Severity.WARNING)
def check(file: CheckedFile) -> Iterator[Report]:
    for span, problem, notes in file.directive_problems():
        yield Report(span, problem, help=words("correct what is stated, or remove it"), notes=notes)
