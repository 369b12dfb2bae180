"""`tl.dot_scaled` gets a format or a scale that the chip does not take.

## Why it matters

No Ascend chip takes fp4 (`"e2m1"`), and only 910_95 takes fp8 (`"e4m3"`, `"e5m2"`), from release 3.2.1 on. The guide
gives `tl.dot_scaled` to 910_95 alone, but the compiler takes `"fp16"` and `"bf16"` on every chip, so those are not
reported.

Scales are int8 on Ascend, where GPUs use uint8. Release 3.2.0 rejects uint8 scales; later ones accept them, although
the guide does not.

## Example

```python
@triton.jit
def product(a_ptr, scale_ptr, out_ptr):
    at = tl.arange(0, 32)[:, None] * 32 + tl.arange(0, 32)[None, :]
    a = tl.load(a_ptr + at).to(tl.bfloat16)
    scale = tl.load(scale_ptr + tl.arange(0, 32)[:, None]).to(tl.int8)
    tl.store(out_ptr + at, tl.dot_scaled(a, scale, "e2m1", a, None, "bf16"))
```

## Use instead

```python
@triton.jit
def product(a_ptr, scale_ptr, out_ptr):
    at = tl.arange(0, 32)[:, None] * 32 + tl.arange(0, 32)[None, :]
    a = tl.load(a_ptr + at).to(tl.bfloat16)
    scale = tl.load(scale_ptr + tl.arange(0, 32)[:, None]).to(tl.int8)
    tl.store(out_ptr + at, tl.dot_scaled(a, scale, "bf16", a, None, "bf16"))
```
"""

from collections.abc import Iterator

from tal_rules._fp8_support import lacking_fp8
from triton_ascend_lint.plugin import CheckedFile, Report, Severity, dtype_notes, fault, rule, words


@rule("TAL207", "dot-scaled", Severity.ERROR, compile_failure=True)
def check(file: CheckedFile) -> Iterator[Report]:
    chips, releases = lacking_fp8(file.target)
    signed_only = [release for release in file.target.releases if not release.unsigned_scales]
    for op in file.ops("dot_scaled"):
        for side in ("lhs", "rhs"):
            name = op.option(f"{side}_format")
            if name in ("e4m3", "e5m2"):
                message = fault("scaled-fp8-format", '`tl.dot_scaled` does not take the fp8 format "{name}"', name=name)
                advice = words("convert the operands to bf16; or select `--chip 910_95` and release 3.2.1 or later")
                yield Report(op, message, advice, chips=chips, releases=releases)
            elif isinstance(name, str) and name not in ("fp16", "bf16"):
                message = (
                    fault("scaled-format", 'no Ascend chip takes the fp4 format "{name}" in `tl.dot_scaled`', name=name)
                    if name == "e2m1"
                    else fault(
                        "scaled-format", 'no Ascend chip takes the format "{name}" in `tl.dot_scaled`', name=name
                    )
                )
                yield Report(op, message, help=words('unpack the operand, and use "bf16" or "fp16"'))
            if (scale := op.given(f"{side}_scale")) and "uint8" in scale.types.stated:
                message = fault("unsigned-scales", "the scales of `tl.dot_scaled` are int8 on Ascend, not uint8")
                advice = words("pass the scales as int8, and check their bias against a reference")
                notes = dtype_notes(scale, {"uint8"})
                yield Report(op, message, advice, notes, severity=Severity.WARNING)
                yield Report(op, message, advice, notes, releases=signed_only)
