"""Turn a trace into a program: its loops and branches, and which instructions each operation needs."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field

from triton_ascend_lint import budget
from triton_ascend_lint.kernel.ops.casts import is_bitcast
from triton_ascend_lint.kernel.trace import Op, Trace, Value
from triton_ascend_lint.kernel.traits import Trait
from triton_ascend_lint.queries.lowering.addresses import Addresses
from triton_ascend_lint.queries.lowering.folding import (
    chosen_side,
    is_run_time,
    is_static,
    is_static_choice,
    kept_beside_neutral,
    may_equal,
    repeats,
)
from triton_ascend_lint.queries.lowering.masks import Masks
from triton_ascend_lint.queries.ub.backend.accesses import Accesses
from triton_ascend_lint.queries.ub.backend.arithmetic import Arithmetic
from triton_ascend_lint.queries.ub.backend.program import Held, Program, Region, Role, Slot, link, reading, whole
from triton_ascend_lint.queries.ub.tiles import Use
from triton_ascend_lint.symbolic.arithmetic import apply
from triton_ascend_lint.symbolic.conditions import Cond
from triton_ascend_lint.symbolic.expr import ONE, ZERO, Expr
from triton_ascend_lint.symbolic.facts import Facts


@dataclass(slots=True)
class _Loop:
    op: Op
    #: None when it has too few steps, if any, for one in the middle.
    region: Region | None
    #: How many regions were open around it.
    depth: int
    carries: list[Op] = field(default_factory=list)


def program_of(trace: Trace, choice: int, facts: Facts, is_compiled: Callable[[Op], bool]) -> Program:
    """Under one of the caller's three choices of dtype."""
    budget.spend(4 * len(trace.ops))
    builder = _Builder(choice, facts, is_compiled)
    builder.program.multiplies_matrices = any(map(is_compiled, trace.find(Trait.MULTIPLIES_MATRICES)))
    for op in trace.ops:
        if not op.is_a(Trait.RECORDS) and is_compiled(op):
            builder.add(op)
    builder.move_to((), None)
    return builder.program


class _Builder:
    def __init__(self, choice: int, facts: Facts, is_compiled: Callable[[Op], bool]) -> None:
        self._facts, self._is_compiled = facts, is_compiled
        self.program, self._addresses, self._masks = Program(), Addresses(), Masks()
        self._values = Arithmetic(self.program, choice)
        self._accesses = Accesses(self._values, self._addresses, self._masks, facts)
        self._of, self._held = self._values.of, self._values.held
        self._loops: list[_Loop] = []
        self._place: tuple[tuple[Op, ...], Facts | None] = ((), None)
        #: The tests of the branches that are sure to be left to run time.
        self._tests: set[Cond] = set()

    def add(self, op: Op) -> None:
        if op.loops is not self._place[0] or op.facts is not self._place[1]:
            self.move_to(op.loops, op.facts)
        chosen = self._given_back(op)
        self._addresses.follow(op, chosen)
        self._masks.follow(op, chosen)
        if op.name == "split":
            results = self._values.halves(op)
        else:
            results = [self._of(chosen) if chosen else self._lowered(op)] * len(op.result.parts)
        self._held.update(((op, part), each) for part, each in enumerate(results) if each.slot)

    def move_to(self, loops: tuple[Op, ...], facts: Facts | None) -> None:
        """Close the loops and branches that an operation is not in, and open its own."""
        program, self._place = self.program, (loops, facts)
        while self._loops and self._loops[-1].op not in loops:
            while len(program.regions) > self._loops[-1].depth + bool(self._loops[-1].region):
                program.leave()
            self._leave(self._loops.pop())
        while program.regions and (test := program.regions[-1].test) and not _holds(test, facts):
            op = program.regions[-1].op
            program.leave()
            if _holds(~test, facts):
                program.enter(Region(op, ~test))
        for op in loops[len(self._loops) :]:
            # The trace holds each step of a shorter `static_range`.
            is_long = self._facts.bounds(_steps(op))[0] > budget.UNROLLED_STEPS
            region = Region(op) if is_long or repeats(op, self._facts) else None
            self._loops.append(_Loop(op, region, len(program.regions)))
            if region:
                program.enter(region)
            self._held[op, 0] = whole(program.add(Slot(op, Role.ELSEWHERE, (), None, [])))

    def _given_back(self, op: Op) -> Value | None:
        """The operand, for an operation that this back end folds. Unlike `tiles`, it lowers the other casts."""
        inputs, dtype = op.inputs, self._values.dtype
        if is_static_choice(op):
            return chosen_side(op, self._facts, self._is_compiled)
        if op.name == "where" and self._values.identity(inputs[1]) == self._values.identity(inputs[2]):
            return inputs[1]
        if op.name == "carry":
            self._loops[-1].carries.append(op)
            return None if self._loops[-1].region else op.args["initial"]
        if op.name == "cast" and dtype(inputs[0]) == dtype(op.result):
            return inputs[0]
        return kept_beside_neutral(op, self._may_be, dtype)

    def _may_be(self, value: Value, number: int) -> bool:
        if value.op and not value.part and any(value.op in each.carries for each in self._loops if not each.region):
            value = value.op.args["initial"]
        return may_equal(value, number, self._facts)

    def _lowered(self, op: Op) -> Held:
        values, name, result, inputs = self._values, op.name, op.result, op.inputs
        if name == "load":
            return self._accesses.load(op)
        if op.is_a(Trait.WRITES):
            self._accesses.store(op)
        elif name in ("branch", "loop"):
            self.program.add(Slot(op, Role.EFFECT, (), None, reading(map(self._of, inputs), Use.INDEX)))
            self._open_branch(op)
        elif (result.constexpr and not result.items) or result.constant is not None or result.is_none:
            return Held()
        elif name == "carry":
            return self._carry(op)
        elif name == "merge":
            return self._merge(op)
        elif op.is_a(Trait.MULTIPLIES_MATRICES):
            return self._product(op)
        elif name == "arange":
            slot = Slot(op, Role.APART, result.shape or (), values.dtype(result), [])
            return whole(self.program.shared((name, result.expr, result.shape), slot))
        elif name == "extract_slice":
            held, *places = map(self._of, inputs)
            shape = (result.shape or ()) if held.shape == inputs[0].shape else ()
            slot = Slot(op, Role.ALIAS, shape, values.dtype(result), reading([held]) + reading(places, Use.INDEX))
            return whole(self.program.shared((name, *map(values.identity, inputs)), slot))
        elif op.is_a(Trait.VIEWS, "broadcast_to"):
            return self._view(op)
        elif name in ("join", "interleave"):
            return values.interleaved(op)
        elif op.is_a(Trait.REDUCES, Trait.SCANS) and inputs:
            return values.combined(op)
        elif op.is_a(Trait.COMBINES, Trait.REARRANGES, "subscript") and inputs:
            is_whole = self._of(inputs[0]).shape == inputs[0].shape and name != "broadcast"
            return values.unknown(op, (result.parts[0].shape or ()) if is_whole else ())
        elif name == "cast" and is_bitcast(op):
            held = self._of(inputs[0])
            slot = Slot(op, Role.ALIAS, held.shape, values.dtype(result), reading([held]))
            return whole(self.program.shared((name, held, slot.dtype), slot))
        elif name == "cast":
            return values.cast(op, self._of(inputs[0]), values.dtype(result))
        elif name == "add" and self._accumulates(inputs):
            return values.from_matrix_unit(op, result.shape or (), values.dtype(result), [*map(self._of, inputs)])
        elif not op.is_a(Trait.OPAQUE) and not (name == "where" and is_static(inputs[0])):
            return values.elementwise(op)
        return whole(self.program.add(Slot(op, Role.ELSEWHERE, (), None, [])))

    def _open_branch(self, op: Op) -> None:
        test = op.operand.as_cond() if op.name == "branch" else None
        if test and not is_static(op.operand) and is_run_time(op.operand) and op.facts.decide(test) is None:
            self._tests.add(test)
            self.program.enter(Region(op, test))
            self._place = (op.loops, None)

    def _view(self, op: Op) -> Held:
        value, shape = op.inputs[0], op.result.shape or ()
        held = self._of(value)
        if op.name == "broadcast_to":
            return held
        moves = {axis: (op.moves or {}).get(axis, axis) for axis in value.axes}
        order = {axis: place for axis, place in moves.items() if isinstance(place, int)}
        if op.moves is None or len(order) < len(moves):
            return Held(held.slot, shape if held.shape == value.shape else (), (), held.in_matrix_unit)
        kept = {place: axis for axis, place in order.items() if -axis <= len(held.shape) and held.shape[axis] != ONE}
        if list(kept) != sorted(kept):
            return self._values.transposed(op, held, order) if held.shape == value.shape else Held(held.slot)
        extents = tuple(each if axis in kept else ONE for axis, each in enumerate(shape, -len(shape)))
        axes = tuple((order[axis], own) for axis, own in held.axes if axis in order)
        return held._replace(shape=extents, axes=axes)

    def _product(self, op: Op) -> Held:
        values, shape, accumulator = self._values, op.result.shape or (), op.given("acc")
        self.program.is_undivided |= len(shape) > 2
        dtype, operands = values.dtype(op.result), [self._of(each) for each in op.inputs if each is not accumulator]
        held = self._of(accumulator) if accumulator else Held()
        if held.in_matrix_unit or held.shape != shape:
            return values.from_matrix_unit(op, shape, dtype, [*operands, held])
        return values.emit(op, "add", dtype, values.from_matrix_unit(op, shape, dtype, operands), held)

    def _accumulates(self, terms: list[Value]) -> bool:
        """Whether the matrix unit may add them itself: to a product, another one or a row of biases."""
        held = [self._of(each) for each in terms]
        others = [each for each in held if not each.in_matrix_unit]
        return len(others) < len(held) and all(each.is_tile and {*each.shape[:-1]} <= {ONE} for each in others)

    def _merge(self, op: Op) -> Held:
        values, shape, dtype = self._values, op.result.shape or (), self._values.dtype(op.result)
        sides = [self._of(each) for each in op.inputs]
        if any(each.in_matrix_unit for each in sides):
            return values.from_matrix_unit(op, (), dtype, sides)._replace(shape=shape)
        is_sure = op.result.gate is not None and op.result.gate[0] in self._tests
        if not is_sure or not any(each.shape == shape for each in sides):
            is_whole = all(each.shape == shape for each in sides)
            slot = Slot(op, Role.UNKNOWN, shape if is_whole else (), dtype, reading(sides, Use.DIRECT))
            return whole(self.program.add(slot))
        sides = [self._filled(op, each) for each in op.inputs]
        slot = self.program.add(Slot(op, Role.ALIAS, shape, dtype, reading(sides)))
        link(slot, sides)
        return whole(slot)

    def _filled(self, op: Op, value: Value) -> Held:
        held = self._of(value)
        if value.constant is None or not value.shape:
            return held
        return self._values.spread(op, value, held, value.shape, self._values.dtype(value))

    def _carry(self, op: Op) -> Held:
        values, shape, loop = self._values, op.result.shape or (), self._loops[-1]
        initial, dtype = op.args["initial"], values.dtype(op.result)
        if _stays_in_matrix_unit(op) or _starts_as_a_product(op):
            return values.from_matrix_unit(op, (), dtype, [self._of(initial)])._replace(shape=shape)
        # A constant that the loop may overwrite slice by slice is never filled in.
        last = op.args.get("update", initial).op
        first = self._of(initial) if last and last.is_a(Trait.PICKS) else self._filled(op, initial)
        if loop.op.label == "static_range":
            # It is unrolled, so this is just what the step before has made.
            kept = shape if first.shape == shape else ()
            return whole(self.program.add(Slot(op, Role.UNKNOWN, kept, dtype, reading([first], Use.DIRECT))))
        variable = self.program.add(Slot(op, Role.UNKNOWN, shape, dtype, reading([first])), loop.depth)
        link(variable, [first])
        head = self.program.add(Slot(op, Role.ALIAS, shape, dtype, [(variable, Use.DATA)]))
        link(head, [whole(variable)])
        return whole(head)

    def _leave(self, loop: _Loop) -> None:
        updates = [self._of(op.args.get("update") or op.args["initial"]) for op in loop.carries]
        if loop.region is None or loop.op.label == "static_range":
            for op, update in zip(loop.carries, updates, strict=True):
                self._held[op, 1] = self._unrolled(op, update, loop.op) if loop.region else update
            if loop.region:
                self.program.leave()
            return
        ends = [self._hand_on(op, update, loop.region) for op, update in zip(loop.carries, updates, strict=True)]
        self.program.leave()
        for op, end in zip(loop.carries, ends, strict=True):
            if end.in_matrix_unit:
                end = self._values.from_matrix_unit(op, op.result.shape or (), self._values.dtype(op.result), [end])
            self._held[op, 1] = end

    def _hand_on(self, op: Op, update: Held, region: Region) -> Held:
        """The variable at the end of an iteration."""
        head, slot = self._of(op.result), update.slot
        if head.slot is None or head.in_matrix_unit:
            return update._replace(in_matrix_unit=head.in_matrix_unit)
        variable = head.slot.reads[0][0]
        if slot is None or slot is head.slot or region not in slot.regions or update.shape != head.shape:
            # It may not change, or be a tile that is only repeated.
            variable.role = Role.ALIAS if slot is head.slot else Role.ELSEWHERE
            return whole(variable) if slot is head.slot else update
        if slot.role is not Role.ALIAS and slot.into is None:
            slot.into = head.slot
        end = self.program.add(Slot(op, Role.ALIAS, head.shape, variable.dtype, reading([head, update])))
        link(end, [head, update])
        head.slot.reads.append((end, Use.DIRECT))
        return whole(end)

    def _unrolled(self, op: Op, update: Held, loop: Op) -> Held:
        """Each step that may keep the old value adds a buffer. The trace holds one step, with its old and new value."""
        slot, before = update.slot, op.args.get("update")
        keeps_old = before and before.op and before.op.name == "merge" and any(e.op is op for e in before.op.inputs)
        if not keeps_old or slot is None or slot.role is not Role.ALIAS:
            return update
        if before and before.gate and before.gate[0].kind in ("and", "or"):
            # A part of the test may be a constant that settles it for some steps.
            return update
        more = self.program.add(Slot(op, Role.APART, (_steps(loop) - 2, *slot.shape), slot.dtype, []))
        link(more, [update])
        end = self.program.add(Slot(op, Role.ALIAS, slot.shape, slot.dtype, reading([update, whole(more)])))
        link(end, [update])
        return whole(end)


def _steps(loop: Op) -> Expr:
    """Of a `static_range`; else 0."""
    if loop.label != "static_range":
        return ZERO
    start, stop, step = (loop.args[name].as_expr() for name in ("start", "stop", "step"))
    return apply("cdiv", stop - start, step)


def _holds(test: Cond, facts: Facts | None) -> bool:
    return facts is not None and all(each in facts.conditions for each in test.conjuncts)


def _starts_as_a_product(carry: Op) -> bool:
    """Such a variable may be kept in global memory between iterations."""
    first = carry.args["initial"].op
    made = (first, *first.upstream(lambda op: op.is_a("add", Trait.PASSES_ON, "cast"))) if first else ()
    return any(op.is_a(Trait.MULTIPLIES_MATRICES) and op.result.shape == carry.result.shape for op in made)


def _stays_in_matrix_unit(carry: Op) -> bool:
    """Whether a loop does nothing to a variable but add products to it."""
    found, pending, seen = False, [carry.args.get("update")], {carry}
    while pending:
        op = value.op if (value := pending.pop()) else None
        if op and op not in seen:
            seen.add(op)
            if op.is_a(Trait.MULTIPLIES_MATRICES):
                found = True
                pending.append(op.given("acc"))
            elif op.is_a("add", "merge", "carry", "cast"):
                pending += op.inputs
            else:
                return False
    return found
