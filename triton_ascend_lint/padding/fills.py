"""What a padded lane holds, and what arithmetic makes of it."""

from __future__ import annotations

import math

from triton_ascend_lint.kernel.trace import Fill, Held
from triton_ascend_lint.symbolic.arithmetic import fold, fold_in_kernel

# Kernels write `-1e4` or `-1e9` for minus infinity, and mean the same by it.
_HUGE = 1e3
_NEGLIGIBLE = 1e-30


#: For each way of combining lanes, the fill that leaves the result alone.
IDENTITIES: dict[str, float] = {
    **dict.fromkeys(("add", "or", "xor"), 0),
    **dict.fromkeys(("mul", "and"), 1),
    "maximum": -math.inf,
    "minimum": math.inf,
}


def is_huge(fill: Fill) -> bool:
    return not isinstance(fill, Held) and abs(fill) >= _HUGE


def is_identity(fill: Fill, combiner: str) -> bool:
    identity = IDENTITIES[combiner]
    if isinstance(fill, Held):
        return False
    if combiner == "and":
        return fill != 0
    return is_huge(fill) and fill * identity > 0 if math.isinf(identity) else abs(fill - identity) < _NEGLIGIBLE


def combine(operation: str, x: Fill, y: Fill, exact: bool) -> Fill:
    """`exact` says that both operands are integers."""
    if x is Held.UNDEFINED or y is Held.UNDEFINED:
        # NaN times zero is NaN, so only integers are cleaned by a zero.
        return 0 if exact and operation in ("and", "mul") and 0 in (x, y) else Held.UNDEFINED
    if not isinstance(x, Held) and not isinstance(y, Held):
        if operation == "div" and y == 0:
            return x * math.inf
        folded = fold_in_kernel(operation, x, y)
        return Held.DATA if folded is None else folded
    if (operation in ("mul", "and") and 0 in (x, y)) or (
        operation in ("div", "floordiv", "cdiv", "mod", "pow") and x == 0
    ):
        return 0
    number, other = (y, x) if isinstance(x, Held) else (x, y)
    if not isinstance(number, Held) and is_huge(number) and (math.isinf(number) or number is x or number < 0):
        return _with_infinity(operation, number, is_left=number is x)
    if Held.DATA in (number, other):
        return Held.DATA
    if operation in ("maximum", "minimum"):
        # A clamp to limits that are not known may well leave a zero as it is.
        return Held.DATA if number == 0 else Held.STRAY
    return Held.STRAY if operation in ("add", "sub", "mul", "div", "cdiv", "pow") else Held.DATA


def _with_infinity(operation: str, infinity: float, is_left: bool) -> Fill:
    """An unknown scale or temperature is taken to be positive."""
    if operation in ("lt", "le", "gt", "ge"):
        return fold(operation, *((infinity, 0) if is_left else (0, infinity))) or 0
    if operation in ("add", "mul") or (is_left and operation in ("sub", "div")):
        return infinity
    if operation in ("sub", "div"):
        return -infinity if operation == "sub" else 0
    return infinity if operation == ("maximum" if infinity > 0 else "minimum") else Held.DATA
