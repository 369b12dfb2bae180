"""Find out whether a kernel would still compile if a `constexpr` parameter were an ordinary one."""

from __future__ import annotations

from collections.abc import Iterator

from triton_ascend_lint.kernel.ops.registry import OPERATIONS
from triton_ascend_lint.kernel.trace import Op, Trace
from triton_ascend_lint.kernel.traits import Trait
from triton_ascend_lint.queries.counts import varies_by_call
from triton_ascend_lint.signature.launch import Launch
from triton_ascend_lint.syntax.site import Site


def needless_constants(traces: list[Trace], launches: list[Launch]) -> Iterator[tuple[Op, Site]]:
    """The `constexpr` parameters of one kernel that get a new count at each call for nothing, and where they do."""
    launches = [each for each in launches if not each.incidental and not any(trace.gave_up for trace in traces)]
    for name in [each.name for each in launches[0].declared if each and each.is_constexpr] if launches else ():
        launch = next((each for each in launches if varies_by_call(each, name)), None)
        if launch and traces and not any(_is_needed(each.parameters[name]) for each in traces):
            yield traces[0].parameters[name], launch.arguments[name].site or launch.site


def _is_needed(parameter: Op) -> bool:
    constants = {parameter, *(op for op in parameter.downstream(_is_constant) if _is_constant(op))}
    for user in {user for op in constants for user in op.users}:
        if user.label == "static_range":
            return True
        allowed = OPERATIONS[user.name].at_run_time
        for name, value in user.args.items() if not user.is_a(Trait.FOLDS) else ():
            if name not in allowed and any(each.op in constants for each in value.items or (value,)):
                return True
    return False


def _is_constant(op: Op) -> bool:
    return op.is_a(Trait.FOLDS) and op.result.constexpr
