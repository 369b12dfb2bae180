"""Say where a fault happens, so that its reader can check it with a pencil."""

from __future__ import annotations

from collections.abc import Callable

from triton_ascend_lint.kernel.trace import Op
from triton_ascend_lint.queries.bounds.points import Point
from triton_ascend_lint.queries.bounds.solving import Example
from triton_ascend_lint.symbolic.concrete import NoValueError
from triton_ascend_lint.symbolic.expr import Atom
from triton_ascend_lint.words import all_of, series, words


def place_of(point: Point) -> str:
    """Such as "program 0, lane 3"."""
    programs = {each.args[0]: at for each, at in point.place.items() if isinstance(each, Atom) and each.kind == "pid"}
    lanes = {each.args[0]: at for each, at in point.place.items() if isinstance(each, Atom) and each.kind == "lane"}
    loops = [at for each, at in point.place.items() if isinstance(each, Op) and _is_followed(point, each)]
    parts = [words("program {at}", at=_tuple([programs.get(axis, 0) for axis in range(max(programs, default=0) + 1)]))]
    parts += [words("iteration {at}", at=_tuple(loops))] if loops else []
    parts += [words("lane {at}", at=_tuple([lanes[axis] for axis in sorted(lanes)]))] if lanes else []
    return series(parts)


def _is_followed(point: Point, loop: Op) -> bool:
    """An unrolled loop's variable is a number in each copy of its body, so the search has not chosen it."""
    return loop.label != "static_range" or any(
        each.args[0] == loop.index for each in point.space.address.atoms() if each.kind == "loop"
    )


def _tuple(numbers: list[int]) -> str:
    return str(numbers[0]) if len(numbers) == 1 else f"({', '.join(map(str, numbers))})"


def sizes_of(example: Example, outcome: Callable[[Example], object]) -> str:
    """Such as "`n` is 1000", for the sizes that the outcome depends on; empty when there are none."""

    def matters(size: Atom, value: int) -> bool:
        try:
            return any(outcome(example.pinned(size, each)) != outcome(example) for each in (value + 1, 1000 * value))
        except NoValueError:
            return True

    named = {repr(size): value for size, value in example.sizes.items() if _has_name(size) and matters(size, value)}
    phrases = [words("`{name}` is {value}", name=name, value=value) for name, value in named.items()]
    return all_of(phrases) if phrases else ""


def _has_name(size: Atom) -> bool:
    return size.kind in ("dim", "symbol", "cores") and "?" not in repr(size)
