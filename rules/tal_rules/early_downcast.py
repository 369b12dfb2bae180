"""An fp32 value is narrowed to 16 bits, and then computed with, widened again or quantised.

## Why it matters

The cast rounds to 8 or 11 bits and costs a conversion, and whatever follows inherits the error. The guide advises
staying in fp32 between the load and the store.

A store narrows too. So the rule also reports a value that is stored, loaded back, corrected and stored again, and one
that is narrowed on its way into an fp32 buffer.

The rule stays quiet on a cast for `tl.dot` or for a 16-bit store, and on one that only undoes an earlier widening.
Some kernels round early on purpose, to match a reference bit for bit. So a cast to a tensor's own dtype that is next
multiplied, or widened again in the same expression, is left to `tal status` unless the rule is selected.

## Example

```python
@triton.jit
def scale(x_ptr, w_ptr, out_ptr, B: tl.constexpr):
    at = tl.arange(0, B)
    x = tl.load(x_ptr + at).to(tl.float32)
    unit = (x * tl.rsqrt(tl.sum(x * x, axis=0))).to(tl.bfloat16)
    tl.store(out_ptr + at, unit * tl.load(w_ptr + at).to(tl.float32))
```

## Use instead

```python
@triton.jit
def scale(x_ptr, w_ptr, out_ptr, B: tl.constexpr):
    at = tl.arange(0, B)
    x = tl.load(x_ptr + at).to(tl.float32)
    unit = x * tl.rsqrt(tl.sum(x * x, axis=0))
    tl.store(out_ptr + at, (unit * tl.load(w_ptr + at).to(tl.float32)).to(tl.bfloat16))
```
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
    either,
    fault,
    listed,
    rule,
    words,
)
from triton_ascend_lint.plugin.dtypes import FP8, HALVES, INTEGERS, in_order
from triton_ascend_lint.plugin.loops import read_backs
from triton_ascend_lint.plugin.queries import following, is_bitcast, leading_to, operator_of


@rule("TAL107", "early-downcast", Severity.HINT, once_per="kernel")
def check(file: CheckedFile) -> Iterator[Report]:
    for trace in file.traces:
        for store, load in read_backs(trace):
            yield Report(
                load,
                fault("read-back", "this loads back a value that a store may have rounded to 16 bits, to add to it"),
                help=words("compute the whole value in fp32, and store it once"),
                notes=[Note(store, words("fp32 is stored here"))],
            )
        casts = [op for op in trace.find("cast") if _narrows(op)]
        if not casts:
            continue
        uses = _first_uses(trace)
        rounded = _holding_fp32_precision(trace)
        for op in casts:
            if op in uses and op.operand.op in rounded:
                types, use = op.result.types, uses[op]
                target = either(in_order(types.stated & HALVES)) or words(
                    "the dtype of {names}", names=listed(sorted(types.callers))
                )
                yield Report(
                    op,
                    fault(
                        "early-downcast",
                        "fp32 is narrowed to {target} and then {used}",
                        target=target,
                        used=_described(use),
                    ),
                    help=words(
                        "stay in fp32, and narrow only for the store or `tl.dot`, unless this matches a reference"
                    ),
                    notes=[Note(use, words("{used} here", used=_described(use)))],
                    is_doubtful=_follows_reference(op, use),
                )


def _follows_reference(cast: Op, use: Op) -> bool:
    """torch rounds to the tensors' own dtype after each operator, as between a norm and its weights."""
    target = cast.args["dtype"]
    is_tensors_dtype = target.is_dtype_of_value or bool(cast.result.types.callers)
    is_round_trip = use.name == "cast" and use.result.types.only == "fp32" and use.site.contains(cast.site)
    return is_tensors_dtype and (use.name == "mul" or is_round_trip)


def _narrows(cast: Op) -> bool:
    is_plain = not cast.operand.pointer and not is_bitcast(cast)
    return is_plain and cast.operand.types.only == "fp32" and bool(cast.result.types.possible & HALVES)


def _is_exact(op: Op) -> bool:
    """Whether it hands its operand on with nothing lost."""
    return op.is_a(Trait.EXACT) and not operator_of(op) and not op.is_a(Trait.CREATES)


def _exact_operands(op: Op) -> list[Value]:
    return (op.inputs[1:] if op.name == "where" else op.inputs) if _is_exact(op) else []


def _holding_fp32_precision(trace: Trace) -> set[Op]:
    """The operations whose result may need more than 16 bits: not constants, arguments or widened 16-bit data."""
    sources = (op for op in trace.ops if not _is_exact(op) and op.name != "cast" and op.result.types.only == "fp32")
    precise = (op for op in sources if op.result.constant is None and op.name not in ("scalar", "param"))
    return following(precise, lambda op: _is_exact(op) or (op.name == "cast" and op.result.types.only == "fp32"))


def _first_uses(trace: Trace) -> dict[Op, Op]:
    """From each operation to one that computes with its result, other than on the way to a 16-bit `tl.dot`."""
    factors = [each for op in trace.find("dot") for each in op.inputs[:2]]
    for_dot = leading_to(factors, lambda op: op.inputs if _stays_narrow(op) else ())
    uses: dict[Op, Op] = {}
    for use in trace.find(Trait.ARITHMETIC, Trait.ADDS, Trait.MATH, "div", "cast", "store"):
        if _described(use) and not (use in for_dot and _stays_narrow(use)):
            found = leading_to(use.inputs, lambda op: () if op in uses else _exact_operands(op))
            uses.update({op: use for op in found if op not in uses})
    # What is narrowed for a `tl.dot` may as well serve elsewhere too.
    operands = leading_to(factors, _exact_operands)
    return {op: use for op, use in uses.items() if op not in operands}


def _stays_narrow(op: Op) -> bool:
    return op.name not in ("load", "dot") and bool(op.result.types.possible & HALVES)


def _described(use: Op) -> str:
    """What an operation does with a 16-bit operand; empty when this rule does not mind."""
    types = use.result.types
    if use.name == "store":
        return words("stored as fp32") if use.operand.types.only == "fp32" else ""
    if use.name != "cast":
        # A sum of fp16 has rules of its own.
        return "" if use.name in ("sum", "cumsum") and "fp16" in types.possible else words("used in arithmetic")
    if is_bitcast(use):
        return ""
    if types.only == "fp32":
        return words("widened again")
    return words("quantised") if types.within(FP8 | INTEGERS - {"int1"}) else ""
