"""The one description of each operation."""

from __future__ import annotations

from collections.abc import Callable
from enum import Enum, auto
from typing import Any, NamedTuple

from triton_ascend_lint.kernel.checks.rejection import Check
from triton_ascend_lint.kernel.trace import Op, Value
from triton_ascend_lint.kernel.traits import IMPLIED, Trait
from triton_ascend_lint.symbolic.conditions import Cond
from triton_ascend_lint.symbolic.ranges import Range
from triton_ascend_lint.target import api
from triton_ascend_lint.target.release import Release
from triton_ascend_lint.target.ub_costs import Work

Result = Callable[[Op], Value]
#: The range of an operand.
RangeOf = Callable[[Value], Range]
#: Parameters that say where or whether, and so pass no data on to the result.
_NOT_DATA = frozenset({"condition", "index", "indice", "axis", "shape", "offsets", "sizes", "strides"})


class Padding(Enum):
    """What an operation does to the lanes that a mask left out. `padding/flow.py` carries each one out."""

    #: Its result has none.
    ENDS = auto()
    #: Only lanes that hold nothing defined are still known to.
    UNDEFINED = auto()
    #: They go where `Op.moves` says.
    MOVED = auto()
    #: They go through its `operators`, or its `on_number`, like any other lane.
    COMPUTED = auto()
    CONVERTED = auto()
    SELECTED = auto()
    LOADED = auto()
    #: Those along the axis that it runs over are used up, and those along the others stay.
    REDUCED = auto()
    SCANNED = auto()
    MULTIPLIED = auto()
    MERGED = auto()
    CARRIED = auto()


class Operation(NamedTuple):
    #: Its name and its traits.
    kinds: frozenset[str]
    #: A new value, from the arguments alone, so that a trial can ask again. None when the interpreter gives it.
    result: Result | None
    #: The arguments without which a call is malformed. They also name the parameters of what the API table lacks.
    required: tuple[str, ...]
    #: Whether code can call it by its name.
    is_function: bool = True
    padding: Padding = Padding.ENDS
    #: The operators that it applies to its operands from left to right, or across lanes.
    operators: tuple[str, ...] = ()
    #: What it makes of one number.
    on_number: Callable[[float], float] | None = None
    #: The least and the greatest value of its result, where its operators and traits do not say.
    range: Range | Callable[[Op, RangeOf], Range] | None = None
    #: What holds once it has run.
    assumes: Callable[[Op], Cond] | None = None
    #: The arguments that need not be `constexpr`. One that `FOLDS` has no others.
    at_run_time: tuple[str, ...] = ()
    #: The function whose check of dtypes its arguments meet, when that is another one.
    checked_as: str = ""
    #: The argument that sets the shape of a new tile.
    sized_by: str = ""
    work: Work = Work.PLAIN
    #: What the compiler asks of it, in the order in which it asks.
    checks: tuple[Check, ...] = ()


OPERATIONS: dict[str, Operation] = {}


def describe(names: str, result: Result | None, required: str = "", *traits: Trait, **details: Any) -> None:
    """`names` and `required` are lists of words, and `details` are the other fields of `Operation`."""
    closed = list(traits)
    for each in closed:
        closed += IMPLIED.get(each, ())
    for name in names.split():
        assert name not in OPERATIONS, name
        OPERATIONS[name] = Operation(frozenset({name, *closed}), result, tuple(required.split()), **details)


def operation(names: str, required: str = "", *traits: Trait, **details: Any) -> Callable[[Result], Result]:
    """`describe`, as a decorator of the function that gives the result."""

    def register(result: Result) -> Result:
        describe(names, result, required, *traits, **details)
        return result

    return register


def operator_of(op: Op) -> str:
    """The operator that an operation applies first, or across lanes; empty when it has none."""
    return next(iter(OPERATIONS[op.name].operators), "")


def accepted_dtypes(op: Op, release: Release) -> list[str] | None:
    """The dtypes that a release lets an operation's arguments have; None when it does not check them."""
    inner = OPERATIONS[op.name].checked_as
    return api.accepted_dtypes(f".{inner}" if inner else op.api, release)


def data_operands(op: Op) -> list[Value]:
    return [
        each for name, value in op.args.items() if name not in _NOT_DATA for each in value.parts if not each.constexpr
    ]
