"""The arguments that must be there, be constants, or be one of a few words."""

from __future__ import annotations

from triton_ascend_lint.kernel.certainty import is_launched_as_one, run_time_origin, unfolded_step
from triton_ascend_lint.kernel.checks import sureness as sure
from triton_ascend_lint.kernel.checks.operands import ADVICE_ON_NONE, operands_of, refused
from triton_ascend_lint.kernel.checks.rejection import Check, Ground, Rejection, spelled
from triton_ascend_lint.kernel.trace import Op, Value
from triton_ascend_lint.target import api
from triton_ascend_lint.words import either, fault, words


def missing(name: str, argument: str) -> Rejection:
    problem = fault("bad-call", "{name} needs the argument `{argument}`", name=name, argument=argument)
    return Rejection(Ground.TYPE, problem, words("pass it"))


def too_many(name: str, most: int) -> Rejection:
    problem = fault("bad-call", "{name} takes at most {most} positional arguments", name=name, most=most)
    return Rejection(Ground.TYPE, problem, words("remove the rest"))


def needs(*names: str, only: str = "") -> Check:
    """For the arguments that inference can do without."""

    def check(op: Op) -> Rejection | None:
        absent = next((each for each in names if each not in op.args), None) if op.api and is_spelt_out(op) else None
        return missing(spelled(op), absent)._replace(only=only) if absent else None

    return check


def is_spelt_out(op: Op) -> bool:
    """Whether tal knows which parameter each argument goes to. An unknown keyword has a rule of its own."""
    known = {each.lstrip("*") for each in api.parameters(op.label if op.name == "unknown" else op.name)}
    is_starred = any(each.form == "Starred" for each in op.operand_sites)
    return not is_starred and known.issuperset(op.keywords) and "**" not in op.args


def well_called(op: Op) -> Rejection | None:
    """What holds for every function and method of `tl`."""
    if op.api[0] == "." and op.operand.constexpr and not op.operand.denotes and sure.is_constant(op.operand):
        return no_attribute(op.operand, op.api[1:], op)
    if op.api[0] == "." and op.operand.op and not op.operand.constexpr and is_launched_as_one(op.operand.op):
        problem = fault(
            "no-attribute",
            "`{parameter}` is launched as 1, which makes it a `constexpr` with no `{name}`",
            parameter=op.operand.op.label,
            name=op.api,
        )
        advice = words("use the function of `tl`, as in `tl.cast(x, dtype)`")
        return Rejection(Ground.TYPE, problem, advice, rests_on_launch=True)
    if op.api.count(".") == 1 and op.api[0] != "." and (value := next(filter(sure.is_run_time, op.inputs), None)):
        advice = words("it is a Python function: use `tl.cdiv`, or work the size out on the host")
        return refused(op, value, words("a `constexpr`"), advice)
    last = next(reversed(op.args), "")
    if last.isdigit() and op.name != "unknown" and is_spelt_out(op):
        lists = [api.keywords_of(op.api, each) for each in op.trace.releases]
        if all(each and len(each) <= int(last) and "*" not in "".join(each) for each in lists):
            return too_many(spelled(op), max(len(each or ()) for each in lists))
    return None


def no_attribute(owner: Value, name: str, op: Op) -> Rejection:
    if owner.is_none:
        problem = fault("no-attribute", "`None` has no `.{name}`", name=name)
        advice = ADVICE_ON_NONE
    else:
        problem = fault("no-attribute", "a `constexpr` is no tensor, and has no `.{name}`", name=name)
        advice = words("use the function of `tl`, as in `tl.cast(x, dtype)`")
    return Rejection(Ground.TYPE, problem, advice, (owner,), rests_on_launch=owner.is_none)


def constants(*names: str) -> Check:
    def check(op: Op) -> Rejection | None:
        for name, value in operands_of(op, names):
            for each in (inner for item in value.parts for inner in item.parts):
                if not each.constexpr and sure.is_run_time(each):
                    advice = words("annotate it with `: tl.constexpr`, and compute it from `constexpr` values alone")
                    return refused(op, each, words("a `constexpr`"), advice, name)
                if step := unfolded_step(each):
                    unfolded, only = step
                    problem = fault(
                        "wrong-operand",
                        "`{argument}` of {name} must be a `constexpr`, which {step} does not give",
                        argument=name,
                        name=spelled(op),
                        step=spelled(unfolded) if unfolded.api else f"`{unfolded.name[:3]}`",
                    )
                    advice = words("work it out with operators and conditional expressions, or on the host")
                    return Rejection(Ground.TYPE, problem, advice, only=only, cause=unfolded)
        return None

    return check


def constant_bounds(op: Op) -> Rejection | None:
    if op.name == "loop" and op.label != "static_range":
        return None
    if origin := next(filter(None, map(run_time_origin, op.inputs)), None):
        problem = fault("run-time-bounds", "the bounds of `tl.{name}` must be `constexpr`", name=op.label or op.name)
        advice = words("annotate the size with `: tl.constexpr`, or use a fixed block size and a mask")
        why = words("assigned without `: tl.constexpr`") if origin.name == "scalar" else words("known only at run time")
        return Rejection(Ground.CONSTRUCT, problem, advice, notes=((origin, why),))
    return constants()(op)


def one_of(name: str, *allowed: str | int) -> Check:
    def check(op: Op) -> Rejection | None:
        value = op.args.get(name)
        given = value.constant if value and value.constexpr else None
        if not value or not given or given in allowed:
            return None
        listed = either(f"`{each!r}`" for each in allowed)
        if len(allowed) > 4:
            listed = words("from {first} to {last}", first=allowed[0], last=allowed[-1])
        return refused(op, value, listed, words("write one of those"), name)._replace(cause=None)

    return check


def may_reorder(op: Op) -> Rejection | None:
    if op.option("can_reorder", False) is False:
        problem = fault("bad-call", "`tl.cat` compiles only with `can_reorder=True`")
        return Rejection(Ground.TYPE, problem, words("pass it if the order does not matter, or else use `tl.join`"))
    return None
