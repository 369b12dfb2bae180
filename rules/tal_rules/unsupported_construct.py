"""A kernel uses Python or Triton that the compiler rejects.

## Why it matters

A kernel looks like Python, but only part of the language compiles, and the error comes at the first launch on the
device:

| Construct | Write instead |
|---|---|
| `break` or `continue`; `return` in a loop other than `tl.static_range` | An `if` around the rest, or a `while` |
| `1 < c < n`, on `constexpr` values too | `(1 < c) & (c < n)` |
| `a and b and c`, on `constexpr` values too; accepted from 3.5 on | `(a and b) and c` |
| `x[0]`, `x[2:4]` or `x[0] = y` on a tensor | A load, `tl.where`, or the slice extensions |
| A variable whose dtype or shape changes in a loop or a run-time branch | The final type from the start |
| `other=` without `mask=` | A mask, or no `other=` |
| `mask=` or `other=` with a block pointer; `boundary_check=` without one | The options of that kind of pointer |
| A tensor of integers cast to pointers | One scalar cast to a pointer, plus offsets |
| `tl.arange` or `tl.static_range` with a bound that is no `constexpr` | A `constexpr` block size and a mask |
| `x ** y` on a run-time value | `x * x`, or libdevice's `pow` |
| A store through a block pointer of a value of another dtype | A cast of the value |
| A dtype that is called, as in `tl.float32(0)` | `tl.cast` or `tl.full` |
| `a = b = 0`; `a in (b, c)` | Two assignments; `==` |
| Methods such as `x.sum(0)` and `x.max(0)`; accepted from 3.5 on | `tl.sum(x, 0)` |
| `if` on a tensor; `while` on an integer; `a @ b` | `tl.where`; a comparison; `tl.dot` |
| `try`, `import`, `lambda`, a dict, or a `for` over a tuple | The same on the host; `tl.static_range` |
| Two sides of a run-time `a if c else b`, or two `return`s, of different types | A cast, or `tl.full` |
| A `constexpr` name that is defined twice, or that holds a run-time value | Another name, or no annotation |
| Up to 3.2.2, an item of a tuple that has a name; from 3.5 on, more names than values | One name for each value |
| Up to 3.2.2, a plain Python number before a constant, as in `float("inf") * -1` | A name with `: tl.constexpr` |
| Up to 3.2.1, `tl.cdiv(A, B) + 1` or `tl.static_range(tl.cdiv(A, B))` of constants | The same |
| In 3.2.0, a tensor descriptor that the host makes | `tl.make_block_ptr` |
| In SIMT-only mode, from 3.2.1 on, a `tl.arange` whose length is no power of two | The next power of two, and a mask |

These pass the front end, and fail or crash in a later stage. They were seen with 3.2.0, and are reported for it alone:

| Construct | Write instead |
|---|---|
| A pointer that `if`, a conditional expression or `tl.where` chooses at run time | A choice of the offset |
| `tl.reduce` of several tensors, other than as an argmin or argmax | One reduction for each |
| A combiner of `tl.reduce` that ends in `where`, `-`, `/`, `log` or `sqrt` | `tl.sum`, `tl.max` and `tl.min` |
| A helper that returns under a run-time test, unless it just picks a scalar, outside any block | One `return` |
| An atomic add of a `tl.dot` that another `tl.dot` feeds | A store to a buffer of its own |
| The result of a scalar atomic, used only in an address | An atomic on a tensor of one lane |
| An access that starts at a constant negative offset, even under a mask | Clamped offsets |

What follows `if FLAG: return` is compiled, and so are both sides of a run-time branch. Up to 3.2.2 a constant does not
cut `and` or `or` short. The rule is quiet in a branch that `constexpr` values rule out, on tuples and shapes, and on a
type change that depends on what a caller picks.

## Example

```python
@triton.jit
def total(x_ptr, out_ptr, n):
    result = 0.0
    for i in range(n):
        x = tl.load(x_ptr + i).to(tl.float32)
        if x < 0:
            continue
        result += x
    tl.store(out_ptr, result)
```

## Use instead

```python
@triton.jit
def total(x_ptr, out_ptr, n):
    result = 0.0
    for i in range(n):
        x = tl.load(x_ptr + i).to(tl.float32)
        if x >= 0:
            result += x
    tl.store(out_ptr, result)
```

## Fix safety

Parentheses in a chain of `and` or `or` are safe, and so are splitting a comparison whose middle is a name, and writing
a method as a function. Removing an `other=` that has no mask is unsafe, since it may be the mask that is missing.
"""

from collections.abc import Iterator

from tal_rules._dots import first_accumulator
from tal_rules._rejected_syntax import rejected_syntax
from tal_rules._rejected_types import rejected_types
from tal_rules._rejections import reports_on
from triton_ascend_lint.plugin import CheckedFile, Op, Report, Severity, rule
from triton_ascend_lint.plugin.queries import Ground


@rule("TAL601", "unsupported-construct", Severity.ERROR, compile_failure=True)
def check(file: CheckedFile) -> Iterator[Report]:
    yield from rejected_syntax(file)
    yield from rejected_types(file)
    yield from (each for each in reports_on(file, Ground.CONSTRUCT) if not _is_about_an_accumulator(each.at))


def _is_about_an_accumulator(op: object) -> bool:
    """TAL205 reports the dtype of the `acc` of a `tl.dot`."""
    if not isinstance(op, Op) or op.name != "retype":
        return False
    before, dot = op.args["before"], op.args["after"].op
    return dot is not None and dot.name == "dot" and first_accumulator(dot) is before
