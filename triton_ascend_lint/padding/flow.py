"""Give every value of a trace its padding, as the description of each operation says."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from triton_ascend_lint.budget import LOOP_PASSES
from triton_ascend_lint.kernel.ops import casts, elementwise, functions
from triton_ascend_lint.kernel.ops.memory import mask_of
from triton_ascend_lint.kernel.ops.reductions import combined_operands, reduced_axes
from triton_ascend_lint.kernel.ops.registry import OPERATIONS, Padding, data_operands
from triton_ascend_lint.kernel.trace import Fill, Held, Op, Pad, Trace, Value
from triton_ascend_lint.kernel.traits import Trait
from triton_ascend_lint.kernel.types import known
from triton_ascend_lint.padding import lanes
from triton_ascend_lint.padding.loops import after_loop
from triton_ascend_lint.target.dtypes import BOOL

Pads = tuple[Pad, ...]


def follow_padding(trace: Trace) -> None:
    if not trace.find("load", "where"):
        return
    carries, passes = trace.find("carry"), 1
    while True:
        flow = _Flow()
        for op in trace.ops:
            flow.visit(op)
        # Undefined lanes come round a loop, to the operations before the one that made them.
        late = [op for op in carries if flow.comes_round(op)]
        passes += 1
        if not late or not LOOP_PASSES.allows(passes):
            break
    for each in trace.names:
        flow.refresh(each.value)


class _Flow:
    def __init__(self) -> None:
        self._after_loops: dict[Op, Pads] = {}

    def visit(self, op: Op) -> None:
        if op.name == "call":
            return
        is_padded = False
        for value in op.inputs if op.name != "carry" else op.operand.parts:
            is_padded |= self.refresh(value)
        if op.name == "carry":
            op.result.padding = lanes.undefined_in([op.operand, op.result])
        elif is_padded or op.name in ("load", "where"):
            for part, value in enumerate(op.result.parts):
                value.padding = padding_of(op, part)

    def refresh(self, value: Value) -> bool:
        """An operand may be a narrowed copy of a result, or what a loop leaves. Returns whether it has padding."""
        op = value.op
        if op is None or value is op.result or value.constexpr:
            return bool(value.padding)
        if op.name != "carry" or not value.part:
            value.padding = op.result.parts[value.part].padding
        else:
            if op not in self._after_loops:
                self._after_loops[op] = ()
                self.refresh(op.args["update"])
                self._after_loops[op] = padding_of(op)
            value.padding = self._after_loops[op]
        return bool(value.padding)

    def comes_round(self, carry: Op) -> bool:
        update, head = carry.args.get("update"), carry.result
        if update is None or not self.refresh(update):
            return False
        loads = {pad.load for pad in head.padding}
        new = tuple(pad for pad in lanes.undefined_in([update]) if pad.load not in loads)
        head.padding += new
        return bool(new)


def padding_of(op: Op, part: int = 0) -> Pads:
    """Of one of an operation's results, from that of its operands. For a `carry`, of the value after its loop."""
    return _TRANSFERS[OPERATIONS[op.name].padding](op, part)


def _moved(op: Op, part: int) -> Pads:
    if op.moves is not None:
        pads = op.inputs[part].padding
        return lanes.moved(pads, op.moves) if op.moves else pads
    somewhere = Value(known(BOOL), op.result.shape).as_cond()
    return lanes.rearranged(lanes.undefined_in(data_operands(op)), somewhere, all_kept=not op.is_a(Trait.PICKS))


def _computed(op: Op, part: int) -> Pads:
    operators, (value, *others) = OPERATIONS[op.name].operators, op.inputs
    if not operators:
        # `~` and `not` are followed on masks alone.
        is_followed = not op.is_a(Trait.LOGIC) or op.name == "not" or op.result.types == known(BOOL)
        return lanes.unary(value, partial(functions.on_number, op.name) if is_followed else lambda _: None)
    pads: Pads = ()
    for count, (operator, other) in enumerate(zip(operators, others, strict=False), 1):
        pads = lanes.binary(operator, value, other)
        if count < len(operators):
            value = elementwise.binary(operator, value, other)
            value.padding = pads
    return pads


def _converted(op: Op, part: int) -> Pads:
    if op.result.pointer or op.operand.pointer or casts.is_bitcast(op):
        return lanes.undefined_in([op.operand])
    return lanes.unary(op.operand, lambda fill: casts.converted(fill, op.result))


def _loaded(op: Op, part: int) -> Pads:
    mask, other = mask_of(op), op.given("other")
    return () if mask.constant is not None else lanes.loaded(op, mask, other, Held.DATA if other else _default_fill(op))


def _default_fill(load: Op) -> Fill:
    if option := load.option("padding_option"):
        return 0 if option == "zero" else float("nan")
    cared_for = load.option("care_padding", True)
    if cared_for is None:
        return Held.DATA
    return 0 if cared_for and load.trace.uses("zero_padding") else Held.UNDEFINED


def _reduced(op: Op, part: int) -> Pads:
    if op.moves is None:
        return ()
    if not op.is_a(Trait.REDUCES):
        return lanes.moved(lanes.across(op.operand, [-1], summing=False), op.moves)
    operands = combined_operands(op)
    is_index = part >= len(operands) or op.name.startswith("arg")
    value, combiner = (op.inputs[0], "") if is_index else operands[part]
    pads = lanes.moved(lanes.across(value, reduced_axes(op) or (), summing=combiner == "add"), op.moves)
    is_followed = combiner in ("add", "maximum", "minimum")
    return pads if is_followed else lanes.kept(pad for pad in pads if pad.fill is Held.UNDEFINED)


def _scanned(op: Op, part: int) -> Pads:
    value, combiner = combined_operands(op)[part]
    others = lanes.across(value, reduced_axes(op) or value.axes, summing=True) if combiner == "add" else ()
    return tuple(dict.fromkeys(lanes.undefined_in([value]) + others))


def _multiplied(op: Op, part: int) -> Pads:
    product, accumulator = Value(op.result.types, op.result.shape), op.given("acc")
    product.padding = tuple(pad for pad in lanes.outer(op) if pad.fill in (0, Held.UNDEFINED))
    return lanes.binary("add", accumulator, product) if accumulator else product.padding


def _merged(op: Op, part: int) -> Pads:
    a, b = op.args["x"], op.args["y"]
    if a.is_none or b.is_none:
        return (b if a.is_none else a).parts[part].padding
    return lanes.merged(op.result.gate[0], a, b) if op.result.gate else ()


_TRANSFERS: dict[Padding, Callable[[Op, int], Pads]] = {
    Padding.ENDS: lambda op, _: (),
    Padding.UNDEFINED: lambda op, _: lanes.undefined_in(op.inputs),
    Padding.MOVED: _moved,
    Padding.COMPUTED: _computed,
    Padding.CONVERTED: _converted,
    Padding.SELECTED: lambda op, _: lanes.selected(op.args["condition"], op.args["x"], op.args["y"], op.facts),
    Padding.LOADED: _loaded,
    Padding.REDUCED: _reduced,
    Padding.SCANNED: _scanned,
    Padding.MULTIPLIED: _multiplied,
    Padding.MERGED: _merged,
    Padding.CARRIED: lambda op, _: after_loop(op.args["initial"], op.result, op.args["update"]),
}
