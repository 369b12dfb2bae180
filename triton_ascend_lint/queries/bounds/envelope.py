"""A range that holds every address of an access in one example, found without trying any point."""

from __future__ import annotations

import math

from triton_ascend_lint.kernel.trace import Op
from triton_ascend_lint.queries.bounds.points import Space
from triton_ascend_lint.queries.bounds.solving import Example
from triton_ascend_lint.symbolic import ranges
from triton_ascend_lint.symbolic.concrete import NoValueError, inputs_of
from triton_ascend_lint.symbolic.expr import ZERO, Atom, Expr, Monomial
from triton_ascend_lint.symbolic.ranges import UNBOUNDED, Range

#: The factor of each product of the atoms that vary within a launch. That of `()` is the constant.
_Linear = dict[Monomial, int]


class Envelope:
    def __init__(self, example: Example) -> None:
        self.example = example
        self._forms: dict[Expr, _Linear] = {}
        self._ranges: dict[Atom, Range] = {}
        self._steps: dict[Atom, tuple[Op, Expr | None]] = {}

    def reach(self, space: Space, sign: int) -> float:
        """No point has a greater `sign * address`."""
        self._steps |= space.steps
        try:
            rest = {term: sign * factor for term, factor in self._linear(space.address).items()}
            bounds = (each.args[0] for each in space.guards if each.kind == "lt" and not inputs_of(each).data)
            # Where `excess < 0`, taking away a multiple of `excess + 1` can only raise the address.
            for excess in sorted(map(self._linear, bounds), key=len, reverse=True):
                times = min((rest.get(term, 0) // factor for term, factor in excess.items() if term), default=0)
                if times > 0:
                    rest |= {term: rest.get(term, 0) - times * factor for term, factor in excess.items()}
                    rest[()] -= times
            return self._of_sum(rest)[1]
        except NoValueError:
            return math.inf

    def _linear(self, expr: Expr) -> _Linear:
        if (found := self._forms.get(expr)) is None:
            found = {(): 0}
            for monomial, factor in expr.terms.items():
                varying: Monomial = ()
                for each in monomial:
                    inputs = inputs_of(each)
                    if inputs.indices or inputs.data:
                        varying += (each,)
                    else:
                        factor *= self.example.constant(each)
                found[varying] = found.get(varying, 0) + factor
            found = self._forms[expr] = {term: factor for term, factor in found.items() if factor or not term}
        return found

    def _of_sum(self, form: _Linear) -> Range:
        total: Range = (0, 0)
        for monomial, factor in form.items():
            term: Range = (factor, factor)
            for each in monomial if factor else ():
                if each not in self._ranges:
                    self._ranges[each] = self._of_atom(each)
                term = ranges.times(term, self._ranges[each])
            total = ranges.binary("add", total, term)
        return total

    def _of_atom(self, each: Atom) -> Range:
        operands = [self._of_sum(self._linear(arg)) for arg in each.args if isinstance(arg, Expr)]
        if each.kind in ("lane", "pid"):
            return 0, operands[0][1] - 1
        if each.kind == "loop":
            start, stop, step = operands
            if step[0] <= 0:
                return UNBOUNDED
            is_even = start[0] == start[1] and step[0] == step[1] and stop[1] < math.inf
            return start[0], stop[1] - 1 - ((stop[1] - 1 - start[0]) % step[0] if is_even else 0)
        if each in self._steps:
            return ranges.times(ranges.NOT_NEGATIVE, self._of_sum(self._linear(self._steps[each][1] or ZERO)))
        if each.kind == "select":
            verdict = self.example.holds(each.args[0])
            return ranges.hull(operands) if verdict is None else operands[not verdict]
        if each.kind in ("min", "max"):
            return ranges.binary(each.kind + "imum", *operands)
        if each.kind in ("floordiv", "cdiv", "mod") and operands[0][0] >= 0 and operands[1][0] > 0:
            return ranges.binary(each.kind, *operands)
        return UNBOUNDED
