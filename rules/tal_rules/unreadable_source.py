"""A file with kernels cannot be decoded or parsed, or is past a limit.

## Why it matters

tal cannot vouch for code that it has not read, so such a file never looks clean. The other files are still
checked. A broken file with no sign of a kernel is left to other tools. `docs/inference.md` lists the limits.

## Example

```python
@triton.jit
def kernel(x_ptr:
    tl.store(x_ptr, 1.0)
```

## Use instead

```python
@triton.jit
def kernel(x_ptr):
    tl.store(x_ptr, 1.0)
```
"""

from collections.abc import Iterator

from triton_ascend_lint.plugin import CheckedFile, Report, Severity, rule, words


@rule("TAL001", "unreadable-source", Severity.ERROR)
def check(file: CheckedFile) -> Iterator[Report]:
    for span, reason in file.unreadable:
        yield Report(
            span, reason, help=words("mend this, or split or exclude the file; until then its kernels go unchecked")
        )
