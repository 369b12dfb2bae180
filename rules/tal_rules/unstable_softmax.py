"""`exp(x)` is divided by its own sum, with no maximum subtracted first.

## Why it matters

`exp` overflows above 88 in fp32 and above 11 in fp16. One such lane makes the sum `inf` and the result NaN. When
every lane is very negative the sum is 0, and the result is NaN again. Subtracting the maximum changes nothing else.

The rule stays quiet when a maximum, a running maximum or a value that may be one is subtracted, as in an
online softmax, and when the input is capped first, as by `tl.minimum`, `tl.clamp` or `tanh`.

## Example

```python
@triton.jit
def softmax(x_ptr, out_ptr, B: tl.constexpr):
    at = tl.arange(0, B)
    e = tl.exp(tl.load(x_ptr + at).to(tl.float32))
    tl.store(out_ptr + at, e / tl.sum(e, axis=0))
```

## Use instead

```python
@triton.jit
def softmax(x_ptr, out_ptr, B: tl.constexpr):
    at = tl.arange(0, B)
    x = tl.load(x_ptr + at).to(tl.float32)
    e = tl.exp(x - tl.max(x, axis=0))
    tl.store(out_ptr + at, e / tl.sum(e, axis=0))
```
"""

from collections.abc import Callable, Hashable, Iterator
from typing import TypeVar

from triton_ascend_lint.plugin import CheckedFile, Note, Op, Report, Severity, Trace, Trait, Value, fault, rule, words
from triton_ascend_lint.plugin.dtypes import INTEGERS
from triton_ascend_lint.plugin.queries import following, leading_to, operator_of, range_of

Mark = TypeVar("Mark", bound=Hashable)

# A value that is made from more than this many tensors or exponentials is no softmax.
_MAX_MARKS = 4
_SMALL_EXPONENT = 80


@rule("TAL108", "unstable-softmax", Severity.WARNING)
def check(file: CheckedFile) -> Iterator[Report]:
    for trace in file.traces:
        if _divides_by_exponentials(trace) and (unstable := _unshifted(trace)):
            for exp, division in _normalised(trace, unstable):
                yield Report(
                    exp,
                    fault("unstable-softmax", "this softmax subtracts no maximum, so a large input makes it NaN"),
                    help=words("subtract the maximum first: `tl.exp(x - tl.max(x, axis=...))`"),
                    notes=[Note(division, words("divided by its own sum here"))],
                )


def _divides_by_exponentials(trace: Trace) -> bool:
    """A quick test that most kernels fail."""
    divisors = [op.inputs[1] for op in trace.find(Trait.DIVIDES)] if trace.find(Trait.EXPONENTIAL) else []
    return any(op.is_a(Trait.EXPONENTIAL) for op in leading_to(divisors, lambda op: op.inputs if _scales(op) else ()))


def _unshifted(trace: Trace) -> set[Op]:
    """The exponentials whose input nothing holds down."""
    maxima = following(trace.find("maximum", "where"), lambda op: op.is_a(Trait.PASSES_ON))
    sums, minima = (following(trace.find(name), lambda op: op.name == "expand_dims") for name in ("sum", "min"))
    means = following([op for op in trace.find("div") if op.operand.op in sums], lambda op: op.name == "expand_dims")
    shifts = [op for op in trace.find("sub") if _holds_down(op, maxima, means, minima)]
    shifts += [user for op in trace.find("neg") for user in op.users if user.name == "add" and _is_per_row(op, user)]
    held = following(
        filter(_is_data, (*shifts, *trace.find(Trait.DAMPS, Trait.EXPONENTIAL, Trait.OPAQUE, "reduce"))),
        lambda op: op.name != "load" and _is_data(op),
    )
    return {
        op
        for op in trace.find(Trait.EXPONENTIAL)
        if op.operand.op not in held and not op.operand.types.reason and range_of(op.operand, op)[1] > _SMALL_EXPONENT
    }


def _holds_down(sub: Op, maxima: set[Op], means: set[Op], minima: set[Op]) -> bool:
    amount = sub.inputs[1].op
    # The minimum of `x` is the maximum of `-x`, as in `exp(min - x)` and `exp(-(x - min))`.
    if sub.operand.op in minima or amount in minima:
        return sub.operand.op in minima or any(map(_may_negate, sub.users))
    return amount is None or (amount not in means and (amount in maxima or _is_per_row(amount, sub)))


def _may_negate(op: Op) -> bool:
    scales = [each for each in op.inputs if not each.is_tensor] if op.name in ("mul", "div") else []
    return op.name == "neg" or any(range_of(each, op)[0] < 0 for each in scales)


def _is_per_row(amount: Op, shifted: Op) -> bool:
    return shifted.result.shape is None or not shifted.result.axes or amount.result.axes != shifted.result.axes


def _normalised(trace: Trace, unstable: set[Op]) -> Iterator[tuple[Op, Op]]:
    """Each exponential that is divided by a sum of itself, or of the same data exponentiated again."""
    data = _marked(
        trace, lambda op: op.operand.pointer.bases if op.name == "load" and op.operand.pointer else None, _is_data
    )
    terms = _marked(trace, lambda op: frozenset({op}) if op in unstable else None, _scales)
    sums = _marked(trace, lambda op: terms[op] if _adds_up(op) else None, _scales)
    inverses = _marked(trace, lambda op: _of(sums, op.inputs[1]) if _is_reciprocal(op) else None, _scales)
    for op in trace.find(Trait.DIVIDES, "mul"):
        a, b = op.inputs[:2]
        sides = ((a, _of(inverses, b)), (b, _of(inverses, a))) if op.name == "mul" else ((a, _of(sums, b)),)
        for numerator, summed in sides:
            for exp in sorted(_of(terms, numerator), key=lambda each: each.index) if summed else ():
                if any(each is exp or data[each] == data[exp] != frozenset() for each in summed):
                    yield exp, op


def _marked(
    trace: Trace, own: Callable[[Op], frozenset[Mark] | None], through: Callable[[Op], bool]
) -> dict[Op, frozenset[Mark]]:
    """The marks that each operation makes or inherits. A second pass brings what loops carry."""
    marks: dict[Op, frozenset[Mark]] = {}
    for op in trace.ops * 2:
        found = own(op)
        if found is None:
            found = frozenset(mark for each in op.inputs for mark in _of(marks, each)) if through(op) else frozenset()
        marks[op] = found if len(found) <= _MAX_MARKS else frozenset()
    return marks


def _of(marks: dict[Op, frozenset[Mark]], value: Value) -> frozenset[Mark]:
    return marks.get(value.op, frozenset()) if value.op else frozenset()


def _is_data(op: Op) -> bool:
    """Whether its result may be a float, and so is not an index, a mask or an address."""
    return not op.result.types.within(INTEGERS) and not op.result.pointer


def _scales(op: Op) -> bool:
    return op.is_a(Trait.PASSES_ON, "maximum") or operator_of(op) in ("add", "mul")


def _adds_up(op: Op) -> bool:
    update = op.args.get("update") if op.name == "carry" else None
    return op.name == "sum" or bool(update and update.op and update.op.name == "add")


def _is_reciprocal(op: Op) -> bool:
    return op.is_a(Trait.DIVIDES) and op.inputs[0].constant is not None
