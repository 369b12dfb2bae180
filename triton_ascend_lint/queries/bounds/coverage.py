"""Find the part of a returned `torch.empty` that its one launch never writes."""

from __future__ import annotations

from collections.abc import Iterator
from enum import Enum
from itertools import islice
from typing import NamedTuple

from triton_ascend_lint.budget import NEARBY
from triton_ascend_lint.kernel.ops.memory import mask_of
from triton_ascend_lint.kernel.trace import Op, Trace
from triton_ascend_lint.kernel.traits import Trait
from triton_ascend_lint.queries.bounds import witness
from triton_ascend_lint.queries.bounds.buffers import target_of
from triton_ascend_lint.queries.bounds.points import Place, Search, Space
from triton_ascend_lint.queries.bounds.solving import Example
from triton_ascend_lint.queries.bounds.trials import cases_of, has_index, tailed_sizes
from triton_ascend_lint.queries.bounds.unknowns import Unknowns, but, fixed, odd, small
from triton_ascend_lint.signature.coerce import as_tensor, present
from triton_ascend_lint.signature.values import Allocation
from triton_ascend_lint.symbolic.concrete import NoValueError, inputs_of
from triton_ascend_lint.symbolic.conditions import Cond
from triton_ascend_lint.symbolic.expr import Atom, Expr
from triton_ascend_lint.syntax.site import Site

_SQUARE = fixed(1024, 512, 256, 128, 64)


class Omission(Enum):
    DATA = "every store is under one test of loaded data"
    TRIANGLE = "a test or a loop ties two indices together, so that one side of a diagonal is left out"
    TAIL = "a count of tiles is rounded down, although masks expect a partial tile"


class Unwritten(NamedTuple):
    store: Op
    omission: Omission
    parameter: str
    #: Where the buffer is made.
    made: Site
    #: The load, the test or loop, or the division.
    cause: Op | Site | None
    #: One that is left out, how many there are, and a phrase for the sizes at which that is so.
    element: int = 0
    size: int = 0
    sizes: str = ""
    #: Whether only an id that is too large for its table skips the store.
    needs_bad_id: bool = False


def unwritten_results(trace: Trace) -> Iterator[Unwritten]:
    launch = trace.launch
    if not launch or launch.is_in_loop or trace.gave_up:
        return
    for name in (name for name, passed in launch.arguments.items() if passed.is_result):
        made = as_tensor(present(launch.arguments[name].value)).allocation
        if made and (spaces := _stores_to(trace, name)):
            result = _Result(name, made, spaces)
            yield from islice(result.omissions(), 1)


def _stores_to(trace: Trace, name: str) -> list[Space]:
    """Empty unless every write that may go there is a store whose address is followed."""
    if any(each.pointer and name in each.pointer.bases for op in trace.find(Trait.ESCAPES) for each in op.inputs):
        return []
    spaces = []
    for write in trace.find(Trait.WRITES):
        pointer = write.args["pointer"].pointer
        if not pointer or not pointer.bases or name in pointer.bases:
            target = target_of(write)
            if not target or not target.allocation or write.name != "store" or inputs_of(target.offset).data:
                return []
            spaces.append(Space(write, target.offset, [mask_of(write)]))
    return spaces


class _Result:
    def __init__(self, name: str, made: Allocation, spaces: list[Space]) -> None:
        self._name, self._made, self._spaces = name, made, spaces
        self._trace = spaces[0].op.trace

    def omissions(self) -> Iterator[Unwritten]:
        yield from self._by_data()
        bounds = (term for space in self._spaces for term in space.terms if isinstance(term, Expr))
        if all(space.is_whole for space in self._spaces) and not any(inputs_of(each).data for each in bounds):
            for space in self._spaces[:NEARBY]:
                yield from self._tail(space)
                yield from self._triangle(space)

    def _by_data(self) -> Iterator[Unwritten]:
        first, *others = self._spaces
        assumed = {
            each for op in self._trace.find("device_assert", "assume") for each in op.operand.as_cond().conjuncts
        }
        for guard in (each for each in first.guards if each not in assumed):
            if _is_decided_by_data(guard) and all(guard in each.guards for each in others):
                # What tal does not follow, such as the counter of a `while`, counts as data too.
                data = {each.args[0] for each in guard.args[0].atoms() if each.kind == "data"}
                sources = (op for op in self._trace.ops if data & _keys(op.result.as_expr()))
                behind = (each for op in islice(sources, 1) for each in (op, *op.upstream(lambda _: True)))
                if load := next((each for each in behind if each.name == "load"), None):
                    is_caution = any(self._checks_range(each, load) for each in first.guards)
                    yield Unwritten(first.op, Omission.DATA, self._name, self._made.site, load, needs_bad_id=is_caution)

    def _checks_range(self, guard: Cond, load: Op) -> bool:
        """Whether it bounds, from above, a loaded number that an address is made of."""
        loaded = load.result.as_expr().atom
        if loaded is None or guard.kind != "lt" or guard.args[0].coefficient(loaded).constant != 1:
            return False
        return any(loaded in op.operand.as_expr().factors() for op in self._trace.find(Trait.ACCESSES))

    def _unknowns(self, space: Space) -> Unknowns:
        return Unknowns([self._made.size, *(term for each in self._spaces for term in each.terms)], space.conditions)

    def _is_written(self, example: Example, element: int) -> bool:
        """A test that cannot be worked out counts as passed."""
        running = (each for each in self._spaces if False not in map(example.holds, each.conditions))
        return any(Search(each, example, each.guards).reaches(element) for each in running)

    def _found(self, space: Space, omission: Omission, cause: Op | Site | None, example: Example, at: int) -> Unwritten:
        size, sizes = (
            example.value(self._made.size),
            witness.sizes_of(example, lambda each: each.value(self._made.size)),
        )
        return Unwritten(space.op, omission, self._name, self._made.site, cause, at, size, sizes)

    def _tail(self, space: Space) -> Iterator[Unwritten]:
        """The last element is not written, and would be if one quotient were rounded up."""
        quotients = {each for term in space.terms for each in term.atoms() if each.kind == "floordiv"}
        # A divisor that the caller gives, such as a head's size, is a part of the shape, and not a tile.
        quotients = {each for each in quotients if not any(inputs_of(each)[:2]) and not inputs_of(each.args[1]).numbers}
        if not quotients:
            return
        unknowns = self._unknowns(space)
        layout, tailed = unknowns.layouts[0], tailed_sizes(self._trace, unknowns)
        # A size that sets a tile, such as that of a group, is no length of data, and is not odd.
        tiles = (op.result.shape[0] for op in self._trace.find("arange") if op.result.shape)
        tailed -= {each for tile in tiles for each in inputs_of(tile).numbers if each.kind == "symbol"}
        for quotient in sorted(quotients, key=repr):
            sizes = unknowns.sizes_in(quotient.args[0], layout)
            for style in (but(_SQUARE, sizes, each) for each in (small, odd) if sizes and sizes <= tailed):
                examples = [unknowns.example(style, case, layout) for case in cases_of(unknowns, self._trace)]
                if examples and all(each and self._loses_tail(each, quotient) for each in examples):
                    example = next(filter(None, examples))
                    last = example.value(self._made.size) - 1
                    yield self._found(space, Omission.TAIL, self._division(quotient), example, last)

    def _loses_tail(self, example: Example, quotient: Atom) -> bool:
        try:
            last, dividend, divisor = (example.value(each) for each in (self._made.size - 1, *quotient.args))
            if not divisor or not dividend % divisor or self._is_written(example, last):
                return False
            return self._is_written(example.pinned(quotient, dividend // divisor + 1), last)
        except NoValueError:
            return False

    def _division(self, quotient: Atom) -> Op | Site | None:
        divisions = (op for op in self._trace.find("floordiv") if op.result.as_expr().atom == quotient)
        return next(divisions, self._trace.launch.grid_site if self._trace.launch else None)

    def _triangle(self, space: Space) -> Iterator[Unwritten]:
        ties = [each for each in space.guards if _ties_indices(each)]
        loops = [each for each in space.op.loops if _follows_index(each)]
        if not ties and not loops:
            return
        unknowns = self._unknowns(space)
        for case in cases_of(unknowns, self._trace)[:1]:
            styles = (_SQUARE, *unknowns.round_styles[2:])
            examples = [unknowns.example(each, case, layout) for layout in unknowns.layouts for each in styles]
            left_out = [each and self._corner(space, each, ties, loops) for each in examples]
            if examples[0] and left_out[0] and all(left_out):
                cause = self._test(ties) or next(iter(loops), None)
                yield self._found(space, Omission.TRIANGLE, cause, examples[0], left_out[0])

    def _corner(self, space: Space, example: Example, ties: list[Cond], loops: list[Op]) -> int | None:
        """An element that no store reaches, and that this one would reach but for what ties its indices."""
        search, first = Search(space, example, space.guards), dict.fromkeys(space.indices, 0)
        try:
            size = example.value(self._made.size)
            # A buffer that is larger than the square, or is laid out in another way, is not understood.
            if not self._is_written(example, size - 1) and not self._is_written(example, 0):
                return None
            corners: list[Place] = [{**first, each: search.at(first).count(each)} for each in loops]
            for index in space.indices if ties else ():
                corner = search.last(first, [index])
                if all(corner.holds(each) is not False for each in space.guards if each not in ties):
                    corners += [corner.place] if False in map(corner.holds, ties) else []
            elements = (search.at(each).address for each in corners)
            return next((each for each in elements if 0 < each < size and not self._is_written(example, each)), None)
        except NoValueError:
            return None

    def _test(self, ties: list[Cond]) -> Op | None:
        tests = {*ties, *(~each for each in ties)}
        return next((op for op in self._trace.find(Trait.COMPARES) if op.result.cond in tests), None)


def _keys(expr: Expr) -> set[object]:
    return {each.args[0] for each in expr.factors() if each.kind == "data"}


def _is_decided_by_data(guard: Cond) -> bool:
    """A loaded length that bounds an index may well be the buffer's own."""
    inputs = inputs_of(guard)
    return bool(inputs.data) and not inputs.indices and guard.kind in ("lt", "eq", "ne")


def _ties_indices(guard: Cond) -> bool:
    terms = guard.args[0].terms.items() if guard.kind == "lt" and not inputs_of(guard).data else ()
    return {factor > 0 for monomial, factor in terms if has_index(monomial)} == {True, False}


def _follows_index(loop: Op) -> bool:
    """Whether it starts at the same place in every program, and ends later in each."""
    variable = loop.result.expr and loop.result.expr.atom
    if not variable or variable.kind != "loop":
        return False
    return not inputs_of(variable.args[1]).indices and bool(inputs_of(variable.args[2]).indices)
