"""Inputs whose shapes are related, such as `x[M, N]` and `w[N]`, and the extents that their axes may take."""

from __future__ import annotations

import bisect
import itertools
import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np

from triton_ascend_lint.verify.errors import VerifyError, unknown
from triton_ascend_lint.words import words

Shape = tuple[int, ...]
#: For each input, its axes: `"M, N"`, `"x[M, N]"` or `("M", 3)`.
Shapes = Sequence[str | Sequence[str | int]] | Mapping[str, str | Sequence[str | int]]
#: For an axis: one extent, a pair of bounds of which either may be None, or a list or range of its choices.
Axes = Mapping[str, int | tuple[int | None, int | None] | Sequence[int]]
_UNBOUNDED = 1 << 62
_BRACKETS = re.compile(r"\w*\s*[\[(](.*)[\])]")
#: What the other axes are while one is swept: odd and unequal, so that a swapped stride shows.
_BYSTANDERS = (3, 5, 7)


@dataclass(frozen=True)
class RelatedShapes:
    #: A literal extent is an axis of that name, with one choice.
    inputs: tuple[tuple[str, ...], ...]
    #: The extents that each axis may take, in ascending order.
    choices: Mapping[str, Sequence[int]]

    def _near(self, axis: str, extent: int) -> int:
        """The largest choice up to `extent`, or else the least. Only an extent of 0 gives an empty axis by choice."""
        choices = self.choices[axis]
        floor = min(bisect.bisect_left(choices, min(extent, 1)), len(choices) - 1)
        return choices[max(bisect.bisect_right(choices, extent) - 1, floor)]

    def _all_near(self, extent: int) -> dict[str, int]:
        return {axis: self._near(axis, extent) for axis in self.choices}

    def _shapes(self, extents: Mapping[str, int]) -> tuple[Shape, ...]:
        return tuple(tuple(extents[axis] for axis in each) for each in self.inputs)

    def _tensors(self) -> list[tuple[str, ...]]:
        """The inputs, and the outputs that two of them may make: a product that sums over one axis which they share."""
        tensors = list(self.inputs)
        for one, other in itertools.combinations(self.inputs, 2):
            both, shared = tuple(dict.fromkeys(one + other)), [axis for axis in one if axis in other]
            tensors += [tuple(each for each in both if each != axis) for axis in shared] or [both]
        return tensors

    def require_room(self, most: int) -> int:
        """The elements of the largest input of the smallest case."""
        shape = max(self._shapes(self._all_near(1)), key=math.prod)
        if math.prod(shape) > most:
            raise VerifyError(f"even the smallest case has an input of shape {shape}, which needs a larger `max_bytes`")
        return max(1, math.prod(shape))

    def draw(self, random: np.random.Generator, most: int, stepped: bool, bias: float) -> tuple[Shape, ...]:
        """Sizes spread evenly over the orders of magnitude. A higher `bias` favours the large ones."""
        least, extents, tensors = self.require_room(most), self._all_near(1), self._tensors()
        room = least * (most / least) ** (random.random() ** (1 / bias))
        free = [axis for axis, choices in self.choices.items() if len(choices) > 1]
        # An axis with few choices goes first, or the others would leave its large ones no room.
        order = sorted(map(str, random.permutation(free)), key=lambda axis: self.choices[axis][-1] == _UNBOUNDED)
        for axis in order:
            is_open, low = self.choices[axis][-1] == _UNBOUNDED, extents[axis]
            limit = room if is_open else most
            high = min(_fitting(axis, each, extents, limit) for each in tensors if axis in each)
            choices = self.choices[axis]
            first, last = bisect.bisect_left(choices, low), bisect.bisect_right(choices, max(low, high))
            share = 1.0 if is_open and axis == order[-1] else random.random()
            extent = choices[min(first + int((last - first + 1) ** share), last) - 1]
            step = int(random.choice((15, 16))) if stepped else 1
            extents[axis] = extent // step * step if extent >= step and extent // step * step in choices else extent
        return self._shapes(extents)

    def extremes(self, huge: int) -> list[tuple[Shape, ...]]:
        """Every axis at its least; then each in turn empty where it may be, and at its most or `huge`."""
        ones, twos = self._all_near(1), self._all_near(2)
        cases = [ones]
        for axis in self.choices:
            cases += [{**twos, axis: 0}] * (0 in self.choices[axis]) + [{**ones, axis: self._near(axis, huge)}]
        return list(dict.fromkeys(map(self._shapes, cases)))

    def ending_in(self, extents: Shape) -> tuple[Shape, ...]:
        """The last axes as near to `extents` as they may be, and the others at their least."""
        last = zip(reversed(list(self.choices)), reversed(extents), strict=False)
        return self._shapes({**self._all_near(1), **{axis: self._near(axis, extent) for axis, extent in last}})

    def swept(self, size: int) -> Iterator[tuple[Shape, ...]]:
        small = {axis: self._near(axis, each) for axis, each in zip(self.choices, itertools.cycle(_BYSTANDERS))}
        free = (axis for axis, choices in self.choices.items() if len(choices) > 1 and size in choices)
        return (self._shapes({**small, axis: size}) for axis in free)


def _fitting(axis: str, tensor: tuple[str, ...], extents: Mapping[str, int], room: float) -> int:
    others = math.prod(max(1, extents[each]) for each in tensor if each != axis)
    return int((room / others) ** (1 / tensor.count(axis)))


def related_shapes(shapes: Shapes | None, axes: Axes | None) -> RelatedShapes | None:
    if shapes is None:
        if axes:
            raise VerifyError('`axes` needs `shapes`, such as `shapes=["M, N", "N"]`')
        return None
    listed = list(shapes.values()) if isinstance(shapes, Mapping) else [shapes] if isinstance(shapes, str) else shapes
    inputs = tuple(map(_axes_of, listed))
    if not inputs:
        raise VerifyError("`shapes` names no input")
    choices: dict[str, Sequence[int]] = {
        axis: [int(axis)] if axis.isdecimal() else range(_UNBOUNDED + 1) for each in inputs for axis in each
    }
    for axis, given in (axes or {}).items():
        if axis not in choices or axis.isdecimal():
            raise unknown(words("axis"), axis, [each for each in choices if not each.isdecimal()])
        choices[axis] = _choices(axis, given)
    return RelatedShapes(inputs, choices)


def _axes_of(written: Any) -> tuple[str, ...]:
    parts = written
    if isinstance(written, str):
        inside = _BRACKETS.fullmatch(written.strip())
        parts = (inside[1] if inside else written).replace(",", " ").split()
    if not isinstance(parts, Sequence) or not all(str(each).isidentifier() or str(each).isdecimal() for each in parts):
        raise VerifyError(f'{written!r} is not a shape; write names and numbers, as in "M, N" or ("M", 3)')
    return tuple(map(str, parts))


def _choices(axis: str, given: Any) -> Sequence[int]:
    choices: Sequence[int] = ()
    if isinstance(given, Integral):
        choices = [int(given)]
    elif isinstance(given, range):
        choices = given if given.step > 0 else given[::-1]
    elif isinstance(given, tuple) and len(given) == 2:
        if all(each is None or isinstance(each, Integral) for each in given):
            choices = range(given[0] or 0, (_UNBOUNDED if given[1] is None else given[1]) + 1)
    elif isinstance(given, list | tuple | set) and all(isinstance(each, Integral) for each in given):
        choices = sorted(set(map(int, given)))
    if not choices or choices[0] < 0:
        raise VerifyError(
            f"the axis `{axis}` cannot be {given!r}; give an extent, a pair (least, most), or a list or range"
        )
    return choices
