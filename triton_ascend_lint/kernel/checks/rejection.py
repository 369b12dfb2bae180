"""What a check answers."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from enum import Enum, auto
from typing import NamedTuple

from triton_ascend_lint.kernel.trace import Op, Value
from triton_ascend_lint.symbolic.arithmetic import OPERATOR_SIGNS
from triton_ascend_lint.symbolic.expr import Expr
from triton_ascend_lint.symbolic.facts import Facts
from triton_ascend_lint.syntax.site import Site
from triton_ascend_lint.target.dtypes import NUMBER
from triton_ascend_lint.words import words


class Ground(Enum):
    """Why the compiler refuses something. Each has its rule."""

    TYPE = auto()
    SHAPE = auto()
    NAME = auto()
    CONSTRUCT = auto()


class Mend(NamedTuple):
    """The one change that makes it compile: an index or a cast after an argument, another name, or a wrapper."""

    argument: str = ""
    suffix: str = ""
    dtype: str = ""
    name: str = ""
    #: The value of a global, which is to be made a `constexpr`.
    constant: Site | None = None


class Rejection(NamedTuple):
    ground: Ground
    message: str
    help: str
    #: The values whose dtype or shape is at fault.
    operands: tuple[Value, ...] = ()
    #: A word of `Release.refuses`, when not every release refuses it.
    only: str = ""
    #: Rejections with one cause are one slip.
    cause: Hashable = None
    #: False when it takes sizes that the source allows, but does not show.
    is_certain: bool = True
    #: Whether the shapes look like a known slip, so that it is worth saying even then.
    is_telling: bool = False
    #: Whether it follows from what the launch passes, which a flag that tal cannot follow may be tied to.
    rests_on_launch: bool = False
    mend: Mend | None = None
    notes: tuple[tuple[Op, str], ...] = ()


Check = Callable[[Op], Rejection | None]


def spelled(op: Op) -> str:
    """An operation as its author knows it."""
    name = op.label if op.name in ("addptr", "unknown", "loop") else op.name
    if op.api and not op.api.startswith("builtins."):
        return f"`{op.api.replace('triton.language.', 'tl.', 1)}`"
    return f"`{name if op.label == 'keyword' else OPERATOR_SIGNS.get(name, name)}`"


def shape_text(shape: tuple[Expr, ...], facts: Facts) -> str:
    return "[" + ", ".join(str(facts.value(each) or _named(each)) for each in shape) + "]"


def _named(extent: Expr) -> str:
    """What the host works out in many steps would tell the reader nothing."""
    return repr(extent) if all(each.kind in ("symbol", "dim", "tuned") for each in extent.factors()) else "?"


def type_text(value: Value, facts: Facts) -> str:
    """Such as `fp32[64, 32]`, or `*fp16` for one pointer."""
    if value.is_none:
        return "`None`"
    if value.items is not None:
        return words("a tuple")
    if value.denotes is not None:
        return words("a dtype") if value.as_dtype else words("a Python object")
    if value.constexpr and value.constant is not None:
        return f"`{value.constant!r}`"
    types, block = value.types, value.pointer and value.pointer.block
    dtype = "" if types.reason or types.callers or NUMBER in types.possible else "|".join(types.names())
    shape = block.shape if block else value.shape
    if block:
        return words("a block pointer to `{type}`", type=dtype + shape_text(block.shape, facts))
    if not dtype and not shape:
        return words("one pointer") if value.pointer else words("a scalar") if shape == () else words("a value")
    return f"`{'*' * bool(value.pointer)}{dtype}{shape_text(shape, facts) if shape else ''}`"
