"""fp16 and bf16 meet in one operation, or a value that may be bf16 is forced into fp16.

## Why it matters

The guide says that mixing the two gives fp32 and is merely slower. The compiler gives **fp16**, so a bf16 value above
65504 becomes `inf`. That is a warning. Three milder cases are hints:

- `/`, `%`, `maximum` and `minimum` of the two, which do give fp32, at the cost of two conversions;
- a kernel that computes in both, where the guide advises one 16-bit float type;
- a caller's tensor cast straight to fp16, which overflows when the model runs in bf16.

The rule stays quiet when either operand is widened first, and on a kernel that only converts and stores.

## Example

```python
# tal: dtype[x_ptr=bf16, bias_ptr=fp16]
@triton.jit
def add_bias(x_ptr, bias_ptr, out_ptr, B: tl.constexpr):
    at = tl.arange(0, B)
    tl.store(out_ptr + at, tl.load(x_ptr + at) + tl.load(bias_ptr + at))
```

## Use instead

```python
# tal: dtype[x_ptr=bf16, bias_ptr=fp16]
@triton.jit
def add_bias(x_ptr, bias_ptr, out_ptr, B: tl.constexpr):
    at = tl.arange(0, B)
    tl.store(out_ptr + at, tl.load(x_ptr + at).to(tl.float32) + tl.load(bias_ptr + at))
```

## Fix safety

The warning's fix casts one operand to fp32. It is unsafe in the cases that TAL101 lists. The hints have no fix.
"""

from collections.abc import Iterator

from triton_ascend_lint.plugin import (
    CheckedFile,
    Note,
    Op,
    Report,
    Severity,
    Trace,
    Trait,
    Value,
    dtype_notes,
    edits,
    fault,
    listed,
    rule,
    words,
)
from triton_ascend_lint.plugin.dtypes import HALVES
from triton_ascend_lint.plugin.queries import can_both_run, following, is_bitcast, leading_to, origins

# One pair is reported, so the first few of each dtype are enough to try.
_MAX_COMPARED = 16


@rule("TAL106", "mixed-half-types", Severity.WARNING, once_per="kernel")
def check(file: CheckedFile) -> Iterator[Report]:
    meetings = [report for trace in file.traces for report in _meetings(file, trace)]
    yield from meetings
    # Where the two meet, the casts and the arithmetic that led there are the same fault.
    mixed = {each.at.trace.kernel_name for each in meetings if isinstance(each.at, Op)}
    for trace in (each for each in file.traces if each.kernel_name not in mixed):
        yield from list(_forced_casts(trace)) or _both_computed(trace)


def _meetings(file: CheckedFile, trace: Trace) -> Iterator[Report]:
    seen: set[object] = set()
    for op in trace.find(Trait.ARITHMETIC, Trait.WIDENS_HALVES, Trait.COMPARES, "where"):
        operands: dict[str, Value] = {
            name: op.args[name] for name in ("x", "y") if name in op.args and not op.args[name].pointer
        }
        if len(operands) < 2:
            continue
        for half, brain in (("x", "y"), ("y", "x")):
            if not _are_fp16_and_bf16(operands[half], operands[brain]):
                continue
            notes = [*dtype_notes(operands[half], ["fp16"]), *dtype_notes(operands[brain], ["bf16"])]
            advice = words("widen one of them first with `.to(tl.float32)`, or use one 16-bit type throughout")
            if op.is_a(Trait.WIDENS_HALVES):
                message = fault("halves-meet", "fp16 and bf16 meet here, and both are converted")
                yield Report(op, message, advice, notes, None, Severity.HINT)
            # The fp16 result meets the same bf16 data again in `a + b + b`.
            elif (cause := (op.site.line, origins(operands[brain], HALVES))) not in seen:
                seen.add(cause)
                fix = edits.widen_argument(file, op, brain, "fp32") or edits.widen_argument(file, op, half, "fp32")
                message = fault(
                    "halves-meet", "fp16 and bf16 meet in fp16 on Ascend, so a bf16 value above 65504 becomes inf"
                )
                yield Report(op, message, advice, notes, fix)


def _are_fp16_and_bf16(a: Value, b: Value) -> bool:
    """A value that may be either is left alone, since the same flag may decide the other one too."""
    if "fp16" not in a.types.stated or "bf16" not in b.types.stated:
        return False
    together = a.types.cases(b.types)
    return any(first & HALVES == {"fp16"} and second & HALVES == {"bf16"} for first, second in together)


def _forced_casts(trace: Trace) -> Iterator[Report]:
    casts = [op for op in trace.find("cast") if op.result.types.only == "fp16" and _may_be_a_callers_bf16(op)]
    if not casts:
        return
    loaded = following(trace.find("load"), lambda op: op.is_a(Trait.SELECTS))
    computing = (op for op in trace.ops if not op.is_a(Trait.PASSES_ON, Trait.WRITES, "call"))
    used = leading_to((each for op in computing for each in op.inputs), lambda op: op.inputs * op.is_a(Trait.PASSES_ON))
    for op in casts:
        if op.operand.op in loaded and op in used:
            yield Report(
                op,
                fault(
                    "forced-fp16",
                    "a cast to fp16 overflows above 65504 if {names} holds bf16",
                    names=listed(sorted(op.operand.types.callers)),
                ),
                help=words("compute in `tl.float32`, or keep the tensor's own dtype"),
                notes=dtype_notes(op.operand, ["bf16"]),
                severity=Severity.HINT,
            )


def _may_be_a_callers_bf16(cast: Op) -> bool:
    types = cast.operand.types
    return bool(types.callers) and "bf16" in types.possible and not is_bitcast(cast) and not cast.operand.pointer


def _both_computed(trace: Trace) -> list[Report]:
    computed = [op for op in trace.find(Trait.ARITHMETIC, "dot") if op.args and _working_dtype(op) in HALVES]
    fp16, bf16 = ([op for op in computed if _working_dtype(op) == each][:_MAX_COMPARED] for each in ("fp16", "bf16"))
    pairs = (sorted((a, b), key=lambda op: op.index) for a in fp16 for b in bf16 if can_both_run(a, b))
    for first, second in pairs:
        return [
            Report(
                second,
                fault("both-halves", "this kernel computes in both fp16 and bf16"),
                help=words("use one 16-bit float type in a kernel, or compute in `tl.float32`"),
                notes=[Note(first, words("computed in {dtype}", dtype=_working_dtype(first)))],
                severity=Severity.HINT,
            )
        ]
    return []


def _working_dtype(op: Op) -> str | None:
    return (op.operand if op.name == "dot" else op.result).types.only
