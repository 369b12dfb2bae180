"""What calls to builtins, `math`, `triton` and `torch` return."""

from __future__ import annotations

import ast
import math
from copy import copy
from dataclasses import dataclass, replace
from functools import reduce

from triton_ascend_lint.budget import HOST_ITEMS
from triton_ascend_lint.host import operators, torch_rules
from triton_ascend_lint.host.divisors import picked_from
from triton_ascend_lint.host.objects import Function, Kernel, Partial, kernels_in
from triton_ascend_lint.host.torch_rules import Place
from triton_ascend_lint.signature.coerce import (
    as_cond,
    as_element,
    as_expr,
    as_tensor,
    element_count,
    extent,
    present,
    rank,
)
from triton_ascend_lint.signature.merge import join
from triton_ascend_lint.signature.values import (
    NONE,
    Bool,
    Const,
    Either,
    Element,
    External,
    Float,
    HostValue,
    Int,
    Items,
    Opaque,
    Record,
    Shape,
    Table,
    Tensor,
    alternatives,
    constant_of,
    literal,
    named_table,
    sequence,
    stated,
    table,
)
from triton_ascend_lint.symbolic import arithmetic
from triton_ascend_lint.symbolic.conditions import all_of, any_of, nonzero, opaque
from triton_ascend_lint.symbolic.expr import Expr, atom
from triton_ascend_lint.syntax.site import Site
from triton_ascend_lint.target import dtypes, guesses

JIT = "triton.jit"
_SYNONYMS = {
    "triton.runtime.jit.jit": JIT,
    "triton.runtime.jit.JITFunction": JIT,
    "triton.runtime.JITFunction": JIT,
    "triton.JITFunction": JIT,
    "triton.runtime.autotune": "triton.autotune",
    "triton.runtime.heuristics": "triton.heuristics",
    "triton.runtime.Config": "triton.Config",
}
_NUMBERS = {"math.inf": math.inf, "math.pi": math.pi, "math.e": math.e, "math.nan": math.nan, "torch.inf": math.inf}


@dataclass(frozen=True)
class _Root:
    """The key of a float that is the square root of an integer."""

    of: Expr


@dataclass(frozen=True)
class _Bits:
    """The key of a float that is the `log2` of an integer."""

    of: Expr


def external(name: str, guarded: bool = False) -> HostValue:
    """The value of a dotted name outside the project."""
    package, _, last = name.rpartition(".")
    if package == "torch" and last in dtypes.BY_TORCH_NAME:
        return stated(dtypes.BY_TORCH_NAME[last])
    if name in _NUMBERS:
        return Const(_NUMBERS[name])
    if last in guesses.REEXPORTS and not name.startswith("triton."):
        return External(guesses.REEXPORTS[last])
    return External(_SYNONYMS.get(name, name), guarded)


def core_count(name: object) -> HostValue | None:
    """The device property of this name, if it is a number of cores."""
    return Int(atom("cores", name)) if name in guesses.CORE_COUNTS else None


def call(callee: External, args: list[HostValue], keywords: dict[str, HostValue], place: Place) -> HostValue:
    (package, _, name), (key, site, _) = callee.name.rpartition("."), place
    result: HostValue | None = None
    if package in ("builtins", "math"):
        result = _builtin(name, args, keywords, key, site) if args else _empty_container(name, keywords)
    elif package == "builtins.int" and args:
        result = container_method(args[0], name, args[1:])
    elif callee.name.startswith("triton."):
        result = _triton(callee, args, keywords, site)
    elif callee.name == "functools.partial" and args:
        result = Partial(args[0], tuple(args[1:]), tuple(keywords.items()))
    elif (callee.name in ("torch.nn.Parameter", "torch.Size") or name in ("wrap_triton", "capture_triton")) and args:
        result = args[0]
    elif callee.name == "pytest.param" and args:
        result = args[0] if len(args) == 1 else sequence(args)
    elif callee.name == "torch.device":
        result = torch_rules.device(key, "device")
    elif package in ("torch", "torch.nn.functional", "torch.linalg", "einops"):
        result = tensor_method(name, args, keywords, place)
    return result or Opaque(key, f"{name}(...)")


def tensor_method(name: str, args: list[HostValue], keywords: dict[str, HostValue], place: Place) -> HostValue | None:
    if name == "is_floating_point" and args:
        return Bool(operators.has_dtype(as_tensor(args[0]).element, dtypes.FLOATS))
    return torch_rules.call(name, args, keywords, place)


def _triton(callee: External, args: list[HostValue], keywords: dict[str, HostValue], site: Site) -> HostValue | None:
    name = callee.name.rpartition(".")[2]
    first = args[0] if args else keywords.get("fn")
    if callee.name == JIT:
        if isinstance(first, Function) and isinstance(first.node, ast.FunctionDef):
            return Kernel(first.scope, first.node)
        return callee if first is None else None
    if name in ("autotune", "heuristics"):
        if args and isinstance(kernel := args[-1], Kernel):
            wrapper = Partial(callee, tuple(args[:-1]), tuple(keywords.items()))
            return replace(kernel, wrappers=(wrapper, *kernel.wrappers))
        return Partial(callee, tuple(args), tuple(keywords.items()))
    if name == "Config":
        return Record(named_table({"kwargs": first or NONE, **keywords}))
    if name == "constexpr":
        return first
    if name == "cdiv" and len(args) == 2:
        return operators.binary("cdiv", args[0], args[1], site)
    if name == "next_power_of_2" and first:
        return Int(arithmetic.next_power_of_2(as_expr(first)))
    return None


def _empty_container(name: str, keywords: dict[str, HostValue]) -> HostValue | None:
    if name == "dict":
        return named_table({key: value for key, value in keywords.items() if key != "**"}, "**" not in keywords)
    return sequence(()) if name in ("list", "tuple") else None


def _builtin(
    name: str, args: list[HostValue], keywords: dict[str, HostValue], key: int, site: Site
) -> HostValue | None:
    first = present(args[0])
    known = constant_of(first)
    items = first.items if isinstance(first, Items) else None
    if (
        name in ("min", "max", "sum", "prod")
        and (operands := items if len(args) == 1 else args)
        and "key" not in keywords
    ):
        operation = {"sum": "add", "prod": "mul"}.get(name, name + "imum")
        return reduce(lambda a, b: operators.binary(operation, a, b, site), operands)
    if divisor := picked_from(first, key):
        if name in ("min", "max", "next"):
            return join(opaque("found", key), divisor, args[1] if len(args) > 1 else keywords.get("default", divisor))
        if name in ("sorted", "reversed", "list", "tuple"):
            return first
    if name == "getattr" and first == External("torch") and len(args) == 2:
        return _dtype_named(args[1])
    if name == "prod" and isinstance(first, Shape):
        return Int(element_count(first.tensor))
    if name == "prod" and isinstance(first, Opaque):
        # Some axes of a shape. Which ones is not known, so it is not marked as the element count.
        return Int(atom("dim", first.key, -1, "prod(...)"))
    if name in ("int", "ceil", "floor", "round") and len(args) == 1:
        return _rounded(name, first)
    if name == "float":
        try:
            return Const(float(known))
        except (TypeError, ValueError, OverflowError):
            return Float(key)
    if name in ("sqrt", "isqrt") and isinstance(first, (Int, Opaque)) and known is None:
        root = Float(_Root(as_expr(first)))
        return root if name == "sqrt" else _rounded("floor", root)
    if name == "log2" and isinstance(first, (Int, Opaque)) and known is None:
        return Float(_Bits(as_expr(first)))
    if name in ("sqrt", "log", "log2", "exp"):
        return Const(getattr(math, name)(known)) if isinstance(known, (int, float)) and 0 < known < 700 else Float(key)
    if name == "gcd":
        numbers = [constant_of(each) for each in args]
        is_known = all(isinstance(each, int) for each in numbers)
        return literal(math.gcd(*numbers)) if is_known else Int(atom("apply", name, *map(as_expr, args)))
    if name == "divmod" and len(args) == 2:
        return sequence(operators.binary(each, first, args[1], site) for each in ("floordiv", "mod"))
    if name == "abs" and isinstance(first, Tensor):
        return first
    if name == "bool":
        return Bool(as_cond(args[0]))
    if name in ("all", "any") and items is not None:
        return Bool((all_of if name == "all" else any_of)(map(as_cond, items)))
    if name == "len":
        if isinstance(first, Tensor):
            return Int(extent(first, 0))
        return (
            Int(as_expr(Opaque(hash(("len", first)), f"len({getattr(first, 'label', '...')})")))
            if items is None
            else literal(len(items))
        )
    if name in ("tuple", "list", "set", "frozenset") and isinstance(first, (Items, Shape)):
        return copy(first)
    if name == "dict" and isinstance(first, Table):
        return operators.binary("or", first, _empty_container(name, keywords) or NONE, site)
    if name == "range" and all(isinstance(constant_of(each), int) for each in args) and len(args) <= 3:
        bounds = [constant_of(each) for each in args]
        steps = range(*bounds) if bounds[2:] != [0] else range(0)
        return None if steps[HOST_ITEMS.size // 8 :] else sequence(map(literal, steps))
    return _reflect(name, args, key)


def _dtype_named(name: HostValue) -> HostValue | None:
    if isinstance(name, Either):
        first, second = _dtype_named(name.first), _dtype_named(name.second)
        return first and second and join(name.test, first, second)
    dtype = dtypes.BY_TORCH_NAME.get(constant_of(name))
    return stated(dtype) if dtype else None


def _rounded(name: str, value: HostValue) -> HostValue:
    known = constant_of(value)
    if isinstance(known, float) and math.isfinite(known):
        return literal({"int": int, "round": round, "ceil": math.ceil, "floor": math.floor}[name](known))  # type: ignore[operator]
    if isinstance(value, Float) and isinstance(value.key, _Root):
        return Int(atom("apply", "ceil_sqrt" if name == "ceil" else "sqrt", value.key.of))
    if isinstance(value, Float) and isinstance(value.key, _Bits) and name == "ceil":
        return Int(arithmetic.bit_length(value.key.of - 1))
    if isinstance(value, Float) and isinstance(value.key, tuple) and name != "round":
        return Int(arithmetic.apply("cdiv" if name == "ceil" else "floordiv", *value.key))
    return Int(as_expr(value))


def _reflect(name: str, args: list[HostValue], key: int) -> HostValue | None:
    """`getattr` is followed only into Triton's own modules, where it picks an operation by release."""
    attribute = constant_of(args[1]) if len(args) > 1 else None
    modules = [each for each in alternatives(args[0]) if isinstance(each, External) and each.name.startswith("triton")]
    if name == "hasattr":
        return Bool(nonzero(atom("probe", key)))
    if name == "getattr" and isinstance(attribute, str):
        if modules:
            found = external(f"{modules[0].name}.{attribute}", guarded=True)
            return Either(nonzero(atom("probe", key)), found, args[2], 3) if len(args) > 2 else found
        return core_count(attribute)
    if name == "isinstance" and len(args) == 2:
        return Bool(opaque("isinstance", hash((args[0], args[1]))))
    return None


def attribute(value: HostValue, name: str) -> HostValue | None:
    """A data attribute of a tensor, a dtype or a pair of values and indices."""
    if isinstance(value, Items) and len(value.items) == 2 and name in ("values", "indices"):
        return value.items[name == "indices"]
    if name == "is_floating_point" and isinstance(value, Element):
        return Bool(operators.has_dtype(as_element(value), dtypes.FLOATS))
    if not isinstance(value, (Tensor, Opaque, Int)):
        return None
    tensor = as_tensor(value)
    if name == "device":
        return torch_rules.device(hash(value), f"{tensor.label}.device")
    if name == "ndim":
        return Int(rank(tensor))
    if name in ("dtype", "shape"):
        return tensor.element if name == "dtype" else torch_rules.shape_of(tensor)
    if name in ("T", "mT") or (name in ("data", "real") and isinstance(value, Tensor)):
        return tensor if "T" not in name else Tensor(tensor.element, hash((tensor.key, name)), label=tensor.label)
    return core_count(name)


def container_method(receiver: HostValue, name: str, args: list[HostValue]) -> HostValue | None:
    if name == "get" and args:
        found = receiver.get(args[0]) if isinstance(receiver, Table) else None
        if found is None and isinstance(receiver, Table) and len(args) == 1 and kernels_in(receiver):
            return operators.item_of(receiver, args[0])
        return found or core_count(constant_of(args[0]))
    if isinstance(receiver, Table) and receiver.complete and name in ("keys", "values", "items"):
        pairs = receiver.pairs
        return sequence(sequence(pair) if name == "items" else pair[name == "values"] for pair in pairs)
    if isinstance(receiver, (Int, Opaque)) and name == "bit_length":
        return Int(arithmetic.bit_length(as_expr(receiver)))
    if isinstance(receiver, Shape) and name == "numel":
        return Int(element_count(receiver.tensor))
    return copy(receiver) if name == "copy" and isinstance(receiver, (Table, Items)) else None


def mutated(receiver: HostValue, name: str, args: list[HostValue], keywords: dict[str, HostValue]) -> HostValue | None:
    """A list or dict after one of its methods has run; None when that changes nothing."""
    if name not in guesses.MUTATORS or not any(
        isinstance(each, (Items, Table, Shape)) for each in alternatives(receiver)
    ):
        return None
    if isinstance(receiver, Either):
        first, second = (mutated(each, name, args, keywords) or each for each in (receiver.first, receiver.second))
        return join(receiver.test, first, second)
    if isinstance(receiver, Items) and name == "append":
        return sequence((*receiver.items, *args))
    if isinstance(receiver, Table) and name == "update" and "**" not in keywords:
        extra = [*args, named_table(keywords)]
        if all(isinstance(each, Table) and each.complete for each in extra):
            added = {key: value for each in extra if isinstance(each, Table) for key, value in each.pairs}
            return table({**dict(receiver.pairs), **added}, receiver.complete)
        return table({key: Opaque(hash((receiver, *extra, key))) for key, _ in receiver.pairs}, complete=False)
    return Opaque(hash((receiver, name)))
