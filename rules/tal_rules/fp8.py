"""A kernel uses fp8 on a chip that lacks it, or computes in fp8.

## Why it matters

A2 and A3 have no fp8 at all. 910_95 can load, store and convert it, and feed it to `tl.dot_scaled`, from release 3.2.1
on; it cannot do arithmetic in fp8, nor take it as the input of `tl.dot`. Release 3.2.0 rejects fp8 on every chip.

With all chips selected, a conversion is a warning, since it works on one of them: `--chip 910_95` silences it. The rule
is quiet on dtype tests, and on branches that only fp8 input takes. A launch for which fp8 is one option among
others gets a hint. The places where fp8 enters one kernel are shown as one finding.

## Example

```python
@triton.jit
def product(a_ptr, b_ptr, out_ptr, B: tl.constexpr):
    at = tl.arange(0, B)[:, None] * B + tl.arange(0, B)[None, :]
    a = tl.load(a_ptr + at).to(tl.float8e4nv)
    b = tl.load(b_ptr + at).to(tl.float8e4nv)
    tl.store(out_ptr + at, tl.dot(a, b))
```

## Use instead

```python
@triton.jit
def product(a_ptr, b_ptr, out_ptr, B: tl.constexpr):
    at = tl.arange(0, B)[:, None] * B + tl.arange(0, B)[None, :]
    a = tl.load(a_ptr + at).to(tl.bfloat16)
    b = tl.load(b_ptr + at).to(tl.bfloat16)
    tl.store(out_ptr + at, tl.dot(a, b))
```

## Fix safety

The fix casts the fp8 operands of `tl.dot` to bf16, which holds them exactly. It is unsafe, because the tiles double in
size.
"""

from collections.abc import Iterator

from tal_rules._entries import entries
from tal_rules._fp8_support import lacking_fp8
from triton_ascend_lint.plugin import CheckedFile, Op, Report, Severity, Trait, dtype_notes, edits, fault, rule, words
from triton_ascend_lint.plugin.dtypes import FP8


@rule("TAL204", "fp8", Severity.ERROR, compile_failure=True)
def check(file: CheckedFile) -> Iterator[Report]:
    found = list(entries(file, FP8))
    chips, releases = lacking_fp8(file.target)
    for entry in found:
        yield Report(
            entry.op,
            fault("fp8", "{subject}, but fp8 is not supported", subject=entry.subject),
            help=words("use bf16, fp16 or int8; or select `--chip 910_95` and release 3.2.1 or later"),
            notes=entry.notes,
            severity=Severity.HINT if entry.is_optional else None,
            chips=chips,
            releases=releases,
            causes=["fp8"],
        )
    for trace in dict.fromkeys(entry.op.trace for entry in found if not entry.is_optional):
        for op in trace.ops:
            if op.name == "dot":
                yield from _dot(op)
            elif _computes(op) and not any(each.op and _computes(each.op) for each in op.inputs):
                yield Report(
                    op,
                    fault("fp8-arithmetic", "no Ascend chip does arithmetic in fp8"),
                    help=words("convert the operands first, with `.to(tl.float32)`"),
                    notes=dtype_notes(op.result, FP8),
                )


def _computes(op: Op) -> bool:
    result = op.result
    takes_fp8 = any(each.types.stated & FP8 and not each.pointer for each in op.inputs)
    moves = op.is_a(Trait.PASSES_ON, Trait.CREATES, Trait.RECORDS, "load")
    return not moves and takes_fp8 and bool(result.types.stated & FP8) and not result.pointer


def _dot(op: Op) -> Iterator[Report]:
    names = [name for name in ("input", "other") if op.args[name].types.stated & FP8]
    if names:
        is_only_fp8 = all(op.args[name].types.within(FP8 | {"bf16"}) for name in ("input", "other"))
        casts = [edits.cast(op, "bf16", op.site_of(name)) for name in names]
        yield Report(
            op,
            fault("fp8-dot", "`tl.dot` takes no fp8 input on Ascend"),
            help=words("convert the operands with `.to(tl.bfloat16)`, or use `tl.dot_scaled` on 910_95"),
            notes=[note for name in names for note in dtype_notes(op.args[name], FP8)],
            fix=edits.remedy(*casts, safe=False) if is_only_fp8 else None,
        )
