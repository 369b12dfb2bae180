"""A kernel uses a spelling that Triton has deprecated.

## Why it matters

These compile, but each compilation prints a warning, and a later release is to refuse them:

- `tl.where` with a condition that is not boolean, in every release;
- `and` or `or` between tensors, from release 3.5.

Each is reported once for a file, with notes at its other places.

## Example

```python
@triton.jit
def keep(x_ptr, n, B: tl.constexpr):
    at = tl.arange(0, B)
    tl.store(x_ptr + at, tl.where(at % 2, 1.0, 0.0), mask=at < n)
```

## Use instead

```python
@triton.jit
def keep(x_ptr, n, B: tl.constexpr):
    at = tl.arange(0, B)
    tl.store(x_ptr + at, tl.where(at % 2 != 0, 1.0, 0.0), mask=at < n)
```
"""

from collections.abc import Iterator

from triton_ascend_lint.plugin import CheckedFile, Report, Severity, Value, fault, rule, words


@rule("TAL607", "deprecated-construct", Severity.HINT, once_per="file")
def check(file: CheckedFile) -> Iterator[Report]:
    for op in (op for op in file.ops("where") if op.args and _is_number(op.operand)):
        yield Report(
            op,
            fault("numeric-condition", "`tl.where` with a condition that is not boolean is deprecated"),
            help=words("compare the condition with 0"),
        )
    releases = [each for each in file.target.releases if each.deprecates_tensor_keywords]
    keywords = (op for op in file.ops("and", "or") if op.label == "keyword") if releases else ()
    for op in (op for op in keywords if any(each.is_tensor for each in op.inputs)):
        yield Report(
            op,
            fault("tensor-keyword", "`and` and `or` between tensors are deprecated"),
            help=words("write `&` or `|`, with each comparison in parentheses"),
            releases=releases,
        )


def _is_number(condition: Value) -> bool:
    """The dtype of a parameter is only a guess from its use."""
    is_computed = condition.op is not None and condition.op.name != "param" and not condition.constexpr
    return is_computed and bool(condition.types.stated) and "int1" not in condition.types.possible
