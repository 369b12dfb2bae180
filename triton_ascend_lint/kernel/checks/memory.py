"""What loads, stores, atomics and block pointers take."""

from __future__ import annotations

from triton_ascend_lint.kernel.checks import sureness as sure
from triton_ascend_lint.kernel.checks.extents import Clash, clash
from triton_ascend_lint.kernel.checks.operands import ADVICE_ON_NONE, is_object, no_pointers, refused
from triton_ascend_lint.kernel.checks.rejection import Ground, Mend, Rejection, type_text
from triton_ascend_lint.kernel.checks.shapes import (
    bad_axis,
    broadcast_clash,
    mismatch,
    with_new_axes,
    wrong_count,
    wrong_rank,
)
from triton_ascend_lint.kernel.geometry import Extents
from triton_ascend_lint.kernel.trace import Op, Value
from triton_ascend_lint.target.dtypes import BOOL, FLOATS, INT32, INT64, INTEGERS, UINT64
from triton_ascend_lint.words import fault, words


def address(op: Op) -> Rejection | None:
    argument, value = next(iter(op.args.items()))
    if value.pointer or not (is_object(value) or sure.is_no_pointer(value)):
        return None
    advice = ADVICE_ON_NONE if value.is_none else words("add the offsets to a pointer parameter")
    return refused(op, value, words("a pointer"), advice, argument)._replace(rests_on_launch=value.is_none)


def boolean_mask(op: Op) -> Rejection | None:
    mask = op.given("mask")
    if mask is None or BOOL in mask.types.possible:
        return None
    is_loaded = mask.op is not None and mask.op.name == "load" and mask.op.operand.types.only == BOOL
    if not (is_loaded or sure.is_pointer(mask) or sure.is_no_mask(mask)):
        return None
    given = words("a number") if mask.types.callers and not mask.pointer else ""
    rejection = refused(op, mask, words("boolean"), words("compare it, as in `mask != 0`"), "mask", given)
    return rejection._replace(
        only="loaded-masks" * is_loaded, mend=None if mask.pointer or mask.constexpr else Mend("mask", dtype=BOOL)
    )


def stored_pointer(op: Op) -> Rejection | None:
    """A store casts its value, and an address fits a 64-bit integer. That is how a table of pointers is filled."""
    target = op.operand.types
    may_be_table = op.name == "store" and (target.is_guess or not target.possible.isdisjoint((INT64, UINT64)))
    return None if may_be_table else no_pointers("value")(op)


def fits_pointer(op: Op) -> Rejection | None:
    """Up to 3.2.2 the value, the mask and `other` must have the pointer's rank. Later ones add leading axes."""
    pointer = op.operand
    if pointer.shape is None or not pointer.pointer:
        return None
    partial = None
    for name in ("value", "val", "cmp", "mask", "other"):
        value = op.args.get(name)
        if value is None or not value.shape:
            continue
        if pointer.pointer.block:
            rejection = _in_block(op, value, pointer.pointer.block.shape) if name == "value" else None
        else:
            rejection = _at_lanes(op, name, value, pointer.shape) if value.shape != pointer.shape else None
        if rejection and not rejection.only:
            return rejection
        partial = partial or rejection
    return partial


def _at_lanes(op: Op, name: str, value: Value, lanes: Extents) -> Rejection | None:
    shape = value.shape or ()
    found = broadcast_clash(op, shape, lanes, "first")
    if not found and len(shape) == len(lanes):
        return None
    if op.name == "load":
        only = "broadcast-loads" if lanes and not broadcast_clash(op, shape, lanes) else ""
    else:
        only = "broadcast-stores" if op.name == "store" and not found and len(shape) < len(lanes) else ""
    rejection = _misfit(op, name, value, found if not only or len(shape) == len(lanes) else None)
    return rejection and with_new_axes(
        rejection._replace(only=only),
        name,
        shape,
        len(lanes),
        lambda each: not broadcast_clash(op, each, lanes, "first"),
    )


def _in_block(op: Op, value: Value, block: Extents) -> Rejection | None:
    shape = value.shape or ()
    found = clash(op, zip(shape, block, strict=True)) if len(shape) == len(block) else None
    return _misfit(op, "value", value, found) if found or len(shape) != len(block) else None


def _misfit(op: Op, name: str, value: Value, found: Clash | None) -> Rejection | None:
    pointer, facts = op.operand, found.facts if found else op.facts
    if not sure.has_shape(pointer, value):
        return None
    problem = fault(
        "pointer-shape",
        "`{argument}` is {given}, which does not fit the pointer, {pointer}",
        argument=name,
        given=type_text(value, facts),
        pointer=type_text(pointer, facts),
    )
    advice = words("give the two one shape")
    if not pointer.shape and not (pointer.pointer and pointer.pointer.block):
        advice = words("add a tensor of offsets to the pointer, or reduce the other to a scalar")
    return mismatch(found, problem, advice, pointer, value)


def block_options(op: Op) -> Rejection | None:
    pointer, checked = op.operand, op.given("boundary_check")
    block = pointer.pointer and pointer.pointer.block
    is_padded = bool(op.option("padding_option"))
    if not block:
        has_options = is_padded or (checked is not None and bool(checked.items))
        if has_options and pointer.shape is not None and sure.is_pointer(pointer) and sure.has_shape(pointer):
            advice = words("`boundary_check=` and `padding_option=` go with `tl.make_block_ptr`: use `mask=`")
            is_reported = pointer.is_tensor and checked is not None and bool(checked.items)
            return None if is_reported else refused(op, pointer, words("a block pointer"), advice, "pointer")
        return None
    axes = [each.constant for each in checked.parts] if checked else []
    for axis in axes:
        if isinstance(axis, int) and (not 0 <= axis < len(block.shape) or axes.count(axis) > 1):
            return bad_axis(op, pointer, axis)
    if op.option("padding_option") == "nan" and pointer.types.within(INTEGERS) and not pointer.types.callers:
        return refused(op, pointer, words("a pointer to floats"), words('pad integers with `"zero"`'), "pointer")
    return None


def block_window(op: Op) -> Rejection | None:
    base, window = op.operand, op.args["block_shape"]
    if base.is_tensor or (base.pointer and base.pointer.block):
        return wrong_rank(op, base, words("one pointer as its base"))
    if window.items is None:
        return None
    for name in ("shape", "strides", "offsets", "order"):
        if (listed := op.args.get(name)) and listed.items is not None and len(listed.items) != len(window.items):
            shaped = Value(base.types, tuple(each.as_expr() for each in window.items))
            return wrong_count(op, name, len(listed.items), shaped)
    order = [each.constant for each in op.args["order"].parts] if "order" in op.args else [None]
    if None not in order and set(order) != set(range(len(order))):
        problem = fault("bad-axis", "`order` must name each axis once")
        return Rejection(Ground.SHAPE, problem, words("name each axis once, counting from 0"))
    return None


def block_scalars(op: Op) -> Rejection | None:
    for name in ("shape", "strides", "offsets"):
        for each in op.args[name].parts if name in op.args else ():
            if each.shape:
                return wrong_rank(op, each, words("scalars"))
            if each.is_none or sure.is_pointer(each):
                return refused(op, each, words("an integer"), words("pass a value here"), name)._replace(
                    rests_on_launch=True
                )
            is_wide = name == "offsets" and not each.constexpr and each.types.only == "int64"
            if is_wide and op.name != "make_tensor_descriptor" and sure.is_no_mask(each):
                advice = words("cast it with `.to(tl.int32)`, or add it to the base pointer")
                return refused(op, each, INT32, advice, name)._replace(rests_on_launch=True)
    return None


def advances(op: Op) -> Rejection | None:
    base = op.operand
    if base.pointer and not base.pointer.block and sure.is_pointer(base) and sure.has_shape(base):
        return refused(op, base, words("a block pointer"), words("add the offset to a plain pointer with `+`"))
    return None


def integer_target(op: Op) -> Rejection | None:
    pointer = op.operand
    if pointer.types.within(FLOATS) and not pointer.types.callers and pointer.pointer:
        advice = words("cast the pointer with `.to(tl.pointer_type(tl.int32))` to work on the bits")
        return refused(op, pointer, words("a pointer to integers"), advice)
    return None
