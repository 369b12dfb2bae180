"""A lower bound on the matrix unit's two buffers: L1 holds the operands of `tl.dot`, and L0C its results."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from triton_ascend_lint import budget
from triton_ascend_lint.kernel.geometry import Extents
from triton_ascend_lint.kernel.trace import Op, Trace, Value
from triton_ascend_lint.kernel.traits import Trait
from triton_ascend_lint.queries.lowering.folding import is_anonymous, narrowest, repeats
from triton_ascend_lint.queries.ub.peak import Buffer, Measure, Peak, measured
from triton_ascend_lint.symbolic.expr import Expr
from triton_ascend_lint.symbolic.facts import Facts
from triton_ascend_lint.target.dtypes import BITS, FLOATS, FP32, INT8, INT32, DType
from triton_ascend_lint.target.ub_costs import BLOCK_BYTES, FRACTAL_LANES


@dataclass(slots=True, eq=False)
class Matrix:
    op: Op
    #: A batch is multiplied one matrix at a time, so it has two axes.
    shape: Extents
    dtype: DType | None


class Matrices:
    """Groups of matrices that are in one buffer at the same time."""

    def __init__(self, groups: list[list[Matrix]]) -> None:
        self._groups = groups
        self.tiles = [each for group in groups for each in group]

    def may_exceed(self, room: int, lengths: dict[Expr, int]) -> bool:
        return self.peak(measured(lengths.__getitem__)).bytes > room

    def peak(self, measure: Measure) -> Peak:
        budget.spend(len(self.tiles))
        groups = ([Buffer(each, measure(each), _bytes(each, measure)) for each in group] for group in self._groups)
        fullest = max(groups, key=lambda group: sum(each.bytes for each in group), default=[])
        return Peak(sum(each.bytes for each in fullest), tuple(sorted(fullest, key=lambda each: -each.bytes)))


def _bytes(matrix: Matrix, measure: Measure) -> int:
    """Both axes are cut into whole pieces. An operand's are 16 by 32 bytes, and may lie either way."""
    width = BITS[matrix.dtype] // 8 if matrix.dtype else 0
    is_result = matrix.op.is_a(Trait.MULTIPLIES_MATRICES)
    short = FRACTAL_LANES if is_result or not width else BLOCK_BYTES // width
    rows, columns = measure(matrix)
    pieces = min(-(-a // FRACTAL_LANES) * -(-b // short) for a, b in ((rows, columns), (columns, rows)))
    return pieces * FRACTAL_LANES * short * width


def operands_of(trace: Trace, choice: int, facts: Facts, is_compiled: Callable[[Op], bool]) -> Matrices:
    """One that is loaded goes there at once, and stays until its last product."""
    dots = _products(trace, is_compiled)
    uses = [
        (dot, value) for dot in dots for value in (dot.args["input"], dot.args["other"]) if len(value.shape or ()) > 1
    ]
    keys = {value: _source(value) for _, value in uses}
    matrices = {
        value: Matrix(
            value.op or dot, (value.shape or ())[-2:], INT8 if _is_integral(dot) else narrowest(value, choice)
        )
        for dot, value in uses
    }
    budget.spend(len(dots) * len(uses))
    groups = (
        {keys[value]: matrices[value] for user, value in uses if user is dot or _waits(value, user, dot)}
        for dot in dots
    )
    return Matrices([list(each.values()) for each in groups])


def _waits(operand: Value, user: Op, dot: Op) -> bool:
    load = operand.op.operand.op if operand.op and operand.op.is_a(Trait.VIEWS) else operand.op
    is_matrix = load is not None and load.name == "load" and len(load.result.shape or ()) == 2
    return is_matrix and load is not None and load.index < dot.index < user.index


def results_of(trace: Trace, choice: int, facts: Facts, is_compiled: Callable[[Op], bool]) -> Matrices:
    """An accumulator stays there for the whole of its loop, beside the loop's other products."""
    dots = [each for each in _products(trace, is_compiled) if len(each.result.shape or ()) > 1]
    matrices = {dot: Matrix(dot, (dot.result.shape or ())[-2:], INT32 if _is_integral(dot) else FP32) for dot in dots}
    carried = [each for each in dots if _is_carried(each) and repeats(each.loops[-1], facts)]
    groups = ({dot: None, **{each: None for each in carried if each.loops[-1] in dot.loops}} for dot in dots)
    return Matrices([[matrices[each] for each in group] for group in groups])


def _is_integral(dot: Op) -> bool:
    """Where a caller picks the operands' dtype, an accumulator that starts as int32 shows that it is int8."""
    if not dot.result.types.possible & FLOATS or not dot.operand.types.callers:
        return not dot.result.types.possible & FLOATS
    added = (
        each for user in dot.users if user.name == "add" for each in user.inputs if each.op and each.op.name == "carry"
    )
    total = dot.given("acc") or next(added, None)
    while total and total.op and total.op.name == "carry" and not total.part:
        total = total.op.args["initial"]
    return total is not None and total.types.only == INT32


def _products(trace: Trace, is_compiled: Callable[[Op], bool]) -> list[Op]:
    """Those that are stored in some form."""
    dots = filter(is_compiled, trace.find("dot"))
    return [dot for dot in dots if any(op.is_a(Trait.WRITES) and is_compiled(op) for op in dot.downstream(is_compiled))]


def _source(value: Value) -> object:
    """Equal for two operands that may share a buffer."""
    while value.op and value.op.is_a(Trait.VIEWS, "cast"):
        value = value.op.operand
    if value.op and value.op.name == "load":
        address = value.op.args["pointer"]
        return value.op if is_anonymous(address) else (address.pointer, address.expr)
    return value.op and value.op.name


def _is_carried(dot: Op) -> bool:
    """Whether it alone updates a loop's variable, which starts at zero and which nothing else in the loop reads."""
    given = dot.given("acc")
    total = dot.users[0] if not given and len(dot.users) == 1 and dot.users[0].name == "add" else dot
    terms = [given] if given else total.inputs if total is not dot else []
    carry = next((each.op for each in terms if each.op and each.op.name == "carry" and not each.part), None)
    if carry is None or carry.loops != dot.loops or total.users != [carry] or len(dot.result.shape or ()) != 2:
        return False
    is_alone = all(each is total or dot.loops[-1] not in each.loops for each in carry.users)
    return is_alone and carry.args["initial"].constant == 0
