"""Find out whether a kernel would still compile if a `constexpr` parameter were an ordinary one."""

from __future__ import annotations

from triton_ascend_lint.kernel.trace import Op, Trace
from triton_ascend_lint.kernel.usage import is_constexpr
from triton_ascend_lint.symbolic.arithmetic import OPERATOR_NAMES
from triton_ascend_lint.syntax import walk

_ARITHMETIC = frozenset(OPERATOR_NAMES.values()) - {"pow"} | {"cdiv", "minimum", "maximum", "merge", "scalar"}
#: The arguments that take a value from run time as well.
_RUN_TIME = {
    "addptr": ("x", "y"),
    "cast": ("input",),
    "carry": ("initial", "update"),
    "where": ("condition", "x", "y"),
    "load": ("mask", "other"),
    "store": ("value", "mask"),
    "full": ("value",),
    "make_block_ptr": ("shape", "strides", "offsets"),
    "advance": ("offsets",),
    "loop": ("start", "stop", "step"),
}


def constexpr_parameters(trace: Trace) -> list[str]:
    return [arg.arg for arg, _ in walk.parameters(trace.kernel.node.args) if is_constexpr(arg)]


def tile_lengths(trace: Trace) -> set[str]:
    """The parameters that are the end of an `arange`."""
    ends = (op.args["end"].op for op in trace.find("arange"))
    return {op.label for op in ends if op and op.name == "param"}


def is_needed_as_constant(parameter: Op) -> bool:
    constants = {parameter, *(op for op in parameter.downstream(_is_constant) if _is_constant(op))}
    for user in {user for op in constants for user in op.users}:
        if user.label == "static_range":
            return True
        allowed = _RUN_TIME.get(user.name, ())
        for name, value in user.args.items() if user.name not in _ARITHMETIC else ():
            if name not in allowed and any(each.op in constants for each in value.items or (value,)):
                return True
    return False


def _is_constant(op: Op) -> bool:
    return op.name in _ARITHMETIC and op.result.constexpr
