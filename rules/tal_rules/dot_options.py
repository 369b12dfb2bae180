"""`tl.dot` gets an option that Ascend rejects or ignores.

## Why it matters

Ascend has `"hf32"` where GPUs have tf32, and it applies only to fp32 operands.

| Option | What the compiler does | Severity |
|---|---|---|
| `allow_tf32=True` | Rejects it, although the guide says that it is mapped to hf32, as 3.2.2 and 3.6 do | error |
| `allow_tf32` together with `input_precision` | Rejects it | error |
| `input_precision="tf32"` | Rejects it in 3.2.0, and maps it to `"hf32"` later | error in 3.2.0 |
| `input_precision` other than `"ieee"` and `"hf32"` | Rejects it | error |
| `"hf32"` on operands that are not fp32 | Rejects it in 3.2.0, and ignores it later | warning; error in 3.2.0 |
| `out_dtype=tl.bfloat16` | Rejects it | error |
| `out_dtype=tl.float16` on bf16 or fp32 operands | Ignores it: the result is fp32 | warning |
| `max_num_imprecise_acc` | Ignores it | warning |

The rule is quiet on `allow_tf32=False`.

## Example

```python
@triton.jit
def square(a_ptr, out_ptr, B: tl.constexpr):
    at = tl.arange(0, B)[:, None] * B + tl.arange(0, B)[None, :]
    a = tl.load(a_ptr + at).to(tl.float32)
    tl.store(out_ptr + at, tl.dot(a, a, allow_tf32=True))
```

## Use instead

```python
@triton.jit
def square(a_ptr, out_ptr, B: tl.constexpr):
    at = tl.arange(0, B)[:, None] * B + tl.arange(0, B)[None, :]
    a = tl.load(a_ptr + at).to(tl.float32)
    tl.store(out_ptr + at, tl.dot(a, a, input_precision="hf32"))
```

## Fix safety

Removing `max_num_imprecise_acc` is safe. So is removing an option that cannot compile, which leaves full precision,
and moving `out_dtype=tl.bfloat16` into a cast of the result. Writing `"hf32"` for tf32 is unsafe, since the two round
differently. So is any fix inside a helper, whose other callers may pass other dtypes. An option whose value comes from
a parameter gets no fix.
"""

from collections.abc import Iterator

from triton_ascend_lint.plugin import (
    CheckedFile,
    Note,
    Op,
    Release,
    Remedy,
    Report,
    Severity,
    dtype_notes,
    edits,
    fault,
    launch_notes,
    rule,
    words,
)
from triton_ascend_lint.plugin.dtypes import INTEGERS


@rule("TAL206", "dot-options", Severity.ERROR, compile_failure=True)
def check(file: CheckedFile) -> Iterator[Report]:
    strict = [release for release in file.target.releases if not release.lenient_precision]
    for op in file.ops("dot"):
        yield from _precision(op, strict, [each for each in file.target.releases if not each.allow_tf32])
        yield from _out_dtype(op)
        if (limit := op.given("max_num_imprecise_acc")) and limit.is_given:
            yield Report(
                op,
                fault("imprecise-accumulation", "`max_num_imprecise_acc` has no effect on Ascend"),
                help=words("remove it"),
                fix=edits.remedy(edits.remove_keyword(op, "max_num_imprecise_acc"), safe=True),
                severity=Severity.WARNING,
                compile_failure=False,
            )


def _precision(op: Op, strict: list[Release], without_tf32: list[Release]) -> Iterator[Report]:
    precision, allowed = op.option("input_precision"), op.option("allow_tf32")
    operands = (op.args["input"], op.args["other"])
    narrow = next((each for each in operands if each.types.stated and "fp32" not in each.types.possible), None)
    advice = words('write `input_precision="hf32"` for fp32 operands, or leave the option out for full precision')
    if allowed is not None and precision is not None:
        fix = edits.remedy(edits.remove_keyword(op, "allow_tf32"), safe=True)
        message = fault("two-precisions", "`tl.dot` takes only one of `input_precision` and `allow_tf32`")
        yield Report(op, message, words("remove `allow_tf32`"), fix=fix)
    elif allowed:
        notes, fix = _passed(op, "allow_tf32"), _respelled(op, "allow_tf32")
        message = fault("rejected-precision", "Ascend rejects `allow_tf32=True`")
        # Where some release takes the option, removing it would change the precision there.
        fix = fix and fix._replace(safe=fix.safe and not any(each.allow_tf32 for each in op.trace.releases))
        yield Report(op, message, advice, notes, fix, releases=without_tf32, causes=["allow_tf32"])
    elif isinstance(precision, str) and precision.lower() not in ("ieee", "hf32"):
        notes, fix = _passed(op, "input_precision"), _respelled(op, "input_precision")
        releases = strict if precision == "tf32" else None
        message = fault("rejected-precision", 'Ascend rejects `input_precision="{precision}"`', precision=precision)
        yield Report(op, message, advice, notes, fix, releases=releases, causes=[precision])
    elif isinstance(precision, str) and precision.lower() == "hf32" and narrow:
        message = fault(
            "hf32-on-narrow",
            '`input_precision="hf32"` is only for fp32 operands, and these are {dtypes}',
            dtypes=narrow.types,
        )
        notes = [*_passed(op, "input_precision"), *dtype_notes(narrow)]
        # Another launch may pass fp32, for which the option matters.
        fix = (
            None
            if op.args["input_precision"].op
            else edits.remedy(edits.remove_keyword(op, "input_precision"), safe=False)
        )
        yield Report(op, message, words("remove the option"), notes, fix, Severity.WARNING, compile_failure=False)
        yield Report(op, message, words("remove the option"), notes, fix, releases=strict)


def _respelled(op: Op, name: str) -> Remedy | None:
    if op.args[name].op or name not in op.keywords:
        return None
    if op.option(name) in (True, "tf32") and op.operand.types.only == "fp32":
        return edits.remedy(edits.replace(op.keywords[name], 'input_precision="hf32"'), safe=False)
    return edits.remedy(edits.remove_keyword(op, name), safe=not op.calls and op.option(name) != "tf32")


def _out_dtype(op: Op) -> Iterator[Report]:
    asked, operand = op.given("out_dtype"), op.operand.types
    if asked is None or (dtype := asked.as_dtype) is None or operand.within(INTEGERS):
        return
    if "bf16" in dtype.stated:
        steps = (edits.remove_keyword(op, "out_dtype"), edits.cast(op, "bf16"))
        is_plain = dtype.only and not asked.op and not asked.is_dtype_of_value
        yield Report(
            op,
            fault("dot-gives-bf16", "`tl.dot` cannot give bf16"),
            help=words("leave `out_dtype` out, and cast the result with `.to(tl.bfloat16)`"),
            notes=_passed(op, "out_dtype"),
            fix=edits.remedy(*steps, safe=not op.calls) if is_plain and not op.given("acc") else None,
        )
    elif dtype.only == "fp16" and operand.within({"bf16", "fp32"}):
        yield Report(
            op,
            fault(
                "idle-out-dtype",
                "`out_dtype=tl.float16` has no effect on {dtypes} operands: the result is fp32",
                dtypes=operand,
            ),
            help=words("leave `out_dtype` out, and cast the result with `.to(tl.float16)`"),
            notes=dtype_notes(op.operand),
            severity=Severity.WARNING,
            compile_failure=False,
        )


def _passed(op: Op, name: str) -> list[Note]:
    source = op.args[name].op
    return launch_notes(op.trace, source.label) if source and source.name == "param" else []
