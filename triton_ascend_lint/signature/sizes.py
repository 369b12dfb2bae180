"""Hold a value to a size that the user states."""

from __future__ import annotations

import math
from typing import NamedTuple

from triton_ascend_lint.signature.coerce import as_expr, present
from triton_ascend_lint.signature.values import HostValue, Int, Opaque, literal
from triton_ascend_lint.symbolic.conditions import Cond, all_of, compare
from triton_ascend_lint.symbolic.expr import Expr, number
from triton_ascend_lint.symbolic.facts import Facts
from triton_ascend_lint.symbolic.ranges import Range
from triton_ascend_lint.syntax.site import Site
from triton_ascend_lint.syntax.sizes import Size


class Contradiction(NamedTuple):
    size: Size
    #: Where the name gets a value that the size rules out, and the range of that value.
    site: Site
    found: Range


def within(expr: Expr, size: Size) -> Cond:
    ends = (("ge", size.low), ("le", size.high))
    return all_of(compare(sign, expr, number(int(end))) for sign, end in ends if math.isfinite(end))


def sized(
    value: HostValue, size: Size, facts: Facts, site: Site, against: set[Contradiction]
) -> tuple[HostValue, Facts]:
    """What the code shows outranks what is stated, and is added to `against`. Anything but an integer is left alone."""
    if not isinstance(present(value), (Int, Opaque)):
        return value, facts
    expr = as_expr(value)
    if facts.decide(test := within(expr, size)) is False:
        against.add(Contradiction(size, site, facts.bounds(expr)))
        return value, facts
    is_fixed = size.exactly is not None and value is present(value)
    return literal(size.exactly) if is_fixed else value, facts.assume(test)
