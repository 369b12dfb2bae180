"""A bf16 value goes into a libdevice function that refuses it.

## Why it matters

Most libdevice functions have no bf16 form, and the kernel then does not compile. The sources disagree about which, so
a function is reported when the guide or any selected release refuses it, and the message says who does:

- The guide names `acos`, `asin`, `sinh`, `cosh`, `acosh`, `asinh`, `atanh`, `atan2` and `hypot`.
- 3.2.0 compiles most of those, but refuses `asin`, `atan`, `tan`, `tanh`, `log1p`, `log10`, `erfinv`, `gamma`,
  `lgamma`, `cyl_bessel_i0`, `ilogb`, `ldexp`, `relu`, `reciprocal`, `round`, `trunc`, `nearbyint`, `signbit` and
  `copysign`, also through `tl.math`.
- 3.2.1, 3.5 and 3.6, on the SIMT path of 910_95, refuse the guide's without `asin`, and `expm1` and `cyl_bessel_i0`.

Where the caller picks the dtype and nothing rules bf16 out, the finding is a hint.

## Example

```python
from triton.language.extra.ascend import libdevice


@triton.jit
def angles(x_ptr, out_ptr, B: tl.constexpr):
    at = tl.arange(0, B)
    x = tl.load(x_ptr + at).to(tl.bfloat16)
    tl.store(out_ptr + at, libdevice.asin(x))
```

## Use instead

```python
from triton.language.extra.ascend import libdevice


@triton.jit
def angles(x_ptr, out_ptr, B: tl.constexpr):
    at = tl.arange(0, B)
    x = tl.load(x_ptr + at).to(tl.float32)
    tl.store(out_ptr + at, libdevice.asin(x))
```

## Fix safety

The fix casts the arguments to fp32, so the result is fp32 too. It is safe unless that result reaches something that
needs the narrow dtype, such as `tl.dot` or a loop-carried variable, or the call is inside a helper. For a function
of two arguments it may also widen them where they are made, which is unsafe.
"""

from collections.abc import Iterator

from triton_ascend_lint.plugin import (
    CheckedFile,
    Op,
    Remedy,
    Report,
    Severity,
    Trait,
    all_of,
    dtype_notes,
    edits,
    fault,
    listed,
    rule,
    words,
)
from triton_ascend_lint.plugin.queries import refusing_bf16


@rule("TAL208", "libdevice-bf16", Severity.WARNING, compile_failure=True)
def check(file: CheckedFile) -> Iterator[Report]:
    for op in file.ops(Trait.COMPUTES, "signbit"):
        narrow = {name: value for name, value in op.args.items() if "bf16" in value.types.possible}
        if narrow and op.api and (sources := refusing_bf16(op.api, file.target.releases)):
            value = max(narrow.values(), key=lambda each: "bf16" in each.types.stated)
            is_stated = "bf16" in value.types.stated
            who = all_of(words("the guide") if each == "the guide" else each for each in sources)
            message = fault("refuses-bf16", "`{name}` does not take bf16, according to {who}", name=op.name, who=who)
            if not is_stated:
                names = listed(sorted(value.types.callers))
                message = fault("refuses-bf16", "{refusal}, and {names} may point to it", refusal=message, names=names)
            yield Report(
                op,
                message,
                help=words("cast the argument with `.to(tl.float32)`"),
                notes=dtype_notes(value, {"bf16"}),
                fix=_widened(file, op, list(narrow)),
                severity=Severity.WARNING if is_stated else Severity.HINT,
            )


def _widened(file: CheckedFile, op: Op, names: list[str]) -> Remedy | None:
    fixes = [edits.widen_argument(file, op, name, "fp32") for name in names]
    return edits.remedy(*(fix and fix.changes for fix in fixes), safe=all(fix and fix.safe for fix in fixes))
