"""The dtype and shape that torch gives the result of each function and method."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from functools import reduce
from typing import NamedTuple

from triton_ascend_lint.host import buffers
from triton_ascend_lint.signature.coerce import (
    as_element,
    as_expr,
    as_extents,
    as_tensor,
    element_count,
    extent,
    present,
    rank,
    stride,
)
from triton_ascend_lint.signature.values import (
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
    Tensor,
    alternatives,
    callers,
    constant_of,
    sequence,
    stated,
)
from triton_ascend_lint.symbolic.arithmetic import COMPARISONS, select
from triton_ascend_lint.symbolic.conditions import among
from triton_ascend_lint.symbolic.expr import Expr, number, symbol
from triton_ascend_lint.syntax.site import Site
from triton_ascend_lint.target import dtypes, guesses
from triton_ascend_lint.target.dtypes import BITS, BOOL, FLOATS, FP32, INT16, INT64, UINT8, DType


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


_CONVERSIONS = {
    **{name: dtypes.BY_TORCH_NAME[name] for name in _names("half float double bfloat16 bool short int long")},
    "char": dtypes.INT8,
    "byte": UINT8,
}
_FLOAT_FACTORIES = _names("empty zeros ones rand randn empty_strided")
_OTHER_FLOAT_FACTORIES = _names("eye linspace logspace hann_window hamming_window Tensor")
_INDEX_FACTORIES = _names("randint randperm tril_indices triu_indices")
_JOINING = _names("cat concat concatenate stack hstack vstack")
_SAME_SHAPE = _names(
    "contiguous clone detach npu cuda cpu pin_memory abs neg masked_fill tril triu flip roll relu sign floor ceil round"
    " trunc square nan_to_num scatter scatter_add scatter_reduce masked_scatter index_put index_add index_copy"
    " index_fill bitwise_not dropout layer_norm rms_norm leaky_relu elu lerp"
)
_SAME_DTYPE = _names(
    "view_as reshape_as expand_as flatten unflatten squeeze unsqueeze permute transpose t swapaxes movedim narrow"
    " select repeat repeat_interleave tile as_strided index_select gather masked_select take take_along_dim diag"
    " diagonal diag_embed ravel broadcast_to pad diff matmul mm bmm addmm baddbmm linear unfold rearrange expand histc"
    # Indexing or unpacking the pieces gives tensors of the same dtype.
    " split chunk unbind tensor_split var_mean std_mean aminmax"
)
_TO_FLOAT = _names(
    "exp exp2 expm1 log log2 log10 log1p sqrt rsqrt sigmoid tanh sin cos reciprocal erf softplus silu gelu softmax"
    " log_softmax logsigmoid normalize logcumsumexp"
)
_AVERAGING = _names("mean var std norm vector_norm logsumexp")
_ACCUMULATING = _names("sum nansum prod cumsum cumprod")
_INDICES = _names(
    "argmax argmin argsort nonzero argwhere searchsorted bucketize bincount multinomial count_nonzero one_hot"
)
_TESTS = _names(
    "isnan isinf isposinf isneginf isfinite isin isclose any all logical_and logical_or logical_not logical_xor signbit"
    " greater greater_equal less less_equal not_equal"
)
_VALUES_AND_INDICES = _names("sort topk kthvalue mode cummax cummin")
_OPERATORS = COMPARISONS | _names(
    "add sub mul div true_divide pow maximum minimum remainder fmod floor_divide outer clamp clip clamp_min clamp_max"
    " addcmul addcdiv bitwise_and bitwise_or bitwise_xor"
)
_OPERAND_KEYWORDS = ("other", "min", "max", "exponent")


class Place(NamedTuple):
    """Where a call stands."""

    key: int
    site: Site
    #: Whether its file changes torch's default dtype.
    sets_default: bool

    @property
    def default_float(self) -> Element:
        return callers("default") if self.sets_default else stated(FP32, self.site)


@dataclass(frozen=True)
class _DeviceKey:
    of: Hashable


def device(key: Hashable, label: str) -> Opaque:
    """A device, or a string that may name one."""
    return Opaque(_DeviceKey(key), label)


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
    tensors = [each for each in (a, b) if not isinstance(each, (Int, Bool, Float, Const))]
    operands = [as_tensor(each) for each in tensors or [a]]
    tensor = operands[0]
    if len({(each.key, each.shape) for each in operands}) > 1:
        tensor = Tensor(tensor.element, hash((a, b)), label=tensor.label)
    if operation in COMPARISONS:
        return replace(tensor, element=stated(BOOL, site))
    # A 0-d tensor does not promote one that has dimensions.
    ranked = [each for each in operands if each.shape != ()] or operands
    if not all(each.element.options <= FLOATS for each in ranked):
        ranked = [each for each in operands if each in ranked or each.element.options <= FLOATS]
    element = reduce(lambda x, y: _promoted(x, y, site), (each.element for each in ranked))
    if operation in ("div", "true_divide") or _is_float(a) or _is_float(b):
        element = _mapped(element, _as_float, site)
    elif Int in (type(a), type(b)):
        element = _mapped(element, lambda dtype: INT64 if dtype == BOOL else dtype, site)
    factor = next((each.expr for each in (a, b) if isinstance(each, Int) and operation == "mul"), None)
    return replace(tensor, element=element, multiple_of=factor)


def _dtype_of_data(value: HostValue, place: Place) -> Element:
    value, site = present(value), place.site
    if isinstance(value, Items) and value.items:
        return reduce(lambda a, b: _promoted(a, b, site), (_dtype_of_data(each, place) for each in value.items))
    if isinstance(value, (Int, Bool, Shape)):
        return stated(BOOL if isinstance(value, Bool) else INT64, site)
    return place.default_float if _is_float(value) else as_tensor(value).element


def _shape_of_data(value: HostValue) -> tuple[Expr, ...] | None:
    if not isinstance(value, Items):
        return () if isinstance(value, (Int, Float, Const)) else None
    inner = _shape_of_data(value.items[0]) if value.items else None
    return None if inner is None else (number(len(value.items)), *inner)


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


def call(name: str, args: list[HostValue], keywords: dict[str, HostValue], place: Place) -> HostValue | None:
    """`torch.name(*args)`, or the method `args[0].name(*args[1:])`. None when it is not modelled."""
    key, site, _ = place
    if name == "get_default_dtype":
        return place.default_float
    if not args and (first := keywords.get("input") or keywords.get("tensors") or keywords.get("data")):
        args = [first]
    result = _dtype_function(name, args, site) or _factory(name, args, keywords, place)
    if result is None and args:
        result = _on_tensor(name, args, keywords, key, site)
    if not isinstance(result, Tensor):
        return result
    result = buffers.placed(result, name, args, site)
    asked = keywords.get("dtype", NONE)
    if "**" in keywords and asked == NONE:
        return replace(result, element=callers(key))
    if asked == NONE:
        return result
    element = as_element(asked, site)
    return converted(result, element) if name == "to" else replace(result, element=element)


def converted(tensor: Tensor, element: Element) -> Tensor:
    """torch_npu converts a tensor on the device to fp32 when it is asked for fp64."""
    is_double = element.options == {dtypes.FP64} and tensor.element.options != element.options
    return replace(
        tensor, element=replace(element, stated=element.stated | {FP32}, choice=None) if is_double else element
    )


def _dtype_function(name: str, args: list[HostValue], site: Site) -> HostValue | None:
    if name == "promote_types" and len(args) == 2:
        return _promoted(as_element(args[0], site), as_element(args[1], site), site)
    if name == "result_type" and len(args) == 2:
        return arithmetic("add", args[0], args[1], site).element
    return None


def _factory(name: str, args: list[HostValue], keywords: dict[str, HostValue], place: Place) -> Tensor | None:
    key, site, _ = place
    if name in _FLOAT_FACTORIES or name == "full":
        fill = keywords.get("fill_value") or (args[1] if len(args) > 1 else NONE)
        element = _dtype_of_data(fill, place) if name == "full" else place.default_float
        sizes = args[:1] if name in ("full", "empty_strided") else args
        return replace(_sizes(sizes, keywords, key, "tensor"), element=element)
    if name in _OTHER_FLOAT_FACTORIES or (name == "normal" and len(args) > 2):
        return Tensor(place.default_float, key)
    if dtype := INT64 if name in _INDEX_FACTORIES else _of_tensor_class(name):
        return Tensor(stated(dtype, site), key)
    if name == "arange":
        shape = (as_expr(args[0]),) if len(args) == 1 else None
        is_float = any(map(_is_float, (*args, *keywords.values())))
        return Tensor(place.default_float if is_float else stated(INT64, site), key, shape)
    if name in ("tensor", "as_tensor", "asarray", "scalar_tensor") and args:
        return Tensor(_dtype_of_data(args[0], place), key, _shape_of_data(args[0]))
    if name in _JOINING and args:
        return Tensor(_dtype_of_data(args[0], place), key)
    if name == "einsum" or (name == "embedding" and len(args) > 1):
        return Tensor(_dtype_of_data(sequence(args[1:] if name == "einsum" else args[1:2]), place), key)
    return _where(args, place) if name == "where" else None


def _of_tensor_class(name: str) -> DType | None:
    """The dtype of `torch.HalfTensor` and its kin."""
    return _CONVERSIONS.get(name.rpartition(".")[2].removesuffix("Tensor").lower()) if name.endswith("Tensor") else None


def _where(args: list[HostValue], place: Place) -> Tensor | None:
    key, site, _ = place
    if len(args) != 3:
        return Tensor(stated(INT64, site), key) if len(args) == 1 else None
    if all(isinstance(each, (Int, Float, Const)) for each in args[1:]):
        return Tensor(_dtype_of_data(sequence(args[1:]), place), key)
    return Tensor(arithmetic("add", args[1], args[2], site).element, key)


def _on_tensor(
    name: str, args: list[HostValue], keywords: dict[str, HostValue], key: int, site: Site
) -> HostValue | None:
    tensor, rest = as_tensor(args[0]), args[1:]
    reshaped = Tensor(tensor.element, key, label=tensor.label)
    if name in _CONVERSIONS:
        return converted(tensor, stated(_CONVERSIONS[name], site))
    if name in ("to", "type", "type_as"):
        return converted(tensor, _converted(tensor, rest, name == "to", site))
    if name in _SAME_SHAPE or name.endswith("_like") or (name.endswith("_") and not name.endswith("__")):
        return reshaped if name in ("resize_", "squeeze_", "unsqueeze_", "transpose_") else tensor
    if name == "view" and rest and isinstance(present(rest[0]), Element):
        return replace(reshaped, element=as_element(rest[0], site))
    if name in ("view", "reshape", "new") or name.startswith("new_"):
        sizes = [] if name == "new_tensor" else rest[:1] if name == "new_full" else rest
        return replace(_sizes(sizes, keywords, key, tensor.label), element=tensor.element)
    if name in ("view_as", "reshape_as", "expand_as") and rest:
        return replace(reshaped, shape=as_tensor(rest[0]).shape)
    if name in ("ravel", "flatten") and not rest and not keywords:
        return replace(reshaped, shape=(element_count(tensor),))
    if name == "sort":
        reshaped = replace(reshaped, shape=tensor.shape)
    if name in _SAME_DTYPE:
        return reshaped
    if name in _TO_FLOAT:
        asked = (each for each in rest if isinstance(each, Element))
        return replace(tensor, element=next(asked, None) or _mapped(tensor.element, _as_float, site))
    if name in _OPERATORS or (name in ("max", "min") and rest and isinstance(rest[0], Tensor)):
        operation = "floordiv" if keywords.get("rounding_mode", NONE) != NONE else name
        operands = [each for each in (*rest, *map(keywords.get, _OPERAND_KEYWORDS)) if each and each != NONE]
        result = reduce(lambda a, b: arithmetic(operation, a, b, site), operands, tensor)
        return Tensor(result.element, key) if name == "outer" else result
    axis = rest[0] if rest else keywords.get("dim") or keywords.get("axis")
    if name == "bincount" and (weights := axis or keywords.get("weights")):
        return replace(reshaped, element=as_tensor(weights).element)
    return _reduction(name, reshaped, axis, keywords, site) or _measure(name, tensor, axis, key)


def _reduction(
    name: str, result: Tensor, axis: HostValue | None, keywords: dict[str, HostValue], site: Site
) -> HostValue | None:
    """`result` has the dtype of the operand, and a shape of its own."""
    indices = replace(result, element=stated(INT64, site))
    if name in _INDICES | _TESTS:
        narrow = constant_of(keywords.get("out_int32"))
        return replace(result, element=stated(BOOL if name in _TESTS else dtypes.INT32 if narrow else INT64, site))
    if name in ("unique", "unique_consecutive"):
        extra = [indices for each in ("return_inverse", "return_counts") if constant_of(keywords.get(each))]
        return sequence([result, *extra]) if extra else result
    has_axis = "dim" in keywords or isinstance(axis, Int)
    if name in _VALUES_AND_INDICES or (name in ("max", "min", "median") and has_axis):
        return sequence([result, indices])
    if axis is None and not name.startswith("cum"):
        result = replace(result, shape=())
    if name in _AVERAGING:
        return replace(result, element=_mapped(result.element, _as_float, site))
    if name in _ACCUMULATING:
        return replace(result, element=_mapped(result.element, lambda d: d if d in FLOATS else INT64, site))
    return result if name in ("amax", "amin") or (name in ("max", "min", "median") and axis is None) else None


def _converted(tensor: Tensor, args: list[HostValue], may_be_device: bool, site: Site) -> Element:
    for each in map(present, args):
        if isinstance(each, (Element, Tensor)):
            return as_element(each, site) if isinstance(each, Element) else each.element
    first = present(args[0]) if args else NONE
    if not may_be_device:
        dtype = _of_tensor_class(first.name if isinstance(first, External) else str(constant_of(first)))
        return stated(dtype, site) if dtype else as_tensor(first).element
    if len(args) > 1 and not isinstance(args[1], Bool):
        return as_element(args[1], site)
    return tensor.element if _is_device(first) else as_element(first, site)


def _is_device(value: HostValue) -> bool:
    """`.to` takes a device or a dtype. Where tal cannot follow the argument, only its spelling tells which."""
    for each in alternatives(value):
        if isinstance(each, (Const, Int)) or (isinstance(each, Opaque) and isinstance(each.key, _DeviceKey)):
            return True
        name = (each.name if isinstance(each, External) else getattr(each, "label", "")).rpartition(".")[2]
        if guesses.says(name, guesses.DEVICES) and not guesses.says(name, guesses.DTYPES):
            return True
    return False


def _measure(name: str, tensor: Tensor, axis: HostValue | None, key: int) -> HostValue | None:
    if name in ("numel", "nelement"):
        return Int(element_count(tensor))
    if name == "size" and axis is None:
        return shape_of(tensor)
    if name == "size" and isinstance(position := constant_of(axis), int):
        return Int(extent(tensor, position))
    if name == "element_size":
        return Int(_element_size(tensor.element))
    if name == "dim":
        return Int(rank(tensor))
    if name == "stride" and isinstance(position := constant_of(axis), int):
        return Int(stride(tensor, position))
    if name in ("size", "data_ptr") or (name == "stride" and axis is not None):
        return Int(symbol(hash((name, tensor.key, axis)), f"{tensor.label}.{name}()"))
    if name == "stride" and tensor.shape is not None:
        return sequence(Int(stride(tensor, each)) for each in range(len(tensor.shape)))
    if name == "item":
        return Float(key) if tensor.element.options <= FLOATS else Opaque(key, f"{tensor.label}.item()")
    return None


def _element_size(element: Element) -> Expr:
    sizes = {dtype: max(BITS[dtype] // 8, 1) for dtype in element.options}
    *smaller, largest = sorted(set(sizes.values()))
    result = number(largest)
    for size in smaller:
        alike = frozenset(dtype for dtype in sizes if sizes[dtype] == size)
        result = select(among(element.subject, alike, dtypes.ALL), number(size), result)
    return result


def shape_of(tensor: Tensor) -> HostValue:
    return Shape(tensor) if tensor.shape is None else sequence(map(Int, tensor.shape))
