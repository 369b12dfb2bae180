"""Loads, stores, atomics and block pointers."""

from __future__ import annotations

from triton_ascend_lint.kernel import types
from triton_ascend_lint.kernel.checks import arguments, later, memory, operands, python
from triton_ascend_lint.kernel.geometry import Block, Pointer, Shape, broadcast
from triton_ascend_lint.kernel.ops.control import nothing
from triton_ascend_lint.kernel.ops.registry import Padding, describe, operation
from triton_ascend_lint.kernel.trace import Op, Value
from triton_ascend_lint.kernel.traits import Trait as T
from triton_ascend_lint.kernel.types import Types
from triton_ascend_lint.kernel.values import extents_of
from triton_ascend_lint.symbolic.conditions import TRUE, Cond, all_of, less
from triton_ascend_lint.symbolic.expr import lane
from triton_ascend_lint.target import promotion
from triton_ascend_lint.words import words


def mask_of(access: Op) -> Cond:
    """The lanes that a load, store or atomic touches: its `mask=`, or the bounds that `boundary_check=` keeps."""
    pointer = access.args["pointer"].pointer
    block, checked = pointer and pointer.block, access.given("boundary_check")
    if block and checked:
        rank = len(block.shape)
        axes = [each.constant for each in (checked.items if checked.items is not None else (checked,))]
        return all_of(
            less(block.offsets[axis] + lane(axis - rank, block.shape[axis]), block.parent_shape[axis])
            for axis in range(rank)
            if axis in axes or None in axes
        )
    mask = access.given("mask")
    if mask is None:
        return TRUE
    cond = mask.as_cond()
    return cond if mask.absent.constant is False else cond | mask.absent


def _element(address: Value) -> Types:
    if address.pointer or address.types.reason:
        return address.types
    return types.unknown(words("an address that is not traced to a pointer"))


def _accessed_shape(op: Op) -> Shape:
    address, mask = op.args["pointer"], op.given("mask")
    if address.pointer and address.pointer.block:
        return address.pointer.block.shape
    return broadcast(address.shape, mask.shape if mask and mask.shape else ()) if address.pointer else None


_DATA = ("value", "val", "cmp")
_ACCESS = (
    memory.address,
    operands.numbers(*_DATA),
    memory.boolean_mask,
    memory.fits_pointer,
    later.negative_start,
    memory.stored_pointer,
    operands.no_pointers("val", "cmp", "other"),
)
_PLAIN_ACCESS = (*_ACCESS, memory.block_options, arguments.one_of("eviction_policy", "evict_first", "evict_last"))
_ATOMIC = (
    *_ACCESS,
    later.atomic_as_address,
    arguments.one_of("sem", "acquire", "release", "acq_rel", "relaxed"),
    arguments.one_of("scope", "gpu", "cta", "sys"),
)
_SCALARS = (operands.integers("shape", "strides", "offsets"), memory.block_scalars)
_WINDOW = (
    memory.address,
    arguments.constants("block_shape", "order"),
    operands.integers("block_shape"),
    memory.block_window,
    *_SCALARS,
)


@operation(
    "load",
    "pointer",
    T.ACCESSES,
    T.RUN_TIME,
    T.TYPES_LITERALS,
    padding=Padding.LOADED,
    at_run_time=("mask", "other"),
    checks=(
        *_PLAIN_ACCESS,
        arguments.one_of("padding_option", "zero", "nan"),
        arguments.one_of("cache_modifier", ".ca", ".cg", ".cv"),
    ),
)
def _load(op: Op) -> Value:
    return Value(types.mapped(_element(op.args["pointer"]), promotion.loaded), _accessed_shape(op))


describe(
    "store",
    nothing,
    "pointer value",
    T.WRITES,
    at_run_time=("value", "mask"),
    checks=(*_PLAIN_ACCESS, arguments.one_of("cache_modifier", ".wb", ".cg", ".cs", ".wt")),
)


@operation("atomic_add", "pointer val", T.WRITES, checks=(*_ATOMIC, later.atomic_of_chained_dots))
@operation("atomic_max atomic_min atomic_xchg atomic_cas", "pointer val", T.WRITES, checks=_ATOMIC)
@operation("atomic_and atomic_or atomic_xor", "pointer val", T.WRITES, checks=(*_ATOMIC, memory.integer_target))
def _atomic(op: Op) -> Value:
    return Value(_element(op.args["pointer"]), _accessed_shape(op))


@operation(
    "make_block_ptr",
    "base shape block_shape",
    T.WINDOWS,
    sized_by="block_shape",
    at_run_time=("shape", "strides", "offsets"),
    checks=(arguments.needs("strides", "offsets", "order"), *_WINDOW),
)
@operation("make_tensor_descriptor", "base shape block_shape", T.WINDOWS, T.ESCAPES, checks=_WINDOW)
def _make_block_pointer(op: Op) -> Value:
    base = op.args["base"]
    parent, shape = extents_of(op.args["shape"]), extents_of(op.args["block_shape"])
    offsets = extents_of(op.args.get("offsets") or op.args["shape"])
    if parent is None or shape is None or offsets is None or not len(parent) == len(shape) == len(offsets):
        return Value(_element(base), None, pointer=base.pointer)
    bases = base.pointer.bases if base.pointer else frozenset()
    strides = extents_of(op.args["strides"]) if "strides" in op.args else None
    return Value(_element(base), expr=base.expr, pointer=Pointer(bases, Block(parent, offsets, shape, strides or ())))


@operation(
    "advance",
    "base offsets",
    at_run_time=("offsets",),
    checks=(memory.address, memory.advances, *_SCALARS),
)
def _advance(op: Op) -> Value:
    base, steps = op.args["base"], extents_of(op.args["offsets"])
    result = Value(base.types, base.shape, base.expr, pointer=base.pointer)
    if base.pointer and (block := base.pointer.block) and steps and len(steps) == len(block.offsets):
        offsets = tuple(at + step for at, step in zip(block.offsets, steps, strict=True))
        result.pointer = base.pointer._replace(block=block._replace(offsets=offsets))
    return result


@operation("load_tensor_descriptor", "desc", checks=(python.gpu_descriptor,))
def _load_descriptor(op: Op) -> Value:
    descriptor = op.operand
    return Value(
        _element(descriptor),
        descriptor.pointer.block.shape if descriptor.pointer and descriptor.pointer.block else None,
    )


@operation("gather_out_to_ub index_select_simd index_select", "src")
def _gather_from_memory(op: Op) -> Value:
    index = op.args.get("index") if op.name == "gather_out_to_ub" else None
    return Value(_element(op.operand), index.shape if index else None)


describe("store_tensor_descriptor", nothing, "", T.OPAQUE, checks=(python.gpu_descriptor,))
describe("index_put scatter_ub_to_out", nothing, "", T.ESCAPES, T.EFFECT)
