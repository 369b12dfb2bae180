"""The dtype and shape that torch gives the result of each function and method."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import reduce

from triton_ascend_lint.host.coerce import as_element, as_expr, as_extents, as_tensor, element_count, extent, present
from triton_ascend_lint.host.values import (
    NONE,
    Bool,
    Const,
    Element,
    External,
    Float,
    HostValue,
    Int,
    Items,
    Opaque,
    Shape,
    Site,
    Tensor,
    callers,
    constant_of,
    sequence,
    stated,
)
from triton_ascend_lint.symbolic.expr import number, symbol
from triton_ascend_lint.target import dtypes, promotion
from triton_ascend_lint.target.dtypes import BITS, BOOL, FLOATS, FP32, INT16, INT64, UINT8, DType


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


_CONVERSIONS = {
    **{name: dtypes.BY_TORCH_NAME[name] for name in _names("half float double bfloat16 bool short int long")},
    "char": dtypes.INT8,
    "byte": UINT8,
}
_FLOAT_FACTORIES = _names("empty zeros ones rand randn empty_strided")
_OTHER_FACTORIES = {"eye": FP32, "linspace": FP32, "logspace": FP32, "randint": INT64, "randperm": INT64}
_SAME_SHAPE = _names(
    "contiguous clone detach npu cuda cpu pin_memory abs neg clamp clamp_min clamp_max clip masked_fill tril triu flip"
    " roll relu sign floor ceil round square nan_to_num scatter scatter_add index_put index_add index_copy"
)
_SAME_DTYPE = _names(
    "view_as reshape_as expand_as flatten unflatten squeeze unsqueeze permute transpose t swapaxes movedim narrow select"
    " repeat repeat_interleave tile as_strided index_select gather masked_select take_along_dim diagonal ravel amax amin"
    " broadcast_to pad diff matmul mm bmm linear unfold rearrange expand"
)
_TO_FLOAT = _names("exp exp2 expm1 log log2 log1p sqrt rsqrt sigmoid tanh sin cos reciprocal erf softplus silu gelu")
_TO_FLOAT_RESHAPED = _names("mean var std norm softmax log_softmax logsumexp logsigmoid normalize")
_ACCUMULATING = _names("sum cumsum prod cumprod")
_INDICES = _names("argmax argmin argsort nonzero argwhere searchsorted bucketize bincount multinomial count_nonzero")
_TESTS = _names("isnan isinf isfinite isin any all logical_and logical_or logical_not logical_xor signbit")
_VALUES_AND_INDICES = _names("sort topk kthvalue mode cummax cummin")
_OPERATORS = _names("add sub mul div pow maximum minimum remainder floor_divide") | promotion.COMPARISONS


def _promote(a: DType, b: DType) -> DType:
    if (a in FLOATS) != (b in FLOATS):
        return a if a in FLOATS else b
    if a != b and BITS[a] == BITS[b]:
        return FP32 if a in FLOATS else INT16 if BITS[a] == 8 else a
    return a if BITS[a] >= BITS[b] else b


def _mapped(element: Element, convert: Callable[[DType], DType], site: Site) -> Element:
    known, free = frozenset(map(convert, element.stated)), frozenset(map(convert, element.free))
    if (known, free) == (element.stated, element.free):
        return element
    if len(known | free) == 1:
        return Element(known | free, origin=site)
    return Element(known, free, ("dtype", hash((element, known, free))), element.origin)


def _promoted(a: Element, b: Element, site: Site) -> Element:
    if a == b:
        return a
    for one, other in ((a, b), (b, a)):
        if len(one.options) == 1:
            return _mapped(other, lambda dtype: _promote(dtype, min(one.options)), site)  # noqa: B023
    return a if a.options == b.options else callers(hash((a, b)))


def _as_float(dtype: DType) -> DType:
    return dtype if dtype in FLOATS else FP32


def _is_float(value: HostValue) -> bool:
    return isinstance(value, Float) or (isinstance(value, Const) and isinstance(value.value, float))


def arithmetic(operation: str, a: HostValue, b: HostValue, site: Site) -> Tensor:
    a, b = present(a), present(b)
    operands = [as_tensor(each) for each in (a, b) if not isinstance(each, Int | Bool | Float | Const)] or [
        as_tensor(a)
    ]
    tensor = operands[0]
    if len({(each.key, each.shape) for each in operands}) > 1:
        tensor = Tensor(tensor.element, hash((a, b)), label=tensor.label)
    if operation in promotion.COMPARISONS:
        return replace(tensor, element=stated(BOOL, site))
    # A 0-d tensor does not promote one that has dimensions.
    ranked = [each for each in operands if each.shape != ()] or operands
    element = reduce(lambda x, y: _promoted(x, y, site), (each.element for each in ranked))
    if operation == "div" or _is_float(a) or _is_float(b):
        element = _mapped(element, _as_float, site)
    elif Int in (type(a), type(b)):
        element = _mapped(element, lambda dtype: INT64 if dtype == BOOL else dtype, site)
    return replace(tensor, element=element)


def _dtype_of_data(value: HostValue, site: Site) -> Element:
    value = present(value)
    if isinstance(value, Items) and value.items:
        return reduce(lambda a, b: _promoted(a, b, site), (_dtype_of_data(each, site) for each in value.items))
    if isinstance(value, Int | Bool | Shape) or _is_float(value):
        return stated(FP32 if _is_float(value) else BOOL if isinstance(value, Bool) else INT64, site)
    return as_tensor(value).element


def _sizes(args: list[HostValue], keywords: dict[str, HostValue], key: int, label: str) -> Tensor:
    """A tensor of the shape given as `f(2, 3)`, `f((2, 3))` or `f(size=...)`; its dtype is still to be set."""
    given = keywords.get("size") or (args[0] if len(args) == 1 and not isinstance(args[0], Int) else sequence(args))
    if isinstance(given, Shape):
        return given.tensor
    blank = Tensor(callers(key), key, label=label)
    extents = as_extents(given) if args or "size" in keywords else None
    if extents is None:
        return blank
    shape = tuple(extent(blank, axis) if size.constant == -1 else size for axis, size in enumerate(extents))
    return replace(blank, shape=shape)


def call(name: str, args: list[HostValue], keywords: dict[str, HostValue], key: int, site: Site) -> HostValue | None:
    """`torch.name(*args)`, or the method `args[0].name(*args[1:])`. None when it is not modelled."""
    result = _factory(name, args, keywords, key, site)
    if result is None and args:
        result = _on_tensor(name, args, keywords, key, site)
    if not isinstance(result, Tensor):
        return result
    asked = keywords.get("dtype", NONE)
    if "**" in keywords and asked == NONE:
        return replace(result, element=callers(key))
    return result if asked == NONE else replace(result, element=as_element(asked, site))


def _factory(name: str, args: list[HostValue], keywords: dict[str, HostValue], key: int, site: Site) -> Tensor | None:
    if name in _FLOAT_FACTORIES or name == "full":
        fill = keywords.get("fill_value") or (args[1] if len(args) > 1 else NONE)
        element = _dtype_of_data(fill, site) if name == "full" else stated(FP32, site)
        sizes = args[:1] if name in ("full", "empty_strided") else args
        return replace(_sizes(sizes, keywords, key, "tensor"), element=element)
    if name in _OTHER_FACTORIES:
        return Tensor(stated(_OTHER_FACTORIES[name], site), key)
    if name == "arange":
        shape = (as_expr(args[0]),) if len(args) == 1 else None
        return Tensor(stated(FP32 if any(map(_is_float, args)) else INT64, site), key, shape)
    if name in ("tensor", "as_tensor", "scalar_tensor") and args:
        return Tensor(_dtype_of_data(args[0], site), key, () if isinstance(args[0], Int | Float | Const) else None)
    if name in ("cat", "concat", "stack", "hstack", "vstack") and args and isinstance(args[0], Items):
        return Tensor(_dtype_of_data(args[0], site), key)
    if name == "where" and len(args) == 3:
        if all(isinstance(each, Int | Float | Const) for each in args[1:]):
            return Tensor(_dtype_of_data(sequence(args[1:]), site), key)
        return arithmetic("add", args[1], args[2], site)
    return None


def _on_tensor(
    name: str, args: list[HostValue], keywords: dict[str, HostValue], key: int, site: Site
) -> HostValue | None:
    tensor, rest = as_tensor(args[0]), args[1:]
    reshaped = Tensor(tensor.element, key, label=tensor.label)
    if name in _CONVERSIONS:
        return replace(tensor, element=stated(_CONVERSIONS[name], site))
    if name in ("to", "type", "type_as"):
        return replace(tensor, element=_converted(tensor, rest, name == "to", site))
    if name in _SAME_SHAPE or name.endswith("_like") or (name.endswith("_") and not name.endswith("__")):
        return reshaped if name in ("resize_", "squeeze_", "unsqueeze_", "transpose_") else tensor
    if name == "view" and rest and isinstance(present(rest[0]), Element):
        return replace(reshaped, element=as_element(rest[0], site))
    if name in ("view", "reshape") or name.startswith("new_"):
        sizes = [] if name == "new_tensor" else rest[:1] if name == "new_full" else rest
        return replace(_sizes(sizes, keywords, key, tensor.label), element=tensor.element)
    if name in _SAME_DTYPE:
        return reshaped
    if name in ("split", "chunk", "unbind", "tensor_split"):
        return reshaped  # Indexing or unpacking it gives tensors of the same dtype.
    if name in _TO_FLOAT | _TO_FLOAT_RESHAPED:
        return replace(tensor if name in _TO_FLOAT else reshaped, element=_mapped(tensor.element, _as_float, site))
    if name in _ACCUMULATING:
        return replace(reshaped, element=_mapped(tensor.element, lambda d: d if d in FLOATS else INT64, site))
    if name in _INDICES | _TESTS:
        narrow = constant_of(keywords.get("out_int32"))
        return replace(reshaped, element=stated(BOOL if name in _TESTS else dtypes.INT32 if narrow else INT64, site))
    if name in _OPERATORS and rest:
        return arithmetic("floordiv" if "rounding_mode" in keywords else name, tensor, rest[0], site)
    if name in ("max", "min") and not ("dim" in keywords or (rest and isinstance(rest[0], Int))):
        return None if rest else replace(reshaped, shape=())
    if name in _VALUES_AND_INDICES or name in ("max", "min"):
        return sequence([reshaped, replace(reshaped, element=stated(INT64, site))])
    return _measure(name, tensor, rest[0] if rest else keywords.get("dim"), key)


def _converted(tensor: Tensor, args: list[HostValue], may_be_device: bool, site: Site) -> Element:
    for each in map(present, args):
        if isinstance(each, Element | Tensor):
            return as_element(each, site) if isinstance(each, Element) else each.element
    first = present(args[0]) if args else NONE
    is_device = isinstance(first, Const | Int) or (isinstance(first, External) and "device" in first.name)
    if may_be_device and (is_device or (isinstance(first, Opaque) and "device" in first.label.lower())):
        return tensor.element
    return as_element(first, site) if may_be_device else as_tensor(first).element


def _measure(name: str, tensor: Tensor, axis: HostValue | None, key: int) -> HostValue | None:
    if name in ("numel", "nelement"):
        return Int(element_count(tensor))
    if name == "size" and axis is None:
        return shape_of(tensor)
    if name == "size" and isinstance(position := constant_of(axis), int):
        return Int(extent(tensor, position))
    if name == "element_size" and len(widths := {BITS[each] for each in tensor.element.options}) == 1:
        return Int(number(max(widths.pop() // 8, 1)))
    if name in ("size", "dim", "element_size", "data_ptr") or (name == "stride" and axis is not None):
        return Int(symbol(hash((name, tensor.key, axis)), f"{tensor.label}.{name}()"))
    return Opaque(key, f"{tensor.label}.item()") if name == "item" else None


def shape_of(tensor: Tensor) -> HostValue:
    return Shape(tensor) if tensor.shape is None else sequence(map(Int, tensor.shape))
