"""`tl.dot` gets operands of unequal or unsupported dtypes, or an accumulator of the wrong one.

## Why it matters

`tl.dot` converts nothing. Both operands must be int8, fp16, bf16 or fp32, and the same, and `acc` must have the dtype
of the result. Anything else does not compile. The usual slip is an fp32 softmax multiplied by fp16 values.

The result is fp32 for floats. For int8 it is int32, although the guide speaks of an fp32 accumulator. The guide rules
out an fp16 `acc`; the compiler accepts one together with `out_dtype=tl.float16`, so that case is a warning.
From 3.5 on, `acc` must also have the dtype `out_dtype`, so an int32 one needs `out_dtype=tl.int32`.

The rule is quiet where the caller picks the dtype of an operand.

## Example

```python
@triton.jit
def weigh(p_ptr, v_ptr, out_ptr, B: tl.constexpr):
    at = tl.arange(0, B)[:, None] * B + tl.arange(0, B)[None, :]
    p = tl.exp(tl.load(p_ptr + at).to(tl.float32))
    v = tl.load(v_ptr + at).to(tl.bfloat16)
    tl.store(out_ptr + at, tl.dot(p, v))
```

## Use instead

```python
@triton.jit
def weigh(p_ptr, v_ptr, out_ptr, B: tl.constexpr):
    at = tl.arange(0, B)[:, None] * B + tl.arange(0, B)[None, :]
    p = tl.exp(tl.load(p_ptr + at).to(tl.float32))
    v = tl.load(v_ptr + at).to(tl.bfloat16)
    tl.store(out_ptr + at, tl.dot(p.to(v.dtype), v))
```

## Fix safety

Where fp32 meets a 16-bit float, the fix casts the fp32 operand down. It is unsafe, because that rounds; widening the
other operand is exact but slower. Adding `out_dtype=tl.int32` is safe outside a helper.
"""

from collections.abc import Iterator

from tal_rules._dots import first_accumulator
from triton_ascend_lint.plugin import (
    CheckedFile,
    Op,
    Report,
    Severity,
    Value,
    dtype_notes,
    edits,
    either,
    fault,
    rule,
    words,
)
from triton_ascend_lint.plugin.dtypes import FP8, HALVES, UNSUPPORTED, in_order
from triton_ascend_lint.plugin.queries import compiled_ops, differing_types, origins, stated_dtype

_OPERAND_DTYPES = frozenset({"int8", "fp16", "bf16", "fp32"})


@rule("TAL205", "dot-operands", Severity.ERROR, compile_failure=True)
def check(file: CheckedFile) -> Iterator[Report]:
    for op in compiled_ops(file.traces, "dot"):
        a, b = op.args["input"], op.args["other"]
        # These dtypes have rules of their own.
        if not (a.types.stated | b.types.stated) & (FP8 | UNSUPPORTED):
            report = _unsupported(op, a) or _unsupported(op, b) or _unequal(op, a, b) or _accumulator(op)
            yield from [report] if report else ()


def _unsupported(op: Op, operand: Value) -> Report | None:
    dtype = stated_dtype(operand) if operand.types.stated - _OPERAND_DTYPES else None
    if dtype is None:
        return None
    return Report(
        op,
        fault("dot-operand-dtype", "`tl.dot` takes int8, fp16, bf16 or fp32, not {dtype}", dtype=dtype),
        help=words("cast both operands to int8 if they fit, or else to fp32"),
        notes=dtype_notes(operand),
    )


def _unequal(op: Op, a: Value, b: Value) -> Report | None:
    severity, pair = Severity.ERROR, differing_types(a, b, in_shape=False)
    if pair is None and not a.types.callers | b.types.callers and (_is_fixed(a) or _is_fixed(b)):
        # A pointer may have several dtypes that the host allows, of which only some match.
        unequal = (each for each in a.types.cases(b.types) if all(each))
        pair = next(((in_order(x)[0], in_order(y)[0]) for x, y in unequal if not x & y), None)
        severity = Severity.WARNING
        if not a.types.possible & b.types.possible:
            return None
    if pair is None:
        return None
    fix = None
    for name, wide, narrow in (("input", a, b), ("other", b, a)):
        if wide.types.only == "fp32" and (half := narrow.types.only) and half in HALVES:
            fix = edits.remedy(edits.cast(op, half, op.site_of(name)), safe=False)
    return Report(
        op,
        fault("dot-unequal", "the operands of `tl.dot` must have one dtype, but are {a} and {b}", a=pair[0], b=pair[1])
        if severity is Severity.ERROR
        else fault(
            "dot-unequal", "the operands of `tl.dot` must have one dtype, but can be {a} and {b}", a=pair[0], b=pair[1]
        ),
        help=words("cast one to the dtype of the other, as in `tl.dot(a.to(b.dtype), b)`"),
        notes=[*dtype_notes(a, {pair[0]}), *dtype_notes(b, {pair[1]})],
        fix=fix,
        severity=severity,
    )


def _is_fixed(value: Value) -> bool:
    """Whether the kernel itself picks the dtype. The host may tie two tensors together in ways that tal misses."""
    return bool(stated_dtype(value)) and all(each.name != "load" for each in origins(value, value.types.possible))


def _accumulator(op: Op) -> Report | None:
    accumulator = first_accumulator(op)
    dtype = stated_dtype(accumulator) if accumulator else None
    if accumulator is None or dtype is None or dtype in UNSUPPORTED:
        return None
    result, notes = op.result.types, dtype_notes(accumulator)
    # Operands that a caller picks may be int8, which gives int32, but nothing gives a 16-bit float unasked.
    is_settled = dtype in HALVES or any(stated_dtype(op.args[name]) for name in ("input", "other"))
    if is_settled and not result.reason and dtype not in result.possible:
        wanted = either(result.names())
        message = fault(
            "dot-accumulator",
            "`acc` is {dtype}, but must have the dtype of the result of `tl.dot`, which is {wanted}",
            dtype=dtype,
            wanted=wanted,
        )
        return Report(
            op,
            message,
            help=words("create the accumulator as {wanted}, and cast it when it is stored", wanted=wanted),
            notes=notes,
        )
    if dtype == "int32" and result.only == "int32" and not op.given("out_dtype"):
        spelling = edits.spell(op, "int32")
        return Report(
            op,
            fault(
                "dot-accumulator",
                "`acc` is int32, but must have the dtype `out_dtype`, which is fp32 unless it is given",
            ),
            help=words("pass `out_dtype=tl.int32`"),
            notes=notes,
            fix=edits.remedy(edits.set_argument(op, "out_dtype", spelling), safe=not op.calls) if spelling else None,
            releases=[each for each in op.trace.releases if each.accumulator_is_out_dtype],
        )
    if dtype == "fp16":
        advice = words("accumulate in fp32, without `out_dtype`, and cast the result when it is stored")
        message = fault("dot-accumulator", "`tl.dot` does not support an fp16 `acc` on Ascend")
        return Report(op, message, advice, notes, severity=Severity.WARNING, compile_failure=False)
    return None
