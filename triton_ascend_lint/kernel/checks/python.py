"""What the code generator refuses of Python's own expressions and statements."""

from __future__ import annotations

import ast

from triton_ascend_lint.kernel.checks import sureness as sure
from triton_ascend_lint.kernel.checks.arguments import missing, no_attribute, too_many
from triton_ascend_lint.kernel.checks.operands import refused
from triton_ascend_lint.kernel.checks.rejection import Ground, Rejection, type_text
from triton_ascend_lint.kernel.trace import Op
from triton_ascend_lint.words import fault, words


def attribute(op: Op) -> Rejection | None:
    owner, name = op.operand, op.label
    if owner.constexpr:
        return no_attribute(owner, name, op) if owner.as_dtype or sure.is_constant(owner) else None
    if not (sure.is_no_pointer(owner) if name == "element_ty" else sure.is_run_time(owner) and not owner.types.reason):
        return None
    given = type_text(owner, op.facts)
    if name == "element_ty":
        problem = fault("no-attribute", "only a pointer's dtype has `.element_ty`, and this is {given}", given=given)
        return Rejection(Ground.TYPE, problem, words("write `.dtype` alone"), (owner,))
    problem = fault("no-attribute", "{given} has no `.{name}`", given=given, name=name)
    advice = words("a tensor in a kernel is not a torch tensor: use a `tl` function, or `.to(dtype)` to convert")
    return Rejection(Ground.TYPE, problem, advice, (owner,))


def helper_arguments(op: Op) -> Rejection | None:
    name, detail = f"`{op.args['helper'].constant}`", op.args["detail"].constant
    if op.label == "missing":
        return missing(name, str(detail))
    if isinstance(detail, int):
        return too_many(name, detail)
    problem = fault("bad-call", "{name} has no parameter `{argument}` left to take this", name=name, argument=detail)
    return Rejection(Ground.TYPE, problem, words("remove it, or mend its name"))


def compared_with_none(op: Op) -> Rejection | None:
    if op.label in ("eq", "ne") and any(each.is_none for each in op.inputs):
        for value in op.inputs:
            if value.is_given and sure.is_run_time(value):
                return refused(op, value, words("numbers"), words("test for None with `is` or `is not`"))._replace(
                    message=fault("wrong-operand", "a run-time value cannot be compared with `None`"),
                    rests_on_launch=True,
                )
    return None


def condition(op: Op) -> Rejection | None:
    test = op.operand
    if test.shape and sure.has_shape(test) and any((op.facts.value(each) or 2) > 1 for each in test.shape):
        problem = fault(
            "tensor-condition", "a condition must be a scalar, not {given}", given=type_text(test, op.facts)
        )
        advice = words("choose lane by lane with `tl.where`, or reduce it, as in `tl.max(mask.to(tl.int32)) > 0`")
        return Rejection(Ground.CONSTRUCT, problem, advice, (test,))
    if op.label == "while" and not test.constexpr and sure.is_no_mask(test):
        problem = fault("tensor-condition", "a `while` needs a boolean, not {given}", given=type_text(test, op.facts))
        return Rejection(Ground.CONSTRUCT, problem, words("compare it with something"), (test,))
    if test.constexpr and (test.as_dtype or (isinstance(test.constant, (float, str)) and sure.is_constant(test))):
        problem = fault(
            "tensor-condition", "a condition must be a bool or an integer, not {given}", given=type_text(test, op.facts)
        )
        return Rejection(Ground.CONSTRUCT, problem, words("compare it with something"), (test,), rests_on_launch=True)
    return None


def loop_source(op: Op) -> Rejection | None:
    if op.label == "unknown" and isinstance(op.node, (ast.Name, ast.Tuple, ast.List, ast.Subscript)):
        problem = fault("unsupported-syntax", "a `for` can run only over `range`, `tl.range` or `tl.static_range`")
        return Rejection(Ground.CONSTRUCT, problem, words("loop over the indices with `tl.static_range`"))
    return None


def unsupported(op: Op) -> Rejection | None:
    problem = fault("unsupported-syntax", "`{syntax}` does not compile in a kernel", syntax=op.label or "@")
    advice = words("move it to the host, or write it with `tl` functions") if op.label else words("use `tl.dot`")
    return Rejection(Ground.CONSTRUCT, problem, advice, only="tuple-values" * isinstance(op.node, ast.ListComp))


def gpu_descriptor(op: Op) -> Rejection | None:
    """The descriptors that a host makes for NVIDIA's copy engine."""
    is_raw = op.api.startswith("triton.language._experimental_descriptor_")
    origin = op.operand.op if op.name != "unknown" and op.args and not op.api else None
    if is_raw or (origin and origin.name == "param" and not op.trace.is_of_helper):
        problem = fault("gpu-descriptor", "a tensor descriptor that the host makes does not compile")
        advice = words("pass the tensor, and use `tl.make_block_ptr`")
        return Rejection(Ground.CONSTRUCT, problem, advice, only="host-descriptors", cause="host descriptor")
    return None


def redefinition(op: Op) -> Rejection | None:
    problem = fault(
        "redefined-constexpr", "`{name}` is already defined, so it cannot be made a `constexpr`", name=op.label
    )
    return Rejection(Ground.CONSTRUCT, problem, words("use a new name, and define it outside a `static_range`"))


def assigned_string(op: Op) -> Rejection | None:
    problem = fault("unsupported-syntax", "a string cannot be assigned to a plain name")
    return Rejection(Ground.CONSTRUCT, problem, words("annotate the name with `: tl.constexpr`"))


def short_tuple(op: Op) -> Rejection | None:
    problem = fault("short-tuple", "there are fewer values than names to assign them to")
    return Rejection(Ground.CONSTRUCT, problem, words("write one name for each value"))


def named_tuple(op: Op) -> Rejection | None:
    problem = fault("named-tuple", "a name that is assigned a tuple holds only its first item")
    advice = words("unpack it where it is made, or annotate the name with `: tl.constexpr`")
    return Rejection(Ground.CONSTRUCT, problem, advice, only="tuple-values", cause=op.operand)


def wrapped_tuple(op: Op) -> Rejection | None:
    problem = fault("named-tuple", "a tuple that is a `constexpr` cannot be indexed")
    return Rejection(Ground.CONSTRUCT, problem, words("give each item a name of its own"), cause=op.operand)


def bare_number(op: Op) -> Rejection | None:
    problem = fault("bare-number", "the left operand is a plain Python number, which cannot meet a `constexpr`")
    advice = words("assign it to a name with `: tl.constexpr` first, or swap the operands")
    return Rejection(Ground.CONSTRUCT, problem, advice) if sure.is_constant(op.operand) else None


def bare_bound(op: Op) -> Rejection | None:
    problem = fault("bare-number", "this is a plain Python number, and `tl.static_range` takes only a `constexpr`")
    return Rejection(Ground.CONSTRUCT, problem, words("assign it to a name with `: tl.constexpr` first"))


def boxed_value(op: Op) -> Rejection | None:
    problem = fault("boxed-value", "a run-time value in a `constexpr` name cannot meet a constant")
    advice = words("remove the name's `: tl.constexpr`, or compute it from constants with operators alone")
    return Rejection(Ground.CONSTRUCT, problem, advice) if sure.is_constant(op.operand) else None
