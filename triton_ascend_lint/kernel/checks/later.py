"""What the front end takes and a later stage refuses, or crashes on. All of it was seen with release 3.2.0."""

from __future__ import annotations

from collections.abc import Callable
from itertools import islice

from triton_ascend_lint.budget import FAR
from triton_ascend_lint.kernel.certainty import run_time_tests
from triton_ascend_lint.kernel.checks import sureness as sure
from triton_ascend_lint.kernel.checks.operands import refused
from triton_ascend_lint.kernel.checks.rejection import Ground, Rejection
from triton_ascend_lint.kernel.trace import Op, Value
from triton_ascend_lint.kernel.traits import Trait as T
from triton_ascend_lint.symbolic.expr import Expr
from triton_ascend_lint.words import fault, words

_ONLY = "later-stages"


def _refused(op: Op, problem: str, advice: str, *operands: Value) -> Rejection | None:
    return Rejection(Ground.CONSTRUCT, problem, advice, operands, only=_ONLY) if _is_kept(op) else None


def _is_kept(op: Op) -> bool:
    """What no store depends on is removed before those stages."""
    # A pointer that is only handed to the next turn of a loop is made an offset, and compiles.
    users = op.downstream(lambda each: each.name != "carry" or not op.result.pointer)
    return op.is_a(T.WRITES, "early_return") or any(each.is_a(T.WRITES) for each in islice(users, FAR))


def chosen_pointer(op: Op) -> Rejection | None:
    x, y = op.args["x"], op.args["y"]
    if not x.pointer or not y.pointer or (x.pointer == y.pointer and x.expr is not None and x.expr == y.expr):
        return None
    if op.name == "where":
        is_chosen = sure.is_run_time(op.operand)
    else:
        is_chosen = op.result.gate is not None and op.result.gate[0] in run_time_tests(op.trace)
    if not is_chosen:
        return None
    problem = fault("chosen-pointer", "a pointer that is chosen at run time crashes the compiler")
    rejection = _refused(
        op, problem, words("choose the offset or the loaded value instead, or load in each branch"), x, y
    )
    return rejection and rejection._replace(cause="chosen pointer")


def combiner(kinds_of: Callable[[str], frozenset[str]], op: Op) -> Rejection | None:
    lasts = op.label.split(",")
    if len(op.operand.parts) > 2 or (len(lasts) == len(op.operand.parts) == 2 and all(lasts) and lasts[1] != "where"):
        problem = fault("unlowered-reduce", "`tl.reduce` of several tensors compiles only as an argmin or an argmax")
        return _refused(op, problem, words("reduce each tensor by itself"))
    if len(lasts) == 1 and lasts[0] and T.NO_COMBINER in kinds_of(lasts[0]):
        problem = fault(
            "unlowered-reduce", "`tl.reduce` does not compile with a combiner that ends in `{name}`", name=lasts[0]
        )
        return _refused(op, problem, words("build it from `tl.sum`, `tl.max` and `tl.min`"))
    return None


def early_return(op: Op) -> Rejection | None:
    """Such a helper has several blocks, which only the kernel's own body can take in, and only to choose scalars."""
    is_nested = op.args["is_in_branch"].constant or any(each.label != "static_range" for each in op.loops)
    accesses = (each for each in op.trace.find(T.ACCESSES) if each.calls[len(op.calls) :])
    does_work = op.operand.is_tensor or any(each.calls[len(op.calls)].node is op.node for each in accesses)
    if not is_nested and not does_work:
        return None
    problem = fault(
        "early-return", "`{name}` returns under a run-time test, which does not compile here", name=op.label
    )
    return _refused(
        op, problem, words("give the helper one `return`, and choose its result with `if` and `else` or `tl.where`")
    )


def atomic_of_chained_dots(op: Op) -> Rejection | None:
    dot = op.args["val"].op
    # What a loop adds to an accumulator becomes the `acc` of that product.
    if dot and dot.name == "carry" and (update := dot.args.get("update")) and update.op:
        terms = [each.op for each in update.op.inputs if each.op is not dot] if update.op.name == "add" else []
        dot = terms[0] if len(terms) == 1 else update.op
    if dot is None or dot.name != "dot":
        return None
    for first in (each.op for each in (dot.args["input"], dot.args["other"]) if each.op):
        feeders = islice(first.upstream(lambda each: not each.is_a(T.ACCESSES, "carry")), FAR)
        if any(each.name == "dot" for each in (first, *feeders)):
            problem = fault("chained-dot-atomic", "an atomic add of a `tl.dot` that another one feeds does not compile")
            return _refused(
                op, problem, words("store the product to a buffer of its own, and add those up"), op.args["val"]
            )
    return None


def atomic_as_address(op: Op) -> Rejection | None:
    """It compiles once the result is also stored or tested."""
    if op.result.shape != () or op.name == "atomic_cas" or not sure.has_shape(op.operand):
        return None
    steps = (T.ARITHMETIC, T.VIEWS, "cast")
    uses = [each for each in islice(op.downstream(lambda each: each.is_a(*steps)), FAR) if not each.is_a(*steps)]
    if uses and all(each.name == "addptr" for each in uses) and any(map(_is_kept, uses)):
        problem = fault("atomic-address", "the result of a scalar atomic cannot be used only in an address")
        return _refused(op, problem, words("make the atomic a tensor of one lane, with `+ tl.arange(0, 1)`"))
    return None


def negative_start(op: Op) -> Rejection | None:
    address = op.operand
    if not address.pointer or address.expr is None or not address.op:
        return None
    starts = [address.expr, *(address.pointer.block.offsets if address.pointer.block else ())]
    if not any(each.offset < 0 for each in starts) or not all(map(_is_constant_in_lane_zero, starts)):
        return None
    feeders = islice(address.op.upstream(lambda _: True), FAR)
    if any(map(_hides_a_run_time_value, feeders)) or not sure.has_shape(address):
        return None
    problem = fault(
        "negative-start",
        "an access that starts at the constant offset {start} does not compile",
        start=min(each.offset for each in starts),
    )
    return _refused(op, problem, words("clamp the offsets with `tl.maximum(offsets, 0)`, and keep the mask"), address)


def _is_constant_in_lane_zero(offset: Expr) -> bool:
    return all(any(each.kind == "lane" for each in term) for term in offset.terms if term)


def _hides_a_run_time_value(op: Op) -> bool:
    """tal may know the number that a launch passes, where the compiler does not."""
    value = op.result
    is_folded = (
        value.expr is not None and value.expr.constant not in (None, 1) and not value.constexpr and not value.pointer
    )
    return op.is_a(T.RUN_TIME, "merge") or (op.name == "param" and is_folded)


def sorted_dtype(op: Op) -> Rejection | None:
    value = op.inputs[0] if op.inputs else None
    if value and value.types.within({"int32", "int64", "uint8"}) and sure.is_integer(value) and _is_kept(op):
        advice = words("sort a float copy and cast it back, if the values are below 2**24")
        return refused(op, value, words("floats, int8 or int16"), advice)._replace(only=_ONLY)
    return None
