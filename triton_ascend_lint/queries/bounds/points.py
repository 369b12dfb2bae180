"""The programs, iterations and lanes in which one operation runs, and a search among them for an extreme address."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cached_property

from triton_ascend_lint import budget
from triton_ascend_lint.kernel.trace import Op, Trace, Value
from triton_ascend_lint.memo import remembered
from triton_ascend_lint.queries.bounds.solving import Example
from triton_ascend_lint.symbolic.concrete import Evaluation, Inputs, NoValueError, inputs_in, inputs_of
from triton_ascend_lint.symbolic.conditions import Cond, less
from triton_ascend_lint.symbolic.expr import ZERO, Atom, Expr

#: A program id or a lane, or a `loop`, whose iterations are counted from 0.
Index = Atom | Op
Place = dict[Index, int]

_ENDLESS = 1 << 62


class Space:
    """Where `op` runs and `guards` hold, and the address that it has there."""

    def __init__(self, op: Op, address: Expr, guards: Iterable[Cond]) -> None:
        self.op, self.address = op, address
        around = [*op.facts.conditions, *(part for each in guards for part in each.conjuncts)]
        self.guards = [each for each in around if _varies(each)]
        #: What holds of the sizes and flags.
        self.conditions = [each for each in around if not _varies(each)]
        self.conditions += _grid_is_not_empty(op.trace)
        self.loops = {loop.index: loop for loop in op.loops}
        self.terms: list[Expr | Cond] = [address, *self.guards]
        self.terms += [variable for loop in op.loops if (variable := loop.result.expr) is not None]
        #: What each iteration adds to a variable that a loop carries; None when that differs between them.
        self.steps: dict[Atom, tuple[Op, Expr | None]] = {}
        indices: dict[Atom, None] = {}
        for term in self.terms:
            for each in sorted(inputs_of(term).indices.difference(indices), key=repr):
                indices[each] = None
                if each.kind == "advance" and (found := self._step(each)):
                    self.steps[each] = found
                    self.terms += [found[1]] if found[1] is not None else []
        self.indices: list[Index] = [each for each in indices if each.kind == "pid"]
        self.indices += [*op.loops, *(each for each in indices if each.kind == "lane")]

    @cached_property
    def inputs(self) -> Inputs:
        return inputs_in(self.terms)

    @property
    def is_whole(self) -> bool:
        """Whether every iteration can be worked out, and not only the first."""
        return all(step is not None for _, step in self.steps.values())

    def _step(self, advance: Atom) -> tuple[Op, Expr | None] | None:
        carry = self.op.trace.ops[advance.args[0][0]]
        if len(advance.args[0]) != 3 or carry.name != "carry" or carry.loops[-1] not in self.op.loops:
            return None
        loop, axis = carry.loops[-1], advance.args[0][2]
        before, after = (position(each, axis) if each else None for each in (carry.result, carry.args.get("update")))
        if before is None or after is None:
            return loop, None
        inputs = inputs_of(after - before)
        is_even = all(
            each.kind == "pid" or (each.kind == "loop" and each.args[0] < loop.index) for each in inputs.indices
        )
        return loop, after - before if is_even and not inputs.data else None


@remembered
def _grid_is_not_empty(trace: Trace) -> list[Cond]:
    return [less(ZERO, each) for each in (trace.launch and trace.launch.grid) or ()]


def position(value: Value, axis: int) -> Expr | None:
    """An offset; for a block pointer, that along one axis."""
    return value.pointer.block.offsets[axis] if value.pointer and value.pointer.block else value.expr


def _is_lane(index: Index) -> bool:
    return isinstance(index, Atom) and index.kind == "lane"


def _varies(cond: Cond) -> bool:
    inputs = inputs_of(cond)
    return bool(inputs.indices or inputs.data)


class Point(Evaluation):
    """One lane of one iteration of one program."""

    def __init__(self, space: Space, example: Example, place: Place, loaded: Mapping[Atom, int]) -> None:
        self.known, self.chosen = {**example.known, **place, **loaded}, example.chosen  # type: ignore[dict-item]
        self.space, self.example, self.place = space, example, place

    @property
    def address(self) -> int:
        return self.value(self.space.address)

    def of_atom(self, each: Atom) -> int:
        inputs = inputs_of(each)
        if not inputs.indices and not inputs.data:
            return self.example.constant(each)
        if each.kind == "loop" and (loop := self.space.loops.get(each.args[0])):
            return self.value(each.args[1]) + (self.place[loop] and self.place[loop] * self.value(each.args[3]))
        if each in self.space.steps:
            loop, step = self.space.steps[each]
            return self.place[loop] * self.value(step or ZERO)
        return super().of_atom(each)

    def count(self, index: Index) -> int:
        """How many values an index has here."""
        if isinstance(index, Atom):
            return self.value(index.args[1])
        variable = index.result.expr and index.result.expr.atom
        if index.label == "while":
            trips = _ENDLESS
        elif variable and variable.kind == "loop":
            start, stop, step = map(self.value, variable.args[1:])
            trips = -((start - stop) // step) if step else 0
        else:
            raise NoValueError
        return min(trips, 1) if (index, None) in self.space.steps.values() else trips


class Search:
    """It moves one index at a time, so the point that it ends on is a real one, but may not be the most extreme.

    What depends on loaded data counts as failing, unless it is in `granted`. A loop of loaded length then runs once.
    """

    def __init__(
        self, space: Space, example: Example, granted: Iterable[Cond] = (), loaded: Mapping[Atom, int] = {}
    ) -> None:
        self.space, self.example = space, example
        self._granted, self._loaded = frozenset(granted), loaded

    def at(self, place: Place) -> Point:
        budget.spend()
        return Point(self.space, self.example, place, self._loaded)

    def count(self, point: Point, index: Index) -> int:
        try:
            return point.count(index)
        except NoValueError:
            return 1

    def runs(self, point: Point) -> bool:
        for guard in self.space.guards:
            verdict = point.holds(guard)
            if not verdict and (verdict is False or guard not in self._granted):
                return False
        return all(0 <= value < self.count(point, index) for index, value in point.place.items())

    def extreme(self, sign: int) -> Point | None:
        """A point with a high address, or with a low one when `sign` is -1."""
        try:
            best = next(filter(self.runs, self._seeds()), None)
            if best is None:
                return None
            # Programs and loops before lanes, and among them first those that move the address most.
            weights = self._weights(best)
            order = sorted(weights, key=lambda each: (_is_lane(each), -abs(weights[each])))
            for _ in range(2):
                before = best
                for index in order:
                    ends = (self._farthest(best, index, end) for end in (self.count(best, index) - 1, 0))
                    best = max(best, *ends, key=lambda point: sign * point.address)
                if best is before:
                    break
        except NoValueError:
            return None
        return best

    def _weights(self, point: Point) -> dict[Index, int]:
        """How far one step of each index moves the address."""
        address, place = point.address, point.place
        return {index: self.at({**place, index: at + 1}).address - address for index, at in place.items()}

    def reaches(self, element: int) -> bool:
        """Whether some point has that address. It raises `NoValueError` where the indices are not digits of it."""
        first = self.at(dict.fromkeys(self.space.indices, 0))
        weights = self._weights(first)
        if min(weights.values(), default=0) < 0:
            raise NoValueError
        order = sorted(filter(weights.get, weights), key=weights.__getitem__, reverse=True)
        # The length of a loop may depend on an index that is chosen after it.
        for bounds_loops in (True, False):
            point = first
            for index in order:
                count = point.count(index) if bounds_loops or isinstance(index, Atom) else element + 1
                point = self._up_to(element, point, index, count)
            if point.address == element:
                if self.runs(point):
                    return True
                if any(not weight and self.count(point, index) > 1 for index, weight in weights.items()):
                    raise NoValueError
        return False

    def _up_to(self, element: int, point: Point, index: Index, count: int) -> Point:
        def moved(at: int) -> Point:
            return self.at({**point.place, index: at})

        return moved(max(bisect_right(range(min(count, _ENDLESS)), element, key=lambda at: moved(at).address) - 1, 0))

    def last(self, place: Place, indices: Iterable[Index]) -> Point:
        for index in indices:
            place = {**place, index: self.count(self.at(place), index) - 1}
        return self.at(place)

    def _seeds(self) -> Iterator[Point]:
        indices = self.space.indices
        first: Place = dict.fromkeys(indices, 0)
        yield self.at(first)
        for index in indices:
            yield self.at({**first, index: 1})
            yield self.last(first, [index])
        yield self.at(dict.fromkeys(indices, 1))
        yield self.last(first, indices)

    def _farthest(self, point: Point, index: Index, end: int) -> Point:
        """The last point that runs, on the way from here to one end of an index."""
        near = point.place[index]
        step = 1 if end > near else -1
        if near == end or not self.runs(beside := self.at({**point.place, index: near + step})):
            return point
        # Most guards are linear, so their slope says where they stop holding, and that is tried before halving.
        edge = near + step * min(self._steps_left(point, beside), abs(end - near))
        guesses = [each for each in (edge + step, edge) if near != each != end + step]
        far = end + step
        while abs(far - near) > 1:
            tried = guesses.pop() if guesses else end if far == end + step else near + abs(far - near) // 2 * step
            if self.runs(moved := self.at({**point.place, index: tried})):
                point, near = moved, tried
            else:
                far, guesses = tried, []
        return point

    def _steps_left(self, point: Point, beside: Point) -> int:
        left = _ENDLESS
        for excess in (each.args[0] for each in self.space.guards if each.kind == "lt"):
            with suppress(NoValueError):
                if (slope := beside.value(excess) - (now := point.value(excess))) > 0:
                    left = min(left, (-now - 1) // slope)
        return left
