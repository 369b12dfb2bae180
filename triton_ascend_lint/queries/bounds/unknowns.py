"""The unknown sizes and flags of a launch, and the values that are worth trying for them."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property, lru_cache
from itertools import islice, product
from math import lcm

from triton_ascend_lint import budget
from triton_ascend_lint.queries.bounds.layouts import Layout, layouts
from triton_ascend_lint.queries.bounds.solving import Case, Example, Wanted, is_allowed, solved
from triton_ascend_lint.symbolic.concrete import Inputs, inputs_in, inputs_of
from triton_ascend_lint.symbolic.conditions import Cond
from triton_ascend_lint.symbolic.expr import Atom, Expr, Term
from triton_ascend_lint.symbolic.facts import CONFIG

#: For a size and its place among the others, the values to try, best first.
Style = Callable[[Atom, int], Sequence[int]]

_PRIMES = (100_003, 10_007, 1009, 131, 37, 7, 3)
_POWERS = tuple(1 << bits for bits in (20, 14, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0))
_CORES = (40, 48, 20, 24, 32, 8)


def odd(_: Atom, place: int) -> Sequence[int]:
    """No tile divides these, and each is larger than the one before it."""
    return [each + 210 * place * (each > 1000) for each in _PRIMES]


def small(_: Atom, __: int) -> Sequence[int]:
    return 1000, 100, 37


def few(_: Atom, place: int) -> Sequence[int]:
    """For a witness that is easy to check."""
    return 5 + 2 * place, 3, 37


def tiny(_: Atom, __: int) -> Sequence[int]:
    return _POWERS[::-1]


def huge(_: Atom, __: int) -> Sequence[int]:
    return (1 << 60,)


def fixed(*values: int) -> Style:
    return lambda _, __: values


def but(style: Style, sizes: Iterable[Atom], other: Style) -> Style:
    chosen = frozenset(sizes)
    return lambda size, place: (other if size in chosen else style)(size, place)


class Unknowns:
    """Those of some terms, and of the conditions that say something of them. Other conditions are taken to be met."""

    def __init__(self, terms: Iterable[Term | Expr], conditions: Sequence[Cond]) -> None:
        self._terms = list(terms)
        own = inputs_in(self._terms)
        named = _named(own)
        self.conditions = [each for each in conditions if not named.isdisjoint(_named(inputs_of(each)))]
        self._inputs = own | inputs_in(self.conditions)
        self.layouts = layouts(self._inputs.numbers, conditions)

    def _choices(self) -> dict[Hashable, list[Hashable]]:
        choices: dict[Hashable, list[Hashable]] = {}
        for subject, value in sorted(self._inputs.tests, key=repr):
            if subject not in self._inputs.numbers:
                choices.setdefault(subject, []).append(value)
        return choices

    @property
    def opposite_cases(self) -> list[Case]:
        """Between them, they have each flag both ways."""
        choices = self._choices()
        return [{subject: values[end] for subject, values in choices.items()} for end in (0, -1)]

    @cached_property
    def cases(self) -> list[Case]:
        choices = self._choices()
        # What the conditions fix is settled first, so that it uses up none of the few cases.
        for subject, values in choices.items():
            choices[subject] = [each for each in values if self._allows({subject: each})]
        choices = dict(sorted(choices.items(), key=lambda item: not _is_guessed(item[0])))
        return list(islice(filter(self._allows, islice(_settings(choices), budget.GUESSES)), budget.CASES))

    def variants(self, case: Case) -> list[Case] | None:
        """A case under each setting of the choices that tal made up. None when there are too many."""
        guessed = {subject: values for subject, values in self._choices().items() if _is_guessed(subject)}
        every = list(islice(_settings(guessed), budget.GUESSES + 1))
        return None if len(every) > budget.GUESSES else list(filter(self._allows, ({**case, **each} for each in every)))

    def _allows(self, case: Case) -> bool:
        return is_allowed(tuple(self.conditions), tuple(case.items()))

    def sizes_in(self, term: Term | Expr, layout: Layout) -> frozenset[Atom]:
        return self._sizes_of(inputs_of(term), layout)

    def _sizes_of(self, inputs: Inputs, layout: Layout) -> frozenset[Atom]:
        found = inputs.numbers | self._inputs.numbers.intersection(each for each, _ in inputs.tests)
        derived = (self.sizes_in(layout[each], layout) for each in found if each in layout)
        return found.difference(layout).union(*derived)

    def sizes(self, layout: Layout) -> list[Atom]:
        return sorted(self._sizes_of(self._inputs, layout), key=repr)

    def is_free(self, size: Expr) -> bool:
        """Whether a term has an unknown that nothing else has, so that it may be as large as it needs to be."""
        layout, others = self.layouts[0], [each for each in (*self._terms, *self.conditions) if each is not size]
        return bool(self.sizes_in(size, layout).difference(*(self.sizes_in(each, layout) for each in others)))

    @cached_property
    def round_styles(self) -> list[Style]:
        """Sizes that every tile divides: equal, rising, falling, and those that the code itself names."""
        whole = lcm(*_constants(*self._terms, *self.conditions), *_CORES) << 20
        return [
            fixed(whole, *_POWERS),
            fixed(*_POWERS),
            lambda _, place: (whole << 20 * place, *_POWERS[place:]),
            lambda _, place: (1 << 20 * max(8 - place, 1), *_POWERS[max(8 - place, 0) :]),
        ]

    def example(self, style: Style, case: Case, layout: Layout) -> Example | None:
        """None when no values were found that meet the conditions."""
        sizes = self.sizes(layout)
        # Each condition is tested as soon as the last of its sizes has a value.
        due: dict[Atom | None, list[Cond]] = {}
        for each in self.conditions:
            due.setdefault(max(self.sizes_in(each, layout), key=sizes.index, default=None), []).append(each)
        wanted = tuple(
            Wanted(each, _CORES if each.kind == "cores" else tuple(style(each, place)), tuple(due.get(each, ())))
            for place, each in enumerate(sizes)
        )
        spare = (*_POWERS, *(each + step for each in _constants(*self.conditions) for step in (0, -1)), 0)
        budget.spend(len(sizes) + len(self.conditions))
        found = solved(wanted, spare, tuple(case.items()), tuple(layout.items()))
        return None if found is None else Example(found, case, layout)


@lru_cache(maxsize=128)
def _constants(*terms: Term | Expr) -> list[int]:
    """The numbers that the code names, which are its tiles and the limits of its sizes."""
    parts = [*terms]
    for part in parts:
        inner = part.factors() if isinstance(part, Expr) else part.args
        parts += [each for each in inner if isinstance(each, (Term, Expr))]
    numbers = {abs(factor) for each in parts if isinstance(each, Expr) for factor in each.terms.values()}
    numbers.update(value for each in parts if isinstance(each, Atom) and each.kind == "tuned" for value in each.args[1])
    return sorted((each for each in numbers if each > 1), reverse=True)


def _settings(choices: Mapping[Hashable, Sequence[Hashable]]) -> Iterator[Case]:
    return (dict(zip(choices, values, strict=True)) for values in product(*choices.values()))


def _is_guessed(subject: Hashable) -> bool:
    """Which dtype, item of a list or iteration of a host loop it is. Two such choices may be one without showing it."""
    if isinstance(subject, Atom):
        return subject.kind == "apply" and subject.args[0] in ("one of", "loop", "exit")
    return subject != CONFIG


def _named(inputs: Inputs) -> frozenset[Hashable]:
    return inputs.numbers.union(subject for subject, _ in inputs.tests)
