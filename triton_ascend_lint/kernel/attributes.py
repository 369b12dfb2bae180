"""Attributes of tensors, dtypes and modules, and the methods of dtypes."""

from __future__ import annotations

from itertools import count

from triton_ascend_lint.kernel import types
from triton_ascend_lint.kernel.entry import from_host
from triton_ascend_lint.kernel.machine import Machine
from triton_ascend_lint.kernel.trace import Value
from triton_ascend_lint.kernel.types import TypeOfValue, TypeRef
from triton_ascend_lint.kernel.values import (
    constexpr_integer,
    constexpr_test,
    denoting,
    literal,
    tuple_of,
    unknown_value,
)
from triton_ascend_lint.signature import values as host
from triton_ascend_lint.symbolic.arithmetic import product, select
from triton_ascend_lint.symbolic.conditions import Cond, opaque, truth
from triton_ascend_lint.symbolic.expr import atom, number
from triton_ascend_lint.target import api, dtypes
from triton_ascend_lint.words import words

_serials = count()
_NEVER_ASSUMED = dtypes.UNSUPPORTED | dtypes.FP8
_WIDTHS = ("primitive_bitwidth", "int_bitwidth", "itemsize")
_DTYPE_TESTS = {
    **{f"is_{name}": frozenset({name}) for name in dtypes.ALL},
    "is_bool": frozenset({dtypes.BOOL}),
    "is_fp8": dtypes.FP8,
    "is_floating": dtypes.FLOATS,
    "is_standard_floating": dtypes.FLOATS - dtypes.FP8,
    "is_int": dtypes.INTEGERS,
    "is_int_signed": dtypes.SIGNED,
    "is_int_unsigned": dtypes.UNSIGNED,
}


def attribute_of(m: Machine, value: Value, name: str) -> Value:
    denotes = value.denotes
    if isinstance(denotes, host.HostValue):
        key = (denotes, name)
        if key not in m.globals:
            m.globals[key] = from_host(m.around.attribute(denotes, name))
        return m.globals[key]
    if isinstance(denotes, TypeRef):
        m.note_guess(denotes if name in _WIDTHS else None)
        return _of_dtype(denotes, name) or (value if name == "value" else _not_modelled(name))
    if name in ("dtype", "type"):
        if value.op:
            m.trace.dtype_reads.add(value.op)
        return denoting(TypeOfValue(value.types, value.pointer is not None, name == "type" and value.is_tensor))
    if name in ("shape", "numel") and value.shape is not None:
        if name == "numel":
            return constexpr_integer(product(value.shape))
        return tuple_of([constexpr_integer(each) for each in value.shape])
    return value if name == "value" else _not_modelled(name)


def may_lack(owner: Value, name: str) -> bool:
    """Whether an attribute is read of a number or a tensor, and is not one that it is known to have."""
    if owner.denotes is not None or owner.items is not None or name in ("value", "type") or name[0] == "_":
        return False
    if owner.constexpr:
        return name in ("dtype", "shape", "numel", "to") and (owner.is_none or not owner.types.is_guess)
    return name not in ("dtype", "shape", "numel", "handle", "block_shape", "strides") and not api.is_method(name)


def _not_modelled(name: str) -> Value:
    return unknown_value(words("the attribute `{name}` is not modelled", name=name))


def _of_dtype(reference: TypeRef, name: str) -> Value | None:
    if name in ("element_ty", "scalar"):
        is_pointer = reference.is_pointer and (reference.is_block or name == "scalar")
        return denoting(reference._replace(is_pointer=is_pointer, is_block=False))
    if name in _WIDTHS and reference.types.reason:
        return constexpr_integer(atom("apply", "dtype", name, next(_serials)))
    if name in _WIDTHS:
        widths = sorted({dtypes.BITS[each] for each in reference.types.possible})
        unit = 8 if name == "itemsize" else 1
        width = number(widths.pop() // unit)
        for bits in widths:
            same = frozenset(each for each in dtypes.ALL if dtypes.BITS[each] == bits)
            width = select(types.is_among(reference.types, same), number(bits // unit), width)
        return constexpr_integer(width)
    return None


def dtype_method(reference: TypeRef, name: str) -> Value:
    if name in ("is_ptr", "is_block"):
        return literal(reference.is_pointer if name == "is_ptr" else reference.is_block)
    if name in _DTYPE_TESTS:
        return constexpr_test(truth(False) if reference.is_pointer else _is_among(reference, _DTYPE_TESTS[name]))
    return _not_modelled(name)


def _is_among(reference: TypeRef, allowed: frozenset[dtypes.DType]) -> Cond:
    """A dtype that nothing shows is taken to be one that every chip supports, as a caller's is."""
    is_open = reference.types.reason or dtypes.NUMBER in reference.types.possible
    return truth(False) if is_open and allowed <= _NEVER_ASSUMED else types.is_among(reference.types, allowed)


def is_unsupported(denoted: object) -> bool:
    return isinstance(denoted, TypeRef) and denoted.types.within(_NEVER_ASSUMED)


def same_dtype(a: TypeRef, b: TypeRef) -> Cond:
    if a.is_pointer != b.is_pointer:
        return truth(False)
    for one, other in ((a, b), (b, a)):
        if dtype := one.types.only:
            return _is_among(other, frozenset({dtype}))
    if a.types == b.types and a.types.varies_with and all(len(each) <= 1 for each in a.types.by_choice):
        return truth(True)
    return opaque("same dtype", frozenset((a.types, b.types)))
