"""Find values for unknown sizes that meet a launch's conditions."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from functools import lru_cache
from itertools import count
from typing import NamedTuple

from triton_ascend_lint import budget
from triton_ascend_lint.queries.bounds.layouts import Layout
from triton_ascend_lint.symbolic.concrete import Evaluation
from triton_ascend_lint.symbolic.conditions import Cond
from triton_ascend_lint.symbolic.expr import Atom, Expr

#: One setting of the flags, dtypes and autotune configs.
Case = Mapping[Hashable, Hashable]


class Example(Evaluation):
    """A value for everything that is the same throughout one launch."""

    def __init__(self, sizes: dict[Atom, int], case: Case, layout: Layout) -> None:
        flags = {each: value for each, value in case.items() if isinstance(each, Atom) and isinstance(value, int)}
        super().__init__({**flags, **sizes}, case)
        self.sizes, self._layout = sizes, layout

    def constant(self, each: Atom) -> int:
        return self.known[each] if each in self.known else self.known.setdefault(each, self.of_atom(each))

    def pinned(self, each: Atom, value: int) -> Example:
        """The same, but that one thing which follows from the sizes has another value."""
        return Example({**self.sizes, each: value}, self.chosen, self._layout)

    def of_atom(self, each: Atom) -> int:
        return self.value(self._layout[each]) if each in self._layout else super().of_atom(each)


class _Probe(Example):
    """An example that notes which sizes are read. That leaves out those in the arms that are not taken."""

    def __init__(self, sizes: dict[Atom, int], case: Case, layout: Layout) -> None:
        super().__init__({}, case, layout)
        self._given, self.read = sizes, set[Atom]()

    def of_atom(self, each: Atom) -> int:
        if each not in self._given:
            return super().of_atom(each)
        self.read.add(each)
        return self._given[each]


class Wanted(NamedTuple):
    size: Atom
    #: Best first.
    preferred: tuple[int, ...]
    #: Those that can be tested once it has a value.
    conditions: tuple[Cond, ...]


@lru_cache(maxsize=128)
def solved(
    wanted: tuple[Wanted, ...],
    spare: tuple[int, ...],
    choices: tuple[tuple[Hashable, Hashable], ...],
    derived: tuple[tuple[Atom, Expr], ...],
) -> dict[Atom, int] | None:
    """`spare` values are tried last. An edit to a kernel leaves its launch as it was, so answers are kept."""
    case, layout, tries = dict(choices), dict(derived), count()

    def completed(values: dict[Atom, int]) -> dict[Atom, int] | set[Atom]:
        """Or else the sizes that are to blame. Trying other values for any other size would be in vain."""
        if len(values) == len(wanted):
            return values
        (size, preferred, conditions), blamed = wanted[len(values)], set[Atom]()
        for value in (*preferred, *dict.fromkeys([*values.values(), *spare])):
            if next(tries) > budget.GUESSES:
                return set()
            trial = {**values, size: value}
            probes = ((each, _Probe(trial, case, layout)) for each in conditions)
            broken = next((probe for each, probe in probes if probe.holds(each) is False), None)
            found = broken.read if broken else completed(trial)
            if isinstance(found, dict) or size not in found:
                return found
            blamed |= found
        return blamed - {size}

    return found if isinstance(found := completed({}), dict) else None


@lru_cache(maxsize=512)
def is_allowed(conditions: tuple[Cond, ...], choices: tuple[tuple[Hashable, Hashable], ...]) -> bool:
    """Whether some sizes may meet the conditions under these choices."""
    example = Example({}, dict(choices), {})
    return all(example.holds(each) is not False for each in conditions)
