"""A sum or product is carried round a loop, or built up in memory, in fp16 or bf16.

## Why it matters

The accumulator is rounded in every iteration. Once it is 256 times a term in bf16, or 2048 times in fp16, adding that
term changes nothing, and fp16 also overflows above 65504. The error grows with the length of the loop, so small
tests pass.

The rule also reports an accumulator that takes the dtype of a caller's tensor. It stays quiet on a running maximum or
minimum, on a loop that runs at most once, and on additions that fill one lane in each iteration.

A buffer is such an accumulator too, when `tl.atomic_add` sends it many terms for one element, or a loop loads, adds and
stores at one address. That is a warning when the source states a 16-bit dtype, or a launch leaves it to the caller.
Where only an autotune config that tal cannot read leads there, as with a split of K, it is left to `tal status` unless
the rule is selected.

## Example

```python
@triton.jit
def add_rows(x_ptr, out_ptr, rows, B: tl.constexpr):
    cols = tl.arange(0, B)
    total = tl.zeros((B,), dtype=tl.bfloat16)
    for row in range(rows):
        total += tl.load(x_ptr + row * B + cols).to(tl.bfloat16)
    tl.store(out_ptr + cols, total)
```

## Use instead

```python
@triton.jit
def add_rows(x_ptr, out_ptr, rows, B: tl.constexpr):
    cols = tl.arange(0, B)
    total = tl.zeros((B,), dtype=tl.float32)
    for row in range(rows):
        total += tl.load(x_ptr + row * B + cols)
    tl.store(out_ptr + cols, total)
```

## Fix safety

The fix creates the accumulator in fp32, and casts it back for a `tl.dot` or a store through a block pointer. It is
always unsafe: it changes the dtype of a loop-carried variable and doubles the room that it takes.
"""

from collections.abc import Iterator

from tal_rules._sums import counts_in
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
    either,
    fault,
    listed,
    rule,
    words,
)
from triton_ascend_lint.plugin.dtypes import HALVES, INTEGERS, in_order
from triton_ascend_lint.plugin.loops import sums_in_memory
from triton_ascend_lint.plugin.queries import following, is_picked_by_loop, leading_to, origins, runs_at_most_once


@rule("TAL105", "narrow-accumulator", Severity.WARNING, once_per="kernel")
def check(file: CheckedFile) -> Iterator[Report]:
    reported: set[object] = set()
    for trace in file.traces:
        for step, initial, label in (*_carried(trace), *_unrolled(trace)):
            # Nested loops carry one accumulator several times.
            cause = (trace, label, origins(initial, HALVES))
            if cause in reported:
                continue
            reported.add(cause)
            types, name = initial.types, f"`{label}`" if label else words("this value")
            if stated := in_order(types.stated & HALVES):
                message = fault(
                    "narrow-accumulator",
                    "{name} accumulates in {dtypes}, and is rounded in every iteration",
                    name=name,
                    dtypes=either(stated),
                )
            elif _expects_another_dtype(step, initial) or _is_asked_for(trace, initial):
                continue
            else:
                message = fault(
                    "narrow-accumulator",
                    "{name} accumulates in 16 bits if {names} holds fp16 or bf16",
                    name=name,
                    names=listed(sorted(types.callers)),
                )
            fix = edits.widen_from_the_start(file, initial, "fp32")
            yield Report(
                step,
                message,
                help=words("create the accumulator as `tl.float32`, and narrow it once after the loop"),
                notes=dtype_notes(initial, HALVES),
                fix=fix and fix._replace(safe=False),
            )
        for write in sums_in_memory(trace):
            buffer = (trace.kernel_name, write.operand.pointer)
            if buffer not in reported and (report := _in_memory(write)):
                reported.add(buffer)
                yield report


def _in_memory(write: Op) -> Report | None:
    buffer, term = write.inputs[0], write.given("val") or write.given("value")
    if stated := in_order(buffer.types.stated & HALVES):
        message = fault(
            "narrow-buffer", "this adds into a buffer of {dtypes}, which rounds after every term", dtypes=either(stated)
        )
    elif term and _is_float_data(term) and _is_made_by_launch(write) and not _is_fp32_elsewhere(write, term):
        message = fault(
            "narrow-buffer",
            "this sum is rounded after every term if {names} holds fp16 or bf16",
            names=listed(sorted(buffer.types.callers)),
        )
    else:
        return None
    advice = words("add into an fp32 buffer, and narrow it once at the end")
    is_doubtful = _awaits_unseen_config(write)
    severity = Severity.HINT if is_doubtful else None
    return Report(write, message, advice, dtype_notes(buffer, HALVES), severity=severity, is_doubtful=is_doubtful)


def _awaits_unseen_config(write: Op) -> bool:
    """Whether it runs only for some values of a constant that a tuner supplies from configs which tal cannot read."""
    trace, launch = write.trace, write.trace.launch
    if not launch or not trace.tuning.opaque:
        return False
    tuned = {op.result.as_expr().atom for name, op in trace.parameters.items() if name not in launch.arguments}
    return any(set(test.atoms()) <= tuned for test in write.facts.conditions if test.atoms())


def _is_float_data(term: Value) -> bool:
    return term.constant is None and not term.types.possible & INTEGERS


def _is_fp32_elsewhere(write: Op, term: Value) -> bool:
    """Where one path makes an fp32 buffer for fp32 terms, a caller's tensor on the other only stands in for it."""
    launch, types = write.trace.launch, write.inputs[0].types
    made = types.stated.union(*(launch.dtypes_made(name) for name in types.callers if launch))
    return "fp32" in made and term.types.only == "fp32"


def _is_made_by_launch(write: Op) -> bool:
    """A buffer that only a caller sees is most often fp32 scratch space."""
    launch, names = write.trace.launch, write.inputs[0].types.callers
    return launch is not None and bool(names) and all(map(launch.passes_tensor, names))


def _expects_another_dtype(step: Op, initial: Value) -> bool:
    """Whether an accumulator in the caller's dtype only counts, or is fp32 on another path."""
    adds_integers = step.name == "add" and any(each.op and each.types.within(INTEGERS) for each in step.inputs)
    is_narrow = any(each and each <= HALVES for each, _ in initial.types.cases(initial.types))
    return adds_integers or step in counts_in(step.trace) or not is_narrow


def _is_asked_for(trace: Trace, initial: Value) -> bool:
    """Whether its dtype is an option of its own, and not that of some tensor."""
    return all(trace.parameters[name].result.constexpr for name in initial.types.callers)


def _carried(trace: Trace) -> Iterator[tuple[Op, Value, str]]:
    """For each narrow accumulator: its first addition, the value that it starts with, and its name."""
    for carry in trace.find("carry"):
        initial, update = carry.args["initial"], carry.args.get("update")
        if update is None or initial.pointer or runs_at_most_once(carry.loops[-1]):
            continue
        is_narrow = any(a == b and a in HALVES for a, b in initial.types.pairs(update.types))
        if is_narrow and (steps := _steps_between(carry, update)):
            yield steps[0], initial, carry.label


def _steps_between(carry: Op, update: Value) -> list[Op]:
    feeding = leading_to([update], lambda op: _passed_on(op) if op.index > carry.index else ())
    cycle = following([carry], lambda op: op in feeding and op.index > carry.index)
    steps = (op for op in cycle if op.is_a(Trait.ARITHMETIC, "dot") and not _is_exact(op, cycle))
    return sorted(steps, key=lambda op: op.index)


def _passed_on(op: Op) -> list[Value]:
    if op.name == "dot":
        return [op.args["acc"]] if op.given("acc") else []
    if op.name == "where":
        return op.inputs[1:]
    if op.name == "div":
        return op.inputs[:1]
    return op.inputs if op.is_a(Trait.ARITHMETIC, Trait.PASSES_ON) else []


def _is_exact(step: Op, cycle: set[Op]) -> bool:
    """Whether it only applies a mask, or adds to lanes that the loop variable picks, so to each lane once."""
    terms = [each for each in step.inputs if each.op not in cycle]
    if len(terms) != 1 or step.name in ("fma", "dot"):
        return False
    if step.name == "mul":
        return terms[0].is_mask or terms[0].constant in (1, -1)
    return is_picked_by_loop(terms[0])


def _unrolled(trace: Trace) -> Iterator[tuple[Op, Value, str]]:
    """A short `tl.static_range` has no carry: each addition takes the result of the same one an iteration before."""
    for op in trace.find(Trait.ARITHMETIC):
        if op.loops and op.loops[-1].label == "static_range" and op.result.types.possible & HALVES:
            for value in op.inputs:
                first = value.op
                if first and first is not op and first.site == op.site and first.calls == op.calls:
                    initial = first.inputs[op.inputs.index(value)]
                    if initial.op and initial.op.site != op.site and not initial.pointer:
                        yield first, initial, ""
