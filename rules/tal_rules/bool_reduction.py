"""A mask is summed as if to count its true lanes.

## Why it matters

On a GPU, Triton widens a mask before it sums. On Ascend, before release 3.6, the sum stays 1 bit wide, so it answers
"is any lane true?" and never "how many?". A cast of the result comes too late. `tl.cumsum` of a mask does not compile
in release 3.2.0, and counts from 3.5 on. The guide does not mention this.

The rule stays quiet when the sum is only used as "any", as in `tl.sum(mask) > 0` or `if tl.sum(mask):`, and on
`tl.where(mask, 1, 0)`, which is int32.

## Example

```python
@triton.jit
def positives(x_ptr, out_ptr, B: tl.constexpr):
    x = tl.load(x_ptr + tl.arange(0, B))
    tl.store(out_ptr, tl.sum(x > 0, axis=0))
```

## Use instead

```python
@triton.jit
def positives(x_ptr, out_ptr, B: tl.constexpr):
    x = tl.load(x_ptr + tl.arange(0, B))
    tl.store(out_ptr, tl.sum((x > 0).to(tl.int32), axis=0))
```

## Fix safety

The fix casts the mask to int32. It is unsafe when the count also reaches `&`, `|` or `~`, which took it as a mask,
and in the other cases that TAL101 lists.
"""

from collections.abc import Iterator

from tal_rules._sums import sums_of
from triton_ascend_lint.plugin import (
    CheckedFile,
    Op,
    Report,
    Severity,
    Trace,
    Trait,
    Value,
    dtype_notes,
    edits,
    fault,
    rule,
    words,
)
from triton_ascend_lint.plugin.queries import leading_to, operator_of, remembered

#: Comparisons that tell zero from every other count, by the constant on their right.
_ZERO_TESTS = {"gt": 0, "le": 0, "ne": 0, "eq": 0, "ge": 1, "lt": 1}
_MIRRORED = {"gt": "lt", "lt": "gt", "ge": "le", "le": "ge"}


@rule("TAL104", "bool-reduction", Severity.ERROR)
def check(file: CheckedFile) -> Iterator[Report]:
    for found in sums_of(file, frozenset({"int1"})):
        op = found.op
        if found.is_product or "int1" not in found.operand.types.stated & found.result.types.possible:
            continue
        if op.is_a(Trait.REDUCES):
            if op not in _counted(op.trace):
                continue
            message = fault("mask-sum", 'sum of a mask stays 1 bit on Ascend: it answers "any", not "how many"')
        else:
            message = fault("mask-sum", "running sum of a mask does not count its lanes on Ascend")
        yield Report(
            op,
            message,
            help=words("make the mask an integer first: `tl.{name}(mask.to(tl.int32), ...)`", name=op.name),
            notes=[] if _is_written_inside(op, found.operand) else dtype_notes(found.operand, ["int1"]),
            fix=edits.widen_operand(file, op, found.operand, "int32"),
        )


def _is_written_inside(op: Op, operand: Value) -> bool:
    written = op.site_of("input")
    return bool(written and operand.op and operand.op.site == written)


@remembered
def _counted(trace: Trace) -> set[Op]:
    """The operations whose result is used for more than whether it is zero, or is not used here at all."""
    used = [each for op in trace.ops if not _keeps_zero(op) for each in _magnitudes(op)]
    unused = [op.result for op in trace.ops if not op.users and op.name != "merge" and _keeps_zero(op)]
    return leading_to([*used, *unused], lambda op: _magnitudes(op) if _keeps_zero(op) else ())


def _keeps_zero(op: Op) -> bool:
    """Whether its result is zero exactly when the counts that it takes are."""
    gathers = operator_of(op) in ("add", "or", "maximum") and not op.is_a("dot", "argmax")
    return op.is_a(Trait.PASSES_ON, "reduce") or (gathers and not (op.name == "add" and _has_offset(op)))


def _has_offset(op: Op) -> bool:
    return any(each.constant for each in op.inputs)


def _magnitudes(op: Op) -> list[Value]:
    """The operands of which an operation needs more than their truth."""
    if op.name in _ZERO_TESTS:
        left, right = op.inputs
        name, limit = (op.name, right) if left.constant is None else (_MIRRORED.get(op.name, op.name), left)
        return [] if limit.constant == _ZERO_TESTS[name] else op.inputs
    if op.is_a(Trait.RECORDS, "branch", "not") or "cond" in op.args:
        return []
    if op.is_a(Trait.LOGIC, "cast") and op.result.types.only == "int1":
        return []
    if op.is_a(Trait.WRITES) and op.operand.types.only == "int1":
        return []
    return [each for name, value in op.args.items() if name not in ("condition", "mask") for each in value.parts]
