"""The instructions behind one operation on tiles: its casts, its broadcasts and its steps."""

from __future__ import annotations

from collections.abc import Hashable
from functools import reduce

from triton_ascend_lint.kernel.geometry import Extents, broadcast
from triton_ascend_lint.kernel.ops.reductions import reduced_axes
from triton_ascend_lint.kernel.ops.registry import OPERATIONS, operator_of
from triton_ascend_lint.kernel.trace import Op, Value
from triton_ascend_lint.kernel.traits import Trait
from triton_ascend_lint.queries.lowering.folding import is_anonymous, narrowest
from triton_ascend_lint.queries.ub.backend.program import Held, Mark, Program, Role, Slot, link, reading, whole
from triton_ascend_lint.queries.ub.tiles import Use
from triton_ascend_lint.symbolic.conditions import Cond
from triton_ascend_lint.symbolic.expr import ONE
from triton_ascend_lint.target.dtypes import (
    BF16,
    BITS,
    BOOL,
    FLOATS,
    FP16,
    FP32,
    HALVES,
    INT8,
    INT32,
    INT64,
    INTEGERS,
    DType,
)
from triton_ascend_lint.target.ub_costs import TEMPORARIES, TEMPORARIES_OF_RANDOM, Work

_NOTHING = Held()


class Arithmetic:
    def __init__(self, program: Program, choice: int) -> None:
        self.program, self._choice = program, choice
        self.held: dict[tuple[Op, int], Held] = {}
        self._before_cast: dict[Slot, Held] = {}
        self._chosen: dict[tuple[Held, Cond], tuple[Held, ...]] = {}

    def of(self, value: Value) -> Held:
        return self.held.get((value.op, value.part), _NOTHING) if value.op else _NOTHING

    def dtype(self, value: Value) -> DType | None:
        return None if value.pointer else narrowest(value, self._choice)

    def pointee(self, address: Value) -> DType | None:
        return narrowest(address, self._choice)

    def identity(self, value: Value) -> Hashable:
        if is_anonymous(value) or not (value.is_integral or value.pointer):
            return self.of(value), value.constant
        return value.pointer, value.expr or value.cond, value.constant, value.denotes

    def emit(self, op: Op, key: Hashable, dtype: DType | None, *operands: Held, role: Role = Role.IN_PLACE) -> Held:
        """One instruction that works lane by lane."""
        shape = _common(operands)
        slot = Slot(op, role, shape, dtype, reading(operands))
        # Arithmetic on int64 is a scalar loop, which takes its operands as they lie.
        if dtype != INT64 and not any(each.slot and each.slot.dtype == INT64 for each in operands):
            link(slot, operands)
            if len(shape) > 1 and any(each.is_tile and _rank(each.shape, shape) != shape for each in operands):
                slot.marks = (Mark(-2, 1),)
        return whole(self.program.shared((key, dtype, operands), slot))

    def cast(self, op: Op, held: Held, dtype: DType | None) -> Held:
        slot = held.slot
        if slot is None or dtype is None or slot.dtype in (None, dtype) or not held.is_tile:
            return held
        if held.in_matrix_unit and dtype in HALVES:
            return self.from_matrix_unit(op, held.shape, dtype, [held])
        # A cast that undoes a cast is folded with it.
        if (source := self._before_cast.get(slot)) and source.slot and source.slot.dtype == dtype:
            return source if held == whole(slot) else held._replace(slot=source.slot, axes=())
        result = self.emit(op, "cast", dtype, held)
        if result.slot:
            self._before_cast[result.slot] = held
        return result

    def from_matrix_unit(self, op: Op, shape: Extents, dtype: DType | None, operands: list[Held]) -> Held:
        """A result of the matrix unit. The vector unit loads it, if it has a use for it."""
        slot = self.program.add(Slot(op, Role.LOAD, shape, dtype, reading(operands, Use.DIRECT)))
        return whole(slot)._replace(in_matrix_unit=True)

    def spread(self, op: Op, value: Value, held: Held, shape: Extents, dtype: DType | None) -> Held:
        """With a lane of its own for each lane of `shape`."""
        if _rank(held.shape, shape) == shape:
            return held
        if held.slot is None and value.constant is not None:
            return whole(self.program.constant((value.constant, shape, dtype), Slot(op, Role.APART, shape, dtype, [])))
        # A mask is repeated as fp16, and turned back in place.
        slot = Slot(op, Role.APART, shape, FP16 if dtype == BOOL and held.is_tile else dtype, reading([held]))
        link(slot, [held._replace(axes=tuple(each for each in held.axes if each[0] == -1))])
        return whole(self.program.shared(("spread", held if held.slot else self.identity(value), shape, dtype), slot))

    def elementwise(self, op: Op) -> Held:
        values = [each for each in op.inputs if (not each.is_none and self.dtype(each)) or each.pointer]
        dtype, key = self.dtype(op.result), (op.name, op.label, *map(self.identity, op.inputs))
        operands = [self.of(each) for each in values]
        work = OPERATIONS[op.name].work
        if dtype is None or not any(each.is_tile for each in operands):
            return self.emit(op, key, dtype, *operands)
        if op.is_a(Trait.COMPARES) and len(values) == 2:
            return self._compared(op, key, values)
        if work is Work.CHOICE:
            return self.selected(op, key, dtype, *values[:3])
        if dtype == BOOL:
            shape = _common(operands)
            if op.is_a(Trait.LOGIC) and all(self.dtype(each) == BOOL for each in values):
                operands = [self._spread_tile(op, each, shape, BOOL) for each in values]
            return self.emit(op, key, dtype, *operands)
        working = FP32 if dtype == BF16 else dtype
        operands = [self.cast(op, each, working) for each in operands]
        if work is Work.EXTREME and working in FLOATS and not op.given("propagate_nan") and len(values) == 2:
            result = self._extreme(op, key, working, values, operands)
        elif count := TEMPORARIES_OF_RANDOM if op.is_a(Trait.RANDOM) else TEMPORARIES.get(work):
            steps = [self.emit(op, (key, each), working, *operands) for each in range(count)]
            result = self.emit(op, key, working, *steps)
        elif work is Work.LONG and op.is_a(Trait.MATH):
            result = self._quotient(op, key, working, self.emit(op, (key, 0), working, *operands))
        elif op.is_a(Trait.DIVIDES) and working in FLOATS and not operands[0].is_tile:
            result = self._quotient(op, key, working, *operands)
        else:
            result = self.emit(op, key, working, *operands)
        return self.cast(op, result, dtype)

    def _spread_tile(self, op: Op, value: Value, shape: Extents, dtype: DType) -> Held:
        """A scalar stays one."""
        held = self.of(value) if dtype == BOOL else self.cast(op, self.of(value), dtype)
        return self.spread(op, value, held, shape, dtype) if held.is_tile else held

    def _compared(self, op: Op, key: Hashable, values: list[Value]) -> Held:
        dtypes = [each for value in values if (each := self.dtype(value))]
        working = max(dtypes, key=lambda each: (each in FLOATS, BITS[each]), default=FP32)
        if working not in (FP16, BF16, FP32, INT32, INT64):
            return self.emit(op, key, BOOL, *map(self.of, values), role=Role.UNKNOWN)
        working = FP32 if working == BF16 else working
        operands = [self.cast(op, self.of(each), working) for each in values]
        shape = _common(operands)
        if working == INT32 and op.is_a(Trait.ORDERS):
            # `a < b` is `max(a, b) != a`.
            side = op.name in ("gt", "le")
            reference = operands[side]
            if values[side].constant is None:
                reference = self.spread(op, values[side], reference, shape, working)
            return self.emit(op, key, BOOL, self.emit(op, "maximum", working, *operands), reference)
        if working in INTEGERS and not op.is_a(Trait.ORDERS) and any(each.constant is not None for each in values):
            return self.emit(op, key, BOOL, *operands, role=Role.UNKNOWN)
        operands = [self.spread(op, *each, shape, working) for each in zip(values, operands, strict=True)]
        if working == INT64:
            # A scalar loop gives bytes, which become a mask by way of fp16.
            operands = [self.emit(op, key, FP16, self.emit(op, key, INT8, *operands, role=Role.UNKNOWN))]
        return self.emit(op, key, BOOL, *operands)

    def selected(self, op: Op, key: Hashable, dtype: DType, test: Value, *sides: Value) -> Held:
        shape = _common([self.of(each) for each in (test, *sides)])
        return self.select(op, key, dtype, test, *(self._spread_tile(op, each, shape, dtype) for each in sides))

    def select(self, op: Op, key: Hashable, dtype: DType | None, test: Value, *sides: Held) -> Held:
        mask = self._spread_tile(op, test, _common([self.of(test), *sides]), BOOL)
        # A side that was itself chosen by the same test is known here.
        cond = test.as_cond()
        earlier = [self._chosen.get((each, cond)) or self._chosen.get((each, ~cond), ())[::-1] for each in sides]
        sides = tuple(
            known[place] if known else side for place, (side, known) in enumerate(zip(sides, earlier, strict=True))
        )
        role = Role.APART if dtype in {*FLOATS, INT32} else Role.UNKNOWN
        result = self.emit(op, key, dtype, mask, *sides, role=role)
        self._chosen[result, cond] = (*sides, Held())[:2]
        return result

    def _extreme(self, op: Op, key: Hashable, dtype: DType, values: list[Value], operands: list[Held]) -> Held:
        """Each operand is tested for NaN, and the other one is selected there."""
        shape = _common(operands)
        tested = [
            self.spread(op, value, held, shape, dtype) if value.constant is not None else held
            for value, held in zip(values, operands, strict=True)
        ]
        tests = [self.emit(op, "isnan", BOOL, each) for each in tested]
        result = self.emit(op, key, dtype, *operands)
        for test, other in zip(tests, operands[::-1], strict=True):
            result = self.emit(op, key, dtype, test, other, result, role=Role.APART)
        return result

    def _quotient(self, op: Op, key: Hashable, dtype: DType, *operands: Held) -> Held:
        """Of a scalar and a tile. The scalar fills a tile first, unless a product with a tile takes its place."""
        products = (each for each in op.nearby if each.name == "mul")
        if any(all(value.is_tensor for value in each.inputs) for each in products):
            return self.emit(op, key, dtype, *operands)
        return self.emit(op, key, dtype, *operands, role=Role.APART)

    def combined(self, op: Op) -> Held:
        """A reduction or a scan."""
        value, axes, result = op.inputs[0], reduced_axes(op), op.result.parts[0]
        held, dtype = self.of(value), self.dtype(value)
        key = (op.name, op.label, *map(self.identity, op.inputs))
        if held.shape != value.shape or not axes or result.shape is None or dtype is None:
            return self.unknown(op, ())
        finds_place = op.option("return_indices", False) or (op.is_a(Trait.REDUCES) and self.dtype(result) in INTEGERS)
        if finds_place and dtype in (FP16, FP32) and operator_of(op) in ("maximum", "minimum") and held.is_tile:
            # It looks for a NaN in a tile of its own.
            places = self.emit(op, "nan", dtype, self.emit(op, "isnan", BOOL, held), role=Role.APART)
            return whole(self.program.shared(key, Slot(op, Role.UNKNOWN, (), INT32, reading([places]))))
        if OPERATIONS[op.name].work is Work.PLAIN or op.given("return_indices") or not held.is_tile:
            return self.unknown(op, result.shape or ())
        working = FP32 if dtype in HALVES else dtype
        held = self.cast(value.op or op, held, working)
        slot = Slot(op, Role.APART, result.shape or (), working, reading([held]))
        if op.is_a(Trait.REDUCES) and held.slot and working in (FP32, INT32):
            own = dict(held.axes)
            slot.reduces = own.get(axes[0]) if len(axes) == 1 else None
            if axes[-1] != -1 and -1 in own:
                slot.links.append((-1, held.slot, own[-1]))
                held.slot.marks += (Mark(own[-2], 1),) if -2 in own and axes == (-2,) else ()
        elif working in INTEGERS:
            slot.role = Role.UNKNOWN
        return self.cast(op, whole(self.program.shared(key, slot)), self.dtype(result))

    def transposed(self, op: Op, held: Held, order: dict[int, int]) -> Held:
        """`order` gives the new place of each axis."""
        source = held.slot
        if source is None or source.role is Role.TRANSPOSE:
            return Held(source, op.result.shape or ())
        slot = Slot(op, Role.TRANSPOSE, op.result.shape or (), source.dtype, reading([held]))
        if source.dtype != INT64 and (order.get(-1), order.get(-2)) == (-2, -1):
            slot.turns, slot.marks, own = True, (Mark(-2, 1),), dict(held.axes)
            source.marks += (Mark(own[-2], 1),) if -2 in own else ()
        shared = self.program.shared(("transpose", held, tuple(order.items())), slot)
        return whole(shared)._replace(in_matrix_unit=held.in_matrix_unit)

    def halves(self, op: Op) -> list[Held]:
        held, shape = self.of(op.operand), op.result.parts[0].shape
        if shape is None or held.shape != op.operand.shape:
            return [self.unknown(op, ())] * 2
        slots = [Slot(op, Role.APART, shape, self.dtype(op.operand), reading([held])) for _ in range(2)]
        return [whole(self.program.shared(("half", part, held), each)) for part, each in enumerate(slots)]

    def interleaved(self, op: Op) -> Held:
        halves, dtype = [self.of(each) for each in op.inputs], self.dtype(op.result)
        if not all(held.is_tile and held.shape == value.shape for held, value in zip(halves, op.inputs, strict=True)):
            return self.unknown(op, ())
        slot = Slot(op, Role.APART, op.result.shape or (), dtype, reading(halves), interleaves=dtype in (FP16, FP32))
        return whole(self.program.shared(("interleave", op.name, *halves), slot))

    def unknown(self, op: Op, shape: Extents) -> Held:
        """A tile that is loaded may go straight into a part of the result."""
        first, *others = [self.of(each) for each in op.inputs]
        slot = Slot(op, Role.UNKNOWN, shape, self.dtype(op.result.parts[0]), reading([first]))
        slot.reads += reading(others, Use.DIRECT if op.name in ("insert_slice", "cat") else Use.DATA)
        return whole(self.program.shared((op.name, op.label, *map(self.identity, op.inputs)), slot))


def _common(operands: list[Held] | tuple[Held, ...]) -> Extents:
    return reduce(lambda shape, each: broadcast(shape, each.shape) or (), operands, ())


def _rank(shape: Extents, like: Extents) -> Extents:
    return (ONE,) * (len(like) - len(shape)) + shape
