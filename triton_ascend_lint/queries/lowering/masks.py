"""How the compiler reads a mask. It knows only `tl.arange` plus scalars, compared with a scalar, and `&` of those."""

from __future__ import annotations

from enum import Enum, auto
from typing import NamedTuple

from triton_ascend_lint.budget import NEARBY
from triton_ascend_lint.kernel.certainty import run_time_tests
from triton_ascend_lint.kernel.ops.elementwise import MIRRORED
from triton_ascend_lint.kernel.trace import Op, Value
from triton_ascend_lint.kernel.traits import Trait
from triton_ascend_lint.queries.lowering.folding import converts_freely, is_scalar, is_static
from triton_ascend_lint.target.dtypes import BOOL, FLOATS

_READ = ("lt", "le", "ge", "eq")


class Form(Enum):
    UNIFORM = auto()
    #: A `tl.arange` plus scalars.
    RANGE = auto()
    #: A first and a last lane on each axis, which a shorter copy can keep to.
    BOUNDS = auto()
    UNREAD = auto()
    #: A range times a constant that tal does not know. It is still a range only if that is 1.
    SCALED = auto()


class Term(NamedTuple):
    """An operand of the `&` that a mask is made of."""

    value: Value
    #: The operation at which the compiler stops reading it; None when it reads it all.
    cause: Op | None


class Reading(NamedTuple):
    form: Form
    terms: tuple[Term, ...] = ()
    #: Whether it may leave out the first lanes.
    has_start: bool = False

    @property
    def causes(self) -> list[Op]:
        return [each.cause for each in self.terms if each.cause]


_UNIFORM, _RANGE, _SCALED = Reading(Form.UNIFORM), Reading(Form.RANGE), Reading(Form.SCALED)


class Masks:
    """`follow` is given each operation in turn."""

    def __init__(self) -> None:
        self._readings: dict[Op, Reading | None] = {}

    def reading(self, value: Value) -> Reading | None:
        """None when tal cannot tell."""
        found = self._found(value)
        return None if found is _SCALED else found

    def _found(self, value: Value) -> Reading | None:
        return _UNIFORM if is_scalar(value) else self._readings.get(value.op) if value.op else None

    def is_unread(self, mask: Value) -> bool:
        """Whether it is sure to be more than bounds on the lanes, so that the compiler copies them all and selects."""
        reading = self.reading(mask)
        return reading is not None and reading.form is Form.UNREAD

    def has_start(self, mask: Value) -> bool:
        """Whether it may leave out the first lanes, so that the copy begins inside its buffer."""
        reading = self.reading(mask)
        return reading is None or reading.has_start

    def follow(self, op: Op, chosen: Value | None) -> None:
        """`chosen` is the operand that it is known to give back, if any."""
        if not is_scalar(op.result):
            self._readings[op] = self._found(chosen) if chosen else self._of(op) or self._of_scaled(op)

    def _of(self, op: Op) -> Reading | None:
        name = op.name
        if name == "arange":
            return _RANGE if op.result.axes else _UNIFORM
        if op.is_a(Trait.CREATES):
            return _UNIFORM
        if op.result.shape is None or op.result.pointer or op.is_a(Trait.OPAQUE) or not op.inputs:
            return None
        if op.is_a(Trait.ACCESSES, Trait.COMBINES):
            return _unread(op)
        is_of_one = op.is_a(Trait.VIEWS, "cast", "broadcast_to", "carry")
        operands = [self.reading(each) for each in op.inputs[: 1 if is_of_one else None]]
        known = [each for each in operands if each]
        if name in ("and", "logical_and") and op.result.types.only == BOOL:
            return _joined(op, known, len(operands))
        if len(known) < len(operands):
            return _unread(op, *known) if name != "merge" and any(each.causes for each in known) else None
        if name == "carry":
            # It goes by the first value alone.
            return known[0] if op.result.expr is not None or known[0].causes else None
        if all(each is _UNIFORM for each in known):
            return _UNIFORM
        if name == "cast" and op.result.types.only == BOOL and (test := _as_numbers(op.operand)):
            return self.reading(test)
        if is_of_one:
            return _passed_on(op, known[0])
        if op.is_a(Trait.COMPARES):
            return self._compared(op, known[0], known[1])
        forms = {each.form for each in known}
        if name == "add" and forms == {Form.UNIFORM, Form.RANGE} and not op.result.types.within(FLOATS):
            return _RANGE
        return None if _may_be_folded(op) and Form.UNREAD not in forms else _unread(op, *known)

    def _of_scaled(self, op: Op) -> Reading | None:
        """Whatever the unknown factor is, a sum of two ranges is not read."""
        if not op.is_a("add", "mul", "cast", "expand_dims", "broadcast_to"):
            return None
        tiles = [
            each for each in map(self._found, op.inputs[: 2 if op.is_a("add", "mul") else 1]) if each is not _UNIFORM
        ]
        if not tiles or not all(each in (_RANGE, _SCALED) for each in tiles):
            return None
        return _SCALED if len(tiles) == 1 else _unread(op)

    def _compared(self, op: Op, left: Reading, right: Reading) -> Reading | None:
        name, (x, y) = op.name, op.inputs
        if left is _UNIFORM and is_static(x):
            # A constant is moved to the right, where it may be a bound.
            name, left, right, x, y = MIRRORED[name], right, left, y, x
        if name == "ne" and y.constant == 0 and (test := _as_numbers(x)):
            return self.reading(test)
        if left.form is Form.BOUNDS and y.constant == (name == "eq") and not op.is_a(Trait.ORDERS):
            return left
        if (left, right) == (_RANGE, _UNIFORM) and name in _READ and not y.types.within(FLOATS):
            return Reading(Form.BOUNDS, (Term(op.result, None),), name in ("ge", "eq"))
        return _unread(op, left, right)


def _as_numbers(value: Value) -> Value | None:
    """The compare in `tl.where(compare, 1, 0)`, which the compiler finds again when that is made a mask."""
    if value.op is None or value.op.name != "where":
        return None
    test, *sides = value.op.inputs
    return test if [each.constant for each in sides] == [1, 0] and test.op and test.op.is_a(Trait.COMPARES) else None


def _unread(op: Op, *operands: Reading) -> Reading:
    """Data is the cause if there is any, since no other spelling mends that. Else it is the first thing not read."""
    causes = [cause for each in operands for cause in each.causes]
    cause = max([*causes, op], key=lambda each: each.is_a(Trait.ACCESSES, Trait.COMBINES))
    return Reading(Form.UNREAD, (Term(op.result, cause),))


def _joined(op: Op, known: list[Reading], count: int) -> Reading | None:
    terms = tuple(dict.fromkeys(term for each in known for term in each.terms))
    if any(each.cause for each in terms):
        return Reading(Form.UNREAD, terms) if len(terms) <= NEARBY else _unread(op, *known)
    if len(known) < count or any(each is _RANGE for each in known):
        return None
    return Reading(Form.BOUNDS, terms[:NEARBY], any(each.has_start for each in known)) if terms else _UNIFORM


def _passed_on(op: Op, operand: Reading) -> Reading | None:
    if op.name == "cast":
        is_read = converts_freely(op)
    else:
        is_read = op.name in ("expand_dims", "broadcast_to") or (op.moves == {} and op.result.shape == op.operand.shape)
    if not is_read:
        return None if is_read is None and not operand.causes else _unread(op, operand)
    if op.name != "expand_dims" or operand is _RANGE:
        return operand
    # No release looks for the operands of an `&` behind a new axis.
    return _unread(op, operand) if operand.causes else operand._replace(terms=(Term(op.result, None),))


def _may_be_folded(op: Op) -> bool:
    """By a constant that tal does not know: a stride that may be 1, or a flag."""
    if op.name == "merge":
        return op.result.gate is None or op.result.gate[0] not in run_time_tests(op.trace)
    unknown = [each for each in op.inputs if is_scalar(each) and each.constant is None]
    if op.name == "where":
        return any(each is op.operand and is_static(each) for each in unknown)
    return op.name in ("mul", "floordiv") and any(_may_be_one(each, op) for each in unknown)


def _may_be_one(value: Value, at: Op) -> bool:
    low, high = at.facts.bounds(value.as_expr())
    return low <= 1 <= high and value.op is not None and value.op.name == "param"
