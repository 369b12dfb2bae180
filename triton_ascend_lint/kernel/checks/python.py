"""What the code generator refuses of Python itself: names, attributes, calls of helpers, and control flow."""

from __future__ import annotations

import ast
from difflib import get_close_matches

from triton_ascend_lint.kernel.certainty import differing_types
from triton_ascend_lint.kernel.checks import sureness as sure
from triton_ascend_lint.kernel.checks.arguments import missing, no_attribute, too_many
from triton_ascend_lint.kernel.checks.extents import clash
from triton_ascend_lint.kernel.checks.operands import of_tuple, refused
from triton_ascend_lint.kernel.checks.rejection import Ground, Mend, Rejection, shape_text, type_text
from triton_ascend_lint.kernel.trace import Op, Value
from triton_ascend_lint.target import api
from triton_ascend_lint.target.dtypes import UNSUPPORTED
from triton_ascend_lint.words import either, fault, words


def undefined(op: Op) -> Rejection | None:
    name, why = str(op.args["name"].constant), op.label
    if why in ("loop", "branch"):
        place = words("a loop") if why == "loop" else words("one side of a run-time branch")
        problem = fault("expired-name", "`{name}` is bound only in {place}, and ends with it", name=name, place=place)
        advice = words("give `{name}` a value of the same dtype and shape before that", name=name)
        return Rejection(Ground.NAME, problem, advice, (op.args["bound"],), cause=name, rests_on_launch=True)
    if why in ("plain", "annotated"):
        problem = fault("plain-global", "a kernel cannot read the global `{name}`, which is no `constexpr`", name=name)
        advice = words("write `{name} = tl.constexpr(...)`, or pass it as an argument", name=name)
        return Rejection(Ground.NAME, problem, advice, only="annotated-globals" * (why == "annotated"), cause=name)
    if why in ("function", "builtin"):
        return _python_call(name)._replace(only="hasattr" * (name == "hasattr"))
    problem = fault("undefined-name", "`{name}` is not defined", name=name)
    if why == "unbound":
        advice = words("no assignment to `{name}` comes before this, for these `constexpr` values", name=name)
        return Rejection(Ground.NAME, problem, advice, cause=name, rests_on_launch=True)
    known = [str(each.constant) for each in op.args["known"].parts]
    near = [each for each in known if each.lower() == name.lower()] or get_close_matches(name, known, 2, 0.75)
    if _is_in_language(name):
        near = [f"{op.trace.kernel.spellings.get(api.LANGUAGE, 'tl')}.{name}"]
    advice = words("did you mean {names}?", names=either(f"`{each}`" for each in near))
    advice = advice if near else words("define or import it, or pass it as an argument")
    return Rejection(Ground.NAME, problem, advice, cause=name, mend=Mend(name=near[0]) if len(near) == 1 else None)


def _is_in_language(name: str) -> bool:
    return any(modules[api.LANGUAGE].get(name) is not None for modules in api.tables().values())


def _python_call(name: str) -> Rejection:
    problem = fault("python-call", "a kernel cannot call `{name}`, which is plain Python", name=name)
    last = name.rpartition(".")[2]
    advice = words("use a function of `tl` or a `@triton.jit` helper, or call it on the host")
    return Rejection(
        Ground.NAME, problem, words("use `tl.{name}`", name=last) if _is_in_language(last) else advice, cause=name
    )


def foreign_call(op: Op) -> Rejection | None:
    """torch is of no use in a kernel. `math` and numpy work on constants."""
    if op.label.startswith("torch.") or any(map(sure.is_run_time, op.inputs)):
        return None if op.label in ("torch.finfo", "torch.iinfo") else _python_call(op.label)
    return None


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
    if op.label == "constexpr":
        name = op.operand.constant
        problem = fault(
            "redefined-constexpr", "`{name}` is already defined, so it cannot be made a `constexpr`", name=name
        )
        return Rejection(Ground.CONSTRUCT, problem, words("use a new name, and define it outside a `static_range`"))
    if op.label == "tuple operand":
        return of_tuple(op, op.operand)
    if op.label == "bare number":
        problem = fault("bare-number", "the left operand is a plain Python number, which cannot meet a `constexpr`")
        advice = words("assign it to a name with `: tl.constexpr` first, or swap the operands")
        return Rejection(Ground.CONSTRUCT, problem, advice) if sure.is_constant(op.operand) else None
    if op.label == "bare bound":
        problem = fault("bare-number", "this is a plain Python number, and `tl.static_range` takes only a `constexpr`")
        return Rejection(Ground.CONSTRUCT, problem, words("assign it to a name with `: tl.constexpr` first"))
    if op.label == "boxed value":
        problem = fault("boxed-value", "a run-time value in a `constexpr` name cannot meet a constant")
        advice = words("remove the name's `: tl.constexpr`, or compute it from constants with operators alone")
        return Rejection(Ground.CONSTRUCT, problem, advice) if sure.is_constant(op.operand) else None
    if op.label == "string":
        problem = fault("unsupported-syntax", "a string cannot be assigned to a plain name")
        return Rejection(Ground.CONSTRUCT, problem, words("annotate the name with `: tl.constexpr`"))
    if op.label == "unpack":
        problem = fault("short-tuple", "there are fewer values than names to assign them to")
        return Rejection(Ground.CONSTRUCT, problem, words("write one name for each value"))
    if op.label == "tuple":
        problem = fault("named-tuple", "a name that is assigned a tuple holds only its first item")
        advice = words("unpack it where it is made, or annotate the name with `: tl.constexpr`")
        return Rejection(Ground.CONSTRUCT, problem, advice, only="tuple-values", cause=op.operand)
    problem = fault("unsupported-syntax", "`{syntax}` does not compile in a kernel", syntax=op.label)
    only = "tuple-values" if isinstance(op.node, ast.ListComp) else ""
    return Rejection(
        Ground.CONSTRUCT, problem, words("move it to the host, or write it with `tl` functions"), only=only
    )


def matrix_operator(op: Op) -> Rejection | None:
    problem = fault("unsupported-syntax", "`{syntax}` does not compile in a kernel", syntax="@")
    return Rejection(Ground.CONSTRUCT, problem, words("use `tl.{name}`", name="dot"))


def same_type(op: Op) -> Rejection | None:
    """Both ways through a run-time branch, each turn of a loop, and each `return` must give one type."""
    before, after, name = op.args["before"], op.args["after"], op.args["variable"].constant
    change = _change(op, before, after)
    # fp64 and wide unsigned integers are faults wherever they are.
    if change is None or after.types.stated & UNSUPPORTED:
        return None
    old, new = change
    if not name:
        what = words("the two `return` statements") if op.label == "return" else words("the two sides")
        what = words("the combiner's operands and its result") if op.label == "combiner" else what
        problem = fault(
            "retyped", "{what} differ in type, which does not compile: {old} and {new}", what=what, old=old, new=new
        )
        return Rejection(Ground.CONSTRUCT, problem, words("give both one dtype and one shape"), (before, after))
    problem = fault(
        "retyped",
        "`{name}` changes from {old} to {new} in {place}, which does not compile",
        name=name,
        old=old,
        new=new,
        place=words("a loop") if op.label == "loop" else words("a run-time branch"),
    )
    advice = words(
        "make `{name}` {new} from the start, convert the new value, or give it another name", name=name, new=new
    )
    # From 3.5 on a name that is None before a branch simply stays so.
    only = "none-in-branches" if before.is_none and op.label == "branch" else ""
    return Rejection(
        Ground.CONSTRUCT, problem, advice, (before,), only, rests_on_launch=before.is_none or after.is_none
    )


def _change(op: Op, a: Value, b: Value) -> tuple[str, str] | None:
    if a.constexpr or b.constexpr or a.pointer != b.pointer:
        kinds = [_kind_of(a, b), _kind_of(b, a)]
        if all(kinds) and kinds[0] != kinds[1]:
            return kinds[0], kinds[1]
        if a.constexpr or b.constexpr or bool(a.pointer) != bool(b.pointer):
            return None
    shapes = [each.pointer.block.shape if each.pointer and each.pointer.block else each.shape for each in (a, b)]
    first, second = shapes
    if first is not None and second is not None and first != second:
        if not sure.has_shape(a, b):
            return None
        found = clash(op, zip(first, second, strict=True)) if len(first) == len(second) else None
        if found and found.is_certain:
            old, new = (words("of shape {shape}", shape=shape_text(each, found.facts)) for each in (first, second))
            return old, new
    return differing_types(a, b)


def _kind_of(value: Value, other: Value) -> str:
    if value.is_none:
        return "`None`"
    if value.items is not None or value.denotes is not None:
        return ""
    if value.constexpr:
        return words("a `constexpr`") if sure.is_constant(value) and not value.types.reason else ""
    if other.constexpr:
        return "" if value.types.reason or not value.is_given else words("a run-time value")
    return words("a pointer") if sure.is_pointer(value) else words("a number") if sure.is_no_pointer(value) else ""
