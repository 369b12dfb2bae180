"""Write a mask, an index or a division in a way that the compiler lowers well."""

from __future__ import annotations

import ast
import re

from triton_ascend_lint.fixes import edits
from triton_ascend_lint.fixes.edits import Step
from triton_ascend_lint.kernel.magnitudes import range_of
from triton_ascend_lint.kernel.ops.elementwise import MIRRORED
from triton_ascend_lint.kernel.trace import Op, Value
from triton_ascend_lint.kernel.traits import Trait
from triton_ascend_lint.queries.lowering.accesses import accesses_of, is_masked
from triton_ascend_lint.queries.lowering.folding import is_scalar
from triton_ascend_lint.syntax.site import Site
from triton_ascend_lint.target.dtypes import FLOATS, SIGNED

_OPPOSITE = {"lt": "ge", "ge": "lt", "le": "gt", "gt": "le"}
#: `>` is not read, so it becomes `>=` the next integer.
_WRITTEN = {"lt": "{} < {}", "le": "{} <= {}", "ge": "{} >= {}", "gt": "{} >= {} + 1", "eq": "{} == {}"}


def respell_mask(cause: Op) -> Step:
    """Mend the operation at which the compiler stops reading a mask. None when no other spelling means the same."""
    if cause.is_a(Trait.COMPARES):
        text = _bound(cause, cause.name)
    elif cause.is_a("invert", "not") and (test := cause.operand.op) and test.name in _OPPOSITE:
        text = _bound(test, _OPPOSITE[test.name]) if cause.site.contains(test.site) else None
        text = text and f"({text})"
    elif cause.name == "mul" and isinstance(cause.node, ast.BinOp) and all(each.is_mask for each in cause.inputs):
        return _with_operator(cause, f"& {_operand(cause.operand_sites[1])}")
    elif cause.name == "sub":
        text = _as_sum(cause)
    elif cause.name == "cast" and cause.result.types.within(FLOATS) and _is_index(cause.operand):
        is_compared = all(each.is_a(Trait.COMPARES) and _are_integers(each, cause) for each in cause.users)
        text = _operand(site) if is_compared and (site := cause.site_of("input")) else None
    else:
        return None
    return edits.replace(cause.site, text) if text and "#" not in cause.site.text else None


def _is_index(value: Value) -> bool:
    return bool(value.types.possible & SIGNED) and not value.types.possible & FLOATS


def _are_integers(compare: Op, cast: Op) -> bool:
    return all(each.op is cast or (is_scalar(each) and _is_index(each)) for each in compare.inputs)


def _operand(site: Site) -> str:
    return site.text if site.takes_suffix or site.form == "Constant" else f"({site.text})"


def _compared(site: Site) -> str:
    """Arithmetic binds more tightly than a compare, and than a `+` after it."""
    is_plain = site.form == "BinOp" and not set(site.text) & set("\n<>&|^")
    return site.text if is_plain else _operand(site)


def _bound(compare: Op, name: str) -> str | None:
    """With the tile on the left."""
    sides = list(zip(compare.inputs, compare.operand_sites, strict=False))
    if len(sides) != 2 or not isinstance(compare.node, ast.Compare) or not all(_is_index(each) for each, _ in sides):
        return None
    if is_scalar(sides[0][0]):
        sides, name = sides[::-1], MIRRORED[name]
    if name not in _WRITTEN or not is_scalar(limit := sides[1][0]):
        return None
    index, bound = (_compared(site) for _, site in sides)
    if name == "gt" and sides[1][1].form == "Constant" and isinstance(limit.constant, int):
        name, bound = "ge", str(limit.constant + 1)
    return _WRITTEN[name].format(index, bound)


def _as_sum(difference: Op) -> str | None:
    """`a + i - k` as `a - k + i`, or else `i - k` as `i + (-k)`."""
    index, taken = difference.inputs
    if not isinstance(difference.node, ast.BinOp) or not is_scalar(taken) or not all(map(_is_index, difference.inputs)):
        return None
    if all(each.kind == "lane" for each in difference.result.as_expr().factors()) and _makes_address(difference):
        # A copy with a constant start below zero does not compile.
        return None
    first, last = difference.operand_sites
    if (total := index.op) and total.name == "add" and total.site == first and is_scalar(total.operand):
        start, lanes = total.operand_sites
        if total.operand.types == index.types:
            return f"{_compared(start)} - {_operand(last)} + {_operand(lanes)}"
    return f"{_compared(first)} + (-{_operand(last)})"


def _makes_address(index: Op) -> bool:
    return any(each.name == "addptr" for each in index.downstream(lambda op: op.is_a(Trait.IN_ADDRESS, "cast")))


def with_bits(op: Op) -> Step:
    """`x // 8` as a shift, or `x % 8` with `&`. They differ for a negative `x`."""
    divisor = _literal_on_the_right(op) if op.name in ("floordiv", "mod") else None
    if divisor is None or divisor.bit_count() != 1 or range_of(op.operand, op)[0] < 0:
        return None
    if _makes_address(op):
        # Later releases can turn `//` and `%` back into rows, which keep their masks. They cannot do so with bits.
        return None
    return _with_operator(op, f">> {divisor.bit_length() - 1}" if op.name == "floordiv" else f"& {divisor - 1}")


def as_product(op: Op) -> Step:
    """`x << 3` as `x * 8`."""
    places = _literal_on_the_right(op) if op.name == "shl" else None
    if places is None or places > 30:
        return None
    # A loop that writes keeps any mask, and the copy that replaces it keeps only bounds.
    reached = set(op.downstream(lambda each: not each.is_a(Trait.ACCESSES)))
    writes = (each for each in accesses_of(op.trace).values() if each.op in reached and each.op.name != "load")
    is_lost = any(is_masked(each.op) and (each.mask is None or each.mask.causes) for each in writes)
    return None if is_lost else _with_operator(op, f"* {1 << places}")


def _literal_on_the_right(op: Op) -> int | None:
    right = op.node.right if isinstance(op.node, ast.BinOp) else None
    return right.value if isinstance(right, ast.Constant) and type(right.value) is int else None


def _with_operator(op: Op, rest: str) -> Step:
    """The new operator binds differently, so it gets brackets unless it stands alone already."""
    site, text = op.site, f"{_operand(op.operand_sites[0])} {rest}"
    span, lines = site.span, site.source.lines
    before, after = lines[span.line - 1][: span.column - 1], lines[span.end_line - 1][span.end_column - 1 :]
    is_alone = re.search(r"([(,\[]|[^<>=!]=)\s*$", before) and re.match(r"\s*([),\]#]|$)", after)
    # The end of a line ends the expression only where the statement ends there too.
    is_last = after.partition("#")[0].strip() or re.fullmatch(r"\s*\w+ = ", before)
    return None if "#" in site.text else edits.replace(site, text if is_alone and is_last else f"({text})")
