"""What is known of a value without the guesses that inference makes. A check asks only once it has a suspect."""

from __future__ import annotations

import ast
from typing import NamedTuple

from triton_ascend_lint.kernel.certainty import run_time_origin
from triton_ascend_lint.kernel.trace import Op, Trace, Value
from triton_ascend_lint.kernel.traits import Trait as T
from triton_ascend_lint.memo import remembered
from triton_ascend_lint.signature import coerce
from triton_ascend_lint.syntax import walk
from triton_ascend_lint.target.dtypes import BOOL, FLOATS, INTEGERS, NUMBER

_MASK, _INTEGER, _FLOAT = range(3)
_NOT_DATA = ("condition", "index", "indice", "mask", "other")


class _Sure(NamedTuple):
    #: Promotion only climbs from mask to integer to float, so one sure operand is enough for a lower bound.
    least_kind: int = _MASK
    has_shape: bool = False
    is_no_pointer: bool = False
    is_constant: bool = False


def is_float(value: Value) -> bool:
    return not value.pointer and value.types.within(FLOATS) and _of(value).least_kind == _FLOAT


def is_integer(value: Value) -> bool:
    return not value.pointer and value.types.within(INTEGERS) and not value.types.callers and is_no_pointer(value)


def is_no_mask(value: Value) -> bool:
    return not value.types.reason and BOOL not in value.types.possible and _of(value).least_kind > _MASK


def has_shape(*values: Value) -> bool:
    return all(each.shape is not None and _of(each).has_shape for each in values)


def is_pointer(value: Value) -> bool:
    """Otherwise only the way in which a parameter is used may say so."""
    launch = value.op.trace.launch if value.op else None
    if value.pointer is None or launch is None or value.types.reason or not value.is_given:
        return False
    return all(map(launch.passes_tensor, value.pointer.bases))


def is_no_pointer(value: Value) -> bool:
    return not value.pointer and not value.types.reason and _of(value).is_no_pointer


def is_constant(value: Value) -> bool:
    """Whether every release holds it as a `constexpr`. Some make a scalar of `min(A, B)`, for one."""
    return value.constexpr and _of(value).is_constant


def is_run_time(value: Value) -> bool:
    return not value.constexpr and (run_time_origin(value) is not None or (value.is_tensor and has_shape(value)))


def _of(value: Value) -> _Sure:
    return _by_op(value.op.trace).get(value.op, _Sure()) if value.op else _of_literal(value)


def _of_literal(value: Value) -> _Sure:
    """A value without an operation is a literal, a global, or an operand of a `combine_fn`."""
    is_known = not value.types.is_guess
    return _Sure(_kind(value) if is_known else _MASK, value.shape is not None, is_known, value.constexpr)


def _kind(value: Value) -> int:
    possible = value.types.possible
    if not possible or BOOL in possible or NUMBER in possible:
        return _MASK
    return _FLOAT if possible <= FLOATS and not value.types.callers else _INTEGER


@remembered
def _by_op(trace: Trace) -> dict[Op, _Sure]:
    found: dict[Op, _Sure] = {}

    def of(value: Value) -> _Sure:
        sure = found.get(value.op, _Sure()) if value.op else _of_literal(value)
        return sure if value.shape is not None else sure._replace(has_shape=False)

    for op in trace.compiled:
        if op.name == "param":
            found[op] = _of_parameter(op, not trace.is_of_helper)
        else:
            # What a loop carries has its first type throughout, or else is refused for that.
            named = [(name, each) for name, value in op.args.items() if name != "update" for each in value.parts]
            numbers = [(name, of(each)) for name, each in named if not each.constexpr or not each.types.reason]
            data = [each for name, each in numbers if name not in _NOT_DATA or op.name == "dot"]
            found[op] = _derived(op, [each for _, each in numbers], data)
    return found


def _of_parameter(op: Op, is_kernel: bool) -> _Sure:
    launch, value = op.trace.launch, op.result
    passed = launch.arguments[op.label].value if launch and op.label in launch.arguments else None
    is_number = coerce.is_number(passed)
    is_stated = is_number or value.pointer is not None or op.label in op.trace.declared
    is_annotated = isinstance(op.node, ast.arg) and walk.is_constexpr(op.node)
    return _Sure(
        _kind(value) if is_stated else _MASK,
        is_kernel or is_annotated,
        is_number or is_annotated,
        is_kernel and value.constexpr,
    )


def _derived(op: Op, inputs: list[_Sure], data: list[_Sure]) -> _Sure:
    result, kinds = op.result.parts[0] if op.result.parts else op.result, [each.least_kind for each in data]
    if op.is_a(T.OPAQUE) or (op.name == "carry" and _is_unrolled_with_changes(op)):
        return _Sure()
    if op.is_a("div", T.MATH) and result.types.within(FLOATS):
        kind = _FLOAT
    elif op.name == "load":
        # Up to its first use, what a pointer to bool gives is taken for a mask.
        kind = _MASK if BOOL in op.operand.types.possible else _kind(result)
    elif op.name == "invert" and _may_be_loaded_bool(op.operand):
        kind = _MASK
    elif op.is_a("cast", T.CREATES, T.COMPARES, T.RANDOM, "argmax", "argmin") or not kinds:
        kind = _MASK if result.types.callers else _kind(result)
    else:
        kind = min(kinds) if op.name == "merge" else max(kinds)
    if op.is_a("arange", "zeros", "full", "reshape", "view", "broadcast_to", T.WINDOWS):
        sizes = op.args.get("block_shape") or op.args.get("shape")
        has_shape = all(each.constexpr for each in (sizes.parts if sizes else op.inputs))
    else:
        has_shape = op.name == "loop" or all(each.has_shape for each in (inputs[:1] if op.name == "load" else inputs))
    passes_on = op.is_a("add", "sub", T.PASSES_ON) and (op.name != "cast" or op.args["dtype"].is_dtype_of_value)
    folds = op.is_a(T.FOLDS) and not op.api and not op.is_a("minimum", "maximum", "merge") and op.label != "keyword"
    # The dtype of a parameter that is only guessed to be a number may be a pointer's.
    takes_open_dtype = op.name == "cast" and NUMBER in result.types.possible
    return _Sure(
        kind,
        has_shape,
        not takes_open_dtype and (not passes_on or all(each.is_no_pointer for each in data)),
        op.label == "static_range" or (folds and all(each.is_constant for each in inputs)),
    )


def _may_be_loaded_bool(value: Value) -> bool:
    """That a caller's buffer holds integers is a guess from its use, which bools fit too."""
    return value.op is not None and value.op.name == "load" and bool(value.types.callers)


def _is_unrolled_with_changes(carry: Op) -> bool:
    """Each step of a `static_range` may give a variable another type, and a long one is followed only once."""
    first, update = carry.operand, carry.args.get("update", carry.operand)
    is_changed = first.shape != update.shape or first.types != update.types
    return is_changed and bool(carry.loops) and carry.loops[-1].label == "static_range"
