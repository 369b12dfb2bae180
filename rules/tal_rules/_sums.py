"""Find the reductions and scans that add or multiply lanes in a narrow dtype."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from triton_ascend_lint.plugin import CheckedFile, Op, Severity, Trace, Trait, Value, words
from triton_ascend_lint.plugin.dtypes import FLOATS
from triton_ascend_lint.plugin.queries import (
    combined_operands,
    is_bitcast,
    is_one_hot,
    leading_to,
    origins,
    reduced_axes,
    remembered,
)


class Sum(NamedTuple):
    op: Op
    operand: Value
    result: Value
    is_product: bool

    @property
    def noun(self) -> str:
        if self.op.name in ("sum", "reduce"):
            return words("product") if self.is_product else words("sum")
        return words("running product") if self.is_product else words("running sum")

    @property
    def severity(self) -> Severity:
        """Of an overflow. A test of a narrow dtype keeps its data small, or expects the overflow."""
        launch = self.op.trace.launch
        return Severity.WARNING if launch and launch.is_own_test else Severity.ERROR

    @property
    def axes(self) -> tuple[int, ...]:
        """The axes of the operand that it may run along, counted from the right."""
        return reduced_axes(self.op) or self.operand.axes


def sums_of(file: CheckedFile, dtypes: frozenset[str]) -> Iterator[Sum]:
    """Those whose operand may have one of `dtypes`, and that do more than select a lane or add up weights."""
    for op in file.ops(Trait.REDUCES, Trait.SCANS):
        for (operand, combiner), result in zip(combined_operands(op), op.result.parts, strict=False):
            if combiner in ("add", "mul") and operand.types.possible & dtypes:
                found = Sum(op, operand, result, combiner == "mul")
                if not _only_selects(found) and not _repeats_a_sum(found, dtypes) and not _adds_weights(found):
                    yield found


def widening_help(found: Sum) -> str:
    # Widening a load that has other uses would change them too.
    if all(op.name == "load" and len(op.users) == 1 for op in origins(found.operand, frozenset({"fp16"}))):
        advice = words("widen where it is loaded: `tl.load(...).to(tl.float32)`")
    else:
        advice = words(
            "keep it in fp32, or widen it with `.to(tl.float32)` before the {noun} and any arithmetic", noun=found.noun
        )
    is_ignored = found.op.given("dtype") and found.op.trace.releases[0].sum_ignores_dtype
    return words("{advice}; `dtype=` does not widen it", advice=advice) if is_ignored else advice


def place_of(file: CheckedFile, op: Op) -> object:
    """What is the same for all the operations that are reported at one place in the file."""
    return next((each.site for each in (op, *reversed(op.calls)) if each.site.path == file.path), None)


@remembered
def counts_in(trace: Trace) -> set[Op]:
    """What ends up, unscaled, in an integer wide enough for a count."""
    whole = {"int32", "int64"}
    stored = [op.inputs[1] for op in trace.find(Trait.WRITES) if op.operand.types.within(whole)]
    cast = [op.operand for op in trace.find("cast") if op.result.types.within(whole) and not is_bitcast(op)]
    return leading_to([*stored, *cast], lambda op: op.inputs if op.is_a(Trait.SELECTS, Trait.ADDS) else ())


def _only_selects(found: Sum) -> bool:
    if found.is_product:
        return set(found.axes).isdisjoint(found.operand.axes)
    return is_one_hot(found.operand, found.axes)


def _adds_weights(found: Sum) -> bool:
    """No term of a softmax's denominator exceeds 1, so in fp16 it is rounded, but does not overflow."""
    sources = [op for op in leading_to([found.operand], _kept) if not _kept(op)]
    is_exponential = bool(sources) and all(op.is_a(Trait.EXPONENTIAL) for op in sources)
    return is_exponential and found.operand.types.within(FLOATS) and all(map(_is_below_maximum, sources))


def _kept(op: Op) -> list[Value]:
    """The operands that it only rounds or moves, or replaces with 0."""
    if op.name == "where":
        return [each for each in op.inputs[1:] if each.constant != 0]
    return [op.operand] if op.is_a("cast", Trait.VIEWS) and not is_bitcast(op) else []


def _is_below_maximum(exponential: Op) -> bool:
    shifts = [op for op in leading_to([exponential.operand], _kept) if not _kept(op)]
    if len(shifts) != 1 or shifts[0].name != "sub":
        return False
    terms, amount = shifts[0].inputs
    maxima = leading_to([amount], lambda op: op.inputs if op.name == "maximum" else _kept(op))
    return any(op.name == "max" and op.operand.op is terms.op for op in maxima)


def _repeats_a_sum(found: Sum, dtypes: frozenset[str]) -> bool:
    """`tl.sum(tl.sum(x, 1), 0)` is one fault, which the inner sum stands for."""
    inner, written = found.operand.op, found.op.site_of("input")
    if inner is None or written is None or inner.name != "sum" or inner.site != written:
        return False
    return bool(inner.operand.types.possible & dtypes) and not _only_selects(
        Sum(inner, inner.operand, inner.result, False)
    )
