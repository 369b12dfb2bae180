"""Find out whether a kernel is compiled again for each new count, and would still compile without that constant."""

from __future__ import annotations

from collections.abc import Iterator

from triton_ascend_lint.kernel.ops.registry import OPERATIONS
from triton_ascend_lint.kernel.trace import Op, Trace
from triton_ascend_lint.kernel.traits import Trait
from triton_ascend_lint.queries.counts import counted_by, is_named_as_share, is_named_per_call
from triton_ascend_lint.signature.globals import JitFunction
from triton_ascend_lint.signature.launch import Launch, Parameter
from triton_ascend_lint.signature.values import Int
from triton_ascend_lint.symbolic.expr import number
from triton_ascend_lint.symbolic.proofs import divides
from triton_ascend_lint.syntax.site import Site

# The launcher compiles an integer argument apart when it is 1, and when it is a multiple of this.
_ALIGNMENT = number(16)


def needless_constants(traces: list[Trace], launches: list[Launch]) -> Iterator[tuple[Op, Site]]:
    """The `constexpr` parameters of one kernel that get a new count at each call for nothing, and where they do."""
    for name, site in _fed_counts(traces, launches):
        if not any(_needing(each.parameters[name]) for each in traces):
            yield traces[0].parameters[name], site


def counts_in_shapes(traces: list[Trace], launches: list[Launch]) -> Iterator[tuple[Op, Site, Op]]:
    """Those that get a new count at each call and size a tile or an unrolled loop with it, and that operation."""
    for name, site in _fed_counts(traces, launches):
        # An unrolled first axis is more often a stack of a few tensors, so the name must agree.
        if not is_named_per_call(name) and not is_named_as_share(name):
            continue
        users = (op for trace in traces for op in _needing(trace.parameters[name]))
        if sized := next((op for op in users if op.is_a("arange", "loop", Trait.CREATES, Trait.WINDOWS)), None):
            yield traces[0].parameters[name], site, sized


def unlaunched_counts(traces: list[Trace]) -> Iterator[Op]:
    """In a kernel whose launches are not found, the needless `constexpr` parameters that are named as counts."""
    if traces and not any(each.launch or each.is_of_helper or each.gave_up for each in traces):
        for name, op in traces[0].parameters.items():
            is_count = op.result.constexpr and is_named_per_call(name) and op.result.constant is None
            if is_count and op.users and not any(_needing(each.parameters[name]) for each in traces):
                yield op


def specialised_counts(function: JitFunction, launches: list[Launch]) -> Iterator[tuple[Parameter, Site]]:
    """The run-time counts that a `do_not_specialize` leaves out, and where a launch passes them."""
    listed, launches = function.unspecialised, [each for each in launches if not each.incidental]
    for parameter in filter(None, launches[0].declared) if listed and launches else ():
        name = parameter.name
        if not parameter.is_constexpr and name not in listed:
            counting = (each for each in launches if _is_batch(each, name))
            if launch := next(counting, None):
                yield parameter, launch.arguments[name].site or launch.site


def _is_batch(launch: Launch, name: str) -> bool:
    """The first axis of a tensor may be a model's dimension, so a name must agree."""
    if not counted_by(launch, name) or not isinstance(value := launch.arguments[name].value, Int):
        return False
    written = launch.arguments[name].site
    is_named = is_named_per_call(name) or bool(
        written and written.text.isidentifier() and is_named_per_call(written.text)
    )
    return is_named and not divides(_ALIGNMENT, value.expr, launch.facts)


def _fed_counts(traces: list[Trace], launches: list[Launch]) -> Iterator[tuple[str, Site]]:
    launches = [each for each in launches if not each.incidental and not any(trace.gave_up for trace in traces)]
    for name in [each.name for each in launches[0].declared if each and each.is_constexpr] if launches else ():
        launch = next((each for each in launches if counted_by(each, name)), None)
        if launch and traces:
            yield name, launch.arguments[name].site or launch.site


def _needing(parameter: Op) -> list[Op]:
    """The operations that would not compile if it were no constant."""
    constants = {parameter, *(op for op in parameter.downstream(_is_constant) if _is_constant(op))}
    users = {user for op in constants for user in op.users}
    return sorted((user for user in users if _needs(user, constants)), key=lambda op: op.index)


def _needs(user: Op, constants: set[Op]) -> bool:
    if user.label == "static_range" or user.api in ("triton.cdiv", "triton.next_power_of_2"):
        return True
    allowed = OPERATIONS[user.name].at_run_time
    fixed = (value for name, value in user.args.items() if name not in allowed and not user.is_a(Trait.FOLDS))
    return any(each.op in constants for value in fixed for each in value.parts)


def _is_constant(op: Op) -> bool:
    return op.is_a(Trait.FOLDS) and op.result.constexpr
