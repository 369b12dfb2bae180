"""Give every unknown of a launch one value, so that the constants which are made from them agree with each other."""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Iterable
from functools import lru_cache
from typing import NamedTuple, TypeVar

from triton_ascend_lint.signature.coerce import SameDType
from triton_ascend_lint.symbolic import arithmetic, ranges
from triton_ascend_lint.symbolic.conditions import Cond
from triton_ascend_lint.symbolic.expr import Atom, Expr, Term, of_atom
from triton_ascend_lint.symbolic.facts import Facts

#: For a count that sizes no tile, such as a number of heads.
COUNT = 8
#: For a scale or an epsilon.
REAL = 0.5
_VECTOR_CORES = 40
_TRIED = (*(1 << power for power in (6, 7, 5, 8, 4, 9, 10, 3, 2, 1, 0, 11, 12, 13, 15)), 0)
_REPAIRS = 12
#: Tests that hold on the usual way through host code.
_USUALLY_TRUE = ("one of", "loop", "block", "isinstance")
_Part = TypeVar("_Part", Atom, Cond, Expr)


class Style(NamedTuple):
    """One way to guess."""

    #: Of the caller's three dtypes.
    choice: int
    flags: bool = False
    is_small: bool = False
    #: Whether what may be None is. With `flags`, no tensor is None unless it always is.
    absent: bool = False
    #: The integer dtype that pointers of the caller's dtype hold, if they do not hold floats.
    integers: str = ""
    #: Whether a guessed block size that a loop steps by is small, whatever the host would compute from other guesses.
    overrules: bool = False


#: The likeliest first. A flag that is off asks least of the other arguments.
STYLES = (
    Style(0),
    Style(2),
    Style(0, is_small=True),
    Style(1, flags=True),
    Style(2, flags=True, is_small=True),
    Style(2, absent=True, is_small=True),
    Style(0, is_small=True, overrules=True),
    Style(1, is_small=True, integers="int32"),
    Style(0, is_small=True, integers="int8"),
)


class Guesses:
    def __init__(self, style: Style, facts: Facts, subjects: dict[Hashable, Hashable]) -> None:
        """`subjects` has the answers to conditions on dtypes and on the autotune config."""
        self._style, self._facts, self._subjects = style, facts, subjects
        self._values: dict[Atom, int] = {}
        self._fixed: dict[Atom, int] = {}
        #: The guessed unknowns that evaluation has met since this was last cleared.
        self.touched: dict[Atom, None] = {}

    def fix(self, unknown: Atom, value: int) -> None:
        self._fixed[unknown] = value

    def number(self, expr: Expr, usual: int = COUNT) -> int:
        """Its unknowns that have no value yet get `usual`."""
        if (known := self._facts.value(expr)) is not None:
            return known
        values = {each: self._atom(each, usual) for each in _in_order(expr.factors())}
        return sum(factor * math.prod(values[each] for each in atoms) for atoms, factor in expr.terms.items())

    def real(self, value: Hashable) -> float:
        self.touched[Atom("symbol", (value, "?"))] = None
        return REAL

    def holds(self, cond: Cond) -> bool:
        if cond.kind in ("and", "or"):
            return (all if cond.kind == "and" else any)(map(self.holds, _in_order(cond.args)))
        if cond.kind == "in":
            subject, allowed, _ = cond.args
            if isinstance(subject, SameDType):
                return (
                    len({self._subjects.get(each, self._subjects[None]) for each in subject.subjects}) == 1
                ) in allowed
            verdict = None if subject in self._subjects else self._facts.decide(cond)
            is_choice = all(isinstance(each, int) for each in allowed)
            return (
                self._subjects.get(subject, self._style.choice if is_choice else self._subjects[None]) in allowed
                if verdict is None
                else verdict
            )
        (expr,) = cond.args
        is_flag = (
            cond.kind != "lt"
            and len(expr.terms) == 1
            and len(expr.factors()) == 1
            and expr.factors()[0].kind == "symbol"
        )
        value = self.number(expr, int(self._style.flags) if is_flag else COUNT)
        return value < 0 if cond.kind == "lt" else (value == 0) == (cond.kind == "eq")

    def _atom(self, each: Atom, usual: int) -> int:
        kind, args = each.kind, each.args
        if (known := self._fixed.get(each, self._facts.value(of_atom(each)))) is not None:
            return known
        if kind == "select":
            return self.number(args[1] if self.holds(args[0]) else args[2], usual)
        name, operands = (args[0], args[1:]) if kind == "apply" else (kind, args)
        if (function := _FUNCTIONS.get(name)) and all(isinstance(operand, Expr) for operand in operands):
            # What a size is shifted by is its logarithm.
            usuals = (usual, usual.bit_length() - 1 if name == "shl" else usual)
            ordered = _in_order(operands) if name in ("min", "max") else operands
            return function(*(self.number(operand, usuals[at > 0]) for at, operand in enumerate(ordered)))
        self.touched[each] = None
        if each not in self._values:
            low, high = self._facts.bounds(of_atom(each))
            self._values[each] = int(max(low, min(high, self._first_guess(each, name, usual))))
        return self._values[each]

    def _first_guess(self, each: Atom, name: str, usual: int) -> int:
        if each.kind == "cores":
            return _VECTOR_CORES
        if name == "is None":
            return int(self._style.absent)
        if each.kind == "probe" or name in _USUALLY_TRUE:
            return 1
        return int(self._style.flags) if each.kind == "apply" else usual

    def satisfy(self, conditions: Iterable[Cond]) -> None:
        """Change one unknown at a time, while that makes more of the conditions hold."""
        wanted = _in_order(conditions)
        given_up: set[Cond] = set()
        for _ in range(_REPAIRS):
            broken = [each for each in wanted if not self.holds(each)]
            if (cond := next((each for each in broken if each not in given_up), None)) is None:
                return
            self.touched = {}
            self.holds(cond)
            changes = [(atom, value) for atom in list(self.touched) for value in (*_numbers_in(cond), *_TRIED)]
            mending = (each for each in changes if self._broken_with(each, [cond]) == 0)
            best = min(mending, key=lambda each: self._broken_with(each, wanted), default=None)
            if best is None or self._broken_with(best, wanted) > len(broken):
                given_up.add(cond)
            else:
                self._values[best[0]] = best[1]

    def _broken_with(self, change: tuple[Atom, int], conditions: list[Cond]) -> int:
        atom, value = change
        before, self._values[atom] = self._values[atom], value
        count = sum(not self.holds(each) for each in conditions)
        self._values[atom] = before
        return count


def _in_order(terms: Iterable[_Part]) -> list[_Part]:
    """Terms keep their parts in the order of their hashes, which differs between runs. A guess must not."""
    return sorted(terms, key=_spelling)


@lru_cache(maxsize=4096)
def _spelling(part: Hashable) -> str:
    """Without signs and the keys that tell unknowns apart, since those depend on hashes too."""
    if isinstance(part, Expr):
        terms = (f"{abs(factor)}*{'*'.join(sorted(map(_spelling, atoms)))}" for atoms, factor in part.terms.items())
        return "+".join(sorted(terms))
    if isinstance(part, Term):
        return f"{part.kind}({','.join(sorted(map(_spelling, part.args)))})"
    return part if isinstance(part, str) else ""


def _numbers_in(cond: Cond) -> list[int]:
    """What its unknowns are said to equal."""
    if cond.kind in ("and", "or"):
        return sorted(number for each in cond.args for number in _numbers_in(each))
    return [abs(cond.args[0].offset)] if cond.kind == "eq" and cond.args[0].offset else []


def _folding(operation: str) -> Callable[..., int]:
    return lambda a, b: int(arithmetic.fold(operation, a, b) or 0)


def _rising(function: str) -> Callable[..., int]:
    return lambda a: int(ranges.rising(function, (a, a))[0])


_FUNCTIONS: dict[Hashable, Callable[..., int]] = {
    **{each: _folding(each) for each in ("floordiv", "cdiv", "mod", "and", "or", "xor", "shl", "shr")},
    **{each: _rising(each) for each in ("pow2", "bit_length", "sqrt", "ceil_sqrt")},
    "min": min,
    "max": max,
    "gcd": math.gcd,
}
