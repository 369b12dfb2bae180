"""An operation gets a dtype or a kind of value that it does not take.

## Why it matters

Triton converts less than torch does, and the compiler stops at the first operand that it cannot take:

| Slip | Example |
|---|---|
| An integer or a mask in a math function | `tl.sqrt(n)` |
| A float where integers are needed | `x & 1`, `x // 2`, `ptr + i / 2`, `range(n / 2)` |
| A pointer as a number, or a number as a pointer | `ptr * 2`, `tl.load(offsets)` |
| A mask that is not boolean | `mask=tl.load(flags + at)` |
| A run-time value where a `constexpr` is needed | `tl.zeros((n,), tl.float32)` |
| A `constexpr` or None as a tensor | `BLOCK.to(tl.float32)`, `bias + at` where a launch passes None |
| Signed and unsigned operands of `/`, `//` or `%`; a literal that does not fit | `int8_values + 300`, from 3.5 on |
| In 3.2.0, a constant on the left of `&`, `^` or a bitwise or | `1 & at` |
| In 3.2.0, the maximum or minimum of masks | `tl.max(x > 0, 0)` |
| An option with a wrong value; an argument too few or too many | `sem="loose"`, `tl.argmax(x)` |

Up to 3.5 the math functions take fp16 and bf16. Release 3.6 takes only fp32, and fp16 too in `tl.exp` and `tl.sigmoid`,
so a kernel that applies one to loaded 16-bit data stops compiling there. `min(A, B)` of two constants is a run-time
scalar up to 3.5, and `tl.cdiv(A, B)` is one in 3.2.2 and 3.6.

An error never rests on a dtype that tal guessed. A math function gets a warning where the caller picks the dtype and an
ordinary one fails. For 16-bit floats that is only reported once a release is selected or pinned.

## Example

```python
@triton.jit
def roots(x_ptr, B: tl.constexpr):
    at = tl.arange(0, B)
    tl.store(x_ptr + at, tl.sqrt(at))
```

## Use instead

```python
@triton.jit
def roots(x_ptr, B: tl.constexpr):
    at = tl.arange(0, B)
    tl.store(x_ptr + at, tl.sqrt(at.to(tl.float32)))
```

## Fix safety

For 16-bit floats the fix computes in fp32 and casts the result back, so that no other value changes its dtype. That is
safe outside a helper, once a release is selected. Where the dtype cannot be named, the result stays fp32, which is safe
as far as TAL101's fix is. An integer is cast to fp32, which is unsafe, since it is exact only up to 2**24. So are
the casts of a float to int32 and of an integer to a mask.
"""

from collections.abc import Iterator

from tal_rules._rejections import reports_on
from triton_ascend_lint.plugin import (
    CheckedFile,
    Op,
    Remedy,
    Report,
    Severity,
    Trait,
    dtype_notes,
    edits,
    either,
    fault,
    listed,
    rule,
    words,
)
from triton_ascend_lint.plugin.dtypes import FLOATS, HALVES
from triton_ascend_lint.plugin.queries import Ground, compiled_ops, refusals


@rule("TAL210", "operand-type", Severity.ERROR, compile_failure=True)
def check(file: CheckedFile) -> Iterator[Report]:
    yield from reports_on(file, Ground.TYPE)
    for op in compiled_ops(file.traces, Trait.MATH, Trait.ROUNDS, "div_rn", "umulhi"):
        found = list(refusals(op))
        for each in found:
            if (
                not each.is_certain
                and not file.target.release_chosen
                and "fp32" in each.accepted
                and HALVES.issuperset(each.dtypes)
            ):
                continue
            value, accepted, given = op.args[each.argument], either(each.accepted), either(each.dtypes)
            problem = fault(
                "refused-dtype", "`{name}` takes {accepted}, not {given}", name=op.name, accepted=accepted, given=given
            )
            if value.types.callers:
                problem = fault(
                    "refused-dtype",
                    "{refusal}, which {names} may point to",
                    refusal=problem,
                    names=listed(sorted(value.types.callers)),
                )
            wanted = "float32" if "fp32" in each.accepted else "int32"
            names = list(dict.fromkeys(other.argument for other in found))
            yield Report(
                op,
                problem,
                help=words("cast the argument with `.to(tl.{dtype})`", dtype=wanted),
                notes=dtype_notes(value, each.dtypes),
                fix=_in_fp32(file, op, names) if wanted == "float32" else None,
                severity=None if each.is_certain else Severity.WARNING,
                releases=each.releases,
            )


def _in_fp32(file: CheckedFile, op: Op, names: list[str]) -> Remedy | None:
    if all(op.args[name].types.within(FLOATS) for name in names):
        fix = edits.compute_in_fp32(file, op, names)
        return fix and fix._replace(safe=fix.safe and file.target.release_chosen)
    return edits.remedy(*(op.site_of(name) and edits.cast(op, "fp32", op.site_of(name)) for name in names), safe=False)
