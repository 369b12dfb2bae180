"""Integer expressions in a normal form, so that equal meanings compare equal.

An `Expr` is a polynomial over atoms. Tensor axes are counted from the right (-1 is the last), which makes an
expression mean the same after broadcasting.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Hashable
from functools import lru_cache
from itertools import chain
from typing import Any, TypeVar, cast

from triton_ascend_lint.budget import PARTS

NO_AXES: frozenset[int] = frozenset()
MAX_BITS = 256
Self = TypeVar("Self", bound="Term")
_MAX_SHARED = 1 << 13
#: Recent terms, so that equal ones are mostly one object: comparing two copies goes through all of both.
_made: dict[Hashable, Term] = {}


class Term(frozenset[Hashable]):
    """An immutable node that compares by structure.

    Terms are looked up millions of times. A `frozenset` remembers its hash and compares without calling Python code,
    so a term is one, with its structure as the only member. It is never used as a set.
    """

    __slots__ = ("_atoms", "_text", "args", "axes", "kind", "size")
    kind: str
    args: tuple[Any, ...]
    size: int
    #: The tensor axes along which the value varies.
    axes: frozenset[int]
    _atoms: dict[Atom, None] | None
    _text: str

    def __new__(cls: type[Self], kind: str, args: tuple[Any, ...], axes: frozenset[int] = NO_AXES) -> Self:
        if (known := _made.get(key := (kind, args, axes))) is not None:
            return cast(Self, known)
        if len(_made) > _MAX_SHARED:
            forget_terms()
        size = 1
        for arg in args:
            if isinstance(arg, (Term, Expr)):
                size += arg.size
                if arg.axes:
                    axes = axes | arg.axes
        # CPython hashes -1 and -2 alike, and those are the commonest axes.
        term = frozenset.__new__(cls, ((kind, args, sum([1 << -axis for axis in axes]) if axes else 0),))
        term.kind, term.args, term.size, term.axes, term._atoms, term._text = kind, args, size, axes, None, ""
        _made[key] = term
        return term

    def __repr__(self) -> str:
        """It is remembered, since terms are sorted by it."""
        self._text = self._text or self._spelled()
        return self._text

    def _spelled(self) -> str:
        return f"{self.kind}({', '.join(map(repr, self.args))})"

    def __reduce__(self) -> tuple[Any, ...]:
        return _term_again, (type(self), self.kind, self.args, self.axes)

    def atoms(self) -> Collection[Atom]:
        """Every atom inside, at any depth."""
        if self._atoms is None:
            self._atoms = {}
            for arg in self.args:
                if isinstance(arg, (Term, Expr)):
                    self._atoms.update(dict.fromkeys(arg.atoms()))
        return self._atoms


class Atom(Term):
    """An integer that is not a sum or product of others. Its kind, with its `args`:

    - `symbol` (key, label), `data` (key, *axes): an unknown scalar, and an unknown tensor
    - `dim` (tensor key, axis, label): an extent of a host tensor; the axis is None for its element count
    - `lane` (axis, extent): the position in a `tl.arange`
    - `pid` (axis, count), `programs` (axis,), `cores` (label,): the grid and the chip
    - `loop` (key, start, stop, step): a loop variable; `advance` (key,): what a loop has added so far
    - `tuned` (name, values): an autotuned constant, with its value in each config
    - `floordiv`, `cdiv`, `mod`, `min`, `max` (a, b), `pow2` (a,), `select` (condition, a, b)
    - `probe` (key,): a test for an API, such as `hasattr`; `apply` (name, *operands): any other function
    """

    __slots__ = ()

    @property
    def function(self) -> tuple[str, tuple[Any, ...]]:
        """Its name and operands, whether or not it is an `apply`."""
        return (self.args[0], self.args[1:]) if self.kind == "apply" else (self.kind, self.args)

    def _spelled(self) -> str:
        if self.kind in ("symbol", "dim", "cores"):
            return str(self.args[-1])
        if self.kind == "tuned":
            return str(self.args[0])
        return super()._spelled()


Monomial = tuple[Atom, ...]


class Expr:
    __slots__ = ("_hash", "_negated", "_varying", "axes", "constant", "size", "terms")

    def __init__(self, terms: dict[Monomial, int]) -> None:
        self.terms = terms
        size, axes = 0, NO_AXES
        for monomial in terms:
            for each in monomial:
                size += each.size
                if each.axes:
                    axes = axes | each.axes
        self.size: int = size
        self.axes: frozenset[int] = axes
        #: The value, when it is a plain number.
        self.constant: int | None = None if size else terms.get((), 0)
        self._hash: int | None = None
        self._negated: Expr | None = None
        self._varying: Expr | None = None

    def __hash__(self) -> int:
        if self._hash is None:
            self._hash = hash(frozenset([(monomial, 2 * factor) for monomial, factor in self.terms.items()]))
        return self._hash

    def __eq__(self, other: object) -> bool:
        return self is other or (isinstance(other, Expr) and self.terms == other.terms)

    def __repr__(self) -> str:
        parts = (
            " * ".join([*([str(factor)] if factor != 1 or not monomial else []), *sorted(map(repr, monomial))])
            for monomial, factor in self.terms.items()
        )
        return " + ".join(sorted(parts, reverse=True)).replace("+ -1 * ", "- ").replace("+ -", "- ") or "0"

    def __reduce__(self) -> tuple[Any, ...]:
        return _expr_again, (list(self.terms.items()),)

    def __add__(self, other: Expr | int) -> Expr:
        return self._plus(other, 1)

    def __sub__(self, other: Expr | int) -> Expr:
        return self._plus(other, -1)

    def __neg__(self) -> Expr:
        if self._negated is None:
            self._negated = Expr({monomial: -factor for monomial, factor in self.terms.items()})
        return self._negated

    def _plus(self, other: Expr | int, sign: int) -> Expr:
        if not (other if isinstance(other, int) else other.terms):
            return self
        terms = self.terms.copy()
        for monomial, factor in (((), other),) if isinstance(other, int) else other.terms.items():
            if total := terms.get(monomial, 0) + sign * factor:
                terms[monomial] = total
            else:
                terms.pop(monomial, None)
        return _bounded(Expr(terms))

    def __mul__(self, other: Expr | int) -> Expr:
        if (other if isinstance(other, int) else other.constant) == 1:
            return self
        terms: dict[Monomial, int] = {}
        for right, b in (((), other),) if isinstance(other, int) else other.terms.items():
            for left, a in self.terms.items():
                monomial = tuple(sorted(left + right, key=hash)) if left and right else left or right
                terms[monomial] = terms.get(monomial, 0) + a * b
        product = Expr({monomial: factor for monomial, factor in terms.items() if factor})
        return _collapsed(product) if any(f.bit_length() > MAX_BITS for f in terms.values()) else _bounded(product)

    @property
    def offset(self) -> int:
        """The constant term."""
        return self.terms.get((), 0)

    @property
    def varying(self) -> Expr:
        """All but the constant term."""
        if () not in self.terms:
            return self
        if self._varying is None:
            self._varying = Expr({monomial: factor for monomial, factor in self.terms.items() if monomial})
        return self._varying

    @property
    def atom(self) -> Atom | None:
        """The atom, when the expression is exactly one."""
        if len(self.terms) == 1:
            ((monomial, factor),) = self.terms.items()
            if factor == 1 and len(monomial) == 1:
                return monomial[0]
        return None

    def factors(self) -> list[Atom]:
        """The atoms of the polynomial itself."""
        return list(dict.fromkeys(chain.from_iterable(self.terms)))

    def atoms(self) -> list[Atom]:
        """Every atom inside, at any depth. One may come more than once."""
        found: list[Atom] = []
        for monomial in self.terms:
            for each in monomial:
                found.append(each)
                found += each.atoms()
        return found

    def substitute(self, replace: Callable[[Atom], Expr | None]) -> Expr:
        """Replace the polynomial's own atoms; `None` keeps one."""
        changed = {each: new for each in self.factors() if (new := replace(each)) is not None}
        if not changed:
            return self
        total = Expr({monomial: f for monomial, f in self.terms.items() if changed.keys().isdisjoint(monomial)})
        for monomial, factor in self.terms.items():
            if not changed.keys().isdisjoint(monomial):
                product = Expr({tuple(each for each in monomial if each not in changed): factor})
                for each in monomial:
                    if each in changed:
                        product = product * changed[each]
                total = total + product
        return total

    def coefficient(self, of: Atom) -> Expr:
        """What multiplies an atom in the terms that hold it once."""
        terms = self.terms.items()
        return Expr({tuple(each for each in m if each != of): factor for m, factor in terms if m.count(of) == 1})

    def divided_by(self, divisor: Expr) -> Expr | None:
        """The quotient, when the division is exact term by term."""
        if self == divisor and divisor.terms:
            return ONE
        if len(divisor.terms) != 1:
            return None
        ((atoms, by),) = divisor.terms.items()
        terms = {}
        for monomial, factor in self.terms.items():
            rest = list(monomial)
            for each in atoms:
                if each not in rest:
                    return None
                rest.remove(each)
            if factor % by:
                return None
            terms[tuple(rest)] = factor // by
        return Expr(terms)


def forget_terms() -> None:
    """Equal sums can hold their parts in another order, which one file's analysis must not take from another's."""
    _made.clear()


def _term_again(made: type[Term], kind: str, args: tuple[Any, ...], axes: frozenset[int]) -> Term:
    """Another process has other hashes, and so another order for what has none of its own."""
    return made(kind, tuple(sorted(args, key=hash)) if kind in ("and", "or", "min", "max") else args, axes)


def _expr_again(terms: list[tuple[Monomial, int]]) -> Expr:
    return Expr({tuple(sorted(monomial, key=hash)): factor for monomial, factor in terms})


def _bounded(expr: Expr) -> Expr:
    is_oversized = expr.size > PARTS.atom and (expr.size > PARTS.sum or max(map(len, expr.terms)) > PARTS.factors)
    return _collapsed(expr) if is_oversized or len(expr.terms) > PARTS.terms else expr


def _collapsed(expr: Expr) -> Expr:
    return data(hash(expr), tuple(sorted(expr.axes)))


@lru_cache(maxsize=1024)
def number(value: int) -> Expr:
    return Expr({(): int(value)} if value else {})


def of_atom(each: Atom) -> Expr:
    expr = Expr({(each,): 1})
    limit = PARTS.position if each.axes or each.kind in ("pid", "loop") else PARTS.atom
    return _collapsed(expr) if each.size > limit else expr


def atom(kind: str, *args: Hashable) -> Expr:
    return of_atom(Atom(kind, args))


def symbol(key: Hashable, label: str) -> Expr:
    return atom("symbol", key, label)


def data(key: Hashable, axes: tuple[int, ...] = ()) -> Expr:
    return Expr({(Atom("data", (key, *axes), frozenset(axes)),): 1})


def lane(axis: int, extent: Expr) -> Expr:
    return ZERO if extent.constant == 1 else of_atom(Atom("lane", (axis, extent), frozenset({axis})))


ZERO, ONE = number(0), number(1)
